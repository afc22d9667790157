"""Spearman's rank correlation, for independent patients and for weighted or repeated rows."""

import math
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.linearised import row_weights
from clinroc_jupyter._stats.results import Estimate, Floats, Ints, critical, tail

_FEWEST = 4  # patients, for an interval or a test
_FEWEST_LINEARISED = 10
_PERFECT = 1 - 1e-12


@dataclass(frozen=True)
class Correlation:
    """``n`` observations have both values. What is undefined is NaN."""

    n: int
    rho: Estimate
    p_value: float = math.nan


def spearman(x: Floats, y: Floats, design: Design, level: float) -> Correlation:
    """The correlation of mid-ranks, in the rows that have both values.

    Independent patients get the t test, and Bonett and Wright's (2000) interval. With sampling
    weights or repeated rows, both come from the linearised variance of Fisher's z over patients.
    """
    known = ~(np.isnan(x) | np.isnan(y))
    n, design = design.size(known), design.take(known)
    first, second = (np.unique(values[known], return_inverse=True)[1] for values in (x, y))
    if not (first.any() and second.any()):
        return Correlation(n, Estimate(math.nan, level=level))
    weight = row_weights(design.weight, len(first))
    weight = weight / weight.sum()
    u, v = (0.5 - _above(step, weight) for step in (first, second))
    spreads = weight @ u**2, weight @ v**2
    rho = float(np.clip(weight @ (u * v) / math.sqrt(spreads[0] * spreads[1]), -1, 1))
    patients = design.effective_patients(np.ones(len(first), bool))
    if patients < (_FEWEST if design.simple else _FEWEST_LINEARISED):
        return Correlation(n, Estimate(rho, level=level))
    if abs(rho) > _PERFECT:  # two of all the orders of the patients agree so well
        p_value = max(2 * math.exp(-math.lgamma(patients + 1)), tail(math.inf))
        return Correlation(n, Estimate(rho, level=level), p_value)
    z = math.atanh(rho)
    if design.simple:
        se, method = math.sqrt((1 + rho**2 / 2) / (n - 3)), "bonett-wright"
        margin = critical(level) * se
        p_value = tail(rho * math.sqrt((n - 2) / (1 - rho**2)), df=n - 2)
    else:
        # A row moves the correlation by its own ranks, and by its share in everyone else's.
        joint = u * v + _above(first, weight * v) + _above(second, weight * u)
        influence = joint / math.sqrt(spreads[0] * spreads[1])
        for step, rank, spread in zip((first, second), (u, v), spreads, strict=True):
            influence -= rho * (rank**2 + 2 * _above(step, weight * rank)) / (2 * spread)
        parts = weight * (influence - weight @ influence)
        parts = parts if design.patient is None else np.bincount(design.patient, parts)
        se = math.sqrt(parts @ parts * patients / (patients - 3)) / (1 - rho**2)
        if not se > 0:
            return Correlation(n, Estimate(rho, level=level))
        margin, method = critical(level, patients - 2) * se, "linearised"
        p_value = tail(z / se, df=patients - 2)
    low, high = math.tanh(z - margin), math.tanh(z + margin)
    return Correlation(n, Estimate(rho, low, high, se * (1 - rho**2), level, method), p_value)


def _above(step: Ints, amounts: Floats) -> Floats:
    """For each row, the amounts of the rows with a higher value, and half of those with its own."""
    tied = np.bincount(step, amounts)
    higher: Floats = (tied.sum() - np.cumsum(tied) + tied / 2)[step]
    return higher
