"""Selecting whole predictors: step by step, or each by its own test."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from clinroc_jupyter._models.fitting.eliminating import eliminable, eliminate
from clinroc_jupyter._models.fitting.likelihood import Likelihood
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.significance import Significance, chi_square

# Wald's statistic needs no refit, and where it errs it is too small rather than too large: even
# for one case in 10,000 it is under three times the likelihood ratio's. So a predictor whose Wald
# statistic, divided by this, is not the best cannot be the next to go.
_WALD_OVER_LIKELIHOOD_RATIO = 4
_SAME_AIC = 1e-4


def forward(candidates: Likelihood, threshold: float | None = None) -> Ints:
    """Add the best predictor while Akaike's criterion falls, or its P is below the threshold."""
    model = candidates.of([])
    while len(others := np.setdiff1d(candidates.predictors, model.predictors)):
        larger = [candidates.of([*model.predictors, j]).full_rank() for j in others]
        tests = [_addition(model, grown, j) for grown, j in zip(larger, others, strict=True)]
        worth = [_worth(test, threshold) for test in tests]
        if max(worth)[0] <= 0:
            break
        model = larger[worth.index(max(worth))]
    return model.predictors


def _addition(model: Likelihood, grown: Likelihood, position: int) -> Significance:
    df = (len(grown.owner) - len(model.owner)) * len(model.coefficients)
    if df < 1 or len(grown.predictors) <= len(model.predictors):
        return Significance("none")
    if not grown.exact or grown.profiled:  # Firth's penalty must be that of the larger model
        return grown.tests((grown.owner == position)[None])[0]
    gain = grown.maximum.log_likelihood[0] - model.maximum.log_likelihood[0]
    return chi_square("likelihood-ratio", max(2 * gain, 0), df)


def _worth(test: Significance, threshold: float | None) -> tuple[float, float]:
    """Above 0 for a predictor that earns its place. The statistic parts P values that underflow."""
    if np.isnan(test.p_value):
        return -np.inf, 0
    margin = _rise_in_aic(test) if threshold is None else float(np.log(threshold / test.p_value))
    return margin, test.statistic


def backward(candidates: Likelihood, threshold: float | None = None) -> Ints:
    """Drop the worst predictor while Akaike's (1974) criterion falls, as R's ``step`` does.

    With a threshold, while its P is not below that. With sandwich errors or imputations, Wald's
    statistic stands in for the likelihood ratio.
    """
    model = candidates.full_rank()
    while len(predictors := model.predictors):
        if eliminable(model):
            selected = eliminate(model, model.weight[None], threshold)
            if selected.plain[0]:
                return model.only(selected.free[0]).predictors
        columns = model.owner == predictors[:, None]
        if threshold is None and not model.imputations:
            worth = _rises_in_aic(model, columns)
        else:
            worth = np.array([_worth(test, threshold)[0] for test in model.tests(columns)])
        if worth.min() >= 0:
            break
        model = model.only(~columns[worth.argmin()])
    return model.predictors


def _rises_in_aic(model: Likelihood, columns: Bools) -> Floats:
    """On leaving out each row of ``columns``. One that cannot be the least may be infinite."""
    df = columns.sum(axis=1) * len(model.coefficients)
    walds = _walds(model, columns, df)
    if not model.exact:
        return walds - 2 * df
    first, rise = (walds - 2 * df).argmin(), np.full(len(walds), np.inf)
    rise[first] = _rise_in_aic(model.tests(columns[[first]])[0])
    least = walds / _WALD_OVER_LIKELIHOOD_RATIO - 2 * df
    rivals = np.isinf(rise) & (least < min(rise[first], 0) - _SAME_AIC)
    if rivals.any():
        rise[rivals] = [_rise_in_aic(test) for test in model.tests(columns[rivals])]
    return rise


def _walds(model: Likelihood, columns: Bools, df: Ints) -> Floats:
    """Wald's statistic for each row of ``columns``; those of a single coefficient all at once."""
    each = model.coefficients.ravel() ** 2 / np.fmax(np.diag(model.covariance), 1e-100)
    statistics = each[columns.argmax(axis=1)]
    statistics[df > 1] = [model.wald(tested).statistic for tested in columns[df > 1]]
    return statistics


def _rise_in_aic(test: Significance) -> float:
    return test.statistic - 2 * test.df


def univariable(
    candidates: Likelihood, threshold: float, observed: Mapping[int, Likelihood | None]
) -> Ints:
    """The predictors whose ``judged_alone`` has a P value below the threshold.

    One with gaps is judged by its likelihood in the rows where it was ``observed``.
    """
    passed = [j for j, own in observed.items() if own and judged_alone(own).p_value < threshold]
    candidates = candidates.only(~np.isin(candidates.owner, list(observed)))
    predictors = candidates.predictors
    p_values = np.full(len(predictors), np.nan)
    single = np.bincount(candidates.owner[1:])[predictors] == 1
    if candidates.errors == "plain" and single.any():
        # Each is the same small problem, so that one batch fits them all.
        columns = candidates.x.T[np.isin(candidates.owner, predictors[single])]
        x = np.stack([np.ones_like(columns), columns], axis=-1)
        fits = candidates.family.fit(x, candidates.weight)
        if candidates.profiled:
            empty = candidates.family.fit(x, candidates.weight, np.array([True, False]))
            p_values[single] = chdtrc(1, 2 * np.abs(fits.log_likelihood - empty.log_likelihood))
        elif fits.coefficients.shape[1] == 1:
            wald = fits.coefficients[:, 0, 1] ** 2 / np.linalg.pinv(fits.information)[:, 1, 1]
            p_values[single] = np.where(fits.diverges, np.nan, chdtrc(1, np.abs(wald)))
    for place in np.flatnonzero(np.isnan(p_values)):
        p_values[place] = judged_alone(candidates.of(predictors[[place]]).full_rank()).p_value
    return np.union1d(predictors[p_values < threshold], passed).astype(np.int64)


def judged_alone(model: Likelihood) -> Significance:
    """Of a model's only predictor: Wald's test, which is printed beside its ratio.

    Several coefficients, an infinite one, or Firth's get the likelihood-ratio test instead.
    """
    columns = model.owner >= 0
    if model.diverges or model.profiled:
        return replace(model, errors="plain").tests(columns[None])[0]
    return model.wald(columns) if model.coefficients.size == 2 else model.tests(columns[None])[0]
