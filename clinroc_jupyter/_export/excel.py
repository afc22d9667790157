"""Tables as an Excel workbook of real, unrounded numbers."""

import io
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, Side
from openpyxl.utils import get_column_letter

from clinroc_jupyter._export.columns import legal, one_line
from clinroc_jupyter._report.document import Table
from clinroc_jupyter._syntax.widths import terminal_width
from clinroc_jupyter.errors import RocError

_MOST_ROWS = 1_048_576
_WIDEST = 50
_IN_FULL = ("cutoff", "threshold", "horizon")
_WRAPPED = Alignment(wrap_text=True, vertical="top")
_RIGHT = Alignment(horizontal="right")
_OVER_NUMBERS = Alignment("right", "center", wrap_text=True)
_OVER_TEXT = Alignment("left", "center", wrap_text=True)
_BOLD = Font(name="Calibri", size=11, bold=True)
_HEAD_RULES = Border(top=Side("medium"), bottom=Side("thin"))
_FOOT_RULE = Border(bottom=Side("medium"))


def excel_bytes(tables: Sequence[Table]) -> bytes:
    """A sheet a table: headings in the first row, then the numbers, the caption and footnotes."""
    if not tables:
        raise RocError("no_table_named")
    book = Workbook()
    book.remove(book.active)
    book.properties.creator = None
    for table in tables:
        _fill(book.create_sheet(_sheet_name(table, book.sheetnames)), table)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _sheet_name(table: Table, taken: Sequence[str]) -> str:
    """Excel allows 31 characters, not every sign, and no name twice in any case."""
    base = re.sub(r"[\[\]:*?/\\]", " ", one_line(table.title))[:31].strip(" '") or table.kind
    used = {"history", *(name.casefold() for name in taken)}
    name, number = base, 1
    while name.casefold() in used:
        number += 1
        name = f"{base[:25].rstrip()} ({number})"
    return name


def _fill(sheet: Any, table: Table) -> None:
    last = len(table.numbers) + 1
    if last + len(table.footnotes) + 2 > _MOST_ROWS:
        raise RocError("too_long_for_excel", rows=last - 1)
    widths = []
    for column, heading in enumerate(table.headings, start=1):
        series = table.numbers.iloc[:, column - 1]
        values = series.tolist()
        numbers = [value for value in values if _is_number(value)]
        whole = all(float(number).is_integer() for number in numbers if math.isfinite(number))
        cells = (sheet.cell(row, column) for row in range(2, last + 1))
        style = table.formats.get(re.sub("_(low|high)$", "", str(series.name)), "")
        shown = [_put(c, v, style, whole=whole) for c, v in zip(cells, values, strict=True)]
        head = sheet.cell(1, column)
        _put_text(head, heading)
        sheet.cell(last, column).border = _FOOT_RULE
        head.font, head.border = _BOLD, _HEAD_RULES
        head.alignment = _OVER_NUMBERS if numbers else _OVER_TEXT
        widths.append(min(max(6, 1.1 * terminal_width(heading), *shown), _WIDEST) + 2)
        sheet.column_dimensions[get_column_letter(column)].width = widths[-1]
    _notes(sheet, [table.caption, *table.footnotes], last + 2, widths)
    sheet.freeze_panes = "B2" if table.stubs else "A2"
    sheet.page_setup.orientation = "landscape"
    sheet.print_title_rows = "1:1"


def _notes(sheet: Any, notes: Sequence[str], first: int, widths: Sequence[float]) -> None:
    """Each note wraps in cells merged to about the width of a screen."""
    spans = [*widths, *[9.0] * 10]
    count = next(n for n in range(1, len(spans) + 1) if sum(spans[:n]) >= 90)
    for row, note in enumerate(filter(None, notes), start=first):
        _put_text(sheet.cell(row, 1), note)
        sheet.cell(row, 1).alignment = _WRAPPED
        sheet.merge_cells(start_row=row, end_row=row, start_column=1, end_column=count)
        # Excel does not fit the height of merged cells.
        lines = math.ceil(1.05 * terminal_width(note) / sum(spans[:count]))
        sheet.row_dimensions[row].height = min(15 * lines + 2, 409)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _put(cell: Any, value: Any, style: str, *, whole: bool) -> int:
    """Write one value; return the characters that it shows."""
    if isinstance(value, tuple | list):
        value = ", ".join(map(str, value))
    if pd.isna(value):
        return 0
    if isinstance(value, bool):
        cell.value = value
        return len("FALSE")
    if not _is_number(value):
        return _put_text(cell, str(value))
    if math.isinf(value):
        cell.alignment = _RIGHT
        return _put_text(cell, "∞" if value > 0 else "−∞")
    # Given a number, openpyxl would keep 16 digits of the 17 that tell two scores apart.
    cell.value = str(value)
    cell.data_type = "n"
    cell.number_format, length = _display(float(value), style, whole=whole)
    return length


def _put_text(cell: Any, text: str) -> int:
    cell.value = legal(text)
    cell.data_type = "s"  # not a formula or an error, whatever it starts with
    if text.startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True  # nor after the user edits it
    if terminal_width(text) > _WIDEST:
        cell.alignment = _WRAPPED
    return terminal_width(text)


def _display(value: float, style: str, *, whole: bool) -> tuple[str, int]:
    """A number format that shows no small number as zero, and the characters it takes."""
    if style in _IN_FULL:
        # Excel shows at most 15 significant digits.
        decimals = max(0, -int(Decimal(f"{value:.15g}").as_tuple().exponent))
        if decimals > 20 or abs(value) >= 1e15:
            return "0.00000000000000E+00", 22
    elif style == "p" and value == 0:  # too small for a float
        return '"<0.001"', 6
    elif 0 < abs(value) < 0.001 or abs(value) >= 1e12:
        return "0.00E+00", 10
    else:
        decimals = 0 if whole and style != "p" else 3
    return ("0." + "0" * decimals).rstrip("."), len(f"{value:.{decimals}f}")
