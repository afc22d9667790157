"""Each score in the subgroups of ``by``, and whether it does alike in them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, frame, identity
from clinroc_jupyter._report.titles import group_title
from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._study.accuracy import comparisons
from clinroc_jupyter._study.diagnosis.subgroups import rate_heterogeneity
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import is_of_tests
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.shared import captions, footnotes, rows
from clinroc_jupyter._topics.shared.leading import MOST_IN_FULL, extremes, leader, settings_of
from clinroc_jupyter._topics.subgroups.charts import forest_chart, row_keys
from clinroc_jupyter._topics.topic import PlotKind, TableKind, Topic
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError

_COLUMNS: Columns = {
    "name": "score",
    "group": "group",
    "horizon": "horizon",
    "n": "count",
    "auc": "decimal",
    "cutoff": "cutoff",
    **rows.PROPORTIONS,
    "p_heterogeneity": "p",
}
_RATES = ("sensitivity", "specificity")
_OF_TESTS: Columns = {
    "name": "score",
    "group": "group",
    "n": "count",
    "cutoff": "cutoff",
    "sensitivity": "percent",
    "p_sensitivity": "p",
    "specificity": "percent",
    "p_specificity": "p",
}


def _groups(study: Study) -> Draft:
    sample, words = study.sample, Words(study.language)
    if sample.groups is None:
        raise RocError("table_needs_groups")
    table, curves = [], []
    for base in dict.fromkeys(replace(key, group=None) for key in study.score_keys()):
        spread = comparisons.heterogeneity(sample, study.headline(base)).p_value
        for key in rows.group_keys(study, base):
            row = rows.area(study, key, groups=True) | {"average": key.average}
            if key.average is None:
                row |= rows.at_cutoff(study, key)
                curves.append(key)
            table.append(row | {"p_heterogeneity": spread})
    numbers = frame(table)
    notes = [footnotes.on_outcome(study), footnotes.on_auc(study, numbers)]
    if curves:
        notes += [*footnotes.on_cutoffs(study, curves), *footnotes.on_measures(study)]
    if sample.train is None:
        notes.append(words("footnote.grouped"))
    notes.append(words("footnote.heterogeneity"))
    printed = _once_a_score(numbers.to_dict("records"))
    return Draft(numbers, _COLUMNS, notes, printed, unprinted={"p_value": "p"})


def _brief_groups(study: Study) -> Draft:
    """A test is judged by its sensitivity and specificity, which may shift under a steady AUC."""
    if not is_of_tests(study) or study.sample.train is not None:
        return _groups(study)
    say, table = Writer(study), []
    for name in study.names:
        tests = {f"p_{m}": rate_heterogeneity(study, Key(name), m).p_value for m in _RATES}
        for key in (Key(name, group=code) for code in study.sample.group_codes):
            counted = identity(study, key) | {"n": study.sample.curve(key).n}
            table.append(counted | rows.at_cutoff(study, key, _RATES) | tests)
    numbers = frame(table)
    return Draft(
        numbers,
        _OF_TESTS,
        [say(f"subgroups.footnote.{'tested' if study.sample.design.simple else 'untested'}")],
        _once_a_score(numbers.to_dict("records")),
        {"name": say("subgroups.test"), "group": _column(say)},
        caption=say("subgroups.caption", column=_column(say)),
    )


def _once_a_score(printed: list[Row]) -> list[Row]:
    """The tests of heterogeneity are printed on a score's first row only."""
    seen = set()
    for row in printed:
        if (curve_name := (row["name"], row.get("horizon"))) in seen:
            row |= dict.fromkeys(("p_heterogeneity", "p_sensitivity", "p_specificity"), Cell(""))
        seen.add(curve_name)
    return printed


def forest_caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    return captions.caption(say, "forest", row_keys(say.study, view))


def _column(say: Writer) -> str:
    assert say.sample.groups is not None
    return say.column(say.sample.groups.name)


def _methods(say: Writer) -> Iterator[str]:
    yield from _brief_methods(say)
    yield say("subgroups.methods.grouped")


def _brief_methods(say: Writer) -> Iterator[str]:
    entry = "areas"
    if is_of_tests(say.study):
        entry = "rates" if say.sample.design.simple else "untested_rates"
    yield say(f"subgroups.methods.{entry}", column=_column(say))


def _those(say: Writer, code: int | None) -> str:
    """``in the female subgroup``; for a column of yes and no, ``in those with it``."""
    label = group_title(say.study, code)
    answers = (a for a in ("with", "without") if fold(label) in say(f"subgroups.means.{a}").split())
    entry = next(answers, "named" if any(map(str.isalpha, label)) else "coded")
    return say(f"subgroups.those.{entry}", label=label)


def _told(study: Study) -> list[Key]:
    settings = settings_of(study)
    names = study.names if len(study.names) * len(settings) <= 2 else [leader(study)]
    return [replace(key, name=name) for name in names for key in settings][:MOST_IN_FULL]


def _verdict(say: Writer, statistic: float, p_value: float) -> str:
    if math.isnan(p_value):
        return say("subgroups.verdict.untested")
    relation = "differ" if p_value < 1 - say.sample.settings.level else "alike"
    return say(f"subgroups.verdict.{relation}", test=say.test("χ²", statistic, p_value))


def _areas(say: Writer, base: Key) -> Iterator[str]:
    sample = say.sample
    keys, whole = extremes(say.study, [replace(base, group=code) for code in sample.group_codes])
    if not keys:
        return
    values = (
        say(
            "subgroups.value",
            those=_those(say, key.group),
            value=say.auc(key, first=key is keys[0]),
        )
        for key in keys
    )
    overall = comparisons.heterogeneity(sample, base)
    verdict = _verdict(say, overall.statistic, overall.p_value)
    yield say(
        "subgroups.each" if whole else "subgroups.range",
        column=_column(say),
        measure=say.measure,
        name=say.nouns.called(base.name),
        where=say.where(base),
        values=say.series(values),
        verdict=verdict if sample.testable(base) else say("subgroups.verdict.apparent"),
        see=say.see("table.groups", "plot.forest"),
    )


def _rates(say: Writer, base: Key) -> Iterator[str]:
    study, named = say.study, False
    for measure in _RATES:
        every = (replace(base, group=code) for code in say.sample.group_codes)
        rates = {key: getattr(study.point(key), measure).value for key in every}
        keys = [key for key, rate in rates.items() if not math.isnan(rate)]
        if not (whole := len(keys) <= MOST_NAMED):
            keys = [min(keys, key=rates.__getitem__), max(keys, key=rates.__getitem__)]
        values = [
            say(
                "subgroups.value",
                those=_those(say, key.group),
                value=say.number(rates[key], "percent"),
            )
            for key in keys
        ]
        if values:
            entry, named = "range" if not whole else "its" if named else "each", True
            yield say(
                f"subgroups.{entry}",
                column=_column(say),
                measure=say(f"yes_no.measure.{measure}"),
                name=say.nouns.called(base.name),
                where="",
                values=say.series(values),
                verdict=_verdict(say, math.nan, rate_heterogeneity(study, base, measure).p_value),
                see=say.see("table.groups"),
            )


def _brief_results(say: Writer) -> Iterator[str]:
    for base in _told(say.study):
        yield from (_rates if is_of_tests(say.study) else _areas)(say, base)


def _results(say: Writer) -> Iterator[str]:
    yield from _brief_results(say)
    for base in _told(say.study):
        if is_of_tests(say.study):
            yield from _areas(say, base)
        about = {"name": say.nouns.called(base.name), "where": say.where(base)}
        yield say("subgroups.grouped", **about, auc=say.auc(replace(base, average="grouped")))


TOPIC = Topic(
    section="subgroups",
    applies=lambda study: study.sample.groups is not None and study.sample.train is None,
    tables=(TableKind("groups", _groups, brief=_brief_groups),),
    plots=(PlotKind("forest", forest_chart, forest_caption),),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_brief_results,
    prepare=lambda study: [partial(_groups, study)],
)
