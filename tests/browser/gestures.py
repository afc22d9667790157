"""What a user does to a panel, and reads from it."""

from playwright.sync_api import expect

LOAD = "%load_ext clinroc_jupyter\nfrom clinroc_jupyter import Panel, datasets, roc\n"


def cutoff_box(panel):
    return panel.locator(".clinroc-criterion input")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def expect_counts(panel, values, ill, cutoff):
    """The 2x2 table, counted here from the data."""
    positive = values >= cutoff
    cells = (positive & ill, positive & ~ill, ~positive & ill, ~positive & ~ill)
    expect(panel.locator(".clinroc-fourfold td b")).to_have_text([str(c.sum()) for c in cells])


def centre(locator):
    locator.hover()  # which waits until it has stopped moving
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, locator, right, down):
    x, y = centre(locator)
    page.mouse.down()
    page.mouse.move(x + right, y + down, steps=4)
    page.mouse.up()


def type_in(box, text, key="Enter"):
    box.select_text()
    box.press_sequentially(text)
    box.press(key)


def curves(panel):
    """The drawn lines, but for the diagonal."""
    return panel.locator('.curve path.line[style*="stroke-width: 1.8"]')


def spills(panel):
    return panel.evaluate(
        """panel => [panel, panel.closest(".jp-OutputArea-output")].some(
            part => part.scrollWidth > part.clientWidth + 1)"""
    )


def open_tab(panel, part, title):
    """A plot of the ``header`` or a table of the ``details``: by its tab, or else from the menu."""
    tabs = panel.locator(f".clinroc-{part} .clinroc-tabs")
    tabs.wait_for()
    if (tab := tabs.get_by_role("tab", name=title, exact=True)).count():
        tab.click()
    else:
        tabs.get_by_role("combobox").select_option(label=title)


def expect_in_view(panel):
    """With the top of the panel at the top of the window, nothing covers any of these."""
    panel.evaluate("panel => panel.scrollIntoView({ block: 'start' })")
    for part in (".clinroc-primary", ".bqplot", ".clinroc-slider", ".clinroc-rules"):
        expect(panel.locator(part)).to_be_in_viewport(ratio=0.99)
