"""Precision against recall, drawn as the steps whose area is the average precision."""

from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._report.chart import Chart, Mark
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._study.accuracy import precision
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view import legend
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View


def pr_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    words = Words(study.language)
    baselines: dict[float, Entry] = {}
    lines: list[Mark] = []
    places = []
    for entry in drawing.drawn(study, entries):
        counts = study.sample.curve(entry.key).counts
        baselines.setdefault(precision.prevalence(study, entry.key), entry)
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
    return study.sample.remembered(asked, lambda: precision.precision(study, key))
