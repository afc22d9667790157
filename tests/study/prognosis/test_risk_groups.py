"""Risk groups: who is in which, what their P value is worth, and how they are drawn."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies.prognosis import TIME, cohort, followed

from clinroc_jupyter import Combination, RocError, roc
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import changed, first_view

FRAME = cohort()


def charts(result, **changes):
    study = result._study
    return contents.charts(study, changed(study, first_view(study), kind="survival", **changes))


def censored(rows):
    return stats.CensoredData.right_censored(rows[TIME], rows["status"] != "died")


def test_the_table_agrees_with_scipy():
    table = followed("risk score", cutoff=5.5, horizons=1000).table("survival")
    low, high = (censored(own) for _, own in FRAME.groupby(FRAME["risk score"] >= 5.5))
    assert table["zone"].tolist() == ["< 5.5", "≥ 5.5"]
    expected = [stats.ecdf(own).sf.evaluate(1000) for own in (low, high)]
    np.testing.assert_allclose(table["survival"], expected)
    assert table["logrank_p"][0] == pytest.approx(stats.logrank(low, high).pvalue)


def test_a_low_score_lists_the_highest_values_first():
    name = "albumin (g/L)"
    table = followed(name, lower=True, zones=[30, 35], horizons=1000).table("survival")
    assert table["zone"].tolist() == ["> 35 g/L", ">30 to 35 g/L", "≤ 30 g/L"]
    assert table["n"].tolist()[::2] == [(FRAME[name] > 35).sum(), (FRAME[name] <= 30).sum()]


def test_only_the_cohort_that_chose_a_cutoff_is_corrected():
    result = followed("risk score", by="cohort", train="development", horizons=1000)
    table = result.table("survival")
    assert table["p_validity"].tolist() == ["corrected"] * 2 + ["valid"] * 2
    assert table["zone"][:2].tolist() == table["zone"][2:].tolist()
    ratio = table["logrank_p"] / table["logrank_p_uncorrected"]
    assert ratio[0] > 10
    assert ratio[2] == 1


@pytest.mark.parametrize(
    "build",
    [
        lambda: followed("risk score", cutoff=8, exploratory=True),
        lambda: followed(Combination(["risk score", "age"], "serial")),
    ],
)
def test_what_cannot_be_corrected_has_no_p_value(build):
    result = build()
    assert set(result.table("survival")["p_validity"]) == {"invalid"}
    assert "risk_groups_from_data" in {note.code for note in result.notes}
    assert charts(result)[0].legend_title == ""
    assert result.table("survival").filter(regex="logrank_p|statistic").isna().all(axis=None)
    assert "was not tested" in result.results(brief=True)
    assert "log-rank χ²" not in result.results(brief=True)


def test_competing_events_give_incidence_and_never_survival():
    result = followed("risk score", competing="transplant", cutoff=5)
    table, (chart,) = result.table("survival"), charts(result)
    assert table[["survival", "median"]].isna().all(axis=None)
    assert (
        table["incidence"] < followed("risk score", cutoff=5).table("survival")["incidence"]
    ).any()
    assert chart.y.label == "Cumulative incidence"
    assert chart.legend_title.startswith("Gray")


def test_the_curves_and_the_numbers_at_risk_follow_the_cutoff():
    result = followed("risk score")
    for cutoff in (4, 6):
        (chart,) = charts(result, cutoff=cutoff)
        high = FRAME[FRAME["risk score"] >= cutoff]
        name, _, counts = chart.at_risk.rows[1]
        assert name == "High risk"
        assert counts == tuple(str((high[TIME] >= time).sum()) for time, _ in chart.x.ticks)
        line = next(mark for mark in chart.marks if mark.key == "group 1")
        np.testing.assert_allclose(line.y[::2], stats.ecdf(censored(high)).sf.evaluate(line.x[::2]))
    assert (chart.x.label, chart.x.ticks[1]) == ("Time (years)", (730.5, "2"))


def test_a_cutoff_that_nobody_reaches_leaves_one_group():
    result = followed("risk score", cutoff=100)
    assert result.table("survival")["n"].tolist() == [300, 300, 0, 0]
    assert result.table("survival")["logrank_p"].isna().all()
    assert [name for name, *_ in charts(result)[0].at_risk.rows] == ["Low risk"]
    assert "high-risk" not in result.results()


def test_a_group_without_events_has_no_hazard_ratio():
    spared = (FRAME["status"] != "died") & (FRAME.index < 60)
    result = followed("marker", data=FRAME.assign(marker=1 - spared), horizons=1000)
    assert result.table("survival")["hazard_ratio"].isna().tolist() == [False, True]
    assert "the hazard ratio was not estimable in the high-risk group" in result.results()


def test_the_numbers_at_risk_lie_inside_the_figure():
    figure = followed("risk score", zones=[4, 6], language="zh").plot("survival")
    figure.canvas.draw()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) > 15
    label = figure.axes[0].xaxis.label.get_window_extent()
    for place, box in enumerate(boxes):
        assert figure.bbox.contains(box.x0, box.y0)
        assert figure.bbox.contains(box.x1, box.y1)
        assert not any(box.overlaps(other) for other in [label, *boxes[:place]])


def test_a_horizon_beyond_a_cohort_is_named():
    frame = FRAME.assign(late=pd.Series(np.where(FRAME[TIME] < 900, "short", "long")))
    frame.loc[:99, "late"] = "long"
    result = followed({"M": ["p1", "p3"]}, data=frame, by="late", train="long")
    assert "horizon_beyond_followup" in {note.code for note in result.notes}
    assert np.isnan(result.concordance(method="uno", horizon="3 years", group="short").value)
    with pytest.raises(RocError) as caught:
        result.calibration(horizon="3 years", group="short")
    assert caught.value.code == "nobody_at_horizon"
    assert "nan" not in result.results()


@pytest.mark.parametrize("ask", ["survival", "concordance"])
def test_they_need_follow_up(ask):
    with pytest.raises(RocError) as caught:
        roc([0, 0, 1, 1], [1, 2, 3, 4]).table(ask)
    assert caught.value.code == "needs_followup"
