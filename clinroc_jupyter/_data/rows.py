"""Some rows of a table, which still know their rows in the file."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.source import counts_rows, places, source_of, steps_of
from clinroc_jupyter._stats.results import Bools


def rows_of(table: Any, rows: Bools) -> Any:
    """Of a frame or a column. It may share their values, so columns are replaced, never edited."""
    if rows.all():
        return table.copy(deep=False)
    taken, source = table[rows].copy(deep=False), source_of(table)
    if not counts_rows(table.index):
        steps = steps_of(np.array(places(table, np.flatnonzero(rows)), np.int64))
        source = replace(source, kept_steps=steps, kept=len(taken))
        source.attach(taken)
    if not source.steps:
        return taken
    # An index that runs from 0 and is shorter than the file passes for one that was renumbered.
    if _from_zero(table) and len(table) != source.length:
        return replace(source, steps=(), marks={}).attach(taken)
    return replace(source, length=len(taken)).attach(taken) if _from_zero(taken) else taken


def _from_zero(table: Any) -> bool:
    return bool(table.index.equals(pd.RangeIndex(len(table))))
