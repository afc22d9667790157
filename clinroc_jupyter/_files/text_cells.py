"""The cells of a text table, held by Arrow, which parses them and converts numbers in bulk."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from clinroc_jupyter._columns.cells import LONGEST_CELL, SPACES
from clinroc_jupyter._files.grid import MOST_CELLS, Grid, check_size, long_cell
from clinroc_jupyter._stats.results import Bools, Floats, Ints

_END = "\0"  # the cell that ends a row; decoded text never has it
_NO_DELIMITER = "\x1f"
_QUOTED = re.compile(rb'(?m)^ *("[^"]*(?:""[^"]*)*")')
_WHOLE = r"[+-]?(?:0|[1-9][0-9]{0,14})"
# Under each Source.decimal, the cells that mean one thing only.
_PLAIN = {
    ".": rf"^{_WHOLE}(?:\.[0-9]+)?(?:[eE][+-]?[0-9][0-9]?)?$",
    ",": rf"^{_WHOLE}(?:,[0-9]+)?(?:[eE][+-]?[0-9][0-9]?)?$",
    "?": rf"^{_WHOLE}$",
}
_SHORTEST_CODE = 1e15
_SPACE_STARTS = {space.encode()[:1] for space in SPACES if space > " "}


def parsed(data: bytes, delimiter: str) -> "TextCells":
    """Arrow wants rows of one length, so it is given a table of one column: a cell on each line."""
    between = delimiter.encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data if data.endswith(b"\n") else data + b"\n"
    if len(data) > MOST_CELLS:
        check_size(data.count(between) + data.count(b"\n"))
    data = data.replace(b"\n", b"\n\0\n").replace(between, b"\n").replace(b"\x1f", b" ")
    quotes = b'"' in data
    if quotes and b' "' in data:  # Arrow knows a quotation mark only at the very start of a cell
        data = _QUOTED.sub(rb"\1", data)
    table = csv.read_csv(
        pa.py_buffer(data),
        csv.ReadOptions(column_names=["cell"], block_size=len(data) + 1, use_threads=False),
        csv.ParseOptions(
            delimiter=_NO_DELIMITER, newlines_in_values=True, ignore_empty_lines=delimiter == " "
        ),
        csv.ConvertOptions(column_types={"cell": pa.large_string()}, check_utf8=False),
    )
    cells = table.column(0)
    cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    ends = pc.equal(cells, _END).to_numpy(zero_copy_only=False)
    if quotes and len(cells) < data.count(b"\n"):  # a quoted cell has a delimiter or a line break
        for old, new in (("\n\0\n", _END), ("\n", delimiter), (_END, "\n")):
            cells = pc.replace_substring(cells, old, new)
    if not ends[-1]:  # a quotation mark was never closed
        cells, ends = pa.concat_arrays([cells, pa.array([""], cells.type)]), np.append(ends, True)
    return TextCells(cells, ends)


def listed(rows: Iterable[list[str]]) -> "TextCells":
    """The same from rows that are already split."""
    cells: list[str | None] = []
    for row in rows:
        cells += [*row, None]
        check_size(len(cells))
    array = pa.array(cells or [None], pa.large_string())
    return TextCells(array.fill_null(""), array.is_null().to_numpy(zero_copy_only=False))


class TextCells:
    """All the cells, row after row. After each row comes a cell that ``ends`` marks."""

    def __init__(self, cells: pa.Array, ends: Bools) -> None:
        self._untrimmed, self._ends = cells, ends
        last = np.flatnonzero(ends)
        self.starts = np.append(0, last[:-1] + 1)
        self.sizes = last - self.starts

    def head(self, rows: int) -> list[list[str]]:
        """The first rows as they were written."""
        spans = zip(self.starts[:rows].tolist(), self.sizes[:rows].tolist(), strict=True)
        return [self._untrimmed.slice(start, size).to_pylist() for start, size in spans]

    @cached_property
    def _bytes(self) -> tuple[Any, Ints]:
        """The letters of the trimmed cells, and where each cell's begin."""
        return _buffers(self.cells)

    @cached_property
    def cells(self) -> pa.Array:
        return trimmed(self._untrimmed)

    def row_of(self, cell: int) -> int:
        return int(np.searchsorted(self.starts, cell, side="right")) - 1

    def places(self, rows: Any, columns: Any) -> Ints:
        """A cell beyond the end of its row is at the place of that end."""
        return self.starts[rows] + np.minimum(columns, self.sizes[rows])

    def at(self, places: Ints) -> pa.Array:
        texts, beyond = self.cells.take(places), self._ends[places]
        return pc.if_else(beyond, "", texts) if beyond.any() else texts

    def take(self, rows: Any, columns: Any) -> list[str]:
        return self.at(self.places(rows, columns)).to_numpy(zero_copy_only=False).tolist()

    def broken(self) -> Ints:
        """The places of the cells that have a line break."""
        letters, offsets = self._bytes
        places = np.unique(offsets.searchsorted(np.flatnonzero(letters == ord("\n")), "right")) - 1
        return places[~self._ends[places]]

    @cached_property
    def _numeral(self) -> Bools:
        """Which cells end in a digit."""
        return numerals(self.cells)

    def texts(self, rows: Ints, columns: list[int]) -> pa.ChunkedArray:
        """Column after column."""
        return pa.chunked_array([self.at(self.places(rows, np.array(columns)[:, None]).ravel())])

    def grid(self) -> Grid:
        width = int(self.sizes.max(initial=0))
        check_size(len(self.sizes) * width)
        lengths = np.diff(self._bytes[1])
        if lengths.max() > LONGEST_CELL:
            lengths = pc.utf8_length(self.cells).to_numpy()
            if lengths.max() > LONGEST_CELL:
                raise long_cell(self.row_of(int(lengths.argmax())) + 1)
        filled = np.arange(width) < self.sizes[:, None]
        filled[filled.copy()] = (lengths > 0)[~self._ends]
        return Grid(filled, self.take, lambda *at: self._numeral[self.places(*at)])


def trimmed(cells: pa.Array) -> pa.Array:
    """Most files need none of that, which their distinct outer letters show."""
    letters, offsets = _buffers(cells)
    if letters.min() > ord(" ") and not any(map(letters.tobytes().__contains__, _SPACE_STARTS)):
        return cells
    outer = (letters.take(at, mode="clip") for at in (offsets[:-1], offsets[1:] - 1))
    doubtful = np.logical_or(*((byte - ord("!")) > ord("~") - ord("!") for byte in outer))
    suspects = (cells if doubtful[1:].all() else cells.filter(doubtful)).unique()
    return cells if pc.utf8_trim(suspects, SPACES).equals(suspects) else pc.utf8_trim(cells, SPACES)


def lengths_of(cells: pa.Array) -> Ints:
    """In bytes."""
    return np.diff(_buffers(cells)[1])


def numerals(cells: pa.Array) -> Bools:
    """Which cells end in a digit."""
    letters, offsets = _buffers(cells)
    return _digit(letters.take(offsets[1:] - 1, mode="clip")) & (offsets[1:] > offsets[:-1])


def plain_numbers(cells: pa.Array, decimal: str) -> Floats:
    """The value of each cell that is a plain number, and NaN for the others."""
    numeral = numerals(cells)
    texts = cells if numeral.all() else cells.filter(numeral)
    found = _with_points(texts) if decimal in ("", ".") else None
    if found is None:
        plain = pc.match_substring_regex(texts, _PLAIN[decimal or "."])
        found = pc.replace_substring(texts.filter(plain), ",", ".").cast(pa.float64()).to_numpy()
        numeral[numeral] = plain.to_numpy(zero_copy_only=False)
    if len(found) == len(cells):
        return found
    values = np.full(len(cells), np.nan)
    values[numeral] = found
    return values


def _buffers(cells: pa.Array) -> tuple[Any, Ints]:
    _, offsets, letters = cells.buffers()
    width: Any = np.int64 if pa.types.is_large_string(cells.type) else np.int32
    starts = np.frombuffer(offsets, width)[cells.offset : cells.offset + len(cells) + 1]
    return np.frombuffer(letters if starts[-1] else b" ", np.uint8)[: starts[-1] or 1], starts


def _digit(letters: Any) -> Bools:
    return (letters - ord("0")) < 10


def _with_points(texts: pa.Array) -> Floats | None:
    """None unless all are numbers, and none could be a code such as 007 or an identity number."""
    try:
        values = texts.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    letters, offsets = _buffers(texts)
    padded = (letters[:-1] == ord("0")) & _digit(letters[1:])
    long = offsets[1:] - offsets[:-1] > 1
    padded = padded.take(offsets[:-1], mode="clip") & long if long.any() else long
    largest = max(values.max(initial=0), -values.min(initial=0))
    return None if padded.any() or largest >= _SHORTEST_CODE else values
