"""Reloading, saving in haste, a slow machine, Stop and Restart. The tests share one notebook."""

from functools import partial

import pytest
from browser.gestures import LOAD, button, cutoff_box, expect_counts, open_tab, type_in
from playwright.sync_api import expect

from clinroc_jupyter import datasets

CELL = "%%roc df\ndiagnosis ~ CA19-9\npositive: malignant\nresamples: 40"
# From here on no bootstrap and no export ends before it is stopped.
ENDLESS = """import time
from clinroc_jupyter._export import export
from clinroc_jupyter._stats import bootstrap
bootstrap._resample = export.content = lambda *_, **__: time.sleep(600)"""
DF = datasets.simulated()
ILL = DF["diagnosis"] == "malignant"


@pytest.fixture(scope="module")
def book(notebook):
    with notebook([LOAD + "df = datasets.simulated()", CELL, ENDLESS, CELL]) as opened:
        opened.run(0, 1)
        yield opened


def move_and_save(book, cutoff):
    type_in(cutoff_box(book.panel(1)), str(cutoff))
    book.page.keyboard.press("Control+s")
    book.wait_for_file(1, f"≥ {cutoff}")
    expect(book.page.locator(".jp-Dialog")).to_have_count(0)


def test_a_save_straight_after_a_move_has_that_move(book):
    move_and_save(book, 15.5)


def test_so_has_one_after_the_tab_was_reopened(book):
    book.save()
    book.command("application:close")
    expect(book.page.locator(".jp-Notebook")).to_have_count(0)
    book.command("docmanager:open", path=book.path.name)
    move_and_save(book, 16.5)


def test_a_reloaded_panel_works_and_is_saved_on_a_slow_machine(book):
    # anywidget gives a widget 2 s to start, and here its code alone takes longer to arrive.
    book.page.add_init_script(
        """const address = URL.createObjectURL;
        URL.createObjectURL = (blob) => {
            const wait = "await new Promise((done) => setTimeout(done, 2500));";
            const slow = blob.type === "text/javascript" && !window.slowed;
            window.slowed ||= slow;
            return address(slow ? new Blob([wait, blob], { type: blob.type }) : blob);
        };"""
    )
    book.save()
    book.open()
    browser = book.context.new_cdp_session(book.page)
    browser.send("Emulation.setCPUThrottlingRate", {"rate": 6})
    move_and_save(book, 17.5)
    assert book.page.evaluate("window.slowed")
    book.run(1)
    panel = book.panel(1)
    type_in(cutoff_box(panel), "37")
    expect_counts(panel, DF["CA19-9"], ILL, 37)
    expect(panel.locator(".clinroc-table")).to_contain_text("≥ 37")
    browser.send("Emulation.setCPUThrottlingRate", {"rate": 1})


def test_stop_is_answered_in_a_word_and_a_restart_leaves_the_picture(book):
    book.run(2)
    panel, status = book.panel(1), book.panel(1).get_by_role("status")
    panel.get_by_label("Rule").select_option(label="Highest F1 score")
    table = partial(open_tab, panel, "details", "Cut-off stability")
    for start in (table, button(panel, "Export all").click):
        start()
        expect(status).to_contain_text("…")
        book.command("notebook:interrupt-kernel")
        expect(status).to_have_text("Stopped.")

    book.start(3)
    expect(book.cell(3).locator(".jp-InputPrompt")).to_contain_text("*")
    book.page.wait_for_timeout(1000)  # for the kernel to have reached the bootstrap
    book.command("notebook:interrupt-kernel")
    expect(book.cell(3).locator(".jp-OutputArea")).to_contain_text("Stopped.")
    expect(book.cell(3)).not_to_contain_text("Traceback")

    book.page.evaluate("void jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(book.cell(1).locator("img")).to_be_visible()
    expect(book.cell(1).locator(".jupyter-widgets-disconnected:visible")).to_have_count(0)
