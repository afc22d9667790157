"""How each predictor's cells became numbers: what Methods states, and new rows must follow."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.labels import Labels, label_key
from clinroc_jupyter._columns.names import find, fold
from clinroc_jupyter._columns.source import quote
from clinroc_jupyter._columns.values import Numbers
from clinroc_jupyter._models.design.terms import Predictor
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter.errors import RocError

MOST_CATEGORIES = 200
_MOST_SPARSE_CATEGORIES = 20
_BAND = re.compile(r"([<≤>≥]?)=? ?(\d+(?:\.\d+)?)\D{0,12}(?:\d+(?:\.\d+)?\D{0,12})?")


@dataclass(frozen=True)
class Coding:
    """A predictor's *value* is a number of the sheet, or else the place of one of its ``levels``.

    ``kind`` is ``number``; ``category``, whose first level is the reference; ``numbered_grade``
    for grades such as 1, 2, 3, which keep their numbers; or ``ranked_grade`` for any others, which
    count 0, 1, 2. ``limits`` has the value that each result beyond a detection limit takes.
    ``stated`` says that the user chose a category's reference.
    """

    predictor: Predictor
    kind: Literal["number", "category", "numbered_grade", "ranked_grade"] = "number"
    levels: tuple[Any, ...] = ()
    limits: Mapping[str, float] = field(default_factory=dict)
    unit: str = ""
    percent_unit: float | None = None
    stated: bool = False

    @property
    def name(self) -> str:
        return self.predictor.name

    @property
    def categorical(self) -> bool:
        return self.kind == "category"

    @property
    def first(self) -> float:
        """The value of the first level."""
        return float(self.levels[0]) if self.kind == "numbered_grade" else 0.0

    def transformed(self, values: Floats) -> Floats:
        return np.asarray(self.predictor.applied(values))

    def text(self, value: float, digits: int = 6) -> str:
        """A value as the sheet would show it."""
        place = float(value - self.first)
        if self.levels and place.is_integer():
            return str(self.levels[int(place)])
        limits = {limit: text for text, limit in self.limits.items()}
        number = np.format_float_positional(value, digits, fractional=False, trim="-")
        return limits.get(value) or number


def coded(
    predictor: Predictor, read: Numbers | Labels, cells: pd.Series, kept: Bools, *, stated: bool
) -> tuple[Coding, Any]:
    """The coding of the kept rows of a column, and their values: floats, or a Categorical."""
    values: Any
    if isinstance(read, Labels):
        values = pd.Categorical.from_codes(read.codes[kept], read.labels).remove_unused_categories()
        if not stated and not isinstance(cells.dtype, pd.CategoricalDtype):
            values = values.reorder_categories(_rising(list(values.categories)))
        coding = Coding(predictor, "category", tuple(values.categories), stated=stated)
    elif read.graded:
        coding = _graded(predictor, tuple(read.texts.values()))
        values = read.values[kept] + coding.first
    else:
        values = read.values[kept]
        limits = {text: limit for limit, text in read.texts.items() if limit in values}
        coding = Coding(predictor, "number", (), limits, read.unit, read.percent_unit)
    if not predictor.plain and coding.kind in ("category", "ranked_grade"):
        raise RocError("term_needs_numbers", typed=predictor.name, column=str(predictor.column))
    if predictor.function:
        check_positive(predictor, cells[kept] if not kept.all() else cells, values)
    return coding, values


def _rising(labels: list[Any]) -> list[Any]:
    """Bands such as <=20, 20-50 and >50, from the lowest. Other labels stay as they are."""
    bounds = {}
    for label in labels:
        if not (band := _BAND.fullmatch(fold(label))):
            return labels
        bounds[label] = float(band[2]), band[1] not in ("<", "≤"), band[1] in (">", "≥")
    return sorted(labels, key=bounds.__getitem__)


def _graded(predictor: Predictor, grades: tuple[str, ...]) -> Coding:
    keys = [label_key(grade) for grade in grades]
    numbers = [key for key in keys if isinstance(key, int) and not isinstance(key, bool)]
    if len(numbers) == len(keys) and (np.diff(numbers) == 1).all():
        return Coding(predictor, "numbered_grade", tuple(numbers))
    return Coding(predictor, "ranked_grade", grades)


def names_patients(categories: int, rows: int) -> bool:
    """Many labels, in over half of the rows, name patients rather than describe them."""
    return categories > max(_MOST_SPARSE_CATEGORIES, rows / 2)


def check_positive(predictor: Predictor, cells: pd.Series, values: Floats) -> None:
    """Leaving out the zeros of a marker would leave out its healthiest patients."""
    if (undefined := predictor.undefined(values)).any():
        where = quote(cells, np.flatnonzero(undefined))
        shift = 1 + np.ceil(-np.nanmin(values))
        meant = replace(predictor, shift=shift).written(str(predictor.column))
        about = {"typed": predictor.name, "column": str(predictor.column), "where": where}
        raise RocError("log_not_positive", **about, meant=re.sub("^ln", "log", meant))


def as_typed(coding: Coding, cells: pd.Series, *, trained: bool) -> bool:
    """Whether a user's estimator expects a column's own cells, rather than their values.

    It knows its own categories, and a trained one its own numbers; but not what ``order`` ranks.
    """
    if not coding.predictor.plain:
        return False
    if coding.kind in ("numbered_grade", "ranked_grade"):
        return hasattr(cells, "cat") or (trained and cells.dtype.kind in "iuf")
    return bool(cells.dtype != float)


@dataclass(frozen=True, eq=False)
class PredictorTable:
    """``features`` has the predictors' values, and ``codings`` how the cells became those.

    ``original`` holds any of them as they were before cleaning, for the user's estimator.
    """

    features: pd.DataFrame
    codings: tuple[Coding, ...]
    original: pd.DataFrame

    @cached_property
    def values(self) -> Floats:
        return as_numbers(self.features)


def is_categorical(features: pd.DataFrame) -> tuple[bool, ...]:
    """For each predictor, whether it holds labels."""
    return tuple(isinstance(dtype, pd.CategoricalDtype) for dtype in features.dtypes)


def as_numbers(features: pd.DataFrame) -> Floats:
    """The predictors as one matrix: a category is its code, and what is missing is NaN."""
    categorical = np.array(is_categorical(features))
    if not categorical.any():
        return np.array(features.to_numpy(dtype=np.float64), order="C")
    matrix = np.empty(features.shape)
    matrix[:, ~categorical] = features.loc[:, ~categorical].to_numpy(dtype=np.float64)
    for position in np.flatnonzero(categorical):
        codes = features.iloc[:, position].cat.codes.to_numpy()
        matrix[:, position] = np.where(codes < 0, np.nan, codes)
    return matrix


def named_units(model: Model, codings: Sequence[Coding]) -> dict[int, float | str]:
    """A model's ``per``, under the positions of the predictors."""
    positions = {coding.name: position for position, coding in enumerate(codings)}
    units = {}
    for typed, unit in (model.per or {}).items():
        made = [c for c in codings if fold(c.predictor.column) == fold(typed)]
        if made and not any(coding.predictor.plain for coding in made):
            raise RocError("per_of_a_term", typed=str(typed), term=made[0].name, option="per")
        position = positions[find(typed, positions, "predictor")]
        if codings[position].categorical or codings[position].predictor.knots:
            raise RocError("per_needs_one_ratio", typed=str(typed), option="per")
        units[position] = unit
    return units
