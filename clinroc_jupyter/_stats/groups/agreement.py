"""Agreement beyond chance, between two yes/no tests or among several readers."""

import math

import numpy as np
from scipy.special import fdtri

from clinroc_jupyter._stats.counts import totals
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.fourfold import for_few_clusters, wilson
from clinroc_jupyter._stats.linearised import bounded_wald, contributions, row_weights
from clinroc_jupyter._stats.results import Bools, Estimate, Floats

_FEW_DISAGREEMENTS = 6  # with no more, Wald's interval is too often too narrow


def cohen_kappa(first: Bools, second: Bools, design: Design, level: float = 0.95) -> Estimate:
    """Cohen (1960), with the standard error of Fleiss, Cohen and Everitt (1969)."""
    weight = row_weights(design.weight, len(first))
    if not weight.any():
        return Estimate(math.nan, level=level)
    a, b = (np.average(test, weights=weight) for test in (first, second))
    by_chance = (np.where(first, b, 1 - b) + np.where(second, a, 1 - a)) / 2
    return _kappa((first == second).astype(float), by_chance, design, level)


def fleiss_kappa(ratings: Floats, design: Design, level: float = 0.95) -> Estimate:
    """Fleiss (1971), unweighted, of patients by readers; the standard error is Gwet's (2008)."""
    rows, readers = ratings.shape
    weight = row_weights(design.weight, rows)
    if readers < 2 or not weight.any():
        return Estimate(math.nan, level=level)
    category = np.unique(ratings.ravel(), return_inverse=True)[1]
    shares = totals(category, np.repeat(weight, readers), 0) / (readers * weight.sum())
    alike = sum((ratings == rating[:, None]).sum(axis=1) - 1 for rating in ratings.T)
    agreeing = np.asarray(alike) / (readers * (readers - 1))
    return _kappa(agreeing, shares[category].reshape(rows, readers).mean(axis=1), design, level)


def _kappa(agreeing: Floats, by_chance: Floats, design: Design, level: float) -> Estimate:
    """From each row's agreement, and that which its ratings would meet with by chance."""
    weight = row_weights(design.weight, len(agreeing))
    observed, chance = (np.average(part, weights=weight) for part in (agreeing, by_chance))
    if chance > 1 - 1e-12:
        return Estimate(math.nan, level=level)
    kappa = float((observed - chance) / (1 - chance))
    influence = (agreeing - observed - 2 * (1 - kappa) * (by_chance - chance)) / (1 - chance)
    se = float(np.linalg.norm(contributions(influence / weight.sum(), design)))
    everyone = np.ones(len(agreeing), bool)
    patients, observations = design.effective_patients(everyone), design.size(everyone)
    share, shrink = max(float(1 - observed), 0), for_few_clusters(patients, observations, level)
    if share * patients > _FEW_DISAGREEMENTS + 1e-9 and shrink == 1:
        return bounded_wald(kappa, se, -1, level, "wald")
    # Kappa is 1 less the share of disagreements over that expected by chance.
    worth = share * (1 - share) / (se * (1 - chance)) ** 2 if se > 1e-12 and share < 1 else patients
    high, low = 1 - np.array(wilson(share, worth * shrink, level)) / (1 - chance)
    return Estimate(kappa, max(low, -1), high, se, level, "wilson")


def icc(ratings: Floats, design: Design, level: float = 0.95) -> Estimate:
    """Shrout and Fleiss' (1979) ICC(2,1) of patients by readers, with their interval.

    This is the absolute agreement of single ratings, with readers drawn at random. The interval
    assumes independent patients, so sampling weights or repeated rows leave none.
    """
    weight, k = row_weights(design.weight, len(ratings)), ratings.shape[1]
    n = design.size(weight > 0)
    if n < 2 or k < 2 or not np.ptp(ratings[weight > 0]):
        return Estimate(math.nan, level=level)
    patients, readers, error = _mean_squares(ratings, weight * (n / weight.sum()))
    bias = k * readers + (k * n - k - n) * error
    if not bias + patients > 0:
        return Estimate(math.nan, level=level)
    value = n * (patients - error) / (bias + n * patients)
    a, b = k * value * readers, (n * (1 + (k - 1) * value) - k * value) * error
    if not design.simple or value > 1 - 1e-12 or not a + b > 1e-12 * bias:
        return Estimate(value, level=level)
    df = (a + b) ** 2 / (a**2 / (k - 1) + b**2 / ((n - 1) * (k - 1)))
    scaled = patients / fdtri(n - 1, df, [(1 + level) / 2, (1 - level) / 2])
    low, high = n * (scaled - error) / (bias + n * scaled)
    return Estimate(value, low, high, level=level, method="shrout-fleiss")


def _mean_squares(ratings: Floats, copies: Floats) -> tuple[float, float, float]:
    """Between patients, between readers and residual, of the two-way analysis of variance."""
    n, k = copies.sum(), ratings.shape[1]
    centred = ratings - copies @ ratings.mean(axis=1) / n
    of_patient, of_reader = centred.mean(axis=1), copies @ centred / n
    residual = centred - of_patient[:, None] - of_reader
    return (
        k * (copies @ of_patient**2) / (n - 1),
        n * (of_reader @ of_reader) / (k - 1),
        (copies @ residual**2).sum() / ((n - 1) * (k - 1)),
    )
