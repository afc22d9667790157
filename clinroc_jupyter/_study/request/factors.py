"""The ``subgroups`` argument: each column or condition, as a label for every row."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
from clinroc_jupyter._stats.results import Bools, Ints
from clinroc_jupyter._study.request.inputs import Inputs
from clinroc_jupyter._study.request.long_sheet import LongSheet
from clinroc_jupyter._study.request.terms import Term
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

    The levels of a ``condition`` are False and True. A factor that describes the readers has their
    codes in ``readers``, by modality, and every case is then in each of its subgroups.
    """

    levels: Labels
    condition: Node | None = None
    readers: Mapping[str | None, Ints] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.levels.name

    @property
    def columns(self) -> list[str]:
        """Those of the table that it reads."""
        return [c.name for c in self.condition.columns()] if self.condition else [self.name]

    def among(self, kept: Bools, terms: Sequence[Term]) -> "Factor":
        """For the rows that are analysed, of which some must have a level; and by score."""
        if (self.levels.codes[kept] < 0).all():
            raise RocError("factor_without_values", option="subgroups", name=self.name)
        rated = {term.name: term.ratings.modality.label for term in terms if term.ratings}
        return Factor(
            replace(self.levels, codes=self.levels.codes[kept]),
            self.condition,
            {name: self.readers[label] for name, label in rated.items() if self.readers},
        )


def read_factors(given: Any, inputs: Inputs, order: Any, by: Any = None) -> tuple[Factor, ...]:
    """For every row that ``where`` keeps, led by ``by``. A factor stays among those of ``*``."""
    if by is None or np.isscalar(by):
        first = _listed(by, inputs, order)
    else:
        first = (_of_column(*inputs.column(by, "by"), None),)
    return tuple({one.name: one for one in (*first, *_listed(given, inputs, order))}.values())


def _listed(given: Any, inputs: Inputs, order: Any) -> tuple[Factor, ...]:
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
        return tuple(_typed(typed, inputs, order, grades) for typed in listed)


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
        label = inputs.any_label(typed)
    except RocError:
        if inputs.prepared is None or _SIGNS.isdisjoint(str(typed)):
            raise
        return _of_condition(" ".join(typed.split()), inputs, order)
    assert inputs.data is not None
    inputs.refuse_identifier(label, label, labelling=True)
    if (sheet := inputs.sheet) is None or label not in sheet.varying:
        return _of_column(inputs.data[label], str(label), grades.get(fold(label)))
    of_ratings = _of_column(sheet.ratings.frame[label], str(label), grades.get(fold(label)))
    return _of_readers(of_ratings, sheet, label)


def _of_readers(factor: Factor, sheet: LongSheet, key: Hashable) -> Factor:
    """From a level for each rating. ``key`` is a column of it that differs within a case."""
    if (codes := sheet.of_readers(factor.levels.codes)) is None:
        raise sheet.differs(sheet.ratings.frame[key], str(key))
    doubts = [replace(doubt, rows=sheet.case[doubt.rows]) for doubt in factor.levels.doubts]
    every_case = np.zeros(len(sheet.cases.frame), np.int64)
    readers = {one.label: own for one, own in zip(sheet.modalities, codes, strict=True)}
    levels = Labels(every_case, factor.levels.labels, name=factor.name, doubts=doubts)
    return Factor(levels, factor.condition, readers)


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
    long, keys = inputs.sheet, [column.key for column in condition.columns()]
    varying = [key for key in keys if long and key in long.varying]
    frame = long.ratings.frame if long and varying else frame
    evaluation = Evaluation(frame, np.ones(len(frame), bool), {})
    codes = np.nan_to_num(evaluation.truth(condition), nan=-1).astype(np.int64)
    factor = Factor(Labels(codes, (False, True), name=typed, doubts=evaluation.doubts), condition)
    return _of_readers(factor, long, varying[0]) if long and varying else factor
