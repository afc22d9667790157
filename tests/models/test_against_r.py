"""Regressions through roc(), against the reference values of glm, logistf, rms and glmnet."""

import numpy as np
import pandas as pd
import reference
from reference import check
from scipy.special import expit

from clinroc_jupyter import Data, Model, roc


def typed(case, name):
    options = case["options"]
    if name == options.get("spline"):
        return f"spline({name}, {options['n_knots']})"
    return f"log({name})" if name in options["log"] else name


def term(case, name):
    """Our name for the reference's ``age`` or ``sex=m``."""
    name, _, level = name.partition("=")
    if level:
        return f"{name}: {level} vs {case['options']['categories'][name][0]}"
    return "(Intercept)" if name == "intercept" else typed(case, name)


def analysed(case, estimator="logistic", cv="none", **fitting):
    table, options = reference.data(case), case["options"]
    table = table.dropna(subset=[case["outcome"], *options["predictors"]])
    terms = [typed(case, name) for name in options["predictors"]]
    model = Model(terms, estimator, per=options["per"], **fitting)
    data = Data(table, categories=options["categories"])
    sides = {"positive": case["positive"], "negative": reference.controls(case, table)}
    return roc(case["outcome"], model, data=data, cv=cv, **sides), table


def row_of(table, name):
    return table[table["term"].str.replace(r":.*", "", regex=True) == name].iloc[0]


@reference.cases("logistic")
def test_logistic(case):
    (result, table), expected = analysed(case, cv="optimism"), case["expected"]
    for kind, own in (("univariable", "univariable"), ("coefficients", "multivariable")):
        found = result.table(kind).set_index("term")
        for name, values in expected[own].items():
            row = found.loc[term(case, name)]
            keys = ["coefficient", "se", "wald", "odds_ratio", "p_value"]
            theirs = [values[key] for key in ("coefficient", "se", "wald_chi2", "odds_ratio", "p")]
            check(case, name, row[keys].astype(float), theirs)
            check(case, name, [row.odds_ratio_low, row.odds_ratio_high], values["ci"])
    found, fit = result.table("coefficients"), result.table("fit").iloc[0]
    check(case, "intercept", [found.coefficient[0], found.se[0]], [*expected["intercept"].values()])
    for name in case["options"]["predictors"]:
        row = row_of(found, typed(case, name))
        check(case, "lr_p", row.lr_p, expected["drop_tests"][name]["p"])
        check(case, "vif", row.vif, expected["vif"][name])
    for key, own in (
        ("n", "n"),
        ("events", "events"),
        ("aic", "aic"),
        ("nagelkerke_r2", "r2_nagelkerke"),
    ):
        check(case, key, fit[own])
    test = [fit.hosmer_lemeshow, fit.hosmer_lemeshow_df, fit.hosmer_lemeshow_p]
    check(case, "hosmer_lemeshow", test, [*expected["hosmer_lemeshow"].values()])
    check(case, "risks", result.predict(table.head()))
    check(case, "auc", result.auc().value)
    check(case, "corrected_auc", result.auc(average="corrected").value)
    if "corrected_slope" in expected:
        corrected = result.table("optimism").set_index("measure")["corrected"]
        check(case, "corrected_slope", corrected["slope"])
    kept = analysed(case, select="backward")[0].table("selection").query("selected")["predictor"]
    assert list(kept) == [typed(case, name) for name in expected["backward_aic"]]


@reference.cases("firth")
def test_firth(case):
    result, table = analysed(case, "firth")
    found = result.table("coefficients").set_index("term")
    for key, own in (("coefficients", "coefficient"), ("se", "se")):
        for name, value in case["expected"][key].items():
            check(case, key, found.loc[term(case, name), own], value)
    check(case, "risks", result.predict(table.head()))


@reference.cases("spline")
def test_spline(case):
    (result, table), expected = analysed(case), case["expected"]
    name = typed(case, case["options"]["spline"])
    (model,) = (score.predictions for score in result._study.sample.scores.values())
    check(case, "knots", model.final.encoder.sheet_knots(model.predictors.index(name)))
    check(case, "risks", result.predict(table.head()))
    check(case, "log_likelihood", model.final.regression.goodness.log_likelihood)
    found = row_of(result.table("coefficients"), name).nonlinear_p
    check(case, "nonlinearity", found, expected["nonlinearity"]["p"])


@reference.cases("nomogram")
def test_nomogram(case):
    (result, table), options = analysed(case), case["options"]
    for name, values in options["at"].items():
        rows = pd.concat([table.head(1)] * len(values)).assign(**{name: values})
        found = result.points(rows)[typed(case, name)]
        check(case, "points", found, case["expected"]["points"][name])
        most = result.points(table)[typed(case, name)].max()
        check(case, "max_points", most, case["expected"]["max_points"][name])
    (nomogram,) = (
        score.predictions.final.nomogram for score in result._study.sample.scores.values()
    )
    check(case, "points_per_logit", nomogram.points_per_unit)
    check(case, "logit_at_zero_points", nomogram.linear_at_zero)
    check(case, "risks", expit(nomogram.linear(np.array(options["total_points"]))))


@reference.cases("lasso")
def test_lasso(case):
    reference.need(case)
    expected = case["expected"]
    each = zip(
        case["options"]["lambdas"], expected["coefficients"], expected["selected"], strict=True
    )
    for penalty, coefficients, selected in each:
        found = analysed(case, "lasso", penalty=penalty)[0].table("coefficients")
        found = found.set_index("term")["coefficient"]
        ours = [found.get(term(case, name), 0) for name in coefficients]
        check(case, "coefficients", ours, [*coefficients.values()])
        assert list(found[found != 0].index[1:]) == [term(case, name) for name in selected]
    (model,) = (s.predictions for s in analysed(case, "lasso")[0]._study.sample.scores.values())
    check(case, "lambda_max", model.final.lasso.penalties[0])
