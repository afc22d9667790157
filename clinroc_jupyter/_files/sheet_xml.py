"""What calamine does not pass on: an .xlsx sheet's extent, hidden rows, percents and origin."""

import io
import posixpath
import re
import zipfile
from xml.etree import ElementTree

from clinroc_jupyter.errors import RocError

# calamine holds the whole rectangle of a sheet in memory, empty cells included.
_MOST_SPANNED = 50_000_000
_ALWAYS_READ = 1_000_000
_SPARSEST = 100

_FILLED_CELL = re.compile(rb' r="([A-Z]+)([0-9]+)"[^<>/]*>\s*<[^/]')
_VALUE = re.compile(rb"<(?:\w+:)?(?:v(?: [^<>/]*)?>[^<]|is>)")
_ERROR_CELL = re.compile(rb' t="e"(?=[^<>]*>)')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row(?=[^<>]* hidden="(?:1|true)")[^<>]* r="([0-9]+)"')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_BUILT_IN_PERCENTS = {"9", "10"}


class SheetXml:
    """Rows and columns count from 0."""

    def __init__(self, data: bytes, most_bytes: int) -> None:
        self._data, self._archive = data, zipfile.ZipFile(io.BytesIO(data))
        size = sum(member.file_size for member in self._archive.infolist())
        if size > most_bytes:
            raise RocError("workbook_too_large", size=size / 1e6, most=most_bytes / 1e6)
        links = self._elements("xl/_rels/workbook.xml.rels", "{*}Relationship")
        targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
        self._parts = {
            sheet.get("name"): targets[link].lstrip("/")
            for sheet in self._elements("xl/workbook.xml", "{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }

    def _read(self, part: str) -> bytes:
        # Excel takes the names of parts in any case, and with backslashes.
        names = {name.replace("\\", "/").lower(): name for name in self._archive.namelist()}
        return self._archive.read(names[part.lower()]) if part.lower() in names else b""

    def _sheet(self, name: str) -> bytes:
        return self._read(self._parts.get(name, ""))

    def _elements(self, part: str, path: str) -> list[ElementTree.Element]:
        xml = self._read(part)
        return ElementTree.fromstring(xml).findall(path) if xml else []

    def counts_from_1904(self) -> bool:
        settings = self._elements("xl/workbook.xml", "{*}workbookPr")
        return any(setting.get("date1904") in ("1", "true") for setting in settings)

    def has_values(self, sheet: str) -> bool:
        return _VALUE.search(self._sheet(sheet)) is not None

    def for_calamine(self, sheet: str) -> bytes:
        """The workbook, once this sheet is known to fit in memory."""
        xml = self._sheet(sheet)
        _check_extent(xml)
        if b' t="e"' not in xml:
            return self._data
        # calamine gives an error such as #N/A as an empty cell; as text, it is counted.
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as copy:
            for name in self._archive.namelist():
                part = self._archive.read(name)
                copy.writestr(name, _ERROR_CELL.sub(b' t="str"', xml) if part == xml else part)
        return packed.getvalue()

    def hidden_rows(self, sheet: str) -> list[int]:
        return [int(row) - 1 for row in _HIDDEN_ROW.findall(self._sheet(sheet))]

    def percent_cells(self, sheet: str) -> dict[int, list[int]]:
        """By column, the rows of the cells in which 0.55 is shown as 55%."""
        formats = _BUILT_IN_PERCENTS | {
            number_format.get("numFmtId")
            for number_format in self._elements("xl/styles.xml", "{*}numFmts/{*}numFmt")
            if "%" in _LITERAL.sub("", number_format.get("formatCode", ""))
        }
        styles = enumerate(self._elements("xl/styles.xml", "{*}cellXfs/{*}xf"))
        wanted = "|".join(str(place) for place, style in styles if style.get("numFmtId") in formats)
        rows_by_column: dict[int, list[int]] = {}
        if wanted:
            pattern = rf'<(?:\w+:)?c(?=[^<>]* s="(?:{wanted})")[^<>]* r="([A-Z]+)([0-9]+)"'
            for cell in re.finditer(pattern.encode(), self._sheet(sheet)):
                rows_by_column.setdefault(_column_number(cell[1]) - 1, []).append(int(cell[2]) - 1)
        return rows_by_column


def _check_extent(xml: bytes) -> None:
    """Refuse a sheet with a stray entry far from its table, which would exhaust the memory."""
    letters, last_row, count = {b"A"}, b"0", 0
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        if len(cell[2]) > len(last_row) or (len(cell[2]) == len(last_row) and cell[2] > last_row):
            last_row = cell[2]
        count += 1
    last_column = max(letters, key=_column_number)
    spanned = _column_number(last_column) * int(last_row)
    if spanned > min(_MOST_SPANNED, max(_ALWAYS_READ, _SPARSEST * count)):
        raise RocError("sheet_too_large", column=last_column.decode(), row=int(last_row))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
