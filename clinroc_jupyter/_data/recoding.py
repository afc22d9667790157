"""``recode``: other values in place of some of a column's, before anything else reads it."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.cells import Cells, cells_of, is_missing
from clinroc_jupyter._columns.labels import aliases_of, label_key, meaning, spelling_key
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.source import empty_cells
from clinroc_jupyter._data.codes import about, by_column
from clinroc_jupyter._data.data import Data
from clinroc_jupyter._data.dates import cell_date, in_order
from clinroc_jupyter._data.sources import COLUMN, OWN_NUMBERING, VALUES, Sources
from clinroc_jupyter._text.words import quoted, some
from clinroc_jupyter.errors import RocError

# What is said of a whole column, in place of one of its values.
_DATE_ORDERS = {"day first": True, "month first": False}
_RULES = {("dates", order) for order in _DATE_ORDERS} | {("spellings", "merged"), OWN_NUMBERING}


def recode(frame: pd.DataFrame, data: Data, sources: Sources) -> None:
    """Recode the columns of a frame of our own. A code book may list values that do not occur."""
    for key, changes in by_column(data.recode, frame.columns, "recode").items():
        aimed = [_in_part(frame, key, data, sources, *part) for part in sources.split(changes)]
        rest = {old: new for old, new in changes.items() if not sources.aimed(old)}
        changed = False
        if rest:
            frame[key], changed = _recoded(frame[key], str(key), rest)
        if sources.parts and OWN_NUMBERING in ((fold(a), fold(b)) for a, b in rest.items()):
            frame[key] = sources.numbered_apart(frame[key])
        if changes and not changed and not any(aimed):
            values = some(quoted(changes))
            raise RocError("nothing_to_recode", option="recode", name=str(key), values=values)


def _in_part(
    frame: pd.DataFrame,
    key: Hashable,
    data: Data,
    sources: Sources,
    position: int,
    changes: Mapping[str, Any],
) -> bool:
    """Recode one stacked table's rows. Whether any of the changes applied."""
    rules = {fold(old): new for old, new in changes.items() if fold(old) in (COLUMN, VALUES)}
    pairs = {old: new for old, new in changes.items() if fold(old) not in rules}
    changed = False
    if COLUMN in rules:
        with about("recode"):
            frame[key] = sources.borrow(frame, key, position, rules[COLUMN])
    if pairs:
        cells, changed = _recoded(frame[key].iloc[sources.parts[position].rows], str(key), pairs)
        frame[key] = sources.with_cells(frame[key], position, cells)
    if VALUES in rules:
        frame[key] = sources.convert(frame[key], position, rules[VALUES], data)
    return changed or bool(rules)


def recode_present(frame: pd.DataFrame, given: Mapping[Any, Mapping[Any, Any]] | None) -> None:
    """The same for new rows, which may lack any column or value."""
    columns: dict[str, Hashable] = {fold(key): key for key in frame.columns}
    for typed, changes in (given or {}).items():
        if (key := columns.get(fold(typed))) is not None:
            frame[key], _ = _recoded(frame[key], str(key), changes)


def is_rule(old: object, new: object) -> bool:
    return (fold(old), fold(new)) in _RULES


def _recoded(column: pd.Series, name: str, changes: Mapping[Any, Any]) -> tuple[pd.Series, bool]:
    """The new column, and whether any of the changes applied."""
    cells = cells_of(column, name)
    rules = {fold(old): fold(new) for old, new in changes.items() if is_rule(old, new)}
    pairs = {str(old): _cell(new) for old, new in changes.items() if not is_rule(old, new)}
    olds = _olds(cells, pairs)
    distinct = [cell if old is None else pairs[old] for cell, old in zip(cells.distinct, olds)]  # noqa: B905
    if "dates" in rules:
        distinct = in_order(distinct, day_first=_DATE_ORDERS[rules["dates"]])
    if "spellings" in rules:
        first: dict[str, Any] = {}
        distinct = [first.setdefault(spelling_key(str(cell)), cell) for cell in distinct]
    values = np.array([*distinct, np.nan], dtype=object)[cells.codes]
    # The file's marks for missing, such as NA, are empty cells by now.
    loose, marked = {label_key(old): new for old, new in pairs.items()}, False
    for mark, rows in empty_cells(column, cells.rows([-1])).items():
        if mark and label_key(mark) in loose:
            values[rows], marked = loose[label_key(mark)], True
    changed = pd.Series(values, column.index, name=column.name).infer_objects()
    if isinstance(column.dtype, pd.CategoricalDtype) and changed.dtype.kind not in "biuf":
        levels = pd.Series([*distinct, *changed], dtype=object).dropna().unique()
        changed = changed.astype(pd.CategoricalDtype(levels, column.dtype.ordered))
    return changed, marked or bool(rules) or any(old is not None for old in olds)


def _cell(new: object) -> Any:
    return np.nan if pd.isna(new) or is_missing(new) else meaning(new)


def _olds(cells: Cells, typed: Collection[str]) -> list[str | None]:
    """Which typed value each distinct cell is: exactly, or else as a label, a code or a date."""
    aliases = aliases_of(cells.column)
    loose = {_key(old): old for old in typed}
    loose = {aliases[key]: old for key, old in loose.items() if key in aliases} | loose
    return [str(cell) if str(cell) in typed else loose.get(_key(cell)) for cell in cells.distinct]


def _key(cell: object) -> object:
    day = cell_date(cell)
    return ("date", day.day_first) if day and len(day.readings) == 1 else label_key(cell)
