"""The lasso's path (Tibshirani 1996), on the scale of glmnet (Friedman et al. 2010).

It is solved by Newton steps within the orthant of the current signs (Keskar et al. 2016), which
reach the exact minimum in a few steps from that of the previous penalty.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.special import expit

from clinroc_jupyter._stats.results import Bools, Floats

# From linear predictors (fits x rows): each fit's log-likelihood for each unit of weight, and its
# first and minus its second derivative in each row's linear predictor.
RowDerivatives: TypeAlias = Callable[[Floats], tuple[Floats, Floats, Floats]]

_TOLERANCE = 1e-9
_MOST_STEPS = 500
_MOST_HALVINGS = 40
_MOST_ENTERING = 10
_DAMPING = 1e-11


def binomial(case: Bools, weight: Floats) -> RowDerivatives:
    """Of logistic regression. ``weight`` is fits x rows."""
    share = weight / weight.sum(axis=1, keepdims=True)

    def derivatives(linear: Floats) -> tuple[Floats, Floats, Floats]:
        p = expit(linear)
        value = (share * (case * linear - np.logaddexp(0, linear))).sum(axis=1)
        return value, share * (case - p), share * p * (1 - p)

    return derivatives


def lasso_path(x: Floats, derivatives: RowDerivatives, fits: int, penalties: Floats) -> Floats:
    """What minimises ``penalty * sum|b| - log-likelihood``: fits x penalties x columns.

    The first column of ``x`` is ones, and is not penalised. Falling penalties are the quickest.
    """
    transposed, coefficients, path = np.ascontiguousarray(x.T), np.zeros((fits, x.shape[1])), []
    for penalty in penalties:
        cost = np.append(0, np.full(x.shape[1] - 1, penalty))
        coefficients = _minimum(transposed, derivatives, cost, coefficients)
        path.append(coefficients)
    # A column on the very edge of entering is left with rounding error in place of its 0.
    stacked = np.stack(path, axis=1)
    return np.where(np.abs(stacked) < 100 * _TOLERANCE, 0, stacked)


def _minimum(x: Floats, derivatives: RowDerivatives, cost: Floats, coefficients: Floats) -> Floats:
    value, residual, curvature = derivatives(coefficients @ x)
    for _ in range(_MOST_STEPS):
        pull = residual @ x.T
        inside = (coefficients != 0) | (cost == 0)
        sign = np.where(cost == 0, 0, np.sign(np.where(inside, coefficients, pull)))
        excess = np.where(inside, 0, np.abs(pull) - cost)
        entering = excess > _TOLERANCE
        if len(cost) > _MOST_ENTERING:
            entering &= excess >= np.partition(excess, -_MOST_ENTERING)[:, -_MOST_ENTERING, None]
        slope = (pull - cost * sign) * (inside | entering)
        if np.abs(slope).max() <= _TOLERANCE:
            break
        step = _step(x, curvature, slope, inside | entering, sign * entering)
        crossing = step * sign < 0
        to_zero = np.where(crossing, -coefficients / np.where(crossing, step, 1), 1).min(axis=1)
        before, length = coefficients, np.ones(len(step))
        most = np.abs(before) @ cost - value + 1e-14
        for _ in range(_MOST_HALVINGS):
            coefficients = before + length[:, None] * step
            coefficients[coefficients * sign < 0] = 0
            value, residual, curvature = derivatives(coefficients @ x)
            worse = np.abs(coefficients) @ cost - value > most
            if not worse.any():
                break
            # As far as the first coefficient that reaches 0, the step is surely downhill.
            shorter = np.minimum(length / 2, np.where(length < 0.3, to_zero * (1 + 1e-9), 1))
            length = np.where(worse, shorter, length)
    return coefficients


def _step(x: Floats, curvature: Floats, slope: Floats, free: Bools, entering: Floats) -> Floats:
    """Newton's step in the free columns, less any that would enter against its sign."""
    taken = np.argsort(~free, axis=1, kind="stable")[:, : free.sum(axis=1).max()]
    each = np.arange(len(free))[:, None]
    free, pull, entering, columns = (
        free[each, taken],
        slope[each, taken],
        entering[each, taken],
        x[taken],
    )
    information, diagonal = (columns * curvature[:, None]) @ columns.mT, np.eye(taken.shape[1])
    while True:
        steadying = np.where(free, _DAMPING, 1)[:, None] * diagonal
        matrix = information * (free[:, :, None] & free[:, None]) + steadying
        solved = np.linalg.solve(matrix, (pull * free)[..., None])[..., 0]
        against = solved * entering < 0
        if not against.any():
            break
        free = free & ~against
    step = np.zeros_like(slope)
    step[each, taken] = solved
    return step
