"""What the user says about a table, before it is read."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import PureWindowsPath
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from clinroc_jupyter._speaking import speaking
from clinroc_jupyter.errors import RocError

Table: TypeAlias = pd.DataFrame | str | os.PathLike[str]
Tables: TypeAlias = Table | Sequence[Table] | Mapping[str, Table]

EVERY_COLUMN = "*"
_EXAMPLES = {
    "where": '"age >= 18 and centre != C"',
    "define": '{"NLR": "NEUT / LYMPH"}',
    "recode": '{"nodes": {"None": 0}}',
    "confirmed": '["CRP"]',
    "unknown": '{"CRP": [999, "refused"]}',
    "categories": '{"blood": ["O", "A", "B", "AB"]}',
    "labels": '{"sex": {1: "Male", 2: "Female"}}',
    "names": '{"crp": "CRP (mg/L)"}',
}


@dataclass(frozen=True, eq=False)
class Data:
    """A table, with the patients to study and the columns to derive. Give it as ``data=``.

    Neither the frame nor the file is changed.

    Parameters
    ----------
    source
        A data frame, or the path of a file. A list of them, or ``{name: source}``, is stacked by
        column name, and the new column ``source`` has each row's file, sheet or name.
    sheet, encoding
        As in ``read_table``. A list of sheets is stacked too.
    where
        The rows to keep: a condition such as ``"age >= 18 and centre != C"``, or a Boolean for
        each row. The flow of patients counts the others by reason.
    define
        New columns, as in ``{"NLR": "NEUT / LYMPH"}``. Each may use those before it.
    recode
        ``{column: {old: new}}``: other values in place of some, before anything else reads them.
    confirmed
        Columns that were checked and are as they look, so that nothing is asked about them: the
        999 is a measurement, the date is real, the repeats are different people.
    unknown
        Values that mean "not known": a list for every column, or ``{column: [values]}``.
    categories
        ``{column: [reference, ...]}``, for codes that are categories and not amounts.
    labels, names
        ``{column: {code: printed}}`` and ``{column: printed}``. They change only what is printed.
        A bracket at the end of a name is its unit.

    Examples
    --------
    >>> import pandas as pd
    >>> from clinroc_jupyter import roc
    >>> patients = pd.DataFrame(
    ...     {"ill": [0, 0, 1, 1, 1], "age": [40, 51, 62, 45, 9], "NEUT": [2, 3, 8, 9, 1]}
    ... ).assign(LYMPH=2)
    >>> adults = Data(patients, where="age >= 18", define={"NLR": "NEUT / LYMPH"})
    >>> roc("ill", "NLR", data=adults).auc().value
    1.0
    """

    source: Tables
    _: KW_ONLY
    sheet: str | int | Sequence[str | int] | None = None
    encoding: str | None = None
    where: Any = None
    define: Mapping[str, str] | None = None
    unknown: Any = None
    categories: Mapping[Any, Any] | None = None
    labels: Mapping[Any, Mapping[Any, str]] | None = None
    names: Mapping[Any, str] | None = None
    recode: Mapping[Any, Mapping[Any, Any]] | None = None
    confirmed: Any = None

    def __post_init__(self) -> None:
        with speaking(None, [self.where, self.define, self.categories, self.names]):
            self._check_source()
            # Copies, so that editing a list or a dict later does not edit a finished analysis.
            for option, copy in _COPIES.items():
                if (given := getattr(self, option)) is not None:
                    object.__setattr__(self, option, copy(given, option))

    @property
    def _tables(self) -> list[Any]:
        if isinstance(self.source, Mapping):
            return list(self.source.values())
        return self.source if isinstance(self.source, list) else [self.source]

    def _check_source(self) -> None:
        for option in ("source", "sheet"):
            if isinstance(given := getattr(self, option), list | tuple | Mapping):
                if not given:
                    raise RocError("no_sources")
                copy = dict(given) if isinstance(given, Mapping) else list(given)
                object.__setattr__(self, option, copy)
        for table in self._tables:
            if not isinstance(table, pd.DataFrame | str | os.PathLike):
                raise RocError("not_a_source", kind=type(table).__name__)
        frames = all(isinstance(table, pd.DataFrame) for table in self._tables)
        for option in ("sheet", "encoding"):
            if frames and getattr(self, option) is not None:
                raise RocError("option_needs_file", option=option)

    def __repr__(self) -> str:
        """Without the rows, or options that may name patients: a notebook saves this."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        del given["source"]
        parts = [
            f"<{len(one):,} rows>"
            if isinstance(one, pd.DataFrame)
            else repr(PureWindowsPath(one).name)
            for one in self._tables
        ]
        parts += [f"{name}=…" for name in given]
        return f"Data({', '.join(parts)})"


def _wrong_form(option: str) -> RocError:
    return RocError("data_option_form", option=option, example=_EXAMPLES[option])


def _condition(given: Any, option: str) -> Any:
    if isinstance(given, str):
        return given
    if not pd.api.types.is_list_like(given, allow_sets=False) or isinstance(given, Mapping):
        raise _wrong_form(option)
    if getattr(given, "ndim", 1) != 1:
        raise _wrong_form(option)
    rows = given.copy() if isinstance(given, pd.Series) else pd.Series(given, copy=True)
    if pd.api.types.infer_dtype(rows.dropna()) != "boolean":
        raise _wrong_form(option)
    return rows if isinstance(given, pd.Series) else rows.to_numpy()


def _items(given: Any, option: str) -> Iterable[tuple[Any, Any]]:
    if not isinstance(given, Mapping):
        raise _wrong_form(option)
    return given.items()


def _texts(given: Any, option: str) -> dict[Any, str]:
    if not all(isinstance(text, str) and text.strip() for _, text in _items(given, option)):
        raise _wrong_form(option)
    return dict(given)


def _definitions(given: Any, option: str) -> dict[str, str]:
    for name, expression in _items(given, option):
        if not (isinstance(name, str) and name.strip() and isinstance(expression, str)):
            raise _wrong_form(option)
    return dict(given)


def _values(given: Any, option: str) -> list[Any]:
    values = list(given) if pd.api.types.is_list_like(given) else [given]
    if isinstance(given, Mapping) or not all(map(pd.api.types.is_scalar, values)):
        raise _wrong_form(option)
    plain = np.bool_ | np.number | np.str_
    return [value.item() if isinstance(value, plain) else value for value in values]


def _unknown(given: Any, option: str) -> Any:
    if isinstance(given, Mapping):
        return {column: _values(values, option) for column, values in given.items()}
    return _values(given, option)


def _categories(given: Any, option: str) -> dict[Any, list[Any]]:
    if any(isinstance(values, set | frozenset) for _, values in _items(given, option)):
        raise _wrong_form(option)  # a set has no first member to be the reference
    return {column: _values(values, option) for column, values in given.items()}


def _labels(given: Any, option: str) -> dict[Any, dict[Any, str]]:
    return {column: _texts(codes, option) for column, codes in _items(given, option)}


def _recodings(given: Any, option: str) -> dict[Any, dict[Any, Any]]:
    return {
        column: dict(
            zip(_values(list(pairs), option), _values(pairs.values(), option), strict=True)
        )
        for column, pairs in _items(given, option)
        if _items(pairs, option)
    }


def joined(option: str, one: Any, other: Any) -> Any:
    """Two values of ``unknown``, ``recode`` or an option that lists things, as one."""
    if not one:
        return other
    if not isinstance(one, Mapping) and not isinstance(other, Mapping):
        return [*_values(one, option), *_values(other, option)]
    first, second = (v if isinstance(v, Mapping) else {EVERY_COLUMN: v} for v in (one, other))
    if option == "recode":
        return {key: {**first.get(key, {}), **second.get(key, {})} for key in {**first, **second}}
    return {key: [*first.get(key, ()), *second.get(key, ())] for key in {**first, **second}}


_COPIES = {
    "recode": _recodings,
    "confirmed": _values,
    "where": _condition,
    "define": _definitions,
    "unknown": _unknown,
    "categories": _categories,
    "labels": _labels,
    "names": _texts,
}
