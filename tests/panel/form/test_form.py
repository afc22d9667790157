import re

import forms
import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from ipywidgets.widgets.widget import _instances

from clinroc_jupyter import datasets
from clinroc_jupyter._progress import announce


def choose_markers(user, *names):
    user.choose("outcome", "diagnosis")
    user.click(next(text for text in user.offered("positive") if "malignant" in text))
    for name in names:
        user.enter("marker", name, True)


def test_no_label_of_a_text_outcome_is_taken_for_the_disease(hands, df):
    user = hands(forms.picker({"df": df}, "df"))
    user.choose("outcome", "diagnosis")
    user.enter("marker", "CEA", True)
    counts = df["diagnosis"].value_counts()
    assert user.offered("positive") == [
        f"{name} ({counts[name]})" for name in ("benign", "malignant")
    ]
    assert not user.controls("run")
    assert "Say which label is the disease" in user.text()


@pytest.mark.parametrize(
    ("labels", "ready"), [((0, 1), True), ((False, True), True), ((1, 2), False)]
)
def test_only_one_and_true_go_without_saying(hands, labels, ready):
    user = hands(forms.picker({"df": pd.DataFrame({"y": labels * 3, "x": range(6)})}, "df"))
    user.choose("outcome", "y")
    user.enter("marker", "x", True)
    assert bool(user.controls("run")) == ready


def test_the_cell_reruns_to_the_numbers_of_the_panel(hands, df, folder):
    with pd.ExcelWriter("my study.xlsx") as workbook:
        pd.DataFrame({"a": [1], "b": [2]}).to_excel(workbook, sheet_name="cover", index=False)
        df.to_excel(workbook, sheet_name="patients", index=False)
    user = hands(picker := forms.picker({}))
    user.choose("open", "my study.xlsx")
    user.choose("sheet", "patients")
    user.choose("outcome", "diagnosis")
    user.click(user.offered("positive")[1])
    for marker in ("albumin (g/L)", "imaging grade"):
        user.enter("marker", marker, True)
    user.choose("lower", "lower means disease")
    assert "Put the grades in order" in user.text()
    for grade in ("low", "intermediate", "high"):
        user.click(grade)
    user.choose("model", "Logistic regression")
    user.enter("predictor", 0, "sex", True)
    user.choose("by", "cohort")
    user.enter("tick", "describe", "age", True)
    user.choose("train", "development")
    user.click("Run the analysis")
    user.click("Copy as cell")
    cell = user.sent[-1][0]["text"]
    assert "logistic(albumin (g/L) + imaging grade + sex) as Combined model" in cell
    assert "describe: age" in cell.splitlines()
    assert "cv:" not in cell
    assert "lower: albumin (g/L)\norder: imaging grade = low < intermediate < high" in cell

    shell = InteractiveShell.instance()
    try:
        shell.run_line_magic("load_ext", "clinroc_jupyter")
        shell.run_cell(cell + "\ninto: again").raise_error()
        pd.testing.assert_frame_equal(shell.user_ns["again"].table(), picker.panel.analysis.table())
    finally:
        InteractiveShell.clear_instance()


def test_several_labels_need_a_positive_one_or_a_model_alone(hands):
    user = hands(picker := forms.picker({"df": datasets.simulated("classes", n=60)}, "df"))
    user.choose("outcome", "diagnosis")
    user.choose("model", "Logistic regression")
    user.enter("predictor", 0, "age", True)
    assert user.controls("run")
    user.enter("marker", "CRP (mg/L)", True)
    assert not user.controls("run")
    for label in user.offered("positive")[:2]:
        user.click(label)
    user.choose("model", "None")
    user.click("Run the analysis")
    assert picker.panel.analysis.at().tp + picker.panel.analysis.at().fn == 24


def test_a_wide_table_is_searched_or_screened(hands):
    user = hands(picker := forms.picker({"genes": datasets.simulated("genes", n=40)}, "genes"))
    user.choose("outcome", "response")
    user.click(user.offered("positive")[0])
    assert len(user.controls("marker")) < 100
    user.enter("search", "marker", "gene1876")
    assert user.offered("marker") == ["GENE1876"]
    user.enter("screening", True)
    user.click("Run the analysis")
    assert len(picker.panel.analysis.table()) == 2000


def test_a_failure_is_shown_and_no_choice_is_lost(hands, df):
    user = hands(picker := forms.picker({"df": df.assign(age=np.inf), "_1": df}, "df"))
    choose_markers(user, "CEA")
    user.choose("model", "Logistic regression")
    user.enter("predictor", 0, "age", True)
    user.click("Run the analysis")
    assert "age" in user.text("alert")
    user.choose("model", "None")
    user.click("中文")
    user.click("开始分析")
    assert picker.panel.cell() == "%%roc df\ndiagnosis ~ CEA\npositive: malignant\nlanguage: zh"


def test_the_form_opens_in_chinese_and_its_one_cell_follows_the_panel(hands, df):
    user = hands(picker := forms.picker({"df": df}, "df", "zh"))
    user.enter("path", "absent.csv")
    assert "absent.csv”" in user.text("header")
    assert not re.search("[a-z]+ [a-z]+ [a-z]+", user.text("header"))
    user.enter("path", "df")
    user.choose("outcome", "diagnosis")
    user.click(user.offered("positive")[1])
    user.enter("marker", "age", True)
    user.click("开始分析")
    user.enter("cutoff", "61")
    assert "cutoff: 61" in picker._page.header
    assert len(user.controls("copy")) == 1


def test_an_unreadable_first_sheet_leaves_the_others_on_offer(hands, df):
    with pd.ExcelWriter("a.xlsx") as workbook:
        pd.DataFrame(columns=["a", "b"]).to_excel(workbook, sheet_name="bad", index=False)
        df.to_excel(workbook, sheet_name="good", index=False)
    user = hands(forms.picker({}, "a.xlsx"))
    assert "clinroc-fault" in user.widget._page.header
    user.choose("sheet", "good")
    assert "120 rows" in user.text()
    assert "clinroc-fault" not in user.widget._page.header


@pytest.mark.parametrize("name", ["a.xlsx", "a.docx"])
def test_a_refused_upload_stays_beside_its_button_and_nothing_can_be_run(hands, df, name):
    df.to_excel("a.xlsx", index=False)
    user = hands(forms.picker({}, "a.xlsx"))
    choose_markers(user, "CEA")
    forms.upload(user, name, b"PK\x03\x04 no workbook")
    user.click("中文")
    assert "clinroc-fault" in user.widget._page.header
    assert not user.controls("run")
    forms.upload(user, "corrected.csv", df.iloc[5:].to_csv(index=False).encode())
    user.click("开始分析")
    assert user.widget.panel.analysis.table()["n"].tolist() == [115]


def test_run_reads_a_file_that_was_corrected_and_the_menu_sees_new_ones(hands, df):
    df.to_csv("a.csv", index=False)
    user = hands(picker := forms.picker({}, "a.csv"))
    choose_markers(user, "CEA", "age")
    df.drop(columns="age").to_csv("a.csv", index=False)
    user.click("Run the analysis")
    assert ("a.csv has changed" in user.text("alert"), picker.panel) == (True, None)
    df.iloc[20:].drop(columns="age").to_csv("a.csv", index=False)
    df.to_csv("b.csv")
    user.click("Run the analysis")
    assert picker.panel.analysis.table()["n"].tolist() == [100]
    user.click("Change the choices")
    assert "b.csv" in user.offered("open")


def test_stray_words_and_labels_are_left_out_by_a_click(hands, df):
    df["score"] = pd.Series(np.arange(len(df)) % 4, dtype=object).mask(df.index == 3, "refused")
    df["CEA"] = df["CEA"].astype(object).mask(df.index == 4, "haemolysed")
    df["diagnosis"] = df["diagnosis"].astype(str).mask(df.index == 5, "pending")
    user = hands(picker := forms.picker({"df": df}, "df"))
    choose_markers(user, "score", "CEA")
    for stray in ("refused (1)", "haemolysed (1)"):
        assert not user.controls("run")
        user.choose("means", stray)
    user.click("pending (1)", "left_out")
    user.click("Run the analysis")
    assert picker.panel.analysis.table()["n"].tolist() == [117, 117]
    assert "negative: benign" in picker.panel.cell()
    assert "order" not in picker.panel.cell()


def test_garbled_names_are_read_again_in_a_chosen_encoding(hands, folder):
    (folder / "a.csv").write_bytes("診斷,值\n1,2\n0,1\n".encode("big5"))
    user = hands(forms.picker({}, "a.csv"))
    user.choose("encoding", "Western European")
    assert "診斷" not in user.text()
    user.choose("encoding", "Traditional Chinese (Big5)")
    user.choose("outcome", "診斷")
    user.enter("marker", "值", True)
    assert "encoding: big5" in user.text()


def test_a_condition_that_does_not_fit_is_refused_or_stops_the_form(hands, df):
    user = hands(forms.picker({"df": df, "other": df.drop(columns="age")}, "df"))
    choose_markers(user, "CEA")
    user.pick("draft", "condition", "column", "age")
    user.choose("draft", "≥")
    user.enter("draft", "condition", "values", "old")
    user.click("Add", "add")
    assert (bool(user.text("alert")), user.controls("condition")) == (True, [])
    user.enter("draft", "condition", "values", "60")
    user.click("Add", "add")
    assert f"{(df['age'] >= 60).sum()} rows remain" in user.text()
    user.enter("path", "other")
    assert not user.controls("run")
    user.use(*user.controls("condition")[0])
    assert user.controls("run")


def test_changing_the_choices_and_closing_leave_no_widget(hands, df):
    before = set(_instances)
    user = hands(picker := forms.picker({"df": df}, "df"))
    opened = set(_instances)
    user.choose("outcome", "diagnosis")
    user.click(user.offered("positive")[1])
    user.enter("marker", "age", True)
    user.click("Run the analysis")
    user.click("Change the choices")
    assert set(_instances) == opened
    user.click("Run the analysis")
    picker.close()
    assert set(_instances) == before


def test_questions_are_buttons_and_the_answers_reach_the_cell(hands, df):
    df = df.astype({"CEA": object}).assign(age=df["age"].mask(df.index < 5, 999))
    df.loc[10:14, "CEA"] = "None"
    df.loc[df.index[df["diagnosis"] == "benign"][:20], "diagnosis"] = "healthy"
    user = hands(picker := forms.picker({"df": df}, "df"))
    choose_markers(user, "age", "CEA")
    user.use(*user.controls("run")[0])
    assert picker.panel is None
    for text in ("benign and healthy are all controls", "It is a real value", "It means 0"):
        user.click(text, "answer")
    lines = {"negative: `benign`, `healthy`", "confirmed: age", "recode: CEA = None: 0"}
    assert lines <= set(picker.panel.cell().splitlines())
    user.click("Change the choices")
    user.click("age ×")
    user.use(*user.controls("run")[0])
    assert user.offered("answer") == ['999 means "not known"', "It is a real value"]


@pytest.mark.parametrize(
    ("button", "line"),
    [
        ("Count as North", "recode: centre = Abroad: North"),
        ("Leave out", 'where: centre != "Abroad"'),
    ],
)
def test_a_category_that_training_lacks_is_settled_by_a_button(hands, df, button, line):
    df = df.astype({"centre": object})
    df.loc[df.index[df["cohort"] == "validation"][:5], "centre"] = "Abroad"
    user = hands(picker := forms.picker({"df": df}, "df"))
    choose_markers(user, "age")
    user.choose("model", "Logistic regression")
    user.enter("predictor", 0, "centre", True)
    user.choose("by", "cohort")
    user.choose("train", "development")
    user.use(*user.controls("run")[0])
    user.click(button, "answer")
    assert line in picker.panel.cell().splitlines()


def test_the_form_says_how_long_a_long_run_will_take(hands):
    form = hands(forms.picker({})).widget
    with form._showing_progress("run"):
        announce(300)
        assert "about 5 minutes in all" in form._page.alert
    assert not form._page.alert
