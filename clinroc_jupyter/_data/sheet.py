"""The columns that an expression may name, and what kind of values each holds."""

from collections.abc import Collection, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from clinroc_jupyter._columns.cells import is_missing
from clinroc_jupyter._columns.labels import Labels, label_key, labels, meaning
from clinroc_jupyter._columns.names import find, fold
from clinroc_jupyter._columns.values import Numbers, numbers, predictor
from clinroc_jupyter._data.dates import holds_dates
from clinroc_jupyter._data.naming import Naming
from clinroc_jupyter._data.scanner import name_key
from clinroc_jupyter._data.times import DAYS, unit_in_name
from clinroc_jupyter._data.tree import ColumnValue, Kind, Node, bare
from clinroc_jupyter._data.withholding import Withholding
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter.errors import RocError


class Sheet:
    """``order`` is that of ``roc()``; ``categories`` are the columns declared to be such.

    ``unknown`` has, by column, the labels that were made missing. A condition may still name them.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        naming: Naming,
        order: object,
        categories: Collection[Hashable],
        withholding: Withholding,
        unknown: Mapping[str, Collection[str]] | None = None,
    ) -> None:
        self._unknown = unknown or {}
        self.frame, self._naming, self._categories = frame, naming, categories
        self._order: Mapping[Any, Any] = order if isinstance(order, Mapping) else {}
        self.formulas: dict[str, Node] = {}
        self.withholding = withholding
        self._columns: dict[Hashable, ColumnValue] = {}
        self._labels: dict[Hashable, Labels] = {}
        self._read: dict[Hashable, Numbers | None] = {}
        self._label_keys: dict[Hashable, frozenset[object]] = {}

    @cached_property
    def spellings(self) -> dict[str, list[Hashable]]:
        """The columns under each ``name_key``."""
        by_spelling: dict[str, list[Hashable]] = {}
        for key in self.frame.columns:
            by_spelling.setdefault(name_key(key), []).append(key)
        return by_spelling

    @property
    def keys(self) -> list[Hashable]:
        return [*self.frame.columns, *self.formulas]

    def define(self, name: str, formula: Node) -> None:
        self.spellings.setdefault(name_key(name), []).append(name)
        self.formulas[name] = bare(formula)
        self.withholding.define(name, bare(formula))

    def has(self, typed: str) -> bool:
        return name_key(typed) in self.spellings

    def column(self, typed: str, place: Span) -> ColumnValue:
        with place.blamed():
            rivals = self.spellings.get(name_key(typed), [])
            key = rivals[0] if len(rivals) == 1 else find(typed, rivals or self.keys, "column")
            if key not in self._columns:
                self._columns[key] = self._described(key, place)
        return replace(self._columns[key], place=place)

    def labels(self, column: ColumnValue) -> Labels:
        """A derived column has none."""
        if column.key not in self._labels:
            cells = self.frame.get(column.key, pd.Series(dtype=object))
            with column.place.blamed():
                known = labels(cells, column.name)
            gone = map(meaning, self._unknown.get(column.name, ()))
            self._labels[column.key] = replace(known, labels=(*known.labels, *gone))
        return self._labels[column.key]

    def label_keys(self, column: ColumnValue) -> frozenset[object]:
        if column.key not in self._label_keys:
            every = [*self.labels(column).labels, *column.grades]
            self._label_keys[column.key] = frozenset(map(label_key, every))
        return self._label_keys[column.key]

    def percent_unit(self, column: ColumnValue) -> float | None:
        """What 1% is among its values, if the sheet showed them as percentages."""
        reading = self._numbers(column)
        return reading.percent_unit if reading else None

    def within_one(self, column: ColumnValue) -> bool:
        reading = self._numbers(column)
        return bool(reading and not (abs(reading.values) > 1).any())

    def _numbers(self, column: ColumnValue) -> Numbers | None:
        if column.key in self.frame and column.key not in self._read:
            self._read[column.key] = None
            # A fault in the column is reported if it lies in a row that is used.
            with suppress(RocError):
                self._read[column.key] = numbers(uncategorised(self.frame[column.key]), column.name)
        return self._read.get(column.key)

    def is_empty(self, node: Node) -> bool:
        """A column of dates that nobody has, such as of deaths, is read as numbers."""
        cells = self.frame.get(node.key) if isinstance(node, ColumnValue) else None
        return cells is not None and bool(cells.isna().all())

    def holds_serials(self, column: ColumnValue) -> bool:
        """Whether these numbers could be dates that lost their format in Excel."""
        cells = self.frame.get(column.key)
        return cells is not None and holds_dates(cells, column.name, serials=True)

    def _described(self, key: Hashable, place: Span) -> ColumnValue:
        name = str(key)
        unit = unit_in_name(self._naming.full(name)) or unit_in_name(name)
        days = float(DAYS[unit]) if unit else None
        if isinstance(key, str) and key in self.formulas:
            formula = self.formulas[key]
            if isinstance(formula, ColumnValue):
                return replace(formula, name=name)
            return ColumnValue(key, name, place=place, kind=formula.kind, days=formula.days or days)
        cells = self.frame[key]
        if cells.dtype.kind == "m":
            return ColumnValue(key, name, place=place, days=1.0)
        grades = self._grades(cells, name)
        # Grades that are all numbers, such as NYHA 1 to 4, are those numbers.
        if any(isinstance(label_key(grade), str) for grade in grades):
            return ColumnValue(key, name, grades, place=place, kind="grade")
        return ColumnValue(key, name, place=place, kind=self._kind(cells, key), days=days)

    def _grades(self, cells: pd.Series, name: str) -> tuple[Any, ...]:
        stated = [grades for typed, grades in self._order.items() if fold(typed) == fold(name)]
        grades = self._order.get(name, stated[0] if stated else None)
        if pd.api.types.is_list_like(grades, allow_sets=False):
            return tuple(grades)
        if getattr(cells.dtype, "ordered", False):
            return tuple(grade for grade in cells.dtype.categories if not is_missing(grade))
        return ()

    def _kind(self, cells: pd.Series, key: Hashable) -> Kind:
        cells = uncategorised(cells)
        if holds_dates(cells, str(key)):
            return "date"
        if cells.dtype.kind in "biuf":
            return "number"
        if key in self._categories:
            words = any(isinstance(label, str) for label in labels(cells, str(key)).labels)
            return "label" if words else "number"
        try:
            return "label" if isinstance(predictor(cells, str(key)), Labels) else "number"
        except RocError:
            # Numbers with a fault, which is reported if it lies in a row that is used.
            return "number"


def uncategorised(cells: pd.Series) -> pd.Series:
    """The values of a Categorical, whose grades would otherwise be read as ranks from 0."""
    return cells.astype(object) if isinstance(cells.dtype, pd.CategoricalDtype) else cells
