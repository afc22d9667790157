"""SPSS and Stata files, with their value labels and their declared missing values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from clinroc_jupyter._columns.cells import is_missing
from clinroc_jupyter._columns.labels import plain_label
from clinroc_jupyter._columns.precision import shortest
from clinroc_jupyter._columns.source import Source, steps_of
from clinroc_jupyter._files.calendars import is_time_format, times
from clinroc_jupyter._files.frames import Column, frame_of, whole_if_possible
from clinroc_jupyter.errors import RocError


def read_labelled(path: Path, encoding: str | None) -> pd.DataFrame:
    read = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    # pyreadstat knows only some formats of dates, and converts declared missing values too.
    frame, meta = read(
        str(path), encoding=encoding, user_missing=True, disable_datetime_conversion=True
    )
    if frame.empty:
        raise RocError("no_table")
    columns, findings = {}, []
    for name in frame.columns:
        column, display = _column(frame[name], meta), meta.original_variable_types.get(name) or ""
        if is_time_format(display) and column.values.dtype.kind in "iuf":
            stored = np.asarray(column.values, np.float64)
            column = Column(times(stored, display), column.marks)
            if count := int(np.count_nonzero(np.isnat(column.values) & ~np.isnan(stored))):
                findings.append(("impossible_dates", {"name": name, "count": count}))
        columns[name] = column
    rows = steps_of(np.arange(1, len(frame) + 1))
    return frame_of(columns, Source(len(frame), rows, findings=findings))


def _column(column: pd.Series, meta: Any) -> Column:
    """Categories if every value has a label; ordered only where SPSS calls the variable ordinal.

    Stata does not say whether codes are ranks or mere names, such as hospitals.
    """
    labels = meta.variable_value_labels.get(column.name, {})
    marks: dict[str, list[int]] = {}
    missing = _missing_codes(column, labels, meta)
    for code, mark in missing.items():
        marked = (column == code).to_numpy()
        marks[mark] = [*marks.get(mark, []), *np.flatnonzero(marked).tolist()]
        column = column.mask(marked)
    column = column.infer_objects()
    codes = [[plain_label(code), label] for code, label in labels.items() if code not in missing]
    facts = {"codes": codes} if codes else {}
    present = set(column.dropna().unique()) if labels else set()
    if present and present <= labels.keys():
        categories = list(dict.fromkeys(labels[code] for code in sorted(present)))
        ordered = meta.variable_measure.get(column.name) == "ordinal" and len(categories) > 1
        return Column(pd.Categorical(column.map(labels), categories, ordered), marks, facts)
    if column.dtype.kind != "f":
        return Column(column, marks, facts)
    values = column.to_numpy(copy=True)
    if meta.readstat_variable_types[column.name] == "float":
        values = shortest(values)
    return Column(whole_if_possible(values), marks, facts)


def _missing_codes(column: pd.Series, labels: Mapping[Any, str], meta: Any) -> dict[Any, str]:
    """The values that the file calls missing, and the mark under which each is counted."""
    marks = {code: f".{code}" for code in meta.missing_user_values.get(column.name, [])}
    for span in meta.missing_ranges.get(column.name, []):
        for code in column[column.between(span["lo"], span["hi"])].unique():
            marks[code] = str(plain_label(code))
    marks |= {code: label for code, label in labels.items() if label and is_missing(label)}
    return {code: labels.get(code, mark) for code, mark in marks.items()}
