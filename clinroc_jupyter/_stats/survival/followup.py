"""Censored follow-up at a horizon: as a weighted binary outcome, and against predicted risks."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinroc_jupyter._stats.bootstrap import Statistic
from clinroc_jupyter._stats.counts import ratio
from clinroc_jupyter._stats.results import Bools, Floats, Ints

OVERALL_MEASURES = ("brier", "brier_null", "ipa", "observed", "expected", "oe_ratio")


@dataclass(frozen=True, eq=False)
class Influence:
    """A time-dependent AUC, and each row's influence on it."""

    auc: float
    values: Floats


def standard_error(values: Floats) -> float:
    """The standard error of an AUC from its influence values, or of a difference from theirs."""
    return float(values.std(ddof=1) / math.sqrt(len(values))) if len(values) > 1 else math.nan


class Followup:
    """Each patient's time and what ended it. Neither ``event`` nor ``competing`` means censored."""

    def __init__(self, time: Floats, event: Bools, competing: Bools) -> None:
        self.time, self.event, self.competing = time, event, competing
        self._censored = ~(event | competing)
        # Events precede the censorings of the same day, so they are weighted as just before it.
        self._order = np.lexsort((self._censored, time))
        self._sorted_time = time[self._order]
        sorted_censored = self._censored[self._order]
        self._censored_places = np.flatnonzero(sorted_censored)
        self._censored_before = np.empty(len(time), dtype=np.int64)
        self._censored_before[self._order] = np.cumsum(sorted_censored) - sorted_censored

    @cached_property
    def days(self) -> tuple[Ints, Ints, Ints]:
        """The rows by time, where each distinct time begins among them, and each row's own.

        A censoring that was put a last digit beyond a horizon still belongs to that day.
        """
        time, censored = self._sorted_time, self._censored[self._order]
        begins = np.append(True, np.where(censored, np.nextafter(time, 0), time)[1:] > time[:-1])
        day = np.empty(len(time), dtype=np.int64)
        day[self._order] = begins.cumsum() - 1
        return self._order, np.flatnonzero(begins), day

    def case(self, horizon: float) -> Bools:
        """Who had the event by the horizon, that day included."""
        return self.event & (self.time <= horizon)

    def at_risk(self, horizon: float) -> int:
        """How many were followed beyond the horizon."""
        return int(np.count_nonzero(self.time > horizon))

    def weights(self, horizon: float, times: Ints | Floats | None = None) -> Floats:
        """Each row's inverse probability of censoring weight; 0 if censored by the horizon.

        ``times`` says how often each row was drawn, one resample a line. The censoring
        distribution is then estimated afresh in each, and a weight is that of all a row's copies.
        """
        if times is None:
            return self.weights(horizon, np.ones((1, len(self.time))))[0]
        ended = len(self.time) - self.at_risk(horizon)
        places = self._censored_places[self._censored_places < ended]
        drawn = times.take(self._order[:ended], axis=1)
        later = times.sum(axis=1, keepdims=True) - drawn.cumsum(axis=1).take(places, axis=1)
        # Each censored row hands its weight on to all later ones (Efron 1967). Row by row, the
        # factors of tied rows multiply to Kaplan-Meier's. The last column is for the censored.
        inverse = np.zeros((len(times), len(places) + 2))
        np.divide(drawn.take(places, axis=1), later, out=inverse[:, 1:-1], where=later > 0)
        inverse[:, :-1] = np.cumprod(1 + inverse[:, :-1], axis=1)
        column = np.minimum(self._censored_before, len(places))
        column[self._order[places]] = len(places) + 1
        weights = inverse.take(column, axis=1)
        weights *= times
        return weights

    def influence(self, score: Floats, horizon: float) -> Influence:
        """The cumulative/dynamic AUC of a score that is higher in cases, with tied pairs as half.

        The influence values allow for the estimation of the weights, as in Blanche et al. (2013).
        All is NaN without a case or without a control.
        """
        weights, case = self.weights(horizon), self.case(horizon)
        cases, controls = weights * case, weights * ~case
        if not (cases.any() and controls.any()):
            return Influence(math.nan, np.full(len(score), math.nan))
        rank = np.unique(score, return_inverse=True)[1]
        placement = np.where(case, _share_below(rank, controls), 1 - _share_below(rank, cases))
        # Summed alike above and below, so that perfect separation gives exactly 1 and no variance.
        auc = float((cases * placement).sum() / cases.sum())
        direct = len(score) * (cases / cases.sum() + controls / controls.sum()) * (placement - auc)
        return Influence(auc, direct + self._through_censoring(direct, horizon))

    def _through_censoring(self, direct: Floats, horizon: float) -> Floats:
        """A row's influence through the others' weights: an integral of its censoring martingale.

        The integrand, at a censoring time, is the direct influence of everyone followed longer
        over the number at risk.
        """
        lost = self._censored & (self.time <= horizon)
        days, day, count = np.unique(self.time[lost], return_inverse=True, return_counts=True)
        at_risk = len(direct) - np.searchsorted(self._sorted_time, days, side="left")
        from_here = np.append(np.cumsum(direct[self._order][::-1])[::-1], 0)
        integrand = from_here[np.searchsorted(self._sorted_time, days, side="right")] / at_risk
        compensator = np.append(0, np.cumsum(integrand * count / at_risk))
        values = -compensator[np.searchsorted(days, self.time, side="right")]
        values[lost] += integrand[day]
        return values

    def median_followup(self) -> float:
        """The reverse Kaplan-Meier median (Schemper and Smith 1996); NaN if it is not reached.

        Where the curve rests at exactly a half, it is the middle of that stretch, as in R.
        """
        days, count = np.unique(self.time[self._censored], return_counts=True)
        at_risk = len(self.time) - np.searchsorted(self._sorted_time, days, side="left")
        followed = np.cumprod(1 - count / at_risk)
        reached, passed = days[followed <= 0.5 + 1e-12], days[followed < 0.5 - 1e-12]
        if not len(reached):
            return math.nan
        return float(reached[0] + (passed[0] if len(passed) else self._sorted_time[-1])) / 2


def _share_below(rank: Ints, weights: Floats) -> Floats:
    """For each row, the share of the weight that has a lower score, plus half of the tied."""
    tied = np.bincount(rank, weights)
    upto = np.cumsum(tied)
    return ((upto - tied / 2) / upto[-1])[rank]


# Predicted risks against what had happened by a horizon.
#
# The statistic is a function of how often each row was drawn, one resample a line, and estimates
# the censoring weights of the time-dependent ROC curve afresh in each. A competing event is a
# non-event.
def overall_accuracy(risk: Floats, followup: Followup, horizon: float) -> Statistic:
    """The ``OVERALL_MEASURES``: Brier's score under censoring (Graf et al., 1999), and its kin.

    The weighted share of cases is exactly 1 - Kaplan-Meier, or Aalen-Johansen's incidence. The null
    model predicts it for everyone, and ``ipa`` is the gain on that (Kattan and Gerds, 2018).
    """
    case = followup.case(horizon).astype(float)

    def statistic(drawn: Floats) -> Floats:
        n = drawn.sum(axis=1)
        weights = followup.weights(horizon, drawn)
        observed, spared = weights @ case / n, weights @ (1 - case) / n
        brier, expected = weights @ (case - risk) ** 2 / n, drawn @ risk / n
        null = observed * (1 - observed) ** 2 + spared * observed**2
        ipa = 1 - ratio(brier, np.where(null > 1e-12, null, np.nan))
        oe_ratio = ratio(observed, np.where(expected > 0, expected, np.nan))
        return np.stack([brier, null, ipa, observed, expected, oe_ratio], axis=-1)

    return statistic
