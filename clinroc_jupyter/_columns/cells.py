"""A column as its distinct cells, and the marks that stand for a missing value."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.precision import doubles, shortest
from clinroc_jupyter._columns.source import MOST_QUOTED, empty_cells, quote
from clinroc_jupyter._stats.results import Ints
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

# Excel's own limit, so no spreadsheet is refused for it.
LONGEST_CELL = 32_767

# Folded. "ND" and 未检出 are absent on purpose: "not detected" is a result.
_MISSING = frozenset(
    [
        *["", "/", "\\", ".", "?", "na", "n/a", "n.a.", "n.a", "nan", "nat", "<na>", "null", "\\n"],
        *["#n/a", "#na", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"],
        *["missing", "unknown", "not done", "not tested", "not measured", "not available"],
        *["未测", "未查", "未做", "未检", "未检测", "未检查", "未测定", "未记录", "未填"],
        *["缺", "缺失", "缺失值", "缺测", "不详", "未知", "无数据", "空"],
        *["未測", "未檢", "未檢測", "不詳"],
    ]
)
# Missing among numbers, but a real answer among labels and grades.
_NOTHING = frozenset(["-", "--", "---", "–", "—", "——", "−", "none", "无", "無"])

# Every Unicode space, and the invisible characters that come along with pasted text.
SPACES = (
    " \t\n\r\v\f\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\u2060\ufeff"
    + "".join(map(chr, [*range(0x2000, 0x2010), *range(0x202A, 0x202F)]))
)


def is_missing(cell: object) -> bool:
    """Whether a cell is a mark for missing in any kind of column."""
    return isinstance(cell, str) and fold(cell) in _MISSING


def is_no_number(cell: object) -> bool:
    """Whether a cell is a mark for missing in a column of numbers."""
    return isinstance(cell, str) and ((text := fold(cell)) in _MISSING or text in _NOTHING)


@dataclass(frozen=True)
class Cells:
    """Row i of ``column`` holds ``distinct[codes[i]]``, trimmed; the code of a NaN is -1."""

    column: pd.Series
    codes: Ints
    distinct: list[Any]

    def where(self, test: Callable[[Any], bool]) -> list[int]:
        return [code for code, cell in enumerate(self.distinct) if test(cell)]

    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.distinct) + 1)[1:]

    def rows(self, codes: list[int]) -> Ints:
        return np.flatnonzero(np.isin(self.codes, codes))

    def quote(self, codes: list[int], most: int = MOST_QUOTED) -> Phrase:
        return quote(self.column, self.rows(codes), most)

    def gaps(self, codes: list[int]) -> dict[str, Ints]:
        """The rows of the NaNs and of these cells, by the mark as written."""
        marks: dict[str, list[int]] = {"": [-1]}
        for code in codes:
            marks.setdefault(self.distinct[code], []).append(code)
        by_mark = empty_cells(self.column, self.rows(marks.pop("")))
        for mark, same in marks.items():
            by_mark[mark] = np.union1d(self.rows(same), by_mark.get(mark, self.codes[:0]))
        return by_mark


def cells_of(column: pd.Series, name: str) -> Cells:
    """The cells that occur: in the order of a Categorical, otherwise as they first appear."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        used = column.array.remove_unused_categories()
        codes, distinct = used.codes, _listed(used.categories)
    elif column.dtype == object:
        codes, distinct = _factorize_objects(column, name)
    else:
        try:
            codes, uniques = pd.factorize(column)
        except (TypeError, NotImplementedError):
            raise RocError("lists_in_cells", name=name) from None
        distinct = _listed(uniques)
    trimmed = [cell.strip(SPACES) if isinstance(cell, str) else cell for cell in distinct]
    cells = Cells(column, codes.astype(np.int64, copy=False), trimmed)
    if long := cells.where(lambda cell: isinstance(cell, str) and len(cell) > LONGEST_CELL):
        raise RocError("long_value", name=name, most=LONGEST_CELL, cells=cells.quote(long))
    return cells


def _listed(distinct: pd.Index) -> list[Any]:
    return (doubles(pd.Series(distinct)) if distinct.dtype.kind == "f" else distinct).tolist()


def plain_cell(cell: Any) -> Any:
    """A NumPy scalar as the Python value that it is printed as."""
    if isinstance(cell, np.float32 | np.float16):
        return shortest(np.array([cell])).item()
    return cell.item() if isinstance(cell, np.bool_ | np.integer | np.floating | np.str_) else cell


def _factorize_objects(column: pd.Series, name: str) -> tuple[Ints, list[Any]]:
    # pandas compares Python strings only as far as their first NUL, so a dict does this.
    present = column.notna().to_numpy()
    seen: dict[Any, int] = {}
    codes = np.full(len(column), -1, dtype=np.int64)
    try:
        codes[present] = [seen.setdefault(cell, len(seen)) for cell in column.to_numpy()[present]]
    except TypeError:
        raise RocError("lists_in_cells", name=name) from None
    return codes, list(map(plain_cell, seen))
