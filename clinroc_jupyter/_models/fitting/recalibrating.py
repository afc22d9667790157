"""From a model's held-out scores to probabilities that are right."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from clinroc_jupyter._stats.regression.logistic import fit_logistic
from clinroc_jupyter._stats.results import Bools, Floats, Ints

# A forest's 0 and 1 need finite log odds.
_EDGE = 1e-6


@dataclass(frozen=True)
class Recalibration:
    """One map for the disease, or one for each of several classes, whose results then sum to 1."""

    maps: tuple[Callable[[Floats], Floats], ...]
    on_log_odds: bool

    def __call__(self, scores: Floats) -> Floats:
        given = _columns(scores, on_log_odds=self.on_log_odds)
        columns = [mapped(column) for mapped, column in zip(self.maps, given, strict=True)]
        if scores.ndim == 1:
            return columns[0]
        table = np.column_stack(columns)
        table[table.sum(axis=1) == 0] = 1
        return table / table.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class _Sigmoid:
    intercept: float
    slope: float

    def __call__(self, score: Floats) -> Floats:
        return expit(self.intercept + self.slope * score)


def recalibration(
    method: str, scores: Floats, y: Ints, weight: Floats | None, *, probabilities: bool
) -> Recalibration:
    """Fit Platt's (1999) sigmoid, or isotonic regression (Zadrozny and Elkan 2002).

    A probability enters the sigmoid as log odds, so that one that is right is left as it is.
    """
    on_log_odds = probabilities and method == "sigmoid"
    weights = np.ones(len(y)) if weight is None else weight / weight.mean()
    codes = [1] if scores.ndim == 1 else range(scores.shape[1])
    learn = _sigmoid if method == "sigmoid" else _isotonic
    columns = zip(codes, _columns(scores, on_log_odds=on_log_odds), strict=True)
    return Recalibration(
        tuple(learn(column, y == k, weights) for k, column in columns), on_log_odds
    )


def _columns(scores: Floats, *, on_log_odds: bool) -> Floats:
    scores = logit(np.clip(scores, _EDGE, 1 - _EDGE)) if on_log_odds else scores
    return np.atleast_2d(scores.T)


def _sigmoid(score: Floats, case: Bools, weight: Floats) -> Callable[[Floats], Floats]:
    # Platt's targets stop short of 0 and 1, so the fit exists even when the classes do not overlap.
    cases, controls = weight[case].sum(), weight[~case].sum()
    target = np.where(case, (cases + 1) / (cases + 2), 1 / (controls + 2))
    centre, scale = score.mean(), score.std() if np.ptp(score) else np.inf
    x = np.column_stack([np.ones(len(score)), (score - centre) / scale])
    intercept, slope = fit_logistic(x, target, weight).coefficients.ravel()
    return _Sigmoid(intercept - slope * centre / scale, slope / scale)


def _isotonic(score: Floats, case: Bools, weight: Floats) -> Callable[[Floats], Floats]:
    from sklearn.isotonic import IsotonicRegression

    return IsotonicRegression(out_of_bounds="clip").fit(score, 1.0 * case, weight).predict
