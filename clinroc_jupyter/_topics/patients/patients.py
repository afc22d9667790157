"""Who was analysed: the definitions for Methods, and the counts for Results."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Draft, Row, frame
from clinroc_jupyter._report.notes import loss_title
from clinroc_jupyter._report.nouns import Noun
from clinroc_jupyter._report.titles import (
    class_title,
    column_heading,
    horizon_title,
    label_title,
    score_title,
)
from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._stats.results import Bools
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.patients.charts import flow_chart, given_title, median_follow_up
from clinroc_jupyter._topics.shared.leading import example, leader, measured, models
from clinroc_jupyter._topics.topic import PlotKind, TableKind, Topic
from clinroc_jupyter._view.view import View

_MOST_GRADES = 10
_MOST_STEPS_IN_PRINT = 40


def _flow(study: Study) -> Draft:
    words, flow = Words(study.language), study.sample.flow
    rows: list[Row] = []
    printed: list[Row] = []
    for step, loss, count in [
        ("given", None, flow.total),
        *(("left_out", loss, loss.rows) for loss in flow.losses),
        ("analysed", None, flow.analysed),
        *(("lacking", loss, loss.rows) for loss in flow.partial),
    ]:
        why = {key: getattr(loss, key, "") for key in ("reason", "column", "mark")}
        rows.append({"step": step, **why, "rows": count})
        reason = ""
        if loss is not None:
            lacking = step == "lacking"
            reason = score_title(study, loss.column) if lacking else loss_title(study, loss)
            step = "indeterminate" if loss.reason == "indeterminate" else step
        if len(printed) < _MOST_STEPS_IN_PRINT or step == "analysed":
            title = Cell(words(f"step.{step}", reason=reason), indent=loss is not None)
            if step == "given" and study.sample.long_rows is not None:
                title = Cell(given_title(Writer(study)))
            printed.append({"step": title, "rows": count})
    notes = [words("footnote.flow")] if flow.losses else []
    if len(printed) < len(rows):
        notes.append(words("footnote.first_rows", shown=len(printed), total=len(rows)))
    return Draft(frame(rows), {"step": "label", "rows": "count"}, notes, printed)


def _caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    yield say("caption.plot.flow", people=say.nouns.people())
    if say.sample.flow.left_out:
        yield say("footnote.flow")
    if say.sample.flow.individual:
        yield say("privacy.caption", excluded=_individually(say))
    if say.sample.design.weight is not None and not say.sample.design.frequency:
        yield say("caption.detail.unweighted")


def _subject(study: Study) -> Key:
    return replace(example(study), name=leader(study))


def _methods(say: Writer) -> Iterator[str]:
    if say.study.screening is not None:
        yield say("methods.screened", count=len(say.study.screening))
    yield from _sources(say)
    yield from _population(say)
    yield from _outcome(say)
    yield from _coding(say)
    yield from _values(say)
    yield from missing(say)
    yield from design(say)


def _sources(say: Writer) -> Iterator[str]:
    """The tables that were stacked, and any that was put into the others' unit."""
    prepared = say.sample.prepared
    if prepared is None or len(prepared.sources.parts) < 2:
        return
    parts = [
        say("source.part", label=_source(say, p.label), rows=p.length)
        for p in prepared.sources.parts
    ]
    yield say("source.stacked", count=len(parts), parts=parts)
    for column, label, way in prepared.conversions:
        way = way.replace("*", "×").replace("/", "÷")
        yield say("source.converted", name=say.column(column), label=_source(say, label), way=way)


def _source(say: Writer, label: str) -> str:
    """A stacked table inside a sentence."""
    assert say.sample.prepared is not None
    column, groups = say.sample.prepared.sources.column, say.sample.groups
    if groups and groups.name == column and say.sample.train is not None:
        known = list(map(str, groups.labels))
        if label in known and not say.sample.is_drawn(known.index(label)):
            return say.group(known.index(label))
        if label_title(say.study, column, label) == say("source.development"):
            return say("prose.named_cohort", label=say("source.development").lower())
    return say("list.quoted", text=label_title(say.study, column, label))


def _population(say: Writer, unsaid: Sequence[str] = ()) -> Iterator[str]:
    """Who was eligible, and the columns that were worked out from others."""
    prepared, definitions = say.sample.prepared, say.sample.definitions
    steps = () if prepared is None else prepared.exclusions
    if conditions := [step.condition for step in steps if step.listed_by is None]:
        yield say("methods.eligible", conditions=conditions, rows=say.nouns.rows())
    for column, changes in prepared.recodings if prepared else ():
        merged: dict[str, list[str]] = {}
        for old, new in changes.items():
            merged.setdefault(str(new), []).append(f"“{_aimed(say, old)}”")
        each = (say("methods.recoded_value", old=old, new=new) for new, old in merged.items())
        pairs = say.series(each)
        yield say("methods.recoded", name=say.column(column), changes=pairs)
    # A transformed marker, such as log(CRP), is its own definition.
    texts = [
        say("methods.defined", name=say.column(definition.name), formula=definition.formula)
        for definition in definitions
        if definition.name != str(definition.formula) and definition.name not in unsaid
    ]
    if texts:
        yield say(
            "methods.derived", definitions=say("title.semicolon").join(texts), count=len(texts)
        )
    if at_limit := [
        say.column(definition.name) for definition in definitions if definition.at_limit
    ]:
        yield say("methods.derived_at_limit", names=say.names(at_limit))


def _aimed(say: Writer, old: object) -> object:
    """A value, with its table if only that one's was recoded."""
    prepared = say.sample.prepared
    if prepared is None or not (aim := prepared.sources.aimed(old)):
        return old
    label = _source(say, prepared.sources.parts[aim[1]].label)
    return say("source.recoded", old=aim[0], label=label)


def _brief_methods(say: Writer) -> Iterator[str]:
    sample = say.sample
    # An end point that has a name needs its formula in the supplement alone.
    named = sample.time is not None and say.nouns.known
    yield from _population(say, (sample.outcome.name, sample.columns["time"]) if named else ())
    yield from _outcome(say)
    if say.study.lower and not sample.outcome.multiclass:
        yield _direction(say)
    if _limits(say):
        yield say("methods.beyond_limits")
    if sample.flow.has_gaps:
        yield say("methods.missing.keep")
    elif _lost(sample, "missing"):
        yield from islice(missing(say), 1)
    yield from design(say)


def _lost(sample: Sample, reason: str) -> bool:
    return any(loss.reason == reason for loss in sample.flow.losses)


def _analysed(say: Writer) -> str:
    everyone = _everyone(say.sample)
    values = {"size": size(say, everyone), "make_up": make_up(say, everyone)}
    return say("results.analysed", **values, see=say.see("plot.flow"))


def _pooled_controls(say: Writer) -> str:
    """Their labels, if there are several."""
    labels = say.sample.outcome.classes[0]
    return (say.nouns.control_labels or say.either(labels)) if labels[1:] else ""


def _outcome(say: Writer) -> Iterator[str]:
    sample, endpoint, nouns = say.sample, say.sample.outcome, say.nouns
    if endpoint.multiclass:
        names = [class_title(say.study, code) for code in sample.class_codes]
        yield say("methods.classes", count=len(names), names=say.quoted(names))
    elif sample.time is not None:
        yield say("methods.end_point", condition=nouns.condition)
        if endpoint.competing:
            yield say("methods.competing", labels=say.either(endpoint.competing))
    else:
        controls = say.aside(_pooled_controls(say))
        entry = "methods.fatal" if nouns.fatal else "methods.target"
        yield say(entry, condition=nouns.condition, controls=controls, rows=nouns.rows())


def _coding(say: Writer) -> Iterator[str]:
    """How the sheet recorded the outcome, and which way the scores point."""
    sample, endpoint = say.sample, say.sample.outcome
    if endpoint.multiclass:
        yield say("methods.class_direction")
        return
    controls, cases = map(say.either, endpoint.classes)
    if sample.time is None:
        yield say("methods.cases", outcome=say.outcome, cases=cases, controls=controls)
    else:
        yield from _event(say, cases)
    if measured(say.study):
        yield _direction(say)


def _event(say: Writer, event: str) -> Iterator[str]:
    sample, endpoint = say.sample, say.sample.outcome
    horizons = say.names((horizon_title(say.study, horizon) for horizon in sample.horizons), 12)
    time = column_heading(say.study, sample.columns["time"])
    yield say("methods.event", outcome=say.outcome, event=event, time=time, horizons=horizons)
    if endpoint.censored:
        yield say("methods.censored_labels", labels=say.either(endpoint.censored))
    yield say("methods.censoring")


def _direction(say: Writer) -> str:
    lower, count = say.study.lower, len(say.study.screening or say.study.names)
    kind = "higher" if not lower else "lower" if len(lower) == count else "mixed"
    return say(f"methods.direction.{kind}", names=say.called(lower, 12))


def _limits(say: Writer) -> dict[str, list[str]]:
    limits: dict[str, list[str]] = {}
    for finding in say.sample.findings:
        if finding.code == "detection_limit":
            limits.setdefault(str(finding.values["name"]), []).append(str(finding.values["limit"]))
    return limits


def _values(say: Writer) -> Iterator[str]:
    scores = [say.sample.scores[name] for name in say.study.names]
    graded = [
        say("methods.grades", name=say.nouns.called(score.name), grades=_grades(dict(score.texts)))
        for score in scores
        if score.graded and not score.yes_no
    ]
    if graded:
        yield say("methods.graded", names=say.names(graded))
    if not (limits := _limits(say)):
        return
    yield say("methods.beyond_limits")
    each = (
        say("methods.limit", name=say.column(name), limits=say.quoted(texts))
        for name, texts in limits.items()
    )
    yield say("methods.limits", names=say.names(each))
    if any(finding.code == "detection_limits_merged" for finding in say.sample.findings):
        yield say("methods.limits_merged")
    fitted = (score.predictions for score in scores if score.predictions)
    if any(
        str(coding.predictor.column) in limits
        for predictions in fitted
        for coding in predictions.codings
    ):
        yield say("methods.limits_in_models")


def _grades(texts: dict[float, str]) -> str:
    grades = [texts[rank] for rank in sorted(texts)]
    return " < ".join(grades if len(grades) <= _MOST_GRADES else [*grades[:2], "…", grades[-1]])


def missing(say: Writer) -> Iterator[str]:
    sample, flow = say.sample, say.sample.flow
    if sample.settings.missing == "keep" and (flow.has_gaps or models(say.study)):
        yield say("methods.missing.keep")
        if _lost(sample, "missing"):
            yield say("methods.missing.essential")
    elif _lost(sample, "missing"):
        yield say("methods.missing.drop")
    else:
        yield say("flow.none_missing" if _other_gaps(sample) else "methods.missing.none")
    for reason in ("other_label", "zero_weight"):
        if _lost(sample, reason):
            yield say(f"methods.missing.{reason}")


def _other_gaps(sample: Sample) -> bool:
    """Whether a described variable or a factor of subgroups has any."""
    described = (
        variable.kept[rows]
        for variable in sample.variables
        if variable.extra and variable.read
        for rows in variable.read.gaps.values()
    )
    return any(map(np.any, [*described, *(factor.levels.codes < 0 for factor in sample.factors)]))


def design(say: Writer) -> Iterator[str]:
    sampling, columns, nouns = say.sample.design, say.sample.columns, say.nouns
    if "weight" in columns:
        kind = "frequency" if sampling.frequency else "sampling"
        yield say(f"methods.{kind}_weights", column=say.column(columns["weight"]))
    if sampling.patient is not None:
        yield say(
            "methods.repeated_rows", people=nouns.people(), rows=nouns.rows(), row=nouns.rows.one
        )


def _individually(say: Writer) -> str:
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
    each += [_individually(say)] if say.sample.flow.individual else []
    return say("title.semicolon").join(each)


def _everyone(sample: Sample) -> Bools:
    return np.ones(len(sample.outcome.codes), bool)


def _results(say: Writer) -> Iterator[str]:
    sample, flow = say.sample, say.sample.flow
    if flow.left_out == flow.individual > 0:
        see = say.see("table.flow", "plot.flow")
        yield say("privacy.all_excluded", total=flow.total, excluded=_individually(say), see=see)
    elif flow.left_out:
        yield say(
            "results.excluded",
            total=say.nouns.records(flow.total),
            rows=flow.left_out,
            unit=_unit(say, say.nouns.records),
            reasons=_exclusions(say),
            see=say.see("table.flow", "plot.flow"),
        )
    yield _analysed(say)
    if sample.train is None:
        yield from follow_up(say)
    if sample.design.weight is not None and not sample.design.frequency:
        yield say("results.unweighted")
    yield from _available(say)


def _available(say: Writer) -> Iterator[str]:
    """The scores that some of those analysed lack."""
    sample = say.sample
    total = sample.design.size(_everyone(sample))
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
        for key, members in (rows or {Key(""): _everyone(sample)}).items()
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
            labels=say.aside(_pooled_controls(say)),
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


def _on_missing(say: Writer) -> Iterator[str]:
    flow = say.sample.flow
    yield from missing(say)
    if flow.left_out:
        share = say.number(flow.left_out / flow.total, "percent")
        values = {"rows": flow.left_out, "total": flow.total, "share": share}
        yield say("reviewers.left_out", **values, see=say.see("table.flow"))
    if flow.has_gaps or _lost(say.sample, "missing"):
        yield say("reviewers.missing_bias")


def _on_dependence(say: Writer) -> Iterator[str]:
    if say.sample.design.patient is not None:
        yield say("reviewers.dependence", size=size(say, _everyone(say.sample)))


TOPIC = Topic(
    section="patients",
    tables=(TableKind("flow", _flow),),
    plots=(PlotKind("flow", flow_chart, _caption, subject=_subject, beside="nothing", follows=()),),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_results,
    abstract=lambda say: [_analysed(say)],
    answers={"missing": _on_missing, "dependence": _on_dependence},
)
