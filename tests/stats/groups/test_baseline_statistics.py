"""Baseline summaries and tests against SciPy, listed tables and repeated rows."""

import math
from dataclasses import astuple
from itertools import product

import numpy as np
import pytest
from scipy import stats

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.groups import group_tests
from clinroc_jupyter._stats.groups.baseline import describe_levels, describe_numbers
from clinroc_jupyter._stats.groups.summaries import smd_of_counts, summarise

NAN = math.nan
RNG = np.random.default_rng(1)
GROUP, COPIES, LEVEL = RNG.integers(-1, 3, 90), RNG.integers(0, 4, 90), RNG.integers(-1, 3, 90)
VALUES = np.where(RNG.random(90) < 0.1, NAN, RNG.normal(GROUP, 1).round(1))


def same(expected):
    return pytest.approx(expected, rel=1e-9, nan_ok=True)


def numbers(*groups, **options):
    group = np.repeat(np.arange(len(groups)), [len(own) for own in groups])
    return describe_numbers(np.concatenate(groups) * 1.0, group, len(groups), Design(), **options)


def levels(table, **options):
    table = np.array(table)
    group, level = (np.repeat(index.ravel(), table.ravel()) for index in np.indices(table.shape))
    return describe_levels(level, table.shape[1], group, len(table), Design(), **options)


def test_a_summary_is_numpys():
    known = VALUES[~np.isnan(VALUES)]
    expected = known.mean(), known.std(ddof=1), *np.quantile(known, [0.5, 0.25, 0.75])
    assert astuple(summarise(VALUES, Design())) == same((len(known), 90 - len(known), *expected))


@pytest.mark.parametrize("shown_as", [None, "mean", "median"])
def test_frequency_weights_are_repeated_rows(shown_as):
    values, level, group = (np.repeat(part, COPIES) for part in (VALUES, LEVEL, GROUP))
    design = Design(COPIES * 1.0, frequency=True)
    found = describe_numbers(VALUES, GROUP, 3, design, shown_as=shown_as)
    expected = describe_numbers(values, group, 3, Design(), shown_as=shown_as)
    for a, b in zip((*found.groups, found.test), (*expected.groups, expected.test), strict=True):
        assert astuple(a)[1:] == same(astuple(b)[1:])
    assert [own.n for own in found.groups] == [own.n for own in expected.groups]
    found = describe_levels(LEVEL, 3, GROUP, 3, design)
    np.testing.assert_equal(astuple(found), astuple(describe_levels(level, 3, group, 3, Design())))


def test_sampling_weights_have_no_unit_and_no_test():
    values, weight = np.array([1.0, 2, 4, 8]), np.array([1.0, 1, 1, 5])
    small, large = (summarise(values, Design(unit * weight)) for unit in (0.003, 700))
    assert astuple(small) == same(astuple(large))
    assert (small.n, small.mean, small.median) == same((4, 47 / 8, 8))
    assert small.sd**2 == same(np.cov(values, aweights=weight, ddof=0) * 4 / 3)
    equal = summarise(VALUES, Design(np.full(90, 0.1)))
    assert astuple(equal) == same(astuple(summarise(VALUES, Design())))
    found = describe_levels(np.array([0, 0, 1, 1]), 2, np.zeros(4, int), 1, Design(weight))
    assert (found.counts.tolist(), found.shares.tolist()) == ([[2, 2]], [[0.25, 0.75]])
    assert found.test is None
    assert describe_numbers(VALUES, GROUP, 3, Design(patient=np.arange(90) // 2)).test is None


def test_one_skewed_group_makes_it_medians():
    normal = stats.norm.ppf(np.arange(0.5, 40) / 40)
    assert numbers(normal, normal + 1).test.method == "welch-t"
    assert numbers(normal, [], normal + 1).test.method == "welch-t"
    assert numbers(normal, np.exp(normal)).test.method == "mann-whitney"
    assert numbers(normal, [1, 2]).shown_as == "median"
    assert numbers(normal + 1, normal, shown_as="median").test.statistic > 0


def test_shapiro_wilk_takes_a_large_group():
    values = stats.expon.ppf(np.arange(0.5, 100) / 100)
    assert group_tests.shapiro_wilk(values, np.full(100, 1000)).p_value < 1e-10


def test_counts_choose_their_test():
    assert levels([[5, 5], [5, 5]]).test.method == "pearson"
    assert levels([[5, 5, 0], [5, 5, 0], [0, 0, 0]]).test.df == 1
    assert levels([[4, 5], [5, 5]]).test.method == "fisher"
    graded = levels([[3, 2, 1], [1, 2, 4]], ordered=True).test
    expected = stats.mannwhitneyu([0, 0, 0, 1, 1, 2], [0, 1, 1, 2, 2, 2, 2], use_continuity=False)
    assert graded.p_value == same(expected.pvalue)


def test_standardised_differences():
    assert numbers([1, 2, 3], [2, 4, 6]).smd == same(2 / math.sqrt(2.5))
    assert numbers([1, 2, 3], [2, 3, 4], [4, 5, 6]).smd == same((1 + 3 + 2) / 3)
    assert smd_of_counts(np.array([[2, 8], [5, 5]])) == same(0.3 / math.sqrt((0.16 + 0.25) / 2))
    assert smd_of_counts(np.array([[2, 0], [0, 5]])) == math.inf
    assert smd_of_counts(np.array([[2, 0], [5, 0]])) == 0


def listed_p(table):
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    fillings = [
        [own for own in product(*(range(row + 1) for row in rows)) if sum(own) == total]
        for total in columns
    ]
    tables = [np.transpose(own) for own in product(*fillings)]
    chance = stats.random_table(rows, columns).pmf
    each = chance([own for own in tables if np.array_equal(own.sum(axis=1), rows)])
    return each[each <= chance(table) * (1 + 1e-9)].sum()


@pytest.mark.parametrize(
    "table",
    [
        [[3, 0, 1], [0, 4, 2]],
        [[2, 2, 2], [2, 2, 2]],
        [[3, 0], [1, 1], [0, 2], [0, 3], [2, 0]],
        [[3, 0, 0, 1], [0, 2, 1, 0], [0, 1, 2, 1]],
    ],
)
def test_fishers_test_sums_the_rarer_tables(table):
    found = group_tests.fisher(np.array(table))
    assert (found.method, found.p_value) == ("fisher", same(listed_p(np.array(table))))


def test_a_large_table_is_simulated(monkeypatch):
    assert group_tests.fisher(np.arange(20).reshape(4, 5) + 10).method == "fisher-monte-carlo"
    table = np.array([[6, 1, 2], [2, 5, 3], [1, 2, 4]])
    exact = group_tests.fisher(table).p_value
    monkeypatch.setattr(group_tests, "_MOST_HALF_TABLES", 0)
    found = group_tests.fisher(table).p_value
    assert found != exact
    assert found == pytest.approx(exact, abs=4 * math.sqrt(exact / group_tests.DRAWS))
    assert group_tests.fisher(table[::-1]).p_value == found


@pytest.mark.parametrize("shown_as", [None, "mean", "median"])
@pytest.mark.parametrize(
    "groups",
    [
        ([], []),
        ([NAN], [NAN, NAN]),
        ([1, 2, 4], []),
        ([0.1] * 3, [0.1] * 7),
        ([0.1] * 3, [0.1] * 7, [0.1]),
    ],
)
def test_numbers_that_allow_no_test(groups, shown_as):
    assert math.isnan(numbers(*groups, shown_as=shown_as).test.p_value)


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("table", [[[0, 0], [0, 0]], [[9, 7], [0, 0]], [[9, 0], [3, 0]]])
def test_counts_that_allow_no_test(table, ordered):
    assert math.isnan(levels(table, ordered=ordered).test.p_value)
