"""Decision curves: whether acting on predicted risks does more good than harm."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.chart import Chart, mark_keys
from clinroc_jupyter._report.draft import STUBS, Columns, Draft, each, frame, identity
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.prediction import forecasts
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.risks import charts, curves
from clinroc_jupyter._topics.risks.calibration import focus_title, on_censoring
from clinroc_jupyter._topics.risks.charts import of_probabilities
from clinroc_jupyter._topics.shared import captions, footnotes
from clinroc_jupyter._topics.topic import Job, PlotKind, TableKind, Topic
from clinroc_jupyter._view.view import View

_THRESHOLDS_IN_PRINT = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75)
_COLUMNS: Columns = {
    **STUBS,
    "threshold": "threshold",
    **each("decimal", "net_benefit", "treat_all"),
}


def _table(study: Study) -> Draft:
    renamed = {"low": "net_benefit_low", "high": "net_benefit_high"}
    rows = []
    for key in curves.risk_keys(study):
        benefits = forecasts.decision_curve(study, key).rename(columns=renamed)
        rows += [identity(study, key) | row for row in benefits.to_dict("records")]
    printed = [row for row in rows if row["threshold"] in _THRESHOLDS_IN_PRINT]
    notes = [Words(study.language)("footnote.decision"), footnotes.on_prevalence(study, "benefit")]
    notes += [on_censoring(study), footnotes.on_resampling(study), *curves.on_assumed(study)]
    return Draft(frame(rows), _COLUMNS, notes, printed)


def _caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    study, marks, faceted = say.study, mark_keys(charts), len(charts) > 1
    drawn = of_probabilities(study, captions.listed(study, view, faceted=faceted))
    keys = captions.keys_of(study, drawn, faceted=faceted)

    def details() -> Iterator[str]:
        if captions.has(marks, "band"):
            entry = "band" if view.band or len(keys) == 1 else "band_of"
            name = focus_title(say, keys, faceted=faceted)
            yield say(f"caption.detail.{entry}", level=say.level, name=name)
        if "cutoff line" in marks:
            yield say("caption.detail.threshold", name=focus_title(say, keys, faceted=faceted))
        if study.choice.prevalence is not None:
            yield footnotes.on_prevalence(study, "benefit")
        yield from curves.on_assumed(study)

    return captions.caption(say, "decision", keys, details(), faceted=faceted)


def _methods(say: Writer) -> Iterator[str]:
    if curves.stated(say.study):
        yield say("methods.decision")
        if say.study.choice.prevalence is not None:
            yield footnotes.on_prevalence(say.study, "benefit")


def _results(say: Writer) -> Iterator[str]:
    """The longest run of thresholds at which a score beats both default strategies."""
    keys = curves.described(say.study)
    for key in [key for key in keys if key.group is None or key.group != say.sample.train] or keys:
        table = forecasts.decision_curve(say.study, key)
        ahead = table["net_benefit"].to_numpy() > np.maximum(table["treat_all"], 0) + 1e-12
        runs = np.flatnonzero(np.diff(np.r_[0, ahead, 0])).reshape(-1, 2)
        values = {"name": say.score(key.name), "where": say.where(key)}
        values["see"] = say.see("table.decision", "plot.decision")
        if not len(runs):
            yield say("results.no_benefit", **values)
            continue
        start, stop = runs[np.diff(runs).argmax()]
        low, high = map(formats.level, forecasts.THRESHOLDS[[start, stop - 1]])
        yield say("results.benefit", **values, low=low, high=high)


def _brief_methods(say: Writer) -> Iterator[str]:
    if say.holds("table.decision", "plot.decision"):
        yield say("brief.decision")


def _brief_results(say: Writer) -> Iterator[str]:
    if say.holds("table.decision", "plot.decision"):
        yield from _results(say)


def _prepare(study: Study) -> Iterator[Job]:
    return (partial(forecasts.decision_curve, study, key) for key in curves.drawable(study))


TOPIC = Topic(
    section="risks",
    applies=curves.has_risks,
    tables=(TableKind("decision", _table),),
    plots=(
        PlotKind(
            "decision",
            charts.decision_chart,
            _caption,
            controls=("band", "facets", "per_class", "cohorts"),
            subject=curves.subject,
        ),
    ),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_brief_results,
    prepare=_prepare,
)
