"""Whether a score still tells cases from controls who are alike in the covariates."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._report.draft import STUBS, Columns, Draft, each, frame, identity, limits
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.accuracy import adjusted as curves
from clinroc_jupyter._study.request.covariates import Covariate
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.shared import captions, footnotes, rows
from clinroc_jupyter._topics.shared.leading import MOST_IN_FULL, leader, settings_of
from clinroc_jupyter._topics.subgroups import charts
from clinroc_jupyter._topics.topic import Job, PlotKind, TableKind, Topic
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError

_COLUMNS: Columns = {
    **STUBS,
    "n": "count",
    **each("decimal", "auc", "auc_adjusted", "difference"),
    "statistic": "statistic",
    "p_value": "p",
}
_MOST_NAMED = 20


def _covariates(study: Study) -> tuple[Covariate, ...]:
    if study.sample.adjustment is None:
        raise RocError("nothing_to_adjust_for")
    return study.sample.adjustment.covariates


def _named(say: Writer) -> str:
    return say.names(
        (say.column(covariate.name) for covariate in _covariates(say.study)), _MOST_NAMED
    )


def _keys(study: Study) -> list[Key]:
    """The whole sample's curves or each cohort's, and then each subgroup's."""
    return [key for key in rows.every_curve(study) if curves.adjustable(study, key.name)]


def _on_apparent(say: Writer, keys: Sequence[Key]) -> str:
    """A model judged on the patients that it was fitted to stays flattered when adjusted."""
    names = list(dict.fromkeys(key.name for key in keys if say.sample.is_apparent(key)))
    return say("adjusted.apparent", names=say.scores(names)) if names else ""


def _table(study: Study) -> Draft:
    say, table = Writer(study), []
    covariates = _named(say)
    for key in _keys(study):
        crude, adjusted = curves.crude(study.sample, key), curves.adjusted(study.sample, key)
        row = identity(study, key, groups=True) | {"n": crude.n} | limits("auc", crude.auc)
        row |= limits("auc_adjusted", adjusted.auc) | limits(
            "difference", adjusted.change.difference
        )
        test = {"statistic": adjusted.change.statistic, "p_value": adjusted.change.p_value}
        table.append(row | test | {"method": adjusted.auc.method})
    notes = [footnotes.on_outcome(study), say("adjusted.footnote", covariates=covariates)]
    notes += [say("adjusted.intervals", resamples=study.sample.settings.resamples)]
    notes.append(_on_apparent(say, _keys(study)))
    titles = {"auc": "adjusted.crude", "difference": "adjusted.change", "statistic": "column.z"}
    return Draft(
        frame(table),
        _COLUMNS,
        notes,
        titles={key: say(entry) for key, entry in titles.items()},
        caption=say("adjusted.caption", outcome=say.outcome, covariates=covariates),
    )


def _caption(say: Writer, view: View, drawn: Sequence[Chart]) -> Iterator[str]:
    study, faceted = say.study, len(drawn) > 1
    entries = charts.drawn(study, captions.listed(study, view, faceted=faceted))
    details = [say("adjusted.lines", covariates=_named(say))]
    details.append(say("caption.detail.legend", level=say.level))
    return captions.caption(
        say, "adjusted", captions.keys_of(study, entries, faceted=faceted), details, faceted=faceted
    )


def _brief_methods(say: Writer) -> Iterator[str]:
    yield say("adjusted.methods.brief", covariates=_named(say))


def _methods(say: Writer) -> Iterator[str]:
    study, sample = say.study, say.sample
    yield say("adjusted.methods.regression", covariates=_named(say))
    for kind, categorical in (("linear", False), ("categories", True)):
        titles = [say.column(c.name) for c in _covariates(study) if bool(c.levels) == categorical]
        if titles:
            yield say(f"adjusted.methods.{kind}", names=say.names(titles, _MOST_NAMED))
    if sample.groups is not None:
        yield say("adjusted.methods.groups")
    scores = (sample.scores[name] for name in study.names)
    if any(score.texts and not score.graded for score in scores):
        yield say("adjusted.methods.limits")
    yield say("adjusted.methods.bootstrap")
    yield say("adjusted.not_a_model", covariates=_named(say))


def _described(study: Study) -> list[Key]:
    """Every score if they are few, or else the leading one; with cohorts, in the last."""
    names = [name for name in study.names if curves.adjustable(study, name)]
    if len(names) > MOST_IN_FULL:
        names = [leader(study, names)]
    return [replace(settings_of(study)[-1], name=name) for name in names]


def _result(say: Writer, key: Key) -> str:
    adjusted, name = curves.adjusted(say.sample, key), say.nouns.called(key.name)
    values = {"name": name, "where": say.where(key), "covariates": _named(say)}
    if math.isnan(adjusted.auc.value):
        return say("adjusted.results.undefined", **values)
    change, crude = adjusted.change, curves.crude(say.sample, key)
    relation = "higher" if change.difference.value > 0 else "lower"
    if not change.p_value < 1 - say.sample.settings.level:
        relation = "untested" if math.isnan(change.p_value) else "alike"
    return say(
        f"adjusted.results.{relation}",
        **values,
        auc=say.estimate(adjusted.auc),
        crude=say.number(crude.tested),
        **say.limits(change.difference),
        level=say.level,
        test=say.test("Z", change.statistic, change.p_value),
        see=say.see("table.adjusted", "plot.adjusted"),
    )


def _results(say: Writer) -> Iterator[str]:
    keys = _described(say.study)
    yield from (_result(say, key) for key in keys)
    areas = {key.name: curves.adjusted(say.sample, key).auc for key in keys}
    verdicts = {
        "holds": [name for name, auc in areas.items() if auc.low > 0.5],
        "chance": [name for name, auc in areas.items() if auc.low <= 0.5 <= auc.high],
    }
    for verdict, names in verdicts.items():
        if names:
            values = {"names": say.names(map(say.nouns.called, names)), "covariates": _named(say)}
            yield say(f"adjusted.results.{verdict}", **values, people=say.nouns.people())
    yield _on_apparent(say, keys)


def _abstract(say: Writer) -> Iterator[str]:
    keys = _described(say.study)
    key = next((key for key in keys if key.name == leader(say.study)), keys[0])
    if not math.isnan((auc := curves.adjusted(say.sample, key).auc).value):
        values = {
            "name": say.nouns.called(key.name),
            "where": say.where(key),
            "covariates": _named(say),
        }
        yield say("adjusted.results.abstract", **values, auc=say.estimate(auc))


def _confounding(say: Writer) -> Iterator[str]:
    yield from _results(say)
    yield say("adjusted.not_a_model", covariates=_named(say))


def _prepare(study: Study) -> Iterator[Job]:
    yield from (partial(curves.adjusted, study.sample, key) for key in _keys(study))
    yield partial(_table, study)


TOPIC = Topic(
    section="adjusted",
    applies=lambda study: study.sample.adjustment is not None,
    tables=(TableKind("adjusted", _table),),
    plots=(PlotKind("adjusted", charts.adjusted_chart, _caption, controls=("facets", "cohorts")),),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_results,
    abstract=_abstract,
    answers={"confounding": _confounding},
    prepare=_prepare,
)
