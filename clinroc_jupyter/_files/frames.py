"""A file's cells as the columns of a data frame: numeric wherever nothing is lost by that."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.cells import cells_of, is_missing, is_no_number
from clinroc_jupyter._columns.source import Source, steps_of
from clinroc_jupyter._columns.values import lacking_percent, settle
from clinroc_jupyter._columns.written import decimal_marks, narrow, written
from clinroc_jupyter._files.grid import Grid
from clinroc_jupyter._files.layout import Layout
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._text.words import Finding
from clinroc_jupyter.errors import RocError

# 007 and an 18-digit identity number are codes: as numbers, distinct ones could become equal.
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")
_TRUTHS = {"true": True, "false": False}
_EXACT = 2.0**53
_MOST_APART = 50
_SAMPLE_ROWS = 100
_SAMPLE_CELLS = 20_000


@dataclass(frozen=True)
class Column:
    """``marks`` has the rows of each mark for missing that became NaN; ``facts``, of ``Facts``."""

    values: Any
    marks: Mapping[str, list[int]] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)


def decimal_of(grid: Grid, layout: Layout, delimiter: str = "") -> str:
    """The ``Source.decimal`` that the first cells of a file's numeric columns show."""
    marks: set[str] = set()
    rows = layout.rows[:_SAMPLE_ROWS]
    for place in list(layout.columns.values())[: _SAMPLE_CELLS // len(rows)]:
        # A cell that Excel holds as a number says nothing about how numbers were typed as text.
        texts = {cell for cell in grid.take(rows, place) if isinstance(cell, str)}
        read = [written(cell) for cell in texts if not is_no_number(cell)]
        if all(read):
            marks |= decimal_marks(read)
    if marks == {","}:
        # Only a program that writes decimal commas has a reason to avoid commas as delimiters.
        return "," if delimiter in (";", "\t") else "?"
    if marks == {"."}:
        return "."
    return "?" if marks or delimiter == ";" else ""


def whole_if_possible(values: Floats) -> Floats | Ints:
    """Integers if every value is one, as pandas would give."""
    if not values[0].is_integer() or not -_EXACT < values.min() <= values.max() < _EXACT:
        return values
    whole = values.astype(np.int64)
    return whole if (whole == values).all() else values


def typed(column: pd.Series, name: str, decimal: str) -> Column | None:
    """The column as numbers or Booleans; None if it has to stay as it was written.

    What stays (``<0.01``, a dash, a doubtful 1,234) is dealt with if the column is analysed.
    """
    cells = cells_of(column, name)
    truths = [_TRUTHS.get(str(cell).lower()) for cell in cells.distinct[:7]]
    if None not in truths and len(truths) < 7 and cells.codes.min() >= 0:
        return Column(np.array(truths)[cells.codes])
    if not all(map(may_be_numeric, cells.distinct)):
        return None
    read = [written(cell) for cell in cells.distinct]
    try:
        values = settle(cells, read, name, decimal)
    except RocError:
        return None
    gaps = cells.gaps([code for code, number in enumerate(read) if not number])
    marks = {mark: rows.tolist() for mark, rows in gaps.items() if mark}
    numeric = Column(whole_if_possible(np.append(values, np.nan)[cells.codes]), marks)
    if not any(number and number.percent for number in read):
        return numeric
    return in_percent(
        replace(numeric, facts={"unsigned": len(cells.rows(lacking_percent(read)))}), 1
    )


def in_percent(column: Column, unit: float) -> Column:
    """The column, known to hold percentages of which 1% is ``unit``."""
    numbers = pd.to_numeric(pd.Series(column.values), errors="coerce")
    span = [float(numbers.min()), float(numbers.max())]
    return replace(column, facts={**column.facts, "percent_unit": float(unit), "span": span})


def may_be_numeric(cell: object) -> bool:
    """Whether a cell can go into a numeric column with nothing lost."""
    if number := written(cell):
        return not number.sign and not (isinstance(cell, str) and _CODE.fullmatch(narrow(cell)))
    return is_missing(cell)


def assemble(
    columns: Mapping[str, Column],
    layout: Layout,
    decimal: str,
    findings: Sequence[Finding],
    sheets: Sequence[str] = (),
    sheet: str = "",
) -> pd.DataFrame:
    """The frame of a text table or a sheet, which remembers its rows in the file."""
    notes = [(finding.code, finding.values) for finding in (*findings, *layout.findings)]
    units = {name: {"unit": unit} for name, unit in layout.units.items()}
    steps = steps_of(layout.rows + 1)
    source = Source(len(layout.rows), steps, decimal, facts=units, findings=notes, sheets=sheets)
    return frame_of(columns, replace(source, sheet=sheet))


def frame_of(columns: Mapping[str, Column], source: Source) -> pd.DataFrame:
    # Copying joins the columns into blocks, which pays only when there are many of them.
    data = {name: column.values for name, column in columns.items()}
    frame = pd.DataFrame(data, copy=len(data) > _MOST_APART)
    marks = {name: column.marks for name, column in columns.items() if column.marks}
    facts = {
        name: {**source.facts.get(name, {}), **column.facts} for name, column in columns.items()
    }
    known = {name: column_facts for name, column_facts in facts.items() if column_facts}
    return replace(source, marks=marks, facts=known).attach(frame)
