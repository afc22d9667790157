"""What a baseline table prints of a variable in each group, and the standardised difference."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from clinroc_jupyter._stats.counts import ratio
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.linearised import row_weights
from clinroc_jupyter._stats.results import Floats


@dataclass(frozen=True)
class Summary:
    """``n`` observations have a value, and ``missing`` lack one. What is undefined is NaN."""

    n: int
    missing: int
    mean: float = math.nan
    sd: float = math.nan
    median: float = math.nan
    q1: float = math.nan
    q3: float = math.nan


def summarise(values: Floats, design: Design) -> Summary:
    """The mean, the SD that divides by n - 1, and quartiles of Hyndman and Fan's (1996) type 7.

    Frequency weights give the values of repeated rows. Sampling weights are first scaled to sum
    to the number of rows, so that their unit does not matter.
    """
    weight = row_weights(design.weight, len(values))
    known = ~np.isnan(values) & (weight > 0)
    n, missing = design.size(known), design.size(np.isnan(values) & (weight > 0))
    if not n:
        return Summary(n, missing)
    values, weight = values[known], weight[known] * (n / weight[known].sum())
    q1, median, q3 = quantiles(values, weight, np.array([0.25, 0.5, 0.75])).tolist()
    # Measured from the median, a constant has an SD of exactly 0.
    shift = float(weight @ (values - median)) / n
    variance = weight @ (values - median - shift) ** 2 / (n - 1) if n > 1 else math.nan
    return Summary(n, missing, median + shift, math.sqrt(variance), median, q1, q3)


def quantiles(values: Floats, copies: Floats, shares: Floats) -> Floats:
    """Type 7 quantiles of values that each occur so many times."""
    order = np.argsort(values)
    upto = np.cumsum(copies[order])
    whole, part = np.divmod((upto[-1] - 1) * shares, 1)
    places = np.searchsorted(upto, np.array([whole + 1, whole + 2]) - 1e-7)
    below, above = values[order].take(places, mode="clip")
    return below + part * (above - below)


def smd_of_means(groups: Sequence[Summary]) -> float:
    """The unsigned difference over the root of the mean of the two variances (Austin, 2009).

    For more than two groups it is the mean over their pairs, as in R's tableone.
    """
    pairs = combinations([group for group in groups if group.n], 2)
    return _mean([_standardised(a.mean - b.mean, (a.sd**2 + b.sd**2) / 2) for a, b in pairs])


def smd_of_counts(counts: Floats) -> float:
    """Yang and Dalton's (2012) Mahalanobis distance; ``counts`` is groups by levels."""
    shares = [group / group.sum() for group in counts if group.any()]
    return _mean([_distance(a, b) for a, b in combinations(shares, 2)])


def _standardised(difference: float, variance: float) -> float:
    if difference == 0 and variance == 0:
        return 0.0
    return float(ratio(abs(difference), math.sqrt(variance)))


def _distance(a: Floats, b: Floats) -> float:
    if not (a * b).any():  # groups that share no level are infinitely far apart
        return math.inf
    covariance = (np.diag(a + b) - np.outer(a, a) - np.outer(b, b)) / 2
    return math.sqrt((a - b) @ np.linalg.pinv(covariance, 1e-12, hermitian=True) @ (a - b))


def _mean(values: list[float]) -> float:
    return sum(values) / len(values) if values else math.nan
