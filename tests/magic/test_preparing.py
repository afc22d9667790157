"""The options of Data in a cell, and functions of a column in a formula."""

import numpy as np
import pandas as pd
import pytest
from cell_calls import arguments, call, comparable, describe, frame

from clinroc_jupyter import Data, Model, RocError, roc
from clinroc_jupyter._cell.options import keys_for
from clinroc_jupyter._magic.locating import pointing

DF = frame("a", "b", "CA19-9", "BMI, kg/m²", "x;y", "5'-NT")
DF["sex"] = [1, 2] * 3
DF["blood"] = ["O", "A", "A, weak"] * 2


def options_of(data):
    return {key: getattr(data, key) for key in keys_for("data") if getattr(data, key) is not None}


def analysed(text, **namespace):
    made = call(text, **namespace)
    with pointing(made.options, made.names):
        return roc(made.outcome, made.scores, **made.keywords)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("where：a ＞ 1 and blood != 'O'", {"where": "a ＞ 1 and blood != 'O'"}),
        ("define: r = CA19-9 / a；s ＝ b >= 2;", {"define": {"r": "CA19-9 / a", "s": "b >= 2"}}),
        (
            "define: r = x;y / 5'-NT; `s = t` = 5'-NT\ndefine: u = blood == 'O;'",
            {"define": {"r": "x;y / 5'-NT", "s = t": "5'-NT", "u": "blood == 'O;'"}},
        ),
        ("unknown: 拒查、99, `a=b`", {"unknown": ["拒查", "99", "a=b"]}),
        ("unknown: 99\nunknown: -", {"unknown": ["99", "-"]}),
        ("unknown: A = 9; blood = A, weak", {"unknown": {"a": ["9"], "blood": ["A, weak"]}}),
        ("unknown: a = 9\nunknown: ?", {"unknown": {"a": ["9"], "*": ["?"]}}),
        ("categories: blood = O, A; sex", {"categories": {"blood": ["O", "A"], "sex": []}}),
        ("categories: sex, blood", {"categories": {"sex": [], "blood": []}}),
        (
            "labels: sex = 1: 男，2：女; y = 1: >=18~40",
            {"labels": {"sex": {"1": "男", "2": "女"}, "y": {"1": ">=18~40"}}},
        ),
        ("labels: sex: 1 = M, 2 = F", {"labels": {"sex": {"1": "M", "2": "F"}}}),
        (
            "names: a = Age, in years; BMI, kg/m² = BMI (kg/m²)",
            {"names": {"a": "Age, in years", "BMI, kg/m²": "BMI (kg/m²)"}},
        ),
    ],
)  # fmt: skip
def test_an_option_is_a_keyword_of_data_and_is_written_back(lines, expected):
    made = call(f"%%roc df\ny ~ a\n{lines}", df=DF)
    data = made.keywords["data"]
    assert data.source is DF
    assert options_of(data) == expected
    for recipe in made.recipe, describe(arguments("y", "a", data=data), {"df": DF}):
        assert options_of(call(recipe.cell(), df=DF).keywords["data"]) == expected


def test_a_derived_column_stands_wherever_a_column_does():
    made = call(
        "%%roc df\nill ~ r, log(r), logistic(R + a) as M\nby: old\ntime: r\nlower: r\n"
        "names: R = Ratio\ndefine: r = a / b; ill = y == 1\ndefine: old = a > 2",
        df=DF,
    )
    assert made.outcome == "ill"
    assert comparable(made.scores) == {
        "r": "r",
        "log(r)": "log(r)",
        "M": comparable(Model(["r", "a"])),
    }
    assert made.keywords.pop("data").names == {"r": "Ratio"}
    assert made.keywords == {"by": "old", "time": "r", "lower": ["r"]}


def test_beside_a_variable_a_column_is_still_prepared():
    text = (
        "%%roc df\ny ~ logistic(r + a + @p) as M\ndefine: r = 2 * a\nunknown: a = 4\nwhere: b > 1"
    )
    features = call(text, df=DF, p=np.ones(6)).scores["M"].features
    np.testing.assert_array_equal(features["r"], [np.nan, 2, 4, 6, np.nan, 10])
    np.testing.assert_array_equal(features["a"], [np.nan, 1, 2, 3, np.nan, 5])


@pytest.mark.parametrize("line", ["where: y != 9", "unknown: y = 9", "negative: 0"])
def test_a_label_that_is_left_out_makes_no_third_class(line):
    df = frame("a", "b", y=[0, 1, 9] * 2)
    assert call("%%roc df\ny ~ a, b", df=df).scores == ["a", "b"]
    assert call(f"%%roc df\ny ~ a, b\n{line}", df=df).scores == {"a": "a", "b": "b"}


def test_a_cell_equals_the_call_with_data_and_the_call_copies_to_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pd.ExcelWriter("book.xlsx") as book:
        frame("other").to_excel(book, sheet_name="first", index=False)
        DF.assign(b=[3, 1, 4, 1, 5, 9]).to_excel(book, sheet_name="second", index=False)
    data = Data("book.xlsx", sheet=1, where="a > 0", define={"r": "a / b", "s": "r * 2"})
    expected = roc("y", ["s", "log(b)"], data=data)
    assert expected._cell().split("\n") == [
        "%%roc book.xlsx",
        "y ~ s, log(b)",
        "sheet: second",
        "define: r = a / b",
        "define: s = r * 2",
        "where: a > 0",
    ]
    for text in expected._cell(), "%%roc chosen\ny ~ s, log(b)":
        pd.testing.assert_frame_equal(analysed(text, chosen=data).table(), expected.table())


def test_a_condition_in_a_variable_goes_by_its_name():
    namespace = {"df": DF, "others": DF["a"] < 1, "adults": DF["a"] > 0}
    given = arguments("y", "a", data=Data(DF, where=namespace["adults"]))
    text = describe(given, namespace).cell()
    assert text == "%%roc df\ny ~ a\nwhere: @adults"
    assert call(text, **namespace).keywords["data"].where.equals(namespace["adults"])


@pytest.mark.parametrize(
    ("lines", "pointed"),
    [
        ("where: a > 1 and agee < 3", "agee"),
        ("define: r = a + b\ndefine: q = b; t = a / bb", "bb"),
        ("names: a = A\nnames: zz = Z", "zz"),
        ("order: sex = 1 < 2\norder: sex = 2 < 1", "sex = 2 < 1"),
    ],
)
def test_a_mistake_is_pointed_at_in_the_cell(lines, pointed):
    with pytest.raises(RocError) as error:
        analysed(f"%%roc df\ny ~ a\n{lines}", df=DF)
    message = str(error.value)
    line, carets = message.split("\n")[-2:]
    assert line.endswith(lines.split("\n")[-1])
    assert line[carets.index("^") : len(carets)] == pointed
    assert message.count("^") == len(pointed)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("%%roc\ny ~ y\nwhere: y > 0", "option_needs_table"),
        ("%%roc adults\ny ~ a\nwhere: b > 1", "option_in_data"),
    ],
)
def test_a_condition_that_cannot_apply(text, code):
    with pytest.raises(RocError) as error:
        call(text, y=[0, 1], adults=Data(DF, where="a > 1"))
    assert error.value.code == code


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("LOG（ca19-9）", "log(CA19-9)"),
        ("log( BMI, kg/m² )", "log(BMI, kg/m²)"),
        ("spline(`a`,4)", "spline(a, 4)"),
        ("spline(BMI, kg/m², 5)", "spline(BMI, kg/m², 5)"),
        ("spline(x;y)", "spline(x;y)"),
        ("spline( log(BMI, kg/m²), 4)", "spline(log(BMI, kg/m²), 4)"),
    ],
)
def test_a_function_of_a_column_is_read_and_written(typed, name):
    scores = call(f"%%roc df\ny ~ logistic({typed} + b) as M", df=DF).scores
    assert scores["M"].features == [name, "b"]
    text = describe(arguments("y", scores, data=DF), {"df": DF}).cell()
    assert call(text, df=DF).scores["M"].features == [name, "b"]


def test_a_real_column_wins_over_a_function():
    df = frame("a", "b", "Log(a)", "log(b), day 1")
    assert list(call("%%roc df\ny ~ log(a), log(b), day 1, ln(a)", df=df).scores) == [
        "Log(a)",
        "log(b), day 1",
        "ln(a)",
    ]
