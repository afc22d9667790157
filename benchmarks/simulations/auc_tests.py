"""How often each 5% test of AUCs rejects a true hypothesis."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from clinroc_jupyter import roc
from clinroc_jupyter._study.accuracy import comparisons
from simulations.parts import Part, binormal, excludes, level, rejects, resampling

RESAMPLES = 200  # with which a bootstrap p-value can fall just under 0.05


def markers(random, y, auc, count, patient=None):
    """Scores of one AUC, correlated by 0.5. Half of their variance lies between patients."""

    def noise(rows):
        return (random.normal(size=rows) + random.normal(size=(count, rows))) / np.sqrt(2)

    drawn = noise(len(y))
    if patient is not None:
        drawn = (drawn + noise(patient.max() + 1)[:, patient]) / np.sqrt(2)
    return dict(zip("abcdefghijkl", drawn + y * ndtri(auc) * np.sqrt(2), strict=False))


# A table would compute all its other cells too, so these three read what it prints directly.
def against_chance(analysis):
    study = analysis._study
    p_value = study.sample.roc_curve(next(map(study.headline, study.score_keys()))).p_value
    return rejects(p_value)


def overall(analysis):
    study = analysis._study
    found, _ = comparisons.overall(study.sample, [*map(study.headline, study.score_keys())])
    return rejects(found.p_value)


def heterogeneity(analysis):
    study = analysis._study
    found = comparisons.heterogeneity(study.sample, next(map(study.headline, study.score_keys())))
    return rejects(found.p_value)


def paired(analysis, alternative="two-sided"):
    found = analysis.compare("a", "b", alternative=alternative)
    return rejects(found.p_value)


def unpaired(analysis, alternative="two-sided"):
    found = analysis.compare_groups(0, 1, "a", alternative=alternative)
    return rejects(found.p_value)


def chance_study(random, cases, controls, spread):
    y, x = binormal(random, cases, controls, 0.5, spread)
    results = {
        ci: against_chance(roc(y, x, ci=ci, **resampling(random, RESAMPLES)))
        for ci in ("auto", "delong", "bootstrap")
    }
    bca = roc(y, x, ci="bca", **resampling(random, RESAMPLES))
    screen = roc("y", "*", data=pd.DataFrame({"y": y, "x": x}))
    screened = screen._study.screening.ranking["p_value"][0]
    return results | {
        "bca": against_chance(bca),
        "bca's interval": excludes(bca.auc(), 0.5),
        "screen": rejects(screened),
    }


def paired_study(random, cases, controls, auc, count):
    y = np.repeat([1, 0], [cases, controls])
    scores = markers(random, y, auc, count)
    formula = roc(y, scores)
    resampled = roc(y, scores, ci="bootstrap", **resampling(random, RESAMPLES))
    return {
        "paired": paired(formula),
        "one-sided": paired(formula, "greater"),
        "overall": overall(formula),
        "paired, bootstrap": paired(resampled),
        "overall, bootstrap": overall(resampled),
    }


def unpaired_study(random, cases, controls, times, auc):
    """The second group is ``times`` the size of the first."""
    first = np.repeat([1, 0], [cases, controls])
    y, by = np.tile(first, 1 + times), np.repeat([0, 1], [len(first), times * len(first)])
    scores = markers(random, y, auc, 2)
    formula = roc(y, {"a": scores["a"]}, by=by)
    resampled = roc(y, {"a": scores["a"]}, by=by, ci="bootstrap", **resampling(random, RESAMPLES))
    return {
        "unpaired": unpaired(formula),
        "one-sided": unpaired(roc(y, scores, by=by, alternative="greater"), "greater"),
        "heterogeneity": heterogeneity(formula),
        "unpaired, bootstrap": unpaired(resampled),
    }


def heterogeneity_study(random, groups, cases, controls, auc):
    y = np.tile(np.repeat([1, 0], [cases, controls]), groups)
    by = np.repeat(np.arange(groups), cases + controls)
    return {"heterogeneity": heterogeneity(roc(y, markers(random, y, auc, 1), by=by))}


def every_test(random, y, useless, scores, by, **design):
    """``scores`` are three with one AUC, and ``by`` has three groups."""
    design |= resampling(random, RESAMPLES)
    compared, grouped = roc(y, scores, **design), roc(y, {"a": scores["a"]}, by=by, **design)
    return {
        "against 0.5": against_chance(roc(y, useless, **design)),
        "paired": paired(compared),
        "one-sided": paired(compared, "greater"),
        "overall": overall(compared),
        "unpaired": unpaired(grouped),
        "heterogeneity": heterogeneity(grouped),
    }


def repeated_study(random, cases, controls, rows):
    patient = np.repeat(np.arange(cases + controls), rows)
    y = (patient < cases).astype(int)
    useless, scores = markers(random, y, 0.5, 1, patient), markers(random, y, 0.75, 3, patient)
    return every_test(random, y, useless, scores, patient % 3, id=patient)


def weighted_study(random, cases, controls, spread):
    y = np.repeat([1, 0], [cases, controls])
    useless, scores = markers(random, y, 0.5, 1), markers(random, y, 0.75, 3)
    weight = random.lognormal(0, spread, len(y))
    return every_test(random, y, useless, scores, np.arange(len(y)) % 3, weight=weight)


def classes_study(random, n):
    """Three classes of 50%, 30% and 20%, and their macro average."""
    y = np.repeat([0, 1, 2], [n // 2, 3 * n // 10, n // 5])
    signal = np.eye(3)[y] * ndtri(0.75) * np.sqrt(2)
    scores = {name: random.normal(signal) for name in "abc"}
    useless = random.normal(size=signal.shape)
    return every_test(random, y, useless, scores, np.arange(n) % 3, classes=[0, 1, 2])


def censored_study(random, n, censoring):
    """The hazard is exp(risk) / 2, each score the risk plus noise, and the horizon 1."""
    risk = random.normal(size=n)
    event, lost = random.exponential(2 / np.exp(risk)), random.exponential(1 / censoring, n)
    scores = {name: risk + random.normal(0, 0.7, n) for name in "abc"}
    followup = {"time": np.minimum(event, lost), "horizons": 1}
    return every_test(random, event <= lost, random.random(n), scores, np.arange(n) % 3, **followup)


PARTS = {
    "chance": Part(
        chance_study,
        level,
        "cases, controls, cases' SD",
        [(5, 100, 2), (10, 10, 1), (10, 100, 1), (25, 25, 1), (30, 150, 2)],
        named=("delong", "bootstrap", "bca", "bca's interval"),
    ),
    "paired": Part(
        paired_study,
        level,
        "cases, controls, AUC, scores",
        [(10, 100, 0.75, 3), (20, 100, 0.6, 3), (25, 25, 0.6, 6), (50, 100, 0.85, 4)],
        named=("paired, bootstrap", "overall, bootstrap"),
    ),
    "unpaired": Part(
        unpaired_study,
        level,
        "cases, controls, times as many, AUC",
        [(15, 35, 1, 0.85), (10, 40, 6, 0.9), (30, 70, 2, 0.9), (30, 70, 5, 0.8)],
        named=("unpaired, bootstrap",),
    ),
    "heterogeneity": Part(
        heterogeneity_study,
        level,
        "groups, cases, controls, AUC",
        [(3, 15, 35, 0.7), (10, 15, 35, 0.85), (10, 15, 35, 0.95), (10, 15, 150, 0.85)],
    ),
    "repeated-tests": Part(
        repeated_study, level, "cases, controls, rows each", [(15, 15, 4), (9, 36, 3), (45, 45, 2)]
    ),
    "weighted-tests": Part(
        weighted_study, level, "cases, controls, SD of log weight", [(30, 60, 0.5), (60, 90, 1)]
    ),
    "classes-tests": Part(classes_study, level, "patients", [(60,), (180,)]),
    "censored-tests": Part(
        censored_study, level, "patients, hazard of censoring", [(90, 0.5), (300, 1.5)]
    ),
}
