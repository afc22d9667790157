"""Tests in parallel and in series, against each of their parts."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from clinroc_jupyter._report import titles
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import combinations_of, derived_parts, part_keys
from clinroc_jupyter._topics.shared.footnotes import definition
from clinroc_jupyter._topics.topic import Topic
from clinroc_jupyter._topics.yes_no.tables import with_parts
from clinroc_jupyter._topics.yes_no.yes_no import differences, told_settings


def _brief_methods(say: Writer) -> Iterator[str]:
    study, names = say.study, combinations_of(say.study)
    definitions = say("title.semicolon").join(definition(study, name) for name in names)
    yield say("combination.methods", definitions=definitions)
    derived = list(dict.fromkeys(key for name in names for key in derived_parts(study, name)))
    parts = [say.score(key.name) for key in derived]
    if say.sample.train is not None and derived and not any(map(study.explored, derived)):
        yield say("combination.frozen", names=parts, train=say.group(say.sample.train))
    elif derived:
        yield say("combination.exploratory", names=parts)


def _methods(say: Writer) -> Iterator[str]:
    study, sample = say.study, say.sample
    yield from _brief_methods(say)
    keys = (key for name in combinations_of(study) for key in part_keys(study, name))
    if all(sample.scores[key.name].yes_no for key in keys):
        return
    if sample.horizons[1:]:
        yield say("combination.at_horizon", horizon=titles.horizon_title(study, sample.horizons[0]))
    if sample.groups is not None and sample.train is None:
        yield say("combination.pooled")
    yield say("combination.fixed_parts")


def _results(say: Writer, *, brief: bool = False) -> Iterator[str]:
    for name in combinations_of(say.study):
        for setting in told_settings(say.study, brief=brief):
            pairs = with_parts(say.study, replace(setting, name=name))
            yield from differences(say, pairs)


TOPIC = Topic(
    section="tests",
    applies=lambda study: bool(combinations_of(study)),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=partial(_results, brief=True),
)
