"""Where stacked tables disagree about a column: one lacks it, or has other labels or units."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns import conversions
from clinroc_jupyter._columns.cells import cells_of
from clinroc_jupyter._columns.doubts import Doubt
from clinroc_jupyter._columns.labels import identifiers, label_key, labels
from clinroc_jupyter._columns.names import fold, nearest
from clinroc_jupyter._columns.spellings import counterparts, truth_of
from clinroc_jupyter._columns.units import same_unit
from clinroc_jupyter._columns.values import numbers
from clinroc_jupyter._data.dates import holds_dates
from clinroc_jupyter._data.naming import Naming
from clinroc_jupyter._data.sources import COLUMN, OWN_NUMBERING, VALUES, Sources
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._syntax.answers import Answer, confirmed, recode
from clinroc_jupyter._text.words import Phrase, quoted, some
from clinroc_jupyter.errors import RocError

_MOST_LABELS = 30
_MOST_CODES = 6
_MOST_OFFERED = 3


@dataclass(frozen=True, eq=False)
class Differences:
    """``origin`` has the part of each row of ``frame``. A part is judged by those before it."""

    sources: Sources
    frame: pd.DataFrame
    origin: Ints

    def of(self, key: Hashable, classes: Ints | None = None) -> Iterator[Doubt]:
        """Units are judged only given the outcome's ``classes``, so that like meets like."""
        earlier: list[int] = []
        for position in np.unique(self.origin).tolist():
            if self._lacks(position, str(key)):
                yield self._lacking(key, position)
                continue
            doubt = self._labels(key, position, earlier) if earlier else None
            if earlier and not doubt and classes is not None:
                doubt = self._unit(key, position, earlier[0], classes)
            if doubt:
                yield doubt
            elif self.frame[key].iloc[self._rows(position)].notna().any():
                earlier.append(position)

    def shared_identifiers(self, key: Hashable) -> Iterator[Doubt]:
        """Two centres may each have a patient 17."""
        name = str(key)
        codes = identifiers(self.frame[key], name).codes
        parts = pd.Series(self.origin).groupby(codes).transform("nunique").to_numpy()
        if len(rows := np.flatnonzero((parts > 1) & (codes >= 0))):
            apart = recode(name, dict([OWN_NUMBERING]), "different_people")
            answers = apart, confirmed(name, "one_patient")
            yield Doubt("identifiers_in_sources", name, rows, answers)

    def _rows(self, *positions: int) -> Ints:
        return np.flatnonzero(np.isin(self.origin, positions))

    def _lacks(self, position: int, name: str) -> bool:
        absent = name in self.sources.parts[position].lacking
        return absent and (position, name) not in self.sources.borrowed

    def _lacking(self, key: Hashable, position: int) -> Doubt:
        name, part = str(key), self.sources.parts[position]
        holders = [other for other in self.sources.parts if name not in other.lacking]
        lent = {new for (at, _), new in self.sources.borrowed.items() if at == position}
        spare = [
            other
            for other in self.frame.columns
            if str(other) in holders[0].lacking
            and str(other) not in (*part.lacking, *lent)
            and _is_measured(self.frame[other]) == _is_measured(self.frame[key])
        ]
        guess = nearest(name, spare)
        likely = [guess] if guess is not None else spare if len(spare) <= _MOST_OFFERED else []
        answers = [
            Answer(
                "recode",
                {name: {f"{COLUMN} in {part.label}": str(other)}},
                Phrase("answer.called", other=str(other)),
            )
            for other in likely
        ]
        answers.append(confirmed(name, "not_recorded"))
        rows, about = self._rows(position), {"source": part.label}
        return Doubt("source_lacks_column", name, rows, answers, about, gaps=True)

    def _present(self, key: Hashable, *positions: int) -> list[Any]:
        """The labels in these parts; none if they are too many to be categories."""
        cells = self.frame[key].iloc[self._rows(*positions)]
        if len(cells_of(cells, str(key)).distinct) > _MOST_LABELS:
            return []
        read = labels(cells, str(key))
        return [] if read.may_identify() else list(read.labels)

    def _labels(self, key: Hashable, position: int, earlier: list[int]) -> Doubt | None:
        own, usual = self._present(key, position), self._present(key, *earlier)
        new, gone = _without(own, usual), _without(usual, own)
        if not new or not gone:
            return None
        name, label = str(key), self.sources.parts[position].label
        worded = [[isinstance(each, str) for each in side] for side in (own, usual)]
        coded = any(all(a) and not any(b) for a, b in (worded, worded[::-1]))
        ways: list[dict[Any, Any]] = []
        if not any(worded[0] + worded[1]):
            shifted = _shifted(own, usual) if len(self._rows(position)) > 3 * len(own) else []
            ways = [{f"{old} in {label}": to for old, to in way.items()} for way in shifted]
        elif pairs := counterparts(new, gone):
            ways = [pairs]
        elif coded and max(len(own), len(usual)) <= 2:
            ways = _two_ways(own, usual)
        if not ways and not (coded and max(len(own), len(usual)) <= _MOST_CODES):
            return None
        answers = [recode(name, way, "same_labels") for way in ways]
        if not coded:  # numbers among words would not be read as categories
            answers.append(confirmed(name, "other_labels"))
        about = {
            "source": label,
            "labels": some(quoted(own if len(ways) != 1 else new)),
            "usual": some(quoted(usual if len(ways) != 1 else gone)),
            "other": self.sources.parts[earlier[0]].label,
            "example": str(recode(name, {new[0]: gone[0]}, "same_labels")),
        }
        code = "labels_in_sources" if ways else "codes_in_sources"
        return Doubt(code, name, self._rows(position), answers, about, gaps=True)

    def _amounts(self, key: Hashable, position: int) -> tuple[Floats, str]:
        """A part's numbers and the unit that it states; no numbers if it has something else."""
        name, cells = str(key), self.frame[key].iloc[self._rows(position)]
        try:
            if isinstance(cells.dtype, pd.CategoricalDtype) or holds_dates(cells, name):
                return np.empty(0), ""
            read = numbers(cells, name)
        except RocError:
            return np.empty(0), ""
        values = read.values.copy()
        for doubt in read.doubts:  # a code for "not known" is in no unit
            values[doubt.rows] = np.nan
        heading = self.sources.borrowed.get((position, name), name)
        stated = self.sources.parts[position].units.get(heading) or Naming().unit(heading)
        return values, stated or read.unit

    def _unit(self, key: Hashable, position: int, first: int, classes: Ints) -> Doubt | None:
        name = str(key)
        (own, unit), (usual, usual_unit) = (self._amounts(key, at) for at in (position, first))
        if {(position, name), (first, name)} & self.sources.converted:
            return None
        stated = bool(unit and usual_unit and not same_unit(unit, usual_unit))
        enough = conversions.measured(own) and conversions.measured(usual)
        if not enough and not (stated and len(own) and len(usual)):
            return None
        mine, theirs = classes[self._rows(position)], classes[self._rows(first)]
        alike = [(own[mine == code], usual[theirs == code]) for code in np.unique(mine)]
        alike = [pair for pair in alike if all(map(conversions.measured, pair))]
        pair = max(alike, key=lambda pair: min(map(len, pair)), default=(own, usual))
        comparable = bool(alike) or set(mine) == set(theirs)
        if not stated and not conversions.in_another_unit(*pair, comparable=comparable):
            return None
        label = self.sources.parts[position].label
        answers = [
            Answer("recode", {name: {f"{VALUES} in {label}": way}}, Phrase("answer.unit", way=way))
            for way in (conversions.conversions(pair[0], pair[1], name) if enough else [])
        ]
        answers.append(confirmed(name, "same_unit"))
        about = {
            "source": label,
            "other": self.sources.parts[first].label,
            "median": f"{np.nanmedian(own):.4g} {unit}".strip(),
            "usual": f"{np.nanmedian(usual):.4g} {usual_unit}".strip(),
        }
        return Doubt("unit_in_sources", name, self._rows(position), answers, about)


def _is_measured(column: pd.Series) -> bool:
    cells = column.dropna()
    return bool(pd.to_numeric(cells, errors="coerce").nunique() > _MOST_CODES)


def _without(own: list[Any], others: list[Any]) -> list[Any]:
    keys = set(map(label_key, others))
    return [label for label in own if label_key(label) not in keys]


def _shifted(own: list[Any], usual: list[Any]) -> list[dict[Any, Any]]:
    """One table counts its codes from 0, and the other from 1."""
    count = len(own)
    from_zero, from_one = list(range(count)), list(range(1, count + 1))
    if not 2 <= count <= _MOST_CODES or sorted([own, usual]) != [from_zero, from_one]:
        return []
    orders = [usual, usual[::-1]] if count == 2 else [usual]
    return [dict(zip(own, map(int, order), strict=True)) for order in orders]


def _two_ways(own: list[Any], usual: list[Any]) -> list[dict[Any, Any]]:
    """Codes beside words. Only 1 for yes and 0 for no goes without saying."""
    truths = {truth_of(label): label for label in usual}
    if None not in truths and all(truth_of(label) in truths for label in own):
        return [{label: truths[truth_of(label)] for label in own}]
    if len(own) > len(usual):
        return []
    orders = {fold(order[0]): order for order in (usual, usual[::-1])}
    return [dict(zip(own, order, strict=False)) for order in orders.values()]
