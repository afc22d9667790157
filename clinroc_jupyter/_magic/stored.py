"""A stored cell, as the choices of the form."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from clinroc_jupyter._cell.context import Context
from clinroc_jupyter._cell.options import read_for
from clinroc_jupyter._cell.recipe import header_of
from clinroc_jupyter._cell.scope import Scope
from clinroc_jupyter._data.data import Data
from clinroc_jupyter._magic import formula
from clinroc_jupyter._magic.call import bind
from clinroc_jupyter._magic.cell import ParsedCell, sort_lines, split_pasted
from clinroc_jupyter._magic.table import data_of, read_keywords, source, table_of, with_definitions
from clinroc_jupyter._panel.form.choices import Choices, Table, source_of
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter.errors import RocError

_UNFINISHED = re.compile(r"^# (.*) ~\r?$", re.M)


def read_stored(
    text: str, located: Callable[[str], str] = str, *, namespace: Mapping[str, Any]
) -> Choices:
    """``located`` says where a file that the cell names now lies."""
    cell = split_pasted(text, namespace)
    tables = [
        table if table.name in namespace else table._replace(name=located(table.name))
        for table in tables_of(cell, namespace)
    ]
    if not tables:
        raise RocError("pasted_without_data")
    data = source_of(tables, namespace)
    cell = replace(cell, header=Span.of(1, header_of(data, namespace)))
    of_files = read_keywords(cell, data)
    if (unfinished := _UNFINISHED.search(text)) and not any(
        "~" in line.text.partition(":")[0] for line in cell.lines
    ):
        outcome, keywords = _without_scores(cell, unfinished[1], namespace)
        return Choices.of_call(tables, outcome, {}, of_files | keywords)
    call = bind(cell, namespace)
    keywords = {**of_files, **call.keywords, "show": call.view}
    return Choices.of_call(tables, call.outcome, call.scores, keywords)


def tables_of(cell: ParsedCell, namespace: Mapping[str, Any]) -> list[Table]:
    """Those that the first line names."""

    def name(table: Any) -> str:
        return header_of(table, namespace) if isinstance(table, pd.DataFrame) else os.fspath(table)

    data = source(cell.header, namespace)
    if isinstance(data, Data):
        raise cell.header.point(RocError("form_of_data", name=cell.header.plain.lstrip("@")))
    if isinstance(data, pd.DataFrame):
        return [Table(cell.header.plain.lstrip("@"))]
    if isinstance(data, Mapping):
        return [Table(name(table), title) for title, table in data.items()]
    return [Table(name(table)) for table in (data if isinstance(data, list) else [data]) if table]


def _without_scores(
    cell: ParsedCell, outcome: str, namespace: Mapping[str, Any]
) -> tuple[str | None, dict[str, Any]]:
    """The outcome and the options of a study that was saved before it had a score."""
    sheet = Scope(table_of(cell, namespace)[0], namespace)
    given = sort_lines(cell.lines, sheet.columns)[1]
    scope = with_definitions(sheet, given, {})
    data, context = data_of(scope, given, {}), Context(scope, given)
    if outcome:
        term = formula.parse(Span.of(2, f"{outcome} ~ *"), scope)[0]
        context = replace(context, outcome=term.name, place=term.place)
    return context.outcome, read_for("roc", context) | {"data": data}
