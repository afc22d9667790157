"""Cox's (1972) partial likelihood and its derivatives, with Efron's (1977) rule for ties.

Tied events leave the risk set in equal parts: the j-th of d "steps" at one time sees the risk set
less j/d of each of them.
"""

from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._stats.counts import running
from clinroc_jupyter._stats.regression.lasso import Loss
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
) -> Loss:
    """For the lasso, as in glmnet (Simon et al., 2011). ``copies`` is fits by rows.

    Tied events all see the whole risk set (Breslow, 1974). For Fine and Gray's risk sets,
    ``lingering`` has who had a competing event, and each fit's G(T-) for every row.
    """
    order = np.argsort(-time)
    place, days = np.argsort(order), np.unique(-time[event])
    # Rows run from the latest time. Each day of an event has its last row, and each row its day.
    stop, row_day = (
        np.searchsorted(-time[order], days, "right"),
        np.searchsorted(days, -time[order]),
    )
    shares = (copies / copies.sum(axis=1, keepdims=True))[:, order]
    events = shares * event[order]
    deaths = np.diff(running(events)[:, stop], prepend=0)
    if lingering is not None:
        staying = lingering[1][:, order]
        carried = lingering[0][order] / np.where(staying > 0, staying, np.inf)
        staying = staying[:, stop - 1]

    def hazards(linear: Floats, fits: Ints) -> tuple[Floats, Floats]:
        shifted = linear.take(order, axis=1)
        shifted -= shifted.max(axis=1, keepdims=True)
        return shifted, shares[fits] * np.exp(shifted)

    def totals(amounts: Floats, fits: Ints) -> Floats:
        """Over each day's risk set. ``amounts`` ends in fits by rows."""
        at_risk = amounts.cumsum(axis=-1).take(stop - 1, axis=-1)
        if lingering is not None:
            upto = (amounts * carried[fits]).cumsum(axis=-1)
            at_risk += staying[fits] * (upto[..., -1:] - upto.take(stop - 1, axis=-1))
        return at_risk

    def means(x: Floats, linear: Floats, fits: Ints) -> Floats:
        hazard, x = hazards(linear, fits)[1], x.take(order, axis=1)
        factor = np.sqrt(deaths[fits]) / np.maximum(totals(hazard, fits), 1e-300)
        products = np.empty((len(fits), len(x), len(x)))
        for k in range(len(fits)):  # one at a time stays in the cache
            scaled = totals(x * hazard[k], fits[k : k + 1]) * factor[k]
            products[k] = scaled @ scaled.T
        return products

    def derivatives(linear: Floats, fits: Ints) -> tuple[Floats, Floats, Floats]:
        (shifted, hazard), dying, daily = hazards(linear, fits), events[fits], deaths[fits]
        at_risk = np.maximum(totals(hazard, fits), 1e-300)
        rises = daily / at_risk
        exposure = running(rises[:, ::-1]).take(len(days) - row_day, axis=1)
        if lingering is not None:
            exposure += carried[fits] * running(rises * staying[fits]).take(row_day, axis=1)
        hazard *= exposure
        value = np.vecdot(dying, shifted) - np.vecdot(daily, np.log(at_risk))
        return value, (dying - hazard).take(place, axis=1), hazard.take(place, axis=1)

    return Loss(derivatives, len(copies), means)
