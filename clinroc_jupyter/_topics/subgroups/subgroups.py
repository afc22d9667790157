"""Each score in the subgroups of ``by``, and whether it does alike in them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, frame
from clinroc_jupyter._report.titles import group_title
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.accuracy import comparisons
from clinroc_jupyter._study.study import Study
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


def _once_a_score(printed: list[Row]) -> list[Row]:
    """The test of heterogeneity is printed on a score's first row only."""
    seen = set()
    for row in printed:
        if (curve_name := (row["name"], row.get("horizon"))) in seen:
            row["p_heterogeneity"] = Cell("")
        seen.add(curve_name)
    return printed


def forest_caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    return captions.caption(say, "forest", row_keys(say.study, view))


def _column(say: Writer) -> str:
    assert say.sample.groups is not None
    return say.column(say.sample.groups.name)


def _methods(say: Writer) -> Iterator[str]:
    yield say("methods.subgroups", column=_column(say), count=len(say.sample.group_codes))


def _brief_methods(say: Writer) -> Iterator[str]:
    yield say("brief.subgroups", column=_column(say))


def _results(say: Writer) -> Iterator[str]:
    study, sample = say.study, say.sample
    settings = settings_of(study)
    names = study.names if len(study.names) * len(settings) <= 2 else [leader(study)]
    for base in [replace(key, name=name) for name in names for key in settings][:MOST_IN_FULL]:
        keys, whole = extremes(study, [replace(base, group=code) for code in sample.group_codes])
        if not keys:
            continue
        each = (
            say(
                "results.there",
                where=say("results.in", label=group_title(study, key.group)),
                value=say.auc(key, first=key is keys[0]),
            )
            for key in keys
        )
        yield say(
            "results.groups" if whole else "results.group_range",
            column=_column(say),
            measure=say.measure,
            name=say.score(base.name),
            where=say.where(base),
            values=say.series(each),
            see=say.see("table.groups", "plot.forest"),
        )
        grouped = say.auc(replace(base, average="grouped"), first=False)
        overall = comparisons.heterogeneity(sample, base)
        relation = "differ" if overall.p_value < 1 - sample.settings.level else "alike"
        test = say.test("χ²", overall.statistic, overall.p_value)
        relation = "untested" if overall.method == "none" else relation
        relation = relation if sample.testable(base) else "apparent"
        yield say(f"results.grouped.{relation}", auc=grouped, test=test)


TOPIC = Topic(
    section="subgroups",
    applies=lambda study: study.sample.groups is not None and study.sample.train is None,
    tables=(TableKind("groups", _groups),),
    plots=(PlotKind("forest", forest_chart, forest_caption),),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_results,
    prepare=lambda study: [partial(_groups, study)],
)
