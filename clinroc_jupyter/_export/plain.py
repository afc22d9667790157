"""Tables as text: CSV, HTML, Markdown, LaTeX and aligned columns for a terminal."""

import base64
import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from itertools import zip_longest

from clinroc_jupyter._export.columns import ColumnGroup, fit, legal, one_line, spanned_header
from clinroc_jupyter._export.tex import latex
from clinroc_jupyter._export.typography import pieces
from clinroc_jupyter._report.document import (
    PLACEHOLDER,
    Block,
    Cell,
    Code,
    Heading,
    PageBreak,
    Paragraph,
    Picture,
    Table,
)
from clinroc_jupyter._syntax.widths import terminal_width, wrapped

__all__ = ["csv_bytes", "html", "html_page", "latex", "markdown", "text"]

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠].", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
# MathJax 3 and 2 leave these classes alone, so that "$5 to $9" is not typeset.
_NO_MATH = 'class="mathjax_ignore tex2jax_ignore"'
_MARKUP = re.compile(r"[\\`*_\[\]|$~]|<(?=[A-Za-z/!?])|&(?=#?\w+;)")
_TERMINAL = 100
_PAGE_STYLE = """
body { font: 11pt/1.5 "Times New Roman", "Liberation Serif", SimSun, "Songti SC",
       "Noto Serif CJK SC", serif; color: #000; background: #fff;
       max-width: 72em; margin: 2em auto; padding: 0 1em; }
.scroll { overflow-x: auto; margin: 1.5em 0; }
.clinroc-table { border-collapse: collapse; width: 100%; font-size: 10pt; }
.clinroc-table caption { text-align: left; font-weight: bold; padding-bottom: .4em; }
.clinroc-table thead { border-top: 2px solid; border-bottom: 1px solid; }
.clinroc-table tbody { border-bottom: 2px solid; }
.clinroc-table th, .clinroc-table td { padding: .25em .5em; text-align: center; }
.clinroc-table td { vertical-align: top; }
.clinroc-table .stub { text-align: left; }
.clinroc-table .indent { padding-left: 1.5em; }
.clinroc-table .span { border-bottom: 1px solid; }
.clinroc-table .number, .clinroc-table .detail { white-space: nowrap; }
.clinroc-table .detail { display: block; }
.clinroc-table tfoot td { text-align: left; font-size: 9pt; padding: .2em 0 0; }
figure { margin: 1.5em 0; }
img { max-width: 100%; }
pre { white-space: pre-wrap; background: #f4f4f4; padding: .6em; }
"""


def csv_bytes(table: Table) -> bytes:
    """The unrounded numbers. The byte order mark makes Excel read Chinese as UTF-8."""
    frame = table.numbers.astype(object).map(_inert).rename(columns=_inert)
    return frame.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig", "replace")


def _inert(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running a text as a formula."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value


def html(table: Table, *, caption: bool = True) -> str:
    """A ``<table>`` without styles. Cells have the class ``stub`` (row names) or ``number``."""
    parts = ['<table class="clinroc-table">']
    if caption and table.caption:
        parts.append(f"<caption {_NO_MATH}>{_inline(table.caption)}</caption>")
    header = _html_spans(table) + _html_row(table.header, table.stubs, "th")
    parts.append(f"<thead {_NO_MATH}>{header}</thead>")
    rows = (_html_row(row, table.stubs, "td") for row in table.rows)
    parts += [f"<tbody {_NO_MATH}>", *rows, "</tbody>"]
    if table.footnotes:
        span = len(table.header)
        notes = (f'<tr><td colspan="{span}">{_inline(note)}</td></tr>' for note in table.footnotes)
        parts += [f"<tfoot {_NO_MATH}>", *notes, "</tfoot>"]
    return "\n".join([*parts, "</table>"])


def _html_spans(table: Table) -> str:
    cells = (
        f'<th colspan="{count}" scope="colgroup" class="span">{_inline(text)}</th>'
        if text
        else f'<td colspan="{count}"></td>'
        for text, count in ColumnGroup(tuple(range(len(table.header))), (), False).over(table)
    )
    return f"<tr>{''.join(cells)}</tr>" if table.spans else ""


def _html_row(cells: Sequence[Cell], stubs: int, tag: str) -> str:
    written = []
    for column, cell in enumerate(cells):
        attributes = ' scope="col"' if tag == "th" else ""
        if column < stubs:
            attributes += ' class="stub indent"' if cell.indent else ' class="stub"'
        elif tag == "td" and len(cell.text) <= 24 and re.search(r"\d", cell.text):
            attributes += ' class="number"'
        detail = f' <span class="detail">{_inline(cell.detail)}</span>' if cell.detail else ""
        written.append(f"<{tag}{attributes}>{_inline(cell.text)}{detail}</{tag}>")
    return f"<tr>{''.join(written)}</tr>"


def _inline(words: str) -> str:
    return PLACEHOLDER.sub(r"<mark>\g<0></mark>", escape(legal(words), quote=False))


def _typeset(words: str) -> str:
    tags = {"italic": "i", "raised": "sup", "marked": "mark"}
    texts = ((escape(text, quote=False), tags.get(look)) for text, look in pieces(legal(words)))
    return "".join(f"<{tag}>{text}</{tag}>" if tag else text for text, tag in texts)


def html_page(blocks: Sequence[Block], language: str = "") -> str:
    """A page that needs no other file: three-line tables, and pictures within it."""
    names = (
        b.text if isinstance(b, Heading) else b.title
        for b in blocks
        if isinstance(b, Heading | Table)
    )
    return "\n".join(
        [
            "<!DOCTYPE html>",
            f'<html lang="{escape(language)}">',
            '<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(one_line(next(names, '')))}</title>",
            f"<style>{_PAGE_STYLE}</style>\n</head>",
            f"<body {_NO_MATH}>",
            *map(_html_block, blocks),
            "</body>\n</html>\n",
        ]
    )


def _html_block(block: Block) -> str:
    match block:
        case Heading():
            level = min(block.level + 1, 6)
            return f"<h{level}>{_inline(block.text)}</h{level}>"
        case Paragraph():
            lead = f"<strong>{_inline(block.lead)}</strong> " if block.lead else ""
            return f"<p>{lead}{_typeset(block.text)}</p>".replace("\n", "<br>")
        case PageBreak():
            return ""
        case Code():
            return f"<pre>{escape(legal(block.text))}</pre>"
        case Picture():
            source = "data:image/png;base64," + base64.b64encode(block.png).decode()
            return (
                f'<figure><img src="{source}" style="width: {block.width_mm:g}mm" '
                f'alt="{escape(one_line(block.caption))}">'
                f"<figcaption>{_inline(block.caption)}</figcaption></figure>"
            )
        case Table():
            return f'<div class="scroll">\n{html(block)}\n</div>'


def markdown(tables: Sequence[Table]) -> str:
    """Pipe tables, each with its caption above and its footnotes below."""
    paragraphs = []
    for table in tables:
        rules = [":--" if column < table.stubs else ":-:" for column in range(len(table.header))]
        header, *rows = (
            [*map(_markdown_cell, row)] for row in (spanned_header(table), *table.rows)
        )
        if table.caption:
            paragraphs.append(f"**{_unmarked(table.caption)}**")
        paragraphs.append("\n".join(f"| {' | '.join(row)} |" for row in (header, rules, *rows)))
        # At the start of a line these would open a list, a heading or a quotation.
        opening = re.compile(r"^(\d+(?=[.)] )|(?=[-+#>]))")
        paragraphs += [opening.sub(r"\1\\", _unmarked(note)) for note in table.footnotes]
    return "\n\n".join(paragraphs) + "\n"


def _markdown_cell(cell: Cell) -> str:
    return ("&emsp;" if cell.indent else "") + _unmarked(str(cell))


def _unmarked(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(words).strip())


def text(table: Table) -> str:
    """Aligned columns. A table wider than 100 goes on in parts, each with the row names."""
    lines = _wrap(table.caption, _TERMINAL) if table.caption else []
    table = replace(table, header=spanned_header(table), spans=())
    parts = fit(table, lambda words: terminal_width(words) / 2, _TERMINAL / 2 + 1, gap=1)
    for number, part in enumerate(parts):
        widths = [int(2 * width + 1e-6) for width in part.widths]
        rule = "-" * (sum(widths) + 2 * (len(widths) - 1))
        if number:
            lines.append("")
        lines += [rule, *_text_row(table.header, table, part, widths), rule]
        lines += [line for row in table.rows for line in _text_row(row, table, part, widths)]
        lines.append(rule)
    return "\n".join(lines + [line for note in table.footnotes for line in _wrap(note, _TERMINAL)])


def _text_row(
    cells: Sequence[Cell], table: Table, part: ColumnGroup, widths: list[int]
) -> list[str]:
    stacks = [
        _text_lines(cells[column], part, width)
        for column, width in zip(part.columns, widths, strict=True)
    ]
    lines = []
    for line in zip_longest(*stacks, fillvalue=""):
        padded = []
        for column, width, piece in zip(part.columns, widths, line, strict=True):
            space = " " * (width - terminal_width(piece))
            padded.append(piece + space if column < table.stubs else space + piece)
        lines.append("  ".join(padded).rstrip())
    return lines


def _text_lines(cell: Cell, part: ColumnGroup, width: int) -> list[str]:
    indent = "  " if cell.indent else ""
    room = max(width - len(indent), 2)
    return [indent + line for words in part.lines(cell) for line in _wrap(words, room)]


def _wrap(words: str, width: int) -> list[str]:
    return wrapped(one_line(words), width, terminal_width)
