"""Two control groups, stages, correlations, and patients left out for gaps. All simulated."""

import numpy as np
import pandas as pd

from clinroc_jupyter import Model, roc

SHIFTS = {"healthy": 0.0, "benign": 0.6, "IA": 0.9, "IIB": 1.5, "III": 2.1}


def patients(n=180):
    random = np.random.default_rng(3)
    kind = pd.Series(random.choice(list(SHIFTS), n, p=[0.25, 0.25, 0.15, 0.15, 0.2]))
    shift, control = kind.map(SHIFTS), kind.isin(["healthy", "benign"])
    frame = pd.DataFrame(
        {
            "group": kind.where(control, "cancer"),
            "stage": kind.mask(control),
            "age": (55 + 4 * shift + random.normal(0, 9, n)).round(),
            "smoker": random.random(n) < 0.3,
            "CEA": np.exp(shift + random.normal(size=n)).round(2),
            "albumin": (42 - 2 * shift + random.normal(0, 3, n)).round(1),
        }
    )
    frame["size"] = (20 + 3 * np.log(frame["CEA"]) + random.normal(0, 4, n)).round().mask(control)
    frame["CEA"] = frame["CEA"].mask(random.random(n) < np.where(control, 0.25, 0.04))
    return frame


def analyse(scores, data=None, **options):
    data = patients() if data is None else data
    options = {"negative": ["benign", "healthy"], "resamples": 40} | options
    return roc("group", scores, data=data, positive="cancer", **options)


KINDS = {
    "markers by stage": lambda: analyse(
        {"CEA": "CEA", "albumin": "albumin", "Combined": Model(["CEA", "albumin"])},
        lower="albumin",
        describe=["age", "smoker"],
        relate=["stage", "size"],
    ),
}
