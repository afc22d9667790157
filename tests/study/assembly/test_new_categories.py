"""A category that only the validation patients have is asked about."""

import numpy as np
import pandas as pd
import pytest
from cell_calls import call

from clinroc_jupyter import Data, Model, RocError, roc

COHORTS = {"by": "cohort", "train": "first", "cv": "none"}


def sheet(new=1, known=(2, 3)):
    random = np.random.default_rng(0)
    grade = [known[place % 2] for place in range(114)] + [new] * 6
    columns = {"ill": random.integers(2, size=120), "age": random.normal(60, 9, 120)}
    return pd.DataFrame({**columns, "grade": grade, "cohort": ["first"] * 80 + ["second"] * 40})


def question(data, predictors=("age", "grade"), **options):
    with pytest.raises(RocError) as raised:
        roc("ill", Model(list(predictors)), data=data, **(options or COHORTS))
    return raised.value


def answered(data, answer, **given):
    return Data(data, **given, **{answer.option: answer.value})


def test_each_answer_runs_and_the_level_is_in_no_equation():
    given = {"categories": {"grade": [1, 2, 3]}}
    asked = question(Data(sheet(), **given))
    assert asked.answers == ("recode: grade = 1: 2", "recode: grade = 1: 3", "where: grade != 1")
    for answer, rows in zip(asked._offered, (120, 120, 114), strict=True):
        data = answered(sheet(), answer, **given)
        result = roc("ill", Model(["age", "grade"]), data=data, **COHORTS)
        assert len(result.table("predictions")) == rows
        assert list(result.table("coefficients")["term"])[2:] == ["grade: 3 vs 2"]


@pytest.mark.parametrize("label", ["age", 'a "b" or c', "x and y", "Ⅰ级（低）", "a`b\\c", "“低”"])
def test_any_label_can_be_left_out(label):
    data = sheet(label, ("B", "C")).rename(columns={"grade": "grade (WHO)"})
    answer = question(data, ["age", "grade (WHO)"])._offered[-1]
    result = roc("ill", Model(["age", "grade (WHO)"]), data=answered(data, answer), **COHORTS)
    assert len(result.table("predictions")) == 114


def test_an_answer_joins_the_cells_own_condition():
    data = sheet("A", ("B", "C"))
    cell = "%%roc df\nill ~ logistic(age + grade)\nby: cohort\ntrain: first\ncv: none"
    read = call(f"{cell}\nwhere: age < 55 or age > 60\n{question(data).answers[-1]}", df=data)
    rows = roc(read.outcome, read.scores, **read.keywords).table("predictions")["row"]
    assert list(rows) == list(data.query("(age < 55 or age > 60) and grade != 'A'").index)


def test_it_is_asked_with_the_sheets_other_questions():
    data = sheet("A", ("B", "C"))
    data.loc[:4, "age"] = 999
    assert {"unknown: age = 999", 'where: grade != "A"'} <= set(question(data).answers)


def test_a_test_split_is_asked_about_but_a_fold_or_resample_is_not():
    data = sheet("B", ("B", "C"))
    model = Model(["age", "grade"])
    rows = roc("ill", model, data=data, split=0.3, cv="none").table("predictions")
    data.loc[rows.loc[rows["group"] == "test", "row"].iloc[0], "grade"] = "A"
    assert question(data, split=0.3, cv="none").code == "category_not_in_training"
    for cv in (5, "optimism"):
        assert len(roc("ill", model, data=data, cv=cv, resamples=100).table("predictions")) == 120


def test_the_cohort_itself_is_no_predictor():
    error = question(sheet(), ["age", "cohort"])
    assert (error.code, error.answers) == ("predictor_not_in_training", ())
