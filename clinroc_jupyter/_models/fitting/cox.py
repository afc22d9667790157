"""Cox's regression as a family, and the risks that a fitted one gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from clinroc_jupyter._models.fitting.families import RiskScale
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.regression.lasso import lasso_path
from clinroc_jupyter._stats.regression.logistic import DRIFT, Maximum
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.survival.concordance import harrell
from clinroc_jupyter._stats.survival.cox import (
    Hazard,
    Proportionality,
    cumulative_incidence,
    fit_cox,
    maximise,
    proportional_hazards,
)
from clinroc_jupyter._stats.survival.followup import Followup
from clinroc_jupyter._stats.survival.partial_likelihood import RiskSets, breslow
from clinroc_jupyter.errors import RocError

SIGNIFICANT = 0.05  # for the test of proportional hazards

_NO_INFORMATION = 1e-10  # for each event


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

    def _sets(self, weight: Floats) -> RiskSets:
        return RiskSets.of(self.followup.time, self.followup.event, weight)

    def fit(
        self, x: Floats, weight: Floats, free: Bools | None = None, start: Floats | None = None
    ) -> Maximum:
        rows, columns = x.shape[-2:]
        free = np.ones(columns, bool) if free is None else free
        start = np.zeros((1, columns)) if start is None else start
        fits = np.broadcast_shapes(
            (1,), x.shape[:-2], weight.shape[:-1], free.shape[:-1], start.shape[:-2]
        )
        shared = self._sets(weight) if weight.ndim == 1 else None
        each = zip(
            np.broadcast_to(x, (*fits, rows, columns)),
            np.broadcast_to(weight, (*fits, rows)),
            np.broadcast_to(free & (np.arange(columns) > 0), (*fits, columns)),
            np.broadcast_to(start[..., 0, :], (*fits, columns)),
            strict=True,
        )
        maxima = [
            _maximum(shared or self._sets(w), columns_of_fit, *rest)
            for columns_of_fit, w, *rest in each
        ]
        return Maximum(*map(np.array, zip(*maxima, strict=True)))

    def lasso(self, x: Floats, weight: Floats, penalties: Floats) -> Floats:
        derivatives = breslow(self.followup.time, self.followup.event, weight)
        path = lasso_path(x, derivatives, len(weight), penalties)
        path[..., 0] = 0  # the likelihood is the same whatever is added to every row
        return path[:, :, None]

    def strongest(self, x: Floats, weight: Floats) -> float:
        derivatives = breslow(self.followup.time, self.followup.event, weight[None])
        return float(np.abs(derivatives(np.zeros((1, len(x))))[1] @ x).max())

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
        design = Design(weight, frequency=True)
        return harrell(scores[:, 0], self.followup.time, self.followup.event, design).value

    def column(self, horizon: float) -> int:
        """Where a model's scores have the risks by a horizon."""
        return 1 + self.horizons.index(horizon)

    def proportionality(self, x: Floats, coefficients: Floats, owner: Ints) -> Proportionality:
        """``owner`` has each column's predictor. The tests follow them in rising order."""
        time, event = self.followup.time, self.followup.event
        predictors = [np.flatnonzero(owner[1:] == j).tolist() for j in np.unique(owner[1:])]
        return proportional_hazards(x[:, 1:], time, event, coefficients[0, 1:], predictors)


def _maximum(
    sets: RiskSets, x: Floats, free: Bools, start: Floats
) -> tuple[Floats, float, Floats, Floats, bool, bool]:
    """The fields of a ``Maximum``, for one fit."""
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
        # Rounding in a product of matrices depends on a row's place, and would untie equal rows.
        distinct, place = np.unique(columns, axis=0, return_inverse=True)
        if self.competing is None:
            risks = self.event.risk(distinct, horizons)
        else:
            risks = cumulative_incidence(self.event, self.competing, distinct, horizons)
        return np.column_stack([distinct @ self.event.coefficients, risks])[place.ravel()]

    @property
    def scales(self) -> tuple[RiskScale, ...]:
        """There are none with competing events: a risk then depends on two linear predictors."""
        if self.competing is not None:
            return ()
        return tuple(map(RiskScale, self.horizons, self.event.baseline(self.horizons).tolist()))


def check_followup(name: str, time: Floats, event: Bools, horizons: Sequence[float]) -> None:
    """A model knows nothing of the time before its first event, or after its last patient."""
    if (events := int(event.sum())) < 2:
        raise RocError("too_few_events", name=name, events=events)
    first, last = float(time[event].min()), float(time.max())
    for horizon in horizons:
        if not first <= horizon < last:
            about = {"name": name, "horizon": horizon, "first": first, "last": last}
            raise RocError("horizon_outside_training", option="horizons", **about)
