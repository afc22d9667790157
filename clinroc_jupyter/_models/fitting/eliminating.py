"""Backward selection by likelihood-ratio tests, in many weightings of the same rows at once."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from clinroc_jupyter._models.fitting.likelihood import Likelihood
from clinroc_jupyter._progress import progress
from clinroc_jupyter._stats.regression.logistic import Maximum
from clinroc_jupyter._stats.results import Bools, Floats, Ints

_SINGULAR = 1e-9  # for each row


@dataclass(frozen=True, eq=False)
class Selected:
    """For each weighting: the columns left ``free``, and their ``coefficients``.

    These mean nothing unless every fit on the way had a ``plain`` maximum.
    """

    free: Bools
    coefficients: Floats
    plain: Bools


def is_plain(fits: Maximum, free: Bools, rows: int) -> Bools:
    """Whether each has a single, finite maximum, as one that lacks a rare category has not."""
    regular = np.linalg.eigvalsh(_among(fits.information, free))[:, 0] > _SINGULAR * rows
    return regular & fits.converged & ~fits.diverges


def _among(information: Floats, free: Bools) -> Floats:
    free = np.tile(free, information.shape[-1] // free.shape[-1])
    return np.where(free[..., None] & free[..., None, :], information, np.eye(free.shape[-1]))


def eliminable(model: Likelihood) -> bool:
    """Whether it is a true likelihood of one equation, without a penalty, that has a maximum."""
    plain = model.exact and not model.profiled and not model.diverges
    return plain and len(model.coefficients) == 1


def eliminate(model: Likelihood, weights: Floats, threshold: float | None) -> Selected:
    """Drop the worst predictor while Akaike's criterion falls, or its P is above a threshold."""
    free = np.ones((len(weights), len(model.owner)), dtype=bool)
    fits = model.family.fit(model.x, weights, start=model.coefficients)
    selected = Selected(free, fits.coefficients, is_plain(fits, free, len(model.x)))
    steps = _Steps(model, weights, threshold, selected, fits.log_likelihood, fits.information)
    going = np.flatnonzero(selected.plain)
    with progress(len(model.predictors), "") as bar:
        while len(going := going[free[going, 1:].any(axis=1)]):
            going = going[steps.drop_worst(going)]
            bar.update(1)
    return selected


@dataclass(frozen=True, eq=False)
class _Steps:
    """``selected``, ``value`` and ``information`` follow each weighting's model as it shrinks."""

    model: Likelihood
    weights: Floats
    threshold: float | None
    selected: Selected
    value: Floats
    information: Floats

    def drop_worst(self, going: Ints) -> Bools:
        """Which of those lost a predictor. One is refitted only while it could be the worst."""
        model, free, plain = self.model, self.selected.free[going], self.selected.plain
        columns = model.owner == model.predictors[:, None]
        df, before, worst = columns.sum(axis=1), self.value[going], np.zeros(len(going))
        covariance = np.linalg.inv(_among(self.information[going], free)).astype(float)
        walds, starts = _without_each(self.selected.coefficients[going, 0], covariance, columns)
        least = self._worth(_least_ratios(model, free, covariance, walds), df)
        least[~(free @ columns.T)] = np.inf
        while len(each := np.flatnonzero((least.min(axis=1) < worst) & plain[going])):
            tried, which = least[each].argmin(axis=1), going[each]
            least[each, tried], fewer = np.inf, free[each] & ~columns[tried]
            fits = model.family.fit(model.x, self.weights[which], fewer, starts[each, tried, None])
            plain[which] &= fits.converged & ~fits.diverges
            worth = self._worth(2 * (before[each] - fits.log_likelihood), df[tried])
            worse = worth < worst[each]
            worst[each[worse]], which = worth[worse], which[worse]
            self.selected.free[which] = fewer[worse]
            self.selected.coefficients[which] = fits.coefficients[worse]
            self.value[which] = fits.log_likelihood[worse]
            self.information[which] = fits.information[worse]
        return (worst < 0) & plain[going]

    def _worth(self, statistic: Floats, df: Ints) -> Floats:
        """Below 0 for a predictor that does not earn its place."""
        if self.threshold is None:
            return statistic - 2 * df
        return self.threshold - chdtrc(df, np.maximum(statistic, 0))


def _without_each(
    coefficients: Floats, covariance: Floats, columns: Bools
) -> tuple[Floats, Floats]:
    """For each fit and row of ``columns``: Wald's statistic, and about what the others become.

    That is the approximation of Lawless and Singhal (1978).
    """
    first = columns.argmax(axis=1)
    pulls = coefficients[:, first] / covariance[:, first, first]
    walds, shifts = pulls * coefficients[:, first], pulls[..., None] * covariance[:, first]
    for j in np.flatnonzero(columns.sum(axis=1) > 1):
        own, across = coefficients[:, columns[j]], covariance[:, columns[j]]
        pull = np.linalg.solve(across[..., columns[j]], own[..., None]).mT
        walds[:, j], shifts[:, j] = np.vecdot(pull[:, 0], own), (pull @ across)[:, 0]
    return walds, coefficients[:, None] - shifts


def _least_ratios(model: Likelihood, free: Bools, covariance: Floats, walds: Floats) -> Floats:
    """What the likelihood-ratio statistics cannot be below (Bach 2010, proposition 1).

    While no linear predictor moves by more than t, the curvature falls by at most exp(-t). A step
    of one standard error moves none by more than the largest standard error among them, and a
    difference of two, which is what a partial likelihood sees, by no more than twice that.
    """
    used = free & ((model.owner >= 0) | model.family.intercept)
    masked = covariance * (used[:, None] & used[..., None])
    largest = np.array([np.einsum("ij,ij->i", model.x @ own, model.x).max() for own in masked])
    reach = np.sqrt(largest)[:, None] * (1 if model.family.intercept else 2)
    moved = reach * np.sqrt(np.maximum(walds, 0))
    return np.asarray(2 * (np.expm1(-moved) + moved) / reach**2)
