"""The intervals and tests of reader studies, and of the covariate-adjusted AUC."""

import numpy as np
import pandas as pd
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


def rated_cases(random, readers, cases, controls, shifts):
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
    return rated, y, alone


def ratings(random, readers, cases, controls, shifts):
    rated, y, alone = rated_cases(random, readers, cases, controls, shifts)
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


def groups_study(random, first, second, cases, controls, shift, gap):
    """Two groups of readers, of whom the second are better by ``gap``."""
    rated, y = rated_cases(random, first + second, cases, controls, (shift, shift + gap))[:2]
    scores = {"a": Readers(rated[0][:, :first]), "b": Readers(rated[1][:, first:])}
    analysis = roc(y, scores, cutoff=CUTOFF, paired=False)
    return {own: analysis.compare("b", "a", measure=own) for own in ("auc", *RATES[:2])}


def different_readers(random, first, second, cases, controls, shift):
    tests = groups_study(random, first, second, cases, controls, shift, 0.3)
    gaps = (truth(shift + 0.3) - truth(shift) for truth in (true_auc, true_sensitivity))
    return {
        f"{own} difference": judged(test.difference, gap)
        for (own, test), gap in zip(tests.items(), (*gaps, 0), strict=True)
    }


def equal_groups(random, first, second, cases, controls, shift):
    tests = groups_study(random, first, second, cases, controls, shift, 0)
    return {own: rejects(test.p_value) for own, test in tests.items()}


def equal_subgroups(random, readers, cases, controls, levels, of_readers):
    """A long sheet, in subgroups of the readers or of the cases that do not differ."""
    rated, y = rated_cases(random, readers, cases, controls, (1.5, 1.8))[:2]
    mode, case, reader = np.indices(rated.shape).reshape(3, -1)
    sheet = pd.DataFrame({"mode": mode, "lesion": case, "reader": reader, "rating": rated.ravel()})
    sheet = sheet.assign(y=y[case], level=(reader if of_readers else case) % levels)
    panel = Readers("rating", reader="reader", modality="mode", case="lesion")
    row = roc("y", panel, data=sheet, cutoff=CUTOFF, subgroups="level").table("subgroups").iloc[-1]
    return {own: rejects(row[f"p_{own}"]) for own in ("auc", *RATES[:2], "difference")}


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
GROUPS = [
    (2, 2, 50, 50, 1.5),
    (3, 3, 50, 50, 1.5),
    (2, 6, 50, 100, 1.5),
    (5, 5, 25, 25, 1.5),
    (4, 4, 50, 50, 2.5),
]
IN_GROUPS = "readers, other readers, cases, controls, shift"
SUBGROUPS = [(5, 60, 60, 2, 0), (4, 60, 90, 3, 0), (6, 50, 50, 2, 1), (6, 50, 50, 3, 1)]
IN_SUBGROUPS = "readers, cases, controls, levels, of readers"
GUESSING = [(2, 50, 50), (3, 50, 50), (5, 25, 25), (10, 100, 100)]
ADJUSTED = [(30, 30, 0.75), (40, 100, 0.7), (50, 50, 0.92), (150, 150, 0.8)]
PARTS = {
    "readers": Part(reader_study, coverage, "readers, cases, controls, shift", READERS, 0.5),
    "reader-tests": Part(equal_study, level, "readers, cases, controls, shift", READERS, 0.5),
    "reader-chance": Part(chance_study, level, "readers, cases, controls", GUESSING, 0.5),
    "reader-groups": Part(different_readers, coverage, IN_GROUPS, GROUPS, 0.5),
    "reader-group-tests": Part(equal_groups, level, IN_GROUPS, GROUPS, 0.5),
    "reader-subgroups": Part(equal_subgroups, level, IN_SUBGROUPS, SUBGROUPS, 0.25),
    "adjusted": Part(adjusted_study, coverage, "cases, controls, AUC", ADJUSTED, 0.2),
    "adjusted-tests": Part(unconfounded_study, level, "cases, controls, AUC", ADJUSTED, 0.2),
}
