"""Where the table is among a file's cells: below any title, and without sums or notes."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinroc_jupyter._columns.names import fold, told_apart
from clinroc_jupyter._columns.written import written
from clinroc_jupyter._files.grid import Grid, Row, all_words, entries, is_amount, is_word
from clinroc_jupyter._files.header import HEAD_ROWS, header_of
from clinroc_jupyter._stats.results import Ints
from clinroc_jupyter._text.words import Finding
from clinroc_jupyter.errors import RocError

# These three are matched against a row's first entry, folded and without spaces.
_SUM = re.compile(r".{0,20}(?:[合总總小共累][计計]|汇总|總和|总和|求和)(?:\(.*\))?")
_STATISTIC = re.compile(
    r"(?:grand|sub-?)?totals?|sum|mean|average|avg|median|mean±sd|gesamt|summe"
    r"|平均[值数]?|均[值数]|中位数|标准差|方差|最[大小]值|总例?数|均[值数]±标准差"
)
# Also a label or a name, so taken for a statistic only beside one of those above.
_DOUBTFUL = re.compile(r"n|count|s\.?d\.?|std|stdev|sem?|iqr|min(?:imum)?|max(?:imum)?|例数|计数")
_NOTE = re.compile(
    r"(?:notes?|source|abbreviations?|注释?|备注|说明|(?:数据|资料)?来源) ?:"
    r"|(?:制表|审核|复核|核对|填表|填报|打印|导出|统计|报告|负责)(?:[人者员]|日期|时间|单位|:)"
    r"|(?:prepared|printed|exported|generated|created|reviewed|checked|approved)"
    r"(?: (?:by|on|at)\b|:)"
    r"|(?:共|合计|总计):? ?[0-9]+ ?[条例人行页]|第 ?[0-9]+ ?页"
    r"|page [0-9]+|\(?[0-9]+ (?:rows|records)"
)
_RULE = re.compile(r"`{3,}|[-=_*~—─]{4,}")  # a line drawn below the table, or a code fence
_FOOT_ROWS = 12
_MOST_ADDED = 10_000
_COLUMNS_ADDED = 20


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
    used = np.flatnonzero(named if named.all() else named | grid.filled[rows].any(axis=0)).tolist()
    names = told_apart([header.names[place] or f"Unnamed: {place}" for place in used], used)
    columns = dict(zip(names, used, strict=True))
    units = {name: unit for name, place in columns.items() if (unit := header.units[place])}
    return Layout(above, rows, columns, units, findings)


def patient_rows(grid: Grid, rows: Ints, header: Row) -> tuple[Ints, list[Finding]]:
    """Those of ``rows`` that are patients, and notes on the others."""
    first = np.zeros(len(rows), np.int64)
    indented = np.flatnonzero(~grid.filled[:, 0][rows])
    first[indented] = grid.filled[rows[indented]].argmax(axis=1)
    # No label of a summary ends in a digit, and most identifiers do: that saves reading them.
    read = ~grid.numeral(rows, first)
    read[-_FOOT_ROWS:] = True
    leads = dict(
        zip(np.flatnonzero(read).tolist(), grid.take(rows[read], first[read]), strict=True)
    )
    texts = (lead for lead in leads.values() if isinstance(lead, str))
    words = Counter(lead for lead in texts if not lead[-1].isdigit())
    keys = {lead: _key(lead) for lead in words}
    first_name = entries(header)[0]
    suspects = {lead for lead, key in keys.items() if _SUM.fullmatch(key) or key.endswith("total")}
    suspects |= {first_name} & keys.keys()
    summary_rows = [p for p, lead in leads.items() if lead in suspects] if suspects else []

    repeats = [
        p for p in summary_rows if leads[p] == first_name and grid.rows([rows[p]]) == [header]
    ]
    summary_rows = sorted(set(summary_rows) - set(repeats))
    sums = {p for p in summary_rows if _SUM.fullmatch(keys[leads[p]])}
    # Total is also a kind of gastrectomy, so within the table the numbers must add up.
    blocks = dict(zip(summary_rows, [0, *(p + 1 for p in summary_rows)], strict=False))
    for label in {leads[p] for p in summary_rows if p not in sums}:
        labelled = [p for p in summary_rows if leads[p] == label]
        if all(_adds_up(grid, rows[p], rows[blocks[p] : p]) for p in labelled):
            sums.update(labelled)

    notes, statistics = _foot(grid, rows, leads, words)
    sums = (sums | set(statistics)) - set(notes)
    patients = np.delete(np.arange(len(rows)), [*repeats, *sums, *notes])
    if len(patients) > 4 and _unlabelled_sum(grid, rows[patients]):
        sums.add(int(patients[-1]))
        patients = patients[:-1]
    kinds = {"summary_rows": sums, "footer_rows": notes, "repeated_header": repeats}
    findings = [
        Finding(code, {"rows": (rows[sorted(places)] + 1).tolist()})
        for code, places in kinds.items()
        if places
    ]
    return rows[patients], findings


def _key(cell: object) -> str:
    return fold(cell).replace(" ", "").rstrip(":")


def _foot(
    grid: Grid, rows: Ints, leads: Mapping[int, Any], counts: Counter[str]
) -> tuple[list[int], list[int]]:
    """The notes, and the rows such as "Mean", with which a table ends.

    A lone text is a note if it follows an empty row or another note, or begins as one does.
    Without such a sign it is a patient of whom little is known, and is counted.
    """
    notes: list[int] = []
    statistics: list[int] = []
    unsure: list[tuple[list[int], int]] = []
    for place in reversed(range(max(1, len(rows) - _FOOT_ROWS), len(rows))):
        cells, lead = entries(grid.rows([rows[place]])[0]), leads[place]
        # "Average" may be a grade, but then it is unlikely to occur just once.
        once, key = counts[lead] <= 1, _key(lead)
        lone = len(cells) == 1 and all_words(cells)
        apart = rows[place] > rows[place - 1] + 1 and grid.filled[rows[place - 1]].sum() > 1
        # The label of a sum may come after a serial number.
        summed = any(_SUM.fullmatch(_key(cell)) for cell in cells[:2])
        if summed or (once and _STATISTIC.fullmatch(key)):
            kind, sure = statistics, True
        elif once and _DOUBTFUL.fullmatch(key) and any(map(is_amount, cells)):
            kind, sure = (
                statistics,
                bool(statistics) and len(cells) <= _width(grid, rows, statistics),
            )
        elif (_NOTE.match(fold(lead)) and once) or all(_RULE.fullmatch(str(c)) for c in cells):
            kind, sure = notes, True
        elif lone:
            kind, sure = notes, lead[0] in "#*†※" or (apart and once)
        else:
            break
        unsure.append((kind, place))
        if sure:
            for pending, position in unsure:
                pending.append(position)
            unsure.clear()
    return notes, statistics


def _unlabelled_sum(grid: Grid, rows: Ints) -> bool:
    wordless = not any(map(is_word, grid.rows(rows[-1:])[0]))
    return wordless and _adds_up(grid, rows[-1], rows[:-1], least=3)


def _width(grid: Grid, rows: Ints, places: list[int]) -> int:
    return int(grid.filled[rows[places]].sum(axis=1).max())


def _adds_up(grid: Grid, row: int, above: Ints, least: int = 2) -> bool:
    """Whether each number in a row is the sum or the mean of those above it.

    One at least must be a sum of ``least`` or more that are not 0, which chance does not give.
    """
    if not least <= len(above) <= _MOST_ADDED:
        return False
    proven = False
    for column, cell in enumerate(grid.rows([row])[0][:_COLUMNS_ADDED]):
        if not (number := written(cell)):
            continue
        parts = [part for part in map(written, grid.take(above, column)) if part]
        stated, *values = (n.comma if n.decimal == "," else n.point for n in (number, *parts))
        total = sum(values)
        if math.isclose(stated, total, rel_tol=1e-6):
            proven = proven or sum(map(bool, values)) >= least
        elif not values or not math.isclose(stated, total / len(values), rel_tol=0.005):
            return False
    return proven
