"""The lasso of many bootstrap samples at once, each with its own scales, folds and penalty."""

from dataclasses import dataclass, replace

import numpy as np

from clinroc_jupyter._models.fitting.built_in import BuiltIn
from clinroc_jupyter._models.fitting.learner import Rows
from clinroc_jupyter._models.fitting.likelihood import Likelihood, likelihood_of
from clinroc_jupyter._models.fitting.tuning import judged, penalties
from clinroc_jupyter._models.folds import INNER_FOLDS
from clinroc_jupyter._stats.canonical import Canonical, renumbered
from clinroc_jupyter._stats.grouped_folds import grouped_folds
from clinroc_jupyter._stats.results import Bools, Floats, Ints

_BARRED = 1e6  # times the penalty, which no column overcomes
_CONSTANT = 1e-10  # a column's variance in a sample, over that in the study


@dataclass(frozen=True, eq=False)
class Lassos:
    """Samples' ``coefficients`` in the columns of the ``model``, if they are ``plain``.

    One is not if it lacks a category, or has too few patients of a class for all the folds.
    """

    model: Likelihood
    coefficients: Floats
    plain: Bools


def lassos(fitted: BuiltIn, times: Ints) -> Lassos:
    """For the ``times`` that each sample has each of the rows of a fit without gaps or splines."""
    learner, rows = fitted.learner, fitted.rows
    model, levels = _with_references(fitted)
    share = times / times.sum(axis=1, keepdims=True)
    variance = share @ model.x**2 - (share @ model.x) ** 2
    patient = np.arange(len(rows.y)) if rows.patient is None else rows.patient
    fewest = [min(len(np.unique(patient[(t > 0) & (rows.y == y)])) for y in (0, 1)) for t in times]
    plain = (variance[:, 1:] > _CONSTANT).all(axis=1) & (np.array(fewest) >= INNER_FOLDS)
    coefficients = np.zeros((len(times), 1, len(model.owner)))
    if not plain.any():
        return Lassos(model, coefficients, plain)

    # To penalise a column by its SD in a sample is to standardise it there.
    times, scales = times[plain], np.sqrt(np.abs(variance[plain]))
    scales[:, 0], weights = 1, times * model.weight
    drawn = [np.arange(len(patient)).repeat(each) for each in times]
    samples = [replace(rows[chosen], patient=patient[chosen]) for chosen in drawn]
    encoders = [learner.encoder(sample, lasso=True) for sample in samples]
    for scale, encoder in zip(scales, encoders, strict=True):
        for j in encoder.by_frequency:
            scale[(model.owner == j) & (levels == encoder.levels[j][0])] = _BARRED
    if isinstance(learner.penalty, str):
        folds = np.zeros_like(times)
        dealt = _folds(samples, [encoder.canonical for encoder in encoders], learner.seed)
        for fold, chosen, own in zip(folds, drawn, dealt, strict=True):
            fold[chosen] = own
        penalty = _tuned(model, weights, times.sum(axis=1), scales, folds, learner.penalty)
    else:
        penalty = np.full(len(times), learner.penalty)
    costs = (penalty[:, None] * scales)[:, None]
    coefficients[plain] = model.family.lasso(model.x, weights, costs)[:, 0]
    return Lassos(model, coefficients, plain)


def _with_references(fitted: BuiltIn) -> tuple[Likelihood, Floats]:
    """With a column for each reference that a sample chooses for itself; and their levels."""
    learner, rows = fitted.learner, fitted.rows
    encoder = learner.encoder(rows, lasso=True)
    chosen = sorted(encoder.by_frequency)
    references = [rows.x[:, j] == encoder.levels[j][0] for j in chosen]
    columns = np.column_stack([encoder.columns(rows.x), *references])
    owner = np.append(encoder.owner, chosen).astype(np.int64)
    levels = np.full(len(owner), np.nan)
    for j in chosen:
        levels[owner == j] = np.roll(encoder.levels[j], -1)
    model = likelihood_of(learner.family(rows), columns, owner, learner.weights(rows), None)
    return model, levels[model.source]


def _folds(samples: list[Rows], canonicals: list[Canonical | None], seed: int) -> list[Ints]:
    """Each row's inner fold, in each sample."""
    orders, coded = [], []
    for sample, canonical in zip(samples, canonicals, strict=True):
        assert canonical is not None
        assert sample.patient is not None
        orders.append(order := canonical.rows)
        coded.append((renumbered(sample.y[order]), renumbered(sample.patient[order])))
    dealt = grouped_folds(coded, INNER_FOLDS, seed)
    return [folds[np.argsort(order)] for folds, order in zip(dealt, orders, strict=True)]


def _tuned(
    model: Likelihood, weights: Floats, sizes: Ints, scales: Floats, folds: Ints, rule: str
) -> Floats:
    """Each sample's penalty."""
    family, x = model.family, model.x
    used = scales < _BARRED
    tried = np.array(
        [
            penalties(family.strongest(x / scale, weight), size, columns)
            for scale, weight, size, columns in zip(
                scales, weights, sizes, used.sum(1), strict=True
            )
        ]
    )
    held_out = weights[:, None] * (folds[:, None] == np.arange(INNER_FOLDS)[:, None])
    training = (weights[:, None] - held_out).reshape(-1, len(x))
    costs = (tried[..., None] * scales[:, None]).repeat(INNER_FOLDS, axis=0)
    paths = np.split(family.lasso(x, training, costs, rough=True), len(weights))
    each = zip(paths, held_out, tried, strict=True)
    return np.array([judged(model, *sample).chosen(rule) for sample in each])
