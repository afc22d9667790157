"""Markers, models, classes, groups, censoring and a screen."""

import numpy as np

from clinroc_jupyter import Model, datasets, roc


def _diagnosis(scores, **options):
    frame = datasets.simulated(n=200)
    frame["CEA"] = frame["CEA"].mask(np.arange(200) % 9 == 0)
    frame["weight"] = 1 + np.arange(200) % 3
    return roc("diagnosis", scores, data=frame, positive="malignant", resamples=40, **options)


def _classes(**options):
    frame = datasets.simulated("classes", n=200)
    scores = {name: [c for c in frame if c.startswith(name)] for name in ("basic", "full")}
    return roc("diagnosis", scores, data=frame, resamples=40, **options)


MODELS = ["CA19-9", Model(["CA19-9", "age", "sex"]), "predicted risk"]
KINDS = {
    "markers": lambda: _diagnosis(
        ["CA19-9", "albumin (g/L)", "imaging grade"], lower="albumin (g/L)"
    ),
    "markers combined": lambda: _diagnosis(
        {"CA19-9": "CA19-9", "CEA": "CEA", "Combined": Model(["log(CA19-9)", "log(CEA)"])},
        describe=["age", "sex"],
        condition="pancreatic cancer",
    ),
    "groups": lambda: _diagnosis("CA19-9", by="centre"),
    "repeated": lambda: _diagnosis(["CA19-9", "age"], id=np.arange(200) // 2, by="centre"),
    "models": lambda: _diagnosis(MODELS),
    "cohorts": lambda: _diagnosis(MODELS[:2], by="cohort", train="development", cv="bootstrap"),
    "options": lambda: _diagnosis(
        ["CA19-9", "CEA"],
        missing="keep",
        cutoff={"CA19-9": 37, "CEA": "sensitivity >= 0.9"},
        prevalence=0.05,
        partial="specificity >= 0.8",
        ci="bca",
        level=0.9,
        alternative="greater",
    ),
    "weights": lambda: _diagnosis(
        Model(["CEA", "age"], balanced=True), weight="weight", split=0.3, cost=3
    ),
    "classes": _classes,
    "classes by group": lambda: _classes(by="centre", probability=["basic", "full"]),
    "survival": lambda: roc(
        "status",
        ["risk score", "clinical score"],
        data=datasets.simulated("survival", n=200),
        time="follow-up (days)",
        horizons=[365, 1095],
        positive="died",
        competing="transplant",
        resamples=40,
    ),
    "screen": lambda: roc(
        "response", "*", data=datasets.simulated("genes"), positive="resistant", resamples=40
    ),
}
