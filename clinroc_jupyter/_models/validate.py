"""Fit a model, score every row, and measure how much the fit flatters its own rows."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from clinroc_jupyter._models.design.coding import PredictorTable
from clinroc_jupyter._models.design.cohort import Cohort
from clinroc_jupyter._models.extras import imported
from clinroc_jupyter._models.fitting import estimators, weighting
from clinroc_jupyter._models.fitting.learner import Learner, Rows
from clinroc_jupyter._models.fitting.machines import GRIDS, SETTINGS
from clinroc_jupyter._models.folds import Scheme, optimism_draws
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._models.results import checks
from clinroc_jupyter._models.results.final_model import FinalModel
from clinroc_jupyter._models.results.predictions import Fold, ModelValidation, Predictions
from clinroc_jupyter._models.scikit import configuration
from clinroc_jupyter._models.validation import optimism, refusals
from clinroc_jupyter._models.validation.refits import (
    FINAL,
    FinalFit,
    Result,
    Task,
    run,
    run_one,
    warned,
)
from clinroc_jupyter._models.validation.resamples import Resamples
from clinroc_jupyter._progress import announce, stoppable
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._text.words import Finding
from clinroc_jupyter.errors import RocError


@dataclass(frozen=True, eq=False)
class _Refits:
    """``results`` are those of the folds or resamples, and ``scores`` cover all the rows."""

    final: FinalFit
    scores: Floats
    results: Sequence[Result] = ()
    folds: tuple[Fold, ...] = ()
    resamples: Resamples | None = None


@dataclass(frozen=True, eq=False)
class Job:
    """A model that is ready to validate. Its ``first`` fold may be done, in some ``seconds``."""

    model: Model
    table: PredictorTable
    cohort: Cohort
    scheme: Scheme
    learner: Learner
    rows: Rows
    n_jobs: int | None
    first: Result | None = None
    seconds: float = 0

    @property
    def positions(self) -> Ints:
        return np.flatnonzero(self.cohort.training)

    def tasks(self) -> list[Task]:
        scheme = self.scheme
        bootstrap = scheme.kind == "bootstrap"
        return [Task(scheme.place(split), split, score_all=bootstrap) for split in scheme.splits]

    def begun(self) -> "Job":
        """With its first fold timed, unless the user has sent their own estimator to workers."""
        if not self.scheme.splits or (
            effective_n_jobs(self.n_jobs) > 1 and not self.model.built_in
        ):
            return self
        start = time.monotonic()
        first = run_one(self.learner, self.rows, self.positions, self.tasks()[0])
        return replace(self, first=first, seconds=time.monotonic() - start)

    @property
    def seconds_left(self) -> float:
        """For the other folds and the final model."""
        return self.seconds * len(self.scheme.splits) / effective_n_jobs(self.n_jobs)


def prepared(
    name: str,
    model: Model,
    table: PredictorTable,
    cohort: Cohort,
    scheme: Scheme,
    *,
    seed: int,
    n_jobs: int | None,
) -> Job:
    """Whatever can be refused is refused here, before any model of the study is fitted."""
    refusals.check_terms(name, model, table.codings)
    refusals.check_rows(name, cohort)
    refusals.check_method(name, model, scheme, len(cohort.classes))
    learner = _learner(name, model, table, cohort, seed)
    if learner.is_one_of("xgboost"):
        imported("xgboost")
    rows = Rows(_as_taken(learner, table), cohort.y, cohort.weight, cohort.design.patient)
    if model.built_in or model.selects:
        refusals.check_values(name, table.codings, table.values, cohort.training)
    if model.selects and not model.built_in:
        rows = replace(rows, values=table.values)
    if cohort.followup is not None:
        rows = replace(rows, time=cohort.followup.time, competing=cohort.followup.competing)
    return Job(model, table, cohort, scheme, learner, rows, n_jobs)


def validate_all(jobs: Sequence[Job]) -> list[Predictions]:
    """One fold of each model comes first, to say how long all will take."""
    with stoppable():
        jobs = [job.begun() for job in jobs]
    announce(sum(job.seconds_left for job in jobs))
    return [fit_and_validate(job) for job in jobs]


def fit_and_validate(job: Job) -> Predictions:
    """Validate a model on the training rows, which the scheme splits, and apply it to the rest."""
    model, table, cohort, scheme, learner = (
        job.model,
        job.table,
        job.cohort,
        job.scheme,
        job.learner,
    )
    name, names = learner.name, [coding.name for coding in table.codings]
    if scheme.splits:
        refits = _on_splits(job)
    else:
        final = FinalFit(learner, job.rows, job.positions, None)
        refits = _on_training_rows(final, scheme, job.n_jobs)
    fit, results = refits.final, [*refits.results]
    if fit.done or not scheme.splits:
        results.append(fit.result)
    if len({result.probabilities for result in results}) > 1:
        raise RocError("scores_of_two_kinds", name=name)
    kept = [result.kept for result in refits.results if model.selects and result.kept is not None]
    selections = [[names[position] for position in selection] for selection in kept]
    return Predictions(
        name=name,
        scores=refits.scores,
        probabilities=results[0].probabilities,
        final=FinalModel(model, table, cohort, _settings(model), partial(_new_scores, fit), fit),
        validation=ModelValidation(scheme, refits.folds, refits.resamples, selections),
        warnings=(*warned(name, results), *_on_the_method(learner, scheme)),
    )


def _as_taken(learner: Learner, table: PredictorTable) -> Any:
    return table.values if learner.built_in else estimators.as_given(table, learner.estimator)


def _new_scores(fit: FinalFit, table: PredictorTable) -> Floats:
    return fit.scores(_as_taken(fit.learner, table))


def _on_splits(job: Job) -> _Refits:
    learner, rows, positions, scheme = job.learner, job.rows, job.positions, job.scheme
    bootstrap, others = scheme.kind == "bootstrap", len(positions) < len(rows.y)
    tasks = job.tasks()
    if bootstrap or others or learner.tune:
        tasks.append(FINAL)
    results = [] if job.first is None else [job.first]
    left = tasks[len(results) :]
    results += run(learner, rows, positions, left, len(left), job.n_jobs)
    final = FinalFit(learner, rows, positions, results.pop() if tasks[-1] is FINAL else None)
    folds = []
    for split, result in zip(scheme.splits, results, strict=True):
        tested = positions[split.test]
        held_out = result.scores[tested] if bootstrap else result.scores
        folds.append(Fold(split.repeat, split.number, tested, held_out))
    scores = _averaged(folds, len(rows.y))
    if others:
        rest = np.delete(np.arange(len(rows.y)), positions)
        scores[rest] = final.result.scores[rest]
    refits = _Refits(final, scores, results)
    if bootstrap:
        count = len(positions)
        times = np.array([np.bincount(s.train(count), minlength=count) for s in scheme.splits])
        every = np.array([result.scores[positions] for result in results])
        return replace(refits, resamples=_resamples(final, results, every, times))
    return refits if scheme.kind == "loo" else replace(refits, folds=tuple(folds))


def _on_training_rows(final: FinalFit, scheme: Scheme, n_jobs: int | None) -> _Refits:
    if scheme.kind == "none":
        return _Refits(final, final.result.scores)
    rows = final.rows[final.training]
    assert scheme.order is not None
    times = optimism_draws(rows.y, rows.patient, scheme.order, scheme.folds, final.learner.seed)
    results = optimism.refitted(final, scheme, times, n_jobs)
    resamples = _resamples(final, results, np.array([result.scores for result in results]), times)
    return _Refits(final, final.result.scores, results, resamples=resamples)


def _resamples(
    final: FinalFit, results: Sequence[Result], scores: Floats, times: Ints
) -> Resamples:
    learner, rows = final.learner, final.rows[final.training]
    weight = np.ones(len(rows.y)) if rows.weight is None else rows.weight
    plain = not (learner.balanced or learner.recalibrate or learner.imputations(rows))
    fitted = plain and learner.is_one_of("logistic", "cox", "finegray")
    separated = np.array([result.separated for result in results])
    return Resamples(learner.family(rows), scores, times, rows.y, weight, fitted, separated)


def _learner(name: str, model: Model, table: PredictorTable, cohort: Cohort, seed: int) -> Learner:
    classes, weight = cohort.classes, cohort.weight
    estimator, recalibrate, routed = model.estimator, model.recalibrate, False
    if not model.built_in:
        estimator = estimators.template(name, estimator, classes, seed)
        if weight is not None or model.balanced:
            routed = weighting.prepare(name, estimator, "balanced" if weight is None else "weight")
        if model.balanced and estimators.weighs_classes(estimator):
            raise RocError("classes_weighted_twice", name=name, option="balanced")
    elif estimator == "svm":
        recalibrate = recalibrate or "sigmoid"  # its own scores are distances, not probabilities
    return Learner(
        name=name,
        estimator=estimator,
        codings=table.codings,
        classes=len(classes),
        balanced=model.balanced,
        recalibrate=recalibrate,
        selection=model.selection,
        penalty=model.penalty or "min",
        clustered=cohort.design.patient is not None,
        routed=routed,
        seed=seed,
        advice=checks.advice(table.features, built_in=model.built_in),
        config=configuration(),
        horizons=cohort.horizons,
        tune=model.tune and not model.regression,
    )


def _settings(model: Model) -> str:
    if not model.built_in:
        return estimators.settings(model.estimator)
    if model.regression:
        return ""
    tuned = GRIDS[model.estimator] if model.tune else {}
    fixed = (item for item in SETTINGS[model.estimator].items() if item[0] not in tuned)
    return ", ".join(f"{key}={value}" for key, value in fixed)


def _averaged(folds: Sequence[Fold], rows: int) -> Floats:
    """Each row's mean over the folds that tested it."""
    total, times = np.zeros((rows, *folds[0].scores.shape[1:])), np.zeros(rows)
    for fold in folds:
        total[fold.rows] += fold.scores
        times[fold.rows] += 1
    return (total.T / np.maximum(times, 1)).T


def _on_the_method(learner: Learner, scheme: Scheme) -> Iterator[Finding]:
    weighs = learner.balanced or estimators.weighs_classes(learner.estimator)
    applies = {
        "trained_model": estimators.has_trained_part(learner.estimator),
        "balanced_weights": weighs and not learner.recalibrate,
        "leave_one_out": scheme.kind == "loo",
        "apparent_only": scheme.kind == "none",
    }
    return (Finding(code, {"name": learner.name}) for code, holds in applies.items() if holds)
