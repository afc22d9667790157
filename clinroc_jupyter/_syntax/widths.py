"""How wide a text is, without a font to measure it in, and where it may break."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

Measure: TypeAlias = Callable[[str], float]

_UNSEEN = ("Mn", "Me", "Cf")
# A word, or a Chinese character, with the spaces and closing signs that may not start a line.
WORD = re.compile(
    r"\s*[（【“]*(?:[\u2e80-\u9fff]|(?:[^\s\u2e80-\u9fff]|\xa0)+)[，。、；：）】”]*\s*"
)


@lru_cache(maxsize=4096)
def terminal_width(text: str) -> int:
    """Columns of a terminal: two for a Chinese character and none for an accent."""
    shown = (character for character in text if unicodedata.category(character) not in _UNSEEN)
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in shown)


@lru_cache(maxsize=4096)
def serif_width(text: str) -> float:
    """The width in Times: exact for numbers, a little generous for words."""
    return sum(map(_serif_advance, text))


@lru_cache(maxsize=4096)
def _serif_advance(character: str) -> float:
    for advance, characters in ((0.25, " .,"), (0.34, "()-/:;ijlftrI"), (0.85, "%mw"), (1, "MW@")):
        if character in characters:
            return advance
    if character.isascii():
        return 0.5 if character.isdigit() or character.islower() else 0.7
    return 0.7 if character in "−–≥≤±×" or character < "\u2000" else 1.0


def wrapped(text: str, room: float, measure: Measure) -> list[str]:
    """Like ``textwrap.wrap``, which counts a Chinese character as one letter."""
    lines = [""]
    for word in WORD.findall(text):
        for piece in [word] if measure(word.rstrip()) <= room else word:
            if lines[-1] and measure((lines[-1] + piece).rstrip()) > room:
                lines.append("")
            lines[-1] += piece
    return [line.rstrip() for line in lines]
