"""The unit of a time column, and spans such as "3 years" in that unit."""

import re
from fractions import Fraction

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._data.naming import split_unit
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

# The Julian year, as in survival analysis; a month is a twelfth of it.
DAYS = {
    "hour": Fraction(1, 24),
    "day": Fraction(1),
    "week": Fraction(7),
    "month": Fraction(1461, 48),
    "year": Fraction(1461, 4),
}
_SPELLINGS = {
    "hour": "h hr hrs hour hours 小时 小時",
    "day": "d day days 天 日",
    "week": "w wk wks week weeks 周 週 星期",
    "month": "mo mos mon mth mths month months 月 个月 個月",
    "year": "y yr yrs year years 年",
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_NUMERALS = {"半": 0.5, "两": 2} | {digit: n for n, digit in enumerate("一二三四五六七八九十", 1)}
_SPAN = re.compile(rf"([0-9]{{1,9}}(?:\.[0-9]{{1,9}})?|[{''.join(_NUMERALS)}])[ -]?(\D+)")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[^\W\d_A-Za-z]+")
_COUNTS = {"one", "two", "three", "four", "five", "six", "ten", "per"}
_COUNTED_IN_CHINESE = re.compile(r"(小时|天|日|周|月|年)数")


def unit_in_name(name: str) -> str | None:
    """The unit in ``OS (months)``, ``os_days`` or ``生存月数``; none in ``28-day survival``."""
    if unit := _UNITS.get(fold(split_unit(name)[1])):
        return unit
    words = ["", *map(fold, _WORD.findall(name)), ""]
    units = {_UNITS[word] for word in _COUNTED_IN_CHINESE.findall(name)}
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        counted = before.isdigit() or before in _COUNTS or after.isdigit()
        # A lone letter, as in "time_y", may be anything.
        if word in _UNITS and not counted and not (word.isascii() and len(word) == 1):
            units.add(_UNITS[word])
    return units.pop() if len(units) == 1 else None


def unit_of_length(days: float) -> str | None:
    """The unit that is so many days long, allowing for months of 30 days and years of 365."""
    return next((unit for unit, length in DAYS.items() if abs(days / length - 1) < 0.02), None)


def span(text: str) -> tuple[float, str] | None:
    """``3 years``, ``6个月`` or ``半年`` as an amount and its unit; None for any other text."""
    parts = _SPAN.fullmatch(fold(text))
    if not parts or parts[2] not in _UNITS:
        return None
    return float(_NUMERALS.get(parts[1], parts[1])), _UNITS[parts[2]]


def in_unit(text: str, unit: str | None, column: str) -> float:
    """A span such as ``1 year`` in the ``unit`` of this time column."""
    duration = span(text)
    if duration is None:
        raise RocError("not_a_time_span", text=text)
    if unit is None:
        raise RocError("time_unit_unknown", text=text, column=column)
    amount, typed_unit = duration
    return float(Fraction(str(amount)) * DAYS[typed_unit] / DAYS[unit])


def span_phrase(amount: float, unit: str) -> Phrase:
    """``3 years`` or ``3 年``."""
    return Phrase(f"time_span.{unit}", amount=f"{amount:.6g}")
