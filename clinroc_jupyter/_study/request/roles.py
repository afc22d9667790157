"""The columns that describe the rows rather than score them: group, patient, weight and time."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clinroc_jupyter._columns.labels import Labels, identifiers, labels
from clinroc_jupyter._columns.source import quote
from clinroc_jupyter._columns.values import Numbers, numbers
from clinroc_jupyter._data.times import in_unit, span
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._study.request.inputs import Inputs
from clinroc_jupyter._study.request.request import Request
from clinroc_jupyter._study.request.settings import is_number
from clinroc_jupyter._text.words import Finding, Phrase, some
from clinroc_jupyter.errors import RocError

_MOST_GROUPS = 1000
_MOST_PATIENTS = 2**31  # counted by frequency weights; their squares must fit 64 bits

_MOST_HORIZONS = 50
_HEAP = 0.1  # censored on the horizon itself, as a share of those followed beyond it


@dataclass(frozen=True, eq=False)
class Roles:
    """``names`` has the name of each role's column."""

    by: Labels | None
    id: Labels | None
    weight: Numbers | None
    time: Numbers | None
    frequency: bool
    names: Mapping[str, str]
    cells: Mapping[str, Any]

    @staticmethod
    def read(inputs: Inputs, request: Request) -> "Roles":
        frequency = request.frequency
        columns = {
            role: inputs.column(getattr(request, role), role)
            for role in ("by", "id", "weight", "time")
            if request.has(role)
        }
        return Roles(
            _groups(*columns["by"]) if "by" in columns else None,
            identifiers(*columns["id"]) if "id" in columns else None,
            _amounts(*columns["weight"], "weight") if "weight" in columns else None,
            _amounts(*columns["time"], "time") if "time" in columns else None,
            frequency,
            {role: name for role, (_, name) in columns.items()},
            {role: cells for role, (cells, _) in columns.items()},
        )

    def columns(self) -> list[tuple[str, Numbers | Labels]]:
        return [(name, getattr(self, role)) for role, name in self.names.items()]

    def check(self) -> None:
        """After the questions, since a negative time may come from a code or a misread date."""
        for role in ("weight", "time"):
            amounts: Numbers | None = getattr(self, role)
            if amounts is not None and len(rows := np.flatnonzero(amounts.values < 0)):
                about = _about(role, self.names[role])
                raise RocError("amount_negative", **about, where=quote(self.cells[role], rows))
        if self.weight is not None and self.frequency:
            _check_counts(self.weight.values, self.cells["weight"], self.names["weight"])

    def gaps(self) -> Iterator[tuple[str, str, Mapping[str, Ints]]]:
        for role, name in self.names.items():
            yield "missing", name, getattr(self, role).gaps
        if self.weight is not None:
            yield "zero_weight", self.names["weight"], {"": np.flatnonzero(self.weight.values == 0)}

    def findings(self, kept: Bools) -> Iterator[Finding]:
        for role in self.names:
            yield from getattr(self, role).findings_in(kept)

    def design(self, kept: Bools) -> Design:
        weight = None if self.weight is None else self.weight.values
        patient = None
        if self.id is not None and kept.any():
            # Numbered in sorted order, patients fall in the folds that scikit-learn would give.
            patient = np.unique(np.array(self.id.labels), return_inverse=True)[1][self.id.codes]
        return Design(weight, self.frequency, patient).take(kept)

    def groups(self, kept: Bools) -> Labels | None:
        """The groups that still have rows."""
        if self.by is None:
            return None
        present, codes = np.unique(self.by.codes[kept], return_inverse=True)
        return replace(self.by, codes=codes, labels=tuple(self.by.labels[c] for c in present))


def _groups(column: Any, name: str) -> Labels:
    groups = labels(column, name)
    if len(groups.labels) > _MOST_GROUPS:
        raise RocError(
            "too_many_groups", option="by", name=name, count=len(groups.labels), most=_MOST_GROUPS
        )
    return groups


def _about(role: str, name: str) -> dict[str, object]:
    return {"option": role, "role": Phrase(f"subject.{role}"), "name": name}


def _amounts(column: Any, name: str, role: str) -> Numbers:
    about = _about(role, name)
    try:
        reading = numbers(column, name)
    except RocError as error:
        if error.code != "not_a_number":
            raise
        # That error may offer an order of grades, which cannot make an amount.
        answers = [answer for answer in error._offered if answer.option == "unknown"]
        where = error.values["cells"]
        raise RocError("amount_not_plain", **about, where=where, answers=answers) from None
    values = reading.values
    if len(rows := np.flatnonzero(np.isin(values, list(reading.texts)))):
        raise RocError("amount_not_plain", **about, where=quote(column, rows))
    return reading


def _check_counts(values: Floats, column: Any, name: str) -> None:
    if len(rows := np.flatnonzero(np.nan_to_num(values) % 1 > 0)):
        raise RocError("count_not_whole", option="weight", name=name, where=quote(column, rows))
    if np.nansum(values) > _MOST_PATIENTS:
        raise RocError(
            "too_many_counted",
            option="weight",
            name=name,
            count=float(np.nansum(values)),
            most=_MOST_PATIENTS,
        )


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
