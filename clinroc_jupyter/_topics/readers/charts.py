"""Each reader's curve under the mean, and each reader's AUC joined across the modalities."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from clinroc_jupyter._report.chart import Area, Axis, Chart, Line, Mark, Points, Texts
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._study.accuracy.readers import modalities, reader_curve
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.accuracy.charts import roc_chart
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError

_ASIDE = 0.1  # of the plot's width: from the readers to their mean
_GAP = 0.045  # of the axis: the least distance between two readers' numbers
_MOST_NUMBERED = 15


def curves(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    """The usual ROC plot of the means, and with one modality a fine line for each reader."""
    chart, rated = (
        roc_chart(study, replace(view, smooth=False), entries),
        modalities(study),
    )
    drawn = [entry for entry in drawing.drawn(study, entries) if entry.key.name in rated]
    means = {f"curve {entry.id}" for entry in drawn}
    behind = [mark for mark in chart.marks if isinstance(mark, Area)]
    front = [
        replace(mark, weight="bold") if isinstance(mark, Line) and mark.key in means else mark
        for mark in chart.marks
        if not isinstance(mark, Area)
    ]
    # The readers of several modalities would be a tangle, but for the points of yes/no answers.
    singly = [e for e in drawn if len(drawn) == 1 or study.sample.scores[e.key.name].yes_no]
    each = [mark for entry in singly for mark in _each_reader(study, entry)]
    return replace(chart, marks=(*behind, *each, *front))


def _each_reader(study: Study, entry: Entry) -> Iterator[Mark]:
    score = study.sample.scores[entry.key.name]
    for place, curve in enumerate(reader_curve(study, score.name).readers):
        key = f"reader {entry.id} {place}"
        if score.yes_no:
            at = [curve.step(study.thresholds(entry.key)[0])]
            x, y = curve.counts.false_positive_rate[at], curve.counts.sensitivity[at]
            yield Points(key, x, y, entry.tone, small=True)
        else:
            yield Line(key, *drawing.thinned(*curve.line), entry.tone, "solid", "thin")


def readers_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    """A column for each score. A stand-alone one has only its AUC and interval."""
    if not (rated := modalities(study)):
        raise RocError("needs_readers")
    drawn = drawing.drawn(study, entries)
    areas = {
        place: reader_curve(study, entry.key.name).aucs.values
        for place, entry in enumerate(drawn)
        if entry.key.name in rated
    }
    means = [study.sample.roc_curve(entry.key).auc for entry in drawn]
    shown = [1.0, *(of_readers.min() for of_readers in areas.values())]
    shown += [end for auc in means for end in (auc.value, auc.low) if not math.isnan(end)]
    low = min(math.floor(20 * min(shown)) / 20, 0.95)
    aside = min(_ASIDE * len(drawn), 0.4)
    marks: list[Mark] = []
    by_readers: dict[tuple[int, ...], dict[int, Floats]] = {}
    for place, values in areas.items():
        numbers = study.sample.scores[drawn[place].key.name].reader_numbers
        by_readers.setdefault(numbers, {})[place] = values
    for numbers, panel in by_readers.items():
        marks += [*_joined(panel, numbers), *_numbers(panel, numbers, low, aside / 2)]
    firsts = {min(panel) for panel in by_readers.values()}
    for place, (entry, auc) in enumerate(zip(drawn, means, strict=True)):
        x = float(place)
        if place in areas:
            at = np.full(len(areas[place]), x)
            marks.append(Points(f"readers {entry.id}", at, areas[place], entry.tone, small=True))
            x += -aside if place in firsts else aside
        if not math.isnan(auc.low):
            bar = drawing.segment(f"interval {entry.id}", [x, x], [auc.low, auc.high], entry.tone)
            marks.append(replace(bar, dash="solid", weight="normal"))
        marks.append(drawing.point(f"auc {entry.id}", x, auc.value, entry.tone))
    ticks = tuple((float(place), entry.title) for place, entry in enumerate(drawn))
    return Chart(
        Axis("", -0.5, max(len(drawn), 1) - 0.5, ticks=ticks),
        Axis(Words(study.language)("column.auc"), low, 1),
        tuple(marks),
    )


def _joined(areas: dict[int, Floats], numbers: Sequence[int]) -> Iterator[Mark]:
    for place, of_reader in enumerate(zip(*areas.values(), strict=True)) if len(areas) > 1 else ():
        yield drawing.segment(
            f"joined {numbers[place] - 1}", list(areas), of_reader, "muted", "solid"
        )


def _numbers(
    areas: dict[int, Floats], numbers: Sequence[int], low: float, aside: float
) -> Iterator[Mark]:
    """Beside the last modality's points, moved apart where readers did alike."""
    if len(values := areas[max(areas)]) > _MOST_NUMBERED:
        return
    order, gaps = np.argsort(-values, kind="stable"), _GAP * (1 - low) * np.arange(len(values))
    heights = np.minimum.accumulate(values[order] + gaps) - gaps
    heights = np.maximum(heights, low + gaps[::-1])
    x = np.full(len(values), max(areas) + aside)
    yield Texts(f"numbers {numbers[0]}", x, heights, tuple(str(numbers[place]) for place in order))
