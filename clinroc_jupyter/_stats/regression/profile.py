"""Profile penalised-likelihood limits for Firth's regression (Heinze and Schemper, 2002)."""

import numpy as np
from scipy.special import ndtr

from clinroc_jupyter._stats.regression.logistic import Maximum, fit_logistic, inverse, penalised
from clinroc_jupyter._stats.results import Bools, Floats, critical

_TOLERANCE = 1e-7  # on the root of the likelihood-ratio statistic
_MOST_STEPS = 60


def profile_limits(x: Floats, case: Bools, maximum: Maximum, level: float) -> Floats:
    """The lower and the upper limits of the coefficients after the first, which is the intercept.

    At a limit, the root of the likelihood-ratio statistic is the normal quantile. That root is
    nearly straight, so Newton's method needs few steps from Wald's limit. NaN if it finds none.
    """
    estimate, weight, z = maximum.coefficients[0, 0], np.ones(len(x)), critical(level)
    outcome = case[None].astype(np.float64)
    column = np.tile(np.arange(1, x.shape[1]), 2)
    side = np.repeat([-1.0, 1.0], x.shape[1] - 1)
    free, start = np.arange(x.shape[1]) != column[:, None], np.tile(estimate, (len(side), 1, 1))
    distance = z * np.sqrt(np.diag(inverse(maximum.information[0])))[column]
    inside, outside = np.zeros(len(side)), np.full(len(side), np.inf)
    limits, sought = np.full(len(side), np.nan), np.arange(len(side))
    for _ in range(_MOST_STEPS):
        if not len(sought):
            break
        tried = distance[sought]
        held = estimate[column[sought]] + side[sought] * tried
        fits = fit_logistic(
            x,
            case,
            weight,
            free=free[sought],
            start=start[sought],
            held=held[:, None, None],
            derivatives=penalised,
        )
        root = np.sqrt(2 * np.maximum(maximum.log_likelihood[0] - fits.log_likelihood, 0))
        residuals = penalised(x.T, outcome, weight[None], fits.coefficients @ x.T)[1]
        fall = -side[sought] * (residuals[:, 0] * x.T[column[sought]]).sum(axis=1)
        within = root < z
        inside[sought[within]], outside[sought[~within]] = tried[within], tried[~within]
        start[sought[within]] = fits.coefficients[within]
        low, high = inside[sought], outside[sought]
        newton = tried + (z - root) * root / np.maximum(fall, 1e-100)
        safe = (low < newton) & (newton < np.minimum(high, 3 * tried))
        distance[sought] = np.where(safe, newton, np.minimum((low + high) / 2, 3 * tried))
        reached = (np.abs(root - z) < _TOLERANCE) | (high - low < _TOLERANCE * tried)
        limits[sought[reached]], sought = held[reached], sought[~reached]
    return limits.reshape(2, -1)


def combined_limits(copies: Floats, case: Bools, level: float) -> Floats:
    """The same for imputations, ``copies`` of the columns (Heinze, Ploner and Beyea, 2013).

    Each profile gives a distribution of the coefficient. The limits are quantiles of their mean.
    """
    from scipy.optimize import brentq

    weight, columns = np.ones(len(case)), np.arange(copies.shape[2])
    top = fit_logistic(copies, case, weight, derivatives=penalised)

    def excess(value: float, column: int, share: float) -> float:
        free, start = columns != column, top.coefficients
        fits = fit_logistic(
            copies, case, weight, free=free, start=start, held=value, derivatives=penalised
        )
        roots = np.sqrt(2 * np.maximum(top.log_likelihood - fits.log_likelihood, 0))
        return float(ndtr(np.sign(value - start[:, 0, column]) * roots).mean()) - share

    def limit(column: int, side: int) -> float:
        sought, near = (column, 0.5 + side * level / 2), top.coefficients[:, 0, column].mean()
        step = side * critical(level) * np.sqrt(inverse(top.information[0])[column, column])
        for _ in range(_MOST_STEPS):
            if side * excess(near + step, *sought) > 0:
                start = near if side * excess(near, *sought) < 0 else near - 10 * step
                return float(brentq(excess, start, near + step, sought, _TOLERANCE))
            near += step
        return np.nan

    return np.array([[limit(column, side) for column in columns[1:]] for side in (-1, 1)])
