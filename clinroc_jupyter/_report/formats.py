"""How numbers are printed."""

import math

from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._stats.results import Estimate
from clinroc_jupyter._text.words import Words

UNDEFINED = "—"
OPERATORS = {">=": "≥", "<=": "≤"}


def decimal(value: float, places: int = 3) -> str:
    if math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    return f"{value:z.{places}f}"


def percent(value: float) -> str:
    """Without the sign. Only all is 100.0, and only none is 0.0."""
    for places in range(1, 8):
        text = decimal(100 * value, places)
        if value in (0, 1) or math.isnan(value) or float(text) not in (0, 100):
            break
    return text


def multiple(value: float) -> str:
    """A ratio: two decimals, and more where it is small."""
    if 0 < value < 1e-4 or 1e6 <= value < math.inf:
        return f"{value:.1e}"
    small = 0 < value < 0.1
    return decimal(value, 1 - math.floor(math.log10(value)) if small else 0 if value >= 100 else 2)


def significant(value: float) -> str:
    """A coefficient: three decimals, and more where it would have under two digits."""
    small = 0 < abs(value) < 0.01
    return decimal(value, min(1 - math.floor(math.log10(abs(value))), 15) if small else 3)


def count(value: float) -> str:
    """A number of patients; a weighted one has a decimal."""
    return decimal(value, 0 if math.isnan(value) or float(value).is_integer() else 1)


def p_value(value: float) -> str:
    """Never 0, and never rounded across 0.05."""
    if value < 0.001:
        return "<0.001"
    return decimal(math.floor(value * 1e4) / 1e4, 4) if 0.0495 <= value < 0.05 else decimal(value)


def level(value: float) -> str:
    return f"{100 * value:.10g}%"


def criterion(operator: str, text: str) -> str:
    """``≥ 0.22``. A detection limit is quoted, so that it is not read as a second operator."""
    if not text:
        return UNDEFINED
    return f"{OPERATORS[operator]} " + (f"“{text}”" if text[0] in "<>≤≥＜＞" else text)


STYLES = {"decimal": decimal, "percent": percent, "multiple": multiple, "significant": significant}
STYLES["fixed"] = decimal  # three decimals always, where 0.5 does not mean "no effect"
# A reader judges an interval by which side of these its limits lie on.
_NULLS = {"decimal": (0, 0.5), "multiple": (1,)}
_MOST_PLACES = 8


def with_limits(quantity: Estimate, style: str = "decimal") -> tuple[str, ...]:
    """The value and its limits, with more decimals where a limit would round to "no effect".

    A ratio also gets enough to tell it from its limits.
    """
    numbers = (quantity.value, quantity.low, quantity.high)
    texts = tuple(map(STYLES[style], numbers))

    def hidden() -> bool:
        pairs = zip(numbers[1:], texts[1:], strict=True)
        merged = any(text == texts[0] and abs(limit - numbers[0]) > 1e-8 for limit, text in pairs)
        return (merged and style == "multiple") or any(
            abs(limit - null) > 1e-12 and math.isfinite(limit) and float(text) == null
            for limit, text in zip(numbers[1:], texts[1:], strict=True)
            for null in _NULLS.get(style, ())
        )

    for places in range(3, _MOST_PLACES + 1):
        if not hidden():
            break
        texts = tuple(decimal(number, places) for number in numbers)
    return texts


def estimate(words: Words, quantity: Estimate, style: str = "decimal") -> Cell:
    """``0.731`` and ``(0.619 to 0.820)``, in one of ``STYLES``."""
    value, low, high = with_limits(quantity, style)
    if math.isnan(quantity.low):
        return Cell(value)
    return Cell(value, words("format.interval", low=low, high=high))
