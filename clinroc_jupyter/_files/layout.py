"""Where the table is among a file's cells: below any title, and without sums or notes."""

from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._columns.names import told_apart
from clinroc_jupyter._columns.written import written
from clinroc_jupyter._files.grid import Grid, entries
from clinroc_jupyter._files.header import HEAD_ROWS, header_of
from clinroc_jupyter._files.summaries import patient_rows
from clinroc_jupyter._stats.results import Ints
from clinroc_jupyter._text.findings import Finding
from clinroc_jupyter.errors import RocError


@dataclass(frozen=True)
class Layout:
    """Positions in the grid: of the header's rows, the patients' rows, and each named column."""

    header: Ints
    rows: Ints
    columns: dict[str, int]
    units: dict[str, str]
    findings: list[Finding]


def layout_of(grid: Grid, seen: list[object]) -> Layout:
    """``seen`` gains the first rows, whose language is that of any error."""
    rows = np.flatnonzero(grid.filled.any(axis=1))
    if not len(rows):
        raise RocError("no_table")
    head = grid.rows(rows[:HEAD_ROWS])
    header = header_of(head, rows[:HEAD_ROWS].tolist())
    seen += head[: header.last + 1]
    above, rows = rows[header.first : header.last + 1], rows[header.last + 1 :]
    if not len(rows):
        raise RocError("no_data_rows", row=int(above[-1]) + 1)
    if header.first == header.last and all(map(written, entries(head[header.last]))):
        raise RocError("no_header", row=int(above[0]) + 1)
    rows, findings = patient_rows(grid, rows, head[header.last])
    if not len(rows):
        raise RocError("no_data_rows", row=int(above[-1]) + 1)
    named = np.array([bool(name) for name in header.names])
    used = np.flatnonzero(named | grid.filled[rows].any(axis=0)).tolist()
    names = told_apart([header.names[place] or f"Unnamed: {place}" for place in used], used)
    columns = dict(zip(names, used, strict=True))
    units = {name: unit for name, place in columns.items() if (unit := header.units[place])}
    return Layout(above, rows, columns, units, findings)
