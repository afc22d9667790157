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
WITH_MICE = """
suppressMessages({{library(rms); library(mice)}})
sheet <- read.csv("{path}", na.strings = "", stringsAsFactors = TRUE)
work <- system.time({{
  imputed <- mice(sheet, m = max(20, ceiling(100 * mean(!complete.cases(sheet)))), print = FALSE)
  for (one in complete(imputed, "all")) {{
    fit <- lrm(y ~ ., one, x = TRUE, y = TRUE)
    capture.output(validate(fit, B = 200, bw = TRUE, type = "individual"))
  }}
}})
cat(sum(work[1:2]))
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


def _rms(features, y, script=IN_R):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "simulated.csv"
        features.assign(y=y.astype(int)).to_csv(path, index=False)
        script = script.format(path=path.as_posix())
        done = subprocess.run(
            ["Rscript", "-"], input=script, capture_output=True, text=True, check=True
        )
    return float(done.stdout.split()[-1])


def _optimism(ask):
    features, y = _simulated(1000, 8)
    return times_faster(
        lambda: ask(roc(y, Model(features), cv="optimism")), lambda: _rms(features, y)
    )


def _with_gaps(n=600):
    """Six numbers, three signs and four categories. About half of the patients lack some."""
    random = np.random.default_rng(0)
    latent = random.normal(size=(n, 13)) + 0.5 * random.normal(size=(n, 1))
    y = latent[:, ::2].sum(axis=1) + random.logistic(0, 2, n) > 1
    features = pd.DataFrame(latent).add_prefix("x")
    for name, levels in zip(features.columns[6:], (2, 2, 2, 3, 3, 3, 4), strict=True):
        features[name] = pd.qcut(features[name], levels, list("abcd"[:levels])).astype(object)
    unlucky = random.random(n)
    for name, share in {"x0": 0.49, "x9": 0.45, "x10": 0.32}.items():
        features.loc[unlucky < share, name] = np.nan
    for name, count in {"x1": 23, "x6": 8, "x2": 1, "x3": 1, "x7": 1, "x11": 1}.items():
        features.loc[random.choice(n, count), name] = np.nan
    return features, y


def _imputation():
    """Each runs once, since R takes minutes."""
    features, y = _with_gaps()
    ours = seconds(lambda: roc(y, Model(features, select="backward"), missing="keep").table())
    return _rms(features, y, WITH_MICE) / ours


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
    if has_r_package("rms") and has_r_package("mice"):
        work = "Imputation, backward selection and 200 refits, 13 candidates, n = 600"
        yield f"{work}: times as fast", "mice, then rms::validate on each", _imputation(), ">= 1"
