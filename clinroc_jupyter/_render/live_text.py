"""Fitting texts into a live plot, whose size and font the kernel can only estimate."""

import itertools
import unicodedata
from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._report.chart import Chart, Line, Points, Texts
from clinroc_jupyter._stats.results import Floats

PLOT_PX = 300
_LETTER_PX, _HALF_LINE_PX, _CLEARANCE_PX, _POINT_PX = 6.6, 7, 3, 5
_DISTANCES_PX = (9, 18, 30, 44, 60)
_SAMPLES = 300  # along a line, so about one every other pixel


def text_beside(mark: Texts, chart: Chart) -> tuple[str, int, int]:
    """The alignment, and the offsets right and down, that keep a label clear of lines and points.

    Of the free places the nearest wins, and up and to the left first: there a ROC curve is not.
    """
    (x,), (y,) = _pixels(chart, mark.x[:1], mark.y[:1])
    across, up = _obstacles(chart, x, y)
    width = widest(mark.texts)

    def crowding(place: tuple[int, int]) -> tuple[bool, int]:
        right, down = place
        left, middle = x + right - (width if right < 0 else 0), y - down
        outside = not (0 <= left <= PLOT_PX - width and 0 <= middle <= PLOT_PX)
        hits = np.abs(across - left - width / 2) < width / 2 + _CLEARANCE_PX
        hits &= np.abs(up - middle) < _HALF_LINE_PX + _CLEARANCE_PX
        return outside, int(hits.sum())

    offsets = sorted(itertools.product(_DISTANCES_PX, repeat=2), key=sum)
    corners = ((-1, -1), (1, 1), (1, -1), (-1, 1))
    places = [(a * right, b * (down + 4)) for right, down in offsets for a, b in corners]
    right, down = next((p for p in places if crowding(p) == (False, 0)), None) or min(
        places, key=crowding
    )
    return "end" if right < 0 else "start", right, down


def _pixels(chart: Chart, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    return (
        PLOT_PX * (x - chart.x.low) / (chart.x.high - chart.x.low or 1),
        PLOT_PX * (y - chart.y.low) / (chart.y.high - chart.y.low or 1),
    )


def _obstacles(chart: Chart, own_x: float, own_y: float) -> Floats:
    """Places on every line, and round every point but the label's own: a row of x and one of y."""
    obstacles = [np.empty((2, 0))]
    for mark in chart.marks:
        if isinstance(mark, Line) and len(mark.x):
            x, y = _pixels(chart, mark.x, mark.y)
            along = np.r_[0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y)))]
            steps = np.linspace(0, along[-1], _SAMPLES)
            obstacles.append(np.array([np.interp(steps, along, x), np.interp(steps, along, y)]))
        elif isinstance(mark, Points):
            x, y = _pixels(chart, mark.x, mark.y)
            others = np.array([x, y])[:, (x != own_x) | (y != own_y)]
            obstacles += [others - _POINT_PX, others + _POINT_PX]
    return np.hstack(obstacles)


def widest(texts: Sequence[str]) -> int:
    return round(_LETTER_PX * max(map(_letters, texts), default=0))


def shortened(texts: Sequence[str], most: int) -> list[str]:
    """Each text in ``most`` Latin letters, keeping what tells it from the others.

    Its end stays too, which is often a number.
    """
    return [text if _letters(text) <= most else _cut(text, texts, most) for text in texts]


def _cut(text: str, texts: Sequence[str], most: int) -> str:
    head = _start(text, most // 3)
    shared = max((_shared(text, other) for other in texts if other != text), default=0)
    if shared >= len(head) and _letters(text[shared:]) >= most - _letters(head):
        # From the start of the word in which it first differs, if that is near.
        word = max(text.rfind(" ", 0, shared) + 1, shared - most // 12)
        head = f"{_start(text, most // 6)}…{_start(text[word:], most // 3)}"
    return f"{head}…{_start(text[::-1], most - _letters(head) - 1)[::-1]}"


def _shared(text: str, other: str) -> int:
    return len([*itertools.takewhile(bool, map(str.__eq__, text, other))])


def _start(text: str, most: int) -> str:
    widths = itertools.accumulate(map(_letters, text))
    return text[: sum(width <= most for width in widths)]


def _letters(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
