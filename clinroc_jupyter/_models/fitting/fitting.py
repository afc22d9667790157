"""One fit: a learner and some rows give something that scores others."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clinroc_jupyter._models.fitting import estimators, weighting
from clinroc_jupyter._models.fitting.built_in import BuiltIn, fit_built_in, selected_by_regression
from clinroc_jupyter._models.fitting.estimators import keep_patients_whole
from clinroc_jupyter._models.fitting.learner import Learner, Rows
from clinroc_jupyter._models.fitting.machines import rounded
from clinroc_jupyter._models.fitting.recalibrating import Recalibration, recalibration
from clinroc_jupyter._models.fitting.tuning import Shrunk
from clinroc_jupyter._models.scikit import sklearn
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter.errors import RocError


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted scikit-learn ``estimator``, a ``built_in`` model, or the one within the other.

    ``kept`` has the positions of the predictors that selection left, by a ``lasso`` if it was one.
    """

    estimator: Any
    classes: int
    built_in: BuiltIn | None = None
    recalibration: Recalibration | None = None
    kept: Ints | None = None
    lasso: Shrunk | None = None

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
                x = x if self.kept is None else x.take(self.kept, axis=1)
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
    chosen = whole.built_in.chosen if whole.built_in else {}
    inner = replace(learner, tune=False, settings=chosen, calibrating=True)
    for train, test in learner.inner_folds(rows):
        held_out[test] = _fit_estimator(inner, rows[train]).scores(rows[test].x)
    learnt = recalibration(
        learner.recalibrate, held_out, rows.y, rows.weight, probabilities=whole.probabilities
    )
    return replace(whole, recalibration=learnt)


def _fit_estimator(learner: Learner, rows: Rows) -> Fit:
    if learner.built_in:
        built_in = fit_built_in(learner, rows)
        return Fit(built_in.machine, learner.classes, built_in, None, built_in.kept, built_in.lasso)
    estimator, x, kept, lasso = sklearn.clone(learner.estimator, safe=False), rows.x, None, None
    if learner.selection is not None:
        kept, lasso = selected_by_regression(learner, replace(rows, x=rows.values))
        if not len(kept):
            prior = estimators.uninformed(estimator, rows.y, learner.weights(rows))
            return Fit(prior, learner.classes, kept=kept, lasso=lasso)
        estimators.narrow(estimator, x, kept)
        x = x.take(kept, axis=1)
    if rows.patient is not None:
        keep_patients_whole(estimator, rows.y, rows.patient, learner.seed)
    weight = learner.weights(rows)
    keyword = "sample_weight" if learner.routed else weighting.keyword(estimator)
    # A step with copy=False would otherwise change the rows that are scored next.
    estimator.fit(x.copy(), rows.y, **{} if weight is None else {keyword: weight})
    return Fit(estimator, learner.classes, kept=kept, lasso=lasso)
