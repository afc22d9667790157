"""Paired yes/no tests, kappa and zones against their formulas, statsmodels and repeated rows."""

import math
from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.groups.agreement import cohen_kappa
from clinroc_jupyter._stats.groups.paired import PAIRED_MEASURES, PREDICTIVE_VALUES, compare_tests
from clinroc_jupyter._stats.roc.zones import interval_likelihood_ratios, zone_of

RNG = np.random.default_rng(2)
CASE, COPIES = RNG.random(150) < 0.4, RNG.integers(0, 4, 150)
FIRST, SECOND = RNG.normal(size=(2, 150)) + RNG.normal(size=150) + np.outer([2, 1], CASE) > 0.6
ROWS = FIRST, SECOND, CASE
measures = pytest.mark.parametrize("measure", PAIRED_MEASURES)


def same(expected):
    return pytest.approx(expected, rel=1e-9, nan_ok=True)


def flat(test):
    return *astuple(test.difference)[:4], test.statistic, test.p_value, test.n


def sensitivities(*pairs, **options):
    """From the numbers of cases found by both tests, the first only, the second only, neither."""
    first, second = (np.repeat(found, pairs) > 0 for found in ([1, 1, 0, 0], [1, 0, 1, 0]))
    return compare_tests(first, second, np.ones_like(first), "sensitivity", Design(), **options)


@pytest.mark.parametrize("pairs", [(20, 12, 2, 16), (2, 9, 7, 1), (3, 2, 2, 3), (8, 3, 0, 0)])
def test_newcombes_interval(pairs):
    (e, f, g, h), n = pairs, sum(pairs)
    a, b = (e + f) / n, (e + g) / n
    (a_low, a_high), (b_low, b_high) = (
        stats.binomtest(hits, n).proportion_ci(method="wilson") for hits in (e + f, e + g)
    )
    excess, margins = e * h - f * g, (e + f) * (g + h) * (e + g) * (f + h)
    phi = (max(excess - n / 2, 0) if excess > 0 else excess) / math.sqrt(margins or 1)
    sides = [(a - a_low, b_high - b), (a_high - a, b - b_low)]
    below, above = (math.sqrt(x * x - 2 * phi * x * y + y * y) for x, y in sides)
    found = sensitivities(*pairs).difference
    assert (found.low, found.high) == same((a - b - below, a - b + above))


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_mcnemars_test_is_exact_below_25_discordant_pairs(alternative):
    few, many = (sensitivities(9, 17, other, 9, alternative=alternative) for other in (7, 8))
    exact = stats.binomtest(17, 24, alternative=alternative).pvalue
    assert (few.method, few.p_value) == ("mcnemar-exact", same(exact))
    beyond = stats.norm.sf(9 / 5)
    plain = {"two-sided": 2 * beyond, "greater": beyond, "less": 1 - beyond}[alternative]
    assert (many.method, many.p_value) == ("mcnemar", same(plain))


def test_kosinskis_statistic_as_he_wrote_it():
    n, hits = np.array([FIRST.sum(), SECOND.sum()]), [sum(FIRST & CASE), sum(SECOND & CASE)]
    p, both = sum(hits) / n.sum(), FIRST & SECOND
    c = (sum(both & CASE) * (1 - p) ** 2 + sum(both & ~CASE) * p**2) / n.sum()
    expected = np.diff(hits / n)[0] ** 2 / ((p * (1 - p) - 2 * c) * np.sum(1 / n))
    assert compare_tests(*ROWS, "ppv", Design()).statistic == same(expected)
    assert compare_tests(~FIRST, ~SECOND, ~CASE, "npv", Design()).statistic == same(expected)


def test_the_interval_of_predictive_values_is_near_the_bootstraps():
    drawn = np.random.default_rng(0).multinomial(600, np.full(150, 1 / 150), 4000)
    a, b = (drawn @ (test & CASE) / (drawn @ test) for test in (FIRST, SECOND))
    found = compare_tests(*ROWS, "ppv", Design(np.full(150, 4.0), frequency=True)).difference
    assert found.se == pytest.approx(np.std(a - b), rel=0.05)
    assert [found.low, found.high] == pytest.approx(np.quantile(a - b, [0.025, 0.975]), abs=0.004)


@measures
def test_frequency_weights_are_repeated_rows(measure):
    repeated = compare_tests(*(np.repeat(part, COPIES) for part in ROWS), measure, Design())
    assert flat(compare_tests(*ROWS, measure, Design(COPIES * 1.0, True))) == same(flat(repeated))


@measures
def test_a_patients_repeated_rows_add_no_evidence(measure):
    thrice = (np.repeat(part, 3) for part in ROWS)
    found = compare_tests(*thrice, measure, Design(patient=np.arange(450) // 3))
    weighted = compare_tests(*ROWS, measure, Design(np.full(150, 0.2)))
    assert flat(found)[:-1] == same(flat(weighted)[:-1])
    assert found.method == "generalised-score"
    if measure in PREDICTIVE_VALUES:  # Leisenring, Alonzo and Pepe's statistic
        a, b, right = (part == (measure == "ppv") for part in ROWS)
        calls = a * 1 + b
        excess = b - calls * b.sum() / calls.sum()
        residual = right - np.average(right, weights=calls)
        assert found.statistic == same((right @ excess) ** 2 / (residual**2 @ excess**2))
    else:
        assert found.statistic == same(compare_tests(*ROWS, measure, Design()).statistic)


@measures
def test_tests_that_never_disagree(measure):
    found = compare_tests(FIRST, FIRST, CASE, measure, Design())
    assert found.difference.value == 0
    assert (found.statistic, found.p_value) == same((math.nan, math.nan if "pv" in measure else 1))


def test_a_measure_of_nobody():
    nobody = np.zeros(150, bool)
    assert math.isnan(compare_tests(nobody, SECOND, CASE, "ppv", Design()).difference.value)
    assert math.isnan(compare_tests(FIRST, SECOND, nobody, "sensitivity", Design()).p_value)


def test_kappa_is_that_of_statsmodels():
    from statsmodels.stats.inter_rater import cohens_kappa

    expected = cohens_kappa(np.bincount(2 * FIRST + SECOND, COPIES).reshape(2, 2))
    found = cohen_kappa(FIRST, SECOND, Design(COPIES * 1.0, frequency=True))
    assert (found.value, found.se) == same((expected.kappa, expected.std_kappa))


def test_kappa_without_variation():
    always = np.ones(150, bool)
    assert math.isnan(cohen_kappa(always, always, Design()).value)
    perfect = cohen_kappa(FIRST, FIRST, Design())
    most = 1 / (1 + 150 / 1.959963984540054**2)  # Wilson's limit of no disagreement
    assert (perfect.value, perfect.low) == same(
        (1, 1 - most / (2 * FIRST.mean() * (1 - FIRST.mean())))
    )


def test_a_value_on_an_edge_is_on_the_diseased_side():
    assert zone_of(np.arange(5), [1, 3]).tolist() == [0, 1, 1, 2, 2]
    assert zone_of(np.arange(5), [1, 3], lower=True).tolist() == [0, 0, 1, 1, 2]


def test_likelihood_ratios_and_post_test_probabilities():
    zone, case = np.array([0, 1, 1, 3]), np.array([False, False, True, True])
    design = Design(np.array([30.0, 10, 5, 5]), frequency=True)
    zones = interval_likelihood_ratios(zone, 4, case, design, prevalence=0.1)
    assert [(own.cases, own.controls) for own in zones] == [(0, 30), (5, 10), (0, 0), (5, 0)]
    assert [own.share for own in zones] == same([0.6, 0.3, 0, 0.1])
    assert [own.likelihood_ratio.value for own in zones] == same([0, 2, math.nan, math.inf])
    assert zones[1].likelihood_ratio.se == same(math.sqrt(1 / 5 - 1 / 10 + 1 / 10 - 1 / 40))
    assert [own.probability.value for own in zones] == same([0, 2 / 11, math.nan, 1])
    assert interval_likelihood_ratios(zone, 4, case, design)[1].probability.value == same(1 / 3)
