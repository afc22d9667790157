"""A text table whose rows are all of one length, which Arrow splits into columns by itself."""

from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from clinroc_jupyter._columns.cells import LONGEST_CELL
from clinroc_jupyter._files.grid import MOST_CELLS, Grid, check_size
from clinroc_jupyter._files.text_cells import lengths_of, numerals, trimmed
from clinroc_jupyter._stats.results import Bools, Ints

# Beyond this, the work for each column outweighs what is saved on each cell.
_WIDEST = 200


def regular(data: bytes, delimiter: str) -> "TextColumns | None":
    """None for a table that needs ``parsed``: with a title, a stray quotation mark or the like."""
    width = data.count(delimiter.encode(), 0, max(data.find(b"\n"), 0)) + 1
    if not delimiter.isascii() or delimiter in ' "' or not 1 < width <= _WIDEST or b"\x1f" in data:
        return None
    quotes = b'"' in data
    if len(data) > MOST_CELLS:
        check_size(width * data.count(b"\n"))
    if quotes and (b' "' in data or data.count(b'"') % 2):
        return None
    names = [str(place) for place in range(width)]
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=names, use_threads=False),
            csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=quotes, ignore_empty_lines=False
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if quotes:
        breaks = data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")
        if len(table) != breaks + (not data.endswith((b"\n", b"\r"))):
            return None
    check_size(table.num_rows * width)
    columns = TextColumns(table)
    return columns if columns.longest <= LONGEST_CELL else None


class TextColumns:
    """The trimmed cells of each column, the header's among them.

    They stay in Arrow's chunks, each of which fits the processor's cache.
    """

    def __init__(self, table: pa.Table) -> None:
        self._starts = np.cumsum([0, *map(len, table.column(0).chunks)])
        self._filled = np.empty(table.shape, bool, order="F")
        self._columns: list[pa.ChunkedArray] = []
        self.longest = 0
        for place, column in enumerate(table.columns):
            chunks = []
            for start, chunk in zip(self._starts, column.chunks, strict=False):
                chunks.append(trimmed(chunk))
                lengths = lengths_of(chunks[-1])
                self._filled[start : start + len(chunk), place] = lengths > 0
                self.longest = max(self.longest, int(lengths.max(initial=0)))
            self._columns.append(pa.chunked_array(chunks))

    def texts(self, rows: Ints, columns: list[int]) -> pa.ChunkedArray:
        """Column after column. ``rows`` ascend."""
        whole = rows[-1] - rows[0] == len(rows) - 1
        own = (self._columns[place] for place in columns)
        pieces = (one.slice(rows[0], len(rows)) if whole else one.take(rows) for one in own)
        return pa.chunked_array([chunk for piece in pieces for chunk in piece.chunks])

    def _take(self, rows: Any, columns: Any) -> list[str]:
        rows, columns = np.broadcast_arrays(rows, columns)
        if len(rows) <= _WIDEST:
            pairs = zip(rows.tolist(), columns.tolist(), strict=True)
            return [self._columns[place][row].as_py() for row, place in pairs]
        cells = np.empty(len(rows), object)
        for place in np.unique(columns):
            own = columns == place
            cells[own] = self._columns[place].take(rows[own]).to_numpy()
        return cells.tolist()

    def _numeral(self, rows: Ints, columns: Ints) -> Bools:
        """Of the first column alone, with which nearly every row begins."""
        first: Bools = np.concatenate([numerals(chunk) for chunk in self._columns[0].chunks])
        return first[rows] & (columns == 0)

    def grid(self) -> Grid:
        return Grid(self._filled, self._take, self._numeral)
