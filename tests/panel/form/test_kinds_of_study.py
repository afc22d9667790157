"""Each kind of paper by clicks: its cell says what was chosen, and fills the form again."""

import forms
import pandas as pd
import pytest
from cell_calls import call
from studies.readers import long_sheet

from clinroc_jupyter import datasets, roc

DF = datasets.simulated(n=120)
DF["scan"] = (DF["imaging grade"] == "high").map({True: "positive", False: "negative"})
DF["stain"] = (DF["CEA"] > 3).map({True: "+", False: "-"})
DF["ward"] = DF.index % 3
FRAMES = {"df": DF, "long": long_sheet(40)[1], "followed": datasets.simulated("survival", n=150)}


@pytest.fixture
def form(hands, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda source=None: hands(forms.picker(FRAMES, source))


def diagnosed(form, kind):
    user = form("df")
    user.click(kind, "kind")
    user.choose("outcome", "diagnosis")
    user.click(user.offered("positive")[1], "positive")
    return user


def markers(form):
    user = diagnosed(form, "Markers")
    for draft, column in [("first", "CRP (mg/L)"), ("second", "albumin (g/L)")]:
        user.pick("draft", "column", draft, column)
    user.enter("draft", "column", "name", "CAR")
    user.click("Add", "add")
    user.pick("draft", "condition", "column", "centre")
    forms.label(user, "draft", "East")
    forms.label(user, "draft", "North")
    return user, {
        "define: CAR = `CRP (mg/L)` / `albumin (g/L)`",
        'where: centre = "East" or centre = "North"',
    }


def yes_no(form):
    user = diagnosed(form, "Yes/no tests")
    for name in ("scan", "stain"):
        user.enter("marker", name, True)
    user.enter("combination", "serial", True)
    return user, {"diagnosis ~ serial(scan + stain) as Serial"}


def model(form):
    user = diagnosed(form, "Prediction model")
    for name in ("age", "CA19-9", "ward"):
        user.enter("predictor", 0, name, True)
    user.choose("coding", "categories, against 2")
    user.choose("set", "7:3")
    return user, {"categories: ward = 2", "split: 0.3"}


def prognosis(form):
    user = form("followed")
    user.click("Prognosis")
    user.choose("outcome", "status")
    user.click(next(text for text in user.offered("positive") if "died" in text), "positive")
    user.click(user.offered("competing")[-1], "competing")
    user.choose("time", "follow-up (days)")
    user.enter("set", "horizons", "1 year，3 years")
    user.enter("marker", "risk score", True)
    user.choose("model", "Cox regression")
    user.enter("predictor", 0, "age", True)
    return user, {"competing: transplant", "horizons: 1 year, 3 years"}


def readers(form):
    user = diagnosed(form, "Readers")
    user.click("Add a modality")
    user.enter("title", 1, "With AI")
    for place, names in enumerate([("CEA", "age"), ("CA19-9", "CRP (mg/L)")]):
        for name in names:
            user.enter("part", place, name, True)
    user.click("Run the analysis")
    user.click("Different readers", "answer")
    user.click("Change the choices")
    return user, {
        "diagnosis ~ readers(CA19-9 + CRP (mg/L)) as With AI",
        "paired: no",
    }


def resumed(form, cell):
    user = form()
    user.pick("pasted", cell)
    user.click("Fill in the form")
    assert not user.text("status")
    user.click("Run the analysis")
    assert not user.text("alert")
    return user


@pytest.mark.parametrize("fill", [markers, yes_no, model, prognosis, readers])
def test_every_choice_is_in_the_cell_and_the_cell_fills_the_form(form, fill):
    user, lines = fill(form)
    user.click("Run the analysis")
    assert not user.text("alert")
    first = user.widget.panel
    assert lines <= set(first.cell().splitlines())
    assert first.cell() in first._saved()["text/plain"]
    again = resumed(form, first.cell()).widget
    assert again.panel.cell() == first.cell()
    assert again._editor.choices.kind == user.widget._editor.choices.kind
    pd.testing.assert_frame_equal(again.panel.analysis.table(), first.analysis.table())


def test_a_long_sheet_of_ratings_is_taken_up_again(form):
    cell = """%%roc long
truth ~ readers(rating), AI
reader: reader
modality: mode
case: lesion
positive: malignant
lower: unaided
order: mode = with AI < unaided
by: experience
id: patient
resamples: 40"""
    user, pasted = resumed(form, cell), call(cell, **FRAMES)
    expected = roc(pasted.outcome, pasted.scores, **pasted.keywords)
    for kind in ("summary", "subgroups"):
        pd.testing.assert_frame_equal(user.widget.panel.analysis.table(kind), expected.table(kind))


def test_every_choice_of_a_pasted_cell_is_on_screen(form):
    cell = """%%roc df
diagnosis ~ logistic(log(CEA) + spline(age,4) + imaging grade) as Risk
diagnosis ~ CA19-9, CEA as Antigen, parallel(albumin (g/L) + scan) as Either
positive: malignant
lower: albumin (g/L)
order: imaging grade = none < low < intermediate < high
unknown: 999
names: CA19-9 = CA 19-9 (U/mL)
cutoff: CA19-9 = 37
seed: 3
resamples: 40
primary: CA19-9
condition: pancreatic cancer
unit: lesion
show: plot = pr; hide = Antigen"""
    user, pasted = resumed(form, cell), call(cell, **FRAMES)
    expected = roc(pasted.outcome, pasted.scores, **pasted.keywords).table()
    pd.testing.assert_frame_equal(user.widget.panel.analysis.table(), expected)
    assert (user.widget.panel.view.kind, user.widget.panel.view.hidden) == ("pr", ("Antigen",))
    assert "primary: CA19-9\ncondition: pancreatic cancer\nunit: lesion" in user.widget.panel.cell()
    user.click("Change the choices")
    assert (user.value("set", "seed"), user.value("name", "CA19-9")) == ("3", "CA 19-9 (U/mL)")
    assert "Lower means disease: albumin (g/L) ×" in user.offered("drop")
    user.enter("set", "seed", "")
    assert "seed" not in user.widget.cell()
