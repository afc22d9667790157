"""The value of an expression in some rows of a table."""

from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.doubts import Doubt
from clinroc_jupyter._columns.labels import label_key, labels
from clinroc_jupyter._columns.source import counts_rows, places, quote, source_of, steps_of
from clinroc_jupyter._columns.values import numbers
from clinroc_jupyter._data.amounts import Amounts, applied, combined, compared, joined, picked
from clinroc_jupyter._data.dates import DAY, dates
from clinroc_jupyter._data.sheet import uncategorised
from clinroc_jupyter._data.tree import (
    Arithmetic,
    ColumnValue,
    Constant,
    FunctionCall,
    Junction,
    Node,
    Relation,
    Sameness,
    Word,
)
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._text.words import Finding
from clinroc_jupyter.errors import RocError


def needed(names: Iterable[Hashable], formulas: Mapping[str, Node]) -> list[str]:
    """The definitions behind these columns, each after those that it uses."""
    wanted = set(names)
    for name in reversed(list(formulas)):
        if name in wanted:
            wanted |= {column.key for column in formulas[name].columns()}
    return [name for name in formulas if name in wanted]


class Evaluation:
    """Cells outside ``rows`` are not read, so a fault in a row that is left out stops nothing.

    ``findings`` and ``doubts`` are about the columns that were read.
    """

    def __init__(self, frame: pd.DataFrame, rows: Bools, formulas: Mapping[str, Node]) -> None:
        self._frame, self._rows, self.formulas = frame, rows, formulas
        self._count = int(rows.sum())
        self._read: dict[tuple[Hashable, bool], Amounts] = {}
        self._derived: dict[Hashable, Amounts] = {}
        self._percent_units: dict[Hashable, float] = {}
        self.findings: list[Finding] = []
        self.doubts: list[Doubt] = []
        self._undefined, self._undecided = np.zeros((2, self._count), bool)

    def result(self, node: Node) -> Amounts:
        # In turn, as recursion through a long chain of definitions would overflow the stack.
        for name in needed((column.key for column in node.columns()), self.formulas):
            # Another name for a column is read as that column, and never needs a value.
            if name not in self._derived and not isinstance(self.formulas[name], ColumnValue):
                self._derived[name] = self._value(self.formulas[name])
        self._undefined, self._undecided = np.zeros((2, self._count), bool)
        amounts = self._value(node)
        self._undefined &= amounts.missing
        self._undecided &= amounts.missing
        return amounts

    def gaps(self, name: object) -> list[Finding]:
        """Notes on the rows of the last ``result`` that have all their values, yet no answer."""
        counts = {"undefined_values": self._undefined, "undecided_at_limit": self._undecided}
        return [
            Finding(code, {"name": name, "count": int(rows.sum())})
            for code, rows in counts.items()
            if rows.any()
        ]

    def truth(self, node: Node) -> Floats:
        return _checked_truth(node, self.result(node))

    def cells(self, column: ColumnValue) -> pd.Series:
        return rows_of(self._frame[column.key], self._rows)

    def check(self, column: ColumnValue) -> None:
        """Find the doubts about a column that is taken over as it is, under another name."""
        if column.kind == "number":
            with suppress(RocError):  # which is raised if the new name is analysed
                self.doubts += numbers(self.cells(column), str(column.key)).doubts

    def _value(self, node: Node) -> Amounts:
        match node:
            case Constant():
                return Amounts.exact(np.full(self._count, node.value, dtype=np.float64))
            case ColumnValue():
                return self._derived.get(node.key) or self._column(node)
            case FunctionCall(function="()"):
                return self._value(node.parts[0])
            case FunctionCall(function="missing"):
                return Amounts.exact(np.any(list(map(self._missing, node.parts)), axis=0) * 1.0)
            case FunctionCall(function="min" | "max" | "first"):
                return picked(node.function, list(map(self._value, node.parts)))
            case FunctionCall():
                inner = self._value(node.parts[0])
                return self._noting(applied(node.function, inner), inner)
            case Arithmetic():
                return self._arithmetic(node)
            case Relation():
                return Amounts.exact(self._comparison(node))
            case Sameness():
                return Amounts.exact(self._sameness(node))
        assert isinstance(node, Junction)
        truths = [_checked_truth(part, self._value(part)) for part in node.parts]
        return Amounts.exact(joined(node.word, truths))

    def _missing(self, node: Node) -> Bools:
        if isinstance(node, ColumnValue) and node.kind in ("label", "grade"):
            return labels(self.cells(node), node.name).codes < 0
        return self._value(node).missing

    def _noting(self, amounts: Amounts, *operands: Amounts) -> Amounts:
        self._undefined |= amounts.missing & ~np.any([each.missing for each in operands], axis=0)
        return amounts

    def _column(self, node: ColumnValue) -> Amounts:
        key = node.key, node.kind == "date"
        if key not in self._read:
            with node.place.blamed():
                self._read[key] = self._amounts(node)
        return self._read[key]

    def _amounts(self, node: ColumnValue) -> Amounts:
        name = str(node.key)
        if node.kind == "date":
            seconds, findings, doubts = dates(self._frame[node.key], name, self._rows)
            self.findings += findings
            self.doubts += doubts
            return Amounts.exact(seconds)
        cells = uncategorised(self.cells(node))
        if cells.dtype.kind == "m":
            cells = cells / pd.Timedelta(days=1)
        reading = numbers(cells, name, node.grades or None)
        notes = reading.findings_in(np.ones(self._count, bool))
        # That note is about ranks. What a limit does to an expression has notes of its own.
        self.findings += [note for note in notes if note.code != "detection_limit"]
        self.doubts += reading.doubts
        if reading.percent_unit:
            self._percent_units[node.key] = reading.percent_unit
        return Amounts.measured(reading)

    def _arithmetic(self, node: Arithmetic) -> Amounts:
        running, dated = self._value(node.parts[0]), node.parts[0].kind == "date"
        day = Amounts.exact(np.full(self._count, float(DAY)))
        for sign, part in zip(node.signs, node.parts[1:], strict=True):
            other = self._value(part)
            if dated and part.kind == "date":
                running, other = _alike(running, other)
                running, dated = combined(combined(running, "-", other), "/", day), False
            else:
                step = combined(other, "*", day) if dated else other
                running = self._noting(combined(running, sign, step), running, other)
        for column in (part for part in node.parts if isinstance(part, ColumnValue)):
            if unit := self._percent_units.get(column.key):
                about = {"name": column.name, "value": f"{50 * unit:g}"}
                self.findings.append(Finding("percent_in_arithmetic", about))
        return running

    def _comparison(self, node: Relation) -> Floats:
        left, right = map(self._value, node.parts)
        if node.parts[0].kind == "date":
            timed = any(isinstance(p, Constant) and p.value % DAY for p in node.parts)
            left, right = (left, right) if timed else _alike(left, right)
        truth = compared(left, node.sign, right)
        self._undecided |= np.isnan(truth) & ~left.missing & ~right.missing
        return truth

    def _sameness(self, node: Sameness) -> Floats:
        ids: dict[object, int] = {}
        sides = []
        for part in node.parts:
            if isinstance(part, Word):
                sides.append(np.full(self._count, ids.setdefault(label_key(part.text), len(ids))))
                continue
            assert isinstance(part, ColumnValue)
            cells = self.cells(part)
            with part.place.blamed():
                column_labels = labels(cells, part.name)
                keys = list(map(label_key, column_labels.labels))
                # In new rows, "M" for "male" would silently count as not male.
                unseen = [code for code, key in enumerate(keys) if key not in node.known]
                if unseen and part.kind != "number":
                    where = quote(cells, np.flatnonzero(np.isin(column_labels.codes, unseen)))
                    raise RocError("label_not_in_study", name=part.name, cells=where)
            self.findings += column_labels.findings
            self.doubts += column_labels.doubts
            label_ids = [ids.setdefault(key, len(ids)) for key in keys]
            sides.append(np.array([*label_ids, -1])[column_labels.codes])
        same = (sides[0] == sides[1]) == (node.sign == "=")
        return np.where((sides[0] < 0) | (sides[1] < 0), np.nan, same)


def _checked_truth(node: Node, amounts: Amounts) -> Floats:
    if not np.isin(amounts.value[~amounts.missing], (0, 1)).all() or amounts.at_limit.any():
        raise node.place.point(RocError("not_a_condition", text=node.place.text))
    return amounts.value


def _alike(left: Amounts, right: Amounts) -> tuple[Amounts, Amounts]:
    """Two dates by the calendar, in each row where either has no time of day.

    A death on the day of an admission at 14:00 is then after 0 days, and not before it.
    """
    untimed = _untimed(left) | _untimed(right)

    def by_day(dates: Amounts) -> Amounts:
        parts = (dates.value, dates.low, dates.high)
        value, low, high = (np.where(untimed, np.floor(p / DAY) * DAY, p) for p in parts)
        return Amounts(value, low, high)

    return by_day(left), by_day(right)


def _untimed(dates: Amounts) -> Bools:
    """Among dates that mostly have a time of day, midnight is one too."""
    midnight: Bools = dates.value % DAY == 0
    return midnight & (2 * midnight.sum() >= (~dates.missing).sum())


def rows_of(table: Any, rows: Bools) -> Any:
    """Of a frame or a column. It may share their values, so columns are replaced, never edited."""
    if rows.all():
        return table.copy(deep=False)
    taken, source = table[rows].copy(deep=False), source_of(table)
    if not counts_rows(table.index):
        steps = steps_of(np.array(places(table, np.flatnonzero(rows)), np.int64))
        source = replace(source, kept_steps=steps, kept=len(taken))
        source.attach(taken)
    if not source.steps:
        return taken
    # An index that runs from 0 and is shorter than the file passes for one that was renumbered.
    if _from_zero(table) and len(table) != source.length:
        return replace(source, steps=(), marks={}).attach(taken)
    return replace(source, length=len(taken)).attach(taken) if _from_zero(taken) else taken


def _from_zero(table: Any) -> bool:
    return bool(table.index.equals(pd.RangeIndex(len(table))))
