import math

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import false_discovery_control, mannwhitneyu, rankdata, t

from clinroc_jupyter._stats.roc.screening import benjamini_hochberg, screen


def pair_counting(score, case):
    cases, controls = (score[members & ~np.isnan(score)] for members in (case, ~case))
    wins = (cases[:, None] > controls) + 0.5 * (cases[:, None] == controls)
    auc = variance = p_value = np.nan
    if wins.size:
        auc, p_value = wins.mean(), 1
        if len({*cases, *controls}) > 1:
            finite = map(np.nan_to_num, (cases, controls))  # older SciPy takes inf - inf for a gap
            p_value = mannwhitneyu(*finite, use_continuity=False, method="asymptotic").pvalue
    if min(wins.shape) > 1:
        variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    if p_value < 0.05:
        m, n = wins.shape
        p_value = max(p_value, 2 / math.comb(m + n, m))
        ranks = rankdata([*cases, *controls])
        rare = min(m, n) < 10 and max(m, n) >= 3 * min(m, n)
        if variance > (0 if rare else 1.1 * ranks.var(ddof=1) / (m * n * (m + n))):
            df = (1 / m + 1 / n) ** 2 / (1 / (m**2 * (m - 1)) + 1 / (n**2 * (n - 1)))
            statistic = math.log(auc / (1 - auc)) * auc * (1 - auc) / math.sqrt(variance)
            p_value = max(p_value, 2 * t.sf(abs(statistic), df))
    return auc, variance, len(cases), len(controls), p_value


def assert_agrees(scores, case, columns):
    found = screen(scores, case)
    table = np.array([found.auc, found.variance, found.cases, found.controls, found.p_value]).T
    expected = [pair_counting(scores[:, k], case) for k in columns]
    np.testing.assert_allclose(table[columns], expected, rtol=1e-9, atol=1e-15)


@given(st.integers(1, 14), st.data())
def test_agrees_with_pair_counting_under_ties_and_missing_values(n, data):
    values = st.sampled_from([np.nan, -np.inf, -1, -0.0, 0, 1, 1 + 2e-16, 2.5, np.inf])
    scores = data.draw(arrays(float, (n, 4), elements=values, fill=st.nothing()))
    assert_agrees(scores, data.draw(arrays(bool, n, fill=st.nothing())), range(4))


@given(st.lists(st.booleans(), min_size=1, max_size=14))
def test_agrees_with_pair_counting_without_ties(case):
    scores = np.random.default_rng(0).normal(size=(len(case), 4))
    assert_agrees(scores, np.array(case), range(4))


@pytest.mark.parametrize("order", ["C", "F"])
def test_many_chunks_give_each_column_its_own_result_and_leave_the_scores_alone(order):
    rng = np.random.default_rng(0)
    case = rng.random(300) < 0.3
    scores = rng.normal(size=(300, 250)) + case[:, None] * rng.normal(size=250)
    scores[:, :80] = scores[:, :80].round(1)
    scores[:, 40:120][rng.random((300, 80)) < 0.1] = np.nan
    scores = np.array(scores, order=order)
    scores.flags.writeable = False
    assert_agrees(scores, case, range(250))


@reference.cases("delong_ci")
def test_variance_agrees_with_proc(case):
    frame = reference.data(case).dropna(subset=case["outcome"])
    sign = 1 if case["direction"] == ["higher"] else -1
    is_case = (frame[case["outcome"]] == case["positive"]).to_numpy()
    found = screen(sign * frame[case["scores"]].to_numpy(float), is_case)
    reference.check(case, "auc", found.auc[0])
    reference.check(case, "variance", found.variance[0])


def test_perfect_constant_and_absent_markers():
    case = np.arange(100_000) >= 40_000
    scores = np.column_stack([case, ~case, np.ones(100_000), np.where(case, np.nan, 1)])
    found = screen(scores, case)
    np.testing.assert_equal(found.auc, [1, 0, 0.5, np.nan])
    np.testing.assert_equal(found.variance, [0, 0, 0, np.nan])
    np.testing.assert_equal(found.p_value, [1e-300, 1e-300, 1, np.nan])


def test_no_rows_or_no_columns():
    assert np.isnan(screen(np.empty((0, 2)), np.empty(0, dtype=bool)).auc).tolist() == [True, True]
    assert screen(np.empty((2, 0)), np.array([True, False])).auc.shape == (0,)


@given(st.lists(st.floats(1e-300, 1) | st.sampled_from([np.nan, 0.01, 1.0]), max_size=30))
def test_q_values_agree_with_scipy_and_skip_what_was_not_tested(p):
    p = np.array(p, dtype=float)
    q, tested = benjamini_hochberg(p), ~np.isnan(p)
    assert np.isnan(q[~tested]).all()
    np.testing.assert_allclose(q[tested], false_discovery_control(p[tested]))
