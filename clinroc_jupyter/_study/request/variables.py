"""The variables of a baseline table: what ``describe`` names, the predictors and the markers."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.labels import Labels, labels, meaning
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.values import Numbers, numbers, predictor
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.results import Bools
from clinroc_jupyter._study.request.inputs import Inputs
from clinroc_jupyter._study.request.settings import as_list, one_of
from clinroc_jupyter._study.request.terms import Term
from clinroc_jupyter.errors import RocError

_MOST_LEVELS = 30
_MOST_LEVELS_UNASKED = 12


@dataclass(frozen=True, eq=False)
class Variable:
    """``read`` has all the rows given, and ``kept`` marks those that are analysed.

    ``name`` is a marker's own, and ``column`` that of its data. ``shown_as`` is the user's choice.
    ``extra`` says that only ``describe`` reads the column; ``read`` is None if ``*`` passed it by.
    """

    name: str
    column: str
    read: Numbers | Labels | None
    kept: Bools
    shown_as: str | None = None
    extra: bool = False
    asked: bool = False  # ``describe`` names it
    truths: bool = False  # its 0 and 1 were False and True
    results: dict[Hashable, Any] = field(default_factory=dict, init=False)


@dataclass(frozen=True, eq=False)
class Omitted:
    """Everyone who was eligible, of whom gaps have cost those that are ``lost``."""

    lost: Bools
    design: Design
    variables: tuple[Variable, ...]


@dataclass(frozen=True, eq=False)
class _Asked:
    """``column`` is None for an identifier that ``*`` came upon."""

    column: pd.Series | None
    shown_as: str | None
    grades: Any
    by_name: bool


@dataclass(frozen=True, eq=False)
class Describing:
    """``order`` is that argument, less the columns that only the baseline table reads."""

    order: Any
    _asked: Mapping[str, _Asked]
    _terms: Sequence[Term]

    @staticmethod
    def of(describe: Any, order: Any, inputs: Inputs, terms: Sequence[Term]) -> "Describing":
        if describe is None:
            return Describing(order, {}, terms)
        graded = isinstance(order, Mapping)
        grades = {fold(name): levels for name, levels in order.items()} if graded else {}
        asked = {
            name: _Asked(column, shown_as, grades.get(fold(name)), by_name)
            for name, column, shown_as, by_name in _columns(describe, inputs)
        }
        if graded and terms:  # a screen reads every column
            analysed = [name for term in terms for name in (term.name, *dict(term.columns))]
            others = set(map(fold, asked)) - set(map(fold, analysed))
            order = {name: levels for name, levels in order.items() if fold(name) not in others}
        return Describing(order, asked, terms)

    def variables(
        self, columns: Sequence[tuple[str, Numbers | Labels]], kept: Bools
    ) -> tuple[Variable, ...]:
        """The described columns, then the other predictors and markers. Those are already read."""
        owners = (term for term in self._terms for _ in term.columns)
        read = list(zip(owners, columns, strict=True))
        marked = {heading for term, (heading, _) in read if term.kind == "marker"}
        # The columns of a bare matrix have no names to describe them by.
        named = {heading for term in self._terms for heading, _ in term.columns} - marked
        by_name = {
            heading: Variable(heading, heading, column, kept)
            for term, (heading, column) in read
            if term.kind == "model" and heading in named
        }
        for term, (heading, column) in read:
            if term.kind == "marker":
                by_name[term.name] = Variable(term.name, heading, column, kept)
        described = {}
        for name, asked in self._asked.items():
            known = next(
                (variable for variable in by_name.values() if variable.column == name), None
            )
            if known is None or asked.shown_as is not None:
                called, values = name if known is None else known.name, _read(name, asked)
                known = Variable(called, name, values, kept, asked.shown_as, extra=known is None)
            described[known.name] = replace(known, asked=asked.by_name)
        others = (variable for name, variable in by_name.items() if name not in described)
        cells = {heading: column for term in self._terms for heading, column in term.columns}
        cells |= {name: one.column for name, one in self._asked.items() if one.column is not None}
        return tuple(
            replace(variable, truths=_has_truths(cells.get(variable.column)))
            for variable in (*described.values(), *others)
        )


def _has_truths(column: pd.Series | None) -> bool:
    if column is None or not len(column) or column.dtype.kind not in "bO":
        return False
    return isinstance(meaning(column.iloc[int(column.notna().argmax())]), bool)


def as_measured(variables: Iterable[Variable], inputs: Inputs) -> tuple[Variable, ...]:
    """With each column once, in its own units, in place of any function of it."""
    every = list(variables)
    own = {variable.column for variable in every}
    described = []
    for variable in every:
        if (behind := inputs.measured(variable.column)) is None:
            described.append(variable)
        elif (name := behind[0]) not in own:
            own.add(name)
            described.append(
                replace(variable, name=name, column=name, read=numbers(behind[1], name))
            )
    return tuple(described)


def _columns(
    describe: Any, inputs: Inputs
) -> Iterable[tuple[str, pd.Series | None, str | None, bool]]:
    typed = (
        describe.items() if isinstance(describe, Mapping) else ((c, None) for c in _names(describe))
    )
    named: dict[Any, str | None] = {}
    starred: list[Any] = []
    for name, shown_as in typed:
        if inputs.data is None:
            raise RocError("describe_needs_table", option="describe")
        if name == "*" and "*" not in inputs.data.columns:
            starred = [label for label in inputs.data.columns if label not in inputs.taken]
        else:
            choice = shown_as and one_of(shown_as, "describe", ("mean", "median", "count"))
            named[inputs.label(name)] = choice
    for label in dict.fromkeys([*starred, *named]):
        assert inputs.data is not None
        if label in named:
            inputs.refuse_identifier(label, label, labelling=named[label] == "count")
        passed = label not in named and inputs.identifier(label)
        yield str(label), None if passed else inputs.data[label], named.get(label), label in named


def _names(describe: Any) -> list[Any]:
    names = as_list(describe)
    if isinstance(describe, bool | pd.Series) or not all(map(np.isscalar, names)):
        raise RocError("describe_needs_table", option="describe")
    return names


def _read(name: str, asked: _Asked) -> Numbers | Labels | None:
    column, grades = asked.column, asked.grades
    if column is None:
        return None
    if not asked.by_name:
        return _if_fit(column, name, grades)
    if asked.shown_as in ("mean", "median"):
        # The mean of the stages 1 to 4 is of those numbers, not of their ranks.
        reading = numbers(column.astype(object) if hasattr(column, "cat") else column, name)
        if reading.texts and asked.shown_as == "mean":
            limits = list(reading.texts.values())
            raise RocError("mean_of_limits", option="describe", name=name, limits=limits)
        return reading
    plain = grades is None and not getattr(column.dtype, "ordered", False)
    read = labels(column, name) if asked.shown_as and plain else predictor(column, name, grades)
    if isinstance(read, Labels) and len(read.labels) > _MOST_LEVELS:
        about = {"name": name, "count": len(read.labels), "most": _MOST_LEVELS}
        raise RocError("too_many_to_describe", option="describe", **about)
    return read


def _if_fit(column: pd.Series, name: str, grades: Any) -> Numbers | Labels | None:
    """None for dates, free text and whatever else cannot be summarised."""
    if grades is not None:
        return predictor(column, name, grades)
    try:
        read = predictor(column, name)
    except RocError:
        return None
    if isinstance(read, Labels):
        most = min(_MOST_LEVELS_UNASKED, max(int(read.counts().sum()) // 2, 1))
        return read if 0 < len(read.labels) <= most else None
    return None if np.isnan(read.values).all() else read
