"""Sensitivity and specificity against the cut-off."""

from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._report.chart import Chart, Line, Mark
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.shared import drawing, marker_axis
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.scale import scale_of
from clinroc_jupyter._view.view import View

_PLACES = 600


def cutoffs_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    words, entry = Words(study.language), marker_axis.focus(entries)
    key = entry.key
    x, *rates = study.sample.remembered(("rates", key), lambda: _rates(study, key))
    marks: list[Mark] = [
        Line(name, x, rate, tone, label=words(f"column.{name}"))
        for name, tone, rate in zip(("sensitivity", "specificity"), (1, 0), rates, strict=True)
        if np.isfinite(rate).all()
    ]
    marks += marker_axis.cutoff_line(study, entry, 1.0)
    return Chart(
        marker_axis.marker_axis(study, key),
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
