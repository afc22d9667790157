"""A reader study in subgroups of its cases or of its readers."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from clinroc_jupyter._report import formats, titles
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, each, frame, limits
from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._stats.fourfold import measures
from clinroc_jupyter._stats.results import Comparison, Estimate
from clinroc_jupyter._study.accuracy import reader_subgroups
from clinroc_jupyter._study.accuracy.reader_subgroups import MEASURES, Level
from clinroc_jupyter._study.accuracy.readers import reference
from clinroc_jupyter._study.curves.readers import ReaderCurve
from clinroc_jupyter._study.sample import Key, ReaderFactor
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.readers.tables import CELLS, RATES, on_criteria
from clinroc_jupyter._topics.readers.wording import mode
from clinroc_jupyter._topics.topic import TableKind, Topic

_COLUMNS: Columns = {
    "level": "label",
    **each("count", "n", "readers"),
    "auc": "decimal",
    **each("percent", *RATES),
    "difference": "decimal",
}
_TESTED = (*MEASURES, "difference")


def _at_cutoff(study: Study, name: str, level: Level) -> Row:
    curve, threshold = level.curve, study.thresholds(Key(name))[0]
    table = curve.fourfold(curve.step(threshold))
    if isinstance(curve, ReaderCurve):
        rates = curve.measures(threshold, "wilson", None)
    else:
        rates = measures(table, study.sample.settings.level, "wilson", None)
    row: Row = dict(zip(CELLS, map(float, table.cells), strict=True))
    return row | limits(RATES[0], rates[RATES[0]]) | limits(RATES[1], rates[RATES[1]])


def _rows(study: Study, factor: ReaderFactor, name: str) -> list[Row]:
    levels, rated = reader_subgroups.levels(study, factor, name), study.sample.scores[name].readers
    tests: Row = {
        f"p_{measure}": reader_subgroups.p_between(study, factor, [v.each[measure] for v in levels])
        for measure in MEASURES
    }
    versus = reference(study, name) if rated else None
    gains: dict[Any, Comparison] = {}
    tests |= {"versus": versus, "p_difference": math.nan}
    if versus is not None:
        gains, tests["p_difference"] = reader_subgroups.gains(study, factor, name, versus)
    return [
        {"name": name, "factor": factor.name, "level": level.label, "n": level.curve.n}
        | {"readers": level.readers if rated else math.nan}
        | limits("auc", level.curve.auc)
        | _at_cutoff(study, name, level)
        | limits(
            "difference",
            gains[level.label].difference if level.label in gains else Estimate(math.nan),
        )
        | tests
        for level in levels
    ]


def _blocks(study: Study) -> Iterator[tuple[ReaderFactor, list[Row]]]:
    for factor in study.sample.reader_factors:
        for name in study.names:
            if rows := _rows(study, factor, name):
                yield factor, rows


def _level(say: Writer, factor: ReaderFactor, label: Any) -> str:
    if isinstance(label, bool | np.bool_):
        return say(f"readers.subgroups.{'yes' if label else 'no'}", column=say.column(factor.name))
    return titles.label_title(say.study, factor.name, label)


def _table(study: Study) -> Draft:
    say, blocks, printed = Writer(study), list(_blocks(study)), []
    factors = study.sample.reader_factors
    blank: Row = dict.fromkeys([*_COLUMNS, *(f"{key}_low" for key in _TESTED)], Cell(""))
    for factor, rows in blocks:
        title = say.score(rows[0]["name"])
        if factors[1:]:
            title = say("format.labelled", name=say.column(factor.name), value=title)
        printed.append(blank | {"level": Cell(title)})
        for row in rows:
            absent = {key: Cell("") for key in ("readers", "difference") if math.isnan(row[key])}
            label = Cell(_level(say, factor, row["level"]), indent=True)
            printed.append(row | absent | {"level": label})
        p_values = {key: p for key in _TESTED if not math.isnan(p := rows[0][f"p_{key}"])}
        if p_values:
            tested = {key: Cell(formats.p_value(p)) for key, p in p_values.items()}
            printed.append(blank | tested | {"level": Cell(say("column.p_value"), indent=True)})
    numbers = frame(row for _, rows in blocks for row in rows)
    versus = numbers["versus"].dropna().unique().tolist()
    notes = [say("readers.footnote.subgroups", rows=say.nouns.rows()), *_on_tests(say)]
    notes += [say("readers.footnote.gain", versus=say.scores(versus))] if versus else []
    notes += [on_criteria(say, study.names), say("readers.footnote.abbreviations")]
    of_readers = any(factor.cases is None for factor in factors)
    return Draft(
        numbers,
        {key: style for key, style in _COLUMNS.items() if of_readers or key != "readers"},
        notes,
        printed,
        titles={
            "level": say("readers.subgroups.level"),
            "factor": say("readers.subgroups.factor"),
            **{
                f"p_{key}": say("readers.subgroups.p", measure=say(f"column.{key}"))
                for key in _TESTED
            },
        },
        unprinted={**each("count", *CELLS), **each("p", *(f"p_{key}" for key in _TESTED))},
        caption=say("readers.caption.subgroups", columns=_columns(say)),
    )


def _columns(say: Writer) -> str:
    return say.names(say.column(factor.name) for factor in say.sample.reader_factors)


def _on_tests(say: Writer) -> Iterator[str]:
    if any(factor.levels[2:] for factor in say.sample.reader_factors):
        yield say("readers.methods.bonferroni")


def _methods(say: Writer) -> Iterator[str]:
    nested = any(factor.cases is None for factor in say.sample.reader_factors)
    yield say(f"readers.methods.{'reader_' if nested else ''}subgroups", columns=_columns(say))
    yield from _on_tests(say)


def _results(say: Writer) -> Iterator[str]:
    """Each AUC and its gain; a sensitivity or specificity only where the subgroups differ."""
    alpha = 1 - say.sample.settings.level
    for factor, rows in _blocks(say.study):
        name, first = rows[0]["name"], rows[0]
        for key in _TESTED if len(rows) <= MOST_NAMED else ():
            known, p_value = [row for row in rows if not math.isnan(row[key])], first[f"p_{key}"]
            if not known or (key in RATES and not p_value < alpha):
                continue
            values = (
                say(
                    f"readers.subgroups.{'of_readers' if factor.cases is None else 'of_cases'}",
                    value=say.number(row[key], "percent" if key in RATES else "decimal"),
                    level=_level(say, factor, row["level"]),
                )
                for row in known
            )
            gain, p = key == "difference", "" if math.isnan(p_value) else say.p_value(p_value)
            entry = "gain" if gain else "mean" if say.sample.scores[name].readers else "alone"
            yield say(
                f"readers.subgroups.{entry}",
                measure=say(f"readers.measure.{'auc' if gain else key}"),
                mode=mode(say, name),
                versus=mode(say, first["versus"]) if gain else "",
                values=say.series(values),
                p=say.aside(say("readers.subgroups.interaction", p=p) if gain and p else p),
                see=say.see("table.groups"),
            )


TOPIC = Topic(
    section="subgroups",
    applies=lambda study: bool(study.sample.reader_factors),
    tables=(TableKind("groups", _table),),
    methods=_methods,
    results=_results,
    brief_methods=_methods,
    brief_results=_results,
    prepare=lambda study: [partial(_table, study)],
)
