"""Typed text that remembers where it was typed, so that an error can point at it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from clinroc_jupyter._syntax.quoting import plain
from clinroc_jupyter._syntax.widths import terminal_width
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

Stretch = tuple[int, int]

_SPACES = re.compile(r"\s*")
_IN_CELL = "cell.line"
_CONTEXT = 36
_MOST_SHOWN = 60
_QUOTING = ("text", "typed", "dates", "number", "either", "neither")


@dataclass(frozen=True)
class Span:
    """A stretch of ``line``, which is line ``number`` of a cell, or an expression of ``option``.

    ``name`` is the column that the expression defines. ``withheld`` gives the stretches of the
    line that are values of an identifier, which an error does not repeat.
    """

    line: str
    start: int
    end: int
    number: int = 0
    option: str = ""
    name: str = ""
    withheld: Callable[[], Sequence[Stretch]] = field(default=tuple, compare=False, repr=False)

    @classmethod
    def of(cls, number: int, line: str) -> "Span":
        """A whole line, without the spaces around it."""
        return cls(line, 0, len(line), number).part(0)

    @cached_property
    def text(self) -> str:
        return self.line[self.start : self.end]

    @cached_property
    def plain(self) -> str:
        """The text with ASCII punctuation."""
        return plain(self.text)

    @property
    def is_withheld(self) -> bool:
        return any(start < self.end and self.start < end for start, end in self.withheld())

    def part(self, start: int, end: int | None = None) -> "Span":
        """A slice, without the spaces around it."""
        piece = self.text[start:end]
        start += self.start + len(piece) - len(piece.lstrip())
        return replace(self, start=start, end=start + len(piece.strip()))

    def to(self, other: "Span") -> "Span":
        return replace(self, end=other.end)

    def skip(self, position: int) -> int:
        """The first position from this one on that is not a space."""
        spaces = _SPACES.match(self.text, position)
        return spaces.end() if spaces else position

    def point(self, error: RocError) -> RocError:
        """The error, now followed by the line with carets under this stretch."""
        secrets = [self.line[start:end] for start, end in self.withheld()]
        line = _masked(self.line, secrets)
        lead = {"where": "where: ", "define": f"define: {self.name} = "}.get(self.option, "")
        before, after = line[: self.start], line[self.end :].rstrip()
        before = lead + ("…" + before[-_CONTEXT:] if len(before) > _CONTEXT else before)
        before, text = _printable(before), _printable(shorten(line[self.start : self.end]))
        # A browser's Chinese glyphs are not two Latin ones wide; an ideographic space is as wide.
        padding = "".join(("", " ", "\u3000")[terminal_width(character)] for character in before)
        error._place = Phrase(
            "formula.pointer" if self.option else _IN_CELL,
            number=self.number,
            indent=" " * len(str(self.number)),
            text=before + text + _printable(shorten(after, _CONTEXT)),
            carets=padding + "^" * max(1, terminal_width(text)),
        )
        if self.option:
            self._tell(error, secrets)
        return error

    def _tell(self, error: RocError, secrets: list[str]) -> None:
        """Put this place among the error's values, from which a cell finds it in its own line."""
        said = {
            key: _masked(value, secrets)
            if isinstance(value, str) and key != "expression"
            else value
            for key, value in error.values.items()
        }
        if self.is_withheld:
            # A message may quote a part of a value, or respell it.
            said |= {key: "…" for key in _QUOTING if key in said}
        place = {"name": self.name, "expression": self.line, "start": self.start, "end": self.end}
        error.values = {**place, **said, "option": self.option}
        error.args = (error._message(["en"]),)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Point here at any mistake of the block that has no place in a cell yet."""
        try:
            yield
        except RocError as error:
            if not is_placed(error):
                self.point(error)
            raise


def is_placed(error: RocError) -> bool:
    """Whether the error already points into a cell."""
    return error._place is not None and error._place.key == _IN_CELL


def shorten(text: str, most: int = _MOST_SHOWN) -> str:
    """Typed text, cut to a length that suits a message."""
    return text if len(text) <= most else text[: most - 1] + "…"


def _masked(text: str, withheld: Iterable[str]) -> str:
    """With a star for each character of these values, so that carets stay in place."""
    for value in sorted(withheld, key=len, reverse=True):
        apart = rf"(?<![0-9A-Za-z]){re.escape(value)}(?![0-9A-Za-z])"
        stars = "".join("＊" if terminal_width(character) > 1 else "*" for character in value)
        text = re.sub(
            apart if value.isascii() and len(value) < 5 else re.escape(value), stars, text
        )
    return text


def _printable(text: str) -> str:
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") else c for c in text)
