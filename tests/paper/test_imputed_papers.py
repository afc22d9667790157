"""Multiple imputation beside the other parts of a model's paper. The data are simulated."""

import re
from functools import cache

import numpy as np
import pytest
from papers import paper, printed
from scipy.special import logit

from clinroc_jupyter import Model, roc
from tests.models.fitting.gaps import sheet

DATA = sheet().assign(
    status=lambda rows: rows["died"].mask((rows["died"] == 0) & (rows.index % 2 == 0), 2),
    cohort=lambda rows: np.where(rows.index < 200, "development", "validation"),
    sex=lambda rows: np.where(rows.index % 3, "male", "female"),
)
KEEP = {"data": DATA, "missing": "keep", "resamples": 20}
COHORTS = {"by": "cohort", "train": "development", **KEEP}
COMPETING = {"time": "days", "horizons": 1, "positive": 1, "competing": 2}


@cache
def developed():
    model = Model(["age", "log10(CRP)", "ward"])
    return roc("ill", model, subgroups="sex", zones="60, 100 points", **COHORTS)


def test_a_pooled_fine_gray_model_is_tested_once_against_what_it_contains():
    scores = {"Nomogram": Model(["age", "log(CRP + 1)"], "finegray"), "age": "age"}
    result = roc("status", scores, **COMPETING, **KEEP, cv="none")
    made = paper(result)
    text, supplement = printed(made.manuscript), printed(made.supplement)
    assert result.results().count("pooled over the imputations, the nomogram fitted better") == 1
    assert "fitted better" not in supplement
    assert "by a test of the added terms" in text
    assert "paired Z test" not in result.methods()
    assert "pooled from Fine and Gray's robust standard errors" in supplement
    assert "compatible with it" in supplement


def test_fine_gray_selects_by_pooled_tests():
    model = Model(["sex", "age", "sqrt(CRP)"], "finegray", select="forward < 0.05")
    result = roc("status", model, **COMPETING, **KEEP, cv="none")
    assert result.table("coefficients")["term"].tolist() == ["age", "sqrt(CRP)"]
    assert "forward selection at a pooled P < 0.05" in result.methods()


def test_zones_subgroups_and_updating_read_the_pooled_models_own_risks():
    result, later = developed(), DATA[200:]
    risks, total = result.predict(later), result.points(later)["total"]
    zones = result.table("zones").query("group == 'validation'")
    assert (zones["cases"] + zones["controls"]).tolist() == np.bincount(
        np.digitize(total, [60, 100])
    ).tolist()
    women = later["sex"] == "female"
    area = roc(later["ill"][women], risks[women]).auc().value
    assert result.table("subgroups").set_index("level")["auc"]["female"] == pytest.approx(area)
    updated = result.table("updating").set_index("method").loc["slope"]
    line = roc(later["ill"].to_numpy(), Model(logit(risks).to_frame("x")), cv="none")
    expected = line.table("coefficients")["coefficient"].tolist()
    assert [updated["intercept"], updated["slope"]] == pytest.approx(expected, rel=1e-5)


def test_the_sample_size_counts_the_imputed_apart():
    filled = DATA[:200][["CRP", "ward"]].isna().any(axis=1).sum()
    assert f"200 were available, {filled} of them with imputed values" in developed().results()


def test_results_say_how_much_of_a_validation_rests_on_estimates():
    share = f"{100 * DATA['CRP'][200:].isna().mean():.1f}%"
    told = re.search("In the validation cohort, risks rest on .*", developed().results())
    assert re.search(rf"CRP \((missing in )?{share}\)", told[0])


def test_a_cohorts_role_is_translated():
    result = roc("ill", Model("age"), language="zh", **COHORTS)
    text = result.methods() + result.results()
    assert "不同的数据集" not in text
    assert "建模队列" in text
    assert "development" not in text


def test_a_long_formula_stays_out_of_the_prose_and_one_year_is_singular():
    terms = ["age", "noise", "other", "sex", "days"]
    named = {f"logistic({' + '.join(terms)})": Model(terms)}
    text = printed(paper(roc("ill", named, data=DATA, cv="none")).manuscript)
    assert "AUC of the model" in text
    assert "noise + other + sex" not in text
    years = DATA.rename(columns={"age": "age (years)"})
    assert "age (per 1 year)" in roc("ill", Model("age (years)"), data=years, cv="none").results()


@pytest.mark.parametrize("beside", [{}, {"age": "age"}])
def test_a_model_that_keeps_nothing_has_a_univariable_table(beside):
    scores = {"Model": Model(["noise", "sex"], select="backward < 0.0001"), **beside}
    text = printed(paper(roc("ill", scores, **KEEP)).manuscript)
    assert "Each candidate's univariable odds ratio is in Table 2" in text
    assert "Table 2. Univariable logistic regression" in text
    assert "See also" not in text
    assert "Equation" not in text
