"""Who was analysed: the flow of patients, as a table and a figure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Draft, Row, frame
from clinroc_jupyter._report.notes import loss_title
from clinroc_jupyter._report.titles import (
    score_title,
)
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.patients.charts import flow_chart, given_title
from clinroc_jupyter._topics.patients.counts import (
    all_rows,
    any_lost,
    included,
    individually,
    size,
    who_was_analysed,
)
from clinroc_jupyter._topics.patients.methods import full_methods, missing, short_methods
from clinroc_jupyter._topics.shared.leading import example, leader
from clinroc_jupyter._topics.topic import PlotKind, TableKind, Topic
from clinroc_jupyter._view.view import View

_MOST_STEPS_IN_PRINT = 40


def _flow(study: Study) -> Draft:
    words, flow = Words(study.language), study.sample.flow
    rows: list[Row] = []
    printed: list[Row] = []
    for step, loss, count in [
        ("given", None, flow.total),
        *(("left_out", loss, loss.rows) for loss in flow.losses),
        ("analysed", None, flow.analysed),
        *(("lacking", loss, loss.rows) for loss in flow.partial),
    ]:
        why = {key: getattr(loss, key, "") for key in ("reason", "column", "mark")}
        rows.append({"step": step, **why, "rows": count})
        reason = ""
        if loss is not None:
            lacking = step == "lacking"
            reason = score_title(study, loss.column) if lacking else loss_title(study, loss)
            step = "indeterminate" if loss.reason == "indeterminate" else step
        if len(printed) < _MOST_STEPS_IN_PRINT or step == "analysed":
            title = Cell(words(f"step.{step}", reason=reason), indent=loss is not None)
            if step == "given" and study.sample.long_rows is not None:
                title = Cell(given_title(Writer(study)))
            printed.append({"step": title, "rows": count})
    notes = [words("footnote.flow")] if flow.losses else []
    if len(printed) < len(rows):
        notes.append(words("footnote.first_rows", shown=len(printed), total=len(rows)))
    return Draft(frame(rows), {"step": "label", "rows": "count"}, notes, printed)


def _caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    yield say("caption.plot.flow", people=say.nouns.people())
    if say.sample.flow.left_out:
        yield say("footnote.flow")
    if say.sample.flow.individual:
        yield say("privacy.caption", excluded=individually(say))
    if say.sample.design.weight is not None and not say.sample.design.frequency:
        yield say("caption.detail.unweighted")


def _subject(study: Study) -> Key:
    return replace(example(study), name=leader(study))


def _on_missing(say: Writer) -> Iterator[str]:
    flow = say.sample.flow
    yield from missing(say)
    if flow.left_out:
        share = say.number(flow.left_out / flow.total, "percent")
        values = {"rows": flow.left_out, "total": flow.total, "share": share}
        yield say("reviewers.left_out", **values, see=say.see("table.flow"))
    if flow.has_gaps or any_lost(say.sample, "missing"):
        yield say("reviewers.missing_bias")


def _on_dependence(say: Writer) -> Iterator[str]:
    if say.sample.design.patient is not None:
        yield say("reviewers.dependence", size=size(say, all_rows(say.sample)))


TOPIC = Topic(
    section="patients",
    tables=(TableKind("flow", _flow),),
    plots=(PlotKind("flow", flow_chart, _caption, subject=_subject, beside="nothing", follows=()),),
    methods=full_methods,
    results=who_was_analysed,
    brief_methods=short_methods,
    brief_results=who_was_analysed,
    abstract=lambda say: [included(say)],
    answers={"missing": _on_missing, "dependence": _on_dependence},
)
