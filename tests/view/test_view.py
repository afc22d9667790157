"""The panel's state, without the panel."""

import numpy as np
import pandas as pd
import pytest
from studies import BUILDERS, analysis

from clinroc_jupyter import RocError, roc
from clinroc_jupyter._report.notes import notes
from clinroc_jupyter._stats import bootstrap
from clinroc_jupyter._topics.contents import charts, numbers, plot_kinds, prepare
from clinroc_jupyter._view import legend, readout
from clinroc_jupyter._view.changes import cell_options, changed, first_view, shown


def after(study, *steps):
    view = first_view(study)
    for step in steps:
        view = changed(study, view, **step)
    return view


def test_each_curve_keeps_its_own_cutoff():
    study = analysis("markers")._study
    view = after(study, {"cutoff": 37}, {"name": "imaging grade", "cutoff": "high"})
    assert (view.cutoff, view.exploratory) == ("high", True)
    assert changed(study, view, name="CA19-9").cutoff == 37
    assert changed(study, view, name="albumin (g/L)").cutoff == "youden"
    assert cell_options(study, view)["cutoff"] == {"CA19-9": 37, "imaging grade": "high"}


def test_a_rule_reaches_every_curve_that_follows_one():
    study = analysis("markers")._study
    view = after(study, {"cutoff": 37}, {"name": "imaging grade"}, {"cutoff": "topleft"})
    rules = numbers(shown(study, view), "cutoffs")["rule"]
    assert rules.tolist() == ["fixed", "topleft", "topleft"]
    back = changed(study, view, name="CA19-9", cutoff="topleft")
    assert not back.exploratory
    assert cell_options(study, back)["cutoff"] == "topleft"


def test_a_cutoff_fixed_in_advance_is_exploratory_only_while_it_is_moved():
    study = roc([0, 0, 1, 1], [1, 2, 3, 4], cutoff=2.5)._study
    assert not after(study, {"band": True}).exploratory
    assert after(study, {"cutoff": 3}).exploratory
    assert not after(study, {"cutoff": 3}, {"cutoff": 2.5}).exploratory


def test_a_bad_cutoff_is_refused():
    with pytest.raises(RocError, match="low, intermediate and high"):
        after(analysis("markers")._study, {"name": "imaging grade", "cutoff": "huge"})


@pytest.mark.parametrize("name", ["CA19-9", "albumin (g/L)", "imaging grade"])
def test_the_slider_visits_every_cutoff_in_rising_order(name):
    study = analysis("markers")._study
    view = after(study, {"name": name})
    last, visited = readout.readout(study, view).last, []
    for position in range(last + 1):
        moved = changed(study, view, cutoff=readout.cutoff_at(study, view, position))
        found = readout.readout(shown(study, moved), moved)
        assert found.position == position
        visited.append(found.point.cutoff)
    assert visited == sorted(analysis("markers").curve(name)["cutoff"])


def test_a_dragged_point_snaps_to_the_nearest_cutoff():
    study = roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8])._study
    assert readout.cutoff_near(study, first_view(study), 0.3, 0.95) == 4
    assert readout.cutoff_near(study, after(study, {"kind": "distribution"}), 6.8, 0) == 7


def test_class_toggles():
    study = analysis("classes")._study

    def drawn(*steps):
        return [
            (e.key.positive, e.key.average) for e in legend.entries(study, after(study, *steps))
        ]

    macro = [(None, "macro")] * 2
    assert drawn({"average": None}) == [(0, None), (1, None), (2, None)]
    assert drawn({"average": "macro", "per_class": False}) == macro
    assert drawn({"average": "macro", "per_class": False}, {"positive": "viral"}) == [
        (2, None),
        *macro,
    ]


def test_five_classes_start_with_the_averages_alone():
    y = np.arange(50) % 5
    study = roc(y, np.random.default_rng(0).random((50, 5)), classes=range(5), resamples=20)._study
    assert [e.key.average for e in legend.entries(study, first_view(study))] == ["macro", "micro"]
    assert [chart.title for chart in charts(study, after(study, {"facets": True}))] == list("01234")


def test_the_training_cutoff_is_frozen_for_validation():
    found = analysis("cohorts")
    training, validation = (found.at(name="CA19-9", group=g) for g in ("development", "validation"))
    rows = found._study.sample
    own = rows.groups.codes == rows.train
    alone = roc(rows.outcome.codes[own], rows.scores["CA19-9"].values[own]).at()
    assert training.cutoff == validation.cutoff == alone.cutoff
    assert (
        validation.tp + validation.fp == (rows.scores["CA19-9"].values[~own] >= alone.cutoff).sum()
    )


@pytest.mark.parametrize("kind", [kind for kind in BUILDERS if kind != "screen"])
def test_no_control_resamples_once_prepared(kind, monkeypatch):
    study = BUILDERS[kind]()._study
    prepare(study)
    monkeypatch.setattr(bootstrap, "_resample", lambda *_: pytest.fail("a control resampled"))
    groups = study.sample.groups.labels if study.sample.groups else [None]
    for name in study.names:
        for step in ({"band": True}, {"smooth": True, "cutoff": "f1"}, {"facets": True}):
            view = after(study, {"name": name, "group": groups[-1], "prevalence": 0.1}, step)
            assert all(charts(study, changed(study, view, kind=own)) for own in plot_kinds(study))
            restated = shown(study, view)
            assert isinstance(numbers(restated, "summary"), pd.DataFrame)
            assert all(note.message for note in notes(restated))
