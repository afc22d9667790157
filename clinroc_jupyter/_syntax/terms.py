"""The functions of a column, and the parser of a term such as ``spline(log(CRP), 4)``."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from clinroc_jupyter._syntax.quoting import plain

Use: TypeAlias = Literal["marker", "predictor"]
# Gives the column that a text names, if it names one.
Lookup: TypeAlias = Callable[[str], str | None]


@dataclass(frozen=True)
class Function:
    """What it computes, if that is one value a row, and where a formula takes it.

    ``where`` and ``define`` take every function that a marker does.
    """

    compute: Callable[[Any], Any] | None
    uses: tuple[Use, ...] = ("marker",)
    inverse: Callable[[Any], Any] | None = None  # which a predictor needs, for its axes


FUNCTIONS: Mapping[str, Function] = {
    "log": Function(np.log, ("marker", "predictor"), np.exp),
    "ln": Function(np.log, ("marker", "predictor"), np.exp),
    "log2": Function(np.log2, ("marker", "predictor"), np.exp2),
    "log10": Function(np.log10, ("marker", "predictor"), lambda power: 10.0**power),
    "sqrt": Function(np.sqrt, ("marker", "predictor"), np.square),
    "exp": Function(np.exp),
    "abs": Function(np.abs),
    "spline": Function(None, ("predictor",)),
}
COMPUTED = {name: function.compute for name, function in FUNCTIONS.items() if function.compute}
# Of ``where`` and ``define`` alone. The first three pick one of their arguments in each row.
PICKING = ("min", "max", "first")
OF_SEVERAL = (*PICKING, "missing")

OPENING = re.compile(rf"({'|'.join(FUNCTIONS)})\s*\(", re.I | re.A)
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?")
_AMOUNT = r"[0-9]{1,12}(?:\.[0-9]{1,12})?|\.[0-9]{1,12}"
_SHIFTS = (
    re.compile(rf"(?P<column>.*\S)\s*(?P<sign>[-+])\s*(?P<amount>{_AMOUNT})"),
    re.compile(rf"(?P<amount>{_AMOUNT})\s*(?P<sign>\+)\s*(?P<column>.+)"),
)


@dataclass(frozen=True)
class Call:
    """A function of a column, or a spline of such a call. ``knots`` is as typed, or empty.

    ``shift`` is added to the column first, as in ``log(x + 1)``. Unless ``known``, the argument is
    no column but the text in the brackets, as in ``log(x / y)``.
    """

    function: str
    argument: "Call | str"
    knots: str = ""
    known: bool = False
    shift: float = 0

    @property
    def column(self) -> str:
        return self.argument if isinstance(self.argument, str) else self.argument.column

    def __str__(self) -> str:
        inside = shifted(str(self.argument), self.shift)
        return f"{self.function}({inside}{self.knots and ', '}{self.knots})"


def shifted(name: str, shift: float) -> str:
    amount = np.format_float_positional(abs(shift), trim="-")
    return f"{name} {'+' if shift > 0 else '-'} {amount}" if shift else name


def call_of(text: str, use: Use | None = None, column: Lookup = lambda text: None) -> Call | None:
    """The call that the whole text is, if it has this use. A column of that very name wins."""
    text = text.strip()
    marks = plain(text)
    opening = OPENING.match(marks)
    if not opening or not marks.endswith(")") or column(text) is not None:
        return None
    function, inside, knots = opening[1].lower(), text[opening.end() : -1].strip(), ""
    if not inside or (use and use not in FUNCTIONS[function].uses):
        return None
    if function == "spline" and column(inside) is None:
        before, _, last = plain(inside).rpartition(",")
        if before and _NUMBER.fullmatch(last.strip()):
            inside, knots = inside[: len(before)].rstrip(), last.strip()
        inner = OPENING.match(plain(inside))
        if inner and inner[1].lower() in COMPUTED and (call := call_of(inside, use, column)):
            return Call(function, call, knots, call.known)
    name = column(inside)
    for pattern in _SHIFTS if name is None and function != "spline" else ():
        parts = pattern.fullmatch(plain(inside))
        if parts and (real := column(inside[slice(*parts.span("column"))])) is not None:
            return Call(function, real, known=True, shift=float(parts["sign"] + parts["amount"]))
    return Call(function, inside if name is None else name, knots, known=name is not None)
