"""Arithmetic on results of which some are known only to lie beyond a detection limit.

Each row carries the least and the most that it can be, as in Moore, Interval Analysis (1966),
so a comparison is true or false only if it is so for every value that the result may have had.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._columns.values import Numbers
from clinroc_jupyter._columns.written import written
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._syntax.terms import COMPUTED

_OPERATIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
}
# In binary, 0.3 / 0.1 falls short of 3. Computed values this close are equal, as they are on paper.
_ROUNDING = 1e-13
# "<0.5" stops this far short of 0.5: well clear of rounding, and finer than any assay.
_SHORT = 1e-9
_LEAST_POSITIVE = 1e-150


@dataclass(frozen=True)
class Amounts:
    """NaN where missing. A result beyond a limit has that limit as its value."""

    value: Floats
    low: Floats
    high: Floats
    computed: bool = False

    @staticmethod
    def exact(value: Floats, *, computed: bool = False) -> "Amounts":
        return Amounts(value, value, value, computed)

    @staticmethod
    def measured(numbers: Numbers) -> "Amounts":
        if numbers.graded or not numbers.texts:
            return Amounts.exact(numbers.values)
        value, low, high = (numbers.values.copy() for _ in range(3))
        # Where no result is negative, one below the limit is a small amount, not a negative one.
        floor = _LEAST_POSITIVE if np.nanmin(value) > 0 else -math.inf
        for stand_in, text in numbers.texts.items():
            rows, number = numbers.values == stand_in, written(text)
            assert number is not None
            outwards = -1 if number.sign in "<≤" else 1
            value[rows] = edge = math.nextafter(stand_in, -outwards * math.inf)
            if number.sign in "<>":
                edge += outwards * max(abs(edge) * _SHORT, _LEAST_POSITIVE)
            low[rows], high[rows] = (floor, edge) if outwards < 0 else (edge, math.inf)
        return Amounts(value, low, high)

    @property
    def missing(self) -> Bools:
        return np.isnan(self.value)

    @property
    def at_limit(self) -> Bools:
        return self.low < self.high

    def spans_zero(self) -> Bools:
        return self.at_limit & (self.low <= 0) & (self.high >= 0)


def _result(value: Floats, low: Floats, high: Floats, missing: Bools) -> Amounts:
    """What has no finite value is missing, and a bound that cannot be found is infinite."""
    missing = missing | ~np.isfinite(value)
    low, high = np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)
    value, low, high = (np.where(missing, np.nan, part) for part in (value, low, high))
    return Amounts(value, low, high, computed=True)


@np.errstate(all="ignore")
def applied(function: str, to: Amounts) -> Amounts:
    if function == "-":
        return Amounts(-to.value, -to.high, -to.low, to.computed)
    value, low, high = map(COMPUTED[function], (to.value, to.low, to.high))
    if function == "abs":
        low, high = np.where(to.spans_zero(), 0, np.minimum(low, high)), np.maximum(low, high)
    return _result(value, low, high, to.missing)


def picked(function: str, among: list[Amounts]) -> Amounts:
    """In each row the least, the greatest or the first of those that are not missing."""
    values, lows, highs = (
        np.array(each) for each in zip(*((a.value, a.low, a.high) for a in among), strict=True)
    )
    if function == "first":
        at = np.isnan(values).argmin(axis=0), np.arange(values.shape[1])
        value, low, high = values[at], lows[at], highs[at]
    else:
        extreme = np.fmin if function == "min" else np.fmax
        value, low, high = map(extreme.reduce, (values, lows, highs))
    return Amounts(value, low, high, any(each.computed for each in among))


@np.errstate(all="ignore")
def combined(left: Amounts, sign: str, right: Amounts) -> Amounts:
    def operate(a: Floats, b: Floats) -> Floats:
        values = _OPERATIONS[sign](a, b)
        if sign in "+-":  # 0.3 - 0.1 - 0.2 is a zero divisor, not a tiny one
            return np.where(np.abs(values) < _ROUNDING * np.abs(a), 0.0, values)
        return values

    value, missing = operate(left.value, right.value), left.missing | right.missing
    if not (left.at_limit | right.at_limit).any():
        return _result(value, value, value, missing)
    corners = [operate(a, b) for a in (left.low, left.high) for b in (right.low, right.high)]
    low, high = np.fmin.reduce(corners), np.fmax.reduce(corners)
    if sign in "/^":
        lost = right.spans_zero() if sign == "/" else left.spans_zero()
        if sign == "^":
            lost |= (left.low < 0) & right.at_limit
        low, high = np.where(lost, np.nan, low), np.where(lost, np.nan, high)
    return _result(value, low, high, missing)


@np.errstate(all="ignore")
def compared(left: Amounts, sign: str, right: Amounts) -> Floats:
    """1 where it is true, 0 where it is false, and NaN where that is not known."""
    if sign in (">", "<="):
        return compared(right, "<" if sign == ">" else ">=", left)
    tolerance = _ROUNDING if left.computed or right.computed else 0.0

    def below(a: Floats, b: Floats) -> Bools:
        return (a < b) & ~(b - a <= tolerance * np.minimum(np.abs(a), np.abs(b)))

    if sign in ("<", ">="):
        true, false = below(left.high, right.low), ~below(left.low, right.high)
    else:
        true = below(left.high, right.low) | below(right.high, left.low)
        false = ~true & ~left.at_limit & ~right.at_limit
    truth = np.where((true | false) & ~left.missing & ~right.missing, true, np.nan)
    return truth if sign in ("<", "!=") else 1 - truth


def joined(word: str, truths: list[Floats]) -> Floats:
    """Kleene's three-valued logic: false and unknown is false; true or unknown is true."""
    decisive = 0.0 if word == "and" else 1.0
    stacked = np.array(truths)
    undecided = np.where(np.isnan(stacked).any(axis=0), np.nan, 1 - decisive)
    return np.where((stacked == decisive).any(axis=0), decisive, undecided)
