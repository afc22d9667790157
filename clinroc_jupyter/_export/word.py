"""Reports and editable three-line tables as a Word document."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from typing import Any

from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt
from docx.text.paragraph import Paragraph as WordParagraph

from clinroc_jupyter._export.columns import ColumnGroup, fit, legal, one_line, run_on
from clinroc_jupyter._export.typography import pieces
from clinroc_jupyter._export.word_styles import TABLE_STYLES, blank_document
from clinroc_jupyter._report.document import (
    Block,
    Cell,
    Code,
    Heading,
    PageBreak,
    Paragraph,
    Picture,
    Table,
)
from clinroc_jupyter._syntax.widths import serif_width
from clinroc_jupyter._text.words import Words

_A4_MM, _MARGIN_MM = (210, 297), 17.5  # which leaves a double column, 175 mm
_TALLEST_PICTURE_MM = 225
_PADDING = 2.5  # points on each side of a cell
_GAP = 2 * _PADDING + 3
_KEPT_WHOLE = 12  # a table of no more rows is not split over two pages
_NUMBERING = re.compile(r"^[^\W\d]+\s?S?\d+[.．]?(?=\s)")
_LOOKS = {
    "plain": "",
    "italic": "<w:i/>",
    "raised": '<w:vertAlign w:val="superscript"/>',
    "marked": '<w:highlight w:val="yellow"/>',
}
_RULE = (
    '<w:tcBorders><w:bottom w:val="single" w:sz="6" w:space="0" w:color="000000"/></w:tcBorders>'
)
_KEEP = "<w:keepNext/>"
_INDENT = 180  # twips: about one em
_CHINESE = re.compile("[\u2e80-\u9fff]")


@dataclass(frozen=True)
class _Layout:
    landscape: bool = False
    points: int = 0
    parts: Sequence[ColumnGroup] = ()


def word_bytes(blocks: Sequence[Block], language: str, *, upright: bool = False) -> bytes:
    """A4 pages, turned for a wide table unless all must be ``upright``. Level 0 is the title."""
    document = blank_document(language)
    layouts = [
        _layout(block, upright=upright) if isinstance(block, Table) else _Layout()
        for block in blocks
    ]
    turned = [layout.landscape for layout in layouts]
    for index in reversed(range(len(blocks) - 1)):
        if isinstance(blocks[index], Heading | PageBreak):  # it stays with what it heads
            turned[index] = turned[index + 1]
        elif isinstance(blocks[index], Table) and index and turned[index - 1] and turned[index + 1]:
            turned[index] = True  # and not alone on an upright page between two turned ones
    _set_page(document, landscape=any(turned[:1]))
    for index, block in enumerate(blocks):
        if index and turned[index] != turned[index - 1]:
            _end_section(document)
            _set_page(document, landscape=turned[index])
        match block:
            case Heading():
                style = f"Heading {min(block.level, 3)}" if block.level else "Title"
                layout = _paragraph(document, block.text, style).paragraph_format
                # After a change of orientation the page is new already.
                broken = index > 1 and isinstance(blocks[index - 1], PageBreak)
                layout.page_break_before = (broken and turned[index] == turned[index - 2]) or None
            case Paragraph():
                style = "Reference" if block.style == "reference" else "Normal"
                _paragraph(document, block.text, style, lead=block.lead)
            case Code():
                _paragraph(document, block.text, "Code")
            case Picture():
                _picture(document, block)
            case Table():
                fitted = replace(layouts[index], landscape=turned[index])
                _table(document, block, fitted, Words(language))
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _room(*, landscape: bool) -> float:
    """The width of the text, in points."""
    return Mm(_A4_MM[landscape] - 2 * _MARGIN_MM).pt


def _layout(table: Table, *, upright: bool) -> _Layout:
    """In one piece if at all possible: upright, or else turned, or else turned and smaller."""
    usual, small = TABLE_STYLES
    tried = (
        [(False, usual), (False, small)]
        if upright
        else [(False, usual), (True, usual), (True, small)]
    )
    layouts = [
        _Layout(
            turned, points, fit(table, serif_width, _room(landscape=turned) / points, _GAP / points)
        )
        for turned, points in tried
    ]
    return min(layouts, key=lambda layout: len(layout.parts))


def _set_page(document: Document, *, landscape: bool) -> None:
    section = document.sections[-1]
    section.orientation = WD_ORIENT.LANDSCAPE if landscape else WD_ORIENT.PORTRAIT
    section.page_width, section.page_height = Mm(_A4_MM[landscape]), Mm(_A4_MM[not landscape])
    section.left_margin = section.right_margin = Mm(_MARGIN_MM)
    section.top_margin = section.bottom_margin = Mm(20)
    section.footer_distance = Mm(10)


def _end_section(document: Document) -> None:
    document.add_section()
    # The break comes in an empty paragraph, which after a full page would make a blank one.
    last, empty = (paragraph._p for paragraph in document.paragraphs[-2:])
    last.set_sectPr(empty.xpath("w:pPr/w:sectPr")[0])
    document.element.body.remove(empty)


def _styled(document: Document, style: str) -> WordParagraph:
    """By the style's id: python-docx would look a name up among all the styles, each time."""
    paragraph = document.add_paragraph()
    paragraph._p.style = style.replace(" ", "")
    return paragraph


def _paragraph(document: Document, text: str, style: str, lead: str = "") -> WordParagraph:
    paragraph = _styled(document, style)
    rest = run_on([lead, text]).removeprefix(lead) if lead else text
    runs = _runs(lead, bold=True) + _runs(rest, typeset=style not in ("Code", "Reference"))
    paragraph._p.extend(parse_xml(f"<w:p {nsdecls('w')}>{runs}</w:p>"))
    return paragraph


def _runs(text: str, *, bold: bool = False, typeset: bool = True, heading: bool = False) -> str:
    """``text`` as XML. A name or a line of code is not ``typeset``, but stays as it was typed."""
    runs = []
    for piece, look in (
        pieces(legal(text), heading=heading) if typeset else [(legal(text), "plain")]
    ):
        if not piece:
            continue
        # The hint gives quotation marks and dashes their Chinese shapes.
        looks = '<w:rFonts w:hint="eastAsia"/>' if _CHINESE.search(piece) else ""
        looks += ("<w:b/>" if bold else "") + _LOOKS[look]
        opening = '<w:t xml:space="preserve">'
        content = escape(piece).replace("\n", f"</w:t><w:br/>{opening}")
        content = content.replace("\t", f"</w:t><w:tab/>{opening}")
        runs.append(f"<w:r><w:rPr>{looks}</w:rPr>{opening}{content}</w:t></w:r>")
    return "".join(runs)


def _caption(document: Document, text: str) -> WordParagraph:
    """Its number, such as ``Table 1.``, is bold."""
    paragraph = _styled(document, "Caption")
    number = match.group() if (match := _NUMBERING.match(text)) else ""
    runs = _runs(number, bold=True) + _runs(text.removeprefix(number))
    paragraph._p.extend(parse_xml(f"<w:p {nsdecls('w')}>{runs}</w:p>"))
    return paragraph


def _picture(document: Document, picture: Picture) -> None:
    paragraph = document.add_paragraph()
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    layout = paragraph.paragraph_format
    layout.keep_with_next, layout.line_spacing = True, 1.0
    layout.space_before, layout.space_after = Pt(10), Pt(0)
    width = Mm(min(picture.width_mm, _A4_MM[0] - 2 * _MARGIN_MM))
    shape: Any = paragraph.add_run().add_picture(io.BytesIO(picture.png), width=width)
    shrink = min(1, Mm(_TALLEST_PICTURE_MM) / shape.height)
    shape.width, shape.height = round(shape.width * shrink), round(shape.height * shrink)
    shape._inline.docPr.set("descr", one_line(picture.caption))
    _caption(document, picture.caption).paragraph_format.keep_together = True


def _table(document: Document, table: Table, layout: _Layout, words: Words) -> None:
    for number, part in enumerate(layout.parts):
        caption = words("report.continued", caption=table.caption) if number else table.caption
        _caption(document, caption).paragraph_format.keep_with_next = True
        document.element.body.sectPr.addprevious(parse_xml(_table_xml(table, part, layout)))
    notes = _paragraph(document, run_on(table.footnotes), "Table Note").paragraph_format
    notes.space_after, notes.keep_together = Pt(10), True


def _table_xml(table: Table, part: ColumnGroup, layout: _Layout) -> str:
    """Written as XML, which for a thousand rows is far quicker than python-docx's cells."""
    spare = (_room(landscape=layout.landscape) / layout.points - sum(part.widths)) / len(
        part.widths
    )
    twips = [int((width + spare) * layout.points * 20) for width in part.widths]
    style = TABLE_STYLES[layout.points].replace(" ", "")
    row = partial(_row_xml, table, part, twips, style)
    rule = 'w:val="single" w:sz="12" w:space="0" w:color="000000"'
    padding = f'w:w="{round(_PADDING * 20)}" w:type="dxa"'
    last = len(table.rows) - 1
    rows = (
        [_spans_xml(table, part, twips, style)] if any(text for text, _ in part.over(table)) else []
    )
    rows.append(row(table.header, header=True, keep=True))
    for index, cells in enumerate(table.rows):
        keep = bool(table.footnotes) if index == last else last < _KEPT_WHOLE
        rows.append(row(cells, header=False, keep=keep))
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in twips)
    return (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(twips)}" w:type="dxa"/>'
        f'<w:jc w:val="center"/><w:tblBorders><w:top {rule}/><w:bottom {rule}/></w:tblBorders>'
        '<w:tblLayout w:type="fixed"/>'
        f"<w:tblCellMar><w:left {padding}/><w:right {padding}/></w:tblCellMar></w:tblPr>"
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _row_xml(
    table: Table,
    part: ColumnGroup,
    twips: list[int],
    style: str,
    cells: Sequence[Cell],
    *,
    header: bool,
    keep: bool,
) -> str:
    written = []
    for column, width in zip(part.columns, twips, strict=True):
        cell, stub = cells[column], column < table.stubs
        runs = _runs("\n".join(part.lines(cell)), typeset=header or not stub, heading=header)
        indent = f'<w:ind w:left="{_INDENT}"/>' if cell.indent else ""
        layout = f'{_KEEP if keep else ""}{indent}<w:jc w:val="{"left" if stub else "center"}"/>'
        box = f'{_RULE}<w:vAlign w:val="center"/>' if header else ""
        written.append(_cell_xml(width, box, style, layout, runs))
    return _whole_row(written, header=header)


def _spans_xml(table: Table, part: ColumnGroup, twips: list[int], style: str) -> str:
    written, start = [], 0
    for text, count in part.over(table):
        box = f'<w:gridSpan w:val="{count}"/>{_RULE if text else ""}'
        width, layout = sum(twips[start : start + count]), f'{_KEEP}<w:jc w:val="center"/>'
        written.append(_cell_xml(width, box, style, layout, _runs(one_line(text), heading=True)))
        start += count
    return _whole_row(written, header=True)


def _cell_xml(width: int, box: str, style: str, layout: str, runs: str) -> str:
    return (
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{box}</w:tcPr>'
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{layout}</w:pPr>{runs}</w:p></w:tc>'
    )


def _whole_row(cells: Sequence[str], *, header: bool) -> str:
    repeated = "<w:tblHeader/>" if header else ""
    return f"<w:tr><w:trPr><w:cantSplit/>{repeated}</w:trPr>{''.join(cells)}</w:tr>"
