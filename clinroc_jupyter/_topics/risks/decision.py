"""Decision curves: whether acting on predicted risks does more good than harm."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.chart import Chart, mark_keys
from clinroc_jupyter._report.draft import STUBS, Columns, Draft, each, frame, identity
from clinroc_jupyter._report.titles import curve_title
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.results import Bools
from clinroc_jupyter._study.prediction import forecasts
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.risks import charts, curves
from clinroc_jupyter._topics.risks.calibration import focus_title, on_censoring
from clinroc_jupyter._topics.risks.charts import of_probabilities
from clinroc_jupyter._topics.shared import captions, footnotes
from clinroc_jupyter._topics.topic import Job, PlotKind, TableKind, Topic
from clinroc_jupyter._view.view import View

_THRESHOLDS_IN_PRINT = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75)
_SHORTEST_TOLD = 5  # thresholds in a row; the table's footnote has the shorter runs too
_TIE = 1e-12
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
    say = Writer(study)
    notes = [say("footnote.decision"), footnotes.on_prevalence(study, "benefit")]
    notes += [
        say("benefit.footnote", name=curve_title(study, key), standing=_standing(say, key, 1))
        for key in _told(study)
    ]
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
        yield say("brief.decision")
        yield say("methods.decision")
        if say.study.choice.prevalence is not None:
            yield footnotes.on_prevalence(say.study, "benefit")


def _told(study: Study) -> list[Key]:
    """In the validation cohorts, if there are any."""
    keys = curves.described(study)
    return [key for key in keys if key.group is None or key.group != study.sample.train] or keys


def _thresholds(say: Writer, held: Bools, shortest: int) -> str:
    """``at thresholds of 5% to 50%``: each run of at least that length, or else the longest."""
    runs = np.flatnonzero(np.diff(np.r_[0, held, 0])).reshape(-1, 2)
    lengths = runs[:, 1] - runs[:, 0]
    named = runs[lengths >= shortest] if lengths.max() >= shortest else runs[[lengths.argmax()]]
    ends = (map(formats.level, forecasts.THRESHOLDS[[start, stop - 1]]) for start, stop in named)
    texts = [
        say("benefit.at" if low == high else "benefit.between", low=low, high=high)
        for low, high in ends
    ]
    entry = "benefit.all" if len(named) == len(runs) else "benefit.mainly"
    return say(entry, runs=texts, count=int(np.diff(named).sum()))


def _standing(say: Writer, key: Key, shortest: int) -> str:
    """Where a score beats both default strategies, and where the better of those beats it."""
    table = forecasts.decision_curve(say.study, key)
    benefit, treat_all = table["net_benefit"].to_numpy(), table["treat_all"].to_numpy()
    lead = benefit - np.maximum(treat_all, 0)
    places = {
        "ahead": lead > _TIE,
        "behind_all": (lead < -_TIE) & (treat_all > 0),
        "behind_none": (lead < -_TIE) & (treat_all <= 0),
    }
    clauses = [] if places["ahead"].any() else [say("benefit.never")]
    clauses += [
        say(f"benefit.{standing}", thresholds=_thresholds(say, held, shortest))
        for standing, held in places.items()
        if held.any()
    ]
    return say.series(clauses)


def _results(say: Writer) -> Iterator[str]:
    for key in _told(say.study):
        yield say(
            "benefit.results",
            name=say.nouns.called(key.name),
            where=say.where(key),
            standing=_standing(say, key, _SHORTEST_TOLD),
            see=say.see("table.decision", "plot.decision"),
        )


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
