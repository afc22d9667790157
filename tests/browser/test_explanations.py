"""The beeswarm has a calculator beside it, which shows one patient's contributions."""

from browser.gestures import LOAD, open_tab, spills
from playwright.sync_api import expect

CELL = """%%roc df
diagnosis ~ boosting(CA19-9 + age + sex) as Boosting
positive: malignant
cv: 2
resamples: 40"""


def test_a_patient_s_contributions_are_shown_and_not_saved(notebook):
    with notebook([f"{LOAD}df = datasets.simulated(n=120)", CELL], size=(1280, 720)) as book:
        book.run(0, 1)
        open_tab(panel := book.panel(1), "header", "SHAP")
        panel.get_by_label("sex", exact=True).select_option(label="male")
        panel.get_by_label("CA19-9", exact=True).fill("80")
        panel.get_by_label("age", exact=True).press_sequentially("61.2345")
        expect(panel.locator(".clinroc-push")).to_have_count(3)
        expect(panel.locator(".clinroc-outcome")).to_contain_text("Risk: malignant")
        expect(panel.locator(".clinroc-calculator")).to_contain_text("not causes")
        assert not spills(panel)
        assert "61.2345" not in str(book.save())
