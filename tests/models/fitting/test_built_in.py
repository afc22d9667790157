import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from modelling import FOLDS, codes, patients, predicted
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from clinroc_jupyter import Model, RocError
from clinroc_jupyter._models.fitting import machines
from clinroc_jupyter._models.folds import scheme
from clinroc_jupyter._models.model import BUILT_IN, REGRESSIONS
from clinroc_jupyter._stats.canonical import Canonical
from clinroc_jupyter._text.words import Words

pytestmark = pytest.mark.filterwarnings("error")

X, Y = patients()


@pytest.fixture(autouse=True)
def _small_forest(monkeypatch):
    monkeypatch.setitem(machines.SETTINGS["forest"], "n_estimators", 20)


def plain_logistic(**options):
    labels, numbers = OneHotEncoder(drop="first"), StandardScaler()
    columns = make_column_transformer((labels, ["ward"]), remainder=numbers)
    options |= {"alpha": 1e-12} if hasattr(LogisticRegression(), "alpha") else {"C": 1e12}
    return make_pipeline(columns, LogisticRegression(tol=1e-10, max_iter=999, **options))


def dummies(features):
    return sm.add_constant(pd.get_dummies(features, drop_first=True, dtype=float))


def worded(predictions):
    """The notes in both languages, which fails if the wording lacks an entry or a value."""
    return [
        Words(language)(f"note.{f.code}", **f.values)
        for language in ("en", "zh")
        for f in predictions.findings
    ]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("balanced", [False, True])
def test_logistic_is_unpenalised(classes, balanced):
    x, y = patients(classes=classes)
    peer = plain_logistic(class_weight="balanced" if balanced else None)
    expected = cross_val_predict(
        peer, x.astype({"ward": object}), y, cv=FOLDS, method="predict_proba"
    )
    found = predicted(Model(balanced=balanced), x, y)
    np.testing.assert_allclose(
        found.scores, expected[:, 1] if classes == 2 else expected, atol=1e-5
    )
    assert ("balanced_weights" in codes(found)) == balanced


def test_a_lasso_takes_the_median_or_the_commonest_category():
    x, y = patients()
    x.loc[::7, "age"], x.loc[::9, "ward"] = np.nan, np.nan
    filled = x.fillna({"age": x["age"].median(), "ward": x["ward"].mode()[0]})
    found, expected = (
        predicted(Model(None, "lasso", penalty=0.01), f, y, "none") for f in (x, filled)
    )
    np.testing.assert_allclose(found.scores, expected.scores, atol=1e-8)
    assert codes(found)["imputed_predictors"]["rows"] == x.isna().any(axis=1).sum()
    assert "age and ward" in " ".join(worded(found))


@pytest.mark.parametrize(
    ("name", "classes"),
    [(name, k) for name in BUILT_IN for k in (2, 3) if (name, k) != ("firth", 3)],
)
def test_every_built_in_learns_and_gives_probabilities(name, classes):
    x, y = patients(150, classes)
    found = predicted(Model(estimator=name), x, y, 3, weight=np.linspace(1, 2, 150))
    assert found.probabilities
    assert 0.62 < roc_auc_score(y, found.scores, multi_class="ovr") < 0.9
    assert (
        (found.final.regression is None)
        == (found.final.written() is None)
        == (name not in REGRESSIONS)
    )
    assert list(codes(found)) == []


@pytest.mark.parametrize("mixing", [0, 1])
def test_a_wide_logistic_regression_reaches_the_maximum_likelihood(mixing):
    random = np.random.default_rng(0)
    x = random.normal(size=(2000, 20)) @ (np.eye(20) + mixing * random.normal(size=(20, 20)))
    y = (x[:, 0] / x[:, 0].std() + random.logistic(size=2000) > 0).astype(int)
    found = predicted(Model(), pd.DataFrame(x), y, 2)
    expected = sm.Logit(y, sm.add_constant(x)).fit(disp=False).predict()
    np.testing.assert_allclose(found.final.training_scores, expected, atol=1e-6)
    assert list(codes(found)) == []


def test_lasso_finds_two_predictors_among_many():
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(120, 150)))
    y = (random.random(120) < expit(2 * x[0] - 2 * x[1])).to_numpy(dtype=int)
    assert roc_auc_score(y, predicted(Model(estimator="lasso"), x, y, 3).scores) > 0.85


def test_a_lasso_of_several_classes_meets_the_conditions_for_its_optimum():
    random = np.random.default_rng(0)
    x, weight = random.normal(size=(120, 5)), random.uniform(0.5, 1.5, 120)
    y = np.digitize(x[:, 0] + random.normal(size=120), [1, 1.7])
    found = predicted(
        Model(estimator="lasso", penalty=0.03), pd.DataFrame(x), y, "none", weight=weight
    )
    residual = weight[:, None] * (np.eye(3)[y] - found.scores) / weight.sum()
    pull = np.abs(residual.T @ ((x - x.mean(axis=0)) / x.std(axis=0))).max(axis=0)
    assert np.abs(residual.sum(axis=0)).max() < 0.003  # the intercept is not shrunk
    assert pull.max() < 1.05 * 0.03
    assert [f"x{j + 1}" for j in np.flatnonzero(pull > 0.98 * 0.03)] == list(found.final.selected)
    assert 0 < len(found.final.selected) < 5


class OrderedSVC(SVC):
    """Where the solver stops depends on the order of the rows, and on their last digits."""

    def fit(self, x, y):
        order = Canonical(x, [False, False], y).rows
        return super().fit(x[order].round(9), y[order])


def test_svm_is_platt_scaled_within_the_fold():
    machine = make_pipeline(StandardScaler(), OrderedSVC())
    peer = CalibratedClassifierCV(machine, cv=FOLDS, ensemble=False)
    x, expected = X[["age", "CRP"]], np.empty(len(Y))
    for train, test in FOLDS.split(x, Y):
        train = train[Canonical(x.to_numpy()[train], [False, False], Y[train]).rows]
        expected[test] = peer.fit(x.iloc[train], Y[train]).predict_proba(x.iloc[test])[:, 1]
    np.testing.assert_allclose(predicted(Model(estimator="svm"), x, Y).scores, expected, atol=1e-4)


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_recalibration_undoes_class_weights(method):
    y = Y * (np.arange(len(Y)) < 110)
    found = predicted(Model(balanced=True, recalibrate=method), X, y)
    assert predicted(Model(balanced=True), X, y).scores.mean() > y.mean() + 0.15
    assert found.scores.mean() == pytest.approx(y.mean(), abs=0.02)
    assert found.final.written() is None
    assert list(codes(found)) == ["coefficients_before_recalibration"]
    assert worded(found)


@pytest.mark.parametrize(
    "model", [Model(), Model(estimator="lasso"), Model(recalibrate="isotonic")]
)
def test_a_folds_scores_do_not_depend_on_its_outcomes(model):
    splits = list(KFold(2).split(X))
    test = splits[0][1]
    flipped = Y.copy()
    flipped[test] = 1 - Y[test]
    before, after = (predicted(model, X, y, splits).scores for y in (Y, flipped))
    assert (before[test] == after[test]).all()
    assert not (before == after).all()


def test_repeats_are_averaged():
    found = predicted(Model(), X, Y, (3, 2))
    repeats = np.zeros((2, len(Y)))
    for fold in found.validation.folds:
        repeats[fold.repeat - 1, fold.rows] = fold.scores
    assert [fold.number for fold in found.validation.folds] == [1, 2, 3, 1, 2, 3]
    np.testing.assert_allclose(found.scores, repeats.mean(axis=0))


def test_other_rows_are_scored_by_the_model_of_all_the_training_rows():
    training = np.arange(len(Y)) % 4 > 0
    found = predicted(Model(), X, Y, training=training)
    expected = sm.Logit(Y[training], dummies(X)[training]).fit(disp=False).predict(dummies(X))
    np.testing.assert_allclose(found.scores[~training], expected[~training], atol=1e-6)
    np.testing.assert_allclose(found.final.training_scores, expected[training], atol=1e-6)
    assert (found.scores[training] == predicted(Model(), X[training], Y[training]).scores).all()
    assert all((found.scores[fold.rows] == fold.scores).all() for fold in found.validation.folds)


def test_the_bootstrap_gives_harrells_optimism_and_out_of_bag_scores():
    x, gains, out_of_bag = dummies(X).to_numpy(), [], np.full((30, len(Y)), np.nan)
    for row, split in zip(
        out_of_bag, scheme("bootstrap", Y, None, seed=0, resamples=30).splits, strict=True
    ):
        drawn = split.chosen
        p = sm.Logit(Y[drawn], x[drawn]).fit(disp=False).predict(x)
        gains.append(roc_auc_score(Y[drawn], p[drawn]) - roc_auc_score(Y, p))
        row[split.test] = p[split.test]
    found = predicted(Model(), X, Y, "bootstrap")
    assert found.validated.apparent - found.validated.corrected == pytest.approx(
        np.mean(gains), abs=1e-6
    )
    np.testing.assert_allclose(found.scores, np.nanmean(out_of_bag, axis=0), atol=1e-6)
    assert (found.validation.folds, list(codes(found))) == ((), [])


def test_leave_one_out_has_a_note_and_no_folds():
    found = predicted(Model(), X[["age"]][:30], Y[:30], "loo")
    assert (found.validation.folds, found.validated) == ((), None)
    assert "biases the AUC downwards" in " ".join(worded(found))


def test_odds_ratios_are_in_the_predictors_own_units():
    x = X.assign(age=X["age"] * 1e6 + 1e9)
    table = (
        predicted(Model(), x, Y, classes=[("well",), ("ill", "dead")])
        .final.regression.multivariable(0.9)
        .query("not reference")
    )
    fit = sm.Logit(Y, dummies(X)).fit(disp=False)
    assert table["term"].tolist() == [
        "(Intercept)",
        "age",
        "CRP",
        "ward: ER vs A",
        "ward: ICU vs A",
    ]
    assert set(table["class"]) == {"ill/dead"}
    unit = np.array([1e6, 1, 1, 1])
    np.testing.assert_allclose(table["coefficient"][1:] * unit, fit.params[1:], rtol=1e-8)
    np.testing.assert_allclose(table["p_value"][1:], fit.pvalues[1:], rtol=1e-6)
    np.testing.assert_allclose(
        table[["odds_ratio_low", "odds_ratio_high"]][2:], np.exp(fit.conf_int(0.1))[2:], rtol=1e-8
    )


def test_several_classes_give_a_multinomial_table():
    x, y = patients(classes=3)
    found = predicted(Model(), x, y, classes=[("a",), ("b",), ("c",)])
    table, fit = (
        found.final.regression.multivariable().query("not reference"),
        sm.MNLogit(y, dummies(x)).fit(disp=False),
    )
    assert table["class"].tolist() == ["b vs a"] * 5 + ["c vs a"] * 5
    np.testing.assert_allclose(table["coefficient"], fit.params.T.to_numpy().ravel(), rtol=1e-7)
    np.testing.assert_allclose(table["se"], fit.bse.T.to_numpy().ravel(), rtol=1e-7)
    assert found.final.written().splitlines()[1].startswith("ln(P(c) / P(a)) = ")


@pytest.mark.parametrize("classes", [2, 3])
def test_whole_weights_equal_copies_within_a_patient(classes):
    x, y = patients(classes=classes)
    count = np.random.default_rng(1).integers(1, 4, len(y))
    rows = np.arange(len(y)).repeat(count)
    copies = dummies(x).to_numpy()[rows]
    fit = sm.MNLogit(y[rows], copies).fit(disp=False)
    influence = pd.DataFrame(fit.model.score_obs(fit.params.ravel("F"))).groupby(rows).sum()
    influence = influence.to_numpy() @ fit.normalized_cov_params
    se = np.sqrt((influence**2).sum(axis=0) * 200 / 199)
    for found in (
        predicted(Model(), x, y, weight=7.0 * count),
        predicted(Model(), x.iloc[rows], y[rows], patient=rows),
    ):
        table = found.final.regression.multivariable().query("not reference")
        np.testing.assert_allclose(table["coefficient"], fit.params.ravel("F"), rtol=1e-6)
        np.testing.assert_allclose(table["se"], se, rtol=1e-6)


def test_the_equation_reproduces_the_probabilities():
    found = predicted(Model(), X, Y)
    left, right = found.final.written().split(" = ", 1)
    expression = re.sub(r"\[ward = (\w+)\]", r'(ward == "\1")', right).replace("×", "*")
    assert left == "logit(P)"
    np.testing.assert_allclose(
        expit(eval(expression, dict(X.items()))), found.final.training_scores, atol=1e-5
    )


def test_complete_separation_gives_a_note_and_no_odds_ratios():
    found = predicted(Model(), X.assign(stay=Y + np.linspace(0, 0.9, len(Y))), Y)
    assert found.final.regression.multivariable().query("not reference")["odds_ratio"].isna().all()
    assert found.final.written() is None
    assert list(codes(found))[:2] == ["predictor_leak", "separation"]
    assert codes(found)["predictor_leak"]["predictors"] == ("stay",)
    assert roc_auc_score(Y, found.scores) > 0.99
    assert worded(found)


@pytest.mark.parametrize("rows", [200, 20_000])
def test_a_sign_seen_only_in_cases_loses_only_its_own_odds_ratio(rows):
    x, y = patients(rows)
    sign = np.isin(np.arange(rows), np.flatnonzero(y)[:3])
    found = predicted(Model(), x.assign(sign=1.0 * sign), y)
    without = sm.Logit(y[~sign], dummies(x)[~sign]).fit(disp=False)
    table = found.final.regression.multivariable().query("not reference").set_index("term")
    assert codes(found)["separation"]["predictors"] == ("sign",)
    assert table.loc["sign", "coefficient":"p_value"].isna().all()
    np.testing.assert_allclose(
        table.loc["age", ["coefficient", "se"]].astype(float),
        [without.params["age"], without.bse["age"]],
        rtol=1e-4,
    )


def test_an_extreme_value_is_not_separation():
    x = X.copy()
    x.loc[np.flatnonzero(Y)[0], "CRP"] = 1e4
    assert "separation" not in codes(predicted(Model(), x, Y))


def test_redundant_predictors_are_left_out_and_named():
    found = predicted(Model(), X.assign(months=12 * X["age"], site=0.1), Y)
    np.testing.assert_allclose(found.scores, predicted(Model(), X, Y).scores, atol=1e-9)
    assert codes(found)["redundant_predictors"]["predictors"] == ("months", "site")
    assert (
        found.final.regression.multivariable().query("not reference")["se"].isna().tolist()
        == [False] * 5 + [True] * 2
    )
    assert "months" not in found.final.written()
    assert worded(found)


@pytest.mark.parametrize(("cases", "noted"), [(39, True), (40, False)])
def test_events_are_counted_per_parameter(cases, noted):
    found = predicted(Model(), X, (np.arange(200) < cases).astype(int))
    assert ("has 9.7 events per" in " ".join(worded(found))) == noted


def test_a_label_that_gives_away_the_outcome_is_noted():
    drug = pd.Categorical(np.where(Y, "b", np.resize(["a", "c"], len(Y))))
    found = predicted(Model(estimator="forest"), X.assign(drug=drug), Y)
    assert codes(found)["predictor_leak"]["predictors"] == ("drug",)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (X.assign(name=pd.Categorical(X.index.astype(str))), {}, "200 different labels"),
        (X.assign(age=np.inf), {}, "infinite values in age"),
        (X[[]], {}, "no predictors"),
        (X[["age"]] * 0, {}, "Every predictor of model .M. has the same value"),
        (X, {"weight": np.full(200, 2.0), "frequency": True}, "one row a patient"),
        (X, {"classes": [("a",), ("b",), ("c",)]}, "no training row of the class c"),
    ],
)
def test_what_cannot_be_right_is_refused(x, options, message):
    with pytest.raises(RocError, match=message):
        predicted(Model(), x, Y, **options)
