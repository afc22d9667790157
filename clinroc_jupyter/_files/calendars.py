"""The numbers that SPSS and Stata store for dates and durations, by what each format defines."""

import re
from typing import Any

import numpy as np

from clinroc_jupyter._stats.results import Floats

_SECOND, _DAY = 1000, 86_400_000  # everything here is in milliseconds, from 1970
# What follows the letters says only how a value is shown.
_STATA = re.compile(r"%-?(?:t([cCdwmqhy])|d)")
_SPSS_DATE = re.compile(r"(?:[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[0-9.]*")
_SPSS_DURATION = re.compile(r"[DM]?TIME[0-9.]*")
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}
_WEEKS_IN_A_YEAR = 52  # Stata's last week takes the days that remain
# The months that began after a leap second, which %tC counts and a calendar does not.
_AFTER_LEAP_SECONDS = [
    *(f"{year}-01" for year in (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009)),
    *(f"{year}-07" for year in (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012)),
    *("2015-07", "2017-01"),
]


def is_time_format(display: str) -> bool:
    spss = _SPSS_DATE.fullmatch(display) or _SPSS_DURATION.fullmatch(display)
    return bool(spss or _STATA.match(display))


def times(stored: Floats, display: str) -> Any:
    """Dates, or durations. A week, month or year is its first day; what cannot exist is NaT."""
    # Far beyond any calendar, yet safe from overflow.
    numbers = np.clip(np.nan_to_num(stored), -1e15, 1e15)
    first, last = _instants(["0001-01-01", "9999-12-31T23:59:59.999"])
    if stata := _STATA.match(display):
        instants, dtype = _from_stata(numbers, stata[1] or "d"), "M8[ms]"
    elif _SPSS_DATE.fullmatch(display):
        instants, dtype = _instants("1582-10-14") + numbers * _SECOND, "M8[ms]"
    else:
        instants, dtype = numbers * _SECOND, "m8[ms]"
    possible = ~np.isnan(stored) & (first <= instants) & (instants <= last)
    converted = np.where(possible, instants, 0).round().astype(np.int64).astype(dtype)
    converted[~possible] = "NaT"
    return converted


def _from_stata(numbers: Floats, unit: str) -> Floats:
    origin = _instants("1960-01-01")
    match unit:
        case "c":
            return origin + numbers
        case "C":
            leaps = np.sort(_instants(_AFTER_LEAP_SECONDS))
            begun = leaps + _SECOND * np.arange(len(leaps)) - origin
            return origin + numbers - _SECOND * np.searchsorted(begun, numbers, "right")
        case "d":
            return origin + numbers * _DAY
        case "w":
            years, weeks = np.divmod(np.floor(numbers), _WEEKS_IN_A_YEAR)
            return _month_starts(12 * years) + 7 * weeks * _DAY
        case "y":
            return _month_starts(12 * (np.floor(numbers) - 1960))
    return _month_starts(np.floor(numbers) * _MONTHS_IN[unit])


def _month_starts(since_1960: Floats) -> Floats:
    return _instants(np.datetime64("1960-01") + since_1960.clip(-1e6, 1e6).astype("m8[M]"))


def _instants(dates: Any) -> Floats:
    return np.asarray(dates, "M8[ms]").astype(np.float64)
