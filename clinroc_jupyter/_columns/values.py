"""A marker or a predictor: a column's cells as numbers, with all that was not a plain number."""

import datetime
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.cells import Cells, cells_of, is_missing, is_no_number
from clinroc_jupyter._columns.doubts import Doubt, codes_for_missing, none_or_missing
from clinroc_jupyter._columns.grades import MOST_GRADES, ranks
from clinroc_jupyter._columns.hints import cure
from clinroc_jupyter._columns.labels import Labels, label_key, labels
from clinroc_jupyter._columns.limits import place_limits
from clinroc_jupyter._columns.precision import doubles, restored
from clinroc_jupyter._columns.source import (
    counted,
    empty_cells,
    facts_of,
    quote,
    recounted,
    source_of,
)
from clinroc_jupyter._columns.units import reported, shared_unit
from clinroc_jupyter._columns.written import Written, decimal_marks, narrow, written
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._text.words import Finding
from clinroc_jupyter.errors import RocError

_STARTS_AS_NUMBER = re.compile(r"[<>≤≥=]{0,2} ?[+-]?\.?[0-9]")
_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, pd.Period)


@dataclass(frozen=True)
class Numbers:
    """``values`` is a copy, NaN where missing; ``gaps`` has those rows by the mark as written.

    ``texts`` gives the text behind each value that is only a stand-in: a grade, or ``<0.01``.
    ``percent_unit`` is what 1% is among the values, if the cells were percentages: 1 for the
    text 55%, and 0.01 where Excel showed 0.55 so. ``unit`` is one that the cells stated.
    """

    values: Floats
    gaps: Mapping[str, Ints] = field(default_factory=dict)
    texts: Mapping[float, str] = field(default_factory=dict)
    graded: bool = False
    findings: tuple[Finding, ...] = ()
    percent_unit: float | None = None
    unit: str = ""
    doubts: Sequence[Doubt] = ()

    def findings_in(self, kept: Bools) -> tuple[Finding, ...]:
        """The findings that concern the kept rows, with the counts of those rows."""
        return recounted(self.findings, kept)


def numbers(column: pd.Series, name: str, order: Sequence[Any] | None = None) -> Numbers:
    """A column as numbers. Grades, from ``order`` or an ordered Categorical, count from 0."""
    if order is None and column.dtype.kind in "biuf":
        return _plain(column, name)
    if order is None and getattr(column.dtype, "ordered", False):
        order = [grade for grade in column.dtype.categories if not is_missing(grade)]
    cells = cells_of(column, name)
    if order is not None:
        return _graded(cells, name, order)
    return _from_cells(cells, _read(cells, name), name)


def predictor(column: pd.Series, name: str, order: Sequence[Any] | None = None) -> Numbers | Labels:
    """A model's predictor: numbers if it is numeric or graded, categories if plainly text."""
    if order is not None or column.dtype.kind in "biuf" or getattr(column.dtype, "ordered", False):
        return numbers(column, name, order)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return labels(column, name)
    cells = cells_of(column, name)
    read = _read(cells, name)
    return labels(column, name) if _plainly_text(cells, read) else _from_cells(cells, read, name)


def screened(column: pd.Series, name: str, order: Sequence[Any] | None = None) -> Numbers | None:
    """A column as a marker in a screen; None if it holds dates, categories or other text."""
    if order is None and column.dtype.kind not in "biuf" and not hasattr(column.dtype, "ordered"):
        cells = cells_of(column, name)
        counts = cells.counts()
        amounts = cells.where(lambda cell: bool(written(cell) or _truth(cell) or reported(cell)))
        times = cells.where(lambda cell: isinstance(cell, _TIMES))
        words = cells.where(lambda cell: not is_no_number(cell))
        if (words and not amounts) or counts[times].sum() > counts[amounts].sum():
            return None
    reading = None if column.dtype.kind in "mM" else predictor(column, name, order)
    return reading if isinstance(reading, Numbers) else None


def _plain(column: pd.Series, name: str) -> Numbers:
    values = doubles(column)
    if not len(values):
        return Numbers(values)
    low, high = values.min(), values.max()
    gaps = {}
    if math.isnan(low):
        gaps = empty_cells(column, np.flatnonzero(np.isnan(values)))
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if math.isinf(low) or math.isinf(high):
        where = quote(column, np.flatnonzero(np.isinf(values)))
        raise RocError("infinite_values", name=name, cells=where)
    facts, findings = facts_of(column), []
    percent_unit = facts.percent_unit if facts.still_span(low, high) else None
    if percent_unit and facts.unsigned:
        findings.append(Finding("percent_sign_missing", {"name": name, "count": facts.unsigned}))
    return Numbers(
        values,
        gaps,
        findings=tuple(findings),
        percent_unit=percent_unit,
        unit=facts.unit,
        doubts=codes_for_missing(values, name),
    )


def _graded(cells: Cells, name: str, order: Sequence[Any]) -> Numbers:
    cell_ranks, texts = ranks(cells, name, order)
    values = np.array([*(rank if rank >= 0 else math.nan for rank in cell_ranks), math.nan])
    gaps = cells.gaps([code for code, rank in enumerate(cell_ranks) if rank < 0])
    return Numbers(values[cells.codes], gaps, {float(r): t for r, t in enumerate(texts)}, True)


def _read(cells: Cells, name: str) -> list[Written | None]:
    """The number in each distinct cell that has one."""
    if times := cells.where(lambda cell: isinstance(cell, _TIMES)):
        raise RocError("dates_as_numbers", name=name, cells=cells.quote(times))
    return [written(cell) or _truth(cell) for cell in cells.distinct]


def _truth(cell: object) -> Written | None:
    key = label_key(cell)
    return Written(float(key), float(key)) if isinstance(key, bool) else None


def _plainly_text(cells: Cells, read: list[Written | None]) -> bool:
    """Whether words outweigh numbers, both in rows and in distinct values."""
    numeric = [code for code, number in enumerate(read) if number]
    words = [c for c, cell in enumerate(cells.distinct) if not read[c] and not is_no_number(cell)]
    # Dates as text and amounts with units ("12 mg/L") would make a category of every patient.
    amounts = sum(bool(_STARTS_AS_NUMBER.match(narrow(str(cells.distinct[c])))) for c in words)
    if not words or amounts > MOST_GRADES:
        return False
    counts = cells.counts()
    reports = [one for code in words if (one := reported(cells.distinct[code]))]
    # A few doses (2.5 mg) or lines of therapy (1L), each shared by many patients, are categories.
    varied = 2 * len(words) > counts[words].sum() and any(one.measured for one in reports)
    if len(reports) == len(words) and (varied or any(one.flag.strip("LH") for one in reports)):
        return False
    if all(number.sign for number in read if number):
        return True  # bands, such as <60, 60-70 and >70
    return len(words) >= len(numeric) and counts[words].sum() > counts[numeric].sum()


def _from_cells(cells: Cells, read: list[Written | None], name: str) -> Numbers:
    unread = (code for code, number in enumerate(read) if not number)
    reports = {code: one for code in unread if (one := reported(cells.distinct[code]))}
    read = [reports[code].number if code in reports else number for code, number in enumerate(read)]
    others = [code for code, number in enumerate(read) if not number]
    if unreadable := [code for code in others if not is_no_number(cells.distinct[code])]:
        where = cells.quote(unreadable)
        raise RocError("not_a_number", name=name, cells=where, cure=cure(cells, read, name))
    unit, findings = shared_unit(cells, reports, read, name) if reports else ("", [])
    values = restored(settle(cells, read, name, source_of(cells.column).decimal))
    if np.isinf(values).any():
        where = cells.quote(np.flatnonzero(np.isinf(values)).tolist())
        raise RocError("infinite_values", name=name, cells=where)
    signs = [number.sign if number else "" for number in read]
    measured = np.append(np.where([not sign for sign in signs], values, np.nan), np.nan)
    low, high = np.fmin.reduce(measured), np.fmax.reduce(measured)
    doubts = codes_for_missing(measured[cells.codes], name) + none_or_missing(cells, read, name)
    percents = any(number and number.percent for number in read)
    if percents and (bare := lacking_percent(read)):
        findings.append(counted("percent_sign_missing", cells.rows(bare), name=name))
    facts = facts_of(cells.column)
    formatted = facts.percent_unit if facts.still_span(low, high) else None
    values, texts, limits = place_limits(cells, values, signs, name)
    return Numbers(
        np.append(values, np.nan)[cells.codes],
        cells.gaps(others),
        texts,
        findings=(*limits, *findings),
        percent_unit=1.0 if percents else formatted,
        unit=unit or facts.unit,
        doubts=doubts,
    )


def settle(cells: Cells, read: list[Written | None], name: str, decimal: str) -> Floats:
    """The value of each distinct cell, under the one decimal mark that fits the whole column.

    Where both fit (1,234 and 1.234), ``decimal``, the mark of the file's other columns, decides.
    Failing that, a point is a decimal point and a comma is an error.
    """
    marks = decimal_marks(read)
    if len(marks) > 1:
        point, comma = ([c for c, n in enumerate(read) if n and n.decimal == m] for m in ".,")
        few, many = sorted([point, comma], key=len)
        odd, usual = cells.quote(few), cells.quote(many[:1])
        raise RocError("mixed_decimal_marks", name=name, cells=odd, example=usual)
    decimal = marks.pop() if marks else decimal
    if decimal not in (".", ","):
        doubts = {c: n for c, n in enumerate(read) if n and n.two_ways}
        if doubts and (decimal or any(abs(n.point) > abs(n.comma) for n in doubts.values())):
            first = next(iter(doubts.values()))
            raise RocError(
                "ambiguous_number",
                name=name,
                cells=cells.quote(list(doubts)),
                point=first.point,
                comma=first.comma,
            )
    values = np.array([(n.comma if decimal == "," else n.point) if n else np.nan for n in read])
    _check_percents(cells, read, values, name)
    return values


def lacking_percent(read: list[Written | None]) -> list[int]:
    """The numbers with no percent sign, but for 0, which needs none."""
    return [
        code for code, n in enumerate(read) if n and not n.percent and 0 not in (n.point, n.comma)
    ]


def _check_percents(cells: Cells, read: list[Written | None], values: Floats, name: str) -> None:
    """12% is 12. Beside it, 15 is 15%, but 0.15 may be either 15% or 0.15%.

    Where Excel showed 0.12 as 12%, a 15 beside it is 1500% to Excel, and so in doubt too.
    """
    percents = [code for code, number in enumerate(read) if number and number.percent]
    if not percents:
        return
    bare = lacking_percent(read)
    fractions = [code for code in bare if abs(values[code]) <= 1]
    doubtful = fractions if 2 * len(fractions) > len(bare) else []
    if facts_of(cells.column).percent_formats:
        doubtful = bare
    if doubtful:
        odd, usual = cells.quote(doubtful), cells.quote(percents[:1])
        raise RocError("mixed_percentages", name=name, cells=odd, example=usual)
