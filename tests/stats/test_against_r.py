"""The clinical statistics against R, whose values on simulated data make_values.R recorded."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from modelling import cox_likelihood, hazard

from clinroc_jupyter import Model, datasets, roc
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.groups.agreement import cohen_kappa, icc
from clinroc_jupyter._stats.groups.baseline import describe_levels, describe_numbers
from clinroc_jupyter._stats.groups.group_tests import fisher, shapiro_wilk
from clinroc_jupyter._stats.groups.paired import compare_tests
from clinroc_jupyter._stats.significance import chi_square
from clinroc_jupyter._stats.survival.concordance import harrell, uno
from clinroc_jupyter._stats.survival.cox import cumulative_incidence, fit_cox, proportional_hazards
from clinroc_jupyter._stats.survival.followup import Followup
from clinroc_jupyter._stats.survival.life_table import (
    LifeTable,
    aalen_johansen,
    corrected_for_search,
    gray,
    kaplan_meier,
    log_rank,
    median_survival,
)

R = json.loads(Path(__file__).with_name("values.json").read_text(encoding="utf-8"))
MASSES, LIVER = (datasets.simulated(kind, n=200) for kind in ("diagnosis", "survival"))
TIME = np.ceil(LIVER["follow-up (days)"].to_numpy() / 30)
DIED, TRANSPLANT = ((LIVER["status"] == label).to_numpy() for label in ("died", "transplant"))
GROUP = np.digitize(LIVER["clinical score"], [8, 10])
X = np.column_stack([LIVER["risk score"], LIVER["age"], GROUP == 1, GROUP == 2])
HORIZONS = [12, 36, 60]


def same(got, expected, rtol=1e-8):
    np.testing.assert_allclose(got, np.array(expected, float), rtol=rtol)


def result(test):
    return test.statistic, test.p_value


def limits(estimates):
    return [(found.value, found.low, found.high) for found in estimates]


def coded(name):
    codes, labels = pd.factorize(MASSES[name], sort=True)
    return codes, len(labels)


def test_the_data_are_those_that_r_was_given():
    sums = [rows.select_dtypes("number").to_numpy().sum() for rows in (MASSES, LIVER)]
    assert sums == pytest.approx(list(R["sums"].values()), rel=1e-9), "run make_values.R again"


def test_baseline_tests():
    age, expected = MASSES["age"].to_numpy(float), R["diagnosis"]

    def test(by, shown_as):
        return describe_numbers(age, *coded(by), Design(), shown_as=shown_as).test

    same(result(shapiro_wilk(*np.unique(age, return_counts=True))), expected["shapiro"], 1e-4)
    same(result(test("diagnosis", "mean")), expected["welch_t"])
    same(result(test("centre", "mean")), expected["welch_anova"])
    same(test("diagnosis", "median").p_value, expected["mann_whitney_p"])
    same(result(test("centre", "median")), expected["kruskal_wallis"])
    grades = describe_levels(*coded("imaging grade"), *coded("centre"), Design())
    same(result(grades.test), expected["pearson"])
    same(fisher(grades.counts).p_value, expected["fisher_p"], 1e-6)


def test_two_yes_no_tests():
    tests = MASSES["CA19-9"].to_numpy() >= 37, MASSES["CRP (mg/L)"].to_numpy() >= 6
    case = (MASSES["diagnosis"] == "malignant").to_numpy()
    found = compare_tests(*tests, case, "sensitivity", Design(), method="mcnemar")
    same(result(found), R["diagnosis"]["mcnemar"])
    kappa = cohen_kappa(*tests, Design())
    same([kappa.low, kappa.value, kappa.high], R["diagnosis"]["kappa"])


def test_icc():
    grades = LIVER["risk score"], LIVER["clinical score"] - 3, 11 - LIVER["albumin (g/L)"] / 6
    same(limits([icc(np.column_stack(grades).round(), Design())])[0], R["icc"])


def test_cox():
    fit, expected = fit_cox(X, TIME, DIED), R["cox"]
    same(fit.coefficients, expected["coefficients"])
    same(fit.se**2, np.diag(expected["covariance"]))
    model = cox_likelihood(X, TIME, DIED)
    scale = model.scale[1:]
    same(model.coefficients[0, 1:] / scale, expected["coefficients"])
    same(model.covariance[1:, 1:] / np.outer(scale, scale), expected["covariance"])
    same([m.maximum.log_likelihood[0] for m in (model.of([]), model)], expected["log_likelihood"])
    same(result(model.tests((model.owner >= 0)[None])[0]), expected["likelihood_ratio"])
    same(hazard(X, TIME, DIED).risk(X[:5], HORIZONS), expected["risk"])
    columns = {f"x{j}": column for j, column in enumerate(X.T)}
    data = pd.DataFrame(columns).assign(died=DIED, time=TIME)
    options = {"time": "time", "horizons": HORIZONS[0], "cv": "none", "resamples": 40}
    analysis = roc("died", Model(list(columns), "cox"), data=data, **options)
    same(analysis.table("fit")["aic"].item(), expected["aic"])
    tests = proportional_hazards(X, TIME, DIED, fit.coefficients, [[0], [1], [2, 3]])
    found = [(test.statistic, test.df, test.p_value) for test in (*tests.predictors, tests.overall)]
    same(found, expected["zph"], 1e-6)


def test_cumulative_incidence_of_cause_specific_fits():
    untied = TIME - np.arange(1, 201) / 1000
    fits = (hazard(X[:, :2], untied, cause) for cause in (DIED, TRANSPLANT))
    same(cumulative_incidence(*fits, X[:5, :2], HORIZONS), R["cox"]["incidence"], 1e-6)


@pytest.mark.parametrize(("index", "horizon"), [(harrell, ()), (uno, (36,))])
def test_concordance(index, horizon):
    names, expected = ("risk score", "clinical score"), R[index.__name__]
    a, b = (index(LIVER[name].to_numpy(), TIME, DIED, *horizon, Design()) for name in names)
    same([a.value, b.value], expected["value"])
    same([a.estimate().se ** 2, b.estimate().se ** 2], np.diag(expected["covariance"]))
    contrast = np.array([1, -1])
    same(a.compare(b).difference.se ** 2, contrast @ expected["covariance"] @ contrast)


def test_survival_by_group():
    followup, expected = Followup(TIME, DIED, TRANSPLANT), R["curves"]
    table = LifeTable.of(followup, GROUP, 3)
    groups = [table.group(k) for k in range(3)]
    curves = [kaplan_meier(own) for own in groups]
    same(limits(curve.at(month) for curve in curves for month in HORIZONS), expected["survival"])
    same([own.number_at_risk(month) for own in groups for month in HORIZONS], expected["at_risk"])
    same(limits(map(median_survival, curves)), expected["median"])
    same(log_rank(table).statistic, expected["log_rank"])
    same(gray(table).statistic, expected["gray"])
    incidence = aalen_johansen(LifeTable.of(followup, 0 * GROUP, 1).group(0))
    same(limits(map(incidence.at, HORIZONS)), expected["incidence"])


def test_a_searched_cutoff():
    statistic, p_value = R["curves"]["maxstat"]
    same(corrected_for_search(chi_square("maxstat", statistic**2, 1), 100, 200).p_value, p_value)
