"""A predictor as it is typed: a column, ``log(column + 1)`` or ``spline(column, knots)``."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._stats.regression.spline import FIRST_QUANTILE
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._syntax.terms import COMPUTED, FUNCTIONS, Call, call_of, shifted
from clinroc_jupyter.errors import RocError

_USUAL_KNOTS = 3


@dataclass(frozen=True)
class Predictor:
    """``name`` is what results call it. ``knots`` is 0 unless it is a spline.

    The ``function``, if there is one, is of the column plus ``shift``.
    """

    name: str
    column: Any
    function: str = ""
    knots: int = 0
    shift: float = 0

    @property
    def plain(self) -> bool:
        return not self.function and not self.knots

    @property
    def log(self) -> bool:
        """Whether it is the natural logarithm of the column as it stands."""
        return self.function == "ln" and not self.shift

    def applied(self, values: Any) -> Any:
        return COMPUTED[self.function](values + self.shift) if self.function else values

    def undone(self, values: Floats) -> Floats:
        """Back in the sheet's units."""
        inverse = FUNCTIONS[self.function].inverse if self.function else None
        return inverse(values) - self.shift if inverse else values

    def undefined(self, values: Floats) -> Bools:
        return values + self.shift < 0 if self.function == "sqrt" else values + self.shift <= 0

    def spaced(self, low: float, high: float, count: int) -> Floats:
        """Values from ``low`` to ``high`` that are evenly spaced once the function is applied."""
        values = self.undone(np.linspace(self.applied(low), self.applied(high), count))
        values[[0, -1]] = low, high
        return values

    def written(self, name: str) -> str:
        """``ln(CRP + 1)``, for a column that is printed as ``CRP``."""
        inside = shifted(name, self.shift)
        return f"{self.function}({inside})" if self.function else name


def parsed(typed: Any, columns: Iterable[Any] = ()) -> Predictor:
    """What a typed predictor means. A real column of that very name wins."""
    if not isinstance(typed, str) or not call_of(typed, "predictor"):
        return Predictor(str(typed), typed)
    real = {fold(column) for column in columns}
    call = call_of(typed, "predictor", lambda text: text if fold(text) in real else None)
    if call is None:
        return Predictor(typed, typed)
    if call.function != "spline":
        return _of(typed, call)
    knots = float(call.knots or _USUAL_KNOTS)
    if knots not in FIRST_QUANTILE:
        raise RocError("spline_knots", typed=typed, column=str(call.argument))
    inner = call.argument
    term = _of(typed, inner) if isinstance(inner, Call) else Predictor(typed, inner)
    return replace(term, knots=int(knots))


def _of(typed: str, call: Call) -> Predictor:
    function = "ln" if call.function == "log" else call.function
    return Predictor(typed, call.column, function, shift=call.shift)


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
