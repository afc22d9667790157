"""Spearman's correlation against SciPy, and its linearised variance against a jackknife."""

import numpy as np
import pytest
from scipy import stats

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.groups.correlation import spearman


def tied(n):
    random = np.random.default_rng(1)
    x = random.normal(size=n)
    return random, x.round(1), (x + random.normal(size=n)).round()


def test_it_is_scipy_s_with_bonett_and_wright_s_interval():
    _, x, y = tied(40)
    found, expected = (
        spearman(np.append(x, np.nan), np.append(y, 1), Design(), 0.9),
        stats.spearmanr(x, y),
    )
    margin = stats.norm.ppf(0.95) * np.sqrt((1 + expected.statistic**2 / 2) / 37)
    assert (found.n, found.rho.value, found.p_value) == pytest.approx((40, *expected))
    limits = np.tanh(np.arctanh(expected.statistic) + np.array([-margin, margin]))
    assert (found.rho.low, found.rho.high) == pytest.approx(limits)


def test_frequency_weights_are_repeated_rows():
    random, x, y = tied(30)
    times = random.integers(1, 4, 30)
    found = spearman(x, y, Design(times.astype(float), True), 0.95)
    expected = stats.spearmanr(np.repeat(x, times), np.repeat(y, times))
    assert (found.n, found.rho.value, found.p_value) == pytest.approx((times.sum(), *expected))


def test_the_error_for_repeated_rows_is_a_jackknife_s_over_patients():
    random, x, y = tied(150)
    patient = np.repeat(np.arange(150), 3)
    x, y = x[patient] + random.normal(0, 0.3, 450), y[patient]
    without = [stats.spearmanr(x[patient != k], y[patient != k]).statistic for k in range(150)]
    found = spearman(x, y, Design(patient=patient), 0.95)
    assert found.rho.se == pytest.approx(np.sqrt(149 * np.var(without)), rel=0.03)


def test_a_constant_has_none_and_four_in_perfect_order_are_not_significant():
    steps = np.arange(4.0)
    assert np.isnan(spearman(steps, np.ones(4), Design(), 0.95).rho.value)
    assert spearman(steps, steps, Design(), 0.95).p_value == pytest.approx(2 / 24)
