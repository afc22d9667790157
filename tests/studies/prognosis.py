"""Cox models, risk groups and predicted risks, under censoring."""

import numpy as np

from clinroc_jupyter import Model, datasets, roc

TIME = "follow-up (days)"
PREDICTORS = ["age", "sex", "log(bilirubin (μmol/L))", "albumin (g/L)"]


def cohort(n=300):
    """With the risks by 1 and 3 years from a model that was fitted elsewhere."""
    frame = datasets.simulated("survival", n=n)
    relative = np.exp(0.8 * (frame["risk score"] - 5))
    return frame.assign(p1=-np.expm1(-0.12 * relative), p3=-np.expm1(-0.4 * relative))


def followed(scores, **options):
    settings = {"data": cohort(), "horizons": ["1 year", "3 years"], "resamples": 40}
    settings["negative"] = None if "competing" in options else ["censored", "transplant"]
    return roc("status", scores, time=TIME, positive="died", **settings | options)


KINDS = {
    "prognosis cox": lambda: followed(
        {"Nomogram": Model(PREDICTORS, "cox", per={"age": 10}), "Child-Pugh": "clinical score"},
        by="cohort",
        train="development",
    ),
    "prognosis competing": lambda: followed(
        Model(PREDICTORS, "cox", select="backward"),
        competing="transplant",
        horizons="3 years",
        zones=[0.2, 0.5],
    ),
    "prognosis fine-gray": lambda: followed(
        {"Nomogram": Model(PREDICTORS, "finegray"), "age": "age"},
        competing="transplant",
        by="cohort",
        train="development",
        zones="tertiles",
    ),
    "prognosis points": lambda: followed(Model(PREDICTORS, "cox"), zones=[80, "120 points"]),
    "prognosis nothing kept": lambda: followed(
        Model(["age", "sex"], "cox", select="univariable < 0.000000001"), cv="none"
    ),
    "prognosis risks": lambda: followed(
        {"Model": ["p1", "p3"], "albumin": "albumin (g/L)"},
        lower="albumin",
    ),
}
