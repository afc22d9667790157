"""Regression models: from candidates to a nomogram, and the lasso."""

import numpy as np
import pandas as pd

from clinroc_jupyter import Data, Model, roc


def sheet(rows=300, seed=3):
    """Simulated patients with a U-shaped age, a skewed marker, a category, two grades and noise."""
    random = np.random.default_rng(seed)
    age, marker = random.integers(25, 90, rows), np.exp(random.normal(3, 1.1, rows)).round(1) + 0.1
    blood, stage = random.choice(["O", "A", "B"], rows), random.integers(0, 3, rows)
    nyha, platelets = random.integers(1, 5, rows), random.normal(220, 60, rows).round()
    odds = ((age - 52) / 22) ** 2 + 0.9 * np.log(marker) + 0.9 * (blood == "A") + 0.6 * stage
    ill = odds + 0.4 * nyha + 0.008 * platelets + random.logistic(size=rows) > 8
    return pd.DataFrame(
        {
            "diagnosis": np.where(ill, "cancer", "benign"),
            "age (years)": age,
            "CA19-9 (U/mL)": marker,
            "blood group": blood,
            "stage": np.array(["I", "II", "III"])[stage],
            "NYHA": nyha,
            "platelets": platelets,
            "sodium": random.normal(140, 3, rows).round(),
            "cohort": np.where(np.arange(rows) % 3, "development", "validation"),
        }
    )


OPTIONS = {"positive": "cancer", "resamples": 40}
ORDER = {"stage": ["I", "II", "III"], "NYHA": [1, 2, 3, 4]}
TERMS = ["spline(age (years))", "log(CA19-9 (U/mL))", "blood group", "stage", "NYHA"]


def _developed():
    model = Model([*TERMS, "platelets", "sodium"], per={"platelets": 50}, select="backward")
    data = Data(sheet(450), categories={"blood group": ["O", "A", "B"]})
    cohorts = {"by": "cohort", "train": "development"}
    return roc(
        "diagnosis", {"Full": model}, data=data, order=ORDER, cv="optimism", **cohorts, **OPTIONS
    )


def _nested():
    models = {"Base": Model(TERMS[1:2], "firth"), "Full": Model([*TERMS[1:3], "NYHA"], "firth")}
    return roc("diagnosis", models, data=sheet(), cv="none", **OPTIONS)


def _lasso():
    data = sheet()
    data.loc[::9, "platelets"] = np.nan
    model = Model([*TERMS[1:3], "platelets", "sodium"], "lasso", penalty="1se")
    return roc("diagnosis", {"Lasso": model}, data=data, missing="keep", cv=5, **OPTIONS)


def _imputed():
    data = sheet()
    data.loc[::7, "platelets"] = np.nan
    model = Model([*TERMS[1:3], "platelets", "sodium"])
    return roc("diagnosis", {"Imputed": model}, data=data, missing="keep", cv=3, **OPTIONS)


KINDS = {
    "regression imputed": _imputed,
    "regression developed": _developed,
    "regression nested": _nested,
    "regression lasso": _lasso,
}
