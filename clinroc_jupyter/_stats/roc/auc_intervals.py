"""An AUC's variance and its interval, and the test of 0.5 that agrees with that interval."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtr

from clinroc_jupyter._stats.counts import Counts, Tally, ratio
from clinroc_jupyter._stats.results import Floats, critical
from clinroc_jupyter._stats.roc.areas import auc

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


# The variance of an AUC from placement values (DeLong, DeLong and Clarke-Pearson, 1988).
def _deviations(counts: Counts) -> tuple[Floats, Floats]:
    """At each distinct score, a case's and a control's placement less the AUC.

    Scaled so that the variance is the sum of their squares over patients.
    """
    tp, fp, cases, controls = counts.tp, counts.fp, float(counts.cases), float(counts.controls)
    area = auc(counts)
    # A case outranks the controls below it, and half of those tied with it; likewise a control.
    of_case, of_control = fp[1:] + fp[:-1], tp[1:] + tp[:-1]
    of_case -= 2 * controls * (1 - area)
    of_case /= -2 * controls * math.sqrt(cases * (cases - 1))
    of_control -= 2 * cases * area
    of_control /= 2 * cases * math.sqrt(controls * (controls - 1))
    return of_case, of_control


def variance(counts: Counts) -> float:
    """Needs two cases and two controls."""
    of_case, of_control = _deviations(counts)
    of_case *= of_case
    of_control *= of_control
    return float(np.diff(counts.tp) @ of_case + np.diff(counts.fp) @ of_control)


def influence(counts: Counts, tally: Tally, frequency: Floats | None) -> Floats:
    """A value for each row: its products with another score's sum to the covariance of the AUCs."""
    of_case, of_control = _deviations(counts)
    values = np.empty(len(tally.case_rows) + len(tally.control_rows))
    values[tally.case_rows] = np.repeat(of_case, np.diff(tally.cases))
    values[tally.control_rows] = np.repeat(of_control, np.diff(tally.controls))
    return values if frequency is None else values * np.sqrt(frequency)
