"""No number depends on the order of rows or predictors, on names, on labels or on units."""

import numpy as np
import pandas as pd
import pytest

from clinroc_jupyter import Model, roc
from clinroc_jupyter._models.fitting import machines
from clinroc_jupyter._models.folds import repeated_folds
from clinroc_jupyter._stats.canonical import Canonical

ROWS = 90
NAMES = {"age": "z", "CRP": "y", "ward": "x", "sex": "w"}


def sheet(seed):
    """Simulated, with ties in every column and three equally common wards."""
    random = np.random.default_rng(seed)
    ward = random.permutation(np.arange(ROWS) % 3)
    age, crp, sex = (
        random.normal(size=ROWS),
        random.normal(size=ROWS),
        random.integers(2, size=ROWS),
    )
    risk = age + 0.6 * crp + 0.9 * (ward == 1) + 0.4 * sex + random.logistic(size=ROWS)
    return pd.DataFrame(
        {
            "ill": np.where(risk > 0.6, "yes", "no"),
            "kind": np.array(["a", "b", "c"])[np.argsort(np.argsort(risk)) % ROWS // 30],
            "age": np.round(55 + 5 * age),
            "CRP": np.round(np.exp(2 + crp / 2), 1),
            "ward": np.array(["A", "B", "C"])[ward],
            "sex": sex + 1,
            "days": np.ceil(40 * np.exp(-risk / 3) * random.exponential(size=ROWS)),
            "owner": np.arange(ROWS) // 2,
            "share": random.choice([0.7, 1.1, 2.3], ROWS),
            "cohort": np.where(np.arange(ROWS) < 66, "first", "second"),
            "other": np.round(risk + 3 * random.normal(size=ROWS)),
        }
    )


def disguised(data):
    """The same patients under the same index."""
    return (
        data.assign(
            ill=data["ill"].map({"yes": "bad", "no": "good"}),
            kind=data["kind"].map({"a": "r", "b": "p", "c": "q"}),
            age=data["age"] * 1.8 + 32,
            CRP=data["CRP"] / 88.4,
            ward=data["ward"].map({"A": "N", "B": "L", "C": "M"}),
            sex=3 - data["sex"],
            owner=data["owner"] * 7 % 45,
            share=data["share"] * 13,
        )
        .rename(columns=NAMES)
        .sample(frac=1, random_state=1)
    )


def analysed(data, model, options, *, disguise=False):
    predictors = ["age", "log(CRP)", "ward", "sex"]
    if disguise:
        data, predictors = disguised(data), ["w", "x", "log(y)", "z"]
    options = {"outcome": "ill", "resamples": 100, **options}
    if options["outcome"] == "ill":
        options["positive"] = "bad" if disguise else "yes"
    scores = {"M": Model(predictors, **model)}
    if options["outcome"] == "ill":  # one marker that the model contains, and one that it does not
        scores |= {"CRP": "y" if disguise else "CRP", "other": "other"}
    return roc(scores=scores, data=data, **options)


def risks(result, data):
    predicted = result.predict(data).sort_index()
    if predicted.ndim == 2:
        predicted = predicted.rename(columns={"r": "a", "p": "b", "q": "c"}).sort_index(axis=1)
    return predicted.to_numpy()


@pytest.fixture(autouse=True)
def few_fits(monkeypatch):
    monkeypatch.setitem(machines.SETTINGS["forest"], "n_estimators", 5)
    monkeypatch.setitem(machines.SETTINGS["boosting"], "max_iter", 5)
    monkeypatch.setitem(machines.SETTINGS["xgboost"], "n_estimators", 5)
    monkeypatch.setitem(machines.GRIDS, "xgboost", {"max_depth": (1, 3), "n_estimators": (2, 5)})
    monkeypatch.setitem(machines.GRIDS, "svm", {"gamma": (0.01, 1), "C": (1,)})
    monkeypatch.setattr("clinroc_jupyter._models.folds.MOST_REFITS", 20)
    monkeypatch.setattr("clinroc_jupyter._models.folds._MOST_REPEATS", 2)


COX = {"time": "days", "horizons": [20]}
STUDIES = [
    ({}, {}),
    ({}, {"weight": "share", "cv": "optimism"}),
    ({"select": "backward"}, {"id": "owner"}),
    ({"select": "lasso"}, {"missing": "keep"}),
    ({"select": "univariable"}, {"outcome": "kind"}),
    ({"recalibrate": "isotonic"}, {"by": "cohort", "train": "first"}),
    ({"estimator": "firth", "select": "univariable"}, {}),
    ({"estimator": "firth", "balanced": True}, {"missing": "keep"}),
    ({"estimator": "lasso", "penalty": "1se"}, {"id": "owner", "weight": "share"}),
    ({"estimator": "lasso", "penalty": 0.02}, {"outcome": "kind"}),
    ({"estimator": "cox", "select": "lasso"}, COX),
    ({"estimator": "cox", "select": "backward"}, {**COX, "missing": "keep"}),
    ({"estimator": "forest"}, {"missing": "keep", "weight": "share"}),
    ({"estimator": "forest", "balanced": True}, {"cv": "bootstrap", "outcome": "kind"}),
    ({"estimator": "svm"}, {"id": "owner"}),
    ({"estimator": "svm"}, {"outcome": "kind"}),
    ({"estimator": "boosting", "select": "lasso"}, {"by": "cohort", "train": "first"}),
    ({"estimator": "boosting"}, {}),
    ({"estimator": "xgboost"}, {"missing": "keep", "weight": "share"}),
    ({"estimator": "xgboost", "tune": True}, {"outcome": "kind"}),
    ({"estimator": "forest", "tune": True, "select": "backward"}, {"missing": "keep"}),
    ({"estimator": "svm", "tune": True}, {"id": "owner"}),
]


def sheet_for(seed, options):
    data = sheet(seed)
    if "missing" in options:
        data.loc[data.groupby("ward").head(2).index, "ward"] = None
        data.loc[10:14, "CRP"] = np.nan
    return data


@pytest.mark.parametrize("seed", range(len(STUDIES)), ids=[str(study) for study in STUDIES])
def test_a_disguised_sheet_gives_the_same_numbers(seed):
    model, options = STUDIES[seed]
    data = sheet_for(seed, options)
    one, other = (analysed(data, model, options, disguise=flag) for flag in (False, True))
    np.testing.assert_allclose(risks(other, disguised(data)), risks(one, data), atol=1e-6)
    tables = ["summary", "optimism" if Model("x", **model).regression else "folds"]
    tables = ["summary"] if options.get("cv") == "bootstrap" else tables
    tables += ["calibration", "comparisons"] * ("outcome" not in options)
    for kind in tables:
        first, second = (r.table(kind).select_dtypes("number") for r in (one, other))
        if "cutoff" in first and "outcome" not in options:  # a marker's is in its own unit
            in_units = (one.table(kind)["name"] == "CRP").to_numpy()
            second = second.assign(cutoff=second["cutoff"] * np.where(in_units, 88.4, 1))
        if options.get("outcome"):  # the classes are listed by their labels
            first, second = np.sort(first, axis=0), np.sort(second, axis=0)
        elif "weight" in options:  # weighted counts are in the weights' unit
            first, second = (
                t.drop(columns=["tp", "fp", "fn", "tn"], errors="ignore") for t in (first, second)
            )
        np.testing.assert_allclose(second, first, atol=1e-5, err_msg=kind)


@pytest.mark.parametrize("seed", [3, 5, 8, 10, 12, 14, 16, 20])
def test_the_final_model_does_not_depend_on_cv(seed):
    model, options = STUDIES[seed]
    data = sheet_for(seed, options)
    one, other = analysed(data, model, options), analysed(data, model, options | {"cv": 3})
    np.testing.assert_array_equal(risks(other, data), risks(one, data))


@pytest.mark.parametrize("options", [{"weight": "share"}, {"id": "owner"}, COX])
def test_bootstrap_limits_and_tests_of_markers_are_steady(options):
    data, common = sheet(0), {"ci": "bootstrap", "resamples": 100, **options}
    one = roc("ill", ["age", "CRP"], data=data, positive="yes", **common)
    other = roc("ill", ["z", "y"], data=disguised(data), positive="bad", **common)
    alone = roc("ill", "CRP", data=data, positive="yes", **common)
    assert other.auc("y").low == pytest.approx(one.auc("CRP").low, abs=1e-12)
    assert alone.auc().low == one.auc("CRP").low
    assert other.compare("z", "y").p_value == pytest.approx(one.compare("age", "CRP").p_value)


@pytest.mark.parametrize("clustered", [False, True])
def test_repeated_folds_hold_out_the_same_patients(clustered):
    def held_out(data, numbers, category):
        values = np.column_stack([data[numbers], pd.factorize(data[category], sort=True)[0]])
        y = pd.factorize(data["kind"], sort=True)[0]
        patient = data["owner"].to_numpy() if clustered else None
        order = Canonical(values, [False, False, True], y, (), patient).rows
        splits = repeated_folds(y, patient, order, folds=3, repeats=2, seed=0)
        return [sorted(data.index[split.test]) for split in splits]

    data = sheet(0)
    folds = held_out(data, ["age", "CRP"], "ward")
    assert held_out(disguised(data), ["y", "z"], "x") == folds
    assert folds[0] != folds[3]
