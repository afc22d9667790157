"""How many patients there were, and of which kinds, for Results."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from clinroc_jupyter._report.notes import loss_title
from clinroc_jupyter._report.nouns import Noun
from clinroc_jupyter._report.titles import (
    label_title,
)
from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._stats.results import Bools
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._topics.patients.charts import median_follow_up


def any_lost(sample: Sample, reason: str) -> bool:
    return any(loss.reason == reason for loss in sample.flow.losses)


def included(say: Writer) -> str:
    everyone = all_rows(say.sample)
    values = {"size": size(say, everyone), "make_up": make_up(say, everyone)}
    return say("results.analysed", **values, see=say.see("plot.flow"))


def pooled_controls(say: Writer) -> str:
    """Their labels, if there are several."""
    labels = say.sample.outcome.classes[0]
    return (say.nouns.control_labels or say.either(labels)) if labels[1:] else ""


def individually(say: Writer) -> str:
    return say("privacy.excluded", rows=say.sample.flow.individual)


def _exclusions(say: Writer) -> str:
    """``age missing, 3; CRP missing, 2``, the commonest first."""
    losses = sorted(say.sample.flow.losses, key=lambda loss: -loss.rows)
    counted = [
        (loss_title(say.study, loss), loss.rows) for loss in losses if loss.reason != "individual"
    ]
    if len(counted) > MOST_NAMED:
        rest = sum(rows for _, rows in counted[MOST_NAMED - 1 :])
        counted[MOST_NAMED - 1 :] = [(say("results.other_reasons"), rest)]
    unit = _unit(say, say.nouns.records)
    each = [say("results.reason", reason=reason, rows=rows, unit=unit) for reason, rows in counted]
    each += [individually(say)] if say.sample.flow.individual else []
    return say("title.semicolon").join(each)


def all_rows(sample: Sample) -> Bools:
    return np.ones(len(sample.outcome.codes), bool)


def who_was_analysed(say: Writer) -> Iterator[str]:
    sample, flow = say.sample, say.sample.flow
    if flow.left_out == flow.individual > 0:
        see = say.see("table.flow", "plot.flow")
        yield say("privacy.all_excluded", total=flow.total, excluded=individually(say), see=see)
    elif flow.left_out:
        yield say(
            "results.excluded",
            total=say.nouns.records(flow.total),
            rows=flow.left_out,
            unit=_unit(say, say.nouns.records),
            reasons=_exclusions(say),
            see=say.see("table.flow", "plot.flow"),
        )
    yield included(say)
    if sample.train is None:
        yield from follow_up(say)
    if sample.design.weight is not None and not sample.design.frequency:
        yield say("results.unweighted")
    yield from _available(say)


def _available(say: Writer) -> Iterator[str]:
    """The scores that some of those analysed lack."""
    sample = say.sample
    total = sample.design.size(all_rows(sample))
    sizes = {name: sample.design.size(sample.scores[name].tested) for name in say.study.names}
    fewer = {name: count for name, count in sizes.items() if count < total}
    if len(fewer) > MOST_NAMED:
        extremes = {"low": min(sizes.values()), "high": max(sizes.values())}
        yield say("results.sizes_differ", **extremes, unit=_unit(say))
    elif fewer:
        each = (
            say("results.available_for", name=say.nouns.called(name), rows=say.nouns.rows(count))
            for name, count in fewer.items()
        )
        yield say("results.available", each=say.series(each))


def follow_up(say: Writer, cohorts: Sequence[int] = ()) -> Iterator[str]:
    """One sentence, for everyone or for these cohorts."""
    sample, groups = say.sample, say.sample.groups
    if sample.time is None:
        return
    rows = {Key("", group=code): groups.codes == code for code in cohorts} if groups else {}
    medians = [
        say("results.there", value=median, where=say.where(key))
        for key, members in (rows or {Key(""): all_rows(sample)}).items()
        if (median := median_follow_up(say, members))
    ]
    if medians:
        entry = "flow.follow_up_in_units" if sample.time_unit is None else "flow.follow_up_was"
        yield say(entry, medians=say.series(medians), time=say.column(sample.columns["time"]))


def _unit(say: Writer, noun: Noun | None = None) -> str:
    """The measure word after a bare number, which only Chinese has. It is one for all people."""
    noun = noun or say.nouns.rows
    counter = say("prose.people_counter") if noun == say.nouns.people else noun.counter
    return say("prose.counter", counter=counter)


def size(say: Writer, rows: Bools) -> str:
    """``590 participants``, or ``305 lesions from 160 patients``."""
    sampling, nouns = say.sample.design, say.nouns
    counted = nouns.rows(sampling.size(rows))
    if sampling.patient is None:
        return counted
    return say("results.rows_of_people", rows=counted, people=nouns.people(sampling.patients(rows)))


def make_up(say: Writer, rows: Bools, *, briefly: bool = False) -> str:
    """How these rows divide among the classes. ``briefly``, the event has been named already."""
    sample, endpoint = say.sample, say.sample.outcome
    sizes = class_sizes(sample, rows)

    def share(count: int) -> str:
        percent = say.number(count / sum(sizes) if sum(sizes) else math.nan, "percent")
        return say("results.share", count=count, percent=percent, unit=_unit(say))

    if len(sizes) > MOST_NAMED:
        extremes = {"low": min(sizes), "high": max(sizes), "unit": _unit(say)}
        return say("results.many_classes", count=len(sizes), **extremes)
    if endpoint.multiclass:
        titles = (label_title(say.study, endpoint.name, label) for label in endpoint.labels.labels)
        each = zip(titles, sizes, strict=True)
        return say.series(say("results.class", label=c, share=share(n)) for c, n in each)
    nouns = say.nouns
    if sample.time is None:
        return say(
            f"results.sides.{'death' if nouns.fatal else 'named' if nouns.known else 'unnamed'}",
            condition=nouns.known,
            cases=share(sizes[1]),
            controls=share(sizes[0]),
            labels=say.aside(pooled_controls(say)),
            case_count=sizes[1],
            control_count=sizes[0],
        )
    competing = int(sample.followup(rows).competing.sum())
    clauses = [
        say(
            "results.events", share=share(sizes[1]), event="" if briefly else say.aside(nouns.known)
        )
    ]
    if endpoint.competing:
        clauses.append(say("results.competing", share=share(competing)))
    if briefly:
        return say.series(clauses)
    censored = sizes[0] - competing
    return say.series([*clauses, say("results.censored", share=share(censored), count=censored)])


def class_sizes(sample: Sample, rows: Bools) -> list[int]:
    codes = sample.outcome.codes
    return [sample.design.size(rows & (codes == k)) for k in range(len(sample.outcome.classes))]
