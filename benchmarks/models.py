"""Logistic regression through ``roc()``, beside ``cross_val_predict`` and ``rms::validate``."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import has_r_package, seconds, times_faster

from clinroc_jupyter import Model, roc

IN_R = """
suppressMessages(library(rms))
fit <- lrm(y ~ ., read.csv("{path}"), x = TRUE, y = TRUE)
invisible(validate(fit, B = 5))
cat(sum(system.time(validate(fit, B = 200))[1:2]))
"""


def _simulated(n, predictors):
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.normal(size=(n, predictors))).add_prefix("x")
    return features, (features.sum(axis=1) + random.logistic(0, 2, n) > 0).to_numpy()


def _cost(n):
    features, y = _simulated(n, 10)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return 1 / times_faster(
        lambda: roc(y, Model(features), cv=5).auc(),
        lambda: seconds(
            lambda: cross_val_predict(pipeline, features, y, cv=folds, method="predict_proba")
        ),
        repeats=7,
    )


def _rms(features, y):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "simulated.csv"
        features.assign(y=y.astype(int)).to_csv(path, index=False)
        script = IN_R.format(path=path.as_posix())
        done = subprocess.run(
            ["Rscript", "-"], input=script, capture_output=True, text=True, check=True
        )
    return float(done.stdout.split()[-1])


def _optimism(ask):
    features, y = _simulated(1000, 8)
    return times_faster(
        lambda: ask(roc(y, Model(features), cv="optimism")), lambda: _rms(features, y)
    )


def measure():
    """Rows of (work, peer, figure, target)."""
    for n in (1000, 100_000):
        work = f"Five-fold logistic regression, 10 predictors, n = {n:,}: times the cost"
        yield work, "cross_val_predict", _cost(n), "<= 1.5"
    if has_r_package("rms"):
        work = "200 optimism refits, 8 predictors, n = 1,000"
        faster = _optimism(lambda found: found.auc(average="corrected"))
        yield f"{work}, with the corrected AUC: times as fast", "rms::validate", faster, ">= 10"
        faster = _optimism(lambda found: found.table("optimism"))
        yield f"{work}, with all five measures: times as fast", "rms::validate", faster, ""
