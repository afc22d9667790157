import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from clinroc_jupyter._columns.labels import labels
from clinroc_jupyter._columns.source import findings_of
from clinroc_jupyter._columns.values import numbers
from clinroc_jupyter._files import grid, reading
from clinroc_jupyter._files.reading import read_table, sheet_names, tidy
from clinroc_jupyter.errors import RocError

CLEAN = "诊断,CRP,年龄\n恶性,1200.5,61\n良性,0.75,45\n恶性,,70\n"
EXPECTED = pd.DataFrame(
    {"诊断": ["恶性", "良性", "恶性"], "CRP": [1200.5, 0.75, np.nan], "年龄": [61, 45, 70]}
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("表 格")

    def read(text, name="data.csv", saved="utf-8", **options):
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode(saved))
        return read_table(folder / name, **options)

    return read


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


FORMS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "double-spaced": CLEAN.replace("\n", "\r\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "full-width commas": CLEAN.replace(",", "，"),
    "spaces": "诊断  CRP 年龄 \n 恶性 1200.5  61\n良性 0.75 45\n恶性 NA 70",
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"'),
    "sep line": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "title": "某医院检验数据\n\n" + CLEAN,
    "padded title": "某医院检验数据,,\n,,\n" + CLEAN,
    "pairs above": "导出日期,2024-05-01\n例数,3\n" + CLEAN,
    "two-row header": "基本情况,检验,\n" + CLEAN,
    "empty rows": CLEAN.replace("61\n", "61\n\n,,\n \n") + "\n\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "trailing commas": CLEAN.replace("61", "61,"),
    "padded cells": CLEAN.replace(",", "\u3000, ").replace("良性", ' "良性"'),
    "full-width digits": CLEAN.replace("0.75", "０．７５").replace("45", "４５"),
    "marks": CLEAN.replace(",,", ",未测,"),
    "note": CLEAN + "注：CRP 单位为 mg/L\n",
    "footer": CLEAN + "制表人：某某,,审核人：某某\n打印时间：2024-05-01 08:00,,\n",
    "count of rows": CLEAN + "共 3 条记录\n",
    "header again": CLEAN.replace("61\n", "61\n诊断,CRP,年龄\n"),
    "header with a gap in each row": CLEAN.replace("诊断,CRP,年龄", "诊断,检验,\n,CRP,年龄"),
    "units below the names": CLEAN.replace("年龄", "年龄\n,(mg/L),岁"),
    "dashes for units": CLEAN.replace("年龄", "年龄\n,-,-"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "ruled off": CLEAN + "=====,=====,=====\n",
    "note apart": CLEAN + "\nSimulated data,,\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_the_same_frame_as_from_a_clean_file(read, form):
    pd.testing.assert_frame_equal(read(FORMS[form]), EXPECTED)


@pytest.mark.parametrize("saved", ["gbk", "utf-8-sig", "utf-16"])
def test_encodings(read, saved):
    pd.testing.assert_frame_equal(read(CLEAN, saved=saved), EXPECTED)


@pytest.mark.parametrize(
    ("label", "saved"),
    [("恶性", "gbk"), ("阳性（＋）", "gbk"), ("男", "gbk"), ("bösartig", "cp1252")],
)
def test_one_label_many_times_and_far_down_is_enough_to_tell_the_encoding(read, label, saved):
    frame = read("y,x\n" + "a,1\n" * 60_000 + f"{label},1\n" * 500, saved=saved)
    assert frame["y"].iloc[-1] == label


@pytest.mark.parametrize("patients", [8, 2000])
@pytest.mark.parametrize(
    ("header", "remark", "saved"),
    [
        ("id,outcome,Creatinine (µmol/L),CRP,note", "", "cp1252"),
        ("id,décès,âge,BMI (kg/m²),note", "patient’s wish", "cp1252"),
        ("编号,结局,年龄,CRP,备注", "玥", "gbk"),
        ("id,y,年龄,CRP,note", "玥", "gbk"),
        ("id,y,age,CRP,note", "阳性", "gbk"),
        ("id,y,T(℃),CRP,stage", "Ⅲ", "gbk"),
        ("编号,结局,年龄,CRP,备注", "𠮷", "gb18030"),
        ("番号,診断,年齢,CRP,備考", "再検査あり", "cp932"),
        ("id,y,age,x (µg/L),note", "", "utf-8"),
    ],
)
def test_few_letters_among_many_numbers_are_read_right(read, header, remark, saved, patients):
    rows = "".join(f"{i},{i % 2},{20 + i % 60},{i / 7:.1f},\n" for i in range(patients))
    frame = read(f"{header}\n{rows}{patients},1,50,2.5,{remark}\n", saved=saved)
    assert list(frame) == header.split(",")
    assert cells(frame.iloc[-1])[-1] == (remark or None)


@pytest.mark.parametrize("text", ["y,CRP(μg/L),TNF-α\n1,2,3\n", "y,x·z\n阳性,—\n阴性,1\n"])
def test_a_guessed_encoding_is_named(read, text):
    frame = read(text, saved="gbk")
    pd.testing.assert_frame_equal(frame, read(text))
    [note] = findings_of(frame)
    assert (note.code, note.values["encoding"]) == ("encoding_guessed", "gbk")
    assert not findings_of(read(text, saved="gbk", encoding="gbk"))
    assert not findings_of(read(text, saved="utf-8-sig"))


@pytest.mark.parametrize(
    "text",
    [
        '"y" "x"\n"1" 1 2.5\n"2" 0 3\n',
        '"y","x"\n"1",1,2.5\n"2",0,3\n',
        "y\tx\n1\t1\t2.5\n2\t0\t3\n",
    ],
)
def test_row_names_as_r_writes_them(read, text):
    frame = read(text)
    assert frame.to_dict("list") == {"Unnamed: 0": [1, 2], "y": [1, 0], "x": [2.5, 3]}
    assert [note.code for note in findings_of(frame)] == ["row_names"]


@pytest.mark.parametrize("saved", ["utf-8", "gbk", "utf-16"])
def test_a_web_page_named_xls(read, saved):
    page = """<html><body><table><tr><td colspan=3>检验数据</td></tr>
        <tr><th rowspan=2>诊断<th colspan=2>结果<tr><th>CRP<th>年龄
        <tr><td>恶性<td>1200.5<td>61<tr><td><b>良性</b><td>0.75<td>45
        <tr><td>恶性<td>&nbsp;<td>70</table></body></html>"""
    pd.testing.assert_frame_equal(read(page, "export.xls", saved), EXPECTED)


def test_a_path_in_quotation_marks(tmp_path):
    (tmp_path / "a b.csv").write_text(CLEAN, "utf-8")
    for wrapped in '"{}"', "“{}”", "\u202a{} ":
        assert len(read_table(wrapped.format(tmp_path / "a b.csv"))) == 3


@pytest.mark.parametrize(
    ("name", "header", "chinese"), [("a", "y,x", False), ("甲", "y,x", True), ("a", "诊断,x", True)]
)
def test_an_error_adds_chinese_for_a_chinese_path_or_header(tmp_path, name, header, chinese):
    (tmp_path / f"{name}.csv").write_text(f"{header}\nP1,2\nP2,1,5\n", "utf-8")
    with pytest.raises(RocError, match="Row 3 has 3 cells") as caught:
        read_table(tmp_path / f"{name}.csv")
    assert caught.value.code == "ragged_row"
    assert ("第 3 行有 3 个单元格" in str(caught.value)) == chinese
    assert "P2" not in str(caught.value)


def test_a_stated_encoding_decides(read):
    assert read("y,x\nрак,1\n", saved="cp1251", encoding="cp1251")["y"][0] == "рак"
    with pytest.raises(RocError, match="Row 1 is not utf-8 text"):
        read(CLEAN, saved="gbk", encoding="utf-8")
    with pytest.raises(RocError, match="Row 102 is not utf-8 text"):
        read(b"y,x\n" + b"a,1\n" * 100 + b"\xb6\xf1,2\n", encoding="utf-8")
    with pytest.raises(RocError, match='no encoding "hanzi"'):
        read(CLEAN, encoding="hanzi")


def test_what_a_number_would_lose_stays_as_written(read):
    written = {
        "limit": ["1", "<0.01"],
        "none": ["None", "1"],
        "dash": ["1", "-"],
        "padded": ["1", "001"],
        "long": ["1", "110101199003070011"],
        "range": ["1", "1-2"],
        "infinite": ["1", "inf"],
    }
    frame = read(pd.DataFrame(written).to_csv(index=False))
    assert frame.to_dict("list") == written
    assert labels(frame["dash"], "y").labels == (1, "-")


def test_booleans_percentages_and_columns_without_a_name_or_values(read):
    frame = read(",y,share,none\n0,TRUE,12.5%,\n1,False,80%,\n")
    assert {name: cells(frame[name]) for name in frame} == {
        "Unnamed: 0": [0, 1], "y": [True, False], "share": [12.5, 80], "none": [None, None]
    }  # fmt: skip


def test_the_frame_can_be_edited_and_saved(read, tmp_path):
    frame = read(CLEAN.replace(",,", ",/,"))
    frame.loc[0] = ["良性", 1.0, 2]
    frame.to_parquet(tmp_path / "copy.parquet")
    assert read_table(tmp_path / "copy.parquet").loc[0].tolist() == ["良性", 1.0, 2]


def test_marks_are_counted_by_reason_also_after_filtering(read):
    frame = read("y,x\n1,NA\n0,2.5\nN/A,未测\n0,\n1,NA\n")
    assert frame["x"].dtype == float

    def gaps(result):
        return {mark: rows.tolist() for mark, rows in result.gaps.items()}

    assert gaps(numbers(tidy(frame)["x"], "x")) == {"NA": [0, 4], "未测": [2], "": [3]}
    assert gaps(labels(frame["y"], "y")) == {"N/A": [2]}
    assert gaps(numbers(frame.iloc[[4, 2]]["x"], "x")) == {"NA": [0], "未测": [1]}
    assert gaps(numbers(frame.iloc[[4, 2]].reset_index()["x"], "x")) == {"": [0, 1]}


def test_a_message_names_the_row_of_the_spreadsheet(read):
    frame = read('Title\n\ny,x\n"two\nlines",1.5\n\nb,2\nc,溶血\n')
    assert frame.index.equals(pd.RangeIndex(3))
    for column in frame["x"], frame["x"][1:]:
        with pytest.raises(RocError, match='"溶血" in row 7 of the file'):
            numbers(column, "x")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('x,z\n"1,234",0.5\n980,1\n', [1234, 980]),
        ("x;z\n1,234;0,5\n980;1\n", [1.234, 980]),
        ("x;z\n1.234;0,5\n980;1\n", [1234, 980]),
        ("x;z\n1.234;0.5\n980;1\n", [1.234, 980]),
        ("x;z\n1.234;0,5\n<5;1\n", [1234, np.nextafter(5, 0)]),
        ("x,z\n1.234,5\n980,1\n", [1.234, 980]),
        ('x,z\n"1,234",5\n980,1\n', None),
        ("x;z\n1,234;5\n980;1\n", None),
        ("x;z\n1.234;5\n980;1\n", None),
    ],
)
def test_other_columns_settle_a_doubtful_number_or_it_is_an_error_when_used(read, text, expected):
    column = read(text)["x"]
    if expected:
        assert numbers(column, "x").values.tolist() == expected
    else:
        with pytest.raises(RocError, match=r"two ways.*row 2 of the file"):
            numbers(column, "x")


@pytest.mark.parametrize(
    ("text", "names", "length"),
    [
        ("y;BMI, kg/m²\nA;21,5\nB;30,1\n", ["y", "BMI, kg/m²"], 2),
        ("y,x,drugs\n1,2.5,a;b\n0,3.5,c;d\n", ["y", "x", "drugs"], 2),
        ('y,"CRP\n(mg/L)"\n1,2\n', ["y", "CRP (mg/L)"], 1),
        ("y,0,1\na,0.4,0.6\n", ["y", "0", "1"], 1),
        ("y,,grade\na,b,+\nc,d,-\n", ["y", "Unnamed: 1", "grade"], 2),
        ("y,x,z\na,1,2\nb\n", ["y", "x", "z"], 2),
        ("y,x,note\n1,2,\n0,3,\n", ["y", "x", "note"], 2),
        ("grade,x\nAverage,1\nGood,2\nAverage,3\n", ["grade", "x"], 3),
        ("y,test,x\n-,-,\n+,+,2\n-,+,1\n", ["y", "test", "x"], 3),
        ("x\n1\n2\n", ["x"], 2),
    ],
)
def test_tables_that_only_look_odd(read, text, names, length):
    frame = read(text)
    assert (list(frame), len(frame)) == (names, length)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y,x\n1,2\n0,1,5\n1,3\n", "Row 3 has 3 cells, but the header in row 1 has 2"),
        ("y,x\n1,2,5\n0,1,5\n1,3,5\n", "Row 2 has 3 cells"),
        ("y x z\n1 2 3\n0 4\n", "Row 3 has 2 cells"),
        ('y,x,note\n1,2,"a\n0,3,b\n1,4,c\n', "Row 2 has a quotation mark"),
        ("y,x\n1,2,5\n0,1,5\n", "Row 2 has 3 cells"),
        ("id\tx\nP1\t2\tseen\nP2\t1\tseen\n", "Row 2 has 3 cells"),
        ("n\ty\tx\nA\t1\t2\tseen\nB\t0\t1\t\n", "Row 2 has 4 cells"),
        ("x\ty\n2.5\t1\tseen\n3.5\t0\tseen\n", "Row 2 has 3 cells"),
        ('"id","x"\n1,2,seen\n2,1,seen\n', "Row 2 has 3 cells"),
        ("1,2.5\n0,3.5\n", "no column names"),
        ("y,x\n\n", "no rows of data"),
        ("y,x", "no rows of data"),
        (",,\n", "every cell is empty"),
        ("", "empty"),
        ("<html><table>", "web page"),
        ("y,x\n1,2\n1," + "a" * 32_768, "Row 3 has a cell of more than 32,767"),
        ("y,x\n1,2\n1," + "a" * 200_000, "Row 3 has a cell of more than 32,767"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_table_is_refused_with_its_cause(read, text, message):
    with pytest.raises(RocError, match=f'(?s){message}.*"data.csv"'):
        read(text)


def test_mistakes_in_the_request(read, tmp_path):
    (tmp_path / "patients.csv").write_text("y,x\n1,2\n")
    assert sheet_names(tmp_path / "patients.csv") == []
    with pytest.raises(RocError, match=r"Did you mean .*patients\.csv"):
        read_table(tmp_path / "patient.csv")
    with pytest.raises(RocError, match="folder"):
        read_table(tmp_path)
    with pytest.raises(RocError, match="no sheets"):
        read(CLEAN, sheet="1")
    with pytest.raises(RocError, match=r"Save it as one of \.csv"):
        read(CLEAN, "data.docx")


def test_limits(read, tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "MOST_CELLS", 8)
    for text in CLEAN, FORMS["trailing commas"]:
        with pytest.raises(RocError, match="more than 8 cells"):
            read(text)
    monkeypatch.setattr(reading, "MOST_BYTES", 1_000_000)
    with pytest.raises(RocError, match="has 2 MB, and the limit is 1 MB"):
        read(bytes(2_000_000))


def test_tidy_trims_names_and_leaves_the_original():
    frame = pd.DataFrame({" x\u3000": [1.0], 0: [2.0]})
    assert list(tidy(frame)) == ["x", 0]
    assert list(frame) == [" x\u3000", 0]
    assert list(tidy(pd.DataFrame({"x": [1], "x ": [2]}))) == ["x [#1]", "x [#2]"]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_floats_keep_every_digit(read, values):
    frame = read("y,x\n" + "".join(f"a,{value!r}\n" for value in values))
    assert frame["x"].tolist() == values


@settings(max_examples=200)
@given(st.lists(st.text("0123456789.-+e/ x<%", max_size=4), min_size=1, max_size=3))
def test_a_file_and_a_data_frame_give_the_same_numbers(read, texts):
    def outcome(column):
        try:
            result = numbers(column, "x")
        except RocError:
            return None
        return cells(result.values), {mark: rows.tolist() for mark, rows in result.gaps.items()}

    frame = read("y,x\n" + "".join(f"1,{text}\n" for text in texts))
    assert outcome(frame["x"]) == outcome(pd.Series(texts))


@settings(max_examples=300)
@given(st.binary(max_size=30) | st.text('ab1.,;"\t\n\r 未', max_size=30))
def test_any_content_gives_a_table_or_a_message_of_ours(read, content):
    assume(content[:2] not in (b"\xd0\xcf", b"PK"))  # a broken workbook is its reader's to refuse
    try:
        assert len(read(content))
    except RocError as error:
        assert error.__cause__ is None  # noqa: PT017
