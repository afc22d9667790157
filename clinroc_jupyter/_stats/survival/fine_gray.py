"""Fine and Gray's (1999) model of the subdistribution hazard, with the errors of ``cmprsk::crr``.

A patient who has a competing event stays in the risk set, with a weight that falls as the others
are censored. Tied events all see the whole risk set (Breslow, 1974).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._stats.significance import score_test
from clinroc_jupyter._stats.survival.cox import CoxFit, Proportionality, fit_to
from clinroc_jupyter._stats.survival.followup import Followup
from clinroc_jupyter._stats.survival.partial_likelihood import PartialLikelihood, RiskSets

_METHOD = "zhou-fine-laird"


def uncensored(followup: Followup, copies: Floats) -> Floats:
    """G(T-): the Kaplan-Meier chance of not being censored before each row's own time.

    ``copies`` has the rows along its last axis.
    """
    order, first, day = followup.days
    ordered, censored = copies[..., order], ~(followup.event | followup.competing)[order]
    leaving = np.add.reduceat(ordered, first, axis=-1)
    lost = np.add.reduceat(ordered * censored, first, axis=-1)
    after = np.cumprod(1 - lost / np.maximum(_from_here(leaving)[..., :-1], 1e-300), axis=-1)
    return np.insert(after, 0, 1, axis=-1)[..., day]


def _from_here(amounts: Floats) -> Floats:
    """Totals from each place to the end of the last axis, and then a 0."""
    totals = np.zeros((*amounts.shape[:-1], amounts.shape[-1] + 1))
    totals[..., :-1] = amounts[..., ::-1].cumsum(axis=-1)[..., ::-1]
    return totals


@dataclass(frozen=True, eq=False)
class LingeringSets(RiskSets):
    """After a competing event at T, a row counts G(t-) / G(T-) at each event time t."""

    lingering: Ints  # the rows that have a competing event,
    inverse: Floats  # and 1 / G(T-) for each
    staying: Floats  # for each time: G(t-),
    first_gone: Ints  # and where those of ``lingering`` that ended earlier begin

    @staticmethod
    def after(followup: Followup, copies: Floats) -> "LingeringSets":
        """Needs an event. ``copies`` are whole numbers."""
        sets = RiskSets.of(followup.time, followup.event, copies, kept=followup.competing)
        sets = replace(sets, departed=np.zeros_like(sets.departed))
        staying = uncensored(followup, copies)[sets.rows]
        lingering = np.flatnonzero(followup.competing[sets.rows])
        return LingeringSets(
            **vars(sets),
            lingering=lingering,
            inverse=1 / staying[lingering],
            staying=staying[sets.events[sets.first_event]],
            first_gone=np.searchsorted(lingering, sets.last, "right"),
        )

    def at_steps(self, amounts: Floats) -> Floats:
        gone = _from_here(amounts.take(self.lingering, axis=-1) * self.inverse)
        totals = amounts.cumsum(axis=-1).take(self.last, axis=-1)
        totals += self.staying * gone.take(self.first_gone, axis=-1)
        return totals.take(self.step_time, axis=-1)

    def while_at_risk(self, amounts: Floats) -> Floats:
        by_time = self.by_time(amounts)
        totals = _from_here(by_time)[self.row_time]
        later = np.append(0, np.cumsum(by_time * self.staying))
        totals[self.lingering] += self.inverse * later[self.row_time[self.lingering]]
        return totals


def influence(
    followup: Followup, x: Floats, linear: Floats, factor: Floats | None = None
) -> Floats:
    """Each row's η + ψ (equations 7 and 8), rows by columns: its part of the score.

    η is its own residual, and ψ what its censoring does to the others' weights. With a ``factor``
    for each row, the columns are multiplied by it at that row's time.
    """
    order, first, day = followup.days
    event, competing = followup.event, followup.competing

    def daily(amounts: Floats) -> Floats:
        return np.add.reduceat(amounts[..., order], first, axis=-1)

    def before(amounts: Floats) -> Floats:
        return np.insert(amounts.cumsum(axis=-1), 0, 0, axis=-1)

    def centred(sums: Floats) -> Floats:
        """From totals of dΛ and of the mean times dΛ: each row's total of (x - mean) dΛ."""
        return x.T * sums[0] - sums[1:]

    hazard, staying = np.exp(linear - linear.max()), uncensored(followup, np.ones(len(day)))
    factor = np.ones(len(first)) if factor is None else factor[order[first]]
    moments = np.vstack([hazard, x.T * hazard])
    carried, on_day = competing / staying, staying[order[first]]
    gone = before(daily(moments * carried))[:, :-1]
    at_risk = _from_here(daily(moments))[:, :-1] + on_day * gone
    total = np.maximum(at_risk[0], 1e-300)
    means = at_risk / total
    rises = means * (factor * daily(event.astype(float)) / total)
    later = _from_here(rises * on_day)
    expected = centred(before(rises)[:, day + 1] + carried * later[:, day + 1])
    own = event * factor[day] * centred(means[:, day]) - hazard * expected

    censored, followed = ~(event | competing), _from_here(daily(np.ones(len(day))))[:-1]
    reweighted = (gone[1:] * later[0, :-1] - gone[0] * later[1:, :-1]) / followed
    compensator = np.cumsum(reweighted * daily(censored.astype(float)) / followed, axis=1)
    return (own + censored * reweighted[:, day] - compensator[:, day]).T


def fit_fine_gray(x: Floats, followup: Followup) -> CoxFit:
    """``x`` is rows by columns, and has no intercept. The errors are Fine and Gray's sandwich."""
    if not followup.event.any():
        return CoxFit(np.zeros(x.shape[1]), np.full(x.shape[1], np.nan))
    sets = LingeringSets.after(followup, np.ones(len(x)))
    coefficients, covariance, known = fit_to(sets, x)
    centred = x - x.mean(axis=0)
    errors = influence(followup, centred, centred @ coefficients) @ covariance
    return CoxFit(coefficients, np.where(known, np.linalg.norm(errors, axis=0), np.nan))


def proportional_subhazards(
    x: Floats, followup: Followup, coefficients: Floats, predictors: Sequence[Sequence[int]]
) -> Proportionality:
    """The robust score test of adding x · g(t) to the model (Zhou, Fine and Laird, 2013).

    g is the share of the events that came before t, so that no scale of time is favoured.
    """
    sets = LingeringSets.after(followup, np.ones(len(x)))
    likelihood = PartialLikelihood(sets, sets.columns(x), coefficients)
    events, linear = np.sort(followup.time[followup.event]), x @ coefficients
    g, of_rows = (np.searchsorted(events, t) / len(events) for t in (sets.times, followup.time))
    explained = np.linalg.solve(likelihood.information(np.ones_like(g)), likelihood.information(g))
    parts = influence(followup, x, linear, of_rows) - influence(followup, x, linear) @ explained
    score, covariance = likelihood.score(g), parts.T @ parts
    each = (
        score_test(_METHOD, score[list(columns)], covariance[np.ix_(columns, columns)])
        for columns in predictors
    )
    return Proportionality(tuple(each), score_test(_METHOD, score, covariance))
