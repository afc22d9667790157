"""One fit: a learner and some rows give something that scores others."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sklearn
from scipy.special import expit, logit

from clinroc_jupyter._models.fitting import estimators, weighting
from clinroc_jupyter._models.fitting.built_in import BuiltIn, fit_built_in
from clinroc_jupyter._models.fitting.estimators import keep_patients_whole
from clinroc_jupyter._models.fitting.learner import Learner, Rows
from clinroc_jupyter._models.fitting.machines import rounded
from clinroc_jupyter._stats.regression.logistic import fit_logistic
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter.errors import RocError

# A forest's 0 and 1 need finite log odds.
_EDGE = 1e-6


@dataclass(frozen=True)
class Recalibration:
    """One map for the disease, or one for each of several classes, whose results then sum to 1."""

    maps: tuple[Callable[[Floats], Floats], ...]
    on_log_odds: bool

    def __call__(self, scores: Floats) -> Floats:
        given = _columns(scores, on_log_odds=self.on_log_odds)
        columns = [mapped(column) for mapped, column in zip(self.maps, given, strict=True)]
        if scores.ndim == 1:
            return columns[0]
        table = np.column_stack(columns)
        table[table.sum(axis=1) == 0] = 1
        return table / table.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted scikit-learn ``estimator``, a ``built_in`` model, or the one within the other."""

    estimator: Any
    classes: int
    built_in: BuiltIn | None = None
    recalibration: Recalibration | None = None

    @property
    def probabilities(self) -> bool:
        if self.estimator is None or self.recalibration is not None:
            return True
        return hasattr(self.estimator, "predict_proba")

    def scores(self, x: Any) -> Floats:
        """The disease's score, or a column for each of several classes."""
        if self.built_in is not None and self.estimator is None:
            scores = self.built_in.risks(x)
        else:
            if self.built_in is None:
                columns = np.argsort(getattr(self.estimator, "classes_", range(self.classes)))
            else:
                assert self.built_in.classes is not None
                x, columns = rounded(self.built_in.columns(x)[:, 1:]), self.built_in.classes
            table = class_scores(self.estimator, x, self.classes)[:, columns]
            scores = table[:, 1] if self.classes == 2 else table
        return scores if self.recalibration is None else self.recalibration(scores)


def class_scores(estimator: Any, x: Any, classes: int) -> Floats:
    """A column for each of ``classes_``: ``predict_proba``, or else ``decision_function``."""
    probabilities = hasattr(estimator, "predict_proba")
    method = estimator.predict_proba if probabilities else estimator.decision_function
    table = np.asarray(method(x), dtype=np.float64).reshape(len(x), -1)
    if table.shape[1] == 1 and classes == 2:
        table = np.hstack([1 - table if probabilities else -table, table])
    pairwise = not probabilities and any(
        getattr(part, "decision_function_shape", None) == "ovo"
        for part in estimators.parts(estimator)
    )
    if table.shape[1] != classes or (pairwise and classes > 2):
        raise RocError("no_score_for_each_class", count=classes)
    if not np.isfinite(table).all():
        raise RocError("scores_not_finite")
    return table


def fit(learner: Learner, rows: Rows) -> Fit:
    """Fit to these rows. Recalibration is learnt from their out-of-fold scores."""
    whole = _fit_estimator(learner, rows)
    if learner.recalibrate is None:
        return whole
    held_out = np.empty((len(rows.y), whole.classes)[: 1 if whole.classes == 2 else 2])
    for train, test in learner.inner_folds(rows):
        held_out[test] = _fit_estimator(learner, rows[train]).scores(rows[test].x)
    learnt = recalibration(
        learner.recalibrate, held_out, rows.y, rows.weight, probabilities=whole.probabilities
    )
    return replace(whole, recalibration=learnt)


def _fit_estimator(learner: Learner, rows: Rows) -> Fit:
    if learner.built_in:
        built_in = fit_built_in(learner, rows)
        return Fit(built_in.machine, learner.classes, built_in)
    estimator = sklearn.clone(learner.estimator, safe=False)
    if rows.patient is not None:
        keep_patients_whole(estimator, rows.y, rows.patient, learner.seed)
    weight = learner.weights(rows)
    keyword = "sample_weight" if learner.routed else weighting.keyword(estimator)
    # A step with copy=False would otherwise change the rows that are scored next.
    estimator.fit(rows.x.copy(), rows.y, **{} if weight is None else {keyword: weight})
    return Fit(estimator, learner.classes)


@dataclass(frozen=True)
class _Sigmoid:
    intercept: float
    slope: float

    def __call__(self, score: Floats) -> Floats:
        return expit(self.intercept + self.slope * score)


def recalibration(
    method: str, scores: Floats, y: Ints, weight: Floats | None, *, probabilities: bool
) -> Recalibration:
    """Fit Platt's (1999) sigmoid, or isotonic regression (Zadrozny and Elkan 2002).

    A probability enters the sigmoid as log odds, so that one that is right is left as it is.
    """
    on_log_odds = probabilities and method == "sigmoid"
    weights = np.ones(len(y)) if weight is None else weight / weight.mean()
    codes = [1] if scores.ndim == 1 else range(scores.shape[1])
    learn = _sigmoid if method == "sigmoid" else _isotonic
    columns = zip(codes, _columns(scores, on_log_odds=on_log_odds), strict=True)
    return Recalibration(
        tuple(learn(column, y == k, weights) for k, column in columns), on_log_odds
    )


def _columns(scores: Floats, *, on_log_odds: bool) -> Floats:
    scores = logit(np.clip(scores, _EDGE, 1 - _EDGE)) if on_log_odds else scores
    return np.atleast_2d(scores.T)


def _sigmoid(score: Floats, case: Bools, weight: Floats) -> Callable[[Floats], Floats]:
    # Platt's targets stop short of 0 and 1, so the fit exists even when the classes do not overlap.
    cases, controls = weight[case].sum(), weight[~case].sum()
    target = np.where(case, (cases + 1) / (cases + 2), 1 / (controls + 2))
    centre, scale = score.mean(), score.std() if np.ptp(score) else np.inf
    x = np.column_stack([np.ones(len(score)), (score - centre) / scale])
    intercept, slope = fit_logistic(x, target, weight).coefficients.ravel()
    return _Sigmoid(intercept - slope * centre / scale, slope / scale)


def _isotonic(score: Floats, case: Bools, weight: Floats) -> Callable[[Floats], Floats]:
    from sklearn.isotonic import IsotonicRegression

    return IsotonicRegression(out_of_bounds="clip").fit(score, 1.0 * case, weight).predict
