"""How a journal sets statistics: italic symbols, raised citations and a true minus sign."""

import re
from collections.abc import Iterator
from typing import Literal, TypeAlias

from clinroc_jupyter._report.document import CITATION, PLACEHOLDER

Look: TypeAlias = Literal["plain", "italic", "raised", "marked"]

_SYMBOL = r"(?:[PtZzqnFHUrβκ]|χ(?=²))"
_ITALIC = (
    rf"(?<![A-Za-z0-9_/])(?:{_SYMBOL}(?=²?(?:\([\d., ]+\))? ?[=<>≥≤] ?[-−]?\d)"  # P = 0.02
    rf"|{_SYMBOL}(?=²?[ -]?(?:values?\b|tests?\b|statistics?\b|值|检验|分布))"
    r"|P(?= (?:for|vs|is|not|\(Holm)\b)"
    r"|x̄(?= ± s)|(?<=x̄ ± )s\b|M(?=[(（] ?Q1)|Q(?=1[,，] ?Q3)|(?<=[,，] )Q(?=3)|(?<=，)Q(?=3）))"
)
_ALONE = re.compile(rf"(?<![^/]){_SYMBOL}(?=²?(?:/|$))")  # a heading such as P, or t/Z/χ²
_LOOKS = re.compile(
    rf"(?P<marked>{PLACEHOLDER.pattern})|(?P<cited>{CITATION.pattern})|(?P<italic>{_ITALIC})"
)
# A hyphen would let a line break before the digits. In CA19-9 it follows a letter or a digit.
_MINUS = re.compile(r"(?<![A-Za-z0-9_)\]）%-])-(?=\d+\.\d|∞| \d[\d.]* × | exp\()")


def pieces(text: str, *, heading: bool = False) -> Iterator[tuple[str, Look]]:
    """A sentence or a table's cell in runs of one look each."""
    text, end = _MINUS.sub("−", text), 0
    alone = heading and _ALONE.match(text)
    for match in (_ALONE if alone else _LOOKS).finditer(text):
        yield text[end : match.start()], "plain"
        end = match.end()
        if match.lastgroup == "cited":
            # English sets "test [1]." on the line; Chinese raises it, with no space before.
            yield match[0][1:-1], "plain" if text[: match.start()].endswith(" ") else "raised"
        else:
            yield match[0], "marked" if match.lastgroup == "marked" else "italic"
    yield text[end:], "plain"
