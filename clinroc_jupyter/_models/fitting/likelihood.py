"""A family's likelihood in some standardised columns: its maximum, its errors and its tests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clinroc_jupyter._models.fitting.cox import FineGray
from clinroc_jupyter._models.fitting.families import Family, FirthLogistic, RiskModel
from clinroc_jupyter._stats.linearised import sandwich, sandwich_freedom
from clinroc_jupyter._stats.regression.logistic import Maximum, inverse
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.significance import Significance, chi_square, wald_tail

_REDUNDANT = 1e-10  # the share of a column's variance that others leave


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The first column of ``x`` is ones, and each other is ``(column - centre) / scale``.

    For each column of ``x``, ``source`` is its place among the encoder's, and ``owner`` the
    position of its predictor; both are -1 for the ones. ``errors`` is ``plain``, or ``robust``
    (for weights), ``clustered`` (by ``patient``) or ``finegray`` where it is no true likelihood.
    """

    family: Family
    x: Floats
    weight: Floats
    patient: Ints | None
    errors: str
    source: Ints
    owner: Ints
    centre: Floats
    scale: Floats

    def standardised(self, columns: Floats) -> Floats:
        """``x`` for other rows, from the encoder's columns."""
        x = np.ones((len(columns), len(self.source)), order="F")
        x[:, 1:] = (columns[:, self.source[1:]] - self.centre[1:]) / self.scale[1:]
        return x

    def only(self, columns: Bools) -> "Likelihood":
        """In those columns, and the ones."""
        kept = columns | (self.owner < 0)
        return self if kept.all() else self.taken(np.flatnonzero(kept))

    def taken(self, kept: Ints) -> "Likelihood":
        return replace(
            self,
            x=self.x[:, kept],
            source=self.source[kept],
            owner=self.owner[kept],
            centre=self.centre[kept],
            scale=self.scale[kept],
        )

    def of(self, predictors: Sequence[int] | Ints) -> "Likelihood":
        return self.only(np.isin(self.owner, predictors))

    @property
    def predictors(self) -> Ints:
        return np.unique(self.owner[1:])

    def full_rank(self) -> "Likelihood":
        """Without the columns that earlier ones determine, as in R's ``glm``."""
        return self.only(independent(self.x))

    @property
    def imputations(self) -> int:
        """How many are pooled in it."""
        return 0

    @property
    def each(self) -> tuple["Likelihood", ...]:
        """Those of its imputations, or else itself."""
        return (self,)

    @property
    def exact(self) -> bool:
        """Whether it is one true likelihood, so that its ratios are tests and it has an AIC."""
        return self.errors == "plain" and not self.imputations

    @cached_property
    def moments(self) -> Floats:
        """The mean products of the columns."""
        return (self.x.T * self.weight) @ self.x / float(self.weight.sum())

    def risk_model(self, coefficients: Floats) -> RiskModel:
        return self.family.risk_model(self.x, coefficients)

    @cached_property
    def maximum(self) -> Maximum:
        return self.family.fit(self.x, self.weight)

    @property
    def coefficients(self) -> Floats:
        return self.maximum.coefficients[0]

    @property
    def diverges(self) -> bool:
        return bool(self.maximum.diverges[0])

    @property
    def profiled(self) -> bool:
        """Whether intervals and tests are from the profile of Firth's penalised likelihood."""
        return isinstance(self.family, FirthLogistic) and self.errors == "plain"

    @cached_property
    def plain_covariance(self) -> Floats:
        return inverse(self.maximum.information[0])

    @cached_property
    def covariance(self) -> Floats:
        if self.errors == "plain":
            return self.plain_covariance
        if self.errors == "finegray":  # as published, without a factor for few patients
            return self.plain_covariance @ self._scores.T @ self._scores @ self.plain_covariance
        return sandwich(self._scores @ self.plain_covariance, self.patient)

    @cached_property
    def _scores(self) -> Floats:
        return self.family.influence(self.x, self.coefficients @ self.x.T, self.weight)

    @cached_property
    def freedom(self) -> float:
        """Of ``covariance``: infinite, unless it is a sandwich, which may rest on few patients."""
        if self.errors in ("plain", "finegray"):  # the second as it was published
            return math.inf
        return sandwich_freedom(self._scores, self.plain_covariance, self.patient)

    def freedom_of(self, contrast: Floats) -> float:
        """The same for a weighted sum of the coefficients, which only imputation sets apart."""
        return self.freedom

    def wald(self, columns: Bools) -> Significance:
        """Wald's test that those columns have the coefficient 0 in every equation."""
        tested = np.tile(columns, len(self.coefficients))
        estimates = self.coefficients.ravel()[tested]
        covariance = self.covariance[np.ix_(tested, tested)]
        statistic = float(estimates @ inverse(covariance) @ estimates)
        df = len(estimates)
        if not df:
            return Significance("wald")
        return Significance("wald", statistic, wald_tail(statistic, df, self.freedom), df)

    def tests(self, columns: Bools) -> list[Significance]:
        """For each row of ``columns``, the test of leaving them out.

        That is the likelihood-ratio test, or Wald's where the errors are sandwich ones.
        """
        if self.errors != "plain":
            return [self.wald(tested) for tested in columns]
        start = None if self.diverges else self.coefficients
        smaller = self.family.fit(self.x, self.weight, ~columns, start).log_likelihood
        statistics = np.maximum(2 * (self.maximum.log_likelihood[0] - smaller), 0)
        return [
            chi_square("likelihood-ratio", statistic, int(tested.sum()) * len(self.coefficients))
            for statistic, tested in zip(statistics, columns, strict=True)
        ]

    def against(self, smaller: Floats) -> Significance | None:
        """The test of these columns against others, of the same rows. None unless those nest."""
        if np.isnan(smaller).any() or (nesting := self.nesting(smaller)) is None:
            return None
        both, added = nesting
        return replace(self, x=both).tests(added[None])[0]

    def nesting(self, smaller: Floats) -> tuple[Floats, Bools] | None:
        """Columns that span the same as these and begin with the smaller; and which are added."""
        varying = smaller[:, np.ptp(smaller, axis=0) > 0]
        inner = np.column_stack([self.x[:, 0], (varying - varying.mean(0)) / varying.std(0)])
        left = inner - self.x @ np.linalg.lstsq(self.x, inner)[0]
        both = np.hstack([inner, self.x[:, 1:]])
        kept = independent(both)
        added = np.flatnonzero(kept) >= inner.shape[1]
        if (left**2).mean(axis=0).max() > _REDUNDANT or not added.any():
            return None
        return both[:, kept], added


def likelihood_of(
    family: Family, columns: Floats, owner: Ints, weight: Floats | None, patient: Ints | None
) -> Likelihood:
    """From the encoder's columns. Those that are constant are left out."""
    rows, centre = len(columns), columns.mean(axis=0)
    centred = columns - centre
    scale = np.sqrt(np.einsum("ij,ij->j", centred, centred) / rows)
    kept = np.flatnonzero(scale > 1e-10 * np.abs(centre))
    x = np.ones((rows, 1 + len(kept)), order="F")
    x[:, 1:] = (centred if len(kept) == len(scale) else centred[:, kept]) / scale[kept]
    errors = "clustered" if patient is not None else "plain" if weight is None else "robust"
    return Likelihood(
        family,
        x,
        np.ones(rows) if weight is None else weight,
        patient,
        "finegray" if isinstance(family, FineGray) else errors,
        source=np.append(-1, kept),
        owner=np.append(-1, owner[kept]),
        centre=np.append(0, centre[kept]),
        scale=np.append(1, scale[kept]),
    )


def independent(x: Floats) -> Bools:
    """The standardised columns that are not combinations of earlier ones."""
    residual, kept = x.T @ x / len(x), np.zeros(x.shape[1], dtype=bool)
    for j in range(len(residual)):
        if residual[j, j] > _REDUNDANT and kept.sum() < len(x):
            kept[j] = True
            residual[j:, j:] -= np.outer(residual[j:, j], residual[j, j:] / residual[j, j])
    return kept
