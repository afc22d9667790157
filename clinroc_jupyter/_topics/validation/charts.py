"""A model's curve in each fold, their mean, and a band of one standard deviation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.chart import Area, Chart, Line, Mark
from clinroc_jupyter._report.titles import curve_title
from clinroc_jupyter._stats.roc.areas import GRID, sensitivity_on_grid
from clinroc_jupyter._study.prediction.validation import Validation, no_folds
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.accuracy.charts import axes_chart
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View

_MOST_DRAWN = 50


def model_key(study: Study, view: View) -> Key:
    """The selected score if it has folds, or else the first that has."""
    for name in (view.name, *study.names):
        if Validation.of(
            study.sample, key := study.headline(Key(name, horizon=view.horizon))
        ).defined:
            return key
    raise no_folds()


def folds_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    key = model_key(study, view)
    return study.sample.remembered(("folds", key, study.language), lambda: _chart(study, key))


def _chart(study: Study, key: Key) -> Chart:
    words, validation = Words(study.language), Validation.of(study.sample, key)
    heights = np.array([f.observed(sensitivity_on_grid) for f in validation.defined])
    mean, sd = heights.mean(axis=0), heights.std(axis=0, ddof=min(1, len(heights) - 1))
    low, high = np.clip([mean - sd, mean + sd], 0, 1)
    folds = [
        Line(f"fold {place}", *drawing.thinned(*fold.line), "muted", weight="thin")
        for place, fold in enumerate(validation.defined[:_MOST_DRAWN])
    ]
    folds[0] = replace(folds[0], label=words("chart.each_fold"))
    label = words(
        "chart.fold_mean", mean=formats.decimal(validation.mean), sd=formats.decimal(validation.sd)
    )
    marks: list[Mark] = [Area("spread", GRID, low, high, 0, words("chart.one_sd")), *folds]
    marks.append(Line("mean", *drawing.thinned(*validation.line), 0, weight="bold", label=label))
    title = words("format.labelled", name=curve_title(study, key), value=words("column.auc"))
    return axes_chart(study, marks, title)
