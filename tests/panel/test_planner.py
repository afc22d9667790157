import io

import docx
import pandas as pd
import pytest
from ipywidgets.widgets.widget import _instances

from clinroc_jupyter import sample_size
from clinroc_jupyter._magic.cell import split
from clinroc_jupyter._magic.planning import solved
from clinroc_jupyter._panel.planner import Planner


@pytest.fixture
def user(hands):
    return hands(Planner(sample_size(auc=0.75, power=0.9)))


def test_each_box_changes_the_plan_and_its_text(user):
    user.enter("auc", "０．７")
    user.enter("power", "80%")
    user.enter("ratio", "3")
    user.enter("prevalence", "20")
    user.choose("alternative", "One-sided")
    expected = sample_size(auc=0.7, power=0.8, prevalence=0.2, alternative="one-sided")
    assert user.widget.size == expected
    assert expected.methods() in user.text("readout")
    assert "unbalanced" in user.text("readout")
    user.click("中文")
    assert expected.methods(language="zh") in user.text("readout")


def test_another_number_can_be_worked_out_from_the_answer(user):
    user.choose("solve", "Power")
    assert user.widget.size == sample_size(auc=0.75, cases=26)
    user.enter("cases", "40")
    user.choose("solve", "AUC")
    assert user.widget.size.auc == pytest.approx(0.75, abs=0.002)


@pytest.mark.parametrize("cases", ["3", "1,200"])
def test_a_power_that_no_study_is_planned_for_gives_way_to_an_example(user, cases):
    user.choose("solve", "Power")
    user.enter("cases", cases)
    assert not 0.5 < user.widget.size.power < 0.999
    user.choose("solve", "Cases")
    assert user.widget.size == sample_size(auc=0.75, power=0.9)
    assert "replaced with your own: the power." in user.text("header")


def test_typed_values_follow_from_aim_to_aim_and_examples_are_named(user):
    for key, text in [("auc", "0.7"), ("power", "80%"), ("ratio", "2"), ("alpha", "1%")]:
        user.enter(key, text)
    typed = user.widget.size
    assert typed == sample_size(auc=0.7, power=0.8, ratio=2, alpha=0.01)
    user.click("AUC above 0.5")
    assert user.widget.size == typed
    user.click("Compare two AUCs")
    assert [user.value(key) for key in ("auc", "power", "ratio")] == ["0.7", "80", "2"]
    assert "your own: the other marker's AUC and the correlation." in user.text("header")
    user.enter("versus", "0.6")
    for aim in ("Estimate sensitivity and specificity", "AUC above 0.5"):
        user.click(aim)
    assert (user.widget.size, "Example" in user.text("header")) == (typed, False)
    user.click("Compare two AUCs")
    assert user.value("versus") == "0.6"


def test_a_refusal_is_in_the_unit_of_its_box_and_in_the_language_on_show(user):
    user.click("中文")
    user.enter("power", "0.8")
    assert user.text("alert").startswith("“检验效能”不能是 0.8%。")


def test_every_aim_copies_to_a_cell_that_gives_the_same_plan(user):
    user.enter("alpha", "0.01")
    seen = set()
    for aim in user.offered("aim"):
        user.click(aim)
        user.click("Copy as cell")
        first, _, body = user.sent[-1][0]["text"].partition("\n")
        again, _ = solved(split(first.removeprefix("%%roc "), body, {}))
        assert again.methods() == user.widget.size.methods()
        assert ("alpha: 0.01" in body) != ("parameters" in body)
        seen.add(again.methods())
    assert len(seen) == 5


@pytest.mark.parametrize(
    ("text", "message"), [("high", "not a number"), ("0.4", "above 0.5"), ("", "cannot be empty")]
)
def test_a_bad_entry_is_explained_and_changes_nothing(user, text, message):
    user.enter("auc", text)
    assert message in user.text("alert")
    assert user.widget.size.auc == 0.75


def test_the_downloads_match_the_screen(user):
    user.enter("auc", "0.7")
    user.click("Word")
    user.click("Excel")
    files = {name: io.BytesIO(content) for name, content in user.downloads().items()}
    expected = sample_size(auc=0.7, power=0.9)
    assert docx.Document(files["sample-size.docx"]).paragraphs[1].text == expected.methods()
    sheet = pd.read_excel(files["sample-size.xlsx"], engine="openpyxl")
    # The caption, below the table, fills only its first cell.
    assert sheet.dropna(thresh=2).values.tolist() == expected.table().values.tolist()


def test_closing_leaves_no_widget():
    before = set(_instances)
    Planner(sample_size(auc=0.8, margin=0.05)).close()
    assert set(_instances) == before


def test_a_model_is_planned_and_the_other_aims_keep_their_own_settings(user):
    user.enter("ratio", "2")
    user.enter("alpha", "0.01")
    user.click("Develop a model")
    assert "the prevalence" in user.text("header")
    user.enter("parameters", "24")
    expected = sample_size(auc=0.75, prevalence=0.3, parameters=24)
    assert expected.methods() in user.text("readout")
    user.click("AUC above 0.5")
    assert user.widget.size == sample_size(auc=0.75, power=0.9, ratio=2, alpha=0.01)
    user.enter("prevalence", "10")
    user.click("Develop a model")
    assert user.widget.size == sample_size(auc=0.75, prevalence=0.1, parameters=24)
