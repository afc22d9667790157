"""What a file said that its data frame cannot hold, and how a message points at a cell."""

import bisect
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.identifiers import identifier
from clinroc_jupyter._columns.people import is_contact
from clinroc_jupyter._stats.results import Bools, Ints
from clinroc_jupyter._text.words import Finding, Phrase, some

_KEY = "clinroc_source"
MOST_QUOTED = 6
_LONGEST_QUOTED = 40
_LEAST_RECORD_NUMBER = 1000


@dataclass(frozen=True)
class Facts:
    """What a file said about one column."""

    # What 1% is among its values, and their range, by which to tell that they are still as read.
    percent_unit: float | None = None
    span: Sequence[float] = ()
    # How many of them had no percent sign.
    unsigned: int = 0
    # Whether some cells were numbers that Excel showed as percentages, and are now such text.
    percent_formats: bool = False
    unit: str = ""
    # The (code, label) pairs of SPSS or Stata.
    codes: Sequence[Sequence[Any]] = ()

    def still_span(self, low: float, high: float) -> bool:
        return bool(self.span) and self.span[0] <= low and high <= self.span[1]


class Part(NamedTuple):
    """One of the tables that were stacked. ``place`` is its file and sheet, without a folder."""

    label: str
    place: str
    start: int
    length: int
    lacking: Sequence[str]
    units: Mapping[str, str]
    unnamed: bool  # its label is only that of its file, or its number

    @property
    def rows(self) -> slice:
        return slice(self.start, self.start + self.length)


@dataclass(frozen=True)
class Source:
    """It travels in ``DataFrame.attrs`` as one string, which pandas copies for nothing."""

    length: int = 0
    # (position in the frame, row of the file) wherever the two fall out of step.
    steps: Sequence[Sequence[int]] = ()
    # The decimal mark of the file's other numbers: ".", ",", "?" if in doubt, "" if none shows.
    decimal: str = ""
    # Column -> mark for missing -> positions, for the marks that became NaN.
    marks: Mapping[str, Mapping[str, Sequence[int]]] = field(default_factory=dict)
    # Column -> the fields of its Facts.
    facts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # The code and the values of each note from reading; of a stacked table, also its place.
    findings: Sequence[Sequence[Any]] = ()
    # The workbook's sheets that hold data.
    sheets: Sequence[str] = ()
    # Where ``where`` left rows out and the index does not count them: (place, row from 1) as in
    # ``steps``, and how many rows were kept.
    kept_steps: Sequence[Sequence[int]] = ()
    kept: int = 0
    # The sheet that was read.
    sheet: str = ""
    # The tables that were stacked, and the column that has their labels.
    parts: Sequence[Part] = ()
    part_column: str = ""

    def attach(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame.attrs[_KEY] = json.dumps(vars(self))
        return frame

    def row(self, position: int) -> int:
        return _stepped(self.steps, position)

    def place(self, position: int) -> str:
        return next(part.place for part in reversed(self.parts) if part.start <= position)


def _stepped(steps: Sequence[Sequence[int]], position: int) -> int:
    start, row = steps[bisect.bisect(steps, position, key=lambda step: step[0]) - 1]
    return row + position - start


def counts_rows(index: pd.Index) -> bool:
    """Whether an index is pandas's own numbering, or what is left of it, and so names nobody."""
    plain = index.dtype.kind in "iu" and index.name is None
    return plain and (not len(index) or index.min() < _LEAST_RECORD_NUMBER)


def places(rows: pd.Series | pd.DataFrame, positions: Iterable[int]) -> list[int]:
    """Counting from 1, among the rows that the user gave."""
    source = source_of(rows)
    steps = source.kept_steps if source.kept == len(rows) else [[0, 1]]
    return [_stepped(steps, int(position)) for position in positions]


def steps_of(rows: Ints) -> list[list[int]]:
    """The ``steps`` of a frame whose rows came from these rows of a file."""
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
        return [[0, int(rows[0])]]
    starts = np.flatnonzero(np.diff(rows, prepend=-1) != 1)
    return np.column_stack([starts, rows[starts]]).tolist()


def source_of(data: pd.Series | pd.DataFrame) -> Source:
    text = data.attrs.get(_KEY)
    return _parse(text) if isinstance(text, str) else Source()


def facts_of(column: pd.Series) -> Facts:
    return Facts(**source_of(column).facts.get(str(column.name), {}))


def findings_of(frame: pd.DataFrame) -> tuple[Finding, ...]:
    """The notes from reading the frame's file; none if it had no file."""
    findings = []
    for code, values, *place in source_of(frame).findings:
        listed = {key: some(v, MOST_QUOTED) for key, v in values.items() if isinstance(v, list)}
        finding = Finding(code, {**values, **listed})
        if place:
            note = Phrase(f"note.{code}", **finding.values)
            finding = Finding("in_source", {"place": place[0], "note": note})
        findings.append(finding)
    return tuple(findings)


@lru_cache(maxsize=2)
def _parse(text: str) -> Source:
    fields = json.loads(text)
    return Source(**fields | {"parts": [Part(*part) for part in fields.get("parts", ())]})


def _in_step(column: pd.Series, source: Source) -> bool:
    """Whether the index still counts the rows as read: filtering keeps that, renumbering not."""
    index = column.index
    if not source.steps or index.name is not None or index.dtype.kind != "i" or not len(index):
        return False
    renumbered = len(index) != source.length and index.equals(pd.RangeIndex(len(index)))
    return not renumbered and index.min() >= 0 and index.max() < source.length


def empty_cells(column: pd.Series, positions: Ints) -> dict[str, Ints]:
    """The positions of a column's NaNs, by the mark that the file had there."""
    by_mark = {}
    source = source_of(column)
    marks = source.marks.get(str(column.name))
    if marks and _in_step(column, source):
        for mark, rows in marks.items():
            marked = np.isin(column.index[positions], rows)
            by_mark[mark], positions = positions[marked], positions[~marked]
    return {mark: rows for mark, rows in {**by_mark, "": positions}.items() if len(rows)}


def shown(cell: object) -> str:
    """A cell's text on one short line."""
    text = " ".join(str(cell).split())
    return text if len(text) <= _LONGEST_QUOTED else f"{text[:_LONGEST_QUOTED]}…"


def row_numbers(column: pd.Series, positions: Sequence[int]) -> Phrase:
    """``rows 3 and 7``, by number alone: the cells or the index may identify a patient."""
    source = source_of(column)
    if _in_step(column, source) and source.parts:
        at = column.index[list(positions)]
        rows = [Phrase("rows.of_source", row=source.row(p), place=source.place(p)) for p in at]
        return Phrase("rows.of_sources", rows=rows)
    if _in_step(column, source):
        return Phrase("rows.of_file", rows=[source.row(column.index[p]) for p in positions])
    return Phrase("rows.from_top", rows=places(column, positions))


def quote(column: pd.Series, positions: Ints, most: int = MOST_QUOTED) -> Phrase:
    """``"溶血" in row 7 and "?!" in row 9``: rows of the file if there was one, else of the frame.

    Messages are saved with the notebook, so they quote no identifier, in a cell or in the index.
    """
    source = source_of(column)
    first = positions[:most]
    from_file = _in_step(column, source)
    if from_file:
        rows, key = [source.row(label) for label in column.index[first]], "place.in_file"
    elif counts_rows(column.index):
        rows, key = column.index[first].tolist(), "place.cells"
    else:
        rows, key = places(column, first), "place.from_top"
    kind = identifier(column, column.name)
    cells = [
        Phrase("privacy.row", row=row)
        if (kind and kind.kind != "row") or is_contact(shown(cell))
        else Phrase("place.cell", text=shown(cell), row=row)
        for cell, row in zip(column.iloc[first], rows, strict=True)
    ]
    if from_file and source.parts:
        files = map(source.place, column.index[first])
        cells = [Phrase("source.cell", cell=c, place=f) for c, f in zip(cells, files, strict=True)]
        key = "place.cells"
    place = Phrase(key, cells=cells)
    more = len(positions) - len(first)
    return Phrase("place.more", place=place, count=more) if more else place


@dataclass(frozen=True)
class RowFinding(Finding):
    rows: Ints = field(kw_only=True, repr=False, compare=False)


def counted(code: str, rows: Ints, /, **values: object) -> Finding:
    """A finding whose ``count`` is that of its rows."""
    return RowFinding(code, {**values, "count": len(rows)}, rows=rows)


def recounted(findings: Iterable[Finding], kept: Bools) -> tuple[Finding, ...]:
    """The findings with the counts of the kept rows, less those that concern none of them."""
    updated = []
    for finding in findings:
        if not isinstance(finding, RowFinding):
            updated.append(finding)
        elif count := int(np.count_nonzero(kept[finding.rows])):
            updated.append(Finding(finding.code, {**finding.values, "count": count}))
    return tuple(updated)
