"""Whether another split of the same patients would change a cross-validated result."""

from collections.abc import Iterator

import numpy as np

from clinroc_jupyter._models.folds import Scheme, fewest_patients, scheme
from clinroc_jupyter._models.model import REGRESSIONS
from clinroc_jupyter._models.validation.refits import FinalFit, Task, run
from clinroc_jupyter._stats.counts import count
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._stats.roc.cutoffs import Rule, optima
from clinroc_jupyter._text.words import Finding, Phrase
from clinroc_jupyter.errors import RocError

# The ranges over the splits that are material.
_AUC = 0.02
_SENSITIVITY = 0.15
# Beyond this many patients in the smallest class, splits agree.
_STEADY = 500
# Budgets, so that a note never costs much more than a few seconds.
_MOST_FOLDS = 10
_FEW_COLUMNS = 50
_FEW_ROWS = 300


def split_sensitivity(final: FinalFit, used: Scheme, scores: Floats) -> Iterator[Finding]:
    """A note with the range of the results over the splits of the next few seeds."""
    learner, rows = final.learner, final.rows[final.training]
    if used.kind != "kfold" or used.repeats > 1 or not (others := _affordable(final, used)):
        return
    every = [scores[final.training]]
    for step in range(1, others + 1):
        try:
            every.append(_held_out(final, used.folds, (learner.seed + step) % 2**32))
        except RocError:  # a split that cannot be fitted has no result to compare
            continue
    weight = np.ones(len(rows.y)) if rows.weight is None else rows.weight
    areas = [learner.family(rows).metric(scores, weight) for scores in every]
    material, also = np.ptp(areas) >= _AUC, Phrase("split.auc_alone")
    if learner.classes == 2 and not learner.horizons:
        curves = [count(scores, rows.y == 1, rows.weight)[1] for scores in every]
        rates = [curve.sensitivity[optima(curve, Rule("youden"))[1]] for curve in curves]
        material |= np.ptp(rates) >= _SENSITIVITY
        also = Phrase("split.sensitivity", low=min(rates), high=max(rates))
    if material:
        way = "optimism" if learner.is_one_of(*REGRESSIONS) else "repeats"
        cure = Phrase(f"split.{way}", folds=used.folds)
        values = {"splits": len(every), "low": min(areas), "high": max(areas), "also": also}
        values["measure"] = Phrase(f"metric.{learner.family(rows).ratio}")
        yield Finding("split_sensitive", {"name": learner.name, **values, "cure": cure})


def _affordable(final: FinalFit, used: Scheme) -> int:
    """How many other splits to try. What a user's own estimator costs is unknown."""
    learner, rows = final.learner, final.rows[final.training]
    if not learner.built_in or used.folds > _MOST_FOLDS:
        return 0
    columns = sum(max(len(c.levels), 1) if c.categorical else 1 for c in learner.codings)
    if fewest_patients(rows.y, rows.patient) > _STEADY:
        return 0
    if learner.is_one_of(*REGRESSIONS) and columns <= _FEW_COLUMNS:
        tuned = learner.selection or learner.recalibrate or learner.is_one_of("lasso")
        if not tuned:
            return 19
        if learner.classes == 2:
            return 4
    return 2 if len(rows.y) <= _FEW_ROWS else 0


def _held_out(final: FinalFit, folds: int, seed: int) -> Floats:
    rows = final.rows[final.training]
    other = scheme(folds, rows.y, rows.patient, seed=seed, resamples=0)
    tasks = [Task(other.place(split), split) for split in other.splits]
    results = run(final.learner, final.rows, final.training, tasks, len(tasks), None)
    scores = np.concatenate([result.scores for result in results])
    return scores[np.argsort(np.concatenate([split.test for split in other.splits]))]
