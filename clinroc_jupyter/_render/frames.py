"""The axes around a chart: their ticks, their wrapped labels and the room they need, in points."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from clinroc_jupyter._render.lettering import Lettering, printable
from clinroc_jupyter._render.pens import Pens
from clinroc_jupyter._report.chart import AtRisk, Axis, Chart, Shades

_MARGIN = 0.025
_TICK, _PAD = 3.0, 2.5
_RULE = 0.7
_LINE = 1.4  # ems
_MARGIN_OF_DIAGRAM = 0.2

_AT_RISK_LINE = 1.35  # ems
_GAP = 0.7


@dataclass(frozen=True)
class PrintedAxis:
    """One axis as it is printed."""

    limits: tuple[float, float]
    places: tuple[float, ...]
    texts: tuple[str, ...]
    label: str
    upright: bool = False  # the texts are turned a quarter

    def slot(self) -> float:
        """The share of the axis between the two closest ticks."""
        span = abs(self.limits[1] - self.limits[0])
        return float(np.diff(np.unique(self.places)).min(initial=span)) / span


@dataclass(frozen=True)
class Frame:
    """``left``, ``right`` and ``bottom`` are the room that the texts take outside the axes."""

    x: PrintedAxis
    y: PrintedAxis
    width: float
    height: float
    left: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Shown:
    """What one axis of a small plot prints, when its neighbour can speak for it."""

    label: bool = True
    ticks: bool = True


def plan_frame(
    chart: Chart,
    lettering: Lettering,
    *,
    width: float,
    room: float,
    percent: bool,
    shown: tuple[Shown, Shown] = (Shown(), Shown()),
) -> Frame:
    """The frame of axes ``width`` wide, in a column ``room`` wide."""
    if chart.diagram:
        return _bare(chart, lettering, width)
    size = lettering.size
    tight = any(isinstance(mark, Shades) for mark in chart.marks)
    height = width if chart.square else min(0.75 * width, 30 * size)
    y = _scale(chart.y, height, lettering, percent=percent, tight=tight, across=False)
    if chart.y.ticks:
        share = 0.36 if chart.square else 0.48
        y = replace(y, texts=tuple(lettering.wrap_alike(y.texts, share * room)))
        rows = max(map(lettering.height, y.texts)) / y.slot()
        height = max(height, rows) if chart.square else max(rows + 0.9 * size / y.slot(), 9 * size)
    x = _scale(chart.x, width, lettering, percent=percent, tight=tight, across=True)
    if chart.x.ticks:
        x = _fit_names(x, lettering, width)
    x, y = _trim(x, shown[0], lettering, width), _trim(y, shown[1], lettering, height)

    x_depth = max(map(lettering.width if x.upright else lettering.height, x.texts), default=0)
    y_depth = max(map(lettering.width, y.texts), default=0)
    before, after = _overhang(x, lettering, width)
    left = _TICK + 2 * _PAD + y_depth + lettering.height(y.label)
    bottom = _TICK + 2 * _PAD + x_depth + lettering.height(x.label)
    if chart.at_risk is not None:
        left = max(left, reach(chart.at_risk, lettering))
        bottom += depth(chart.at_risk, lettering)
    return Frame(x, y, width, height, max(left, before), after, bottom)


def _bare(chart: Chart, lettering: Lettering, width: float) -> Frame:
    def printed(axis: Axis) -> PrintedAxis:
        margin = math.copysign(_MARGIN_OF_DIAGRAM, axis.high - axis.low)
        return PrintedAxis((axis.low - margin, axis.high + margin), (), (), "")

    x, y = printed(chart.x), printed(chart.y)
    return Frame(x, y, width, abs(y.limits[1] - y.limits[0]) * _LINE * lettering.size, 0, 0, 0)


def draw_frame(ax: Axes, chart: Chart, frame: Frame, lettering: Lettering) -> None:
    if chart.diagram:
        ax.set_axis_off()
    options = lettering.options
    ax.tick_params(length=_TICK, pad=_PAD, width=_RULE, labelsize=lettering.size)
    ax.set_xticks(frame.x.places, frame.x.texts, rotation=90 * frame.x.upright, **options)
    # "center_baseline", the default, would put a wrapped name off its row.
    centre = "center" if chart.y.ticks else "center_baseline"
    ax.set_yticks(frame.y.places, frame.y.texts, va=centre, **options)
    ax.set_xlim(frame.x.limits)
    ax.set_ylim(frame.y.limits)
    ax.set_xlabel(frame.x.label, labelpad=_PAD, **options)
    ax.set_ylabel(frame.y.label, labelpad=_PAD, **options)
    for side, spine in ax.spines.items():
        spine.set(linewidth=_RULE, visible=chart.square or side in ("left", "bottom"))


def _scale(
    axis: Axis, length: float, lettering: Lettering, *, percent: bool, tight: bool, across: bool
) -> PrintedAxis:
    low, high = sorted((axis.low, axis.high))
    if low == high:
        low, high = low - max(abs(low) / 10, 0.5), high + max(abs(high) / 10, 0.5)
    factor = 100 if percent and axis.proportion and axis.ticks is None else 1
    if axis.ticks is None:
        places, texts = _numbers(low, high, factor, length, lettering, across=across)
    else:
        places, texts = tuple(at for at, _ in axis.ticks), tuple(text for _, text in axis.ticks)
    margin = 0 if tight else max(_MARGIN, 3.5 / length) * (high - low)
    limits = (low - margin, high + margin)
    label = _in_percent(axis.label) if factor == 100 else axis.label
    return PrintedAxis(limits[::-1] if axis.low > axis.high else limits, places, texts, label)


def _numbers(
    low: float, high: float, factor: int, length: float, lettering: Lettering, *, across: bool
) -> tuple[tuple[float, ...], tuple[str, ...]]:
    """Round numbers within the bounds, as many as have room."""
    slack = (high - low) * 1e-9
    for steps in (7, 5, 4, 3, 2, 1):
        candidates = np.asarray(MaxNLocator(steps, steps=[1, 2, 5, 10]).tick_values(low, high))
        step = float(candidates[1] - candidates[0])
        places = tuple(float(at) for at in candidates if low - slack <= at <= high + slack)
        texts = _written([at * factor for at in places], step * factor)
        widest = max(map(lettering.width, texts), default=0) if across else 0
        if max(widest + lettering.size, 2.4 * lettering.size) <= length * step / (high - low):
            break
    return places, texts


def _written(values: list[float], step: float) -> tuple[str, ...]:
    decimals = -math.floor(math.log10(step) + 1e-6)
    rounded = [round(value, decimals) + 0.0 for value in values]  # adding 0.0 unsigns a zero
    if -6 <= decimals <= 6 or not any(rounded):
        texts = [f"{value:.{max(decimals, 0)}f}" for value in rounded]
    else:
        digits = max(math.floor(math.log10(max(map(abs, rounded)))) + decimals, 0)
        texts = [f"{value:.{digits}e}" if value else "0" for value in rounded]
    return tuple(text.replace("-", "−") for text in texts)


def _in_percent(label: str) -> str:
    """A complement, ``1 − p``, is ``100 − p`` in percent."""
    unit = "（%）" if re.search("[\u2e80-\u9fff]", label) else " (%)"
    return re.sub(r"^1(?= ?[−–－-])", "100", label) + unit if label else "%"


def _fit_names(scale: PrintedAxis, lettering: Lettering, width: float) -> PrintedAxis:
    """Names along the bottom wrap to their slots, or else are turned."""
    slot = scale.slot() * width
    room = slot - 0.4 * lettering.size
    wrapped = tuple(lettering.wrap(text, room) for text in scale.texts)
    whole = max(map(lettering.widest_word, scale.texts)) <= room
    if whole and (room > 5 * lettering.size or max(text.count("\n") for text in wrapped) < 3):
        return replace(scale, texts=wrapped)
    for length in (10, 15, 22, 33, 100):
        wrapped = tuple(lettering.wrap(text, length * lettering.size) for text in scale.texts)
        if max(map(lettering.height, wrapped)) <= max(slot, lettering.height("one line")):
            break
    return replace(scale, texts=wrapped, upright=True)


def _trim(scale: PrintedAxis, shown: Shown, lettering: Lettering, length: float) -> PrintedAxis:
    return replace(
        scale,
        label=lettering.wrap(scale.label, length) if shown.label else "",
        texts=scale.texts if shown.ticks else ("",) * len(scale.texts),
    )


def _overhang(scale: PrintedAxis, lettering: Lettering, width: float) -> tuple[float, float]:
    """How far the texts along the bottom reach beyond each end of the axis."""
    start, end = scale.limits
    extent = lettering.height if scale.upright else lettering.width
    centres = (np.array(scale.places) - start) / (end - start) * width
    halves = np.array([extent(text) / 2 for text in scale.texts])
    return (halves - centres).max(initial=0), (centres + halves - width).max(initial=0)


def reach(at_risk: AtRisk, lettering: Lettering) -> float:
    """How far the names go to the left of the first tick."""
    names = max((lettering.width(printable(name)) for name, _, _ in at_risk.rows), default=0)
    first = max((lettering.width(counts[0]) for _, _, counts in at_risk.rows), default=0)
    return names + _GAP * lettering.size + first / 2


def depth(at_risk: AtRisk, lettering: Lettering) -> float:
    return (len(at_risk.rows) + 1.2) * _AT_RISK_LINE * lettering.size


def draw_at_risk(ax: Axes, chart: Chart, bottom: float, lettering: Lettering, pens: Pens) -> None:
    """The last row ends ``bottom`` under the axes."""
    if (at_risk := chart.at_risk) is None or not chart.x.ticks:
        return
    times, left = [time for time, _ in chart.x.ticks], -reach(at_risk, lettering)

    def write(text: str, time: float, across: float, line: int, side: str, colour: str) -> None:
        down = bottom - (len(at_risk.rows) - line + 0.3) * _AT_RISK_LINE * lettering.size
        ax.annotate(
            printable(text),
            (time, 0),
            xycoords=("data", "axes fraction"),
            xytext=(across, -down),
            textcoords="offset points",
            ha=side,
            color=colour,
            annotation_clip=False,
            **lettering.options,
        )

    write(at_risk.title, times[0], left, 0, "left", pens.colour("ink"))
    for line, (name, tone, counts) in enumerate(at_risk.rows, 1):
        write(name, times[0], left, line, "left", pens.colour(tone))
        for time, count in zip(times, counts, strict=True):
            write(count, time, 0, line, "center", pens.colour("ink"))
