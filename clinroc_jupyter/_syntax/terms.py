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


FUNCTIONS: Mapping[str, Function] = {
    "log": Function(np.log, ("marker", "predictor")),
    "ln": Function(np.log, ("marker", "predictor")),
    "log2": Function(np.log2),
    "log10": Function(np.log10),
    "sqrt": Function(np.sqrt),
    "exp": Function(np.exp),
    "abs": Function(np.abs),
    "spline": Function(None, ("predictor",)),
}
COMPUTED = {name: function.compute for name, function in FUNCTIONS.items() if function.compute}

OPENING = re.compile(rf"({'|'.join(FUNCTIONS)})\s*\(", re.I | re.A)
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?")


@dataclass(frozen=True)
class Call:
    """A function of a column, or a spline of such a call. ``knots`` is as typed, or empty.

    Unless ``known``, the argument is no column but the text in the brackets, as in ``log(x + 1)``.
    """

    function: str
    argument: "Call | str"
    knots: str = ""
    known: bool = False

    @property
    def column(self) -> str:
        return self.argument if isinstance(self.argument, str) else self.argument.column

    def __str__(self) -> str:
        return f"{self.function}({self.argument}{self.knots and ', '}{self.knots})"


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
    return Call(function, inside if name is None else name, knots, known=name is not None)
