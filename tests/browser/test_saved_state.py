import json

from browser.gestures import LOAD
from playwright.sync_api import expect

SAVE_STATE = "@jupyter-widgets/jupyterlab-manager:saveWidgetState"


def save_state(book, *, on):
    book.command(SAVE_STATE)
    toggled = "([id, on]) => jupyterapp.commands.isToggled(id) === on"
    book.page.wait_for_function(toggled, arg=[SAVE_STATE, on])


def test_the_form_draws_again_after_a_reload_and_its_saved_state_has_no_row(notebook):
    with notebook([LOAD + "df = datasets.simulated()", "%roc df"]) as book:
        book.run(0, 1)
        form = book.cell(1).locator(".clinroc-picker")
        expect(form.locator(".clinroc-preview")).to_contain_text("SIM-0001")
        form.get_by_label("Outcome").select_option(label="diagnosis")
        expect(form).to_contain_text("malignant (")
        save_state(book, on=True)
        saved = book.save()
        assert "clinroc-picker" in json.dumps(saved.metadata.widgets)
        assert "SIM-0" not in json.dumps(saved)

        book.open()
        expect(form.locator(".clinroc-preview")).to_contain_text("SIM-0001")
        form.get_by_role("checkbox", name="CA19-9").click()
        expect(form.get_by_role("combobox", name="CA19-9")).to_be_visible()
        save_state(book, on=False)
