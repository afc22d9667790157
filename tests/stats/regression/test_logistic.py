"""The one logistic fit, with Firth's penalty, the lasso and splines, against other solvers."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import chi2

from clinroc_jupyter._stats.regression.calibration import hosmer_lemeshow
from clinroc_jupyter._stats.regression.lasso import binomial, lasso_path
from clinroc_jupyter._stats.regression.logistic import fit_firth, fit_logistic, linear_predictor
from clinroc_jupyter._stats.regression.spline import curved_terms, place_knots


def problem(rows=150, columns=3, seed=0):
    random = np.random.default_rng(seed)
    x = np.column_stack([np.ones(rows), random.normal(size=(rows, columns))])
    return x, x[:, 1] - x[:, 2] + random.logistic(size=rows) > 0.5, random


def test_weights_and_an_offset_give_the_glm_of_statsmodels():
    x, y, random = problem()
    weight, offset = random.uniform(0.2, 3, len(y)), random.normal(size=len(y))
    peer = sm.GLM(y, x, sm.families.Binomial(), offset=offset, freq_weights=weight).fit(tol=1e-13)
    found = fit_logistic(x, y, weight, offset=offset)
    np.testing.assert_allclose(found.coefficients[0, 0], peer.params, rtol=1e-9)
    np.testing.assert_allclose(np.linalg.inv(found.information[0]), peer.cov_params(), atol=1e-8)
    assert found.log_likelihood[0] == pytest.approx(peer.llf)
    assert found.converged[0]
    assert not found.diverges[0]


def test_a_batch_gives_each_resample_its_own_fit(monkeypatch):
    monkeypatch.setattr("clinroc_jupyter._stats.regression.logistic._BATCH", 2000)
    x, y, random = problem()
    times, free = random.poisson(1, (7, len(y))), random.random((7, 4)) < 0.7
    free[:, 0] = True
    found = fit_logistic(x, y, 1.0 * times, free=free).coefficients[:, 0]
    for own, drawn, columns in zip(found, times, free, strict=True):
        rows = np.arange(len(y)).repeat(drawn)
        peer = sm.Logit(y[rows], x[rows][:, columns]).fit(disp=False)
        np.testing.assert_allclose(own[columns], peer.params, rtol=1e-7)
        assert not own[~columns].any()


def test_only_a_separated_resample_diverges():
    x = np.column_stack([np.ones(6), np.arange(6) - 2.5])
    found = fit_logistic(
        x, np.array([0, 0, 1, 0, 1, 1.0]), np.array([[1.0] * 6, [1, 1, 0, 1, 1, 1]])
    )
    assert found.diverges.tolist() == [False, True]


def test_equal_rows_get_equal_digits():
    random = np.random.default_rng(0)
    x = np.tile(random.normal(size=(3, 37)), (45, 1))
    assert len(np.unique(linear_predictor(x, random.normal(size=37)))) == 3


@pytest.mark.parametrize("separated", [False, True])
def test_firth_maximises_the_penalised_likelihood(separated):
    x, y, _ = problem(40)
    y = x[:, 1] > 0 if separated else y

    def loss(beta):
        p = expit(x @ beta)
        information = (x.T * p * (1 - p)) @ x
        return -np.log(np.where(y, p, 1 - p)).sum() - np.linalg.slogdet(information)[1] / 2

    found = fit_firth(x, y, np.ones(40))
    peer = minimize(loss, np.zeros(4), jac="3-point", options={"gtol": 1e-8})
    np.testing.assert_allclose(found.coefficients[0, 0], peer.x, atol=1e-5)
    assert found.log_likelihood[0] == pytest.approx(-peer.fun)


def test_firth_adds_a_half_to_each_cell_of_a_fourfold_table():
    x = np.array([[1, 0], [1, 0], [1, 1], [1, 1.0]])
    found = fit_firth(x, np.array([False, True, False, True]), np.array([20, 3, 0, 7.0]))
    assert np.exp(found.coefficients[0, 0, 1]) == pytest.approx(7.5 * 20.5 / (0.5 * 3.5), rel=1e-6)


@pytest.mark.parametrize(("rows", "columns"), [(150, 5), (40, 200), (60, 58)])
@pytest.mark.parametrize("seed", range(3))
def test_the_lasso_meets_the_conditions_for_its_minimum(rows, columns, seed):
    x, y, random = problem(rows, columns, seed)
    x[:, 3], x[:, 4] = x[:, 1], x[:, 2] + 0.01 * x[:, 4]
    weight, penalties = 1.0 * random.poisson(1, (3, rows)), np.array([0.9, 0.1, 0.03, 0.002])
    paths = lasso_path(x, binomial(y, weight), penalties)
    for path, own in zip(paths, weight, strict=True):
        assert not path[0, 1:].any()
        for beta, penalty in zip(path, penalties, strict=True):
            pull = (own * (y - expit(x @ beta))) @ x / own.sum()
            kept = np.flatnonzero(beta[1:]) + 1
            assert abs(pull[0]) < 1e-7
            assert np.abs(pull).max() < penalty + 1e-7
            np.testing.assert_allclose(pull[kept], penalty * np.sign(beta[kept]), atol=1e-7)


@pytest.mark.parametrize("count", [3, 4, 7])
def test_a_spline_is_the_natural_one_through_its_knots_and_straight_beyond(count):
    random = np.random.default_rng(0)
    values = np.sort(random.gamma(3, 10, 200))
    knots = place_knots(values, count)
    peer = CubicSpline(knots, random.normal(size=count), bc_type="natural")
    inside = np.clip(values, knots[0], knots[-1])
    curve = peer(inside) + peer(inside, 1) * (values - inside)
    basis = np.column_stack([np.ones(200), values, curved_terms(values, knots)])
    assert basis.shape[1] == count
    np.testing.assert_allclose(basis @ np.linalg.lstsq(basis, curve)[0], curve, atol=1e-8)


def test_hosmer_lemeshow_sums_over_tenths():
    random = np.random.default_rng(0)
    p = np.sort(random.random(200))
    y = random.random(200) < p
    observed, expected = y.reshape(10, 20).sum(axis=1), p.reshape(10, 20).sum(axis=1)
    statistic = sum((observed - expected) ** 2 * (1 / expected + 1 / (20 - expected)))
    found = hosmer_lemeshow(p, y)
    assert (found.statistic, found.p_value) == pytest.approx((statistic, chi2.sf(statistic, 8)))
    assert np.isnan(hosmer_lemeshow(np.repeat([0.2, 0.6], 100), y).p_value)
