"""A file's cells by row and column, whatever its format."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinroc_jupyter._columns.cells import LONGEST_CELL, is_no_number
from clinroc_jupyter._columns.units import reported
from clinroc_jupyter._columns.written import written
from clinroc_jupyter._stats.results import Bools
from clinroc_jupyter.errors import RocError

MOST_CELLS = 200_000_000

Row = list[Any]


@dataclass(frozen=True)
class Grid:
    """``take(rows, columns)`` pairs two arrays of positions, as NumPy's indexing does.

    It gives trimmed cells, and "" for an empty one. A spreadsheet calls row 0 row 1.
    ``numeral`` says at once of which cells it is known that they end in a digit.
    """

    filled: Bools
    take: Callable[[Any, Any], Row]
    numeral: Callable[[Any, Any], Bools] = lambda rows, _: np.zeros(len(rows), bool)

    def rows(self, positions: Iterable[int]) -> list[Row]:
        columns = np.arange(self.filled.shape[1])
        return [self.take(position, columns) for position in positions]


def entries(row: Row) -> Row:
    return [cell for cell in row if cell != ""]


def is_amount(cell: object) -> bool:
    return bool(written(cell) or ((report := reported(cell)) and report.measured))


def is_word(cell: object) -> bool:
    return isinstance(cell, str) and not is_no_number(cell) and not is_amount(cell)


def all_words(row: Row) -> bool:
    return all(map(is_word, entries(row)))


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise RocError("too_many_cells", most=MOST_CELLS)


def long_cell(row: int) -> RocError:
    return RocError("long_cell", row=row, most=LONGEST_CELL)
