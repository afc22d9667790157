"""A paper's content follows from its design and its primary score."""

import re

import numpy as np
import pytest
from cell_calls import call
from papers import paper, prose, section, written_on
from studies import BUILDERS, analysis
from studies.diagnosis import analyse, patients
from studies.prognosis import followed

from clinroc_jupyter import Model, RocError
from clinroc_jupyter._paper.outline import PLANS, Outline, kinds
from clinroc_jupyter._study.subject import subject_of
from clinroc_jupyter._topics import contents
from clinroc_jupyter._topics.order import TOPICS
from clinroc_jupyter._view.changes import changed, first_view

COHORTS = {"by": "cohort", "train": "development"}
BESIDE = {"CA19-9": "CA19-9", "CEA": "CEA", "Joint": Model(["log(CA19-9)", "CEA"])}


@pytest.mark.parametrize("design", PLANS)
def test_a_plan_lists_only_what_exists(design):
    plan = PLANS[design]
    items = (*plan.main, *plan.supplement)
    assert {*kinds(items, "paragraph"), *plan.abstract} <= set(TOPICS)
    assert set(kinds(items, "table")) <= set(contents.TABLE_KINDS)
    assert set(kinds(items, "plot")) <= set(contents.PLOT_KINDS)


@pytest.mark.parametrize("kind", BUILDERS)
def test_the_tabs_have_all_that_a_study_offers_once(kind):
    study = analysis(kind)._study
    outline = Outline.of(study)
    assert sorted(outline.tabs("table")) == sorted(contents.table_kinds(study))
    assert sorted(outline.tabs("plot")) == sorted(contents.plot_kinds(study))
    assert (outline.tabs("table")[0], outline.tabs("plot")[0]) == ("summary", "roc")


@pytest.mark.parametrize(
    ("scores", "options", "design", "primary"),
    [
        (["age", "CA19-9"], {}, "markers", "age"),
        (["age", "CA19-9"], {"primary": "ca19-9"}, "markers", "CA19-9"),
        (["age", "CA19-9"], {"primary": "best"}, "markers", "CA19-9"),
        (["ultrasound", "CA19-9"], {}, "markers", "ultrasound"),
        (["ultrasound", "CA19-9"], {"cutoff": {"CA19-9": 37}}, "tests", "ultrasound"),
        (BESIDE, {}, "markers", "Joint"),
        (BESIDE, COHORTS, "model", "Joint"),
        ({"CA19-9": "CA19-9", "Weak": Model(["age", "sex"])}, {}, "model", "Weak"),
        (["CEA", "predicted risk"], {"probability": "predicted risk"}, "model", "predicted risk"),
    ],
)
def test_the_design_and_the_primary_score_follow_from_the_request(scores, options, design, primary):
    outline = Outline.of(analyse(scores, **options)._study)
    assert (outline.design, outline.primary) == (design, primary)
    assert outline.comparators == tuple(name for name in scores if name != primary)
    assert outline.cohort == ("validation" if "train" in options else None)


def test_the_best_is_chosen_in_development_and_methods_says_so():
    frame = patients()
    early, truth = frame["cohort"] == "development", frame["diagnosis"] == "malignant"
    noise = np.random.default_rng(0).normal(size=len(frame))
    frame = frame.assign(late=noise + 9 * (truth & ~early), early=noise + (truth & early))
    found = analyse(["late", "early"], frame, primary="best", **COHORTS)
    assert subject_of(found._study).primary == "early"
    assert "early was chosen as the primary one" in found.methods(brief=True)
    assert "was chosen as the primary" not in analyse(["late", "early"], frame).methods()


def test_an_overfitted_model_is_not_the_best():
    frame = patients()
    noise = [f"n{n}" for n in range(40)]
    frame[noise] = np.random.default_rng(1).normal(size=(len(frame), len(noise)))
    frame["fair"] = frame["n0"][::-1].to_numpy() + 0.8 * (frame["diagnosis"] == "malignant")
    found = analyse({"Noise": Model(noise), "fair": "fair"}, frame, primary="best", cv="optimism")
    summary = found.table()
    assert summary["auc_apparent"][0] > summary["auc"][1]
    assert subject_of(found._study).primary == "fair"


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"primary": "PSA level"}, "unknown_name"),
        ({"primary": ["CEA", "Joint"]}, "one_primary"),
        ({"primary": "best", "cv": "none"}, "best_needs_validation"),
        ({"condition": 1}, "not_a_noun"),
        ({"unit": " "}, "not_a_noun"),
    ],
)
def test_a_mistake_is_explained(options, code):
    with pytest.raises(RocError) as caught:
        analyse(BESIDE, **options)
    assert caught.value.code == code


def test_a_combination_of_markers_has_no_nomogram_or_calculator_unless_asked():
    found = analyse(BESIDE)
    usual, asked = paper(found), paper(found, main=["summary", "nomogram"])
    assert "nomogram" not in " ".join(prose([*usual.manuscript, *usual.supplement]))
    assert "plot.nomogram" not in usual.main.places | usual.rest.places
    calculator = TOPICS["nomogram"].attachments(found._study)
    assert (usual.attachments(), asked.attachments()) == ({}, calculator)


@pytest.mark.parametrize("kind", ["cohorts", "prognosis cox"])
def test_a_model_s_performance_in_every_cohort_is_one_lettered_figure(kind):
    made = paper(analysis(kind))
    [figure] = [f for f in made.main.figures if f.kind == "roc-calibration-decision"]
    assert [(chart.title, chart.y.label) for chart in figure.charts] == [
        (cohort, axis)
        for cohort in ("development", "validation")
        for axis in ("Sensitivity", "Observed proportion", "Net benefit")
    ]
    assert made.main.places["plot.calibration"].endswith("B and E")
    assert "A–C, the development cohort; D–F, the validation cohort" in figure.caption
    assert re.search("validation cohort.*slope", "\n".join(section(made.manuscript, "Abstract")))


def test_a_prognosis_is_about_the_primary_score_and_leaves_cut_offs_to_the_supplement():
    scores = {"Stage": "risk score", "Weak": Model(["age", "sex"], "cox")}
    scores["Strong"] = Model(["age", "sex", "risk score"], "cox")
    made = paper(followed(scores, zones={"Weak": [0.45], "Strong": [0.3]}))
    captions = {figure.kind: figure.caption for figure in made.main.figures}
    for kind in ("survival", "nomogram"):
        assert "Weak" in captions[kind]
        assert "Strong" not in captions[kind]
    assert "sensitivity" not in " ".join(section(made.manuscript, "Abstract"))
    assert "table.summary" in made.rest.places.keys() - made.main.places.keys()


def test_a_paper_on_tests_has_no_auc_in_its_abstract():
    made = paper(analyse(["ultrasound", "CA19-9"], cutoff={"CA19-9": 37}))
    abstract = " ".join(section(made.manuscript, "Abstract"))
    assert "AUC" not in abstract
    assert all(word in abstract for word in ("ultrasound", "CA19-9", "sensitivity"))


def test_a_smoothed_curve_s_legend_has_the_auc_of_the_text():
    found = analyse("CA19-9")
    made = paper(found, changed(found._study, first_view(found._study), smooth=True))
    [figure] = [figure for figure in made.main.figures if figure.kind == "roc"]
    assert f"{found.auc().value:.3f} (" in " ".join(written_on(figure.charts[0]))
    assert "binormal" in figure.caption


def test_the_supplement_has_the_columns_that_the_main_table_lacks():
    made = paper(analyse(["CA19-9", "CEA"]))
    main, rest = (
        {cell.text for table in part.tables if table.kind == "summary" for cell in table.header}
        for part in (made.main, made.rest)
    )
    assert "AUC" in main - rest
    assert "LR+" in rest - main


def test_the_cell_has_the_three_options_and_reads_them_back():
    frame = patients()
    framing = {"primary": "CEA", "condition": "pancreatic cancer", "unit": "lesion"}
    found = analyse(["CA19-9", "CEA"], frame, **framing)
    cell = found._cell()
    assert {f"{option}: {value}" for option, value in framing.items()} <= set(cell.splitlines())
    assert framing.items() <= call(cell, **{cell.split()[1]: frame}).keywords.items()


def test_of_several_validation_cohorts_the_abstract_speaks_of_the_largest():
    frame = patients(300)
    frame["site"] = np.repeat(["A", "B", "C"], [120, 130, 50])
    made = paper(analyse(BESIDE, frame, by="site", train="A"))
    assert made.outline.cohort == "B"
    tests = [
        line for line in section(made.manuscript, "Abstract") if re.search("slope|P [=<]", line)
    ]
    assert len(tests) > 1
    assert all("“B”" in line for line in tests)
