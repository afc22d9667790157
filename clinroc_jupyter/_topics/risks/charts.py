"""Observed against predicted: smooth curves, and one score's bins and distribution."""

from collections.abc import Iterator, Sequence

import numpy as np

from clinroc_jupyter._report.chart import Area, Chart, Line, Mark, Points
from clinroc_jupyter._study.prediction import forecasts
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.risks import probabilities
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View

_BARS = 50
_TALLEST_BAR = 0.1


def calibration_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    words, entries = Words(study.language), probabilities.of_probabilities(study, entries)
    marks: list[Mark] = []
    for entry in entries:
        smooth, _ = forecasts.smooth(study.sample, entry.key)
        marks.append(Line(f"curve {entry.id}", smooth.x, smooth.y, entry.tone, label=entry.title))
    marks.append(drawing.segment("ideal", [0, 1], [0, 1], label=words("chart.ideal")))
    if entries:
        entry = probabilities.focus(view, entries)
        remembered = ("calibration marks", entry.key, entry.tone, study.language)
        marks += study.sample.remembered(remembered, lambda: list(_details(study, entry)))
    return Chart(
        drawing.unit_axis(words("chart.predicted")),
        drawing.unit_axis(words("chart.observed")),
        (*marks, *probabilities.threshold_line(study, view, entries, 0, 1)),
    )


def _details(study: Study, entry: Entry) -> Iterator[Mark]:
    curve, (_, bins) = study.sample.curve(entry.key), forecasts.smooth(study.sample, entry.key)
    heights, edges = np.histogram(curve.score, _BARS, (0, 1), weights=curve.design.weight)
    x, top = np.repeat(edges, 2)[1:-1], np.repeat(heights / heights.max() * _TALLEST_BAR, 2)
    yield Area("predictions", x, 0 * x, top, entry.tone, Words(study.language)("chart.predictions"))
    for place, (p, low, high) in enumerate(zip(bins.predicted, bins.low, bins.high, strict=True)):
        if np.isfinite(low):
            yield drawing.segment(f"interval {place}", [p, p], [low, high], entry.tone, "solid")
    yield Points("bins", bins.predicted, bins.observed, entry.tone)
