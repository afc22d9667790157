"""Values that mean "not known": they become missing, and are counted as they were written."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.cells import cells_of, is_no_number
from clinroc_jupyter._columns.doubts import Doubt
from clinroc_jupyter._columns.labels import label_key, plain_label
from clinroc_jupyter._columns.precision import doubles
from clinroc_jupyter._columns.source import facts_of
from clinroc_jupyter._data.codes import by_column
from clinroc_jupyter._data.data import EVERY_COLUMN
from clinroc_jupyter._data.dates import cell_date
from clinroc_jupyter._stats.results import Ints
from clinroc_jupyter._syntax import answers as answer
from clinroc_jupyter._text.words import Finding, quoted, some
from clinroc_jupyter.errors import RocError

Marks = dict[str, Ints]

_NEAR = 0.2  # of their range


@dataclass(frozen=True)
class Blanked:
    """``marks`` has the rows that were made missing, by column and by the mark as written."""

    marks: dict[str, Marks] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


def blank(frame: pd.DataFrame, unknown: Any, confirmed: Collection[str] = ()) -> Blanked:
    """Make the unknown values of a frame of our own missing."""
    blanked = Blanked()
    if not unknown:
        return blanked
    lists = dict(unknown) if isinstance(unknown, Mapping) else {}
    if not lists:
        general = _Unknown(unknown)
    else:
        general = _Unknown([] if EVERY_COLUMN in frame else lists.pop(EVERY_COLUMN, []))
    named = {key: _Unknown(v) for key, v in by_column(lists, frame.columns, "unknown").items()}
    steps = [*named.items(), *((key, general) for key in frame if general.values)]
    hits = Counter(mark for key in frame if general.values for mark in general.marks(frame[key]))
    for key, values in steps:
        name, marks = str(key), values.marks(frame[key])
        # 99 may be a code in one column and a real age in the next.
        for mark in _plausible(frame[key], marks) if values is general else ():
            if hits[mark] > 1 and name in confirmed:
                del marks[mark]
            elif hits[mark] > 1:
                answers = answer.unknown(name, [mark]), answer.confirmed(name, "measured")
                about = {"value": mark}
                doubt = Doubt("unknown_here_too", name, marks[mark], answers, about, gaps=True)
                blanked.doubts.append(doubt)
        if marks:
            frame[key] = _without(frame[key], marks)
            blanked.marks[name] = blanked.marks.get(name, {}) | marks
    if absent := [value for values in (*named.values(), general) for value in values.absent()]:
        blanked.findings.append(Finding("unknown_not_found", {"values": some(quoted(absent))}))
    return blanked


def _plausible(column: pd.Series, marks: Marks) -> list[str]:
    """The marks that lie among the column's other numbers, or near them."""
    if not marks or column.dtype.kind not in "iuf":
        return []
    others = _without(column, marks).dropna()
    margin = _NEAR * (others.max() - others.min())
    low, high = (others.min() - margin, others.max() + margin) if len(others) else (0, -1)
    low = max(low, 0) if len(others) and others.min() >= 0 else low
    return [mark for mark in marks if low <= float(mark) <= high]


class _Unknown:
    """Some values that mean "not known". ``seen`` collects those that have been met."""

    def __init__(self, values: Sequence[Any]) -> None:
        self.values = values
        self.seen: set[object] = set()
        self._keys = set(map(label_key, values))
        self._numbers = [key for key in self._keys if isinstance(key, int | float)]
        dated = ((cell_date(value), label_key(value)) for value in values)
        self._dates = {day.day_first: key for day, key in dated if day and len(day.readings) == 1}

    def marks(self, column: pd.Series) -> Marks:
        """The positions of these values in a column, by the mark as it is written there."""
        by_mark: Marks = {}
        if column.dtype.kind in "iuf":
            values = doubles(column) if self._numbers else np.empty(0)
            for number in self._numbers:
                if len(rows := np.flatnonzero(values == number)):
                    self.seen.add(number)
                    by_mark[str(number)] = rows
            return by_mark
        try:
            cells = cells_of(column, str(column.name))
        except RocError:
            return by_mark  # not a column of single values; it is refused if it is analysed
        codes = {label: label_key(code) for code, label in facts_of(column).codes}
        for code, cell in enumerate(cells.distinct):
            day = cell_date(cell) if self._dates else None
            keys = {label_key(cell), codes.get(cell), day and self._dates.get(day.day_first)}
            if keys := keys & self._keys:
                self.seen |= keys
                mark = str(plain_label(cell)).removesuffix(" 00:00:00")
                by_mark[mark] = np.union1d(cells.rows([code]), by_mark.get(mark, cells.codes[:0]))
        return by_mark

    def absent(self) -> list[Any]:
        """Those met nowhere. The usual marks are missing already, so they cannot be met."""
        return [v for v in self.values if label_key(v) not in self.seen and not is_no_number(v)]


def _without(column: pd.Series, marks: Marks) -> pd.Series:
    """A copy of the column with these rows missing."""
    gone = np.zeros(len(column), bool)
    gone[np.concatenate(list(marks.values()))] = True
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_categories(column[gone].unique().tolist())
    # As floats, long identifiers would lose digits.
    return (column.convert_dtypes() if column.dtype.kind in "iub" else column).mask(gone)
