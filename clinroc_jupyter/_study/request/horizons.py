"""The times at which a censored outcome is judged."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from clinroc_jupyter._data.times import in_unit, span
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._study.request.settings import is_number
from clinroc_jupyter._text.words import some
from clinroc_jupyter.errors import RocError

_MOST_HORIZONS = 50
_HEAP = 0.1  # censored on the horizon itself, as a share of those followed beyond it


def in_time_unit(given: Sequence[Any], unit: str | None, name: str) -> list[Any]:
    """The horizons, with those such as ``3 years`` in the unit of the time column."""
    return [in_unit(h, unit, name) if isinstance(h, str) and span(h) else h for h in given]


def checked_horizons(
    given: Sequence[Any], time: Floats, event: Bools, name: str
) -> tuple[float, ...]:
    """Rising horizons that each have an event before them and a patient followed beyond them."""
    if not 0 < len(given) <= _MOST_HORIZONS or not all(map(is_number, given)):
        raise RocError(
            "bad_horizons",
            option="horizons",
            given=some(given) or "[]",
            most=_MOST_HORIZONS,
            name=name,
        )
    horizons = tuple(sorted(set(map(float, given))))
    first, last = float(time[event].min(initial=math.inf)), float(time.max())
    about = {"name": name, "first": first, "last": last}
    if horizons[0] < first:
        raise RocError("horizon_too_early", option="horizons", horizon=horizons[0], **about)
    if horizons[-1] > last or (horizons[-1] == last and event[time == last].all()):
        raise RocError("horizon_too_late", option="horizons", horizon=horizons[-1], **about)
    if horizons[-1] == last:
        raise _at_the_end(time, event, name)
    return horizons


def followed_through(horizons: Sequence[float], time: Floats, censored: Bools) -> Floats:
    """A study of fixed length records its survivors on its last day. They are controls on that day.

    A few who are censored on a horizon by chance stay censored, as in R.
    """
    time = time.copy()
    for horizon in horizons:
        ended = censored & (time == horizon)
        if ended.sum() > max(1, _HEAP * np.count_nonzero(time > horizon)):
            time[ended] = math.nextafter(horizon, math.inf)
    return time


def _at_the_end(time: Floats, event: Bools, name: str) -> RocError:
    """An earlier horizon is the same analysis, unless it makes controls of the last events."""
    last = float(time.max())
    if event[time == last].any():
        return RocError(
            "events_at_last_horizon", option="horizons", name=name, horizon=last, later=last + 1
        )
    gap = last - float(time[time < last].max())
    step = min(0.1, 10.0 ** math.floor(math.log10(gap / 2)))
    return RocError(
        "horizon_at_end", option="horizons", name=name, horizon=last, earlier=last - step
    )
