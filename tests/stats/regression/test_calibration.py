import math
import shutil
import subprocess

import numpy as np
import pytest
import reference
import statsmodels.api as sm
from scipy.special import expit, logit
from statsmodels.stats.proportion import proportion_confint

from clinroc_jupyter._stats.regression.calibration import (
    Calibration,
    bins,
    log_odds,
    slope_and_intercept,
    smooth,
    spiegelhalter,
)
from clinroc_jupyter._stats.results import Estimate


def simulated(rows=300, seed=0, decimals=12):
    random = np.random.default_rng(seed)
    odds = random.normal(-0.5, 1.3, rows)
    return expit(odds).round(decimals), random.random(rows) < expit(0.3 + 0.8 * odds)


@reference.cases("calibration")
def test_agrees_with_rms(case):
    table = reference.data(case)
    p, y = table[case["scores"][0]].to_numpy(), (table[case["outcome"]] == "Yes").to_numpy()
    slope, intercept = slope_and_intercept(p, y, None, None, 0.95, frequency=False)
    curve = smooth(p, y, None)
    for key, got in {
        "slope": slope.value,
        "slope_se": slope.se,
        "calibration_in_the_large": intercept.value,
        "calibration_in_the_large_se": intercept.se,
        "spiegelhalter_p": spiegelhalter(p, y, None),
        "lowess_eavg": curve.ici,
        "lowess_e90": curve.e90,
        "lowess_emax": curve.emax,
    }.items():
        reference.check(case, key, got)
    assert slope.method == intercept.method == "wald"


def test_the_curve_is_r_lowess_with_ties_clumps_and_few_rows(tmp_path):
    if not shutil.which("Rscript"):
        reference.unavailable("R is not installed")
    samples = [simulated(rows, rows, d) for rows, d in [(5, 9), (31, 1), (400, 2), (3000, 9)]]
    p, y = simulated()
    samples += [(np.where(p < 0.7, 0.1, p), y), (p**8, y), (np.where(p < 0.4, 0.2, 0.6), y)]
    for number, sample in enumerate(samples):
        np.savetxt(tmp_path / f"{number}.txt", np.column_stack(sample))
    script = (
        f"for (i in 0:{len(samples) - 1}) {{ d <- read.table(paste0(i, '.txt'));"
        "s <- lowess(d$V1, d$V2, iter=0); e <- abs(s$x - s$y);"
        "cat(sprintf('%.15g', c(mean(e), quantile(e, 0.9), max(e))), fill=200) }"
    )
    run = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, check=True)
    curves = [smooth(p, y, None) for p, y in samples]
    expected = np.loadtxt(run.stdout.decode().splitlines())
    np.testing.assert_allclose([(c.ici, c.e90, c.emax) for c in curves], expected, atol=1e-10)


def everything(p, y, weight, frequency):
    slope, intercept = slope_and_intercept(p, y, weight, None, 0.95, frequency=frequency)
    curve, groups = (
        smooth(p, y, weight, frequency=frequency),
        bins(p, y, weight, 0.95, frequency=frequency),
    )
    scalars = [slope.value, slope.se, intercept.value, intercept.se, curve.ici, curve.e90]
    scalars += [curve.emax, spiegelhalter(p, y, weight, None, frequency=frequency)]
    return np.concatenate([scalars, curve.x, curve.y, *vars(groups).values()])


def test_counts_equal_repeated_rows():
    p, y = simulated(120, decimals=3)
    count = np.random.default_rng(1).integers(0, 5, len(p))
    repeated = everything(p.repeat(count), y.repeat(count), None, False)
    np.testing.assert_allclose(everything(p, y, 1.0 * count, True), repeated, atol=1e-7)


def test_sampling_weights_have_no_unit():
    p, y = simulated()
    weight = np.random.default_rng(1).uniform(0.2, 3, len(p))
    scaled = everything(p, y, 1000 * weight, False)
    np.testing.assert_allclose(everything(p, y, weight, False), scaled, atol=1e-7)


def test_weights_undo_the_oversampling_of_cases():
    random = np.random.default_rng(2)
    p = expit(random.normal(-2, 1, 40_000))
    y = random.random(len(p)) < p
    kept = y | (random.random(len(p)) < 0.2)
    p, y, weight = p[kept], y[kept], np.where(y[kept], 1.0, 5.0)
    assert smooth(p, y, weight).ici < 0.01 < 0.2 < smooth(p, y, None).ici
    assert spiegelhalter(p, y, None) < 1e-9 < 0.01 < spiegelhalter(p, y, weight)
    intercept = slope_and_intercept(p, y, weight, None, 0.95, frequency=False)[1]
    assert intercept.low < 0 < intercept.high


def test_patients_give_the_cluster_robust_errors_of_statsmodels():
    p, y = simulated()
    patient = np.arange(len(p)) // 3
    slope, intercept = slope_and_intercept(p, y, None, patient, 0.9, frequency=False)
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": patient, "use_correction": False}}
    family = sm.families.Binomial()
    joint = sm.GLM(y, sm.add_constant(logit(p)), family).fit(**robust)
    alone = sm.GLM(y, np.ones(len(p)), family, offset=logit(p)).fit(**robust)
    expected = np.array([joint.bse[1], alone.bse[0]]) * math.sqrt(100 / 99)
    np.testing.assert_allclose([slope.se, intercept.se], expected, rtol=1e-6)
    assert (slope.method, slope.level) == ("robust-wald", 0.9)


def test_copies_of_a_patient_add_no_certainty():
    p, y = simulated()
    own, copies = np.arange(len(p)), np.arange(len(p)).repeat(4)
    once, often = (spiegelhalter(p[rows], y[rows], None, rows) for rows in (own, copies))
    assert often == pytest.approx(once)
    once, often = (
        bins(p[rows], y[rows], None, 0.95, rows, frequency=False) for rows in (own, copies)
    )
    np.testing.assert_allclose(often.low, once.low)


def test_bins_are_tenths_with_wilson_intervals():
    p, y = simulated()
    groups = bins(p, y, None, 0.9, frequency=False)
    cases = y[np.argsort(p)].reshape(10, 30).sum(axis=1)
    np.testing.assert_allclose(groups.predicted, np.sort(p).reshape(10, 30).mean(axis=1))
    np.testing.assert_allclose(groups.observed, cases / 30)
    expected = proportion_confint(cases, 30, alpha=0.1, method="wilson")
    np.testing.assert_allclose([groups.low, groups.high], expected, atol=1e-12)
    assert groups.size.tolist() == [30] * 10


def test_equal_predictions_share_a_bin():
    p, y = np.repeat([0.1, 0.5, 0.9], [150, 30, 20]), np.arange(200) % 2 == 0
    assert bins(p, y, None, 0.95, frequency=False).size.tolist() == [150, 30, 20]


@pytest.mark.parametrize("p", [[0.1, 0.2, 0.7, 0.9], [0.9, 0.8, 0.2, 0.1], [0.3] * 4])
def test_no_slope_without_overlap(p):
    p, y = np.array(p), np.array([False, False, True, True])
    slope, intercept = slope_and_intercept(p, y, None, None, 0.95, frequency=False)
    assert math.isnan(slope.value)
    assert expit(logit(p) + intercept.value).mean() == pytest.approx(0.5)


def test_one_class_has_neither_slope_nor_intercept():
    found = slope_and_intercept(
        np.array([0.2, 0.4]), np.array([True, True]), None, None, 0.9, frequency=False
    )
    assert all(math.isnan(estimate.value) for estimate in found)


def test_a_constant_prediction_is_one_point():
    curve = smooth(np.full(10, 0.5), np.arange(10) < 2, None)
    assert (curve.x.tolist(), curve.ici) == ([0.5], pytest.approx(0.3))
    assert math.isnan(spiegelhalter(np.full(10, 0.5), np.arange(10) < 2, None))


def test_a_certain_and_wrong_prediction_counts_against_the_model():
    np.testing.assert_allclose(expit(log_odds(np.array([0, 0.002, 1]))), [0.001, 0.002, 0.999])
    p, y = simulated()
    before = slope_and_intercept(p, y, None, None, 0.95, frequency=False)[0]
    after = slope_and_intercept(
        np.append(p, 0), np.append(y, True), None, None, 0.95, frequency=False
    )[0]
    assert 0 < after.value < before.value - 0.02


def test_the_intercept_is_found_far_from_zero():
    p, y = simulated()
    near = slope_and_intercept(p, y, None, None, 0.95, frequency=False)
    far = slope_and_intercept(expit(logit(p) - 30), y, None, None, 0.95, frequency=False)
    assert (far[0].value, far[1].value - 30) == pytest.approx((near[0].value, near[1].value))


def test_many_rows_give_a_curve_light_enough_to_draw():
    curve = smooth(*simulated(100_000), None)
    assert 100 <= len(curve.x) <= 202
    assert np.interp(0.5, curve.x, curve.y) == pytest.approx(expit(0.3), abs=0.02)


def test_repr_names_each_measure():
    one = Estimate(1, 0.8, 1.2, 0.1, 0.95, "wald")
    text = repr(Calibration(one, one, one, one, 0.01, 0.02, 0.03, 0.5))
    assert "Slope            1.000 (95% CI 0.800 to 1.200, wald)" in text
    assert "0.010, 0.020, 0.030" in text
