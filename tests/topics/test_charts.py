"""Charts as data."""

import numpy as np
import pytest
from studies import BUILDERS, analysis
from studies.basics import KINDS

from clinroc_jupyter import Model, datasets, roc
from clinroc_jupyter._report.chart import Area, Line, Points, Shades
from clinroc_jupyter._topics.contents import charts, plot_kinds
from clinroc_jupyter._view.changes import changed, first_view


def marks(found, **view):
    study = found._study
    (chart,) = charts(study, changed(study, first_view(study), **view))
    return {mark.key: mark for mark in chart.marks}


@pytest.mark.parametrize("kind", BUILDERS)
@pytest.mark.parametrize("options", [{}, {"band": True, "facets": True, "language": "zh"}])
def test_marks_are_finite_and_keyed(kind, options):
    study = analysis(kind)._study
    for plot in (*plot_kinds(study), "forest", "confusion"):
        for chart in charts(study, changed(study, first_view(study), kind=plot, **options)):
            assert len({mark.key for mark in chart.marks}) == len(chart.marks) > 0
            arrays = [
                v for mark in chart.marks for v in vars(mark).values() if isinstance(v, np.ndarray)
            ]
            assert all(np.isfinite(array).all() for array in arrays)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("plot", ["roc", "pr"])
def test_the_area_under_each_curve_is_that_in_its_legend(kind, plot):
    curves = [
        mark for key, mark in marks(analysis(kind), kind=plot).items() if key.startswith("curve")
    ]
    assert curves
    for curve in curves:
        drawn = f"{np.trapezoid(curve.y, curve.x):.3f}"
        if "apparent" in curve.label:  # the corrected AUC leads
            assert curve.label.endswith(f"apparent {drawn}")
            continue
        _, area, interval = curve.label.rpartition(f": {drawn}")
        assert area
        # At a stated prevalence there is none, so that typing one never resamples.
        assert interval.startswith(" (") == ((plot, kind) != ("pr", "options"))


def test_the_point_is_at_the_cutoff():
    found = analysis("markers")
    point, drawn = found.at(50, "CA19-9"), marks(found, cutoff=50)["cutoff"]
    assert isinstance(drawn, Points)
    assert drawn.draggable
    assert (*drawn.x, *drawn.y) == pytest.approx(
        (1 - point.specificity.value, point.sensitivity.value)
    )
    precise = marks(found, cutoff=50, kind="pr")["cutoff"]
    assert precise.y == pytest.approx([point.ppv.value])
    assert marks(found, cutoff=50, kind="distribution")["cutoff line"].x == pytest.approx(
        [np.log10(50)] * 2
    )


def test_the_band_is_the_interval_of_sensitivity():
    found = analysis("markers")
    band, at = marks(found, band=True)["band CA19-9"], found.sensitivity_at(0.9, "CA19-9")
    assert isinstance(band, Area)
    assert "Pointwise" in band.label
    assert (band.x[10], band.low[10], band.high[10]) == pytest.approx((0.1, at.low, at.high))


def test_a_hidden_curve_is_not_drawn():
    assert "curve CA19-9" not in marks(analysis("markers"), hidden=["CA19-9"])


def test_a_long_curve_is_thinned_without_visible_change():
    y = np.arange(200_000) % 2
    found = roc(y, np.random.default_rng(0).normal(y))
    line, exact = marks(found)["curve Score"], found.curve()
    assert isinstance(line, Line)
    assert len(line.x) < 2500
    along = np.interp(exact.sensitivity + 1 - exact.specificity, line.x + line.y, line.y)
    assert np.abs(along - exact.sensitivity).max() < 0.001


def test_the_confusion_matrix_counts_the_highest_scores():
    scores = np.array([[6, 3, 1], [3, 3, 4], [4, 5, 1], [2, 2, 6], [1, 4, 5], [5, 2, 3]])
    found = roc([0, 0, 1, 1, 2, 2], scores, classes=[0, 1, 2], resamples=20)
    drawn = marks(found, kind="confusion")
    assert isinstance(drawn["cells"], Shades)
    assert "".join(drawn["counts"].texts) == "101011101"
    assert found.table("confusion")["count"].tolist() == [1, 0, 1, 0, 1, 1, 1, 0, 1]


def test_the_mean_of_the_folds_has_their_mean_area():
    found = roc("diagnosis", Model("CEA"), data=datasets.simulated(), positive="malignant", cv=5)
    mean = marks(found, kind="folds")["mean"]
    assert np.trapezoid(mean.y, mean.x) == pytest.approx(found.table("folds")["auc"].mean())


def test_the_curve_over_time_passes_through_the_horizons():
    found = analysis("survival")
    drawn = marks(found, kind="time")["horizons risk score"]
    assert drawn.y == pytest.approx([found.auc("risk score", horizon=h).value for h in drawn.x])
