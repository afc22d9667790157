import pickle
import time
import warnings

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from modelling import FOLDS, codes, patients, predicted
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_selection import SelectKBest, mutual_info_classif
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from clinroc_jupyter import Model, RocError, roc
from clinroc_jupyter._text.words import Words

pytestmark = pytest.mark.filterwarnings("error")

TABLE, Y = patients()
X = TABLE[["age", "CRP"]]
LABELS = np.array(["well", "ill"])[Y]
CLASSES = [("well",), ("ill",)]


def scaled(classifier):
    return make_pipeline(StandardScaler(), classifier)


def search(**options):
    return GridSearchCV(
        scaled(LogisticRegression()),
        {"logisticregression__fit_intercept": [False, True]},
        **options,
    )


def encoded(columns):
    encoder = make_column_transformer((OneHotEncoder(), columns), remainder=StandardScaler())
    return make_pipeline(encoder, LogisticRegression())


def note(predictions, code):
    texts = {name: Words(name)(f"note.{code}", **codes(predictions)[code]) for name in ("en", "zh")}
    return texts["en"]


@pytest.mark.parametrize(
    ("estimator", "x"),
    [
        (scaled(LogisticRegression()), X),
        (search(cv=2), X),
        (XGBClassifier(n_estimators=5, n_jobs=1), X),
        (XGBClassifier(n_estimators=5, n_jobs=1, enable_categorical=True), TABLE),
        (encoded(["ward"]), TABLE),
        (encoded(make_column_selector(dtype_include="category")), TABLE),
    ],
)
def test_scores_are_those_of_cross_val_predict(estimator, x):
    before = pickle.dumps(estimator)
    found = predicted(Model(estimator=estimator), x, Y, classes=CLASSES)
    assert found.final.training_scores.shape == Y.shape
    assert pickle.dumps(estimator) == before
    expected = cross_val_predict(estimator, x, Y, cv=FOLDS, method="predict_proba")
    np.testing.assert_allclose(found.scores, expected[:, 1], atol=1e-12)


@pytest.mark.parametrize("classes", [2, 3])
def test_without_probabilities_the_decision_function_serves(classes):
    x, y = patients(classes=classes)
    x, estimator = x[["age", "CRP"]], scaled(LinearSVC())
    found = predicted(Model(estimator=estimator), x, y)
    expected = cross_val_predict(estimator, x, y, cv=FOLDS, method="decision_function")
    np.testing.assert_allclose(found.scores, expected)
    assert not found.probabilities
    peer = CalibratedClassifierCV(estimator, method="isotonic", cv=FOLDS, ensemble=False)
    expected = cross_val_predict(peer, x, y, cv=FOLDS, method="predict_proba")
    found = predicted(Model(estimator=estimator, recalibrate="isotonic"), x, y)
    np.testing.assert_allclose(found.scores, expected[:, 1] if classes == 2 else expected)
    assert found.probabilities


def test_text_arrives_as_text_and_a_matrix_as_an_array():
    def icu(frame):
        assert frame["ward"].dtype != "category"
        return (frame[["ward"]] == "ICU").astype(float)

    text = make_pipeline(FunctionTransformer(icu), GaussianNB())
    assert predicted(Model(estimator=text), TABLE, Y).predictors == ("age", "CRP", "ward")
    sliced = make_pipeline(FunctionTransformer(lambda x: x[:, :1]), GaussianNB())
    assert predicted(Model(estimator=sliced), pd.DataFrame(X.to_numpy()), Y).predictors == (
        "x1",
        "x2",
    )


def test_later_changes_to_the_estimator_or_the_data_change_nothing():
    estimator, x = scaled(LogisticRegression()), X.copy()
    expected = sklearn.clone(estimator).fit(X, Y).predict_proba(X)[:, 1]
    found = predicted(Model(estimator=estimator), x, Y)
    estimator[-1].fit_intercept, x.iloc[:, 0] = False, 0
    np.testing.assert_allclose(found.final.training_scores, expected)


def test_a_step_that_works_in_place_spoils_no_rows():
    in_place = make_pipeline(StandardScaler(copy=False), GaussianNB())
    x = pd.DataFrame(X.to_numpy())
    found, expected = (
        predicted(Model(estimator=e), x, Y, "bootstrap") for e in (in_place, scaled(GaussianNB()))
    )
    assert (found.scores == expected.scores).all()


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_the_last_step(routing):
    weight, estimator = np.linspace(0.1, 3, len(Y)), scaled(LogisticRegression())
    params = {"logisticregression__sample_weight": weight}
    expected = cross_val_predict(estimator, X, Y, cv=FOLDS, method="predict_proba", params=params)
    for wrapped in (estimator, GridSearchCV(estimator, {}, cv=2)):
        with sklearn.config_context(enable_metadata_routing=routing):
            found = predicted(Model(estimator=wrapped), X, Y, weight=weight)
        np.testing.assert_allclose(found.scores, expected[:, 1])


def test_balanced_is_scikit_learns_class_weight():
    ours = predicted(Model(estimator=scaled(LogisticRegression()), balanced=True), X, Y)
    theirs = predicted(Model(estimator=scaled(LogisticRegression(class_weight="balanced"))), X, Y)
    np.testing.assert_allclose(ours.scores, theirs.scores)
    assert "are not risks" in note(theirs, "balanced_weights")


@pytest.mark.parametrize("labels", [("well", "ill"), (1, 0), (1, 2)])
def test_class_weights_follow_the_users_labels(labels):
    estimator = scaled(LogisticRegression(class_weight={labels[1]: 5}))
    found = predicted(Model(estimator=estimator), X, Y, classes=[(label,) for label in labels])
    peer = scaled(LogisticRegression(class_weight={0: 1, 1: 5}))
    expected = cross_val_predict(peer, X, Y, cv=FOLDS, method="predict_proba")
    np.testing.assert_allclose(found.scores, expected[:, 1])


class Spy(ClassifierMixin, BaseEstimator):
    """Fails if it is asked about a patient (the first column) whom it has seen."""

    def __init__(self, option=0):
        self.option = option

    def fit(self, x, y):
        self.classes_, self.seen_ = np.unique(y), set(x[:, 0])
        return self

    def predict_proba(self, x):
        assert not self.seen_ & set(x[:, 0]), "a patient leaked"
        return np.column_stack([1 - x[:, 1], x[:, 1]])

    def predict(self, x):
        return self.predict_proba(x).argmax(axis=1)


@pytest.mark.parametrize(
    "model",
    [
        Model(estimator=Spy(), recalibrate="sigmoid"),
        Model(estimator=CalibratedClassifierCV(Spy(), cv=3)),
        *(
            Model(estimator=GridSearchCV(Spy(), {"option": [0, 1]}, cv=cv, error_score="raise"))
            for cv in (None, KFold(3, shuffle=True), GroupKFold(3))
        ),
    ],
)
def test_inner_folds_keep_patients_whole(model):
    patient = np.tile(np.arange(40), 3)
    x, y = pd.DataFrame(np.column_stack([patient, patient / 40])), patient % 2
    assert np.isfinite(predicted(model, x, y, 2, patient=patient).scores).all()
    with pytest.raises(RocError, match=r"a patient leaked|groups"):
        predicted(model, x, y, list(GroupKFold(2).split(x, y, patient // 2)))


def test_the_copies_in_a_bootstrap_sample_share_an_inner_fold():
    class Choice(GridSearchCV):
        def predict_proba(self, x):  # the bootstrap also scores the rows that it drew
            return np.column_stack([1 - x[:, 1], x[:, 1]])

    x = pd.DataFrame(np.column_stack([np.arange(30), np.arange(30) / 30]))
    model = Model(estimator=Choice(Spy(), {}, cv=2, error_score="raise"))
    np.testing.assert_allclose(predicted(model, x, np.arange(30) % 2, "bootstrap").scores, x[1])


def test_folds_within_inner_folds_are_noted():
    nested = GridSearchCV(CalibratedClassifierCV(GaussianNB(), cv=2), {}, cv=2)
    found = predicted(Model(estimator=nested), X, Y, 2, patient=np.arange(200) // 2)
    assert "whole patients" in note(found, "inner_folds_ungrouped")


def test_harrells_correction_is_flagged_for_a_model_that_memorises():
    found = predicted(Model(estimator=DecisionTreeClassifier()), X, Y, "bootstrap")
    assert f"({roc_auc_score(Y, found.scores):.3f})" in note(found, "optimism_understated")


def test_warnings_become_notes():
    found = predicted(Model(estimator=LogisticRegression(max_iter=1)), X, Y)
    assert "did not converge in 5 of 5 fits" in note(found, "convergence")

    def grumble(x):
        warnings.warn("old keyword", FutureWarning, stacklevel=1)
        warnings.warn("odd values", stacklevel=1)
        return x

    found = predicted(
        Model(estimator=make_pipeline(FunctionTransformer(grumble), GaussianNB())), X, Y
    )
    assert note(found, "estimator_warning").endswith("odd values")


def test_settings_list_what_the_user_changed():
    def settings(estimator):
        return predicted(Model(estimator=estimator), X, Y, 2).final.settings

    assert settings(XGBClassifier(n_estimators=2, max_depth=2)) == "max_depth=2, n_estimators=2"
    assert settings(make_pipeline(SelectKBest(mutual_info_classif, k=1), SVC(C=2))) == (
        "SelectKBest(k=1, score_func=mutual_info_classif), SVC(C=2)"
    )


@pytest.mark.parametrize(
    ("model", "x", "message"),
    [
        (
            Model(estimator=GaussianNB()),
            TABLE,
            r'"M" failed in fold 1 of 5\. ValueError.*text in ward',
        ),
        (Model(estimator=search(cv=2)), TABLE, "fold 1 of 5.*could not convert string"),
        (Model(estimator=GaussianNB()), X.assign(age=np.nan), "missing values in age"),
        (Model(estimator=KNeighborsClassifier(), balanced=True), X, "takes no sample_weight"),
        (Model(estimator=SVC(class_weight="balanced"), balanced=True), X, "a second time"),
        (Model(estimator=SVC(class_weight={"sick": 2})), X, "class_weight for sick"),
        (Model(estimator=FrozenEstimator(GaussianNB().fit(X, Y))), X, "is frozen"),
    ],
)
def test_a_failure_names_its_cause(model, x, message):
    with pytest.raises(RocError, match=message):
        predicted(model, x, Y)


def unseeded():
    members = [("forest", RandomForestClassifier(5)), ("bayes", GaussianNB())]
    forest = make_pipeline(
        SelectKBest(mutual_info_classif, k=2), VotingClassifier(members, voting="soft")
    )
    return [
        Model(estimator=forest),
        Model(),
        Model(estimator="lasso"),
        Model(estimator=XGBClassifier(n_estimators=5, subsample=0.5)),
    ]


def digits(**options):
    noise = np.random.default_rng(0).normal(size=(200, 4)).round()
    x = pd.DataFrame(np.column_stack([X, noise]))
    return np.array([predicted(model, x, Y, 3, **options).scores for model in unseeded()])


def searched_curve():
    tuned = GridSearchCV(RandomForestClassifier(3), {"max_depth": [1, 3]}, cv=2)
    return roc(Y, Model(X, tuned), cv=(2, 2)).curve()


def test_workers_that_are_threads_do_not_draw_each_other_s_random_numbers():
    def jitter(x):
        time.sleep(0.01)  # which lets another thread start its fit
        return x + np.random.normal(size=x.shape)  # noqa: NPY002

    model = Model(estimator=make_pipeline(FunctionTransformer(jitter), GaussianNB()))
    with joblib.parallel_config(backend="threading"):
        threaded = predicted(model, X, Y, n_jobs=3).scores
    assert (threaded == predicted(model, X, Y).scores).all()


def test_the_seed_alone_fixes_the_digits_here_in_processes_and_on_dask():
    from distributed import Client, LocalCluster

    state = np.random.get_state()[1].copy()  # noqa: NPY002
    here, curve = digits(), searched_curve()
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002
    assert (digits(seed=1) != here).any(axis=1).all()
    with warnings.catch_warnings(action="ignore"):
        assert (digits(n_jobs=2) == here).all()
        options = {
            "host": "127.0.0.1",
            "dashboard_address": None,
            "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
        }
        with (
            LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster,
            Client(cluster) as client,
            joblib.parallel_config(backend="dask"),
        ):
            assert (digits() == here).all()
            assert searched_curve().equals(curve)
            with pytest.raises(RocError, match=r"failed in fold \d of 5"):
                roc(Y, Model(TABLE, GaussianNB()))
            assert client.run(lambda dask_worker: dask_worker.state.executed_count).popitem()[1]


def trained(estimator, x=X, classes=CLASSES, y=Y):
    return predicted(Model(estimator=estimator, fitted=True), x, y, classes=classes)


def test_a_trained_model_is_matched_by_class_and_by_column_name():
    estimator = scaled(LogisticRegression()).fit(X, LABELS)
    before = pickle.dumps(estimator)
    found = trained(estimator, TABLE[["ward", "CRP", "age"]])
    assert pickle.dumps(estimator) == before
    assert list(estimator.classes_) == ["ill", "well"]
    np.testing.assert_allclose(found.scores, estimator.predict_proba(X)[:, 0])
    assert (found.predictors, found.final.fit, found.validation.folds) == (("age", "CRP"), None, ())
    assert "new to it" in note(found, "trained_model")


def test_an_encoder_gets_the_columns_as_the_user_has_them():
    grade = pd.Categorical.from_codes(TABLE["ward"].cat.codes, ["I", "II", "III"], ordered=True)
    spelt = np.where(X["age"] > 60, "Old", np.where(X["CRP"] > 9, "young", "Young"))
    own = pd.DataFrame({"grade": grade, "age": spelt, "CRP": X["CRP"].round().astype(int)})
    own.index += 1000
    cleaned = pd.DataFrame(
        {
            "grade": 1.0 * grade.codes,
            "age": pd.Categorical(np.char.lower(spelt)),
            "CRP": X["CRP"].round(),
        }
    )
    estimator = encoded(["grade", "age"]).fit(own, Y)
    text = own.astype({"CRP": str})  # read as numbers, and handed over as numbers
    found = predicted(Model(estimator=estimator, fitted=True), cleaned, Y, original=text)
    np.testing.assert_allclose(found.scores, estimator.predict_proba(own)[:, 1])
    found = predicted(Model(estimator=estimator), cleaned, Y, original=own)
    np.testing.assert_allclose(found.final.training_scores, estimator.predict_proba(own)[:, 1])


def test_a_trained_decision_function_points_to_the_disease():
    estimator = scaled(SVC()).fit(X.to_numpy(), LABELS)
    found = trained(estimator)
    np.testing.assert_allclose(found.scores, -estimator.decision_function(X.to_numpy()))
    assert list(codes(found)) == ["trained_model"]


def test_a_trained_models_classes_are_reordered_and_merged():
    x, y = patients(classes=3)
    x = x[["age", "CRP"]]
    estimator = GaussianNB().fit(x, np.array(["1", "2", "3"])[y])
    table = estimator.predict_proba(x)
    np.testing.assert_allclose(
        trained(estimator, x, [(3,), (1,), (2,)], y).scores, table[:, [2, 0, 1]]
    )
    np.testing.assert_allclose(
        trained(estimator, x, [(2,), (1, 3)]).scores, table[:, 0] + table[:, 2]
    )
    with pytest.raises(RocError, match="cannot be added"):
        trained(SVC().fit(x, y), x, [(1,), (0, 2)])
    with pytest.raises(RocError, match="one score for each"):
        trained(SVC(decision_function_shape="ovo").fit(x, y), x, [(0,), (1,), (2,)], y)


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        (XGBClassifier(n_estimators=1).fit(X, Y), {}, "classes 0 and 1.*labels well and ill"),
        (GaussianNB().fit(X, Y), {"classes": [(2,), (1,)]}, "cannot be guessed"),
        (GaussianNB(), {}, "not been trained"),
        (XGBClassifier(), {}, "not been trained"),
        (GaussianNB().fit(X, LABELS), {"x": X[["age"]]}, "trained on CRP"),
        (GaussianNB().fit(X.to_numpy(), LABELS), {"x": X[["age"]]}, "trained on 2 predictors"),
    ],
)
def test_a_trained_model_is_never_guessed_at(estimator, options, message):
    with pytest.raises(RocError, match=message):
        trained(estimator, **options)
