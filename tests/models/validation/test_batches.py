"""Refits that are made in batches, as weights, are those made one at a time from copied rows."""

import itertools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedGroupKFold

from clinroc_jupyter import Model, roc
from clinroc_jupyter._models.validation import optimism
from clinroc_jupyter._stats.canonical import renumbered
from clinroc_jupyter._stats.grouped_folds import grouped_folds

PREDICTORS = ["age", "CRP", "noise", "ward", "sign"]
TIMED = {"time": "days", "horizons": 8}
COMPETING = TIMED | {"positive": 1, "competing": 2}
REFITS = 8


def simulated(seed, rows=120):
    """Wards are about equally common, so that samples differ in the lasso's reference."""
    random = np.random.default_rng(seed)
    age, log_crp, noise = random.normal(size=(3, rows))
    ward = random.choice(["A", "B", "C"], rows)
    linear = 0.7 * age + 0.3 * log_crp + 0.6 * (ward == "B")
    event = 1 * (linear + random.logistic(size=rows) > 0)
    columns = {"age": 60 + 9 * age, "CRP": np.exp(log_crp), "noise": noise, "ward": ward}
    return pd.DataFrame(columns).assign(
        sign=np.where(np.arange(rows) < 7, "yes", "no"),
        event=event,
        status=np.where((event == 0) & (random.random(rows) < 0.4), 2, event),
        days=np.ceil(random.exponential(12 * np.exp(-linear))),
        weight=random.uniform(1, 3, rows),
        family=np.arange(rows) // 2,
    )


CASES = [
    ({"select": "backward"}, {}),
    ({"select": "backward < 0.05"}, {}),
    ({"select": "lasso"}, {}),
    ({"select": "lasso", "penalty": "1se"}, {"id": "family"}),
    ({"select": "lasso", "penalty": 0.03}, {}),
    ({"estimator": "lasso"}, {"weight": "weight"}),
    ({"estimator": "cox", "select": "backward"}, TIMED),
    ({"estimator": "cox", "select": "backward"}, COMPETING),
    ({"estimator": "cox", "select": "lasso"}, TIMED),
    ({"estimator": "finegray", "select": "lasso"}, COMPETING),
]


@pytest.mark.parametrize(("seed", "case"), list(enumerate(CASES)), ids=str)
def test_a_batch_selects_and_scores_as_single_refits_do(seed, case, monkeypatch):
    (model, options), in_batches, refitted = case, optimism._in_batches, optimism.refitted
    batched, single = {}, []

    def set_aside(final, times):
        batched.update(in_batches(final, times[:REFITS]))
        return {}

    def recorded(final, scheme, times, n_jobs):
        single.extend(refitted(final, scheme, times[:REFITS], n_jobs))
        return [single[refit % REFITS] for refit in range(len(times))]

    monkeypatch.setattr(optimism, "_in_batches", set_aside)
    monkeypatch.setattr(optimism, "refitted", recorded)
    monkeypatch.setattr("clinroc_jupyter._models.fitting.selecting.eliminable", lambda _: False)
    outcome = "status" if "competing" in options else "event"
    roc(outcome, Model(PREDICTORS, **model), data=simulated(seed), cv="optimism", **options)
    assert len(batched) >= REFITS / 2
    assert len({tuple(result.kept) for result in single}) > 1
    for refit, result in batched.items():
        assert result.kept.tolist() == single[refit].kept.tolist()
        assert not single[refit].separated
        scores, expected = result.scores, single[refit].scores
        if scores.ndim == 2:  # a Cox model's linear predictor has no origin of its own
            for table in (scores, expected):
                table[:, 0] -= table[:, 0].mean()
        np.testing.assert_allclose(scores, expected, atol=1e-6)


@pytest.mark.parametrize(("classes", "folds", "mixed"), [(2, 5, False), (2, 3, True), (3, 5, True)])
def test_grouped_folds_are_scikit_learns(classes, folds, mixed):
    random, samples = np.random.default_rng(classes + folds), []
    for patients in (40, 61, 90, 150):
        patient = renumbered(random.integers(patients, size=patients))
        y = random.integers(classes, size=patients)
        samples.append((renumbered(y if mixed else y[patient]), patient))
    for (y, patient), dealt in zip(samples, grouped_folds(samples, folds, 7), strict=True):
        splits = StratifiedGroupKFold(folds, shuffle=True, random_state=7).split(y, y, patient)
        for fold, (_, test) in enumerate(splits):
            assert np.flatnonzero(dealt == fold).tolist() == test.tolist()


@pytest.mark.parametrize("select", ["backward", "univariable"], ids=["in batches", "singly"])
def test_a_long_validation_says_so_after_its_first_refits(select, monkeypatch, capsys):
    minutes = itertools.count(step=60)
    monkeypatch.setattr(optimism, "time", SimpleNamespace(monotonic=lambda: next(minutes)))
    monkeypatch.setattr(optimism, "_REFITS_AT_ONCE", 10)
    model = Model(["age", "noise"], select=select)
    roc("event", model, data=simulated(0), cv="optimism", resamples=50)
    assert f"about {4 if select == 'backward' else 49} minutes" in capsys.readouterr().err
