"""Tests of differences between AUCs."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from clinroc_jupyter._stats.resampled import Resampled
from clinroc_jupyter._stats.results import Bools, Comparison, Estimate, Floats, critical, tail
from clinroc_jupyter._stats.roc.auc_intervals import newcombe_variance
from clinroc_jupyter._stats.significance import wald_tail

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Overall:
    """The Wald test that several AUCs are all equal. ``Overall()`` is one that cannot be done."""

    statistic: float = math.nan
    df: int = 0
    p_value: float = math.nan
    method: str = "none"


def by_variance(
    difference: float,
    se: float,
    n: int,
    *,
    level: float,
    alternative: str,
    method: str,
    df: float = math.inf,
) -> Comparison:
    """A normal or Student test. The interval is two-sided whatever the alternative.

    Identical rankings give p = 1; a difference without any variance cannot be tested.
    """
    if se < _ROUNDING:
        if abs(difference) < _ROUNDING:
            return Comparison(Estimate(0, 0, 0, 0, level, method), 0.0, 1.0, n, method)
        se = math.nan
    margin = se * critical(level, df)
    low, high = np.clip([difference - margin, difference + margin], -1, 1)
    estimate = Estimate(difference, low, high, se, level, "none" if math.isnan(se) else method)
    statistic = float(difference / se)
    return Comparison(estimate, statistic, tail(statistic, alternative, df), n, method, df=df)


def by_bootstrap(
    difference: Resampled, n: int, *, level: float, alternative: str, method: str
) -> Comparison:
    """The interval and the p-value come from the replicates; the statistic is difference / SE."""
    (estimate,) = difference.estimates(level)
    if not estimate.se > 0:
        return by_variance(
            estimate.value, estimate.se, n, level=level, alternative=alternative, method=method
        )
    low, high = np.clip([estimate.low, estimate.high], -1, 1)
    named = "bca" if estimate.method == "bca" else method
    estimate = replace(estimate, low=low, high=high, method=named)
    p_value = difference.p_value(0, alternative)
    return Comparison(estimate, estimate.value / estimate.se, p_value, n, method)


def satterthwaite(variances: Floats, sizes: Floats) -> float:
    """The degrees of freedom of the unpaired test, as in pROC (Robin et al., 2011)."""
    if not variances.sum() > 0:
        return math.inf
    return float(variances.sum() ** 2 / np.sum(variances**2 / (sizes - 1)))


def overall(values: Floats, covariance: Floats, method: str, freedom: float = math.inf) -> Overall:
    """DeLong et al. (1988), equation 5. Scores with the same ranking count once.

    If the covariance has ``freedom`` degrees of freedom, the statistic is Hotelling's T².
    """
    if len(values) < 2 or np.isnan(values).any() or np.isnan(covariance).any():
        return Overall()
    contrast = np.diff(np.eye(len(values)), axis=0)
    spreads, axes = np.linalg.eigh(contrast @ covariance @ contrast.T)
    differences = axes.T @ contrast @ values
    varying = spreads > max(1e-10 * spreads.max(), _ROUNDING**2)
    if np.any(np.abs(differences[~varying]) > 1e-6):
        return Overall()
    statistic, df = float(np.sum(differences[varying] ** 2 / spreads[varying])), int(varying.sum())
    p_value = wald_tail(statistic, df, freedom) if df else 1.0
    return Overall() if math.isnan(p_value) else Overall(statistic, df, p_value, method)


def _logits(
    aucs: Floats, covariance: Floats, cases: Floats, controls: Floats, floored: Bools | None = None
) -> tuple[Floats, Floats]:
    """The logits of groups' AUCs, and their covariance.

    A separated group has no logit, and counts as having one pair misranked: DeLong's variance is
    then twice that share squared. Any other group without a variance gets Newcombe's, and a
    ``floored`` one at least that.
    """
    one_pair = 1 / (cases * controls)
    separated = np.minimum(aucs, 1 - aucs) < _ROUNDING
    aucs = np.where(separated, np.clip(aucs, one_pair, 1 - one_pair), aucs)
    variances, modelled = np.diag(covariance), newcombe_variance(aucs, cases, controls)
    stand_in = np.where(separated, 2 * one_pair**2, modelled)
    used = np.where(variances < _ROUNDING**2, stand_in, variances)
    if floored is not None:
        used = np.where(floored, np.maximum(used, modelled), used)
    slope = 1 / (aucs * (1 - aucs))
    return logit(aucs), (covariance + np.diag(used - variances)) * np.outer(slope, slope)


def heterogeneity(
    aucs: Floats,
    covariance: Floats,
    cases: Floats,
    controls: Floats,
    method: str,
    floored: Bools | None = None,
) -> Overall:
    """The Wald test on logit(AUC), which is Cochran's (1954) Q for independent groups.

    On the AUC's own scale, a group that is high by chance gets a small variance and too much
    weight. With very few misranked patients it does so on any scale, and should be ``floored``.
    """
    return overall(*_logits(aucs, covariance, cases, controls, floored), method)


def by_logit_limits(
    aucs: Floats,
    variances: Floats,
    cases: Floats,
    controls: Floats,
    freedom: Floats,
    n: int,
    *,
    level: float,
    alternative: str,
    method: str,
) -> Comparison:
    """Two independent AUCs, by squaring and adding their logit limits (Zou and Donner, 2008).

    The statistic is the t at which the interval reaches 0, so test and interval agree.
    ``freedom`` has each variance's degrees of freedom, which are joined by Satterthwaite's rule.
    """
    centres, covariance = _logits(aucs, np.diag(variances), cases, controls)
    spreads, difference = np.sqrt(np.diag(covariance)), float(aucs[0] - aucs[1])
    df = satterthwaite(spreads**2, freedom + 1)

    def reach(t: float, side: float) -> float:
        """How far the upper limit lies from the difference; with ``side`` -1, the lower."""
        signs = np.array([side, -side])
        return math.hypot(*np.maximum(signs * (expit(centres + signs * t * spreads) - aucs), 0))

    side, inner, outer = -math.copysign(1, difference), 0.0, 1e3
    for _ in range(50):
        middle = (inner + outer) / 2
        inner, outer = (middle, outer) if reach(middle, side) < abs(difference) else (inner, middle)
    statistic, t = math.copysign(inner, difference), critical(level, df)
    low, high = np.clip([difference - reach(t, -1), difference + reach(t, 1)], -1, 1)
    estimate = Estimate(difference, low, high, math.sqrt(variances.sum()), level, method)
    return Comparison(estimate, statistic, tail(statistic, alternative, df), n, method, df=df)


def holm(p_values: Floats) -> Floats:
    """Step-down adjusted p-values (Holm, 1979). An undefined test is not counted."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
