"""The table of levels: each score in each control group, and at each stage."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from clinroc_jupyter._report import formats, titles
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, each, identity, limits
from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._stats.groups.summaries import summarise
from clinroc_jupyter._study.diagnosis import baseline
from clinroc_jupyter._study.diagnosis.levels import Breakdown, Level, breakdowns, calls
from clinroc_jupyter._study.precision import Precision
from clinroc_jupyter._study.prediction import headline
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._study.score import Score
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.levels.charts import markers
from clinroc_jupyter._topics.patients import tables as patients
from clinroc_jupyter._topics.patients.groups import column_label, column_title
from clinroc_jupyter._topics.shared import footnotes
from clinroc_jupyter.errors import RocError

_MOST_SIDE_BY_SIDE = 4  # markers
_QUARTILES = ("median", "q1", "q3")
_ACCURACY: Columns = {"right": "count", "rate": "percent", "auc": "decimal"}
_UNPRINTED: Columns = {
    **each("significant", *_QUARTILES),
    **each("count", "test_positive", "tp", "fp", "fn", "tn"),
    **each("percent", "sensitivity", "specificity"),
    "rho": "decimal",
    "trend_p": "p",
}
_TITLED = ("factor", "test_positive", "right", "rho", "trend_p", "summary")


def is_counted(study: Study) -> bool:
    """Whether a rate is the ratio of its counts, as a weighted one is not."""
    return study.sample.design.sampling_weight is None


def of_outcome(study: Study, found: Breakdown) -> bool:
    return found.factor.name == study.sample.outcome.name


def level_title(say: Writer, found: Breakdown, level: Level) -> str:
    if of_outcome(say.study, found):
        return column_title(say, level.labels)
    return patients.level_title(say, found.factor.name, level.labels[0])


def _numbers(study: Study, found: Breakdown, level: Level) -> Row:
    at, score, trend = (
        calls(study, found.key, level),
        study.sample.scores[found.key.name],
        found.trend,
    )
    row = identity(study, found.key) | {
        "factor": found.factor.name,
        "level": column_label(level.labels),
        "n": level.summary.n,
    }
    row |= {key: math.nan if score.yes_no else getattr(level.summary, key) for key in _QUARTILES}
    row |= {"test_positive": at.tp + at.fp, "tp": at.tp, "fp": at.fp, "fn": at.fn, "tn": at.tn}
    row |= limits("sensitivity", at.sensitivity) | limits("specificity", at.specificity)
    row |= limits("auc", level.auc)
    row["p_value"] = found.test.p_value if found.test else math.nan
    row["rho"], row["trend_p"] = (trend.rho.value, trend.p_value) if trend else (math.nan,) * 2
    return row


def _summary(say: Writer, found: Breakdown, level: Level) -> Cell:
    """A stage or a grade has no quartiles worth printing, nor has a level of one or two."""
    score = say.sample.scores[found.key.name]
    if score.name not in markers(say.study):
        return Cell("")
    precision = say.sample.remembered(
        ("precision", Key(score.name)), lambda: _precision(say.sample, score)
    )
    median, low, high = (
        score.texts.get(value) or precision.quantile(value)
        for value in (getattr(level.summary, key) for key in _QUARTILES)
    )
    return Cell(
        median, say("baseline.quartiles", low=low, high=high) if level.summary.n > 2 else ""
    )


def _precision(sample: Sample, score: Score) -> Precision:
    """By the spreads in Table 1's columns: that of a stage of three patients is mere chance."""
    place = baseline.by_outcome(sample).place
    columns = (place == code for code in np.unique(place))
    summaries = (summarise(score.values[rows], sample.design.take(rows)) for rows in columns)
    return Precision.of(np.unique(score.values[score.present]), (s.q3 - s.q1 for s in summaries))


def _accuracy(study: Study, found: Breakdown, level: Level) -> Row:
    """The sensitivity of a level that has cases, and else its specificity."""
    at = calls(study, found.key, level)
    of_cases = at.tp + at.fn > 0
    right, wrong, rate = (
        (at.tp, at.fn, at.sensitivity) if of_cases else (at.tn, at.fp, at.specificity)
    )
    counted = is_counted(study) and not math.isnan(right)
    row: Row = {"right": Cell(f"{right}/{right + wrong}" if counted else "")}
    row |= limits("rate", rate) | limits("auc", level.auc)
    return row | ({"auc": Cell("")} if study.sample.scores[found.key.name].yes_no else {})


def _trend(say: Writer, found: Breakdown) -> Cell:
    if found.trend is None or math.isnan(found.trend.p_value):
        return Cell("")
    rho = say("levels.rho", rho=say.number(found.trend.rho.value))
    return Cell(formats.p_value(found.trend.p_value), rho)


def _p_value(found: Breakdown) -> Cell:
    tested = found.test is not None and not math.isnan(found.test.p_value)
    return Cell(formats.p_value(found.test.p_value) if found.test and tested else "")


def _every(study: Study) -> list[Breakdown]:
    if not (every := breakdowns(study)):
        raise RocError("no_levels")
    return every


def whole(study: Study) -> Draft:
    """Table 1 has the levels and the test of the control groups, and the summary all the cases."""
    say, every = Writer(study), _every(study)
    printed: list[Row] = []
    blank: Row = dict.fromkeys(("n", "summary", *_ACCURACY, "p_value", "trend_p"), Cell(""))
    for found in every:
        staged = not of_outcome(study, found)
        heading = titles.column_heading(study, found.key.name)
        if any(not of_outcome(study, other) for other in every):
            factor = say.column(found.factor.name) if staged else say("levels.controls")
            heading = say("levels.heading", name=heading, factor=factor)
        tests = {"p_value": _p_value(found), "trend_p": _trend(say, found)} if staged else {}
        printed.append(
            blank | {"level": Cell(heading), "rate_low": math.nan, "auc_low": math.nan} | tests
        )
        for level in told_levels(study, found):
            row = {"level": Cell(level_title(say, found, level), indent=True), "n": level.summary.n}
            row["summary"] = _summary(say, found, level) if staged else Cell("")
            printed.append(blank | row | _accuracy(study, found, level))
    columns: Columns = {"level": "label", **each("count", "n", "summary"), **_ACCURACY}
    columns = {**columns, "p_value": "p", "trend_p": "count"}
    return Draft(
        patients.labelled(
            [_numbers(study, f, level) for f in every for level in f.levels], "level"
        ),
        columns,
        list(_footnotes(say, every, every)),
        printed,
        titles=_titles(say, every) | {"level": say("levels.column.score")},
        unprinted=_UNPRINTED,
        caption=_caption(say, every),
    )


def told_levels(study: Study, found: Breakdown) -> Sequence[Level]:
    """Of the outcome's, just the controls'."""
    cases = study.sample.outcome.classes[1]
    return [one for one in found.levels if not (of_outcome(study, found) and one.labels == cases)]


def is_side_by_side(study: Study) -> bool:
    """Whether the main text has a column for each marker. That needs them in the same rows."""
    every = breakdowns(study)
    staged = any(not of_outcome(study, found) for found in every)
    several = len({found.key for found in every}) > 1
    return staged and several and not study.sample.flow.partial


def brief(study: Study) -> Draft:
    """The markers' levels side by side, and the accuracy of the primary score alone."""
    say, every, draft = Writer(study), _every(study), whole(study)
    if not is_side_by_side(study):
        return draft
    lead, reported = every[0].key.name, {found.key.name for found in every}
    names = [name for name in markers(study) if name in reported][:_MOST_SIDE_BY_SIDE]
    heads = {f"marker {place}": name for place, name in enumerate(names)}
    blank: Row = dict.fromkeys(("n", *heads, *_ACCURACY), Cell(""))
    blank |= {"rate_low": math.nan, "auc_low": math.nan}
    printed: list[Row] = []
    leading = [found for found in every if found.key.name == lead]
    for found in leading:
        by_name = {other.key.name: other for other in every if other.factor is found.factor}
        beside = {key: by_name[name] for key, name in heads.items() if name in by_name}
        staged = not of_outcome(study, found)
        heading = say.column(found.factor.name) if staged else say("levels.controls")
        printed.append(blank | {"level": Cell(heading)})
        for level in told_levels(study, found):
            row = {"level": Cell(level_title(say, found, level), indent=True), "n": level.summary.n}
            place = found.levels.index(level)
            row |= {key: _summary(say, one, one.levels[place]) for key, one in beside.items()}
            printed.append(blank | row | _accuracy(study, found, level))
        tests = {
            "levels.p_value": {key: _p_value(one) for key, one in beside.items()},
            "levels.column.trend_p": {key: _trend(say, one) for key, one in beside.items()},
        }
        for entry, cells in tests.items() if staged else ():
            if any(map(str, cells.values())):
                printed.append(blank | cells | {"level": Cell(say(entry), indent=True)})
    shown = [found for found in every if found.key.name in (lead, *names)]
    return Draft(
        draft.numbers,
        {"level": "label", **each("count", "n", *heads), **_ACCURACY},
        [say("levels.footnote.medians") if heads else "", *_footnotes(say, shown, leading)],
        printed,
        titles=_titles(say, every)
        | {key: titles.column_heading(study, name) for key, name in heads.items()}
        | {"level": say("levels.column.group")},
        spans=dict.fromkeys(_ACCURACY, say.score(lead)),
        unprinted=_UNPRINTED,
        caption=draft.caption,
    )


def _sides(study: Study, every: Sequence[Breakdown]) -> set[str]:
    case = study.sample.outcome.codes == 1
    levels = (level for found in every for level in told_levels(study, found))
    return {"sensitivity" if case[level.rows].any() else "specificity" for level in levels}


def _titles(say: Writer, every: Sequence[Breakdown]) -> dict[str, str | Cell]:
    sides = _sides(say.study, every)
    rate = say("levels.column.rate") if len(sides) != 1 else say(f"column.{sides.pop()}")
    return {"rate": rate, **{key: say(f"levels.column.{key}") for key in _TITLED}}


def _caption(say: Writer, every: Sequence[Breakdown]) -> str:
    staged = [say.column(f.factor.name) for f in every if not of_outcome(say.study, f)]
    where, factors = say.where(every[0].key), say.names(dict.fromkeys(staged), MOST_NAMED)
    if not staged:
        return say("levels.caption.controls", where=where)
    entry = "both" if len(staged) < len(every) else "stages" if say.sample.time is None else "timed"
    return say(f"levels.caption.{entry}", factors=factors, where=where)


def _footnotes(
    say: Writer, shown: Sequence[Breakdown], rated: Sequence[Breakdown]
) -> Iterator[str]:
    study, sample = say.study, say.sample
    keys = list(dict.fromkeys(found.key for found in rated))
    if sample.time is None:
        sides = _sides(study, rated)
        yield from (say(f"levels.footnote.{side}") for side in sorted(sides))
        criteria = [
            say(
                "combination.part",
                name=say.score(key.name),
                criterion=titles.criterion_of(study, key),
            )
            for key in keys
            if not sample.scores[key.name].yes_no
        ]
        if criteria:
            yield say("levels.footnote.cutoffs", criteria=say("title.semicolon").join(criteria))
        yield from footnotes.on_cutoffs(study, keys)
        for key in filter(sample.is_apparent, keys):
            kind = (
                headline.leads_with(sample, key)
                if headline.replaces_apparent(sample, key)
                else None
            )
            yield say(f"levels.footnote.{kind or 'apparent'}", name=say.nouns.called(key.name))
    staged = [found for found in shown if not of_outcome(study, found)]
    tests = (found.test for found in staged)
    used = dict.fromkeys(t.method for t in tests if t is not None and not math.isnan(t.p_value))
    if names := [say(f"baseline.test_name.{m.removesuffix('-monte-carlo')}") for m in used]:
        yield say("levels.footnote.tests", tests=list(dict.fromkeys(names)))
    if any(str(_trend(say, found)) for found in staged):
        yield say("levels.footnote.trend")
    for found in (found for found in rated if not of_outcome(study, found)):
        lacking = sample.rows(found.key) & (found.factor.place < 0) & (sample.outcome.codes == 1)
        if lacking.any() and found.key == keys[0]:
            cases = say.nouns.cases(sample.design.size(lacking))
            yield say("levels.footnote.lacking", factor=say.column(found.factor.name), cases=cases)
    if not is_counted(study):
        yield say("levels.footnote.weighted")
