"""A predictor as it is typed: a column, ``log(column)`` or ``spline(column, knots)``."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._stats.regression.spline import FIRST_QUANTILE
from clinroc_jupyter._syntax.terms import Call, call_of
from clinroc_jupyter.errors import RocError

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
    if not isinstance(typed, str) or not call_of(typed, "predictor"):
        return Predictor(str(typed), typed)
    real = {fold(column) for column in columns}
    call = call_of(typed, "predictor", lambda text: text if fold(text) in real else None)
    if call is None:
        return Predictor(typed, typed)
    if call.function != "spline":
        return Predictor(typed, call.column, log=True)
    knots = float(call.knots or _USUAL_KNOTS)
    if knots not in FIRST_QUANTILE:
        raise RocError("spline_knots", typed=typed, column=str(call.argument))
    return Predictor(typed, call.column, log=isinstance(call.argument, Call), knots=int(knots))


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
