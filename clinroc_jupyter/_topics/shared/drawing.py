"""Marks and axes that several kinds of plot share."""

import math
from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.chart import Axis, Dash, Line, Mark, Points, Texts, Tone
from clinroc_jupyter._report.titles import criterion_of, curve_title, unit
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._view import legend
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.scale import scale_of
from clinroc_jupyter._view.view import View

_MOST_VERTICES = 4000
_GRAIN = 1000  # steps across the plot; a finer detail is under a pixel
_MOST_LABELLED = 3


def unit_axis(label: str) -> Axis:
    return Axis(label, 0, 1, proportion=True)


def segment(
    key: str,
    x: Sequence[float],
    y: Sequence[float],
    tone: Tone = "muted",
    dash: Dash = "dashed",
    label: str = "",
) -> Line:
    return Line(key, np.array(x, float), np.array(y, float), tone, dash, "thin", label)


def point(key: str, x: float, y: float, tone: Tone, *, draggable: bool = False) -> Points:
    return Points(key, np.array([x]), np.array([y]), tone, draggable)


def thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """A line in the unit square, without the vertices that stay within one fine cell of it."""
    if len(x) <= _MOST_VERTICES:
        return x, y
    along = np.floor(np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y))) * _GRAIN / 2)
    moves = np.diff(along, prepend=-1) > 0
    kept = np.append(moves, True) | np.append(True, moves & (np.diff(along, prepend=0) > 1))
    return x[kept], y[kept]


def drawn(study: Study, entries: Sequence[Entry]) -> list[Entry]:
    return [e for e in entries if not e.hidden and study.sample.roc_curve(e.key).defined]


def curve_line(study: Study, view: View, entry: Entry, xy: tuple[Floats, Floats]) -> Line:
    value = str(legend.value(study, view, entry))
    label = Words(study.language)("format.labelled", name=entry.title, value=value)
    return Line(f"curve {entry.id}", *xy, entry.tone, entry.dash, label=label)


def band_label(study: Study) -> str:
    return Words(study.language)("chart.band", level=formats.level(study.sample.settings.level))


def cutoff_step(study: Study, key: Key) -> int | None:
    """Where a curve's cut-off lies on it; None for an average or an undefined cut-off."""
    if key.average is not None or math.isnan(threshold := study.thresholds(key)[0]):
        return None
    return study.sample.curve(key).step(threshold)


def cutoff_marks(study: Study, places: Sequence[tuple[Entry, float, float]]) -> list[Mark]:
    """A point on each curve. The selected one is last, on top, and keeps its key as it moves."""
    marks: list[Mark] = []
    for entry, x, y in sorted(places, key=lambda place: place[0].selected):
        # A rule that calls nobody positive has found no cut-off to mark.
        if math.isinf(study.thresholds(entry.key)[0]) and study.thresholds(entry.key)[1]:
            continue
        suffix = "" if entry.selected else f" {entry.id}"
        marks.append(point(f"cutoff{suffix}", x, y, entry.tone, draggable=entry.selected))
        if entry.selected or len(places) <= _MOST_LABELLED:
            text = (criterion_of(study, entry.key),)
            marks.append(
                Texts(f"text{suffix}", np.array([x]), np.array([y]), text, entry.tone, True)
            )
    return marks


def focus(entries: Sequence[Entry]) -> Entry:
    """The one curve that such a plot is about."""
    return next((entry for entry in entries if entry.selected), entries[0])


def marker_axis(study: Study, key: Key) -> Axis:
    scale, label = scale_of(study, key), curve_title(study, key)
    if marker_unit := unit(study, key.name):
        label = Words(study.language)("title.counted", label=label, count=marker_unit)
    if scale.logarithmic:
        entry = "dots.logarithmic" if marker_unit else "chart.logarithmic"  # not two brackets
        label = Words(study.language)(entry, name=label)
    return Axis(label, scale.low, scale.high, ticks=scale.ticks)


def cutoff_line(study: Study, entry: Entry, top: float) -> list[Mark]:
    """Between grades, the line stands on the side of the grade that is negative."""
    key, (threshold, _) = entry.key, study.thresholds(entry.key)
    if math.isnan(threshold):
        return []
    scale, score = scale_of(study, key), study.sample.scores[key.name]
    x = float(scale.place(score.turned(np.array([threshold])))[0])
    if scale.levels is not None and x in scale.levels:
        x += (scale.levels[0] - scale.low) * (1 if score.lower else -1)
    return [
        segment("cutoff line", [x, x], [0, top], "ink"),
        point("cutoff", x, top, "ink", draggable=entry.selected),
        Texts("text", np.array([x]), np.array([top]), (criterion_of(study, key),), "ink", True),
    ]
