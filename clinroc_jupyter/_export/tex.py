"""Tables as LaTeX with booktabs rules, to be pasted or ``\\input`` into a manuscript."""

import math
import re
import unicodedata
from collections.abc import Sequence

from clinroc_jupyter._export.columns import ColumnGroup, fit, one_line, run_on
from clinroc_jupyter._report.document import Cell, Table
from clinroc_jupyter._syntax.widths import serif_width

# The text of the article class, 345 pt, in ems of \footnotesize, and the gap between columns.
_ROOM, _GAP = 40.0, 0.95
_LINES_OF_A_PAGE = 48
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma "
    "sigma tau upsilon phi chi psi omega"
)
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
_SIGNS = "geq leq geq leq neq approx pm times div cdot infty rightarrow leftarrow uparrow downarrow"
_MATH = {
    **dict(zip("αβγδεζηθικλμνξοπρςστυφχψω", _GREEK.split(), strict=True)),
    **dict(zip("ΓΔΘΛΞΠΣΦΨΩ", _CAPITALS.split(), strict=True)),
    **dict(zip("≥≤⩾⩽≠≈±×÷·∞→←↑↓", _SIGNS.split(), strict=True)),
    **{"µ": "mu", "∆": "Delta", "√": "surd", "～": "sim", "∼": "sim"},
}
_ESCAPES = {
    **{sign: rf"$\{name}$" for sign, name in _MATH.items()},
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    # After the end of a row, a bracket or a star would be read as its option.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
    "–": "--",
    "—": "---",
    "′": "$'$",
    "°": r"$^\circ$",
    "℃": r"$^\circ$C",
    "‰": r"\textperthousand{}",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "…": r"\ldots{}",
    "ο": "o",
    "\u00a0": "~",
    "\u2009": r"\,",
    "\u202f": r"\,",
}
_SCRIPTS = {"<super>": "textsuperscript", "<sub>": "textsubscript"}
_NUMBERING = re.compile(r"^(Table|表)\s*\d+[.．]?\s*")


def latex(tables: Sequence[Table]) -> str:
    """The tables, under a comment that names the packages they need.

    A table wider than the text goes on in parts, each with the row names: scaled to fit, it
    would be too small to read. One longer than a page breaks across pages.
    """
    fitted = [(table, fit(table, _width, _ROOM, _GAP)) for table in tables]
    # All or none: floats would overtake a long table, and overfill the page on which it starts.
    floating = all(_lines(table, parts) <= _LINES_OF_A_PAGE for table, parts in fitted)
    body = "\n\n".join(_table(table, parts, floating=floating) for table, parts in fitted)
    packages = "booktabs" if floating else "booktabs, longtable"
    needs = [rf"% In the preamble: \usepackage{{{packages}}}"]
    if re.search("[\u2e80-\u9fff\uff00-\uffef]", body):
        needs.append(r"% For the Chinese text, add \usepackage{ctex} and compile with XeLaTeX.")
    return "\n".join([*needs, body, ""])


def _lines(table: Table, parts: Sequence[ColumnGroup]) -> float:
    """About how many lines the table takes."""
    lines = _width(table.caption + run_on(table.footnotes)) / _ROOM
    for part in parts:
        for row in (table.header, *table.rows):
            lines += 0.3 * part.stacked + max(
                sum(math.ceil(_width(line) / width - 1e-6) for line in part.lines(row[column]))
                for column, width in zip(part.columns, part.widths, strict=True)
            )
    return lines + 2 * len(parts)


def _table(table: Table, parts: Sequence[ColumnGroup], *, floating: bool) -> str:
    caption = rf"\caption{{{_escape(_NUMBERING.sub('', table.caption))}}}"  # LaTeX numbers it
    setup = [r"\footnotesize", r"\setlength{\tabcolsep}{4pt}"]
    note = run_on(table.footnotes)
    notes = [r"\par\smallskip\raggedright", rf"\noindent {_escape(note)}\par"] if note else []
    body = []
    for number, part in enumerate(parts):
        sides = "".join("l" if column < table.stubs else "c" for column in part.columns)
        alignment = rf"@{{\extracolsep{{\fill}}}}{sides}@{{}}"
        head = [r"\toprule", *_spans(table, part), _row(table.header, table, part), r"\midrule"]
        rows = [_row(row, table, part) for row in table.rows]
        if floating:
            body += [r"\par\medskip", rf"\begin{{tabular*}}{{\linewidth}}{{{alignment}}}", *head]
            body += [*rows, r"\bottomrule", r"\end{tabular*}"]
            continue
        # Every longtable counts as a new table.
        if number:
            body.append(r"\addtocounter{table}{-1}")
        body.append(rf"\begin{{longtable}}{{{alignment}}}")
        body += [] if number else [caption + r" \\", *head, r"\endfirsthead"]
        body += [*head, r"\endhead", r"\bottomrule", r"\endfoot", *rows, r"\end{longtable}"]
    if floating:
        opening = [r"\begin{table}[htbp]", r"\centering", caption]
        return "\n".join([*opening, *setup, *body, *notes, r"\end{table}"])
    setup += [r"\setlength{\LTleft}{0pt}", r"\setlength{\LTright}{0pt}"]
    return "\n".join([r"\begingroup", *setup, *body, *notes, r"\endgroup"])


def _width(text: str) -> float:
    """Computer Modern is wider than Times."""
    return 1.06 * serif_width(text)


def _spans(table: Table, part: ColumnGroup) -> list[str]:
    cells, rules, start = [], [], 1
    for text, count in part.over(table):
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{_escape(text)}}}")
        if text:
            rules.append(rf"\cmidrule(lr){{{start}-{start + count - 1}}}")
        start += count
    return [" & ".join(cells) + r" \\", "".join(rules)] if rules else []


def _row(cells: Sequence[Cell], table: Table, part: ColumnGroup) -> str:
    written = []
    for column, width in zip(part.columns, part.widths, strict=True):
        lines = part.lines(cells[column])
        stub = column < table.stubs
        joined = r"\\".join(map(_escape, lines))
        if max(map(_width, lines)) > width + 1e-6:
            align = r"\raggedright" if stub else r"\centering"
            breakable = joined.replace(r"\_", r"\_\allowbreak{}")
            joined = rf"\parbox[t]{{{width:.1f}em}}{{{align}\hspace{{0pt}}{breakable}\strut}}"
        elif len(lines) > 1:
            align = "l" if stub else "c"
            joined = rf"\begin{{tabular}}[t]{{@{{}}{align}@{{}}}}{joined}\end{{tabular}}"
        written.append(rf"\quad {joined}" if cells[column].indent else joined)
    return " & ".join(written) + (r" \\[2pt]" if part.stacked else r" \\")


def _escape(text: str) -> str:
    unjoined = re.sub("-(?=-)", "-\0", unicodedata.normalize("NFC", one_line(text)))
    return "".join(map(_character, unjoined)).replace("\0", "{}")  # "--" would become a dash


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    plain = unicodedata.normalize("NFKC", character)
    script = _SCRIPTS.get(unicodedata.decomposition(character).partition(" ")[0])
    if script:
        return rf"\{script}{{{''.join(map(_character, plain))}}}"
    # Roman numerals, as in "stage Ⅲ", have no glyph in TeX's fonts.
    return plain if unicodedata.category(character) == "Nl" else character
