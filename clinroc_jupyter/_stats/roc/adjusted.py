"""The covariate-adjusted ROC curve (Janes and Pepe, Biometrika 2009).

Each score is measured from what a control with the same covariates would have, by least squares
among the controls. The adjusted curve is that of those residuals.
"""

import numpy as np

from clinroc_jupyter._stats.bootstrap import Statistic
from clinroc_jupyter._stats.counts import Counts, Tally, count, ratio, running
from clinroc_jupyter._stats.linearised import row_weights
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._stats.roc.areas import auc

_TIED = 1e-9  # of the score's SD: rounding must not part residuals that are equal
_WELL_POSED = 1e-6  # least over greatest eigenvalue, at which normal equations are exact enough


def adjusted_curve(
    score: Floats, case: Bools, covariates: Floats, weight: Floats | None = None
) -> Counts | None:
    """``covariates`` is rows by columns, without an intercept; the score is higher in cases.

    None if the controls cannot say what to expect of some case, as when only cases have a level
    of a category, or if either class is absent.
    """
    weight = row_weights(weight, len(score))
    rows = np.flatnonzero(weight)
    score, case, covariates, weight = score[rows], case[rows], covariates[rows], weight[rows]
    if case.all() or not case.any():
        return None
    x, score = _with_intercept(covariates), score - np.median(score)
    root = np.sqrt(weight[~case])
    fitted, _, rank, _ = np.linalg.lstsq(x[~case] * root[:, None], score[~case] * root, 1e-10)
    if rank < x.shape[1] and rank < np.linalg.matrix_rank(x, rtol=1e-10):
        return None
    residual = score - x @ fitted
    order = np.argsort(residual)
    place = np.append(0.0, np.cumsum(np.diff(residual[order]) > _TIED * score.std()))
    return count(place, case[order], weight[order])[1]


def adjusted_statistic(score: Floats, case: Bools, covariates: Floats) -> Statistic:
    """For the bootstrap, which refits the adjustment to each line of row weights.

    Its values are the adjusted AUC and the crude one.
    """

    x, centred, crude = _with_intercept(covariates), score - np.median(score), Tally.of(score, case)

    def statistic(weights: Floats) -> Floats:
        weighted = x.T * (weights * ~case)[:, None, :]
        squares, areas = weighted @ x, np.full(len(weights), np.nan)
        eigenvalues = np.linalg.eigvalsh(squares)
        plain = eigenvalues[:, 0] > _WELL_POSED * eigenvalues[:, -1]
        fitted = np.linalg.solve(squares[plain], weighted[plain] @ centred[:, None])[..., 0]
        areas[plain] = _areas(centred - fitted @ x.T, case, weights[plain], _TIED * score.std())
        for line in np.flatnonzero(~plain):
            if (curve := adjusted_curve(score, case, covariates, weights[line])) is not None:
                areas[line] = auc(curve)
        return np.column_stack([areas, auc(crude(weights))])

    return statistic


def _with_intercept(covariates: Floats) -> Floats:
    spread = np.ptp(covariates, axis=0)
    scaled = (covariates - covariates.mean(axis=0)) / np.where(spread > 0, spread, 1)
    return np.column_stack([np.ones(len(scaled)), scaled])


def _areas(residuals: Floats, case: Bools, weights: Floats, tied: float) -> Floats:
    """The AUC of each line of residuals. Neighbours within ``tied`` of each other count a half."""
    order = np.argsort(residuals)
    apart = np.diff(np.take_along_axis(residuals, order, 1), prepend=-np.inf, append=np.inf) > tied
    cases, controls = (np.take_along_axis(weights * members, order, 1) for members in (case, ~case))
    passed = running(controls)
    below = np.maximum.accumulate(np.where(apart, passed, 0), axis=1)[:, :-1]
    up_to = np.minimum.accumulate(np.where(apart, passed, np.inf)[:, ::-1], axis=1)[:, -2::-1]
    return ratio((cases * (below + up_to)).sum(axis=1), 2 * cases.sum(axis=1) * passed[:, -1])
