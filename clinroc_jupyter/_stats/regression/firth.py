"""Firth's (1993) penalised logistic regression, whose estimates are finite under separation."""

from dataclasses import replace

import numpy as np

from clinroc_jupyter._stats.regression.logistic import (
    Maximum,
    fit_logistic,
    log_likelihood,
    ordinary,
)
from clinroc_jupyter._stats.results import Bools, Floats

_FIRTH_DAMPING = 1e-12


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
