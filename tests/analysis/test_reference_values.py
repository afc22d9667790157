"""The public API against pROC, cutpointr, epiR, scikit-learn and dcurves on published data."""

import math

import numpy as np
import pytest
from reference import cases, check, controls, data

from clinroc_jupyter import roc


def analyse(case, **options):
    frame = data(case)
    pairs = zip(case["scores"], case["direction"], strict=True)
    lower = [name for name, direction in pairs if direction == "lower"]
    return roc(
        case["outcome"],
        case["scores"],
        data=frame,
        positive=case["positive"],
        negative=controls(case, frame),
        lower=lower,
        **options,
    )


@cases("auc")
def test_auc(case):
    analysis = analyse(case)
    row, flow = analysis.table().iloc[0], analysis.table("flow")
    check(case, "auc", analysis.auc().value)
    check(case, "n_positive", row["cases"])
    check(case, "n_negative", row["controls"])
    check(case, "n_dropped", flow.loc[flow["step"] == "left_out", "rows"].sum())


@cases("roc_curve")
def test_curve(case):
    analysis = analyse(case)
    curve = analysis.curve()
    for key in curve:
        check(case, key, curve[key])
    check(case, "midpoint", [analysis.at(cutoff).midpoint for cutoff in curve["cutoff"]])


@cases("delong_ci")
def test_delong_interval(case):
    auc = analyse(case, ci="delong", level=case and case["options"]["level"]).auc()
    for key, got in {
        "auc": auc.value,
        "se": auc.se,
        "ci_low": auc.low,
        "ci_high": auc.high,
    }.items():
        check(case, key, got)


@cases("diagnostic_intervals")
def test_measures_of_the_2x2_table(case):
    analysis = analyse(case, level=case and case["options"]["level"])
    cutoff, expected = case["options"]["cutoff"], case["expected"]
    for interval, key in {"wilson": "wilson", "exact": "clopper_pearson"}.items():
        point = analysis.at(cutoff, interval=interval)
        for name in ("sensitivity", "specificity", "ppv", "npv", "accuracy"):
            got, want = getattr(point, name), expected[name]
            check(case, name, [got.value, got.low, got.high], [want["estimate"], *want[key]])
    for cell in ("tp", "fp", "fn", "tn"):
        check(case, cell, getattr(point, cell))
    for name, key in [("lr_positive",) * 2, ("lr_negative",) * 2, ("odds_ratio", "dor")]:
        got, want = getattr(point, name), expected[key]
        limits = want["log_ci"] or [None, None]
        check(case, key, [got.value, got.low, got.high], [want["estimate"], *limits])


@cases("cutoffs")
def test_cutoff_rules(case):
    analysis, options = analyse(case), case["options"]
    rule = {"closest_topleft": "topleft"}.get(options["method"], options["method"])
    if "minimum" in options:
        rule = f"{rule.removeprefix('min_')} >= {options['minimum']}"
    point = analysis.at(rule, cost=options.get("cost"), prevalence=options.get("prevalence"))
    optima = case["expected"]["optima"]
    check(case, "optima", point.ties, [optimum["cutoff"] for optimum in optima])
    if "minimum" in options:
        check(case, "undominated_cutoff", point.cutoff)
    else:
        assert point.tp == max(optimum["tp"] for optimum in optima)
    (chosen,) = (optimum for optimum in optima if float(optimum["cutoff"]) == point.cutoff)
    for key in ("midpoint", "tp", "fp", "fn", "tn"):
        check(case, key, getattr(point, key), chosen[key])


@cases("delong_paired")
def test_paired_comparison(case):
    analysis = analyse(case)
    for alternative in ("greater", "less", "two-sided"):
        found = analysis.compare(*case["scores"], alternative=alternative)
        check(case, f"p_{alternative.replace('-', '_')}", found.p_value)
    check(case, "n", found.n)
    check(case, "z", found.statistic)
    check(case, "difference", found.difference.value)
    check(case, "ci_low", found.difference.low)
    check(case, "ci_high", found.difference.high)
    assert analyse(case, missing="keep").compare(*case["scores"]) == found


@cases("delong_covariance")
def test_overall_comparison(case):
    table = analyse(case).table("comparisons")
    overall = table[table["test"] == "overall"].iloc[0]
    for key, column in {"chi2": "statistic", "df": "df", "p": "p_value", "n": "n"}.items():
        check(case, key, overall[column])


@cases("delong_unpaired")
def test_comparison_of_groups(case):
    analysis, groups = (
        analyse(case, by=case and case["options"]["group"]),
        case["options"]["groups"],
    )
    found = analysis.compare_groups(*groups)
    check(case, "auc", [analysis.auc(group=group).value for group in groups])
    check(case, "statistic", found.statistic)
    check(case, "p_t", found.p_value)
    # Of two groups, the test of heterogeneity is the normal form of that comparison.
    check(case, "p_normal", analysis.table("groups")["p_heterogeneity"].iloc[0])


@cases("partial_auc")
def test_partial_auc(case):
    analysis = analyse(case, resamples=20)
    region = {case["options"]["focus"]: case["options"]["range"]}
    check(case, "raw", analysis.partial_auc(**region).value)
    check(case, "mcclish", analysis.partial_auc(**region, standardized=True).value)


@cases("interpolated_points")
def test_points_along_the_curve(case):
    analysis = analyse(case, resamples=20)
    ((_, places),), (wanted,) = case["options"].items(), case["expected"]
    check(case, wanted, [getattr(analysis, f"{wanted}_at")(place).value for place in places])


@cases("average_precision")
def test_average_precision(case):
    check(case, "average_precision", analyse(case, resamples=20).average_precision().value)


@cases("binormal")
def test_binormal_auc(case):
    check(case, "auc", analyse(case, resamples=20).auc(smooth=True).value)


@cases("weighted_auc")
def test_weights(case):
    analysis = analyse(case, weight=case and case["options"]["weight"], resamples=20)
    check(case, "auc", analysis.auc().value)
    check(case, "average_precision", analysis.average_precision().value)


@cases("bootstrap", lambda case: case["options"]["stratified"])
def test_bootstrap_intervals(case):
    analysis = analyse(case, ci="bootstrap", level=case and case["options"]["level"])
    options = case["options"]
    found = {
        "auc": analysis.auc,
        "auc_difference": lambda: analysis.compare(*case["scores"]).difference,
        "partial_auc": lambda: analysis.partial_auc(
            **{options["focus"]: options["range"]}, standardized=options["mcclish"]
        ),
        "sensitivity_at_specificity": lambda: analysis.sensitivity_at(options["specificity"]),
    }[options["statistic"]]()
    for key, got in {"estimate": found.value, "ci_low": found.low, "ci_high": found.high}.items():
        check(case, key, got)


@cases("multiclass")
@pytest.mark.parametrize("order", [1, -1])
def test_several_classes(case, order):
    frame = data(case)
    analysis = roc(case["outcome"], case["scores"][::order], data=frame, resamples=20)
    classes = case["options"]["classes"]
    check(case, "ovr_per_class", [analysis.auc(positive=label).value for label in classes])
    precisions = [analysis.average_precision(positive=label).value for label in classes]
    check(case, "average_precision_per_class", precisions)
    for average in ("macro", "weighted", "micro", "hand-till"):
        key = "hand_till" if average == "hand-till" else f"ovr_{average}"
        curve = analysis.curve(average=average)
        check(case, key, analysis.auc(average=average).value)
        check(case, key, np.trapezoid(curve["sensitivity"], 1 - curve["specificity"]))


@cases("net_benefit", lambda case: not case["options"]["harm"])
def test_net_benefit(case):
    found = analyse(case, resamples=20).net_benefit(case["options"]["thresholds"])
    check(case, "net_benefit", found["net_benefit"])
    check(case, "treat_all", found["treat_all"])


@cases("calibration")
def test_calibration(case):
    found = analyse(case, resamples=20).calibration()
    for key, got in {
        "brier": found.brier.value,
        "slope": found.slope.value,
        "calibration_in_the_large": found.intercept.value,
        "oe_ratio": found.oe_ratio.value,
        "spiegelhalter_p": found.spiegelhalter_p,
        "lowess_eavg": found.ici,
    }.items():
        check(case, key, got)


@cases("nri_idi")
def test_reclassification(case):
    found = analyse(case).reclassification(case["options"]["old"], case["options"]["new"])
    for key in ("nri", "nri_events", "nri_nonevents", "idi"):
        check(case, key, getattr(found, key).value)


def timed(case):
    options = case["options"] if case else {}
    competing = options.get("competing") or None
    return analyse(
        case, time=options.get("time"), horizons=options.get("times"), competing=competing
    )


@cases("time_dependent_auc")
def test_time_dependent_auc(case):
    analysis = timed(case)
    found = [analysis.auc(horizon=horizon) for horizon in case["options"]["times"]]
    check(case, "auc", [auc.value for auc in found])
    check(case, "se", [auc.se for auc in found])
    assert not any(math.isnan(auc.low) for auc in found)


@cases("time_dependent_comparison")
def test_time_dependent_comparison(case):
    analysis = timed(case)
    found = [
        analysis.compare(*case["scores"], horizon=h).difference for h in case["options"]["times"]
    ]
    check(case, "difference", [difference.value for difference in found])
    check(case, "se", [difference.se for difference in found])
