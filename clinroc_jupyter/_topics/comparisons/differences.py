"""Which scores' AUCs differ, and in which direction."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.results import Method, PairedComparison
from clinroc_jupyter._study.accuracy import comparisons
from clinroc_jupyter._study.accuracy.comparisons import Pair
from clinroc_jupyter._study.prediction.nesting import nested_pairs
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
_TINY = 0.001  # the least P value that is printed


def pairs(study: Study, setting: Key) -> list[Pair]:
    """Those tested in one cohort and at one horizon, the leading score's first."""
    lead = leader(study)
    every = tested(study, [replace(setting, name=name) for name in study.names])
    return sorted(every, key=lambda pair: lead not in pair.names)


def tested(study: Study, keys: Sequence[Key]) -> Iterator[Pair]:
    """The pairs that have a valid test, as nested models have not where they were fitted.

    The higher AUC comes first in a pair, unless the test is one-sided and so fixes the order.
    """
    sample, alternative = study.sample, study.sample.settings.alternative
    for pair in comparisons.between_scores(sample, keys):
        a, b = pair.first, pair.second
        if not comparisons.comparable(sample, a, b):
            continue
        if alternative == "two-sided" and pair.comparison.difference.value < 0:
            pair = Pair(b, a, comparisons.paired(sample, b, a, "auto", alternative), pair.p_holm)
        yield pair


def adjusted(study: Study, setting: Key) -> bool:
    """Whether Holm's adjustment has more than one test to allow for."""
    keys = [replace(setting, name=name) for name in study.names]
    every = comparisons.between_scores(study.sample, keys)
    return sum(not math.isnan(pair.p_holm) for pair in every) > 1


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
    for setting in settings:
        every = _worth_telling(study, setting) if brief else pairs(study, setting)
        leading = [pair for pair in every if lead in pair.names]
        if len(leading) > MOST_IN_FULL:
            yield from _in_short(say, lead, leading)
        else:
            yield from (_in_full(say, lead, pair) for pair in leading)
        # A paper about a model leaves its comparators' own differences to the table.
        if not brief or study.sample.scores[lead].kind == "marker":
            yield from _others(say, [pair for pair in every if lead not in pair.names])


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


def _p_symbol(say: Writer, pair: Pair) -> str:
    return say("results.adjusted_p") if adjusted(say.study, pair.first) else "P"


def _on_fewer(say: Writer, pair: Pair) -> bool:
    """Where scores lack different rows, a difference is not that of the AUCs given for each."""
    return pair.comparison.n < max(say.sample.roc_curve(k).n for k in (pair.first, pair.second))


def _in_full(say: Writer, name: str, pair: Pair) -> str:
    comparison = pair.comparison
    if _relation(say, name, pair) in ("alike", "untested"):
        name = pair.first.name  # so that the difference is the first named less the second
    test = say.p_value(pair.p_holm, _p_symbol(say, pair))
    # A bootstrap P is a count of resamples, which a reader could not get from Z.
    if math.isfinite(comparison.statistic) and not Method(comparison.method).counts_resamples:
        symbol = "Z" if math.isinf(comparison.df) else "t"
        test = f"{symbol} = {formats.decimal(comparison.statistic, 2)}{say('title.comma')}{test}"
    if say.sample.settings.alternative != "two-sided":
        test = say("results.one_sided", p=test)
    size = comparison.difference
    if size.value < 0 and _differs(say, pair):
        size = replace(size, value=-size.value, low=-size.high, high=-size.low)
    among = ""
    fewer, held_out = (
        _on_fewer(say, pair),
        any(map(say.sample.is_apparent, (pair.first, pair.second))),
    )
    if fewer or held_out:
        first, second = map(say.number, aucs(pair)[:: 1 if name == pair.first.name else -1])
        both = say("results.both", first=first, second=second)
        rows = say.nouns.rows(comparison.n)
        entry = "out_of_bag" if not fewer else "among_out_of_bag" if held_out else "among"
        among = say(f"results.{entry}", rows=rows, measure=say.measure, aucs=both)
    return among + say(
        f"results.compared.{_relation(say, name, pair)}",
        measure=say.measure,
        a=say.nouns.called(name),
        b=say.nouns.called(pair.other(name)),
        where=say.where(pair.first),
        **say.limits(size),
        level=say.level,
        test=test,
        see=say.see("table.comparisons"),
    )


def _in_short(say: Writer, name: str, compared: Sequence[Pair]) -> Iterator[str]:
    for relation in ("higher", "lower", "alike"):
        alike = [pair for pair in compared if _relation(say, name, pair) == relation]
        fewer = any(_on_fewer(say, pair) for pair in alike)
        if len(alike) <= (MOST_IN_FULL if fewer else 1):
            yield from (_in_full(say, name, pair) for pair in alike)
        else:
            among = say("results.among_each", rows=say.nouns.rows()) if fewer else ""
            yield among + say(
                f"results.against.{relation}",
                measure=say.measure,
                p=_p_symbol(say, alike[0]),
                see=say.see("table.comparisons"),
                a=say.nouns.called(name),
                others=say.called(pair.other(name) for pair in alike),
                where=say.where(alike[0].first),
                alpha=say.alpha,
            )
            yield from _on_held_out(say, alike)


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


def aucs(pair: Pair) -> tuple[float, float]:
    assert isinstance(pair.comparison, PairedComparison)
    return pair.comparison.aucs


def _on_held_out(say: Writer, compared: Sequence[Pair]) -> Iterator[str]:
    """A model is tested by another AUC than the one that it is reported with."""
    held_out = {
        key: value
        for pair in compared
        for key, value in zip((pair.first, pair.second), aucs(pair), strict=True)
        if say.sample.is_apparent(key)
    }
    each = [
        say("results.for", name=say.nouns.called(k.name), value=say.number(v))
        for k, v in held_out.items()
    ]
    if each:
        yield say("results.held_out", measure=say.measure, values=say.series(each))


def added_value(say: Writer, names: Iterable[str], *, brief: bool = False) -> Iterator[str]:
    """Models against each score that they contain, by the test that stands in for one of AUCs."""
    tested = [pair for pair in nested_pairs(say.sample) if not math.isnan(pair.test.p_value)]
    alpha, where = 1 - say.sample.settings.level, say.where(Key("", group=say.sample.train))
    for name, relation in product(names, ("better", "alike")):
        nested = (pair for pair in tested if pair.large == name)
        alike = [pair for pair in nested if (pair.test.p_value < alpha) == (relation == "better")]
        if not alike:
            continue
        test = alike[0].test
        if alike[1:]:
            tiny = all(pair.test.p_value < _TINY for pair in alike)
            p = say(f"results.added.each_{relation}", alpha=_TINY if tiny else say.alpha)
        else:
            p = say.test(f"χ²({test.df:.0f})", math.nan if brief else test.statistic, test.p_value)
        yield say(
            f"results.added.{relation}",
            name=say.nouns.called(name),
            others=[say.nouns.called(pair.small) for pair in alike],
            test=nested_test(say, test.method),
            where=where,
            p=p,
            see=say.see("table.comparisons"),
        )


def nested_test(say: Writer, method: str) -> str:
    return say(f"results.added.{method.removeprefix('likelihood-')}")


def headline(say: Writer) -> Iterator[str]:
    """For an abstract: the leading score against the others, in the setting that decides."""
    study, lead = say.study, leader(say.study, measured(say.study))
    setting = decisive(study)
    if area(study, replace(setting, name=lead)) >= 0:
        with_lead = [pair for pair in _worth_telling(study, setting) if lead in pair.names]
        yield from _in_short(say, lead, with_lead)
    if say.subject.cohort is None:
        yield from added_value(say, [lead], brief=True)
