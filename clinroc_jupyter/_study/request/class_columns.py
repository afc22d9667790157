"""Which score column belongs to which class: by name or by ``classes``, never by position."""

import re
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.labels import Labels
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._syntax.answers import Answer
from clinroc_jupyter._text.words import Phrase, some
from clinroc_jupyter.errors import RocError

_PROBABILITY = re.compile(r"(?<![a-z])(p|pr|y|class|logit)(?![a-z])|prob|pred|risk|概率|预测|风险")
_MOST_CODES = 12  # more numbers than this are hardly diagnoses


def by_name(table: pd.DataFrame, labels: Sequence[Any]) -> list[Any] | None:
    """The class of each column, if every label has a column with the same words around it.

    A further column of that pattern names a class that no patient has.
    """
    if isinstance(table.columns, pd.RangeIndex):
        return None
    names = [fold(name) for name in table.columns]
    known = {fold(label): label for label in labels}
    first = next(iter(known))
    for name in names:
        for place in re.finditer(f"(?={re.escape(first)})", name):
            before, after = name[: place.start()], name[place.start() + len(first) :]
            if not all(other.startswith(before) and other.endswith(after) for other in names):
                continue
            inner = [other[len(before) : len(other) - len(after)] for other in names]
            if set(known) <= set(inner) and _deliberate(table, known, before + " " + after):
                typed = [str(n)[len(before) : len(str(n)) - len(after)] for n in table.columns]
                classes = [known.get(key, text) for key, text in zip(inner, typed, strict=True)]
                # Bare names have no pattern: a further column may be anything.
                if len(classes) == len(known) or before or after:
                    return classes
    return None


def _deliberate(table: pd.DataFrame, labels: dict[str, Any], around: str) -> bool:
    """Markers IL1, IL2 and IL3 are not the columns of stages 1, 2 and 3."""
    if not around.strip() or _PROBABILITY.search(around):
        return True
    if all(isinstance(label, str) and not _is_code(text) for text, label in labels.items()):
        return True
    totals = table.apply(pd.to_numeric, errors="coerce").sum(axis=1, skipna=False).dropna()
    return bool(np.allclose(totals, 1, atol=0.05))


def _is_code(text: str) -> bool:
    return bool(re.fullmatch(r"[a-z]|[ivx]+[a-c]?", text))


def column_classes(
    table: pd.DataFrame, name: str, outcome: Labels, *, declared: bool, markers: bool
) -> list[Any]:
    """The class of each column. ``outcome`` is already in the order of ``classes`` if ``declared``.

    ``markers`` says that the columns could have been meant as plain markers.
    """
    named = by_name(table, outcome.labels)
    if declared:
        if table.shape[1] != len(outcome.labels):
            raise RocError(
                "class_count",
                option="classes",
                name=name,
                columns=table.shape[1],
                count=len(outcome.labels),
                labels=some(outcome.labels),
            )
        if named is not None and named != list(outcome.labels):
            raise RocError(
                "class_order",
                option="classes",
                columns=some(table.columns),
                labels=some(outcome.labels),
            )
        return list(outcome.labels)
    if named is not None:
        return named
    if markers:
        raise not_class_columns(outcome, list(map(str, table.columns)))
    raise RocError(
        "classes_needed",
        name=name,
        columns=table.shape[1],
        outcome=outcome.name,
        labels=outcome.describe(),
    )


def not_class_columns(outcome: Labels, names: list[str]) -> RocError:
    if looks_measured(outcome):
        return RocError("measured_outcome", outcome=outcome.name, count=len(outcome.labels))
    ways = [Phrase("cure.one_class", choices=positive_choices(outcome))]
    if len(names) > 1:
        ways.append(Phrase("cure.combine", markers=" + ".join(names[:4])))
    if len(names) >= len(outcome.labels):
        ways.append(Phrase("cure.list_classes"))
    return RocError(
        "not_class_columns",
        outcome=outcome.name,
        count=len(outcome.labels),
        labels=outcome.describe(),
        names=some(names, 5),
        cures=reduce(lambda first, then: Phrase("cure.then", first=first, then=then), ways),
    )


def looks_measured(outcome: Labels) -> bool:
    many = len(outcome.labels) > _MOST_CODES
    return many and not any(isinstance(label, str) for label in outcome.labels)


def positive_choices(outcome: Labels, taken: Sequence[int] = ()) -> list[object]:
    """A line for each label: which is the disease is never guessed, not even in advice."""
    free = (label for code, label in enumerate(outcome.labels) if code not in taken)
    answers = (Answer("positive", [one], Phrase("answer.positive", label=one)) for one in free)
    return some(answers, 6)
