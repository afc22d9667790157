"""Variances over independent patients: Taylor linearisation (Binder, 1983) and the sandwich."""

import math

import numpy as np

from clinroc_jupyter._stats.counts import totals
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.fourfold import Fourfold
from clinroc_jupyter._stats.results import Bools, Estimate, Floats, Ints, critical

_FEW_FOR_SANDWICH = 30


def row_weights(weight: Floats | None, rows: int) -> Floats:
    return np.ones(rows) if weight is None else np.asarray(weight, float)


def contributions(influence: Floats, design: Design) -> Floats:
    """From the influence of a unit of each row's weight, each patient's share of the error.

    Their squares sum to the variance, and their products with another's to the covariance.
    """
    weight = row_weights(design.weight, len(influence))
    if design.patient is not None:
        return totals(design.patient, weight * influence, 0)
    return influence * (np.sqrt(weight) if design.frequency else weight)


def cross(positive: Bools, case: Bools, design: Design) -> Fourfold:
    """The 2x2 table, with the variances that the design gives it."""
    table = Fourfold.of_rows(positive, case, design)
    return Fourfold.of_counts(table.cells) if design.simple else table


def bounded_wald(value: float, se: float, lowest: float, level: float, method: str) -> Estimate:
    """The normal interval, kept between ``lowest`` and 1. One of no width is withheld."""
    if not se > 1e-12:
        return Estimate(value, se=se, level=level)
    margin = critical(level) * se
    return Estimate(value, max(value - margin, lowest), min(value + margin, 1), se, level, method)


def needs_sandwich(weight: Floats | None, patient: Ints | None, *, frequency: bool) -> bool:
    """Whether the rows are anything but independent patients, or counts of them."""
    return patient is not None or (weight is not None and not frequency)


def sandwich(influence: Floats, patient: Ints | None) -> Floats:
    """The covariance of estimates, from each row's weighted influence on them (rows x estimates).

    Influences are summed within a patient (Liang and Zeger 1986), and the result is multiplied by
    G / (G - 1) for G patients, as by Stata and by R's ``sandwich::vcovCL``.
    """
    influence = _by_patient(influence, patient)
    patients = len(influence)
    return influence.T @ influence * (patients / (patients - 1) if patients > 1 else np.nan)


def sandwich_freedom(scores: Floats, bread: Floats, patient: Ints | None) -> float:
    """The degrees of freedom of a regression's sandwich; infinite unless they are few.

    They are Kish's number of the patients' influences on the fit, so that rare events, uneven
    weights and large clusters all lower them.
    """
    scores = _by_patient(scores, patient)
    distances = np.einsum("ij,ij->i", scores @ bread, scores)
    squares = float(distances @ distances)
    freedom = float(distances.sum()) ** 2 / squares if squares > 0 else math.inf
    return freedom if freedom < _FEW_FOR_SANDWICH else math.inf


def _by_patient(rows: Floats, patient: Ints | None) -> Floats:
    if patient is None:
        return rows
    codes = np.unique(patient, return_inverse=True)[1]
    return np.column_stack([np.bincount(codes, column) for column in rows.T])
