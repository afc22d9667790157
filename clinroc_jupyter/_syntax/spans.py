"""Pieces of a cell that remember where they were typed, so that an error can point at them."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from clinroc_jupyter._syntax.place import masked
from clinroc_jupyter._syntax.quoting import plain
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

_SPACES = re.compile(r"\s*")
_PLACE = "cell.line"
_CONTEXT = 36
_MOST_SHOWN = 60


@dataclass(frozen=True)
class Span:
    """``text`` starts at ``offset`` in ``line``; ``plain`` is the same with ASCII punctuation."""

    number: int
    line: str
    offset: int
    text: str
    plain: str
    # Gives the values of identifiers in the line, which an error does not repeat.
    withheld: Callable[[], list[str]] = field(default=list, compare=False, repr=False)

    @classmethod
    def of(cls, number: int, line: str) -> "Span":
        """A whole line, without the spaces around it."""
        return cls(number, line, 0, line, plain(line)).part(0)

    def part(self, start: int, end: int | None = None) -> "Span":
        """A slice, without the spaces around it."""
        piece = self.text[start:end]
        text = piece.strip()
        start += len(piece) - len(piece.lstrip())
        stop = start + len(text)
        return replace(self, offset=self.offset + start, text=text, plain=self.plain[start:stop])

    def skip(self, position: int) -> int:
        """The first position from this one on that is not a space."""
        spaces = _SPACES.match(self.text, position)
        return spaces.end() if spaces else position

    def point(self, error: RocError) -> RocError:
        """The error, now followed by the line with carets under this piece."""
        line = masked(self.line, self.withheld())
        end = self.offset + len(self.text)
        before, after = line[: self.offset], line[end:].rstrip()
        before = "…" + before[-_CONTEXT:] if len(before) > _CONTEXT else before
        text = shorten(line[self.offset : end])
        carets = "^" * max(1, sum(map(_width, text)))
        # A browser's Chinese glyphs are not two Latin ones wide; an ideographic space is as wide.
        padding = "".join(("", " ", "\u3000")[_width(character)] for character in before)
        shown = _printable(before + text + shorten(after, _CONTEXT))
        indent = " " * len(str(self.number))
        error._place = Phrase(
            _PLACE, number=self.number, text=shown, indent=indent, carets=padding + carets
        )
        return error

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Point here at any mistake that the block reports without a place of its own."""
        try:
            yield
        except RocError as error:
            if not is_placed(error):
                self.point(error)
            raise


def is_placed(error: RocError) -> bool:
    """Whether the error already points into a cell."""
    return error._place is not None and error._place.key == _PLACE


def shorten(text: str, most: int = _MOST_SHOWN) -> str:
    """Typed text, cut to a length that suits a message."""
    return text if len(text) <= most else text[: most - 1] + "…"


def _width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _printable(text: str) -> str:
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") else c for c in text)
