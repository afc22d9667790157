"""The sandwich variance, for sampling weights and for several rows from one patient."""

import numpy as np

from clinroc_jupyter._stats.results import Floats, Ints


def needs_sandwich(weight: Floats | None, patient: Ints | None, *, frequency: bool) -> bool:
    """Whether the rows are anything but independent patients, or counts of them."""
    return patient is not None or (weight is not None and not frequency)


def sandwich(influence: Floats, patient: Ints | None) -> Floats:
    """The covariance of estimates, from each row's weighted influence on them (rows x estimates).

    Influences are summed within a patient (Liang and Zeger 1986), and the result is multiplied by
    G / (G - 1) for G patients, as by Stata and by R's ``sandwich::vcovCL``.
    """
    if patient is not None:
        codes = np.unique(patient, return_inverse=True)[1]
        influence = np.column_stack([np.bincount(codes, column) for column in influence.T])
    patients = len(influence)
    return influence.T @ influence * (patients / (patients - 1) if patients > 1 else np.nan)
