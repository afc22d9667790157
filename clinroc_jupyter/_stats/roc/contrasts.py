"""Tests of differences between AUCs."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc, chdtri, fdtrc, logit, stdtrit

from clinroc_jupyter._stats.resampled import Resampled
from clinroc_jupyter._stats.results import Comparison, Estimate, Floats, critical, tail
from clinroc_jupyter._stats.roc.auc_intervals import newcombe_variance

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
    margin = se * (critical(level) if math.isinf(df) else stdtrit(df, 0.5 + level / 2))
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


def overall(values: Floats, covariance: Floats, method: str) -> Overall:
    """DeLong et al. (1988), equation 5. Scores with the same ranking count once."""
    if len(values) < 2 or np.isnan(values).any() or np.isnan(covariance).any():
        return Overall()
    contrast = np.diff(np.eye(len(values)), axis=0)
    spreads, axes = np.linalg.eigh(contrast @ covariance @ contrast.T)
    differences = axes.T @ contrast @ values
    varying = spreads > max(1e-10 * spreads.max(), _ROUNDING**2)
    if np.any(np.abs(differences[~varying]) > 1e-6):
        return Overall()
    statistic, df = float(np.sum(differences[varying] ** 2 / spreads[varying])), int(varying.sum())
    return Overall(statistic, df, max(float(chdtrc(df, statistic)), 1e-300) if df else 1.0, method)


def heterogeneity(
    aucs: Floats, covariance: Floats, cases: Floats, controls: Floats, method: str
) -> Overall:
    """The Wald test on logit(AUC), which is Cochran's (1954) Q for independent groups.

    On the AUC's own scale, a group that is high by chance gets a small variance and too much
    weight. A separated group has no logit, and counts as having one pair misranked: DeLong's
    variance is then twice that share squared. Any other group without a variance gets Newcombe's.
    """
    one_pair = 1 / (cases * controls)
    separated = np.minimum(aucs, 1 - aucs) < _ROUNDING
    aucs = np.where(separated, np.clip(aucs, one_pair, 1 - one_pair), aucs)
    stand_in = np.where(separated, 2 * one_pair**2, newcombe_variance(aucs, cases, controls))
    covariance = covariance + np.diag(np.where(np.diag(covariance) < _ROUNDING**2, stand_in, 0))
    slope = 1 / (aucs * (1 - aucs))
    return overall(logit(aucs), covariance * np.outer(slope, slope), method)


def true_level(freedom: float, df: int, widening: float) -> float:
    """How often a 5% χ² test rejects when its covariance has few degrees of freedom.

    Its statistic is then Hotelling's (1931) T². ``widening`` multiplies the standard errors.
    """
    left = freedom - df + 1
    if left <= 0:
        return 1.0
    return float(fdtrc(df, left, chdtri(df, 0.05) * widening**2 * left / (freedom * df)))


def holm(p_values: Floats) -> Floats:
    """Step-down adjusted p-values (Holm, 1979). An undefined test is not counted."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
