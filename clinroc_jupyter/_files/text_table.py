"""A table in text, delimited or in HTML: from its bytes to a data frame."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clinroc_jupyter._columns.cells import SPACES, is_missing
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.written import written
from clinroc_jupyter._files.frames import (
    Column,
    assemble,
    decimal_of,
    may_be_numeric,
    typed,
    whole_if_possible,
)
from clinroc_jupyter._files.grid import all_words
from clinroc_jupyter._files.header import HEAD_ROWS
from clinroc_jupyter._files.layout import Layout, layout_of
from clinroc_jupyter._files.text_cells import TextCells, listed, parsed, plain_numbers
from clinroc_jupyter._files.text_columns import TextColumns, regular
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._text.words import Finding
from clinroc_jupyter.errors import RocError

_BATCH_CELLS = 100_000  # the columns of a wide table are converted many at a time

# With Big5 among them, much GBK is taken for it.
_CANDIDATES = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252", "cp932")
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][0-9@-\xff]*")

_DELIMITERS = "\t;|,，"
_DECLARED = re.compile(r'"?sep=([\t -~])"?(?:\r\n?|\n)')
_QUOTED_AS_BY_R = re.compile(r'"[^\r\n]*"\r?\n"')  # the names of the columns, and of the first row
_IDENTIFIER = re.compile(
    r"(?:.*[ _.])?(?:id|no\.?)|patient|subject|case|sample|record|name|.*号|姓名|患者|病例|样本"
)
_FRACTION = re.compile(r"^\W*[0-9]+[.,][0-9]+\s*$")
_SAMPLE_BYTES = 2_000_000
_USUAL_HEAD = 50_000  # letters
_SAMPLE_CELLS = 50

_MARKUP = re.compile(
    r"\s*(?:<(?:html|!doctype|!--|table|\?xml|meta|head|body|style|div)|mime-version)", re.I
)
_WIDEST_SPAN = 1000  # HTML's own limit


def read_text(data: bytes, encoding: str | None, seen: list[object]) -> pd.DataFrame:
    data, findings = as_utf8(data, encoding)
    cells: TextCells | TextColumns
    if is_markup(_start(data)):
        cells, delimiter = listed(rows_of(data.decode())), ""
    else:
        cells, delimiter, more = split(data)
        findings += more
    grid = cells.grid()
    layout = layout_of(grid, seen)
    if delimiter and isinstance(cells, TextCells):
        _check_lengths(cells, grid.filled, layout, delimiter)
        if b'"' in data:
            _check_quotes(cells, layout, delimiter)
    decimal = decimal_of(grid, layout, delimiter)
    return assemble(dict(_columns(cells, layout, decimal)), layout, decimal, findings)


def _start(data: bytes) -> str:
    return data[:_SAMPLE_BYTES].decode(errors="ignore")


def _columns(
    cells: TextCells | TextColumns, layout: Layout, decimal: str
) -> Iterator[tuple[str, Column]]:
    names, count = list(layout.columns), len(layout.rows)
    step = 1 + _BATCH_CELLS // count
    for start in range(0, len(names), step):
        batch = names[start : start + step]
        texts = cells.texts(layout.rows, [layout.columns[name] for name in batch])
        numbers, done = np.empty((len(batch), count)), 0
        for chunk in filter(len, texts.chunks):
            numbers.ravel()[done : done + len(chunk)] = plain_numbers(chunk, decimal)
            done += len(chunk)
        for place, (name, values) in enumerate(zip(batch, numbers, strict=True)):
            yield name, _column(texts.slice(place * count, count), values, name, decimal)


def _check_lengths(cells: TextCells, filled: Bools, layout: Layout, delimiter: str) -> None:
    """Only empty cells may be absent or extra."""
    width, sizes = int(cells.sizes[layout.header].max()), cells.sizes[layout.rows]
    wrong = filled[layout.rows, width:].any(axis=1)
    # Between spaces an empty cell leaves no trace, so the rest of its row would shift.
    if delimiter == " ":
        wrong |= sizes < width
    if wrong.any():
        raise RocError(
            "ragged_row",
            row=int(layout.rows[wrong][0]) + 1,
            count=int(sizes[wrong][0]),
            header=int(layout.header[-1]) + 1,
            width=width,
            delimiter=delimiter,
        )


def _check_quotes(cells: TextCells, layout: Layout, delimiter: str) -> None:
    """A stray quotation mark makes one cell of the rows after it, and those patients vanish."""
    header = layout.header[-1]
    for place in cells.broken().tolist():
        lines = (line.split(delimiter) for line in cells.cells[place].as_py().splitlines()[1:])
        whole = (parts for parts in lines if len(parts) >= cells.sizes[header])
        row = cells.row_of(place)
        if row > header and any(written(part.strip()) for parts in whole for part in parts):
            raise RocError("open_quote", row=row + 1)


def _column(text: pa.ChunkedArray, values: Floats, name: str, decimal: str) -> Column:
    """Numbers in bulk, unless the column has other things than plain numbers and gaps."""
    if not (unread := np.isnan(values)).any():
        return Column(whole_if_possible(values))
    others = text if unread.all() else text.filter(unread)
    # Most columns of words show it at once, which saves looking for their distinct cells.
    words = [cell for cell in others.slice(0, _SAMPLE_CELLS).to_pylist() if not _convertible(cell)]
    distinct = words or others.unique().to_pylist()
    if all(map(is_missing, distinct)):
        rows = np.flatnonzero(unread)
        marked = {mark: rows[pc.equal(others, mark).to_numpy()] for mark in distinct if mark}
        return Column(values, {mark: own.tolist() for mark, own in marked.items()})
    empty = pc.equal(text, "")
    column = (pc.if_else(empty, None, text) if pc.any(empty).as_py() else text).to_pandas()
    if all(map(_convertible, distinct)):
        return typed(column, name, decimal) or Column(column)
    return Column(column)


def _convertible(cell: str) -> bool:
    return may_be_numeric(cell) or cell.lower() in ("true", "false")


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, list[Finding]]:
    """Most files are that already, and are neither decoded nor copied."""
    if encoding is None and b"\0" not in data:
        with suppress(pa.ArrowInvalid):
            ends = pa.py_buffer(np.array([0, len(data)], np.int64))
            pa.LargeStringArray.from_buffers(1, ends, pa.py_buffer(data)).validate(full=True)
            return data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a"), []
    text, findings = decoded(data, encoding)
    return text.encode(), findings


def decoded(data: bytes, encoding: str | None) -> tuple[str, list[Finding]]:
    """The text, with a note if its encoding is not Unicode and was not stated."""
    findings = []
    if encoding is None:
        import chardet

        detected = chardet.detect(_evidence(data), include_encodings=_CANDIDATES)["encoding"]
        encoding = codecs.lookup(detected or "utf-8").name
        if not encoding.startswith("utf"):
            known_as = "gbk" if encoding == "gb18030" else encoding
            others = [f"encoding: {name}" for name in ("gbk", "big5", "cp1252") if name != known_as]
            findings.append(Finding("encoding_guessed", {"encoding": known_as, "others": others}))
    try:
        text = data.decode(encoding)
    except LookupError:
        raise RocError("unknown_encoding", option="encoding", encoding=encoding) from None
    except UnicodeError as error:
        raise _wrong(data.count(b"\n", 0, getattr(error, "start", 0)), encoding) from None
    if "\0" in text:
        raise _wrong(text.count("\n", 0, text.index("\0")), encoding)
    # Control-Z ends a file from DOS.
    return text.removeprefix("\ufeff").removesuffix("\x1a"), findings


def _evidence(data: bytes) -> bytes:
    """The distinct words beyond ASCII, which a sheet's numbers and English names would drown."""
    if b"\0" in data:  # UTF-16, whose words cannot be cut out byte by byte
        return data
    return b" ".join(dict.fromkeys(_BEYOND_ASCII.findall(data)))


def _wrong(lines_above: int, encoding: str) -> RocError:
    other = "utf-8" if encoding.lower().startswith("gb") else "gbk"
    return RocError(
        "wrong_encoding", option="encoding", row=lines_above + 1, encoding=encoding, other=other
    )


def split(data: bytes) -> tuple[TextCells | TextColumns, str, list[Finding]]:
    """The rows as a spreadsheet would show them, the delimiter, and any note."""
    text = _start(data)
    if declared := _DECLARED.match(text):
        data, text = data[declared.end() :], text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(text)
    findings = []
    head = _head(text, delimiter)
    if _has_row_names(head, delimiter, quoted=_QUOTED_AS_BY_R.match(text) is not None):
        data = f'""{delimiter}'.encode() + data
        findings.append(Finding("row_names", {"name": head[0][0]}))
    return regular(data, delimiter) or parsed(data, delimiter), delimiter, findings


def _head(text: str, delimiter: str) -> list[list[str]]:
    cells = parsed(text[:_USUAL_HEAD].encode(), delimiter)
    if len(cells.sizes) <= HEAD_ROWS + 1 and len(text) > _USUAL_HEAD:
        cells = parsed(text.encode(), delimiter)
    return [row for row in cells.head(HEAD_ROWS) if row not in ([], [""])]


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


def is_markup(text: str) -> bool:
    return _MARKUP.match(text) is not None


def rows_of(text: str) -> Iterator[list[str]]:
    """The cells as Excel shows them. A cell merged downwards counts for each of its rows."""
    import lxml.html

    if not re.search("<t[dh][ >]", text, re.I) or text.lstrip()[0] != "<":
        raise RocError("file_is_markup")
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    page = lxml.html.document_fromstring(text.encode(), parser)
    for line_break in page.iter("br"):
        line_break.tail = f" {line_break.tail or ''}"
    # Column -> the text of a cell above, and the last row that it covers.
    merged: dict[int, tuple[str, int]] = {}
    for number, row in enumerate(page.xpath("//tr[not(.//tr)]")):
        cells = {place: text for place, (text, last) in merged.items() if last >= number}
        place = 0
        for cell in row.iterchildren("td", "th"):
            while place in cells:
                place += 1
            content = " ".join(cell.text_content().split())
            for step in range(min(_span(cell.get("colspan")), _WIDEST_SPAN)):
                cells[place] = "" if step else content
                merged[place] = cells[place], number + _span(cell.get("rowspan")) - 1
                place += 1
        yield [cells.get(place, "") for place in range(max(cells, default=-1) + 1)]


def _span(given: str | None) -> int:
    return int(given) if re.fullmatch("[1-9][0-9]{0,6}", given or "") and given else 1
