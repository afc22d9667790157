"""Several files or sheets as one table, on simulated patients."""

import numpy as np
import pandas as pd
import pytest
from cell_calls import call
from sklearn.metrics import roc_auc_score

from clinroc_jupyter import Data, Model, RocError, roc
from clinroc_jupyter._data.preparing import prepare
from clinroc_jupyter._magic.completion import complete
from clinroc_jupyter._magic.stored import read_stored
from clinroc_jupyter._panel.form.sources import opened


def cohort(seed, rows=80):
    random = np.random.default_rng(seed)
    ill = np.arange(rows) % 2
    return pd.DataFrame(
        {
            "ill": ill,
            "sex": random.choice(["Male", "Female"], rows),
            "glucose": (random.lognormal(4.6, 0.15, rows) + 12 * ill).round(1),
            "CRP": random.lognormal(1 + ill, 1).round(2),
        }
    )


A, B = cohort(1), cohort(2)
YES_NO = np.where(B.ill, "yes", "no")
MODEL = Model(["sex", "glucose", "CRP"])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    A.to_csv("dev.csv", index=False)
    B.to_csv("ext.csv", index=False)


def run(text, **namespace):
    made = call(text, **namespace)
    return roc(made.outcome, made.scores, **made.keywords)


def validated(other, *lines):
    other.to_csv("ext.csv", index=False)
    cell = ["%%roc dev.csv, ext.csv", "ill ~ logistic(sex + glucose + CRP)", "by: source"]
    return run("\n".join([*cell, "train: dev", "cv: none", *lines])).table("summary")


def asked(other, *lines):
    with pytest.raises(RocError) as caught:
        validated(other, *lines)
    return caught.value


def test_files_give_what_their_concatenation_gives():
    whole = pd.concat([A.assign(source="dev"), B.assign(source="ext")], ignore_index=True)
    expected = roc("ill", "CRP", data=whole, by="source", train="dev").table("summary")
    for data in (["dev.csv", "ext.csv"], {"dev": A, "ext": "ext.csv"}):
        found = roc("ill", "CRP", data=data, by="来源", train="dev").table("summary")
        pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    ("other", "code", "answer"),
    [
        (B.assign(sex=B.sex.str[0]), "labels_in_sources", "recode: sex = F: Female, M: Male"),
        (
            B.assign(sex=B.sex.map({"Male": 1, "Female": 2})),
            "labels_in_sources",
            "recode: sex = 1: Male, 2: Female",
        ),
        (B.assign(ill=YES_NO), "labels_in_sources", "recode: ill = no: 0, yes: 1"),
        (
            B.assign(glucose=B.glucose / 18.016),
            "unit_in_sources",
            "recode: glucose = values in ext: * 18.016",
        ),
        (B.assign(CRP=B.CRP * 10), "unit_in_sources", "recode: CRP = values in ext: / 10"),
        (
            B.rename(columns={"sex": "Gender"}),
            "source_lacks_column",
            "recode: sex = column in ext: Gender",
        ),
    ],
)
def test_a_difference_is_asked_about_and_its_answer_restores_the_result(other, code, answer):
    error = asked(other)
    assert error.code == code
    assert answer in error.answers
    pd.testing.assert_frame_equal(validated(other, answer), validated(B))
    for line in error.answers:
        validated(other, line)


def test_the_questions_come_together_and_only_for_columns_in_use():
    other = B.assign(sex=B.sex.str[0], ill=YES_NO, glucose=B.glucose / 18)
    error = asked(other)
    assert len(error._further) == 2
    assert roc("ill", "CRP", data=[A, other.assign(ill=B.ill)]).auc().value > 0.5


def test_no_answer_is_offered_that_leaves_nothing_to_validate():
    error = asked(B.drop(columns="CRP"))
    assert (error.code, error.answers) == ("source_lacks_column", ())


def test_codes_from_0_and_from_1_are_recoded_in_one_table_alone():
    tables = {"a": A.assign(sex=(A.sex == "Male") * 1), "b": B.assign(sex=(B.sex == "Male") + 1)}
    with pytest.raises(RocError) as caught:
        roc("ill", MODEL, data=tables)
    assert "recode: sex = 1 in b: 0, 2 in b: 1" in caught.value.answers
    frame = prepare(Data(tables, recode={"sex": {"1 in b": 0, "2 in b": 1}})).frame
    assert frame.sex.tolist() == (pd.concat([A, B]).sex == "Male").tolist()


def test_a_conversion_keeps_limits_and_codes():
    tables = {"a": pd.DataFrame({"x": [1.0]}), "b": pd.DataFrame({"x": ["<0.5", "2", "999"]})}
    data = Data(tables, recode={"x": {"values in b": "* 10"}}, unknown={"x": [999]})
    assert prepare(data).frame.x.fillna(-1).tolist() == [1, "<5", 20, -1]


def test_headers_encodings_and_decimal_marks_are_each_files_own(tmp_path):
    (tmp_path / "a.csv").write_text("诊断;CRP (mg/L)\n恶性;1,5\n良性;<0,5\n恶性;1,234\n", "gbk")
    (tmp_path / "b.csv").write_text("ｃｒｐ(mg/L),诊断\n1.25,良性\n1.234,恶性\n", "utf-8")
    frame = prepare(Data(["a.csv", "b.csv"], encoding="gbk")).frame
    assert list(frame) == ["诊断", "CRP (mg/L)", "source"]
    assert frame["CRP (mg/L)"].tolist() == [1.5, "<0.5", 1.234, 1.25, 1.234]


def test_cases_and_controls_on_two_sheets_even_with_a_comma_in_a_name():
    cases, controls = A[["CRP"]] * 10, B[["CRP"]]
    with pd.ExcelWriter("a, b.xlsx") as book:
        for name, table in {"cases": cases, "controls": controls, "x, y": A}.items():
            table.to_excel(book, sheet_name=name, index=False)
    found = run("%%roc a, b.xlsx\nsource ~ CRP\nsheet: cases, controls\npositive: cases")
    truth = np.repeat([1, 0], 80)
    assert found.auc().value == pytest.approx(roc_auc_score(truth, pd.concat([cases, controls])))
    assert run("%%roc a, b.xlsx\nill ~ CRP\nsheet: x, y").auc().value > 0.5


def test_an_error_names_the_file_and_its_own_row():
    error = asked(B.assign(CRP=["haemolysed", *B.CRP[1:]]))
    assert '"haemolysed" in row 2 of "ext.csv"' in str(error)


def test_one_table_twice_is_refused_and_one_stem_twice_is_numbered(tmp_path):
    with pytest.raises(RocError, match="count twice"):
        roc("ill", "CRP", data=["dev.csv", "./dev.csv"])
    (tmp_path / "Zhang").mkdir()
    B.to_csv("Zhang/dev.csv", index=False)
    assert set(prepare(Data(["dev.csv", "Zhang/dev.csv"])).frame.source) == {"dev_1", "dev_2"}
    analysis = roc("ill", "CRP", data=["ext.csv", tmp_path / "dev.csv"])
    assert analysis._recipe.shareable(None).header == "ext.csv, dev.csv"


def test_a_column_called_source_is_kept():
    frame = prepare(Data([A.assign(source="blood"), B.assign(source="urine")])).frame
    assert (set(frame.source), set(frame["来源"])) == ({"blood", "urine"}, {"1", "2"})


def test_identifiers_in_two_tables_are_asked_about_unless_they_count_rows():
    tables = [table.assign(id=np.arange(1, 81)) for table in (A, B)]
    plain = roc("ill", "CRP", data=tables).auc().value
    with pytest.raises(RocError) as caught:
        roc("ill", "CRP", data=tables, id="id")
    assert caught.value.answers[0] == "recode: id = numbering: by source"
    apart = Data(tables, recode={"id": {"numbering": "by source"}})
    assert prepare(apart).frame.id.nunique() == 160
    assert roc("ill", "CRP", data=apart, id="id").auc().value == plain


@pytest.mark.parametrize("data", [["dev.csv", "ext.csv"], {"A, 1": "dev.csv", "B": B}, [A, B]])
def test_the_cell_reruns_and_opens_in_the_form(data):
    analysis = roc("ill", "CRP", data=data, by="source")
    cell = analysis._recipe.cell()
    pd.testing.assert_frame_equal(run(cell, A=A, B=B).table("summary"), analysis.table("summary"))
    _, table = opened(read_stored(cell, namespace={"A": A, "B": B}), {"A": A, "B": B})
    pd.testing.assert_frame_equal(table.frame, prepare(Data(data)).frame)


def test_no_source_is_overwritten_by_an_export():
    analysis = roc("ill", "CRP", data=["dev.csv", "ext.csv"])
    with pytest.raises(RocError):
        analysis.export("ext.csv", overwrite=True)
    pd.testing.assert_frame_equal(pd.read_csv("ext.csv"), B)


def test_completion_offers_a_second_file_and_the_sources():
    assert "ext.csv" in complete(["%%roc dev.csv, e"], 0, "%%roc dev.csv, e", {})[1]
    lines = ["%%roc dev.csv, ext.csv", "ill ~ CRP", "by: source", "train: "]
    assert list(complete(lines, 3, "train: ", {})[1]) == ["dev", "ext"]


def test_the_text_calls_files_by_their_role():
    text = roc("ill", "CRP", data=["dev.csv", "ext.csv"], by="source", train="dev").results()
    assert "the validation cohort" in text
    assert "“ext”" not in text
