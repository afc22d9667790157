"""What takes the place of a textbook test or interval in few patients, against plain formulas."""

import math
from statistics import median_high

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from scipy.special import expit, logit
from statsmodels.stats.meta_analysis import combine_effects
from statsmodels.stats.multivariate import test_mvmean as hotelling
from statsmodels.stats.proportion import proportion_confint

from clinroc_jupyter import Model, Readers, roc
from clinroc_jupyter._stats.significance import wald_tail

same = pytest.approx


def drawn(cases, controls, scores="abc", shift=1.0, seed=0):
    y = np.repeat([1, 0], [cases, controls])
    values = np.random.default_rng(seed).normal(shift * y[:, None], size=(len(y), len(scores)))
    return pd.DataFrame(values, columns=[*scores]).assign(y=y)


def delong(frame, names):
    """The AUCs and their covariance, by counting pairs."""
    cases, controls = (frame.loc[frame["y"] == y, [*names]].to_numpy().T for y in (1, 0))
    wins = cases[:, :, None] > controls[:, None, :]
    covariance = sum(np.cov(wins.mean(axis)) / wins.shape[3 - axis] for axis in (1, 2))
    return wins.mean((1, 2)), np.atleast_2d(covariance)


def freedom(cases, controls):
    return (1 / cases + 1 / controls) ** 2 / sum(1 / (n**2 * (n - 1)) for n in (cases, controls))


def wilson(count, n, alpha=0.05):
    return np.array(proportion_confint(count, n, alpha, method="wilson"))


def test_a_wald_statistic_on_few_degrees_of_freedom_is_hotellings():
    test = hotelling(np.random.default_rng(0).normal(0.4, size=(13, 3)))
    assert wald_tail(test.t2, 3, 12) == same(test.pvalue)
    assert wald_tail(7, 3, math.inf) == same(stats.chi2.sf(7, 3))
    assert math.isnan(wald_tail(7, 3, 2))


def test_a_pair_in_few_patients_has_a_t_test_unless_delong_is_named():
    frame = drawn(10, 100)
    (a, b), covariance = delong(frame, "ab")
    se, student = math.sqrt([1, -1] @ covariance @ [1, -1]), stats.t(freedom(10, 100))
    analysis = roc("y", [*"ab"], data=frame)
    test = analysis.compare("a", "b")
    assert (test.method, test.p_value) == (
        "delong-small-sample",
        same(2 * student.sf(abs(a - b) / se)),
    )
    assert test.difference.high == same(a - b + student.isf(0.025) * se)
    assert "t = " in analysis.results()
    assert "t distribution" in analysis.methods()
    for named in (
        analysis.compare("a", "b", method="delong"),
        roc("y", [*"ab"], data=frame, ci="delong").compare("a", "b"),
    ):
        assert (named.method, named.p_value) == ("delong", same(2 * stats.norm.sf(abs(a - b) / se)))


def test_many_scores_in_few_patients_have_an_f_test():
    frame = drawn(25, 25, "abcdef")
    aucs, covariance = delong(frame, "abcdef")
    contrast = np.eye(6)[1:] - np.eye(6)[0]
    square = contrast @ aucs @ np.linalg.solve(contrast @ covariance @ contrast.T, contrast @ aucs)
    analysis = roc("y", [*"abcdef"], data=frame)
    row = analysis.table("comparisons").iloc[-1]
    assert [row["statistic"], row["p_value"]] == same(
        [square, stats.f.sf(square * 44 / 240, 5, 44)]
    )
    assert "T² = " in analysis.results()


def test_a_small_group_is_compared_from_the_logit_limits():
    groups = drawn(10, 40, "a", 1.8), drawn(60, 240, "a", 1.2, seed=1)
    (a, u), (b, v) = ((auc[0], cov[0, 0]) for auc, cov in (delong(group, "a") for group in groups))
    u, v = u / (a * (1 - a)) ** 2, v / (b * (1 - b)) ** 2
    student = stats.t((u + v) ** 2 / (u**2 / freedom(10, 40) + v**2 / freedom(60, 240)))

    def lower(t):
        return (
            a - b - math.hypot(a - expit(logit(a) - t * u**0.5), expit(logit(b) + t * v**0.5) - b)
        )

    analysis = roc(
        "y", "a", data=pd.concat(groups, ignore_index=True), by=np.repeat([0, 1], [50, 300])
    )
    test, turned = analysis.compare_groups(0, 1), analysis.compare_groups(1, 0)
    assert test.difference.low == same(lower(student.isf(0.025))) == -turned.difference.high
    assert test.p_value == same(2 * student.sf(optimize.brentq(lower, 0, 50))) == turned.p_value
    assert analysis.table("groups")["p_heterogeneity"][0] == same(test.p_value)
    assert "limits on the logit scale" in analysis.methods()


def test_groups_with_few_misranked_cases_have_at_least_newcombes_variance():
    groups = [drawn(15, 150, "a", 1.6, seed) for seed in range(4)]
    aucs, variances = np.array([[x.item() for x in delong(group, "a")] for group in groups]).T
    modelled = aucs * (1 - aucs) * (1 + 81.5 * ((1 - aucs) / (2 - aucs) + aucs / (1 + aucs))) / 2250
    assert (modelled > variances).any()
    cochran = combine_effects(
        logit(aucs), np.maximum(variances, modelled) / (aucs * (1 - aucs)) ** 2
    )
    analysis = roc("y", "a", data=pd.concat(groups, ignore_index=True), by=np.arange(660) // 165)
    assert analysis.table("groups")["p_heterogeneity"][0] == same(stats.chi2.sf(cochran.q, 3))


def test_a_handful_of_patients_get_no_test_against_chance_unless_one_is_named():
    def p_value(cases, ci):
        return roc("y", "a", data=drawn(cases, 50), ci=ci).table()["p_value"][0]

    assert np.isnan([p_value(4, "auto"), p_value(5, "auto"), p_value(4, "delong")]).tolist() == [
        1,
        0,
        0,
    ]


def test_a_screen_does_not_take_spread_for_discrimination():
    # Ten of fifteen cases lie above every control, and the other five below.
    spread = np.array([*range(1000, 1010), *range(-5, 0), *range(300)])
    frame = pd.DataFrame({"y": np.arange(315) < 15, "spread": spread})
    row = roc("y", "*", data=frame).table().iloc[0]
    assert stats.mannwhitneyu(spread[:15], spread[15:]).pvalue < 0.05 < row["p_value"]
    assert row["auc_low"] < 0.5


@pytest.mark.parametrize("cells", [(12, 0, 29, 72), (0, 9, 20, 30), (20, 8, 0, 30), (9, 0, 0, 14)])
def test_a_ratio_with_an_empty_cell_has_the_limit_at_which_a_difference_reaches_zero(cells):
    tp, fp, fn, tn = cells
    y, x = np.repeat([1, 0, 1, 0], cells), np.repeat([1, 1, 0, 0], cells)
    point = roc(y, x).at(1)
    for ratio, a, b in (point.lr_positive, tp, fp), (point.lr_negative, fn, tn):
        if a and b:
            assert ratio.method == "log"
            continue
        p, q, first, second = a / (tp + fn), b / (fp + tn), wilson(a, tp + fn), wilson(b, fp + tn)
        if a:
            assert p - ratio.low * q == same(math.hypot(p - first[0], ratio.low * (second[1] - q)))
        else:
            assert ratio.high * q - p == same(
                math.hypot(first[1] - p, ratio.high * (q - second[0]))
            )
        assert ratio.value in (ratio.low, ratio.high)
    odds = point.odds_ratio
    assert 0 < (odds.low if odds.value else odds.high) < math.inf
    assert math.isnan(roc(y, x, ci="delong").at(1).odds_ratio.low)


def test_an_empty_zone_has_an_interval_and_the_methods_say_whose():
    frame = drawn(30, 30, "a", 2.5)
    analysis = roc("y", "a", data=frame, zones=[-0.3, 1])
    zone = analysis.table("zones").iloc[0]
    share, low = zone["controls"] / 30, wilson(zone["controls"], 30)[0]
    high = wilson(0, 30)[1] / math.sqrt(share**2 - (share - low) ** 2)
    assert zone.filter(like="likelihood_ratio").tolist() == same([0, 0, high])
    assert "zone without cases" in analysis.methods()


def test_kappa_with_few_disagreements_has_wilsons_limits():
    # With equal margins of a half, kappa is 1 less twice a binomial share.
    cells = [23, 2, 2, 23]
    kappa = roc(np.repeat([1, 0, 1, 0], cells), np.repeat([1, 1, 0, 0], cells)).agreement("Score")
    assert [kappa.high, kappa.low] == same(1 - 2 * wilson(4, 50))


def test_a_rate_in_few_clusters_has_korn_and_graubards_degrees_of_freedom():
    patient = np.arange(96) // 4
    y, x = patient < 12, np.random.default_rng(0).normal(patient % 3, 1)
    fit = sm.OLS(1.0 * (x[y] >= 1), np.ones(48)).fit(
        cov_type="cluster", cov_kwds={"groups": patient[y], "use_correction": False}
    )
    rate = fit.params[0]
    n = rate * (1 - rate) / fit.bse[0] ** 2 * (stats.t.isf(0.025, 47) / stats.t.isf(0.025, 11)) ** 2
    sensitivity = roc(y, x, id=patient, resamples=20).at(1).sensitivity
    assert [sensitivity.low, sensitivity.high] == same(wilson(rate * n, n))


def test_the_lowest_cutoff_among_few_cases_reaches_halfway_to_the_next_case():
    frame = drawn(20, 80, "a")
    wide, plain = (
        roc("y", "a", data=frame, ci=ci).table("cutoffs").iloc[0] for ci in ("auto", "bootstrap")
    )
    below = frame["a"][(frame["y"] == 1) & (frame["a"] < plain["cutoff_low"])].max()
    passed = frame["a"][frame["a"].between(below, plain["cutoff_low"])]
    assert wide["cutoff_low"] == median_high(passed) < plain["cutoff_low"]
    assert wide["cutoff_high"] == plain["cutoff_high"]


def rated(readers, shift, **options):
    frame = drawn(50, 50, "abcdefghij", 0)
    shared = np.random.default_rng(1).normal(shift * frame["y"])
    ratings = shared[:, None] + 0.3 * frame.drop(columns="y").to_numpy()
    scores = {"first": Readers(ratings[:, :readers]), "second": Readers(ratings[:, -readers:])}
    return roc(frame["y"], scores, cutoff=0.8, **options)


@pytest.mark.parametrize(("readers", "most"), [(2, 4), (5, 16)])
def test_few_readers_who_agree_have_capped_degrees_of_freedom(readers, most):
    analysis, t = rated(readers, 1), stats.t.isf(0.025, most)
    auc, published = analysis.auc("first"), rated(readers, 1, ci="delong").auc("first")
    assert auc.low == same(auc.value - t * published.se)
    assert auc.low < published.low
    rate = analysis.at(name="first").sensitivity
    for limit in rate.low, rate.high:
        at_limit = rate.se * math.sqrt(limit * (1 - limit) / (rate.value * (1 - rate.value)))
        assert abs(rate.value - limit) == same(t * at_limit)
    assert f"capped at {most}" in analysis.methods()


def test_two_readers_differences_are_capped_too():
    ratings = drawn(50, 50, "ab").to_numpy()
    scores = {"first": Readers(ratings[:, [0, 0]]), "second": Readers(ratings[:, [1, 1]])}
    tests = (roc(ratings[:, 2], scores, ci=ci).compare(*scores) for ci in ("auto", "delong"))
    assert [test.df for test in tests] == [4, math.inf]


def test_readers_who_seldom_misrank_get_newcombes_lower_limit():
    auc = rated(5, 3).auc("first")
    a = auc.low
    variance = a * (1 - a) * (1 + 49 * ((1 - a) / (2 - a) + a / (1 + a))) / 2500
    assert auc.method == "obuchowski-rockette-newcombe"
    assert auc.value - a == same(stats.norm.isf(0.025) * math.sqrt(variance))


def weighted(cases=20, controls=40):
    frame = drawn(cases, controls)
    weight = np.random.default_rng(1).lognormal(0, 0.7, len(frame))
    sizes = [part.sum() ** 2 / (part @ part) for part in np.split(weight, [cases])]
    return frame.assign(p=expit(frame["a"]), q=expit(frame["b"])), weight, freedom(*sizes)


def test_robust_errors_of_few_patients_are_on_students_t():
    frame, weight, _ = weighted()
    x = sm.add_constant(frame[["a", "b"]])
    fit = sm.GLM(frame["y"], x, sm.families.Binomial(), var_weights=weight).fit(cov_type="HC0")
    scores = fit.model.score_obs(fit.params)
    influence = np.diag(scores @ np.linalg.solve(-fit.model.hessian(fit.params), scores.T))
    student = stats.t(influence.sum() ** 2 / (influence @ influence))
    analysis = roc("y", Model(["a", "b"]), data=frame, weight=weight, cv="none", resamples=20)
    row, se = analysis.table("coefficients").iloc[-1], fit.bse["b"] * math.sqrt(60 / 59)
    assert [row["p_value"], row["lr_p"]] == same(
        [2 * student.sf(fit.params["b"] / se)] * 2, rel=1e-4
    )
    assert row["odds_ratio_low"] == same(
        np.exp(fit.params["b"] - student.isf(0.025) * se), rel=1e-4
    )


def test_the_idi_of_few_weighted_patients_has_the_jackknifes_error_and_students_t():
    frame, weight, df = weighted()
    fit = sm.WLS(frame["q"] - frame["p"], sm.add_constant(frame["y"]), weight).fit()
    left_out = (np.arange(60) != row for row in range(60))
    refits = [sm.OLS(fit.model.wendog[r], fit.model.wexog[r]).fit().params[1] for r in left_out]
    se = np.linalg.norm(refits - fit.params["y"]) * math.sqrt(60 / 59)
    analysis = roc("y", [*"pq"], data=frame, weight=weight, probability=[*"pq"], resamples=20)
    idi = analysis.reclassification("p", "q").idi
    assert idi.high == same(fit.params["y"] + stats.t.isf(0.025, df) * se)
    slope = analysis.calibration("p").slope
    assert slope.high == same(slope.value + stats.t.isf(0.025, df) * slope.se)


def test_spiegelhalters_variance_in_few_patients_is_at_least_what_calibration_implies():
    p = np.linspace(0.05, 0.95, 30)
    y, patient = p > 0.5, np.arange(120) // 4
    z = (y - p) @ (1 - 2 * p) / math.sqrt((1 - 2 * p) ** 2 @ (p * (1 - p)) * 30 / 29)
    analysis = roc(y[patient], p[patient], id=patient, probability=True, resamples=20)
    assert analysis.calibration().spiegelhalter_p == same(2 * stats.norm.sf(abs(z)))


def test_readers_who_miss_no_case_have_the_limits_of_as_many_patients():
    point = rated(5, 9).at(name="first")
    assert [point.sensitivity.low, point.sensitivity.high] == same(wilson(50, 50))
    assert point.lr_negative.value == 0 < point.lr_negative.high < 1
    assert point.npv.low == same(1 / (1 + point.lr_negative.high))


def test_a_c_index_in_few_patients_has_the_interval_of_its_logit():
    random = np.random.default_rng(0)
    x = random.normal(size=60)
    time = random.exponential(np.exp(-x))
    c = roc(random.random(60) < 0.7, x, time=time, horizons=1).concordance()
    limits = stats.norm.interval(0.95, logit(c.value), c.se / (c.value * (1 - c.value)))
    assert [c.low, c.high] == same(expit(limits))
