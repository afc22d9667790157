"""The refits of ``cv: optimism``, whose digits do not depend on the order of the sheet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clinroc_jupyter._models.fitting.learner import Rows
from clinroc_jupyter._models.folds import Scheme, Split
from clinroc_jupyter._models.validation.refits import FinalFit, Result, Task, controlled, run
from clinroc_jupyter._progress import progress
from clinroc_jupyter._stats.results import Floats, Ints

_REFITS_AT_ONCE = 25
_SINGULAR = 1e-9


def in_value_order(
    rows: Rows, values: Floats, names: Sequence[str], training: Ints
) -> tuple[Rows, Ints]:
    """The rows with their patients renumbered, and the training rows, in an order of their values.

    Rows that tie are alike in all that a model sees, so that it is no matter which comes first.
    """
    others = [column for column in (rows.weight, rows.competing, rows.time) if column is not None]
    keys = np.column_stack([values[:, np.argsort(names)], rows.y, *others])[training]
    keys[np.isnan(keys)] = np.inf
    order = np.lexsort(keys.T)
    if rows.patient is None:
        return rows, training[order]
    rank = np.append(0, (keys[order][1:] != keys[order][:-1]).any(axis=1).cumsum())
    owner = rows.patient[training[order]]
    histories: dict[int, list[int]] = {}
    for patient, row in zip(owner.tolist(), rank.tolist(), strict=True):
        histories.setdefault(patient, []).append(row)
    numbers = np.full(rows.patient.max() + 1, -1)
    numbers[sorted(histories, key=histories.__getitem__)] = np.arange(len(histories))
    by_patient = np.argsort(numbers[owner], kind="stable")
    return replace(rows, patient=numbers[rows.patient]), training[order][by_patient]


def draws(y: Ints, patient: Ints | None, refits: int, seed: int) -> Ints:
    """The times that each row is drawn, in unstratified samples of patients.

    A sample with fewer than two patients of some class cannot be fitted, and is drawn again.
    """
    owner = np.arange(len(y)) if patient is None else patient
    members = [
        patients_of_class
        for code in np.unique(y)
        if len(patients_of_class := np.unique(owner[y == code])) > 1
    ]
    random, patients = np.random.default_rng(seed), owner.max() + 1
    samples: list[Ints] = []
    while len(samples) < refits:
        times = np.bincount(random.integers(patients, size=patients), minlength=patients)
        if all(np.count_nonzero(times[of_class]) > 1 for of_class in members):
            samples.append(times[owner].astype(np.int8))
    return np.array(samples)


def refitted(final: FinalFit, scheme: Scheme, times: Ints, n_jobs: int | None) -> list[Result]:
    """For each bootstrap sample, the whole modelling again, and its scores of the training rows."""
    done = _in_batches(final, times) if _differs_in_weights_alone(final) else {}
    rest = [refit for refit in range(len(times)) if refit not in done]
    places = np.arange(len(final.training))
    splits = (Split(1, refit + 1, places, places.repeat(times[refit])) for refit in rest)
    tasks = (Task(scheme.place(split), split) for split in splits)
    results = run(final.learner, final.rows, final.training, tasks, len(rest), n_jobs)
    done |= dict(zip(rest, results, strict=True))
    return [done[refit] for refit in range(len(times))]


def _differs_in_weights_alone(final: FinalFit) -> bool:
    """Whether a refit learns nothing from its sample but coefficients."""
    learner, built_in = final.learner, final.fitted.built_in
    if built_in is None or not learner.is_one_of("logistic", "firth"):
        return False
    learns = learner.selection or learner.recalibrate or learner.balanced or built_in.encoder.knots
    return not (learns or built_in.final.diverges or np.isnan(built_in.encoder.training).any())


def _in_batches(final: FinalFit, times: Ints) -> dict[int, Result]:
    """The refits that have a plain maximum, as one that lacks a rare category has not."""
    assert final.fitted.built_in is not None
    model, kept, done = final.fitted.built_in.final, final.fitted.built_in.kept, {}
    with controlled(final.learner.seed), progress(len(times), final.learner.name) as bar:
        for first in range(0, len(times), _REFITS_AT_ONCE):
            weight = times[first : first + _REFITS_AT_ONCE] * model.weight
            weight /= weight.sum(axis=1, keepdims=True) / len(model.x)
            fits = model.family.fit(model.x, weight, start=model.coefficients)
            regular = np.linalg.eigvalsh(fits.information)[:, 0] > _SINGULAR * len(model.x)
            for refit in map(int, np.flatnonzero(regular & fits.converged & ~fits.diverges)):
                scores = model.family.risk_model(model.x, fits.coefficients[refit]).scores(model.x)
                done[first + refit] = Result(scores, probabilities=True, kept=kept)
            bar.update(len(weight))
    return done
