"""Which scores' AUCs differ, and in which direction."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.results import Method, PairedComparison
from clinroc_jupyter._study.accuracy import comparisons
from clinroc_jupyter._study.accuracy.comparisons import Pair
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.shared.leading import (
    MOST_IN_FULL,
    area,
    decisive,
    leader,
    measured,
    settings_of,
)

_MOST_SETTINGS = 2


def pairs(study: Study, setting: Key) -> list[Pair]:
    """Every pair in one cohort and at one horizon, the leading score's first.

    The higher AUC comes first in a pair, unless the test is one-sided and so fixes the order.
    A pair that has no valid test is left out, as nested models are where they were fitted.
    """
    sample, alternative = study.sample, study.sample.settings.alternative
    every = []
    for pair in comparisons.between_scores(sample, [replace(setting, name=n) for n in study.names]):
        a, b = pair.first, pair.second
        if not comparisons.comparable(sample, a, b):
            continue
        if alternative == "two-sided" and pair.comparison.difference.value < 0:
            pair = Pair(b, a, comparisons.paired(sample, b, a, "auto", alternative), pair.p_holm)
        every.append(pair)
    lead = leader(study)
    return sorted(every, key=lambda pair: lead not in pair.names)


def _worth_telling(study: Study, setting: Key) -> list[Pair]:
    """A yes/no test is compared by its sensitivity and specificity, not by its AUC."""
    return [pair for pair in pairs(study, setting) if set(pair.names) <= set(measured(study))]


def sentences(say: Writer, *, brief: bool) -> Iterator[str]:
    """The leading score against each other one, and then whichever other pairs differ."""
    study = say.study
    lead = leader(study, measured(study) if brief else ())
    settings = settings_of(study)
    if brief and len(settings) > _MOST_SETTINGS:
        settings = [decisive(study)]
    told = False
    for setting in settings:
        every = _worth_telling(study, setting) if brief else pairs(study, setting)
        told = told or bool(every)
        leading = [pair for pair in every if lead in pair.names]
        if len(leading) > MOST_IN_FULL:
            yield from _in_short(say, lead, leading)
        else:
            yield from (_in_full(say, lead, pair) for pair in leading)
        yield from _others(say, [pair for pair in every if lead not in pair.names])
        yield from _on_held_out(say, every)
        yield from _on_shared_rows(say, every)
    if told and len(study.names) > 2:
        yield say("results.holm", see=say.see("table.comparisons"))


def _differs(say: Writer, pair: Pair) -> bool:
    return pair.p_holm < 1 - say.sample.settings.level


def _relation(say: Writer, name: str, pair: Pair) -> str:
    if math.isnan(pair.p_holm):
        return "untested"
    if not _differs(say, pair):
        return "alike"
    return (
        "higher" if (pair.comparison.difference.value > 0) == (pair.first.name == name) else "lower"
    )


def _in_full(say: Writer, name: str, pair: Pair) -> str:
    comparison, study = pair.comparison, say.study
    if _relation(say, name, pair) in ("alike", "untested"):
        name = pair.first.name  # so that the difference is the first named less the second
    # A bootstrap P is a count of resamples, which a reader could not get from Z.
    counted = Method(comparison.method).counts_resamples
    symbol = "Z" if math.isinf(comparison.df) else "t"
    test = (
        say.p_value(pair.p_holm) if counted else say.test(symbol, comparison.statistic, pair.p_holm)
    )
    if say.sample.settings.alternative != "two-sided":
        test = say("results.one_sided", p=test)
    size = comparison.difference
    if size.value < 0 and _differs(say, pair):
        size = replace(size, value=-size.value, low=-size.high, high=-size.low)
    return say(
        f"results.compared.{_relation(say, name, pair)}",
        measure=say.measure,
        a=say.score(name),
        b=say.score(pair.other(name)),
        where=say.where(pair.first),
        **say.limits(size),
        level=say.level,
        test=test,
        see=say.see("table.comparisons") if len(study.names) == 2 else "",
    )


def _in_short(say: Writer, name: str, compared: Sequence[Pair]) -> Iterator[str]:
    for relation in ("higher", "lower", "alike"):
        alike = [pair for pair in compared if _relation(say, name, pair) == relation]
        if len(alike) == 1:
            yield _in_full(say, name, alike[0])
        elif alike:
            yield say(
                f"results.against.{relation}",
                measure=say.measure,
                a=say.score(name),
                others=say.scores(pair.other(name) for pair in alike),
                where=say.where(alike[0].first),
                alpha=say.alpha,
            )


def _others(say: Writer, compared: Sequence[Pair]) -> Iterator[str]:
    differing = [pair for pair in compared if _differs(say, pair)]
    if len(differing) > MOST_IN_FULL:
        yield say("results.other_pairs", count=len(differing), pairs=len(compared))
        return
    yield from (_in_full(say, pair.first.name, pair) for pair in differing)
    alike = [pair for pair in compared if _relation(say, pair.first.name, pair) == "alike"]
    if len(alike) == 1:
        yield _in_full(say, alike[0].first.name, alike[0])
    elif alike:
        yield say("results.no_other_pairs", where=say.where(alike[0].first))


def _aucs(pair: Pair) -> tuple[float, float]:
    assert isinstance(pair.comparison, PairedComparison)
    return pair.comparison.aucs


def _on_held_out(say: Writer, compared: Sequence[Pair]) -> Iterator[str]:
    """A model is tested by another AUC than the one that it is reported with."""
    aucs = {
        key: value
        for pair in compared
        for key, value in zip((pair.first, pair.second), _aucs(pair), strict=True)
        if say.sample.is_apparent(key)
    }
    each = [
        say("results.for", name=say.score(k.name), value=say.number(v)) for k, v in aucs.items()
    ]
    if each:
        yield say("results.held_out", measure=say.measure, values=say.series(each))


def _on_shared_rows(say: Writer, compared: Sequence[Pair]) -> Iterator[str]:
    """Where scores lack different rows, a difference is not that of the AUCs in the table."""
    sample = say.sample
    fewer = [
        pair
        for pair in compared
        if pair.comparison.n < max(sample.roc_curve(key).n for key in (pair.first, pair.second))
    ]
    if len(fewer) > MOST_IN_FULL:
        yield say("results.shared_rows")
        return
    for pair in fewer:
        first, second = map(say.number, _aucs(pair))
        names = {"a": say.score(pair.first.name), "b": say.score(pair.second.name)}
        aucs = {"n": pair.comparison.n, "first": first, "second": second}
        yield say("results.shared", **names, where=say.where(pair.first), **aucs)


def headline(say: Writer) -> Iterator[str]:
    """For an abstract: the leading score against the others, in the setting that decides."""
    study, lead = say.study, leader(say.study, measured(say.study))
    setting = decisive(study)
    if area(study, replace(setting, name=lead)) >= 0:
        with_lead = [pair for pair in _worth_telling(study, setting) if lead in pair.names]
        yield from _in_short(say, lead, with_lead)
        yield from _on_held_out(say, with_lead)
