"""Controls, the censored and the rows left out are never guessed."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from clinroc_jupyter import Model, RocError, roc

random = np.random.default_rng(3)
CODED = pd.DataFrame({"y": np.repeat([0, 1, 99], [30, 24, 6])})
CODED["x"] = random.normal(size=60) + (CODED.y > 0)


def notes(analysis):
    return {note.code: note.message for note in analysis.notes}


@pytest.mark.parametrize("scores", ["x", "*"])
def test_negative_leaves_out_and_counts_the_other_labels(scores):
    analysis = roc("y", scores, data=CODED, positive=1, negative=0)
    known = CODED[CODED.y < 99]
    assert analysis.auc().value == pytest.approx(roc_auc_score(known.y, known.x))
    lost = analysis.table("flow").query("step == 'left_out'")
    assert lost[["reason", "column", "mark", "rows"]].to_numpy().tolist() == [
        ["other_label", "y", "99", 6]
    ]
    assert "controls_pooled" not in notes(analysis)


def test_a_model_never_sees_the_other_labels():
    options = {"positive": 1, "resamples": 40}
    chosen = roc("y", Model(["x"]), data=CODED, negative=0, **options)
    assert chosen.auc().value == roc("y", Model(["x"]), data=CODED[:54], **options).auc().value


def test_negative_implies_positive_only_if_one_label_is_left():
    assert roc(["a", "a", "b", "b"], [1, 2, 3, 4], negative="b").auc().value == 0
    with pytest.raises(RocError, match=r"disease: positive: 1 or positive: 99$"):
        roc("y", "x", data=CODED, negative=0)
    with pytest.raises(RocError, match="both positive and negative"):
        roc("y", "x", data=CODED, positive=1, negative=[0, 1])


def test_a_note_counts_only_the_analysed_rows():
    x = ["<0.5"] * 5 + [1, 2, 3, 4, 5]
    y = [None, None, 0, 0, 1, 0, 1, 1, 0, 1]
    assert "(n = 3)" in notes(roc(y, x))["detection_limit"]


FOLLOWED = pd.DataFrame(
    {
        "status": ["dead", "alive", "transplant", "alive"] * 10,
        "days": np.arange(1, 41),
        "x": random.normal(size=40),
    }
)


def test_beside_a_competing_event_the_censored_need_no_naming():
    options = {"data": FOLLOWED, "positive": "dead", "time": "days", "horizons": 20}
    competing = roc("status", "x", competing="transplant", **options)
    named = roc("status", "x", competing="transplant", negative="alive", **options)
    assert named.auc() == competing.auc()


def fixed_length(last_death=20):
    died = np.arange(40) < 10
    days = np.where(died, np.linspace(2, last_death, 40)[::-1].round(), 28)
    return pd.DataFrame({"died": died, "days": days, "x": random.normal(size=40) + died})


def test_the_cure_for_a_horizon_at_the_end_of_follow_up_is_right():
    frame = fixed_length()
    with pytest.raises(RocError, match=r"horizons: 27\.9$") as raised:
        roc("died", "x", data=frame, time="days", horizons=28)
    cured = roc("died", "x", data=frame, time="days", horizons=raised.value.values["earlier"])
    assert cured.auc().value == pytest.approx(roc_auc_score(frame.died, frame.x))


def test_no_earlier_horizon_is_offered_if_it_would_make_controls_of_deaths():
    frame = fixed_length(last_death=28)
    with pytest.raises(RocError, match="without an event as 29"):
        roc("died", "x", data=frame, time="days", horizons=28)
    frame["days"] += ~frame.died
    cured = roc("died", "x", data=frame, time="days", horizons=28)
    assert cured.auc().value == pytest.approx(roc_auc_score(frame.died, frame.x))
    assert "censored_at_horizon" not in notes(cured)


def test_a_screen_skips_dates_and_reads_single_precision():
    frame = pd.DataFrame(
        {
            "y": [0, 0, 0, 1, 1, 1],
            "x": np.float32([5.2, 5.4, 5.9, 5.7, 5.7, 6.8]),
            "seen": pd.Series([*pd.date_range("2020-01-01", periods=5), "unknown"], dtype=object),
        }
    )
    analysis = roc("y", "*", data=frame)
    assert "seen" in notes(analysis)["columns_skipped"]
    assert [analysis.at(cutoff).tp for cutoff in (5.7, np.float32(5.7))] == [3, 3]
    assert analysis.at(float(np.float32(5.9))).fp == 1


@pytest.mark.parametrize(
    ("scores", "options", "code"),
    [
        ("x", {"weight": np.ones(60), "weight_type": "Frequency", "split": 0.3}, "split_of_counts"),
        ("*", {"ci": "BCa"}, "not_with_screen"),
    ],
)
def test_a_capital_letter_gets_past_no_check(scores, options, code):
    with pytest.raises(RocError) as raised:
        roc("y", scores, data=CODED, positive=1, **options)
    assert raised.value.code == code


def test_bands_are_listed_by_value():
    bands = np.tile(["≥60", "40-59", "<40", "100+"], 15)
    groups = roc("y", "x", data=CODED, positive=1, negative=[0, 99], by=bands).table("groups")[
        "group"
    ]
    assert [group for group in groups if group in bands] == ["<40", "40-59", "≥60", "100+"]
