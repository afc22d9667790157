"""Models as a user meets them, through roc()."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from modelling import FOLDS, patients
from sklearn import model_selection as ms
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from clinroc_jupyter import Model, RocError, roc
from clinroc_jupyter._models.folds import stratified_folds

X, Y = patients()
NUMBERS = ["age", "CRP"]
DATA = X.astype({"ward": str}).assign(outcome=np.array(["well", "ill"])[Y])
PIPELINE = make_pipeline(StandardScaler(), LogisticRegression())


def analysed(model, data=DATA, **options):
    return roc("outcome", model, data=data, positive="ill", resamples=100, **options)


def held_out(estimator, x, y, **options):
    return ms.cross_val_predict(estimator, x, y, method="predict_proba", **options)


def notes(analysis):
    return {note.code for note in analysis.notes}


@pytest.mark.parametrize("estimator", [PIPELINE, XGBClassifier(n_estimators=5, n_jobs=1)])
def test_the_auc_is_that_of_cross_val_predict_and_its_folds_of_cross_val_score(estimator):
    result = analysed(Model(NUMBERS, estimator), cv=5)
    expected = held_out(estimator, X[NUMBERS], Y, cv=FOLDS)[:, 1]
    by_fold = ms.cross_val_score(estimator, X[NUMBERS], Y, cv=FOLDS, scoring="roc_auc")
    assert result.auc().value == pytest.approx(roc_auc_score(Y, expected), abs=1e-12)
    assert result.auc(average="folds").value == pytest.approx(by_fold.mean(), abs=1e-12)
    np.testing.assert_allclose(result.table("folds")["auc"][:5], by_fold)
    assert result.calibration().brier.value == pytest.approx(np.mean((expected - Y) ** 2))


def test_several_classes_give_the_macro_average():
    x, y = patients(classes=3)
    labels = np.array(["mild", "critical", "moderate"])[y]
    result = roc(labels, Model(x[NUMBERS], PIPELINE), cv=(5, 2), resamples=100)
    splitter = ms.RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0)
    by_fold = ms.cross_val_score(PIPELINE, x[NUMBERS], labels, cv=splitter, scoring="roc_auc_ovr")
    assert result.auc(average="folds").value == pytest.approx(by_fold.mean())


def test_selecting_among_noise_inside_a_pipeline_stays_near_a_half():
    random = np.random.default_rng(0)
    y, honest, leaked = np.arange(100) % 2, [], []
    for _ in range(4):
        x = random.normal(size=(100, 2000))
        selecting = make_pipeline(SelectKBest(k=20), LogisticRegression())
        honest.append(roc(y, Model(x, selecting)).auc().value)
        leaked.append(roc(y, Model(SelectKBest(k=20).fit_transform(x, y), PIPELINE)).auc().value)
    assert np.mean(honest) == pytest.approx(0.5, abs=0.08)
    assert min(leaked) > 0.85


def test_repeating_each_patients_row_stays_near_a_half_with_id():
    random = np.random.default_rng(0)
    patient = random.permutation(150).repeat(3)
    x, y = random.normal(size=(150, 5))[patient], patient % 2
    model = Model(x, KNeighborsClassifier(3))
    result = roc(y, model, id=patient, cv=5, resamples=100)
    assert result.auc().value == pytest.approx(0.5, abs=0.08)
    assert roc(y, model).auc().value > 0.8
    folds = stratified_folds(y, patient, 5, 0)
    expected = held_out(model.estimator, x, y, cv=folds)[:, 1]
    assert result.auc().value == pytest.approx(roc_auc_score(y, expected))


@pytest.mark.parametrize("how", ["split", "by"])
def test_model_and_cut_off_are_frozen_from_the_training_cohort(how):
    _, drawn = ms.train_test_split(np.arange(200), test_size=0.3, stratify=Y, random_state=0)
    test = np.isin(np.arange(200), drawn)
    cohorts = {"by": np.where(test, "test", "train"), "train": "train"}
    result = analysed(
        Model(NUMBERS, PIPELINE), cv=5, **({"split": 0.3} if how == "split" else cohorts)
    )
    x, y = X[NUMBERS][~test], Y[~test]
    inside = held_out(PIPELINE, x, y, cv=FOLDS)[:, 1]
    refitted = make_pipeline(StandardScaler(), LogisticRegression()).fit(x, y)
    outside = refitted.predict_proba(X[NUMBERS][test])[:, 1]
    assert result.auc(group="train").value == pytest.approx(roc_auc_score(y, inside))
    assert result.auc(group="test").value == pytest.approx(roc_auc_score(Y[test], outside))
    false_alarms, hits, cutoffs = roc_curve(y, inside)
    cutoff, point = cutoffs[np.argmax(hits - false_alarms)], result.at(group="test")
    assert point.cutoff == pytest.approx(cutoff)
    assert point.tp == (outside[Y[test] == 1] >= cutoff).sum()


def test_the_corrected_auc_lies_between_out_of_bag_and_apparent():
    result = analysed(Model(NUMBERS), cv="bootstrap")
    fit = sm.Logit(Y, sm.add_constant(X[NUMBERS])).fit(disp=False)
    apparent = roc_auc_score(Y, fit.predict())
    assert result.auc().value < result.auc(average="corrected").value < apparent
    ratios = result.table("coefficients")["odds_ratio"]
    np.testing.assert_allclose(ratios, [np.nan, *np.exp(fit.params[1:])])


def test_a_trained_model_brings_its_own_predictors():
    trained = LogisticRegression().fit(DATA[["CRP", "age"]], DATA["outcome"])
    result = analysed(Model(estimator=trained, fitted=True))
    expected = roc_auc_score(Y, trained.predict_proba(DATA[["CRP", "age"]])[:, 0])
    assert result.auc().value == pytest.approx(expected)
    assert "trained_model" in notes(result)


def test_a_failing_fit_names_the_model_and_the_fold():
    with pytest.raises(RocError, match=r'"Nearest" failed in fold 1 of 5.*text in ward'):
        analysed({"Nearest": Model(["age", "ward"], KNeighborsClassifier())})


def test_models_share_their_folds_and_leave_the_data_alone():
    data = DATA.copy()
    result = analysed({"a": Model(NUMBERS), "b": Model(NUMBERS[::-1]), "age": "age"}, data)
    assert result.compare("a", "b").difference.value == 0
    pd.testing.assert_frame_equal(data, DATA)
