"""A table as the analysis gets it, and the record of how it came to be."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.cells import is_missing
from clinroc_jupyter._columns.doubts import Doubt
from clinroc_jupyter._columns.labels import label_key, labels
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._data.codes import by_column
from clinroc_jupyter._data.data import Data
from clinroc_jupyter._data.dates import cell_date
from clinroc_jupyter._data.differences import Differences
from clinroc_jupyter._data.naming import Naming
from clinroc_jupyter._data.recoding import is_rule
from clinroc_jupyter._data.sources import COLUMN, VALUES, Sources
from clinroc_jupyter._data.times import unit_in_name
from clinroc_jupyter._data.tree import Node
from clinroc_jupyter._data.withholding import Withholding
from clinroc_jupyter._stats.results import Bools, Ints
from clinroc_jupyter._text.words import Finding, Phrase


@dataclass(frozen=True)
class Exclusion:
    """A condition of ``where``: how many rows fail it, and for how many it is unknown.

    A row counts once: under the first condition that it fails, or else the first that is unknown.
    ``listed_by`` is the identifier's name, if the condition only picks patients by it.
    The ``rows`` are positions among those given.
    """

    condition: Phrase
    failed: int
    unknown: int
    listed_by: str | None = None
    failed_rows: Ints = field(default_factory=lambda: np.empty(0, np.int64), compare=False)
    unknown_rows: Ints = field(default_factory=lambda: np.empty(0, np.int64), compare=False)


@dataclass(frozen=True)
class Definition:
    """A derived column. ``columns`` are those of the sheet that it comes from, at any remove.

    ``at_limit`` says that some results beyond a detection limit were taken at that limit.
    """

    name: str
    formula: Phrase
    columns: tuple[str, ...]
    time_unit: str | None = None
    at_limit: bool = False


@dataclass(frozen=True, eq=False)
class Prepared:
    """``frame`` has the rows that ``where`` keeps, under their own index, and the derived columns.

    ``index`` and ``kept`` have an entry for each row given. ``marks`` has, by column and by the
    mark as written, the positions in ``frame`` that were made missing. ``categories`` lists the
    labels of a column with its reference first, if one was stated.

    ``given`` is the table before any of that, but recoded. ``conditioned`` are the columns of
    ``where``. ``doubts`` are about rows of ``frame``; ``undecided`` about rows given, of which
    ``where`` cannot tell whether to keep them.
    """

    data: Data
    frame: pd.DataFrame
    index: pd.Index
    kept: Bools
    exclusions: tuple[Exclusion, ...] = ()
    definitions: tuple[Definition, ...] = ()
    marks: Mapping[str, Mapping[str, Ints]] = field(default_factory=dict)
    categories: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    naming: Naming = field(default_factory=Naming)
    findings: tuple[Finding, ...] = ()
    formulas: Mapping[str, Node] = field(default_factory=dict)
    _: KW_ONLY
    given: pd.DataFrame
    withholding: Withholding
    confirmed: frozenset[str] = frozenset()
    conditioned: frozenset[str] = frozenset()
    doubts: tuple[Doubt, ...] = ()
    undecided: tuple[Doubt, ...] = ()
    sources: Sources = field(default_factory=Sources)

    @property
    def differences(self) -> Differences:
        """Between the stacked tables, in the rows that ``where`` keeps."""
        return Differences(self.sources, self.frame, self.sources.origin[self.kept])

    def behind(self, used: Iterable[str]) -> set[str]:
        """These columns, those of ``where``, and those of the sheet that they come from."""
        names = {*used, *self.conditioned}
        return names.union(*(each.columns for each in self.definitions if each.name in names))

    def numbers_own_rows(self, key: Hashable) -> bool:
        """Whether each stacked table counts 1, 2, 3 in this column, so that it names nobody."""
        own = (self.given[key].iloc[part.rows].tolist() for part in self.sources.parts)
        return bool(self.sources.parts) and all(c == list(range(1, len(c) + 1)) for c in own)

    @property
    def conversions(self) -> Iterator[tuple[str, str, str]]:
        """Each column that ``recode`` put into another unit, the table's label, and how."""
        for key, changes in by_column(self.data.recode, self.given.columns, "recode").items():
            for position, own in self.sources.split(changes):
                label = self.sources.parts[position].label
                yield from (
                    (str(key), label, way) for old, way in own.items() if fold(old) == VALUES
                )

    def in_doubt(self, used: Iterable[str], doubts: Iterable[Doubt]) -> list[Doubt]:
        """The doubts about the columns ``used``, and about those of the sheet that lie behind them.

        A derived column has none of its own, since no answer could be given for it.
        """
        sources = {definition.name for definition in self.definitions}
        names = self.behind(used)
        of_sheet = (doubt for doubt in doubts if doubt.name not in sources)
        every = [*(doubt for doubt in self.doubts if doubt.name in names), *of_sheet]
        # A question about a code quotes the range, which in record numbers is two patients.
        keys = {str(key): key for key in self.given.columns}
        return [
            doubt
            for doubt in every
            if not ("low" in doubt.values and doubt.name in keys)
            or not ((kind := self.withholding.identifier(keys[doubt.name])) and kind.sure)
        ]

    @property
    def recodings(self) -> Iterator[tuple[str, dict[Any, Any]]]:
        """The values that became others, by column. Those of identifiers and dates are withheld."""
        for key, changes in by_column(self.data.recode, self.given.columns, "recode").items():
            pairs = {
                old: new
                for old, new in changes.items()
                if not (is_rule(old, new) or cell_date(old) or pd.isna(new) or is_missing(new))
                and not ((aim := self.sources.aimed(old)) and fold(aim[0]) in (COLUMN, VALUES))
            }
            if pairs and not self.withholding.identifier(key):
                yield str(key), pairs

    def derived_from(self, column: str) -> list[str]:
        return [definition.name for definition in self.definitions if column in definition.columns]

    def had_label(self, column: str, label: object) -> bool:
        """Whether the sheet has it, if only in rows that ``where`` or ``unknown`` leaves out."""
        cells = self.given.rename(columns=str).get(column)
        return cells is not None and label_key(label) in map(
            label_key, labels(cells, column).labels
        )

    def as_written(self, column: str, gaps: Mapping[str, Ints]) -> dict[str, Ints]:
        """A column's ``gaps``, with those that were made here under the mark that the sheet has."""
        by_mark = dict(gaps)
        empty = by_mark.pop("", np.empty(0, np.int64))
        for mark, rows in self.marks.get(column, {}).items():
            marked = np.isin(empty, rows)
            by_mark[mark] = np.union1d(empty[marked], by_mark.get(mark, empty[:0]))
            empty = empty[~marked]
        return {mark: rows for mark, rows in {**by_mark, "": empty}.items() if len(rows)}

    def time_unit(self, column: str) -> str | None:
        """``hour``, ``day``, ``week``, ``month`` or ``year``, where it can be known."""
        derived = next((d.time_unit for d in self.definitions if d.name == column), None)
        return derived or unit_in_name(self.naming.full(column)) or unit_in_name(column)
