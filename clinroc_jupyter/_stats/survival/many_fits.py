"""Many Cox or Fine-Gray fits to the same patients at once, as resampling needs them.

This is Newton's method without safeguards. The likelihood is concave, so a fit that comes to rest
is at its maximum; any other is for ``cox.maximise``.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._stats.counts import running
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._stats.survival.fine_gray import uncensored
from clinroc_jupyter._stats.survival.followup import Followup

_MOST_STEPS = 10
_AT_REST = 1e-4  # a step in log hazard ratios per SD, after which the error is about its square
_NO_INFORMATION = 1e-6  # for each event


@dataclass(frozen=True, eq=False)
class Summits:
    """Each has a leading axis of fits. Only the ``settled`` ones have a meaning."""

    coefficients: Floats
    log_likelihood: Floats
    information: Floats
    settled: Bools


class ManyRiskSets:
    """Rows run from the latest time to the earliest, and each day ends with its events.

    The days are those of anybody's event, and each fit has Efron's steps for its own copies.
    """

    def __init__(self, followup: Followup, copies: Floats, *, lingering: bool) -> None:
        self.order = order = np.lexsort((followup.event, -followup.time))
        negated, self.event = -followup.time[order], followup.event[order]
        days, events = np.unique(negated[self.event], return_counts=True)
        self.times, self.copies = -days, copies[:, order]
        self.stop = np.searchsorted(negated, days, "right")
        self.first_event, self.row_day = self.stop - events, np.searchsorted(days, negated)
        upto = running(self.copies)
        counts = (upto[:, self.stop] - upto[:, self.first_event]).round().astype(np.int64).ravel()
        self.step = np.repeat(np.arange(len(counts)), counts)
        j = np.arange(len(self.step)) - (np.cumsum(counts) - counts)[self.step]
        self.departed = j / counts[self.step] * (not lingering)
        self.carried: Floats | None = None
        if lingering:
            staying = uncensored(followup, copies)[:, order]
            self.carried = followup.competing[order] / np.where(staying > 0, staying, np.inf)
            self.staying = staying[:, self.first_event]

    def totals(self, amounts: Floats) -> tuple[Floats, Floats]:
        """Each day's, over those at risk and over its events. ``amounts`` ends in fits by rows."""
        upto = running(amounts)
        at_risk = upto.take(self.stop, axis=-1)
        dying = at_risk - upto.take(self.first_event, axis=-1)
        if self.carried is not None:
            upto = running(amounts * self.carried)
            at_risk += self.staying * (upto[..., -1:] - upto.take(self.stop, axis=-1))
        return at_risk, dying

    def at_steps(self, hazard: Floats) -> Floats:
        at_risk, dying = self.totals(hazard)
        return at_risk.take(self.step) - self.departed * dying.take(self.step)

    def daily(self, amounts: Floats) -> Floats:
        """From steps to fits by days."""
        shape = len(self.copies), len(self.times)
        return np.bincount(self.step, amounts, shape[0] * shape[1]).reshape(shape).astype(float)

    def derivatives(self, x: Floats, coefficients: Floats) -> tuple[Floats, Floats, Floats]:
        """The log-likelihood, score and information. ``x`` is fits, or 1, by columns by rows."""
        linear = (coefficients[:, None] @ x)[:, 0]
        linear -= linear.max(axis=1, keepdims=True)
        hazard, observed = self.copies * np.exp(linear), self.copies * self.event
        inverse = 1 / self.at_steps(hazard)
        value = (observed * linear).sum(axis=1) + self.daily(np.log(inverse)).sum(axis=1)

        rises, leaving = self.daily(inverse), self.departed * inverse
        exposure = running(rises[:, ::-1])[:, ::-1][:, self.row_day]
        exposure[:, self.event] -= self.daily(leaving)[:, self.row_day[self.event]]
        if self.carried is not None:
            exposure += self.carried * running(rises * self.staying)[:, self.row_day]
        expected = hazard * exposure

        # The sum over steps of the squared mean, which is at_risk * inverse - dying * leaving.
        at_risk, dying = (part.swapaxes(0, 1) for part in self.totals(x.swapaxes(0, 1) * hazard))
        whole, mixed, gone = (
            self.daily(product)[:, None] for product in (inverse**2, inverse * leaving, leaving**2)
        )
        # Completing the square leaves two products of matrices.
        part = np.divide(mixed, whole, out=np.zeros_like(whole), where=whole > 0)
        at_risk -= part * dying
        means = (whole * at_risk) @ at_risk.mT + ((gone - part * mixed) * dying) @ dying.mT
        information = (x * expected[:, None]) @ x.mT - means
        return value, (x @ (observed - expected)[..., None])[..., 0], information


def baselines(
    followup: Followup,
    linear: Floats,
    copies: Floats,
    horizons: Sequence[float],
    *,
    lingering: bool,
) -> Floats:
    """Fits by horizons: the cumulative hazard where the linear predictor is 0."""
    sets = ManyRiskSets(followup, copies, lingering=lingering)
    rises = sets.daily(1 / sets.at_steps(sets.copies * np.exp(linear[:, sets.order])))
    return rises @ np.less_equal.outer(sets.times, horizons)


def maximise_many(
    followup: Followup, x: Floats, copies: Floats, free: Bools, start: Floats, *, lingering: bool
) -> Summits:
    """``x`` is fits, or 1, by rows by standardised columns; the rest have a line for each fit.

    ``copies`` are whole numbers. A column that is not ``free`` stays at 0, with an information of
    1. ``lingering``: competing events stay in the risk sets, as Fine and Gray have them.
    """
    sets = ManyRiskSets(followup, copies, lingering=lingering)
    columns = np.ascontiguousarray(x[:, sets.order].mT)
    coefficients, identity = start * free, np.eye(free.shape[1])
    both, lost = free[:, :, None] & free[:, None], np.zeros(len(free), bool)
    floor = _NO_INFORMATION * np.maximum(copies @ followup.event, 1)
    with np.errstate(all="ignore"):
        for taken in range(_MOST_STEPS + 1):
            value, score, information = sets.derivatives(columns, coefficients)
            information = np.where(both, information, identity)
            lost |= ~(np.isfinite(information).all(axis=(1, 2)) & np.isfinite(value))
            information[lost] = identity
            lost |= np.linalg.slogdet(information).sign <= 0
            information[lost] = identity
            step = np.linalg.solve(information, (score * free)[..., None])[..., 0]
            step[lost], score[lost] = 0, 0
            moving = ~(np.abs(step).max(axis=1) < _AT_REST)
            if not moving.any() or taken == _MOST_STEPS:
                break
            coefficients = coefficients + step * moving[:, None]
    regular = np.linalg.eigvalsh(information)[:, 0] > floor
    value += (score * step).sum(axis=1) / 2
    return Summits(coefficients + step, value, information, regular & ~(lost | moving))
