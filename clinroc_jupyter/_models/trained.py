"""Scoring a model that the user has already trained. Its classes are matched, never guessed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.labels import label_key
from clinroc_jupyter._models.design.coding import PredictorTable
from clinroc_jupyter._models.design.cohort import Cohort
from clinroc_jupyter._models.fitting import estimators
from clinroc_jupyter._models.fitting.fitting import class_scores
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._models.results import checks
from clinroc_jupyter._models.results.final_model import FinalModel
from clinroc_jupyter._models.results.predictions import ModelValidation, Predictions
from clinroc_jupyter._models.validation import refusals
from clinroc_jupyter._models.validation.refits import Result, controlled, failure, remarks, warned
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._text.words import Finding, Phrase, some
from clinroc_jupyter.errors import RocError


def score_trained(
    name: str, model: Model, table: PredictorTable, cohort: Cohort, *, seed: int
) -> Predictions:
    refusals.check_terms(name, model, table.codings)
    codings = dict(zip(table.features.columns, table.codings, strict=True))
    features = _trained_on(name, model.estimator, table.features)
    table = PredictorTable(features, tuple(codings[key] for key in features), table.original)
    estimator = estimators.copied(name, model.estimator)
    advice = checks.advice(features, built_in=False)

    def scored(rows: PredictorTable) -> Result:
        x = estimators.as_given(rows, estimator)
        return _scored(name, estimator, x, cohort.classes, seed, advice)

    result, settings = scored(table), estimators.settings(model.estimator)
    return Predictions(
        name=name,
        scores=result.scores,
        probabilities=result.probabilities,
        final=FinalModel(model, table, cohort, settings, lambda rows: scored(rows).scores),
        validation=ModelValidation(),
        warnings=(Finding("trained_model", {"name": name}), *warned(name, [result])),
    )


def _trained_on(name: str, estimator: Any, features: pd.DataFrame) -> pd.DataFrame:
    """The columns that the model was trained on, in the order in which it saw them."""
    trained_on = getattr(estimator, "feature_names_in_", None)
    if trained_on is None or not all(isinstance(column, str) for column in features.columns):
        expected = getattr(estimator, "n_features_in_", None) or features.shape[1]
        if expected != features.shape[1]:
            raise RocError(
                "trained_on_other_count", name=name, expected=expected, given=features.shape[1]
            )
        return features
    if absent := [column for column in trained_on if column not in features.columns]:
        raise RocError("trained_on_other_columns", name=name, absent=some(absent))
    return features[list(trained_on)]


def _scored(
    name: str,
    estimator: Any,
    x: Any,
    classes: Sequence[tuple[Any, ...]],
    seed: int,
    advice: Phrase,
) -> Result:
    """The model's scores for every row. The probabilities of merged labels are added."""
    if getattr(estimator, "classes_", None) is None:
        raise RocError("estimator_not_trained", name=name)
    known = np.asarray(estimator.classes_).tolist()
    columns = _columns(name, known, classes)
    wanted = columns[1:] if len(classes) == 2 else columns
    probabilities = hasattr(estimator, "predict_proba")
    if not probabilities and any(len(merged) > 1 for merged in wanted):
        raise RocError("decision_scores_merged", name=name)
    try:
        with controlled(seed) as caught:
            table = class_scores(estimator, x, len(known))
    except Exception as error:
        raise failure(name, Phrase("fit.scoring"), error, advice) from error
    scores: Floats = np.column_stack([table[:, merged].sum(axis=1) for merged in wanted])
    scores = np.clip(scores, 0, 1) if probabilities else scores
    said = remarks(
        [w for w in caught if "fitted without feature names" not in str(w.message)], ours=False
    )
    return Result(scores[:, 0] if len(classes) == 2 else scores, probabilities, said)


def _columns(name: str, known: list[Any], classes: Sequence[tuple[Any, ...]]) -> list[list[int]]:
    """For each class, the model's columns. It must know every label of the outcome."""
    labels = [label for merged in classes for label in merged]
    places = [[_position(label, known) for label in merged] for merged in classes]
    positions = [position for merged in places for position in merged]
    if None in positions or len(set(positions)) < len(positions):
        raise RocError(
            "trained_on_other_classes", name=name, known=some(known), labels=some(labels)
        )
    return [[position for position in merged if position is not None] for merged in places]


def _position(label: Any, known: list[Any]) -> int | None:
    """Where the label is: exactly, or else but for case, spaces and whether a number is text."""
    matches = [i for i, other in enumerate(known) if other == label]
    matches = matches or [
        i for i, other in enumerate(known) if label_key(other) == label_key(label)
    ]
    return matches[0] if len(matches) == 1 else None
