"""Tab inside a cell: data, columns, models, variables, option keys, their values and labels."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pandas as pd

from clinroc_jupyter._cell import vocabulary
from clinroc_jupyter._cell.context import (
    Choices,
    Context,
    ScoreEntry,
    offered_columns,
    offered_variables,
)
from clinroc_jupyter._cell.options import OPTIONS
from clinroc_jupyter._cell.scope import Scope
from clinroc_jupyter._cell.values import preparing
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._data.data import Data
from clinroc_jupyter._files.reading import SUFFIXES, read_table, sheet_names
from clinroc_jupyter._files.stacking import read_sources
from clinroc_jupyter._magic import formula, planning
from clinroc_jupyter._magic.cell import KEY, MAGIC, ParsedCell, option_key, split
from clinroc_jupyter._magic.table import read_keywords, source, table_of
from clinroc_jupyter._models.model import BUILT_IN
from clinroc_jupyter._syntax import quoting
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter._syntax.terms import FUNCTIONS
from clinroc_jupyter._topics.contents import PLOT_KINDS
from clinroc_jupyter.errors import RocError

_LARGEST_FILE = 20_000_000
_LONGEST_FRAGMENT = 200
_QUOTABLE = ("column", "label", "curve")

_IN_PARTS = ("combination", "gathered")
_CALLS = {"model", "function"}
_FURTHER_TABLE = re.compile(r"(?:[^,;~]+,\s*)+?([^,;~\s]*)")
_BOUNDARY = re.compile(r"(?:[,+~(;=<>/*≠]|\s(?:-|and|or|且|或)\s)\s*")


def complete(
    lines: list[str], row: int, typed: str, namespace: Mapping[str, Any]
) -> tuple[str, Choices]:
    """The end of ``typed``, which is line ``row`` up to the cursor, and what may replace it."""
    first = next((index for index, line in enumerate(lines) if line.strip()), row)
    start = MAGIC.match(lines[first])
    if not (start and start[1] == "%%" and row >= first):
        first, start = row, MAGIC.match(typed)
    if start is None or (row == first and not typed[: start.end()].endswith("roc ")):
        return "", {}
    body = "\n".join(lines[first + 1 :]) if start[1] == "%%" else None
    # A cell is full of mistakes while it is being typed; they are for running it to report.
    with suppress(RocError, OSError):
        cell = split(lines[first][start.end() :], body, namespace)
        if row > first and planning.is_planning(cell, namespace):
            keys = {f"{key}: ": "option" for key in planning.READERS}
            return typed.lstrip(), _starting(typed.lstrip(), keys)
        if row > first:
            return _line(typed, cell, namespace)
        return _first_line(typed[start.end() :].lstrip(), cell, namespace)
    return "", {}


def _first_line(typed: str, cell: ParsedCell, namespace: Mapping[str, Any]) -> tuple[str, Choices]:
    header = cell.header.text
    word = typed.split(" ")[0]
    if "~" not in quoting.plain(typed) and isinstance(namespace.get(word), pd.DataFrame | Data):
        header, cell = word, ParsedCell(Span.of(1, word), ())
    if further := _FURTHER_TABLE.fullmatch(quoting.plain(typed)):
        typed = typed[further.start(1) :]
    elif (len(typed) > len(header) and cell.lines) or typed.startswith(header + " "):
        rest = typed[len(header) :]
        option = quoting.plain(rest).rfind(";") + 1
        return _line(rest[option:], cell, namespace)
    frames = dict.fromkeys(Scope(None, namespace).frames(), "data")
    folder = typed[: max(typed.rfind("/"), typed.rfind("\\")) + 1]
    place = os.path.expanduser(folder or ".")
    names = sorted(os.listdir(place)) if os.path.isdir(place) else []
    files = {folder + name: "file" for name in names if name.lower().endswith(SUFFIXES)}
    return typed, _starting(typed, frames | files | {vocabulary.PLANNING: "value"})


def _sheet(cell: ParsedCell, namespace: Mapping[str, Any]) -> tuple[Scope, str | None]:
    """The scope of what the first line names, and the path of its file."""
    path = None
    inherited: dict[str, Any] = {}
    table: pd.DataFrame | None = pd.DataFrame()
    with suppress(ValueError, OSError):
        data = source(cell.header, namespace)
        if isinstance(data, list | dict):
            tables = data.values() if isinstance(data, dict) else data
            files = (os.path.expanduser(one) for one in tables if not isinstance(one, pd.DataFrame))
            if sum(map(os.path.getsize, files)) <= _LARGEST_FILE:
                table, inherited = table_of(cell, namespace)
        elif not isinstance(data, str):
            table, inherited = table_of(cell, namespace)
        elif (status := os.stat(os.path.expanduser(data))).st_size <= _LARGEST_FILE:
            path, version = data, (status.st_ino, status.st_size, status.st_mtime_ns)
            keywords = read_keywords(cell, data)
            if isinstance(keywords.get("sheet"), list):
                keywords["sheet"] = tuple(keywords["sheet"])
            table = _read(data, version, **keywords)
    return Scope(table, namespace, inherited.get("define", ())), path


@lru_cache(maxsize=1)
def _read(path: str, version: tuple[int, ...], **keywords: Any) -> pd.DataFrame:
    """Until one of several sheets is named, the columns of them all."""
    sheets = [] if "sheet" in keywords else sheet_names(path)
    if len(sheets) < 2:
        return read_sources(path, **keywords)
    columns: dict[str, pd.Series] = {}
    for sheet in sheets:
        with suppress(RocError):
            table = read_table(path, sheet=sheet).reset_index(drop=True)
            columns |= {
                str(name): column for name, column in table.items() if str(name) not in columns
            }
    return pd.DataFrame(columns)


def _line(typed: str, cell: ParsedCell, namespace: Mapping[str, Any]) -> tuple[str, Choices]:
    context = _context(cell, namespace)
    scope = context.scope
    line = Span.of(0, typed)
    text = typed.lstrip()
    key, keyed = option_key(line), KEY.match(line.plain)
    if line.plain.startswith("#"):
        return "", {}
    if key and keyed:
        value = text[keyed.end() :].lstrip()
        return _fragment(value, OPTIONS[key].offer(Span.of(0, value), context))
    tilde = quoting.plain(text).find("~")
    if tilde >= 0:
        calls = (*BUILT_IN, *vocabulary.RULES, *vocabulary.GATHERED, "fitted")
        choices = offered_columns(scope) | {f"{name}(": "model" for name in calls}
        if scope.data is not None:
            choices |= {f"{name}(": "function" for name in FUNCTIONS}
        choices |= offered_variables(scope, estimators=True)
        return _fragment(text[tilde + 1 :].lstrip(), choices)
    free = (key for key, option in OPTIONS.items() if option.join or key not in context.given)
    keys = {f"{key}: ": "option" for key in free}
    outcomes = offered_columns(scope) | offered_variables(scope)
    has_formula = any("~" in other.plain for other in cell.lines)
    return text, _starting(text, keys | outcomes if has_formula else outcomes | keys)


def _context(cell: ParsedCell, namespace: Mapping[str, Any]) -> Context:
    """As much of the cell as can be read yet."""
    given: dict[str, list[Span]] = {}
    formulas = []
    for line in cell.lines:
        if key := option_key(line):
            given.setdefault(key, []).append(line.part(line.plain.index(":") + 1))
        elif "~" in line.plain:
            formulas.append(line)
    sheet, path = _sheet(cell, namespace)
    derived = list(sheet.derived)
    for span in given.get("define", ()):
        derived += preparing.defined_so_far(span, sheet.columns)
    scope = Scope(sheet.data, namespace, derived)
    scores = [score for line in formulas for score in _curves(line, scope)]
    context = Context(scope, given, scores=scores, path=path, plots=PLOT_KINDS)
    place = formulas[0].part(0, formulas[0].plain.index("~")) if formulas else None
    if place is None or (outcome := scope.named(place)) is None:
        return context
    return replace(context, outcome=outcome, place=place)


def _curves(line: Span, scope: Scope) -> Iterator[ScoreEntry]:
    with suppress(RocError):
        for term in formula.curves_if_complete(line, scope):
            parts = tuple(part.name for part in term.predictors if term.kind in _IN_PARTS)
            name, titled = formula.display_name(term), term.title is not None
            yield ScoreEntry(name, term.name, term.place, titled, parts=parts)


def _fragment(typed: str, choices: Choices) -> tuple[str, Choices]:
    """The longest ending of the text that begins a choice: a name may hold commas and brackets."""
    near = max(0, len(typed) - _LONGEST_FRAGMENT)
    starts = [boundary.end() for boundary in _BOUNDARY.finditer(quoting.plain(typed), near)]
    for start in [0, *starts] if near == 0 else starts:
        completions = _starting(typed[start:], choices)
        # After "logistic(", what is wanted is a predictor.
        if completions and not (
            typed.endswith(("(", "（")) and set(completions.values()) <= _CALLS
        ):
            return typed[start:], completions
    return "", {}


def _starting(fragment: str, choices: Choices) -> Choices:
    text = fragment[:_LONGEST_FRAGMENT]
    if text and quoting.plain(text[0]) in quoting.QUOTES:
        names = {quoting.quote(t.strip("`")): k for t, k in choices.items() if k in _QUOTABLE}
        return {t: kind for t, kind in names.items() if fold(t[1:]).startswith(fold(text[1:]))}
    key = fold(text)
    matching = {t: kind for t, kind in choices.items() if fold(t).startswith(key)}
    # Without a header, a variable is offered once: bare, unless its @ has been typed.
    return {t: kind for t, kind in matching.items() if not (t[0] == "@" and t[1:] in matching)}
