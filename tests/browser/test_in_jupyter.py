"""The product as a clinician meets it, in a few long visits: a kernel is slow to start."""

import io
import re
import zipfile

import docx
import pandas as pd
import pytest
from browser.gestures import (
    LOAD,
    button,
    centre,
    curves,
    drag,
    expect_counts,
    open_tab,
    spills,
    type_in,
)
from nbconvert import HTMLExporter
from PIL import Image
from playwright.sync_api import expect

from clinroc_jupyter import datasets
from clinroc_jupyter._panel.form.sources import UPLOAD_LIMIT

COUNT_WIDGETS = "import ipywidgets\nprint(len(ipywidgets.widgets.widget._instances))"
MARKERS = "%%roc df\ndiagnosis ~ CA19-9, CRP (mg/L), CEA\npositive: malignant\nresamples: 40"
OTHER = "Panel(roc('diagnosis', 'age', data=df, positive='malignant', resamples=40))"


@pytest.fixture(scope="module")
def book(notebook):
    cells = [LOAD + "df = datasets.simulated()", MARKERS, OTHER, COUNT_WIDGETS, "%roc"]
    with notebook(cells) as opened:
        opened.run(0)
        yield opened


def test_from_an_uploaded_workbook_to_the_report_by_clicks_alone(book, tmp_path):
    df = datasets.simulated(language="zh")
    with pd.ExcelWriter(tmp_path / "患者数据.xlsx") as workbook:
        pd.DataFrame({"说明": ["模拟数据"]}).to_excel(workbook, sheet_name="说明", index=False)
        df.to_excel(workbook, sheet_name="数据", index=False)
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(UPLOAD_LIMIT + 1)
    # More than one message can carry.
    (tmp_path / "long.csv").write_text("y,note\n" + f"1,{'a' * 997}\n" * 12_000)

    book.run(4)
    form = book.cell(4).locator(".clinroc-picker")
    for name, answer in [("huge.csv", "limited to 100 MB"), ("long.csv", "12,000 rows")]:
        form.get_by_label("Upload a file").set_input_files(tmp_path / name)
        expect(form).to_contain_text(answer)

    button(form, "中文").click()
    with book.page.expect_file_chooser() as chooser:
        form.get_by_label("上传文件").click()
    chooser.value.set_files(tmp_path / "患者数据.xlsx")
    form.get_by_role("combobox", name="工作表", exact=True).select_option(label="数据")
    expect(form.locator(".clinroc-preview")).to_contain_text("SIM-0001")
    form.get_by_label("结局").select_option(label="诊断")
    form.get_by_role("checkbox", name="CA19-9").click()
    form.get_by_role("checkbox", name="白蛋白").click()
    form.get_by_role("combobox", name="白蛋白").select_option(label="值低提示患病")
    expect(button(form, "开始分析")).to_be_disabled()
    button(form, "恶性 (152)").click()
    form.get_by_label("联合模型").select_option(label="logistic 回归")
    button(form, "开始分析").click()

    panel = book.panel(4)
    expect(curves(panel)).to_have_count(3)
    expect(form.locator("pre")).to_contain_text("%%roc 患者数据.xlsx")
    expect(form.locator("pre")).to_contain_text("lower: 白蛋白（g/L）")
    button(panel, "表").click()
    name, content = book.download(button(panel.get_by_label("完整报告"), "Word"))
    cases, controls = (df.loc[df["诊断"] == label, "白蛋白（g/L）"] for label in ("恶性", "良性"))
    pairs = controls.to_numpy() - cases.to_numpy()[:, None]
    auc = (pairs > 0).mean() + (pairs == 0).mean() / 2
    rows = docx.Document(io.BytesIO(content)).tables[0].rows
    [row] = [" ".join(c.text for c in r.cells) for r in rows if "白蛋白" in r.cells[0].text]
    assert name == "roc-report.docx"
    assert f"{auc:.3f}" in row
    saved = str(book.save().cells[4].outputs)
    assert ("data:image/png" in saved, "%%roc 患者数据.xlsx" in saved) == (True, True)

    # Work is resumed from the cell, on a file that has come since the form was opened.
    cell = form.locator("pre").inner_text()
    book.run(4)
    form.get_by_text("Resume an earlier analysis").click()
    form.get_by_label("Paste its").fill(cell)
    df.iloc[:300].to_excel(book.server.folder / "补充.xlsx", index=False)
    button(form, "Fill in the form").click()
    expect(form.locator("pre")).to_have_text(cell)
    files = form.get_by_role("combobox", name="数据")
    files.hover()
    files.select_option(label="补充.xlsx")
    expect(form.locator("pre")).to_contain_text("%%roc 补充.xlsx")
    expect(form.locator("pre")).to_contain_text("lower: 白蛋白（g/L）")
    assert not book.errors


def test_from_a_cell_to_the_downloaded_zip_and_the_reopened_notebook(book):
    df = datasets.simulated()
    ill = df["diagnosis"] == "malignant"
    book.run(1)
    page, panel = book.page, book.panel(1)
    box, saved = panel.get_by_label("Cut-off", exact=True), book.cell(1).locator("img")
    expect(curves(panel)).to_have_count(3)
    expect(saved).to_be_hidden()
    assert not spills(panel)
    area = panel.locator(".plotarea_background").bounding_box()
    assert area["width"] == pytest.approx(area["height"], abs=1)
    expect_counts(panel, df["CA19-9"], ill, float(box.input_value()))

    type_in(box, "37")
    expect_counts(panel, df["CA19-9"], ill, 37)
    type_in(box, "high")
    expect(panel.get_by_role("alert")).to_contain_text('"high" is not a number')

    # The slider ends at the lowest score, where everybody is positive.
    drag(page, panel.get_by_role("slider"), -400, 0)
    expect(box).to_have_value(f"{df['CA19-9'].min():g}")
    expect(panel.get_by_role("alert")).to_have_count(0)
    button(panel, "Next higher cut-off").click()
    expect(box).to_have_value(f"{sorted(set(df['CA19-9']))[1]:g}")

    panel.get_by_role("button", name="CRP").click()
    expect(panel.locator(".clinroc-criterion")).to_contain_text("CRP")
    before, point = box.input_value(), panel.locator('.dot[style*="stroke-width: 2"]').first
    drag(page, point, 90, -50)
    expect(box).not_to_have_value(before)
    expect(panel.get_by_label("Rule")).to_contain_text("By hand (exploratory)")
    button(panel, "Copy as cell").click()
    expect(panel.get_by_role("status")).to_contain_text("Copied")
    cutoff = box.input_value()
    expect_counts(panel, df["CRP (mg/L)"], ill, float(cutoff))
    assert f"CRP (mg/L) = {cutoff}" in page.evaluate("navigator.clipboard.readText()")
    # Released, the point is back on the curve.
    expect(panel.locator(".bqplot .dot:visible")).to_have_count(3)
    (x, y), area = centre(point), panel.locator(".plotarea_background").bounding_box()
    positive, span = df["CRP (mg/L)"] >= float(cutoff), area["width"] / 1.05
    assert x - area["x"] == pytest.approx(span * (0.025 + positive[~ill].mean()), abs=2)
    assert y - area["y"] == pytest.approx(span * (1.025 - positive[ill].mean()), abs=2)

    panel.get_by_label("Draw CEA").click()
    expect(curves(panel)).to_have_count(2)
    name, content = book.download(button(panel, "Export all"))
    bundle = zipfile.ZipFile(io.BytesIO(content))
    assert name == "roc-results.zip"
    assert {"png", "pdf", "csv", "docx"} <= {n.rpartition(".")[2] for n in bundle.namelist()}
    [summary] = [n for n in bundle.namelist() if n.endswith("summary.csv")]
    table = pd.read_csv(bundle.open(summary)).set_index("name")
    assert table.loc["CRP (mg/L)", "cutoff"] == float(cutoff)

    # Running a cell again closes its own panel, and no other.
    book.run(2, 3)
    widgets = book.cell(3).locator(".jp-OutputArea-output").inner_text()
    book.run(2, 3)
    expect(book.cell(3).locator(".jp-OutputArea-output")).to_have_text(widgets)
    type_in(box, "12.345")
    expect_counts(panel, df["CRP (mg/L)"], ill, 12.345)
    expect(panel.locator(".clinroc-table")).to_contain_text("≥ 12.345")
    expect(book.cell(1).locator(".jp-RenderedHTML table")).to_contain_text("≥ 12.345")

    html, _ = HTMLExporter().from_notebook_node(book.save())
    assert "≥ 12.345" in html
    assert "data:image/png" in html
    assert not book.errors
    page.evaluate("void jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect(saved).to_be_visible()
    expect(panel).to_be_hidden()
    book.save()
    book.stop_kernels()
    book.open()
    expect(saved).to_be_visible()
    expect(book.cell(1).locator("table")).to_contain_text("≥ 12.345")
    dead = book.cell(1).get_by_text("model not found")
    expect(dead).to_be_attached()
    expect(dead).to_be_hidden()


def test_toggles_keys_and_names_in_a_dark_and_narrow_notebook_7(notebook):
    classes = (
        "df = datasets.simulated('classes').replace({'viral': '$5 to $9', 'bacterial': '<b>x'})"
    )
    cell = (
        "names = ['$5 to $9', '<b>x', 'tuberculous']\n"
        "Panel(roc('diagnosis', df.filter(like='full_'), data=df, classes=names, resamples=40))"
    )
    with notebook([LOAD + classes, cell], app="notebooks") as book:
        book.run(0, 1)
        page, panel = book.page, book.panel(1)
        expect(curves(panel)).to_have_count(5)
        for toggle, left in [("Micro", 4), ("Per class", 1), ("Macro", 0), ("Per class", 3)]:
            button(panel, toggle).click()
            expect(curves(panel)).to_have_count(left)

        df = datasets.simulated("classes")
        values, ill = df["full_viral"], df["diagnosis"] == "viral"
        panel.get_by_label("Class").select_option(label="$5 to $9")
        expect(panel.locator(".clinroc-fourfold")).to_contain_text("$5 to $9")
        expect(panel.locator(".clinroc-list")).to_contain_text("<b>x")
        box = panel.get_by_label("Cut-off", exact=True)
        above = values[values > float(box.input_value())].min()
        panel.get_by_role("slider").press("ArrowRight")
        expect(box).to_have_value(f"{above:g}")
        expect_counts(panel, values, ill, above)

        # Every plot, faster than any can be drawn.
        for tab in panel.locator(".clinroc-header").get_by_role("tab").all():
            tab.click()
        open_tab(panel, "header", "Confusion matrix")
        expect(panel.locator(".bqplot text.label")).to_have_count(9)
        panel.get_by_role("tab", name="ROC").click()
        button(panel, "Small plots").click()
        expect(panel.locator(".bqplot")).to_have_count(3)
        button(panel, "中文").click()
        expect(panel.locator(".axislabel").first).to_have_text("1 − 特异度")
        expect(panel.get_by_role("alert")).to_have_count(0)

        book.darken()
        page.set_viewport_size({"width": 480, "height": 800})
        expect(panel.locator(".clinroc-controls")).to_have_css("order", "2")
        expect(panel).to_have_css("background-color", "rgb(17, 17, 17)")
        expect(panel.locator(".axislabel").first).to_have_css("fill", "rgb(255, 255, 255)")
        assert not spills(panel)

        button(panel, "图").click()
        panel.get_by_label("宽度").select_option(label="双栏（175 mm）")
        panel.get_by_label("分辨率").select_option(label="300 dpi")
        name, content = book.download(button(panel, "TIFF"))
        assert (name, Image.open(io.BytesIO(content)).width) == (
            "roc.tiff",
            round(175 / 25.4 * 300),
        )
        assert not [error for error in book.errors if re.search("bqplot|anywidget|blob:", error)]
