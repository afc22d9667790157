import datetime
import math
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinroc_jupyter._columns import written
from clinroc_jupyter._columns.cells import LONGEST_CELL
from clinroc_jupyter._columns.labels import Labels, identifiers, labels
from clinroc_jupyter._columns.precision import matrix
from clinroc_jupyter._columns.values import Numbers, numbers, predictor, screened
from clinroc_jupyter._text.words import Words
from clinroc_jupyter.errors import RocError

NAN = math.nan


def read(cells, order=None, dtype=None):
    return numbers(pd.Series(cells, dtype=dtype), "x", order)


def gaps(result):
    return {mark: rows.tolist() for mark, rows in result.gaps.items()}


def codes(result):
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize(
    "dtype", ["float64", "float32", "Float64", "Int64", "double[pyarrow]", object, "category"]
)
def test_any_numeric_type_gives_a_copy_with_its_gaps(dtype):
    column = pd.Series([3, None, 1], dtype=dtype)
    result = numbers(column, "x")
    np.testing.assert_array_equal(result.values, [3, NAN, 1])
    assert (gaps(result), result.texts, result.graded) == ({"": [1]}, {}, False)
    result.values[0] = 0
    assert column[0] == 3


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([" 1.5\u3000", "\xa0２．５", "\u200b-3", "−4", "+.5", "'7"], [1.5, 2.5, -3, -4, 0.5, 7]),
        (["1e-3", "1.2E+03", "3。5"], [0.001, 1200, 3.5]),
        (["1,5", "1,234", "12"], [1.5, 1.234, 12]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1,234,567", "2,000", "1,00,000"], [1234567, 2000, 100000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1 234,5", "12\u202f000", "1'000"], [1234.5, 12000, 1000]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["12.5%", "80 ％", "15", "0"], [12.5, 80, 15, 0]),
        ([1.234, "2,5", Decimal("0.1")], [1.234, 2.5, 0.1]),
        ([True, False], [1, 0]),
        (["TRUE", "false"], [1, 0]),
    ],
)
def test_numbers_as_people_write_them(cells, expected):
    assert read(cells).values.tolist() == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,234", "980"], r'two ways: "1,234" in row 0\. The first is 1234 or 1\.234'),
        (["12%", "0.15"], r'two ways: "0.15" in row 1'),
        (["1.5", "2.5", "3,5"], r'mixes decimal points and decimal commas: "3,5" in row 2'),
        (["1.5", "溶血", "2", "溶血"], r'"溶血" in row 1 and "溶血" in row 3'),
        (["1.5", "10⁹"], "not a number"),
        (["1.5", "1 2"], "not a number"),
        (["1.5", "1_000"], "not a number"),
        (["1.5", "未检出"], "not a number.*<0.01"),
        (["1.5", "ND"], "not a number"),
        ([1.5, math.inf, NAN], r'infinite.*"inf" in row 1'),
        (["1", "1e999"], "infinite"),
        ([1, "2", 10**400], "infinite"),
        ([1.5, datetime.date(2024, 1, 2)], r'dates.*"2024-01-02" in row 1'),
        (pd.to_datetime(["2024-01-02"]), "dates"),
        ([[1], [2]], "one value in each cell"),
        ([1j, 2], "not a number"),
        (["1", "9" * (LONGEST_CELL + 1)], "more than 32,767 characters.*in row 1"),
    ],
)
def test_what_cannot_be_read_is_named(cells, message):
    with pytest.raises(RocError, match=f'Column "x".*{message}'):
        read(cells, dtype=object if 10**400 in list(cells) else None)


def test_a_message_counts_the_rows_of_a_labelled_index_and_stays_short():
    with pytest.raises(
        RocError, match=r'"bad" in row 1, .*counting from 1.*and 994 more'
    ) as caught:
        numbers(pd.Series(["bad"] * 1000, index=[f"p{i}" for i in range(1000)]), "x")
    assert len(str(caught.value)) < 400


def test_gaps_are_counted_by_their_mark():
    result = read(["1", "NA", " NA ", "/", "未测", "#N/A", "", None, "-", "无", "n/a"])
    assert np.isnan(result.values[1:]).all()
    assert gaps(result) == {
        "": [6, 7], "NA": [1, 2], "/": [3], "未测": [4],
        "#N/A": [5], "-": [8], "无": [9], "n/a": [10]
    }  # fmt: skip


def test_results_beyond_a_limit_rank_outside_even_a_value_at_the_limit():
    result = read(["<0.01", "0.01", "1000", "＞ 1000", "< 0.01"])
    below, lowest, highest, above, again = result.values
    assert again == below < lowest < highest < above
    assert result.texts == {np.nextafter(0.01, -1): "<0.01", np.nextafter(1000, 2000): ">1000"}
    assert [dict(finding.values) for finding in result.findings] == [
        {"name": "x", "count": 2, "limit": "<0.01"},
        {"name": "x", "count": 1, "limit": ">1000"},
    ]


@pytest.mark.parametrize("low", ["≤0,5", "<=0.5", "＜０．５", "小于0.5", "≦0.5"])
@pytest.mark.parametrize("high", ["≥9", ">=9", "大于9"])
def test_every_way_to_write_a_limit(low, high):
    assert read([low, "2", high]).values.tolist() == [np.nextafter(0.5, 0), 2, np.nextafter(9, 10)]


def test_several_limits_tie_at_the_one_that_is_true_of_all():
    result = read(["<0.01", "<0.05", "0.05", ">100", ">1000"])
    assert [result.texts.get(v) for v in result.values] == ["<0.05", "<0.05", None, ">100", ">100"]
    assert codes(result).count("detection_limits_merged") == 2


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["<0.01", "5", "0.005"], r'below its detection limit: "0.005" in row 2'),
        ([">1000", "5", "1200"], r'above its detection limit: "1200" in row 2'),
        (["<0.01", "0.03", "<0.05"], r'"0.03" in row 1, beside "<0.05" in row 2'),
        (["<5", ">3"], "detection limit"),
    ],
)
def test_a_measured_value_beyond_the_limit_is_an_error(cells, message):
    with pytest.raises(RocError, match=message):
        read(cells)


def test_grades_follow_the_order_and_not_the_alphabet():
    result = read(["++", "－", "＋", "未测", None, "-"], ["-", "+", "++", "+++"])
    np.testing.assert_array_equal(result.values, [2, 0, 1, NAN, NAN, 0])
    assert result.texts == {0: "-", 1: "+", 2: "++", 3: "+++"}
    assert (result.graded, gaps(result)) == (True, {"": [4], "未测": [3]})
    assert read(["Ⅳ", "ii", "I"], ["I", "II", "III", "IV"]).values.tolist() == [3, 1, 0]
    assert read([1.0, 3.0, 2.0], ["3", "2", "1"]).values.tolist() == [2, 0, 1]
    assert read(["aa", "AA", "Aa"], ["AA", "Aa", "aa"]).values.tolist() == [2, 0, 1]
    assert read([">70", "<60"], ["<60", "60-70", ">70"]).values.tolist() == [2, 0]


def test_an_ordered_categorical_has_its_own_order_unless_one_is_given():
    cells = pd.Categorical(["high", "None", "NA"], ["None", "low", "high", "NA"], ordered=True)
    np.testing.assert_array_equal(read(cells).values, [2, 0, NAN])
    np.testing.assert_array_equal(read(cells, ["high", "None"]).values, [0, 1, NAN])
    assert read(pd.Categorical(["a", "a"], ordered=True)).values.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("cells", "line"),
    [
        (["++", "-", "+", "NA"], "order: x = - < + < ++"),
        (["IV期", "I期", "III期"], "order: x = I期 < III期 < IV期"),
        (["high", "low", "middle"], "order: x = low < middle < high"),
        (["+", "no", "+++", "++"], "order: x = no < + < ++ < +++"),
        (["4b", "3", "5", "4a"], "order: x = 3 < 4a < 4b < 5"),
        (["T10", "T2", "T1"], "order: x = T1 < T2 < T10"),
        (["2", "阴性", "1"], "order: x = 阴性 < 1 < 2"),
        ([">70", "60-70", "<60"], "order: x = `<60` < 60-70 < `>70`"),
        (["<60", "60-70"], "order: x = `<60` < 60-70"),
    ],
)
def test_grades_without_an_order_show_the_line_to_type(cells, line):
    with pytest.raises(RocError) as caught:
        read(cells)
    assert line in str(caught.value).splitlines()


@pytest.mark.parametrize(
    ("cells", "lines"),
    [
        (["1", "2", "0", "3", "拒查"], ["unknown: x = 拒查"]),
        (["1.5", "溶血", "2.5", "lost, sorry"], ["unknown: x = 溶血, `lost, sorry`"]),
        (["++", "拒查", "-", "+"], ["unknown: x = 拒查"]),
        (["good", "poor", "fair"], []),
        (["no", "-", "+"], []),
        (pd.Categorical(["poor", "fair", "good"]), []),
        (["1.5", "2.5", "未检出"], []),
        (["1.5", "2.5", "below LOD"], []),
        (["1.5", "2.5", "3..5"], []),
    ],
)
def test_no_order_is_invented_and_no_result_is_called_unknown(cells, lines):
    with pytest.raises(RocError) as caught:
        read(cells)
    assert str(caught.value).splitlines()[1:] == lines


def test_a_dash_among_numbered_grades_may_be_the_lowest():
    cells = ["+2", "-", "+1", "-"]
    [doubt] = read(cells).doubts
    assert (doubt.rows.tolist(), str(doubt.answers[0])) == ([1, 3], "recode: x = -: 0")
    assert read(cells, ["-", "+1", "+2"]).values.tolist() == [2, 0, 1, 0]
    assert not read(["0", "-", "1"]).doubts
    assert not read(["1.5", "-", "1"]).doubts


def test_notes_count_the_analysed_rows():
    result = read(["<0.5", "<0.5", "<0.5", "2", "9999", "3↑"])
    found = result.findings_in(np.array([True, False, True, True, False, False]))
    assert [(note.code, note.values["count"]) for note in found] == [("detection_limit", 2)]


@pytest.mark.parametrize(
    "store",
    [
        *(
            lambda typed, dtype=dtype: pd.Series(typed, dtype=dtype)
            for dtype in ["float32", "float16", "Float32", "float[pyarrow]", "Sparse[float32]"]
        ),
        lambda typed: pd.Series(np.float32(typed)).astype(float),
        lambda typed: pd.Series(np.float32(typed)).astype("category"),
        lambda typed: pd.Series(list(np.float32(typed)), dtype=object),
    ],
)
def test_single_precision_is_read_as_it_was_typed(store):
    np.testing.assert_array_equal(numbers(store([5.2, NAN, 5.7]), "x").values, [5.2, NAN, 5.7])


def test_single_precision_in_labels_and_screens_but_not_in_true_doubles():
    assert labels(pd.Series(np.float32([0.1, 0.7])), "y").find(0.7) == 1
    exact = [2.0**-20, float(np.float32(5.7))]
    table = pd.DataFrame({"a": np.float32([5.2, 5.7]), "b": exact, "c": [1, 2**40]})
    assert matrix(table).T.tolist() == [[5.2, 5.7], exact, [1, 2**40]]


@pytest.mark.parametrize(
    ("cells", "unit", "notes"),
    [
        (["5.2↑", "↓3.1", "12"], "", ["flags_in_cells"]),
        (["5.2 H", "3.1(L)", "12"], "", ["flags_in_cells"]),
        (["5.2 mg/L", "3.1mg/l", "12"], "mg/L", ["unit_in_cells"]),
        (["5.2 μg/L↑", "3.1 ug/L L", "12 µg/L H"], "μg/L", ["unit_in_cells", "flags_in_cells"]),
        (["5.2×10^9/L", "3.1×10^9/L", "12×10^9/L"], "×10^9/L", ["unit_in_cells"]),
        (["5.2 L", "3.1 L", "12 L"], "L", ["unit_in_cells"]),
        (["5.2 mL", "3.1mL", "12 ml"], "mL", ["unit_in_cells"]),
        (["5.2mmHg", "3.1 mmHg", "12"], "mmHg", ["unit_in_cells"]),
        (["5.2岁", "3.1岁", "12岁"], "岁", ["unit_in_cells"]),
        (["5.2%↑", "3.1%", "12"], "", ["flags_in_cells", "percent_sign_missing"]),
    ],
)
def test_units_and_flags_are_set_aside_with_a_note(cells, unit, notes):
    result = read(cells)
    assert (result.values.tolist(), result.unit, codes(result)) == ([5.2, 3.1, 12], unit, notes)
    for note in result.findings:
        for language in "en", "zh":
            assert Words(language)(f"note.{note.code}", **note.values).startswith("x")


def test_a_limit_may_have_a_unit():
    assert list(read(["<0.5 mg/L↓", "2 mg/L"]).texts.values()) == ["<0.5"]


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (["5 mg/L", "3 mg/dL"], "mixed_units"),
        (["500 mL", "1.5 L"], "mixed_units"),
        (["3岁", "8个月"], "mixed_units"),
        (["5%", "3 g/L"], "mixed_units"),
        (["3", "4a"], "not_a_number"),
        (["1", "2+"], "not_a_number"),
        (["1", "120/80"], "not_a_number"),
        (["1", "3岁2月"], "not_a_number"),
        (["1", "1-2/HP"], "not_a_number"),
    ],
)
def test_two_units_or_no_unit_at_all(cells, code):
    with pytest.raises(RocError) as caught:
        read(cells)
    assert caught.value.code == code


def test_a_screen_skips_dates_but_not_a_marker_with_a_fault():
    days = [datetime.date(2024, 1, day) for day in range(1, 20)]
    for cells in days, list(map(str, days)), [*days, "不详", 5], ["a", "b"]:
        assert screened(pd.Series(cells), "x") is None
    with pytest.raises(RocError, match="dates"):
        screened(pd.Series([1, 2, days[0]]), "x")


@pytest.mark.parametrize(
    ("order", "message"),
    [
        (["+", "++"], r'not in its order.*"-" in row 0'),
        (["-", "+", "+", "++"], "twice"),
        ("-+", "must list its grades"),
        ({"-", "+", "++"}, "must list its grades"),
    ],
)
def test_a_wrong_order(order, message):
    with pytest.raises(RocError, match=message):
        read(["-", "+", "++"], order)


@pytest.mark.parametrize(
    ("cells", "flagged"),
    [
        ([1.5, 800, -999, NAN], ["-999"]),
        ([1.5, 20, 9999, 999, -999], ["-999", "999", "9999"]),
        (["1.5", "<1", "9999"], ["9999"]),
        ([20, 80, 99], []),
        ([97, 98, 99], []),
        ([1.5, 700, 999], []),
        ([-1000, -500, -999, 40], []),
        (["1.5", ">9999"], []),
        ([999, 999], []),
    ],
)
def test_a_code_far_outside_the_range_is_in_doubt(cells, flagged):
    found = [doubt.values["value"] for doubt in read(cells).doubts]
    assert found == flagged


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([1, 2, 3], Numbers),
        ([f"{i} mg/L" for i in range(30)], Numbers),
        (["5.2↑", "5.2↑", "3.1"], Numbers),
        (["3 months", "6 months"], Labels),
        (["2.5 mg/kg", "5 mg/kg"] * 3, Labels),
        (["1L", "2L", "3L"], Labels),
        (["1.5", "<1", "-"], Numbers),
        (pd.Categorical(["b", "a"], ordered=True), Numbers),
        (pd.Categorical([1, 2, 3]), Labels),
        (["男", "女", "男"], Labels),
        (["有", "无", "无"], Labels),
        (["-", "+", "-"], Labels),
        (["<60", "60-70", ">70"], Labels),
        (["0", "I", "II", "III"], Labels),
    ],
)
def test_a_predictor_is_numbers_or_categories(cells, kind):
    assert isinstance(predictor(pd.Series(cells), "x"), kind)


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "0", "1", "0", "yes"],
        ["阴性"] * 20 + ["1.5", "2.5", "7"],
        [f"2024-01-{i}" for i in range(10, 30)],
    ],
)
def test_a_predictor_is_never_categorical_by_accident(cells):
    with pytest.raises(RocError, match="not a number"):
        predictor(pd.Series(cells), "x")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_note_is_worded(language):
    findings = [
        *read(["<1", "<2", "5", "9999"]).findings,
        *labels(pd.Series(["a", "A"]), "x").findings,
    ]
    assert len({finding.code for finding in findings}) == 3
    for finding in findings:
        assert Words(language)(f"note.{finding.code}", **finding.values).startswith("x")


@given(st.lists(st.integers(-(10**11), 10**11), min_size=1), st.sampled_from([",.", ".,", " ,"]))
def test_formatted_numbers_read_back(cents, marks):
    texts = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert read(texts).values.tolist() == [cent / 100 for cent in cents]


CELL = st.text() | st.text("0123456789.,+-eE%<>=≤ '１／NA", max_size=8) | st.floats() | st.none()


@settings(max_examples=300)
@given(st.lists(CELL, max_size=5), st.sampled_from([numbers, predictor, labels, identifiers]))
def test_any_cells_give_a_result_that_accounts_for_every_row_or_an_error(cells, clean):
    try:
        result = clean(pd.Series(cells, dtype=object), "x")
    except RocError as error:
        assert 'Column "x"' in str(error)  # noqa: PT017
        return
    present = np.isfinite(result.values) if isinstance(result, Numbers) else result.codes >= 0
    counted = [row for rows in result.gaps.values() for row in rows]
    assert sorted([*counted, *np.flatnonzero(present)]) == list(range(len(cells)))


@given(st.text("019.,e+- '%<", min_size=1, max_size=4), st.sampled_from(["", "x", "%", "1"]))
def test_no_pattern_for_numbers_sees_a_long_cell(unit, end):
    """So the time for a cell is that of trimming and folding it, which is linear."""
    cell = "1" + unit * (LONGEST_CELL // 4 - 1) + "1" + end
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(written, "_PARTS", None)
        patch.setattr(written, "_PLAIN", None)
        with pytest.raises(RocError, match="not a number"):
            read([cell])
