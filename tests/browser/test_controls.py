"""The controls in a real browser. The tests share one notebook, and each runs its cell afresh."""

import io
import re

import docx
import pandas as pd
import pytest
from browser.gestures import (
    LOAD,
    button,
    curves,
    cutoff_box,
    expect_counts,
    open_tab,
    spills,
    type_in,
)
from playwright.sync_api import expect

from clinroc_jupyter import datasets, sample_size

SITE = "The First Affiliated Hospital of the Medical University, {} Campus, Department of Surgery"
SETUP = f"""{LOAD}import pandas as pd
df = datasets.simulated()
df["site"] = df["centre"].map({SITE!r}.format)
df["ages"] = pd.cut(df["age"], [0, 49, 64, 200], labels=["<50", "50-64", "≥65"]).astype(str)
genes = datasets.simulated("genes", n=60).iloc[:, :300]"""
QUICK = "\npositive: malignant\nresamples: 40"
MARKERS = "%%roc df\ndiagnosis ~ CA19-9, CRP (mg/L), CEA" + QUICK
CEA = "%%roc df\ndiagnosis ~ CEA" + QUICK
DF = datasets.simulated()
ILL = DF["diagnosis"] == "malignant"


@pytest.fixture(scope="module")
def book(notebook):
    with notebook([SETUP, ""]) as opened:
        opened.run(0)
        yield opened
        assert not opened.errors


@pytest.fixture
def run(book):
    def run(source):
        book.write(1, source)
        book.run(1)
        return book.panel(1)

    return run


def test_enter_applies_a_box_whatever_is_held_and_no_key_wipes_the_panel(book, run):
    panel, prompt = run(MARKERS), book.cell(1).locator(".jp-InputPrompt")
    count = prompt.inner_text()
    for value, key in enumerate(["Shift+Enter", "Control+Enter", "Alt+Enter"], 30):
        type_in(cutoff_box(panel), str(value), key)
        expect_counts(panel, DF["CA19-9"], ILL, value)
    type_in(cutoff_box(panel), "99", "Escape")
    expect(cutoff_box(panel)).to_have_value("32")
    for key in ["x", "m", "1", "Shift+Enter"]:
        panel.get_by_role("slider").press(key)
    expect(book.cell(1)).to_be_focused()
    expect(prompt).to_have_text(count)
    expect_counts(panel, DF["CA19-9"], ILL, 32)


def test_undo_and_select_all_act_on_the_box_and_never_on_the_cell(book, run):
    panel, keys = run(CEA), book.page.keyboard
    editor = book.cell(1).locator(".cm-content")
    editor.click()
    keys.press("Control+End")
    keys.type(" ")  # so that the cell has something to undo
    source, box = editor.text_content(), cutoff_box(panel)
    before = box.input_value()
    box.click()
    keys.press("Control+a")
    keys.type("7")
    expect(box).to_have_value("7")
    keys.press("Control+z")
    expect(box).to_have_value(before)
    keys.press("Control+y")
    expect(box).to_have_value("7")
    for control in (box, box, panel.get_by_role("slider")):
        control.press("Control+z")
    assert editor.text_content() == source
    button(panel, "Copy as cell").click()
    expect(panel.locator(".clinroc-cell")).not_to_contain_text("cutoff")


def test_the_copied_cell_is_pasted_below_by_keys_and_shows_the_same(book, run):
    panel, keys = run(MARKERS), book.page.keyboard
    panel.get_by_label("Draw CA19-9").click()
    expect(panel.locator(".clinroc-criterion")).to_contain_text("CRP")
    button(panel, "Confidence band").click()
    type_in(cutoff_box(panel), "6")
    button(panel, "Copy as cell").click()
    expect(panel.get_by_role("status")).to_contain_text("Copied")
    for key in ["Escape", "b"]:
        keys.press(key)
    expect(book.cell(2)).to_be_focused()
    keys.press("Enter")
    expect(book.cell(2).get_by_role("textbox")).to_be_focused()
    keys.press("Control+v")
    expect(book.cell(2)).to_contain_text("show:")
    keys.press("Control+Enter")
    again = book.panel(2)
    for part in (".clinroc-legend", ".clinroc-readout", ".clinroc-details"):
        expect(again.locator(part)).to_have_text(panel.locator(part).text_content())
    expect(curves(again)).to_have_count(2)
    expect(button(again, "Confidence band")).to_have_attribute("aria-pressed", "true")
    book.command("notebook:delete-cell")


def test_a_refused_number_exports_nothing_and_a_double_click_downloads_once(book, run):
    panel, names = run(CEA), []
    book.page.on("download", lambda download: names.append(download.suggested_filename))
    book.page.evaluate(
        """() => document.addEventListener("click", ({ target }) => {
            if (target.download) window.anchored = true; }, true)"""
    )
    button(panel, "Table").click()
    csv, before = button(panel, "CSV").first, cutoff_box(panel).input_value()
    cutoff_box(panel).fill("13,5")
    csv.click()
    expect(panel).to_contain_text("Nothing was exported")
    expect(cutoff_box(panel)).to_have_value(before)
    cutoff_box(panel).fill("13.5")
    cutoff_box(panel).blur()
    expect(panel.locator(".clinroc-table")).to_contain_text("≥ 13.5")
    with book.page.expect_download() as started:
        csv.dblclick()
    assert pd.read_csv(started.value.path())["cutoff"].tolist() == [13.5]
    book.download(button(panel, "Markdown"))
    assert names == ["roc-summary.csv", "roc-summary.md"]
    assert book.page.evaluate("window.anchored")


def test_boxes_show_their_unit_and_a_cost_shows_while_it_counts(run):
    panel = run(MARKERS)
    for typed, share in [("0.5", "0.5%"), ("1", "1%"), ("2%", "2%")]:
        type_in(panel.get_by_label("Prevalence"), typed)
        expect(panel).to_contain_text(f"at {share} prevalence")
    expect(panel.get_by_label("Prevalence")).to_have_value("2")
    type_in(panel.get_by_label("Cost of a missed case"), "5")
    type_in(cutoff_box(panel), "1,200")
    expect_counts(panel, DF["CA19-9"], ILL, 1200)
    expect(panel.get_by_label("Cost of a missed case")).to_have_value("5")


def test_a_point_selects_its_curve_and_the_slider_and_the_label_say_the_cutoff(run):
    panel = run(MARKERS)
    panel.locator('.dot[style*="stroke-width: 1"]:visible').first.click()
    slider = panel.get_by_role("slider", name="cut-off of CRP")
    for value in (3, 5, 8, 15):
        type_in(cutoff_box(panel), str(value))
        expect(slider).to_have_attribute("aria-valuetext", re.compile(rf"≥ {value}.*, Sensitivity"))
        label = panel.locator(".bqplot text.label")
        expect(label).to_contain_text(f"≥ {value}")
        assert not label.evaluate(
            """label => {
                const { left, right, top, bottom } = label.getBoundingClientRect();
                const on = ({ x, y }) => left < x && x < right && top < y && y < bottom;
                return [...label.closest("svg").querySelectorAll("path.line")].some((line) =>
                    Array.from({ length: line.getTotalLength() / 2 }, (_, step) =>
                        line.getPointAtLength(2 * step).matrixTransform(line.getScreenCTM())
                    ).some(on));
            }"""
        )


def test_one_group_moves_alone_and_long_names_stay_whole(book, run):
    panel = run(CEA + "\nby: site")
    pooled = cutoff_box(panel).input_value()
    button(panel, SITE.format("East")).click()
    expect(panel.locator(".clinroc-whose")).to_contain_text("East Campus")
    type_in(cutoff_box(panel), "1.5")
    east = DF["centre"] == "East"
    expect_counts(panel, DF["CEA"][east], ILL[east], 1.5)
    expect(panel.locator(".clinroc-table")).to_contain_text("≥ 1.5")
    open_tab(panel, "details", "Groups")
    expect(panel.locator(".clinroc-whose")).to_have_count(0)
    expect(panel.locator(".clinroc-table").get_by_text("≥ 1.5", exact=True)).to_have_count(1)
    button(panel, "All patients").click()
    expect(cutoff_box(panel)).to_have_value(pooled)
    plot, side = (
        panel.locator(s).bounding_box() for s in (".plotarea_background", ".clinroc-side")
    )
    assert plot["x"] + plot["width"] < side["x"]

    panel.get_by_label(f"Draw {SITE.format('South')}").click()
    open_tab(panel, "header", "Forest plot")
    ticks = panel.locator(".bqplot .tick text")
    for centre, count in [("East", 1), ("North", 1), ("South", 0)]:
        expect(ticks.filter(has_text=centre)).to_have_count(count)
    for language in ("中文", "English"):
        button(panel, language).click()
        expect(button(panel, language)).to_have_attribute("aria-pressed", "true")
        assert broken_words(panel) == []
        assert not spills(panel)


def broken_words(panel):
    """The Latin words, and the Chinese headings of tables, that lie on two lines."""
    return panel.evaluate(
        """panel => {
            const texts = document.createTreeWalker(panel, NodeFilter.SHOW_TEXT), broken = [];
            while (texts.nextNode()) {
                const node = texts.currentNode, heading = node.parentElement.closest("th");
                for (const word of node.data.matchAll(heading ? /\\p{L}+/gu : /[A-Za-z]+/g)) {
                    const range = new Range();
                    range.setStart(node, word.index);
                    range.setEnd(node, word.index + word[0].length);
                    const lines = new Set([...range.getClientRects()].map((box) => box.top));
                    if (lines.size > 1) broken.push(word[0]);
                }
            }
            return broken;
        }"""
    )


def test_age_groups_are_in_order_and_the_slider_says_what_is_frozen(run):
    panel = run(CEA + "\nby: ages\ntrain: <50")
    expect(panel.get_by_label("Cohort").locator("option")).to_have_text(["<50", "50-64", "≥65"])
    expect(panel.locator(".clinroc-reach")).to_contain_text("and frozen")
    panel.get_by_role("slider").press("ArrowRight")
    expect(panel.locator(".clinroc-reach")).to_contain_text("no longer frozen")


def test_a_gene_that_is_low_in_disease_is_turned_by_a_tick(run):
    panel = run("%%roc genes\nresponse ~ *\npositive: resistant")
    names = panel.locator(".clinroc-name")
    last = names.last.inner_text()
    panel.get_by_label(f"Draw {last}").click()
    expect(names.nth(5)).to_have_text(last)
    row = panel.locator(".clinroc-list tr", has_text="Lower").first
    row.get_by_role("button").click()
    expect(panel.locator(".clinroc-caution")).to_contain_text("lower values")
    auc = float(row.locator("b").inner_text())
    panel.get_by_label("Low means disease").click()
    expect(panel.locator(".clinroc-criterion")).to_contain_text("≤")
    assert float(row.locator("b").inner_text()) == pytest.approx(1 - auc, abs=0.0011)


def test_an_input_method_is_heard_only_when_it_has_finished(book, run):
    panel = run("%%roc genes\nresponse ~ *\npositive: resistant")
    browser, box = book.context.new_cdp_session(book.page), cutoff_box(panel)
    found, before = panel.locator(".clinroc-legend .clinroc-hint"), box.input_value()

    def compose(text):
        ends = {"selectionStart": len(text), "selectionEnd": len(text)}
        browser.send("Input.imeSetComposition", {"text": text, **ends})

    panel.get_by_role("searchbox").focus()
    compose("ji'yin")
    book.page.wait_for_timeout(600)  # longer than the pause after which a search is sent
    expect(found).to_have_text("50 of 298")
    browser.send("Input.insertText", {"text": "ＧＥＮＥ０１２"})
    expect(found).to_have_text("10 of 10")

    box.select_text()
    compose("qi")
    for key in ("Enter", "Escape"):  # which choose among the candidates
        box.dispatch_event("keydown", {"key": key, "isComposing": True})
    expect(box).to_be_focused()
    expect(box).to_have_attribute("value", before)
    browser.send("Input.insertText", {"text": "７。５"})
    box.press("Enter")
    expect(box).to_have_value("7.5")
    expect(panel.get_by_role("alert")).to_have_count(0)


def test_the_planner_keeps_what_was_typed_and_reads_what_it_prints(book, run):
    panel, expected = run("%roc sample size"), sample_size(auc=0.7, power=0.8, ratio=2)
    for label, text in [("AUC", "0.7"), ("Power", "80%"), ("Controls per case", "2"), ("α", "5%")]:
        type_in(panel.get_by_role("textbox", name=label, exact=True), text)
    for aim in ("AUC above 0.5", "Compare two AUCs"):
        panel.get_by_role("tab", name=aim).click()
    expect(panel.get_by_role("status")).to_contain_text("Example values")
    panel.get_by_role("tab", name="AUC above 0.5").click()
    expect(panel).to_contain_text(expected.methods())
    expect(panel.locator(".bqplot text.label")).to_contain_text(f"{expected.cases} cases")
    expect(book.cell(1).locator("img")).to_be_hidden()
    assert not spills(panel)
    _, content = book.download(button(panel, "Word"))
    assert docx.Document(io.BytesIO(content)).paragraphs[1].text == expected.methods()
    assert expected.methods() in str(book.save().cells[1].outputs)

    panel.get_by_label("Work out").select_option(label="Power")
    type_in(panel.get_by_role("textbox", name="Cases"), "1,200")
    expect(panel.locator(".clinroc-patients")).to_contain_text("1,200 cases")
    panel.get_by_label("Work out").select_option(label="Cases")
    expect(panel.get_by_role("textbox", name="Power")).to_have_value("90")
