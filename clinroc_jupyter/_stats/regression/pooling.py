"""Rubin's (1987) rules: one estimate, interval and test from those of several imputations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import fdtrc, ndtr

from clinroc_jupyter._stats.regression.logistic import inverse
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._stats.significance import Significance

POOLED = "pooled"

_LEAST = 1e-12  # of the variance that the gaps add


@dataclass(frozen=True, eq=False)
class Rubin:
    """``estimates`` is imputations by coefficients, and ``within`` their mean covariance.

    ``complete`` is the degrees of freedom that there would be without gaps.
    """

    estimates: Floats
    within: Floats
    complete: float

    @cached_property
    def _added(self) -> Floats:
        count, deviations = len(self.estimates), self.estimates - self.estimates.mean(axis=0)
        return (1 + 1 / count) * deviations.T @ deviations / (count - 1)

    @cached_property
    def covariance(self) -> Floats:
        return self.within + self._added

    def freedom(self, contrast: Floats) -> float:
        """Barnard and Rubin's (1999) degrees of freedom, for a weighted sum of the coefficients."""
        total = max(float(contrast @ self.covariance @ contrast), 1e-300)
        share = max(float(contrast @ self._added @ contrast) / total, _LEAST)
        return self._in_small_sample((len(self.estimates) - 1) / share**2, share)

    def _in_small_sample(self, freedom: float, share: float) -> float:
        """``share`` is the part of the variance that is due to the gaps."""
        observed = (self.complete + 1) / (self.complete + 3) * self.complete * (1 - share)
        return 1 / (1 / freedom + 1 / max(observed, _LEAST))

    def wald(self, tested: Bools) -> Significance:
        """D1 of Li, Raghunathan and Rubin (1991), with Barnard and Rubin's allowance for few rows.

        Its statistic is on the scale of χ². For one coefficient it is the square of Rubin's t.
        """
        if not (df := int(tested.sum())):
            return Significance(POOLED)
        block, mean = np.ix_(tested, tested), self.estimates.mean(axis=0)[tested]
        precision = inverse(self.within[block])
        rise = max(float(np.trace(self._added[block] @ precision)) / df, _LEAST)
        statistic, t = float(mean @ precision @ mean) / (1 + rise), df * (len(self.estimates) - 1)
        if df == 1 or t <= 4:
            freedom = t * (1 + 1 / df) * (1 + 1 / rise) ** 2 / 2
        else:
            freedom = 4 + (t - 4) * (1 + (1 - 2 / t) / rise) ** 2
        freedom = self._in_small_sample(freedom, rise / (1 + rise))
        return Significance(POOLED, statistic, fdtrc(df, freedom, statistic / df), df)


def pooled_chi_square(tests: Sequence[Significance]) -> Significance:
    """D2 of Li, Meng, Raghunathan and Rubin (1991), from each imputation's statistic alone."""
    count, df = len(tests), tests[0].df
    if count == 1 or math.isnan(df):
        return tests[0]
    statistics = np.array([test.statistic for test in tests])
    rise = max((1 + 1 / count) * float(np.sqrt(statistics).var(ddof=1)), _LEAST)
    f = max((statistics.mean() / df - (count + 1) / (count - 1) * rise) / (1 + rise), 0)
    freedom = min(df ** (-3 / count) * (count - 1) * (1 + 1 / rise) ** 2, 1e9)
    return Significance(POOLED, f * df, fdtrc(df, freedom, f), df)


def pooled_roots(roots: Floats) -> float:
    """The P value from each imputation's signed root of a likelihood-ratio statistic.

    It is that of the combined profiles of Heinze, Ploner and Beyea (2013).
    """
    return 2 * float(min(ndtr(roots).mean(), ndtr(-roots).mean()))
