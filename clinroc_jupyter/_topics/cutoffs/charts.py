"""Sensitivity and specificity against the cut-off, and the scores on each side of it."""

from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._report.chart import Area, Axis, Chart, Line, Mark
from clinroc_jupyter._report.titles import side_titles
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.scale import scale_of
from clinroc_jupyter._view.view import View

_PLACES = 600


def cutoffs_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    words, entry = Words(study.language), drawing.focus(entries)
    key = entry.key
    x, *rates = study.sample.remembered(("rates", key), lambda: _rates(study, key))
    marks: list[Mark] = [
        Line(name, x, rate, tone, label=words(f"column.{name}"))
        for name, tone, rate in zip(("sensitivity", "specificity"), (1, 0), rates, strict=True)
        if np.isfinite(rate).all()
    ]
    marks += drawing.cutoff_line(study, entry, 1.0)
    return Chart(
        drawing.marker_axis(study, key),
        drawing.unit_axis(words("chart.proportion")),
        tuple(marks),
    )


def _rates(study: Study, key: Key) -> tuple[Floats, Floats, Floats]:
    """On an even grid, so that a vector figure does not list every patient's score."""
    curve, scale = study.sample.curve(key), scale_of(study, key)
    x = np.linspace(scale.low, scale.high, _PLACES)
    thresholds = study.sample.scores[key.name].turned(scale.value(x))
    steps = [curve.step(threshold) for threshold in thresholds]
    return x, curve.counts.sensitivity[steps], 1 - curve.counts.false_positive_rate[steps]


def distribution_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    entry = drawing.focus(entries)
    key = entry.key
    x, floor, *shares = study.sample.remembered(("bars", key), lambda: _histograms(study, key))
    marks: list[Mark] = []
    for side, tone, title, share in zip("10", (1, 0), side_titles(study, key), shares, strict=True):
        marks.append(Area(f"area {side}", x, floor, share, tone))
        marks.append(Line(f"outline {side}", x, share, tone, label=title))
    top = 1.12 * (float(np.max(shares)) or 1)
    return Chart(
        drawing.marker_axis(study, key),
        Axis(Words(study.language)("chart.share"), 0, top, proportion=True),
        (*marks, *drawing.cutoff_line(study, entry, top)),
    )


def _histograms(study: Study, key: Key) -> list[Floats]:
    """The corners of the bars: their places, their floor, and the heights of each class."""
    curve, scale = study.sample.curve(key), scale_of(study, key)
    places = scale.place(study.sample.scores[key.name].turned(curve.thresholds[1:]))
    if scale.levels is None:
        bars = int(np.clip(np.sqrt(curve.n), 8, 40))
        edges = np.linspace(scale.low, scale.high, bars + 1)
    else:
        half = scale.levels[0] - scale.low
        edges = np.union1d(scale.levels - half, scale.levels + half)
    x = np.repeat(edges, 2)
    heights = [
        np.histogram(places, edges, weights=np.diff(rate))[0]
        for rate in np.nan_to_num([curve.counts.sensitivity, curve.counts.false_positive_rate])
    ]
    return [x, 0 * x, *(np.pad(np.repeat(height, 2), 1) for height in heights)]
