"""Rulers whose labels never touch. Across, lengths are in ems; down, in lines of text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from clinroc_jupyter._report.chart import Line, Mark, Texts
from clinroc_jupyter._syntax.widths import serif_width, wrapped

# Each is a place along the ruler, and its text.
Labelled: TypeAlias = Sequence[tuple[float, str]]

_TICK, _CLEAR = 0.25, 0.1
_GAP = 0.55
_WIDEST_SANS = 1.27  # DejaVu's letters are so much wider than those of Times
_WIDEST_LABEL = 20.0


def width_of(text: str) -> float:
    """In any font that a figure may be set in."""
    widths = map(serif_width, text)
    return sum(
        width if letter >= "\u2e80" else _WIDEST_SANS * width
        for letter, width in zip(text, widths, strict=True)
    )


def lines_of(text: str, room: float) -> list[str]:
    return wrapped(text, room, width_of)


def flush_left(key: str, x: float, y: float, lines: Sequence[str]) -> Texts:
    """Lines that begin at ``x``, about the height ``y``."""
    heights = y + np.arange(len(lines)) - (len(lines) - 1) / 2
    return Texts(key, np.full(len(lines), x), heights, tuple(lines), start=True)


def _room(text: str) -> float:
    return max(map(width_of, lines_of(text, _WIDEST_LABEL))) + _GAP


@dataclass(frozen=True)
class _Label:
    """The text is centred on its tick, or flies from it like a flag to the ``right`` (1) or left.

    It begins ``away`` from the ruler, on the ``side`` -1 (above) or 1.
    """

    at: float
    text: str
    side: int
    right: int = 0
    away: float = _TICK + _CLEAR

    @property
    def lines(self) -> list[str]:
        return lines_of(self.text, _WIDEST_LABEL)

    @property
    def reach(self) -> float:
        return self.away + len(self.lines)


@dataclass(frozen=True)
class Ruler:
    """A line from ``low`` to ``high``. Its labels stay ``within`` two places, which are wider."""

    low: float
    high: float
    within: tuple[float, float]
    labels: Sequence[_Label] = ()
    minor: Sequence[float] = ()

    def fits(self, labels: Labelled) -> bool:
        """Whether each can stand centred on its tick."""
        spans = sorted((x - _room(text) / 2, x + _room(text) / 2) for x, text in labels)
        edges = [(0, self.within[0]), *spans, (self.within[1], 0)]
        return all(left[1] <= right[0] for left, right in pairwise(edges))

    def centred(self, above: Labelled = (), below: Labelled = ()) -> "Ruler":
        sides = ((-1, above), (1, below))
        return replace(
            self, labels=[_Label(*label, side) for side, each in sides for label in each]
        )

    def reach(self, side: int) -> float:
        """How far from the line the labels of one side extend."""
        return max((label.reach for label in self.labels if label.side == side), default=_TICK)

    def marks(self, key: str, y: float) -> Iterator[Mark]:
        ticks = [(at, -_TICK / 2) for at in self.minor]
        texts: dict[bool, list[tuple[float, float, str]]] = {}
        for label in self.labels:
            length = label.away + 0.5 if label.right else _TICK
            ticks.append((label.at, label.side * length))
            x = label.at + (_GAP / 2 if label.right > 0 else label.right * _room(label.text) / 2)
            for place, line in enumerate(label.lines[:: label.side]):
                height = y + label.side * (label.away + place + 0.5)
                texts.setdefault(label.right > 0, []).append((x, height, line))
        # Each tick goes out from the ruler and back, so that all are one line.
        points = [(at, y + down) for at, out in sorted(ticks) for down in (0, out, 0)]
        drawn = np.array([(self.low, y), *points, (self.high, y)])
        yield Line(f"ruler {key}", drawn[:, 0], drawn[:, 1], weight="thin")
        for start, names in texts.items():
            across, down, lines = zip(*names, strict=True)
            yield Texts(
                f"labels {key} {start}", np.array(across), np.array(down), lines, start=start
            )


def numbered(bare: Ruler, choices: Sequence[Labelled]) -> Ruler:
    """With the first choice that fits; or else with what fits of the last, taken in its order."""
    for labels in choices:
        if bare.fits(labels):
            return bare.centred(labels)
    kept: list[tuple[float, str]] = []
    for label in choices[-1]:
        if bare.fits([*kept, label]):
            kept.append(label)
    return (
        bare.centred(kept) if len(kept) > 1 else named(bare, {min(choices[-1]), max(choices[-1])})
    )


def named(bare: Ruler, labels: Iterable[tuple[float, str]]) -> Ruler:
    """With every label: on one side, on both in turn, or as flags on poles of several heights."""
    labels = sorted(labels)
    if bare.fits(labels):
        return bare.centred(labels)
    if bare.fits(labels[::2]) and bare.fits(labels[1::2]):
        return bare.centred(labels[::2], labels[1::2])
    late = [label for label in labels if label[0] + _room(label[1]) > bare.within[1]]
    above = [label for label in labels if label not in late] if late else labels[::2]
    below = _flags(late, 1, -1) if late else _flags(labels[1::2], 1, 1)
    return replace(bare, labels=[*_flags(above, -1, 1), *below])


def _flags(labels: Labelled, side: int, right: int) -> list[_Label]:
    """Each flies clear over the poles and flags that lie in its way."""
    placed: list[_Label] = []
    for at, text in sorted(labels, reverse=right > 0):
        under = (label.reach for label in placed if abs(label.at - at) < _room(text) + _GAP)
        placed.append(_Label(at, text, side, right, max(under, default=_TICK + _CLEAR)))
    return placed
