"""CSV, TSV and other text tables: from text to rows of cells."""

import re
from collections import Counter
from itertools import pairwise

from clinroc_jupyter._columns.cells import SPACES
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.written import written
from clinroc_jupyter._files.grid import all_words
from clinroc_jupyter._files.header import HEAD_ROWS
from clinroc_jupyter._files.text_cells import TextCells, parsed
from clinroc_jupyter._text.findings import Finding

_DELIMITERS = "\t;|,，"
_DECLARED = re.compile(r'"?sep=([\t -~])"?(?:\r\n?|\n)')
_QUOTED_AS_BY_R = re.compile(r'"[^\r\n]*"\r?\n"')  # the names of the columns, and of the first row
_IDENTIFIER = re.compile(
    r"(?:.*[ _.])?(?:id|no\.?)|patient|subject|case|sample|record|name|.*号|姓名|患者|病例|样本"
)
_FRACTION = re.compile(r"^\W*[0-9]+[.,][0-9]+\s*$")
_SAMPLE_LETTERS = 2_000_000
_SAMPLE_CELLS = 50


def split(text: str) -> tuple[TextCells, str, list[Finding]]:
    """The rows as a spreadsheet would show them, the delimiter, and any note."""
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(text[:_SAMPLE_LETTERS])
    findings = []
    head = _head(text[:_SAMPLE_LETTERS], delimiter)
    if _has_row_names(head, delimiter, quoted=_QUOTED_AS_BY_R.match(text) is not None):
        text = f'""{delimiter}{text}'
        findings.append(Finding("row_names", {"name": head[0][0]}))
    return parsed(text, delimiter), delimiter, findings


def _head(text: str, delimiter: str) -> list[list[str]]:
    return [cells for cells in parsed(text, delimiter).head(HEAD_ROWS) if cells not in ([], [""])]


def _delimiter(text: str) -> str:
    """The delimiter that splits most rows and leaves the most digits in whole numbers."""
    best, score = "", (0, 0)
    for delimiter in _DELIMITERS + " ":
        if delimiter not in text or (delimiter == " " and best):
            continue
        rows = _head(text, delimiter)
        rows = rows[len(rows) // 2 :]
        divided = [cells for cells in rows if len(cells) > 1]
        if 2 * len(divided) < len(rows) or not divided:
            continue
        sample = (cell.strip(SPACES) for cells in divided for cell in cells[:_SAMPLE_CELLS])
        digits = sum(len(cell) for cell in sample if written(cell))
        alike = Counter(map(len, divided)).most_common(1)[0][1]
        if (digits, alike) > score:
            best, score = delimiter, (digits, alike)
    return best or ","


def _has_row_names(head: list[list[str]], delimiter: str, *, quoted: bool) -> bool:
    """Whether each row begins with a name that the header lacks, as in R's ``write.table``."""
    if len(head) < 2 or len(head[0]) < 2:
        return False
    # The last row of a sample may be cut short.
    header, rows = head[0], head[1 : max(3, len(head) - 1)]
    if any(len(row) != len(header) + 1 for row in rows) or all_words(rows[0]):
        return False
    if len({row[0] for row in rows}) < len(rows) or not any(row[-1].strip() for row in rows):
        return False
    if quoted:
        return True
    # An unnamed last column, or a decimal comma between commas, also makes each row one longer.
    # R leaves no cell empty, and names no row by a measurement.
    if not all(row[-1].strip() for row in rows) or any(_FRACTION.search(row[0]) for row in rows):
        return False
    digits = [all(cell.isdigit() for cell in column) for column in zip(*rows, strict=True)]
    halves = delimiter == "," and any(left and right for left, right in pairwise(digits))
    return not halves and not _IDENTIFIER.fullmatch(fold(header[0]))
