"""Each score's AUC over follow-up, with a pointwise band and the horizons marked."""

import math
from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._data.times import span
from clinroc_jupyter._report.chart import Area, Axis, Chart, Line, Mark, Points
from clinroc_jupyter._report.titles import curve_title, score_title, time_heading
from clinroc_jupyter._study.prognosis.time_course import time_course
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.prognosis.risk_groups import in_cohorts
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.curves import is_hidden, selected
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError

_MOST_INTERVALS = 6
# Follow-up is read in whole years, where it is long enough.
_CALENDAR_STEPS = {"day": (365, 730, 1825), "month": (3, 6, 12, 24, 36, 60)}


def time_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    sample, chosen = study.sample, selected(study, view)
    if sample.time is None:
        raise RocError("plot_needs_time", kind="time")
    bands: list[Mark] = []
    lines: list[Mark] = []
    lowest, last = 0.5, sample.horizons[-1]
    for tone, name in enumerate(study.names):
        key = Key(name, group=chosen.group)
        if is_hidden(study, view, key) or not (course := time_course(sample, key)):
            continue
        x = np.array(list(course))
        auc, low, high = np.array([[e.value, e.low, e.high] for e in course.values()]).T
        if view.band or name == view.name:
            label = "" if bands else drawing.band_label(study)
            bands.append(Area(f"band {name}", x, low, high, tone, label))
        label = score_title(study, name) if view.facets else curve_title(study, key)
        marked = np.isin(x, sample.horizons)
        lines.append(Line(f"curve {name}", x, auc, tone, label=label))
        lines.append(Points(f"horizons {name}", x[marked], auc[marked], tone))
        # Cohorts that stand side by side have the same axes.
        for cohort_key in in_cohorts(study, key) if view.facets else [key]:
            for time, estimate in time_course(sample, cohort_key).items():
                lowest, last = min(lowest, estimate.low), max(last, time)
    bottom, horizon = math.floor(10 * lowest) / 10, chosen.horizon or 0
    guides = [
        drawing.segment("chance", [0, last], [0.5, 0.5]),
        drawing.segment("horizon", [horizon, horizon], [bottom, 1], dash="dotted"),
    ]
    return Chart(
        time_axis(study, last),
        Axis(Words(study.language)("column.auc"), bottom, 1),
        (*guides, *bands, *lines),
    )


def time_axis(study: Study, end: float) -> Axis:
    """From 0 to ``end``, in the unit that the horizons were typed in."""
    sample = study.sample
    label, unit, scale = time_heading(study), sample.time_unit, 1.0
    if (typed := span(sample.spans.get(sample.horizons[-1], ""))) and typed[1] != unit:
        words, unit, scale = Words(study.language), typed[1], sample.horizons[-1] / typed[0]
        label = words(
            "title.counted", label=words("survival.time"), count=words(f"time_unit.{unit}")
        )
    last = end / scale
    power = 10 ** math.floor(math.log10(last / _MOST_INTERVALS))
    steps = [span for span in _CALENDAR_STEPS.get(unit or "", ()) if 3 * span <= last]
    steps += [multiple * power for multiple in (1, 2, 5, 10)]
    step = next(size for size in steps if last / size < _MOST_INTERVALS + 1)
    times = step * np.arange(math.floor(last / step + 1e-9) + 1)
    ticks = tuple((float(f"{time * scale:.12g}"), f"{time:.12g}") for time in times)
    return Axis(label, 0, end, ticks=ticks)
