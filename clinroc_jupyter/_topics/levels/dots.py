"""Each marker's level in each class."""

from collections.abc import Iterator, Sequence

from clinroc_jupyter._report.chart import Chart, mark_keys
from clinroc_jupyter._report.titles import curve_title
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._topics.levels.charts import (
    MOST_DOTS,
    MOST_PANELS,
    dots_chart,
    markers,
    panel_keys,
    panels,
    swarms,
)
from clinroc_jupyter._topics.shared import captions
from clinroc_jupyter._topics.topic import PlotKind, Topic
from clinroc_jupyter._view.scale import scale_of
from clinroc_jupyter._view.view import View


def _caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    study, sample, marks = say.study, say.sample, mark_keys(charts)
    every = panel_keys(study, view)
    keys = every[:MOST_PANELS]
    scores = (curve_title(study, Key(key.name, key.positive)) for key in keys)
    names = say.names(scores, MOST_PANELS)
    yield say("dots.caption", names=names, where=say.where(keys[0]))
    if len(keys) < len(every):
        yield say("dots.more", shown=len(keys), total=len(every))
    if not view.boxes:
        largest = max(swarm.rows for key in keys for swarm in swarms(study, key).values())
        yield say("dots.some" if largest > MOST_DOTS else "dots.each", most=MOST_DOTS)
        if any(scale_of(study, key).levels is not None for key in keys):
            yield say("dots.stacked")
    if captions.has(marks, "box"):
        yield say("dots.boxes")
    if captions.has(marks, "bar"):
        yield say("dots.bars")
    if any(scale_of(study, key).with_zero for key in keys):
        yield say("dots.zero")
    if sample.curve(keys[0]).weighted.weight is not None:
        yield say("dots.weighted")
    if sample.time is not None:
        yield say("dots.censored")
    if any((score := sample.scores[key.name]).texts and not score.graded for key in keys):
        yield say("dots.limits")
    if "cutoff line" in marks:
        yield say("dots.line", rules=captions.rules(say, keys))
        yield from captions.on_freezing(say, keys)
    if captions.has(marks, "edge"):
        yield say("dots.edges")


def _brief_results(say: Writer) -> Iterator[str]:
    if say.holds("plot.dots") and (place := say.place(["plot.dots"])):
        yield say("dots.shown", place=place, names=say.scores(markers(say.study)))


TOPIC = Topic(
    section="baseline",
    applies=lambda study: not all(study.sample.scores[name].yes_no for name in study.names),
    plots=(
        PlotKind("dots", dots_chart, _caption, controls=("boxes",), panels=panels, beside="cutoff"),
    ),
    brief_results=_brief_results,
)
