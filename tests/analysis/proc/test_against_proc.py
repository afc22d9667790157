"""The public API against pROC and riskRegression, whose values make_values.R recorded."""

import json
from functools import cache
from pathlib import Path

import pytest

from clinroc_jupyter import datasets, roc

VALUES = json.loads(Path(__file__).with_name("values.json").read_text(encoding="utf-8"))
LOWER = [marker["name"] for marker in VALUES["markers"] if marker["lower"]]

markers = pytest.mark.parametrize("marker", VALUES["markers"], ids=lambda marker: marker["name"])


def same(expected):
    return pytest.approx(expected, rel=1e-9, abs=0)


@cache
def dataset(name):
    return datasets.breast_cancer() if name == "breast_cancer" else datasets.simulated(name)


def analyse(data, names, **options):
    lower = [name for name in names if name in LOWER]
    # Only the estimates of bootstrapped statistics are compared, so few resamples will do.
    options = {"positive": "malignant", "lower": lower, "ci": "delong", "resamples": 200} | options
    return roc("diagnosis", names, data=dataset(data), **options)


@pytest.mark.parametrize("name", VALUES["sums"])
def test_the_data_are_those_that_r_was_given(name):
    total = dataset(name).select_dtypes("number").to_numpy().sum()
    assert total == same(VALUES["sums"][name]), "the data set changed: run make_values.R again"


@markers
def test_auc_and_delong_interval(marker):
    auc = analyse(marker["data"], [marker["name"]]).auc()
    assert [auc.low, auc.value, auc.high] == same(marker["delong"])


@markers
@pytest.mark.parametrize("rule", ["youden", "topleft"])
def test_best_cutoff(marker, rule):
    point = analyse(marker["data"], [marker["name"]]).at(rule)
    (best,) = marker[rule]
    assert len(point.ties) == 1
    assert point.midpoint == same(best["threshold"])
    assert point.sensitivity.value == same(best["sensitivity"])
    assert point.specificity.value == same(best["specificity"])


@markers
def test_partial_areas_points_on_the_curve_and_binormal_auc(marker):
    analysis = analyse(marker["data"], [marker["name"]])
    found = {
        "partial_specificity": analysis.partial_auc(specificity=(0.8, 1)).value,
        "partial_sensitivity": analysis.partial_auc(sensitivity=(0.8, 1)).value,
        "mcclish": analysis.partial_auc(specificity=(0.8, 1), standardized=True).value,
        "sensitivity_at": analysis.sensitivity_at(0.9).value,
        "specificity_at": analysis.specificity_at(0.9).value,
        "binormal": analysis.auc(smooth=True).value,
    }
    assert found == same({key: marker[key] for key in found})


@pytest.mark.parametrize("pair", VALUES["paired"], ids=lambda pair: " - ".join(pair["names"]))
def test_paired_delong_test(pair):
    found = analyse(pair["data"], pair["names"]).compare(*pair["names"])
    assert [found.statistic, found.p_value] == same([pair["statistic"], pair["p_value"]])


def test_unpaired_delong_test():
    analysis = analyse("diagnosis", ["CA19-9"], by="cohort")
    found = analysis.compare_groups("development", "validation")
    assert {"statistic": found.statistic, "p_value": found.p_value} == same(VALUES["unpaired"])


@pytest.mark.parametrize("model", VALUES["hand_till"])
def test_hand_till(model):
    columns = [f"{model}_{label}" for label in ("tuberculous", "viral", "bacterial")]
    analysis = roc("diagnosis", columns, data=dataset("classes"), resamples=200)
    assert analysis.auc(average="hand-till").value == same(VALUES["hand_till"][model])


@pytest.mark.parametrize("study", VALUES["over_time"], ids=["censored", "competing"])
def test_time_dependent_auc_and_comparison(study):
    analysis = roc(
        "status",
        ["risk score", "clinical score"],
        data=dataset("survival"),
        positive="died",
        time="follow-up (days)",
        horizons=[365, 1095, 1825],
        negative="censored" if study["competing"] else ["censored", "transplant"],
        competing="transplant" if study["competing"] else None,
    )
    assert (len(study["auc"]), len(study["contrasts"])) == (6, 3)
    for row in study["auc"]:
        auc = analysis.auc(row["model"], horizon=row["times"])
        assert [auc.value, auc.se] == same([row["AUC"], row["se"]])
    for row in study["contrasts"]:
        found = analysis.compare(row["model"], row["reference"], horizon=row["times"])
        assert [found.difference.value, found.difference.se] == same([row["delta.AUC"], row["se"]])
        assert found.p_value == same(row["p"])
