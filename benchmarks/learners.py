"""Machine learning through ``roc()``, beside the same work written plainly in scikit-learn.

The plain nested search takes many minutes. Its folds all cost the same, so PEER_FOLDS of them are
timed and scaled to the whole; set that variable to 50 to time every one.
"""

import os
from itertools import islice

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from timing import by_the_clock, seconds
from xgboost import XGBClassifier

from clinroc_jupyter import Model, roc
from clinroc_jupyter._models.fitting.machines import GRIDS, SETTINGS, TREES_ON_TRIAL

PEER_FOLDS = int(os.environ.get("PEER_FOLDS", "5"))


def _simulated(n=600):
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.normal(size=(n, 10))).add_prefix("x")
    return features, (features.iloc[:, :4].sum(axis=1) + random.logistic(size=n) > 0).to_numpy()


def _plain_search(x, y, train, test):
    """The same grids, with as few trees on trial as ours and the SVM calibrated only once."""

    def best(estimator, name, scoring="neg_brier_score"):
        grid = {key: list(values) for key, values in GRIDS[name].items()}
        search = GridSearchCV(estimator, grid, scoring=scoring, refit=False)
        search.fit(StandardScaler().fit_transform(x[train]), y[train])
        return clone(estimator).set_params(**search.best_params_)

    forest = RandomForestClassifier(**SETTINGS["forest"] | {"n_estimators": TREES_ON_TRIAL})
    for estimator in (
        LogisticRegression(),
        best(forest, "forest").set_params(n_estimators=SETTINGS["forest"]["n_estimators"]),
        CalibratedClassifierCV(best(SVC(), "svm", "roc_auc"), ensemble=False),
        best(XGBClassifier(**SETTINGS["xgboost"], n_jobs=1), "xgboost"),
    ):
        make_pipeline(StandardScaler(), estimator).fit(x[train], y[train]).predict_proba(x[test])


def nested():
    """Our CPU seconds, and their share of scikit-learn's. Both fit 25 folds and a final model."""
    features, y = _simulated()
    models = {"logistic": Model(features)}
    models |= {name: Model(features, name, tune=True) for name in ("forest", "svm", "xgboost")}
    ours = seconds(lambda: [*map(roc(y, models).table, ("models", "tuning"))])
    splits = RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0).split(y, y)
    x = features.to_numpy()
    each = [seconds(lambda s=s: _plain_search(x, y, *s)) for s in islice(splits, PEER_FOLDS)]
    return ours, ours / (26 * np.mean(each))


def forest():
    features, y = _simulated()
    ours, _ = by_the_clock(lambda: roc(y, Model(features, "forest"), cv=(5, 10)).auc())
    plain, repeats = RandomForestClassifier(**SETTINGS["forest"]), min(max(PEER_FOLDS // 5, 1), 10)

    def peer():
        for seed in range(repeats):
            folds = StratifiedKFold(5, shuffle=True, random_state=seed)
            cross_val_predict(plain, features, y, cv=folds, method="predict_proba")

    return by_the_clock(peer)[0] * 10 / repeats / ours


def measure():
    """Rows of (work, peer, figure, target)."""
    work, (ours, share) = "Logistic, and a tuned forest, SVM and XGBoost, n = 600", nested()
    yield f"{work}: seconds of CPU", "", ours, "< 60"
    yield f"{work}: times the cost", "GridSearchCV in each fold", share, "<= 0.5"
    work = "A forest in 5 x 10 folds, n = 600, by the clock: times as fast"
    yield work, "cross_val_predict", forest(), ">= 3"
