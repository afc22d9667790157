from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit, logit
from scipy.stats import norm

from clinroc_jupyter import Model, RocError, roc
from clinroc_jupyter._models.fitting.imputing import nelson_aalen
from clinroc_jupyter._stats.regression.logistic import fit_firth
from clinroc_jupyter._stats.regression.profile import combined_limits, profile_limits
from tests.models.fitting.gaps import sheet

TERMS, DATA = ["age", "log(CRP)", "ward"], sheet()
KEEP = {"missing": "keep", "cv": "none"}


@cache
def logistic():
    return roc("ill", {"M": Model(TERMS), "Small": Model(TERMS[:2])}, data=DATA, **KEEP)


def of_model(kind):
    return logistic().table(kind).query("name == 'M'")


def check_against_mice(table, estimates, errors):
    """Both are draws: with 50 to 100 imputations they differ by about a tenth of an SE."""
    np.testing.assert_array_less(np.abs(table["coefficient"] - estimates), 0.3 * np.array(errors))
    np.testing.assert_allclose(table["se"], errors, rtol=0.1)


def test_a_logistic_regression_agrees_with_mice():
    # pool(with(mice(d, m = 100, seed = 1), glm(ill ~ age + CRP + ward, binomial))), CRP logged
    estimates = [-2.1373, 0.026234, 0.76786, 0.40244, 1.03173]
    errors = [1.0902, 0.018645, 0.19838, 0.38188, 0.41872]
    check_against_mice(of_model("coefficients"), estimates, errors)
    assert "pooled 54 imputations" in logistic().methods()  # 53.3% are incomplete


def test_a_cox_regression_agrees_with_mice():
    # The same with died and nelsonaalen(d, days, died) in place of ill, and coxph
    result = roc("died", Model(TERMS, "cox"), data=DATA, time="days", horizons=1, **KEEP)
    table = result.table("coefficients")
    estimates, errors = [0.041031, 0.69341, 0.38851, 1.12969], [0.011403, 0.10571, 0.26019, 0.26805]
    check_against_mice(table, estimates, errors)
    assert table["ph_p"].between(0.01, 1).all()
    whole = roc(
        "died", Model(TERMS, "cox"), data=sheet(gaps=False), time="days", horizons=1, **KEEP
    )
    rows = DATA.dropna()
    assert result.predict(rows).mean() == pytest.approx(whole.predict(rows).mean(), abs=0.02)


def test_the_cumulative_hazard_counts_ties_together():
    hazard = nelson_aalen(np.array([3.0, 1, 2, 2]), np.array([True, True, True, False]))
    assert hazard == pytest.approx([1 / 4 + 1 / 3 + 1, 1 / 4, 1 / 4 + 1 / 3, 1 / 4 + 1 / 3])


def test_univariable_and_complete_case_ratios_use_observed_values():
    alone = of_model("univariable").set_index("term")["coefficient"]
    assert alone["log(CRP)"] == pytest.approx(
        smf.logit("ill ~ np.log(CRP)", DATA).fit().params.iloc[1]
    )
    complete = smf.logit("ill ~ age + np.log(CRP) + ward", DATA).fit().params.iloc[[3, 4, 1, 2]]
    np.testing.assert_allclose(of_model("complete_cases")["coefficient"], complete, rtol=1e-6)
    gaps = logistic().table("missing")["missing"].tolist()
    assert gaps == [*sorted(DATA[["CRP", "ward"]].isna().sum())[::-1], 160]


def test_the_nested_test_is_the_pooled_one_of_the_added_predictor():
    nested = logistic().table("comparisons").query("test == 'nested'")
    assert nested["p_value"].item() == pytest.approx(of_model("coefficients")["lr_p"].iloc[-1])
    assert "pooled" in logistic().results()


def test_the_coefficients_and_the_points_give_the_predicted_risk():
    risks, known = logistic().predict(DATA, "M"), DATA.dropna()
    x = [known["age"], np.log(known["CRP"]), known["ward"] == "b", known["ward"] == "c"]
    intercept, *slopes = of_model("coefficients")["coefficient"]
    np.testing.assert_allclose(risks[known.index], expit(intercept + np.dot(slopes, x)))
    total = logistic().points(DATA, "M")["total"]
    assert np.corrcoef(total, logit(risks))[0, 1] == pytest.approx(1, abs=1e-12)


def test_no_outcome_fills_a_row_that_is_predicted():
    """``predict`` is given no outcome, and the analysed risks of both cohorts are its own."""
    data = DATA.assign(cohort=np.where(DATA.index < 200, "first", "later"))
    turned = data.assign(ill=data["ill"].where(data.index < 200, 1 - data["ill"]))
    model = Model([*TERMS, "noise"], select="backward")
    one, other = (
        roc("ill", model, data=frame, by="cohort", train="first", **KEEP)
        for frame in (data, turned)
    )
    risks = one.predict(DATA.drop(columns="ill"))
    for result in (one, other):
        np.testing.assert_allclose(result.table("predictions")["risk"], risks, atol=1e-12)


def test_a_gap_is_estimated_from_the_other_predictors():
    data = sheet(gaps=False)
    result = roc("ill", Model(TERMS[:2]), data=data, **KEEP)
    level = np.polyval(np.polyfit(data["age"], np.log(data["CRP"]), 1), 80)
    risks = result.predict(pd.DataFrame({"age": 80, "CRP": [np.nan, np.exp(level)]}))
    assert risks[0] == pytest.approx(risks[1])


def test_imputation_does_not_straighten_a_spline():
    random = np.random.default_rng(0)
    x = random.normal(size=1000)
    data = pd.DataFrame({"x": x, "ill": 1 * (random.random(1000) < expit(x**2 - 1))})
    curved = [
        roc("ill", Model("spline(x)"), data=frame, **KEEP).table("coefficients")["coefficient"][2]
        for frame in (data, data.assign(x=data["x"].mask(random.random(1000) < 0.4)))
    ]
    assert curved[1] == pytest.approx(curved[0], rel=0.15)


def test_firths_limits_combine_the_profiles():
    case, sign = np.arange(60) < 30, 1.0 * (np.arange(60) < 6)
    x = np.column_stack([np.ones(60), sign])
    alone = profile_limits(x, case, fit_firth(x, case, np.ones(60)), 0.95)
    np.testing.assert_allclose(combined_limits(np.array([x, x]), case, 0.95), alone, rtol=1e-5)
    sign[[20, 21, 50, 51]] = np.nan
    result = roc(case, Model(pd.DataFrame({"sign": sign}), "firth"), **KEEP)
    row = result.table("coefficients").iloc[1]
    assert row["odds_ratio_low"] > 1
    assert row["p_value"] < 0.05 < 2 * norm.sf(row["coefficient"] / row["se"])  # Wald's misses it


@pytest.mark.parametrize("estimator", ["lasso", "svm"])
def test_other_learners_say_that_they_take_the_median(estimator):
    result = roc("ill", Model(TERMS, estimator), data=DATA, missing="keep", cv=2)
    assert "single imputation with the median" in result.methods()
    assert "Rubin" not in result.methods()


def test_losing_over_a_fifth_is_a_question_unless_missing_is_stated():
    with pytest.raises(RocError, match="160 of 300") as asked:
        roc("ill", Model(TERMS), data=DATA, cv="none")
    assert asked.value.answers == ("missing: keep", "missing: drop")
    assert roc("ill", Model(TERMS), data=DATA, cv="none", missing="drop").table()["n"][0] == 140
    assert roc("ill", "CRP", data=DATA).table()["n"][0] == DATA["CRP"].count()
    fifth = sheet(gaps=False).assign(age=lambda frame: frame["age"].mask(frame.index < 60))
    assert roc("ill", Model(TERMS), data=fifth, cv="none").table()["n"][0] == 240


def test_the_lowest_band_is_the_reference_and_reads_as_a_condition():
    bands = np.array(["20-50", "<=20", ">50"])[DATA.index % 3]
    result = roc("ill", Model("size"), data=DATA.assign(size=bands), cv="none")
    assert result.table("coefficients")["term"][1:].tolist() == [
        "size: 20-50 vs <=20",
        "size: >50 vs <=20",
    ]
    (score,) = result._study.sample.scores.values()
    assert "[size >50]" in score.predictions.final.written()
