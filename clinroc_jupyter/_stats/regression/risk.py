"""Statistics of predicted probabilities that follow from the table of counts."""

import numpy as np

from clinroc_jupyter._stats.bootstrap import CurveStatistic
from clinroc_jupyter._stats.counts import Counts, ratio
from clinroc_jupyter._stats.results import Bools, Floats

_EXACT_FIT = 5e-4  # a chi-square on 2 df that new patients reach once in 4,000 studies


def brier_and_oe(cutoffs: Floats) -> CurveStatistic:
    """The Brier score (1950), and the ratio of observed to expected events."""
    p = cutoffs[1:]

    def statistic(counts: Counts) -> Floats:
        cases, controls = np.diff(counts.tp), np.diff(counts.fp)
        brier = (cases @ (1 - p) ** 2 + controls @ p**2) / (counts.cases + counts.controls)
        expected = (cases + controls) @ p
        observed = ratio(counts.cases, np.where(expected > 0, expected, np.nan))
        return np.stack([brier, observed], axis=-1)

    return statistic


def at_prevalence(counts: Counts, prevalence: float | None) -> Counts:
    """The same sensitivities and specificities in a population with another share of cases."""
    if prevalence is None:
        return counts
    return Counts(prevalence * counts.sensitivity, (1 - prevalence) * counts.false_positive_rate)


def treated(cutoffs: Floats, thresholds: Floats) -> CurveStatistic:
    """Of treating everyone whose risk is at least the threshold, three runs of values.

    They are the net benefit (Vickers and Elkin, 2006), the sensitivity and the false-positive rate.
    """
    steps = np.searchsorted(-cutoffs, -thresholds, "right") - 1

    def statistic(counts: Counts) -> Floats:
        called, cases, controls = counts.take(steps), counts.tp[..., -1:], counts.fp[..., -1:]
        benefit = (called.tp - called.fp * (thresholds / (1 - thresholds))) / (cases + controls)
        return np.concatenate([benefit, ratio(called.tp, cases), ratio(called.fp, controls)], -1)

    return statistic


def net_benefit(runs: Floats, thresholds: Floats, prevalence: float | None) -> Floats:
    """From the values of ``treated``. It is linear in them, so it serves replicates too."""
    benefit, sensitivity, rate = np.split(runs, 3, axis=-1)
    if prevalence is None:
        return benefit
    return prevalence * sensitivity - (1 - prevalence) * rate * thresholds / (1 - thresholds)


def treat_all(counts: Counts, thresholds: Floats) -> Floats:
    prevalence = counts.cases / (counts.cases + counts.controls)
    return prevalence - (1 - prevalence) * thresholds / (1 - thresholds)


def fitted_to(risk: Floats, case: Bools, weight: Floats | None) -> bool:
    """Whether the calibration intercept is 0 and the slope 1, but for rounding.

    A logistic regression's own rows meet both exactly. This is the lower tail of Cox's (1958)
    score test of the two.
    """
    inner = (risk > 0) & (risk < 1)
    if np.any(risk[~inner] != case[~inner]) or inner.sum() < 3:
        return False
    p, count = risk[inner], 1.0 if weight is None else weight[inner] / weight.mean()
    terms = np.stack([np.ones(len(p)), np.log(p / (1 - p))])
    score = terms @ (count * (case[inner] - p))
    information = (terms * (count * p * (1 - p))) @ terms.T
    return bool(np.ptp(p) > 0 and score @ np.linalg.pinv(information) @ score < _EXACT_FIT)
