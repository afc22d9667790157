"""Early against late disease, by a cut in ``relate``; and how the groups and labels are printed."""

import numpy as np
import pandas as pd
import pytest
from papers import paper, printed

from clinroc_jupyter import Data, RocError, roc

STAGES = ["IA", "IB", "II", "IIA", "IIB", "III", "IV"]
RANDOM = np.random.default_rng(3)
SHEET = pd.DataFrame(
    {
        "group": ["cancer"] * 70 + ["benign", "healthy"] * 30,
        "stage": STAGES * 10 + [None] * 60,
        "site": ["head", "tail"] * 65,
        "age": RANDOM.integers(40, 80, 130),
        "a": RANDOM.normal(5 + (np.arange(130) < 70)),
        "b": RANDOM.normal(5 + (np.arange(130) < 70)),
    }
)
SIDES = {"positive": "cancer", "negative": ["benign", "healthy"], "resamples": 20}


def analysed(relate, data=SHEET):
    return roc("group", ["a", "b"], data=data, relate=relate, cutoff=5.5, **SIDES)


@pytest.mark.parametrize("cut", ["stage <= II", "stage < III", "stage ≥ III", "stage > IIB"])
def test_a_cut_joins_the_stages_on_each_side_with_their_substages(cut):
    table = analysed(cut).table("levels").query("name == 'a' and factor == 'stage'")
    early = SHEET.loc[SHEET["stage"].isin(STAGES[:5]), "a"]
    assert table["level"].tolist() == ["IA–IIB", "III–IV"]
    assert table["n"].tolist() == [50, 20]
    assert table["test_positive"].iloc[0] == (early >= 5.5).sum()


def test_a_cut_stands_beside_its_column_and_divides_a_measurement():
    table = analysed(["stage", "stage <= II", "age > 60"]).table("levels").query("name == 'a'")
    assert table["factor"].unique().tolist() == ["group", "stage", "stage ≤ II", "age"]
    older = int((SHEET["age"] > 60).sum())
    by_age = table.query("factor == 'age'").set_index("level")["n"].to_dict()
    assert by_age == {"≤ 60": 130 - older, "> 60": older}


@pytest.mark.parametrize(
    ("cut", "code"),
    [("site < tail", "relate_cut_needs_order"), ("stage < V", "relate_cut_unknown")],
)
def test_a_cut_needs_an_order_and_a_place_in_it(cut, code):
    with pytest.raises(RocError) as raised:
        analysed(cut)
    assert raised.value.code == code


def test_the_paper_tells_recoded_labels_together_and_their_levels_once():
    made = paper(analysed("stage", Data(SHEET, recode={"stage": {"IA": "I", "IB": "I"}})))
    assert "“IA” and “IB” were counted as I." in printed(made.manuscript)
    assert "Median (Q1, Q3)" not in printed(made.supplement)
    assert "b: stage" in printed(made.supplement)


def flow(result):
    return "\n".join(text.get_text() for text in result.plot("flow").axes[0].texts)


def test_the_flow_keeps_control_groups_apart_and_names_the_disease():
    assert "cancer: 70\nbenign: 30\nhealthy: 30" in flow(analysed(None))
    sheet = SHEET.assign(ill=np.where(SHEET["group"] == "cancer", "yes", "no"))
    named = roc("ill", "a", data=sheet, positive="yes", condition="cancer", resamples=20)
    assert "cancer: 70\nno cancer: 60" in flow(named)


def test_a_published_risk_is_no_characteristic():
    sheet = SHEET.assign(risk=RANDOM.uniform(size=130))
    options = {"by": "site", "train": "head", "describe": "age", "probability": "risk", **SIDES}
    table = roc("group", "risk", data=sheet, **options).table("cohorts")
    assert set(table["variable"]) == {"group", "age"}
