"""One group's survival or cumulative incidence over time, with a pointwise band."""

import math
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._stats.results import Estimate, Floats, critical
from clinroc_jupyter._stats.survival.life_table import LifeTable, just_before

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class StepCurve:
    """``start`` until the first time, then each value from its time until the next.

    The band is NaN where the curve is at 0 or 1.
    """

    start: float
    times: Floats
    values: Floats
    low: Floats
    high: Floats
    se: Floats
    level: float

    def at(self, horizon: float) -> Estimate:
        """Events on the horizon count. Beyond the last follow-up, nothing is known."""
        if not len(self.times) or horizon > self.times[-1]:
            return Estimate(math.nan, level=self.level)
        step = np.searchsorted(self.times, horizon, "right") - 1
        if step < 0 or math.isnan(self.low[step]):
            return Estimate(self.start if step < 0 else self.values[step], level=self.level)
        low, high, se = self.low[step], self.high[step], self.se[step]
        return Estimate(self.values[step], low, high, se, self.level, "log-log")


def kaplan_meier(table: LifeTable, level: float = 0.95) -> StepCurve:
    """Kaplan and Meier (1958), with Greenwood's variance. Competing events are censored."""
    survival = np.cumprod(1 - table.hazard(table.events), dtype=float)
    variance = survival**2 * np.cumsum(_greenwood(table, table.events))
    return _with_band(1, table.times, survival, variance, level)


def aalen_johansen(table: LifeTable, level: float = 0.95, *, competing: bool = False) -> StepCurve:
    """The cumulative incidence of the event, or of the competing one (Aalen and Johansen, 1978).

    The variance is by the delta method (Marubini and Valsecchi, 1995).
    """
    hazard = table.hazard(table.competing if competing else table.events)
    free = just_before(table.event_free(), 1)
    incidence = np.cumsum(free * hazard)
    either = _greenwood(table, table.events + table.competing)
    cross = free * hazard / table.at_risk
    # The sum over earlier times j of (F - Fj)² either - 2 (F - Fj) cross + own, in powers of F.
    cross_term = cross * free * (1 - hazard)
    variance = (
        incidence**2 * np.cumsum(either)
        - 2 * incidence * np.cumsum(incidence * either + cross)
        + np.cumsum(incidence**2 * either + 2 * incidence * cross + cross_term)
    )
    return _with_band(0, table.times, np.minimum(incidence, 1), np.maximum(variance, 0), level)


def median_survival(curve: StepCurve) -> Estimate:
    """When a Kaplan-Meier curve and its band reach a half (Brookmeyer and Crowley, 1982).

    Each is NaN if it never does, and the middle of the stretch if it rests at exactly a half.
    """

    def halved(values: Floats) -> float:
        reached = curve.times[values <= 0.5 + _ROUNDING]
        passed = np.append(curve.times[values < 0.5 - _ROUNDING], curve.times[-1:])
        return float(reached[0] + passed[0]) / 2 if len(reached) else math.nan

    value, low, high = map(halved, (curve.values, curve.low, curve.high))
    return Estimate(value, low, high, level=curve.level, method="brookmeyer-crowley")


def _greenwood(table: LifeTable, leaving: Floats) -> Floats:
    """Its terms; where nobody remains, they multiply a probability of 0."""
    return table.hazard(leaving) / np.maximum(table.at_risk - leaving, 1)


def _with_band(
    start: float, times: Floats, values: Floats, variance: Floats, level: float
) -> StepCurve:
    """Symmetric in log(-log(value)), so that it stays within 0 and 1 (Kalbfleisch and Prentice)."""
    inside = np.where((values > 0) & (values < 1 - _ROUNDING), values, np.nan)
    se = np.sqrt(variance)
    factor = np.exp(critical(level) * se / (inside * -np.log(inside)))
    return StepCurve(start, times, values, inside**factor, inside ** (1 / factor), se, level)
