"""Values that are one word, a number or several numbers, and mean the same in any cell."""

import keyword
import math
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Integral
from typing import Any

from clinroc_jupyter._cell.reading import quoted
from clinroc_jupyter._cell.scope import python_name
from clinroc_jupyter._cell.vocabulary import NUMBER, TRUTHS
from clinroc_jupyter._syntax.spans import Span, shorten
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

LONGEST_VALUE = 1000

_DECIMAL = r"([0-9]{1,18}(?:\.[0-9]{0,18})?|\.[0-9]{1,18})"
_WHOLE = re.compile(r"[-+]?[0-9]{1,60}")
_PERCENT = re.compile(rf"{_DECIMAL}\s*%")
_RATIO = re.compile(rf"{_DECIMAL}\s*([:/])\s*{_DECIMAL}")
_REPEATED = re.compile(r"([0-9]{1,9})\s*[xX×*]\s*([0-9]{1,9})")
_WITH_UNIT = re.compile(r"[\w. -]{1,30}[^\W\d_]")
_VALIDATIONS = ("auto", "loo", "bootstrap", "optimism", "none")


def text(span: Span) -> str:
    """The whole value as it was typed, without its quotes."""
    if len(span.text) > LONGEST_VALUE:
        raise span.point(RocError("value_too_long", most=LONGEST_VALUE))
    token = quoted(span, 0)
    return token.value if token else span.text


def word(span: Span) -> str:
    """One of an option's fixed words, which ``roc()`` checks."""
    return python_name(text(span)).lower()


def as_number(span: Span) -> int | float | None:
    """The number that the span spells, if it does."""
    if _WHOLE.fullmatch(span.plain):
        return int(span.plain)
    return float(span.plain) if NUMBER.fullmatch(span.plain) else None


def number_or_text(span: Span) -> int | float | str:
    amount = as_number(span)
    return text(span) if amount is None else amount


def expected(span: Span, what: str, *examples: str) -> RocError:
    """The error for a value that is not what ``cell.expected.<what>`` describes."""
    values = {"expected": Phrase(f"cell.expected.{what}", examples=examples)}
    if "#" in span.plain:
        return span.point(RocError("comment_in_value", **values, typed=shorten(span.text)))
    return span.point(RocError("unexpected_value", **values, typed=shorten(span.text)))


def whole(span: Span) -> int:
    if not _WHOLE.fullmatch(span.plain):
        raise expected(span, "whole")
    return int(span.plain)


def number(span: Span, example: str, what: str = "number") -> float:
    if (amount := as_number(span)) is None:
        raise expected(span, what, example)
    return amount


def is_truth(span: Span) -> bool:
    return span.plain.lower() in TRUTHS


def truth(span: Span) -> bool:
    if not is_truth(span):
        raise expected(span, "truth")
    return TRUTHS[span.plain.lower()]


def _ratio(span: Span, signs: str) -> tuple[Fraction, Fraction] | None:
    match = _RATIO.fullmatch(span.plain)
    if match and match[2] in signs and Fraction(match[3]):
        return Fraction(match[1]), Fraction(match[3])
    return None


def share(span: Span, examples: tuple[str, ...] = ("0.05", "5%")) -> float:
    """``0.05``, ``5%`` or ``1/20``. Decimal arithmetic makes 7% exactly the float 0.07."""
    if percent := _PERCENT.fullmatch(span.plain):
        return float(Decimal(percent[1]).scaleb(-2))
    if ratio := _ratio(span, "/"):
        return float(ratio[0] / ratio[1])
    if (number := as_number(span)) is None:
        raise expected(span, "share", *examples)
    return number


def level(span: Span) -> float:
    return share(span, ("0.95", "95%"))


def cost(span: Span) -> float:
    """``5``, ``5:1`` or ``1/5``."""
    if ratio := _ratio(span, ":/"):
        return float(ratio[0] / ratio[1])
    if (amount := as_number(span)) is None:
        raise expected(span, "number", "5", "5:1")
    return amount


def split(span: Span) -> float:
    """The test share: ``7:3``, ``0.3`` or ``30%``."""
    if ratio := _ratio(span, ":"):
        return float(ratio[1] / sum(ratio))
    if "/" in span.plain or ":" in span.plain:
        raise expected(span, "split")
    return share(span, ("0.3", "30%", "7:3"))


def folds(span: Span) -> int | tuple[int, int] | str:
    """``5``, ``5 x 10``, or the name of another way to validate."""
    if repeated := _REPEATED.fullmatch(span.plain):
        return int(repeated[1]), int(repeated[2])
    if _WHOLE.fullmatch(span.plain):
        return int(span.plain)
    if word(span) not in _VALIDATIONS:
        raise expected(span, "one_of", "5", "5 x 10", *_VALIDATIONS, "@splitter")
    return word(span)


def horizons(span: Span) -> list[float | str]:
    """Numbers, or spans such as ``3 years``, which ``roc()`` puts in the time column's unit."""
    grouped = re.search(r"[0-9],[0-9]{3}(?![0-9])", span.text)
    if grouped and (", " in span.text or grouped[0][2] == "0"):
        raise span.part(*grouped.span()).point(RocError("grouped_horizon"))
    pieces = re.finditer(r"(?:^|(?<=[,;]))[^,;]*", span.plain)
    return [horizon(span.part(*piece.span())) for piece in pieces]


def horizon(span: Span) -> float | str:
    time = as_number(span)
    if time is None and _WITH_UNIT.fullmatch(span.plain):
        return span.text
    if time is None or not math.isfinite(time):
        raise expected(span, "time")
    return time


def identifier(span: Span) -> str:
    name = python_name(text(span))
    if not name.isidentifier() or keyword.iskeyword(name):
        raise expected(span, "variable")
    return name


def items(value: Any) -> list[Any]:
    """One value or several, as a list."""
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def write_number(value: Any) -> str:
    """Reading it back gives the same value, to the last digit."""
    if isinstance(value, str):
        return value
    return str(int(value)) if isinstance(value, Integral) else repr(float(value))


def write_numbers(value: Any) -> str:
    return ", ".join(map(write_number, items(value)))
