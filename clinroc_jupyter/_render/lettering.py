"""Measuring and wrapping the text of a figure. Lengths are in points."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

_HAN = "\u2e80-\u9fff\uac00-\ud7af"
_CLOSING = "，。、；：！？）】》”%"
_SIGNS = "=<>≤≥±"
# Between words. "n = 150" is one, and no line starts with the slash of "A / B".
_SPACE = rf"(?<= )(?<![{_SIGNS}] )(?![{_SIGNS}/] )"
# In Chinese, at either end of a run of characters, or within it where none is left alone.
_IN_CHINESE = (
    rf"(?<=[{_HAN}，、；）])(?![{_HAN}{_CLOSING} ])|(?<![{_HAN}（【《“(])(?=[{_HAN}])"
    rf"|(?<=[{_HAN}]{{2}})(?![{_CLOSING}])(?=[{_HAN}]{{2}})"
)
# Where a line may break, the best first: after a name's colon, after a comma or before a bracket,
# between words or Chinese characters, at any space or after a joining sign, anywhere.
_BREAKS = (
    re.compile(r"(?<=: )|(?<=：)"),
    re.compile(r"(?<=, )|(?<=，)|(?<= / )|(?<= )(?=\()|(?=（)"),
    re.compile(rf"{_SPACE}|{_IN_CHINESE}"),
    re.compile(r"(?<=[-_/～ ])"),
    re.compile(r"(?<=.)"),
)
_NUMBERS = re.compile(r"(?:(?<=:) |(?<=：))(?=[−\d][^:：]*$)")


def numbers_below(text: str) -> str:
    """``name: 0.731 (0.619 to 0.820)`` on two lines."""
    return _NUMBERS.sub("\n", text)


def printable(text: str) -> str:
    """``text`` without control and formatting characters, which have no shape."""
    spaced = re.sub(r"[^\S\n\u3000]", " ", text)
    hidden = ("Cc", "Cf", "Cs")
    return "".join(c for c in spaced if c == "\n" or unicodedata.category(c) not in hidden)


@dataclass(frozen=True)
class Lettering:
    """The one font and size of a figure."""

    families: tuple[str, ...]
    size: float

    @property
    def font(self) -> FontProperties:
        return FontProperties(family=list(self.families), size=self.size)

    @property
    def options(self) -> dict[str, Any]:
        """For a matplotlib text. A user's ``$5 to $9`` is not mathematics."""
        return {
            "fontproperties": self.font,
            "parse_math": False,
            "usetex": False,
            "linespacing": 1.2,
        }

    def width(self, text: str) -> float:
        return max(_width(self, line) for line in text.split("\n"))

    def height(self, text: str) -> float:
        return (text.count("\n") + 1) * 1.25 * self.size if text else 0.0

    def wrap(self, text: str, width: float) -> str:
        """``text`` on lines no wider than ``width``."""
        lines = []
        for paragraph in printable(text).split("\n"):
            line = ""
            for piece in self._pieces(paragraph, width, 0):
                if line and self.width((line + piece).rstrip()) > width:
                    lines.append(line.rstrip())
                    line = ""
                line += piece
            lines.append(line.rstrip())
        return "\n".join(lines)

    def wrap_alike(self, texts: Sequence[str], width: float) -> list[str]:
        """Entries of one list: if one has its numbers under its name, they all have."""
        if any(_NUMBERS.search(text) and self.width(printable(text)) > width for text in texts):
            texts = [numbers_below(text) for text in texts]
        return [self.wrap(text, width) for text in texts]

    def widest_word(self, text: str) -> float:
        """The least width to which ``text`` wraps without breaking a word."""
        return max(self.width(word.strip()) for word in _BREAKS[2].split(printable(text)))

    def _pieces(self, text: str, width: float, level: int) -> Iterator[str]:
        if level == len(_BREAKS) or self.width(text.rstrip()) <= width:
            yield text
            return
        for piece in filter(None, _BREAKS[level].split(text)):
            yield from self._pieces(piece, width, level + 1)


@lru_cache(maxsize=4096)
def _width(lettering: Lettering, line: str) -> float:
    if not line:
        return 0.0
    return text_to_path.get_text_width_height_descent(line, lettering.font, ismath=False)[0]
