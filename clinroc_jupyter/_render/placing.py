"""Putting texts where they hide nothing. In points from the axes' corner."""

import math
from dataclasses import dataclass, field

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from clinroc_jupyter._render.lettering import Lettering
from clinroc_jupyter._render.marks import marker_size
from clinroc_jupyter._render.pens import Pens
from clinroc_jupyter._report.chart import Area, Chart, Line, Points, Shades, Texts
from clinroc_jupyter._stats.results import Floats

# From a marker to its text; a curve that bows to the upper left leaves the first one free.
_DIRECTIONS = (
    *((1, -1), (1, 0), (-1, 1), (1, 1), (-1, -1), (-1, 0), (0, -1), (0, 1)),
    *((1, -0.4), (0.4, -1), (-1, 0.4), (-0.4, 1), (1, 0.4), (-0.4, -1)),
)
_DISTANCES = (4.5, 10, 18, 28, 40, 55, 75, 100, 130)
_NEAR = 6.0  # a text further from its marker is joined to it by a line
INSET = 4.0


@dataclass
class Ground:
    """What is already drawn on the axes."""

    ax: Axes
    width: float
    height: float
    lines: list[Path] = field(default_factory=list)
    fills: list[Path] = field(default_factory=list)
    boxes: list[Floats] = field(default_factory=list)  # rows of left, bottom, right, top

    def at(self, x: Floats, y: Floats) -> Floats:
        """Data coordinates in points."""
        return self.ax.transLimits.transform(np.column_stack([x, y])) * (self.width, self.height)

    def boxes_under(self, box: Bbox) -> int:
        left, bottom, right, top = np.concatenate([np.empty((0, 4)), *self.boxes]).T
        return int(np.sum((left < box.x1) & (right > box.x0) & (bottom < box.y1) & (top > box.y0)))

    def lines_under(self, box: Bbox) -> int:
        return sum(line.intersects_bbox(box, filled=False) for line in self.lines)

    def is_clear(self, box: Bbox) -> bool:
        filled = any(fill.intersects_bbox(box) for fill in self.fills)
        return not (filled or self.lines_under(box) or self.boxes_under(box))


def survey(ax: Axes, chart: Chart, width: float, height: float) -> Ground:
    ground = Ground(ax, width, height)
    for mark in chart.marks:
        if isinstance(mark, Line) and len(mark.x):
            ground.lines.append(Path(ground.at(mark.x, mark.y)))
        elif isinstance(mark, Area) and len(mark.x):
            outline = ground.at(np.r_[mark.x, mark.x[::-1]], np.r_[mark.low, mark.high[::-1]])
            ground.fills.append(Path(outline))
        elif isinstance(mark, Points):
            centres, radius = ground.at(mark.x, mark.y), marker_size(mark) / 2
            ground.boxes.append(np.hstack([centres - radius, centres + radius]))
        elif isinstance(mark, Shades):
            ground.fills.append(Path([(0, 0), (width, 0), (width, height), (0, height), (0, 0)]))
    return ground


def place_texts(ground: Ground, chart: Chart, lettering: Lettering, pens: Pens) -> None:
    """Centred texts first, then those beside a marker from the left, where there is least room."""
    marks = [mark for mark in chart.marks if isinstance(mark, Texts)]
    for mark in sorted(marks, key=lambda mark: (mark.beside, min(mark.x, default=0))):
        colour = pens.colour(mark.tone)
        places = zip(mark.x, mark.y, ground.at(mark.x, mark.y), mark.texts, strict=True)
        for x, y, anchor, text in places:
            wrapped = lettering.wrap(text, ground.width - 2 * INSET)
            if not wrapped:
                continue
            size = np.array([lettering.width(wrapped) + 1, lettering.height(wrapped)])
            centre = anchor + np.array([size[0] / 2, 0]) if mark.start else anchor
            box = _beside(ground, anchor, size) if mark.beside else _inside(ground, centre, size)
            ground.boxes.append(np.array([box.extents]))
            ground.ax.annotate(
                wrapped,
                (x, y),
                xytext=tuple(box.p0 + size / 2 - anchor),
                textcoords="offset points",
                ha="center",
                va="center",
                color=colour,
                annotation_clip=False,
                **lettering.options,
            )
            nearest = np.clip(anchor, box.p0, box.p1)
            if math.dist(anchor, nearest) > _NEAR:
                _leader(ground, np.array([anchor, nearest]), colour)


def _inside(ground: Ground, centre: Floats, size: Floats) -> Bbox:
    """A box around ``centre``, pushed in from the edges of the axes."""
    corner = np.clip(centre - size / 2, 1, np.array([ground.width, ground.height]) - size - 1)
    return Bbox([corner, corner + size])


def _beside(ground: Ground, anchor: Floats, size: Floats) -> Bbox:
    """The nearest free box. Covering a text or a marker is worst, then crossing a line."""
    best, lowest = _inside(ground, anchor, size), math.inf
    for distance in _DISTANCES:
        if lowest <= distance:
            break
        for direction in np.array(_DIRECTIONS):
            reach = direction * (distance / np.hypot(*direction) + size / 2)
            box = _inside(ground, anchor + reach, size)
            leader = Path([anchor, np.clip(anchor, box.p0, box.p1)])
            cost = distance + 1000 * ground.boxes_under(box) + 150 * ground.lines_under(box)
            if distance > _NEAR and cost < lowest:
                taken = (Bbox(row.reshape(2, 2)) for rows in ground.boxes for row in rows[:30])
                cost += 60 * sum(
                    leader.intersects_bbox(other, filled=False) and not other.contains(*anchor)
                    for other in taken
                )
                # Whose text is it, if its line runs across other curves?
                away = Path([anchor + direction * _NEAR / 2, np.clip(anchor, box.p0, box.p1)])
                cost += 25 * sum(line.intersects_path(away, filled=False) for line in ground.lines)
            if cost < lowest:
                best, lowest = box, cost
    return best


def _leader(ground: Ground, ends: Floats, colour: str) -> None:
    ground.lines.append(Path(ends))
    x, y = (ends / (ground.width, ground.height)).T
    ground.ax.plot(x, y, "-", transform=ground.ax.transAxes, color=colour, linewidth=0.4)
