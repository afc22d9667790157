"""A sheet with one row a rating."""

import numpy as np
import pandas as pd
import pytest
from cell_calls import call
from reference import cases, check, data
from studies.readers import RATINGS, long_sheet

from clinroc_jupyter import Data, Readers, RocError, roc
from clinroc_jupyter._export.exported_cell import ExportedCell
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import first_view

WIDE, LONG = long_sheet(60)
COLUMNS = {
    name: Readers([f"{reader}_{way}" for reader in "ABCDE"])
    for name, way in (("unaided", "alone"), ("with AI", "ai"))
}
GRADES = ["no", "unlikely", "unsure", "likely", "sure"]
CELL = "%%roc df\ntruth ~ readers(rating), AI\nreader: reader\nmodality: mode\ncase: lesion\n"


def analysed(frame=LONG, scores=RATINGS, **options):
    usual = {"positive": "malignant", "id": "patient", "cutoff": 3, "resamples": 40}
    return roc("truth", scores, data=frame, **usual | options)


def run(cell, frame):
    bound = call(cell, df=frame)
    return roc(bound.outcome, bound.scores, **bound.keywords)


def assert_alike(first, second, kinds=("summary", "comparisons", "tests", "readers")):
    for kind in kinds:
        tables = (
            one.table(kind).drop(columns="reader", errors="ignore") for one in (first, second)
        )
        pd.testing.assert_frame_equal(*tables)


def refused(attempt):
    with pytest.raises(RocError) as raised:
        attempt()
    return raised.value


def test_it_gives_the_numbers_of_the_wide_sheet_in_any_order_of_rows():
    options = {"describe": ["age", "size"], "cutoff": {"unaided": 3, "with AI": 3, "AI": 50}}
    wide = analysed(WIDE, COLUMNS | {"AI": "AI"}, **options)
    long = analysed(LONG.sample(frac=1, random_state=0), [RATINGS, "AI"], **options)
    assert_alike(long, wide, contents.table_kinds(wide._study))


@cases("readers", lambda case: case["options"]["covariance"] == "delong")
def test_van_dyke_against_mrmcaov(case):
    long = data(case).melt(["case", "truth"], case["scores"], "who", "rating")
    long[["treatment", "reader"]] = long["who"].str.split("_", expand=True)
    panel = Readers("rating", reader="reader", modality="treatment", case="case")
    result = roc("truth", panel, data=long)
    test = result.compare("m1", "m2")
    check(case, "mean_auc", result.table()["auc"])
    check(case, "df", test.df)
    check(case, "p", test.p_value)


def test_the_flow_counts_lesions_and_the_text_patients_and_ratings():
    frame = LONG.assign(rating=LONG["rating"].mask(LONG.index == 2)).drop(index=[0, 301])
    result = analysed(Data(frame, where="reader != E and age < 65"))
    flow = result.table("flow")
    assert flow["rows"].tolist() == [60, 10, 3, 47]
    assert flow["column"].tolist()[2] == "rating"
    assert "47 observations from 24 patients" in result.results()
    assert "Of 598 recorded ratings, 376 by 4 readers were analysed" in result.results()
    four = {name: Readers(panel.columns[:4]) for name, panel in COLUMNS.items()}
    assert_alike(result, analysed(WIDE[3:50], four))
    assert analysed(frame, missing="keep").table()["n"].tolist() == [58, 59]


def test_sheets_as_they_are_typed():
    once = LONG.assign(truth=LONG["truth"].where(LONG.index >= 540))
    within = LONG.assign(lesion=LONG.index % 2 + 1)
    worded = LONG.assign(rating=np.array(GRADES)[LONG["rating"] - 1])
    expected = analysed().compare("with AI", "unaided", measure="sensitivity")
    for result in (
        analysed(once),
        analysed(within),
        analysed(worded, order={"rating": GRADES}, cutoff="unsure"),
        analysed(LONG.assign(rating=6 - LONG["rating"]), lower="rating"),
        roc(LONG["truth"] == "malignant", RATINGS, data=LONG, id=LONG["patient"], cutoff=3),
    ):
        assert result.compare("with AI", "unaided", measure="sensitivity") == expected


def test_a_column_for_each_modality_and_a_row_for_each_reader():
    half = LONG.pivot(
        index=["lesion", "patient", "truth", "reader"], columns="mode", values="rating"
    )
    scores = [Readers(name, reader="reader", case="lesion") for name in COLUMNS]
    assert_alike(analysed(half.reset_index(), scores), analysed())


def test_order_and_primary_decide_the_reference():
    def first_reader(**options):
        table = analysed(**options).table("readers").dropna(subset="versus")
        return table[["name", "versus"]].iloc[0].tolist()

    assert first_reader() == ["with AI", "unaided"]
    assert first_reader(primary="unaided") == ["unaided", "with AI"]
    assert first_reader(order={"mode": ["with AI", "unaided"]}) == ["unaided", "with AI"]


@pytest.mark.parametrize(
    ("code", "attempt"),
    [
        ("differs_within_case", lambda: analysed(LONG.assign(truth=["other", *LONG["truth"][1:]]))),
        (
            "differs_within_case",
            lambda: analysed(LONG.assign(AI=LONG.index / 7), [RATINGS, "log(AI)"]),
        ),
        ("describes_the_reader", lambda: analysed(describe="experience")),
        ("rated_twice", lambda: analysed(pd.concat([LONG, LONG[:1]]))),
        ("rated_twice", lambda: analysed(scores=Readers("rating", reader="reader", case="lesion"))),
        ("rating_of_nobody", lambda: analysed(LONG.assign(reader=[None, *LONG["reader"][1:]]))),
        ("readers_partly_shared", lambda: analysed(LONG[60:])),
        ("one_reader_in_modality", lambda: analysed(LONG[LONG["reader"] == "A"])),
        (
            "readers_share_no_cases",
            lambda: analysed(LONG[(LONG.index % 60 < 30) == (LONG["reader"] < "C")]),
        ),
        ("long_sheet_needs_columns", lambda: Readers("rating", reader="reader")),
        ("layouts_differ", lambda: analysed(scores=[RATINGS, Readers(["AI", "age"])])),
        ("looks_long", lambda: analysed(scores="rating")),
        ("readers_need_columns", lambda: run("%%roc df\ntruth ~ readers(rating)", LONG)),
        ("case_without_readers", lambda: run("%%roc df\ntruth ~ AI\ncase: malignant", LONG)),
    ],
)
def test_refusals(code, attempt):
    assert refused(attempt).code == code


def test_questions_are_about_the_sheets_own_columns():
    frame = LONG.assign(rating=LONG["rating"].mask(LONG.index.isin([3, 100, 500]), 99))
    answers = refused(lambda: analysed(frame, id=None)).answers
    assert {"id: patient", "unknown: rating = 99"} <= set(answers)
    assert analysed(Data(frame, unknown={"rating": [99]})).table()["n"][0] == 57


def test_the_exported_cell_reruns():
    options = "cutoff: rating = 3, AI = 50\nlower: unaided\nprimary: with AI\nresamples: 40"
    typed = run(f"{CELL}positive: malignant\nid: patient\n{options}", LONG)
    called = analysed(scores=[RATINGS, "AI"], paired=False)
    for result in (typed, called):
        study = result._study
        cell = ExportedCell(study, first_view(study), result._recipe).whole
        bound = call(cell, df=LONG, LONG=LONG)
        assert_alike(
            roc(bound.outcome, bound.scores, **bound.keywords), result, ("summary", "tests")
        )


def test_no_name_or_identifier_is_exported(tmp_path):
    names = dict(zip("ABCDE", ["Okafor", "Lindqvist", "王建国", "Haddad", "Moreau"], strict=True))
    frame = Data(
        LONG.assign(reader=LONG["reader"].map(names)), where="reader != Moreau and lesion != L0003"
    )
    result = analysed(frame, describe="*")
    assert result.table("readers")["reader"].tolist() == ["R1", "R2", "R3", "R4"] * 2
    result.export(tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text(encoding="utf-8") + str(result.notes)
    assert not [word for word in (*names.values(), "L0003", "P0001") if word in text]


def test_table_1_has_a_block_for_patients_and_one_for_lesions():
    result = analysed(describe=["size", "age"], unit="lesion")
    rows = [list(map(str, row[:3])) for row in contents.table(result._study, "baseline").rows]
    sides = [WIDE[WIDE["truth"] == label] for label in ("malignant", "benign")]
    assert [row[0] for row in rows] == ["Patients, n", "age", "Lesions, n", "size"]
    assert rows[0][1:] == [str(side["patient"].nunique()) for side in sides]
    assert rows[2][1:] == [str(len(side)) for side in sides]
