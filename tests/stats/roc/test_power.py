from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtri
from scipy.stats import binom, mannwhitneyu

from clinroc_jupyter._stats.roc.power import (
    AucPrecision,
    Detection,
    Difference,
    RatePrecision,
    binormal_covariance,
    detectable,
)

aucs, ratios = st.floats(0.55, 0.99), st.floats(0.1, 10)


def markers(true_aucs, correlation, cases, controls, studies):
    """Two arrays, cases and controls, of marker by study by patient."""
    random, covariance = np.random.default_rng(0), [[1, correlation], [correlation, 1]]
    return [
        np.moveaxis(random.multivariate_normal(mean, covariance, (studies, size)), -1, 0)
        for mean, size in ((2**0.5 * ndtri(true_aucs), cases), ([0, 0], controls))
    ]


def concordance(cases, controls):
    return cases[..., :, None] > controls[..., None, :]


def delong_error(pairs):
    return np.sqrt(sum(pairs.mean(a).var(-1, ddof=1) / pairs.shape[3 - a] for a in (1, 2)))


def test_detection_has_its_power_in_simulated_studies():
    cases, controls = markers([0.68, 0.5], 0, 30, 60, 4000)
    rejected = mannwhitneyu(cases[0], controls[0], axis=1, use_continuity=False).pvalue < 0.05
    assert rejected.mean() == pytest.approx(Detection(0.68, 2, 0.05, 2).achieved(30), abs=0.03)


@pytest.mark.parametrize(("correlation", "sides"), [(0.6, 2), (0, 1)])
def test_difference_has_its_power_in_simulated_studies(correlation, sides):
    first, second = concordance(*markers([0.85, 0.74], correlation, 45, 90, 3000))
    pairs = first.astype(np.int8) - second
    rejected = pairs.mean((1, 2)) > -ndtri(0.05 / sides) * delong_error(pairs)
    planned = Difference(0.85, 0.74, correlation, 2, 0.05, sides).achieved(45)
    assert rejected.mean() == pytest.approx(planned, abs=0.03)


def test_auc_precision_is_the_mean_half_width_in_simulated_studies():
    pairs = concordance(*markers([0.8, 0.5], 0, 80, 40, 1000))[0]
    half_width = ndtri(0.95) * delong_error(pairs).mean()
    assert half_width == pytest.approx(AucPrecision(0.8, 0.5, 0.1).achieved(80), rel=0.02)


@pytest.mark.parametrize("correlation", [-0.6, 0.9])
def test_covariance_is_exact_even_in_tiny_studies(correlation):
    found = np.cov(concordance(*markers([0.8, 0.65], correlation, 3, 6, 100_000)).mean((2, 3)))
    assert found[0, 0] == pytest.approx(binormal_covariance(0.8, 0.8, 1, 2).at(3), rel=0.02)
    shared = binormal_covariance(0.8, 0.65, correlation, 2)
    assert found[0, 1] == pytest.approx(shared.at(3), rel=0.02)


def test_variance_at_chance_is_mann_and_whitneys():
    assert binormal_covariance(0.5, 0.5, 1, 3).at(5) == pytest.approx((5 + 15 + 1) / (12 * 5 * 15))


def test_rate_precision_holds_95_percent_of_estimates_and_the_wider_interval_counts():
    margin = RatePrecision(0.9, 0.7, 0.5, 0.05).achieved(2000)
    lowest, highest = binom.interval(0.95, 1000, 0.7)
    assert margin == pytest.approx((highest - lowest) / 2000, abs=0.001)


@given(aucs, ratios, st.floats(0.5, 0.99), st.floats(-0.99, 0.999), st.sampled_from([1, 2]))
def test_size_power_and_auc_are_each_others_inverses(auc, ratio, power, correlation, sides):
    for test in (
        Detection(auc, ratio, 0.05, sides),
        Difference(auc, auc - 0.04, correlation, ratio, 0.05, sides),
    ):
        cases = test.cases_for(power)
        assert test.achieved(cases) == pytest.approx(power)
        smallest = detectable(test, cases, power)
        assert smallest < auc + 1e-9
        assert replace(test, auc=smallest).achieved(cases) == pytest.approx(power)


def test_the_smallest_auc_is_found_where_power_falls_again_near_1():
    test = Difference(0.94, 0.9, 0.99, 1, 0.05, 1)
    cases = test.cases_for(0.75)
    assert replace(test, auc=0.999999).achieved(cases) < 0.75
    assert detectable(test, cases, 0.75) == pytest.approx(0.94)


@given(aucs, ratios, st.floats(0.001, 0.3))
def test_size_and_margin_are_each_others_inverses(value, ratio, margin):
    for aim in (AucPrecision(value, ratio, 0.05), RatePrecision(0.8, value, ratio, 0.05)):
        assert aim.achieved(aim.cases_for(margin)) == pytest.approx(margin)
