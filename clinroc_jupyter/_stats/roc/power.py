"""The power and the precision of a study that is yet to be done.

Each aim says what a number of cases achieves, and how many cases a target needs. ``ratio`` is
controls per case, and sizes are not rounded.
"""

import math
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy.special import ndtr, ndtri

from clinroc_jupyter._stats.results import critical

_HIGHEST_AUC = 1 - 1e-9


@dataclass(frozen=True)
class Detection:
    """The power to tell an AUC from 0.5 (Obuchowski, Lieber and Wians, Clin Chem 2004).

    The constants are rounded as in the paper. Only a rejection on the side of the truth counts.
    """

    auc: float
    ratio: float
    alpha: float
    sides: int

    def _spreads(self) -> tuple[float, float]:
        """The critical distance from 0.5, and the AUC's standard deviation, with one case."""
        a2 = (1.414 * ndtri(self.auc)) ** 2
        variance = 0.0099 * math.exp(-a2 / 2) * ((5 * a2 + 8) + (a2 + 8) / self.ratio)
        at_chance = 0.0792 * (1 + 1 / self.ratio)
        return -ndtri(self.alpha / self.sides) * math.sqrt(at_chance), math.sqrt(variance)

    def achieved(self, cases: float) -> float:
        needed, spread = self._spreads()
        return float(ndtr((math.sqrt(cases) * (self.auc - 0.5) - needed) / spread))

    def cases_for(self, power: float) -> float:
        needed, spread = self._spreads()
        return float((needed + ndtri(power) * spread) / (self.auc - 0.5)) ** 2


@dataclass(frozen=True)
class Difference:
    """The power of DeLong's paired test of two binormal markers.

    ``correlation`` is that of the markers within the cases, and within the controls. The test
    estimates its variance from the data, so the variance under the alternative serves throughout.
    """

    auc: float
    versus: float
    correlation: float
    ratio: float
    alpha: float
    sides: int

    def _variance(self) -> "Variance":
        first, second = (binormal_covariance(a, a, 1, self.ratio) for a in (self.auc, self.versus))
        shared = binormal_covariance(self.auc, self.versus, self.correlation, self.ratio)
        return Variance(
            first.leading + second.leading - 2 * shared.leading,
            first.minor + second.minor - 2 * shared.minor,
        )

    def achieved(self, cases: float) -> float:
        distance = abs(self.auc - self.versus) / math.sqrt(self._variance().at(cases))
        return float(ndtr(distance + ndtri(self.alpha / self.sides)))

    def cases_for(self, power: float) -> float:
        distance = ndtri(power) - ndtri(self.alpha / self.sides)
        return self._variance().cases_for(((self.auc - self.versus) / distance) ** 2)


@dataclass(frozen=True)
class AucPrecision:
    """Half the width of the normal interval of a binormal marker's AUC."""

    auc: float
    ratio: float
    alpha: float

    def _variance(self) -> "Variance":
        return binormal_covariance(self.auc, self.auc, 1, self.ratio)

    def achieved(self, cases: float) -> float:
        return critical(1 - self.alpha) * math.sqrt(self._variance().at(cases))

    def cases_for(self, margin: float) -> float:
        return self._variance().cases_for((margin / critical(1 - self.alpha)) ** 2)


@dataclass(frozen=True)
class RatePrecision:
    """Half the width of the normal interval of a sensitivity or a specificity (Buderer, 1996).

    With both, it is the wider interval that counts.
    """

    sensitivity: float | None
    specificity: float | None
    ratio: float
    alpha: float

    def achieved(self, cases: float) -> float:
        rates = ((self.sensitivity, cases), (self.specificity, cases * self.ratio))
        variance = max(rate * (1 - rate) / size for rate, size in rates if rate is not None)
        return critical(1 - self.alpha) * math.sqrt(variance)

    def cases_for(self, margin: float) -> float:
        return (self.achieved(1) / margin) ** 2


Test: TypeAlias = Detection | Difference
Aim: TypeAlias = Test | AucPrecision | RatePrecision


def detectable(test: Test, cases: float, power: float) -> float:
    """The smallest AUC above the test's null value that has this power; NaN if none has."""

    from scipy.optimize import brentq

    def shortfall(auc: float) -> float:
        return replace(test, auc=auc).achieved(cases) - power

    null = test.versus if isinstance(test, Difference) else 0.5
    # Power can fall again near 1, where a marker stops varying with the one it is compared to.
    for auc in np.linspace(null, max(null, _HIGHEST_AUC), 200):
        if shortfall(auc) >= 0:
            return float(brentq(shortfall, null, auc, xtol=1e-13))
    return math.nan


@dataclass(frozen=True)
class Variance:
    """``leading / cases + minor / cases**2``. The second term matters in small studies."""

    leading: float
    minor: float

    def at(self, cases: float) -> float:
        return self.leading / cases + self.minor / cases**2

    def cases_for(self, variance: float) -> float:
        root = math.sqrt(self.leading**2 + 4 * self.minor * variance)
        return (self.leading + root) / (2 * variance)


def binormal_covariance(first: float, second: float, correlation: float, ratio: float) -> Variance:
    """The exact covariance of two empirical AUCs of normal markers, equally spread in both classes.

    An AUC is a mean over case-control pairs (DeLong, DeLong and Clarke-Pearson, 1988). Within one
    pair the markers' differences have the markers' correlation, and across two pairs that share a
    patient, half of it.
    """
    same_pair = _concordance_covariance(first, second, correlation)
    one_shared = _concordance_covariance(first, second, correlation / 2)
    return Variance(one_shared * (1 + 1 / ratio), (same_pair - 2 * one_shared) / ratio)


def _concordance_covariance(first: float, second: float, correlation: float) -> float:
    """The covariance of two correlated normals' falling below their quantiles, as an integral."""
    from scipy.integrate import quad

    h, k = ndtri(first), ndtri(second)

    def density(angle: float) -> float:
        # Written so that nothing cancels as the correlation nears 1.
        apart = (h - k) ** 2 / (2 * math.cos(angle) ** 2)
        return math.exp(-apart - h * k / (1 + math.sin(angle))) / (2 * math.pi)

    return float(quad(density, 0, math.asin(correlation), epsabs=1e-14)[0])
