"""Sentences that say what ran, and that a reader can check against the tables."""

import re

import numpy as np
import pandas as pd
import pytest
from studies import analysis

from clinroc_jupyter import Data, Model, Panel, datasets, roc
from clinroc_jupyter._report import formats
from clinroc_jupyter._stats.results import Estimate
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import changed, first_view, shown

DF = datasets.simulated(n=200)


def run(scores, data=DF, **options):
    return roc("diagnosis", scores, data=data, positive="malignant", resamples=40, **options)


def printed(found, kind):
    table = contents.table(found._study, kind)
    return " ".join([*(str(cell) for row in table.rows for cell in row), *table.footnotes])


def chart(found, **view):
    study = found._study
    return contents.charts(study, changed(study, first_view(study), **view))[0]


def test_each_measure_in_results_is_the_one_counted_from_the_sheet():
    ill, called = (DF["diagnosis"] == "malignant").to_numpy(), DF["CA19-9"].to_numpy() >= 37
    text = run("CA19-9", cutoff=37).results()
    assert f"PPV was {ill[called].mean():.1%} (" in text
    assert f"NPV {(~ill)[~called].mean():.1%} (" in text


def test_only_a_column_that_is_listed_is_called_a_probability():
    guessed, listed = (run("predicted risk", probability=own) for own in ((), "predicted risk"))
    assert not re.search("alibration|net benefit", guessed.results() + guessed.methods())
    assert "only because the values lie between 0 and 1" in printed(guessed, "calibration")
    found = listed.calibration()
    assert f"calibration slope was {found.slope.value:.3f}" in listed.results()
    assert f"Brier score {found.brier.value:.3f}" in listed.results()


def test_a_difference_on_fewer_rows_comes_with_their_number_and_their_aucs():
    gaps = DF.assign(CEA=DF["CEA"].mask(np.arange(200) % 4 == 0))
    first, second = run(["CA19-9", "CEA"], gaps).table()["auc"]
    text = run(["CA19-9", "CEA"], gaps, missing="keep").results()
    assert f"Among the 150 patients with both results (AUC {first:.3f} vs {second:.3f})" in text
    assert f"(difference {first - second:.3f}," in text


def test_the_primary_score_is_called_higher_or_lower_as_it_is():
    lower, higher = run(["CEA", "CA19-9"]), run(["CEA", "CA19-9"], primary="CA19-9")
    assert "The AUC of CEA was lower than that of CA19-9 (difference 0." in lower.results()
    assert "The AUC of CA19-9 was higher than that of CEA (difference 0." in higher.results()


def test_moving_one_cutoff_leaves_the_other_prespecified():
    panel = Panel(run(["CA19-9", "CEA"], cutoff={"CA19-9": 37}))
    panel.update(name="CEA", cutoff=3.5)
    text = contents.methods(shown(panel.analysis._study, panel.view))
    panel.close()
    assert "≥ 37 for CA19-9 was fixed in advance" in text
    assert "≥ 3.5 for CEA was chosen after inspecting the data" in text


def test_a_cutoff_moved_in_view_of_the_validation_cohort_is_not_called_frozen():
    study = run("CA19-9", by="cohort", train="development")._study
    moved = shown(study, changed(study, first_view(study), cutoff=50))
    assert "carried over unchanged" in contents.methods(study)
    assert "carried over unchanged" not in contents.methods(moved)
    answers = " ".join(own.text for own in contents.answers(contents.Writer(moved)))
    assert "not independently validated" in answers


def test_each_cohort_has_its_own_follow_up_and_methods_names_the_censored():
    frame = pd.DataFrame({"time": [*range(1, 21), *range(101, 121)], "x": [*range(20)] * 2})
    frame["status"] = (["died", "alive", "moved", "alive"] * 5) * 2
    frame["cohort"] = ["early"] * 20 + ["late"] * 20
    options = {"time": "time", "horizons": 10, "by": "cohort", "train": "early"}
    found = roc(
        "status",
        "x",
        data=frame,
        positive="died",
        negative=["alive", "moved"],
        resamples=40,
        **options,
    )
    medians = re.search(r"of time, was ([\d.]+) in .+? and ([\d.]+) in", found.results())
    early, late = map(float, medians.groups())
    assert late == early + 100
    assert "“alive” or “moved” were censored" in found.methods()


def test_pooled_controls_are_named_in_results():
    found = roc(
        [0, 0, 0, 99, 1, 1, 1], [1, 2, 3, 9, 4, 5, 6], positive=1, negative=[0, 99], resamples=40
    )
    assert "4 (57.1%) controls (“0” or “99”)" in found.results()


def test_bca_does_not_claim_that_p_matches_the_interval():
    text = run(["CA19-9", "CEA"], ci="bca").methods()
    assert "those of the percentile bootstrap" in text
    assert "corresponds to its interval" not in text


def test_no_one_is_said_to_have_specified_a_direction_that_was_left_out():
    assert "指定" not in run("CEA").methods(language="zh")


def test_counts_agree_with_their_nouns():
    assert "1 (25.0%) case and" in roc([0, 0, 0, 1], [1, 2, 4, 3]).results()
    repeated = run("CEA", id=np.arange(200) // 20).results(language="zh")
    assert re.search(r"10 例患者的 200 次观测，其中恶性病变组 \d+ 次", repeated)


def test_a_test_that_cannot_be_done_prints_no_statistic():
    x = np.arange(12.0)
    found = roc(x > 5, {"a": x, "b": 2 * x, "c": 3 * x}, resamples=40)
    assert not re.search(r"nan|χ²\(0\)", printed(found, "comparisons") + found.results())


@pytest.mark.parametrize(
    ("numbers", "style", "texts"),
    [
        ((0.031, -0.0004, 0.0624), "decimal", ("0.0310", "-0.0004", "0.0624")),
        ((0.031, 0.0, 0.0624), "decimal", ("0.031", "0.000", "0.062")),
        ((0.6, 0.4998, 0.7), "decimal", ("0.6000", "0.4998", "0.7000")),
        ((1.0004, 1.0002, 1.0006), "multiple", ("1.0004", "1.0002", "1.0006")),
        ((1.0101, 1.0062, 1.0139), "multiple", ("1.010", "1.006", "1.014")),
        ((0.00021,), "significant", ("0.00021", "—", "—")),
    ],
)
def test_a_limit_never_rounds_to_no_effect(numbers, style, texts):
    assert formats.with_limits(Estimate(*numbers), style) == texts


def test_a_decision_curve_below_the_axis_is_cut_off_and_not_drawn_along_it():
    y = np.tile([1, 0, 0, 0], 50)
    risk = np.where(y, 0.3, 0.9) + np.linspace(0, 0.05, 200)
    drawn = chart(roc(y, {"risk": risk}, probability="risk", resamples=40), kind="decision")
    lines = [mark for mark in drawn.marks if mark.key.startswith(("curve", "stretch"))]
    assert len(lines) == 2
    for line in lines:
        assert not ((line.y[1:] == drawn.y.low) & (line.y[:-1] == drawn.y.low)).any()


def test_precision_and_net_benefit_say_at_which_prevalence_they_hold():
    found = run("predicted risk", probability="predicted risk", prevalence=0.05)
    assert "Net benefit holds at a prevalence of 5%" in printed(found, "decision")
    assert "only at this sample's prevalence" in printed(found, "counts")
    chance = next(mark for mark in chart(found, kind="pr").marks if mark.key.startswith("chance"))
    assert chance.y.tolist() == pytest.approx([0.05, 0.05])


def test_names_labels_units_and_definitions_are_printed():
    frame = DF.assign(code=np.where(DF["diagnosis"] == "malignant", 2, 1))
    data = Data(
        frame,
        where="age >= 50",
        define={"ratio": "CA19-9 / CEA"},
        names={"code": "pancreatic cancer", "CEA": "carcinoembryonic antigen (ng/mL)"},
        labels={"code": {1: "absent", 2: "present"}},
    )
    found = roc("code", ["CEA", "ratio"], data=data, positive=2, resamples=40)
    methods, results = found.methods(), found.results()
    assert "included if age ≥ 50" in methods
    assert "ratio = CA19-9 / carcinoembryonic antigen" in methods
    assert "pancreatic cancer recorded as “present”" in methods
    assert f"age ≥ 50 not met, n = {(DF['age'] < 50).sum()}" in results
    assert re.search(r"\(≥ [\d.]+ ng/mL\), carcinoembryonic antigen had", results)
    assert chart(found, kind="distribution").x.label.startswith("carcinoembryonic antigen (ng/mL)")


def test_the_flow_diagram_counts_from_the_sheet_to_the_fourfold_table():
    found = run(Model(["CA19-9", "CEA"]), Data(DF, where="age >= 50"))
    boxes = [" ".join(m.texts) for m in chart(found, kind="flow").marks if hasattr(m, "texts")]
    counts = [[*map(int, re.findall(r"(?:=\s|: )(\d+)", box))] for box in boxes]
    young, at = int((DF["age"] < 50).sum()), found.at()
    assert counts == [
        [200],
        [young, young],
        [200 - young, at.tp + at.fn, at.fp + at.tn],
        [at.tp + at.fp, at.tp, at.fp],
        [at.fn + at.tn, at.fn, at.tn],
    ]


def test_a_hidden_subgroup_is_in_no_plot():
    found = analysis("groups")
    rows = [text for _, text in chart(found, kind="forest", hidden=["CA19-9, North"]).y.ticks]
    assert [row.partition(":")[0] for row in rows[:2]] == ["East", "South"]
