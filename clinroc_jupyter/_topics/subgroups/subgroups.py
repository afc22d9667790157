"""Whether a score does alike in the subgroups of ``subgroups`` and ``by``."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._study.diagnosis.subgroups import Breakdown, breakdowns, factors
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._topics.shared.leading import decisive
from clinroc_jupyter._topics.subgroups import tables
from clinroc_jupyter._topics.subgroups.forest import subgroups_caption, subgroups_chart
from clinroc_jupyter._topics.subgroups.tables import every_measure, judged_by
from clinroc_jupyter._topics.subgroups.titles import factor_title, level_title
from clinroc_jupyter._topics.topic import PlotKind, TableKind, Topic
from clinroc_jupyter._topics.yes_no.yes_no import called

_MOST_SCORES = 2  # in the text; of more, it tells of the primary one


def _factors(say: Writer, parts: Sequence[Breakdown]) -> list[str]:
    return list(dict.fromkeys(say.nouns.inline(factor_title(say, p.factor)) for p in parts))


def _measure(say: Writer, measure: str) -> str:
    return say.measure if measure == "auc" else say(f"yes_no.measure.{measure}")


def _told(say: Writer) -> list[list[Breakdown]]:
    subject, horizon = say.subject, decisive(say.study).horizon
    others = subject.comparators if len(say.study.names) <= _MOST_SCORES else ()
    return [breakdowns(say.study, name, horizon) for name in (subject.primary, *others)]


def _methods(say: Writer, measures: Sequence[str]) -> str:
    rates = "sensitivity" in measures
    measured = not all(say.sample.scores[name].yes_no for name in say.study.names)
    parts = _told(say)[0]
    shared = all(part.deciding(code) == part.key for part in parts for code in part.codes)
    return say(
        "subgroups.methods",
        factors=_factors(say, parts),
        where=say.where(Key("", group=say.subject.cohort)),
        cutoffs=say("subgroups.same_cutoffs") if rates and measured and shared else "",
        tests=tables.named_tests(say, measures),
    )


def _brief_methods(say: Writer) -> Iterator[str]:
    yield _methods(say, judged_by(say.study))


def _full_methods(say: Writer) -> Iterator[str]:
    yield from _brief_methods(say)
    if further := _further(say):
        yield say("subgroups.further_methods", tests=tables.named_tests(say, further))


def _further(say: Writer) -> list[str]:
    return [m for m in every_measure(say.study) if m not in judged_by(say.study)]


def _results(say: Writer, measures: Sequence[str]) -> Iterator[str]:
    """Each difference has a sentence, and all that show none share one."""
    told, alpha = _told(say), 1 - say.sample.settings.level
    yield from _range(say, told[0], measures)
    p_values = {(part, m): part.p_value(m) for parts in told for part in parts for m in measures}
    differing = [pair for pair, p_value in p_values.items() if p_value < alpha]
    alike = [pair for pair, p_value in p_values.items() if p_value >= alpha]
    untested = [pair for pair, p_value in p_values.items() if math.isnan(p_value)]
    for part in dict.fromkeys(part for part, _ in differing):
        first, *others = pairs = [pair for pair in differing if pair[0] is part]
        also = [_measure(say, pair[1]) + _detail(say, *pair) for pair in others]
        yield say(
            "subgroups.differ",
            **_about(say, pairs, measures) | {"measures": _measure(say, first[1])},
            detail=_detail(say, *first),
            also=say("subgroups.also", items=also) if also else "",
        )
    if alike:
        entry = "otherwise_alike" if differing else "alike_where_tested"
        entry = "alike" if _is_whole(alike) else entry
        each = say("results.added.each_alike", alpha=say.alpha)
        p_value = each if alike[1:] else say.p_value(p_values[alike[0]])
        yield say(f"subgroups.{entry}", **_about(say, alike, measures), p=p_value)
    for parts in told:
        if pairs := [pair for pair in untested if pair[0] in parts]:
            entry = "untested" if say.sample.testable(parts[0].key) else "apparent"
            yield say(f"subgroups.{entry}", **_about(say, pairs, measures))


def _is_whole(pairs: Sequence[tuple[Breakdown, str]]) -> bool:
    """Whether they are every test of their scores, factors and measures."""
    sides = zip(*((part.key, part.factor.name, measure) for part, measure in pairs), strict=True)
    return len(pairs) == math.prod(len(set(side)) for side in sides)


def _about(
    say: Writer, pairs: Sequence[tuple[Breakdown, str]], measures: Sequence[str]
) -> dict[str, object]:
    """The words for some tests. A sentence points to the figure only for what that draws."""
    parts = [part for part, _ in pairs]
    at_cutoff = "auc" not in measures
    names = (called(say, p.key) if at_cutoff else say.nouns.called(p.key.name) for p in parts)
    drawn = ["plot.subgroups"] if tuple(measures) == judged_by(say.study) else []
    return {
        "names": list(dict.fromkeys(names)),
        "where": say.where(parts[0].key),
        "measures": [_measure(say, m) for m in dict.fromkeys(m for _, m in pairs)],
        "factors": _factors(say, parts),
        "see": say.see("table.subgroups", *drawn),
    }


def _number(say: Writer, value: float, measure: str) -> str:
    return say.number(value, "decimal" if measure == "auc" else "percent")


def _values(part: Breakdown, measure: str) -> dict[int, float]:
    values = {code: part.estimate(code, measure).value for code in part.codes}
    return {code: value for code, value in values.items() if not math.isnan(value)}


def _range(say: Writer, parts: Sequence[Breakdown], measures: Sequence[str]) -> Iterator[str]:
    spans = {}
    for measure in ["auc"] if "auc" in measures else measures:
        values = [value for part in parts for value in _values(part, measure).values()]
        if values and min(values) < max(values):
            low, high = (_number(say, end(values), measure) for end in (min, max))
            spans[measure] = {"measure": _measure(say, measure), "low": low, "high": high}
    if spans:
        first, *others = spans
        also = "".join(say("subgroups.next_range", **spans[measure]) for measure in others)
        about = _about(say, [(parts[0], first)], measures)
        yield say("subgroups.range", **about, **spans[first], also=also)


def _detail(say: Writer, part: Breakdown, measure: str) -> str:
    """`` (no, 41.0%; yes, 68.0%; P < 0.001)``; of many levels, the two extremes."""
    values = _values(part, measure)
    codes, whole = list(values), len(values) <= MOST_NAMED
    if not whole:
        codes = [min(codes, key=values.__getitem__), max(codes, key=values.__getitem__)]
    each = [
        say(
            "subgroups.value",
            level=level_title(say, part.factor, code),
            value=_number(say, values[code], measure),
        )
        for code in codes
    ]
    if not whole:
        each = [say("subgroups.extremes", low=each[0], high=each[1])]
    return say.aside(*each, say.p_value(part.p_value(measure)))


def _brief_results(say: Writer) -> Iterator[str]:
    return _results(say, judged_by(say.study))


def _full_results(say: Writer) -> Iterator[str]:
    yield from _brief_results(say)
    if further := _further(say):
        yield from _results(say, further)


TOPIC = Topic(
    section="subgroups",
    applies=lambda study: bool(factors(study)),
    tables=(TableKind("subgroups", tables.subgroups, brief=tables.brief_subgroups),),
    plots=(
        PlotKind("subgroups", subgroups_chart, subgroups_caption, beside="nothing", follows=()),
    ),
    methods=_full_methods,
    results=_full_results,
    brief_methods=_brief_methods,
    brief_results=_brief_results,
    prepare=lambda study: [partial(tables.subgroups, study)],
)
