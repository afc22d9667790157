"""Comparisons name their method beforehand, are computed once, and say when they cannot be done."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import logit
from studies import BUILDERS

from clinroc_jupyter import roc
from clinroc_jupyter._stats import bootstrap
from clinroc_jupyter._study.accuracy import comparisons
from clinroc_jupyter._study.advice.caveats import caveats
from clinroc_jupyter._study.curves.averages import CLASS_AVERAGES
from clinroc_jupyter._study.sample import Key


@pytest.mark.parametrize("kind", [kind for kind in BUILDERS if kind != "screen"])
def test_methods_are_known_without_resampling_and_are_those_that_run(kind, monkeypatch):
    study = BUILDERS[kind]()._study
    sample = study.sample
    keys = [study.headline(key) for key in study.score_keys(groups=True)]
    if sample.outcome.multiclass:
        keys += [replace(keys[0], average=average) for average in CLASS_AVERAGES]
    pair = [replace(keys[0], name=name) for name in study.names[:2]]
    with monkeypatch.context() as patch:
        patch.setattr(bootstrap, "_resample", lambda *_: pytest.fail("resampled"))
        intervals = [sample.roc_curve(key).interval_method for key in keys]
        paired = comparisons.paired_method(sample, pair)
        between = comparisons.unpaired_method(sample, keys[0])
        list(caveats(study))
    for key, method in zip(keys, intervals, strict=True):
        assert sample.roc_curve(key).auc.method in (method, method.removesuffix("-newcombe"))
    found = comparisons.paired(sample, pair[0], pair[-1], "auto", "two-sided")
    assert (found.method, found.difference.method == "bca") == (paired.name, paired.bca)
    assert comparisons.heterogeneity(sample, keys[0]).method == between.name


def test_a_paired_comparison_has_the_aucs_of_the_shared_rows_and_is_remembered():
    y, a = [0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 9, 4, 6, 7, 8]
    analysis = roc(y, {"a": a, "b": [1, 5, 2, None, 3, 4, 6, 7]}, missing="keep")
    found = analysis.compare("a", "b")
    assert analysis.auc("a").value == 0.75
    assert (found.n, found.aucs) == (7, (1, 10 / 12))
    assert found.difference.value == pytest.approx(2 / 12)
    assert analysis.compare("a", "b") is found


def grouped(random, groups, auc):
    y = np.tile(np.repeat([1, 0], [15, 35]), groups)
    x = random.normal(y * stats.norm.ppf(auc) * np.sqrt(2))
    return y, x, np.repeat(np.arange(groups), 50)


def heterogeneity(analysis):
    study = analysis._study
    return comparisons.heterogeneity(study.sample, Key(study.names[0]))


def test_heterogeneity_is_cochrans_q_of_the_logits():
    y, x, by = grouped(np.random.default_rng(1), 4, 0.8)
    each = [roc(y[by == group], x[by == group]).auc() for group in range(4)]
    logits = logit([own.value for own in each])
    weights = np.array([(own.value * (1 - own.value) / own.se) ** 2 for own in each])
    q = weights @ (logits - np.average(logits, weights=weights)) ** 2
    found = heterogeneity(roc(y, x, by=by))
    assert (found.statistic, found.df) == (pytest.approx(q), 3)
    assert found.p_value == pytest.approx(stats.chi2.sf(q, 3))


def test_heterogeneity_holds_its_level_in_ten_small_groups():
    random = np.random.default_rng(2)
    studies = (grouped(random, 10, 0.85) for _ in range(200))
    rejected = [heterogeneity(roc(y, x, by=by)).p_value < 0.05 for y, x, by in studies]
    assert 0.01 < np.mean(rejected) <= 0.07


@pytest.mark.parametrize("ci", ["auto", "bootstrap"])
def test_separated_groups_are_tested_for_heterogeneity(ci):
    y, x, by = grouped(np.random.default_rng(1), 3, 0.6)
    options = {"by": by, "ci": ci, "resamples": 40}
    assert heterogeneity(roc(y, x + 20 * y * (by > 0), **options)).p_value < 0.001
    assert heterogeneity(roc(y, x + 20 * y, **options)).p_value == pytest.approx(1)


@pytest.mark.parametrize("ci", ["auto", "bootstrap"])
def test_an_overall_test_that_cannot_be_done_says_so(ci):
    y = [0, 0, 0, 0, 1, 1, 1, 1]
    scores = {"perfect": np.arange(8), "constant": np.ones(8), "x": [1, 2, 3, 5, 4, 6, 7, 8]}
    analysis = roc(y, scores, ci=ci, resamples=40)
    row = analysis.table("comparisons").set_index("test").loc["overall"]
    assert row.method == "none"
    assert math.isnan(row.p_value)
    assert "untestable_overall" in [note.code for note in analysis.notes]


def test_so_does_a_comparison_of_scores_that_share_too_few_patients():
    gap = math.nan
    scores = {
        "a": [1, 2, 3, gap, 2, 6, gap, gap],
        "b": [gap, 2, 3, 5, gap, 1, 7, 8],
        "c": [1, 2, 3, 5, 4, 6, 7, 8],
    }
    analysis = roc([0, 0, 0, 0, 1, 1, 1, 1], scores, missing="keep")
    assert analysis.compare("a", "b").method == "none"
    notes = {note.code: note.message for note in analysis.notes}
    assert notes["too_few_shared"].startswith("a; b:")
    assert "untestable_overall" in notes
