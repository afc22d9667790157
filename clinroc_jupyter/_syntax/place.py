"""A stretch of an expression, and how an error points at it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

_AROUND = 40

_QUOTING = ("text", "typed", "dates", "number", "either", "neither")

Stretch = tuple[int, int]


@dataclass(frozen=True)
class Place:
    """``option`` is ``where``, ``define`` or ``scores``; ``name`` is the column being defined.

    ``withheld`` has the stretches of the whole expression that are values of an identifier.
    """

    option: str
    name: str
    expression: str
    start: int
    end: int
    withheld: tuple[Stretch, ...] = ()

    @property
    def text(self) -> str:
        return self.expression[self.start : self.end]

    @property
    def is_withheld(self) -> bool:
        return any(start < self.end and self.start < end for start, end in self.withheld)

    def to(self, other: "Place") -> "Place":
        return replace(self, end=other.end)

    def mark(self, error: RocError) -> RocError:
        """The error with these offsets among its values, and carets under its message."""
        texts = [self.expression[start:end] for start, end in self.withheld]
        said = {
            key: masked(value, texts) if isinstance(value, str) and key != "expression" else value
            for key, value in error.values.items()
        }
        if self.is_withheld:
            # A message may quote a part of a value, or respell it.
            said |= {key: "…" for key in _QUOTING if key in said}
        error.values = {**vars(self), **said, "option": self.option}
        if texts and error.code:
            error.args = (error._message(["en"]),)
        expression = masked(self.expression, texts)
        lead = {"where": "where: ", "define": f"define: {self.name} = "}.get(self.option, "")
        before, after = expression[: self.start], expression[self.end :]
        before = lead + (before if len(before) <= _AROUND else f"…{before[-_AROUND:]}")
        whole = expression[self.start : self.end]
        text, rest = whole[: 2 * _AROUND], whole[2 * _AROUND :] + after
        line = before + text + (rest if len(rest) <= _AROUND else f"{rest[:_AROUND]}…")
        error._place = Phrase(
            "formula.pointer",
            line="".join(char if char.isprintable() else " " for char in line),
            carets=" " * _width(before) + "^" * max(1, _width(text)),
        )
        return error

    @contextmanager
    def pointing(self) -> Iterator[None]:
        """Point here from an error about a column or a name."""
        try:
            yield
        except RocError as error:
            raise self.mark(error) from None


def masked(text: str, withheld: Iterable[str]) -> str:
    """With a star for each character of these values, so that carets stay in place."""
    for value in sorted(withheld, key=len, reverse=True):
        apart = rf"(?<![0-9A-Za-z]){re.escape(value)}(?![0-9A-Za-z])"
        stars = "".join("＊" if _width(char) > 1 else "*" for char in value)
        text = re.sub(
            apart if value.isascii() and len(value) < 5 else re.escape(value), stars, text
        )
    return text


def _width(text: str) -> int:
    wide = (char.isprintable() and unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + sum(wide)
