"""Tests with two results: their agreement with the outcome, and their paired differences."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._report import formats
from clinroc_jupyter._report.nouns import spaced
from clinroc_jupyter._report.titles import criterion_of, result_title
from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._stats.groups.paired import EXACT_BELOW
from clinroc_jupyter._study.diagnosis import indeterminate, paired
from clinroc_jupyter._study.diagnosis.subgroups import RATES
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.score import Score
from clinroc_jupyter._study.study import Study, combinations_of
from clinroc_jupyter._study.subject import is_of_tests, subject_of
from clinroc_jupyter._topics.patients.baseline import clauses
from clinroc_jupyter._topics.shared.leading import MOST_IN_FULL
from clinroc_jupyter._topics.topic import TableKind, Topic
from clinroc_jupyter._topics.yes_no import tables
from clinroc_jupyter._topics.yes_no.tables import Pair, yes_no_names

_MOST_SCORES = 12


def told_settings(study: Study, *, brief: bool) -> list[Key]:
    """What the text speaks of: each cohort at the first horizon, or briefly the one that counts."""
    first, *others = tables.settings(study)
    cohorts = [key for key in others if replace(key, group=first.group) == first]
    counting = replace(first, group=subject_of(study).cohort)
    return [counting] if brief else [first, *cohorts][:MOST_IN_FULL]


def _pairs(study: Study) -> list[Pair]:
    return [pair for key in tables.settings(study) for pair in tables.leading_pairs(study, key)]


def _has_verdicts(study: Study) -> bool:
    return bool(yes_no_names(study) or indeterminate.tests_with_any(study))


def _are_paired(study: Study) -> bool:
    return bool(_pairs(study)) or 1 < len(study.names) <= _MOST_SCORES


def _methods(say: Writer) -> Iterator[str]:
    study, scores = say.study, say.sample.scores
    results = [
        say(
            "yes_no.methods.result",
            name=say.nouns.called(name),
            result=say.quoted([_positive(say, scores[name])]),
        )
        for name in scores
        if scores[name].yes_no and scores[name].kind != "combination"
        if fold(_positive(say, scores[name])) != fold(say("chart.positive"))
    ]
    if results:
        yield say("yes_no.methods.positive", results=say.series(results))
    if yes_no_names(study):
        yield say("yes_no.methods.kappa")
    if _pairs(study):
        test = "mcnemar" if tables.is_mcnemar(study) else "score"
        yield say(f"yes_no.methods.{test}", exact=EXACT_BELOW, rows=say.nouns.rows())
        yield say("yes_no.methods.unadjusted")


def _positive(say: Writer, score: Score) -> str:
    return result_title(say.study, score.name, score.text(score.positive_result))


def _brief_methods(say: Writer) -> Iterator[str]:
    study, stated = say.study, say.study.choice.prevalence
    if len(yes_no_names(study)) == len(study.names):
        entry = "yes_no.methods.brief_restated" if stated else "yes_no.methods.brief_rates"
        yield say(entry, level=say.level, prevalence=formats.level(stated or 0))
    if _pairs(study):
        yield say(f"yes_no.methods.brief_{'mcnemar' if tables.is_mcnemar(study) else 'score'}")


def _told_tests(study: Study, setting: Key) -> list[Key]:
    """The primary test first."""
    primary = subject_of(study).primary
    names = sorted(yes_no_names(study), key=lambda name: name != primary)
    keys = (replace(setting, name=name) for name in names[:MOST_NAMED])
    return [key for key in keys if study.sample.curve(key).defined]


def called(say: Writer, key: Key) -> str:
    """``Ultrasound``; ``Alvarado score ≥ 7``."""
    name = say.nouns.called(key.name)
    if say.sample.scores[key.name].yes_no:
        return name
    return say("combination.part", name=name, criterion=criterion_of(say.study, key))


def rate(say: Writer, key: Key, measure: str, *, first: bool) -> str:
    """A sensitivity or a specificity, with the counts that it rests on."""
    point = say.study.point(key)
    estimate = getattr(point, measure)
    if tables.is_weighted(say.study) or math.isnan(estimate.low):
        return say.estimate(estimate, "percent", first=first)
    right, wrong = (point.tp, point.fn) if measure == "sensitivity" else (point.tn, point.fp)
    return say(
        "yes_no.counted" if first else "yes_no.next_counted",
        **say.limits(estimate, "percent"),
        right=formats.count(right),
        total=formats.count(right + wrong),
        level=say.level,
    )


def _rates(say: Writer, key: Key, entry: str) -> str:
    point, stated = say.study.point(key), say.study.choice.prevalence
    if entry == "yes_no.rates" and _is_unclear(say, key):
        return with_indeterminates(say, key)
    return say(
        entry,
        name=called(say, key),
        where=say.where(key),
        sensitivity=rate(say, key, "sensitivity", first=True),
        specificity=rate(say, key, "specificity", first=False),
        ppv=say.estimate(point.ppv, "percent", first=False),
        npv=say.estimate(point.npv, "percent", first=False),
        at=say("yes_no.at_prevalence", prevalence=formats.level(stated)) if stated else "",
        see=say.see("table.crosstab", "table.agreement"),
    )


def _is_unclear(say: Writer, key: Key) -> bool:
    return say.sample.scores[key.name].indeterminate is not None


def handled_rates(say: Writer, key: Key, handling: str) -> list[str]:
    table, level = indeterminate.handled(say.study, key, handling), say.sample.settings.level
    rates = (table.proportion(*cells, level, "wilson") for cells in RATES.values())
    return [say.number(estimate.value, "percent") for estimate in rates]


def with_indeterminates(say: Writer, key: Key) -> str:
    """The result among conclusive tests flatters, so it never stands without the worst case."""
    share, count, total = indeterminate.rate(say.study, key)
    worst_sensitivity, worst_specificity = handled_rates(say, key, "wrong")
    return say(
        "indeterminate.rates",
        name=called(say, key),
        where=say.where(key),
        sensitivity=rate(say, key, "sensitivity", first=True),
        specificity=rate(say, key, "specificity", first=False),
        share=say.number(share.value, "percent"),
        counts="" if tables.is_weighted(say.study) else say.aside(f"{count}/{total}"),
        worst_sensitivity=worst_sensitivity,
        worst_specificity=worst_specificity,
        see=say.see("table.crosstab", "table.agreement"),
        further=say.see("table.indeterminate"),
    )


def _measures(say: Writer, key: Key) -> Iterator[str]:
    if _is_unclear(say, key):
        yield with_indeterminates(say, key)
    yield _rates(
        say, key, "indeterminate.predictive" if _is_unclear(say, key) else "yes_no.measures"
    )


def _results(say: Writer, *, brief: bool = False) -> Iterator[str]:
    study = say.study
    for setting in told_settings(study, brief=brief):
        keys, pairs = _told_tests(study, setting), tables.single_pairs(study, setting)
        yield from (sentence for key in keys for sentence in _measures(say, key))
        if keys and (not brief or say.holds("table.agreement")):
            yield _kappas(say, keys)
        yield from differences(say, pairs)
        if len(pairs) == 1 and not brief:
            first, second = (called(say, key) for key in pairs[0])
            value = say.estimate(paired.agreement(study, *pairs[0]))
            yield say("yes_no.between", first=first, second=second, value=value)


def _abstract(say: Writer) -> Iterator[str]:
    (setting,) = told_settings(say.study, brief=True)
    keys, pairs = _told_tests(say.study, setting), tables.single_pairs(say.study, setting)
    yield from (_rates(say, key, "yes_no.rates") for key in keys[:MOST_IN_FULL])
    if len(pairs) == 1 and not combinations_of(say.study):
        yield from differences(say, pairs, brief=True)


def _precision(say: Writer) -> Iterator[str]:
    (setting,) = told_settings(say.study, brief=True)
    if is_of_tests(say.study):
        yield from (_rates(say, key, "yes_no.rates") for key in _told_tests(say.study, setting)[:1])
        yield say("yes_no.answer.precision")


def _is_better(say: Writer) -> Iterator[str]:
    (setting,) = told_settings(say.study, brief=True)
    if is_of_tests(say.study) and (pairs := tables.leading_pairs(say.study, setting)):
        yield from differences(say, pairs)
        yield say("reviewers.equivalence")


def _kappas(say: Writer, keys: Sequence[Key]) -> str:
    values = (
        say(
            "yes_no.kappa_of",
            name=called(say, key),
            value=say.estimate(paired.agreement(say.study, key), first=key is keys[0]),
        )
        for key in keys
    )
    where, see = say.where(keys[0]), say.see("table.agreement")
    return say("yes_no.kappa", values=say.series(values), where=where, see=see)


def differences(say: Writer, pairs: Sequence[Pair], *, brief: bool = False) -> Iterator[str]:
    """Which test is the more sensitive and the more specific; of many pairs, how many differ."""
    study, alpha = say.study, 1 - say.sample.settings.level
    if len(pairs) > MOST_IN_FULL:
        p_values = [
            tables.compared(study, *pair, measure).p_value for pair in pairs for measure in RATES
        ]
        counts = {"count": len(p_values), "differing": sum(p_value < alpha for p_value in p_values)}
        where, see = say.where(pairs[0][0]), say.see("table.tests")
        tests = (key.name for pair in pairs for key in pair if key.name in yes_no_names(study))
        names = [say.nouns.called(name) for name in dict.fromkeys(tests)]
        yield say("yes_no.many", **counts, names=names, alpha=say.alpha, where=where, see=see)
        return
    for a, b in pairs:
        differing, alike = [], []
        for measure in RATES:
            comparison, title = (
                tables.compared(study, a, b, measure),
                say(f"yes_no.measure.{measure}"),
            )
            if comparison.p_value < alpha:
                entry = "yes_no.higher" if comparison.difference.value > 0 else "yes_no.lower"
                differing.append(
                    say(entry, measure=title, detail=_detail(say, a, b, measure, brief=brief))
                )
            elif not math.isnan(comparison.p_value):
                alike.append(
                    say(
                        "yes_no.item",
                        measure=title,
                        detail=_detail(say, a, b, measure, brief=brief),
                    )
                )
        about = {"first": called(say, a), "second": called(say, b), "where": say.where(a)}
        opening = _among(say, a, b)
        if differing:
            entry, items = "yes_no.mixed" if alike else "yes_no.differ", clauses(say, differing)
            text = say(entry, **about, items=items, alike=alike, see=say.see("table.tests"))
            yield spaced(opening, text)
        elif alike:
            text = say("yes_no.alike", **about, items=alike, see=say.see("table.tests"))
            yield spaced(opening, text)


def _among(say: Writer, a: Key, b: Key) -> str:
    """Rates that rest on fewer patients than each test's own say so."""
    if (say.sample.rows(a) == say.sample.rows(b)).all():
        return ""
    count = tables.compared(say.study, a, b, "accuracy").n
    return say(
        "yes_no.with_both", rows=say.nouns.rows(count), results=tables.both_results(say, (a, b))
    )


def _detail(say: Writer, a: Key, b: Key, measure: str, *, brief: bool) -> str:
    comparison = tables.compared(say.study, a, b, measure)
    first, second = (say.number(rate, "percent") for rate in paired.rates(say.study, a, b, measure))
    test = say.test("χ²", comparison.statistic, comparison.p_value)
    if comparison.method == "mcnemar-exact":
        test = say("yes_no.exact_test", p=say.p_value(comparison.p_value))
    if say.sample.settings.alternative != "two-sided":
        test = say("yes_no.one_sided", test=test)
    if brief:
        return say("yes_no.detail", first=first, second=second, test=test)
    limits = {
        end: tables.points(getattr(comparison.difference, end)) for end in ("value", "low", "high")
    }
    return say(
        "yes_no.with_difference", first=first, second=second, **limits, level=say.level, test=test
    )


TOPIC = Topic(
    section="tests",
    applies=lambda study: study.screening is None,
    tables=(
        TableKind("crosstab", tables.crosstab, _has_verdicts),
        TableKind("agreement", tables.agreement, _has_verdicts),
        TableKind("tests", tables.tests, _are_paired, brief=tables.leading_tests),
    ),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=partial(_results, brief=True),
    abstract=_abstract,
    answers={"precision": _precision, "difference": _is_better},
)
