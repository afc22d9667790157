"""A figure's legends. They stand in one place in all its plots, where they hide nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.legend import Legend
from matplotlib.transforms import Bbox, ScaledTranslation

from clinroc_jupyter._render.lettering import Lettering, numbers_below, printable
from clinroc_jupyter._render.placing import INSET, Ground
from clinroc_jupyter._stats.results import Floats

# Where a legend may stand, as shares of the free width and height.
_PLACES = ((1, 0), (1, 1), (0, 1), (0, 0), (1, 0.15), (1, 0.5), (0.5, 0), (0.5, 1), (0, 0.5))


@dataclass(frozen=True, eq=False)
class PlotLegend:
    """Under the axes it begins ``bottom`` down, and may reach ``left`` beyond them."""

    ground: Ground
    entries: Sequence[tuple[Artist, str]]
    title: str
    lettering: Lettering
    left: float
    bottom: float

    @cached_property
    def _labels(self) -> list[str]:
        return [printable(label) for _, label in self.entries]

    @property
    def _sample(self) -> float:
        """Its length in ems. The one curve of a small plot needs none, and has no room for one."""
        if self.ground.width >= 14 * self.lettering.size:
            return 2.2
        return 0.0 if len(self.entries) == 1 else 1.2

    @property
    def _indent(self) -> float:
        return (self._sample + 0.5) * self.lettering.size if self._sample else 0.0

    def _build(self, room: float, columns: int = 1) -> tuple[Legend, Floats]:
        """It replaces the legend that the axes had."""
        ax, lettering = self.ground.ax, self.lettering
        texts = lettering.wrap_alike(self._labels, room - self._indent)
        samples, heading = [sample for sample, _ in self.entries], lettering.wrap(self.title, room)
        legend = _legend(ax, samples, texts, heading, lettering, self._sample, columns)
        extent = legend.get_window_extent(RendererAgg(1, 1, ax.figure.dpi))
        return legend, np.array(extent.size) * 72 / ax.figure.dpi

    @cached_property
    def _shapes(self) -> list[tuple[float, Floats]]:
        """The rooms in which it can be set inside, the widest first, each with its extent."""
        most = self.ground.width - 2 * INSET - self._indent
        rooms = (room + self._indent for room in _rooms_inside(self._labels, self.lettering, most))
        return [(room, self._build(room)[1]) for room in rooms]

    def clear_at(self, place: tuple[float, float], shapes: int) -> tuple[float, Floats] | None:
        """The room and the corner of the first of so many shapes that hides nothing there."""
        for room, extent in self._shapes[:shapes]:
            free = np.array([self.ground.width, self.ground.height]) - extent - 2 * INSET
            corner = INSET + free * place
            box = Bbox([corner, corner + extent]).padded(1.5)
            if free.min() >= 0 and self.ground.is_clear(box):
                return room, corner
        return None

    def put_inside(self, room: float, corner: Floats) -> None:
        legend, _ = self._build(room)
        legend.set_bbox_to_anchor(tuple(corner / (self.ground.width, self.ground.height)))

    def put_below(self) -> float:
        """Return the depth that it adds."""
        ax, width, size = self.ground.ax, self.ground.width, self.lettering.size
        column = max(map(self.lettering.width, self._labels)) + self._indent + 1.5 * size
        columns = max(1, min(len(self.entries), int((width + 1.5 * size) // column)))
        legend, extent = self._build(width + self.left - 2, columns)
        depth = extent[1] + 0.4 * size
        # In inches from the corner, so that it still clears the labels if the axes are resized.
        across, down = min(0, width - extent[0]) / 72, -(self.bottom + depth) / 72
        shift = ScaledTranslation(across, down, ax.figure.dpi_scale_trans)
        legend.set_bbox_to_anchor((0, 0), transform=ax.transAxes + shift)
        return float(depth)


def place_legends(legends: Sequence[PlotLegend]) -> list[float]:
    """Inside, at a place that is clear in every plot; or else under each. Return the depths."""
    filled = [legend for legend in legends if legend.entries]
    for shapes in (1, 2):
        for place in _PLACES:
            if all(legend.clear_at(place, shapes) for legend in filled):
                for legend in filled:
                    if clear := legend.clear_at(place, shapes):
                        legend.put_inside(*clear)
                return [0.0] * len(legends)
    return [legend.put_below() if legend.entries else 0.0 for legend in legends]


def _rooms_inside(labels: Sequence[str], lettering: Lettering, most: float) -> Iterator[float]:
    """Widths to try for the labels: on one line each, then with the numbers under the name."""
    widest = max(map(lettering.width, labels))
    if widest <= most:
        yield max(widest, min(most, 12 * lettering.size)) + 0.1
    narrower = max(lettering.width(numbers_below(label)) for label in labels)
    if narrower < widest and narrower <= most:
        yield narrower + 0.1


def _legend(
    ax: Axes,
    samples: list[Artist],
    texts: list[str],
    title: str,
    lettering: Lettering,
    sample_length: float,
    columns: int,
) -> Legend:
    legend = ax.legend(
        samples,
        [" "] * len(texts),  # set below: matplotlib may drop a label such as "_score"
        loc="lower left",
        ncols=columns,
        prop=lettering.font,
        title=title or None,
        alignment="left",
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        labelspacing=0.5 if any("\n" in text for text in texts) else 0.3,
        columnspacing=1.5,
        handlelength=sample_length,
        handletextpad=0.5 if sample_length else 0,
    )
    for text, label in zip(legend.get_texts(), texts, strict=True):
        text.set(text=label, **lettering.options)
    legend.get_title().set(**lettering.options)
    for handle in filter(None, legend.legend_handles):
        handle.set_visible(sample_length > 0)
    return legend
