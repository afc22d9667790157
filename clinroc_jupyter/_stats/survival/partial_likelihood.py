"""Cox's (1972) partial likelihood and its derivatives, with Efron's (1977) rule for ties.

Tied events leave the risk set in equal parts: the j-th of d "steps" at one time sees the risk set
less j/d of each of them.
"""

from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._stats.regression.lasso import RowDerivatives
from clinroc_jupyter._stats.results import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class RiskSets:
    """Rows from the latest time to the earliest, so that a risk set is a running total.

    Rows of no weight, or censored before the first event, tell nothing and are left out.
    """

    rows: Ints  # their places in the data
    copies: Floats
    times: Floats  # of events, falling
    last: Ints  # for each time: the last row at risk,
    first_event: Ints  # and where its events begin in ``events``
    events: Ints
    event_time: Ints  # places in ``times``: of each event,
    row_time: Ints  # of the latest time at which each row is at risk,
    step_time: Ints  # and of each step
    departed: Floats  # j/d of each step

    @staticmethod
    def of(time: Floats, event: Bools, copies: Floats, *, kept: Bools | bool = False) -> "RiskSets":
        """Needs an event. ``copies`` are whole numbers. The ``kept`` rows may end before it."""
        rows = np.flatnonzero((copies > 0) & (kept | (time >= time[event & (copies > 0)].min())))
        rows = rows[np.argsort(-time[rows])]
        negated, copies, events = -time[rows], copies[rows], np.flatnonzero(event[rows])
        days, first_event, event_time = np.unique(
            negated[events], return_index=True, return_inverse=True
        )
        tied = np.add.reduceat(copies[events], first_event).round().astype(np.int64)
        step_time = np.repeat(np.arange(len(days)), tied)
        j = np.arange(len(step_time)) - (np.cumsum(tied) - tied)[step_time]
        return RiskSets(
            rows=rows,
            copies=copies,
            times=-days,
            last=np.searchsorted(negated, days, "right") - 1,
            first_event=first_event,
            events=events,
            event_time=event_time,
            row_time=np.searchsorted(days, negated),
            step_time=step_time,
            departed=j / tied[step_time],
        )

    def columns(self, x: Floats) -> Floats:
        """From the data's rows by columns, a copy that is columns by these rows."""
        return np.ascontiguousarray(x.take(self.rows, axis=0).T, dtype=float)

    def at_steps(self, amounts: Floats) -> Floats:
        """The total over those at risk at each step, of amounts with rows along the last axis."""
        at_risk = amounts.cumsum(axis=-1).take(self.last[self.step_time], axis=-1)
        if self.departed.any():
            dying = np.add.reduceat(amounts.take(self.events, axis=-1), self.first_event, axis=-1)
            at_risk -= self.departed * dying.take(self.step_time, axis=-1)
        return at_risk

    def while_at_risk(self, amounts: Floats) -> Floats:
        """For each row, the total of an amount over the steps, as far as it is at risk at them."""
        totals = self.by_time(amounts)[::-1].cumsum()[::-1][self.row_time]
        totals[self.events] -= self.by_time(amounts * self.departed)[self.event_time]
        return totals

    def log_likelihood(self, linear: Floats) -> Floats:
        """Of linear predictors that have all the data's rows along their last axis."""
        shifted = linear.take(self.rows, axis=-1)
        shifted -= shifted.max(axis=-1, keepdims=True)
        of_events = shifted.take(self.events, axis=-1) @ self.copies[self.events]
        return of_events - np.log(self.at_steps(self.copies * np.exp(shifted))).sum(axis=-1)

    def by_time(self, amounts: Floats) -> Floats:
        return np.bincount(self.step_time, amounts).astype(float, copy=False)


class PartialLikelihood:
    """The likelihood at given coefficients. ``x`` is columns by the rows of the risk sets.

    The derivatives take a factor for each event time, by which the columns are multiplied then.
    """

    def __init__(self, sets: RiskSets, x: Floats, coefficients: Floats) -> None:
        self._sets, self._x = sets, x
        linear = coefficients @ x
        self._shift = linear.max()
        linear -= self._shift
        self._hazard = sets.copies * np.exp(linear)
        self._total = sets.at_steps(self._hazard)
        self._mean = sets.at_steps(x * self._hazard) / self._total
        of_events = sets.copies[sets.events] @ linear[sets.events]
        self.log_likelihood = float(of_events - np.log(self._total).sum())

    def score(self, factor: Floats) -> Floats:
        sets = self._sets
        weight = sets.copies[sets.events] * factor[sets.event_time]
        return self._x.take(sets.events, axis=1) @ weight - self._mean @ factor[sets.step_time]

    def information(self, factor: Floats) -> Floats:
        """The sum over steps of the columns' covariance among those at risk."""
        at_steps = factor[self._sets.step_time]
        exposure = self._hazard * self._sets.while_at_risk(at_steps / self._total)
        return (self._x * exposure) @ self._x.T - (self._mean * at_steps) @ self._mean.T

    def baseline_hazard(self) -> Floats:
        """Its rise at each event time, for a patient whose columns are all 0."""
        return self._sets.by_time(1 / self._total) * np.exp(-self._shift)


def breslow(
    time: Floats, event: Bools, copies: Floats, lingering: tuple[Bools, Floats] | None = None
) -> RowDerivatives:
    """For the lasso, as in glmnet (Simon et al., 2011). ``copies`` is fits by rows.

    Tied events all see the whole risk set (Breslow, 1974). The curvature is an upper bound, which
    the lasso's free column of ones brings close to the true one. For Fine and Gray's risk sets,
    ``lingering`` has who had a competing event, and each fit's G(T-) for every row.
    """
    order = np.argsort(time)
    place, ordered = np.argsort(order), time[order]
    first, last = (np.searchsorted(ordered, ordered, side) for side in ("left", "right"))
    share = (copies / copies.sum(axis=1, keepdims=True))[:, order]
    dying = share * event[order]
    if lingering is not None:
        staying = lingering[1][:, order]
        carried = lingering[0][order] / np.where(staying > 0, staying, np.inf)

    def derivatives(linear: Floats) -> tuple[Floats, Floats, Floats]:
        shifted = linear[:, order] - linear.max(axis=1, keepdims=True)
        hazard = share * np.exp(shifted)
        at_risk = np.maximum(hazard[:, ::-1].cumsum(axis=1)[:, ::-1][:, first], 1e-300)
        if lingering is not None:
            at_risk += staying * np.insert((hazard * carried).cumsum(axis=1), 0, 0, 1)[:, first]
        exposure = (dying / at_risk).cumsum(axis=1)[:, last - 1]
        if lingering is not None:
            upto = (dying * staying / at_risk).cumsum(axis=1)
            exposure += carried * (upto[:, -1:] - upto[:, last - 1])
        expected = (hazard * exposure)[:, place]
        return (
            (dying * (shifted - np.log(at_risk))).sum(axis=1),
            dying[:, place] - expected,
            expected,
        )

    return derivatives
