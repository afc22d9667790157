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
from clinroc_jupyter._text.answers import confirmed, unknown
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
    found = {}
    for typed, value in (given or {}).items():
        with about(option):
            key = find(typed, columns, "column")
        if key in found:
            raise RocError("column_given_twice", option=option, name=str(key))
        found[key] = value
    return found


def as_categories(
    found: Labels, whole: Labels, listed: Sequence[Any]
) -> tuple[pd.Categorical, list[Doubt]]:
    """The labels ``found`` in the rows kept, with the listed ones first.

    ``whole`` has those of every row, to tell a reference that was left out from a misspelt one.
    """
    first: list[int] = []
    if listed:
        whole.find(listed[0])
    for place, label in enumerate(listed):
        code = _code(found, label)
        if code is None and place == 0:
            raise RocError("reference_left_out", name=found.name, label=label)
        if code in first:
            raise RocError("category_twice", name=found.name, label=label)
        if code is not None:
            first.append(code)
    rest = sorted(set(range(len(found.labels))) - set(first))
    doubts = list(found.doubts)
    if rest and len(listed) > 1 and not found.may_identify():
        others = [found.labels[code] for code in rest]
        answers = confirmed(found.name, "categories"), unknown(found.name, others)
        rows, about = np.flatnonzero(np.isin(found.codes, rest)), {"labels": some(quoted(others))}
        doubts.append(Doubt("categories_not_listed", found.name, rows, answers, about))
    codes = np.append(np.argsort(first + rest), -1)[found.codes]
    categories = pd.Index([found.labels[code] for code in first + rest], dtype=object)
    return pd.Categorical.from_codes(codes, categories), doubts


def printed_labels(found: Labels, given: Mapping[Hashable, str]) -> dict[object, str]:
    """By ``label_key``. A code book may list codes that do not occur, but not only such codes."""
    codes = {typed: _code(found, typed) for typed in given}
    if given and set(codes.values()) == {None}:
        found.find(next(iter(given)))
    printed = {
        label_key(typed if code is None else found.labels[code]): given[typed].strip()
        for typed, code in codes.items()
    }
    every = Counter(printed.get(label_key(label), str(label)) for label in found.labels)
    if twice := [text for text, count in every.items() if count > 1]:
        raise RocError("label_printed_twice", name=found.name, label=twice[0])
    return printed


def _code(found: Labels, label: object) -> int | None:
    with suppress(RocError):
        return found.find(label)
    return None
