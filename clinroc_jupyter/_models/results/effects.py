"""How the odds change along one predictor, with the others held still (Harrell 2015, 5.1)."""

from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._models.results.solution import Solution
from clinroc_jupyter._stats.results import Floats, critical
from clinroc_jupyter._stats.significance import Significance

_POINTS = 101
_TAIL = 0.01  # left off each end, where a few patients would stretch the axis


@dataclass(frozen=True, eq=False)
class Effect:
    """The ratio at each of ``values`` against the ``reference``, with Wald's pointwise limits.

    ``values``, ``reference`` (the median) and ``knots`` are in the sheet's own units.
    """

    coding: Coding
    values: Floats
    ratio: Floats
    low: Floats
    high: Floats
    reference: float
    knots: Floats
    overall: Significance | None
    nonlinear: Significance | None


def effect_of(solution: Solution, position: int, level: float) -> Effect:
    """Of a number, in a regression with one equation."""
    encoder, model = solution.encoder, solution.likelihood
    coding, reference = encoder.codings[position], encoder.fill(position)
    spaced = np.geomspace if coding.predictor.log else np.linspace
    ends = np.quantile(encoder.known(position), [_TAIL, 1 - _TAIL])
    values = np.union1d(spaced(ends[0], ends[1], _POINTS), [reference])
    columns, belongs = encoder.columns_of(position, values), model.owner == position
    used = model.source[belongs] - np.searchsorted(encoder.owner, position)
    contrast = (columns - columns[values == reference])[:, used] / model.scale[belongs]
    linear, margin = contrast @ solution.standardised[0, belongs], np.full(len(values), np.nan)
    if solution.shrunk is None:
        variance = ((contrast @ model.covariance[np.ix_(belongs, belongs)]) * contrast).sum(axis=1)
        margin = critical(level) * np.sqrt(np.maximum(variance, 0))
    with np.errstate(over="ignore"):
        ratio, low, high = np.exp([linear, linear - margin, linear + margin])
    return Effect(
        coding,
        values,
        ratio,
        low,
        high,
        reference,
        encoder.sheet_knots(position),
        solution.tests.get(position),
        solution.nonlinearity.get(position),
    )
