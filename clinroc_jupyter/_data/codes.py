"""What the codes in a column stand for: categories, and the labels that are printed."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.doubts import Doubt
from clinroc_jupyter._columns.labels import Labels, label_key
from clinroc_jupyter._columns.names import find
from clinroc_jupyter._syntax.answers import confirmed, unknown
from clinroc_jupyter._text.words import quoted, some
from clinroc_jupyter.errors import RocError


@contextmanager
def about(option: str) -> Iterator[None]:
    """Say which option an error is about, so that a cell can point at it."""
    try:
        yield
    except RocError as error:
        error.values = {**error.values, "option": option}
        raise


def by_column(given: Any, columns: Collection[Hashable], option: str) -> dict[Any, Any]:
    """An option's values under the real columns."""
    by_key = {}
    for typed, value in (given or {}).items():
        with about(option):
            key = find(typed, columns, "column")
        if key in by_key:
            raise RocError("column_given_twice", option=option, name=str(key))
        by_key[key] = value
    return by_key


def without_recoded(
    categories: Mapping[Any, Sequence[Any]], recodings: Mapping[Any, Mapping[Any, Any]]
) -> dict[Any, list[Any]]:
    """A category that was merged into another listed one is gone, even if it was the reference."""
    remaining = {}
    for key, listed in categories.items():
        changes = {label_key(old): label_key(new) for old, new in recodings.get(key, {}).items()}
        keys = set(map(label_key, listed))
        gone = {old for old, new in changes.items() if new in keys} - set(changes.values())
        remaining[key] = [label for label in listed if label_key(label) not in gone]
    return remaining


def as_categories(
    column: Labels, whole: Labels, listed: Sequence[Any]
) -> tuple[pd.Categorical, list[Doubt]]:
    """The labels ``column`` in the rows kept, with the listed ones first.

    ``whole`` has those of every row, to tell a reference that was left out from a misspelt one.
    """
    first: list[int] = []
    if listed:
        whole.find(listed[0])
    for label in listed:
        code = _code(column, label)
        if code in first:
            raise RocError("category_twice", name=column.name, label=label)
        if code is not None:
            first.append(code)
    if listed and not first:  # otherwise the next that is listed becomes the reference
        raise RocError("reference_left_out", name=column.name, label=listed[0])
    rest = sorted(set(range(len(column.labels))) - set(first))
    doubts = list(column.doubts)
    if rest and len(listed) > 1 and not column.may_identify():
        others = [column.labels[code] for code in rest]
        answers = confirmed(column.name, "categories"), unknown(column.name, others)
        rows, about = np.flatnonzero(np.isin(column.codes, rest)), {"labels": some(quoted(others))}
        doubts.append(Doubt("categories_not_listed", column.name, rows, answers, about))
    codes = np.append(np.argsort(first + rest), -1)[column.codes]
    categories = pd.Index([column.labels[code] for code in first + rest], dtype=object)
    return pd.Categorical.from_codes(codes, categories), doubts


def printed_labels(column: Labels, given: Mapping[Hashable, str]) -> dict[object, str]:
    """By ``label_key``. A code book may list codes that do not occur, but not only such codes."""
    codes = {typed: _code(column, typed) for typed in given}
    if given and set(codes.values()) == {None}:
        column.find(next(iter(given)))
    printed = {
        label_key(typed if code is None else column.labels[code]): given[typed].strip()
        for typed, code in codes.items()
    }
    every = Counter(printed.get(label_key(label), str(label)) for label in column.labels)
    if twice := [text for text, count in every.items() if count > 1]:
        raise RocError("label_printed_twice", name=column.name, label=twice[0])
    return printed


def _code(column: Labels, label: object) -> int | None:
    with suppress(RocError):
        return column.find(label)
    return None
