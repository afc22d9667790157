"""The table of patients, by outcome or by group."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pandas as pd

from clinroc_jupyter._report import formats, titles
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, each
from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._stats.groups.baseline import DescribedNumbers
from clinroc_jupyter._stats.groups.summaries import Summary
from clinroc_jupyter._study.diagnosis import baseline
from clinroc_jupyter._study.diagnosis.baseline import SUMMARIES, Description, Division
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import some
from clinroc_jupyter.errors import RocError

SYMBOLS = {
    "welch-t": "t",
    "welch-anova": "F",
    "mann-whitney": "Z",
    "kruskal-wallis": "H",
    "pearson": "χ²",
}
_UNPRINTED: Columns = {
    **each("count", "n", "count"),
    **each("significant", *SUMMARIES),
    "percent": "statistic",
}


def by_outcome(study: Study) -> Draft:
    return _draft(study, baseline.by_outcome(study.sample))


def by_group(study: Study) -> Draft:
    if study.sample.groups is None:
        raise RocError("cohorts_need_groups")
    return _draft(study, baseline.by_group(study.sample))


def form(description: Description) -> str:
    return (
        description.statistics.shown_as
        if isinstance(description.statistics, DescribedNumbers)
        else "count"
    )


def forms(say: Writer, described: Sequence[Description]) -> list[str]:
    used = set(map(form, described))
    return [
        say(f"baseline.form.{summary}")
        for summary in ("mean", "median", "count")
        if summary in used
    ]


def tests_used(described: Sequence[Description]) -> list[str]:
    tests = (description.statistics.test for description in described)
    used = {test.method for test in tests if test and not math.isnan(test.p_value)}
    return [method for method in (*SYMBOLS, "fisher", "fisher-monte-carlo") if method in used]


def role(say: Writer, labels: tuple[Any, ...]) -> str | None:
    """What to call a column of two classes, or of follow-up, whose labels are bare codes."""
    outcome = say.sample.outcome
    printed = [titles.label_title(say.study, outcome.name, label) for label in labels]
    if outcome.multiclass or isinstance(labels[0], str) or printed != list(map(str, labels)):
        return None
    return _side(say, labels)


def _side(say: Writer, labels: tuple[Any, ...]) -> str:
    outcome = say.sample.outcome
    if say.sample.time is None:
        return "cases" if labels == outcome.classes[1] else "controls"
    if labels == outcome.classes[1]:
        return "event"
    return "competing" if labels == outcome.competing else "censored"


def group_names(say: Writer, division: Division) -> list[str]:
    """The columns inside a sentence: ``the sepsis group``, ``the controls``."""
    if division.kind == "cohorts":
        return [say.group(code) for code in say.sample.group_codes]
    if say.sample.outcome.multiclass:
        return [say("baseline.group", label=title) for title in column_titles(say, division)]
    named = {
        side: say(f"baseline.patients.{side}") for side in map(partial(_side, say), division.labels)
    }
    if "cases" in named and say.nouns.fatal:
        named = {side: say(f"baseline.by_survival.{side}") for side in named}
    elif "cases" in named and say.nouns.known:
        named["cases"] = say("baseline.group", label=say.nouns.known)
    return [named[_side(say, labels)] for labels in division.labels]


def column_titles(say: Writer, division: Division) -> list[str]:
    study = say.study
    if division.kind == "cohorts":
        return [titles.group_title(study, code) for code in say.sample.group_codes]
    headings = []
    for labels in division.labels:
        printed = [titles.label_title(study, division.name, label) for label in labels]
        title = " / ".join(say.words.format_field(label, "") for label in some(printed, MOST_NAMED))
        side = role(say, labels)
        headings.append(title if side is None else say(f"baseline.heading.{side}", label=title))
    return headings


def number_text(description: Description, value: float) -> str:
    """A result beyond a detection limit is that limit's text."""
    if value in description.limits:
        return description.limits[value]
    if (precision := description.precision) is None or not math.isfinite(value):
        return formats.decimal(value)
    return precision.mean(value) if form(description) == "mean" else precision.quantile(value)


def _draft(study: Study, division: Division) -> Draft:
    say, described = Writer(study), list(baseline.descriptions(study, division))
    if not described:
        raise RocError("nothing_to_describe")
    rows = [row for description in described for row in _rows(description, division)]
    numbers = pd.DataFrame(rows)
    for key in ("level", "column"):  # beside a None, pandas would turn the label 1 into 1.0
        numbers[key] = pd.Series([row[key] for row in rows], dtype=object)
    sizes = baseline.sizes(study.sample, division)
    in_blocks = any(description.by_row for description in described)
    heads = {
        f"column {place}": Cell(title, "" if in_blocks else say("baseline.size", n=sizes[place]))
        for place, title in enumerate(column_titles(say, division))
    }
    columns: Columns = {"variable": "label", **each("count", *heads)}
    if numbers["missing"].any():
        columns = {**columns, "missing": "count"}
    if tests_used(described):
        columns = {**columns, "statistic": "statistic", "p_value": "p"}
    spanned = "" if study.sample.split is not None and division.kind == "cohorts" else division.name
    return Draft(
        numbers,
        {**columns, "smd": "statistic"},
        list(_footnotes(say, division, described)),
        list(_in_blocks(say, division, described, list(heads))),
        titles=heads,
        spans=dict.fromkeys(heads, spanned and say.sample.naming.name(spanned)),
        unprinted=_UNPRINTED,
        caption=_caption(say, division),
    )


def _in_blocks(
    say: Writer, division: Division, described: Sequence[Description], keys: Sequence[str]
) -> Iterator[Row]:
    """What describes a patient, then what describes a lesion, each under its own count."""
    design, places = say.sample.design, range(len(keys))
    blocks = [(say.nouns.people, design.patients, False), (say.nouns.rows, design.size, True)]
    for noun, count, by_row in blocks:
        if any(description.by_row for description in described):
            title = say("readers.block", noun=noun().capitalize(), counter=noun.counter)
            sizes = {keys[place]: count(division.place == place) for place in places}
            yield _blank(keys) | sizes | {"variable": Cell(title)}
        for description in described:
            if description.by_row == by_row:
                yield from _printed(say, description, keys)


def _blank(keys: Sequence[str]) -> Row:
    return dict.fromkeys([*keys, "missing", "statistic", "p_value", "smd"], Cell(""))


def _caption(say: Writer, division: Division) -> str:
    if division.kind == "baseline":
        if len(division.labels) != 2:
            return say("caption.table.baseline", people=say.nouns.people())
        return say("baseline.of_two", groups=group_names(say, division))
    if say.sample.train is not None:
        return say("baseline.by_cohort", people=say.nouns.people())
    return say("baseline.by_group", column=say.column(division.name), people=say.nouns.people())


def _rows(description: Description, division: Division) -> Iterator[Row]:
    statistics, test = description.statistics, description.statistics.test
    tested = {
        "shown_as": form(description),
        "test": test.method if test else "none",
        "statistic": test.statistic if test else math.nan,
        "p_value": test.p_value if test else math.nan,
        "smd": statistics.smd,
    }
    for level, label in enumerate(description.levels or (None,)):
        for place, labels in enumerate(division.labels):
            column = " / ".join(map(str, labels)) if labels[1:] else labels[0]
            if isinstance(statistics, DescribedNumbers):
                summary, count, percent = statistics.groups[place], math.nan, math.nan
            else:
                summary = Summary(
                    int(statistics.counts[place].sum()), int(statistics.missing[place])
                )
                count, percent = (
                    statistics.counts[place, level],
                    100 * statistics.shares[place, level],
                )
            row = {"variable": description.variable.name, "level": label, "column": column}
            row |= {key: getattr(summary, key) for key in ("n", "missing", *SUMMARIES)}
            yield row | {"count": count, "percent": percent} | tested


def _printed(say: Writer, description: Description, keys: Sequence[str]) -> Iterator[Row]:
    statistics, test, variable = (
        description.statistics,
        description.statistics.test,
        description.variable,
    )
    blank = _blank(keys)
    first = blank | {
        "variable": Cell(titles.column_heading(say.study, variable.name)),
        "missing": Cell(
            " / ".join(map(str, description.missing)) if any(description.missing) else "0"
        ),
        "statistic": math.nan,
        "p_value": test.p_value if test else math.nan,
        "smd": statistics.smd,
    }
    if test and not math.isnan(test.p_value):
        text = say("baseline.fisher")
        if test.method in SYMBOLS:
            value = formats.decimal(test.statistic, 2)
            text = say("baseline.statistic", symbol=SYMBOLS[test.method], value=value)
        first["statistic"] = Cell(text)
    if isinstance(statistics, DescribedNumbers):
        yield first | {
            k: _summary(say, description, g) for k, g in zip(keys, statistics.groups, strict=True)
        }
        return
    yield first
    for level, label in enumerate(description.levels):
        row = {"variable": Cell(titles.label_title(say.study, variable.column, label), indent=True)}
        for place, key in enumerate(keys):
            percent = say(
                "baseline.share", percent=formats.percent(statistics.shares[place, level])
            )
            counted = str(Cell(str(statistics.counts[place, level]), percent))
            row[key] = Cell(counted if statistics.counts[place].any() else formats.UNDEFINED)
        yield blank | row


def _summary(say: Writer, description: Description, summary: Summary) -> Cell:
    if not summary.n:
        return Cell(formats.UNDEFINED)
    mean, sd, median, q1, q3 = (
        number_text(description, getattr(summary, key)) for key in SUMMARIES
    )
    if form(description) == "mean":
        return Cell(say("baseline.mean", mean=mean, sd=sd))
    return Cell(median, say("baseline.quartiles", low=q1, high=q3))


def _footnotes(say: Writer, division: Division, described: Sequence[Description]) -> Iterator[str]:
    sample, design = say.sample, say.sample.design
    yield say("baseline.footnote.forms", forms=forms(say, described))
    if tests := [say(f"baseline.test.{method}") for method in tests_used(described)]:
        yield say("baseline.footnote.tests", tests=say("title.semicolon").join(tests))
    if not all(math.isnan(description.statistics.smd) for description in described):
        yield say("baseline.footnote.mean_smd" if division.labels[2:] else "baseline.footnote.smd")
    if any(any(description.missing) for description in described):
        yield say("baseline.footnote.missing")
    if names := [
        say.column(description.variable.name) for description in described if description.limits
    ]:
        yield say("baseline.footnote.limits", names=names)
    if design.weight is not None and not design.frequency:
        yield say("baseline.footnote.weighted")
    if design.patient is not None:
        names = [
            say.column(description.variable.name) for description in described if description.by_row
        ]
        if len(names) < len(described):
            yield say("baseline.footnote.per_patient")
        if names:
            yield say("readers.footnote.by_row", names=names, row=say.nouns.rows.one)
        if sum(baseline.sizes(sample, division)) > design.patients(division.place >= 0):
            yield say("baseline.footnote.in_two")
    if division.kind == "baseline" and sample.time is not None:
        yield say("baseline.footnote.censored")
    if division.kind == "baseline" and sample.train is not None:
        yield say("baseline.footnote.all_cohorts")
