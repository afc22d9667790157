"""The two plots of a lasso, as data: its coefficients and its held-out deviance by penalty."""

import warnings
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._models.fitting.tuning import Shrunk, Tuning, penalties
from clinroc_jupyter._stats.results import Floats

_DRAWN = 60


@dataclass(frozen=True, eq=False)
class LassoPath:
    """``coefficients`` is penalties by terms, for each SD of a term, so that they compare.

    A term has the position of its predictor in ``predictors``, and in ``levels`` its level or a
    spline's primes. With several classes, a term has that of the class in which it is largest.
    ``penalty`` is the one used.
    """

    penalties: Floats
    predictors: tuple[int, ...]
    levels: tuple[str, ...]
    coefficients: Floats
    penalty: float
    tuning: Tuning | None


def path_of(lasso: Shrunk) -> LassoPath:
    model = lasso.likelihood
    strongest, (rows, columns) = model.family.strongest(model.x, model.weight), model.x.shape
    drawn = np.union1d(penalties(strongest, rows, columns, _DRAWN), [lasso.penalty])[::-1]
    with warnings.catch_warnings(action="ignore"):  # the model's own fits report convergence
        path = model.family.lasso(model.x, model.weight[None], drawn)[0, :, :, 1:]
    path[drawn == lasso.penalty] = lasso.coefficients[:, 1:]
    largest = np.abs(path).max(axis=0).argmax(axis=0)
    coefficients = path[:, largest, np.arange(len(largest))]
    levels = tuple(lasso.encoder.marks[column] for column in model.source[1:])
    predictors = tuple(model.owner[1:].tolist())
    return LassoPath(drawn, predictors, levels, coefficients, lasso.penalty, lasso.tuning)
