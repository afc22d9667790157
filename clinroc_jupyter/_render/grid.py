"""Sharing the width of a figure among its charts. Lengths are in points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from clinroc_jupyter._render.frames import Frame, Shown, plan_frame
from clinroc_jupyter._render.lettering import Lettering
from clinroc_jupyter._report.chart import Chart


@dataclass(frozen=True)
class GridPlace:
    """A chart's axes begin at ``start``, and its column ``margin`` before that."""

    chart: Chart
    frame: Frame
    start: float
    margin: float


def grid(
    charts: Sequence[Chart], lettering: Lettering, page: float, *, percent: bool
) -> list[list[GridPlace]]:
    """Rows of axes of one width, but that names down the side take their room from their own."""
    count, size = len(charts), lettering.size
    # Many plots on the same axes name them only along the left and the bottom.
    alike = count > 4 and len({(chart.x, chart.y) for chart in charts}) == 1
    columns = _columns(charts, page / size, alike=alike)
    gap = (0.4 if alike else 1.2) * size
    room = (page - gap * (columns - 1)) / columns

    def plan(index: int, width: float) -> Frame:
        lowest, leftmost = index + columns >= count, index % columns == 0
        x = Shown(label=lowest or not alike)
        y = Shown(label=leftmost or not alike, ticks=leftmost or not alike or count <= 9)
        return plan_frame(
            charts[index], lettering, width=width, room=room, percent=percent, shown=(x, y)
        )

    # Narrower axes wrap their labels more, which takes more room: shrink until they agree.
    widths = [room] * count
    while True:
        frames = [plan(index, width) for index, width in enumerate(widths)]
        plain = [0 if c.y.named else f.left for c, f in zip(charts, frames, strict=True)]
        lefts = [max(plain[column::columns]) for column in range(columns)]
        right = max(frame.right for frame in frames)
        common = room - sum(lefts) / columns - right
        margins = [max(frame.left, lefts[n % columns]) for n, frame in enumerate(frames)]
        fitting = [max(common + lefts[n % columns] - m, 3 * size) for n, m in enumerate(margins)]
        if all(new > old - 0.01 for new, old in zip(fitting, widths, strict=True)):
            break
        widths = list(map(min, fitting, widths))
    edges = [sum(lefts[:column]) + column * (common + right + gap) for column in range(columns)]
    places = [
        GridPlace(charts[n], frames[n], edges[n % columns] + margin, margin)
        for n, margin in enumerate(margins)
    ]
    return [places[first : first + columns] for first in range(0, count, columns)]


def _columns(charts: Sequence[Chart], ems: float, *, alike: bool) -> int:
    """A grid about square, of columns wide enough for their text."""
    count = len(charts)
    if any(chart.diagram for chart in charts):
        return 1
    if any(chart.y.named for chart in charts):
        narrowest = 26
    elif count <= 9:
        narrowest = 19
    elif alike:
        narrowest = 12 if count <= 40 else 10
    else:
        narrowest = 15
    wanted = 3 if count == 3 else math.ceil(math.sqrt(count))
    return max(1, min(wanted, int(ems / narrowest)))
