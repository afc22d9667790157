"""The table of patients: what is in it, how it is summarised, and who is counted."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies.diagnosis import analyse, patients

from clinroc_jupyter import Data, Model, RocError, datasets, roc
from clinroc_jupyter._topics import contents

FRAME = patients()
ILL = FRAME["diagnosis"] == "malignant"


def table(analysis, kind="baseline"):
    return analysis.table(kind).set_index("variable")


def printed(analysis, kind="baseline"):
    return contents.table(analysis._study, kind)


def codes(analysis):
    return {note.code for note in analysis.notes}


def test_markers_and_predictors_are_always_there_and_once():
    analysis = analyse(["CA19-9", Model(["log(CA19-9)", "age", "sex"])], describe=["centre", "age"])
    assert list(table(analysis).index.unique()) == ["centre", "age", "sex", "CA19-9"]


def test_gaps_in_a_described_column_leave_no_row_out():
    analysis = analyse("CA19-9", describe="CEA")
    assert analysis.table()["n"][0] == len(FRAME)
    lacking = FRAME["CEA"].isna()
    assert list(table(analysis).loc["CEA", "missing"]) == [sum(lacking & ILL), sum(lacking & ~ILL)]


def test_only_the_analysed_rows_are_described():
    rows = table(analyse("CEA", Data(FRAME, where="age >= 50"), describe="age")).loc["age"]
    kept = FRAME["CEA"].notna() & (FRAME["age"] >= 50)
    assert list(rows["mean"]) == pytest.approx([FRAME["age"][kept & s].mean() for s in (ILL, ~ILL)])


def test_a_star_passes_over_identifiers_dates_and_free_text():
    n = len(FRAME)
    others = {
        "床号": np.arange(n) % 150,
        "row": np.arange(n),
        "record": np.random.default_rng(0).permutation(n) * 997 + 2_000_000,
        "seen": pd.date_range("2020-01-01", periods=n),
        "remark": [f"seen by team {k}" for k in range(n)],
    }
    analysis = analyse("CA19-9", FRAME.assign(**others), describe="*")
    assert set(table(analysis).index) == set(FRAME.columns) - {"id", "diagnosis"}
    (note,) = (note for note in analysis.notes if note.code == "not_described")
    assert all(name in note.message for name in others)


def test_limits_and_grades_are_summarised_by_rank():
    frame = FRAME.assign(stage=np.array(["I", "II", "III"])[FRAME["age"] % 3])
    analysis = analyse(
        "age", frame, describe=["CRP (mg/L)", "stage"], order={"stage": ["III", "I", "II"]}
    )
    rows = table(analysis)
    assert list(rows.loc["stage", "level"].unique()) == ["III", "I", "II"]
    assert set(rows.loc[["CRP (mg/L)", "stage"], "test"]) == {"mann-whitney"}
    assert rows.loc["CRP (mg/L)", ["mean", "sd", "smd"]].isna().all(axis=None)
    values = frame["CRP (mg/L)"].replace("<3", 0.0).astype(float)
    expected = stats.mannwhitneyu(values[ILL], values[~ILL], use_continuity=False).pvalue
    assert rows.loc["CRP (mg/L)", "p_value"].iloc[0] == pytest.approx(expected)
    assert "(<3, " in str(printed(analysis).rows[0][2])


def test_two_codes_are_counted_and_a_choice_is_honoured():
    frame = FRAME.assign(smoker=FRAME["age"] % 2, stage=1 + FRAME["age"] % 4)
    chosen = {"smoker": None, "stage": "count", "CA19-9": "mean", "age": "median"}
    shown = table(analyse("CA19-9", frame, describe=chosen))["shown_as"].to_dict()
    assert shown == {"smoker": "count", "stage": "count", "CA19-9": "mean", "age": "median"}


def test_frequency_weights_are_repeated_rows():
    copies = 1 + np.arange(len(FRAME)) % 3
    options = {"describe": ["age", "sex", "imaging grade"]}
    counted = analyse("CA19-9", weight=copies, weight_type="frequency", **options)
    repeated = analyse(
        "CA19-9", FRAME.loc[FRAME.index.repeat(copies)].drop(columns="id"), **options
    )
    pd.testing.assert_frame_equal(table(counted), table(repeated))


def test_sampling_weights_have_no_test_and_a_note():
    weight = 1.0 + np.arange(len(FRAME)) % 3
    analysis = analyse("age", weight=weight)
    assert table(analysis)["mean"].iloc[0] == pytest.approx(
        np.average(FRAME["age"][ILL], weights=weight[ILL])
    )
    assert table(analysis)["p_value"].isna().all()
    assert "baseline_weighted" in codes(analysis)


def test_a_patient_counts_once_unless_the_values_differ():
    visits = FRAME.loc[FRAME.index.repeat(1 + np.arange(len(FRAME)) % 3)].reset_index(drop=True)
    visits["CA19-9"] += np.arange(len(visits)) % 2
    repeated, once = (
        analyse("CA19-9", frame, describe=["age", "sex"], id="id") for frame in (visits, FRAME)
    )
    pd.testing.assert_frame_equal(table(repeated).drop("CA19-9"), table(once).drop("CA19-9"))
    assert table(repeated).loc["CA19-9", "n"].sum() == len(visits)
    assert table(repeated).loc["CA19-9", "p_value"].isna().all()
    assert codes(repeated) - codes(once) >= {"baseline_repeated"}


def test_a_patient_in_both_columns_allows_no_test():
    pairs = np.arange(len(FRAME)) // 2
    analysis = analyse("CA19-9", FRAME.assign(birth=pairs), describe="birth", id=pairs)
    assert table(analysis)["p_value"].isna().all()


def test_several_classes_and_the_status_of_follow_up_are_columns():
    classes, liver = (datasets.simulated(kind, n=90) for kind in ("classes", "survival"))
    basic = [name for name in classes if name.startswith("basic")]
    three = roc("diagnosis", basic, data=classes, describe="age")
    assert list(table(three)["n"]) == list(classes["diagnosis"].value_counts().sort_index())
    events = {"positive": "died", "competing": "transplant", "horizons": 1000}
    timed = table(roc("status", "risk score", data=liver, time="follow-up (days)", **events))
    assert list(timed["column"]) == ["died", "transplant", "censored"]
    assert list(timed["n"]) == list(liver["status"].value_counts()[timed["column"]])


def test_a_split_is_described_with_its_outcomes():
    rows = table(analyse("CA19-9", split=0.3), "cohorts").loc["diagnosis"]
    assert rows.groupby("column")["count"].sum().to_dict() == {"train": 140, "test": 60}


def test_names_and_labels_change_only_what_is_printed():
    data = Data(FRAME, names={"age": "Age (years)"}, labels={"sex": {"male": "Men"}})
    own = printed(analyse("CA19-9", data, describe=["age", "sex"]))
    stubs = [(row[0].text, row[0].indent) for row in own.rows[:4]]
    assert stubs == [("Age (years)", False), ("sex", False), ("female", True), ("Men", True)]
    assert set(own.numbers["level"].dropna()) == {"female", "male"}


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_of_measurement_changes_no_test(unit):
    plain, scaled = (table(analyse({"age": FRAME["age"] * own})) for own in (1, unit))
    assert list(scaled["sd"] / unit) == pytest.approx(list(plain["sd"]))
    assert list(scaled["p_value"]) == pytest.approx(list(plain["p_value"]))


def test_a_later_change_to_the_frame_changes_nothing():
    frame = FRAME.copy()
    analysis = analyse("CA19-9", frame, describe="age")
    frame.loc[:, ["age", "CA19-9"]] = 0
    assert (table(analysis)["median"] > 0).all()


@pytest.mark.parametrize(
    ("describe", "code"),
    [
        ("agee", "misspelt_name"),
        ("id", "identifier_analysed"),
        ({"age": "count"}, "too_many_to_describe"),
        ({"CRP (mg/L)": "mean"}, "mean_of_limits"),
        ({"sex": "mean"}, "not_a_number"),
        ({"age": "mode"}, "not_a_choice"),
        (True, "describe_needs_table"),
    ],
)
def test_mistakes(describe, code):
    with pytest.raises(RocError) as raised:
        analyse("CA19-9", describe=describe)
    assert raised.value.code == code


@pytest.mark.parametrize(
    ("scores", "options", "expected"),
    [
        (["cytology", "CA19-9"], {}, ["age", "CA19-9"]),
        (["cytology", "CA19-9"], {"cutoff": {"CA19-9": 37}}, ["age"]),
        (["imaging grade"], {"cutoff": FRAME["imaging grade"].max()}, ["age"]),
        (["CA19-9"], {"cutoff": 37}, ["age", "CA19-9"]),
        (["cytology"], {"describe": ["age", "cytology"]}, ["age", "cytology"]),
        (["cytology", Model(["age", "cytology"])], {}, ["age", "cytology"]),
    ],
)
def test_an_index_test_is_no_characteristic(scores, options, expected):
    analysis = analyse(scores, **{"describe": "age", **options})
    assert list(table(analysis).index.unique()) == expected


def test_a_column_in_which_nobody_has_a_stage_has_no_counts():
    frame = FRAME.assign(stage=np.where(ILL, np.array(["I", "II"])[FRAME["age"] % 2], None))
    rows = printed(analyse("CA19-9", frame, describe="stage")).rows
    assert [str(row[2]) for row in rows[1:3]] == ["—", "—"]
