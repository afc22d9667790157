"""Everything that a study offers derives from the list of topics."""

import subprocess
import sys
from dataclasses import replace

import pandas as pd
from studies import analysis

from clinroc_jupyter._paper.outline import Outline
from clinroc_jupyter._report.draft import Draft
from clinroc_jupyter._text.words import catalogue
from clinroc_jupyter._topics import contents
from clinroc_jupyter._topics.topic import TableKind, Topic


def test_every_kind_has_a_title_in_the_catalogue():
    titles = [f"table.{kind}" for kind in contents.TABLE_KINDS]
    titles += [f"plot.{kind}" for kind in contents.PLOT_KINDS]
    assert [title for title in titles if title not in catalogue("en")] == []


def test_one_entry_brings_a_table_to_the_tabs_the_text_and_the_paper(monkeypatch):
    draft = Draft(pd.DataFrame({"n": [7]}), {"n": "count"})
    topic = Topic(
        section="new",
        tables=(TableKind("zones", lambda study: draft),),
        methods=lambda say: ["A new method."],
        brief_results=lambda say: ["A new result."],
    )
    monkeypatch.setitem(contents.TOPICS, "zones", topic)
    found = analysis("groups")
    assert "zones" in contents.table_kinds(found._study)
    assert found.table("zones")["n"].tolist() == [7]
    assert "A new method." in found.methods()
    assert "A new result." in found.results(brief=True)
    assert "table.zones" in Outline.of(found._study).held


def test_a_draft_s_formats_are_declared_and_not_read_from_its_keys(monkeypatch):
    numbers = pd.DataFrame({"p_value": [0.0002], "n": [0.0002]})
    topic = Topic(section="new", tables=(TableKind("zones", lambda _: draft),))
    draft = replace(Draft(numbers, {"p_value": "percent", "n": "p"}), spans={"n": "Over"})
    monkeypatch.setitem(contents.TOPICS, "zones", topic)
    table = contents.table(analysis("groups")._study, "zones")
    assert [cell.text for cell in table.rows[0]] == ["0.02", "<0.001"]
    assert [(span.text, span.columns) for span in table.spans] == [("Over", (1,))]


def test_the_libraries_of_models_stay_unloaded_until_one_is_fitted():
    program = """
import sys
from clinroc_jupyter import Model, Panel, datasets, roc

def loaded():
    return sorted({"sklearn", "statsmodels"} & set(sys.modules))

options = {"data": datasets.simulated(n=80), "positive": "malignant", "resamples": 40}
found = roc("diagnosis", ["CA19-9", "predicted risk"], probability="predicted risk", **options)
repr(found), found.methods(), found.results(), Panel(found)
before = loaded()
roc("diagnosis", Model(["CA19-9", "age"], "svm"), cv="none", **options)
print(before, loaded())
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert printed.stdout.endswith("[] ['sklearn']\n"), printed.stderr
