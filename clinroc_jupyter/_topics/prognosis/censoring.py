"""Censored follow-up: the AUC over time."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from clinroc_jupyter._report.chart import Chart, mark_keys
from clinroc_jupyter._report.titles import horizon_title
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.prognosis.time_course import time_course
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.prognosis import charts
from clinroc_jupyter._topics.shared import captions
from clinroc_jupyter._topics.topic import Job, Numbers, PlotKind, Topic
from clinroc_jupyter._view.curves import selected
from clinroc_jupyter._view.view import View


def _caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    study, marks = say.study, mark_keys(charts)
    groups = study.sample.group_codes if charts[1:] else [selected(study, view).group]
    names = [name for name in study.names if f"curve {name}" in marks]
    keys = [Key(name, group=group) for name in names for group in groups]

    def details() -> Iterator[str]:
        if banded := [name for name in names if f"band {name}" in marks]:
            yield say("caption.detail.time_band", level=say.level, names=say.scores(banded))
        yield say("caption.detail.horizon", horizon=horizon_title(study, view.horizon or 0))

    return captions.caption(say, "time", keys, details(), faceted=len(charts) > 1)


def _censoring(say: Writer) -> Iterator[str]:
    sample = say.sample
    followup, last = sample.followup(np.ones(len(sample.outcome.codes), bool)), sample.horizons[-1]
    yield say(
        "reviewers.censoring",
        horizon=horizon_title(say.study, last),
        events=int(followup.case(last).sum()),
        censored=int((followup.weights(last) == 0).sum()),
        followed=int(followup.at_risk(last)),
    )


def _prepare(study: Study) -> Iterator[Job]:
    for key in dict.fromkeys([*study.score_keys(), *study.score_keys(groups=True)]):
        yield partial(time_course, study.sample, key)


TOPIC = Topic(
    section="accuracy",
    applies=lambda study: study.sample.time is not None,
    plots=(
        PlotKind(
            "time",
            charts.time_chart,
            _caption,
            controls=("band", "cohorts"),
            beside=Numbers("summary", ("auc",)),
            follows=("name", "group"),
        ),
    ),
    answers={"censoring": _censoring},
    prepare=_prepare,
)
