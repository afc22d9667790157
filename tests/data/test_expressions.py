"""What an expression means, and how a wrong one is refused."""

import numpy as np
import pandas as pd
import pytest

from clinroc_jupyter._data.data import Data
from clinroc_jupyter._data.preparing import prepare
from clinroc_jupyter._text.words import Words
from clinroc_jupyter.errors import RocError

NAN = np.nan
SHEET = pd.DataFrame(
    {
        "年龄": [17, 18, 65, 80],
        "CA19-9": [10.0, 20, 30, 40],
        "CEA": [2.0, 0, 5, NAN],
        "白蛋白（g/L）": [40, 35, 30, 25],
        "24h尿量": [1, 2, 3, 4],
        "Body weight": [50, 60, 70, 80],
        "中心": ["A", "Site B", "Head and neck", None],
        "尿蛋白": ["-", "+", "++", "+++"],
        "分期": pd.Categorical(["I", "II", "III", "IV"], ["I", "II", "III", "IV"], ordered=True),
        "NYHA": pd.Categorical([1, 2, 3, 4], ordered=True),
        "band": ["<60", "60-70", ">70", "<60"],
        "flag": [True, False, True, False],
        "single": np.float32([5.2, 5.7, 5.9, 0.3]),
        "CRP": ["<0.5", "0.5", "12", ">200"],
        "EF": ["45%", "50%", "55%", "60%"],
        "risk": [0.07, 0.2, 0.5, 0.9],
        "score": ["1", "2", "拒查", "3"],
        "id": ["110101199001011234", "110101199001011235", "7", "8"],
        "入院": ["2020/1/5", "2020年1月6日", "2020-12-31 14:00", "未知"],
    }
)
ORDER = {"尿蛋白": ["-", "+", "++", "+++"]}


def defined(expression, frame=SHEET):
    return prepare(Data(frame, define={"new": expression}), ORDER)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("CA19-9 / CEA", [5, NAN, 6, NAN]),
        ("ca19-9-9", [1, 11, 21, 31]),
        ("（白蛋白 (g/L)－５）×２", [70, 60, 50, 40]),
        ("2*24h尿量", [2, 4, 6, 8]),
        ("Body weight/`24h尿量`^2", [50, 15, 70 / 9, 5]),
        ("-24h尿量² + 2^-1", [-0.5, -3.5, -8.5, -15.5]),
        ("LOG10(CA19-9 / 24h尿量) + sqrt(abs(-4))", [3, 3, 3, 3]),
        ("年龄≥18且年龄＜80", [0, 1, 1, 0]),
        ("18 <= 年龄 < 80", [0, 1, 1, 0]),
        ("年龄<18或CEA>4", [1, 0, 1, NAN]),
        ("年龄 > 70 or CEA > 4 and flag", [0, 0, 1, 1]),
        ("(年龄 > 60) + (flag = True)", [1, 0, 2, 1]),
        ("中心 != a", [0, 1, 1, NAN]),
        ("中心 = Head and neck or 中心 == “Site B”", [0, 1, 1, NAN]),
        ("'A' = 中心", [1, 0, 0, NAN]),
        ("中心 = `Site B`", [0, 1, 0, NAN]),
        ("尿蛋白 >= ++", [0, 0, 1, 1]),
        ("尿蛋白 != - and 分期 < IV", [0, 1, 1, 0]),
        ("II <= 分期 <= III", [0, 1, 1, 0]),
        ("NYHA * (NYHA >= 3)", [0, 0, 3, 4]),
        ("band = <60 or band = 60-70", [1, 1, 0, 1]),
        ("single >= 5.7", [0, 1, 1, 0]),
        ("single / 0.1 >= 3", [1, 1, 1, 1]),
        ("1 / (single - 0.1 - 0.2) > 0", [1, 1, 1, NAN]),
        ("CRP < 0.5", [1, 0, 0, 0]),
        ("CRP = 0.5", [0, 1, 0, 0]),
        ("CRP > 200", [0, 0, 0, 1]),
        ("CRP > 0.2", [NAN, 1, 1, 1]),
        ("CRP <= 300", [1, 1, 1, NAN]),
        ("CRP = <0.5", [1, 0, 0, 0]),
        ("CRP / 白蛋白（g/L） > 0.1", [0, 0, 1, 1]),
        ("1 / CRP > 3", [NAN, 0, 0, 0]),
        ("EF < 50%", [1, 0, 0, 0]),
        ("risk <= 7%", [1, 0, 0, 0]),
        ("score != 拒查", [1, 1, 0, 1]),
        ("id != 110101199001011234", [0, 1, 1, 1]),
        ("入院 > 2020年1月5日", [0, 1, 1, NAN]),
        ("入院 <= 20201231", [1, 1, 1, NAN]),
        ("入院 < '2020-12-31 13:00'", [1, 1, 0, NAN]),
        ("入院 + 1 = 7 Jan 2020", [0, 1, 0, NAN]),
        ("31/12/2020 - 入院", [361, 360, 0, NAN]),
    ],
)
def test_meaning(expression, expected):
    np.testing.assert_allclose(defined(expression).frame["new"], expected)


@pytest.mark.parametrize(
    ("expression", "code", "culprit"),
    [
        ("", "expression_incomplete", ""),
        ("年龄 >=", "expression_incomplete", ""),
        ("年岭龄 > 1", "misspelt_name", "年岭龄"),
        ("白蛋白 / 2", "misspelt_name", "白蛋白"),
        ("年龄 > 18岁", "expression_unexpected", "岁"),
        ("年龄 > 1,000", "expression_unexpected", ","),
        ("年龄 ** 2", "expression_unexpected", "*"),
        ("年龄^2^3", "expression_unexpected", "^"),
        ("1 < 年龄 > 3", "expression_unexpected", ">"),
        ("年龄 * 1e999", "expression_unexpected", "1e999"),
        ("2 * (年龄 + 1", "expression_unclosed_bracket", "("),
        ("中心 = 'A", "expression_unclosed_quote", "'"),
        ("1 + 2", "expression_without_column", "1 + 2"),
        ("eval(年龄)", "unknown_function", "eval"),
        ("中心 = Site D", "no_such_label", "Site D"),
        ("中心 = A or 某某", "unknown_name", "某某"),
        ("中心 != `Site B` or A", "label_without_column", "A"),
        ("中心 = A、Site B", "several_labels_compared", "A、Site B"),
        ("CEA != 未测", "missing_in_condition", "未测"),
        ("CA19-8 / CEA", "misspelt_name", "CA19-8"),
        ("年龄大于18", "expression_unexpected", "年龄大于18"),
        ("not flag", "expression_unexpected", "not"),
        ("中心 > A", "labels_have_no_order", "中心"),
        ("分期 >= 2", "not_a_grade", "2"),
        ("分期 + 1", "label_arithmetic", "分期"),
        ("分期 > 年龄", "not_comparable", "分期 > 年龄"),
        ("flag and 年龄", "not_a_condition", "年龄"),
        ("年龄 = 17 or 18", "not_a_condition", "18"),
        ("1 + score", "not_a_number", "score"),
        ("年龄 * 10%", "percent_in_expression", "10%"),
        ("CEA / 年龄 > 30%", "percent_in_expression", "30%"),
        ("risk > 0.5%", "percent_in_expression", "0.5%"),
        ("入院 > 3/4/2020", "ambiguous_date", "3/4/2020"),
        ("入院 > 2020-02-30", "not_a_date", "2020-02-30"),
        ("入院 > 2020", "not_a_date", "2020"),
        ("入院 > 20/1/5", "not_a_date", "20/1/5"),
        ("入院 - 入院 / 365", "date_arithmetic", "入院"),
        ("(" * 21 + "年龄" + ")" * 21, "expression_too_deep", "("),
        ("年龄" + "+1" * 1000, "expression_too_long", "+1"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_pointed_at(expression, code, culprit):
    with pytest.raises(RocError) as caught:
        defined(expression)
    values = caught.value.values
    assert (caught.value.code, values["option"]) == (code, "define")
    assert values["expression"][values["start"] : values["end"]] == culprit
    assert Words("zh")(f"error.{code}", **values)


def test_carets_allow_for_wide_characters():
    with pytest.raises(RocError) as caught:
        prepare(Data(SHEET, where="年龄 > 18岁"))
    assert str(caught.value).splitlines()[-2:] == [
        "where: 年龄 > 18岁",
        " " * 7 + "\u3000" * 2 + " " * 5 + "^^",
    ]


def test_the_longest_expression_is_read_and_printed():
    prepared = prepare(Data(SHEET, where="或".join(["flag"] * 400)))
    assert str(prepared.exclusions[0].condition).count(" or ") == 399
    assert defined("年龄" + "+1" * 999).frame["new"][0] == 1016


@pytest.mark.parametrize(
    ("expression", "code", "cures"),
    [
        ("g = C", "label_or_column", {'g = "C"': [1, 0], "g = `C`": [0, 1]}),
        ("A > 1", "number_or_column", {"A > 1.0": [0, 1], "A > `1`": [1, 0]}),
        ("A-B-D", "overlapping_names", {"`A-B`-D": [9, 18], "A-`B-D`": [-4, -4]}),
    ],
)
def test_what_has_two_readings_is_refused_and_both_can_be_typed(expression, code, cures):
    columns = {"g": ["C", "E"], "C": ["E", "E"], "A": [1, 2], "1": [0, 5], "D": [1, 2]}
    frame = pd.DataFrame({**columns, "A-B": [10, 20], "B-D": [5, 6]})
    with pytest.raises(RocError) as caught:
        defined(expression, frame)
    assert caught.value.code == code
    for cure, expected in cures.items():
        assert defined(cure, frame).frame["new"].tolist() == expected


def test_a_real_name_wins_over_arithmetic_with_a_note():
    frame = pd.DataFrame({"AST": [8], "ALT": [2], "AST/ALT": [5]})
    prepared = defined("2 * AST/ALT", frame)
    (note,) = prepared.findings
    assert (prepared.frame["new"][0], note.code) == (10, "name_not_arithmetic")
    assert defined(note.values["apart"], frame).frame["new"][0] == 4


def test_a_square_is_not_a_column_whose_name_ends_in_two():
    assert defined("x²", pd.DataFrame({"x": [3], "x2": [5]})).frame["new"][0] == 9


def test_printing_uses_names_labels_units_and_the_language():
    data = Data(
        SHEET,
        where="年龄>=18 and (中心=A or flag and log(CA19-9)*2>-1)",
        names={"年龄": "Age (years)"},
        labels={"中心": {"A": "Beijing"}},
    )
    age, centre = (each.condition for each in prepare(data).exclusions)
    assert str(age) == "Age ≥ 18 years"
    assert Words("zh").join([centre]) == "中心 = Beijing 或 (flag 且 ln(CA19-9) × 2 > -1)"
