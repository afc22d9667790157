"""A text table as a data frame."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from clinroc_jupyter._columns.cells import is_missing
from clinroc_jupyter._columns.written import written
from clinroc_jupyter._files import delimited, web_page
from clinroc_jupyter._files.decoding import decoded
from clinroc_jupyter._files.frames import (
    Column,
    assemble,
    decimal_of,
    may_be_numeric,
    typed,
    whole_if_possible,
)
from clinroc_jupyter._files.layout import Layout, layout_of
from clinroc_jupyter._files.text_cells import TextCells, listed
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter.errors import RocError

_BATCH_CELLS = 100_000  # the columns of a wide table are converted many at a time


def read_text(data: bytes, encoding: str | None, seen: list[object]) -> pd.DataFrame:
    text, findings = decoded(data, encoding)
    if web_page.is_markup(text):
        cells, delimiter = listed(web_page.rows_of(text)), ""
    else:
        cells, delimiter, more = delimited.split(text)
        findings += more
    grid = cells.grid()
    layout = layout_of(grid, seen)
    if delimiter:
        _check_lengths(cells, grid.filled, layout, delimiter)
    if delimiter and '"' in text:
        _check_quotes(cells, layout, delimiter)
    decimal = decimal_of(grid, layout, delimiter)
    return assemble(dict(_columns(cells, layout, decimal)), layout, decimal, findings)


def _columns(cells: TextCells, layout: Layout, decimal: str) -> Iterator[tuple[str, Column]]:
    names, step = list(layout.columns), 1 + _BATCH_CELLS // len(layout.rows)
    for start in range(0, len(names), step):
        batch = names[start : start + step]
        places = cells.places(layout.rows, np.array([[layout.columns[name]] for name in batch]))
        numbers = cells.numbers(places.ravel(), decimal).reshape(places.shape)
        for name, values, place in zip(batch, numbers, places, strict=True):
            yield name, _column(cells, values, place, name, decimal)


def _check_lengths(cells: TextCells, filled: Bools, layout: Layout, delimiter: str) -> None:
    """Only empty cells may be absent or extra."""
    width, sizes = int(cells.sizes[layout.header].max()), cells.sizes[layout.rows]
    wrong = filled[layout.rows, width:].any(axis=1)
    # Between spaces an empty cell leaves no trace, so the rest of its row would shift.
    if delimiter == " ":
        wrong |= sizes < width
    if wrong.any():
        raise RocError(
            "ragged_row",
            row=int(layout.rows[wrong][0]) + 1,
            count=int(sizes[wrong][0]),
            header=int(layout.header[-1]) + 1,
            width=width,
            delimiter=delimiter,
        )


def _check_quotes(cells: TextCells, layout: Layout, delimiter: str) -> None:
    """A stray quotation mark makes one cell of the rows after it, and those patients vanish."""
    header = layout.header[-1]
    for place in cells.broken().tolist():
        lines = (line.split(delimiter) for line in cells.cells[place].as_py().splitlines()[1:])
        whole = (parts for parts in lines if len(parts) >= cells.sizes[header])
        row = cells.row_of(place)
        if row > header and any(written(part.strip()) for parts in whole for part in parts):
            raise RocError("open_quote", row=row + 1)


def _column(cells: TextCells, values: Floats, places: Ints, name: str, decimal: str) -> Column:
    """Numbers in bulk, unless the column has other things than plain numbers and gaps."""
    if not len(rows := np.flatnonzero(np.isnan(values))):
        return Column(whole_if_possible(values))
    others = cells.at(places[rows]).dictionary_encode()
    if all(is_missing(cell.as_py()) for cell in others.dictionary):
        codes, marks = others.indices.to_numpy(), others.dictionary.to_pylist()
        gaps = {mark: rows[codes == code].tolist() for code, mark in enumerate(marks) if mark}
        return Column(values, gaps)
    text = cells.at(places)
    column = pc.if_else(pc.equal(text, ""), None, text).to_pandas()
    distinct = (cell.as_py() for cell in others.dictionary)
    if all(may_be_numeric(cell) or cell.lower() in ("true", "false") for cell in distinct):
        return typed(column, name, decimal) or Column(column)
    return Column(column)
