"""Which rows are left out, and why. Each row is counted under its first reason."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.source import counts_rows
from clinroc_jupyter._data.prepared import Prepared
from clinroc_jupyter._stats.results import Bools, Ints
from clinroc_jupyter._text.words import Phrase


@dataclass(frozen=True)
class Loss:
    """``reason`` is ``missing``, ``other_label`` or ``zero_weight``; ``mark`` is as written.

    For a ``condition`` of ``where``, it is ``excluded`` or ``undetermined``. Patients whom it
    picks by their identifiers are counted together, as ``individual``.
    """

    reason: str
    column: str
    mark: str
    rows: int
    condition: Phrase | None = None


@dataclass(frozen=True)
class Flow:
    """``partial`` counts analysed rows in which one score is ``missing`` or ``indeterminate``."""

    total: int
    losses: tuple[Loss, ...]
    partial: tuple[Loss, ...] = ()

    @property
    def left_out(self) -> int:
        return sum(loss.rows for loss in self.losses)

    @property
    def analysed(self) -> int:
        return self.total - self.left_out

    @property
    def has_gaps(self) -> bool:
        """Whether a score is missing in rows that are analysed, under ``missing="keep"``."""
        return any(loss.reason == "missing" for loss in self.partial)

    @property
    def individual(self) -> int:
        return sum(loss.rows for loss in self.losses if loss.reason == "individual")

    def after(self, prepared: Prepared) -> "Flow":
        """From the rows given, of which ``where`` kept those that this flow starts with."""
        counts = Counter[Loss]()
        for step in prepared.exclusions:
            if step.listed_by is None:
                failed = Loss("excluded", str(step.condition), "", 0, step.condition)
                unknown = replace(failed, reason="undetermined")
            else:
                failed = Loss("individual", "", "", 0)
                unknown = Loss("missing", step.listed_by, "", 0)
            counts.update({failed: step.failed, unknown: step.unknown})
        losses = (replace(loss, rows=rows) for loss, rows in counts.items() if rows)
        return replace(self, total=len(prepared.kept), losses=(*losses, *self.losses))


def row_labels(index: pd.Index, kept: Bools, prepared: Prepared | None) -> pd.Index:
    """The index of the analysed rows; or, if it may identify them, their places from 0."""
    if counts_rows(index):
        return index[kept]
    places = np.arange(len(index)) if prepared is None else np.flatnonzero(prepared.kept)
    return pd.Index(places[kept])


def sift(total: int, gaps: Iterable[tuple[str, str, Mapping[str, Ints]]]) -> tuple[Bools, Flow]:
    """The rows that remain, from each reason's column and its rows by mark."""
    kept, losses = np.ones(total, bool), Counter[tuple[str, str, str]]()
    for reason, column, marks in gaps:
        for mark, rows in marks.items():
            if lost := int(kept[rows].sum()):
                losses[reason, column, mark] += lost
                kept[rows] = False
    return kept, Flow(total, tuple(Loss(*why, rows) for why, rows in losses.items()))
