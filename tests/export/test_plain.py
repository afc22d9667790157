import codecs
import io
import re
import shutil
import subprocess

import pandas as pd
import pytest
from lxml.html import document_fromstring
from markdown_it import MarkdownIt
from pypdf import PdfReader
from sample_charts import AWKWARD
from sample_tables import CHINESE_MEASURES, main_table, narrow_table, spanned_table
from wcwidth import wcswidth

from clinroc_jupyter._export.plain import csv_bytes, html, html_page, latex, markdown, text
from clinroc_jupyter._report.document import Code, Heading, Paragraph, Picture

NAMES = (*AWKWARD, "a|b", r"a\b", "*a* `b` [c](d)", "&amp;", "白蛋白")


def printed(table):
    return [[str(cell) for cell in row] for row in (table.header, *table.rows)]


def texts(page, path):
    return [element.text_content() for element in page.xpath(path)]


def cells(page):
    return [texts(row, "th | td") for row in page.xpath("//thead/tr | //tbody/tr")]


def test_csv_reads_back_exactly_and_excel_knows_its_encoding():
    table = main_table(["白蛋白（g/L）", 'BMI, "kg/m²"'])
    content = csv_bytes(table)
    assert content.startswith(codecs.BOM_UTF8)
    read = pd.read_csv(io.BytesIO(content), converters={"auc": float})
    pd.testing.assert_frame_equal(read, table.numbers, check_exact=True)


def test_csv_disarms_formulas_and_nothing_else():
    armed = ["=SUM(A1)", "+a", "-2+3", "@a", "\t=a", " =a"]
    harmless = [*AWKWARD[1:], ">=", "<=", "-1.5", "-", "<0.01"]
    table = main_table(numbers=pd.DataFrame({"=key": armed + harmless}))
    read = pd.read_csv(io.BytesIO(csv_bytes(table)))
    assert read["'=key"].tolist() == ["'" + name for name in armed] + harmless
    assert table.numbers["=key"].tolist() == armed + harmless


def test_html_reads_back_and_is_closed_to_mathjax():
    table = main_table(NAMES, caption="<i>$1 to $2", footnotes=("<script>$3 or $4",))
    fragment = html(table)
    page = document_fromstring(fragment)
    assert fragment.startswith('<table class="clinroc-table">')
    assert cells(page) == printed(table)
    assert texts(page, "//caption | //tfoot//td") == [table.caption, table.footnotes[0]]
    assert texts(page, "//tbody//span[@class='detail']")[0] == "(0.619 to 0.820)"
    dollars = "//text()[contains(., '$')]"
    ignored = f"{dollars}[ancestor::*[contains(@class, 'mathjax_ignore')]]"
    assert len(page.xpath(dollars)) == len(page.xpath(ignored)) == 3
    assert "<caption" not in html(table, caption=False)


def test_a_page_holds_every_block_as_text():
    blocks = [
        Heading("<b>x</b>"),
        Paragraph("a<b [AUTHOR: assay]", lead="&"),
        Code("y ~ <x>"),
        Picture(b"png", 85, 'Figure "1"'),
        narrow_table(),
    ]
    page = document_fromstring(html_page(blocks, "zh").encode())
    assert page.xpath("@lang | //meta/@charset | //title/text()") == ["zh", "utf-8", "<b>x</b>"]
    found = [texts(page, f"//{tag}")[0] for tag in ("h2", "p", "mark", "pre")]
    assert found == ["<b>x</b>", "& a<b [AUTHOR: assay]", "[AUTHOR: assay]", "y ~ <x>"]
    assert (page.xpath("//img/@src")[0], page.xpath("//img/@alt")[0]) == (
        "data:image/png;base64,cG5n",
        'Figure "1"',
    )
    assert cells(page) == printed(blocks[-1])


def test_markdown_renders_to_the_same_text():
    table = main_table(NAMES, footnotes=("1. One.", "# Two", "- Three", "* p < 0.05", "> 4"))
    page = document_fromstring(MarkdownIt().enable("table").render(markdown([table])))
    assert cells(page) == printed(table)
    assert texts(page, "//p") == [table.caption, *table.footnotes]


def test_latex_escapes_every_special_character():
    source = latex([narrow_table([*AWKWARD, "≤ −∞ 10⁹/L β Ⅲ", r"{a}^~\#", "[a]--"])])
    assert source.isascii()
    for escaped in (
        r"age\textless{}limit &",
        r"\$5 to \$9 &",
        r"\_score &",
        r"50\% \& up &",
        r"$\leq$ $-$$\infty$ 10\textsuperscript{9}/L $\beta$ III &",
        r"\{a\}\textasciicircum{}\textasciitilde{}\textbackslash{}\# &",
        r"{[}a{]}-{}- &",
        r"0.731 (0.619 to 0.820) & $\geq$ 0.31305 \\",
        r"\caption{Diagnostic accuracy}",
    ):
        assert escaped in source
    assert "ctex" not in source
    assert "ctex" in latex([narrow_table(["白蛋白"])]).splitlines()[1]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
@pytest.mark.parametrize("long", [False, True])
def test_latex_compiles_and_fits_the_page(tmp_path, long):
    names = [
        *AWKWARD,
        "[a] ≤ −∞ 10⁹/L β `µ`",
        "a very long name of a marker " * 3,
        "long_name_" * 6,
    ]
    rows = names * 3 if long else names[-2:]
    source = latex([main_table(), narrow_table(names), main_table(rows), spanned_table()])
    assert ("longtable" in source) == long
    preamble = r"\documentclass{article}" + re.search(r"\\usepackage.+", source).group()
    (tmp_path / "a.tex").write_text(f"{preamble}\\begin{{document}}\n{source}\\end{{document}}")
    for _ in range(2):  # longtable learns its widths in the first run
        command = ["pdflatex", "-halt-on-error", "a.tex"]
        log = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout
    assert not re.search(b"Overfull|too large", log)
    read = "".join(page.extract_text() for page in PdfReader(tmp_path / "a.pdf").pages)
    assert read.count("(11.93 to 105.51)") == 2 + len(rows)
    assert sorted(re.findall(r"Table (\d+):", read)) == ["1", "2", "3", "4"]


def test_text_aligns_chinese_and_latin_names():
    lines = text(narrow_table(["白蛋白（g/L）", *AWKWARD])).splitlines()
    assert len({wcswidth(line) for line in lines[1:-2]}) == 1
    assert [line.split("  ")[0] for line in lines[5:-3]] == list(AWKWARD)


@pytest.mark.parametrize("name", ["S100B", "血清直接胆红素与总胆红素比值" * 5, "x" * 150])
def test_the_main_table_fits_a_terminal_with_every_number_whole(name):
    table = main_table([name], CHINESE_MEASURES, footnotes=("注释很长。" * 40,))
    shown = text(table)
    assert max(map(wcswidth, shown.splitlines())) <= 100
    assert all(cell.text in shown and cell.detail in shown for cell in table.rows[0][1:])
    assert shown.count("注") == 40


def test_a_table_without_rows_is_still_written():
    table = narrow_table([])
    for written in (text(table), html(table), markdown([table]), latex([table])):
        assert "Cut-off" in written


def test_every_format_shows_a_spanning_heading_and_a_level():
    table = spanned_table()
    page = document_fromstring(html(table))
    assert texts(page, "//thead//th[@colspan='2']")[0] == "Outcome & <b>"
    assert texts(page, "//*[contains(@class, 'indent')]") == ["male"]
    assert "| &emsp;male |" in markdown([table])
    assert "Outcome & <b>: Controls" in text(table)
    assert "\n  male" in text(table)
    assert r"\cmidrule(lr){2-3}" in latex([table])
    assert r"\quad male" in latex([table])
