"""Cox's (1972) model with Efron's (1977) ties: its fit, its risks, and proportional hazards."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._stats.results import Bools, Estimate, Floats, critical
from clinroc_jupyter._stats.significance import Significance, score_test
from clinroc_jupyter._stats.survival.partial_likelihood import PartialLikelihood, RiskSets

# No step moves two patients' log hazards further apart than the stride. That keeps Newton's method
# from leaping to where the likelihood is flat, and all the steps together within what exp can hold.
_STRIDE = 5
_MOST_STEPS = 100
_CONVERGED = 1e-8  # twice the gain in log-likelihood that the next step promises
_STILL_MOVING = 1e-4  # in log hazard ratios per SD
_REDUNDANT = 1e-10  # the share of a column's variance that earlier columns leave
_LARGEST_EXPONENT = 700

_BATCH = 49_152  # array elements

_METHOD = "grambsch-therneau"


@dataclass(frozen=True, eq=False)
class CoxFit:
    """Coefficients are per unit of each column.

    A column that is constant or follows from earlier ones has the coefficient 0. One whose
    likelihood is monotone, or whose outlier would need a hazard ratio beyond about exp(500), has
    the coefficient at which the fit stopped. The ``se`` of either is NaN.
    """

    coefficients: Floats
    se: Floats

    def hazard_ratio(self, column: int, level: float = 0.95) -> Estimate:
        """With Wald's interval; ``se`` is that of its logarithm. NaN without a finite estimate."""
        if math.isnan(se := self.se[column]):
            return Estimate(math.nan, level=level)
        margins = critical(level) * se * np.array([0, -1, 1])
        with np.errstate(over="ignore"):
            value, low, high = np.exp(self.coefficients[column] + margins)
        return Estimate(value, low, high, se, level, "wald")


def fit_cox(x: Floats, time: Floats, event: Bools) -> CoxFit:
    """Maximise the partial likelihood of ``x``, which is rows by columns and has no intercept."""
    zero = np.zeros(x.shape[1])
    if not event.any():
        return CoxFit(zero, np.full_like(zero, np.nan))
    coefficients, covariance, known = fit_to(RiskSets.of(time, event, np.ones(len(time))), x)
    return CoxFit(coefficients, np.where(known, np.sqrt(np.diag(covariance)), np.nan))


def fit_to(sets: RiskSets, x: Floats) -> tuple[Floats, Floats, Bools]:
    """The coefficients, the inverse of their information, and which have a finite estimate."""
    columns = sets.columns(x)
    columns -= columns.mean(axis=1, keepdims=True)
    scale = np.sqrt((columns**2).mean(axis=1))
    scale[scale == 0] = 1
    summit = maximise(sets, columns / scale[:, None], np.zeros(len(scale)))
    unknown = summit.redundant | (np.abs(summit.next_step) > _STILL_MOVING)
    return summit.coefficients / scale, summit.covariance / np.outer(scale, scale), ~unknown


@dataclass(frozen=True, eq=False)
class Hazard:
    """What a fitted model predicts. Its columns are centred, so that exp can hold their sum.

    ``cumulative`` is Efron's hazard by each of the ``times``, where every column is 0.
    """

    coefficients: Floats
    times: Floats
    cumulative: Floats

    @staticmethod
    def of(x: Floats, time: Floats, event: Bools, coefficients: Floats) -> "Hazard":
        """From the rows that the coefficients were fitted to. Needs an event."""
        return Hazard.over(RiskSets.of(time, event, np.ones(len(time))), x, coefficients)

    @staticmethod
    def over(sets: RiskSets, x: Floats, coefficients: Floats) -> "Hazard":
        rises = PartialLikelihood(sets, sets.columns(x), coefficients).baseline_hazard()
        return Hazard(coefficients, sets.times[::-1], rises[::-1].cumsum())

    def relative_hazard(self, x: Floats) -> Floats:
        return np.exp(np.minimum(x @ self.coefficients, _LARGEST_EXPONENT))

    def baseline(self, horizons: Sequence[float] | Floats) -> Floats:
        """The cumulative hazard by each horizon, events on it included."""
        return np.append(0, self.cumulative)[np.searchsorted(self.times, horizons, "right")]

    def risk(self, x: Floats, horizons: Sequence[float] | Floats) -> Floats:
        """Rows by horizons. Of a cause-specific hazard, that is not a patient's risk."""
        return self.risk_of(x @ self.coefficients, horizons)

    def risk_of(self, linear: Floats, horizons: Sequence[float] | Floats) -> Floats:
        """The same from linear predictors."""
        relative = np.exp(np.minimum(linear, _LARGEST_EXPONENT))
        with np.errstate(over="ignore"):
            return -np.expm1(-np.outer(relative, self.baseline(horizons)))


def _independent(information: Floats) -> Bools:
    """The columns that add information to those before them, by Gaussian elimination."""
    kept = np.zeros(len(information), bool)
    for column in range(len(kept)):
        pivot = information[column]
        if pivot[column] > _REDUNDANT:
            kept[column] = True
            information = information - np.outer(pivot, pivot) / pivot[column]
    return kept


@dataclass(frozen=True, eq=False)
class Summit:
    """Where Newton's method stopped.

    A coefficient that the ``next_step`` would still move, though the likelihood no longer rises,
    is the mark of a monotone one (Bryson and Johnson, 1981). A ``redundant`` column tells nothing
    about those at risk that earlier ones do not, and was not moved.
    """

    coefficients: Floats
    log_likelihood: float
    information: Floats
    covariance: Floats
    next_step: Floats
    redundant: Bools
    converged: bool


def maximise(sets: RiskSets, x: Floats, start: Floats) -> Summit:
    """Newton's method with step halving. ``x`` is standardised columns by the sets' rows."""
    coefficients, always = start, np.ones(len(sets.times))
    current, converged = PartialLikelihood(sets, x, coefficients), False
    information = current.information(always)
    kept, inverse = _independent(information / len(sets.step_time)), np.zeros_like(information)
    block = np.ix_(kept, kept)
    for taken in range(_MOST_STEPS + 1):
        spreads, axes = np.linalg.eigh(information[block])
        # Rounding can leave a flat direction with no information, or less than none.
        inverse[block] = (axes / np.maximum(spreads, 1e-16 * len(sets.step_time))) @ axes.T
        score = current.score(always)
        step = inverse @ score
        if converged or taken == _MOST_STEPS:
            break
        converged = bool(score @ step < _CONVERGED)
        step *= _STRIDE / max(np.ptp(step @ x), _STRIDE)
        floor = current.log_likelihood - 1e-12 * (1 + abs(current.log_likelihood))
        while (current := PartialLikelihood(sets, x, coefficients + step)).log_likelihood < floor:
            step /= 2
        coefficients, information = coefficients + step, current.information(always)
    return Summit(
        coefficients, current.log_likelihood, information, inverse, step, ~kept, converged
    )


def cumulative_incidence(
    event: Hazard, competing: Hazard, x: Floats, horizons: Sequence[float] | Floats
) -> Floats:
    """Rows by horizons, from two fits of the same columns (Benichou and Gail, 1990).

    At each event time, those still free of both events leave with probability 1 - exp(-hazard),
    shared between the causes as their hazards are. So the causes' risks never sum to more than 1,
    and without competing events this is ``event.risk``.
    """
    times = event.times[event.times <= max(horizons)]
    upto = np.array([event.baseline(times), competing.baseline(times)])
    before = np.array([fit.baseline(np.nextafter(times, -np.inf)) for fit in (event, competing)])
    rise, counted = upto - before, np.less_equal.outer(times, horizons).astype(float)
    relative = np.column_stack([event.relative_hazard(x), competing.relative_hazard(x)])
    risks, batch = np.empty((len(x), len(horizons))), _BATCH // (len(times) + 1) + 1
    for start in range(0, len(x), batch):
        hazards = relative[start : start + batch]
        with np.errstate(over="ignore"):
            either = np.clip(hazards @ rise, 1e-300, 1e300)
            share = np.minimum(hazards[:, :1] * rise[0] / either, 1)
            leaving = np.exp(-hazards @ before) * -np.expm1(-either)
        risks[start : start + batch] = (leaving * share) @ counted
    return np.minimum(risks, 1)


@dataclass(frozen=True)
class Proportionality:
    predictors: tuple[Significance, ...]
    overall: Significance


def proportional_hazards(
    x: Floats, time: Floats, event: Bools, coefficients: Floats, predictors: Sequence[Sequence[int]]
) -> Proportionality:
    """The score test of adding x · g(t) to the model (Grambsch and Therneau, 1994).

    g is 1 - Kaplan-Meier just before t, and the information is exact, as in R's ``cox.zph``.
    ``predictors`` lists the columns of each, and every coefficient has a finite estimate.
    """
    sets = RiskSets.of(time, event, np.ones(len(time)))
    likelihood = PartialLikelihood(sets, sets.columns(x), coefficients)
    g = _transformed_time(sets)
    mixed = likelihood.information(g)
    explained = mixed @ np.linalg.solve(likelihood.information(np.ones_like(g)), mixed)
    score, covariance = likelihood.score(g), likelihood.information(g**2) - explained
    each = (
        score_test(_METHOD, score[list(columns)], covariance[np.ix_(columns, columns)])
        for columns in predictors
    )
    return Proportionality(tuple(each), score_test(_METHOD, score, covariance))


def _transformed_time(sets: RiskSets) -> Floats:
    """g at each event time, centred on the events."""
    events, at_risk = np.bincount(sets.step_time), sets.copies.cumsum()[sets.last]
    survival = np.cumprod((1 - events / at_risk)[::-1])
    g = 1 - np.append(1, survival[:-1])[::-1]
    return g - np.average(g, weights=events)
