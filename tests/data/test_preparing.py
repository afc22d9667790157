"""Rows, unknown values, categories and names, and the same definitions for new rows."""

import dataclasses

import numpy as np
import openpyxl
import pandas as pd
import pytest

from clinroc_jupyter._columns.labels import labels
from clinroc_jupyter._columns.values import numbers
from clinroc_jupyter._data.data import Data
from clinroc_jupyter._data.preparing import new_rows, prepare, transformed
from clinroc_jupyter._text.words import Words
from clinroc_jupyter.errors import RocError

NAN = np.nan
SHEET = pd.DataFrame(
    {
        "age": [10, 99, 40, 50, 60],
        "NEUT": [1.0, 4, 6, 99, 9],
        "LYMPH": [0, 2, 0, 3, 3],
        "CRP": ["<0.5", "拒查", "0.5", "<0.5", "20"],
        "sex": ["男", "女", "男", "未知", "女"],
        "race": [3, 1, 2, 9, 2],
    }
)


def refusal(call, *arguments):
    with pytest.raises(RocError) as caught:
        call(*arguments)
    assert Words("zh")(f"error.{caught.value.code}", **caught.value.values)
    return caught.value


def notes(prepared):
    assert all(Words("zh")(f"note.{note.code}", **note.values) for note in prepared.findings)
    return {note.code: note.values for note in prepared.findings}


def gaps(prepared, read, name):
    found = prepared.as_written(name, read(prepared.frame[name], name).gaps)
    return {mark: rows.tolist() for mark, rows in found.items()}


def test_data_is_frozen_keeps_copies_and_shows_no_rows():
    define = {"x": "age + 1"}
    data = Data(SHEET, define=define)
    define.clear()
    assert repr(data) == "Data(<5 rows>, define=…)"
    with pytest.raises(dataclasses.FrozenInstanceError):
        data.where = "age > 1"


def test_the_frame_is_not_changed():
    frame = SHEET.copy()
    options = {"unknown": [99, "拒查"], "categories": {"race": [2]}, "define": {"x": "age * 2"}}
    prepared = prepare(Data(frame, **options))
    transformed(prepared, "log(age)")
    new_rows(prepared, frame, ["x"])
    pd.testing.assert_frame_equal(frame, SHEET)
    assert list(prepared.frame) == [*SHEET, "x"]


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"sheet": "a"}, "option_needs_file"),
        ({"where": [1, 0, 1, 1, 1]}, "data_option_form"),
        ({"where": True}, "data_option_form"),
        ({"where": [True]}, "where_length"),
        ({"where": pd.Series(True, range(1, 6))}, "where_index"),
        ({"where": "age > 100 and NEUT > 1"}, "no_rows_chosen"),
        ({"define": "x = age"}, "data_option_form"),
        ({"define": {"age": "age / 12"}}, "name_taken"),
        ({"define": {"u": "v + 1", "v": "age"}}, "unknown_name"),
        ({"unknown": {"CPR": [1]}}, "misspelt_name"),
        ({"categories": {"race": {1, 2}}}, "data_option_form"),
        ({"categories": {"race": [4]}}, "no_such_label"),
        ({"categories": {"race": [1, "1"]}}, "category_twice"),
        ({"categories": {"race": [3]}, "where": "age > 18"}, "reference_left_out"),
        ({"labels": {"race": {7: "a"}}}, "no_such_label"),
        ({"labels": {"race": {1: "a", 2: "a"}}}, "label_printed_twice"),
        ({"names": {"age": "a", "AGE": "b"}}, "column_given_twice"),
        ({"names": {"age": "a", "sex": "a"}}, "name_printed_twice"),
    ],
)
def test_a_wrong_option_is_named(options, code):
    error = refusal(lambda: prepare(Data(SHEET, **options)))
    assert (error.code, error.values["option"]) == (code, next(iter(options)))


def test_a_boolean_series_goes_by_its_index():
    keep = pd.Series([True, None, False, True, True], [4, 3, 2, 1, 0], dtype="boolean")
    prepared = prepare(Data(SHEET, where=keep))
    assert prepared.frame.index.tolist() == [0, 1, 4]
    assert [(each.failed, each.unknown) for each in prepared.exclusions] == [(1, 1)]


def test_unknown_values_are_counted_as_written_among_the_rows_kept():
    unknown = {"NEUT": "99", "*": ["拒查", "溶血"]}
    prepared = prepare(Data(SHEET, where="age > 18", unknown=unknown))
    assert gaps(prepared, numbers, "NEUT") == {"99": [2]}
    assert gaps(prepared, numbers, "CRP") == {"拒查": [0]}
    assert gaps(prepared, numbers, "age") == {}
    assert list(map(str, notes(prepared)["unknown_not_found"]["values"])) == ['"溶血"']


def test_unknown_values_in_each_kind_of_column():
    frame = pd.DataFrame(
        {
            "single": np.float32([99.9, 1, 2]),
            "long": [9, 2**60, 2**60 + 1],
            "grade": pd.Categorical(["x", "low", "high"], ["low", "x", "high"], ordered=True),
            "date": pd.to_datetime(["1900-01-01", "2020-01-01", "2020-01-02"]),
        }
    )
    found = prepare(Data(frame, unknown=[99.9, 9, "X", "1900/1/1"])).frame
    assert found.isna().to_numpy().tolist() == [[True] * 4, [False] * 4, [False] * 4]
    assert found["long"][2] == 2**60 + 1
    assert numbers(found["grade"], "grade").values[2] == 1


def test_a_fault_in_a_row_that_is_left_out_stops_nothing():
    prepared = prepare(Data(SHEET, where="age < 90 and CRP < 5", define={"x": "CRP + age"}))
    assert prepared.frame["x"].tolist() == [10.5, 40.5, 50.5]


def test_undefined_values_are_counted_in_the_rows_kept():
    prepared = prepare(Data(SHEET, where="age > 18", define={"NLR": "NEUT / LYMPH"}))
    np.testing.assert_array_equal(prepared.frame["NLR"], [2, NAN, 33, 3])
    assert notes(prepared)["undefined_values"] == {"name": "NLR", "count": 1}
    assert [doubt.name for doubt in prepared.doubts] == ["NEUT"]


def test_a_limit_is_substituted_with_a_note_and_never_decides_a_comparison():
    define = {"ratio": "CRP / age", "high": "ratio > 0.02"}
    prepared = prepare(Data(SHEET, unknown="拒查", define=define))
    np.testing.assert_array_equal(prepared.frame["ratio"], [0.05, NAN, 0.0125, 0.01, 1 / 3])
    np.testing.assert_array_equal(prepared.frame["high"], [NAN, NAN, 0, 0, 1])
    assert notes(prepared)["taken_at_limit"] == {"name": "ratio", "count": 2}
    assert notes(prepared)["undecided_at_limit"] == {"name": "high", "count": 1}
    assert [(d.at_limit, d.columns) for d in prepared.definitions] == [
        (True, ("CRP", "age")),
        (False, ("CRP", "age")),
    ]


@pytest.mark.parametrize(
    ("expression", "cell"),
    [("CRP / 10", "<0.05"), ("1 / CRP", ">2"), ("CRP * 2.468", "<1.2340"), ("-CRP", ">-0.5")],
)
def test_a_function_of_one_column_keeps_its_limit(expression, cell):
    assert prepare(Data(SHEET, unknown="拒查", define={"x": expression})).frame["x"][0] == cell


def test_the_logarithm_of_a_marker_keeps_its_ranks():
    prepared = prepare(Data(SHEET, unknown="拒查", names={"CRP": "hs-CRP (mg/L)"}))
    logged = transformed(prepared, "log(CRP)")
    before, after = (numbers(logged.frame[name], name).values for name in ("CRP", "log(CRP)"))
    np.testing.assert_allclose(after, np.log(before), rtol=1e-8)
    assert pd.Series(after).rank().equals(pd.Series(before).rank())
    assert (logged.naming.full("log(CRP)"), logged.naming.unit("log(CRP)")) == ("log(hs-CRP)", "")
    assert notes(transformed(prepared, "log(LYMPH)"))["undefined_values"]["count"] == 2
    assert transformed(logged, "log(CRP)") is None
    assert transformed(prepared, "Lp(a)") is None


def test_categories_begin_with_the_reference():
    categories = {"race": ["2", 1, 4], "sex": []}
    prepared = prepare(Data(SHEET, unknown={"race": 9}, categories=categories))
    assert prepared.categories == {"race": (2, 1, 3)}
    assert labels(prepared.frame["race"], "race").codes.tolist() == [2, 1, 0, -1, 0]
    assert gaps(prepared, labels, "race") == {"9": [3]}
    assert gaps(prepared, labels, "sex") == {"未知": [3]}
    assert list(map(str, prepared.doubts[0].values["labels"])) == ['"3"']


@pytest.mark.parametrize(
    ("column", "given", "name", "unit"),
    [
        ("x", "CA19-9 (U/mL)", "CA19-9", "U/mL"),
        ("x", "Lp(a)", "Lp(a)", ""),
        ("x", "Lp(a)（mg/L）", "Lp(a)", "mg/L"),
        ("x", "eGFR (mL/(min·1.73 m²))", "eGFR", "mL/(min·1.73 m²)"),
        ("白蛋白（g/L）", None, "白蛋白", "g/L"),
        ("CRP (day 3)", None, "CRP (day 3)", ""),
        ("NEUT (10^9/L)", None, "NEUT (10^9/L)", "10^9/L"),
    ],
)
def test_a_unit_is_split_off_a_name(column, given, name, unit):
    frame = pd.DataFrame({column: [1], "NEUT (%)": [1]})
    naming = prepare(Data(frame, names=given and {column: given})).naming
    assert (naming.name(column), naming.unit(column)) == (name, unit)


def test_labels_are_only_printed():
    prepared = prepare(Data(SHEET, labels={"race": {"1": "White", 4: "Other"}}))
    assert [prepared.naming.label("race", code) for code in (1.0, 2)] == ["White", "2"]
    pd.testing.assert_frame_equal(prepared.frame, SHEET)


@pytest.mark.parametrize("where", ["age < 35", "age > 15"])
def test_messages_and_marks_keep_to_the_file(tmp_path, where):
    file = tmp_path / "a.csv"
    file.write_text("Title\n\nage,x,y\n10,1,1\n20,未测,2\n30,3,溶血\n40,4,4\n", encoding="utf-8")
    prepared = prepare(Data(file, where=where))
    assert "row 6 of the file" in str(refusal(numbers, prepared.frame["y"], "y"))
    assert list(gaps(prepared, numbers, "x")) == ["未测"]
    assert "row 6 of the file" in str(refusal(prepare, Data(file, where=f"{where} and y > 1")))


def test_per_cent_in_a_workbook(tmp_path):
    book, file = openpyxl.Workbook(), tmp_path / "a.xlsx"
    for row in (["n", "EF"], [1, 0.07], [2, 0.55], [3, 0.6]):
        book.active.append(row)
    for cell in book.active["B"]:
        cell.number_format = "0%"
    book.save(file)
    prepared = prepare(Data(file, where="7% < EF <= 55%", define={"x": "EF * n"}))
    assert prepared.frame["x"].tolist() == [1.1]
    assert notes(prepared)["percent_in_arithmetic"] == {"name": "EF", "value": "0.5"}
    assert refusal(prepare, Data(file, where="EF < 50")).code == "percent_sign_needed"


def test_new_rows_get_the_definitions_that_are_asked_for():
    define = {"NLR": "NEUT / LYMPH", "male": "sex = 男", "both": "NLR + male", "x": "race"}
    study = prepare(Data(SHEET, where="age > 18", unknown={"NEUT": 99, "race": 9}, define=define))
    study = transformed(study, "log(x)")
    new = pd.DataFrame({"age": [5, 6], "neut": [8, 99], "LYMPH": [2, 2], "sex": ["女", "女"]})
    np.testing.assert_array_equal(new_rows(study, new, ["both"])["both"], [4, NAN])
    assert new_rows(study, pd.DataFrame({"NLR": [3], "sex": ["男"]}), ["both"])["both"][0] == 4
    assert new_rows(study, pd.DataFrame({"race": [1]}), ["log(x)"])["log(x)"][0] == 0
    assert refusal(new_rows, study, new.assign(sex="M"), ["male"]).code == "label_not_in_study"
    assert 'lack "LYMPH"' in str(refusal(new_rows, study, new.drop(columns="LYMPH"), ["both"]))
