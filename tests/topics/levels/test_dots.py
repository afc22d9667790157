"""The plot of each marker's values, as data."""

import numpy as np
import pytest
from studies.diagnosis import ALBUMIN, analyse, patients

from clinroc_jupyter import roc
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import changed, first_view, shown

FRAME = patients()
CASES = FRAME[FRAME["diagnosis"] == "malignant"]


def drawn(analysis, live=False, **fields):
    study = analysis._study
    view = changed(study, first_view(study), kind="dots", **fields)
    charts = contents.charts(study, view, live=live)
    marks = [{mark.key: mark for mark in chart.marks} for chart in charts]
    return charts, marks, " ".join(contents.caption(Writer(shown(study, view)), view, charts))


@pytest.fixture(scope="module")
def analysis():
    return analyse(["CA19-9", ALBUMIN, "cytology"], lower=ALBUMIN, cutoff={ALBUMIN: 38})


def test_every_marker_has_its_values_box_and_cutoff(analysis):
    charts, (antigen, albumin), caption = drawn(analysis)
    assert [chart.y.label for chart in charts] == ["CA19-9, log scale", ALBUMIN]
    assert 10 ** antigen["dots 1"].y == pytest.approx(np.sort(CASES["CA19-9"]))
    assert np.unique(albumin["box 1"].y) == pytest.approx(
        np.percentile(CASES[ALBUMIN], [5, 25, 75, 95])
    )
    assert albumin["median 1"].y[0] == pytest.approx(CASES[ALBUMIN].median())
    assert list(albumin["cutoff line"].y) == [38, 38]
    assert "Each dot is an observed value" in caption


def test_the_panel_moves_the_line_and_nothing_else(analysis):
    (before,), _, _ = drawn(analysis, live=True)
    (after,), (marks,), _ = drawn(analysis, live=True, cutoff=100)
    assert marks["cutoff line"].y == pytest.approx([2, 2])
    assert marks["cutoff"].draggable
    assert (before.x, before.y) == (after.x, after.y)


def test_boxes_alone_give_away_no_extreme(analysis):
    charts, marks, caption = drawn(analysis, boxes=True)
    assert not [key for own in marks for key in own if key.startswith("dots")]
    assert FRAME[ALBUMIN].min() < charts[1].y.low < charts[1].y.high < FRAME[ALBUMIN].max()
    assert "observed" not in caption


def test_equal_grades_do_not_hide_each_other():
    _, (marks,), _ = drawn(analyse("imaging grade"))
    dots = marks["dots 1"]
    assert len(set(zip(dots.x, dots.y, strict=True))) == len(CASES)
    assert list(dots.y.round()) == sorted(CASES["imaging grade"].cat.codes)


def test_a_large_class_is_thinned_and_the_caption_says_so():
    values = np.random.default_rng(0).normal(size=3000)
    _, (marks,), caption = drawn(roc(np.arange(3000) % 2, values))
    assert len(marks["dots 1"].y) == 500
    assert marks["median 1"].y[0] == pytest.approx(np.median(values[1::2]))
    assert "shows 500" in caption


def test_a_zero_has_its_own_place_on_a_logarithmic_axis():
    y = np.arange(200) % 2
    values = np.exp(np.random.default_rng(0).normal(2 + 3 * y, 2))
    values[0] = 0
    (chart,), (marks,), caption = drawn(roc(y, values))
    span = chart.y.high - chart.y.low
    assert chart.y.ticks[0] == (marks["dots 0"].y[0], "0")
    assert marks["dots 0"].y[1] - marks["dots 0"].y[0] > 0.1 * span
    assert 10 ** marks["dots 0"].y[1:] == pytest.approx(np.sort(values[y == 0])[1:])
    assert all(np.ptp(marks[f"box {code}"].y[1:4]) > 0.1 * span for code in (0, 1))
    assert "0 is set apart" in caption


def test_a_stage_has_no_box_and_no_plot_beside_the_markers():
    frame = FRAME.assign(stage=1 + FRAME["age"] % 4)
    charts, _, _ = drawn(analyse(["stage", "imaging grade", "CA19-9"], frame))
    assert [chart.y.label for chart in charts] == ["CA19-9, log scale"]
    _, (marks,), caption = drawn(analyse("stage", frame), boxes=True)
    assert not [key for key in marks if key.startswith(("box", "dots"))]
    widths = np.array([np.ptp(mark.x) for key, mark in marks.items() if key.startswith("bar 1")])
    shares = (CASES["age"] % 4).value_counts(normalize=True).sort_index()
    assert widths / widths.sum() == pytest.approx(shares.to_numpy())
    assert "quartiles" not in caption
