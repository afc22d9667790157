"""Regressions whose predictors are missing at random, in about 40% of the patients for each.

Who lacks a value depends on the outcome and on age, so that the complete cases are biased.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from clinroc_jupyter import Model, roc
from simulations.parts import Part, rejects, resampling
from simulations.validated import auto_summary, leading

TRUTH = {"age": 0.5, "marker": 0.7, "sign": 0.8}


def _hidden(random, values, y, age):
    return np.where(random.random(len(y)) < expit(-0.45 + 0.7 * age + y - y.mean()), np.nan, values)


def _outcome(random, linear, *, cox):
    if not cox:
        return 1 * (random.random(len(linear)) < expit(linear - 0.7)), {}
    event, censoring = random.exponential(np.exp(-linear)), random.exponential(1.5, len(linear))
    return 1 * (event < censoring), {"time": np.minimum(event, censoring), "horizons": 0.5}


def pooled_study(random, n, cox):
    """The marker and the sign have gaps. So has a category of three that does nothing."""
    age = random.normal(size=n)
    marker = 0.5 * age + random.normal(0, 0.87, n)
    sign = 1.0 * (random.random(n) < expit(0.5 * age - 0.4))
    y, timed = _outcome(random, np.dot(list(TRUTH.values()), [age, marker, sign]), cox=cox)
    marker, sign, ward = (
        _hidden(random, values, y, age) for values in (marker, sign, random.integers(3, size=n))
    )
    frame = pd.DataFrame({"age": age, "marker": marker, "sign": sign, "ward": ward})
    frame["ward"] = frame["ward"].map(dict(enumerate("abc")))
    model = Model(list(frame), "cox" if cox else "logistic")
    analysis = roc(y, model, data=frame, missing="keep", cv="none", **timed, **resampling(random))
    regression = next(iter(analysis._study.sample.scores.values())).predictions.final.regression
    table, results = regression.multivariable().set_index("term"), {}
    for name, truth in TRUTH.items():
        low, high = np.log(
            [table.loc[name, f"{regression.ratio}_{end}"] for end in ("low", "high")]
        )
        results[f"{name}: covered (width)"] = (low <= truth <= high, high - low, 0)
    results["marker: mean error"] = (table.loc["marker", "coefficient"] - 0.7, 1, np.nan)
    return results | {"useless category": (rejects(table["lr_p"].iloc[-1]), np.nan, 1)}


def noise_study(random, n, selects):
    """Three useless predictors with gaps, which ``cv: auto`` and new patients must find useless.

    Values are missing by chance here, since gaps that follow the outcome would themselves predict.
    """
    y, values = random.integers(2, size=2 * n), random.normal(size=(2 * n, 3))
    frame = pd.DataFrame(np.where(random.random(values.shape) < 0.4, np.nan, values))
    frame = frame.add_prefix("x")
    model = Model(list(frame), select="backward" if selects else None)
    analysis = roc(y[:n], model, data=frame[:n], missing="keep", **resampling(random, 25))
    results = leading(analysis.auc(), 0.5, np.nan, noise=True)
    new = roc(y[n:], analysis.predict(frame[n:]).to_numpy()).auc().value
    del results["against 0.5"]
    return results | {"new patients: mean error": (new - 0.5, 0.03, np.nan)}


PARTS = {
    "imputed": Part(pooled_study, auto_summary, "patients, Cox", [(200, 0), (200, 1)], share=0.5),
    "imputed-noise": Part(
        noise_study, auto_summary, "patients, selects", [(150, 0), (150, 1)], share=0.1
    ),
}
