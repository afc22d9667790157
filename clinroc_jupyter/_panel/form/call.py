"""The call of ``roc()`` and the cell that the choices are, and what they still lack."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from clinroc_jupyter._analysis.call import DEFAULTS
from clinroc_jupyter._cell import vocabulary
from clinroc_jupyter._cell.options import keys_for
from clinroc_jupyter._cell.recipe import Recipe, describe
from clinroc_jupyter._data.data import Data
from clinroc_jupyter._panel.form.choices import MARKER, OTHER, READERS, RULES, SCREEN, Choices
from clinroc_jupyter._panel.form.columns import Columns
from clinroc_jupyter._panel.form.leftovers import without_leftovers


def arguments(choices: Choices, source: Any) -> dict[str, Any]:
    """``source`` is what ``Data`` takes."""
    options = choices.options
    of_data = {
        key: options[key] for key in (*keys_for("file"), *keys_for("data")) if key in options
    }
    keywords = {key: options[key] for key in keys_for("roc") if key in options}
    scores: Any = {judged.name: judged.score for judged in choices.scores}
    if "" in scores or not scores:
        scores = SCREEN if scores.get("") is None else scores[""]
    data = Data(source, **of_data)
    return {"outcome": choices.outcome, "scores": scores, "data": data, **keywords}


def recipe(choices: Choices, source: Any, columns: Columns, namespace: Mapping[str, Any]) -> Recipe:
    """Of as much as is finished. Without a score, the formula is a comment."""
    done = tuple(judged for judged in choices.scores if judged.finished)
    outcome = choices.outcome
    finished = replace(choices, scores=() if outcome is None else done)
    finished, _ = without_leftovers(choices, finished, columns)
    call = arguments(finished, source) | {"outcome": "" if outcome is None else outcome}
    call["show"] = finished.options.get("show")
    whole = describe(call, namespace, DEFAULTS, columns.names)
    if finished.scores:
        return whole
    typed = vocabulary.spell_outcome(outcome) if isinstance(outcome, str) else ""
    return replace(whole, formulas=(f"# {typed} ~",))


def measured(choices: Choices, columns: Columns) -> list[str]:
    """The columns that are scores, and so must be numbers or ranked grades."""
    scores = choices.with_word(MARKER, READERS, *RULES).values()
    return [name for name in dict.fromkeys(p for s in scores for p in s.parts) if name in columns]


def lacking(choices: Choices, columns: Columns) -> str | None:
    """The first thing still to be chosen, as its key in the catalogues."""
    if columns.problem:
        return "preparation"
    if choices.outcome is None:
        return "outcome"
    options, timed = choices.options, choices.kind == "prognosis"
    labels = set(columns.labels(choices.outcome).labels) if choices.outcome in columns else {0, 1}
    of_two_classes = timed or choices.with_word(MARKER, SCREEN, READERS, *RULES)
    every_class = len(labels) > 2 and not of_two_classes
    told = labels == {0, 1} or "positive" in options or "negative" in options
    unfinished = [judged for judged in choices.scores if not judged.finished]
    unread = [name for name in measured(choices, columns) if columns.needs_order(name, choices)]
    checks = {
        "positive": not (told or every_class or choices.with_word(OTHER)),
        "controls": len(choices.listed("positive")) >= len(labels),
        "time": timed and not ("time" in options and "horizons" in options),
        "ratings": any(judged.is_long for judged in unfinished),
        "readers": any(judged.word == READERS for judged in unfinished),
        "markers": not choices.scores,
        "predictors": any(judged.is_model for judged in unfinished),
        "parts": unfinished,
        "words": any(not columns.grades(name) for name in unread),
        "order": unread,
    }
    return next((key for key, lacks in checks.items() if lacks), None)
