"""A SHAP plot has a dot for each patient and predictor. They must not add up to a patient's row."""

import json
from dataclasses import replace

import numpy as np
import pytest
from privacy.planted import leaked, secrets, sheet, text_of

from clinroc_jupyter import Model, Panel, roc
from clinroc_jupyter._report.chart import Points
from clinroc_jupyter._study.prediction.explanations import explainer
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import changed, first_view

PREDICTORS = ["CRP", "age", "sex", "platelets"]


@pytest.fixture
def result():
    return roc("ill", {"M": Model(PREDICTORS, "boosting")}, data=sheet(0), cv=2, resamples=40)


def marks(result, **view):
    study = result._study
    views = (changed(study, first_view(study), kind=k, **view) for k in ("shap", "dependence"))
    return [
        mark for view in views for chart in contents.charts(study, view) for mark in chart.marks
    ]


def test_the_plots_are_the_same_whoever_had_which_values(result):
    """Every file, and the live plot, draws these marks in this order."""
    before, sample = marks(result), result._study.sample
    shap = explainer(sample, sample.scores["M"].predictions)
    random, explained, values = np.random.default_rng(0), shap.explained, shap.final.table.values
    for position in range(len(PREDICTORS)):
        dealt = random.permutation(len(shap.rows))
        explained[:, position] = explained[dealt, position]
        values[shap.rows, position] = values[shap.rows[dealt], position]
    assert sum(len(mark.x) for mark in before if isinstance(mark, Points)) == 2 * 4 * 60
    for one, other in zip(before, marks(result), strict=True):
        assert vars(replace(one, x=[*one.x], y=[*one.y])) == vars(
            replace(other, x=[*other.x], y=[*other.y])
        )


def test_boxes_leave_out_every_patient_s_dot(result):
    assert not [mark for mark in marks(result, boxes=True) if isinstance(mark, Points)]


def test_no_file_or_saved_panel_has_an_identifier_or_a_patient_s_values(result, tmp_path):
    files = [result.export(tmp_path / f"{k}.svg", kind=k)[0] for k in ("shap", "dependence")]
    files += result.export(tmp_path / "all.xlsx", coordinates=True)
    files += result.export(tmp_path / "importance.html", kind="importance")
    panel = Panel(result)
    panel.update(kind="shap")
    texts = [text_of(file.read_bytes()) for file in files]
    texts.append(
        text_of(json.dumps([panel._page.get_state(), panel._saved()["text/html"]]).encode())
    )
    panel.close()
    assert "SHAP" in texts[2]
    own = {f"{value:.12f}"[:9] for value in result.explain()["CRP"].abs()}
    assert not leaked("\n".join(texts), secrets(sheet(0)) | own)
