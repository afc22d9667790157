"""What a study offers and how to get it, all derived from the list of topics."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, TypeVar

import pandas as pd

from clinroc_jupyter._progress import progress
from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._report.document import Paragraph, Table
from clinroc_jupyter._report.draft import finish
from clinroc_jupyter._report.titles import (
    class_title,
    curve_title,
    group_title,
    horizon_title,
    score_title,
)
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.request.settings import one_of
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.accuracy.accuracy import smooths as smooths
from clinroc_jupyter._topics.order import TOPICS
from clinroc_jupyter._topics.topic import Control, PlotKind, Sentences, TableKind, Topic
from clinroc_jupyter._view.changes import changed, shown
from clinroc_jupyter._view.curves import selected
from clinroc_jupyter._view.legend import Entry, entries
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError

Kind = TypeVar("Kind", TableKind, PlotKind)

TABLE_KINDS = tuple(dict.fromkeys(t.kind for topic in TOPICS.values() for t in topic.tables))
PLOT_KINDS = tuple(dict.fromkeys(p.kind for topic in TOPICS.values() for p in topic.plots))

_MOST_FACETS = 100


def topics(study: Study) -> dict[str, Topic]:
    return {name: topic for name, topic in _not_replaced(study).items() if topic.applies(study)}


def _not_replaced(study: Study) -> dict[str, Topic]:
    replaced = {id(t) for topic in TOPICS.values() for t in topic.replaces if topic.applies(study)}
    return {name: topic for name, topic in TOPICS.items() if id(topic) not in replaced}


def _offered(study: Study, kinds: Iterable[Kind]) -> tuple[str, ...]:
    """Where two topics give one kind, the later has the say."""
    last = {item.kind: item for item in kinds}
    return tuple(kind for kind, item in last.items() if item.offered(study))


def table_kinds(study: Study) -> tuple[str, ...]:
    """The tables offered unasked. The outline puts them in order."""
    return _offered(study, (table for topic in topics(study).values() for table in topic.tables))


def plot_kinds(study: Study) -> tuple[str, ...]:
    return _offered(study, (plot for topic in topics(study).values() for plot in topic.plots))


def _named(study: Study, kind: str, kinds: Callable[[Topic], Sequence[Kind]]) -> Kind:
    every = _not_replaced(study).values()
    if not (having := [(t, item) for t in every for item in kinds(t) if item.kind == kind]):
        raise RocError("not_for_this_study", option="kind", kind=kind)
    return next((item for topic, item in reversed(having) if topic.applies(study)), having[0][1])


def _table_kind(study: Study, typed: Any) -> TableKind:
    return _named(study, one_of(typed, "kind", TABLE_KINDS), lambda topic: topic.tables)


def plot_kind(study: Study, typed: Any) -> PlotKind:
    return _named(study, one_of(typed, "kind", PLOT_KINDS), lambda topic: topic.plots)


def numbers(study: Study, kind: str) -> pd.DataFrame:
    return _table_kind(study, kind).draft(study).numbers


def resamples(study: Study, kind: str) -> bool:
    return _table_kind(study, kind).resamples


def follows_group(study: Study, kind: str) -> bool:
    """Whether a table can be had for one subgroup. The others are of the whole study."""
    return study.sample.train is None and _table_kind(study, kind).of_group is not None


def table(study: Study, kind: str, group: int | None = None) -> Table:
    table_kind = _table_kind(study, kind)
    if group is not None and table_kind.of_group is not None and follows_group(study, kind):
        table, words = (
            finish(study, table_kind.kind, table_kind.of_group(study, group)),
            Words(study.language),
        )
        caption = words("title.counted", label=table.caption, count=group_title(study, group))
        return replace(table, caption=caption)
    return finish(study, table_kind.kind, table_kind.draft(study))


def is_shortened(study: Study, kind: str) -> bool:
    return _table_kind(study, kind).brief is not None


def brief_table(study: Study, kind: str) -> Table:
    """As the main text prints it."""
    table_kind = _table_kind(study, kind)
    return finish(study, table_kind.kind, (table_kind.brief or table_kind.draft)(study))


def by_cohort(study: Study, kind: str) -> bool:
    return study.sample.train is not None and "cohorts" in plot_kind(study, kind).controls


def controls(study: Study, kind: str) -> tuple[Control, ...]:
    offered = tuple(control for control in plot_kind(study, kind).controls if control != "cohorts")
    return (*offered, "facets") if by_cohort(study, kind) and "facets" not in offered else offered


def charts(study: Study, view: View, *, live: bool = False) -> tuple[Chart, ...]:
    """One chart; or, with ``facets``, one for each cohort, class, subgroup or horizon."""
    restated = shown(study, view)
    plot = plot_kind(restated, view.kind)
    if plot.panels is not None and not live:
        return plot.panels(restated, view)
    apart = view.facets and "facets" in controls(restated, view.kind)
    small = faceted(study, view, plot.chart) if apart else ()
    return small or (plot.chart(restated, view, entries(restated, view)),)


def caption(say: Writer, view: View, drawn: Sequence[Chart]) -> list[str]:
    """Its sentences. The writer has the study that ``shown`` gives; ``drawn`` are the view's."""
    return list(plot_kind(say.study, view.kind).caption(say, view, drawn))


def paragraphs(say: Writer, sentences: Callable[[Topic], Sentences]) -> list[str]:
    told = topics(say.study)
    if "nothing_kept" in told:  # there is no performance to tell of
        names = [*told][: [*told].index("nothing_kept") + 1]
        told = {name: told[name] for name in (*names, "software")}
    sections = groupby(told.values(), lambda topic: topic.section)
    texts = (paragraph(say, map(sentences, section)) for _, section in sections)
    return list(filter(None, texts))


def paragraph(say: Writer, parts: Iterable[Sentences]) -> str:
    return say.paragraph(sentence for part in parts for sentence in part(say))


def methods_paragraphs(say: Writer) -> list[str]:
    return paragraphs(say, lambda topic: topic.methods)


def results_paragraphs(say: Writer) -> list[str]:
    return paragraphs(say, lambda topic: topic.results)


def methods(study: Study) -> str:
    """The statistical methods, followed by their numbered references."""
    say = Writer(study)
    texts = methods_paragraphs(say)
    return "\n\n".join([*texts, "\n".join([say("report.references"), *say.references()])])


def results(study: Study) -> str:
    return "\n\n".join(results_paragraphs(Writer(study)))


def answers(say: Writer, leading: Collection[str] = ()) -> list[Paragraph]:
    """To the reviewers' questions that this study raises, from the ``leading`` topics if they can.

    A paper about sensitivity is not defended by an AUC.
    """
    parts: dict[str, dict[str, Sentences]] = {}
    for name, topic in topics(say.study).items():
        for question, answer in topic.answers.items():
            parts.setdefault(question, {})[name] = answer
    texts = {
        question: paragraph(say, (by_topic[name] for name in by_topic if name in leading))
        or paragraph(say, by_topic.values())
        for question, by_topic in parts.items()
    }
    return [Paragraph(text, say(f"reviewers.question.{q}")) for q, text in texts.items() if text]


def prepare(study: Study) -> None:
    """All the resampling that a panel's controls need, done in the cell, where it can be stopped.

    A screen has too many markers for this, so its panel offers nothing that resamples.
    """
    if study.screening is not None:
        return
    jobs = [job for topic in topics(study).values() for job in topic.prepare(study)]
    with progress(len(jobs), "Bootstrap") as bar:
        for job in jobs:
            job()
            bar.update(1)


def faceted(
    study: Study, view: View, plot: Callable[[Study, View, Sequence[Entry]], Chart]
) -> tuple[Chart, ...]:
    restated = shown(study, view)
    facets = _facets(study, view)
    return tuple(
        replace(plot(restated, facet_view, facet_entries), title=title)
        for title, facet_view, facet_entries in facets
    )


def _facets(study: Study, view: View) -> Iterator[tuple[str, View, list[Entry]]]:
    sample, restated = study.sample, shown(study, view)
    chosen = selected(study, view)
    if sample.outcome.multiclass and sample.train is None:
        field, labels = "positive", sample.outcome.labels.labels
        parts = [(class_title(restated, code), labels[code]) for code in sample.class_codes]
    elif sample.groups is not None:
        field, labels = "group", sample.groups.labels
        parts = [(group_title(restated, code), labels[code]) for code in sample.group_codes]
    else:
        field = "horizon"
        parts = [(horizon_title(restated, horizon), horizon) for horizon in sample.horizons]
    for title, label in parts[:_MOST_FACETS]:
        facet_view = changed(study, view, **{field: label})
        # The entries of a plot of single curves have every score, for one class.
        listed = entries(
            restated, facet_view if field == "group" and sample.class_codes else _single(facet_view)
        )
        code = getattr(selected(study, facet_view), field)
        facet_entries = [entry for entry in listed if getattr(entry.key, field) == code]
        if all(entry.hidden for entry in facet_entries):
            continue
        plain = len({entry.key.name for entry in facet_entries}) == len(facet_entries)
        yield (
            title,
            facet_view,
            [
                replace(
                    entry,
                    title=_title(restated, entry.key, field, plain=plain),
                    tone=restated.names.index(entry.key.name) if plain else place,
                    selected=entry.key == chosen,
                )
                for place, entry in enumerate(facet_entries)
            ],
        )


def _single(view: View) -> View:
    return replace(view, kind="pr", per_class=False)


def _title(study: Study, key: Key, field: str, *, plain: bool) -> str:
    """A curve's name, without what its facet's own title says."""
    if plain:
        return score_title(study, key.name)
    rest: dict[str, Any] = {field: None}
    return curve_title(study, replace(key, **rest), named=len(study.names) > 1)
