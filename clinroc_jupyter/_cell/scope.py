"""What the names in a cell refer to: the columns of its data and the notebook's variables."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._cell.reading import Names
from clinroc_jupyter._cell.vocabulary import VARIABLE
from clinroc_jupyter._columns.arrangement import explain_absence
from clinroc_jupyter._columns.labels import labels
from clinroc_jupyter._columns.names import nearest
from clinroc_jupyter._data.prepared import Prepared
from clinroc_jupyter._files.reading import tidy
from clinroc_jupyter._syntax.quoting import quote
from clinroc_jupyter._syntax.spans import Span, shorten
from clinroc_jupyter._text.words import Phrase, some
from clinroc_jupyter.errors import RocError

_IPYTHON_OWN = ("In", "Out", "exit", "quit", "open", "get_ipython")


class Scope:
    """``data`` is the table as it was given, and ``table`` the same with text for its names.

    ``derived`` are the columns that ``define`` adds. ``prepare`` does what ``Data`` would, for the
    few readings that depend on it.
    """

    def __init__(
        self, data: pd.DataFrame | None, namespace: Mapping[str, Any], derived: Iterable[str] = ()
    ) -> None:
        self.data = data
        self.namespace = namespace
        self.derived = tuple(derived)
        self.prepare: Callable[[], Prepared] | None = None
        self.used: set[str] = set()
        self._labels: dict[str, Names] = {}

    @cached_property
    def table(self) -> pd.DataFrame:
        table = tidy(pd.DataFrame() if self.data is None else self.data)
        table.columns = pd.Index([str(name) for name in table.columns], dtype=object)
        return table

    @cached_property
    def columns(self) -> Names:
        return Names([*self.table.columns, *self.derived])

    def column(self, name: str) -> pd.Series:
        """A column as it will be analysed, with a gap in each row that ``where`` leaves out."""
        if self.prepare is None:
            return self.table[name]
        prepared = self.prepare()
        kept = prepared.frame.rename(columns=str)[name].set_axis(np.flatnonzero(prepared.kept))
        return kept.reindex(range(len(prepared.kept))).set_axis(prepared.index)

    def studied_labels(self, source: Any) -> Names:
        """The labels that are left once ``Data`` has chosen the rows and the unknown values."""
        if self.prepare is None or is_table(source):
            return self.labels(source)
        try:
            self.prepare()
        except RocError as error:
            if not error.answers:
                raise
            return self.labels(source)  # roc() will ask this with the sheet's other questions
        if isinstance(source, str):
            return self.labels(self.column(source).dropna())
        kept = self.prepare().kept
        return self.labels(pd.DataFrame(source)[kept] if len(source) == len(kept) else source)

    def variable(self, name: str, place: Span) -> Any:
        """The variable's value; ``place`` is where an error points."""
        name = python_name(name)
        if name not in self.namespace:
            raise place.point(
                RocError("no_such_variable", name=shorten(name), cure=self._other_than(name))
            )
        self.used.add(name)
        return self.namespace[name]

    def rows(self, name: str, place: Span) -> Any:
        """A variable that must hold a value, or a row of values, for each patient."""
        value = self.variable(name, place)
        if not is_rows(value):
            raise place.point(RocError("variable_not_rows", name=name, kind=type(value).__name__))
        return value

    def named(self, typed: Span) -> Any:
        """The name of the column, or the rows of the variable, that is typed here; else None."""
        if columns := self.columns.whole(typed):
            return columns[0]
        rows = self.namespace.get(typed.plain.lstrip("@"))
        return rows if is_rows(rows) else None

    def labels(self, source: Any) -> Names:
        """The labels in a named column or an array. Those of a one-hot table are its names."""
        if isinstance(source, str):
            return self.labels_of(source)
        if is_table(source):
            return Names(pd.DataFrame(source).columns)
        values = source.reshape(-1) if hasattr(source, "reshape") else source
        return Names(
            labels(pd.DataFrame(values).iloc[:, 0], "outcome").labels if len(values) else ()
        )

    def labels_of(self, name: str) -> Names:
        """The labels in a column of the table; none for any other name."""
        if name not in self._labels:
            given = name in self.table.columns
            self._labels[name] = Names(labels(self.table[name], name).labels if given else ())
        return self._labels[name]

    def listed_columns(self, value: Any) -> list[str]:
        """The columns that a variable names, if it is a column's name or a list of them."""
        names = [value] if isinstance(value, str) else value
        if not isinstance(names, list | tuple | pd.Index):
            return []
        known = all(isinstance(name, str) and name in self.columns.all for name in names)
        return list(names) if known else []

    def no_column(self, text: str) -> RocError:
        """The error for a name that is none of the columns."""
        if re.fullmatch(VARIABLE, text) and text in self.names():
            return RocError("variable_without_at", typed=text)
        try:
            explain_absence(shorten(text, 200), self.table)
        except RocError as layout:
            return layout
        typed, guess = shorten(text), nearest(shorten(text, 200), self.columns.all)
        if guess is not None:
            return RocError("misspelt_name", typed=typed, what=Phrase("what.column"), guess=guess)
        columns = some(map(shorten, self.columns.all)) or Phrase("cell.no_columns")
        return RocError("no_such_column", typed=typed, columns=columns)

    def _other_than(self, name: str) -> Phrase:
        """What to do about a variable that does not exist."""
        if self.data is not None:
            for column in (name, f"@{name}"):
                if column in self.columns.all:
                    return Phrase("cell.type_column", column=quote(column))
        for frame in self.frames() if self.data is None else ():
            if name in self.namespace[frame].columns:
                return Phrase("cell.name_frame", frame=frame)
        guess = nearest(name, self.names())
        return Phrase("cell.did_you_mean", guess=guess) if guess else Phrase("cell.make_variable")

    def names(self) -> list[str]:
        """The variables that the user made."""
        texts = (name for name in list(self.namespace) if isinstance(name, str))
        return [name for name in texts if not name.startswith("_") and name not in _IPYTHON_OWN]

    def frames(self) -> list[str]:
        """The variables that hold a DataFrame."""
        return [name for name in self.names() if isinstance(self.namespace[name], pd.DataFrame)]

    def joined(self, parts: Mapping[str, Any], outcome: Any) -> pd.DataFrame:
        """Columns and variables side by side. Series must agree in index, as in ``roc()``."""
        series = {name: part for name, part in parts.items() if isinstance(part, pd.Series)}
        if len({len(part) for part in parts.values()}) > 1:
            sizes = (Phrase("cell.size", name=n, count=len(part)) for n, part in parts.items())
            raise RocError("variables_differ_in_length", sizes=some(sizes, 6))
        size = len(next(iter(parts.values())))
        known = [*series.values(), self.table, outcome]
        indexed = (v for v in known if isinstance(v, pd.Series | pd.DataFrame) and len(v) == size)
        index = next((value.index for value in indexed), None)
        for name, part in series.items():
            if not part.index.equals(index):
                raise RocError("variables_differ_in_index", first=next(iter(series)), second=name)
        columns = {name: pd.DataFrame(part).iloc[:, 0].array for name, part in parts.items()}
        return pd.DataFrame(columns, index=index)


def python_name(name: str) -> str:
    """The name as Python stores an identifier."""
    return unicodedata.normalize("NFKC", name)


def is_rows(value: Any) -> bool:
    """Whether the value could hold an entry for each patient."""
    if isinstance(value, list | tuple | range):
        return len(value) > 0
    array = hasattr(value, "__array__") and not isinstance(value, type)
    return array and getattr(value, "ndim", 1) in (1, 2) and len(value) > 0


def is_table(value: Any) -> bool:
    """Whether rows have several values each."""
    if isinstance(value, list | tuple):
        return isinstance(value[0], list | tuple) or getattr(value[0], "ndim", 0) > 0
    shape: Any = getattr(value, "shape", ())
    return len(shape) == 2 and shape[1] > 1
