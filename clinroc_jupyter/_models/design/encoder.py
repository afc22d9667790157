"""From predictors' values to the columns that a built-in model is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._stats.canonical import Canonical
from clinroc_jupyter._stats.regression.spline import curved_terms, place_knots
from clinroc_jupyter._stats.results import Floats, Ints


@dataclass(frozen=True, eq=False)
class Encoder:
    """Impute and encode, by what the ``training`` rows alone show.

    A missing number becomes the median; a missing category, or one that a fold lacks, the
    commonest. A number has one column, each category but the first a 0/1 column, and a spline one
    less than its knots. The categories at the positions ``by_frequency`` have the commonest first.
    The rows' ``canonical`` order decides between equally common ones.
    """

    codings: Sequence[Coding]
    training: Floats
    canonical: Canonical | None = None
    by_frequency: frozenset[int] = frozenset()
    _fills: dict[int, float] = field(default_factory=dict, init=False)

    def known(self, position: int) -> Floats:
        """A predictor's training values that are not missing."""
        values = self.training[:, position]
        return values[~np.isnan(values)]

    @cached_property
    def levels(self) -> dict[int, Floats]:
        """For each categorical predictor, the values that occur."""
        return {
            j: self._commonest_first(j) if j in self.by_frequency else np.unique(self.known(j))
            for j, coding in enumerate(self.codings)
            if coding.categorical
        }

    def _commonest_first(self, position: int) -> Floats:
        values, counts = np.unique(self.known(position), return_counts=True)
        if self.canonical is not None and len(set(counts)) < len(counts):
            return self.canonical.levels(position)
        return values[np.argsort(-counts, kind="stable")]

    @cached_property
    def knots(self) -> dict[int, Floats]:
        """For each spline, after any logarithm. With too few distinct knots it is a line."""
        placed = {
            position: place_knots(coding.transformed(self.known(position)), coding.predictor.knots)
            for position, coding in enumerate(self.codings)
            if coding.predictor.knots and len(self.known(position))
        }
        return {position: knots for position, knots in placed.items() if len(knots) > 2}

    def sheet_knots(self, position: int) -> Floats:
        """A predictor's knots in the sheet's own units."""
        knots = self.knots.get(position, np.empty(0))
        return self.codings[position].predictor.undone(knots)

    def reference(self, position: int) -> str:
        """A category's first level."""
        levels = self.levels[position]
        return self.codings[position].text(levels[0]) if len(levels) else ""

    @cached_property
    def owner(self) -> Ints:
        """For each column, the position of its predictor."""
        widths = np.ones(len(self.codings), dtype=np.int64)
        for position, marks in (self.levels | self.knots).items():
            widths[position] = max(len(marks) - 1, 0)
        return np.repeat(np.arange(len(widths)), widths)

    @cached_property
    def marks(self) -> list[str]:
        """What tells each column from its predictor's others: a level, or primes as in rms."""
        marks: list[str] = []
        for position, coding in enumerate(self.codings):
            if coding.categorical:
                marks += map(coding.text, self.levels[position][1:])
            else:
                width = len(self.knots[position]) - 1 if position in self.knots else 1
                marks += ["'" * order for order in range(width)]
        return marks

    def fill(self, position: int) -> float:
        if position not in self._fills:
            known = self.known(position)
            if not len(known):
                # Any constant that has a logarithm.
                self._fills[position] = 1.0 - self.codings[position].predictor.shift
            elif position in self.levels or len(np.unique(known)) == 2:
                self._fills[position] = float(self._commonest_first(position)[0])
            elif self.codings[position].levels:  # no patient lies between two grades
                self._fills[position] = float(np.quantile(known, 0.5, method="lower"))
            else:
                self._fills[position] = float(np.median(known))
        return self._fills[position]

    def filled(self, x: Floats) -> Floats:
        unknown = np.isnan(x)
        for position, levels in self.levels.items():
            unknown[:, position] = ~np.isin(x[:, position], levels)
        if unknown.any():
            x = x.copy()
            for position in map(int, np.flatnonzero(unknown.any(axis=0))):
                x[unknown[:, position], position] = self.fill(position)
        return x

    def columns(self, x: Floats) -> Floats:
        x = self.filled(x)
        special = [j for j, c in enumerate(self.codings) if c.categorical or not c.predictor.plain]
        if not special:
            return x
        columns = x[:, self.owner]
        for position in special:
            columns[:, self.owner == position] = self.columns_of(position, x[:, position])
        return columns

    def columns_of(self, position: int, values: Floats) -> Floats:
        """One predictor's columns, for values that need no imputing."""
        if position in self.levels:
            return (values[:, None] == self.levels[position][1:]).astype(np.float64)
        values = self.codings[position].transformed(values)
        if position in self.knots:
            return np.column_stack([values, curved_terms(values, self.knots[position])])
        return values[:, None]
