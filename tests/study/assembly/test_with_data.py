"""``Data`` in an analysis, against the same steps in pandas."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from clinroc_jupyter import Data, Model, RocError, roc

random = np.random.default_rng(8)
ROWS = 60
SHEET = pd.DataFrame(
    {
        "y": np.arange(ROWS) % 2,
        "age": [np.nan, np.nan, *range(10, 68)],
        "NEUT": random.uniform(1, 9, ROWS),
        "LYMPH": random.uniform(1, 3, ROWS),
        "blood": np.arange(ROWS) % 3 + 1,
        "stage": np.tile(["I", "II", "II", "III"], 15),
    }
)
ADULTS = SHEET[SHEET.age >= 18]


def test_every_row_is_counted_under_its_reason():
    sheet = SHEET.assign(NEUT=SHEET.NEUT.mask(SHEET.index >= 57, 999))
    data = Data(sheet, where="age >= 18", unknown=[999], define={"NLR": "NEUT / LYMPH"})
    analysis = roc("y", ["NEUT", "NLR"], data=data)
    flow = analysis.table("flow")
    assert flow["rows"].tolist() == [60, 8, 2, 3, 47]
    assert flow["reason"].tolist()[1:4] == ["excluded", "undetermined", "missing"]
    assert flow["mark"].tolist()[3] == "999"
    known = ADULTS[:-3]
    assert analysis.auc("NLR") == roc(known.y, known.NEUT / known.LYMPH).auc()


def test_arrays_have_a_value_for_every_row_given():
    data, predictors = Data(SHEET, where="age >= 18"), ["NEUT", "LYMPH"]
    scores = {"array": SHEET.NEUT.to_numpy(), "model": Model(SHEET[predictors])}
    found = roc(SHEET.y, scores, data=data, resamples=40)
    expected = roc("y", {"array": "NEUT", "model": Model(predictors)}, data=ADULTS, resamples=40)
    assert [found.auc(n).value for n in scores] == [expected.auc(n).value for n in scores]
    with pytest.raises(RocError, match="lengths differ"):
        roc("y", ADULTS.NEUT.to_numpy(), data=data)


def test_a_logarithm_is_a_marker():
    analysis = roc("y", ["log(NEUT)", "NEUT"], data=SHEET)
    assert analysis.at(name="log(NEUT)").cutoff == pytest.approx(
        np.log(analysis.at(name="NEUT").cutoff)
    )


def test_an_order_may_serve_where_alone():
    data = Data(SHEET, where="stage >= II")
    analysis = roc("y", "NEUT", data=data, order={"stage": ["I", "II", "III"]})
    assert analysis.auc() == roc("y", "NEUT", data=SHEET[SHEET.stage != "I"]).auc()


def test_a_screen_leaves_out_what_the_outcome_is_made_of():
    data = Data(SHEET, define={"high": "NEUT > 5", "NLR": "NEUT / LYMPH", "half": "LYMPH / 2"})
    assert set(roc("high", "*", data=data).table()["name"]) == {
        "y",
        "age",
        "LYMPH",
        "blood",
        "half",
    }


def test_categories_reach_a_model_and_are_no_marker():
    data = Data(SHEET, categories={"blood": [3, 1, 2]})
    terms = roc("y", Model(["blood"]), data=data).table("coefficients")["term"].tolist()
    assert len(terms) == 3
    assert ["1" in terms[1], "2" in terms[2]] == [True, True]
    with pytest.raises(RocError, match=r"logistic\(blood\)"):
        roc("y", "blood", data=data)


def test_names_and_labels_leave_the_table_keys_alone():
    data = Data(SHEET, names={"NEUT": "Neutrophils (10⁹/L)"}, labels={"blood": {1: "A"}})
    analysis, plain = (roc("y", "NEUT", data=own, by="blood") for own in (data, SHEET))
    pd.testing.assert_frame_equal(analysis.table("groups"), plain.table("groups"))
    assert analysis.auc("NEUT", group=1) == plain.auc("NEUT", group=1)


def test_horizons_with_a_unit():
    start = pd.Timestamp("2020-01-01")
    days = np.arange(1, ROWS + 1) * 30
    sheet = SHEET.assign(start=start, end=start + pd.to_timedelta(days, "D"), t=days)
    data = Data(sheet, define={"followed": "end - start"})
    analysis = roc(
        "y",
        "NEUT",
        data=data,
        time="followed",
        horizons=["1 year", "3 年"],
        cutoff={"NEUT / 1 year": 4},
    )
    expected = roc("y", "NEUT", data=sheet, time="t", horizons=1095.75).auc()
    assert analysis.auc(horizon="36 months") == analysis.auc(horizon=1095.75) == expected
    assert analysis.at(horizon=365.25).cutoff == 4
    with pytest.raises(RocError) as raised:
        roc("y", "NEUT", data=sheet, time="t", horizons="1 year")
    assert raised.value.code == "time_unit_unknown"


def test_new_patients_get_the_definitions_but_not_the_condition(tmp_path):
    data = Data(SHEET, where="age >= 18", unknown=[999], define={"NLR": "NEUT / LYMPH"})
    analysis = roc("y", ["log(NLR)", Model(["log(NLR)"])], data=data, cv="none")
    ratio = np.log(SHEET.NEUT / SHEET.LYMPH).to_frame()
    plain = LogisticRegression(C=1e12, tol=1e-10).fit(ratio.loc[ADULTS.index], ADULTS.y)
    expected = plain.predict_proba(ratio)[:, 1]
    SHEET.to_csv(tmp_path / "new.csv", index=False)
    for new in (SHEET, tmp_path / "new.csv", SHEET.to_dict("records")):
        assert analysis.predict(new).to_numpy() == pytest.approx(expected, abs=1e-6)
    assert analysis.predict(SHEET.iloc[3]).to_dict() == pytest.approx({3: expected[3]}, abs=1e-6)
    assert analysis.predict({"NEUT": 999, "LYMPH": 2}).isna().all()
    assert list(analysis.points(SHEET)) == ["log(NLR)", "total"]
    with pytest.raises(RocError, match="is a marker"):
        analysis.predict(SHEET, "log(NLR)")


def test_a_defined_test_is_not_taken_for_predicted_labels():
    data = Data(SHEET.assign(called=SHEET.NEUT > 5), define={"high": "NEUT > 5"})
    noted = [[note.code for note in roc("y", x, data=data).notes] for x in ("high", "called")]
    assert ["two_valued" in codes for codes in noted] == [False, True]
