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
from clinroc_jupyter._study.prediction import headline
from clinroc_jupyter._study.sample import Key
from simulations.parts import (
    MOST_REJECTED,
    Part,
    beyond,
    coverage,
    excludes,
    judged,
    level,
    rejects,
    resampling,
)

LEAST_COVERED = {"signal": 0.92, "noise": 0.90}
MOST_WIDENED = 1.5
MOST_BIAS = 0.03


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
    if np.ptp(odds) == 0:
        return 0.5
    return ndtr(slopes @ shift / np.linalg.norm(slopes) / np.sqrt(2))


def beside_plain(analysis, y, truth, auc):
    """``auto``, and what the same held-out scores give when they are taken for fixed."""
    plain = roc(y, {name: score.values for name, score in analysis._study.sample.scores.items()})
    return intervals(analysis.auc("a"), plain.auc("a"), truth, auc) | {
        "comparison, plain": (rejects(plain.compare("a", "b").p_value), 1),
        "comparison, auto": (rejects(analysis.compare("a", "b").p_value), MOST_REJECTED),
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
    analysis = roc(y, models, data=frame, cv=5, **resampling(random))
    return beside_plain(analysis, y, true_logistic_auc(analysis, frame[names["a"]], shift), auc)


def forest_study(random, n, predictors, auc):
    y, frame, names, _ = cohort(random, n, predictors, auc)
    models = {name: Model(own, SmallForest()) for name, own in names.items()}
    analysis = roc(y, models, data=frame, cv=5, **resampling(random))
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


def auto_study(random, n, predictors, auc, selects=0):
    """What ``cv: auto`` leads with. The error of a useless model is held to ``MOST_BIAS``."""
    y, frame, names, shift = cohort(random, n, predictors, auc)
    model = Model(names["a"], select="univariable" if selects else None)
    analysis = roc(y, {"a": model}, data=frame, **resampling(random, 100))
    truth, estimate = true_logistic_auc(analysis, frame[names["a"]], shift), analysis.auc()
    p_value = headline.p_value(analysis._study.sample, Key("a")) if auc == 0.5 else np.nan
    return {"out of bag": (estimate.method == "out-of-bag", np.nan, np.nan)} | leading(
        estimate, truth, p_value, noise=auc == 0.5
    )


def leading(estimate, truth, p_value, *, noise):
    return {
        "mean error": (estimate.value - truth, MOST_BIAS if noise else 1, np.nan),
        "covered (width)": (*judged(estimate, truth), 0),
        "against 0.5": (rejects(p_value), np.nan, 1),
    }


def folded_study(random, n, predictors):
    """A useless forest and logistic regression side by side, which get repeated folds."""
    y, frame, names, _ = cohort(random, n, predictors, 0.5)
    models = {"logistic": Model(names["a"]), "forest": Model(names["b"], SmallForest())}
    analysis, results = roc(y, models, data=frame, **resampling(random)), {}
    for name in models:
        p_value = headline.p_value(analysis._study.sample, Key(name))
        measured = leading(analysis.auc(name), 0.5, p_value, noise=True)
        results |= {f"{name}: {column}": result for column, result in measured.items()}
    return results | {"comparison": (rejects(analysis.compare(*models).p_value), np.nan, 1)}


def cox_study(random, n, predictors):
    """A useless Cox model. Two patients in three have the event, and 40% by the horizon."""
    _, frame, names, _ = cohort(random, n, predictors, 0.5)
    event, censoring = random.exponential([[1], [2]], (2, n))
    timed = {"time": np.minimum(event, censoring), "horizons": 0.5, **resampling(random, 50)}
    analysis = roc(event < censoring, {"a": Model(names["a"], "cox")}, data=frame, **timed)
    p_value = headline.p_value(analysis._study.sample, Key("a", horizon=0.5))
    index = leading(analysis.concordance(), 0.5, np.nan, noise=True)
    return leading(analysis.auc(), 0.5, p_value, noise=True) | {
        f"C: {column}": index[column] for column in ("mean error", "covered (width)")
    }


def auto_summary(results):
    """The last number of a result says whether it is an interval (0), a test (1) or neither."""
    if results[0, 2] == 0:
        return coverage(results)
    if results[0, 2] == 1:
        return level(results[:, 0])
    mean, most = results[:, 0].mean(), results[0, 1]
    return (f"{100 * mean:.0f}", True) if np.isnan(most) else (f"{mean:+.3f}", abs(mean) <= most)


def unhelpful_study(random, n, predictors):
    """Two useless models against each other, under ``cv: auto`` and in five folds."""
    y, frame, names, _ = cohort(random, n, predictors, 0.5)
    models, results = {name: Model(columns) for name, columns in names.items()}, {}
    for cv in ("auto", 5):
        analysis = roc(y, models, data=frame, cv=cv, **resampling(random, 100))
        moved = analysis.reclassification("a", "b")
        results[f"AUCs, {cv}"] = rejects(analysis.compare("a", "b").p_value)
        results |= {f"NRI, {cv}": excludes(moved.nri, 0), f"IDI, {cv}": excludes(moved.idi, 0)}
    return results


HEADING = "patients, predictors, best AUC"
NOISE = "patients, predictors"
SETTINGS = [(n, 5, auc) for n in (100, 300) for auc in (0.5, 0.65, 0.8)] + [(100, 15, 0.9)]
AUTO = [(60, 3, 0.5), (100, 5, 0.5), (300, 5, 0.5), (100, 3, 0.8), (100, 5, 0.65), (100, 10, 0.85)]
SELECTING = [(100, 50, 0.5, 1), (100, 50, 0.85, 1)]
PARTS = {
    "auto": Part(auto_study, auto_summary, HEADING, AUTO, share=0.5),
    "selecting": Part(auto_study, auto_summary, f"{HEADING}, selects", SELECTING, share=0.25),
    "folded": Part(folded_study, auto_summary, NOISE, [(100, 1), (100, 5)], share=0.25),
    "cox-noise": Part(cox_study, auto_summary, NOISE, [(100, 1), (100, 5)], share=0.25),
    "logistic": Part(logistic_study, within_target, HEADING, SETTINGS, share=0.5),
    "forest": Part(forest_study, within_target, HEADING, SETTINGS[:3], share=0.3),
    "corrected": Part(corrected_study, within_target, HEADING, SETTINGS, share=0.5),
    "useless": Part(unhelpful_study, level, NOISE, [(100, 5)], share=0.2),
}
