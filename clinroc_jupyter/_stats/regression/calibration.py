"""Whether predicted probabilities match observed frequencies (Van Calster et al. 2016).

``weight`` holds counts of patients when ``frequency`` is set, and sampling weights otherwise.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.fourfold import wilson
from clinroc_jupyter._stats.groups.summaries import quantiles
from clinroc_jupyter._stats.linearised import needs_sandwich, sandwich
from clinroc_jupyter._stats.regression.logistic import fit_logistic, inverse
from clinroc_jupyter._stats.results import Bools, Estimate, Floats, Ints, tail, wald
from clinroc_jupyter._stats.significance import Significance, chi_square

_MOST_BINS = 10
_LEAST_IN_BIN = 10

_SPAN = 2 / 3
_STEP = 0.01


@dataclass(frozen=True)
class Calibration:
    """How well probabilities match what happened.

    Perfect calibration has slope 1, intercept (calibration-in-the-large) 0 and an observed to
    expected ratio of 1. ``ici``, ``e90`` and ``emax`` are the mean, 90th percentile and largest
    distance of the smooth calibration curve from the diagonal.
    """

    brier: Estimate
    slope: Estimate
    intercept: Estimate
    oe_ratio: Estimate
    ici: float
    e90: float
    emax: float
    spiegelhalter_p: float

    def __repr__(self) -> str:
        return (
            f"Brier score      {self.brier!r}\n"
            f"Slope            {self.slope!r}\n"
            f"Intercept        {self.intercept!r}\n"
            f"O/E ratio        {self.oe_ratio!r}\n"
            f"ICI, E90, Emax   {self.ici:.3f}, {self.e90:.3f}, {self.emax:.3f}\n"
            f"Spiegelhalter    p = {self.spiegelhalter_p:.3g}"
        )


@dataclass(frozen=True)
class Smooth:
    """The smooth calibration curve, and its distances from the diagonal."""

    x: Floats
    y: Floats
    ici: float
    e90: float
    emax: float


@dataclass(frozen=True)
class Bins:
    """Groups of similar predictions: their means, the interval of the observed one, their rows."""

    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats
    size: Ints


def slope_and_intercept(
    p: Floats,
    case: Bools,
    weight: Floats | None,
    patient: Ints | None,
    level: float,
    *,
    frequency: bool,
) -> tuple[Estimate, Estimate]:
    """Cox's (1958) logistic regression of the outcome on logit(p), with Wald intervals.

    The intercept is fitted with the slope fixed at 1. The slope is undefined when the predictions
    of cases and controls do not overlap, or are all equal. See ``log_odds`` for p of 0 or 1.
    """
    robust = needs_sandwich(weight, patient, frequency=frequency)
    weights = _counts(weight, len(p), frequency=frequency)
    odds, ones = log_odds(p), np.ones(len(p))
    cases, controls = odds[case & (weights > 0)], odds[~case & (weights > 0)]
    undefined = Estimate(math.nan, level=level)
    if not len(cases) or not len(controls):
        return undefined, undefined

    df = Design(weight, frequency, patient).freedom(case) if robust else math.inf

    def first_coefficient(x: Floats, offset: Floats, scale: float) -> Estimate:
        fit = fit_logistic(x, case, weights, offset=offset)
        beta, covariance = fit.coefficients.ravel(), inverse(fit.information[0])
        fitted = expit(x @ beta + offset)
        if robust:
            covariance = sandwich((x * (weights * (case - fitted))[:, None]) @ covariance, patient)
        se = math.sqrt(covariance[0, 0])
        return wald(beta[0] / scale, se / scale, level, "robust-wald" if robust else "wald", df)

    intercept = first_coefficient(ones[:, None], odds, 1)
    if cases.min() >= controls.max() or controls.min() >= cases.max() or odds.std() < 1e-12:
        return undefined, intercept
    standard = np.column_stack([(odds - odds.mean()) / odds.std(), ones])
    return first_coefficient(standard, 0 * ones, odds.std()), intercept


@dataclass(frozen=True)
class Update:
    """Updated log odds are ``intercept + slope * logit(p)``. ``brier`` is in the same rows."""

    intercept: float
    slope: float
    brier: float


def updates(p: Floats, case: Bools, weight: Floats | None) -> dict[str, Update]:
    """None, in the large, and with a slope (Steyerberg et al., 2004), by maximum likelihood."""
    weights, odds = _counts(weight, len(p), frequency=False), log_odds(p)
    slope, shift = slope_and_intercept(p, case, weights, None, 0.95, frequency=True)

    def update(intercept: float, factor: float, risks: Floats) -> Update:
        return Update(intercept, factor, float(np.average((case - risks) ** 2, weights=weights)))

    intercept, scaled = math.nan, slope.value * odds
    if math.isfinite(slope.value):
        fit = fit_logistic(np.ones((len(p), 1)), case, weights, offset=scaled)
        intercept = float(fit.coefficients.item())
    return {
        "none": update(0.0, 1.0, p),
        "intercept": update(float(shift.value), 1.0, expit(shift.value + odds)),
        "slope": update(intercept, float(slope.value), expit(intercept + scaled)),
    }


def log_odds(p: Floats) -> Floats:
    """logit(p). An exact 0 or 1 is taken as rounded, and stays in the analysis.

    It moves inwards by half the distance of the nearest other prediction from 0 or 1, and by 0.005
    at most. Leaving it out would hide the worst error that a model can make.
    """
    certain = (p == 0) | (p == 1)
    if not certain.any():
        return logit(p)
    edge = max(np.minimum(p, 1 - p)[~certain].min(initial=0.01) / 2, 1e-15)
    return logit(np.clip(p, edge, 1 - edge))


def smooth(p: Floats, case: Bools, weight: Floats | None, *, frequency: bool = False) -> Smooth:
    """The lowess curve, with the ICI, E90 and Emax of Austin and Steyerberg (2019)."""
    weights = _counts(weight, len(p), frequency=frequency)
    kept = weights > 0
    distinct, position = np.unique(p[kept], return_inverse=True)
    count = np.bincount(position, weights[kept]).astype(np.float64)
    x, y = lowess(distinct, np.bincount(position, (weights * case)[kept]) / count, count)
    error = np.abs(np.interp(distinct, x, y) - distinct)
    ici = float(np.average(error, weights=count))
    (e90,) = quantiles(error, count, np.array([0.9]))
    return Smooth(x, np.clip(y, 0, 1), ici, float(e90), float(error.max()))


def spiegelhalter(
    p: Floats,
    case: Bools,
    weight: Floats | None,
    patient: Ints | None = None,
    *,
    frequency: bool = False,
) -> float:
    """The p-value of Spiegelhalter's (1986) test: is the Brier score what calibration implies?

    A sandwich variance is too small in few patients when none of them happened to be a surprise,
    so it is then at least what calibration implies, times the design effect of repeated rows.
    """
    weights = _counts(weight, len(p), frequency=frequency)
    excess = weights * (case - p) * (1 - 2 * p)
    implied = (1 - 2 * p) ** 2 * p * (1 - p)
    if needs_sandwich(weight, patient, frequency=frequency):
        variance = sandwich(excess[:, None], patient).item()
        if excess.any() and math.isfinite(Design(weight, frequency, patient).freedom(case)):
            variance *= max(1, float(weights**2 @ implied / (excess @ excess)))
    else:
        variance = float(weights @ implied)
    return tail(excess.sum() / math.sqrt(variance)) if variance > 0 else math.nan


def hosmer_lemeshow(p: Floats, case: Bools) -> Significance:
    """Hosmer and Lemeshow's (1980) test of a model on the rows that it was fitted to.

    The groups end at the distinct deciles of risk, so that tied risks give fewer than ten.
    """
    edges = np.unique(np.quantile(p, np.arange(_MOST_BINS + 1) / _MOST_BINS))
    group = np.unique(np.searchsorted(edges[1:], p), return_inverse=True)[1]
    cases, controls = np.bincount(group, p), np.bincount(group, 1 - p)
    excess, variance = np.bincount(group, case) - cases, cases * controls / (cases + controls)
    statistic = np.sum(excess[variance > 0] ** 2 / variance[variance > 0])
    return chi_square("hosmer-lemeshow", float(statistic), len(excess) - 2)


def bins(
    p: Floats,
    case: Bools,
    weight: Floats | None,
    level: float,
    patient: Ints | None = None,
    *,
    frequency: bool,
) -> Bins:
    """Up to ten groups of equal weight, of about ten rows or more. Equal predictions stay together.

    The intervals are Wilson's. With sampling weights or several rows a patient they use Kish's
    effective number of patients, which errs on the wide side.
    """
    weights = _counts(weight, len(p), frequency=frequency)
    kept = weights > 0
    p, case, weights = p[kept], case[kept], weights[kept]
    position = np.unique(p, return_inverse=True)[1]
    count = np.bincount(position, weights)
    groups = np.clip(round(count.sum()) // _LEAST_IN_BIN, 2, _MOST_BINS)
    middle = (np.cumsum(count) - count / 2) / count.sum()
    group = np.unique(np.floor(groups * middle + 1e-9), return_inverse=True)[1][position]
    total = np.bincount(group, weights)
    observed = np.bincount(group, weights * case) / total
    effective = total.astype(np.float64)
    if needs_sandwich(weight, patient, frequency=frequency):
        unit = np.arange(len(p)) if patient is None else patient[kept]
        cells, cell = np.unique(unit * _MOST_BINS + group, return_inverse=True)
        effective = total**2 / np.bincount(cells % _MOST_BINS, np.bincount(cell, weights) ** 2)
    low, high = np.transpose(
        [wilson(*bin_counts, level) for bin_counts in zip(observed, effective, strict=True)]
    )
    return Bins(
        predicted=np.bincount(group, weights * p) / total,
        observed=observed,
        low=np.clip(low, 0, observed),
        high=np.clip(high, observed, 1),
        size=np.rint(total if frequency else np.bincount(group)).astype(np.int64),
    )


def _counts(weight: Floats | None, rows: int, *, frequency: bool) -> Floats:
    """The patients that each row stands for. Sampling weights have no scale, so they average 1."""
    if weight is None:
        return np.ones(rows)
    return np.asarray(weight if frequency else weight / weight.mean(), dtype=np.float64)


# Cleveland's (1979) locally weighted line, without the robustness iterations.
def lowess(x: Floats, y: Floats, count: Floats) -> tuple[Floats, Floats]:
    """The corners of the curve that R's ``lowess(x, y, iter=0)`` draws.

    ``x`` is distinct and ascending, and ``y`` is the mean of the ``count`` rows there; statsmodels'
    lowess takes no counts. Lines are fitted a hundredth of the range apart at most, and joined.
    """
    width = x[-1] - x[0]
    corners = [0]
    while corners[-1] < len(x) - 1:
        reached = int(np.searchsorted(x, x[corners[-1]] + _STEP * width, side="right")) - 1
        corners.append(max(reached, corners[-1] + 1))
    total = count.sum()
    neighbours = min(max(np.floor(_SPAN * total + 1e-7), 2), total)
    # The tightest run of rows that starts at each x and holds enough neighbours.
    below = np.concatenate([[0], np.cumsum(count)])
    last = np.searchsorted(below[1:], below[:-1] + neighbours * (1 - 1e-12))
    starts, ends = x[last < len(x)], x[last[last < len(x)]]
    fitted = [
        _local_line(x - at, y, count, np.maximum(at - starts, ends - at).min(), width)
        for at in x[corners]
    ]
    return x[corners], np.array(fitted)


def _local_line(offset: Floats, y: Floats, count: Floats, radius: float, width: float) -> float:
    """The height at offset 0 of the line fitted with tricube weights."""
    near = slice(
        np.searchsorted(offset, -0.999 * radius), np.searchsorted(offset, 0.999 * radius, "right")
    )
    offset, y = offset[near], y[near]
    distance = np.abs(offset) / (radius or 1)
    remainder = np.where(distance <= 0.001, 1, 1 - distance * distance * distance)
    weight = count[near] * remainder * remainder * remainder
    weight /= weight.sum()
    centre = weight @ offset
    spread = weight @ (offset - centre) ** 2
    if np.sqrt(spread) <= 0.001 * width:  # too close together to show a slope
        return float(weight @ y)
    return float(weight @ (y * (1 - centre * (offset - centre) / spread)))
