"""A screen of many markers: their ranking, and the false discovery rate."""

from collections.abc import Iterator

import pandas as pd

from clinroc_jupyter._report.draft import Columns, Draft, each
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.shared import footnotes
from clinroc_jupyter._topics.shared.leading import MOST_IN_FULL
from clinroc_jupyter._topics.subgroups.charts import forest_chart
from clinroc_jupyter._topics.subgroups.subgroups import forest_caption
from clinroc_jupyter._topics.topic import PlotKind, TableKind, Topic

_IN_PRINT = 20
_FALSE_DISCOVERIES = 0.05
_COLUMNS: Columns = {
    "name": "score",
    "direction": "remark",
    "n": "count",
    "auc": "decimal",
    **each("p", "p_value", "q_value"),
}


def _ranking(study: Study) -> pd.DataFrame:
    assert study.screening is not None
    return study.screening.ranking


def _summary(study: Study) -> Draft:
    numbers, words = _ranking(study).copy(), Words(study.language)
    printed = numbers[(numbers.index < _IN_PRINT) | numbers["name"].isin(study.names)]
    notes = [
        footnotes.on_outcome(study),
        words("footnote.screen", shown=len(printed), total=f"{len(numbers):,}"),
        footnotes.on_auc(study, printed),
    ]
    return Draft(numbers, _COLUMNS, notes, printed.to_dict("records"))


def _methods(say: Writer) -> Iterator[str]:
    yield say("methods.screen", names=say.scores(say.study.names, 12))


def _brief_methods(say: Writer) -> Iterator[str]:
    yield say("brief.screen", count=len(_ranking(say.study)))


def _results(say: Writer) -> Iterator[str]:
    ranking = _ranking(say.study)
    discoveries = int((ranking["q_value"] < _FALSE_DISCOVERIES).sum())
    yield say(
        "results.screen", total=len(ranking), discoveries=discoveries, see=say.see("table.summary")
    )
    first = ranking.dropna(subset="auc").head(MOST_IN_FULL).to_dict("records")
    markers = [
        say(
            f"results.marker.{row['direction'] or 'neither'}",
            name=say.score(row["name"]),
            auc=say.auc(Key(row["name"]), first=row is first[0]),
            q=say.p_value(row["q_value"], "q"),
        )
        for row in first
    ]
    if markers:
        markers_text = say("title.semicolon").join(markers)
        drawn = {row["name"] for row in first} <= set(say.study.names)
        see = say.see("plot.roc") if drawn else ""
        yield say("results.first_ranked", markers=markers_text, see=see)
    yield say("results.selected")


def _multiplicity(say: Writer) -> Iterator[str]:
    ranking = _ranking(say.study)
    p, q = (int((ranking[column] < 0.05).sum()) for column in ("p_value", "q_value"))
    expected = f"{0.05 * ranking['p_value'].count():,.1f}".removesuffix(".0")
    yield say("reviewers.multiplicity", total=len(ranking), p=p, q=q, expected=expected)
    yield say("results.selected")


TOPIC = Topic(
    section="accuracy",
    applies=lambda study: study.screening is not None,
    tables=(TableKind("summary", _summary),),
    plots=(PlotKind("forest", forest_chart, forest_caption),),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_results,
    abstract=_results,
    answers={"multiplicity": _multiplicity},
)
