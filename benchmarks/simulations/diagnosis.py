"""Baseline tables, yes/no tests and zones, for independent and for repeated rows."""

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import multivariate_normal

from clinroc_jupyter import Combination, roc
from simulations.parts import Part, coverage, judged, level, rejects

MEASURES = ("sensitivity", "specificity", "accuracy", "ppv", "npv")
PREVALENCE, CORRELATION, CUTOFF, EDGES = 0.4, 0.4, 0.8, (0.3, 1.3)
COVARIANCE = [[1, CORRELATION], [CORRELATION, 1]]


def cohort(random, patients, rows, shifts):
    """Two correlated normal markers. Half of their variance lies between patients."""
    patient = np.repeat(np.arange(patients), rows)
    y = (random.random(patients) < PREVALENCE)[patient]
    own, shared = (random.multivariate_normal([0, 0], COVARIANCE, n) for n in (len(y), patients))
    a, b = ((own + shared[patient]) / np.sqrt(2) + np.outer(y, shifts)).T
    return roc(
        y,
        {"a": a, "b": b, "either": Combination(["a", "b"], "parallel")},
        cutoff=CUTOFF,
        zones={"a": EDGES},
        id=patient if rows > 1 else None,
        resamples=20,  # of the AUC, which is not judged here
    )


def true_measures(shift):
    hit, false = ndtr(shift - CUTOFF), ndtr(-CUTOFF)
    tp, fn = PREVALENCE * hit, PREVALENCE * (1 - hit)
    fp, tn = (1 - PREVALENCE) * false, (1 - PREVALENCE) * (1 - false)
    chance = (tp + fp) * PREVALENCE + (fn + tn) * (1 - PREVALENCE)
    values = hit, 1 - false, tp + tn, tp / (tp + fp), tn / (tn + fn)
    return dict(zip(MEASURES, values, strict=True)), (tp + tn - chance) / (1 - chance)


def interval_study(random, patients, rows):
    shifts = 1.8, 1.2
    analysis = cohort(random, patients, rows, shifts)
    (first, kappa), (second, _) = map(true_measures, shifts)
    found = {
        f"{own} difference": judged(
            analysis.compare("a", "b", measure=own).difference, first[own] - second[own]
        )
        for own in MEASURES
    }
    found["kappa"] = judged(analysis.agreement("a"), kappa)
    missed = multivariate_normal.cdf([CUTOFF] * 2, shifts, COVARIANCE)
    found["parallel sensitivity"] = judged(analysis.at(name="either").sensitivity, 1 - missed)
    bounds = np.array([-np.inf, *EDGES, np.inf])
    ratios = np.diff(ndtr(bounds - shifts[0])) / np.diff(ndtr(bounds))
    zones = analysis.table("zones").itertuples()
    for name, zone, ratio in zip(("rule-out", "grey", "rule-in"), zones, ratios, strict=True):
        low, high = zone.likelihood_ratio_low, zone.likelihood_ratio_high
        found[f"{name} ratio"] = low <= ratio <= high, high - low
    return found


def equal_study(random, patients, rows):
    analysis = cohort(random, patients, rows, (1.5, 1.5))
    p_values = {own: analysis.compare("a", "b", measure=own).p_value for own in MEASURES}
    return {own: rejects(p) for own, p in p_values.items()}


def baseline_study(random, patients, rows):
    """Variables that have nothing to do with the outcome, each the same in a patient's rows."""
    frame = pd.DataFrame(
        {
            "normal": random.normal(size=patients),
            "skewed": random.lognormal(size=patients),
            "two levels": random.random(patients) < 0.3,
            "four levels": random.choice(list("abcd"), patients, p=[0.5, 0.3, 0.15, 0.05]),
            "grade": pd.Categorical(random.integers(4, size=patients), ordered=True),
        }
    )
    patient = np.repeat(np.arange(patients), rows)
    analysis = roc(
        patient < PREVALENCE * patients,
        random.normal(size=len(patient)),
        data=frame.iloc[patient].reset_index(drop=True),
        describe=list(frame),
        id=patient if rows > 1 else None,
        resamples=20,
    )
    p_values = analysis.table("baseline").groupby("variable")["p_value"].first()
    return {name: rejects(p_values[name]) for name in frame}


SETTINGS = [(50, 1), (150, 1), (500, 1), (30, 4), (100, 4)]
PARTS = {
    "yes-no": Part(interval_study, coverage, "patients, rows each", SETTINGS, 0.5),
    "paired-tests": Part(equal_study, level, "patients, rows each", SETTINGS, 0.5),
    "baseline": Part(baseline_study, level, "patients, rows each", SETTINGS[:4], 0.5),
}
