"""Who is at risk at each time, the curves that follow from that, and tests between groups."""

import math
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._stats.counts import totals
from clinroc_jupyter._stats.results import Estimate, Floats, Ints, critical
from clinroc_jupyter._stats.significance import Significance, score_test
from clinroc_jupyter._stats.survival.followup import Followup

_ROUNDING = 1e-12

SEARCHED = (0.1, 0.9)  # the least and the greatest share of patients below a candidate cut-off


@dataclass(frozen=True, eq=False)
class LifeTable:
    """Counts at each distinct time, along the last axis. A leading axis holds groups.

    Those censored at a time are still at risk for its events.
    """

    times: Floats
    at_risk: Floats
    events: Floats
    competing: Floats
    censored: Floats

    @staticmethod
    def of(
        followup: Followup, group: Ints, groups: int, copies: Floats | None = None
    ) -> "LifeTable":
        """``group`` numbers each row's group from 0, and ``copies`` says how often it occurs."""
        times, day = np.unique(followup.time, return_inverse=True)
        ending = np.select([followup.event, followup.competing], [0, 1], 2)
        slot = (ending * groups + group) * len(times) + day
        ends = totals(slot, copies, 3 * groups * len(times)).reshape(3, groups, len(times))
        at_risk = ends.sum(axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1]
        return LifeTable(times, at_risk, *ends)

    def group(self, index: int) -> "LifeTable":
        """One group, at its own times."""
        observed = self.events[index] + self.competing[index] + self.censored[index] > 0
        counts = (self.at_risk, self.events, self.competing, self.censored)
        return LifeTable(self.times[observed], *(count[index, observed] for count in counts))

    def number_at_risk(self, time: float) -> int:
        """How many of one group were followed until that time or beyond."""
        return int(np.append(self.at_risk, 0)[np.searchsorted(self.times, time)])

    def hazard(self, leaving: Floats) -> Floats:
        """As a share of those at risk, and 0 once nobody is."""
        return leaving / np.maximum(self.at_risk, 1)

    def event_free(self) -> Floats:
        """The probability of having had neither event, by each time."""
        return np.cumprod(1 - self.hazard(self.events + self.competing), axis=-1, dtype=float)


def just_before(curve: Floats, start: float) -> Floats:
    """A step curve's value before each of its times."""
    return np.insert(curve, 0, start, axis=-1)[..., :-1]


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


def log_rank(table: LifeTable) -> Significance:
    """Mantel (1966), with the hypergeometric variance. Competing events are censored."""
    at_risk, events = table.at_risk.sum(axis=0), table.events.sum(axis=0)
    share = _divide(table.at_risk, at_risk)
    spread = events * _untied(events, at_risk)
    covariance = np.diag(share @ spread) - (share * spread) @ share.T
    return score_test("log-rank", table.events.sum(axis=1) - share @ events, covariance)


def gray(table: LifeTable) -> Significance:
    """Gray's (1988) test that the cumulative incidences are equal, with the weight rho = 0.

    Arrays are groups by times, and named as in section 2 of the paper where it has a letter.
    """
    free, events = table.event_free(), table.events.sum(axis=0)
    free_before = just_before(free, 1)
    incidence = np.cumsum(free_before * table.hazard(table.events), axis=1)
    h = _divide(table.at_risk, free_before)
    r = h * (1 - just_before(incidence, 0))
    score = table.events.sum(axis=1) - _divide(r, r.sum(axis=0)) @ events

    everyone = h.sum(axis=0)
    rise = _divide(events, everyone)  # of the incidence that the groups have in common
    spared = 1 - np.cumsum(rise)
    hazard = _divide(rise, just_before(spared, 1))
    of_events = _divide(rise, h) * _untied(events, everyone * free_before)
    of_competing = _divide(table.competing, h**2) * _untied(table.competing, table.at_risk)
    covariance = np.zeros((len(h), len(h)))
    for k, indicator in enumerate(np.eye(len(h))):
        d = h[k] * (indicator[:, None] - _divide(h, everyone))
        c = np.cumsum(d * hazard, axis=1)
        to_come, odds = c[:, -1:] - c, _divide(spared, free[k])
        a, b = d + (1 - odds) * to_come, odds * to_come
        covariance += (a * of_events[k]) @ a.T + (b * of_competing[k]) @ b.T
    return score_test("gray", score, covariance)


def corrected_for_search(test: Significance, below: int, n: int) -> Significance:
    """A two-group test whose cut-off came from the same data (Lausen and Schumacher, 1992).

    The P value is that of the largest statistic over the cut-offs in ``SEARCHED``, so it is
    conservative for one chosen by another rule. It is NaN if this cut-off, which leaves ``below``
    of ``n`` patients under it, is outside that range.
    """
    least, most = SEARCHED
    method = "lausen-schumacher"
    if test.df != 1 or not math.floor(least * n) <= below <= math.floor(most * n):
        return Significance(method, test.statistic, df=test.df)
    b, span = math.sqrt(test.statistic), math.log(most * (1 - least) / (least * (1 - most)))
    density = math.exp(-test.statistic / 2) / math.sqrt(2 * math.pi)
    # The approximation is for the tail, and turns downwards again below b = 1.
    p_value = 1.0 if b <= 1 else density * (4 / b + (b - 1 / b) * span)
    return Significance(method, test.statistic, p_value, 1)


def _untied(events: Floats, at_risk: Floats) -> Floats:
    """The factor by which tied events lessen a variance."""
    return 1 - _divide(np.maximum(events - 1, 0), at_risk - 1)


def _divide(above: Floats, below: Floats) -> Floats:
    """0 where nobody is left."""
    return np.divide(above, below, out=np.zeros(np.broadcast(above, below).shape), where=below > 0)
