"""Reader studies, through the public API."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from reference import cases, check, data
from scipy import stats

from clinroc_jupyter import Combination, Model, Readers, RocError, datasets, roc
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import changed, first_view

FRAME = datasets.simulated("readers", n=90)
CASE = (FRAME["truth"] == "malignant").to_numpy()
ALONE, AIDED = ([f"{reader}_{way}" for reader in "ABCD"] for way in ("alone", "ai"))
BOTH = {"Unaided": Readers(ALONE), "With AI": Readers(AIDED)}


def analysed(scores=BOTH, frame=FRAME, **options):
    return roc("truth", scores, data=frame, **{"positive": "malignant", "resamples": 40} | options)


def pair_auc(case, score):
    score = np.asarray(score)
    return (np.sign(score[case][:, None] - score[~case]).mean() + 1) / 2


def same(expected, rel=1e-9):
    return pytest.approx(expected, rel=rel)


def limits(found):
    return found.value, found.low, found.high


def codes(analysis):
    return {note.code for note in analysis.notes}


def chart(analysis, **view):
    study = analysis._study
    (drawn,) = contents.charts(study, changed(study, first_view(study), **view))
    return {mark.key: mark for mark in drawn.marks}


def by_jackknife(measure, *modalities):
    """The Obuchowski-Rockette error and df of ``measure(ratings, case)``, class by class."""
    values, covariance = measure(CASE, *modalities), 0
    for members in map(np.flatnonzero, (CASE, ~CASE)):
        without = [
            measure(*(np.delete(own, row, 0) for own in (CASE, *modalities))) for row in members
        ]
        covariance += np.cov(np.transpose(without), bias=True) * (len(members) - 1)
    count, between = len(values), np.var(values, ddof=1)
    error = between + count * max(covariance[~np.eye(count, dtype=bool)].mean(), 0)
    return np.mean(values), math.sqrt(error / count), (count - 1) * (error / between) ** 2


@cases("readers")
def test_against_mrmcaov(case):
    frame, options = data(case), case["options"]
    scores = {name: Readers(own) for name, own in options["modalities"].items()}
    found = roc(case["outcome"], scores, data=frame)
    check(case, "auc", found.table("readers")["auc"].to_numpy().reshape(2, -1))
    check(case, "mean_auc", found.table()["auc"])
    agreement = found.table("agreement").set_index("name").loc[options["agreement_modality"]]
    for key in ("icc", "fleiss_kappa"):
        check(case, key, agreement[key])
    if options["covariance"] == "delong":
        for key, field in {"mean_se": "se", "mean_lower": "low", "mean_upper": "high"}.items():
            check(case, key, [getattr(found.auc(name), field) for name in scores])
        test, row = found.compare(*scores), found.table("comparisons").iloc[0]
        for key, got in {
            "difference": (test.difference.value, row["difference"]),
            "lower": (test.difference.low, row["difference_low"]),
            "upper": (test.difference.high, row["difference_high"]),
            "df": (test.df, row["df"]),
            "f": (test.statistic**2, row["statistic"] ** 2),
            "p": (test.p_value, row["p_value"]),
        }.items():
            check(case, key, got)


def test_each_reader_is_a_marker_and_the_mean_curve_has_their_mean_area():
    found, single = analysed(cutoff=3), analysed([*ALONE, *AIDED], cutoff=3).table()
    table = found.table("readers")
    assert table["reader"].tolist() == [*ALONE, *AIDED]
    assert table["position"].tolist() == [1, 2, 3, 4] * 2
    keys = ["auc", "auc_low", "cutoff", "sensitivity_low", "specificity", "ppv_high", "lr_positive"]
    pd.testing.assert_frame_equal(table[keys], single[keys])
    mean, line = np.mean([pair_auc(CASE, FRAME[own]) for own in ALONE]), found.curve("Unaided")
    assert found.auc("Unaided").value == same(mean)
    assert np.trapezoid(line["sensitivity"], 1 - line["specificity"]) == same(mean)
    points = found.table("curve").query("reader == 'B_ai'").reset_index(drop=True)
    expected = analysed("B_ai").curve()
    pd.testing.assert_frame_equal(points[list(expected)], expected)


RATES = {
    "sensitivity": lambda case, rated: (rated[case] >= 3).mean(axis=0),
    "specificity": lambda case, rated: (rated[~case] < 3).mean(axis=0),
}
RATES["youden"] = lambda *own: RATES["sensitivity"](*own) + RATES["specificity"](*own) - 1
RATES["accuracy"] = lambda *own: (
    CASE.mean() * RATES["sensitivity"](*own) + (1 - CASE.mean()) * RATES["specificity"](*own)
)


@pytest.mark.parametrize("measure", RATES)
def test_mean_rates_and_their_differences_against_the_jackknife(measure):
    found, rate = analysed(cutoff=3, ci="delong"), RATES[measure]
    alone, aided = FRAME[ALONE].to_numpy(), FRAME[AIDED].to_numpy()
    mean, se, df = by_jackknife(rate, alone)
    got = getattr(found.at(name="Unaided"), measure)
    assert limits(got) == same((mean, *stats.t.interval(0.95, df, mean, se)))
    if measure != "youden":
        mean, se, df = by_jackknife(lambda case, a, b: rate(case, a) - rate(case, b), alone, aided)
        test = found.compare(*BOTH, measure=measure)
        assert (test.difference.value, test.statistic, test.df) == same((mean, mean / se, df))
        row = found.table("tests").set_index("measure").loc[measure]
        assert row["p_value"] == same(2 * stats.t.sf(abs(mean / se), df))


def test_the_other_measures_are_those_of_the_mean_table_and_follow_a_prevalence():
    point = analysed(cutoff=3).at(name="Unaided")
    positive = FRAME[ALONE].to_numpy() >= 3
    tp, fp, fn, tn = (
        (calls & truth[:, None]).sum() / 4
        for calls in (positive, ~positive)
        for truth in (CASE, ~CASE)
    )
    assert (point.tp, point.fp, point.fn, point.tn) == same((tp, fp, fn, tn))
    expected = tp / (tp + fp), tn / (tn + fn), tp * tn / (fp * fn), 2 * tp / (2 * tp + fp + fn)
    found = point.ppv, point.npv, point.odds_ratio, point.f1
    assert [own.value for own in found] == same(expected)
    assert all(own.low < own.value < own.high for own in found)
    rare = analysed(cutoff=3, prevalence=0.02).at(name="Unaided").ppv
    odds = np.array(limits(point.lr_positive)) * 0.02 / 0.98
    assert limits(rare) == same(tuple(odds / (1 + odds)))


def test_identical_readers_have_the_errors_of_one():
    found = roc(CASE, Readers(np.tile(FRAME[["AI"]], 3)), cutoff=50, resamples=2000)
    one = roc(CASE, FRAME["AI"], cutoff=50, resamples=2000)
    assert found.auc().se == same(one.auc().se)
    for ratio in ("lr_positive", "lr_negative", "odds_ratio"):  # n - 1 for n
        assert getattr(found.at(), ratio).se == same(getattr(one.at(), ratio).se, 0.02)
    partial = (own.partial_auc(specificity=(0.8, 1)) for own in (found, one))
    assert next(partial).se == same(next(partial).se, 0.1)


def test_a_rule_is_applied_to_the_mean_rates():
    rated = FRAME[ALONE].to_numpy()
    youden = {at: (rated[CASE] >= at).mean() - (rated[~CASE] >= at).mean() for at in range(1, 6)}
    assert analysed().at(name="Unaided").cutoff == max(youden, key=youden.get)


def test_ratings_that_say_nothing_have_no_cutoff_in_the_text():
    text = analysed(frame=FRAME.assign(**dict.fromkeys(ALONE, 3))).results()
    assert "For Unaided, the rule found no cut-off" in text
    assert "The sensitivity" not in text


def test_a_stand_alone_score_against_the_mean():
    def gaps(case, rated, alone):
        return np.array([pair_auc(case, alone) - pair_auc(case, own) for own in rated.T])

    mean, se, df = by_jackknife(gaps, FRAME[ALONE[:2]].to_numpy(), FRAME["AI"].to_numpy())
    test = analysed({"Doctors": Readers(ALONE[:2]), "AI": "AI"}).compare("AI", "Doctors")
    assert (test.difference.value, test.difference.se, test.df) == same((mean, se, min(df, 4)))


def test_a_gap_leaves_the_patient_out_and_is_counted():
    frame = FRAME.assign(B_ai=FRAME["B_ai"].mask(np.arange(90) < 5))
    found, complete = analysed(frame=frame), analysed(frame=FRAME[5:])
    assert "B_ai missing (5)" in found.notes[0].message
    pd.testing.assert_frame_equal(found.table(), complete.table())
    kept = analysed(frame=frame, missing="keep")
    assert kept.table()["n"].tolist() == [90, 85]
    for measure in ("auc", "sensitivity"):
        assert kept.compare(*BOTH, measure=measure) == complete.compare(*BOTH, measure=measure)


def test_grades_reversed_scales_and_frequencies_change_nothing():
    grades, expected = ["no", "unlikely", "unsure", "likely", "sure"], analysed(cutoff=3)
    worded = FRAME.assign(**{own: np.array(grades)[FRAME[own] - 1] for own in ALONE})
    counted = FRAME.groupby(["truth", *ALONE, *AIDED], as_index=False).size()
    for found in (
        analysed(
            frame=worded, order={"Unaided": grades}, cutoff={"Unaided": "unsure", "With AI": 3}
        ),
        analysed(frame=FRAME.assign(**6 - FRAME[ALONE]), lower="Unaided", cutoff=3),
        analysed(frame=counted, weight="size", weight_type="frequency", cutoff=3),
    ):
        for measure in ("auc", "specificity"):
            tests = (own.compare(*BOTH, measure=measure).difference for own in (found, expected))
            assert limits(next(tests)) == same(limits(next(tests)))


def test_yes_or_no_answers_even_from_a_reader_who_always_says_no():
    frame = FRAME.assign(**{own: np.where(FRAME[own] >= 3, "阳性", "阴性") for own in ALONE})
    found = analysed(Readers(ALONE), frame.assign(A_alone="阴性"))
    assert found.at().sensitivity.value == same((FRAME[ALONE[1:]][CASE] >= 3).mean().sum() / 4)
    assert "cut-off" not in found.results()


@pytest.mark.parametrize(
    ("code", "scores", "frame"),
    [
        ("few_readers", Readers(ALONE[:2]), FRAME),
        ("reader_below_half", BOTH, FRAME.assign(C_ai=6 - FRAME["C_ai"])),
        ("readers_cutoffs_differ", BOTH, FRAME.assign(**FRAME[AIDED] + 10)),
    ],
)
def test_notes(code, scores, frame):
    assert code in codes(analysed(scores, frame))
    assert code not in codes(analysed(cutoff=3))


@pytest.mark.parametrize(
    ("code", "attempt"),
    [
        ("unequal_readers", lambda: analysed({"a": Readers(ALONE), "b": Readers(AIDED[:3])})),
        ("readers_need_columns", lambda: Readers("A_alone")),
        ("reader_listed_twice", lambda: analysed(Readers(["A_ai", "B_ai", "A_ai"]))),
        ("readers_need_two_classes", lambda: roc(np.arange(90) % 3, Readers(FRAME[ALONE]))),
        ("readers_scales_differ", lambda: analysed(order={"A_alone": [1, 2, 3, 4, 5]})),
        (
            "rating_is_a_limit",
            lambda: analysed(frame=FRAME.assign(A_ai=[">5", *FRAME["A_ai"][1:]])),
        ),
        (
            "readers_in_combination",
            lambda: analysed(BOTH | {"c": Combination(list(BOTH), "serial")}),
        ),
        ("not_with_readers", lambda: analysed(by=np.arange(90) % 2, train=0)),
        ("not_with_readers", lambda: analysed(ci="bootstrap")),
        ("not_with_readers", lambda: analysed(adjust="AI")),
        ("not_with_readers", lambda: analysed(probability="Unaided")),
        ("not_for_readers", lambda: analysed().compare(*BOTH, method="bootstrap")),
        ("not_for_readers", lambda: analysed().compare(*BOTH, measure="ppv")),
        ("not_for_readers", lambda: analysed().at(name="Unaided", interval="exact")),
        ("not_for_readers", lambda: analysed().agreement(*BOTH)),
        ("ratings_not_risks", lambda: analysed().calibration("Unaided")),
        ("not_for_this_study", lambda: analysed().table("cutoffs")),
        ("needs_readers", lambda: analysed("AI").table("readers")),
        ("needs_readers", lambda: chart(analysed("AI"), kind="readers")),
    ],
)
def test_refusals(code, attempt):
    with pytest.raises(RocError) as raised:
        attempt()
    assert raised.value.code == code


def test_the_plots_draw_each_reader():
    found = analysed()
    areas = found.table("readers").set_index("reader")["auc"]
    joined = chart(found, kind="readers")["joined 1"]
    assert (joined.x.tolist(), joined.y.tolist()) == (
        [0, 1],
        same([areas["B_alone"], areas["B_ai"]]),
    )
    assert not any(key.startswith("reader") for key in chart(found))
    line = chart(found, hidden=["Unaided"])["reader With AI 2"]
    assert np.trapezoid(line.y, line.x) == same(areas["C_ai"])
    assert not any("With AI" in key for key in chart(found, hidden=["With AI"]))


RISK = FRAME.assign(risk=FRAME["AI"] / 100, family=np.arange(90) // 2, weight=1 + np.arange(90) % 3)
PERFECT = FRAME.assign(**dict.fromkeys([*ALONE, *AIDED], 1 + 4 * CASE))
UNUSUAL = {
    "one modality": lambda: analysed(Readers(ALONE)),
    "beside others": lambda: analysed(
        BOTH | {"risk": "risk", "model": Model(["AI", "E_ai"])}, RISK, probability="risk"
    ),
    "repeated and weighted": lambda: analysed(frame=RISK, id="family", weight="weight"),
    "one-sided": lambda: analysed(alternative="less", level=0.9, prevalence=0.1),
    "perfect": lambda: analysed(frame=PERFECT),
    "constant": lambda: analysed(frame=FRAME.assign(**dict.fromkeys(ALONE, 3))),
    "one case": lambda: analysed(frame=FRAME[~CASE | (np.cumsum(CASE) == 1)]),
}


@pytest.mark.parametrize("kind", UNUSUAL)
def test_whatever_is_offered_can_be_had(kind):
    found = UNUSUAL[kind]()
    study, texts = found._study, [note.message for note in found.notes]
    for own in contents.table_kinds(study):
        table = contents.table(study, own)
        texts += [*(str(cell) for row in table.rows for cell in row), *table.footnotes]
    for own in contents.plot_kinds(study):
        for mark in chart(found, kind=own, band=own == "roc").values():
            assert all(np.isfinite(getattr(mark, part, 0)).all() for part in ("x", "y", "low"))
    for language in ("en", "zh"):
        for write in (found.methods, found.results):
            texts += [write(language=language, brief=brief) for brief in (False, True)]
    assert not re.search(r"\b(nan|None|inf)\b|[{}]", " ".join(texts))
