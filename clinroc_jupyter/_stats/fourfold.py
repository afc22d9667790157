"""The measures of a 2x2 table, each with an interval in closed form.

For weighted or repeated rows the variances come from Taylor linearisation over patients, and a
proportion uses its effective sample size (Korn and Graubard, 1998). For independent patients all of
this reduces exactly to the textbook formulas.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, expit, logit

from clinroc_jupyter._stats.counts import ratio, totals
from clinroc_jupyter._stats.design import FEW_IN_CLASS, Design
from clinroc_jupyter._stats.results import Bools, Estimate, Floats, critical

TP, FP, FN, TN = np.eye(4)
EMPTY_CELL = "wilson-ratio"


@dataclass(frozen=True, eq=False)
class Fourfold:
    """``cells`` is tp, fp, fn, tn; ``moments`` sums each patient's outer product of them."""

    cells: Floats
    moments: Floats
    observations: Floats

    @staticmethod
    def of_counts(cells: Floats) -> "Fourfold":
        return Fourfold(cells, np.diag(cells), cells)

    @staticmethod
    def of_rows(positive: Bools, case: Bools, design: Design) -> "Fourfold":
        cell = 2 * ~positive + ~case
        weight = np.ones(len(cell)) if design.weight is None else design.weight
        cells = totals(cell, weight, 4)
        observations = cells if design.frequency else totals(cell, np.sign(weight), 4)
        if design.patient is None:
            return Fourfold(cells, np.diag(totals(cell, weight**2, 4)), observations)
        slots = 4 * (int(design.patient.max()) + 1)
        patients = totals(4 * design.patient + cell, weight, slots).reshape(-1, 4)
        return Fourfold(cells, patients.T @ patients, observations)

    def proportion(self, hits: Floats, misses: Floats, level: float, method: str) -> Estimate:
        """Wilson (1927), or Clopper and Pearson (1934) for ``exact``."""
        both = hits + misses
        total = float(self.cells @ both)
        if not total > 0:
            return Estimate(math.nan, level=level)
        p = float(self.cells @ hits) / total
        variance = self._variance((hits - p * both) / total)
        patients, observations = total**2 / self._variance(both), float(self.observations @ both)
        if variance > 1e-12 * p * (1 - p) / total and 0 < p < 1:
            n = p * (1 - p) / variance
        else:
            n = patients
        n = min(n, observations)
        # Where each patient is worth exactly one, the proportion is a plain binomial one.
        worth = (
            n if math.isclose(n, patients) else n * for_few_clusters(patients, observations, level)
        )
        low, high = (wilson if method == "wilson" else _clopper_pearson)(p, worth, level)
        return Estimate(p, low, high, math.sqrt(p * (1 - p) / n), level, method)

    def quotient(self, above: list[Floats], below: list[Floats], level: float) -> Estimate:
        """A ratio of products of sums of cells, by the log method (Simel et al., 1991).

        ``se`` is that of its logarithm. An empty cell leaves no interval.
        """
        sums = np.array([*above, *below]) @ self.cells
        value = float(ratio(sums[: len(above)].prod(), sums[len(above) :].prod()))
        if not sums.all():
            return Estimate(value, level=level)
        signs = np.repeat([1, -1], [len(above), len(below)])
        se = math.sqrt(self._variance((signs / sums) @ np.array([*above, *below])))
        margin = math.exp(critical(level) * se)
        return Estimate(value, value / margin, value * margin, se, level, "log")

    def _variance(self, gradient: Floats) -> float:
        return max(float(gradient @ self.moments @ gradient), 0.0)

    def _padded(self, level: float) -> "Fourfold":
        """With z²/2 patients added to each cell: Mercaldo's adjustment for an empty one."""
        classes = np.array([TP + FN, FP + TN, TP + FN, FP + TN])
        each = ratio(np.einsum("ai,ij,aj->a", classes, self.moments, classes), classes @ self.cells)
        added = critical(level) ** 2 / 2
        moments = self.moments + np.diag(added * each**2)
        return Fourfold(self.cells + added * each, moments, self.observations + added)


_LR_POSITIVE = [TP, FP + TN], [FP, TP + FN]
_LR_NEGATIVE = [FN, FP + TN], [TN, TP + FN]


def measures(
    table: Fourfold, level: float, method: str, prevalence: float | None, *, auto: bool = False
) -> dict[str, Estimate]:
    """Every measure of the table, by name. ``prevalence`` restates the predictive values.

    With ``auto``, a ratio that an empty cell makes 0 or infinite gets an interval too.
    """
    shares = {
        "sensitivity": (TP, FN),
        "specificity": (TN, FP),
        "false_positive_rate": (FP, TN),
        "false_negative_rate": (FN, TP),
        "ppv": (TP, FP),
        "npv": (TN, FN),
        "accuracy": (TP + TN, FP + FN),
    }
    estimates = {name: table.proportion(*cells, level, method) for name, cells in shares.items()}
    estimates["lr_positive"] = table.quotient(*_LR_POSITIVE, level)
    estimates["lr_negative"] = table.quotient(*_LR_NEGATIVE, level)
    estimates["odds_ratio"] = table.quotient([TP, TN], [FP, FN], level)
    if auto:
        estimates |= with_empty_cell(estimates)
    estimates["f1"] = _f1(table.proportion(TP, FP + FN, level, method))
    estimates["youden"] = _youden(estimates["sensitivity"], estimates["specificity"])
    if prevalence is not None:
        estimates["ppv"] = _predictive(table, *_LR_POSITIVE, prevalence, level)
        estimates["npv"] = _predictive(
            table, _LR_NEGATIVE[1], _LR_NEGATIVE[0], 1 - prevalence, level
        )
    return estimates


def with_empty_cell(estimates: dict[str, Estimate]) -> dict[str, Estimate]:
    """The ratios that are 0 or infinite, with limits from those of the rates that they divide."""
    hit, miss = estimates["sensitivity"], estimates["false_negative_rate"]
    alarm, cleared = estimates["false_positive_rate"], estimates["specificity"]
    # Either pair of odds gives the odds ratio. This one has a 0, where the other has an infinity.
    odds = (hit, alarm) if 0 in (hit.value, alarm.value) else (cleared, miss)
    parts = {"lr_positive": (hit, alarm), "lr_negative": (miss, cleared)}
    parts["odds_ratio"] = _odds(odds[0]), _odds(odds[1])
    return {
        name: _ratio_with_zero(*rates)
        for name, rates in parts.items()
        if estimates[name].value in (0, math.inf)
    }


def _odds(rate: Estimate) -> Estimate:
    shares = np.array([rate.value, rate.low, rate.high])
    value, low, high = ratio(shares, 1 - shares)
    return Estimate(value, low, high, level=rate.level)


def _ratio_with_zero(above: Estimate, below: Estimate) -> Estimate:
    """Donner and Zou's (2012) limits of a ratio, one of whose terms is 0."""
    zero, other = (above, below) if above.value == 0 else (below, above)
    least = other.low
    if math.isfinite(other.value):
        least = math.sqrt(other.low * (2 * other.value - other.low))
    if above.value == 0:
        return Estimate(0, 0, zero.high / least, level=above.level, method=EMPTY_CELL)
    return Estimate(math.inf, least / zero.high, math.inf, level=above.level, method=EMPTY_CELL)


def for_few_clusters(patients: float, observations: float, level: float) -> float:
    """Korn and Graubard's (1998) factor on an effective size whose variance rests on few patients.

    It is 1 where each observation is a patient.
    """
    if patients >= min(FEW_IN_CLASS, observations - 1e-9):
        return 1.0
    with_all, with_few = (critical(level, max(n - 1, 1)) for n in (observations, patients))
    return (with_all / with_few) ** 2


def wilson(p: float, n: float, level: float) -> tuple[float, float]:
    """The score limits of a proportion, without continuity correction (Wilson, 1927)."""
    pull = critical(level) ** 2 / n
    centre, margin = p + pull / 2, math.sqrt(pull * (p * (1 - p) + pull / 4))
    low, high = (centre - margin) / (1 + pull), (centre + margin) / (1 + pull)
    return low if p > 0 else 0.0, high if p < 1 else 1.0


def _clopper_pearson(p: float, n: float, level: float) -> tuple[float, float]:
    hits, misses = p * n, (1 - p) * n
    low = betaincinv(hits, misses + 1, (1 - level) / 2) if p > 0 else 0.0
    return low, betaincinv(hits + 1, misses, (1 + level) / 2) if p < 1 else 1.0


def _f1(overlap: Estimate) -> Estimate:
    """F1 rises with the proportion J = tp / (tp + fp + fn), so J's limits carry over."""
    value, low, high = (2 * j / (1 + j) for j in (overlap.value, overlap.low, overlap.high))
    se = 2 * overlap.se / (1 + overlap.value) ** 2
    return Estimate(value, low, high, se, overlap.level, overlap.method)


def _youden(sensitivity: Estimate, specificity: Estimate) -> Estimate:
    """Square-and-add limits from those of the two proportions (Newcombe, 1998, method 10)."""
    value = sensitivity.value + specificity.value - 1
    if math.isnan(value):
        return Estimate(value, level=sensitivity.level)
    below = math.hypot(sensitivity.value - sensitivity.low, specificity.value - specificity.low)
    above = math.hypot(sensitivity.high - sensitivity.value, specificity.high - specificity.value)
    se = math.hypot(sensitivity.se, specificity.se)
    return Estimate(value, value - below, value + above, se, sensitivity.level, "square-and-add")


def _predictive(
    table: Fourfold, above: list[Floats], below: list[Floats], prior: float, level: float
) -> Estimate:
    """Bayes' rule on a likelihood ratio and its limits (Mercaldo, Lau and Zhou, 2007)."""

    def posterior(likelihood: float) -> float:
        return float(expit(logit(prior) + math.log(likelihood))) if likelihood else 0.0

    likelihood = table.quotient(above, below, level)
    value, method = posterior(likelihood.value), "mercaldo"
    if math.isnan(value):
        return Estimate(value, level=level)
    if not likelihood.se > 0:
        likelihood, method = table._padded(level).quotient(above, below, level), "mercaldo-adjusted"
    low, high = min(posterior(likelihood.low), value), max(posterior(likelihood.high), value)
    return Estimate(value, low, high, likelihood.se * value * (1 - value), level, method)
