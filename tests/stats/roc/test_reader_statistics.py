"""Reader studies and the adjusted AUC against the papers' own formulas, computed naively."""

import math
from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats

from clinroc_jupyter._stats.bootstrap import Resampling, resample_rows
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.groups.agreement import fleiss_kappa, icc
from clinroc_jupyter._stats.roc.adjusted import adjusted_curve, adjusted_statistic
from clinroc_jupyter._stats.roc.areas import auc
from clinroc_jupyter._stats.roc.readers import (
    compare_readers,
    reader_aucs,
    reader_mean,
    reader_rates,
)

RNG = np.random.default_rng(4)
N, READERS = 70, 4
CASE, COPIES = np.arange(N) < 30, RNG.integers(0, 4, N)
# Modality, patient, reader.
RATINGS = (
    RNG.normal(size=(2, N, 1)) + RNG.normal(size=(2, N, READERS)) + 1.5 * CASE[:, None]
).round()
AGE = RNG.normal(60 + 8 * CASE, 9).round()
COVARIATES = np.column_stack([AGE, RNG.random(N) < 0.5])
SCORE = RNG.normal(AGE / 10 + CASE)


def same(expected):
    return pytest.approx(expected, rel=1e-9, nan_ok=True)


def wins(score, case=CASE):
    return (np.sign(score[case][:, None] - score[~case]) + 1) / 2


def delong(scores):
    """The AUCs of rows of scores, and their covariance."""
    pairs = np.array([wins(score) for score in scores])
    covariance = np.cov(pairs.mean(axis=2)) / 30 + np.cov(pairs.mean(axis=1)) / (N - 30)
    return pairs.mean(axis=(1, 2)), covariance


def off_diagonal(block):
    return block[~np.eye(READERS, dtype=bool)].mean()


def hillis(values, covariance):
    """F and its denominator df, from the two-way analysis of variance."""
    theta, blocks = values.reshape(2, READERS), covariance.reshape(2, READERS, 2, READERS)
    modality = theta.mean(axis=1, keepdims=True) - theta.mean()
    ms_t = READERS * np.sum(modality**2)
    ms_tr = np.sum((theta - modality - theta.mean(axis=0)) ** 2) / (READERS - 1)
    cov2 = (off_diagonal(blocks[0, :, 0]) + off_diagonal(blocks[1, :, 1])) / 2
    error = ms_tr + READERS * max(cov2 - off_diagonal(blocks[0, :, 1]), 0)
    return ms_t / error, error**2 / (ms_tr**2 / (READERS - 1))


def test_two_modalities():
    f, df = hillis(*delong(np.hstack(RATINGS).T))
    found = compare_readers(*(reader_aucs(own, CASE, Design()) for own in RATINGS))
    assert df > READERS - 1
    assert (found.statistic**2, found.df) == same((f, df))
    assert found.p_value == same(stats.f.sf(f, 1, df))


def test_sensitivities_of_two_modalities():
    positive = np.hstack(RATINGS)[CASE] >= 1
    found = compare_readers(*(reader_rates(own >= 1, CASE, Design()) for own in RATINGS))
    expected = hillis(positive.mean(axis=0), np.cov(positive.T) / 30)
    assert (found.statistic**2, found.df, found.n) == same((*expected, 30))


def test_one_modality():
    values, covariance = delong(RATINGS[0].T)
    error = values.var(ddof=1) + READERS * off_diagonal(covariance)
    df = error**2 / (values.var(ddof=1) ** 2 / (READERS - 1))
    found = reader_mean(reader_aucs(RATINGS[0], CASE, Design()), 0.9).estimate
    expected = stats.t.interval(0.9, df, values.mean(), math.sqrt(error / READERS))
    assert (found.low, found.high) == same(expected)


def test_a_stand_alone_score_is_a_modality_of_identical_readers():
    alone, readers = (reader_aucs(own, CASE, Design()) for own in (SCORE[:, None], RATINGS[0]))
    found = compare_readers(alone, readers)
    expected = hillis(*delong([*[SCORE] * READERS, *RATINGS[0].T]))
    assert (found.statistic**2, found.df) == same(expected)
    assert found.difference.value == same(wins(SCORE).mean() - readers.values.mean())
    assert reader_mean(alone).estimate.se ** 2 == same(delong([SCORE])[1])


@pytest.mark.parametrize(
    "statistic",
    [
        lambda ratings, case, design: reader_mean(reader_aucs(ratings, case, design)).estimate,
        lambda ratings, case, design: reader_mean(reader_rates(ratings > 0, case, design)).estimate,
        lambda ratings, _, design: icc(ratings, design),
        lambda ratings, _, design: fleiss_kappa(ratings, design),
    ],
)
def test_readers_follow_the_design(statistic):
    repeated = (np.repeat(part, COPIES, axis=0) for part in (RATINGS[0], CASE))
    found = statistic(RATINGS[0], CASE, Design(COPIES * 1.0, frequency=True))
    assert astuple(found)[:4] == same(astuple(statistic(*repeated, Design()))[:4])
    sampled = statistic(RATINGS[0], CASE, Design(np.full(N, 0.01)))
    plain = statistic(RATINGS[0], CASE, Design())
    assert (sampled.value, sampled.se) == same((plain.value, plain.se))


def test_fleiss_kappa_is_that_of_statsmodels_with_the_jackknifes_error():
    from statsmodels.stats import inter_rater

    table = inter_rater.aggregate_raters(RATINGS[0])[0]
    without = [inter_rater.fleiss_kappa(np.delete(table, row, axis=0)) for row in range(N)]
    found = fleiss_kappa(RATINGS[0], Design())
    assert found.value == same(inter_rater.fleiss_kappa(table))
    assert found.se == pytest.approx(np.std(without) * math.sqrt(N - 1), rel=0.04)


def test_readers_who_do_not_vary():
    perfect, tied = np.tile(CASE[:, None] * 1.0, READERS), np.ones((N, READERS))
    best, chance = (reader_aucs(own, CASE, Design()) for own in (perfect, tied))
    assert astuple(reader_mean(best).estimate)[:2] == same((1, math.nan))
    assert compare_readers(chance, chance).p_value == 1
    assert math.isnan(compare_readers(best, chance).p_value)
    for agreement in (icc, fleiss_kappa):
        assert agreement(perfect, Design()).value == same(1)
        assert math.isnan(agreement(tied, Design()).value)
        assert math.isnan(agreement(perfect[:, :1], Design()).value)
    assert icc(tied * np.arange(READERS), Design()).value == same(0)


@pytest.mark.parametrize("cases", [0, 1])
def test_too_few_cases_give_no_interval(cases):
    case = np.arange(N) < cases
    for own in (
        reader_aucs(RATINGS[0], case, Design()),
        reader_rates(RATINGS[0] > 0, case, Design()),
    ):
        assert math.isnan(reader_mean(own).estimate.low)
        assert math.isnan(compare_readers(own, own).p_value)


def test_a_resample_refits_the_adjustment():
    score, case, covariates = (
        np.repeat(part, COPIES, axis=0) for part in (SCORE, CASE, COVARIATES)
    )
    x = np.column_stack([np.ones(len(score)), covariates])
    coefficients = np.linalg.solve(x[~case].T @ x[~case], x[~case].T @ score[~case])
    adjusted, crude = (wins(own, case).mean() for own in (score - x @ coefficients, score))
    statistic = adjusted_statistic(SCORE, CASE, COVARIATES)
    assert statistic(COPIES[None])[0] == same([adjusted, crude])
    found = resample_rows(statistic, Design(), CASE * 1, Resampling(40, 0)).estimates(0.95)[0]
    assert found.low < found.value == auc(adjusted_curve(SCORE, CASE, COVARIATES)) < found.high


@pytest.mark.parametrize("covariates", [COVARIATES[:, 1:], np.arange(N)[:, None] % 29 == 1])
def test_a_batch_of_resamples_has_the_areas_of_their_curves_with_ties_and_rare_levels(covariates):
    score, covariates, weights = SCORE.round(), covariates * 1.0, RNG.poisson(1, (60, N)) * 1.0
    curves = [adjusted_curve(score, CASE, covariates, weight) for weight in weights]
    expected = [math.nan if curve is None else auc(curve) for curve in curves]
    assert adjusted_statistic(score, CASE, covariates)(weights)[:, 0] == same(expected)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_a_marker_that_only_tells_the_age_adjusts_to_chance(unit):
    assert auc(adjusted_curve(unit * (0.3 * AGE + 7), CASE, COVARIATES)) == 0.5


def test_covariates_that_the_controls_cannot_speak_for():
    only_cases = np.column_stack([AGE, np.arange(N) < 5])
    assert adjusted_curve(SCORE, CASE, only_cases) is None
    assert np.isnan(adjusted_statistic(SCORE, CASE, only_cases)(np.ones((1, N)))[0, 0])
    assert adjusted_curve(SCORE, np.ones(N, bool), COVARIATES) is None
    redundant = np.column_stack([COVARIATES, 2 * AGE, np.full(N, 0.1)])
    assert auc(adjusted_curve(SCORE, CASE, redundant)) == auc(
        adjusted_curve(SCORE, CASE, COVARIATES)
    )
