"""Excel workbooks: which sheet, and its cells as a data frame."""

import datetime
import io
import posixpath
import re
import zipfile
from dataclasses import replace
from functools import partial
from typing import Any
from xml.etree import ElementTree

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
from clinroc_jupyter._stats.results import Bools, Ints
from clinroc_jupyter._syntax.quoting import spell
from clinroc_jupyter._text.words import Finding, some
from clinroc_jupyter.errors import RocError

_ORIGIN_1904 = datetime.datetime(1904, 1, 1)
_DAYS_1904 = (8_538, 71_588)  # 1927 to 2099: a smaller number may be a code or a number of days

# calamine holds the whole rectangle of a sheet in memory, empty cells included.
_MOST_SPANNED = 50_000_000
_ALWAYS_READ = 1_000_000
_SPARSEST = 100

_FILLED_CELL = re.compile(rb' r="([A-Z]+)([0-9]+)"[^<>/]*>\s*<[^/]')
_VALUE = re.compile(rb"<(?:\w+:)?(?:v(?: [^<>/]*)?>[^<]|is>)")
_ERROR_CELL = re.compile(rb' t="e"(?=[^<>]*>)')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row(?=[^<>]* hidden="(?:1|true)")[^<>]* r="([0-9]+)"')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_BUILT_IN_PERCENTS = {"9", "10"}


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
        read = partial(self._book.get_sheet_by_name, load_merged_cells=False)
        return [name for name in visible if read(name).height]

    def read(self, sheet: str | int | None, seen: list[object]) -> pd.DataFrame:
        sheets = self.sheets_with_data()
        name, book = self._choose(sheet, sheets), self._book
        if self._xml:
            book = CalamineWorkbook.from_filelike(io.BytesIO(self._xml.for_calamine(name)))
        chosen = book.get_sheet_by_name(name, load_merged_cells=True)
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
        return assemble(columns, layout, decimal, findings, sheets, name)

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
            both = ", ".join(spell(str(name)) for name in groups)
            raise RocError("sheets_of_groups", names=some(groups), both=both, first=with_data[0])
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


class SheetXml:
    """Rows and columns count from 0."""

    def __init__(self, data: bytes, most_bytes: int) -> None:
        self._data, self._archive = data, zipfile.ZipFile(io.BytesIO(data))
        size = sum(member.file_size for member in self._archive.infolist())
        if size > most_bytes:
            raise RocError("workbook_too_large", size=size / 1e6, most=most_bytes / 1e6)
        links = self._elements("xl/_rels/workbook.xml.rels", "{*}Relationship")
        targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
        self._parts = {
            sheet.get("name"): targets[link].lstrip("/")
            for sheet in self._elements("xl/workbook.xml", "{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }

    def _read(self, part: str) -> bytes:
        # Excel takes the names of parts in any case, and with backslashes.
        names = {name.replace("\\", "/").lower(): name for name in self._archive.namelist()}
        return self._archive.read(names[part.lower()]) if part.lower() in names else b""

    def _sheet(self, name: str) -> bytes:
        return self._read(self._parts.get(name, ""))

    def _elements(self, part: str, path: str) -> list[ElementTree.Element]:
        xml = self._read(part)
        return ElementTree.fromstring(xml).findall(path) if xml else []

    def counts_from_1904(self) -> bool:
        settings = self._elements("xl/workbook.xml", "{*}workbookPr")
        return any(setting.get("date1904") in ("1", "true") for setting in settings)

    def has_values(self, sheet: str) -> bool:
        return _VALUE.search(self._sheet(sheet)) is not None

    def for_calamine(self, sheet: str) -> bytes:
        """The workbook, once this sheet is known to fit in memory."""
        xml = self._sheet(sheet)
        _check_extent(xml)
        if b' t="e"' not in xml:
            return self._data
        # calamine gives an error such as #N/A as an empty cell; as text, it is counted.
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as copy:
            for name in self._archive.namelist():
                part = self._archive.read(name)
                copy.writestr(name, _ERROR_CELL.sub(b' t="str"', xml) if part == xml else part)
        return packed.getvalue()

    def hidden_rows(self, sheet: str) -> list[int]:
        return [int(row) - 1 for row in _HIDDEN_ROW.findall(self._sheet(sheet))]

    def percent_cells(self, sheet: str) -> dict[int, list[int]]:
        """By column, the rows of the cells in which 0.55 is shown as 55%."""
        formats = _BUILT_IN_PERCENTS | {
            number_format.get("numFmtId")
            for number_format in self._elements("xl/styles.xml", "{*}numFmts/{*}numFmt")
            if "%" in _LITERAL.sub("", number_format.get("formatCode", ""))
        }
        styles = enumerate(self._elements("xl/styles.xml", "{*}cellXfs/{*}xf"))
        wanted = "|".join(str(place) for place, style in styles if style.get("numFmtId") in formats)
        rows_by_column: dict[int, list[int]] = {}
        if wanted:
            pattern = rf'<(?:\w+:)?c(?=[^<>]* s="(?:{wanted})")[^<>]* r="([A-Z]+)([0-9]+)"'
            for cell in re.finditer(pattern.encode(), self._sheet(sheet)):
                rows_by_column.setdefault(_column_number(cell[1]) - 1, []).append(int(cell[2]) - 1)
        return rows_by_column


def _check_extent(xml: bytes) -> None:
    """Refuse a sheet with a stray entry far from its table, which would exhaust the memory."""
    letters, last_row, count = {b"A"}, b"0", 0
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        if len(cell[2]) > len(last_row) or (len(cell[2]) == len(last_row) and cell[2] > last_row):
            last_row = cell[2]
        count += 1
    last_column = max(letters, key=_column_number)
    spanned = _column_number(last_column) * int(last_row)
    if spanned > min(_MOST_SPANNED, max(_ALWAYS_READ, _SPARSEST * count)):
        raise RocError("sheet_too_large", column=last_column.decode(), row=int(last_row))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
