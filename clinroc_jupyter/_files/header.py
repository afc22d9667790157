"""Which of a file's first rows hold the names of its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from clinroc_jupyter._columns.cells import SPACES, is_no_number
from clinroc_jupyter._columns.labels import plain_label
from clinroc_jupyter._columns.units import unit_in
from clinroc_jupyter._columns.written import written
from clinroc_jupyter._files.grid import Row, all_words, entries, is_amount, is_word

HEAD_ROWS = 60


@dataclass(frozen=True)
class Header:
    """It takes the rows ``first`` to ``last``. A name or a unit is "" where a column has none."""

    first: int
    last: int
    names: list[str]
    units: list[str]


def header_of(head: Sequence[Row], positions: Sequence[int]) -> Header:
    """From the first rows that are not empty, and where they are. Any above it are a title."""
    first = last = _main_row(head)
    while last + 1 < len(head) and _continues(head[last], head[last + 1], head[last + 2 :]):
        last += 1
    adjoining = first > 0 and positions[first - 1] + 1 == positions[first]
    if adjoining and _spans(head[first - 1], head[first]):
        first -= 1
    names = _names(head[first : last + 1])
    if last + 1 < len(head) and _holds_units(head[last + 1], head[last + 2 :]):
        return Header(first, last + 1, names, [unit_in(cell) for cell in head[last + 1]])
    return Header(first, last, names, [""] * len(names))


def _main_row(head: Sequence[Row]) -> int:
    """The first that spans most of the table, unless a fuller row of words comes before the
    data does, as under a line "Exported on | 2024-05-01" or the upper half of a two-row header.
    """
    sizes = [len(entries(row)) for row in head]
    width = sorted(sizes)[3 * len(sizes) // 4]
    header, *later = [position for position, size in enumerate(sizes) if 2 * size > width]
    for position in later[:5]:
        row, below = head[position], head[position + 1 :]
        if not all_words(row):
            if sizes[position] >= width:
                break
        elif sizes[position] > sizes[header] and _headed(row, below) and not _recurs(row, below):
            header = position
    # A header that leaves many columns unnamed is shorter than the first patient's row.
    if header and all_words(head[header - 1]) and _is_patient(head, header):
        return header - 1
    return header


def _is_patient(head: Sequence[Row], position: int) -> bool:
    """Whether a row holds data, rather than names of which some are numbers, as 0 and 1 may be."""
    above, row, below = head[position - 1], head[position], head[position + 1 :]
    if len(entries(above)) == 1 and above[0] != "":
        return False
    words = [cell if is_word(cell) else "" for cell in row]
    fractions = any(number.point % 1 > 0 for number in map(written, row) if number)
    if _headed(above, [row]) and len(entries(above)) > 1:
        return fractions or _recurs(row, below)
    return not all_words(row) and row not in below and _recurs(words, below)


def _headed(row: Row, below: Sequence[Row]) -> set[int]:
    """The columns with an entry in this row and a number soon after."""
    filled = (place for place, cell in enumerate(row) if cell != "")
    return {place for place in filled if any(is_amount(other[place]) for other in below[:3])}


def _recurs(row: Row, below: Sequence[Row]) -> bool:
    """Whether an entry occurs again in its column, as a patient's do and a name does not."""
    others = [other for other in below if other != row]
    pairs = (pair for other in others for pair in zip(row, other, strict=True))
    return any(cell != "" and cell == again for cell, again in pairs)


def _spans(upper: Row, lower: Row) -> bool:
    """Whether a row could be the upper half of a header, with one name over several."""
    named = [place for place, cell in enumerate(upper) if cell != ""]
    spread = any(not upper[place] and lower[place] for place in range(named[0], len(upper)))
    # "Exported on: | 2024-05-01" has that shape too.
    stamped = any(re.search("[:：]$|[0-9]{4}", str(cell)) for cell in upper)
    return len(named) > 1 and spread and all_words(upper) and not stamped


def _continues(upper: Row, lower: Row, below: Sequence[Row]) -> bool:
    """Whether ``, , CRP, WBC`` completes ``id, dx, Lab,``: each fills gaps in the other."""
    if not all_words(lower) or _recurs(lower, below) or _holds_units(lower, below):
        return False
    gaps = any(top != "" and not cell for top, cell in zip(upper, lower, strict=True))
    return gaps and any(upper[place] == "" for place in _headed(lower, below))


def _holds_units(row: Row, below: Sequence[Row]) -> bool:
    filled = {place for place, cell in enumerate(row) if cell != ""}
    # Dashes for "no unit" stand above numbers alone. Elsewhere a dash may be a negative result.
    if len(filled) < len(row) and all(map(is_no_number, entries(row))):
        return filled == _headed(row, below)
    units = [place for place, cell in enumerate(row) if is_word(cell) and unit_in(cell)]
    others = sum(map(is_word, row)) - len(units)
    numbers = any(map(is_amount, row))
    return not numbers and len(units) > others and bool(set(units) & _headed(row, below))


def _names(rows: Sequence[Row]) -> list[str]:
    """Each column's lowest name; after the name that spans it, if that tells two apart."""
    texts = [list(map(_one_line, row)) for row in rows]
    names = [(entries(list(column)) or [""])[-1] for column in zip(*texts, strict=True)]
    spanning = [""]
    for top in texts[0]:
        spanning.append(top or spanning[-1])
    counts = Counter(names)
    return [
        f"{top} {name}".strip() if name and counts[name] > 1 and top != name else name
        for top, name in zip(spanning[1:], names, strict=True)
    ]


def _one_line(cell: object) -> str:
    return " ".join(entries([line.strip(SPACES) for line in str(plain_label(cell)).splitlines()]))
