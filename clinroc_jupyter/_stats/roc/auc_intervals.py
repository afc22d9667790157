"""An AUC's interval from its standard error, and the test of 0.5 that agrees with that interval.

Every function takes arrays, so that a screen of thousands of markers is one call.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtr

from clinroc_jupyter._stats.counts import ratio
from clinroc_jupyter._stats.results import Floats, critical

# DeLong's variance rests on the misranked patients; with fewer, it is too often too small.
FEW_MISRANKED = 2


@dataclass(frozen=True, eq=False)
class Intervals:
    low: Floats
    high: Floats
    p_value: Floats
    method: NDArray[Any]


def newcombe_variance(auc: Floats, cases: Floats, controls: Floats) -> Floats:
    """Hanley and McNeil's variance with both sizes set to their mean (Newcombe, 2006, method 5)."""
    shared = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return ratio(auc * (1 - auc) * (1 + ((cases + controls) / 2 - 1) * shared), cases * controls)


def plain(auc: Floats, se: Floats, level: float, source: str) -> Intervals:
    """The Wald interval, clipped to [0, 1]. Without a variance there is no test."""
    margin = critical(level) * se
    z = np.where(auc == 0.5, 0 * se, ratio(auc - 0.5, np.where(se > 0, se, np.nan)))
    method = np.where(np.isnan(se), "none", source)
    return Intervals(np.maximum(auc - margin, 0), np.minimum(auc + margin, 1), _p(z), method)


def on_logit_scale(auc: Floats, se: Floats, level: float, source: str) -> Intervals:
    """The Wald interval of logit(AUC), transformed back. Undefined without a variance."""
    centre = logit(np.where(se > 0, auc, np.nan))
    spread = ratio(se, auc * (1 - auc))
    low, high = expit(centre - critical(level) * spread), expit(centre + critical(level) * spread)
    method = np.where(np.isnan(se), "none", f"{source}-logit")
    return Intervals(low, high, _p(centre / spread), method)


def misranked(auc: Floats | float, smaller_class: Floats | float) -> Floats:
    """About how many patients of the smaller class are ranked against the trend."""
    return smaller_class * np.minimum(auc, 1 - auc)


def guarded(
    given: Intervals, auc: Floats, se: Floats, cases: Floats, controls: Floats, level: float
) -> Intervals:
    """The given intervals, with Newcombe's score interval where the variance is unreliable.

    With no variance it is the score interval. With few misranked patients, the limit towards 0.5
    is the further of the two intervals' limits, and p the larger of their p-values.
    """
    few = misranked(auc, np.minimum(cases, controls)) < FEW_MISRANKED
    weak = np.flatnonzero((few | (se == 0)) & ~np.isnan(se))
    if not len(weak):
        return given
    low, high, p_value = given.low.copy(), given.high.copy(), given.p_value.copy()
    method = given.method.astype(object)
    auc, cases, controls, flat = auc[weak], cases[weak], controls[weak], se[weak] == 0
    score_low, score_high = _score_limits(auc, cases, controls, level)
    lowered = flat | ((auc >= 0.5) & (score_low < low[weak]))
    raised = flat | ((auc <= 0.5) & (score_high > high[weak]))
    low[weak[lowered]], high[weak[raised]] = score_low[lowered], score_high[raised]
    score_p = _p((auc - 0.5) / np.sqrt(newcombe_variance(0 * auc + 0.5, cases, controls)))
    p_value[weak] = np.where(flat, score_p, np.fmax(p_value[weak], score_p))
    for index in weak[lowered | raised]:
        method[index] = method[index].removesuffix("-logit") + "-newcombe"
    method[weak[flat]] = "newcombe"
    return Intervals(low, high, p_value, method)


def closed_form(
    auc: Floats,
    se: Floats,
    cases: Floats,
    controls: Floats,
    level: float,
    source: str,
    *,
    auto: bool,
) -> Intervals:
    """The ``auto`` interval, or else the plain one. ``source`` names where ``se`` came from."""
    se = np.where(se < 1e-12, 0, se)
    if not auto:
        return plain(auc, se, level, source)
    return guarded(on_logit_scale(auc, se, level, source), auc, se, cases, controls, level)


def _score_limits(auc: Floats, cases: Floats, controls: Floats, level: float) -> Floats:
    """The AUCs whose own variance puts the observed one at the critical distance, by bisection."""
    inner, outer = np.stack([auc, auc]), np.stack([0 * auc, 0 * auc + 1])
    squared = critical(level) ** 2
    for _ in range(45):
        middle = (inner + outer) / 2
        accepted = (auc - middle) ** 2 <= squared * newcombe_variance(middle, cases, controls)
        inner, outer = np.where(accepted, middle, inner), np.where(accepted, outer, middle)
    return inner


def _p(z: Floats) -> Floats:
    return np.maximum(2 * ndtr(-np.abs(z)), 1e-300)
