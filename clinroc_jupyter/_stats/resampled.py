"""From bootstrap replicates to intervals and p-values (Efron and Tibshirani, 1993)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from clinroc_jupyter._stats.counts import ratio
from clinroc_jupyter._stats.results import Estimate, Floats, critical

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Resampled:
    """The sample's own values, and a column of replicates for each.

    A replicate in which the value is undefined is NaN and is passed over. ``influence`` holds
    jackknife values, each standing for ``share`` patients, when BCa intervals are wanted.
    """

    value: Floats
    replicates: Floats
    influence: Floats | None = None
    share: Floats | None = None

    @staticmethod
    def paired(parts: Sequence["Resampled"]) -> "Resampled":
        """Statistics of the same resamples, side by side."""
        influences = [part.influence for part in parts if part.influence is not None]
        return Resampled(
            np.hstack([part.value for part in parts]),
            np.hstack([part.replicates for part in parts]),
            np.hstack(influences) if influences else None,
            parts[0].share,
        )

    def combined(self, weights: Floats) -> "Resampled":
        """One weighted sum of the statistics: ``[1, -1]`` is a difference."""
        used = np.flatnonzero(weights)

        def total(columns: Floats) -> Floats:
            return (columns[..., used] * weights[used]).sum(axis=-1, keepdims=True)

        influence = None if self.influence is None else total(self.influence)
        return Resampled(total(self.value), total(self.replicates), influence, self.share)

    def moved(self, by: float | Floats) -> "Resampled":
        return replace(self, value=self.value + by, replicates=self.replicates + by)

    def widened(self, factor: float | Floats) -> "Resampled":
        """With each replicate so many times as far from the sample's own value."""
        if np.all(factor == 1):
            return self
        return replace(self, replicates=self.value + factor * (self.replicates - self.value))

    @cached_property
    def _ordered(self) -> Floats:
        """A line for each statistic, with NaN last."""
        ordered = self.replicates.T.copy()
        ordered.sort()
        return ordered

    @cached_property
    def _defined(self) -> Floats:
        return np.array([line.searchsorted(np.nan) for line in self._ordered], float)

    @cached_property
    def _lines(self) -> list[Floats]:
        return [line[: int(size)] for line, size in zip(self._ordered, self._defined, strict=True)]

    @cached_property
    def mean(self) -> Floats:
        return ratio(np.array([line.sum() for line in self._lines]), self._defined)

    @cached_property
    def se(self) -> Floats:
        centred = (line - mean for line, mean in zip(self._lines, self.mean, strict=True))
        squares = np.array([line @ line for line in centred])
        se = np.sqrt(ratio(squares, np.maximum(self._defined - 1, 0)))
        return np.where(se < _ROUNDING, 0, se)

    def covariance(self) -> Floats:
        complete = self.replicates[~np.isnan(self.replicates).any(axis=1)]
        centred = complete - ratio(complete.sum(axis=0), len(complete))
        return ratio(centred.T @ centred, max(len(complete) - 1, 0))

    def limits(self, level: float) -> Floats:
        """The lower limits and the upper limits: percentile, or BCa (Efron, 1987)."""
        z = np.array([[-critical(level)], [critical(level)]])
        if self.influence is not None and self.share is not None:
            below = np.sum(self.replicates < self.value - _ROUNDING, axis=0)
            at_most = np.sum(self.replicates <= self.value + _ROUNDING, axis=0)
            bias = ndtri(np.clip(ratio(below + at_most, 2 * self._defined), 1e-6, 1 - 1e-6))
            spread = self.share @ self.influence**2
            skew = np.nan_to_num(ratio(self.share @ self.influence**3, 6 * spread**1.5))
            z = bias + (bias + z) / (1 - skew * (bias + z))
        ordered = self._ordered.T
        last = np.maximum(self._defined - 1, 0)
        place = np.nan_to_num(ndtr(z) * last)
        under = np.take_along_axis(ordered, np.floor(place).astype(int), axis=0)
        over = np.take_along_axis(ordered, np.ceil(place).astype(int), axis=0)
        return np.where(np.isnan(self.value), np.nan, under + (place % 1) * (over - under))

    def estimates(self, level: float) -> list[Estimate]:
        method = "bootstrap" if self.influence is None else "bca"
        rows = zip(self.value, *self.limits(level), self.se, strict=True)
        return [Estimate(value, low, high, se, level, method) for value, low, high, se in rows]

    def p_value(self, null: float, alternative: str = "two-sided") -> float:
        """The share of replicates beyond ``null``, counting the sample itself so that p > 0."""
        shifted = self.replicates[:, 0] - null
        at_most, at_least = np.sum(shifted <= _ROUNDING), np.sum(shifted >= -_ROUNDING)
        beyond = {
            "two-sided": 2 * (min(at_most, at_least) + 1),
            "greater": at_most + 1,
            "less": at_least + 1,
        }[alternative]
        return min(1.0, float(beyond / (self._defined[0] + 1))) if self._defined[0] else np.nan
