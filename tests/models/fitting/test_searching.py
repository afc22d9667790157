"""Tuning against the same search done plainly, and selection for the user's own estimator."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from modelling import patients
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from clinroc_jupyter import Model, RocError, roc
from clinroc_jupyter._models.fitting import machines, searching
from clinroc_jupyter._models.fitting.forest import grown
from clinroc_jupyter._models.fitting.machines import GRIDS, Training, fit_machine
from clinroc_jupyter._models.folds import inner_folds

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 3))
Y = 1 * (2 * X[:, 0] * X[:, 1] + X[:, 0] + RANDOM.logistic(size=120) / 2 > 0)
TRAINING, FOLDS = Training(X, Y, None, 0), inner_folds(Y, None, 0, 3)
FEATURES, OUTCOME = patients(120)
SHEET = FEATURES.assign(noise=RANDOM.normal(size=120), ill=OUTCOME)
PREDICTORS = ["noise", "age", "CRP", "ward"]


@pytest.mark.parametrize("depth", [1, 2])
def test_a_cut_tree_is_a_classification_tree_of_that_depth(depth):
    forest = grown(X, Y, None, 3, n_estimators=1, min_samples_leaf=10)
    times = np.bincount(np.random.RandomState(3).choice(120, 120), minlength=120)
    tree = DecisionTreeClassifier(max_depth=depth, min_samples_leaf=10).fit(X, Y, times)
    np.testing.assert_allclose(forest.mean(forest.leaves(X), depth), tree.predict_proba(X))
    np.testing.assert_array_equal(forest.unseen[0], times == 0)


def test_out_of_bag_risks_are_those_of_scikit_learn_but_for_chance():
    settings = {"n_estimators": 150, "max_features": "sqrt", "min_samples_leaf": 5}
    forest = grown(X, Y, None, 0, **settings)
    theirs, again = (
        RandomForestClassifier(**settings, oob_score=True, random_state=seed)
        .fit(X, Y)
        .oob_decision_function_
        for seed in (0, 1)
    )
    chance = np.abs(again - theirs).mean()
    ours = forest.mean(forest.leaves(X), None, forest.unseen)
    assert np.abs(ours - theirs).mean() < 1.25 * chance
    assert np.abs(forest.predict_proba(X) - theirs).mean() > 1.25 * chance


@pytest.mark.parametrize("name", ["xgboost", "boosting"])
def test_stages_choose_what_separate_fits_do(name, monkeypatch):
    first, last = GRIDS[name]
    monkeypatch.setitem(GRIDS, name, {first: (1, 3), last: (2, 8)})
    grid = [{first: a, last: b} for a, b in product((1, 3), (2, 8))]
    plain = (fit_machine(name, TRAINING, settings) for settings in grid)
    risks = [cross_val_predict(one, X, Y, cv=FOLDS, method="predict_proba") for one in plain]
    np.testing.assert_allclose([*searching._of_trees(name, TRAINING, FOLDS)], risks, atol=1e-6)
    best = grid[np.argmin([brier_score_loss(Y, each[:, 1]) for each in risks])]
    assert searching.search(name, TRAINING, FOLDS, bagged=True) == best


def test_one_kernel_matrix_gives_the_svms_own_risks(monkeypatch):
    shared = [*searching._of_svm(TRAINING, FOLDS)]
    monkeypatch.setattr(searching, "_MOST_ROWS_OF_A_KERNEL", 0)
    np.testing.assert_allclose(shared, [*searching._of_svm(TRAINING, FOLDS)], atol=0.01)
    assert searching.search("svm", TRAINING, FOLDS, bagged=True)["gamma"] >= 0.1  # it is curved


def test_no_search_sees_the_rows_that_test_it(monkeypatch):
    sizes = []

    def spy(name, training, folds, *, bagged):
        sizes.append(len(training.y))
        return {"gamma": 0.01, "C": 10}

    monkeypatch.setattr("clinroc_jupyter._models.fitting.built_in.search", spy)
    result = roc("ill", Model(PREDICTORS, "svm", tune=True), data=SHEET, cv=3)
    assert sizes == [80, 80, 80, 120]
    assert result.table("tuning")["chosen"].tolist() == [0.01, 10]
    assert result.estimator().C == 10
    assert result.estimator().best_params_ == {"gamma": 0.01, "C": 10}


@pytest.mark.parametrize("estimator", ["logistic", "firth", LogisticRegression()])
def test_what_has_no_grid_is_refused(estimator):
    with pytest.raises(RocError) as refused:
        Model(["age"], estimator, tune=True)
    assert refused.value.values["option"] == "tune"


def test_the_users_own_search_is_reported_and_returned():
    search = GridSearchCV(LogisticRegression(), {"C": [1e-6, 1]}, scoring="neg_log_loss")
    result = roc("ill", Model(["age", "CRP"], search), data=SHEET, cv=2)
    row = result.table("tuning").iloc[0]
    assert (row["setting"], row["tried"], row["chosen"]) == ("C", "1e-06, 1", 1)
    plain = search.fit(SHEET[["age", "CRP"]], OUTCOME)
    estimator = result.estimator()
    assert estimator.best_params_ == plain.best_params_
    expected = plain.predict_proba(SHEET[["age", "CRP"]])
    np.testing.assert_allclose(estimator.predict_proba(SHEET), expected)
    again = roc("ill", Model(estimator=estimator, fitted=True), data=SHEET)
    np.testing.assert_allclose(again.predict(SHEET), result.predict(SHEET))


@pytest.mark.parametrize("select", ["backward", "univariable", "lasso"])
def test_every_model_gets_the_same_predictors_in_every_fold(select, monkeypatch):
    monkeypatch.setitem(machines.SETTINGS["forest"], "n_estimators", 3)
    sheet = SHEET.assign(age=SHEET["age"].mask(SHEET.index % 6 == 0))
    estimators = {"A": "logistic", "B": "forest", "C": DecisionTreeClassifier(max_depth=2)}
    models = {name: Model(PREDICTORS[:3], one, select=select) for name, one in estimators.items()}
    result = roc("ill", models, data=sheet, missing="keep", cv=3, resamples=100)
    kept = result.table("selection").groupby("predictor")[["selected", "kept"]]
    assert (kept.nunique() == 1).all(axis=None)
    selected = kept.first().query("selected").index
    assert set(result.estimator("C").estimator_.feature_names_in_) == set(selected)
    assert "same predictors" in result.results(brief=True)


def test_a_pipeline_that_lists_its_columns_keeps_those_selected():
    columns = make_column_transformer((StandardScaler(), PREDICTORS[:3]), (OneHotEncoder(), [3]))
    own = make_pipeline(columns, LogisticRegression(C=1e6, tol=1e-8))
    models = {"own": own, "ours": "logistic"}
    models = {name: Model(PREDICTORS, one, select="univariable") for name, one in models.items()}
    result = roc("ill", models, data=SHEET, cv=2)
    assert not result.table("selection").query("predictor == 'noise'")["selected"].any()
    pd.testing.assert_series_equal(
        result.predict(SHEET, "own"), result.predict(SHEET, "ours"), check_names=False, atol=1e-3
    )


@pytest.mark.parametrize("estimator", [LinearSVC(), LogisticRegression()])
def test_with_nothing_selected_all_get_one_score(estimator):
    model = Model(["noise"], estimator, select="univariable < 0.00001")
    assert roc("ill", model, data=SHEET, cv=2).predict(SHEET).nunique() == 1
