"""The likelihoods of several imputations, which answer as one, whatever their family."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from clinroc_jupyter._models.fitting.families import Family, RiskModel
from clinroc_jupyter._models.fitting.likelihood import Likelihood, independent
from clinroc_jupyter._stats.regression.logistic import Maximum
from clinroc_jupyter._stats.regression.pooling import Rubin, pooled_chi_square, pooled_roots
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.significance import Significance


@dataclass(frozen=True, eq=False)
class Pooled(Likelihood):
    """``copies`` has each imputation's columns, on one scale, and ``x`` is the first of them.

    ``imputed`` marks the columns that had gaps. ``stacked`` is the family of all the copies, one
    below another. ``size`` counts the rows, or with follow-up the events.
    """

    copies: Floats
    imputed: Bools
    stacked: Family
    size: int

    @property
    def imputations(self) -> int:
        return len(self.copies)

    def _single(self, x: Floats) -> Likelihood:
        return replace(Likelihood(**_fields(self)), x=x)

    def taken(self, kept: Ints) -> Likelihood:
        """Columns without gaps have an ordinary likelihood."""
        single = self._single(self.x).taken(kept)
        if not self.imputed[kept].any():
            return single
        copies = self.copies[:, :, kept]
        return replace(self, **_fields(single), copies=copies, imputed=self.imputed[kept])

    @property
    def each(self) -> tuple[Likelihood, ...]:
        return self._each

    @cached_property
    def _each(self) -> tuple[Likelihood, ...]:
        each, fits = tuple(map(self._single, self.copies)), vars(self._maxima).values()
        for place, one in enumerate(each):  # one batch is faster than a fit for each
            vars(one)["maximum"] = Maximum(*(part[[place]] for part in fits))
        return each

    @cached_property
    def _maxima(self) -> Maximum:
        return self.family.fit(self.copies, self.weight)

    @cached_property
    def maximum(self) -> Maximum:
        """An estimate that is infinite in any imputation has no mean."""
        fits = self._maxima
        return Maximum(
            fits.coefficients.mean(axis=0, keepdims=True),
            fits.log_likelihood.mean(keepdims=True),
            fits.information.mean(axis=0, keepdims=True),
            fits.next_step.sum(axis=0, keepdims=True),
            np.array([fits.diverges.any()]),
            np.array([fits.converged.all()]),
        )

    @cached_property
    def plain_covariance(self) -> Floats:
        return np.array([one.plain_covariance for one in self.each]).mean(axis=0)

    @cached_property
    def _rubin(self) -> Rubin:
        estimates = self._maxima.coefficients.reshape(self.imputations, -1)
        within = np.mean([one.covariance for one in self.each], axis=0)
        left = max(self.size - estimates.shape[1] + (not self.family.intercept), 1)
        return Rubin(estimates, within, min(left, *(one.freedom for one in self.each)))

    @cached_property
    def covariance(self) -> Floats:
        return self._rubin.covariance

    def freedom_of(self, contrast: Floats) -> float:
        return self._rubin.freedom(contrast)

    @cached_property
    def moments(self) -> Floats:
        return np.array([one.moments for one in self.each]).mean(axis=0)

    def risk_model(self, coefficients: Floats) -> RiskModel:
        return self.stacked.risk_model(np.vstack(list(self.copies)), coefficients)

    def wald(self, columns: Bools) -> Significance:
        return self._rubin.wald(np.tile(columns, len(self.coefficients)))

    def tests(self, columns: Bools) -> list[Significance]:
        """Wald's; but that fails an infinite estimate and Firth's, whose own tests are pooled."""
        if self.errors != "plain" or not (self.diverges or self.profiled):
            return [self.wald(tested) for tested in columns]
        pooled = []
        for tested, *tests in zip(columns, *(one.tests(columns) for one in self.each), strict=True):
            pooled.append(pooled_chi_square(tests))
            if tests[0].df == 1:
                signs = np.sign(self._maxima.coefficients[:, 0, tested.argmax()])
                roots = signs * np.sqrt([test.statistic for test in tests])
                pooled[-1] = replace(pooled[-1], p_value=pooled_roots(roots))
        return pooled

    def against(self, smaller: Floats) -> Significance | None:
        """The rows without gaps show how the smaller columns follow from these, if they do."""
        rows = ~np.ptp(self.copies, axis=0).any(axis=1) & ~np.isnan(smaller).any(axis=1)
        x = self.x[rows]
        if len(x) <= 2 * x.shape[1] or not independent(x).all():
            return None
        if (nesting := self._single(x).nesting(smaller[rows])) is None:
            return None
        both, added = nesting
        copies = self.copies @ np.linalg.lstsq(x, both)[0]
        return replace(self, x=copies[0], copies=copies).tests(added[None])[0]


def pooled(first: Likelihood, columns: Floats, stacked: Family, size: int) -> Likelihood:
    """From the encoder's ``columns`` in each imputation, on the scale of the ``first``."""
    copies = np.array([first.standardised(one) for one in columns])
    imputed = np.ptp(copies, axis=0).any(axis=0)
    if not imputed.any():
        return first
    return Pooled(**_fields(first), copies=copies, imputed=imputed, stacked=stacked, size=size)


def _fields(likelihood: Likelihood) -> dict[str, Any]:
    return {field.name: getattr(likelihood, field.name) for field in fields(Likelihood)}
