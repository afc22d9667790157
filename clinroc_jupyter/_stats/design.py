"""How the rows were sampled: their weights, and which belong to one patient."""

import math
from dataclasses import dataclass, field

import numpy as np

from clinroc_jupyter._stats.canonical import Ordering
from clinroc_jupyter._stats.results import Bools, Floats, Ints

# Below so many effective patients in a class, a normal reference is too narrow for a Wald test:
# with weights or repeated rows, and with neither.
FEW_IN_CLASS, _FEW_IN_SIMPLE_CLASS = 50, 20


@dataclass(frozen=True, eq=False)
class Design:
    """A frequency weight counts identical rows: of one ``patient`` if given, or else of as many.

    Any other weight is a sampling weight. Resamples that scores share are drawn in ``ordering``.
    """

    weight: Floats | None = None
    frequency: bool = False
    patient: Ints | None = None
    ordering: Ordering = field(default=Ordering(()), repr=False)

    @property
    def simple(self) -> bool:
        """Whether the counts are of independent patients, as the textbook formulas assume."""
        return self.patient is None and (self.weight is None or self.frequency)

    @property
    def copies(self) -> Floats | None:
        return self.weight if self.frequency else None

    @property
    def sampling_weight(self) -> Floats | None:
        return None if self.frequency else self.weight

    def in_order(self, rows: int) -> Ints:
        """All its rows, in the canonical order."""
        return self.ordering.rows(rows, self.patient, self.copies)

    @property
    def counted_repeats(self) -> bool:
        """Whether patients have a row each, and are repeated only by its frequency."""
        return self.frequency and self.patient is not None and not self._shared(self.patient)

    @staticmethod
    def _shared(patient: Ints) -> bool:
        """Patients are numbered from 0 without a gap."""
        return int(patient.max(initial=-1)) + 1 < len(patient)

    def take(self, rows: Ints | Bools) -> "Design":
        weight = None if self.weight is None else self.weight[rows]
        ordering = self.ordering.take(rows)
        if self.patient is None:
            return Design(weight, self.frequency, None, ordering)
        patient = np.unique(self.patient[rows], return_inverse=True)[1]
        counted = self.frequency and weight is not None and bool((weight > 1).any())
        repeated = counted or self._shared(patient)
        return Design(weight, self.frequency, patient if repeated else None, ordering)

    def size(self, rows: Bools) -> int:
        """The number of observations among these rows."""
        if self.frequency and self.weight is not None:
            return int(self.weight[rows].sum())
        return int(np.count_nonzero(rows))

    def patients(self, rows: Bools) -> int:
        return self.size(rows) if self.patient is None else len(np.unique(self.patient[rows]))

    def effective_patients(self, rows: Bools) -> float:
        """Kish's (1965) number of equally weighted patients that these rows are worth."""
        if self.simple:
            return self.size(rows)
        weight = np.ones(len(rows)) if self.weight is None else self.weight
        weights = weight[rows] if self.patient is None else np.bincount(self.patient, weight * rows)
        return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0

    def freedom(self, case: Bools) -> float:
        """For a Wald test on these rows: infinite, unless a class has few patients."""
        patients = np.array([self.effective_patients(case), self.effective_patients(~case)], float)
        few = _FEW_IN_SIMPLE_CLASS if self.simple else FEW_IN_CLASS
        return degrees_of_freedom(patients) if 0 < patients.min() < few else math.inf


def degrees_of_freedom(patients: Floats) -> float:
    """Satterthwaite's, where each class adds to the variance inversely as its size."""
    shares = 1 / patients / np.sum(1 / patients)
    return float(1 / np.sum(shares**2 / np.maximum(patients - 1, 1)))
