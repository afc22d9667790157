"""Identifiers are planted in a sheet, its index and its path, and all that is written is read."""

import json
import re

import forms
import nbformat
import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from nbclient import NotebookClient
from privacy.planted import leaked, secrets, sheet, text_of

from clinroc_jupyter import Data, Model, RocError, roc
from clinroc_jupyter._data.withholding import Withholding
from clinroc_jupyter._magic.running import run
from clinroc_jupyter._panel import show

FOLDER = "Ottoline Vane"


@pytest.fixture(scope="module")
def df():
    return sheet(0)


@pytest.fixture
def cell(df, monkeypatch):
    """Runs a cell on the sheet, and gives its analysis."""
    monkeypatch.setattr(show, "show", lambda *_, **__: None)
    shell = InteractiveShell.instance()

    def analysis(text):
        header, body = text.removeprefix("%%roc").split("\n", 1)
        shell.user_ns["df"] = df
        run(shell, header.strip(), f"{body}\ninto: result")
        return shell.user_ns["result"]

    return analysis


def said(result):
    return "\n".join([repr(result), result._repr_html_(), result.methods(), result.results()])


@pytest.mark.parametrize(("seed", "language", "kind"), [(1, "en", "paper"), (2, "zh", None)])
def test_no_exported_file_but_the_cell_has_an_identifier(seed, language, kind, tmp_path, cell):
    frame, path = sheet(seed), tmp_path / FOLDER / "study.csv"
    path.parent.mkdir()
    frame.to_csv(path)
    row = frame.iloc
    data = Data(
        path,
        where=f"age > 31 and pid != {row[3].pid} and name != {row[4]['name']} and dropped = 0",
        define={"dropped": f"v0 = {row[5].v0} or 姓名 = {row[6].姓名}"},
        unknown={"住院号": [row[7].住院号]},
    )
    scores = ["CRP", Model(["CRP", "age"])]
    result = roc("ill", scores, data=data, describe="*", resamples=40, language=language)
    files = result.export(tmp_path / "out", kind=kind, dpi=300)
    if kind is None:
        files += result.export(tmp_path / "a.html", dpi=300)
        files += [result.export(tmp_path / f"a.{end}")[0] for end in ("md", "tex")]
        files += result.export(tmp_path / "flow.svg", kind="flow")
    texts = {file.name: text_of(file.read_bytes()) for file in files}
    texts["screen"] = said(result) + repr(data) + result.table("flow").to_csv()
    whole, planted = texts.pop("cell.txt"), {*secrets(frame), FOLDER}
    assert {name: hits for name, text in texts.items() if (hits := leaked(text, planted))} == {}
    assert leaked(whole, planted) >= {row[3].pid, row[6].姓名, FOLDER}
    printed = texts["supplement.docx" if kind else "report.docx"]
    assert re.search('%%roc "study.csv"', printed)
    assert "pid != … and name != … and dropped = 0" in printed
    assert "platelets" in texts["manuscript.docx" if kind else "report.docx"]
    warning = "so do not share it" if kind else "请勿外传"
    assert warning in texts["author-notes.docx" if kind else "report.docx"]
    assert cell(whole).auc("CRP") == result.auc("CRP")


def conditions(df):
    first, second = df.iloc[0], df.iloc[1]
    low, high = sorted(df.住院号)[1], sorted(df.住院号)[-2]
    return [
        f"where: pid != {first.pid} and name != {second['name']}",
        f'where: "{first.pid}" <> `pid` 且 姓名≠{second.姓名}',
        f"where: {low} <= 住院号 <= {high}",
        f"where: 住院号 > {low - 1} and 住院号 < {high + 1}",
        f"where: dob != {first.dob} and v9 != '{second.v9.replace(chr(39), chr(92) + 'u0027')}'",
        "where: " + " or ".join(f"pid = {pid}" for pid in df.pid[2:]),
        f"define: out = pid = {first.pid} or v11 = {second.v11}\nwhere: out = 0",
        f"define: p = v7; k = v0 + 0\nwhere: p != {first.v7} and k != {second.v0}",
    ]


@pytest.mark.parametrize("place", range(8))
def test_patients_who_are_picked_by_an_identifier_are_only_counted(place, df, cell):
    result = cell(f"%%roc df\nill ~ CRP\nresamples: 40\n{conditions(df)[place]}")
    assert "Of 60 records, 2 were excluded individually [AUTHOR: why]" in result.results()
    flow = result.table("flow")
    assert flow.loc[flow["reason"] == "individual", "rows"].tolist() == [2]
    printed = result._recipe.shareable(result._study.sample.prepared.withholding).cell()
    assert not leaked(said(result) + flow.to_csv() + printed, secrets(df))


def test_criteria_are_still_printed(df):
    where = f"platelets > 150000 and dob < 1980-01-01 and (age > 35 or pid = {df.pid.iloc[0]})"
    methods = roc("ill", "CRP", data=Data(df, where=where)).methods()
    assert "platelets > 150000, dob < 1980-01-01 and age > 35 or listed individually" in methods


def test_dates_that_lost_their_format_are_no_record_numbers(df):
    entry = np.random.default_rng(0).integers(42_000, 44_000, 60)
    dated = df.assign(entry=entry, exit=entry + 10 * df.age)
    data = Data(dated, define={"stay": "exit - entry"}, where="entry > 42100")
    assert "entry > 42100" in roc("ill", "stay", data=data).methods()


def test_no_note_quotes_the_range_of_record_numbers(df):
    coded = df.assign(住院号=[99_999_999] * 3 + [*df.住院号[3:]])
    result = roc("ill", "CRP", data=Data(coded, where=f"住院号 != {df.住院号.iloc[9]}"))
    assert not leaked(said(result), secrets(df))


def test_a_comment_in_the_cell_is_not_printed(df, cell):
    name = df["name"].iloc[0]
    result = cell(f"%%roc df\n# {name} withdrew\nill ~ CRP\nwhere: age > 31")
    assert name not in result._recipe.shareable(result._study.sample.prepared.withholding).cell()


def test_a_confirmed_column_is_no_identifier(df):
    assert Withholding(df).masked("v0 > 500000") == "v0 > …"
    assert Withholding(df, ["V0"]).masked("v0 > 500000") == "v0 > 500000"


def test_a_star_passes_identifiers_over_and_says_so(df):
    screen = roc("ill", "*", data=df)
    assert set(screen.table()["name"]) == {"CRP", "age", "platelets"}
    model = roc("ill", Model(), data=df, resamples=40)
    by_name = Model(["CRP", "age", "sex", "platelets"])
    assert model.auc() == roc("ill", by_name, data=df, resamples=40).auc()
    for result in screen, model:
        assert "identifiers_passed_over" in [note.code for note in result.notes]
    assert model.table("predictions")["row"].tolist() == list(range(60))


@pytest.mark.parametrize("column", ["住院号", "name", "v0", "v6", "v10", "v14", "dob"])
@pytest.mark.parametrize(
    "body",
    [
        *("{} ~ CRP", "ill ~ {}", "ill ~ CRP, {}", "ill ~ logistic(CRP + {})"),
        *(f"ill ~ CRP\n{option}: {{}}" for option in ("by", "describe", "adjust", "weight")),
    ],
)
def test_an_identifier_that_is_named_outright_is_refused(body, column, df, cell):
    with pytest.raises(RocError) as caught:
        cell("%%roc df\n" + body.format(column))
    assert caught.value.code == "identifier_analysed"
    assert not leaked(str(caught.value), secrets(df))


@pytest.mark.parametrize(
    "line",
    [
        "where: pid != {pid} and name != Jonh Smith",
        "where: nmae != {name}",
        "where: pid = {pid} or {v6}",
        "where: pid != {pid}, {v6}",
        "where: pid != {pid} and agee > 3",
        "where: pid != {pid} and (age > 3",
        "where: name > {name}",
        "where: v10 > 3",
        "where: 住院号 = {住院号} and age > 200",
        "where: v11 = {v11} +",
        "define: k = 姓名 = {姓名}x",
        "define: k = log(v12)",
        "define: p = pid\nwhere: p != {pid} and agee > 3",
        "categories: name = nobody",
        "labels: 姓名 = 某人: A",
        "time: dob\nhorizons: 5",
    ],
)
def test_an_error_quotes_no_identifier(line, df, cell):
    with pytest.raises(RocError) as caught:
        cell("%%roc df\nill ~ CRP\n" + line.format(**df.iloc[2]))
    assert not leaked(str(caught.value) + repr(caught.value), secrets(df))


def test_an_error_counts_the_rows_that_were_given_and_not_the_index(df):
    faulty = df.assign(CRP=df.CRP.astype(object), a=df.ill, b=1 - df.ill)
    faulty.iloc[40, [1, -1]] = "clotted", 7
    for data in faulty, faulty.set_index("住院号"), Data(faulty, where=np.arange(60) > 9):
        with pytest.raises(RocError, match=r'"clotted" in row 41 \(counting from 1\)'):
            roc("ill", "CRP", data=data)
        with pytest.raises(RocError, match="row 41, counting from 1"):
            roc(["a", "b"], "age", data=data)


def test_a_telephone_number_that_strayed_among_measurements_is_not_quoted():
    with pytest.raises(RocError, match="not a number: row 1") as caught:
        roc([0, 1, 0, 1], pd.Series([1.5, "tel 13912345678", 2.5, 4.1]))
    assert "13912345678" not in str(caught.value)


def test_the_form_shows_rows_but_keeps_none(df):
    picker, pid = forms.picker({"df": df}, "df"), df.pid.iloc[20]
    choices = [("outcome", "ill"), ("positive", 1), ("marker", "CRP", True)]
    choices += [
        ("draft", "condition", *p) for p in [("column", "pid"), ("sign", "≠"), ("values", pid)]
    ]
    for does in [*choices, ("add", "condition")]:
        picker._act(*does)
    assert pid in picker._page.details
    assert df.pid.iloc[0] in picker._page.header
    kept = [picker._page.get_state(), picker._saved()]
    picker._act("run")
    picker.panel._act("copied", False)
    assert pid in picker.panel._page.status
    kept += [picker._page.get_state(), picker.panel._page.get_state(), picker.panel._saved()]
    picker.close()
    assert "pid ≠ …" in kept[1]["text/plain"]
    assert not leaked(json.dumps(kept, ensure_ascii=False), secrets(df))


def test_a_notebook_that_nbclient_ran_has_no_row(df, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    df.to_csv(tmp_path / "study.csv")
    cells = ["%load_ext clinroc_jupyter", "%roc study.csv"]
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(book, timeout=180, resources={"metadata": {"path": tmp_path}}).execute()
    assert "clinroc-picker" in json.dumps(book.metadata.widgets)
    measured = {f">{value}<" for value in df.CRP}
    assert not leaked(json.dumps(book, ensure_ascii=False), secrets(df) | measured)
