"""A combination is always its parts at the cut-offs that are in force."""

import numpy as np
import pytest
from studies.diagnosis import ALBUMIN, analyse, patients

from clinroc_jupyter import Combination, Model, RocError, roc
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._view.changes import changed, first_view, shown

FRAME = patients()
ILL, ANTIGEN = FRAME["diagnosis"] == "malignant", FRAME["CA19-9"]
SEEN = FRAME["ultrasound"] == "positive"
EITHER = Combination(["CA19-9", "ultrasound"], "parallel")


def cells(point):
    return point.tp, point.fp


def expected(positive, among=True):
    return sum(positive & ILL & among), sum(positive & ~ILL & among)


def codes(analysis):
    return {note.code for note in analysis.notes}


@pytest.mark.parametrize("cutoff", [37, {"CA19-9": 37}])
def test_parts_need_be_no_curves(cutoff):
    analysis = analyse(EITHER, cutoff=cutoff)
    assert list(analysis.table()["name"]) == ["parallel(CA19-9 + ultrasound)"]
    assert cells(analysis.at()) == expected((ANTIGEN >= 37) | SEEN)
    assert "combination_exploratory" not in codes(analysis)
    assert "CA19-9 ≥ 37 or ultrasound was positive" in analysis.methods()


def test_a_derived_cutoff_is_the_markers_own_and_is_called_exploratory():
    analysis = analyse(Combination(["CA19-9", ALBUMIN], "serial"), lower=ALBUMIN)
    high, low = analyse("CA19-9").at().cutoff, analyse(ALBUMIN, lower=True).at().cutoff
    assert cells(analysis.at()) == expected((high <= ANTIGEN) & (FRAME[ALBUMIN] <= low))
    assert "combination_exploratory" in codes(analysis)
    assert "exploratory" in analysis.methods(brief=True)


def test_a_hidden_part_that_points_the_wrong_way_is_noted():
    assert "auc_below_half" in codes(analyse(Combination(["CA19-9", ALBUMIN], "parallel")))


def test_cohorts_share_the_training_cutoff():
    analysis = analyse({"both": EITHER}, by="cohort", train="development")
    cutoff = analyse("CA19-9", FRAME[FRAME["cohort"] == "development"]).at().cutoff
    validated = FRAME["cohort"] == "validation"
    assert cells(analysis.at(group="validation")) == expected((cutoff <= ANTIGEN) | SEEN, validated)


def test_it_follows_a_moved_cutoff_and_a_turned_marker():
    analysis = analyse({"antigen": "CA19-9", "both": EITHER}, cutoff={"antigen": 37})
    study, view = analysis._study, first_view(analysis._study)
    for cutoff in (100, 10, 100):
        moved = shown(study, changed(study, view, cutoff=cutoff))
        assert cells(moved.point(Key("both"))) == expected((cutoff <= ANTIGEN) | SEEN)
    turned = shown(study, changed(study, view, lower=["antigen"]))
    assert cells(turned.point(Key("both"))) == expected((ANTIGEN <= 37) | SEEN)
    # Asking about another cut-off changes nothing.
    analysis.at(500, "antigen")
    assert cells(analysis.at(name="both")) == expected((ANTIGEN >= 37) | SEEN)


def test_models_and_earlier_combinations_can_be_parts():
    scores = {"model": Model(["age", ALBUMIN]), "both": EITHER}
    analysis = analyse(
        scores | {"all": Combination(["both", "model"], "serial")}, cutoff={"CA19-9": 37}
    )
    risk = analysis._study.sample.scores["model"].values >= analysis.at(name="model").cutoff
    assert cells(analysis.at(name="all")) == expected(((ANTIGEN >= 37) | SEEN) & risk)


def test_a_patient_who_lacks_a_part_has_no_result():
    analysis = analyse(
        ["ultrasound", Combination(["CEA", "ultrasound"], "parallel")], missing="keep"
    )
    assert list(analysis.table()["n"]) == [len(FRAME), FRAME["CEA"].count()]


def test_arrays_are_combined_by_their_names():
    scores = {"a": [0, 1, 0, 1], "b": [0, 0, 1, 1], "c": Combination(["a", "b"], "serial")}
    assert cells(roc(np.array([0, 0, 1, 1]), scores).at(name="c")) == (1, 0)


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda: Combination(["CEA"], "serial"), "combination_needs_parts"),
        (lambda: Combination("CEA", "serial"), "combination_needs_parts"),
        (lambda: Combination(["CEA", "age"], "both"), "not_a_choice"),
        (lambda: analyse(Combination(["CEA", "cea"], "serial")), "combination_repeats"),
        (lambda: analyse({"CEA": Combination(["CEA", "age"], "serial")}), "same_curve_name"),
        (lambda: analyse({"both": EITHER}, cutoff={"both": 5}), "combination_cutoff"),
    ],
)
def test_mistakes(call, code):
    with pytest.raises(RocError) as raised:
        call()
    assert raised.value.code == code
