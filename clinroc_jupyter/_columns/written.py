"""Numbers as people write them: decimal commas, thousands separators, percent signs, limits."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real

# Not NFKC, which would read 10⁹ as 109 and ① as 1.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–﹣。’\xa0\u2009\u202f\u3000﹤﹥≦≧⩽⩾﹪", "---.'    <>≤≥≤≥%"
)
_SIGNS = {"<=": "≤", "=<": "≤", ">=": "≥", "=>": "≥", "小于": "<", "大于": ">"}
LONGEST_NUMBER = 100
_PLAIN = re.compile(r"[+-]?[0-9]+")
_PARTS = re.compile(r"'?(<=|=<|>=|=>|小于|大于|[<>≤≥])? *([-+0-9.,' eE]*[0-9.]) *(%?)")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?P<by>[{thousands}' ])[0-9]{{3}}(?:(?P=by)[0-9]{{3}})*"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if thousands == "," else ""
    digits = rf"(?:[0-9]+|{grouped}{lakhs})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return re.compile(rf"[+-]?(?:{digits})(?:[eE][+-]?[0-9]+)?")


_WITH_POINT, _WITH_COMMA = _pattern(".", ","), _pattern(",", ".")
_FROM_POINT, _FROM_COMMA = str.maketrans("", "", ",' "), str.maketrans(",", ".", ".' ")


@dataclass(frozen=True, slots=True)
class Written:
    """A number's value if the decimal mark is a point, and if it is a comma; NaN if impossible."""

    point: float
    comma: float
    sign: str = ""
    percent: bool = False

    @property
    def decimal(self) -> str:
        """The only decimal mark with which this can be read; "" if both will do."""
        return "," if math.isnan(self.point) else "." if math.isnan(self.comma) else ""

    @property
    def two_ways(self) -> bool:
        return not self.decimal and self.point != self.comma


def narrow(text: str) -> str:
    """The text with full-width digits and signs as their ASCII forms."""
    return text if text.isascii() else text.translate(_NARROW)


def written(cell: object) -> Written | None:
    """The number in a trimmed cell, if there is one. It may be infinite."""
    if not isinstance(cell, str):
        if not isinstance(cell, Real | Decimal):
            return None
        try:
            return Written(float(cell), float(cell))
        except OverflowError:
            return Written(math.inf, math.inf)
    if len(cell) > LONGEST_NUMBER:
        return None
    if _PLAIN.fullmatch(cell):
        return Written(float(cell), float(cell))
    parts = _PARTS.fullmatch(narrow(cell))
    if not parts:
        return None
    sign, digits, percent = parts.groups("")
    point = float(digits.translate(_FROM_POINT)) if _WITH_POINT.fullmatch(digits) else math.nan
    comma = float(digits.translate(_FROM_COMMA)) if _WITH_COMMA.fullmatch(digits) else math.nan
    if math.isnan(point) and math.isnan(comma):
        return None
    return Written(point, comma, _SIGNS.get(sign, sign), bool(percent))


def decimal_marks(numbers: Iterable[Written | None]) -> set[str]:
    """The decimal marks that these numbers prove to be in use."""
    return {number.decimal for number in numbers if number} - {""}


def rewritten(number: Written, value: float) -> float | str:
    """A cell with this number's signs and another value, which no decimal mark can misread."""
    text = f"{value:.12g}"
    if not number.sign and not number.percent:
        return float(text)
    again = written(text)
    return f"{number.sign}{text}{'0' if again and again.two_ways else ''}{'%' * number.percent}"
