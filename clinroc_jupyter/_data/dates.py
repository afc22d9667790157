"""Dates as people type and save them, as seconds since 1970 by the clock on the wall."""

import datetime
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.cells import cells_of, is_no_number
from clinroc_jupyter._columns.doubts import Doubt
from clinroc_jupyter._columns.labels import plain_label
from clinroc_jupyter._columns.written import narrow
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._syntax.answers import Answer, confirmed, recode, unknown
from clinroc_jupyter._text.words import Finding, Phrase, some
from clinroc_jupyter.errors import RocError

DAY = 86_400
EPOCH = datetime.datetime(1970, 1, 1)
# Excel counts days from 1900. These are 1927 to 2099: a smaller number may be a number of days.
_SERIALS = (10_000, 73_050)
_SERIAL_OF_EPOCH = 25_569
_ENDS_OF_YEARS = ((1, 1), (12, 30), (12, 31), (9, 9))
_LAST_LIKELY = 128 * 365 * DAY
_DECADES = 20 * 365 * DAY
_FEWEST_TO_COMPARE = 8
_FEWEST_CONVERTED = 5  # so many days are all 12 or less once in 100 times
_MOST_STRAYS = 3
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number
    for number, month in enumerate(_MONTHS.split(), 1)
    for spelling in (month, month[:3], month[:4])
}
_YEAR, _PART = "(?P<year>(?:18|19|20|21)[0-9]{2})", "[0-9]{1,2}"
_NAMED = f"(?P<month>{'|'.join(sorted(_MONTH_NUMBERS, key=len, reverse=True))})"
_CLOCK = (
    r"(?:(?: {0,2}|T)(?P<hour>[0-9]{1,2})[:时](?P<minute>[0-9]{2})分?"
    r"(?::?(?P<second>[0-9]{2})(?:\.[0-9]{1,9})?秒?)?(?: ?(?P<half>[ap])m)?)?(?![0-9])"
)
_FORMS = [
    re.compile(form + r"(?![0-9])" + _CLOCK, re.I | re.A)
    for form in (
        rf"{_YEAR}(?P<by>[-/.])(?P<month>{_PART})(?P=by)(?P<day>{_PART})",
        rf"{_YEAR} ?年 ?(?P<month>{_PART}) ?月 ?(?P<day>{_PART})(?: ?[日号])?",
        rf"(?P<day>{_PART})(?P<either>[-/.])(?P<month>{_PART})(?P=either){_YEAR}",
        rf"(?P<day>{_PART})[- /]?{_NAMED}[- /,.]{{0,2}}{_YEAR}",
        rf"{_NAMED}\.? (?P<day>{_PART}),? {_YEAR}",
    )
]
_COMPACT = re.compile(
    rf"{_YEAR}(?P<month>[0-9]{{2}})(?P<day>[0-9]{{2}})"
    r"(?:(?P<hour>[0-9]{2})(?P<minute>[0-9]{2})(?P<second>[0-9]{2}))?"
)
_SHORT_YEAR = re.compile(rf"{_PART}([-/.])(?:{_PART}|{_NAMED})\1{_PART}(?: .*)?", re.I)


@dataclass(frozen=True)
class Moment:
    """Its value if the day is written before the month, and if after; NaN if impossible."""

    day_first: float
    month_first: float

    @property
    def readings(self) -> list[float]:
        return sorted({value for value in vars(self).values() if not math.isnan(value)})


_NO_DATE = Moment(math.nan, math.nan)


def typed_date(text: str, start: int = 0) -> re.Match[str] | None:
    """What has the form of a date at this place. It may still be impossible, as 30 February is."""
    return next(filter(None, (form.match(text, start) for form in _FORMS)), None)


def moment(match: re.Match[str]) -> Moment:
    parts = match.groupdict("")
    day, month = int(parts["day"]), _MONTH_NUMBERS.get(parts["month"].lower())
    month = month or int(parts["month"])
    hour, minute, second = (int(parts[part] or 0) for part in ("hour", "minute", "second"))
    if half := parts.get("half", "").lower():
        hour = hour % 12 + (12 if half == "p" else 0)

    def seconds(month: int, day: int) -> float:
        try:
            return _seconds(datetime.datetime(int(parts["year"]), month, day, hour, minute, second))
        except ValueError:
            return math.nan

    value = seconds(month, day)
    return Moment(value, seconds(day, month) if "either" in parts else value)


def compact_date(text: str) -> float | None:
    """The date in ``20200105``."""
    match = _COMPACT.fullmatch(text)
    return next(iter(moment(match).readings), None) if match else None


def date_text(seconds: float) -> str:
    return _when(seconds).isoformat(" ").removesuffix(" 00:00:00")


def _when(seconds: float) -> datetime.datetime:
    return EPOCH + datetime.timedelta(seconds=seconds)


def _seconds(when: datetime.datetime) -> float:
    return (when.replace(tzinfo=None) - EPOCH).total_seconds()


def cell_date(cell: object) -> Moment | None:
    """The date in a cell that has the form of one."""
    if isinstance(cell, np.datetime64):
        cell = pd.Timestamp(cell)
    if isinstance(cell, datetime.date):
        clock = cell.time() if isinstance(cell, datetime.datetime) else datetime.time()
        value = _seconds(datetime.datetime.combine(cell, clock))
        return Moment(value, value)
    text = narrow(str(plain_label(cell)))
    if (compact := compact_date(text)) is not None:
        return Moment(compact, compact)
    match = typed_date(text)
    if match and match.end() == len(text):
        return moment(match)
    # Nothing says which part of 20/1/5 is the year.
    return _NO_DATE if _SHORT_YEAR.fullmatch(text) else None


def _serial(cell: object) -> Moment | None:
    text = narrow(str(cell))
    if not re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", text):
        return None
    if not _SERIALS[0] <= float(text) <= _SERIALS[1]:
        return None
    value = float(round((float(text) - _SERIAL_OF_EPOCH) * DAY))
    return Moment(value, value)


def holds_dates(column: pd.Series, name: str, *, serials: bool = False) -> bool:
    """Whether most of its distinct cells are dates; with ``serials``, as Excel numbers them."""
    if column.dtype.kind in "Mmb":
        return bool(column.dtype.kind == "M")
    if column.dtype.kind in "iuf" and not (column >= _SERIALS[0]).any():
        return False
    cells = [cell for cell in cells_of(column, name).distinct[:1000] if not is_no_number(cell)]
    dated = [cell for cell in cells if cell_date(cell)]
    if serials or any(isinstance(cell, datetime.date) for cell in dated):
        dated += filter(_serial, cells)
    return 2 * len(dated) > len(cells)


def dates(column: pd.Series, name: str, rows: Bools) -> tuple[Floats, list[Finding], list[Doubt]]:
    """The dates in these rows. The whole column shows whether the day or the month comes first."""
    if column.dtype.kind == "M":
        local = pd.DatetimeIndex(column[rows]).tz_localize(None).as_unit("s")
        seconds = np.array((local - EPOCH).total_seconds(), dtype=np.float64)
        return seconds, [], _placeholders(seconds, column[rows], name)
    cells = cells_of(column, name)
    read = [cell_date(cell) or _serial(cell) or _NO_DATE for cell in cells.distinct]
    day_first = np.array([moment.day_first for moment in [*read, _NO_DATE]])
    month_first = np.array([moment.month_first for moment in [*read, _NO_DATE]])
    used = [code for code in np.unique(cells.codes[rows]).tolist() if code >= 0]
    present = [code for code in used if not is_no_number(cells.distinct[code])]
    if strays := [code for code in present if not read[code].readings]:
        words = [plain_label(cells.distinct[code]) for code in strays]
        answers = [unknown(name, words)] if len(words) <= _MOST_STRAYS else []
        raise RocError("not_dates", name=name, cells=cells.quote(strays), answers=answers)
    findings = []
    if any(_serial(cells.distinct[code]) for code in present):
        findings.append(Finding("excel_dates", {"name": name}))
    by_day = np.flatnonzero(np.isnan(month_first) & ~np.isnan(day_first)).tolist()
    by_month = np.flatnonzero(np.isnan(day_first) & ~np.isnan(month_first)).tolist()
    if by_day and by_month:
        examples = {"day_first": cells.quote(by_day[:1]), "month_first": cells.quote(by_month[:1])}
        raise RocError("mixed_date_orders", name=name, **examples)
    if either := [code for code in present if len(read[code].readings) > 1]:
        if not by_day and not by_month:
            answers = [_typed_as(name, "day first"), _typed_as(name, "month first")]
            raise RocError("ambiguous_dates", name=name, cells=cells.quote(either), answers=answers)
        code = "dates_day_first" if by_day else "dates_month_first"
        findings.append(Finding(code, {"name": name}))
    seconds = (month_first if by_month else day_first)[cells.codes[rows]]
    doubts = _placeholders(seconds, column[rows], name)
    if swapped := _converted(cells.distinct):
        order = "month first" if by_month else "day first"
        answers = [_typed_as(name, order), confirmed(name, "dates")]
        misread = np.flatnonzero(np.isin(cells.codes[rows], swapped))
        about = {"order": Phrase(f"answer.{order.replace(' ', '_')}_order")}
        doubts.append(Doubt("dates_half_converted", name, misread, answers, about))
    return seconds, findings, doubts


def _typed_as(name: str, order: str) -> Answer:
    return recode(name, {"dates": order}, order.replace(" ", "_"))


def _has_no_order(cell: object) -> bool:
    """Whether a cell is text such as 04/05/2016, which does not say which part is the day."""
    typed = typed_date(narrow(cell)) if isinstance(cell, str) else None
    return typed is not None and "either" in typed.groupdict()


def _converted(cells: Sequence[object]) -> list[int]:
    """The cells in which a spreadsheet seems to have swapped the day and the month.

    Given 04/05/2016 and 25/04/2016, an American Excel makes 5 April of the first and leaves the
    second as text. So every date that it converted has a day of 12 or less, and no text has.
    """
    typed, real = [], {}
    for code, cell in enumerate(cells):
        moment = cell_date(cell) or _serial(cell) or _NO_DATE
        if _has_no_order(cell):
            typed.append(moment)
        elif moment.readings and not _is_placeholder(when := _when(moment.day_first)):
            real[code] = when
    if not any(math.isnan(moment.day_first + moment.month_first) for moment in typed):
        return []
    by_chance = len(real) < _FEWEST_CONVERTED and any(len(m.readings) > 1 for m in typed)
    if by_chance or any(when.day > 12 for when in real.values()):
        return []
    return [code for code, when in real.items() if when.day != when.month]


def in_order(cells: Sequence[object], *, day_first: bool) -> list[object]:
    """Distinct cells as the dates that were typed in this order; what is no date stays."""
    swapped, meant = set(_converted(cells)), list(cells)
    for code, cell in enumerate(cells):
        moment = cell_date(cell) or _serial(cell) or _NO_DATE
        seconds = moment.day_first if day_first else moment.month_first
        if not math.isnan(seconds):
            when = _when(seconds)
            meant[code] = when.replace(month=when.day, day=when.month) if code in swapped else when
    return meant


def _is_placeholder(when: datetime.datetime) -> bool:
    """The first and the last days that programs know, which they write for "no date"."""
    return not 1900 < when.year < 2099 and (when.month, when.day) in _ENDS_OF_YEARS


def _placeholders(seconds: Floats, cells: pd.Series, name: str) -> list[Doubt]:
    """Dates that stand for none, or that lie decades from all the others."""
    distinct = np.unique(seconds[~np.isnan(seconds)])
    if not len(distinct):
        return []
    odd = (distinct < _seconds(datetime.datetime(1901, 1, 1))) | (distinct > _LAST_LIKELY)
    odd[odd] = [_is_placeholder(_when(value)) for value in distinct[odd]]
    if len(usual := distinct[~odd]) >= _FEWEST_TO_COMPARE:
        first, third = np.percentile(usual, [25, 75])
        margin = max(3 * (third - first), _DECADES)
        odd |= (distinct < first - margin) | (distinct > third + margin)
    if not odd.any():
        return []
    rows = np.flatnonzero(np.isin(seconds, distinct[odd]))
    written = {
        str(plain_label(cell)) if _serial(cell) or _has_no_order(cell) else date_text(value): None
        for cell, value in zip(cells.iloc[rows], seconds[rows], strict=True)
    }
    answers = [unknown(name, list(written)), confirmed(name, "dates")]
    return [Doubt("date_or_placeholder", name, rows, answers, {"dates": some(written, 3)})]
