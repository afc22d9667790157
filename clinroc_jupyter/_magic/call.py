"""The one call of ``roc()`` that a cell equals."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from clinroc_jupyter._analysis.call import DEFAULTS
from clinroc_jupyter._cell.context import Context, ScoreEntry
from clinroc_jupyter._cell.options import OPTIONS, keys_for, read, read_for
from clinroc_jupyter._cell.recipe import Recipe
from clinroc_jupyter._cell.scope import Scope, python_name
from clinroc_jupyter._cell.values import amounts, names
from clinroc_jupyter._magic import formula
from clinroc_jupyter._magic.cell import ParsedCell, sort_lines
from clinroc_jupyter._magic.locating import Options, pointing
from clinroc_jupyter._magic.scores import Scores, argument, outcome_of
from clinroc_jupyter._magic.table import data_of, table_of, with_definitions, withholding_values
from clinroc_jupyter._speaking import speaking
from clinroc_jupyter._study.request.class_columns import by_name
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter._topics.contents import PLOT_KINDS
from clinroc_jupyter.errors import RocError


@dataclass(frozen=True)
class Call:
    """``roc(outcome, scores, **keywords)``, the cell as it was typed, and where its parts are."""

    outcome: Any
    scores: Any
    keywords: Mapping[str, Any]
    view: Mapping[str, Any]
    into: str | None
    recipe: Recipe
    options: Options
    names: Mapping[str, Span]
    columns: Collection[str]


def bind(cell: ParsedCell, namespace: Mapping[str, Any]) -> Call:
    """Read the cell against its data and the notebook's variables. Nothing is evaluated."""
    table, inherited = table_of(cell, namespace)
    sheet = Scope(table, namespace)
    with cell.header.blamed():
        columns = sheet.columns
    with speaking(None, columns.all):
        return _bind(cell, sheet, inherited)


def _bind(cell: ParsedCell, sheet: Scope, inherited: Mapping[str, Any]) -> Call:
    lines, given = sort_lines(cell.lines, sheet.columns)
    if not lines:
        raise RocError("no_formula")
    given = withholding_values(sheet, given)
    scope = with_definitions(sheet, given, inherited)
    data = data_of(scope, given, inherited)
    formulas = [formula.parse(line, scope) for line in lines]
    outcome = formulas[0][0]
    context = Context(scope, given, outcome_of(formulas, scope), outcome.place, plots=PLOT_KINDS)

    fitted = "fitted" in given and amounts.truth(given["fitted"][0])
    layout = _layout(context, formulas)
    reader = Scores(scope, context.outcome, partial(_are_classes, context), layout, fitted=fitted)
    context = replace(context, scores=reader.of([terms for _, terms in formulas]))

    terms = [term for _, line in formulas for top in line for term in (top, *top.predictors)]
    for term in terms:
        # Without a time, these columns would be taken for a model's classes.
        if (term.kind, term.name) == ("gathered", "risks") and "time" not in given:
            raise term.place.point(RocError("risks_without_time"))
    roles = (given[key][0] for key in given if OPTIONS[key].read is names.column)
    places = {span.text: span for span in roles}
    places |= {term.name: term.place for term in reversed(terms)}
    places |= {score.name: score.place for score in context.scores} | {outcome.name: outcome.place}

    keywords, cell_options = read_for("roc", context), read_for("cell", context)
    if data is not None:
        keywords["data"] = data
    scores = argument(_with_model_options(context, places))
    into = cell_options.get("into")
    if into in scope.used or into == python_name(cell.header.plain.lstrip("@")):
        raise given["into"][0].point(RocError("into_in_use", name=into))
    typed = tuple((key, "\n".join(span.text for span in spans)) for key, spans in given.items())
    recipe = Recipe(DEFAULTS, cell.header.text, tuple(line.text for line in lines), typed)
    view = cell_options.get("show", {})
    return Call(
        context.outcome, scores, keywords, view, into, recipe, given, places, scope.columns.all
    )


def _layout(
    context: Context, formulas: list[tuple[formula.FormulaTerm, list[formula.FormulaTerm]]]
) -> dict[str, Any]:
    """The columns of a long sheet. Without readers, ``case:`` most likely means ``positive:``."""
    terms = (term for _, line in formulas for term in line)
    if not any((term.kind, term.name) == ("gathered", "readers") for term in terms):
        for key in filter(context.given.__contains__, keys_for("readers")):
            code = "case_without_readers" if key == "case" else "layout_without_readers"
            raise context.given[key][0].point(RocError(code, option=key))
    return read_for("readers", context)


def _are_classes(context: Context, run: list[formula.FormulaTerm]) -> bool:
    """Whether plain columns in a row are one model's, a column for each class."""
    given = context.given
    if "time" in given:
        return False
    classes = read("classes", context) if "classes" in given else []
    if len(classes) == len(run):
        return True
    two_sided = "positive" in given or "negative" in given
    # Columns named for the labels, as p_0 and p_1 are, become one model by being named.
    named = run[-1].title is not None and all(term.kind == "column" for term in run)
    if two_sided and not named:
        return False
    assert context.place is not None
    with context.place.blamed():
        labels = list(context.scope.studied_labels(context.outcome).all)
    if not two_sided and max(len(classes), len(labels)) > 2:
        return True
    if not (named and labels):
        return False
    table = pd.DataFrame({term.name: context.scope.column(term.name).array for term in run})
    return by_name(table, labels) is not None


def _with_model_options(context: Context, places: Mapping[str, Span]) -> list[ScoreEntry]:
    options = read_for("model", context)
    scores = []
    for score in context.scores:
        # All at once, since one option may be valid only with another.
        model_options = {
            key: values[score.name] for key, values in options.items() if score.name in values
        }
        with pointing({key: context.given[key] for key in model_options}, places):
            scores.append(
                replace(score, value=replace(score.value, **model_options))
                if model_options
                else score
            )
    return scores
