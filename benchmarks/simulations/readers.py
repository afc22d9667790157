"""The intervals and tests of reader studies, and of the covariate-adjusted AUC."""

import numpy as np
from scipy.special import ndtr, ndtri

from clinroc_jupyter import Readers, roc
from simulations.parts import (
    Part,
    coverage,
    excludes,
    judged,
    level,
    rejects,
    resampling,
)

# Roe and Metz's (1997) variances: of the patient, by modality, by reader and by both, which sum
# to 1; and of the reader's skill, alone and by modality.
PATIENT, IN_MODALITY, FOR_READER, NOISE, SKILL = 0.3, 0.3, 0.2, 0.2, 0.03
CUTOFF = 0.8
RATES = ("sensitivity", "specificity", "accuracy")


def ratings(random, readers, cases, controls, shifts):
    """Two modalities, and a stand-alone score whose AUC is the mean of the first."""
    y = np.repeat([1, 0], [cases, controls])
    rows = len(y)

    def normal(variance, *shape):
        return random.normal(0, np.sqrt(variance), shape)

    patient = normal(PATIENT, rows, 1)
    rated = patient + normal(IN_MODALITY, 2, rows, 1) + normal(FOR_READER, rows, readers)
    rated += normal(NOISE, 2, rows, readers)
    skill = np.reshape(shifts, (2, 1, 1)) + normal(SKILL, readers) + normal(SKILL, 2, 1, readers)
    rated += y[:, None] * skill
    alone = patient[:, 0] + normal(1 - PATIENT, rows) + y * np.sqrt(2) * ndtri(true_auc(shifts[0]))
    return roc(y, {"a": Readers(rated[0]), "b": Readers(rated[1]), "alone": alone}, cutoff=CUTOFF)


def true_auc(shift):
    return ndtr(shift / np.sqrt(2 + 2 * SKILL))


def true_sensitivity(shift):
    return ndtr((shift - CUTOFF) / np.sqrt(1 + 2 * SKILL))


def reader_study(random, readers, cases, controls, shift):
    shifts = shift, shift + 0.3
    analysis, (first, second) = ratings(random, readers, cases, controls, shifts), shifts
    point, hit, cleared = analysis.at(name="a"), true_sensitivity(first), ndtr(CUTOFF)
    gain = analysis.compare("b", "a", measure="sensitivity").difference
    return {
        "mean AUC": judged(analysis.auc("a"), true_auc(first)),
        "AUC difference": judged(
            analysis.compare("b", "a").difference, true_auc(second) - true_auc(first)
        ),
        "sensitivity": judged(point.sensitivity, hit),
        "specificity": judged(point.specificity, cleared),
        "sensitivity difference": judged(gain, true_sensitivity(second) - hit),
        "LR+": judged(point.lr_positive, hit / (1 - cleared)),
    }


def equal_study(random, readers, cases, controls, shift):
    analysis = ratings(random, readers, cases, controls, (shift, shift))
    p_values = {own: analysis.compare("a", "b", measure=own).p_value for own in ("auc", *RATES)}
    p_values["stand-alone AUC"] = analysis.compare("a", "alone").p_value
    return {own: rejects(p) for own, p in p_values.items()}


def chance_study(random, readers, cases, controls):
    analysis = ratings(random, readers, cases, controls, (0, 0))
    return {"against 0.5": excludes(analysis.auc("a"), 0.5)}


def confounded(random, cases, controls, auc, older):
    """The marker rises with age and differs by sex; the cases are ``older`` by so many SDs."""
    y = np.repeat([1, 0], [cases, controls])
    age, sex = random.normal(older * y), random.random(len(y)) < 0.5
    effect = 0.7 if older else 0
    marker = random.normal(y * np.sqrt(2) * ndtri(auc)) + effect * (age + sex)
    return roc(y, marker, adjust=np.column_stack([age, sex]), **resampling(random, 400))


def adjusted_study(random, cases, controls, auc):
    row = confounded(random, cases, controls, auc, 0.8).table("adjusted").iloc[0]
    # The crude AUC, over the three differences in sex that a case and a control can have.
    shifts = np.sqrt(2) * ndtri(auc) + 0.7 * (0.8 + np.array([-1, 0, 1]))
    crude = ndtr(shifts / np.sqrt(2 * (1 + 0.7**2))) @ [0.25, 0.5, 0.25]
    found = {}
    for title, key, truth in (
        ("adjusted AUC", "auc_adjusted", auc),
        ("difference", "difference", auc - crude),
    ):
        low, high = row[f"{key}_low"], row[f"{key}_high"]
        found[title] = low <= truth <= high, high - low
    return found


def unconfounded_study(random, cases, controls, auc):
    """Adjustment changes nothing; and a marker that only tells the age is no better than chance."""
    same = confounded(random, cases, controls, auc, 0)
    useless = confounded(random, cases, controls, 0.5, 0.8)
    adjusted = useless.auc(adjusted=True)
    return {
        "against the crude AUC": rejects(same.table("adjusted")["p_value"][0]),
        "against 0.5": excludes(adjusted, 0.5),
    }


READERS = [
    (2, 50, 50, 1.5),
    (3, 50, 50, 1.5),
    (5, 25, 25, 1.5),
    (5, 50, 100, 1.5),
    (5, 50, 50, 2.5),
    (10, 100, 100, 0.75),
]
GUESSING = [(2, 50, 50), (3, 50, 50), (5, 25, 25), (10, 100, 100)]
ADJUSTED = [(30, 30, 0.75), (40, 100, 0.7), (50, 50, 0.92), (150, 150, 0.8)]
PARTS = {
    "readers": Part(reader_study, coverage, "readers, cases, controls, shift", READERS, 0.5),
    "reader-tests": Part(equal_study, level, "readers, cases, controls, shift", READERS, 0.5),
    "reader-chance": Part(chance_study, level, "readers, cases, controls", GUESSING, 0.5),
    "adjusted": Part(adjusted_study, coverage, "cases, controls, AUC", ADJUSTED, 0.2),
    "adjusted-tests": Part(unconfounded_study, level, "cases, controls, AUC", ADJUSTED, 0.2),
}
