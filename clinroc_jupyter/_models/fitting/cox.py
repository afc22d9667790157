"""Cox's regression and Fine and Gray's as families, and the risks that a fitted one gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np

from clinroc_jupyter._models.fitting.families import RiskScale
from clinroc_jupyter._stats.regression.lasso import Loss, lasso_path
from clinroc_jupyter._stats.regression.logistic import DRIFT, Maximum, linear_predictor
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.survival import fine_gray
from clinroc_jupyter._stats.survival.concordance import Pairs
from clinroc_jupyter._stats.survival.cox import (
    CoxFit,
    Hazard,
    Proportionality,
    cumulative_incidence,
    fit_cox,
    maximise,
    proportional_hazards,
)
from clinroc_jupyter._stats.survival.followup import Followup
from clinroc_jupyter._stats.survival.many_fits import baselines, maximise_many
from clinroc_jupyter._stats.survival.partial_likelihood import RiskSets, breslow
from clinroc_jupyter.errors import RocError

SIGNIFICANT = 0.05  # for the test of proportional hazards

_NO_INFORMATION = 1e-10  # for each event
_BATCH = 65_536  # array elements

_Fields: TypeAlias = tuple[
    Floats, float, Floats, Floats, bool, bool
]  # of a ``Maximum``, for one fit


@dataclass(frozen=True, eq=False)
class Cox:
    """The ``Family`` of the event's own hazard, in which competing events are censored.

    Weights count copies of rows. A model's scores are a column for its linear predictor, and then
    one for the risk by each of the ``horizons``.
    """

    followup: Followup
    horizons: tuple[float, ...]

    intercept: ClassVar[bool] = False
    ratio: ClassVar[str] = "hazard_ratio"
    lingering: ClassVar[bool] = False

    def _sets(self, weight: Floats) -> RiskSets:
        return RiskSets.of(self.followup.time, self.followup.event, weight)

    def _loss(self, weight: Floats) -> Loss:
        return breslow(self.followup.time, self.followup.event, weight)

    def regression(self, x: Floats) -> CoxFit:
        """On columns that are no model's own, such as risk groups or a linear predictor."""
        return fit_cox(x, self.followup.time, self.followup.event)

    def fit(
        self, x: Floats, weight: Floats, free: Bools | None = None, start: Floats | None = None
    ) -> Maximum:
        rows, columns = x.shape[-2:]
        free = np.ones(columns, bool) if free is None else free
        start = np.zeros((1, columns)) if start is None else start
        fits = np.broadcast_shapes(
            (1,), x.shape[:-2], weight.shape[:-1], free.shape[:-1], start.shape[:-2]
        )
        x, weight = np.broadcast_to(x, (*fits, rows, columns)), np.atleast_2d(weight)
        weight = np.broadcast_to(weight, (*fits, rows))
        free = np.broadcast_to(free & (np.arange(columns) > 0), (*fits, columns))
        start = np.broadcast_to(start[..., 0, :], (*fits, columns))
        maxima = dict(self._in_batches(x, weight, free, start))
        each = (
            maxima.get(k) or _maximum(self._sets(weight[k]), x[k], free[k], start[k])
            for k in range(len(x))
        )
        return Maximum(*map(np.array, zip(*each, strict=True)))

    def _in_batches(
        self, x: Floats, weight: Floats, free: Bools, start: Floats
    ) -> Iterator[tuple[int, _Fields]]:
        """The fits that have a plain maximum, if there are several and they are small."""
        size = _BATCH // x[0].size
        for first in range(0, len(x), size) if min(size, len(x)) > 1 else ():
            part = slice(first, first + size)
            columns = x[part] if x.strides[0] else x[:1]
            fits = maximise_many(
                self.followup,
                columns,
                weight[part],
                free[part],
                start[part],
                lingering=self.lingering,
            )
            for k in np.flatnonzero(fits.settled).tolist():
                summit = fits.coefficients[k, None], fits.log_likelihood[k], fits.information[k]
                yield first + k, (*summit, np.zeros_like(summit[0]), False, True)

    def lasso(self, x: Floats, weight: Floats, penalties: Floats, *, rough: bool = False) -> Floats:
        return lasso_path(x, self._loss(weight), penalties, rough=rough)[:, :, None]

    def strongest(self, x: Floats, weight: Floats) -> float:
        residuals = self._loss(weight[None]).derivatives(np.zeros((1, len(x))), np.arange(1))[1]
        return float(np.abs(residuals @ x).max())

    def log_likelihood(self, linear: Floats, weight: Floats) -> Floats:
        if not weight[self.followup.event].any():
            return np.zeros(linear.shape[:-2])
        return self._sets(weight).log_likelihood(linear[..., 0, :])

    def influence(self, x: Floats, linear: Floats, weight: Floats) -> Floats:
        raise NotImplementedError("follow-up takes neither weights nor repeated rows")

    def risk_model(self, x: Floats, coefficients: Floats) -> "Hazards":
        columns, time, competing = x[:, 1:], self.followup.time, self.followup.competing
        event = Hazard.of(columns, time, self.followup.event, coefficients[0, 1:])
        if not competing.any():
            return Hazards(self.horizons, event, None)
        other = Hazard.of(columns, time, competing, fit_cox(columns, time, competing).coefficients)
        return Hazards(self.horizons, event, other)

    def metric(self, scores: Floats, weight: Floats) -> float:
        """Harrell's C."""
        return float(self.metrics(scores, weight[None])[0])

    def metrics(self, scores: Floats, weights: Floats) -> Floats:
        """The same for each line of weights."""
        return self._pairs.harrell(scores[:, 0], weights)

    @cached_property
    def _pairs(self) -> Pairs:
        return Pairs(self.followup.time, self.followup.event)

    def scores_of_refits(self, x: Floats, coefficients: Floats, copies: Ints) -> Floats:
        """Refits by rows by scores. Each refit has the baseline hazard of its own sample."""
        time, event, competing = self.followup.time, self.followup.event, self.followup.competing
        if competing.any() and not self.lingering:
            each = []
            for fitted, rows in zip(
                coefficients, map(np.arange(len(x)).repeat, copies), strict=True
            ):
                family = replace(self, followup=Followup(time[rows], event[rows], competing[rows]))
                each.append(family.risk_model(x[rows], fitted).scores(x))
            return np.array(each)
        linear = linear_predictor(x, coefficients[:, 0])
        shifted = linear - linear.max(axis=1, keepdims=True)
        hazards = baselines(
            self.followup, shifted, copies.astype(float), self.horizons, lingering=self.lingering
        )
        risks = -np.expm1(-np.exp(shifted)[..., None] * hazards[:, None])
        return np.concatenate([linear[..., None], risks], axis=-1)

    def column(self, horizon: float) -> int:
        """Where a model's scores have the risks by a horizon."""
        return 1 + self.horizons.index(horizon)

    def proportionality(self, x: Floats, coefficients: Floats, owner: Ints) -> Proportionality:
        """``owner`` has each column's predictor. The tests follow them in rising order."""
        time, event = self.followup.time, self.followup.event
        return proportional_hazards(x[:, 1:], time, event, coefficients[0, 1:], _columns(owner))


class FineGray(Cox):
    """The ``Family`` of the subdistribution hazard, whose risks are cumulative incidences.

    Its weighted likelihood is no true one, so its errors are a sandwich and its tests Wald's.
    """

    lingering: ClassVar[bool] = True

    def _sets(self, weight: Floats) -> RiskSets:
        return fine_gray.LingeringSets.after(self.followup, weight)

    def _loss(self, weight: Floats) -> Loss:
        lingering = self.followup.competing, fine_gray.uncensored(self.followup, weight)
        return breslow(self.followup.time, self.followup.event, weight, lingering)

    def regression(self, x: Floats) -> CoxFit:
        return fine_gray.fit_fine_gray(x, self.followup)

    def influence(self, x: Floats, linear: Floats, weight: Floats) -> Floats:
        parts = fine_gray.influence(self.followup, x[:, 1:], linear[0])
        return np.column_stack([np.zeros(len(x)), parts])

    def risk_model(self, x: Floats, coefficients: Floats) -> "Hazards":
        hazard = Hazard.over(self._sets(np.ones(len(x))), x[:, 1:], coefficients[0, 1:])
        return Hazards(self.horizons, hazard, None)

    def proportionality(self, x: Floats, coefficients: Floats, owner: Ints) -> Proportionality:
        slopes, predictors = coefficients[0, 1:], _columns(owner)
        return fine_gray.proportional_subhazards(x[:, 1:], self.followup, slopes, predictors)


TIMED_FAMILIES: dict[str, type[Cox]] = {"cox": Cox, "finegray": FineGray}


def _columns(owner: Ints) -> list[list[int]]:
    """Of each predictor, not counting the ones."""
    return [np.flatnonzero(owner[1:] == j).tolist() for j in np.unique(owner[1:])]


def _maximum(sets: RiskSets, x: Floats, free: Bools, start: Floats) -> _Fields:
    columns = sets.columns(x[:, free])
    summit = maximise(sets, columns, start[free])
    coefficients, step, information = np.zeros(len(free)), np.zeros(len(free)), np.eye(len(free))
    coefficients[free], step[free] = summit.coefficients, summit.next_step
    information[np.ix_(free, free)] = summit.information
    # A column may vary only among patients who left before the first event.
    flat = np.linalg.eigvalsh(information)[0] < _NO_INFORMATION * len(sets.step_time)
    diverges = bool(flat or np.ptp(summit.next_step @ columns) > DRIFT)
    value = summit.log_likelihood
    return coefficients[None], value, information, step[None], diverges, summit.converged


@dataclass(frozen=True, eq=False)
class Hazards:
    """Cox's ``RiskModel``: of the ``event``, and of any ``competing`` ones in the same columns."""

    horizons: tuple[float, ...]
    event: Hazard
    competing: Hazard | None

    def scores(self, x: Floats) -> Floats:
        """For any rows. ``x`` begins with its column of ones."""
        columns, horizons = x[:, 1:], self.horizons
        linear = linear_predictor(x, np.append(0, self.event.coefficients)[None])[0]
        if self.competing is None:
            return np.column_stack([linear, self.event.risk_of(linear, horizons)])
        # Rounding in a product of matrices depends on a row's place, and would untie equal rows.
        distinct, place = np.unique(columns, axis=0, return_inverse=True)
        risks = cumulative_incidence(self.event, self.competing, distinct, horizons)
        return np.column_stack([linear, risks[place.ravel()]])

    @property
    def scales(self) -> tuple[RiskScale, ...]:
        """There are none with competing events: a risk then depends on two linear predictors."""
        if self.competing is not None:
            return ()
        return tuple(map(RiskScale, self.horizons, self.event.baseline(self.horizons).tolist()))

    @property
    def typical(self) -> RiskScale:
        """At the middle one of the times of events."""
        middle = len(self.event.times) // 2
        return RiskScale(float(self.event.times[middle]), float(self.event.cumulative[middle]))


def check_followup(name: str, time: Floats, event: Bools, horizons: Sequence[float]) -> None:
    """A model knows nothing of the time before its first event, or after its last patient."""
    if (events := int(event.sum())) < 2:
        raise RocError("too_few_events", name=name, events=events)
    first, last = float(time[event].min()), float(time.max())
    for horizon in horizons:
        if not first <= horizon < last:
            about = {"name": name, "horizon": horizon, "first": first, "last": last}
            raise RocError("horizon_outside_training", option="horizons", **about)
