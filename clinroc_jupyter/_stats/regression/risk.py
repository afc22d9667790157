"""Statistics of predicted probabilities: those of the table of counts, the NRI and the IDI."""

import math
from dataclasses import dataclass, replace

import numpy as np

from clinroc_jupyter._stats.bootstrap import CurveStatistic
from clinroc_jupyter._stats.counts import Counts, ratio
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.linearised import needs_sandwich, sandwich
from clinroc_jupyter._stats.results import Bools, Estimate, Floats, Ints, wald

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


@dataclass(frozen=True)
class Reclassification:
    """The category-free net reclassification improvement, its two parts, and the IDI."""

    nri: Estimate
    nri_events: Estimate
    nri_nonevents: Estimate
    idi: Estimate

    def __repr__(self) -> str:
        return (
            f"NRI              {self.nri!r}\n"
            f"  in cases       {self.nri_events!r}\n"
            f"  in controls    {self.nri_nonevents!r}\n"
            f"IDI              {self.idi!r}"
        )


def reclassify(
    old: Floats,
    new: Floats,
    case: Bools,
    weight: Floats | None,
    patient: Ints | None,
    level: float,
    *,
    frequency: bool,
) -> Reclassification:
    """The category-free NRI (Pencina, D'Agostino and Steyerberg 2011) and the IDI (Pencina 2008).

    The NRI is the net share of cases moved up plus the net share of controls moved down; the IDI
    takes the mean change in probability instead of its sign. The Wald intervals treat both sets
    of probabilities as fixed, and stop at the values that the statistic can take. With few
    patients in a class they are Student's, and robust errors are the jackknife's.
    """
    robust = needs_sandwich(weight, patient, frequency=frequency)
    weights = np.ones(len(case)) if weight is None else weight
    method = "robust-wald" if robust else "wald"
    design = Design(weight, frequency, patient)
    gain = np.where(case, new - old, old - new)

    def summed_means(values: Floats, classes: list[Bools], ddof: int) -> Estimate:
        df = design.freedom(case)
        if len(classes) == 1 and math.isfinite(df):
            df = max(design.effective_patients(classes[0]) - 1, 1)
        value, variance, influence = 0.0, 0.0, np.zeros(len(values))
        for rows in classes:
            total = weights[rows].sum()
            if not total:
                return Estimate(math.nan, level=level)
            mean = weights[rows] @ values[rows] / total
            value += mean
            deviation = values[rows] - mean
            influence[rows] = weights[rows] * deviation / total
            units = rows.sum() if patient is None else len(np.unique(patient[rows]))
            if (units if robust else total) < 2:
                variance = math.nan
            elif not robust:
                variance += influence[rows] @ deviation / (total - ddof)
            elif math.isfinite(df):
                unit = np.arange(rows.sum()) if patient is None else patient[rows]
                leverage = np.bincount(unit, weights[rows])[unit] / total
                influence[rows] = ratio(influence[rows], 1 - leverage)
        if robust:
            variance += sandwich(influence[:, None], patient).item()
        # When everybody moves alike the variance is 0 but for rounding, and says nothing.
        if not variance > 1e-24:
            return Estimate(value, level=level)
        estimate, bound = wald(value, math.sqrt(variance), level, method, df), len(classes)
        return replace(estimate, low=max(estimate.low, -bound), high=min(estimate.high, bound))

    moves = np.sign(gain)
    return Reclassification(
        nri=summed_means(moves, [case, ~case], ddof=0),
        nri_events=summed_means(moves, [case], ddof=0),
        nri_nonevents=summed_means(moves, [~case], ddof=0),
        idi=summed_means(gain, [case, ~case], ddof=1),
    )
