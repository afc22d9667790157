"""Zones at the median, tertiles, quartiles or a nomogram's points, and performance by cohort."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

from clinroc_jupyter import Model, RocError, roc

TIMED = {"time": "time", "horizons": [2, 5]}


def patients(n=200):
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, n))
    event, lost = random.exponential(6 * np.exp(-a - 0.5 * b)), random.uniform(0, 14, n)
    frame = pd.DataFrame({"a": a, "b": b, "status": 1 * (event < lost)})
    cohort = np.where(np.arange(n) < 120, "old", "new")
    return frame.assign(time=np.minimum(event, lost), cohort=cohort)


def analysis(scores, zones, frame=None, **options):
    options = {"by": "cohort", "train": "old", "resamples": 20} | options
    return roc(
        "status", scores, data=patients() if frame is None else frame, zones=zones, **options
    )


def sizes(table, group="new"):
    rows = table[table["group"] == group]
    return (rows["n"] if "n" in rows else rows["cases"] + rows["controls"]).tolist()


@pytest.mark.parametrize(("zones", "count"), [("median", 2), ("三分位", 3), ("Quartiles", 4)])
def test_quantiles_are_those_of_the_training_cohort(zones, count):
    frame, table = patients(), analysis("a", zones).table("zones")
    edges = np.quantile(frame.a[:120], np.arange(1, count) / count)
    np.testing.assert_allclose(table["edge_above"][: count - 1], edges)
    assert sizes(table) == np.bincount(np.digitize(frame.a[120:], edges)).tolist()
    turned = analysis("a", zones, frame.assign(a=-frame.a), lower="a").table("zones")
    assert sizes(turned) == sizes(table)[::-1]


def test_ties_leave_no_zone_empty():
    frame = patients().assign(a=np.tile([0, 0, 0, 0, 0, 0, 1, 1, 2, 3], 20))
    assert sizes(analysis("a", "quartiles", frame).table("zones"), "old") == [72, 24, 12, 12]


def test_counted_rows_are_as_repeated_ones():
    frame = patients(40).assign(count=np.tile([1, 2, 5, 1], 10))
    table = analysis(
        "a", "tertiles", frame, by=None, train=None, weight="count", weight_type="frequency"
    ).table("zones")
    edges = np.quantile(frame.a.repeat(frame["count"]), [1 / 3, 2 / 3])
    np.testing.assert_allclose(table["edge_above"][:2], edges)


def test_a_models_tertiles_are_the_same_patients_at_every_horizon():
    frame, scores = patients(), {"M": Model(["a", "b"], "cox"), "a": "a"}
    result = analysis(scores, "tertiles", cv="none", **TIMED)
    linear = frame[["a", "b"]] @ result.table("coefficients")["coefficient"].to_numpy()
    groups = np.digitize(linear[120:], np.quantile(linear[:120], [1 / 3, 2 / 3]))
    table = result.table("survival").query("name == 'M'")
    assert sizes(table) == np.bincount(groups).repeat(2).tolist()
    assert sizes(table, "old") == [40] * 6
    assert set(result.table("zones")["name"]) == {"M"}
    assert "tertiles of the score in the “old” cohort" in result.methods()


@pytest.mark.parametrize(("estimator", "options"), [("logistic", {}), ("cox", TIMED)])
@pytest.mark.parametrize("zones", ["60, 90 points", [60, "90分"], {"M": ["60 points", 90]}])
def test_points_are_the_nomograms_totals(estimator, options, zones):
    frame, scores = patients(), {"M": Model(["a", "b"], estimator), "a": "a"}
    result = analysis(scores, zones, cv="none", **options)
    parts = frame[["a", "b"]] * result.table("coefficients")["coefficient"].to_numpy()[-2:]
    parts -= parts[:120].min()
    totals = 100 * parts.sum(axis=1) / parts[:120].max().max()
    expected = np.bincount(np.digitize(totals[120:], [60, 90]))
    table = result.table("survival" if options else "zones").query("name == 'M'")
    assert sizes(table) == expected.repeat(2 if options else 1).tolist()
    assert "≥ 90 points" in result.results()


def test_a_marker_in_points_is_divided_at_its_own_values():
    assert analysis("a", "0, 1 points").table("zones").equals(analysis("a", [0, 1]).table("zones"))


@pytest.mark.parametrize(
    ("estimator", "zones", "code"),
    [
        ("logistic", "100, 900 points", "zones_beyond_points"),
        ("logistic", "90, 60 points", "zones_not_ascending"),
        ("logistic", "quintiles", "zone_edge_unknown"),
        ("svm", "60 points", "zones_need_nomogram"),
    ],
)
def test_what_cannot_divide_a_model_is_refused(estimator, zones, code):
    with pytest.raises(RocError) as refusal:
        analysis(Model(["a", "b"], estimator), zones, cv=2)
    assert refusal.value.code == code


def test_the_performance_table_has_each_cohort_and_horizon():
    frame = patients()
    result = analysis({"M": Model(["a", "b"], "cox")}, None, cv="none", **TIMED)
    table, new = result.table("performance"), frame[120:]
    assert table[["group", "horizon"]].to_numpy().tolist() == [
        [cohort, horizon] for cohort in ("old", "new") for horizon in (2, 5)
    ]

    def observed(rows):
        curve = SurvfuncRight(rows.time, rows.status)
        return 1 - curve.surv_prob[curve.surv_times <= 5][-1]

    row, threshold = table.iloc[-1], round(20 * observed(frame[:120])) / 20
    assert row["threshold"] == pytest.approx(threshold)
    assert row["observed"] == pytest.approx(observed(new))
    assert row["expected"] == pytest.approx(result.predict(new, horizon=5).mean())
    assert row["treat_all"] == pytest.approx(1 - (1 - observed(new)) / (1 - threshold))
