"""A chart's lines, areas, points and shades on matplotlib axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from clinroc_jupyter._render.overlaps import overlaps
from clinroc_jupyter._render.pens import OPACITY, WHITE, Pens, blend
from clinroc_jupyter._report.chart import Area, Chart, Line, Points, Shades

_DOTS = 0.6
_DEEPEST = 0.55
_HATCHING = "#606060"


def marker_size(points: Points) -> float:
    """The diameter in points: a crowd of markers is drawn smaller."""
    return 2.5 if points.small else 5.5 if len(points.x) <= 30 else 3.0


def draw_marks(ax: Axes, chart: Chart, pens: Pens, *, opaque: bool) -> None:
    """Everything but the texts. Fills lie under the lines, and points over them."""
    _areas(
        ax,
        [mark for mark in chart.marks if isinstance(mark, Area) and len(mark.x)],
        pens,
        opaque=opaque,
    )
    for mark in chart.marks:
        if isinstance(mark, Line):
            ax.plot(mark.x, mark.y, marker="", **pens.line(mark))
        elif isinstance(mark, Points):
            ax.plot(mark.x, mark.y, **_marker(mark, pens, opaque=opaque))
        elif isinstance(mark, Shades):
            for (row, column), depth in np.ndenumerate(mark.depth):
                fill = blend(pens.colour(0), opacity=_DEEPEST * float(np.clip(depth, 0, 1)))
                corner = (column - 0.5, row - 0.5)
                ax.add_artist(Rectangle(corner, 1, 1, fc=fill, ec="white", lw=1, zorder=0.5))


def _marker(points: Points, pens: Pens, *, opaque: bool = False) -> dict[str, Any]:
    size, colour = marker_size(points), pens.colour(points.tone)
    looks = {"linestyle": "", "marker": "o", "markersize": size, "color": colour}
    if points.ticks:
        return looks | {"marker": "|", "markersize": 4, "markeredgewidth": 0.7}
    if not points.small:
        return looks | {"markeredgecolor": "white", "markeredgewidth": size / 10, "zorder": 2.6}
    see_through = {"color": blend(colour, opacity=_DOTS)} if opaque else {"alpha": _DOTS}
    return looks | see_through | {"markeredgewidth": 0, "zorder": 1.8}


def legend_entries(chart: Chart, pens: Pens) -> list[tuple[Artist, str]]:
    """A sample and a label for each mark that has a label: the lines, then the fills."""
    entries: list[tuple[Artist, str]] = []
    for mark in sorted(chart.marks, key=lambda mark: isinstance(mark, Area)):
        if isinstance(mark, Line) and mark.label:
            entries.append((Line2D([], [], **pens.line(mark)), mark.label))
        elif isinstance(mark, Points) and mark.label:
            entries.append((Line2D([], [], **_marker(mark, pens)), mark.label))
        elif isinstance(mark, Area) and mark.label:
            shade, hatch = pens.fill(mark.tone), pens.hatch(mark)
            fill, edge = (WHITE, _HATCHING) if hatch else (blend(shade), shade)
            entries.append((Patch(fc=fill, ec=edge, lw=0.6, hatch=hatch), mark.label))
    return entries


def _areas(ax: Axes, areas: Sequence[Area], pens: Pens, *, opaque: bool) -> None:
    filled = [area for area in areas if not pens.hatch(area)]
    shades = [pens.fill(area.tone) for area in filled]
    for area, shade in zip(filled, shades, strict=True):
        fill, alpha = (blend(shade), None) if opaque else (shade, OPACITY)
        ax.fill_between(area.x, area.low, area.high, facecolor=fill, alpha=alpha, linewidth=0)
    for overlap in overlaps(filled if opaque else []):
        mixed = WHITE
        for member in overlap.members:
            mixed = blend(shades[member], mixed)
        ax.fill_between(overlap.x, overlap.low, overlap.high, facecolor=mixed, linewidth=0)
    for area in areas:
        if hatch := pens.hatch(area):
            ax.fill_between(
                area.x, area.low, area.high, fc="none", ec=_HATCHING, lw=0.6, hatch=hatch
            )
