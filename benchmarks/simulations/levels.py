"""Control groups, stages, correlations and those left out, for independent and repeated rows."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from clinroc_jupyter import Model, roc
from simulations.parts import Part, coverage, level, rejects

CUTOFF, PEARSON = 0.8, 0.5
SHARES = {"healthy": 0.3, "benign": 0.25, "I": 0.1, "II": 0.15, "III": 0.2}
SHIFTS = {"healthy": 0.0, "benign": 0.5, "I": 1.0, "II": 1.5, "III": 2.0}
CONTROLS = ["benign", "healthy"]


def cohort(random, patients, rows, weighted, shifts, pearson):
    """Half of each variance lies between patients. Weights have nothing to do with the values."""
    kind = np.repeat(list(SHARES), [round(share * patients) for share in SHARES.values()])
    patient = np.repeat(np.arange(len(kind)), rows)
    covariance = [[1, pearson, 0], [pearson, 1, 0], [0, 0, 1]]
    own, shared = (
        random.multivariate_normal([0, 0, 0], covariance, n) for n in (len(patient), len(kind))
    )
    a, b, c = ((own + shared[patient]) / np.sqrt(2)).T
    kind = pd.Series(kind[patient])
    frame = pd.DataFrame(
        {
            "group": kind.where(kind.isin(CONTROLS), "ill"),
            "stage": kind.mask(kind.isin(CONTROLS)),
            "marker": a + kind.map(shifts),
            "plain": a,
            "other": b,
            "noise": c,
            "age": random.normal(size=patient.max() + 1)[patient],
            "smoker": (random.random(patient.max() + 1) < 0.3)[patient],
        }
    )
    options = {
        "positive": "ill",
        "negative": CONTROLS,
        "id": patient if rows > 1 else None,
        "weight": random.uniform(1, 4, len(patient)) if weighted else None,
        "resamples": 400,
        "seed": int(random.integers(2**32)),
    }
    return frame, options


def covers(row, key, truth):
    low, high = row[f"{key}_low"], row[f"{key}_high"]
    return low <= truth <= high, high - low


def true_auc(cases, controls, gain):
    pairs = [(SHARES[a] * SHARES[b], SHIFTS[a] - SHIFTS[b]) for a in cases for b in controls]
    weights, gaps = np.array(pairs).T
    return np.average(ndtr(gain * gaps / np.sqrt(2)), weights=weights)


def areas(table, gain=1):
    """``gain`` is the share of each shift, in standard deviations, that the score keeps."""
    return {
        "AUC against benign": covers(
            table.loc["benign"], "auc", true_auc(["I", "II", "III"], ["benign"], gain)
        ),
        "AUC of stage I": covers(table.loc["I"], "auc", true_auc(["I"], CONTROLS, gain)),
    }


def interval_study(random, patients, rows, weighted):
    frame, options = cohort(random, patients, rows, weighted, SHIFTS, PEARSON)
    staged = roc("group", "marker", data=frame, relate="stage", cutoff=CUTOFF, **options)
    table = staged.table("levels").set_index("level")
    related = roc("group", "plain", data=frame, relate="other", **options).table("correlations")
    return areas(table) | {
        "specificity": covers(table.loc["benign"], "specificity", ndtr(CUTOFF - SHIFTS["benign"])),
        "sensitivity": covers(table.loc["I"], "sensitivity", ndtr(SHIFTS["I"] - CUTOFF)),
        "rho": covers(related.iloc[0], "rho", 6 / np.pi * np.arcsin(PEARSON / 2)),
    }


def model_study(random, patients):
    """The truth is that of the fitted model, whose weight on the noise lowers its AUC."""
    frame, options = cohort(random, patients, 1, False, SHIFTS, 0)
    found = roc("group", Model(["marker", "noise"]), data=frame, relate="stage", **options)
    slopes = found.table("coefficients")["coefficient"].to_numpy()[-2:]
    return areas(found.table("levels").set_index("level"), slopes[0] / np.hypot(*slopes))


def null_study(random, patients, rows, weighted):
    """The stages are alike, and nothing else goes with the group or with being left out."""
    shifts = {kind: float(kind not in CONTROLS) for kind in SHARES}
    frame, options = cohort(random, patients, rows, weighted, shifts, 0)
    patient = np.arange(len(frame)) // rows
    frame["marker"] = frame["marker"].mask((random.random(patient.max() + 1) < 0.2)[patient])
    options |= {"describe": ["age", "smoker"], "relate": ["stage", "noise"], "resamples": 20}
    found = roc("group", "marker", data=frame, **options)
    stage = found.table("levels").query("factor == 'stage'").iloc[0]
    p_values = {"stages": stage["p_value"], "trend": stage["trend_p"]}
    p_values["correlation"] = found.table("correlations")["p_value"].iloc[0]
    pairs = None if weighted else found.table("pairs").groupby("variable")["p_holm"].min()
    lost = frame["marker"].isna().sum() / rows
    compared = lost >= 5 and lost > 0.05 * len(frame) / rows
    left = found.table("left_out").groupby("variable")["p_value"].first() if compared else None
    for name in ("age", "smoker"):
        p_values[f"any pair, {name}"] = np.nan if pairs is None else pairs[name]
        p_values[f"left out, {name}"] = np.nan if left is None else left[name]
    return {name: rejects(p_value) for name, p_value in p_values.items()}


HEADING = "patients, rows each, weighted"
SETTINGS = [(60, 1, 0), (300, 1, 0), (100, 3, 0), (200, 1, 1)]
PARTS = {
    "levels": Part(interval_study, coverage, HEADING, SETTINGS, 0.5),
    "levels-of-a-model": Part(model_study, coverage, "patients", [(100,), (300,)], 0.2),
    "level-tests": Part(null_study, level, HEADING, SETTINGS, 0.5),
}
