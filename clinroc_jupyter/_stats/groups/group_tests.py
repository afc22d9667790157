"""Tests between independent groups, from their summaries or counts. None is continuity-corrected.

A table of counts is groups by levels. Groups and levels that nobody has are passed over.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import fdtrc

from clinroc_jupyter._stats.groups.summaries import Summary
from clinroc_jupyter._stats.results import Floats, tail
from clinroc_jupyter._stats.significance import Significance, chi_square

_MOST_FOR_SHAPIRO = 5000


def shapiro_wilk(values: Floats, copies: Floats, seed: int = 0) -> Significance:
    """Shapiro and Wilk (1965), for ascending distinct values that each occur so many times.

    Royston's (1995) P value holds up to 5,000 observations; of more, a seeded sample is tested.
    """
    from scipy.stats import shapiro

    drawn = copies.astype(np.int64)
    if drawn.sum() > _MOST_FOR_SHAPIRO:
        drawn = np.random.default_rng(seed).multivariate_hypergeometric(drawn, _MOST_FOR_SHAPIRO)
    if drawn.sum() < 3 or np.count_nonzero(drawn) < 2:
        return Significance("shapiro-wilk")
    return Significance("shapiro-wilk", *shapiro(np.repeat(values, drawn)))


def welch(groups: Sequence[Summary]) -> Significance:
    """Welch's t (1947) of the first group against the second, or his F (1951) for more groups."""
    groups = [group for group in groups if group.n]
    n, mean, sd = np.array([(group.n, group.mean, group.sd) for group in groups]).reshape(-1, 3).T
    if len(groups) > 2:
        return _welch_anova(n, mean, sd**2 / n)
    error = sd**2 / n
    if len(groups) < 2 or not error.sum() > 0:
        return Significance("welch-t")
    t = (mean[0] - mean[1]) / math.sqrt(error.sum())
    df = error.sum() ** 2 / np.sum(error**2 / (n - 1))
    return Significance("welch-t", t, tail(t, df=df), df)


def _welch_anova(n: Floats, mean: Floats, error: Floats) -> Significance:
    if not np.all(error > 0):
        return Significance("welch-anova")
    k, precision = len(n), 1 / error
    share = precision / precision.sum()
    between = precision @ (mean - share @ mean) ** 2 / (k - 1)
    imbalance = np.sum((1 - share) ** 2 / (n - 1)) / (k**2 - 1)
    f, df = between / (1 + 2 * (k - 2) * imbalance), 1 / (3 * imbalance)
    return Significance("welch-anova", f, fdtrc(k - 1, df, f), k - 1, df)


def rank_test(counts: Floats) -> Significance:
    """Mann and Whitney's (1947) test as z, or Kruskal and Wallis's (1952) H for more groups.

    Levels ascend, and both tests allow for ties. z is positive if the first group lies higher.
    """
    counts = occupied(counts)
    method = "kruskal-wallis" if len(counts) > 2 else "mann-whitney"
    if min(counts.shape) < 2:
        return Significance(method)
    sizes, tied, n = counts.sum(axis=1), counts.sum(axis=0), counts.sum()
    centred_rank = np.cumsum(tied) - tied / 2 - n / 2
    sums, variance = counts @ centred_rank, tied @ centred_rank**2 / (n - 1)
    h = float(np.sum(sums**2 / sizes) / variance)
    if len(counts) > 2:
        return chi_square(method, h, len(counts) - 1)
    z = math.copysign(math.sqrt(h), sums[0])
    return Significance(method, z, tail(z))


def pearson(counts: Floats) -> Significance:
    """Pearson's (1900) chi-square test of independence."""
    counts = occupied(counts)
    if min(counts.shape) < 2:
        return Significance("pearson")
    expected = expected_counts(counts)
    statistic = float(np.sum((counts - expected) ** 2 / expected))
    return chi_square("pearson", statistic, (counts.shape[0] - 1) * (counts.shape[1] - 1))


def expected_counts(counts: Floats) -> Floats:
    return np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()


def occupied(counts: Floats) -> Floats:
    """The table without its empty groups and levels."""
    return counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]
