"""The clinical statistics against established programs, on public data."""

import numpy as np
import pandas as pd
from modelling import cox_likelihood, hazard
from reference import cases, check, data

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.groups import group_tests
from clinroc_jupyter._stats.groups.agreement import cohen_kappa, fleiss_kappa, icc
from clinroc_jupyter._stats.groups.baseline import describe_levels, describe_numbers
from clinroc_jupyter._stats.groups.group_tests import fisher
from clinroc_jupyter._stats.groups.paired import compare_tests
from clinroc_jupyter._stats.results import tail
from clinroc_jupyter._stats.roc.adjusted import adjusted_curve
from clinroc_jupyter._stats.roc.areas import auc
from clinroc_jupyter._stats.roc.readers import compare_readers, reader_aucs, reader_mean
from clinroc_jupyter._stats.roc.zones import interval_likelihood_ratios, zone_of
from clinroc_jupyter._stats.significance import chi_square
from clinroc_jupyter._stats.survival.concordance import harrell, uno
from clinroc_jupyter._stats.survival.cox import fit_cox, proportional_hazards
from clinroc_jupyter._stats.survival.followup import OVERALL_MEASURES, Followup, overall_accuracy
from clinroc_jupyter._stats.survival.life_table import (
    LifeTable,
    aalen_johansen,
    corrected_for_search,
    gray,
    kaplan_meier,
    log_rank,
    median_survival,
)

PLAIN = Design()
LIMITS = {"": "value", "_lower": "low", "_upper": "high"}


def complete(case, more="none"):
    frame = data(case)
    return frame.dropna(subset=[case["outcome"], *case["scores"], *case["options"].get(more, [])])


def signs(case):
    return np.where(np.array(case["direction"]) == "higher", 1, -1)


def scores(case, rows):
    return (rows[case["scores"]].to_numpy(float) * signs(case)).T


def diseased(case, rows):
    return (rows[case["outcome"]] == case["positive"]).to_numpy()


def followed(case, rows):
    status, options = rows[case["outcome"]].to_numpy(), case["options"]
    time = rows[options["time"]].to_numpy(float)
    return Followup(time, np.isin(status, case["positive"]), np.isin(status, options["competing"]))


def columns(case, rows, name):
    values, options = rows[name].to_numpy(), case["options"]
    if name in options["categories"]:
        return np.column_stack([values == level for level in options["categories"][name][1:]]) * 1.0
    return (np.log(values) if name in options.get("log", []) else values)[:, None] * 1.0


def check_fields(case, key, expected=None, **got):
    expected = case["expected"][key] if expected is None else expected
    for name, value in got.items():
        check(case, key, value, expected[name])


def check_each(case, **got):
    for key, value in got.items():
        check(case, key, value)


def check_limits(case, key, estimates):
    for suffix, field in LIMITS.items():
        check(case, key + suffix, np.vectorize(getattr, [float])(np.array(estimates), field))


def codes(values, levels):
    return pd.Index(levels).get_indexer(values)


@cases("baseline", lambda case: case["options"]["type"] == "continuous")
def test_baseline_of_numbers(case):
    rows, groups = data(case), case["options"]["groups"]
    values, group = rows[case["scores"][0]].to_numpy(float), codes(rows[case["outcome"]], groups)
    means, ranks = (
        describe_numbers(values, group, len(groups), PLAIN, shown_as=shown_as)
        for shown_as in ("mean", "median")
    )
    for key in ("n", "missing", "mean", "sd", "median", "q1", "q3"):
        check(case, key, [getattr(summary, key) for summary in means.groups])
    own = [values[(group == k) & ~np.isnan(values)] for k in range(len(groups))]
    tests = [group_tests.shapiro_wilk(*np.unique(part, return_counts=True)) for part in own]
    check(case, "shapiro_p", [test.p_value for test in tests])
    normal = min(case["expected"]["shapiro_p"]) >= 0.05
    assert describe_numbers(values, group, len(groups), PLAIN).shown_as == (
        "mean" if normal else "median"
    )
    a, b = means.test, ranks.test
    if len(groups) == 2:
        check_fields(case, "welch_t", t=a.statistic, df=a.df, p=a.p_value)
        check_fields(case, "mann_whitney", z=b.statistic, p=b.p_value)
        check(case, "smd", means.smd)
    else:
        check_fields(
            case, "welch_anova", f=a.statistic, df1=a.df, df2=a.denominator_df, p=a.p_value
        )
        check_fields(case, "kruskal_wallis", chi2=b.statistic, df=b.df, p=b.p_value)


@cases("baseline", lambda case: case["options"]["type"] == "categorical")
def test_baseline_of_levels(case):
    rows, groups, levels = data(case), case["options"]["groups"], case["options"]["levels"]
    level, group = codes(rows[case["scores"][0]], levels), codes(rows[case["outcome"]], groups)
    found = describe_levels(level, len(levels), group, len(groups), PLAIN)
    check_each(case, counts=found.counts, missing=found.missing)
    test = group_tests.pearson(found.counts)
    check_fields(case, "chi_square", chi2=test.statistic, df=test.df, p=test.p_value)
    sparse = case["expected"]["min_expected"] < 5
    assert found.test.method == ("fisher" if sparse else "pearson")
    check(case, "fisher_p", (found.test if sparse else fisher(found.counts)).p_value)
    if len(groups) == 2:
        check(case, "smd", found.smd)


@cases("paired_tests")
def test_paired_tests(case):
    rows, level = complete(case), case["options"]["level"]
    first, second = scores(case, rows) >= (signs(case) * case["options"]["cutoffs"])[:, None]
    ill = diseased(case, rows)
    for measure in ("sensitivity", "specificity", "accuracy"):
        plain, exact = (
            compare_tests(first, second, ill, measure, PLAIN, level=level, method=method)
            for method in ("mcnemar", "mcnemar-exact")
        )
        found = plain.difference
        check_fields(case, measure, difference=found.value, ci=[found.low, found.high])
        check_fields(case, measure, mcnemar_chi2=plain.statistic, mcnemar_p=plain.p_value)
        check_fields(case, measure, exact_p=exact.p_value)
    for measure in ("ppv", "npv"):
        test = compare_tests(first, second, ill, measure, PLAIN)
        check_fields(
            case, measure, difference=test.difference.value, chi2=test.statistic, p=test.p_value
        )
    pairs = {"first": (first, ill), "second": (second, ill), "between": (first, second)}
    for name, pair in pairs.items():
        kappa = cohen_kappa(*pair, PLAIN, level)
        check_fields(
            case, f"kappa_{name}", estimate=kappa.value, se=kappa.se, ci=[kappa.low, kappa.high]
        )


@cases("interval_likelihood_ratios")
def test_interval_likelihood_ratios(case):
    rows, options = complete(case), case["options"]
    zone = zone_of(rows[case["scores"][0]], options["edges"], lower=signs(case)[0] < 0)
    zones = interval_likelihood_ratios(
        zone, len(options["edges"]) + 1, diseased(case, rows), PLAIN, level=options["level"]
    )
    for found, expected in zip(zones, case["expected"]["intervals"], strict=True):
        ratio = found.likelihood_ratio
        check_fields(case, "", expected, cases=found.cases, controls=found.controls, lr=ratio.value)
        check(case, "log_ci", [ratio.low, ratio.high], expected["log_ci"])


@cases("cox")
def test_cox(case):
    rows = complete(case, "predictors")
    blocks = [columns(case, rows, name) for name in case["options"]["predictors"]]
    x, followup = np.hstack(blocks), followed(case, rows)
    time, event = followup.time, followup.event
    fit = fit_cox(x, time, event)
    for prefix, fits in {"": [fit], "uni_": [fit_cox(own, time, event) for own in blocks]}.items():
        coefficients, se = np.hstack([(each.coefficients, each.se) for each in fits])
        check(case, prefix + "coef", coefficients)
        check(case, prefix + "se", se)
        check(case, prefix + "p", [tail(z) for z in coefficients / se])
        ratios = [each.hazard_ratio(column) for each in fits for column in range(len(each.se))]
        check_limits(case, prefix + "hr", ratios)
    log_likelihood = cox_likelihood(x, time, event).maximum.log_likelihood[0]
    check_each(case, n=len(x), events=event.sum(), loglik=log_likelihood)
    check(case, "risk", hazard(x, time, event).risk(x[:5], case["options"]["horizons"]))
    check(case, "harrell_c", harrell(x @ fit.coefficients, time, event, PLAIN).value)
    predictors = np.split(np.arange(x.shape[1]), np.cumsum([b.shape[1] for b in blocks])[:-1])
    tests = proportional_hazards(x, time, event, fit.coefficients, predictors)
    check(case, "ph_chisq", [test.statistic for test in tests.predictors])
    check(case, "ph_p", [test.p_value for test in tests.predictors])
    check_each(case, ph_global_chisq=tests.overall.statistic, ph_global_p=tests.overall.p_value)


@cases("concordance")
def test_concordance(case):
    rows = complete(case)
    followup, horizon = followed(case, rows), case["options"]["horizon"]
    time, event = followup.time, followup.event
    found = [harrell(score, time, event, PLAIN) for score in scores(case, rows)]
    check(case, "harrell_c", [index.value for index in found])
    check(case, "harrell_se", [index.estimate().se for index in found])
    check(
        case, "uno_c", [uno(own, time, event, horizon, PLAIN).value for own in scores(case, rows)]
    )
    if len(found) == 2:
        test = found[0].compare(found[1])
        check_each(case, difference=test.difference.value, difference_se=test.difference.se)
        check(case, "difference_p", test.p_value)


@cases("kaplan_meier")
def test_kaplan_meier(case):
    rows, options = complete(case), case["options"]
    followup, horizons, groups = (
        followed(case, rows),
        options["horizons"],
        len(options["edges"]) + 1,
    )
    group = zone_of(scores(case, rows)[0], np.sort(signs(case) * options["edges"]))
    table = LifeTable.of(followup, group, groups)
    each = [table.group(k) for k in range(groups)]
    check_each(case, n=table.at_risk[:, 0], events=table.events.sum(axis=1))
    check(case, "at_risk", [[own.number_at_risk(day) for day in horizons] for own in each])
    test = log_rank(table)
    check_each(case, logrank_chisq=test.statistic, logrank_df=test.df, logrank_p=test.p_value)
    fit = fit_cox(np.eye(groups)[group, 1:], followup.time, followup.event)
    check_limits(case, "hr", [fit.hazard_ratio(k) for k in range(groups - 1)])
    if options["competing"]:
        for key, competing in {"incidence": False, "competing_incidence": True}.items():
            curves = [aalen_johansen(own, competing=competing) for own in each]
            check(case, key, [[curve.at(day).value for day in horizons] for curve in curves])
        check_each(case, gray_chisq=gray(table).statistic, gray_p=gray(table).p_value)
    else:
        curves = [kaplan_meier(own) for own in each]
        check_limits(case, "survival", [[curve.at(day) for day in horizons] for curve in curves])
        check_limits(case, "median", [median_survival(curve) for curve in curves])


@cases("kaplan_meier", lambda case: "search" in case["options"])
def test_a_cutoff_corrected_for_its_search(case):
    rows, expected = complete(case), case["expected"]
    above = scores(case, rows)[0] >= signs(case) * expected["best_logrank_cutoff"]
    test = log_rank(LifeTable.of(followed(case, rows), above * 1, 2))
    check(case, "best_logrank_chisq", test.statistic)
    maxstat = chi_square("maxstat", expected["maxstat_statistic"] ** 2, 1)
    for key, naive in {"best_logrank_p_lau92": test, "maxstat_p_lau92": maxstat}.items():
        check(case, key, corrected_for_search(naive, np.sum(~above), len(above)).p_value)


@cases("survival_calibration")
def test_survival_calibration(case):
    rows, options = complete(case), case["options"]
    (risk,), once = scores(case, rows), np.ones((1, len(rows)))
    by = followed(case, rows), options["horizon"]
    (found,) = overall_accuracy(risk, *by)(once)
    check_each(case, **dict(zip(OVERALL_MEASURES, found, strict=True)))


@cases("readers")
def test_readers(case):
    rows, options = complete(case), case["options"]
    ratings = {name: rows[own].to_numpy(float) for name, own in options["modalities"].items()}
    agreeing = ratings[options["agreement_modality"]]
    check_each(
        case, icc=icc(agreeing, PLAIN).value, fleiss_kappa=fleiss_kappa(agreeing, PLAIN).value
    )
    both = [reader_aucs(own, diseased(case, rows), PLAIN) for own in ratings.values()]
    means = [reader_mean(own) for own in both]
    check_each(case, auc=[own.values for own in both], mean_auc=[m.estimate.value for m in means])
    if options["covariance"] == "delong":
        check(case, "mean_df", [mean.df for mean in means])
        for key, field in {"mean_se": "se", "mean_lower": "low", "mean_upper": "high"}.items():
            check(case, key, [getattr(mean.estimate, field) for mean in means])
        found = compare_readers(*both)
        test, gap = found, found.difference
        check_each(case, difference=gap.value, se=gap.se, lower=gap.low, upper=gap.high)
        check_each(case, df=found.df, f=test.statistic**2, p=test.p_value)


@cases("adjusted_auc")
def test_adjusted_auc(case):
    rows = complete(case, "covariates")
    covariates = np.hstack([columns(case, rows, name) for name in case["options"]["covariates"]])
    curve = adjusted_curve(scores(case, rows)[0], diseased(case, rows), covariates)
    check_each(case, adjusted_auc=auc(curve), n_cases=curve.cases, n_controls=curve.controls)
