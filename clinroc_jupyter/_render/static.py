"""Charts as a matplotlib figure for print.

The page is laid out here, in points, and not by matplotlib's layout engines: the width is exact,
no text is scaled, and whatever needs more room makes the figure taller.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clinroc_jupyter._render.canvas import SCREEN_DPI, blank_figure, settings
from clinroc_jupyter._render.fonts import families
from clinroc_jupyter._render.frames import Frame, Shown, draw_at_risk, draw_frame, plan_frame
from clinroc_jupyter._render.legends import PlotLegend, place_legends
from clinroc_jupyter._render.lettering import Lettering, printable
from clinroc_jupyter._render.marks import draw_marks, legend_entries
from clinroc_jupyter._render.pens import Pens
from clinroc_jupyter._render.placing import place_texts, survey
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.chart import Area, Chart, Line, Points, Texts
from clinroc_jupyter.errors import RocError

_EDGE = 4.0  # the white around the figure
_TITLE_PAD = 4.0


def draw(
    charts: Sequence[Chart],
    style: Style,
    *,
    ax: Axes | None = None,
    lettered: bool = True,
    opaque: bool = False,
) -> Figure:
    """One figure of ``charts``, or the figure of ``ax`` with the one chart drawn on it.

    ``opaque`` imitates translucent fills, for formats that have none.
    """
    if not charts:
        raise RocError("nothing_to_draw")
    if ax is not None and not isinstance(ax, Axes):
        raise RocError("not_an_axes", kind=type(ax).__name__)
    if ax is not None and len(charts) > 1:
        raise RocError("too_many_for_axes", count=len(charts))
    style = style.suiting(charts)
    with settings():
        lettering = _lettering(charts, style)
        if ax is None:
            return _page(
                charts, style, lettering, lettered=lettered and len(charts) > 1, opaque=opaque
            )
    return _on_axes(ax, charts[0], style, lettering)


def _lettering(charts: Sequence[Chart], style: Style) -> Lettering:
    texts = [style.title or "", "−", *(text for chart in charts for text in _texts(chart))]
    return Lettering(families(printable("".join(texts))), style.font_size)


def _texts(chart: Chart) -> Iterator[str]:
    yield from (chart.title, chart.legend_title, chart.x.label, chart.y.label)
    yield from (text for axis in (chart.x, chart.y) for _, text in axis.ticks or ())
    if chart.at_risk is not None:
        yield chart.at_risk.title
        yield from (text for name, _, row in chart.at_risk.rows for text in (name, *row))
    for mark in chart.marks:
        if isinstance(mark, Line | Area | Points):
            yield mark.label
        elif isinstance(mark, Texts):
            yield from mark.texts


def _page(
    charts: Sequence[Chart], style: Style, lettering: Lettering, *, lettered: bool, opaque: bool
) -> Figure:
    page = style.width_mm(len(charts)) / 25.4 * 72
    figure = blank_figure(page, style.dpi)
    rows = grid(charts, lettering, page - 2 * _EDGE, percent=style.percent)
    reach = min(place.margin for row in rows for place in row)  # the same for every legend
    size = lettering.size
    large = Lettering(lettering.families, min(size + 2, 12))
    heading = large.wrap(style.title or "", page - 2 * _EDGE)
    down = _EDGE + (large.height(heading) + size / 2 if heading else 0)
    places = sorted((place for row in rows for place in row), key=lambda place: place.index)
    legends, headroom = [], []
    for place in places:
        frame, letter = place.frame, _letter(place.index) if lettered else ""
        ax = figure.add_axes((0, 0, frame.width / page, frame.height / page))
        overhang = place.margin if len(charts) <= 4 else reach
        legends.append(_panel(ax, place.chart, frame, overhang, style, lettering, opaque=opaque))
        headroom.append(_title(ax, place, letter, lettering, large))
    depths = place_legends(legends)
    tops: dict[int, float] = {}
    for row in rows:
        down += max(headroom[place.index] for place in row)
        tops |= {place.index: down for place in row}
        down += size + max(p.frame.height + p.frame.bottom + depths[p.index] for p in row)
    height = down - size + _EDGE
    figure.set_dpi(SCREEN_DPI)
    figure.set_size_inches(page / 72, height / 72)
    for ax, place in zip(figure.axes, places, strict=True):
        top, wide, tall = tops[place.index], place.frame.width, place.frame.height
        corner = ((_EDGE + place.start) / page, 1 - (top + tall) / height)
        ax.set_position((*corner, wide / page, tall / height))
        ax.set_box_aspect(tall / wide)  # kept if the user resizes the figure
    if heading:
        figure.suptitle(heading, y=1 - _EDGE / height, **large.options)
    return figure


def _panel(
    ax: Axes,
    chart: Chart,
    frame: Frame,
    margin: float,
    style: Style,
    lettering: Lettering,
    *,
    opaque: bool,
) -> PlotLegend:
    """Draw one chart, all but its legend."""
    inked = (mark for mark in chart.marks if isinstance(mark, Line) and mark.tone == "ink")
    pens = Pens(style, solid_taken=any(line.label and line.dash == "solid" for line in inked))
    draw_frame(ax, chart, frame, lettering)
    draw_marks(ax, chart, pens, opaque=opaque)
    draw_at_risk(ax, chart, frame.bottom, lettering, pens)
    ground = survey(ax, chart, frame.width, frame.height)
    place_texts(ground, chart, lettering, pens)
    entries = legend_entries(chart, pens)
    return PlotLegend(ground, entries, chart.legend_title, lettering, margin, frame.bottom)


@dataclass(frozen=True)
class GridPlace:
    """A chart's axes begin at ``start``, and its column ``margin`` before that."""

    index: int  # among the charts, which gives its letter
    chart: Chart
    frame: Frame
    start: float
    margin: float


def _title(
    ax: Axes, place: GridPlace, letter: str, lettering: Lettering, large: Lettering
) -> float:
    """Write a plot's letter and title; return the room they take above the axes."""
    indent = max(0, 1.15 * large.width(letter) + 4 - place.margin) if letter else 0
    wrapped = lettering.wrap(place.chart.title, place.frame.width - 2 * indent)
    if wrapped:
        ax.set_title(wrapped, y=1, pad=_TITLE_PAD, **lettering.options)
    if letter:
        ax.annotate(
            letter,
            (0, 1),
            xycoords="axes fraction",
            xytext=(-place.margin, _TITLE_PAD),
            textcoords="offset points",
            family=large.families[0],
            size=large.size,
            weight="bold",
        )
    tallest = max(lettering.height(wrapped), large.height(letter))
    # With neither, the top tick's number still reaches a little above the axes.
    return tallest + _TITLE_PAD - 0.2 * lettering.size if tallest else 0.2 * lettering.size


def _letter(index: int) -> str:
    """A to Z, then AA, AB and so on."""
    return (_letter(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]


def _on_axes(ax: Axes, chart: Chart, style: Style, lettering: Lettering) -> Figure:
    """The size, the theme and the layout of the figure stay its owner's."""
    if chart.square:
        ax.set_box_aspect(1)
        ax.apply_aspect()
    width, height = (pixels * 72 / ax.figure.dpi for pixels in ax.bbox.size)
    frame = plan_frame(chart, lettering, width=width, room=width, percent=style.percent)
    frame = replace(frame, height=height)
    (depth,) = place_legends([_panel(ax, chart, frame, frame.left, style, lettering, opaque=False)])
    if chart.at_risk is not None:
        depth += frame.bottom
    figure: Figure = ax.figure.figure
    if depth and figure.get_layout_engine() is None:
        # The figure cannot grow, so the axes give up the room for a legend under them.
        box = ax.get_position()
        share = min((depth + _EDGE) / height, 0.6)
        ax.set_position(box.shrunk(1, 1 - share).translated(0, share * box.height).bounds)
        ax.set_in_layout(True)
    if title := style.title or chart.title:
        ax.set_title(lettering.wrap(title, width), **lettering.options)
    return figure


def grid(
    charts: Sequence[Chart], lettering: Lettering, page: float, *, percent: bool
) -> list[list[GridPlace]]:
    """Rows of axes of one width, but that names down the side take their room from their own."""
    count, size = len(charts), lettering.size
    # Many plots on the same axes name them only along the left and the bottom.
    alike = count > 4 and len({(chart.x, chart.y) for chart in charts}) == 1
    columns = _columns(charts, lettering, page / size, alike=alike)
    order = _reading_order(charts, columns)
    charts = [charts[index] for index in order]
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
        GridPlace(order[n], charts[n], frames[n], edges[n % columns] + margin, margin)
        for n, margin in enumerate(margins)
    ]
    return [places[first : first + columns] for first in range(0, count, columns)]


def _reading_order(charts: Sequence[Chart], columns: int) -> list[int]:
    """Three kinds of plot for two cohorts: a row for each cohort, and a column for each kind."""
    count, titles = len(charts), [chart.title for chart in charts]
    rows = count // columns
    if rows != columns and len(set(titles)) == rows and titles == titles[:rows] * columns:
        return [index for row in range(rows) for index in range(row, count, rows)]
    return list(range(count))


def _ems_for_names(chart: Chart, lettering: Lettering) -> float:
    """The width of a column in which the names along the bottom stand level and whole."""
    if not chart.x.named or not chart.x.ticks:
        return 0
    widest = max(lettering.widest_word(text) for _, text in chart.x.ticks) / lettering.size
    return min(1.05 * len(chart.x.ticks) * (widest + 0.4) + 6, 30)


def _columns(charts: Sequence[Chart], lettering: Lettering, ems: float, *, alike: bool) -> int:
    """A grid about square, of columns wide enough for their text."""
    count = len(charts)
    if any(chart.diagram for chart in charts):
        return 1
    if any(chart.y.named for chart in charts):
        narrowest = 26.0
    elif count <= 9:
        narrowest = 19
    elif alike:
        narrowest = 12 if count <= 40 else 10
    else:
        narrowest = 15
    narrowest = max(narrowest, *(_ems_for_names(chart, lettering) for chart in charts))
    wanted = 3 if count == 3 else math.ceil(math.sqrt(count))
    return max(1, min(wanted, int(ems / narrowest)))
