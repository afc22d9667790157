"""The table, the plots and their places in a paper, with shap and without it."""

import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from papers import paper, printed
from privacy.planted import text_of
from studies import analysis
from studies.explanations import PREDICTORS
from studies.models import OPTIONS, sheet

from clinroc_jupyter import Data, Model, RocError, roc
from clinroc_jupyter._models import extras
from clinroc_jupyter._paper.outline import Outline, ids
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import changed, first_view

GROUPS = {"A": "甲", "B": "乙", "O": "丙"}
EXHIBITS = {"table.importance", "plot.shap", "plot.dependence"}


def charts(result, kind, **view):
    study = result._study
    return contents.charts(study, changed(study, first_view(study), kind=kind, **view))


def test_importance_is_the_mean_absolute_value_largest_first():
    result = analysis("explained")
    table = result.table("importance")
    assert list(table) == ["name", "predictor", "importance", "scale"]
    assert set(table["scale"]) == {"log-odds"}
    for name in ("Boosting", "Logistic"):
        means = result.explain(name=name).drop(columns="base").abs().mean()
        means, rows = means.sort_values(ascending=False), table[table["name"] == name]
        assert rows["predictor"].tolist() == means.index.tolist()
        np.testing.assert_allclose(rows["importance"], means)


def test_the_plots_draw_those_values_in_the_sheet_s_names_and_units():
    data = Data(sheet(120), names={"platelets": "PLT (10⁹/L)"}, labels={"blood group": GROUPS})
    result = roc("diagnosis", Model(PREDICTORS), data=data, cv="none", **OPTIONS)
    values, order = result.explain(), result.table("importance")["predictor"].tolist()
    [swarm], panels = charts(result, "shap"), charts(result, "dependence")
    x, y = (np.concatenate([getattr(m, axis) for m in swarm.marks[1:]]) for axis in "xy")
    for row, predictor in enumerate(order):
        np.testing.assert_allclose(np.sort(x[y.round() == row]), np.sort(values[predictor]))
    highest = GROUPS[values["blood group"].groupby(sheet(120)["blood group"]).mean().idxmax()]
    assert {"PLT", f"blood group ({highest})"} <= {text for _, text in swarm.y.ticks}
    panel, platelets = panels[order.index("platelets")], sheet(120)["platelets"]
    assert panel.x.label == "PLT (10⁹/L)"
    np.testing.assert_allclose(panel.marks[1].x, np.sort(platelets))
    np.testing.assert_allclose(panel.marks[1].y, values["platelets"][platelets.sort_values().index])
    high = next(mark for mark in swarm.marks if mark.key == "dots high")
    assert high.x[high.y.round() == order.index("platelets")].min() > 0


def test_the_main_text_explains_a_primary_model_that_is_no_regression():
    result = analysis("explained")
    assert EXHIBITS & set(Outline.of(result._study).held) == {"plot.shap", "plot.dependence"}
    assert "SHAP" in result.methods(brief=True)
    assert "describe the model, not the causes" in result.results(brief=True)
    assert "不代表因果关系" in result.results(brief=True, language="zh")
    models = {"Logistic": Model(PREDICTORS), "Boosting": Model(PREDICTORS, "boosting")}
    other = roc("diagnosis", models, data=sheet(90), cv=2, **OPTIONS)
    # Where a regression leads its rivals, it is explained as they would have been.
    assert EXHIBITS - set(ids(Outline.of(other._study).supplement)) == {"plot.shap"}
    assert "SHAP" in other.methods(brief=True)


@pytest.mark.parametrize(
    ("count", "english", "chinese"),
    [(2, "over all subsets", "全部子集"), (7, "from random orders", "随机排列")],
)
def test_the_methods_say_how_the_values_of_any_model_were_found(count, english, chinese):
    names = list("abcdefg")[:count]
    rng = np.random.default_rng(0)
    data = sheet(30).assign(**{name: rng.normal(size=30) for name in names})
    result = roc("diagnosis", Model(names, "svm"), data=data, cv=2, **OPTIONS)
    assert english in result.methods()
    assert chinese in result.methods(language="zh")


@pytest.mark.parametrize("state", ["absent", "broken"])
def test_without_shap_an_export_says_what_it_left_out(state, monkeypatch, tmp_path):
    monkeypatch.setattr(extras, "_broken", set())
    monkeypatch.setitem(sys.modules, "shap", None)
    if state == "broken":
        (tmp_path / "shap.py").write_text("raise ImportError('built for another NumPy')")
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.delitem(sys.modules, "shap")
    result = roc("diagnosis", Model(PREDICTORS, "boosting"), data=sheet(90), cv=2, **OPTIONS)
    result.export(tmp_path / "tables.md")
    assert "SHAP" not in text_of((tmp_path / "tables.md").read_bytes()) + result.results()
    assert "pip install shap xgboost" in printed(paper(result).author_notes())
    for asked in (result.explain, lambda: result.table("importance"), lambda: result.plot("shap")):
        with pytest.raises(RocError, match="pip install shap xgboost"):
            asked()


def test_neither_library_is_imported_until_it_is_used(tmp_path):
    program = """
import sys
from clinroc_jupyter import Model, Panel, datasets, roc
from clinroc_jupyter._paper.outline import Outline

options = {"data": datasets.simulated(n=60), "positive": "malignant", "resamples": 40, "cv": 2}
plain = roc("diagnosis", Model(["CA19-9", "age"]), **options)
plain.methods(), plain.results(), plain.export(sys.argv[1]), Panel(plain)
assert "plot.shap" not in Outline.of(plain._study).ids
trees = roc("diagnosis", Model(["CA19-9", "age"], "boosting"), **options)
repr(trees), trees.notes, Panel(trees)
print(sorted({"shap", "xgboost", "numba"} & set(sys.modules)))
"""
    ran = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "tables.md"], capture_output=True, text=True
    )
    assert ran.stdout.endswith("[]\n"), ran.stderr


def test_the_lab_the_tests_and_binder_have_the_extra():
    root = Path(__file__).parents[3]
    groups = tomllib.loads((root / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    assert all("clinroc-jupyter[ml]" in groups[name] for name in ("lab", "test"))
    pinned = (root / "binder/requirements.txt").read_text()
    assert all(f"\n{name}==" in pinned for name in ("shap", "xgboost-cpu"))
