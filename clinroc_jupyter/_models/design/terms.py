"""A predictor as it is typed: a column, ``log(column)`` or ``spline(column, knots)``."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._stats.regression.spline import FIRST_QUANTILE
from clinroc_jupyter.errors import RocError

_LOG = re.compile(r"\s*(?:log|ln)\s*[(（]\s*(.+?)\s*[)）]\s*", re.IGNORECASE)
_SPLINE = re.compile(r"\s*spline\s*[(（]\s*(.+?)\s*[)）]\s*", re.IGNORECASE)
_KNOTS = re.compile(r"(.+?)\s*[,，]\s*([-+]?\d+(?:\.\d+)?)")
_USUAL_KNOTS = 3


@dataclass(frozen=True)
class Predictor:
    """``name`` is what results call it. ``knots`` is 0 unless it is a spline."""

    name: str
    column: Any
    log: bool = False
    knots: int = 0

    @property
    def plain(self) -> bool:
        return not self.log and not self.knots


def parsed(typed: Any, columns: Iterable[Any] = ()) -> Predictor:
    """What a typed predictor means. A real column of that very name wins."""
    if not isinstance(typed, str) or not (_LOG.fullmatch(typed) or _SPLINE.fullmatch(typed)):
        return Predictor(str(typed), typed)
    real = {fold(column) for column in columns}
    predictor = Predictor(typed, typed)
    if fold(typed) not in real and (spline := _SPLINE.fullmatch(typed)):
        predictor = replace(predictor, column=spline[1], knots=_USUAL_KNOTS)
        if fold(spline[1]) not in real and (counted := _KNOTS.fullmatch(spline[1])):
            if float(counted[2]) not in FIRST_QUANTILE:
                raise RocError("spline_knots", typed=typed, column=counted[1])
            predictor = replace(predictor, column=counted[1], knots=int(float(counted[2])))
    if fold(predictor.column) not in real and (log := _LOG.fullmatch(predictor.column)):
        predictor = replace(predictor, column=log[1], log=True)
    return predictor


def plain_predictors(columns: Iterable[Any]) -> list[Predictor]:
    """Each column as it is. Those of a matrix are called x1, x2 and so on."""
    every = list(columns)
    is_matrix = every == list(range(len(every)))
    return [Predictor(f"x{column + 1}" if is_matrix else str(column), column) for column in every]


def typed_predictors(features: Any, columns: Sequence[Any]) -> list[Predictor]:
    """A model's ``features``, beside the real ``columns`` that ``source_columns`` led to."""
    plain = plain_predictors(columns)
    if not isinstance(features, list):
        return plain
    typed = (
        parsed(name, [predictor.column]) for name, predictor in zip(features, plain, strict=True)
    )
    return [
        predictor if term.plain else replace(term, column=predictor.column)
        for term, predictor in zip(typed, plain, strict=True)
    ]


def source_columns(features: Any, columns: Iterable[Any]) -> Any:
    """A model's ``features``, with each term replaced by the column that it is made from."""
    if not isinstance(features, list):
        return features
    return [parsed(typed, columns).column for typed in features]
