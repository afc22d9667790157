"""Yes/no tests, and cut-offs that are given."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from clinroc_jupyter import Combination, Model, RocError, roc

ILL = np.repeat([1, 0], 50)
FOUND = np.repeat([1, 0, 1, 0], [20, 30, 22, 28])
Y, X = [0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8]


def notes(analysis):
    return {note.code: note.message for note in analysis.notes}


def rates(point):
    return point.sensitivity.value, point.specificity.value


@pytest.mark.parametrize(
    "results",
    [
        (0, 1),
        (1, 2),
        ("阴性", "阳性"),
        ("-", "+"),
        ("No", "YES"),
        ("无", "有"),
        ("benign", "cancer"),
    ],
)
def test_a_yes_no_test_has_no_cutoff_to_choose(results):
    outcome, test = np.array(["benign", "cancer"])[ILL], np.array(results)[FOUND]
    point = roc(outcome, test, positive="cancer").at()
    assert rates(point) == pytest.approx((0.4, 0.56))
    assert (point.rule, point.text) == ("fixed", str(results[1]))
    turned = roc(outcome, test, positive="cancer", lower=True).at()
    assert rates(turned) == pytest.approx((0.6, 0.44))


def test_the_gaps_of_a_yes_no_test_are_left_out():
    point = roc(Y, ["阴性", None, "阴性", "阳性", "阳性", "阳性", "未查", "阴性"]).at()
    assert (point.tp, point.fp, point.fn, point.tn) == (2, 1, 1, 2)
    with pytest.raises(RocError, match='"-" in row 1'):
        roc(Y, ["阴性", "-", *["阳性"] * 6])


def test_predicted_classes_are_yes_no_tests():
    truth, called = [0, 0, 1, 1, 2, 2], np.eye(3)[[1, 0, 0, 0, 0, 2]]
    point = roc(truth, called, classes=[0, 1, 2]).at(positive=0)
    assert rates(point) == (0.5, 0.25)


def test_other_pairs_of_words_need_an_order():
    with pytest.raises(RocError):
        roc(ILL, np.array(["left", "right"])[FOUND])


@pytest.mark.parametrize("lower", [False, True])
def test_a_cutoff_outside_the_data_gets_the_range(lower):
    assert "1 to 8" in notes(roc(Y, X, cutoff=55, lower=lower))["cutoff_outside_range"]
    assert "1 to 8" in notes(roc(Y, X, cutoff=0.5, lower=lower))["cutoff_outside_range"]
    assert "cutoff_outside_range" not in notes(roc(Y, X, cutoff=8, lower=lower))


LIMITED = ["<50", "<50", 60, 300, 200, ">1000", ">1000", ">1000"]


@pytest.mark.parametrize(
    ("cutoff", "lower", "limit"), [(2000, False, ">1000"), (20, False, "<50"), (20, True, "<50")]
)
def test_a_cutoff_beyond_a_detection_limit_is_refused(cutoff, lower, limit):
    with pytest.raises(RocError, match=f"reported as {limit}"):
        roc(Y, LIMITED, cutoff=cutoff, lower=lower)


@pytest.mark.parametrize(
    ("cutoff", "lower", "positives"),
    [(50, False, 6), (1000, False, 3), (">1000", False, 3), ("<50", True, 2)],
)
def test_a_cutoff_at_a_detection_limit_divides_the_patients(cutoff, lower, positives):
    point = roc(Y, LIMITED, cutoff=cutoff, lower=lower).at()
    assert point.tp + point.fp == positives


@pytest.mark.parametrize(
    "x", [[n / 10 for n in X], [10 * n for n in X], [f"{10 * n}%" for n in X]], ids=str
)
def test_a_cutoff_in_per_cent(x):
    assert rates(roc(Y, x, cutoff="40%").at()) == (1, 0.75)


def test_a_percentage_without_its_sign_is_offered_one():
    fractions = [n / 10 for n in X]
    assert notes(roc(Y, fractions, cutoff=55))["cutoff_outside_range"].endswith("as 55%.")
    assert "%" not in notes(roc(Y, X, cutoff=550))["cutoff_outside_range"]


def test_small_percentages_stay_percentages():
    assert rates(roc(Y, [f"{n / 10}%" for n in X], cutoff="0.4%").at()) == (1, 0.75)


SITES = pd.DataFrame({"y": Y * 2, "a": X * 2, "b": X[::-1] * 2, "site": np.repeat(["N", "S"], 8)})


def test_a_subgroup_may_have_a_cutoff_of_its_own():
    analysis = roc("y", "a", data=SITES, by="site", cutoff={"a": 4, "a / s": 7})
    assert [analysis.at(group=group).cutoff for group in (None, "N", "S")] == [4, 4, 7]
    assert analysis.at(5, group="S").cutoff == 5
    assert analysis.table("groups").set_index("group").loc["S", "sensitivity"] == 0.5


def test_a_validation_cohort_may_not():
    with pytest.raises(RocError, match="a / S"):
        roc("y", "a", data=SITES, by="site", train="N", cutoff={"a / S": 7})


@pytest.mark.parametrize(
    ("exploratory", "expected"),
    [
        (True, [True, True, True, True]),
        (False, [False, False, False, False]),
        ("B", [False, False, True, True]),
        (["a"], [True, False, False, False]),
        (["a / S"], [False, True, False, False]),
    ],
)
def test_each_cutoff_is_exploratory_or_not(exploratory, expected):
    cutoff = {"a": 4, "a / S": 7, "b": 3}
    analysis = roc("y", ["a", "b"], data=SITES, by="site", cutoff=cutoff, exploratory=exploratory)
    study = analysis._study
    assert [study.explored(key) for key in study.curve_keys(groups=True)] == expected


@pytest.mark.parametrize("scores", [["a", "b"], "*"])
def test_turning_a_score_equals_lower(scores):
    analysis = roc("y", scores, data=SITES)
    analysis.table()
    turned = replace(analysis, _study=analysis._study.turned(["b"]))
    expected = roc("y", scores, data=SITES, lower="b")
    pd.testing.assert_frame_equal(turned.table(), expected.table())
    assert turned.notes == expected.notes
    assert analysis.auc("b").value == pytest.approx(1 - expected.auc("b").value)


def test_a_combination_follows_its_parts_and_has_no_cutoff_of_its_own():
    scores = ["a", Combination(["a", "b"], "serial")]
    analysis = roc("y", scores, data=SITES, cutoff={"a": 3, "b": 4}, describe="site", zones=[2, 5])
    point, called = analysis.at(name="serial(a + b)"), (SITES.a >= 3) & (SITES.b >= 4)
    assert (point.tp, point.fp) == (called[SITES.y == 1].sum(), called[SITES.y == 0].sum())
    with pytest.raises(RocError) as raised:
        analysis.at(5, "serial(a + b)")
    assert raised.value.code == "combination_cutoff"


def test_a_models_printed_cutoff_is_clear_of_every_risk():
    frame = pd.DataFrame({"y": [0, 0, 0, 1, 0, 1, 1, 1], "x": [0] * 4 + [1] * 4})
    assert roc("y", Model(["x"]), data=frame, cv="none").at().text == "0.749"
