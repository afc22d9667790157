"""SHAP values add up to the prediction, and are Shapley's by his own formula."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from clinroc_jupyter import Model, RocError, _progress, datasets, roc
from clinroc_jupyter._models.fitting.machines import SETTINGS
from clinroc_jupyter._models.results import explainer, shapley

NUMBERS = ["a", "b", "c", "d", "e", "f"]
TERMS = ["spline(a)", "log(b)", "c", "d", "e", "f", "site"]


def sheet(n=90, gaps=True):
    """Simulated, with an interaction, a category and noise."""
    random = np.random.default_rng(5)
    data = pd.DataFrame(random.normal(size=(n, 6)).round(2), columns=NUMBERS)
    data["site"] = random.choice(["head", "body", "tail"], n)
    odds = 1.5 * data.a + data.b + data.a * data.c + 2 * (data.site == "head") - 0.6
    data["ill"] = (odds + random.logistic(size=n) > 0).astype(int)
    data["b"] = np.exp(data.b)
    if gaps:
        data.loc[::7, "c"], data.loc[3::11, "site"] = np.nan, None
    return data


def fitted(model, data, **options):
    return roc("ill", {"M": model}, data=data, cv=2, resamples=40, missing="keep", **options)


def pipeline():
    categories = OneHotEncoder(handle_unknown="ignore"), ["site"]
    columns = make_column_transformer(categories, remainder=SimpleImputer())
    return make_pipeline(columns, KNeighborsClassifier(9))


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setitem(SETTINGS["forest"], "n_estimators", 10)


XGBOOST = XGBClassifier(n_estimators=15, enable_categorical=True, n_jobs=1)
MODELS = {
    "logistic": (Model(TERMS), "log-odds", "linear"),
    "selected": (Model(TERMS, select="backward"), "log-odds", "linear"),
    "lasso": (Model(TERMS, "lasso", penalty=0.05), "log-odds", "linear"),
    "forest": (Model(TERMS[1:], "forest"), "probability", "tree"),
    "boosting": (Model(TERMS[1:], "boosting"), "log-odds", "tree"),
    "svm": (Model([*NUMBERS, "site"], "svm"), "probability", "permuted"),
    "isotonic": (Model(TERMS[1:], "forest", recalibrate="isotonic"), "probability", "enumerated"),
    "pipeline": (Model([*NUMBERS, "site"], pipeline()), "probability", "permuted"),
    "xgboost": (Model([*NUMBERS, "site"], XGBOOST), "log-odds", "tree"),
    "no risks": (Model(["a"], SVC()), "score", "enumerated"),
}


@pytest.mark.parametrize("kind", MODELS)
def test_a_row_sums_to_the_final_prediction(kind):
    (model, scale, method), data = MODELS[kind], sheet()
    result = fitted(model, data)
    new = data.iloc[:8].assign(a=lambda rows: rows.a + 0.005).set_axis(list("stuvwxyz"))
    for rows, values in ((data, result.explain()), (new, result.explain(new))):
        assert list(values) == [*model.features, "base"]
        assert values.index.equals(rows.index)
        assert values.attrs["scale"] == scale
        total = values.sum(axis=1)
        risk = expit(total) if scale == "log-odds" else total
        np.testing.assert_allclose(risk, result.predict(rows), atol=1e-9)
    # A patient's values do not depend on who is explained with them.
    np.testing.assert_allclose(
        result.explain(data.iloc[[7]]), result.explain().iloc[[7]], atol=1e-9
    )
    predictions = result._study.sample.scores["M"].predictions
    assert explainer.Explainer(predictions, 0).method == method
    if kind in ("selected", "lasso"):
        dropped = set(TERMS) - set(predictions.final.selected)
        assert dropped
        assert (result.explain()[[*dropped]] == 0).all(axis=None)


def shapley_values(worth, count):
    def value(player):
        others = [other for other in range(count) if other != player]
        return sum(
            (worth({*some, player}) - worth({*some})) / count / comb(count - 1, size)
            for size in range(count)
            for some in combinations(others, size)
        )

    return np.array([value(player) for player in range(count)])


def test_a_regression_has_its_coefficient_times_the_distance_from_the_mean():
    import statsmodels.formula.api as smf

    data = sheet(gaps=False)
    fit = smf.logit("ill ~ site + a + np.log(b)", data).fit(disp=False)
    parts = (fit.model.exog - fit.model.exog.mean(axis=0)) * fit.params.to_numpy()
    values = fitted(Model(["site", "a", "log(b)"]), data).explain()
    base = np.full(len(data), fit.fittedvalues.mean())
    expected = np.column_stack([parts[:, 1] + parts[:, 2], parts[:, 3:], base])
    np.testing.assert_allclose(values, expected, atol=1e-6)


def test_any_model_has_shapley_s_values_with_a_category_as_one_player(monkeypatch):
    data, names = sheet(40), ["a", "b", "c", "site"]
    result, patient = fitted(Model(names, "svm"), data), data.iloc[[1]]
    subsets = [frozenset(some) for size in range(5) for some in combinations(range(4), size)]
    mixtures = (data.assign(**{names[j]: patient[names[j]].item() for j in s}) for s in subsets)
    means = result.predict(pd.concat(mixtures)).to_numpy().reshape(16, -1).mean(axis=1)
    exact = shapley_values(lambda some: means[subsets.index(some)], 4)
    np.testing.assert_allclose(result.explain(patient).iloc[0], [*exact, means[0]], atol=1e-9)
    monkeypatch.setattr(shapley, "MOST_ENUMERATED", 0)
    estimated = result.explain(patient).iloc[0, :-1]
    assert 0 < np.abs(estimated - exact).max() < 0.005


def test_a_tree_has_shapley_s_values_of_its_own_paths():
    data, names = sheet(gaps=False), ["a", "b", "c"]
    trained = DecisionTreeClassifier(max_depth=4, random_state=0).fit(data[names], data.ill)
    tree, patient = trained.tree_, data[names].iloc[2].to_numpy()

    def worth(known, node=0):
        left, right = tree.children_left[node], tree.children_right[node]
        if left < 0:
            return tree.value[node, 0, 1]
        if (column := tree.feature[node]) in known:
            return worth(known, left if patient[column] <= tree.threshold[node] else right)
        sides = [worth(known, left), worth(known, right)]
        return np.average(sides, weights=tree.n_node_samples[[left, right]])

    model = Model(names, trained, fitted=True)
    values = roc("ill", model, data=data, resamples=40).explain().iloc[2]
    np.testing.assert_allclose(values, [*shapley_values(worth, 3), worth(set())], atol=1e-9)
    # Its trees add up to the other class, so it is explained as any model is.
    turned = roc("ill", model, data=data, positive=0, resamples=40)
    np.testing.assert_allclose(turned.explain().sum(axis=1), turned.predict(data), atol=1e-9)


@pytest.mark.parametrize("kind", ["forest", "svm"])
def test_nothing_depends_on_the_order_of_rows_or_columns_or_on_labels(kind, monkeypatch):
    monkeypatch.setattr(explainer, "MOST_ROWS", 20)
    data, names = sheet(), [*NUMBERS, "site"]
    other = data.sample(frac=1, random_state=1).replace({"site": {"head": "z"}})
    first = fitted(Model(names, kind), data).explain()
    second = fitted(Model(names[::-1], kind), other).explain()
    assert len(first) == 20
    np.testing.assert_allclose(first, second.loc[first.index, list(first)], atol=1e-9)


def test_of_many_rows_500_seeded_training_rows_are_explained():
    data = sheet(900, gaps=False).assign(cohort=["old", "old", "new"] * 300)
    rows = [
        fitted(Model(["a"]), data, by="cohort", train="old", seed=seed).explain().index
        for seed in (1, 1, 2)
    ]
    assert len(rows[0]) == 500
    assert set(data.cohort[rows[0]]) == {"old"}
    assert rows[0].equals(rows[1])
    assert not rows[0].equals(rows[2])


def test_a_gap_gets_no_values_where_it_gets_no_risk():
    result = roc("ill", Model(["a", "c"]), data=sheet(gaps=False), cv="none")
    values = result.explain({"a": [1, 1], "c": [0, None]})
    assert values.isna().sum(axis=1).tolist() == [0, 3]
    assert values.iloc[0].sum() == pytest.approx(logit(result.predict({"a": 1, "c": 0}).item()))


@pytest.mark.parametrize("kind", ["logistic", "forest", RandomForestClassifier(5)], ids=str)
def test_of_several_classes_one_is_explained(kind):
    data = sheet(gaps=False)
    result = roc("site", Model(["a", "ill"], kind), data=data, cv=2, resamples=40)
    for label in ("head", "tail"):
        total = result.explain(positive=label).sum(axis=1)
        np.testing.assert_allclose(total, result.predict(data)[label], atol=1e-9)
    assert len(result.table("importance")) == 6
    with pytest.raises(RocError, match="Say which one to explain"):
        result.explain()


def test_a_cox_model_is_explained_on_the_log_hazard():
    data = datasets.simulated("survival", n=120)
    outcome = {"positive": "died", "negative": ["censored", "transplant"], "horizons": 365}
    model = Model(["age", "sex"], "cox")
    result = roc("status", model, data=data, time="follow-up (days)", cv="none", **outcome)
    values = result.explain()
    hazard = np.log(-np.log1p(-result.predict(data.loc[values.index], horizon=365)))
    assert values.attrs["scale"] == "log-hazard"
    assert np.ptp(hazard - values.sum(axis=1)) < 1e-9


def test_too_many_predictors_are_refused_at_once(monkeypatch):
    monkeypatch.setattr(explainer, "MOST_PERMUTED", 6)
    with pytest.raises(RocError, match="would take too long"):
        fitted(MODELS["pipeline"][0], sheet()).explain()


def test_it_reports_its_progress_and_can_be_stopped(monkeypatch):
    monkeypatch.setattr(_progress, "_SECONDS_BETWEEN_REPORTS", -1)
    result, shares = fitted(Model(["a", "b"], "boosting"), sheet()), []

    def stop(share):
        shares.append(share)
        raise KeyboardInterrupt

    with _progress.reported(stop), pytest.raises(KeyboardInterrupt):
        result.explain()
    assert shares == [20 / 90]
    assert result.explain().notna().all(axis=None)
