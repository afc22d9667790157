import math

import numpy as np
import pytest
import reference
from hypothesis import assume, given
from hypothesis import strategies as st

from clinroc_jupyter._stats.survival.followup import Followup, standard_error

CENSORED, EVENT, COMPETING = 0, 1, 2

# Few distinct times and scores, so that every kind of tie occurs.
cohorts = st.lists(
    st.tuples(st.integers(0, 6), st.integers(0, 2), st.integers(0, 4)), min_size=2, max_size=30
).map(lambda rows: np.array(rows, dtype=float).T)
horizons = st.sampled_from([0, 2, 3.5, 5, 6])


def followup(time, status):
    status = np.asarray(status)
    return Followup(np.asarray(time, dtype=float), status == EVENT, status == COMPETING)


def naive_weights(time, status, horizon):
    weights = []
    for own_time, own_status in zip(time, status, strict=True):
        uncensored = 1.0
        for day in np.unique(time[(time < own_time) & (time <= horizon)]):
            lost = np.sum((time == day) & (status == CENSORED))
            uncensored *= 1 - lost / (lost + np.sum(time > day))
        weights.append(0 if own_status == CENSORED and own_time <= horizon else 1 / uncensored)
    return np.array(weights)


def influences(case):
    frame, options = reference.data(case).dropna(subset=case["scores"]), case["options"]
    status = frame[case["outcome"]]
    study = Followup(
        frame[options["time"]].to_numpy(float),
        status.isin(case["positive"]).to_numpy(),
        status.isin(options["competing"]).to_numpy(),
    )
    return [
        [study.influence(sign * frame[name].to_numpy(float), day) for day in options["times"]]
        for name, direction in zip(case["scores"], case["direction"], strict=True)
        for sign in [1 if direction == "higher" else -1]
    ]


@reference.cases("time_dependent_auc")
def test_auc_and_standard_error_agree_with_riskregression(case):
    (found,) = influences(case)
    reference.check(case, "auc", [each.auc for each in found])
    errors = [standard_error(each.values) for each in found]
    np.testing.assert_allclose(errors, case["expected"]["se"], rtol=1e-8)


@reference.cases("time_dependent_comparison")
def test_paired_comparison_agrees_with_riskregression(case):
    pairs = list(zip(*influences(case), strict=True))
    reference.check(case, "difference", [a.auc - b.auc for a, b in pairs])
    errors = [standard_error(a.values - b.values) for a, b in pairs]
    np.testing.assert_allclose(errors, case["expected"]["se"], rtol=1e-8)


@given(cohorts, horizons)
def test_weights_are_the_inverse_kaplan_meier(cohort, horizon):
    time, status, _ = cohort
    found = followup(time, status).weights(horizon)
    np.testing.assert_allclose(found, naive_weights(time, status, horizon))


@given(cohorts, horizons)
def test_auc_is_the_weighted_share_of_concordant_pairs(cohort, horizon):
    time, status, score = cohort
    weights, case = naive_weights(time, status, horizon), (status == EVENT) & (time <= horizon)
    pairs = np.outer(weights[case], weights[~case])
    assume(pairs.any())
    concordant = (1 + np.sign(score[case, None] - score[~case])) / 2
    found = followup(time, status).influence(score, horizon)
    assert found.auc == pytest.approx((pairs * concordant).sum() / pairs.sum())
    assert found.values.sum() == pytest.approx(0, abs=1e-9)
    backwards = followup(time[::-1], status[::-1]).influence(-score[::-1], horizon)
    np.testing.assert_allclose(backwards.values[::-1], -found.values, atol=1e-9)


@given(cohorts, horizons, st.sampled_from([np.int64, np.uint8, np.float64]))
def test_resampled_weights_are_those_of_repeated_rows(cohort, horizon, dtype):
    time, status, _ = cohort
    n = len(time)
    times = np.random.default_rng(n).multinomial(n, np.full(n, 1 / n), size=4)
    found = followup(time, status).weights(horizon, times.astype(dtype))
    for drawn, weights in zip(times, found, strict=True):
        rows = np.repeat(np.arange(n), drawn)
        repeated = naive_weights(time[rows], status[rows], horizon)
        np.testing.assert_allclose(weights, np.bincount(rows, repeated, minlength=n))


def test_influence_is_the_effect_of_leaving_a_patient_out():
    rng = np.random.default_rng(0)
    score = rng.normal(size=400)
    ends = rng.exponential([np.full(400, 1.0), np.exp(-1.5 * score), np.full(400, 4.0)])
    time, status = ends.min(axis=0), ends.argmin(axis=0)
    whole = followup(time, status).influence(score, 1)
    without = np.array(
        [followup(time[k], status[k]).influence(score[k], 1).auc for k in ~np.eye(400, dtype=bool)]
    )
    jackknife = 399 * (whole.auc - without)
    # The censored have no weight: all their influence is through the weights of the others.
    lost = (status == CENSORED) & (time <= 1)
    for rows in (lost, ~lost):
        error = np.linalg.norm((whole.values - jackknife)[rows])
        assert error < 0.05 * np.linalg.norm(jackknife[rows])


def test_the_day_of_the_horizon_belongs_to_the_past():
    study = followup([1, 2, 2, 2, 3], [CENSORED, EVENT, CENSORED, COMPETING, EVENT])
    assert study.case(2).tolist() == [False, True, False, False, False]
    assert study.at_risk(2) == 1
    np.testing.assert_allclose(study.weights(2), [0, 1.25, 0, 1.25, 2.5])


@pytest.mark.parametrize("horizon", [0.5, 9])
def test_no_auc_without_both_cases_and_controls(horizon):
    found = followup([1, 2, 3], [EVENT, EVENT, CENSORED]).influence(np.arange(3.0), horizon)
    assert math.isnan(found.auc)
    assert math.isnan(standard_error(found.values))


@pytest.mark.parametrize(("slope", "auc"), [(-1, 1), (0, 0.5), (1, 0)])
def test_perfect_and_constant_scores_have_no_variance_at_all(slope, auc):
    time = np.arange(300.0)
    status = np.random.default_rng(0).integers(2, size=300)
    found = followup(time, status).influence(slope * time, 200)
    assert (found.auc, standard_error(found.values)) == (auc, 0)


@pytest.mark.parametrize(
    ("time", "status", "median"),
    [
        ([1, 2, 9], [0, 0, 0], 2),
        ([1, 2, 4, 9], [0, 0, 0, 0], 3),
        ([1, 2, 3, 4, 5, 6, 7], [1, 2, 1, 1, 0, 0, 0], 6),
        ([1, 3], [0, 1], 2),
        ([1, 2, 3], [0, 1, 1], math.nan),
        ([1, 2, 3], [1, 1, 1], math.nan),
    ],
)
def test_median_followup_treats_events_as_censored(time, status, median):
    np.testing.assert_equal(followup(time, status).median_followup(), median)
