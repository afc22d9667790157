"""A regression's equation, tables, terms and predictions, as a user meets them."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.linalg import det
from papers import paper, printed
from scipy.special import expit, logit
from scipy.stats import chi2

from clinroc_jupyter import Data, Model, RocError, roc

RANDOM = np.random.default_rng(0)
N = 240
SHEET = pd.DataFrame(
    {
        "age": RANDOM.integers(30, 90, N),
        "CRP": np.exp(RANDOM.normal(2, 1, N)).round(2),
        "NYHA": RANDOM.integers(1, 5, N),
        "dose": RANDOM.choice([5, 10, 40], N),
        "stage": RANDOM.choice(["I", "II", "III"], N),
        "race": RANDOM.integers(1, 4, N),
        "BNP": RANDOM.normal(9000, 2500, N).round(),
        "date": 20200101 + RANDOM.integers(0, 30, N),
    }
)
_ODDS = ((SHEET.age - 55) / 20) ** 2 + np.log(SHEET.CRP) + 0.6 * SHEET.NYHA + SHEET.BNP / 3000
SHEET["y"] = (_ODDS + (SHEET.stage == "III") + RANDOM.logistic(size=N) > 8).astype(int)
SHEET["limited"] = [("<2" if v < 2 else ">30" if v > 30 else v) for v in SHEET.CRP]
GRADES = {"NYHA": [1, 2, 3, 4], "dose": [5, 10, 40], "stage": ["I", "II", "III"]}


def analysed(model, data=SHEET, **options):
    model = model if isinstance(model, Model | dict) else Model(model)
    return roc("y", model, data=data, **{"cv": "none", "resamples": 40} | options)


def test_in_a_lasso_a_missing_grade_has_the_points_of_a_real_grade():
    sheet = SHEET.assign(grade=["low", "high"] * (len(SHEET) // 2 - 1) + [None, None])
    result = analysed(
        Model(["grade", "age"], "lasso", penalty=1e-4),
        sheet,
        order={"grade": ["low", "high"]},
        missing="keep",
    )
    low, high, missing = result.points({"grade": ["low", "high", None], "age": 50})["grade"]
    assert missing in (low, high)
    assert low != pytest.approx(high)


def model_of(result):
    return next(iter(result._study.sample.scores.values())).predictions


def notes(result):
    return {note.code: note.message for note in result.notes}


def by_equation(result, sheet):
    """The risks that a reader would work out from the printed equation."""
    text = model_of(result).final.written().split(" = ", 1)[1].replace("×", "*").replace("^", "**")
    text = re.sub(r"\[(\w+) = (\w+)\]", r'(\1.astype(str) == "\2")', text)
    return expit(eval(text, {**dict(sheet.items()), "ln": np.log, "max": np.maximum, "str": str}))


@pytest.mark.parametrize(
    ("terms", "order"),
    [
        (["NYHA", "age"], {"NYHA": [1, 2, 3, 4]}),
        (["NYHA", "age"], {"NYHA": [4, 3, 2, 1]}),
        (["dose", "stage"], {"dose": GRADES["dose"], "stage": GRADES["stage"]}),
        (["stage", "BNP", "date"], None),
        (["spline(age, 5)", "log(CRP)", "CRP"], None),
        (["spline(log(CRP))", "spline(date)"], None),
    ],
)
@pytest.mark.parametrize("estimator", ["logistic", "firth", "lasso"])
def test_the_equation_fed_the_sheet_gives_the_risks_and_the_fourfold_table(terms, order, estimator):
    result = analysed(
        Model(terms, estimator, penalty=0.002 if estimator == "lasso" else None), order=order
    )
    risks = by_equation(result, SHEET)
    np.testing.assert_allclose(risks, model_of(result).scores, atol=1e-5)
    np.testing.assert_array_equal(result.predict(SHEET), model_of(result).scores)
    positive, point = risks >= float(result.table()["cutoff_text"][0]), result.at()
    assert (point.tp, point.fp) == (sum(positive & SHEET.y), sum(positive & (1 - SHEET.y)))


def test_a_result_beyond_a_limit_enters_as_the_limit_in_new_rows_too():
    result = analysed(["log(limited)"])
    expected = by_equation(result, SHEET.assign(limited=SHEET.CRP.clip(2, 30)))
    np.testing.assert_allclose(result.predict(SHEET), expected, atol=1e-5)
    low = result.predict({"limited": 2}).item()
    assert result.predict({"limited": "<0.5"}).item() == pytest.approx(low)
    assert "limited <2 as 2" in printed(paper(result).manuscript)


def test_methods_states_each_coding_and_the_errors():
    result = analysed(
        ["NYHA", "dose", "stage", "race"], order={"NYHA": GRADES["NYHA"], "dose": GRADES["dose"]}
    )
    for text in (
        "NYHA entered as their own",
        "dose (5 = 0, 10 = 1, 40 = 2)",
        "stage (reference: I)",
    ):
        assert text in result.methods()
    assert "race entered linearly" in result.methods()
    assert "sandwich" not in result.methods()
    assert "from robust (sandwich)" in analysed(Model(["age"], balanced=True)).methods()
    assert "cluster-robust" in analysed(["age"], id=np.arange(N) // 2).methods()


def test_codes_get_a_note_whose_cures_work():
    note = notes(analysed(["race", "age"]))["codes_as_quantity"]
    assert "categories: race = 1, 2, 3" in note
    assert "order: race = 1 < 2 < 3" in note
    as_categories = analysed(["race"], Data(SHEET, categories={"race": [3, 1, 2]}))
    assert list(as_categories.table("coefficients")["term"][1:]) == ["race: 1 vs 3", "race: 2 vs 3"]
    for result in (as_categories, analysed(["race"], order={"race": [1, 2, 3]}), analysed(["age"])):
        assert "codes_as_quantity" not in notes(result)


def test_per_changes_the_ratio_and_nothing_else():
    plain, scaled = (
        analysed(["BNP", "age"]),
        analysed(Model(["BNP", "age"], per={"BNP": 1000, "age": "sd"})),
    )
    assert "per: BNP = 1000" in notes(plain)["rescale_predictor"]
    assert "rescale_predictor" not in notes(scaled)
    before, after = plain.table("coefficients"), scaled.table("coefficients")
    np.testing.assert_allclose(after.odds_ratio, before.odds_ratio ** [1, 1000, SHEET.age.std()])
    np.testing.assert_allclose(after.p_value, before.p_value)
    assert np.isnan(before.odds_ratio[0])
    assert model_of(plain).final.written() == model_of(scaled).final.written()


def fitted(formula):
    return smf.logit(f"y ~ {formula}", SHEET).fit(disp=False)


def test_the_tables_are_those_of_statsmodels():
    result, full = analysed(["stage", "log(CRP)", "age"]), fitted("stage + np.log(CRP) + age")
    table, fit = result.table("coefficients"), result.table("fit").iloc[0]
    np.testing.assert_allclose(table.wald, full.tvalues**2, rtol=1e-6)
    assert table.lr_p[1] == pytest.approx(
        chi2.sf(2 * (full.llf - fitted("np.log(CRP) + age").llf), 2)
    )
    covariance = full.cov_params().to_numpy()[1:, 1:]
    gvif = det(covariance[:2, :2]) * det(covariance[2:, 2:]) / det(covariance)
    assert table.vif[1] == pytest.approx(gvif)
    alone = [
        *fitted("stage").params[1:],
        *fitted("np.log(CRP)").params[1:],
        fitted("age").params["age"],
    ]
    np.testing.assert_allclose(result.table("univariable").coefficient, alone, rtol=1e-7)
    r2 = (1 - np.exp(-full.llr / N)) / (1 - np.exp(2 * full.llnull / N))
    assert (fit.n, fit.events, fit.aic, fit.r2_nagelkerke) == pytest.approx(
        (N, SHEET.y.sum(), full.aic, r2)
    )


def test_a_spline_and_its_effect_are_those_of_patsys_natural_spline():
    sheet = SHEET  # cr() too goes straight on beyond its outer knots
    low, middle, high = sheet.age.quantile([0.1, 0.5, 0.9])
    basis = f"cr(age, knots=[{middle}], lower_bound={low}, upper_bound={high}) - 1"
    peer = smf.logit(f"y ~ {basis} + NYHA", sheet).fit(disp=False)
    straight = smf.logit("y ~ age + NYHA", sheet).fit(disp=False)
    result = analysed(["spline(age)", "NYHA"], sheet)
    np.testing.assert_allclose(result.predict(sheet), peer.predict(), atol=1e-8)
    expected = chi2.sf(2 * (peer.llf - straight.llf), 1)
    assert result.table("coefficients").nonlinear_p[1] == pytest.approx(expected)
    effect = model_of(result).final.regression.effects()[0]
    rows = pd.DataFrame({"age": [effect.values[0], middle], "NYHA": 1})
    odds = logit(peer.predict(rows))
    assert effect.ratio[0] == pytest.approx(np.exp(odds[0] - odds[1]))


def test_a_straight_effects_band_is_the_odds_ratios_interval():
    result = analysed(["NYHA", "age"], order={"NYHA": GRADES["NYHA"]})
    effect, row = (
        model_of(result).final.regression.effects()[0],
        result.table("coefficients").iloc[1],
    )
    steps = effect.values[-1] - effect.reference
    expected = np.array([row.odds_ratio_low, row.odds_ratio_high]) ** steps
    np.testing.assert_allclose([effect.low[-1], effect.high[-1]], expected)


def test_nested_models_get_the_likelihood_ratio_test():
    models = {
        "full": Model(["spline(age)", "stage"]),
        "small": Model(["age"]),
        "other": Model(["CRP"]),
    }
    (row,) = analysed(models).table("comparisons").query("test == 'nested'").itertuples()
    spline = model_of(analysed(models["full"])).final.regression.goodness.log_likelihood
    assert (row.name, row.versus, row.df) == ("full", "small", 3)
    assert row.p_value == pytest.approx(chi2.sf(2 * (spline - fitted("age").llf), 3))
    statistic = 2 * (fitted("age + CRP").llf - fitted("CRP").llf)
    text = analysed({"CRP": "CRP", "both": Model(["age", "CRP"])}).results(brief=True)
    assert "By the likelihood-ratio test, the both model did not fit significantly better" in text
    assert f"than CRP alone (χ²(1) = {statistic:.2f}" in text


def test_with_weights_a_whole_predictor_gets_the_robust_wald_test():
    weight = 1.0 + SHEET.race
    x = sm.add_constant(pd.get_dummies(SHEET.stage, drop_first=True, dtype=float)).to_numpy()
    beta = sm.GLM(SHEET.y, x, sm.families.Binomial(), freq_weights=weight).fit().params.to_numpy()
    p = expit(x @ beta)
    bread, scores = (
        np.linalg.inv((x.T * (weight * p * (1 - p)).to_numpy()) @ x),
        x * (weight * (SHEET.y - p)).to_numpy()[:, None],
    )
    covariance = (bread @ scores.T @ scores @ bread * N / (N - 1))[1:, 1:]
    result = analysed(["stage"], weight=weight)
    expected = chi2.sf(beta[1:] @ np.linalg.solve(covariance, beta[1:]), 2)
    assert result.table("coefficients").lr_p[1] == pytest.approx(expected, rel=1e-5)
    assert np.isnan(result.table("fit").aic[0])


def test_points_add_up_to_the_risk_and_span_a_hundred():
    result = analysed(["spline(age)", "log(CRP)", "stage"])
    points = result.points(SHEET)
    assert list(points) == ["spline(age)", "log(CRP)", "stage", "total"]
    assert points.iloc[:, :3].max().max() == pytest.approx(100)
    np.testing.assert_allclose(points.iloc[:, 1:3].min(), 0, atol=1e-9)
    assert 0 <= points.iloc[:, 0].min() < 0.1  # the lowest risk lies between two whole years
    assert np.corrcoef(points.total, logit(result.predict(SHEET)))[0, 1] == pytest.approx(
        1, abs=1e-12
    )


def test_new_rows_keep_their_index_and_need_only_the_kept_predictors():
    result = analysed(Model(["CRP", "stage", "race"], select="backward"))
    new = pd.DataFrame({"crp": ["12", None, 12], "stage": ["iii", "I", "III"]}, index=list("abc"))
    risks = result.predict(new)
    assert list(risks.index) == list("abc")
    assert risks["a"] == risks["c"]
    assert np.isnan(risks["b"])
    assert result.points(new).loc["b"].isna().tolist() == [True, False, True]


def test_with_missing_keep_new_rows_are_imputed_as_methods_says():
    sheet = SHEET.assign(CRP=SHEET.CRP.mask(SHEET.index < 24))
    result = analysed(Model(["CRP", "age"], "lasso", penalty=1e-4), sheet, missing="keep")
    filled = result.predict({"CRP": sheet.CRP.median(), "age": 50}).item()
    assert result.predict({"CRP": None, "age": 50}).item() == filled
    assert "single imputation" in result.methods()
    assert "in 24 patients (10.0%)" in result.methods()


def test_several_classes_get_a_column_each():
    result = roc("stage", Model(["age", "log(CRP)"]), data=SHEET, cv="none", resamples=40)
    peer = sm.MNLogit(SHEET.stage, sm.add_constant(np.c_[SHEET.age, np.log(SHEET.CRP)])).fit(
        disp=False
    )
    found = result.predict(SHEET)
    assert list(found) == ["I", "II", "III"]
    np.testing.assert_allclose(found, peer.predict(), atol=1e-8)


def test_separation_offers_firth_which_cures_it():
    sheet = SHEET.assign(sign=SHEET.y * (SHEET.index < 30))
    assert "firth(...)" in notes(analysed(["sign", "age"], sheet))["separation"]
    cured = analysed(Model(["sign", "age"], "firth"), sheet)
    assert "separation" not in notes(cured)
    assert np.isfinite(cured.table("coefficients").odds_ratio_high[1])


def test_a_real_column_wins_over_a_term():
    sheet = SHEET.assign(**{"log(CRP)": SHEET.age})
    np.testing.assert_allclose(
        analysed(["log(CRP)"], sheet).predict(sheet), fitted("age").predict()
    )


MANY = pd.DataFrame({"y": np.arange(5000) % 2, "site": [f"s{row // 5}" for row in range(5000)]})


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda: analysed(["site"], MANY), "too_many_categories"),
        (lambda: analysed(["log(CRP)"], SHEET.assign(CRP=SHEET.CRP.round())), "log_not_positive"),
        (lambda: analysed(["log(stage)"]), "term_needs_numbers"),
        (lambda: analysed(["spline(age, 9)"]), "spline_knots"),
        (lambda: analysed(["spline(race, 4)"]), "spline_ties"),
        (lambda: analysed(["age", "AGE"]), "predictor_listed_twice"),
        (lambda: analysed(Model(["stage"], per={"stage": 2})), "per_needs_one_ratio"),
        (lambda: analysed(Model(["log(CRP)"], per={"CRP": 2})), "per_of_a_term"),
        (lambda: analysed(Model(["age"], per={"ages": 2})), "misspelt_name"),
        (lambda: analysed(Model(["age"], "forest")), "cv_needs_regression"),
        (lambda: analysed(Model(["age"], "svm"), cv="optimism"), "cv_needs_regression"),
        (lambda: roc("stage", Model(["age"], "firth"), data=SHEET), "firth_needs_two_classes"),
        (lambda: Model(["age"], per={"age": 0}), "bad_per"),
        (lambda: Model(["age"], "forest", per={"age": 1}), "per_needs_regression"),
        (lambda: Model(["age"], select="univariable < 5"), "bad_select"),
        (lambda: Model(["age"], "lasso", select="lasso"), "lasso_twice"),
        (lambda: Model(["age"], "lasso", penalty=-1), "bad_penalty"),
        (lambda: Model(["age"], penalty="1se"), "penalty_needs_lasso"),
        (lambda: analysed(["stage"]).predict({"stage": "IV"}), "new_category"),
        (lambda: analysed(["log(CRP)"]).predict({"CRP": 0}), "log_not_positive"),
        (lambda: analysed(["age"]).predict({"CRP": 1}), "unknown_name"),
        (lambda: analysed(["age"]).predict(3), "new_rows_not_a_table"),
        (lambda: analysed(Model(["age"], "svm")).points(SHEET), "no_nomogram"),
    ],
)
def test_what_has_no_answer_is_refused(call, code):
    with pytest.raises(RocError) as caught:
        call()
    assert caught.value.code == code
