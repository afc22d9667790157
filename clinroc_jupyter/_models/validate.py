"""Fit a model, score every row, and measure how much the fit flatters its own rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import sklearn

from clinroc_jupyter._models import checks, estimators, optimism, refusals, weighting
from clinroc_jupyter._models.coding import Coding, plain_codings
from clinroc_jupyter._models.cox import check_followup
from clinroc_jupyter._models.folds import INNER_FOLDS, Scheme
from clinroc_jupyter._models.learner import Learner, Rows
from clinroc_jupyter._models.machines import SETTINGS
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._models.predictions import Fold, Predictions
from clinroc_jupyter._models.predictors import as_numbers
from clinroc_jupyter._models.refits import FINAL, FinalModel, Result, Task, run
from clinroc_jupyter._models.resamples import Resamples
from clinroc_jupyter._models.trained import own_predictors, score_trained
from clinroc_jupyter._models.tuning import TRIED
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.survival import Followup
from clinroc_jupyter._text.findings import Finding
from clinroc_jupyter.errors import RocError

# The share of bootstrap refits that may separate without a note.
_SEPARATED = 0.1


@dataclass(frozen=True, eq=False)
class _Validated:
    """``results`` are those of the folds or resamples, and ``scores`` cover all the rows."""

    final: FinalModel
    scores: Floats
    results: Sequence[Result] = ()
    folds: tuple[Fold, ...] = ()
    resamples: Resamples | None = None


def predict(
    name: str,
    model: Model,
    features: pd.DataFrame,
    y: Ints,
    classes: Sequence[tuple[Any, ...]],
    *,
    training: Bools,
    scheme: Scheme | None,
    codings: Sequence[Coding] | None = None,
    weight: Floats | None = None,
    frequency: bool = False,
    patient: Ints | None = None,
    original: pd.DataFrame | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    followup: Followup | None = None,
    horizons: tuple[float, ...] = (),
) -> Predictions:
    """Validate a model on the ``training`` rows, which ``scheme`` splits, and apply it to the rest.

    ``features`` has the predictors' values, as floats and categories. ``y`` holds codes, and
    ``classes[k]`` the user's labels for code k. ``weight`` and ``patient`` cover all the rows.
    ``original`` holds any of the predictors as they were before cleaning, for the user's estimator.
    A Cox model needs the ``followup`` of all the rows, and gives risks by the ``horizons``.
    """
    if not features.shape[1]:
        raise RocError("no_predictors", name=name)
    labels = tuple("/".join(map(str, merged)) for merged in classes)
    features, y = features.copy(), np.array(y, dtype=np.int64)
    codings = tuple(codings or plain_codings(features))
    refusals.check_terms(name, model, codings)
    if model.fitted:
        return _trained(name, model, features, codings, original, y, classes, labels, seed)

    assert scheme is not None
    if frequency and weight is not None and (weight == 1).all():
        weight = None
    if followup is None:
        counted = frequency and patient is None and weight is not None
        refusals.check_rows(name, y[training], labels, counted)
    else:
        check_followup(name, followup.time[training], followup.event[training], horizons)
    refusals.check_method(name, model, scheme, len(labels))
    learner = _learner(name, model, features, codings, classes, weight, patient, seed)
    if model.built_in:
        x = as_numbers(features)
        refusals.check_values(name, codings, x, training)
    else:
        x = estimators.as_given(features, codings, learner.estimator, original)
    rows, positions = Rows(x, y, weight, patient), np.flatnonzero(training)
    if followup is not None:
        learner = replace(learner, horizons=horizons)
        rows = replace(rows, time=followup.time, competing=followup.competing)
    if scheme.splits:
        found = _on_splits(learner, rows, positions, scheme, n_jobs)
    else:
        values, names = as_numbers(features), [coding.name for coding in codings]
        final = FinalModel(learner, *optimism.in_own_order(rows, values, names, positions), None)
        found = _on_its_own_rows(final, scheme, n_jobs)
    results = [*found.results]
    if found.final.done or not scheme.splits:
        results.append(found.final.result)
    if len({result.probabilities for result in results}) > 1:
        raise RocError("scores_of_two_kinds", name=name)
    return Predictions(
        name=name,
        model=model,
        scores=found.scores,
        probabilities=results[0].probabilities,
        codings=codings,
        scheme=scheme,
        folds=found.folds,
        resamples=found.resamples,
        settings=_settings(model),
        recalibrate=learner.recalibrate,
        _kept=[result.kept for result in found.results if result.kept is not None],
        _known=(*_warned(name, results), *_on_the_method(learner, scheme), *_on_resamples(found)),
        _features=features,
        _y=y,
        _classes=labels,
        _final=found.final,
        _scorer=partial(_new_scores, found.final),
    )


def _new_scores(final: FinalModel, features: pd.DataFrame, original: pd.DataFrame) -> Floats:
    learner = final.learner
    if learner.built_in:
        return final.scores(as_numbers(features))
    return final.scores(estimators.as_given(features, learner.codings, learner.estimator, original))


def _trained(
    name: str,
    model: Model,
    features: pd.DataFrame,
    codings: Sequence[Coding],
    original: pd.DataFrame | None,
    y: Ints,
    classes: Sequence[tuple[Any, ...]],
    labels: tuple[str, ...],
    seed: int,
) -> Predictions:
    by_column = dict(zip(features.columns, codings, strict=True))
    features = own_predictors(name, model.estimator, features)
    codings = tuple(by_column[column] for column in features.columns)
    estimator = estimators.copied(name, model.estimator)
    advice = checks.advice(features, built_in=False)

    def scored(new: pd.DataFrame, own: pd.DataFrame | None) -> Result:
        x = estimators.as_given(new, codings, estimator, own)
        return score_trained(name, estimator, x, classes, seed, advice)

    result = scored(features, original)
    return Predictions(
        name=name,
        model=model,
        scores=result.scores,
        probabilities=result.probabilities,
        codings=codings,
        settings=estimators.settings(model.estimator),
        _known=(Finding("trained_model", {"name": name}), *_warned(name, [result])),
        _features=features,
        _y=y,
        _classes=labels,
        _scorer=lambda new, own: scored(new, own).scores,
    )


def _on_splits(
    learner: Learner, rows: Rows, positions: Ints, scheme: Scheme, n_jobs: int | None
) -> _Validated:
    bootstrap, others = scheme.kind == "bootstrap", len(positions) < len(rows.y)
    tasks = [Task(scheme.place(split), split, score_all=bootstrap) for split in scheme.splits]
    if bootstrap or others:
        tasks.append(FINAL)
    results = list(run(learner, rows, positions, tasks, len(tasks), n_jobs))
    final = FinalModel(learner, rows, positions, results.pop() if tasks[-1] is FINAL else None)
    folds = []
    for split, result in zip(scheme.splits, results, strict=True):
        tested = positions[split.test]
        own = result.scores[tested] if bootstrap else result.scores
        folds.append(Fold(split.repeat, split.number, tested, own))
    scores = _averaged(folds, len(rows.y))
    if others:
        rest = np.delete(np.arange(len(rows.y)), positions)
        scores[rest] = final.result.scores[rest]
    found = _Validated(final, scores, results)
    if bootstrap:
        count = len(positions)
        times = np.array([np.bincount(s.train(count), minlength=count) for s in scheme.splits])
        every = np.array([result.scores[positions] for result in results])
        return replace(found, resamples=_resamples(final, every, times))
    return found if scheme.kind == "loo" else replace(found, folds=tuple(folds))


def _on_its_own_rows(final: FinalModel, scheme: Scheme, n_jobs: int | None) -> _Validated:
    if scheme.kind == "none":
        return _Validated(final, final.result.scores)
    rows = final.rows[final.training]
    times = optimism.draws(rows.y, rows.patient, scheme.folds, final.learner.seed)
    results = optimism.refitted(final, scheme, times, n_jobs)
    resamples = _resamples(final, np.array([result.scores for result in results]), times)
    return _Validated(final, final.result.scores, results, resamples=resamples)


def _resamples(final: FinalModel, scores: Floats, times: Ints) -> Resamples:
    learner, rows = final.learner, final.rows[final.training]
    weight = np.ones(len(rows.y)) if rows.weight is None else rows.weight
    fitted = learner.is_one_of("logistic") and not (learner.balanced or learner.recalibrate)
    return Resamples(learner.family(rows), scores, times, rows.y, weight, fitted)


def _learner(
    name: str,
    model: Model,
    features: pd.DataFrame,
    codings: tuple[Coding, ...],
    classes: Sequence[tuple[Any, ...]],
    weight: Floats | None,
    patient: Ints | None,
    seed: int,
) -> Learner:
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
        codings=codings,
        classes=len(classes),
        balanced=model.balanced,
        recalibrate=recalibrate,
        selection=model.selection,
        penalty=model.penalty or "min",
        clustered=patient is not None,
        routed=routed,
        seed=seed,
        advice=checks.advice(features, model.built_in),
        config=sklearn.get_config(),
    )


def _settings(model: Model) -> str:
    if not model.built_in:
        return estimators.settings(model.estimator)
    if model.estimator == "lasso" and model.penalty in (None, "min"):
        return f"penalty=l1, Cs={TRIED}, cv={INNER_FOLDS}, scoring=neg_log_loss"
    if model.regression:
        return ""
    return ", ".join(f"{key}={value}" for key, value in SETTINGS[model.estimator].items())


def _averaged(folds: Sequence[Fold], rows: int) -> Floats:
    """Each row's mean over the folds that tested it."""
    total, times = np.zeros((rows, *folds[0].scores.shape[1:])), np.zeros(rows)
    for fold in folds:
        total[fold.rows] += fold.scores
        times[fold.rows] += 1
    return (total.T / np.maximum(times, 1)).T


def _warned(name: str, results: Sequence[Result]) -> Iterator[Finding]:
    """One finding for each kind of warning, however many fits gave it."""
    remarks = [remark for result in results for remark in result.remarks]
    first = dict(reversed(remarks))
    for code, times in Counter(code for code, _ in remarks).items():
        values = {"name": name, "count": times, "fits": len(results), "warning": first[code]}
        yield Finding(code, values)


def _on_the_method(learner: Learner, scheme: Scheme) -> Iterator[Finding]:
    weighs = learner.balanced or estimators.weighs_classes(learner.estimator)
    applies = {
        "trained_model": estimators.has_trained_part(learner.estimator),
        "balanced_weights": weighs and not learner.recalibrate,
        "leave_one_out": scheme.kind == "loo",
        "apparent_only": scheme.kind == "none",
        "approximate_interval": bool(scheme.splits),
    }
    return (Finding(code, {"name": learner.name}) for code, holds in applies.items() if holds)


def _on_resamples(found: _Validated) -> Iterator[Finding]:
    final, fits = found.final, len(found.results)
    separated = sum(result.separated for result in found.results)
    if found.resamples is not None and separated > _SEPARATED * fits and not final.result.separated:
        code = "resamples_monotone" if final.learner.horizons else "resamples_separate"
        yield Finding(code, {"name": final.learner.name, "count": separated, "fits": fits})
