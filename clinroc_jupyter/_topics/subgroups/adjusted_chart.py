"""The covariate-adjusted ROC curves beside the crude ones."""

from collections.abc import Sequence

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.chart import Chart, Line
from clinroc_jupyter._study.accuracy import adjusted
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.accuracy.charts import axes_chart
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError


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
