"""An order of rows, columns and categories that follows from the data alone.

Whatever is drawn at random is drawn in this order, so that sorting a sheet, renaming a column or a
label, or changing a unit changes no result. Numbers count by their ranks. Rows, columns and
categories then describe each other in turn, by hashes (Weisfeiler and Leman's colour refinement).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clinroc_jupyter._stats.results import Bools, Floats, Ints

Keys: TypeAlias = NDArray[np.uint64]

_ROUNDS = 2
_SAME = 1e-12  # relative; a change of unit may join values that differ by rounding error


@dataclass(frozen=True, eq=False)
class Canonical:
    """Of the rows of ``values``, whose ``categorical`` columns hold codes.

    ``y`` has the codes of the outcome, and ``measured`` any other numbers of a row, such as its
    time or weight. A row with ``copies`` counts as so many rows. What the data cannot tell apart
    is interchangeable, and stays as it came.
    """

    values: Floats
    categorical: Sequence[bool]
    y: Ints
    measured: Sequence[Any] = ()
    patient: Ints | None = None
    copies: Floats | None = None

    @cached_property
    def _refined(self) -> tuple[Ints, Keys]:
        """Each cell's place in its column, and each column's key. The outcome comes last."""
        places = ranks(np.column_stack([self.values, self.y]))
        # Either of two values may be the higher by a choice of codes.
        labelled = np.flatnonzero(np.append(self.categorical, True) | (places.max(axis=0) == 2))
        cells = places.astype(np.uint64)
        cells[:, labelled] = places[:, labelled] > 0
        columns = (np.arange(places.shape[1]) == self.values.shape[1]).astype(np.uint64)
        rows, times = self._measures, _times(self.copies, len(self.y))
        for _ in range(_ROUNDS + 1):
            rows = _mixed(rows + _mixed(_mixed(columns) + cells).sum(axis=1))
            if self.patient is not None:
                rows = _mixed(rows + _mixed(_totals(self.patient, rows * times))[self.patient])
            for column in labelled:
                cells[:, column] = _totals(places[:, column], rows * times)[places[:, column]]
            columns = _mixed(columns + times @ _mixed(rows[:, None] + _mixed(cells)))
        for column in labelled:
            codes = places[:, column]
            sizes = np.bincount(codes, self.copies)
            commonest = np.lexsort([_totals(codes, rows * times)[1:], -sizes[1:]])
            places[:, column] = np.append(0, 1 + np.argsort(commonest))[codes]
        return places, columns

    @cached_property
    def _measures(self) -> Keys:
        keys = np.zeros(len(self.y), np.uint64)
        for measure in self.measured:
            if measure is not None:
                keys = _mixed(keys + ranks(np.asarray(measure, float)[:, None])[:, 0].astype("u8"))
        return keys

    @cached_property
    def columns(self) -> Ints:
        """The columns of ``values``, in order."""
        return np.argsort(self._refined[1][:-1], kind="stable")

    def levels(self, column: int) -> Floats:
        """The values of a category, or of a column with only two: the commonest first."""
        places, first = np.unique(self._refined[0][:, column], return_index=True)
        return self.values[first[places > 0], column]

    @cached_property
    def classes(self) -> Ints:
        """The outcome's codes, the commonest class being 0."""
        return self._refined[0][:, -1] - 1

    @cached_property
    def keys(self) -> Keys:
        """Equal for rows that are alike in everything."""
        places = self._refined[0][:, np.append(self.columns, -1)].astype(np.uint64)
        columns = _mixed(np.arange(places.shape[1], dtype=np.uint64))
        return _mixed(self._measures + _mixed(columns + places).sum(axis=1))

    @cached_property
    def rows(self) -> Ints:
        return _in_order([self.keys], self.patient, self.copies)


@dataclass(frozen=True, eq=False)
class Ordering:
    """Of a study's rows, or of those ``taken`` from them in turn. It costs nothing until used."""

    blocks: Sequence[Canonical]
    taken: tuple[Ints | Bools, ...] = ()

    def take(self, rows: Ints | Bools) -> "Ordering":
        return replace(self, taken=(*self.taken, rows))

    def rows(self, count: int, patient: Ints | None, copies: Floats | None) -> Ints:
        """The ``count`` rows by the first block, whose ties go to the next."""
        keys = [block.keys for block in self.blocks]
        for rows in self.taken:
            keys = [key[rows] for key in keys]
        return _in_order(keys, patient, copies) if keys else np.arange(count)


def _in_order(keys: Sequence[Keys], patient: Ints | None, copies: Floats | None) -> Ints:
    """The rows by their first keys, ties going to the next. A patient's rows are adjacent."""
    if patient is not None:
        times = _times(copies, len(patient))
        totals = (_totals(patient, key * times)[patient] for key in keys)
        keys = [*totals, patient.astype(np.uint64), *keys]
    return np.lexsort(keys[::-1])


def renumbered(codes: Ints) -> Ints:
    """Codes from 0, in the order of their first appearance."""
    _, first, place = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[place]


def ranks(values: Floats) -> Ints:
    """Within each column, from 1 and without gaps. What is missing gets 0."""
    order = np.argsort(values, axis=0)
    rising = np.take_along_axis(values, order, axis=0)
    steps = np.ones(values.shape, np.int64)
    steps[1:] = rising[1:] * (1 - _SAME * np.sign(rising[1:])) > rising[:-1]
    places = np.empty_like(steps)
    np.put_along_axis(places, order, steps.cumsum(axis=0), axis=0)
    places[np.isnan(values)] = 0
    return places


def _times(copies: Floats | None, rows: int) -> Keys:
    return np.ones(rows, np.uint64) if copies is None else copies.astype(np.uint64)


def _totals(codes: Ints, keys: Keys) -> Keys:
    """Sums of whole numbers, unlike those of floats, are the same in any order."""
    totals = np.zeros(codes.max() + 1, np.uint64)
    np.add.at(totals, codes, keys)
    return totals


def _mixed(keys: Keys) -> Keys:
    """The hash of SplitMix64 (Steele, Lea and Flood, 2014)."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
