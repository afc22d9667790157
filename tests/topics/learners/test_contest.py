"""The table of models, the three cohorts, and what the text says of the winner."""

import importlib

import numpy as np
import pandas as pd
import pytest
from papers import paper, printed
from sklearn.metrics import brier_score_loss, f1_score, roc_auc_score
from sklearn.model_selection import train_test_split
from studies import analysis
from studies.models import sheet

from clinroc_jupyter import Model, _progress, roc
from clinroc_jupyter._study.subject import subject_of
from clinroc_jupyter._topics import contents


def ring(rows=240):
    """Simulated: the ill lie far from the centre, which no straight line shows."""
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(rows, 2)), columns=["a", "b"])
    ill = 1 * (data["a"] ** 2 + data["b"] ** 2 + random.normal(0, 0.4, rows) > 1.4)
    return data.assign(ill=ill, site=np.where(np.arange(rows) < 200, "train", "test"))


def compared(data, **options):
    models = {"Line": Model(["a", "b"]), "Curve": Model(["a", "b"], "svm")}
    return roc("ill", models, data=data, cv=2, resamples=100, primary="best", **options)


def test_the_development_cohort_is_split_as_scikit_learn_does_it():
    data, rows = sheet(360), analysis("learners compared").table("predictions")
    development = data[data["cohort"] == "development"]
    ill = development["diagnosis"] == "cancer"
    _, test = train_test_split(development.index, test_size=0.3, stratify=ill, random_state=0)
    assert set(rows.query("group == 'test'")["row"]) == set(test)
    assert set(rows.query("group == 'validation'")["row"]) == {*data.index} - {*development.index}


def test_the_table_has_each_models_own_measures():
    result = analysis("learners compared")
    table, rows = result.table("models"), result.table("predictions")
    assert table["group"].tolist() == np.repeat(["train", "test", "validation"], 2).tolist()
    for row in table.itertuples():
        some = rows[(rows["name"] == row.name) & (rows["group"] == row.group)]
        ill, risk = some["actual"] == "cancer", some["risk"]
        called = risk >= result.at(name=row.name, group=row.group).cutoff
        expected = roc_auc_score(ill, risk), f1_score(ill, called), brier_score_loss(ill, risk)
        assert (row.auc, row.f1, row.brier) == pytest.approx(expected)
        if row.name != row.versus:
            test = result.compare(row.name, row.versus, group=row.group)
            assert (row.difference, row.p_value) == pytest.approx(
                (test.difference.value, test.p_value)
            )


def test_the_abstract_says_whether_the_winner_beats_the_regression():
    text = printed(paper(analysis("learners compared")).manuscript)
    assert "clearly better than the logistic regression in the external validation" in text
    abstract = printed(paper(compared(ring())).manuscript).split("Methods")[0]
    assert "Curve model was higher than that of the Line model" in abstract
    assert "its results are optimistic" in abstract


def test_the_external_cohort_counts_though_it_is_small_and_has_no_say_in_the_choice():
    data, cohorts = ring(), {"by": "site", "train": "train", "split": 0.3}
    spoilt = data.assign(ill=data["ill"].where(data["site"] == "train", 1 * (data["a"] > 0)))
    for each in (data, spoilt):
        study = compared(each, **cohorts)._study
        subject = subject_of(study)
        assert subject.primary == "Curve"
        assert study.sample.groups.labels[subject.cohort] == "external test"


def test_long_work_is_announced_after_one_fold_of_each_model(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_SECONDS_WORTH_SAYING", 0)
    importlib.import_module("ipykernel")  # which does not make a script a notebook
    compared(ring(60))
    assert capsys.readouterr().err.startswith("Fitting the models will take about")


def test_a_widened_method_is_named_once():
    result = analysis("learners compared")
    assert set(result.table("summary")["auc_method"]) == {"delong-cv-logit", "delong-logit"}
    said = "AUC interval: DeLong's method on the logit scale, widened for cross-validation."
    assert said in contents.table(result._study, "models").footnotes


def test_only_a_regression_has_its_updated_equation_written_out():
    result = compared(ring(), by="site", train="train")
    said = " ".join(contents.table(result._study, "updating").footnotes)
    assert "Line" in said
    assert "Curve" not in said
