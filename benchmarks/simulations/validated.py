"""Intervals and comparisons of models that are fitted to the patients who judge them.

The truth is the AUC of the final model in new patients. Two models have predictors of their own
that are equally good, so that neither is the better.
"""

import numpy as np
import pandas as pd
from scipy.special import logit, ndtr, ndtri
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier

from clinroc_jupyter import Model, roc
from simulations.parts import (
    ALPHA,
    MOST_REJECTED,
    Part,
    beyond,
    excludes,
    judged,
    level,
    resampling,
)

LEAST_COVERED = {"signal": 0.92, "noise": 0.90}
MOST_WIDENED = 1.5


class SmallForest(ClassifierMixin, BaseEstimator):
    """Fifteen trees with the built-in forest's settings, without the overhead of each call."""

    def fit(self, x, y):
        x, random = np.asarray(x, np.float32), np.random.RandomState(0)
        self.classes_, self.trees_ = np.unique(y), []
        for times in random.multinomial(len(y), np.full(len(y), 1 / len(y)), 15).astype(float):
            tree = DecisionTreeClassifier(
                max_features="sqrt", min_samples_leaf=5, random_state=random
            )
            self.trees_.append(tree.fit(x, y, times, check_input=False).tree_)
        return self

    def predict_proba(self, x):
        x = np.ascontiguousarray(x, np.float32)
        return np.mean([tree.predict(x) for tree in self.trees_], axis=0)


def cohort(random, n, predictors, auc):
    """40% are cases. Three predictors of each model share a signal that gives at best ``auc``."""
    y = (np.arange(n) < 0.4 * n).astype(int)
    shift = (np.arange(predictors) < 3) * ndtri(auc) * np.sqrt(2 / min(predictors, 3))
    names = {model: [f"{model}{place}" for place in range(predictors)] for model in "ab"}
    values = random.normal(np.outer(y, np.tile(shift, 2)))
    return y, pd.DataFrame(values, columns=names["a"] + names["b"]), names, shift


def true_logistic_auc(analysis, predictors, shift):
    """The slopes are read off the final model's log odds, which a separated model has too."""
    odds = logit(analysis._study.sample.scores["a"].predictions.final.training_scores)
    exact = np.abs(odds) < 30
    columns = np.column_stack([predictors, np.ones(len(odds))])
    slopes = np.linalg.lstsq(columns[exact], odds[exact])[0][:-1]
    return ndtr(slopes @ shift / np.linalg.norm(slopes) / np.sqrt(2))


def beside_plain(analysis, y, truth, auc):
    """``auto``, and what the same held-out scores give when they are taken for fixed."""
    plain = roc(y, {name: score.values for name, score in analysis._study.sample.scores.items()})
    return intervals(analysis.auc("a"), plain.auc("a"), truth, auc) | {
        "comparison, plain": (plain.compare("a", "b").p_value < ALPHA, 1),
        "comparison, auto": (analysis.compare("a", "b").p_value < ALPHA, MOST_REJECTED),
    }


def intervals(auto, plain, truth, auc):
    """Each result has its target beside it."""
    (covered, width), (plain_covered, plain_width) = judged(auto, truth), judged(plain, truth)
    return {
        "missed, plain": (not plain_covered, 1),
        "missed, auto": (not covered, 1 - LEAST_COVERED["signal" if auc > 0.5 else "noise"]),
        "times as wide": (width / plain_width, MOST_WIDENED),
    }


def within_target(results):
    mean, most = np.nanmean(results[:, 0]), results[0, 1]
    if most == MOST_WIDENED:
        return f"{mean:.2f}", mean <= most
    return f"{100 * mean:.1f}", not beyond(mean, most, len(results))


def logistic_study(random, n, predictors, auc):
    y, frame, names, shift = cohort(random, n, predictors, auc)
    models = {name: Model(own) for name, own in names.items()}
    analysis = roc(y, models, data=frame, **resampling(random))
    return beside_plain(analysis, y, true_logistic_auc(analysis, frame[names["a"]], shift), auc)


def forest_study(random, n, predictors, auc):
    y, frame, names, _ = cohort(random, n, predictors, auc)
    models = {name: Model(own, SmallForest()) for name, own in names.items()}
    analysis = roc(y, models, data=frame, **resampling(random))
    truth = 0.5
    if auc > 0.5:
        new_y, new, *_ = cohort(random, 10_000, predictors, auc)
        final = SmallForest().fit(frame[names["a"]], y)
        truth = roc(new_y, final.predict_proba(new[names["a"]])[:, 1]).auc().value
    return beside_plain(analysis, y, truth, auc)


def corrected_study(random, n, predictors, auc):
    y, frame, names, shift = cohort(random, n, predictors, auc)
    model = {"a": Model(names["a"])}
    analysis = roc(y, model, data=frame, cv="optimism", **resampling(random, 100))
    corrected, apparent = analysis.auc(average="corrected"), analysis.auc()
    moved = np.array([apparent.low, apparent.high]) + corrected.value - apparent.value
    shifted = type(apparent)(corrected.value, *moved)
    return intervals(corrected, shifted, true_logistic_auc(analysis, frame[names["a"]], shift), auc)


def unhelpful_study(random, n, predictors):
    """Useless models, by the tests that are noted rather than cured."""
    y, frame, names, _ = cohort(random, n, predictors, 0.5)
    models = {name: Model(own) for name, own in names.items()}
    apparent, folded = (roc(y, models, data=frame, cv=cv) for cv in ("none", 5))
    moved = folded.reclassification("a", "b")
    return {
        "apparent AUC against 0.5": excludes(apparent.auc("a"), 0.5),
        "cross-validated NRI": excludes(moved.nri, 0),
        "cross-validated IDI": excludes(moved.idi, 0),
    }


HEADING = "patients, predictors, best AUC"
SETTINGS = [(n, 5, auc) for n in (100, 300) for auc in (0.5, 0.65, 0.8)] + [(100, 15, 0.9)]
PARTS = {
    "logistic": Part(logistic_study, within_target, HEADING, SETTINGS, share=0.5),
    "forest": Part(forest_study, within_target, HEADING, SETTINGS[:3], share=0.3),
    "corrected": Part(corrected_study, within_target, HEADING, SETTINGS, share=0.5),
    "useless": Part(unhelpful_study, level, "patients, predictors", [(100, 5)], share=0.2),
}
