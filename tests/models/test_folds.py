import itertools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection as ms
from sklearn.linear_model import LinearRegression, LogisticRegression

from clinroc_jupyter import Model, RocError
from clinroc_jupyter._models.folds import check_cv, scheme, split_rows

Y = np.random.default_rng(0).permutation(np.repeat([0, 1], [40, 20]))
PATIENT = np.arange(60) // 3
Y_OF_PATIENTS = (PATIENT % 3 == 0).astype(int)


def made(cv, y=Y, patient=None, seed=7, resamples=2000):
    return scheme(cv, y, patient, seed=seed, resamples=resamples)


def pairs(found, rows=60):
    return [(split.train(rows).tolist(), split.test.tolist()) for split in found.splits]


@pytest.mark.parametrize(
    ("cv", "patient", "splitter"),
    [
        (5, None, ms.StratifiedKFold(5, shuffle=True, random_state=7)),
        ((5, 3), None, ms.RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=7)),
        (4, PATIENT, ms.StratifiedGroupKFold(4, shuffle=True, random_state=7)),
        ("LOO", None, ms.LeaveOneOut()),
        ("loo", PATIENT, ms.LeaveOneGroupOut()),
        (ms.GroupKFold(3), PATIENT, ms.GroupKFold(3)),
        (ms.KFold(3, shuffle=True), None, ms.KFold(3, shuffle=True, random_state=7)),
        (list(ms.KFold(3).split(Y)), None, ms.KFold(3)),
    ],
)
def test_the_folds_are_scikit_learns(cv, patient, splitter):
    expected = [(a.tolist(), b.tolist()) for a, b in splitter.split(Y, Y, patient)]
    assert pairs(made(cv, patient=patient)) == expected


class Endless(ms.KFold):
    def split(self, X, y=None, groups=None):
        return itertools.cycle(super().split(X))


@pytest.mark.parametrize(
    ("cv", "rows"),
    [
        ((5, 10**7), 60),
        ((5, 1001), 60),
        ((np.int64(2**62), np.int64(4)), 60),
        (10**7, 60),
        ("loo", 5001),
        (ms.LeaveOneOut(), 10**6),
        (ms.LeavePOut(30), 60),
        (ms.RepeatedKFold(n_repeats=10**7), 60),
        (Endless(), 60),
        ([([0], [1])] * 5001, 60),
    ],
)
def test_too_many_splits_are_refused(cv, rows):
    with pytest.raises(RocError, match="more than 5,000 times") as refusal:
        made(cv, np.arange(rows) % 2)
    assert refusal.value.code == "too_many_splits"


def test_the_limit_counts_patients_and_may_be_reached():
    rows = np.arange(10_000)
    assert len(made("loo", rows % 2, rows // 2).splits) == 5000
    assert check_cv((5, 1000)) == (5, 1000)


def test_a_splitter_is_read_but_not_changed():
    splitter = ms.RepeatedKFold(n_splits=3, n_repeats=2)
    found = made(splitter)
    assert (found.kind, found.folds, found.repeats) == ("splitter", 3, 2)
    assert str(found.place(found.splits[4])) == "fold 2 of 3 (repeat 2)"
    assert splitter.random_state is None
    assert made(ms.LeaveOneOut()).kind == "loo"


def test_grouped_folds_are_stratified():
    for seed in range(5):
        for _, test in pairs(made(7, Y_OF_PATIENTS, PATIENT, seed)):
            assert Y_OF_PATIENTS[test].sum() == 3


def test_repeats_of_grouped_folds_differ_and_keep_patients_whole():
    splits = pairs(made((4, 3), Y_OF_PATIENTS, PATIENT))
    assert splits[:4] != splits[4:8]
    assert not any(set(PATIENT[train]) & set(PATIENT[test]) for train, test in splits)


@pytest.mark.parametrize("y", [Y_OF_PATIENTS, Y])
def test_the_bootstrap_draws_whole_patients(y):
    found = made("bootstrap", y, PATIENT)
    assert (found.kind, found.folds, made("bootstrap", resamples=50).folds) == (
        "bootstrap",
        200,
        50,
    )
    for train, test in pairs(found):
        times = np.bincount(train, minlength=60)
        assert (times == times[::3].repeat(3)).all()
        assert (len(train), test) == (60, np.flatnonzero(times == 0).tolist())
    stratified = len({y[train].sum() for train, _ in pairs(found)}) == 1
    assert stratified == (y is Y_OF_PATIENTS)


@pytest.mark.parametrize(
    ("cv", "options", "message"),
    [
        (25, {}, "only 20 patients.*cv: 20"),
        (8, {"y": Y_OF_PATIENTS, "patient": PATIENT}, "only 7 patients"),
        ("loo", {"y": np.array([0, 0, 0, 1])}, "has 1 patient"),
        (ms.KFold(7), {"patient": PATIENT}, "rows of one patient in both"),
        (ms.ShuffleSplit(2), {}, r"never tests \d+ of the 60 rows"),
        (ms.GroupKFold(3), {}, "groups with id"),
        (ms.KFold(3), {"y": np.sort(Y)}, "fold 3 of 3 lack one of the classes"),
        (ms.PredefinedSplit(np.arange(70) % 2), {}, "could not split the 60 rows"),
        ([(np.arange(60), np.arange(60))], {}, "the same rows"),
        ("bootstrap", {"resamples": 2}, "resamples: 200"),
    ],
)
def test_impossible_schemes_are_refused(cv, options, message):
    with pytest.raises(RocError, match=message):
        made(cv, **options)


@pytest.mark.parametrize("cv", [1, 0, True, None, 2.5, "ten", (5, 0), (5, 2, 1), [], ms.KFold])
def test_what_is_no_scheme_is_refused(cv):
    with pytest.raises(RocError, match=r"^cv is"):
        check_cv(cv)


def test_describing_a_model_imports_no_scikit_learn():
    code = (
        "import sys; from clinroc_jupyter import Model;"
        "from clinroc_jupyter._models.folds import check_cv;"
        "check_cv((5, 10)); Model('age', 'forest').label; sys.exit('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_split_is_train_test_split():
    _, expected = ms.train_test_split(np.arange(60), test_size=0.3, stratify=Y, random_state=3)
    assert np.flatnonzero(split_rows(Y, None, 0.3, 3)).tolist() == sorted(expected)


@pytest.mark.parametrize("y", [Y_OF_PATIENTS, Y])
def test_the_split_keeps_patients_whole(y):
    test = split_rows(y, PATIENT, 0.3, 0)
    assert test.sum() == 18
    assert not set(PATIENT[test]) & set(PATIENT[~test])


@pytest.mark.parametrize(("cases", "share"), [(1, 0.3), (2, 0.05)])
def test_a_split_needs_every_class_on_both_sides(cases, share):
    with pytest.raises(RocError, match="without one of the classes"):
        split_rows((np.arange(60) < cases).astype(int), None, share, 0)


@pytest.mark.parametrize(
    ("model", "label"),
    [
        (Model(["age", "CRP"]), "logistic(age + CRP)"),
        (Model("age", "Forest"), "forest(age)"),
        (Model(pd.Series([1], name="age")), "logistic(age)"),
        (Model(list("abcdefg"), "lasso"), "lasso(a + b + c + … + g)"),
        (Model([[1, 2], [3, 4]]), "logistic"),
        (Model(estimator=LogisticRegression()), "LogisticRegression"),
    ],
)
def test_a_models_label(model, label):
    assert model.label == label


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"estimator": "logistc"}, 'Did you mean "logistic"'),
        ({"estimator": LogisticRegression}, r"LogisticRegression\(\)"),
        ({"estimator": LinearRegression()}, "neither predict_proba nor decision_function"),
        ({"estimator": [0.1]}, "cannot be fitted"),
        ({"features": LogisticRegression()}, "predictors first"),
        ({"features": []}, "at least one predictor"),
        ({"features": ["a", "b", "a"]}, "a twice"),
        ({"features": np.zeros((2, 2, 2))}, "one row a patient"),
        ({"fitted": True}, "not a trained model"),
        ({"estimator": LogisticRegression(), "fitted": True, "balanced": True}, "as it is"),
        ({"balanced": "yes"}, "True or False"),
        ({"recalibrate": "platt"}, "sigmoid and isotonic"),
    ],
)
def test_a_model_checks_itself(arguments, message):
    with pytest.raises(RocError, match=message):
        Model(**arguments)
