import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cell_calls import Classifier, arguments, call, describe, frame

from clinroc_jupyter import Model, roc
from clinroc_jupyter._cell.options import keys_for

DF = frame("a", "b", "CD4+", "CRP (mg/L)")


def cell(scores, namespace=None, outcome="y", **keywords):
    given = arguments(outcome, scores, **{"data": DF, **keywords})
    return describe(given, {"df": DF} if namespace is None else namespace).cell()


def test_the_options_are_the_keywords_of_roc():
    assert {*keys_for("roc"), "data"} == set(roc.__kwdefaults__)


def test_a_plain_call_is_a_plain_cell():
    assert cell(["a", "CRP (mg/L)", "CD4+"]) == "%%roc df\ny ~ a, CRP (mg/L), `CD4+`"
    assert cell("*") == "%%roc df\ny ~ *"
    assert cell(Model(["a", "CD4+"])) == "%%roc df\ny ~ logistic(a + `CD4+`)"


def test_options_and_variables():
    clf, p, folds = Classifier(), np.ones(6), [([0, 1, 2], [3, 4, 5])]
    scores = {"a": "a", "Mine": Model(["a", "b"], clf, balanced=True), "L": Model(), "p": p}
    namespace = {"_3": DF, "patients": DF, "clf": clf, "p": p, "folds": folds}
    assert cell(
        scores, namespace, positive=np.int64(1), lower=True, cv=folds, weight=p, by="b",
        order={"b": ["-", "+"]}, cutoff={"a": np.float64(0.1), "p": "sensitivity >= 0.9"},
    ).split("\n") == [
        "%%roc patients",
        "y ~ a",
        "y ~ @clf(a + b) as Mine",
        "y ~ logistic(*) as L",
        "y ~ @p",
        "positive: 1",
        "lower: all",
        "order: b = - < +",
        "by: b",
        "weight: @p",
        "cv: @folds",
        "balanced: Mine",
        "cutoff: a = 0.1, p = sensitivity >= 0.9",
    ]  # fmt: skip


def test_changes():
    given = arguments("y", "a", data=DF, cutoff="f1", cost=3, seed=7, language="zh")
    recipe = describe(given, {"df": DF})
    changed = recipe.cell(
        cutoff="youden", cost=None, exploratory=True, language="en", seed=0, resamples=2000
    )
    assert changed == "%%roc df\ny ~ a\nexploratory: true"
    assert recipe.cell() == "%%roc df\ny ~ a\ncutoff: f1\ncost: 3\nseed: 7\nlanguage: zh"


@pytest.mark.parametrize("cutoff", [0.1 + 0.2, -math.inf, math.inf, 5e-324, 1e22, 0, "<0.01", "2"])
def test_a_cutoff_comes_back_exactly(cutoff):
    recipe = describe(arguments("y", "a", data=DF), {"df": DF})
    for value in (cutoff, {"a / 365": cutoff}):
        assert call(recipe.cell(cutoff=value), df=DF).keywords["cutoff"] == value


def test_a_stand_in_is_announced_and_is_no_variable_in_use():
    header, comment, formula = cell("a", {"df": DF.copy()}).split("\n")
    assert (header, formula) == ("%%roc df_2", "y ~ a")
    assert comment.startswith("# Before running, define df_2 ")
    assert "# 运行前" in cell("a", {}, language="zh")


@pytest.mark.parametrize("data", [None, DF, "data.csv"])
@pytest.mark.parametrize("kind", [list, np.array, pd.Series])
def test_no_patient_data_is_written(kind, data):
    rows = [kind([f"private{step}", "private"] * 3) for step in range(3)]
    text = cell(rows[0], outcome=rows[1], id=rows[2], data=data)
    assert "private" not in text
    assert "id: @id" in text


@pytest.mark.parametrize("name", ["data.csv", "患者 数据.csv", "a ~ b.csv", "it's", "df"])
def test_a_path_is_read_back(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DF.to_csv(name, index=False)
    made = call(cell("a", data=Path(name)), df=frame("other"))
    assert list(made.keywords["data"]) == list(DF)


def test_names_are_quoted_when_another_column_could_be_read():
    df = frame("a", "b", "a, b")
    assert cell(["a", "b"], {"df": df}, data=df) == "%%roc df\n`y` ~ `a`, `b`"
