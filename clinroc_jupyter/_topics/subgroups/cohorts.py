"""Training and validation cohorts, whether given or drawn at random."""

from collections.abc import Iterator
from dataclasses import replace

from clinroc_jupyter._report.titles import group_title, label_title
from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._study.sample import DRAWN
from clinroc_jupyter._topics.accuracy.accuracy import across
from clinroc_jupyter._topics.patients.counts import follow_up, make_up, size
from clinroc_jupyter._topics.shared.leading import leader, settings_of
from clinroc_jupyter._topics.subgroups import charts
from clinroc_jupyter._topics.subgroups.groups import forest_caption
from clinroc_jupyter._topics.topic import PlotKind, Topic


def _methods(say: Writer) -> Iterator[str]:
    sample = say.sample
    assert sample.groups is not None
    if sample.split is not None and sample.divided is not None:
        yield _divided(say, sample.split)
        return
    if sample.split is not None:
        yield say("cohorts.random", people=say.nouns.people(), share=f"{100 * sample.split:.3g}%")
        return
    train, *others = map(say.group, sample.group_codes)
    by_role = group_title(say.study, sample.train) == say("source.development") and not others[1:]
    sources = sample.prepared.sources if sample.prepared else None
    by_role &= bool(
        sources and sample.groups and sources.parts and sources.column == sample.groups.name
    )
    if by_role:
        yield say("source.cohorts")
    elif any(word in train.casefold() for word in say("subgroups.development").split()):
        yield say(
            "subgroups.validated_in",
            train=train,
            others=say.names(others),
            people=say.nouns.people(),
        )
    else:
        yield say("cohorts.given", train=train, others=say.names(others))


def _divided(say: Writer, share: float) -> str:
    sample = say.sample
    assert sample.groups is not None
    external = [sample.groups.labels[code] for code in sample.group_codes[len(DRAWN) :]]
    train, *others = (
        label_title(say.study, sample.groups.name, label) for label in (sample.divided, *external)
    )
    by_role = [train, *others] == [say("source.development"), say("source.validation")]
    return say(
        "cohorts.divided_source" if by_role else "cohorts.divided",
        people=say.nouns.people(),
        share=f"{100 * share:.3g}%",
        train=say.quoted([train]),
        others=say.quoted(others),
    )


def _results(say: Writer) -> Iterator[str]:
    sample = say.sample
    assert sample.groups is not None
    for code in sample.group_codes[:MOST_NAMED]:
        rows = sample.groups.codes == code
        values = {"size": size(say, rows), "make_up": make_up(say, rows, briefly=True)}
        yield say("results.cohort", group=say.group(code), **values)
    yield from follow_up(say, sample.group_codes[:MOST_NAMED])


def _validation(say: Writer) -> Iterator[str]:
    study, sample = say.study, say.sample
    keys = [key for key in settings_of(study) if key.group != sample.train]
    if keys:
        yield across(say, [replace(key, name=leader(study)) for key in keys])
    if sample.split is not None:
        yield say("reviewers.split")
    if sample.split is None or sample.divided is not None:
        yield say("reviewers.cohorts")
    if moved := dict.fromkeys(key.name for key in study.curve_keys() if study.explored(key)):
        yield say("reviewers.set_by_hand", names=say.scores(moved))


TOPIC = Topic(
    section="patients",
    applies=lambda study: study.sample.train is not None,
    plots=(PlotKind("forest", charts.forest_chart, forest_caption, follows=("horizon",)),),
    methods=_methods,
    results=_results,
    brief_methods=_methods,
    brief_results=_results,
    answers={"validation": _validation},
)
