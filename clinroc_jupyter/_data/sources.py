"""The tables that were stacked, and what ``recode`` may say of one of them alone."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.cells import cells_of, is_no_number
from clinroc_jupyter._columns.doubts import codes_for_missing
from clinroc_jupyter._columns.names import find, fold
from clinroc_jupyter._columns.source import Part, source_of
from clinroc_jupyter._columns.units import reported
from clinroc_jupyter._columns.values import settle
from clinroc_jupyter._columns.written import rewritten, written
from clinroc_jupyter._data.data import EVERY_COLUMN, Data
from clinroc_jupyter._stats.results import Ints
from clinroc_jupyter.errors import RocError

# In place of a value: "column in B: Gender", "values in B: * 18" and "numbering: by source".
COLUMN, VALUES, OWN_NUMBERING = "column", "values", ("numbering", "by source")

_AMOUNT = r"([0-9]{1,12}(?:\.[0-9]{1,12})?)"
_CONVERSION = re.compile(rf"([*×x/÷]) ?{_AMOUNT}(?: ?([-+]) ?{_AMOUNT})?")


@dataclass(frozen=True, eq=False)
class Sources:
    """``column`` names each row's part. A single table has no parts."""

    parts: Sequence[Part] = ()
    column: str = ""
    # The position of a part and a column, for each that ``recode`` gave it or converted.
    borrowed: dict[tuple[int, str], str] = field(default_factory=dict)
    converted: set[tuple[int, str]] = field(default_factory=set)

    @staticmethod
    def of(frame: pd.DataFrame) -> "Sources":
        source = source_of(frame)
        return (
            Sources(source.parts, source.part_column) if source.length == len(frame) else Sources()
        )

    @property
    def origin(self) -> Ints:
        """For each row given, the position of its part."""
        return np.repeat(np.arange(len(self.parts)), [part.length for part in self.parts])

    def aimed(self, old: object) -> tuple[str, int] | None:
        """``M in B`` as ``M`` and the position of the part B."""
        text = str(old)
        for word in re.finditer(r"\sin\s", text) if self.parts else ():
            for position, part in enumerate(self.parts):
                if fold(part.label) == fold(text[word.end() :]):
                    return text[: word.start()].strip(), position
        return None

    def split(self, changes: Mapping[Any, Any]) -> Iterator[tuple[int, dict[str, Any]]]:
        """The changes that are for one part, by its position."""
        by_part: dict[int, dict[str, Any]] = {}
        for old, new in changes.items():
            if aim := self.aimed(old):
                by_part.setdefault(aim[1], {})[aim[0]] = new
        yield from by_part.items()

    def borrow(self, frame: pd.DataFrame, key: Hashable, position: int, other: object) -> pd.Series:
        """The column, in which this part has what it calls ``other``."""
        part = self.parts[position]
        own = [name for name in frame.columns if str(name) not in part.lacking]
        lent = find(other, own, "column")
        self.borrowed[position, str(key)] = str(lent)
        return self.with_cells(frame[key], position, frame[lent].iloc[part.rows])

    def convert(self, column: pd.Series, position: int, typed: object, data: Data) -> pd.Series:
        """The column, with this part's numbers in another unit. Limits stay limits."""
        name, rule = str(column.name), _CONVERSION.fullmatch(fold(typed).replace("−", "-"))
        if not rule or not float(rule[2]):
            raise RocError("not_a_conversion", option="recode", text=str(typed))
        factor = 1 / float(rule[2]) if rule[1] in "/÷" else float(rule[2])
        offset = float(f"{rule[3]}{rule[4]}") if rule[3] else 0.0
        cells = cells_of(column.iloc[self.parts[position].rows], name)
        reports = [None if is_no_number(cell) else reported(cell) for cell in cells.distinct]
        read = [r.number if r else written(c) for c, r in zip(cells.distinct, reports, strict=True)]
        values = settle(cells, read, name, source_of(column).decimal)
        # A code for "not known" is in no unit, and must stay what ``unknown`` lists.
        doubts = codes_for_missing(np.append(values, np.nan)[cells.codes], name)
        codes = _unknown_numbers(data, name)
        if fold(name) not in map(fold, data.confirmed or ()):
            codes += [float(str(doubt.values["value"])) for doubt in doubts]
        values = np.where(np.isin(values, codes), values, values * factor + offset)
        new = [
            rewritten(number, value) if number else cell
            for cell, number, value in zip(cells.distinct, read, values, strict=True)
        ]
        self.converted.add((position, name))
        return self.with_cells(column, position, np.array([*new, np.nan], object)[cells.codes])

    def numbered_apart(self, column: pd.Series) -> pd.Series:
        """Identifiers that are equal only within a part."""
        cells = cells_of(column, str(column.name))
        texts = [None if is_no_number(c) else str(c).removesuffix(".0") for c in cells.distinct]
        own = pd.Series(np.array([*texts, None], object)[cells.codes], column.index, dtype=object)
        return (own + [f"-{position + 1}" for position in self.origin]).rename(column.name)

    def with_cells(self, column: pd.Series, position: int, cells: Any) -> pd.Series:
        values = column.to_numpy(dtype=object, copy=True)
        values[self.parts[position].rows] = np.asarray(cells, dtype=object)
        changed = pd.Series(values, column.index, name=column.name).infer_objects()
        changed.attrs = column.attrs
        return changed


def _unknown_numbers(data: Data, name: str) -> list[float]:
    lists = (
        data.unknown if isinstance(data.unknown, Mapping) else {EVERY_COLUMN: data.unknown or ()}
    )
    own = (values for key, values in lists.items() if fold(key) in (EVERY_COLUMN, fold(name)))
    return [number.point for values in own for number in map(written, values) if number]
