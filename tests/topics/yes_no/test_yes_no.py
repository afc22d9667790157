"""Paired comparisons and agreement, at each score's cut-off."""

import numpy as np
import pytest
from statsmodels.stats.contingency_tables import mcnemar
from studies.diagnosis import analyse, patients

from clinroc_jupyter import RocError, datasets, roc
from clinroc_jupyter._report.chart import Line, Points
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import first_view

FRAME = patients()
TESTS = ["ultrasound", "cytology"]


def test_a_test_is_a_point_beside_the_curves():
    analysis = analyse(["CA19-9", "cytology"])
    (chart,) = contents.charts(analysis._study, first_view(analysis._study))
    marks, point = {mark.key: mark for mark in chart.marks}, analysis.at(name="cytology")
    assert isinstance(marks["curve CA19-9"], Line)
    assert isinstance(own := marks["curve cytology"], Points)
    assert [*own.x, *own.y] == pytest.approx([1 - point.specificity.value, point.sensitivity.value])
    assert not own.draggable


def test_only_patients_with_both_results_are_compared():
    analysis = analyse(["CEA", "cytology"], missing="keep", cutoff={"CEA": 3})
    cases = FRAME[(FRAME["diagnosis"] == "malignant") & FRAME["CEA"].notna()]
    first, second = cases["CEA"] >= 3, cases["cytology"] == "positive"
    pairs = [[sum(a & b) for b in (second, ~second)] for a in (first, ~first)]
    found = analysis.compare("CEA", "cytology", measure="sensitivity", method="mcnemar-exact")
    assert (found.n, found.p_value) == (len(cases), pytest.approx(mcnemar(pairs).pvalue))
    row = analysis.table("tests").iloc[0]
    assert [row["first"], row["second"]] == pytest.approx([first.mean(), second.mean()])


def test_the_table_is_the_comparisons_and_honours_the_alternative():
    analysis = analyse(TESTS, alternative="greater")
    for row in analysis.table("tests").itertuples():
        found = analysis.compare(*TESTS, measure=row.measure, alternative="greater")
        assert (row.difference, row.p_value) == (found.difference.value, found.p_value)
    assert analysis.table("agreement")["kappa"][1] == analysis.agreement("cytology").value


def test_copies_of_a_patient_add_no_evidence():
    copied = FRAME.loc[FRAME.index.repeat(3)].reset_index(drop=True)
    once = analyse(TESTS).compare(*TESTS, measure="specificity")
    thrice = analyse(TESTS, copied, id="id").compare(*TESTS, measure="specificity")
    assert (thrice.method, thrice.statistic) == ("generalised-score", pytest.approx(once.statistic))


def test_censored_patients_are_weighted_as_in_the_curve():
    liver, names = datasets.simulated("survival", n=150), ["risk score", "clinical score"]
    analysis = roc(
        "status",
        names,
        data=liver,
        positive="died",
        negative=["censored", "transplant"],
        time="follow-up (days)",
        horizons=1500,
    )
    first, second = (analysis.at(name=name).specificity.value for name in names)
    found = analysis.compare(*names, measure="specificity")
    assert found.difference.value == pytest.approx(first - second)


def test_a_predictive_test_on_few_disagreements_is_marked():
    """Nine more true negatives hardly move the NPV, yet the score test finds P < 0.01."""
    ill, row = np.arange(90) < 12, np.arange(90)
    analysis = roc(ill, {"a": (row > 1) & (row < 31), "b": (row > 1) & (row < 22)})
    table = contents.table(analysis._study, "tests")
    assert [row[0].text for row in table.rows if row[-1].text.endswith("†")] == ["NPV"]
    assert any(note.startswith("†") for note in table.footnotes)


def test_identical_tests_do_not_differ():
    results = np.arange(40) % 3 == 0
    analysis = roc(np.arange(40) % 2, {"a": results, "b": results})
    assert analysis.compare("a", "b", measure="sensitivity").p_value == 1
    assert analysis.agreement("a", "b").value == 1
    assert "nan" not in analysis.results()


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"method": "mcnemar"}, "mcnemar_needs_measure"),
        ({"measure": "ppv", "method": "mcnemar"}, "mcnemar_not_applicable"),
        ({"measure": "sensitivity", "method": "delong"}, "not_a_choice"),
    ],
)
def test_mistakes(options, code):
    with pytest.raises(RocError) as raised:
        analyse(TESTS).compare(*TESTS, **options)
    assert raised.value.code == code
