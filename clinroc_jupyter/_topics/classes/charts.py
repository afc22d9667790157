"""The confusion matrix: K x K for several classes, or the 2x2 table at the cut-off."""

from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.chart import Axis, Chart, Mark, Shades, Texts
from clinroc_jupyter._report.titles import class_title, criterion_of, score_title, side_titles
from clinroc_jupyter._stats.counts import ratio
from clinroc_jupyter._study.accuracy.coordinates import confusion_matrix
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._view.curves import selected
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View

_MOST_WITH_COUNTS = 12


def confusion_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    words, key = Words(study.language), selected(study, view)
    actual: Sequence[str]
    if study.sample.outcome.multiclass:
        matrix = confusion_matrix(study.sample, key)
        actual = called = [class_title(study, code) for code in study.sample.class_codes]
        label = words("column.predicted")
    else:
        point = study.point(key)
        matrix = np.array([[point.tp, point.fn], [point.fp, point.tn]], float)
        actual, called = side_titles(study, key), [words("chart.positive"), words("chart.negative")]
        criterion = f"{score_title(study, key.name)} {criterion_of(study, key)}"
        label = words("chart.test_result", criterion=criterion)
    depth = np.nan_to_num(ratio(matrix, matrix.sum(axis=1, keepdims=True)))
    marks: list[Mark] = [Shades("cells", depth)]
    if len(matrix) <= _MOST_WITH_COUNTS:
        row, column = np.indices(matrix.shape, float).reshape(2, -1)
        marks.append(Texts("counts", column, row, tuple(map(formats.count, matrix.ravel()))))
    end = len(matrix) - 0.5
    return Chart(
        Axis(label, -0.5, end, ticks=tuple(enumerate(called))),
        Axis(words("column.actual"), end, -0.5, ticks=tuple(enumerate(actual))),
        tuple(marks),
    )
