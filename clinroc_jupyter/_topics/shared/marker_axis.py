"""What the plots along a marker's own values share: the curve, the axis and the cut-off line."""

import math
from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._report.chart import Axis, Mark, Texts
from clinroc_jupyter._report.titles import criterion_of, curve_title, unit
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.scale import scale_of


def focus(entries: Sequence[Entry]) -> Entry:
    """The one curve that such a plot is about."""
    return next((entry for entry in entries if entry.selected), entries[0])


def marker_axis(study: Study, key: Key) -> Axis:
    scale, label = scale_of(study, key), curve_title(study, key)
    if marker_unit := unit(study, key.name):
        label = Words(study.language)("title.counted", label=label, count=marker_unit)
    if scale.logarithmic:
        label = Words(study.language)("chart.logarithmic", name=label)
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
        drawing.segment("cutoff line", [x, x], [0, top], "ink"),
        drawing.point("cutoff", x, top, "ink", draggable=entry.selected),
        Texts("text", np.array([x]), np.array([top]), (criterion_of(study, key),), "ink", True),
    ]
