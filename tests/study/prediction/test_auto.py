"""What a model gives when no option is set, and which of its tests are valid."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.naive_bayes import GaussianNB

from clinroc_jupyter import Data, Model, RocError, roc


def simulated(n=120, seed=0, predictors=4):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(np.exp(random.normal(size=(n, predictors)))).add_prefix("x")
    linear = np.log(frame["x0"]) + 0.7 * np.log(frame["x1"])
    return frame.assign(
        y=(linear + random.normal(size=n) > 0.3) * 1,
        noise=random.permutation(np.arange(n) % 2),
        site=random.choice(["east", "west"], n),
        time=random.exponential(np.exp(-linear)),
        died=(random.random(n) < 0.8) * 1,
    )


DF = simulated()
MODEL = Model(["log(x0)", "log(x1)"])


def analysed(scores=MODEL, data=DF, outcome="y", **options):
    return roc(outcome, scores, data=data, resamples=100, **options)


def refits(result, name):
    return result._study.sample.scores[name].predictions.validation.resamples


def test_the_corrected_auc_leads_and_the_equation_gives_the_table():
    auto, stated = analysed(), analysed(cv="optimism")
    risks, row = auto.predict(DF), auto.table().iloc[0]
    assert auto.auc() == stated.auc(average="corrected")
    assert (row["auc"], row["validation"]) == (auto.auc().value, "corrected")
    assert row["auc_apparent"] == pytest.approx(roc_auc_score(DF["y"], risks))
    assert stated.auc().value == row["auc_apparent"] > row["auc"]
    assert auto.at().tp == ((risks >= float(auto.at().text)) & (DF["y"] == 1)).sum()
    for result in (auto, stated):
        assert f"{row['auc']:.3f} (95% CI" in result.results()
        assert f"apparent {row['auc_apparent']:.3f})" in result.results()
    legend = auto.plot().axes[0].get_legend().get_texts()[0].get_text()
    assert f"{row['auc']:.3f}" in legend
    assert f"{row['auc_apparent']:.3f}" in legend


def test_a_subgroup_is_corrected_by_its_own_optimism():
    result = analysed({"M": MODEL}, by="site")
    east, y, drawn = (DF["site"] == "east").to_numpy(), DF["y"].to_numpy(), refits(result, "M")
    gains = [
        roc_auc_score(y[east], scores[east], sample_weight=times[east])
        - roc_auc_score(y[east], scores[east])
        for scores, times in zip(drawn.scores, drawn.times, strict=True)
    ]
    apparent = roc_auc_score(y[east], result.predict(DF)[east])
    assert result.auc(group="east").value == pytest.approx(apparent - np.mean(gains))


def test_a_model_is_compared_by_its_out_of_bag_auc():
    result = analysed({"M": MODEL, "x2": "x2"})
    y, final, drawn = DF["y"].to_numpy(), result.predict(DF).to_numpy(), refits(result, "M")
    losses = [
        roc_auc_score(y[out], final[out]) - roc_auc_score(y[out], scores[out])
        for scores, out in zip(drawn.scores, drawn.times == 0, strict=True)
    ]
    out_of_bag = roc_auc_score(y, final) - np.mean(losses)
    assert result.compare("M", "x2").aucs == pytest.approx((out_of_bag, roc_auc_score(y, DF["x2"])))
    assert f"On out-of-bag predictions (AUC {out_of_bag:.3f} vs " in result.results()


def test_useless_models_average_a_half_and_are_seldom_significant():
    model = Model([f"x{place}" for place in range(10)])
    results = [analysed(model, simulated(80, seed, 10), "noise") for seed in range(40)]
    rows = pd.concat([result.table() for result in results])
    assert abs(rows["auc"].mean() - 0.5) < 0.03 < rows["auc_corrected"].mean() - 0.5
    assert (rows["p_value"] < 0.05).sum() <= 4
    assert (rows["p_value"] < 0.05).equals((rows["auc_low"] > 0.5) | (rows["auc_high"] < 0.5))
    assert rows["validation"].iloc[0] == "out-of-bag"
    assert "is the out-of-bag estimate" in results[0].results()


def test_any_other_model_gives_all_repeated_folds_whatever_the_order_of_rows():
    scores = {"M": MODEL, "Bayes": Model(["x0", "x1"], GaussianNB())}
    result, shuffled = analysed(scores), analysed(scores, DF.sample(frac=1, random_state=1))
    assert result.table("folds").groupby("name")["repeat"].max().tolist() == [5, 5]
    assert result.table()["auc"].tolist() == pytest.approx(shuffled.table()["auc"].tolist())


def test_repeated_folds_lead_with_the_mean_of_their_own_aucs():
    result = analysed({"Bayes": Model(["x0", "x1"], GaussianNB()), "x2": "x2"}, by="site")
    x, y, east = DF[["x0", "x1"]], DF["y"], DF["site"] == "east"
    areas = []
    for fold in result._study.sample.scores["Bayes"].predictions.validation.folds:
        held_out = DF.index.isin(fold.rows)
        risks = GaussianNB().fit(x[~held_out], y[~held_out]).predict_proba(x)[:, 1]
        areas.append([roc_auc_score(y[r], risks[r]) for r in (held_out, held_out & east)])
    whole, in_east = np.mean(areas, axis=0)
    assert result.auc("Bayes").value == pytest.approx(whole)
    assert result.auc("Bayes", group="east").value == pytest.approx(in_east)
    assert result.compare("Bayes", "x2").aucs[0] == pytest.approx(whole)
    assert f"The AUC of the Bayes model was {whole:.3f}" in result.results()
    assert "The AUC of the Bayes model is the mean over 25" in result.results()


@pytest.mark.parametrize("cv", ["auto", "optimism"])
def test_the_p_value_is_the_level_at_which_the_interval_reaches_a_half(cv):
    model = Model(["log(x1)", "x2"])
    p_value = analysed(model, cv=cv).table()["p_value"].item()
    assert 1e-4 < p_value < 0.2
    at_that_level = analysed(model, cv=cv, level=1 - p_value)
    assert at_that_level.auc(average="corrected").low == pytest.approx(0.5)


def test_a_model_that_keeps_nothing_is_wholly_sensitive():
    result = analysed(Model("x2", select="univariable < 0.000001"), outcome="noise")
    assert result.table("optimism").set_index("measure")["corrected"]["sensitivity"] == 1
    assert "no model to assess" in result.results()
    assert "cut-off" not in result.results()


@pytest.mark.parametrize("estimator", ["firth", "logistic", "lasso", "svm"])
def test_a_refit_may_lack_every_patient_with_a_rare_sign(estimator):
    frame = pd.DataFrame({"y": [1] * 20 + [0] * 20, "sign": [1] + [0] * 39})
    result = analysed(Model("sign", estimator), frame)
    assert result.auc().low < 0.5 < result.auc().high


def test_a_model_needs_a_predictor_that_varies():
    with pytest.raises(RocError) as refused:
        analysed(Model("same"), DF.assign(same=3.5))
    assert refused.value.code == "predictors_constant"


def deviance(*columns):
    x = np.log(DF[list(columns)])
    fit = LogisticRegression(C=np.inf, tol=1e-10).fit(x, DF["y"])
    return 2 * log_loss(DF["y"], fit.predict_proba(x), normalize=False)


@pytest.mark.parametrize("cv", ["auto", 5])
@pytest.mark.parametrize("model", [MODEL, Model(["ln0", "log(x1)"])])
def test_nesting_sees_through_transformations(model, cv):
    data = Data(DF, define={"ln0": "log(x0)"})
    result = analysed({"x0": "x0", "M": model}, data, cv=cv)
    tests = result.table("comparisons").set_index("test")["p_value"]
    assert tests["nested"] == pytest.approx(chi2.sf(deviance("x0") - deviance("x0", "x1"), 1), 1e-3)
    assert math.isnan(tests["paired"])
    assert math.isnan(result.compare("M", "x0", measure="sensitivity").p_value)
    assert "The AUC of M was higher" not in result.results()


def test_nested_scores_are_compared_after_selection_and_in_a_validation_cohort():
    selecting = analysed({"x0": "x0", "M": Model(["x0", "x1"], select="univariable")})
    assert selecting.table("comparisons")["method"].tolist() == ["delong-cv"]
    cohorts = analysed({"x0": "x0", "M": MODEL}, by="site", train="east")
    west = DF[DF["site"] == "west"]
    plain = roc(west["y"], {"x0": west["x0"], "M": cohorts.predict(west)}).compare("M", "x0")
    assert cohorts.compare("M", "x0", group="west").p_value == pytest.approx(plain.p_value)
    assert math.isnan(cohorts.compare("M", "x0", group="east").p_value)


def test_an_unvalidated_model_has_no_test():
    result = analysed({"M": MODEL, "N": Model("x2")}, cv="none", by="site")
    assert result.table()[["p_value", "p_vs_first"]].isna().all(axis=None)
    assert result.table("comparisons")["p_value"].isna().all()
    assert result.table("calibration")["spiegelhalter_p"].isna().all()
    assert math.isnan(result.reclassification("N", "M").nri.low)
    assert math.isnan(result.compare("M", "N", measure="specificity").p_value)


def test_calibration_in_the_training_rows_is_corrected():
    result = analysed({"M": MODEL})
    slopes = [
        LogisticRegression(C=np.inf, tol=1e-8).fit(np.log(p / (1 - p))[:, None], DF["y"]).coef_
        for p in refits(result, "M").scores
    ]
    assert result.calibration().slope.value == pytest.approx(np.mean(slopes), abs=1e-3)
    assert f"the calibration slope was {np.mean(slopes):.3f}" in result.results()


def test_a_cox_model_has_the_slope_of_its_linear_predictor():
    model = {"M": Model(["log(x0)", "log(x1)", "x2"], "cox")}
    timed = {"outcome": "died", "time": "time", "horizons": 1}
    result = analysed(model, **timed)
    slopes = [
        analysed(Model("linear", "cox"), DF.assign(linear=scores[:, 0]), cv="none", **timed)
        .table("coefficients")["coefficient"]
        .item()
        for scores in refits(result, "M").scores
    ]
    assert result.table("calibration")["linear_slope"].item() == pytest.approx(np.mean(slopes))
    assert f"(over all of follow-up) was {np.mean(slopes):.3f}" in result.results()
    row = result.table("concordance").iloc[0]
    assert result.concordance().value == row["harrell_corrected"] < row["harrell_apparent"]


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (MODEL, {"id": "patient", "weight": 1 + np.arange(120) % 3}),
        (Model(["x0", "x1"], balanced=True), {}),
        (Model(["x0", "x1"], recalibrate="sigmoid"), {}),
        (Model(["x0", "x1"], "firth"), {"split": 0.3}),
    ],
)
def test_auto_corrects_every_kind_of_regression(model, options):
    result = analysed(
        {"M": model, "x2": "x2"},
        DF.assign(patient=np.arange(120) // 2 if "id" in options else 0),
        **options,
    )
    row = result.table().query("name == 'M'").iloc[0]
    assert row["auc_low"] < row["auc"] < row["auc_apparent"]
    assert row["p_value"] < 0.05
