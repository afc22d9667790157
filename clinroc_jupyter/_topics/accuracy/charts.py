"""ROC curves, and precision against recall."""

from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._report.chart import Area, Chart, Mark, Points
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._stats.roc import binormal
from clinroc_jupyter._stats.roc.areas import GRID
from clinroc_jupyter._study.accuracy import coordinates
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view import legend
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View


def axes_chart(study: Study, marks: Sequence[Mark], legend_title: str = "") -> Chart:
    """Marks on ROC axes, over the diagonal of chance."""
    words = Words(study.language)
    return Chart(
        drawing.unit_axis(words("chart.false_positive_rate")),
        drawing.unit_axis(words("column.sensitivity")),
        (drawing.segment("chance", [0, 1], [0, 1]), *marks),
        legend_title=legend_title,
    )


def roc_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    sample, entries = study.sample, drawing.drawn(study, entries)
    under: list[Mark] = [*_region(study)]
    lines: list[Mark] = []
    tests: list[Mark] = []
    places = []
    for entry in entries:
        key, roc_curve = entry.key, sample.roc_curve(entry.key)
        if sample.scores[key.name].yes_no and key.average is None:
            tests.append(_test_point(study, view, entry))
            continue
        if view.band and roc_curve.enough:
            label = drawing.band_label(study) if not lines else ""
            under.append(Area(f"band {entry.id}", *_band(study, key), entry.tone, label))
        smooth = view.smooth and key.average is None and np.isfinite(roc_curve.smooth_auc().value)
        lines.append(drawing.curve_line(study, view, entry, _roc_line(study, key, smooth=smooth)))
        if (step := drawing.cutoff_step(study, key)) is not None:
            counts = sample.curve(key).counts
            places.append((entry, counts.false_positive_rate[step], counts.sensitivity[step]))
    marks = [*under, *lines, *tests, *drawing.cutoff_marks(study, places)]
    return axes_chart(study, marks, legend.measure(study, view))


def _test_point(study: Study, view: View, entry: Entry) -> Points:
    """A yes/no test has one result to show, and no cut-off to move."""
    point = study.point(entry.key)
    x, y = np.array([1 - point.specificity.value]), np.array([point.sensitivity.value])
    label = drawing.curve_line(study, view, entry, (x, y)).label
    return Points(f"curve {entry.id}", x, y, entry.tone, label=label)


def _roc_line(study: Study, key: Key, *, smooth: bool) -> tuple[Floats, Floats]:
    sample = study.sample
    if smooth:
        return sample.remembered(("binormal", key), lambda: binormal.line(sample.curve(key).counts))
    return sample.remembered(("roc", key), lambda: drawing.thinned(*sample.roc_curve(key).line))


def _band(study: Study, key: Key) -> tuple[Floats, Floats, Floats]:
    def limits() -> tuple[Floats, Floats, Floats]:
        band = study.sample.roc_curve(key).band()
        return GRID, np.array([e.low for e in band]), np.array([e.high for e in band])

    return study.sample.remembered(("band", key), limits)


def _region(study: Study) -> list[Area]:
    if study.partial is None:
        return []
    minimum, across = study.partial.minimum, study.partial.kind == "sensitivity"
    x, low = np.array([0, 1 if across else 1 - minimum], float), np.full(2, minimum * across)
    return [Area("region", x, low, np.ones(2), "muted", Words(study.language)("chart.region"))]


def pr_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    words = Words(study.language)
    baselines: dict[float, Entry] = {}
    lines: list[Mark] = []
    places = []
    for entry in drawing.drawn(study, entries):
        counts = study.sample.curve(entry.key).counts
        baselines.setdefault(coordinates.prevalence(study, entry.key), entry)
        lines.append(drawing.curve_line(study, view, entry, _pr_line(study, entry.key)))
        # With nobody positive, precision is undefined.
        if step := drawing.cutoff_step(study, entry.key):
            places.append((entry, counts.sensitivity[step], _precision(study, entry.key)[step]))
    chance = [
        drawing.segment(
            f"chance {entry.id}",
            [0, 1],
            [prevalence, prevalence],
            entry.tone if len(baselines) > 1 else "muted",
            label="" if place else words("chart.prevalence"),
        )
        for place, (prevalence, entry) in enumerate(baselines.items())
    ]
    return Chart(
        drawing.unit_axis(words("chart.recall")),
        drawing.unit_axis(words("chart.precision")),
        (*lines, *chance, *drawing.cutoff_marks(study, places)),
        legend_title=legend.measure(study, view),
    )


def _pr_line(study: Study, key: Key) -> tuple[Floats, Floats]:
    def steps() -> tuple[Floats, Floats]:
        counts = study.sample.curve(key).counts
        rising = np.flatnonzero(np.diff(counts.tp) > 0) + 1
        recall = np.repeat(np.append(0, counts.sensitivity[rising]), 2)[1:-1]
        return drawing.thinned(recall, np.repeat(_precision(study, key)[rising], 2))

    return study.sample.remembered(("pr", key, study.choice.prevalence), steps)


def _precision(study: Study, key: Key) -> Floats:
    asked = ("precision", key, study.choice.prevalence)
    return study.sample.remembered(asked, lambda: coordinates.precision(study, key))
