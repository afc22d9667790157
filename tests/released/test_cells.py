"""Cells that were stored with a release parse, fill the form, and give their point estimates.

``version-1.json`` has what commit b23357a gave for each. Never edit a value to pass. ``upgrade``
is the line that docs/upgrading.md gives for a default that has changed since. What rests on
the draws of a bootstrap is no promise, and is left out.
"""

import json
from pathlib import Path

import forms
import pandas as pd
import pytest
from cell_calls import call
from panel.conftest import hands  # noqa: F401

from clinroc_jupyter import datasets, roc

RELEASED = json.loads(Path(__file__).with_name("version-1.json").read_text(encoding="utf-8"))
FRAMES = {
    "df": datasets.simulated(n=200),
    "zh": datasets.simulated(n=200, language="zh"),
    "classes": datasets.simulated("classes", n=200),
    "survival": datasets.simulated("survival", n=200),
    "genes": datasets.simulated("genes"),
}
each_cell = pytest.mark.parametrize("stored", RELEASED, ids=lambda stored: stored["name"])


def analysed(cell):
    read = call(cell, **FRAMES)
    return roc(read.outcome, read.scores, **read.keywords)


@each_cell
def test_a_stored_cell_gives_what_it_gave(stored):
    analysis = analysed(f"{stored['cell']}\n{stored.get('upgrade', '')}")
    for kind, columns in stored["tables"].items():
        table = analysis.table(kind)
        for key, values in columns.items():
            expected = pytest.approx(values, rel=1e-6, abs=1e-9, nan_ok=True)
            assert table[key].head(len(values)).tolist() == expected, (kind, key)


@each_cell
def test_a_stored_cell_fills_the_form_with_all_its_choices(stored, hands, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    user = hands(forms.picker(FRAMES, None))
    user.pick("pasted", stored["cell"])
    user.click("Fill in the form")
    user.use(*user.controls("run")[0])
    assert not user.text("alert")
    panel = user.widget.panel
    pd.testing.assert_frame_equal(panel.analysis.table(), analysed(stored["cell"]).table())
    assert (
        call(panel.cell(), **FRAMES).options.keys() >= call(stored["cell"], **FRAMES).options.keys()
    )
