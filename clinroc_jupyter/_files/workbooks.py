"""Excel workbooks: which sheet, and its cells as a data frame."""

import datetime
import io
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from clinroc_jupyter._columns.arrangement import group_sheets
from clinroc_jupyter._columns.cells import LONGEST_CELL, SPACES
from clinroc_jupyter._columns.names import find, fold
from clinroc_jupyter._columns.written import written
from clinroc_jupyter._files.frames import (
    Column,
    assemble,
    decimal_of,
    in_percent,
    typed,
    whole_if_possible,
)
from clinroc_jupyter._files.grid import Grid, long_cell
from clinroc_jupyter._files.layout import layout_of
from clinroc_jupyter._files.sheet_xml import SheetXml
from clinroc_jupyter._stats.results import Bools, Ints
from clinroc_jupyter._text.findings import Finding
from clinroc_jupyter._text.words import some
from clinroc_jupyter.errors import RocError

_ORIGIN_1904 = datetime.datetime(1904, 1, 1)
_DAYS_1904 = (8_538, 71_588)  # 1927 to 2099: a smaller number may be a code or a number of days


class Workbook:
    def __init__(self, data: bytes, most_bytes: int) -> None:
        # An .xls has no XML, and is too small to exhaust the memory.
        self._xml = SheetXml(data, most_bytes) if data.startswith(b"PK") else None
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def sheets_with_data(self) -> list[str]:
        """The sheets that a user sees and that are not empty."""
        visible = [
            sheet.name
            for sheet in self._book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        if self._xml:
            return list(filter(self._xml.has_values, visible))
        return [name for name in visible if self._book.get_sheet_by_name(name).height]

    def read(self, sheet: str | int | None, seen: list[object]) -> pd.DataFrame:
        sheets = self.sheets_with_data()
        name, book = self._choose(sheet, sheets), self._book
        if self._xml:
            book = CalamineWorkbook.from_filelike(io.BytesIO(self._xml.for_calamine(name)))
        chosen = book.get_sheet_by_name(name)
        if not chosen.height:
            raise RocError("sheet_empty", option="sheet", sheet=name)
        cells = _cells(chosen)
        grid = Grid(cells != "", lambda rows, columns: cells[rows, columns].tolist())
        layout = layout_of(grid, seen)
        if self._xml and self._xml.counts_from_1904():
            _date_bare_days(cells, layout.rows)
        decimal = decimal_of(grid, layout)
        percents = self._xml.percent_cells(name) if self._xml else {}
        columns = {
            heading: _column(
                cells[layout.rows, place],
                np.isin(layout.rows, percents.get(place, [])),
                heading,
                decimal,
            )
            for heading, place in layout.columns.items()
        }
        findings = []
        hidden = np.intersect1d(layout.rows, self._xml.hidden_rows(name) if self._xml else [])
        if rows := [int(row) + 1 for row in hidden]:
            findings.append(Finding("hidden_rows", {"count": len(rows), "rows": rows}))
        return assemble(columns, layout, decimal, findings, sheets)

    def _choose(self, sheet: str | int | None, with_data: list[str]) -> str:
        names = self._book.sheet_names
        if isinstance(sheet, int) and 0 <= sheet < len(names):
            return names[sheet]
        if sheet is not None:
            if fold(sheet) not in map(fold, names):
                raise RocError("no_such_sheet", option="sheet", typed=sheet, names=some(names))
            return find(sheet, names, "sheet")
        if not with_data:
            raise RocError("no_table")
        if groups := group_sheets(with_data):
            raise RocError("sheets_of_groups", names=some(groups), first=with_data[0])
        if len(with_data) > 1:
            raise RocError("several_sheets", names=some(with_data), first=with_data[0])
        return with_data[0]


def _cells(sheet: CalamineSheet) -> Any:
    """The trimmed cells from A1 on. A cell merged downwards counts for each of its rows."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for number, row in enumerate(rows, 1):
        row[:] = [cell.strip(SPACES) if isinstance(cell, str) else cell for cell in row]
        if any(isinstance(cell, str) and len(cell) > LONGEST_CELL for cell in row):
            raise long_cell(number)
    cells = np.array(rows, dtype=object)
    occupied = (cells != "").any(axis=1)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        if top < cells.shape[0] and left < cells.shape[1]:
            # A row with nothing of its own is not another patient.
            cells[top + np.flatnonzero(occupied[top : bottom + 1]), left] = cells[top, left]
    return cells


def _date_bare_days(cells: Any, rows: Ints) -> None:
    """Among dates, a number that lost its format would later be counted from 1900."""
    for column in cells.T:
        if any(isinstance(cell, datetime.date) for cell in column[rows]):
            for row, cell in zip(rows, column[rows], strict=True):
                if type(cell) in (float, int) and _DAYS_1904[0] <= cell <= _DAYS_1904[1]:
                    when = _ORIGIN_1904 + datetime.timedelta(days=cell)
                    column[row] = when if cell % 1 else when.date()


def _column(cells: Any, formatted: Bools, name: str, decimal: str) -> Column:
    """``formatted`` marks the cells in which Excel would show 0.55 as 55%."""
    if not formatted.any():
        return _values(cells, name, decimal)
    numeric = np.array([type(cell) in (float, int) for cell in cells])
    if not (formatted := formatted & numeric).any():
        return _values(cells, name, decimal)
    plain = np.abs(cells[numeric & ~formatted]).max(initial=0)
    signed = any(number and number.percent for number in map(written, cells[~numeric]))
    if not signed and plain <= np.abs(cells[formatted]).max(initial=1):
        return in_percent(_values(cells, name, decimal), 0.01)
    # The scales may differ, so each cell is given as it was shown.
    shown = [f"{100 * cell:.15g}%" for cell in cells[formatted]]
    cells[formatted] = [text.replace(".", ",") for text in shown] if decimal == "," else shown
    if plain:
        return replace(_as_written(cells), facts={"percent_formats": True})
    return _values(cells, name, decimal)


def _values(cells: Any, name: str, decimal: str) -> Column:
    filled = np.where(cells == "", np.nan, cells)
    if set(map(type, filled)) <= {float, int}:
        return Column(whole_if_possible(filled.astype(np.float64)))
    column = _as_written(cells).values
    return typed(column, name, decimal) or Column(column.infer_objects())


def _as_written(cells: Any) -> Column:
    values = [int(c) if isinstance(c, float) and c.is_integer() else c for c in cells]
    # calamine gives midnight as a date, which would not compare with the other times.
    if datetime.datetime in map(type, values):
        midnight = datetime.time()
        values = [
            datetime.datetime.combine(c, midnight) if type(c) is datetime.date else c
            for c in values
        ]
    return Column(pd.Series([np.nan if cell == "" else cell for cell in values], dtype=object))
