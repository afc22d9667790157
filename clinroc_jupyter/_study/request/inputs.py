"""Column names and arrays as Series, all checked to describe the same rows in the same order."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.arrangement import find_column
from clinroc_jupyter._columns.identifiers import Identifier, Identifiers, identifier
from clinroc_jupyter._data.data import Data
from clinroc_jupyter._data.prepared import Prepared
from clinroc_jupyter._data.preparing import prepare, transformed
from clinroc_jupyter._files.reading import tidy
from clinroc_jupyter._stats.results import Ints
from clinroc_jupyter._study.request.long_sheet import Layout, LongSheet
from clinroc_jupyter._study.request.settings import MOST_ROWS
from clinroc_jupyter._text.words import Finding, Phrase
from clinroc_jupyter.errors import RocError

# The options whose columns tell patients apart, and are never printed.
_NAMING_PATIENTS = ("id", "case")
# Each value of these is printed as a label.
_LABELLING = ("by", "Outcome")


def _are_tables(data: object) -> bool:
    tables = list(data.values()) if isinstance(data, Mapping) else data
    if not isinstance(tables, list | tuple) or not tables:
        return False
    return all(isinstance(table, str | os.PathLike | pd.DataFrame) for table in tables)


class Inputs:
    """``taken`` collects the columns of ``data`` that have been asked for.

    An array has a value for every row given. It comes back with the rows that ``where`` keeps.
    """

    def __init__(self, data: Any, order: Any = None, private: Iterable[object] = ()) -> None:
        if isinstance(data, str | os.PathLike | pd.DataFrame) or _are_tables(data):
            data = Data(data)
        elif not isinstance(data, Data | None):
            raise RocError("data_not_a_table", kind=type(data).__name__)
        self.prepared: Prepared | None = None
        self.sheet: LongSheet | None = None
        self.taken: set[Any] = set()
        self._transformed: set[str] = set()
        self._length: tuple[Phrase, int] | None = None
        self._index: tuple[Phrase, pd.Index] | None = None
        if data is not None:
            self.prepared = prepare(data, order if isinstance(order, Mapping) else None, private)
            self._check(Phrase("subject.data"), pd.DataFrame(index=self.prepared.index))

    def fold(self, layout: Layout, grades: Sequence[Any] | None) -> None:
        """From here on, a row of a long sheet's data is a case."""
        if self.prepared is None:
            raise RocError("no_table_for_name", name=layout.case)
        self.sheet = LongSheet.of(self.prepared, layout, grades)
        self.prepared = self.sheet.cases
        self.taken |= self.sheet.varying

    @property
    def data(self) -> pd.DataFrame | None:
        return None if self.prepared is None else self.prepared.frame

    @property
    def columns(self) -> list[Any]:
        """Those of the data, without the markers that ``derive`` made."""
        every = () if self.data is None else self.data.columns
        return [column for column in every if column not in self._transformed]

    def derive(self, typed: Any) -> None:
        """Make a column of a marker such as ``log(CRP)``, unless the data have that name."""
        if self.prepared is None or not isinstance(typed, str):
            return
        if (prepared := transformed(self.prepared, typed)) is not None:
            self.prepared = prepared
            self._transformed.add(typed)
            for column in prepared.formulas[typed].columns() if self.sheet else ():
                self.label(column.key)

    def measured(self, name: str) -> tuple[str, pd.Series] | None:
        """The column behind a term such as ``log(CRP + 1)``, which is what Table 1 describes."""
        if self.prepared is None or name not in self._transformed:
            return None
        keys = {column.key for column in self.prepared.formulas[name].columns()}
        return None if len(keys) > 1 else (str(key := keys.pop()), self.prepared.frame[key])

    def as_written(self, name: str, gaps: Mapping[str, Ints]) -> Mapping[str, Ints]:
        """A column's gaps by the marks in the sheet, such as those that ``unknown`` lists."""
        if self.prepared is None:
            return gaps
        marked = self.prepared.marks.get(name) and name in self.prepared.frame
        return gaps if marked and self.identifier(name) else self.prepared.as_written(name, gaps)

    def identifier(self, label: Any) -> Identifier | None:
        """What kind of identifier a column of the data is, if it is one."""
        assert self.prepared is not None
        return self.prepared.withholding.identifier(label)

    def refuse_identifier(self, given: Any, name: object, *, labelling: bool = False) -> None:
        """``given`` is a column of the data by its label, or a Series."""
        if not isinstance(given, pd.Series):
            kind = self.identifier(given)
        elif self.prepared is None:
            kind = identifier(given, name, by_spread=False)
        else:
            kind = self.prepared.withholding.outside(given, str(name))
        if kind and (kind.sure or (labelling and kind.kind != "row")):
            held = Phrase(f"identifier.{kind.kind}")
            raise RocError("identifier_analysed", name=str(name), kind=held)

    def names_columns(self, given: Any) -> bool:
        """Whether a list holds column names rather than one value for each row."""
        if self.data is None or not isinstance(given, list | tuple | pd.Index | np.ndarray):
            return False
        if getattr(given, "ndim", 1) != 1 or not len(given):
            return False
        assert self._length is not None
        if len(given) == self._length[1] or not isinstance(given[0], str):
            return all(np.isscalar(item) and item in self.data.columns for item in given)
        return all(isinstance(item, str) for item in given)

    def label(self, typed: Any) -> Any:
        """The column of the data that a name stands for."""
        label = self.any_label(typed)
        if self.sheet is not None:
            self.sheet.check_constant(label)
        return label

    def any_label(self, typed: Any) -> Any:
        """In a long sheet, it need not describe the case."""
        if self.data is None:
            raise RocError("no_table_for_name", name=typed)
        return typed if typed in self.data.columns else find_column(typed, self.data)

    def column(self, given: Any, stand_in: str) -> tuple[pd.Series, str]:
        """A column name or an array as a Series, with the name to call it by.

        ``stand_in`` is the option that it is given for. Few options take an identifier.
        """
        column, name = self._column(given, stand_in)
        if stand_in not in _NAMING_PATIENTS:
            source = self.label(given) if np.isscalar(given) else column
            self.refuse_identifier(source, name, labelling=stand_in in _LABELLING)
        return column, name

    def marker(self, given: Any, stand_in: str) -> tuple[pd.Series, str]:
        """As ``column``, where ``stand_in`` is the user's name for it."""
        column, name = self._column(given, stand_in)
        self.refuse_identifier(self.label(given) if np.isscalar(given) else column, name)
        return column, name

    def _column(self, given: Any, stand_in: str) -> tuple[pd.Series, str]:
        if np.isscalar(given):
            label = self.label(given)
            assert self.data is not None
            self.taken.add(label)
            return self.data[label], str(label)
        values = given if isinstance(given, pd.Series) else self.array(given, stand_in)
        if values.ndim == 2 and values.shape[1] == 1:
            values = values.iloc[:, 0] if isinstance(values, pd.DataFrame) else values[:, 0]
        if values.ndim != 1:
            raise RocError("not_one_dimension", name=stand_in, shape=str(values.shape))
        series_name = getattr(values, "name", None)
        name = series_name if isinstance(series_name, str) else stand_in
        self._check(Phrase("list.quoted", text=name), values)
        column = values if isinstance(values, pd.Series) else pd.Series(values, copy=False)
        return self._chosen(column, name), name

    def table(self, given: Any, name: str) -> pd.DataFrame:
        """Column names, a DataFrame or a matrix as a DataFrame."""
        if isinstance(given, list) and np.isscalar(given[0]):
            labels = [self.label(item) for item in given]
            assert self.data is not None
            for label in labels:
                self.refuse_identifier(label, label)
            return self.data[labels]
        self._check(Phrase("list.quoted", text=name), given)
        if not isinstance(given, pd.DataFrame):
            return self._chosen(pd.DataFrame(given), name)
        table = tidy(given)
        for label in filter(Identifiers(table).of, table.columns):
            self.refuse_identifier(table[label], label)
        return self._chosen(table, name)

    def others(self, taken: Iterable[Any], what: str) -> pd.DataFrame:
        """Every column but those ``taken``, what they are derived from and what derives from them.

        An outcome defined as ``stage >= 3`` would be predicted perfectly by ``stage``.
        Identifiers are passed over too, with a note.
        """
        if self.prepared is None:
            raise RocError("no_table_for_others", name=what)
        frame, used = self.prepared.frame, set(map(str, taken))
        sources = {
            definition.name: set(definition.columns) for definition in self.prepared.definitions
        }
        used = used.union(*(sources.get(name, ()) for name in used))
        used |= {name for name, columns in sources.items() if columns & used} | self._transformed
        used |= {self.prepared.sources.column, *self.prepared.sources.borrowed.values()}
        passed = [str(c) for c in frame.columns if str(c) not in used and self.identifier(c)]
        if passed:
            note = Finding("identifiers_passed_over", {"names": passed})
            self.prepared = replace(self.prepared, findings=(*self.prepared.findings, note))
        used.update(passed)
        return frame.drop(columns=[column for column in frame.columns if str(column) in used])

    @staticmethod
    def array(given: Any, name: str) -> Any:
        """An array-like with a shape. Mixed lists keep their values; NumPy would make them text."""
        if isinstance(given, pd.DataFrame | pd.Series):
            return given
        if isinstance(given, pd.Index | pd.api.extensions.ExtensionArray):
            return given
        if isinstance(given, Mapping | set) or not hasattr(given, "__len__"):
            kind = "None" if given is None else Phrase("subject.type", kind=type(given).__name__)
            raise RocError("not_a_column", name=name, kind=kind)
        if isinstance(given, np.ma.MaskedArray):
            return np.array(given.tolist(), dtype=object)
        try:
            values = np.asarray(given)
        except ValueError:
            raise RocError("ragged_rows", name=name) from None
        return np.asarray(given, dtype=object) if values.dtype.kind in "US" else values

    def _chosen(self, rows: Any, name: str) -> Any:
        if self.sheet is not None:
            return self.sheet.of_cases(rows.iloc[self.sheet.ratings.kept], name)
        if self.prepared is None or self.prepared.kept.all():
            return rows
        return rows.iloc[self.prepared.kept]

    def _check(self, name: Phrase, values: Any) -> None:
        if self._length is None:
            if not len(values):
                raise RocError("no_rows_given", name=name)
            if len(values) > MOST_ROWS:
                raise RocError("too_many_rows_given", rows=len(values), name=name, most=MOST_ROWS)
            self._length = name, len(values)
        if len(values) != self._length[1]:
            raise RocError(
                "lengths_differ",
                first=self._length[0],
                expected=self._length[1],
                name=name,
                rows=len(values),
            )
        if isinstance(values, pd.Series | pd.DataFrame):
            self._index = self._index or (name, values.index)
            if not values.index.equals(self._index[1]):
                raise RocError("indexes_differ", name=name, first=self._index[0])
