"""Decision curves: net benefit against the threshold, beside treating all and treating none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from clinroc_jupyter._report.chart import Area, Axis, Chart, Line, Mark
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._study.prediction import forecasts
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.risks import probabilities
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View


def decision_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    words, entries = Words(study.language), probabilities.of_probabilities(study, entries)
    tables = [forecasts.decision_curve(study, entry.key) for entry in entries]
    top = 1.05 * max((t[["high", "treat_all"]].max(axis=None) for t in tables), default=1)
    top = max(float(top), 0.01)
    bottom, x = -0.15 * top, forecasts.THRESHOLDS
    marks: list[Mark] = []
    everyone: dict[float, Line] = {}
    for entry, table in zip(entries, tables, strict=True):
        benefit, low, high, treat_all = (table[c].to_numpy() for c in table.columns[1:])
        if (view.band or entry is probabilities.focus(view, entries)) and np.isfinite(low).all():
            low, high = np.maximum([low, high], bottom)
            label = "" if any(isinstance(m, Area) for m in marks) else drawing.band_label(study)
            marks.insert(0, Area(f"band {entry.id}", x, low, high, entry.tone, label))
        for place, stretch in enumerate(_above(x, benefit, bottom)):
            key = f"stretch {place} {entry.id}" if place else f"curve {entry.id}"
            marks.append(Line(key, *stretch, entry.tone, label="" if place else entry.title))
        # Each prevalence has its own line for treating all.
        for stretch in _above(x, treat_all, bottom):
            line = Line(f"all {entry.id}", *stretch, entry.tone, "dashed", "thin")
            everyone.setdefault(float(treat_all[0]), line)
    for place, line in enumerate(everyone.values()):
        tone = line.tone if len(everyone) > 1 else "muted"
        marks.append(replace(line, tone=tone, label="" if place else words("column.treat_all")))
    marks.append(drawing.segment("none", [0, 1], [0, 0], "ink", "solid", words("chart.treat_none")))
    return Chart(
        drawing.unit_axis(words("column.threshold")),
        Axis(words("column.net_benefit"), bottom, top),
        (*marks, *probabilities.threshold_line(study, view, entries, bottom, top)),
    )


def _above(x: Floats, y: Floats, bottom: float) -> Iterator[tuple[Floats, Floats]]:
    """Each stretch of a line that is inside the plot, from edge to edge."""
    for start, stop in np.flatnonzero(np.diff(np.r_[0, y > bottom, 0])).reshape(-1, 2):
        taken = slice(max(start - 1, 0), stop + 1)
        along, height = x[taken].copy(), y[taken]
        for outside, inside in ((0, 1), (-1, -2)):
            if height[outside] <= bottom:
                ends = [outside, inside]
                along[outside] = np.interp(bottom, height[ends], along[ends])
        yield along, np.maximum(height, bottom)
