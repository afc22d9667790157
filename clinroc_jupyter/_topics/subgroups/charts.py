"""The forest of AUCs, and the covariate-adjusted curves beside the crude ones."""

import math
from collections.abc import Sequence
from dataclasses import replace

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.chart import Axis, Chart, Line, Mark
from clinroc_jupyter._report.titles import curve_title, score_title
from clinroc_jupyter._study.accuracy import adjusted
from clinroc_jupyter._study.prediction import headline
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.accuracy.charts import axes_chart
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._topics.shared.rows import group_keys
from clinroc_jupyter._view import legend
from clinroc_jupyter._view.curves import is_hidden, selected
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError

_MOST_ROWS = 24  # beyond this, only the selected score is drawn


def forest_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    words, keys = Words(study.language), row_keys(study, view)
    named = study.sample.groups is None or len({key.name for key in keys}) > 1
    marks: list[Mark] = [drawing.segment("chance", [0.5, 0.5], [-0.5, len(keys) - 0.5])]
    ticks, lowest = [], 0.5
    for row, key in enumerate(keys):
        auc, tone = headline.reported(study.sample, key), study.names.index(key.name)
        title = curve_title(study, key, named=named, pooled=study.sample.groups is not None)
        value = str(formats.estimate(words, auc))
        ticks.append((float(row), words("format.labelled", name=title, value=value)))
        if not math.isnan(auc.low):
            bar = drawing.segment(f"interval {row}", [auc.low, auc.high], [row, row], tone, "solid")
            overall = key.group is None and study.sample.groups is not None
            marks.append(replace(bar, weight="bold" if overall else "normal"))
        if not math.isnan(auc.value):
            marks.append(drawing.point(f"auc {row}", auc.value, row, tone))
            lowest = min(lowest, auc.value if math.isnan(auc.low) else auc.low)
    label = legend.measure(study, replace(view, smooth=False))
    label = (
        label
        if named
        else words("format.labelled", name=score_title(study, keys[0].name), value=label)
    )
    return Chart(
        Axis(label, math.floor(10 * lowest) / 10, 1),
        Axis("", len(keys) - 0.5, -0.5, ticks=tuple(ticks)),
        tuple(marks),
        square=False,
    )


def row_keys(study: Study, view: View) -> list[Key]:
    if study.sample.groups is None:
        keys = list(dict.fromkeys([*study.curve_keys(), *map(study.headline, study.score_keys())]))
        keys.sort(key=lambda key: study.names.index(key.name))
    else:
        chosen = replace(selected(study, view), positive=None)
        keys = [k for name in study.names for k in group_keys(study, replace(chosen, name=name))]
    keys = [key for key in keys if not is_hidden(study, view, key)] or keys
    return keys if len(keys) <= _MOST_ROWS else [k for k in keys if k.name == view.name] or keys


def drawn(study: Study, entries: Sequence[Entry]) -> list[Entry]:
    if study.sample.adjustment is None:
        raise RocError("nothing_to_adjust_for")
    adjustable = (
        e for e in drawing.drawn(study, entries) if adjusted.adjustable(study, e.key.name)
    )
    return [entry for entry in adjustable if adjusted.counts(study.sample, entry.key) is not None]


def adjusted_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    sample, words, lines = study.sample, Words(study.language), []
    for entry in drawn(study, entries):
        counts, crude = adjusted.counts(sample, entry.key), adjusted.crude(sample, entry.key)
        assert counts is not None
        corners = counts.take(counts.corners())
        line = drawing.thinned(corners.false_positive_rate, corners.sensitivity)
        auc = formats.estimate(words, adjusted.adjusted(sample, entry.key).auc)
        label = words("adjusted.legend.adjusted", name=entry.title, value=str(auc))
        lines.append(Line(f"adjusted {entry.id}", *line, entry.tone, label=label))
        value = str(formats.estimate(words, crude.auc))
        label = words("adjusted.legend.crude", name=entry.title, value=value)
        line = drawing.thinned(*crude.line)
        # The panel lists a score's "curve" beside its crude AUC.
        lines.append(Line(f"curve {entry.id}", *line, entry.tone, "dashed", "thin", label))
    level = formats.level(sample.settings.level)
    title = words("format.with_interval", name=words("column.auc"), level=level)
    return axes_chart(study, lines, title)
