"""A function of a column plus a constant, against the same column worked out beforehand."""

import numpy as np
import pandas as pd
import pytest
from cell_calls import call

from clinroc_jupyter import Model, RocError, roc

random = np.random.default_rng(3)
ILL = np.arange(120) % 2
TABLE = pd.DataFrame(
    {
        "ill": ILL,
        "CA19-9": np.append(0, random.lognormal(2 + ILL, 1.5)[1:].round(1)),
        "age": random.normal(60 + 3 * ILL, 9).round(),
    }
)
X = TABLE["CA19-9"]


def run(text):
    made = call(text, df=TABLE)
    return roc(made.outcome, made.scores, **made.keywords)


@pytest.mark.parametrize(
    ("term", "values"),
    [
        ("log(CA19-9 + 1)", np.log1p(X)),
        ("log2(0.5+CA19-9)", np.log2(X + 0.5)),
        ("log10(CA19-9＋1)", np.log10(X + 1)),
        ("sqrt(CA19-9)", np.sqrt(X)),
    ],
)
def test_a_predictor_gives_the_model_of_its_values(term, values):
    found = run(f"%%roc df\nill ~ logistic({term} + age)\ncv: none")
    by_hand = TABLE.assign(x=values)
    expected = roc("ill", Model(["x", "age"]), data=by_hand, cv="none")
    np.testing.assert_allclose(found.predict(TABLE), expected.predict(by_hand))
    assert found.table("points").notna().any().any()
    assert found.plot("nomogram") is not None
    assert found.plot("effect") is not None


def test_a_curve_and_a_covariate_and_their_cell():
    found = roc("ill", "log(CA19-9 + 1)", data=TABLE, adjust="log(age - 10)")
    by_hand = TABLE.assign(x=np.log1p(X), z=np.log(TABLE.age - 10))
    expected = roc("ill", "x", data=by_hand, adjust="z").table("adjusted").select_dtypes(float)
    again = run(found._recipe.cell().replace("TABLE", "df"))
    for analysis in (found, again):
        pd.testing.assert_frame_equal(analysis.table("adjusted").select_dtypes(float), expected)


def test_table_1_has_the_column_as_it_was_measured():
    table = roc("ill", "log(CA19-9 + 1)", data=TABLE, adjust="log(age + 1)").table("baseline")
    assert set(table["variable"]) == {"CA19-9", "age"}


def test_the_logarithm_of_zero_offers_the_constant():
    with pytest.raises(RocError, match=r"log\(CA19-9 \+ 1\)"):
        roc("ill", Model(["log(CA19-9)"]), data=TABLE)
