"""The call of ``roc()`` that the form's choices amount to, and what they still lack."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from clinroc_jupyter._data.data import Data, joined
from clinroc_jupyter._data.preparing import prepare
from clinroc_jupyter._data.scanner import all_of
from clinroc_jupyter._models.model import REGRESSIONS, Model
from clinroc_jupyter._panel.form.choices import Choices, horizons_of
from clinroc_jupyter._panel.form.columns import Columns
from clinroc_jupyter._study.assembly.asking import OF_DATA
from clinroc_jupyter._study.request.composites import Combination, Readers
from clinroc_jupyter._text.words import Words
from clinroc_jupyter.errors import RocError

WITH_MODEL = ("markers", "model", "prognosis")


def preparation(choices: Choices) -> dict[str, Any]:
    """The options of ``Data`` that decide which rows, columns and values there are."""
    options: dict[str, Any] = {
        "where": all_of(choices.conditions),
        "define": dict(choices.defined),
        "unknown": {name: list(values) for name, values in choices.unknown.items()},
    }
    for answer in choices.answers:
        if answer.option in OF_DATA:
            options[answer.option] = joined(answer.option, options.get(answer.option), answer.value)
    return {key: value for key, value in options.items() if value}


def columns_of(frame: pd.DataFrame, choices: Choices) -> Columns:
    """A condition that does not fit the table is never dropped: it stops the form instead."""
    if not (options := preparation(choices)):
        return Columns(frame)
    try:
        order = {name: list(grades) for name, grades in choices.orders.items() if name in frame}
        graded = {
            name: grades for name, grades in order.items() if name in options.get("where", "")
        }
        prepared = prepare(Data(frame, **options), graded or None)
        return Columns(prepared.frame, withholding=prepared.withholding)
    except RocError as error:
        return Columns(frame, error)


def in_force(choices: Choices, columns: Columns) -> Choices:
    """Those of the choices that this table and this kind of study have a use for."""
    kind, outcome = choices.kind, choices.outcome if choices.outcome in columns else None
    # A pasted model may have terms such as log(CRP).
    terms = choices.kept.model.features if choices.kept.model else ()

    def names(listed: Iterable[str]) -> tuple[str, ...]:
        return tuple(
            name for name in listed if (name in columns or name in terms) and name != outcome
        )

    def labels(column: str | None, listed: Iterable[Any]) -> tuple[Any, ...]:
        present = columns.labels(column).labels if column and column in columns else ()
        return tuple(label for label in listed if label in present)

    screening = choices.screening and kind == "markers"
    model = choices.model if kind in WITH_MODEL and not screening else None
    by = next(iter(names([choices.by] if choices.by and not screening else [])), None)
    positive = labels(outcome, choices.positive)
    timed = kind == "prognosis"
    competing = [label for label in choices.competing if timed and label not in positive]
    left_out = [label for label in choices.left_out if label not in (*positive, *competing)]
    markers = () if kind == "readers" or screening else names(choices.markers)
    modalities = choices.modalities if kind == "readers" else ()
    return replace(
        choices,
        outcome=outcome,
        positive=positive,
        competing=labels(outcome, competing),
        left_out=labels(outcome, left_out),
        time=choices.time if timed and choices.time in columns else None,
        markers=markers,
        screening=screening,
        rules=choices.rules if kind == "tests" else (),
        modalities=tuple(
            replace(modality, columns=names(modality.columns)) for modality in modalities
        ),
        model=model,
        predictors=names(choices.features) if model else (),
        by=by,
        train=next(iter(labels(by, [choices.train])), None),
        split=None if by or screening else choices.split,
        described=() if screening else names(choices.described),
    )


def measured(choices: Choices, columns: Columns) -> list[str]:
    """The columns that are scores, and so must be numbers or ranked grades."""
    ratings = (name for modality in choices.modalities for name in modality.columns)
    return [name for name in dict.fromkeys([*choices.markers, *ratings]) if name in columns]


def lacking(choices: Choices, columns: Columns) -> str | None:
    """The first thing still to be chosen, as its key in the catalogues. See ``in_force``."""
    if columns.problem:
        return "preparation"
    if choices.outcome is None:
        return "outcome"
    classes = len(columns.labels(choices.outcome).labels)
    readers = [len(modality.columns) for modality in choices.modalities if modality.columns]
    single = choices.markers or choices.screening or readers
    every_class = classes > 2 and not single and (choices.model or choices.kept.scores)
    scores = measured(choices, columns)
    faulty = [name for name in scores if columns.fault(name)]
    checks = {
        "positive": not choices.positive and not (every_class and choices.kind != "prognosis"),
        "controls": len({*choices.positive, *choices.left_out}) == classes,
        "time": choices.kind == "prognosis" and not (choices.time and choices.horizons.strip()),
        "readers": choices.kind == "readers" and min(readers, default=0) < 2,
        "markers": not (single or choices.model or choices.kept.scores),
        "predictors": choices.model and not choices.features,
        "parts": choices.rules and len(choices.markers) < 2,
        "words": any(not columns.grades(name) for name in faulty),
        "order": not all(is_ranked(choices, columns, name) for name in faulty),
    }
    return next((key for key, lacks in checks.items() if lacks), None)


def data_options(choices: Choices) -> dict[str, Any]:
    used = choices.categories if choices.kept.names else (*choices.features, *choices.described)
    categories = {name: list(levels) for name, levels in choices.categories.items() if name in used}
    return {**choices.kept.data, **preparation(choices), "categories": categories or None}


def arguments(choices: Choices, columns: Columns, words: Words) -> dict[str, Any]:
    """The arguments of ``roc()``, but for the data. Nothing may be ``lacking``."""
    assert choices.outcome is not None
    call: dict[str, Any] = {"outcome": choices.outcome, "positive": _labels(choices.positive)}
    call |= {
        answer.option: answer.value
        for answer in choices.answers
        if answer.option in ("id", "paired", "missing")
    }
    if choices.left_out or choices.controls_named:
        others = (*choices.positive, *choices.competing, *choices.left_out)
        outcome_labels = columns.labels(choices.outcome).labels
        call["negative"] = _labels([label for label in outcome_labels if label not in others])
    if choices.time:
        call |= {"time": choices.time, "horizons": horizons_of(choices.horizons)}
        call["competing"] = _labels(choices.competing)
    scores = "*" if choices.screening else _scores(choices, words)
    graded = [name for name in measured(choices, columns) if columns.fault(name)]
    order = {
        name: list(grades)
        for name, grades in choices.orders.items()
        if name in graded or (choices.kept.names and is_ranked(choices, columns, name))
    }
    combined = [score for score in choices.kept.scores.values() if isinstance(score, Combination)]
    known = [*scores, *(part for combination in combined for part in combination.scores)]
    call |= {"scores": scores, "order": order or None, "by": choices.by, "train": choices.train}
    call |= {"split": choices.split, "describe": list(choices.described) or None}
    call["lower"] = [
        name for name in choices.lower if name in (columns if choices.screening else known)
    ]
    return {**call, **choices.kept.keywords, "language": words.language}


def is_ranked(choices: Choices, columns: Columns, name: str) -> bool:
    """Whether each of a column's values has its place in the order."""
    return name in columns and set(columns.labels(name).labels) <= set(choices.orders.get(name, ()))


def _labels(labels: Iterable[Any]) -> Any:
    listed = list(labels)
    return listed[0] if len(listed) == 1 else listed or None


def modality_name(choices: Choices, place: int, words: Words) -> str:
    return choices.modalities[place].name or words("picker.modality", number=place + 1)


def _scores(choices: Choices, words: Words) -> dict[str, Any]:
    kept = choices.kept
    scores: dict[str, Any] = {name: name for name in choices.markers}
    for rule in choices.rules:
        _add(scores, words(f"picker.rule_name.{rule}"), Combination(choices.markers, rule))
    for place, modality in enumerate(choices.modalities):
        if modality.columns:
            _add(scores, modality_name(choices, place, words), Readers(list(modality.columns)))
    if choices.model:
        selects = choices.model in REGRESSIONS and choices.model != "lasso"
        model = replace(
            kept.model or Model(),
            features=list(choices.features),
            estimator=choices.model,
            select=choices.select if selects else None,
        )
        usual = words("picker.combined" if choices.kind == "markers" else "picker.prediction")
        _add(scores, kept.model_name or usual, model)
    return _in_order({**scores, **kept.scores}, kept.names)


def _add(scores: dict[str, Any], name: str, score: Any) -> None:
    scores[score.label if name in scores else name] = score


def _in_order(scores: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: scores[name] for name in (*names, *scores) if name in scores}
