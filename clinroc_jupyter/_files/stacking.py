"""Several files, sheets or data frames as one table, each below the last, matched by name."""

import os
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.cells import cells_of, is_no_number
from clinroc_jupyter._columns.names import SOURCE_NAMES, fold
from clinroc_jupyter._columns.source import Part, Source, source_of
from clinroc_jupyter._columns.values import settle
from clinroc_jupyter._columns.written import rewritten, written
from clinroc_jupyter._files.reading import is_unicode, read_table, sheet_names, tidy
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

MOST_SOURCES = 100


@dataclass(frozen=True)
class _Read:
    """``names`` are what it could be called, the best first; ``place`` is where it is."""

    names: tuple[str, ...]
    place: str
    frame: pd.DataFrame
    file: str = ""


def is_several(source: object, sheet: object = None) -> bool:
    return isinstance(source, list | tuple | Mapping) or isinstance(sheet, list | tuple)


def read_sources(source: Any, sheet: Any = None, encoding: str | None = None) -> pd.DataFrame:
    """A frame of our own, whose columns may be replaced."""
    if is_several(source, sheet):
        return _stacked(list(_each(source, sheet, encoding)))
    if not isinstance(source, pd.DataFrame):
        return read_table(source, sheet=sheet, encoding=encoding)
    if not len(source):
        raise RocError("empty_table")
    return tidy(source)


def with_sheets(source: Any, sheet: Any) -> list[tuple[str | None, Any, Any]]:
    """Each table's given name, its frame or path, and its sheet. Sheets are for the workbooks."""
    named: list[tuple[str | None, Any]]
    if isinstance(source, Mapping):
        named = [(str(name).strip(), one) for name, one in source.items()]
    else:
        named = [(None, one) for one in (source if is_several(source) else [source])]
    sheets = list(sheet) if isinstance(sheet, list | tuple) else [sheet]
    if max(len(named), len(sheets)) > MOST_SOURCES:
        raise RocError("too_many_sources", most=MOST_SOURCES)
    if sheet is None:
        return [(name, one, None) for name, one in named]
    books = [not isinstance(one, pd.DataFrame) and bool(sheet_names(one)) for _, one in named]
    if not any(books):
        raise RocError("no_sheets", option="sheet")
    if sum(books) == 1 and len(sheets) > 1:
        return [
            (None if book else name, one, each)
            for (name, one), book in zip(named, books, strict=True)
            for each in (sheets if book else [None])
        ]
    if len(sheets) not in (1, sum(books)):
        raise RocError("sheets_for_files", option="sheet", sheets=len(sheets), files=sum(books))
    turns = iter(sheets * sum(books))
    return [(*one, next(turns) if book else None) for one, book in zip(named, books, strict=True)]


def _each(source: Any, sheet: Any, encoding: str | None) -> Iterator[_Read]:
    tables = with_sheets(source, sheet)
    paths = Counter(os.fspath(one) for _, one, _ in tables if not isinstance(one, pd.DataFrame))
    for number, (name, one, title) in enumerate(tables, 1):
        if isinstance(one, pd.DataFrame):
            yield _Read((name or str(number),), name or str(number), read_sources(one))
            continue
        frame = read_table(one, sheet=title, encoding=encoding and _unless_unicode(one, encoding))
        file = PureWindowsPath(os.fspath(one).strip("\"' "))
        names, place = [file.stem, file.name], file.name
        if title is not None:
            title = source_of(frame).sheet
            place = f"{file.name} [{title}]"
            alone = paths[os.fspath(one)] == 1 and is_several(source)
            names = [*names, title] if alone else [title, f"{file.stem} {title}"]
        yield _Read((name,) if name else tuple(names), place, frame, file.name)


def _unless_unicode(path: Any, encoding: str) -> str | None:
    """One encoding is stated for all the files, and is meant for those that leave a doubt."""
    return None if is_unicode(path) else encoding


def _labels(tables: Sequence[_Read]) -> list[str]:
    """Each one's first name that no other has. Folders may name people, so a number serves."""
    taken = Counter(name for table in tables for name in set(map(fold, table.names)))
    return [
        next((n for n in table.names if taken[fold(n)] == 1), f"{table.names[0]}_{number}")
        for number, table in enumerate(tables, 1)
    ]


def _header_key(name: object) -> str:
    return fold(name).replace(" ", "")


def _renamings(tables: Sequence[_Read]) -> list[dict[Hashable, Hashable]]:
    """A name takes its first spelling, unless some table has two that differ only so."""
    counts = [Counter(map(_header_key, table.frame.columns)) for table in tables]
    exact = {key for count in counts for key, times in count.items() if times > 1}
    first: dict[str, Hashable] = {}
    return [
        {
            name: name if (key := _header_key(name)) in exact else first.setdefault(key, name)
            for name in table.frame.columns
        }
        for table in tables
    ]


def _stacked(tables: Sequence[_Read]) -> pd.DataFrame:
    labels, renamings = _labels(tables), _renamings(tables)
    sources = [source_of(table.frame) for table in tables]
    decimals = {source.decimal for source in sources}
    frames = [
        table.frame.rename(columns=renaming).reset_index(drop=True)
        for table, renaming in zip(tables, renamings, strict=True)
    ]
    _check_tables(tables, frames)
    columns = list(dict.fromkeys(name for frame in frames for name in frame.columns))
    parts: list[Part] = []
    steps: list[list[int]] = []
    marks: dict[str, dict[str, list[int]]] = {}
    facts: dict[str, list[dict[str, Any]]] = {}
    findings: list[Sequence[Any]] = []
    start = 0
    for label, table, frame, source, renaming in zip(
        labels, tables, frames, sources, renamings, strict=True
    ):
        as_read = source.length == len(frame) and table.frame.index.equals(frame.index)
        own_steps = source.steps if as_read and source.steps else [[0, 1]]
        steps += [[start + position, row] for position, row in own_steps]
        units = {}
        for old, name in renaming.items():
            for mark, rows in source.marks.get(str(old), {}).items() if as_read else ():
                marks.setdefault(str(name), {}).setdefault(mark, []).extend(start + r for r in rows)
            known = dict(source.facts.get(str(old), {}))
            facts.setdefault(str(name), []).append(known)
            _on_first_scale(frame, name, known, facts[str(name)][0])
            if known.get("unit"):
                units[str(name)] = known["unit"]
            if len(decimals) > 1 or decimals == {""}:
                frame[name] = _settled(frame[name], source.decimal)
        lacking = [str(name) for name in columns if name not in frame]
        unnamed = label.isdigit() or PureWindowsPath(table.file).stem == table.names[0]
        parts.append(Part(label, table.place, start, len(frame), lacking, units, unnamed))
        findings += [(code, values, table.place) for code, values, *_ in source.findings]
        start += len(frame)
    stack = pd.DataFrame({name: _joined(frames, name) for name in columns})
    own = set(map(str.casefold, map(str, columns)))
    name = next(n for n in (*SOURCE_NAMES, *(f"source_{k}" for k in range(2, 999))) if n not in own)
    if name != SOURCE_NAMES[0]:
        findings.append(("source_renamed", {"name": name}))
    stack[name] = pd.Categorical(np.repeat(labels, list(map(len, frames))), labels)
    shared = {column: _shared_facts(each) for column, each in facts.items() if any(each)}
    decimal = decimals.pop() if len(decimals) == 1 else "?"
    return Source(
        start, steps, decimal, marks, shared, findings, parts=parts, part_column=name
    ).attach(stack)


def _check_tables(tables: Sequence[_Read], frames: Sequence[pd.DataFrame]) -> None:
    for later, frame in enumerate(frames):
        for earlier in range(later):
            if frame.equals(frames[earlier]):
                places = {"first": tables[earlier].place, "second": tables[later].place}
                raise RocError("source_twice", **places)
        others = {name for other in frames if other is not frame for name in other.columns}
        if others and others.isdisjoint(frame.columns):
            place = Phrase("list.quoted", text=tables[later].place)
            raise RocError("no_shared_columns", place=place)


def _joined(frames: Sequence[pd.DataFrame], name: Hashable) -> pd.Series:
    """A table in which the column is absent or empty has no say in its type."""
    starts = np.cumsum([0, *map(len, frames)])
    pieces = [
        frame[name].set_axis(pd.RangeIndex(start, start + len(frame)))
        for frame, start in zip(frames, starts, strict=False)
        if name in frame and frame[name].notna().any()
    ]
    kinds = {piece.dtype.kind for piece in pieces}
    if "b" in kinds and kinds & set("iuf"):
        pieces = [piece.astype(float) if piece.dtype.kind == "b" else piece for piece in pieces]
    column = pd.concat(pieces) if pieces else pd.Series(dtype=float)
    return column.reindex(pd.RangeIndex(starts[-1]))


def _on_first_scale(
    frame: pd.DataFrame, name: Hashable, facts: dict[str, Any], first: Mapping[str, Any]
) -> None:
    """55% is 55 from a text file, and 0.55 from Excel."""
    own, wanted = facts.get("percent_unit"), first.get("percent_unit")
    if own and wanted and own != wanted and frame[name].dtype.kind in "iuf":
        frame[name] = (frame[name] * (wanted / own)).round(12)
        facts.update(percent_unit=wanted, span=[float(frame[name].min()), float(frame[name].max())])


def _shared_facts(each: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """What no table contradicts. Percentages must be that in all of them."""
    shared: dict[str, Any] = {}
    for key in ("unit", "codes"):
        stated = [facts[key] for facts in each if facts.get(key)]
        if stated and all(one == stated[0] for one in stated):
            shared[key] = stated[0]
    if len(units := {facts.get("percent_unit") for facts in each}) == 1 and None not in units:
        ends = [end for facts in each for end in facts["span"]]
        unsigned = sum(facts.get("unsigned", 0) for facts in each)
        shared |= {
            "percent_unit": units.pop(),
            "span": [min(ends), max(ends)],
            "unsigned": unsigned,
        }
    return shared | {"percent_formats": any(facts.get("percent_formats") for facts in each)}


def _settled(column: pd.Series, decimal: str) -> pd.Series:
    """Numbers that are still text, as beside <0,5, under their own file's decimal mark."""
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    with suppress(RocError):  # which is raised again if the column is analysed
        cells = cells_of(column, str(column.name))
        if not any(written(cell) for cell in cells.distinct[:100] if not is_no_number(cell)):
            return column
        read = [written(cell) for cell in cells.distinct]
        values = settle(cells, read, str(column.name), decimal)
        plain = [
            rewritten(number, value) if number and (number.decimal or number.two_ways) else cell
            for cell, number, value in zip(cells.distinct, read, values, strict=True)
        ]
        return pd.Series(np.array([*plain, np.nan], dtype=object)[cells.codes], column.index)
    return column
