"""Whether predicted risks match what happened."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from clinroc_jupyter._report.chart import Chart, mark_keys
from clinroc_jupyter._report.draft import STUBS, Columns, Draft, Row, each, frame, identity, limits
from clinroc_jupyter._report.titles import curve_title
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.results import Estimate
from clinroc_jupyter._study.prediction import forecasts, headline
from clinroc_jupyter._study.prognosis.risk_groups import has_competing
from clinroc_jupyter._study.risks import HorizonCalibration
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.risks import charts, curves
from clinroc_jupyter._topics.risks.charts import of_probabilities
from clinroc_jupyter._topics.shared import captions
from clinroc_jupyter._topics.shared.corrected import beside
from clinroc_jupyter._topics.shared.leading import decisive
from clinroc_jupyter._topics.topic import Job, PlotKind, TableKind, Topic
from clinroc_jupyter._view.view import View

_ESTIMATED: Columns = {**each("decimal", "brier", "slope", "intercept"), "oe_ratio": "multiple"}
_PLAIN: Columns = {**each("decimal", "ici", "e90", "emax"), "spiegelhalter_p": "p"}
_AT_HORIZON: Columns = {**each("percent", "observed", "expected"), "ipa": "decimal"}


def _row(study: Study, key: Key) -> Row:
    measures = forecasts.calibration(study.sample, key)
    row = identity(study, key) | {"n": study.sample.curve(key).n}
    for name in _ESTIMATED:
        row |= limits(name, getattr(measures, name))
    row |= {name: getattr(measures, name) for name in _PLAIN}
    if isinstance(measures, HorizonCalibration):
        row |= limits("observed", measures.observed) | {"expected": measures.expected.value}
        row |= limits("ipa", measures.ipa) | {"brier_null": measures.brier_null.value}
    if any(score.predictions for score in study.sample.scores.values()) and key.horizon is not None:
        slope = forecasts.linear_slope(study.sample, key)
        row |= limits("linear_slope", slope or Estimate(math.nan))
    return row | beside(study, key, "slope", "brier")


def _table(study: Study) -> Draft:
    words, keys = Words(study.language), curves.risk_keys(study)
    numbers = frame(_row(study, key) for key in keys)
    columns: Columns = {**STUBS, "n": "count", **_ESTIMATED, **_PLAIN}
    notes = [words("footnote.calibration")]
    if study.sample.time is not None:
        columns = {
            **STUBS,
            **_AT_HORIZON,
            "linear_slope": "decimal",
            **_ESTIMATED,
            "ici": "decimal",
        }
        notes = [words("footnote.calibration_at_horizon"), on_censoring(study)]
    if any(headline.leads_with(study.sample, key) for key in keys):
        notes.append(words("footnote.corrected_calibration"))
    elif any(study.sample.is_apparent(key) for key in keys):
        notes.append(words("footnote.apparent_calibration"))
    notes += curves.on_assumed(study)
    if study.choice.prevalence is not None:
        notes.append(words("footnote.at_own_prevalence", what=words("depends.calibration")))
    titles = {} if study.sample.time is None else {"slope": words("column.horizon_slope")}
    return Draft(numbers, columns, notes, titles=titles, unprinted={"n": "count", **_PLAIN})


def on_censoring(study: Study) -> str:
    if study.sample.time is None:
        return ""
    entry = "competing" if has_competing(study) else "plain"
    return Words(study.language)(f"footnote.weighted_risks.{entry}")


def focus_title(say: Writer, keys: Sequence[Key], *, faceted: bool) -> str:
    """Of the curve that has the details. Panels by cohort may each hold several horizons."""
    if faceted and say.sample.groups is not None and say.sample.horizons[1:]:
        return curve_title(say.study, replace(keys[0], group=None))
    return captions.first_title(say, keys, faceted=faceted)


def _caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    study, marks, faceted = say.study, mark_keys(charts), len(charts) > 1
    drawn = of_probabilities(study, captions.listed(study, view, faceted=faceted))
    keys = captions.keys_of(study, drawn, faceted=faceted)

    def details() -> Iterator[str]:
        first = focus_title(say, keys, faceted=faceted)
        if "bins" in marks:
            yield say("caption.detail.bins", name=first, level=say.level)
        if "cutoff line" in marks:
            yield say("caption.detail.threshold", name=first)
        yield from curves.on_assumed(study)

    return captions.caption(say, "calibration", keys, details(), faceted=faceted)


def _methods(say: Writer) -> Iterator[str]:
    if names := dict.fromkeys(key.name for key in curves.stated(say.study)):
        entry = "calibration" if say.sample.time is None else "calibration_at_horizon"
        yield say(f"methods.{entry}", names=say.scores(names))


def _results(say: Writer) -> Iterator[str]:
    return _sentences(say, curves.described(say.study))


def _abstract(say: Writer) -> Iterator[str]:
    if say.holds("table.calibration", "plot.calibration"):
        keys = curves.described(say.study)
        yield from _sentences(say, [key for key in keys if key == decisive(say.study)])


def _sentences(say: Writer, keys: Sequence[Key]) -> Iterator[str]:
    for key in keys:
        measures = forecasts.calibration(say.sample, key)
        linear, corrected = (
            forecasts.linear_slope(say.sample, key),
            headline.leads_with(say.sample, key),
        )
        slope = "linear" if linear else "plain" if key.horizon is None else "horizon"
        yield say(
            "results.calibration_corrected" if corrected else "results.calibration",
            name=say.score(key.name),
            where=say.where(key),
            measure=say(f"results.slope_{slope}"),
            slope=say.estimate(linear or measures.slope),
            intercept=say.estimate(measures.intercept, first=False),
            brier=say.estimate(measures.brier, first=False),
            see=say.see("table.calibration", "plot.calibration"),
        )
        if say.sample.scores[key.name].in_sample:
            yield say("results.in_sample")
        elif say.sample.is_apparent(key) and not corrected:
            yield say("results.calibration_apparent")


def _brief_methods(say: Writer) -> Iterator[str]:
    if say.holds("table.calibration", "plot.calibration"):
        yield say("brief.calibration")


def _brief_results(say: Writer) -> Iterator[str]:
    if say.holds("table.calibration", "plot.calibration"):
        yield from _results(say)


def _prepare(study: Study) -> Iterator[Job]:
    return (partial(forecasts.smooth, study.sample, key) for key in curves.drawable(study))


TOPIC = Topic(
    section="risks",
    applies=curves.has_risks,
    tables=(TableKind("calibration", _table),),
    plots=(
        PlotKind(
            "calibration",
            charts.calibration_chart,
            _caption,
            controls=("facets", "per_class", "cohorts"),
            subject=curves.subject,
        ),
    ),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_brief_results,
    abstract=_abstract,
    answers={"calibration": _results},
    prepare=_prepare,
)
