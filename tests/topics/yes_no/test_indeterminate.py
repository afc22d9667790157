"""A third result of a test, against counts by hand and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from cell_calls import call
from papers import paper, section, written_on
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint
from studies.diagnosis import analyse
from studies.subgroups import UNCLEAR, with_third_results

from clinroc_jupyter import Combination, Data, Model, RocError, roc

FRAME = with_third_results().dropna(subset=["CA19-9", "age"])
ILL = FRAME["diagnosis"] == "malignant"
POSITIVE, NEGATIVE, EQUIVOCAL = (
    FRAME["ultrasound"] == r for r in ("positive", "negative", "equivocal")
)


def cells(positive, negative):
    return [(called & truth).sum() for called in (positive, negative) for truth in (ILL, ~ILL)]


def check(table, positive, negative, unclear):
    expected = {
        "excluded": cells(positive, negative),
        "negative": cells(positive, negative | unclear),
        "positive": cells(positive | unclear, negative),
        "wrong": cells(positive | (unclear & ~ILL), negative | (unclear & ILL)),
    }
    assert table["handling"].tolist() == list(expected)
    for row in table.itertuples():
        assert [row.tp, row.fp, row.fn, row.tn] == expected[row.handling]
        limits = proportion_confint(row.tn, row.tn + row.fp, method="wilson")
        assert (row.specificity_low, row.specificity_high) == pytest.approx(limits)
        limits = proportion_confint(unclear.sum(), len(unclear), method="wilson")
        assert (row.rate_low, row.rate_high) == pytest.approx(limits)


def test_each_handling_and_the_other_test_keeps_those_patients():
    before = FRAME.copy()
    found = analyse(["ultrasound", "cytology"], FRAME, indeterminate=UNCLEAR)
    check(found.table("indeterminate"), POSITIVE, NEGATIVE, EQUIVOCAL)
    assert found.table("summary")["n"].tolist() == [(~EQUIVOCAL).sum(), len(FRAME)]
    crosstab = found.table("crosstab").query("name == 'ultrasound'")
    assert crosstab["cases"].tolist() == [(ILL & r).sum() for r in (POSITIVE, NEGATIVE, EQUIVOCAL)]
    pd.testing.assert_frame_equal(FRAME, before)

    both = FRAME[ILL & ~EQUIVOCAL]
    pairs = pd.crosstab(both["ultrasound"], both["cytology"]).to_numpy()
    test = mcnemar(pairs, exact=pairs[0, 1] + pairs[1, 0] < 25, correction=False)
    assert found.compare("ultrasound", "cytology", measure="sensitivity").p_value == (
        pytest.approx(test.pvalue)
    )


@pytest.mark.parametrize("score", ["assay", "log(assay)", "twice"])
def test_a_measurement_that_failed(score):
    data = Data(FRAME, define={"twice": "2 * assay"} if score == "twice" else None)
    cutoff = {"assay": 37, "log(assay)": np.log(37), "twice": 74}[score]
    found = analyse(score, data, indeterminate={"assay": "failed"}, cutoff=cutoff)
    failed, high = FRAME["assay"] == "failed", FRAME["CA19-9"] >= 37
    check(found.table("indeterminate"), high & ~failed, ~high & ~failed, failed)


@pytest.mark.parametrize("rule", ["parallel", "serial"])
def test_a_combination_is_indeterminate_only_if_the_other_part_does_not_settle_it(rule):
    scores = {"both": Combination(["ultrasound", "CA19-9"], rule)}
    found = analyse(scores, FRAME, indeterminate=UNCLEAR, cutoff={"CA19-9": 37})
    high = FRAME["CA19-9"] >= 37
    positive = POSITIVE | high if rule == "parallel" else POSITIVE & high
    negative = NEGATIVE & ~high if rule == "parallel" else NEGATIVE | ~high
    check(found.table("indeterminate"), positive, negative, ~positive & ~negative)


def test_a_model_takes_a_worded_result_as_a_category_and_asks_about_a_measurement():
    model = Model(["age", "ultrasound"])
    beside = analyse([model, "ultrasound"], FRAME, indeterminate=UNCLEAR)
    pd.testing.assert_frame_equal(
        beside.table("coefficients"), analyse(model, FRAME).table("coefficients")
    )
    scores, options = [Model(["age", "assay"]), "assay"], {"indeterminate": {"assay": "failed"}}
    with pytest.raises(RocError) as asked:
        analyse(scores, FRAME, **options)
    assert asked.value.answers == ("missing: keep",)
    assert analyse(scores, FRAME, missing="keep", **options).table("summary")["n"][0] == len(FRAME)


def test_a_condition_on_the_test_keeps_them_and_recode_counts_them_as_negative():
    kept = analyse(
        "ultrasound", Data(FRAME, where="ultrasound != negative or age > 0"), indeterminate=UNCLEAR
    )
    check(kept.table("indeterminate"), POSITIVE, NEGATIVE, EQUIVOCAL)
    recoded = Data(FRAME, recode={"ultrasound": {"equivocal": "negative"}})
    point = analyse("ultrasound", recoded, indeterminate=UNCLEAR).at()
    assert [point.tp, point.fp, point.fn, point.tn] == cells(POSITIVE, ~POSITIVE)


def test_the_abstract_and_the_flow_tell_of_them():
    made = paper(analyse("ultrasound", FRAME, indeterminate=UNCLEAR))
    (sentence,) = (s for s in section(made.manuscript, "Abstract") if "sensitivity" in s)
    assert f"({EQUIVOCAL.sum()}/{len(FRAME)})" in sentence
    assert f"sensitivity of {100 * POSITIVE[ILL].mean():.1f}%" in sentence
    drawn = list(written_on(made.main.figures[0].charts[0]))
    assert "ultrasound indeterminate" in drawn
    assert f"malignant: {(EQUIVOCAL & ILL).sum()}" in drawn


def cell_of(results, *lines):
    df = pd.DataFrame({"y": np.arange(60) % 2, "t": pd.Series(results * 60)[:60]})
    bound = call("\n".join(["%%roc df", "y ~ t", *lines]), df=df)
    return roc(bound.outcome, bound.scores, **bound.keywords)


@pytest.mark.parametrize(
    ("results", "lines", "options"),
    [
        (["negative", "positive", "equivocal"], [], ["indeterminate", "order", "unknown"]),
        (["阴性", "阳性", "可疑"], [], ["indeterminate", "order", "unknown"]),
        (["no", "yes", "failed", "unclear", "yes"], [], ["indeterminate", "unknown"]),
        ([1.5, 2.5, 4, 7, "failed"], [], ["indeterminate", "unknown"]),
        (["low", "high", "invalid"], ["order: t = low < high"], ["indeterminate", "unknown"]),
        (
            [0, 1, 2],
            ["labels: t = 0: negative, 1: positive, 2: indeterminate"],
            ["indeterminate", "order", "unknown"],
        ),
    ],
)
def test_a_third_label_is_asked_about_and_every_answer_runs(results, lines, options):
    with pytest.raises(RocError) as asked:
        cell_of(results, *lines)
    assert [answer.partition(":")[0] for answer in asked.value.answers] == options
    for answer in asked.value.answers:
        assert cell_of(results, *lines, answer).auc().value >= 0


@pytest.mark.parametrize(
    "results", [["-", "+", "++"], ["low", "intermediate", "high"], ["阴性", "阳性", "强阳性"]]
)
def test_true_grades_are_asked_only_for_their_order(results):
    with pytest.raises(RocError) as asked:
        cell_of(results)
    assert [answer.partition(":")[0] for answer in asked.value.answers] == ["order"]


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"ultrasound": "equivocl"}, "no_such_label"),
        ({**UNCLEAR, "assay": "failed"}, "indeterminate_not_a_test"),
        ("equivocal", "indeterminate_form"),
    ],
)
def test_what_would_be_ignored_is_refused(given, code):
    with pytest.raises(RocError) as refused:
        analyse("ultrasound", FRAME, indeterminate=given)
    assert refused.value.code == code
