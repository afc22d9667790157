"""One variable of a baseline table: which summary and which test it gets.

``group`` numbers each row's column of the table from 0; a negative number leaves the row out.
The tests assume independent patients, so with sampling weights or repeated rows there is none.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from clinroc_jupyter._stats.counts import ratio, totals
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.groups import group_tests
from clinroc_jupyter._stats.groups.group_tests import fisher
from clinroc_jupyter._stats.groups.summaries import Summary, smd_of_counts, smd_of_means, summarise
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._stats.significance import Significance

_NORMAL_FROM_P = 0.05
_LEAST_EXPECTED = 5


@dataclass(frozen=True)
class DescribedNumbers:
    groups: tuple[Summary, ...]
    shown_as: Literal["mean", "median"]
    test: Significance | None
    smd: float


@dataclass(frozen=True, eq=False)
class DescribedLevels:
    """``counts`` (of observations) and ``shares`` (of their weight) are groups by levels."""

    counts: Ints
    shares: Floats
    missing: Ints
    test: Significance | None
    smd: float


def describe_numbers(
    values: Floats,
    group: Ints,
    groups: int,
    design: Design,
    *,
    shown_as: Literal["mean", "median"] | None = None,
    seed: int = 0,
) -> DescribedNumbers:
    """Means with Welch's test if every group passes Shapiro-Wilk's, else medians with a rank test.

    NaN is missing. A group too small or too uniform for Shapiro-Wilk's test does not pass it.
    """
    summaries = tuple(summarise(values[group == k], design.take(group == k)) for k in range(groups))
    known = ~np.isnan(values)
    distinct, level = np.unique(np.where(known, values, np.inf), return_inverse=True)
    counts = _table(level, len(distinct), np.where(known, group, -1), groups, _copies(design))
    if shown_as is None:
        normal = all(
            group_tests.shapiro_wilk(distinct, copies, seed).p_value >= _NORMAL_FROM_P
            for copies in counts
            if copies.any()
        )
        shown_as = "mean" if normal else "median"
    test = None
    if design.simple:
        test = group_tests.welch(summaries) if shown_as == "mean" else group_tests.rank_test(counts)
    return DescribedNumbers(summaries, shown_as, test, smd_of_means(summaries))


def describe_levels(
    level: Ints,
    levels: int,
    group: Ints,
    groups: int,
    design: Design,
    *,
    ordered: bool = False,
    seed: int = 0,
) -> DescribedLevels:
    """Counts with Pearson's test, or Fisher's if an expected count is under 5 (Cochran, 1954).

    A negative level is missing. ``ordered`` levels are grades, and get the rank test.
    """
    slot = np.where(level < 0, levels, level)
    observed = _table(slot, levels + 1, group, groups, _copies(design))
    counts, missing = observed[:, :-1], observed[:, -1]
    weighted = _table(slot, levels + 1, group, groups, design.weight)[:, :-1]
    test = None
    if design.simple:
        test = group_tests.rank_test(counts) if ordered else _test_of_counts(counts, seed)
    shares = ratio(weighted, weighted.sum(axis=1, keepdims=True))
    return DescribedLevels(
        counts.astype(np.int64), shares, missing.astype(np.int64), test, smd_of_counts(weighted)
    )


def _test_of_counts(counts: Floats, seed: int) -> Significance:
    counts = group_tests.occupied(counts)
    if np.any(group_tests.expected_counts(counts) < _LEAST_EXPECTED):
        return fisher(counts, seed)
    return group_tests.pearson(counts)


def _copies(design: Design) -> Floats | None:
    """How many observations each row is."""
    return design.weight if design.weight is None or design.frequency else np.sign(design.weight)


def _table(level: Ints, levels: int, group: Ints, groups: int, weight: Floats | None) -> Floats:
    slot = np.where(group < 0, groups, group).astype(np.int64) * levels + level
    return totals(slot, weight, (groups + 1) * levels).reshape(groups + 1, levels)[:-1]
