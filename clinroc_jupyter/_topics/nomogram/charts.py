"""A nomogram: a ruler of points, one for each predictor, and those of the total and the risk."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from clinroc_jupyter._models.fitting.families import RiskScale
from clinroc_jupyter._models.results.nomogram import Nomogram, PointsAxis
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._report.chart import DIAGRAM_EMS, Axis, Chart, Mark
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.models import names
from clinroc_jupyter._topics.models.names import scale_title
from clinroc_jupyter._topics.models.rulers import (
    Ruler,
    flush_left,
    lines_of,
    named,
    numbered,
    width_of,
)
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError

MOST_AXES = 25
FEWEST_POINTS = 0.5  # a shorter axis has no length to read, and rounds to 0
_GAPS = (3, 4, 5, 7, 10, 14, 20, 30)  # between ticks, in points: the first that fits is taken
# The most wanted first.
_RISKS = (0.5, 0.1, 0.9, 0.01, 0.99, 0.3, 0.7, 0.05, 0.95, 0.2, 0.8, 0.4, 0.6, 0.001, 0.999)
_TOTAL_STEPS = (10, 20, 50, 100, 200)
_MOST_TOTAL_TICKS = 15
# In ems.
_WIDEST_NAME = 14.0
_OVERHANG = 2.5  # of labels, beyond each end of the scale of points
_BETWEEN_ROWS = 0.55  # in lines


@dataclass(frozen=True)
class _Page:
    """The names take the first ``start`` ems, and 0 to 100 points the rest."""

    start: float

    def place(self, points: float) -> float:
        first, last = self.start + _OVERHANG, DIAGRAM_EMS - _OVERHANG
        return first + (last - first) * points / 100

    def ruler(self, low: float, high: float) -> Ruler:
        return Ruler(self.place(low), self.place(high), (self.start, DIAGRAM_EMS))


def in_view(study: Study, view: View) -> tuple[Predictions, Nomogram]:
    if not (models := names.having(study, lambda predictions: predictions.final.nomogram)):
        raise RocError("no_nomogram", name=view.name)
    drawable = [pair for pair in models if len(pair[1].axes) <= MOST_AXES]
    return names.in_view(drawable or models, view.name)


def nomogram_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    predictions, nomogram = in_view(study, view)
    if len(nomogram.axes) > MOST_AXES:
        raise RocError(
            "nomogram_too_long", name=predictions.name, count=len(nomogram.axes), most=MOST_AXES
        )
    key = ("nomogram", predictions.name, study.language)
    return study.sample.remembered(key, lambda: _chart(study, nomogram))


def _chart(study: Study, nomogram: Nomogram) -> Chart:
    words, scales = Words(study.language), nomogram.equation.scales
    points, total = words("column.points"), words("nomogram.total")
    drawn = [axis for axis in nomogram.axes if axis.most >= FEWEST_POINTS]
    titles = [
        points,
        total,
        *(scale_title(study, scale) for scale in scales),
        *(t for axis in drawn for t in _titles(study, axis)),
    ]
    page = _Page(min(max(map(width_of, titles)), _WIDEST_NAME))
    highest = max(nomogram.highest, 100)
    step = next(size for size in _TOTAL_STEPS if highest <= size * _MOST_TOTAL_TICKS)
    top = step * math.ceil(highest / step - 1e-9)
    rows = [
        (points, _even(page, 100, 10)),
        *(row for axis in drawn for row in _rows(study, page, axis)),
        (total, _even(page, top, step)),
        *((scale_title(study, scale), _risks(page, nomogram, scale, top)) for scale in scales),
    ]
    marks: list[Mark] = []
    y = 0.0
    for number, (title, ruler) in enumerate(rows):
        lines = lines_of(title, _WIDEST_NAME)
        y += max(ruler.reach(-1), len(lines) / 2)
        marks.append(flush_left(f"name {number}", 0, y, lines))
        marks += ruler.marks(str(number), y)
        y += max(ruler.reach(1), len(lines) / 2) + _BETWEEN_ROWS
    axes = Axis("", 0, DIAGRAM_EMS, ticks=()), Axis("", y - _BETWEEN_ROWS, 0, ticks=())
    return Chart(*axes, tuple(marks), square=False, diagram=True)


def _even(page: _Page, top: int, step: int) -> Ruler:
    labels = [(page.place(100 * total / top), str(total)) for total in range(0, top + 1, step)]
    minor = [page.place(100 * total / top) for total in range(0, top, step // 2)]
    return numbered(replace(page.ruler(0, 100), minor=minor), [labels, labels[::2]])


def _titles(study: Study, axis: PointsAxis) -> list[str]:
    """One for each branch."""
    words, title = Words(study.language), names.heading(study, axis.coding)
    if len(axis.branches) == 1:
        return [title]
    turns = [names.short(high, 3) for _, high in axis.branches[:-1]]
    middle = (words("nomogram.between", name=title, low=a, high=b) for a, b in pairwise(turns))
    first = words("nomogram.up_to", name=title, high=turns[0])
    return [first, *middle, words("nomogram.over", name=title, low=turns[-1])]


def _rows(study: Study, page: _Page, axis: PointsAxis) -> Iterator[tuple[str, Ruler]]:
    for title, branch in zip(_titles(study, axis), axis.branches, strict=True):
        choices = [
            [
                (page.place(tick.points), names.value_title(study, axis.coding, tick.value))
                for tick in axis.ticks(gap, branch)
            ]
            for gap in _GAPS
        ]
        if axis.discrete:
            yield title, named(page.ruler(0, axis.most), choices[0])
        else:
            ends = axis.points(np.array(branch))
            yield title, numbered(page.ruler(ends.min(), ends.max()), choices)


def _risks(page: _Page, nomogram: Nomogram, scale: RiskScale, top: float) -> Ruler:
    low, high = scale.risk(nomogram.linear(np.array([0, top])))
    risks = [risk for risk in _RISKS if low <= risk <= high]
    if len(risks) < 4:  # a weak model, or a rare outcome
        step = 10.0 ** math.floor(math.log10((high - low) / 3))
        counts = range(math.ceil(low / step), math.floor(high / step) + 1)
        risks = [k * step for k in sorted(counts, key=lambda k: k % 5 > 0) if 0 < k * step < 1]
    points = 100 * nomogram.total(scale.linear(np.array(risks))) / top
    labels = [
        (page.place(at), names.short(risk, 8)) for at, risk in zip(points, risks, strict=True)
    ]
    ruler = numbered(page.ruler(0, 100), [labels])
    places = [label.at for label in ruler.labels]
    return replace(ruler, low=min(places), high=max(places))
