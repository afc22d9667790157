"""Weighted logistic regression by Newton's method, plain or with Firth's (1993) penalty."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from clinroc_jupyter._stats.results import Bools, Floats

# From x (columns by rows), the outcomes, the weights and the linear predictors: the
# log-likelihood, each row's weighted residuals, and the information.
Derivatives: TypeAlias = Callable[[Floats, Floats, Floats, Floats], tuple[Floats, Floats, Floats]]

_TOLERANCE = 1e-8  # on the gradient, and on the gain of a step, for each unit of weight
_MOST_STEPS = 200
_MOST_HALVINGS = 40
_DAMPING = 1e-14
_LONGEST_STEP = 50
_BATCH = 2**18  # numbers in the largest temporary array, so that it stays in the cache
# In log odds. At a true maximum one more step moves nothing; under separation it moves the
# separated rows by about 1, for ever.
DRIFT = 0.01

_FIRTH_DAMPING = 1e-12


@dataclass(frozen=True, eq=False)
class Maximum:
    """Each array has a leading axis of fits. ``coefficients`` is fits x equations x columns.

    ``information`` runs through the columns of one equation after another. ``next_step`` is what
    Newton's method would do next, and a fit ``diverges`` if that is more than rounding: some
    estimate is then infinite (Albert and Anderson 1984), and stands where the fit stopped.
    """

    coefficients: Floats
    log_likelihood: Floats
    information: Floats
    next_step: Floats
    diverges: Bools
    converged: Bools


def probabilities(linear: Floats) -> tuple[Floats, Floats]:
    """Of each class but the first, and minus the logarithm of the first's.

    ``linear`` has equations and rows as its last two axes.
    """
    top = np.maximum(linear.max(axis=-2, keepdims=True), 0)
    odds = np.exp(linear - top)
    total = np.exp(-top) + odds.sum(axis=-2, keepdims=True)
    return odds / total, (top + np.log(total))[..., 0, :]


def log_likelihood(y: Floats, weight: Floats, linear: Floats) -> tuple[Floats, Floats]:
    """The log-likelihood, with the probabilities that it took."""
    p, normaliser = probabilities(linear)
    return (weight * ((y * linear).sum(axis=-2) - normaliser)).sum(axis=-1), p


def ordinary(x: Floats, y: Floats, weight: Floats, linear: Floats) -> tuple[Floats, Floats, Floats]:
    """The ``Derivatives`` of the unpenalised likelihood."""
    value, p = log_likelihood(y, weight, linear)
    fits, equations, columns = len(p), len(y), x.shape[-2]
    information = np.empty((fits, equations, columns, equations, columns))
    for j in range(equations):
        for k in range(j + 1):
            variance = weight * p[:, j] * (int(j == k) - p[:, k])
            block = (x * variance[:, None]) @ x.mT
            information[:, j, :, k] = information[:, k, :, j] = block
    size = equations * columns
    return value, weight[:, None] * (y - p), information.reshape(fits, size, size)


def fit_logistic(
    x: Floats,
    y: Floats | Bools,
    weight: Floats,
    *,
    offset: Floats | float = 0.0,
    free: Bools | None = None,
    start: Floats | None = None,
    held: Floats | float = 0.0,
    derivatives: Derivatives = ordinary,
) -> Maximum:
    """Maximise the likelihood of ``x``: rows by columns of about unit scale, with its own ones.

    ``y`` is each row's outcome from 0 to 1, or has such a row for each equation. Any of ``x``,
    ``weight``, ``free`` and ``start`` may have a leading axis of fits. The coefficient of a column
    that is not ``free`` stays at ``held``.
    """
    outcomes = np.atleast_2d(y).astype(np.float64)
    rows, columns = x.shape[-2:]
    free = np.ones(columns, dtype=bool) if free is None else free
    start = np.zeros((len(outcomes), columns)) if start is None else start
    (fits,) = np.broadcast_shapes(
        (1,), x.shape[:-2], weight.shape[:-1], free.shape[:-1], start.shape[:-2]
    )
    transposed = np.ascontiguousarray(x.mT)
    weight, free = np.broadcast_to(weight, (fits, rows)), np.broadcast_to(free, (fits, columns))
    start = np.where(free[:, None], start, held)
    size, parts = max(_BATCH // (rows * columns), 1), []
    for first in range(0, fits, size):
        batch = slice(first, first + size)
        of_batch = transposed if x.ndim == 2 else transposed[batch]
        problem = _Problem(of_batch, outcomes, weight[batch], offset, derivatives)
        parts.append(_newton(problem, start[batch], np.tile(free[batch], len(outcomes))))
    return Maximum(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class _Problem:
    x: Floats
    y: Floats
    weight: Floats
    offset: Floats | float
    derivatives: Derivatives

    def at(self, coefficients: Floats, fits: Bools) -> tuple[Floats, Floats, Floats]:
        """The log-likelihood, the gradient and the information of those fits."""
        x = self.x if self.x.ndim == 2 else self.x[fits]
        linear = coefficients[fits] @ x + self.offset
        value, residual, information = self.derivatives(x, self.y, self.weight[fits], linear)
        return value, (residual @ x.mT).reshape(len(value), -1), information


def _newton(
    problem: _Problem, coefficients: Floats, free: Bools
) -> tuple[Floats, Floats, Floats, Floats, Bools, Bools]:
    total, moving = problem.weight.sum(axis=1), np.ones(len(free), dtype=bool)
    value, gradient, information = problem.at(coefficients, moving)
    pairs, diagonal = free[:, :, None] & free[:, None], np.eye(free.shape[1])
    steadying = np.where(free, _DAMPING * total[:, None], 1)[:, None] * diagonal

    def next_step() -> Floats:
        step = np.linalg.solve(information * pairs + steadying, (gradient * free)[..., None])
        return np.asarray(step, dtype=np.float64).reshape(coefficients.shape)

    for _ in range(_MOST_STEPS):
        step = next_step()
        gain = (step.reshape(gradient.shape) * gradient).sum(axis=1) / 2
        # Far from the maximum, as from an extreme offset, the curvature is nil and the step vast.
        reach = _LONGEST_STEP + np.abs(coefficients).max(axis=(1, 2), keepdims=True)
        step *= reach / np.maximum(np.abs(step).max(axis=(1, 2), keepdims=True), reach)
        before, least, trying = coefficients, value - 1e-13 * (total - value), moving.copy()
        for _ in range(_MOST_HALVINGS):
            coefficients = np.where(trying[:, None, None], before + step, coefficients)
            value[trying], gradient[trying], information[trying] = problem.at(coefficients, trying)
            trying &= ~(value >= least)
            if not trying.any():
                break
            step /= 2
        moving &= np.maximum(np.abs(gradient * free).max(axis=1), gain) > _TOLERANCE * total
        if not moving.any():
            break
    step = next_step()
    drift = np.abs(step @ problem.x).max(axis=1) * (problem.weight > 0)
    diverges = drift.max(axis=1) > DRIFT
    polished = np.where(diverges[:, None, None], coefficients, coefficients + step)
    return polished, value, information, step, diverges, ~moving


def linear_predictor(x: Floats, coefficients: Floats) -> Floats:
    """``coefficients @ x.T``, but equal rows get equal digits, which BLAS does not promise."""
    linear = np.zeros((*coefficients.shape[:-1], len(x)))
    for column in np.flatnonzero(coefficients.reshape(-1, x.shape[1]).any(axis=0)):
        linear += coefficients[..., column, None] * x[:, column]
    return linear


def inverse(information: Floats) -> Floats:
    """The inverse. A direction with no information gets a vast variance, where pinv gives 0."""
    values, vectors = np.linalg.eigh(information)
    return (vectors / np.maximum(values, max(1e-15 * values.max(), 1e-100))) @ vectors.T


# Firth's (1993) penalised logistic regression, whose estimates are finite under separation.
def fit_firth(
    x: Floats, case: Bools, weight: Floats, free: Bools | None = None, start: Floats | None = None
) -> Maximum:
    """As ``fit_logistic``. The log-likelihood is the penalised one, and the information is not.

    A column that is not ``free`` still counts in the penalty, as the likelihood-ratio test needs.
    """
    fit = fit_logistic(x, case, weight, free=free, start=start, derivatives=penalised)
    weights = np.broadcast_to(weight, (len(fit.coefficients), len(case)))
    information = ordinary(x.mT, case[None].astype(np.float64), weights, fit.coefficients @ x.mT)[2]
    return replace(fit, information=information)


def penalised(
    x: Floats, y: Floats, weight: Floats, linear: Floats
) -> tuple[Floats, Floats, Floats]:
    """The ``Derivatives`` of a likelihood of two classes under Jeffreys's prior.

    The residuals are the modified ones of Heinze and Schemper (2002). The curvature is that of
    their augmented data, in which each row gains its leverage in weight.
    """
    value, both = log_likelihood(y, weight, linear)
    p = both[:, 0]
    variance = p * (1 - p)
    information = (x * (weight * variance)[:, None]) @ x.mT + _FIRTH_DAMPING * np.eye(x.shape[-2])
    leverage = weight * variance * ((np.linalg.inv(information) @ x) * x).sum(axis=1)
    residual = weight * (y[0] - p) + leverage * (0.5 - p)
    curvature = information + (x * (leverage * variance)[:, None]) @ x.mT
    return value + np.linalg.slogdet(information)[1] / 2, residual[:, None], curvature
