"""Tests between independent groups, from their summaries or counts. None is continuity-corrected.

A table of counts is groups by levels. Groups and levels that nobody has are passed over.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import fdtrc, gammaln

from clinroc_jupyter._stats.groups.summaries import Summary
from clinroc_jupyter._stats.results import Floats, Ints, tail
from clinroc_jupyter._stats.significance import Significance, chi_square

_MOST_FOR_SHAPIRO = 5000

DRAWS = 100_000
_BATCHES = 50
_ROUNDING = 1e-7  # tables this close in ease are equally probable
# About a second's work.
_MOST_HALF_TABLES = 20_000_000
_MOST_SPLITS = 5000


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


# Fisher's exact test, for a table of any size (Freeman and Halton, 1951).
#
# Given its margins, a table's probability is proportional to one over the product of its cells'
# factorials. The logarithm of that is its "ease" here.
def fisher(counts: Floats, seed: int = 0) -> Significance:
    """The total probability of the tables that are no more probable than this one.

    Where they are too many to list, the method is ``fisher-monte-carlo``, from ``DRAWS`` seeded
    tables (Patefield, 1981). The test has no statistic.
    """
    table = occupied(counts).astype(np.int64)
    if min(table.shape) < 2:
        return Significance("fisher")
    if table.shape == (2, 2):
        from scipy.stats import fisher_exact

        return Significance("fisher", p_value=fisher_exact(table).pvalue)
    rows, columns = sorted((np.sort(table.sum(axis=1)), np.sort(table.sum(axis=0))), key=len)
    limit = float(-gammaln(table + 1).sum()) + _ROUNDING
    # Dealt left, right, right, left from the largest, the columns make two halves of like size.
    on_left = np.isin(np.arange(len(columns))[::-1] % 4, (0, 3))
    left, right = columns[on_left], columns[~on_left]
    halves = sum(math.prod(_ways(total, rows) for total in half) for half in (left, right))
    if halves <= _MOST_HALF_TABLES and _ways(left.sum(), rows) <= _MOST_SPLITS:
        return Significance("fisher", p_value=_exact(rows, left, right, limit))
    return Significance("fisher-monte-carlo", p_value=_simulated(rows, columns, limit, seed))


def _ways(total: int, rows: Ints) -> int:
    """At most how many ways there are to spread a column's total over ascending rows."""
    return math.prod(int(min(row, total)) + 1 for row in rows[:-1])


def _exact(rows: Ints, left: Ints, right: Ints, limit: float) -> float:
    """Once the rows' totals are split between the halves, any left half fits any right half."""
    log_factorial = gammaln(np.arange(rows.sum() + 1) + 1)
    scale = log_factorial[np.concatenate([rows, left, right])].sum() - log_factorial[-1]
    p_value = 0.0
    for rest in _fill(rows[:, None], int(left.sum()))[1].T:
        fewer, more = sorted(
            (_eases(rows - rest, left, log_factorial), _eases(rest, right, log_factorial)), key=len
        )
        fewer.sort()
        upto = np.append(0, np.cumsum(np.exp(fewer - fewer[-1])))
        partners = upto[np.searchsorted(fewer, limit - more, "right")]
        p_value += np.exp(more + (fewer[-1] + scale)) @ partners
    return p_value


def _eases(rows: Ints, columns: Ints, log_factorial: Floats) -> Floats:
    """The ease of every table with these margins."""
    room, ease = rows[:, None], np.zeros(1)
    for total in columns[:-1]:
        origin, rest = _fill(room, total)
        ease = ease[origin] - log_factorial[room.take(origin, axis=1) - rest].sum(axis=0)
        room = rest
    return ease - log_factorial[room].sum(axis=0)


def _fill(room: Ints, total: int) -> tuple[Ints, Ints]:
    """Every way to add a column to unfinished tables: which table, and the room then left.

    ``room`` is rows by tables, and holds what each row still lacks of its total.
    """
    origin, unplaced = np.arange(room.shape[1]), np.full(room.shape[1], total)
    for row in range(len(room) - 1):
        least = np.maximum(unplaced - room[row + 1 :].sum(axis=0), 0)
        choices = np.minimum(room[row], unplaced) - least + 1
        cell = np.arange(choices.sum()) + np.repeat(least + choices - choices.cumsum(), choices)
        origin, room = np.repeat(origin, choices), np.repeat(room, choices, axis=1)
        unplaced = np.repeat(unplaced, choices) - cell
        room[row] -= cell
    room[-1] -= unplaced
    return origin, room


def _simulated(rows: Ints, columns: Ints, limit: float, seed: int) -> float:
    from scipy.stats import random_table

    tables = random_table(rows, columns, seed=np.random.default_rng(seed))
    batches = (tables.rvs(DRAWS // _BATCHES) for _ in range(_BATCHES))
    as_rare = sum(np.sum(-gammaln(batch + 1).sum(axis=(1, 2)) <= limit) for batch in batches)
    return float((as_rare + 1) / (DRAWS + 1))
