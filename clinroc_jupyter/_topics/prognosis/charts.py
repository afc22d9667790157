"""Survival, or cumulative incidence, in each risk group of the selected score."""

from collections.abc import Iterator, Sequence

import numpy as np

from clinroc_jupyter._report.chart import Area, AtRisk, Chart, Line, Mark, Points
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._stats.survival.life_table import LifeTable
from clinroc_jupyter._stats.survival.survival_curves import StepCurve
from clinroc_jupyter._study.prognosis.risk_groups import risk_groups
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.prognosis import risk_groups as named
from clinroc_jupyter._topics.prognosis.time_chart import time_axis
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.curves import selected
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View

_GRAIN = 800  # steps across the plot; a finer detail is under a pixel


def survival_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    say, key = Writer(study), selected(study, view)
    groups = risk_groups(study, key)
    assert study.sample.time is not None
    axis = time_axis(study, float(study.sample.time.max()))  # the same for every cohort
    marks: list[Mark] = []
    rows = []
    for group in groups.occupied:
        name, table = named.group_name(say, groups, group), groups.tables[group]
        label = say(
            "format.labelled", name=name, value=named.group_range(study, key, groups, group)
        )
        tone = _tone(group, groups.count)
        marks += _marks(groups.curves[group], table, tone, label, axis.high / _GRAIN)
        counts = tuple(f"{table.number_at_risk(time):,}" for time, _ in axis.ticks or ())
        rows.append((name, tone, counts))
    return Chart(
        axis,
        drawing.unit_axis(
            say("survival.incidence" if groups.competing else "survival.probability")
        ),
        tuple(sorted(marks, key=lambda mark: not isinstance(mark, Area))),
        square=False,
        legend_title=named.short_test(say, groups),
        at_risk=AtRisk(say("survival.at_risk"), tuple(rows)),
    )


def _tone(group: int, count: int) -> int:
    """The lowest and the highest risk keep their colours, however many groups lie between."""
    if group == 0:
        return 0
    return 1 if group == count - 1 else group + 1


def _marks(
    curve: StepCurve, table: LifeTable, tone: int, label: str, grain: float
) -> Iterator[Mark]:
    steps = _apart(curve.times, np.flatnonzero(table.events), grain)
    x = np.repeat(np.r_[0, curve.times[steps], curve.times[-1]], 2)[1:-1]
    y, low, high = (
        np.repeat(np.append(curve.start, line[steps]), 2)
        for line in (curve.values, curve.low, curve.high)
    )
    yield Area(f"band {tone}", x, np.fmin(low, y), np.fmax(high, y), tone)
    yield Line(f"group {tone}", x, y, tone, label=label)
    lost = _apart(curve.times, np.flatnonzero(table.censored), grain)
    yield Points(f"censored {tone}", curve.times[lost], curve.values[lost], tone, ticks=True)


def _apart(times: Floats, places: Ints, grain: float) -> Ints:
    """Of those places, the last in each grain of time."""
    return places[np.diff(np.floor(times[places] / grain), append=np.inf) > 0]
