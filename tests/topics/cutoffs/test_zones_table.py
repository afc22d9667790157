"""Which zone a value falls in, and what the zone then says."""

import pytest
from studies.diagnosis import analyse

from clinroc_jupyter import RocError, roc
from clinroc_jupyter._topics import contents

Y, X = [0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 3, 6, 7, 8]


@pytest.mark.parametrize(
    ("lower", "zones", "cases", "first"),
    [
        (False, ["< 3", "3 to <6", "≥ 6"], [0, 1, 3], "Rule out"),
        (True, ["≤ 3", ">3 to 6", "> 6"], [1, 1, 2], "Rule in"),
    ],
)
def test_an_edge_is_on_the_diseased_side(lower, zones, cases, first):
    analysis = roc(Y, X, lower=lower, zones=[3, 6])
    table = analysis.table("zones")
    assert (list(table["zone"]), list(table["cases"])) == (zones, cases)
    assert list(table["edge_above"][:2]) == [3, 6]
    assert contents.table(analysis._study, "zones").rows[1][0].text.startswith(first)
    assert "empty_zone" in {note.code for note in analysis.notes}


def test_the_probability_follows_bayes_at_the_stated_prevalence():
    table = analyse("CA19-9", zones=[20, 100], prevalence=0.05).table("zones")
    odds = table["likelihood_ratio"] * 0.05 / 0.95
    assert list(table["probability"]) == pytest.approx(list(odds / (1 + odds)))


def test_grades_are_edges():
    table = analyse("imaging grade", zones=["intermediate"]).table("zones")
    assert list(table["zone"]) == ["low", "intermediate to high"]


def test_edges_of_risk_are_for_the_risks_alone():
    scores = ["CA19-9", "predicted risk", "cytology"]
    analysis = analyse(scores, probability="predicted risk", zones=["30%", 0.7])
    assert set(analysis.table("zones")["name"]) == {"predicted risk"}


@pytest.mark.parametrize(
    ("scores", "zones", "code"),
    [
        ("CA19-9", [100, 20], "zones_not_ascending"),
        ("CA19-9", [], "zones_not_ascending"),
        ("CA19-9", [20, float("nan")], "zones_not_ascending"),
        ("CA19-9", ["high"], "zone_edge_unknown"),
        ("CA19-9", {"CA199": [20]}, "misspelt_name"),
        ("cytology", [0.5], "zones_need_marker"),
    ],
)
def test_mistakes(scores, zones, code):
    with pytest.raises(RocError) as raised:
        analyse(scores, zones=zones)
    assert raised.value.code == code
