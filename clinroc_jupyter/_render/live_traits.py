"""The parts of a chart as the traits of bqplot's marks, scales, axes and figure."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from clinroc_jupyter._render import live_text
from clinroc_jupyter._render.live_text import PLOT_PX, shortened, widest
from clinroc_jupyter._render.palette import colour
from clinroc_jupyter._report.chart import Area, Axis, Chart, Line, Mark, Points, Shades, Texts, Tone

# Jupyter's own variables, so that a change of theme needs no kernel.
_INK = "var(--jp-content-font-color1, #222222)"
_MUTED = "var(--jp-content-font-color3, #888888)"
_PAPER = "var(--jp-layout-color0, #ffffff)"

_STROKES = {"thin": 1.0, "normal": 1.8, "bold": 2.8}
_PADDING = 0.025
_LONGEST_TICK, _LONGEST_LABEL, _LONGEST_ROW = 20, 52, 72  # in Latin letters
_ROW_PX, _AXIS_PX, _LINE_PX, _DIAGRAM_MARGIN_PX = 28, 70, 17, 4
_SLANTED = {"tick_rotate": -35, "tick_style": {"text-anchor": "end"}}


class LiveFrame(NamedTuple):
    """``scales`` and ``axes`` have x first, then y."""

    scales: list[dict[str, Any]]
    axes: list[dict[str, Any]]
    figure: dict[str, Any]


def paint(tone: Tone) -> str:
    """The CSS colour of a tone."""
    return colour(tone) if isinstance(tone, int) else {"ink": _INK, "muted": _MUTED}[tone]


def mark(mark: Mark, chart: Chart) -> dict[str, Any]:
    match mark:
        case Line():
            stroke = {"line_style": mark.dash, "stroke_width": _STROKES[mark.weight]}
            return {"x": mark.x, "y": mark.y, "colors": [paint(mark.tone)], **stroke}
        case Area():
            x, y = np.r_[mark.x, mark.x[::-1]], np.r_[mark.high, mark.low[::-1]]
            return _filled(x, y, paint(mark.tone), [0.2])
        case Shades():
            row, column = np.indices(mark.depth.shape).reshape(2, -1, 1)
            x, y = column + np.array([-0.5, 0.5, 0.5, -0.5]), row + np.array([-0.5, -0.5, 0.5, 0.5])
            return _filled(x, y, colour(0), (0.55 * mark.depth).ravel().tolist())
        case Texts():
            return _texts(mark, chart)
        case Points():
            return points(mark)


def _filled(x: Any, y: Any, shade: str, opacities: list[float]) -> dict[str, Any]:
    fill = {"fill": "inside", "fill_colors": [shade] * len(opacities), "fill_opacities": opacities}
    return {"x": x, "y": y, "stroke_width": 0, **fill}


def points(mark: Any) -> dict[str, Any]:
    look: dict[str, Any] = {"stroke_width": 1, "default_size": 56}
    if mark.draggable:
        look = {"stroke_width": 2, "default_size": 170}
    elif mark.small:
        look = {"stroke_width": 0, "default_size": 14, "opacities": [0.6]}
    elif mark.ticks:
        look = {"stroke_width": 0, "default_size": 9, "marker": "rectangle", "default_skew": 0.8}
    place = {"x": mark.x, "y": mark.y, "enable_move": mark.draggable, "apply_clip": False}
    return {"colors": [paint(mark.tone)], "stroke": _PAPER, **place, **look}


def _texts(mark: Texts, chart: Chart) -> dict[str, Any]:
    beside = mark.beside and len(mark.x)
    align, right, down = (
        live_text.text_beside(mark, chart)
        if beside
        else ("start" if mark.start else "middle", 0, 0)
    )
    return {
        "x": mark.x,
        "y": mark.y,
        "text": np.array(mark.texts),
        "colors": [paint(mark.tone)],
        "default_size": 12,
        "font_weight": "normal",
        "align": align,
        "x_offset": right,
        "y_offset": down,
        "apply_clip": False,
    }


def frame(chart: Chart) -> LiveFrame:
    """The scales, the axes, and margins that leave room for the axes' texts."""
    if chart.diagram:
        return _without_axes(chart)
    longest = _LONGEST_TICK if chart.square else _LONGEST_ROW
    share = _LONGEST_LABEL // len(chart.x.ticks or [0])
    x, y = (
        _with_short_ticks(chart.x, max(_LONGEST_TICK, share)),
        _with_short_ticks(chart.y, longest),
    )
    names = [text for _, text in x.ticks or ()]
    slanted = len(names) * widest(names) > PLOT_PX
    below = round(0.6 * widest(names)) + 12 if slanted else 14
    beside = 28 if y.ticks is None else widest([text for _, text in y.ticks])
    margin = {
        "top": 10,
        "bottom": below + 30,
        "left": beside + 28,
        "right": 14,
    }
    if chart.square:
        # Equal margins across and down make the plot of a square figure square.
        spare = margin["left"] + margin["right"] - margin["top"] - margin["bottom"]
        margin["bottom" if spare > 0 else "right"] += abs(spare)
    figure = {
        "fig_margin": margin,
        "min_aspect_ratio": 1 if chart.square else 0.01,
        "max_aspect_ratio": 1 if chart.square else 100,
    }
    padding = 0 if any(isinstance(mark, Shades) for mark in chart.marks) else _PADDING
    across = _axis(x, "bottom", below + 21) | (_SLANTED if slanted else {})
    return LiveFrame(
        [_scale(x, padding), _scale(y, padding)], [across, _axis(y, "left", beside + 12)], figure
    )


def _without_axes(chart: Chart) -> LiveFrame:
    figure = {
        "fig_margin": dict.fromkeys(("top", "bottom", "left", "right"), _DIAGRAM_MARGIN_PX),
        "min_aspect_ratio": 0.01,
        "max_aspect_ratio": 100,
    }
    axes = [{"side": side, "visible": False, "grid_lines": "none"} for side in ("bottom", "left")]
    return LiveFrame([_scale(chart.x, 0), _scale(chart.y, 0)], axes, figure)


def height(chart: Chart) -> int:
    """In pixels, of a chart that is not square."""
    if chart.diagram:
        return round(_LINE_PX * abs(chart.y.high - chart.y.low)) + 2 * _DIAGRAM_MARGIN_PX
    return _ROW_PX * len(chart.y.ticks) + _AXIS_PX if chart.y.ticks else PLOT_PX + _AXIS_PX


def _scale(axis: Axis, padding: float) -> dict[str, Any]:
    low, high = sorted((float(axis.low), float(axis.high)))
    room = padding * (high - low) if high > low else 0.5
    return {"min": low - room, "max": high + room, "reverse": bool(axis.low > axis.high)}


def _axis(axis: Axis, side: str, label_offset: int) -> dict[str, Any]:
    traits: dict[str, Any] = {
        "side": side,
        "label": shortened([axis.label], _LONGEST_LABEL)[0],
        "label_color": _INK,
        "label_offset": f"{label_offset}px",
        "grid_lines": "none",
    }
    if axis.ticks:
        # JavaScript looks a label up under its own spelling of the number: 1, not 1.0.
        labels = {repr(float(at)).removesuffix(".0"): text for at, text in axis.ticks}
        return traits | {"tick_values": [float(at) for at, _ in axis.ticks], "tick_labels": labels}
    if axis.ticks is not None or axis.low == axis.high:
        return traits | {"num_ticks": 0}
    ticks = _round_numbers(*sorted((axis.low, axis.high)))
    return traits | {"tick_values": ticks, "tick_format": ".8~g"}


def _round_numbers(low: float, high: float) -> Any:
    """At most eight ticks, since bqplot's ten run into each other on a small plot."""
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10((high - low) / 7))
    step = steps[steps * 7 >= (high - low) * (1 - 1e-9)][0]
    return step * np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1)


def _with_short_ticks(axis: Axis, most: int) -> Axis:
    if not axis.ticks:
        return axis
    places, texts = zip(*axis.ticks, strict=True)
    return replace(axis, ticks=tuple(zip(places, shortened(texts, most), strict=True)))
