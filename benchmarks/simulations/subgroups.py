"""Subgroups that do not differ, and a test with indeterminate results."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from clinroc_jupyter import Model, roc
from simulations.parts import Part, coverage, level, rejects, resampling

PREVALENCE, SHIFT, CUTOFF = 0.4, 1.6, 0.7
UNCLEAR = (0.25, 0.1)  # the share of indeterminate results in controls, and in cases
FACTORS = ["halves", "centre", "side"]


def cohort(random, patients, rows):
    """Half of the marker's variance lies between patients. ``side`` varies within one."""
    patient = np.repeat(np.arange(patients), rows)
    y = (random.random(patients) < PREVALENCE)[patient]
    noise = (random.normal(size=len(y)) + random.normal(size=patients)[patient]) / np.sqrt(2)
    return pd.DataFrame(
        {
            "y": y,
            "x": noise + SHIFT * y,
            "patient": patient,
            "halves": random.choice(list("ab"), patients)[patient],
            "centre": random.choice(list("abcd"), patients, p=[0.5, 0.25, 0.15, 0.1])[patient],
            "side": random.choice(["left", "right"], len(y)),
        }
    )


def _judged(analysis):
    tests = analysis.table("subgroups").groupby("factor").first()
    return {
        f"{measure}, {factor}": rejects(tests.loc[factor, f"p_{measure}"])
        for measure in ("auc", "sensitivity", "specificity")
        for factor in FACTORS
    }


def equal_study(random, patients, rows, weighted):
    """With weights, negative results were verified less often, and count for more."""
    frame = cohort(random, patients, rows)
    frame["weight"] = np.where(frame["x"] < CUTOFF, 2, 1) * random.uniform(0.5, 2, len(frame))
    design = {"id": "patient" if rows > 1 else None, "weight": "weight" if weighted else None}
    options = {"cutoff": CUTOFF, "subgroups": FACTORS, **design, **resampling(random, 200)}
    return _judged(roc("y", "x", data=frame, **options))


def censored_study(random, patients):
    """Follow-up is shorter in one half."""
    frame = cohort(random, patients, 1).drop(columns="patient")
    event = random.exponential(np.exp(0.6 - frame["x"]))
    end = random.exponential(np.where(frame["halves"] == "a", 2, 5))
    frame = frame.assign(y=event <= end, time=np.minimum(event, end))
    options = {"time": "time", "horizons": 0.7, "cutoff": CUTOFF, "subgroups": FACTORS}
    return _judged(roc("y", "x", data=frame, **options))


def model_study(random, patients):
    frame = cohort(random, patients, 1).assign(z=random.normal(size=patients))
    options = {"subgroups": FACTORS, **resampling(random, 50)}
    return _judged(roc("y", Model(["x", "z"]), data=frame, **options))


def interval_study(random, patients, rows):
    frame = cohort(random, patients, rows)
    unclear = random.random(len(frame)) < np.where(frame["y"], UNCLEAR[1], UNCLEAR[0])
    frame["test"] = np.where(unclear, "failed", np.where(frame["x"] >= CUTOFF, "yes", "no"))
    options = {"id": "patient" if rows > 1 else None, "subgroups": "halves", "resamples": 20}
    analysis = roc("y", "test", data=frame, indeterminate={"test": "failed"}, **options)
    handled = analysis.table("indeterminate").set_index("handling")
    half = analysis.table("subgroups").iloc[0]
    hit, clear = ndtr(SHIFT - CUTOFF), ndtr(CUTOFF)
    truths = {
        "rate": (handled.loc["wrong"], np.dot(UNCLEAR, [1 - PREVALENCE, PREVALENCE])),
        "wrong sensitivity": (handled.loc["wrong"], hit * (1 - UNCLEAR[1])),
        "wrong specificity": (handled.loc["wrong"], clear * (1 - UNCLEAR[0])),
        "positive sensitivity": (handled.loc["positive"], 1 - (1 - hit) * (1 - UNCLEAR[1])),
        "negative specificity": (handled.loc["negative"], 1 - (1 - clear) * (1 - UNCLEAR[0])),
        "subgroup sensitivity": (half, hit),
        "subgroup specificity": (half, clear),
    }
    found = {}
    for name, (row, truth) in truths.items():
        low, high = (row[f"{name.split()[-1]}_{end}"] for end in ("low", "high"))
        found[name] = low <= truth <= high, high - low
    return found


PARTS = {
    "subgroups": Part(
        equal_study,
        level,
        "patients, rows each, weighted",
        [(100, 1, 0), (400, 1, 0), (60, 3, 0), (300, 1, 1)],
        0.5,
    ),
    "subgroups-censored": Part(censored_study, level, "patients", [(300,)], 0.5),
    "subgroups-model": Part(model_study, level, "patients", [(200,)], 0.25),
    "indeterminate": Part(
        interval_study, coverage, "patients, rows each", [(150, 1), (60, 3)], 0.5
    ),
}
