"""What ``ci: auto`` adds for refitting and for few patients, and what it leaves alone."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit

from clinroc_jupyter import Model, RocError, roc

Z = stats.norm.ppf(0.975)


@cache
def cohort(n=160):
    random = np.random.default_rng(3)
    y = np.arange(n) % 2
    frame = pd.DataFrame(random.normal(0.6 * y[:, None], size=(n, 6)), columns=[*"abcdef"])
    return frame.assign(y=y, half=np.arange(n) // (n // 2))


@cache
def modelled(**options):
    scores = {"first": Model(["a", "b"]), "second": Model(["c", "d"]), "e": "e", "f": "f"}
    return roc("y", scores, data=cohort(), cv=5, resamples=100, **options)


def test_auto_doubles_the_variance_of_a_cross_validated_auc():
    auto, plain = modelled().auc("first"), modelled(ci="delong").auc("first")
    assert (auto.value, auto.method, plain.method) == (plain.value, "delong-cv-logit", "delong")
    margin = Z * np.sqrt(2) * plain.se / (plain.value * (1 - plain.value))
    expected = expit(logit(plain.value) + np.array([-margin, margin]))
    assert [auto.low, auto.high] == pytest.approx(expected)
    assert plain.high - plain.low == pytest.approx(2 * Z * plain.se)


@pytest.mark.parametrize("b", ["second", "e"])
def test_auto_doubles_that_of_a_difference_with_one(b):
    auto, plain = modelled().compare("first", b), modelled(ci="delong").compare("first", b)
    assert auto.statistic == pytest.approx(plain.statistic / np.sqrt(2))
    assert auto.p_value == pytest.approx(2 * stats.norm.sf(abs(auto.statistic)))
    assert auto.method == "delong-cv"
    assert modelled().compare("first", b, method="delong") == plain


def test_markers_beside_a_model_are_not_widened():
    alone = roc("y", ["e", "f"], data=cohort())
    assert modelled().auc("e") == alone.auc("e")
    assert modelled().compare("e", "f") == alone.compare("e", "f")


def test_the_overall_test_is_halved():
    auto, plain = (
        modelled(**options).table("comparisons").set_index("test").loc["overall"]
        for options in ({}, {"ci": "delong"})
    )
    assert auto.statistic == pytest.approx(plain.statistic / 2)


def test_only_the_training_cohort_is_widened():
    auto, plain = modelled(by="half", train=0), modelled(by="half", train=0, ci="delong")
    train, test = (plain.auc("first", group=group).se for group in (0, 1))
    assert auto.auc("first", group=0).se == pytest.approx(np.sqrt(2) * train)
    assert auto.auc("first", group=1).se == test
    between = auto.compare_groups(0, 1, "first").difference
    assert between.se == pytest.approx(np.sqrt(2 * train**2 + test**2))


def test_subgroups_that_share_the_folds_are_compared_plainly():
    auto, plain = modelled(by="half"), modelled(by="half", ci="delong")
    assert auto.compare_groups(0, 1, "first") == plain.compare_groups(0, 1, "first")


def test_the_corrected_interval_is_shifted_and_then_widened():
    auto, plain = (
        roc("y", Model(["a", "b"]), data=cohort(), cv="bootstrap", resamples=40, ci=ci)
        for ci in ("auto", "delong")
    )
    wide, narrow = auto.auc(average="corrected"), plain.auc(average="corrected")
    assert wide.value == narrow.value
    assert narrow.high - narrow.low == pytest.approx(2 * Z * narrow.se)
    assert (wide.high - wide.low) / (narrow.high - narrow.low) == pytest.approx(1.41, abs=0.02)


def repeated(patients, **options):
    frame = cohort(4 * patients)
    patient = 2 * (np.arange(len(frame)) // 8) + frame["y"]
    return roc("y", ["a", "b"], data=frame, id=patient, resamples=100, **options)


def test_a_bootstrap_of_few_patients_is_widened_to_students_t():
    auto, plain = repeated(30).compare("a", "b"), repeated(30, ci="bootstrap").compare("a", "b")
    factor = np.sqrt(29 / 28) * stats.t.ppf(0.975, 28) / Z
    wide, narrow = auto.difference, plain.difference
    assert wide.value == narrow.value
    assert wide.high - wide.low == pytest.approx(factor * (narrow.high - narrow.low))
    assert auto.p_value >= plain.p_value


def test_a_bootstrap_of_many_patients_is_not():
    assert repeated(100).compare("a", "b") == repeated(100, ci="bootstrap").compare("a", "b")


def test_a_rare_class_widens_the_macro_average_within_bounds_and_not_the_others():
    y = np.repeat([0, 1, 2], [80, 80, 2])
    scores = np.random.default_rng(0).normal(np.eye(3)[y])
    auto, plain = (
        roc(y, scores, classes=[0, 1, 2], ci=ci, resamples=40) for ci in ("auto", "bootstrap")
    )
    assert auto.auc().se / plain.auc().se == pytest.approx(1.58, abs=0.01)
    for average in ("micro", "weighted"):
        assert auto.auc(average=average) == plain.auc(average=average)


@pytest.mark.parametrize("by", [None, "half"])
def test_a_counted_row_with_an_id_is_one_patient(by):
    frame = cohort(60).assign(count=[5, 1, 3] * 20, patient=np.arange(60))
    options = {"id": "patient", "by": by, "resamples": 100}
    counted = roc("y", ["a", "b"], data=frame, weight="count", weight_type="frequency", **options)
    spelled = roc("y", ["a", "b"], data=frame.loc[frame.index.repeat(frame["count"])], **options)
    for kind in ["summary", "comparisons", *(["groups"] if by else [])]:
        pd.testing.assert_frame_equal(counted.table(kind), spelled.table(kind))


def test_counted_rows_with_an_id_still_take_delong_and_get_the_bootstrap():
    design = {"weight": np.full(60, 5), "weight_type": "frequency", "id": np.arange(60)}
    analysis = roc("y", ["a", "b"], data=cohort(60), ci="delong", resamples=40, **design)
    assert analysis.auc("a").method == "bootstrap"
    assert analysis.compare("a", "b", method="delong").method == "bootstrap"


def test_delong_is_refused_for_repeated_rows_in_either_language():
    for language, text in [("en", "Leave out method"), ("zh", "请去掉 method")]:
        with pytest.raises(RocError, match=text) as raised:
            repeated(30, language=language).compare("a", "b", method="delong")
        assert raised.value.code == "no_delong_test"
