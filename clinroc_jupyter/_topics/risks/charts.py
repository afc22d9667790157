"""The calibration plot and the decision curve."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from clinroc_jupyter._report.chart import Area, Axis, Chart, Line, Mark, Points
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._study.prediction import forecasts
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.risks.curves import risk_keys
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View

_BARS = 50
_TALLEST_BAR = 0.1


def calibration_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    words, entries = Words(study.language), of_probabilities(study, entries)
    marks: list[Mark] = []
    for entry in entries:
        smooth, _ = forecasts.smooth(study.sample, entry.key)
        marks.append(Line(f"curve {entry.id}", smooth.x, smooth.y, entry.tone, label=entry.title))
    marks.append(drawing.segment("ideal", [0, 1], [0, 1], label=words("chart.ideal")))
    if entries:
        entry = focus(view, entries)
        remembered = ("calibration marks", entry.key, entry.tone, study.language)
        marks += study.sample.remembered(remembered, lambda: list(_details(study, entry)))
    return Chart(
        drawing.unit_axis(words("chart.predicted")),
        drawing.unit_axis(words("chart.observed")),
        (*marks, *threshold_line(study, view, entries, 0, 1)),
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


def decision_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    words, entries = Words(study.language), of_probabilities(study, entries)
    tables = [forecasts.decision_curve(study, entry.key) for entry in entries]
    top = 1.05 * max((t[["high", "treat_all"]].max(axis=None) for t in tables), default=1)
    top = max(float(top), 0.01)
    bottom, x = -0.15 * top, forecasts.THRESHOLDS
    marks: list[Mark] = []
    everyone: dict[float, Line] = {}
    for entry, table in zip(entries, tables, strict=True):
        benefit, low, high, treat_all = (table[c].to_numpy() for c in table.columns[1:])
        if (view.band or entry is focus(view, entries)) and np.isfinite(low).all():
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
        (*marks, *threshold_line(study, view, entries, bottom, top)),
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


def of_probabilities(study: Study, entries: Sequence[Entry]) -> list[Entry]:
    """The drawn curves that are probabilities. A study without any is an error that says why."""
    keys = risk_keys(study)
    for key in keys[:1]:
        forecasts.smooth(study.sample, key)
    names = {key.name for key in keys}
    return [entry for entry in drawing.drawn(study, entries) if entry.key.name in names]


def focus(view: View, entries: Sequence[Entry]) -> Entry:
    """The selected curve; in another cohort's panel, that of the same score and horizon."""
    alike = [e for e in entries if (e.key.name, e.key.horizon) == (view.name, view.horizon)]
    return drawing.focus(alike or entries)


def threshold_line(
    study: Study, view: View, entries: Sequence[Entry], low: float, high: float
) -> list[Mark]:
    """The selected curve's cut-off, as a threshold probability. Cohorts share theirs."""
    for entry in [focus(view, entries)] if entries else []:
        shared = study.sample.train is not None and entry.key.name == view.name
        if (entry.selected or shared) and 0 <= (x := study.thresholds(entry.key)[0]) <= 1:
            return [drawing.segment("cutoff line", [x, x], [low, high], entry.tone, "dotted")]
    return []
