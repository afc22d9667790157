"""The ``subgroups`` argument: each column or condition, as a label for every row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.labels import Labels, coded_labels, labels, plain_label
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.values import Numbers, predictor
from clinroc_jupyter._data import kinds
from clinroc_jupyter._data.codes import about
from clinroc_jupyter._data.evaluation import Evaluation
from clinroc_jupyter._data.reader import read
from clinroc_jupyter._data.sheet import Sheet
from clinroc_jupyter._data.tree import Node
from clinroc_jupyter._stats.results import Bools
from clinroc_jupyter._study.request.inputs import Inputs
from clinroc_jupyter._syntax.quoting import spell
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

_MOST_FACTORS = 20
_MOST_LEVELS = 50
_MOST_CODES = 10  # a column of numbers with more values is a measurement
_SIGNS = frozenset("<>=≤≥≠＜＞＝")


@dataclass(frozen=True, eq=False)
class Factor:
    """``levels`` is named as the factor was typed. A row with the code -1 is in no subgroup.

    The levels of a ``condition`` are False and True.
    """

    levels: Labels
    condition: Node | None = None

    @property
    def name(self) -> str:
        return self.levels.name

    @property
    def columns(self) -> list[str]:
        """Those of the table that it reads."""
        return [c.name for c in self.condition.columns()] if self.condition else [self.name]

    def among(self, kept: Bools) -> "Factor":
        """For the rows that are analysed, of which some must have a level."""
        if (self.levels.codes[kept] < 0).all():
            raise RocError("factor_without_values", option="subgroups", name=self.name)
        return replace(self, levels=replace(self.levels, codes=self.levels.codes[kept]))


def read_factors(given: Any, inputs: Inputs, order: Any) -> tuple[Factor, ...]:
    """For every row that ``where`` keeps. A factor stays among the columns of ``*``."""
    if given is None:
        return ()
    grades = {fold(name): g for name, g in order.items()} if isinstance(order, Mapping) else {}
    with about("subgroups"):
        if isinstance(given, pd.Series | pd.DataFrame | np.ndarray):
            table = inputs.table(
                given.to_frame() if hasattr(given, "to_frame") else given, "subgroups"
            )
            names = [h if isinstance(h, str) else f"subgroups[{h}]" for h in table.columns]
            _check_count(names)
            for name, (_, column) in zip(names, table.items(), strict=True):
                inputs.refuse_identifier(column, name, labelling=True)
            pairs = zip(names, table.items(), strict=True)
            return tuple(_of_column(cells, n, grades.get(fold(n))) for n, (_, cells) in pairs)
        listed = list(given) if isinstance(given, list | tuple | pd.Index) else [given]
        if isinstance(given, bool) or not all(map(np.isscalar, listed)):
            raise RocError("subgroups_need_columns")
        _check_count(listed)
        factors = (_typed(typed, inputs, order, grades) for typed in listed)
        return tuple({factor.name: factor for factor in factors}.values())


def without_factors(order: Any, factors: Sequence[Factor], analysed: Sequence[str]) -> Any:
    """``order``, less the columns that it grades only for the subgroups."""
    if not isinstance(order, Mapping):
        return order
    others = {fold(name) for f in factors for name in f.columns} - set(map(fold, analysed))
    return {name: grades for name, grades in order.items() if fold(name) not in others}


def _check_count(listed: Sequence[Any]) -> None:
    if len(listed) > _MOST_FACTORS:
        raise RocError("too_many_factors", count=len(listed), most=_MOST_FACTORS)


def _typed(typed: Any, inputs: Inputs, order: Any, grades: Mapping[str, Any]) -> Factor:
    try:
        label = inputs.label(typed)
    except RocError:
        if inputs.prepared is None or _SIGNS.isdisjoint(str(typed)):
            raise
        return _of_condition(" ".join(typed.split()), inputs, order)
    assert inputs.data is not None
    inputs.refuse_identifier(label, label, labelling=True)
    return _of_column(inputs.data[label], str(label), grades.get(fold(label)))


def _of_column(column: pd.Series, name: str, grades: Any) -> Factor:
    values = predictor(column, name, grades)
    if isinstance(values, Labels):
        levels = values
    elif values.graded:
        codes = np.nan_to_num(values.values, nan=-1).astype(np.int64)
        levels = Labels(codes, tuple(values.texts.values()), name=name)
    else:
        _refuse_measurement(values, name)
        levels = labels(column, name)
    if len(levels.labels) > _MOST_LEVELS:
        raise RocError("too_many_subgroups", name=name, count=len(levels.labels), most=_MOST_LEVELS)
    return Factor(replace(levels, doubts=[*levels.doubts, *coded_labels(levels)]))


def _refuse_measurement(numbers: Numbers, name: str) -> None:
    values = numbers.values[~np.isnan(numbers.values)]
    if (count := len(np.unique(values))) > _MOST_CODES:
        median = plain_label(float(f"{np.median(values):.3g}"))
        typed = spell(name, ",;<>=")
        raise RocError("subgroups_need_cut", name=name, count=count, typed=typed, median=median)


def _of_condition(typed: str, inputs: Inputs, order: Any) -> Factor:
    prepared = inputs.prepared
    assert prepared is not None
    frame, withholding = prepared.frame, prepared.withholding
    sheet = Sheet(frame, prepared.naming, order, prepared.categories, withholding, prepared.marks)
    condition = kinds.condition(read(typed, sheet, "subgroups")[0])
    for column in condition.columns():
        inputs.refuse_identifier(column.key, column.name)
    if condition.place.withheld():
        name = condition.columns()[0].name
        raise RocError("identifier_analysed", name=name, kind=Phrase("identifier.record"))
    evaluation = Evaluation(frame, np.ones(len(frame), bool), {})
    codes = np.nan_to_num(evaluation.truth(condition), nan=-1).astype(np.int64)
    return Factor(Labels(codes, (False, True), name=typed, doubts=evaluation.doubts), condition)
