"""Accuracy against each control group, and levels and sensitivity by stage."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._stats.results import Estimate
from clinroc_jupyter._study.diagnosis.correlations import relations
from clinroc_jupyter._study.diagnosis.levels import (
    FEWEST_FOR_WILSON,
    Breakdown,
    Level,
    breakdowns,
    calls,
    factors,
)
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import subject_of
from clinroc_jupyter._topics.levels import tables
from clinroc_jupyter._topics.levels.tables import level_title, of_outcome, told_levels
from clinroc_jupyter._topics.patients.groups import group_name
from clinroc_jupyter._topics.topic import TableKind, Topic

_MOST_IN_ABSTRACT = 3  # control groups
_MOST_STAGES, _MOST_WITH_INTERVALS = 8, 3  # given one by one


def _applies(study: Study) -> bool:
    return bool(breakdowns(study)) and subject_of(study).design != "readers"


def _leading(study: Study) -> list[Breakdown]:
    every = breakdowns(study)
    return [found for found in every if found.key == every[0].key]


def _rate(say: Writer, rate: Estimate, right: float, wrong: float, *, first: bool) -> str:
    fraction = [f"{right}/{right + wrong}"] if tables.is_counted(say.study) else []
    return say.estimate(rate, "percent", first=first, before=fraction)


def _by_control_group(say: Writer, found: Breakdown) -> Iterator[str]:
    study, key, levels = say.study, found.key, told_levels(say.study, found)
    name, see = say.nouns.called(key.name), partial(say.see, "table.levels")
    if len(levels) > _MOST_IN_ABSTRACT:
        yield from _in_each(say, found, "specificity")
        return
    specificities, areas = [], []
    for level in levels:
        at, group, first = (
            calls(study, key, level),
            group_name(say, level.labels),
            level is levels[0],
        )
        if not math.isnan(at.specificity.value):
            rate = _rate(say, at.specificity, at.tn, at.fp, first=first)
            specificities.append(say("levels.results.in", group=group, value=rate))
        area = say.estimate(level.auc, first=first and not specificities)
        areas.append(say("levels.results.against", group=group, value=area))
    with_areas = say.subject.design != "tests" and not say.sample.scores[key.name].yes_no
    if specificities:
        yield say(
            "levels.results.controls",
            name=name,
            where=say.where(key),
            specificities=say.series(specificities),
            areas=say("levels.results.areas", values=say.series(areas)) if with_areas else "",
            see=see(),
        )


def _in_each(say: Writer, found: Breakdown, measure: str) -> Iterator[str]:
    """Level by level; or, of many, the lowest and the highest."""
    rates: list[tuple[Level, Estimate, float, float]] = []
    for level in found.levels:
        at = calls(say.study, found.key, level)
        counts = (at.tp, at.fn) if measure == "sensitivity" else (at.tn, at.fp)
        if not math.isnan((rate := getattr(at, measure)).value):
            rates.append((level, rate, *counts))
    if len(rates) < 2:
        return
    if many := len(rates) > _MOST_STAGES:
        # Of levels with one rate, the largest says most.
        lowest = min(rates, key=lambda one: (one[1].value, -one[2] - one[3]))
        highest = max(rates, key=lambda one: (one[1].value, one[2] + one[3]))
        rates = [lowest, highest]
    elif len(rates) > _MOST_WITH_INTERVALS and tables.is_counted(say.study):
        rates = [(level, Estimate(rate.value), right, wrong) for level, rate, right, wrong in rates]
    texts = [
        say(
            "levels.results.for",
            level=level_title(say, found, level),
            value=_rate(say, rate, right, wrong, first=level is rates[0][0]),
        )
        for level, rate, right, wrong in rates
    ]
    values = {
        "measure": say(f"focus.{measure}"),
        "factor": say.column(found.factor.name),
        "name": say.nouns.called(found.key.name),
        "where": say.where(found.key),
        "see": say.see("table.levels"),
    }
    if many:
        yield say("levels.results.range", lowest=texts[0], highest=texts[1], **values)
    else:
        yield say("levels.results.each", values=say.series(texts), **values)


def _relation(say: Writer, found: Breakdown) -> tuple[str, str]:
    """How a score goes with a factor, and the test that says so."""
    alpha = 1 - say.sample.settings.level
    if found.trend is not None and not math.isnan(p_value := found.trend.p_value):
        rho = found.trend.rho.value
        way = "flat" if p_value >= alpha else "rose" if rho > 0 else "fell"
        return way, say("levels.results.rho", rho=say.number(rho), p=say.p_value(p_value))
    if found.test is not None and not math.isnan(p_value := found.test.p_value):
        return "differed" if p_value < alpha else "alike", say.p_value(p_value)
    return "", ""


def _what_varies(say: Writer, found: Breakdown) -> str:
    score, name = say.sample.scores[found.key.name], say.nouns.called(found.key.name)
    if score.yes_no:
        return say("levels.results.positive_rate", name=name)
    return name if score.kind == "marker" else say("levels.results.score", name=name)


def _trends(say: Writer, every: Sequence[Breakdown]) -> Iterator[str]:
    """Of the markers, if there are any: a model's score has no level of its own."""
    measured = [found for found in every if say.sample.scores[found.key.name].kind == "marker"]
    ways: dict[str, list[str]] = {}
    for found in (measured or every)[:MOST_NAMED]:
        way, test = _relation(say, found)
        if way:
            ways.setdefault(way, []).append(_what_varies(say, found) + say.aside(test))
    for way, names in ways.items():
        factor, where = say.column(every[0].factor.name), say.where(every[0].key)
        see = say.see("table.levels")
        yield say(f"levels.trend.{way}", names=names, factor=factor, where=where, see=see)


def _abstract(say: Writer) -> Iterator[str]:
    for found in _leading(say.study):
        if of_outcome(say.study, found):
            yield from _by_control_group(say, found)


def _results(say: Writer) -> Iterator[str]:
    yield from _abstract(say)
    every = breakdowns(say.study)
    for factor in factors(say.sample):
        staged = [f for f in every if f.factor is factor and not of_outcome(say.study, f)]
        if staged:
            yield from _trends(say, staged)
            yield from _in_each(say, staged[0], "sensitivity")


def _brief_methods(say: Writer) -> Iterator[str]:
    every = breakdowns(say.study)
    names = dict.fromkeys(say.column(f.factor.name) for f in every if not of_outcome(say.study, f))
    parts = [say("levels.methods.controls")] if any(of_outcome(say.study, f) for f in every) else []
    parts += [say("levels.methods.stages", factors=say.names(names))] if names else []
    if say.sample.time is None:
        yield say("levels.methods.brief", parts=parts)
    if any(found.trend is not None for found in every) and not relations(say.study):
        yield say("levels.methods.trend")


def _methods(say: Writer) -> Iterator[str]:
    yield from _brief_methods(say)
    every = breakdowns(say.study)
    if any(not of_outcome(say.study, found) for found in every):
        yield say("levels.methods.rows")
    rated = [calls(say.study, found.key, level) for found in every for level in found.levels]
    if any("exact" in (at.sensitivity.method, at.specificity.method) for at in rated):
        yield say("levels.methods.exact", fewest=FEWEST_FOR_WILSON)
    if any(say.sample.scores[found.key.name].fitted_here for found in every):
        yield say("levels.methods.models")
    if not say.sample.design.simple and any(found.trend is not None for found in every):
        yield say("correlations.methods.linearised")


TOPIC = Topic(
    section="levels",
    applies=_applies,
    tables=(TableKind("levels", tables.whole, brief=tables.brief),),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_results,
    abstract=_abstract,
    prepare=lambda study: [partial(breakdowns, study)],
)
