"""What the papers on tests, readers, classes and screens must say."""

import re

import pytest
from papers import lines, paper, section, written_on
from studies import analysis
from studies.diagnosis import analyse, patients

from clinroc_jupyter import Combination, Readers, roc
from clinroc_jupyter._study.diagnosis.baseline import characteristics
from clinroc_jupyter._study.subject import subject_of
from clinroc_jupyter._view.changes import changed, first_view

FIXED = {"cutoff": {"CA19-9": 37}}


def text(made, title):
    return " ".join(section(made.manuscript, title))


def test_a_score_at_a_fixed_cutoff_is_told_as_a_test_after_the_primary():
    made = paper(analyse(["CA19-9", "ultrasound"], primary="ultrasound", **FIXED))
    table = patients().dropna(subset=["CA19-9", "ultrasound"])
    ill, positive = table["diagnosis"] == "malignant", table["CA19-9"] >= 37
    first, second = (s for s in section(made.manuscript, "Results") if "predictive values" in s)
    assert first.startswith("The sensitivity of ultrasound")
    assert second.startswith("The sensitivity of CA19-9 ≥ 37")
    assert f"({(ill & positive).sum()}/{ill.sum()};" in second
    assert f"{100 * ill[positive].mean():.1f}%" in second
    (crosstab,) = (table for table in made.main.tables if table.kind == "crosstab")
    counts = f"  Positive | {(ill & positive).sum()} | {(~ill & positive).sum()} |"
    assert any(line.startswith(counts) for line in lines(crosstab))
    assert "AUC" not in text(made, "Abstract") + text(made, "Methods") + text(made, "Results")


@pytest.mark.parametrize(
    ("scores", "options", "design"),
    [
        (["ultrasound", "CA19-9"], FIXED, "tests"),
        (["ultrasound", "CA19-9"], {}, "markers"),
        (["imaging grade", "CA19-9"], {"cutoff": {"CA19-9": 37, "imaging grade": "high"}}, "tests"),
        (
            ["CA19-9", Combination(["CA19-9", "CEA"], "parallel")],
            {"cutoff": {"CA19-9": 37, "CEA": 5}},
            "markers",
        ),
    ],
)
def test_table_1_and_the_design_agree_on_what_a_test_is(scores, options, design):
    study = analyse(scores, **options)._study
    assert subject_of(study).design == design
    described = [variable.name for variable in characteristics(study)]
    assert ("CA19-9" in described) == (design == "markers")


def test_a_paper_on_tests_compares_subgroups_without_an_auc():
    results = text(paper(analyse(["ultrasound", "CA19-9"], by="sex", **FIXED)), "Results")
    assert "Across the subgroups, the sensitivity of ultrasound" in results
    assert "AUC" not in results


def test_reviewers_of_a_paper_on_tests_are_answered_without_an_auc():
    notes = paper(analysis("diagnosis two tests")).author_notes()
    answers = " ".join(section(notes, "Questions that reviewers ask"))
    assert "The sensitivity of ultrasound" in answers
    assert "AUC" not in answers


def test_readers_read_with_ai_and_their_differences_are_printed_once():
    table = patients().dropna(subset=["CA19-9", "CEA", "age"])
    table = table.assign(one=table["age"], two=-table["age"] % 7, both=table["CEA"] + table["age"])
    modalities = {"Unaided": Readers(["one", "two"]), "With AI": Readers(["CA19-9", "both"])}
    options = {"positive": "malignant", "unit": "lesion", "resamples": 40, "paired": True}
    made = paper(roc("diagnosis", modalities, data=table, **options))
    assert re.search(r"\) unaided and [^(]+\([^)]+\) with AI", text(made, "Abstract"))
    assert "rated each lesion" in text(made, "Methods")
    assert {"comparisons", "tests"}.isdisjoint(table.kind for table in made.rest.tables)


def test_the_interval_of_a_macro_average_is_said_to_be_a_bootstrap():
    methods = section(paper(analysis("classes")).manuscript, "Methods")
    (sentence,) = (sentence for sentence in methods if "confidence interval" in sentence)
    assert "by the percentile bootstrap for an average over classes" in sentence
    assert re.search("DeLong.* for a single class", sentence)


@pytest.mark.parametrize("ranks", [(0, 1, 2), (4, 30, 500)])
def test_text_table_and_figure_have_the_ticked_markers(ranks):
    found = analysis("screen")
    study = found._study
    ticked = [study.screening.ranking["name"].iloc[rank] for rank in ranks]
    made = paper(found, changed(study, first_view(study), picked=ticked))
    drawn = [" ".join(t for c in f.charts for t in written_on(c)) for f in made.main.figures]
    for part in (text(made, "Abstract"), text(made, "Results"), *drawn):
        assert set(re.findall(r"GENE\d+", part)) == set(ticked)
    assert set(ticked) <= {row[0].text for row in made.main.tables[0].rows}
    assert ("discriminated best" in text(made, "Results")) == (ranks == (0, 1, 2))
