"""A chart's lines, areas, points and shades on matplotlib axes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from clinroc_jupyter._render.pens import OPACITY, WHITE, Pens, blend
from clinroc_jupyter._report.chart import Area, Chart, Line, Points, Shades
from clinroc_jupyter._stats.results import Floats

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


@dataclass(frozen=True, eq=False)
class Overlap:
    """Where the areas at the places ``members`` all lie, and no patch painted earlier may show."""

    members: tuple[int, ...]
    x: Floats
    low: Floats
    high: Floats


def overlaps(areas: Sequence[Area]) -> Iterator[Overlap]:
    """The intersections of two or more areas, to be painted in this order over the areas.

    The plane is cut into upright slabs in which every edge is straight. Only sets of areas that
    really meet in a slab are kept, so the work does not double with each area.
    """
    if len(areas) < 2:
        return
    corners = np.concatenate([area.x for area in areas])
    # Extra cuts keep the slab in which two edges cross too thin to see.
    cuts = np.union1d(corners, np.linspace(corners.min(), corners.max(), 400))
    low, high = np.stack([_edges(area, cuts) for area in areas], axis=1)
    floors, ceilings = low.mean(axis=2), high.mean(axis=2)
    levels = np.sort(np.concatenate([floors, ceilings]), axis=0)
    slabs: dict[tuple[int, ...], set[int]] = {}
    for middle in (levels[:-1] + levels[1:]) / 2:
        inside = (floors < middle) & (middle < ceilings)
        for slab in np.flatnonzero(inside.sum(axis=0) > 1):
            slabs.setdefault(tuple(np.flatnonzero(inside[:, slab]).tolist()), set()).add(int(slab))
    for members in sorted(slabs, key=len):
        occupied = np.array(sorted(slabs[members]))
        for run in np.split(occupied, np.flatnonzero(np.diff(occupied) > 1) + 1):
            cells = np.ix_(np.array(members), run)
            floor = low[cells].max(axis=0).ravel()
            ceiling = high[cells].min(axis=0).ravel()
            x = np.column_stack([cuts[run], cuts[run + 1]]).ravel()
            yield Overlap(members, x, floor, np.maximum(floor, ceiling))


def _edges(area: Area, cuts: Floats) -> Floats:
    """[low or high, slab, left or right end]; NaN in slabs that the area does not reach."""
    ends = np.column_stack([cuts[:-1], cuts[1:]])
    after = np.searchsorted(area.x, cuts[:-1], side="right")
    reached = (after > 0) & (after < len(area.x))
    right = after[reached, None]
    share = (ends[reached] - area.x[right - 1]) / (area.x[right] - area.x[right - 1])
    edges = np.full((2, *ends.shape), np.nan)
    for side, y in enumerate((area.low, area.high)):
        edges[side, reached] = y[right - 1] + share * (y[right] - y[right - 1])
    return np.sort(edges, axis=0)
