"""Every mistake gets a RocError that names the cause or the cure."""

import numpy as np
import pandas as pd
import pytest

from clinroc_jupyter import Model, RocError, roc

ROWS = 24
random = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "y": np.arange(ROWS) % 2,
        "stage": np.arange(ROWS) % 3 + 1,
        "CRP": random.normal(size=ROWS),
        "IL1": random.normal(size=ROWS),
        "IL2": random.normal(size=ROWS),
        "IL3": random.normal(size=ROWS),
        "site": np.repeat(["a", "b"], ROWS // 2),
        "family": np.arange(ROWS) % 8,
        "days": np.arange(1.0, ROWS + 1),
    }
)
SHARES = random.dirichlet([1, 1, 1], ROWS)
NAMED = pd.DataFrame(SHARES, columns=["p_1", "p_2", "p_3"])
TIMED = {"time": "days", "horizons": 10}


@pytest.mark.parametrize(
    ("outcome", "scores", "options", "message"),
    [
        ("y", "CPR", {}, 'Did you mean "CRP"'),
        ("y", [], {}, "no scores"),
        ("y", ["CRP", "CRP"], {}, "Two curves"),
        ("y", "CRP", {"data": None}, "data=df"),
        ("y", "CRP", {"data": FRAME.iloc[:0]}, "no rows"),
        ("y", "CRP", {"data": [1]}, "DataFrame"),
        ([], [], {"data": None}, "no rows"),
        ([1, 1, 1, 1], [1, 2, 3, 4], {"data": None}, "Only one class"),
        ([0, 1, 1], [None, 2, 3], {"data": None}, "Only one class.*left out"),
        ([0, 1], [None, None], {"data": None}, "No row is left"),
        ([0, 1, 1], [1, 2], {"data": None}, "lengths differ"),
        ([0, 1, 1], [1, 2, np.inf], {"data": None}, "infinite"),
        ([0, 1, 1], [1, 2, "haemolysed"], {"data": None}, "haemolysed"),
        (np.arange(101), np.arange(101), {"data": None}, "looks continuous"),
        ("y", None, {}, "is None"),
        ("y", SHARES[:, :2], {}, "classes="),
        ("y", SHARES, {"classes": [0, 1]}, "3 columns"),
        ("y", "CRP", {"classes": [0, 1]}, "use positive"),
        ("y", {"both": ["CRP", "IL1"]}, {}, "own name"),
        ("stage", ["IL1", "IL2", "IL3"], {}, "positive: 3.*logistic"),
        ("stage", "CRP", {}, "positive: 3"),
        ("stage", SHARES, {"classes": [1, 2]}, "lacks 3"),
        ("stage", NAMED, {"classes": [3, 2, 1]}, "named for other classes"),
        ("stage", "*", {}, "against the rest"),
        (np.ones((ROWS, 3)), SHARES, {}, "one 1"),
        ("y", "CRP", {"positive": "ill"}, r"0 \(12\) and 1 \(12\)"),
        ("y", "CRP", {"positive": [0, 1]}, "every label"),
        ("y", "CRP", {"negative": [0, 1]}, "negative lists every label"),
        ("days", "CRP", {}, "looks like a measurement"),
        ("y", "CRP", {"weight": "site"}, "not a plain number.*Give numbers"),
        ("y", "CRP", {"lower": "CPR"}, 'Did you mean "CRP"'),
        ("y", "CRP", {"cutoff": "best"}, "youden, topleft"),
        ("y", "CRP", {"cutoff": float("nan")}, "a number"),
        ("y", "CRP", {"cutoff": "sensitivity >= 90"}, "between 0 and 1"),
        ("y", "CRP", {"cutoff": {"CPR": 1}}, 'Did you mean "CRP"'),
        ("y", "CRP", {"cutoff": 1, "cost": 2}, "Leave out cost"),
        ("y", "CRP", {"cost": -1}, "above 0"),
        ("y", "CRP", {"prevalence": 5}, "such as 0.05"),
        ("y", "CRP", {"level": 95}, "such as 0.95"),
        ("y", "CRP", {"partial": "0.8"}, "specificity >= 0.8"),
        ("y", "CRP", {"ci": "wald"}, "delong, bootstrap"),
        ("y", "CRP", {"resamples": 10**7}, "1,000,000"),
        ("y", "CRP", {"language": "fr"}, "en, zh"),
        ("y", "CRP", {"alternative": "less"}, "two scores"),
        ("y", "CRP", {"cv": 10}, "there is none"),
        ("y", "CRP", {"train": "a"}, "needs by"),
        ("y", "CRP", {"by": "site", "split": 0.3}, "by with train"),
        ("y", "CRP", {"by": "site", "train": "a", "id": "family"}, "both in the training"),
        ("y", "CRP", {"id": "family", "ci": "delong"}, "independent patients"),
        ("y", "CRP", {"weight": "IL1"}, "negative"),
        ("y", "CRP", {"weight": FRAME.days / 2, "weight_type": "frequency"}, "whole number"),
        ("y", "CRP", {"weight_type": "frequency"}, "needs weight"),
        ("y", "CRP", {"time": "days"}, "needs horizons"),
        ("y", "CRP", {"time": "IL1", "horizons": 1}, "negative"),
        ("y", "CRP", {"time": "days", "horizons": 24}, "beyond follow-up"),
        ("y", "CRP", {"time": "days", "horizons": 1}, "before any event"),
        ("y", "CRP", {**TIMED, "id": "family"}, "cannot be combined"),
        ("y", "CRP", {**TIMED, "competing": 1}, "both positive and competing"),
        ("stage", "CRP", TIMED, "which is the event"),
        ("y", Model(["CRP"]), TIMED, "ignores censoring"),
        ("y", Model(["CRP", "y"]), {}, "among its predictors"),
        ("y", Model(["CRP"]), {"lower": True}, "own direction"),
        ("y", "*", {"by": "site"}, "cannot be combined with by"),
    ],
)
def test_a_mistake_in_the_call(outcome, scores, options, message):
    with pytest.raises(RocError, match=message):
        roc(outcome, scores, **{"data": FRAME, **options})


@pytest.mark.parametrize(
    ("options", "ask", "message"),
    [
        ({}, lambda a: a.auc(), "name="),
        ({}, lambda a: a.auc("CRP", average="macro"), "three classes"),
        ({}, lambda a: a.auc("CRP", average="grouped"), "subgroups"),
        ({}, lambda a: a.auc("CRP", average="folds"), "no folds"),
        ({}, lambda a: a.auc("CRP", group="a"), "no groups"),
        ({}, lambda a: a.auc("CRP", positive=0), "Give that to roc"),
        ({}, lambda a: a.partial_auc("CRP"), "one range"),
        ({}, lambda a: a.at(1, "CRP", cost=2), "Leave out cost"),
        ({}, lambda a: a.table("sumary"), "summary"),
        ({}, lambda a: a.table("groups"), "needs by"),
        ({}, lambda a: a.plot("time"), "censored"),
        ({}, lambda a: a.plot(bands=True), 'Did you mean "band"'),
        ({"split": 0.3}, lambda a: a.auc("CRP"), "group=: train and test"),
        ({"id": "family"}, lambda a: a.compare("CRP", "IL1", method="delong"), "repeated rows"),
        ({"time": "days", "horizons": [5, 10]}, lambda a: a.auc("CRP"), "5 and 10"),
        (TIMED, lambda a: a.calibration("CRP"), "needs probabilities"),
    ],
)
def test_a_mistake_in_a_question(options, ask, message):
    with pytest.raises(RocError, match=message):
        ask(roc("y", ["CRP", "IL1"], data=FRAME, **options))


def test_too_many_rows_are_refused_before_they_are_read():
    endless = np.broadcast_to(np.int8(0), 20_000_001)
    with pytest.raises(RocError, match="limit is 20,000,000"):
        roc(endless, endless)


def test_the_data_are_neither_altered_nor_held_on_to():
    frame = FRAME.rename(columns={"CRP": " CRP "}).copy()
    before, values = frame.copy(), FRAME["IL1"].to_numpy().copy()
    analysis = roc("y", {"a": "CRP", "b": values}, data=frame, weight="days", lower="a")
    pd.testing.assert_frame_equal(frame, before)
    frame.loc[:, [" CRP ", "days"]], values[:] = 1.0, 0
    curve = analysis.curve("b")
    curve.iloc[:, :3] = 0.0
    fresh = roc("y", {"a": "CRP", "b": "IL1"}, data=FRAME, weight="days", lower="a")
    pd.testing.assert_frame_equal(analysis.table(), fresh.table())
