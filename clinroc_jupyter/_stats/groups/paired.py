"""Two yes/no tests of the same patients, compared on one measure."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.fourfold import FN, TP
from clinroc_jupyter._stats.linearised import contributions, cross, row_weights
from clinroc_jupyter._stats.results import Bools, Comparison, Estimate, Floats, tail
from clinroc_jupyter._stats.significance import SMALLEST_P

PREDICTIVE_VALUES = ("ppv", "npv")
PAIRED_MEASURES = ("sensitivity", "specificity", "accuracy", *PREDICTIVE_VALUES)
EXACT_BELOW = 25  # discordant pairs


@dataclass(frozen=True, eq=False)
class _Rate:
    """The share of the ``judged`` rows in which a test is ``correct``."""

    judged: Bools
    correct: Bools
    total: float
    estimate: Estimate

    @staticmethod
    def of(positive: Bools, case: Bools, measure: str, design: Design, level: float) -> "_Rate":
        judged = {
            "sensitivity": case,
            "specificity": ~case,
            "accuracy": np.ones_like(case),
            "ppv": positive,
            "npv": ~positive,
        }[measure]
        correct = judged & (positive == case)
        table = cross(correct, judged, design)
        total = float(table.cells @ (TP + FN))
        return _Rate(judged, correct, total, table.proportion(TP, FN, level, "wilson"))

    def errors(self, around: float, design: Design) -> Floats:
        return contributions((self.correct - around * self.judged) / self.total, design)


def compare_tests(
    first: Bools,
    second: Bools,
    case: Bools,
    measure: str,
    design: Design,
    *,
    level: float = 0.95,
    method: str = "auto",
    alternative: str = "two-sided",
) -> Comparison:
    """The first test's measure less the second's. The statistic is a chi-square on 1 df.

    Sensitivity, specificity and accuracy get McNemar's (1947) test: ``method`` is ``mcnemar``,
    ``mcnemar-exact`` or ``auto``. Predictive values get Kosinski's test. With sampling weights or
    repeated rows, every measure gets the generalised score test.
    """
    a, b = (_Rate.of(positive, case, measure, design, level) for positive in (first, second))
    weight, n = row_weights(design.weight, len(case)), design.size(a.judged | b.judged)
    if not (a.total and b.total):
        return Comparison(Estimate(math.nan, level=level), math.nan, math.nan, n, "none")
    if design.simple and measure not in PREDICTIVE_VALUES:
        pairs = cross(a.correct[a.judged], b.correct[a.judged], design.take(a.judged)).cells
        difference = _square_and_add(a, b, _corrected_phi(pairs), design, "newcombe")
        statistic, p_value, method = _mcnemar(int(pairs[1]), int(pairs[2]), method, alternative)
        return Comparison(difference, statistic, p_value, n, method)
    pooled = float(weight @ a.correct + weight @ b.correct) / (a.total + b.total)
    if design.simple:
        method, variance = "kosinski", _kosinski_variance(a, b, pooled, weight)
    else:
        # Leisenring, Alonzo and Pepe (2000). For independent pairs it is McNemar's variance.
        errors = a.errors(pooled, design) - b.errors(pooled, design)
        method, variance = "generalised-score", float(errors @ errors)
    difference = _square_and_add(a, b, _correlation(a, b, design), design, "square-and-add")
    z = difference.value / math.sqrt(variance) if variance > 1e-24 else math.nan
    return Comparison(difference, z**2, tail(z, alternative), n, method)


def _mcnemar(
    first_only: int, second_only: int, method: str, alternative: str
) -> tuple[float, float, str]:
    """Without a continuity correction. The exact form is the binomial test of a half."""
    discordant = first_only + second_only
    z = (first_only - second_only) / math.sqrt(discordant) if discordant else math.nan
    if method == "mcnemar" or (method == "auto" and discordant >= EXACT_BELOW):
        return z**2, tail(z, alternative), "mcnemar"
    less, greater = bdtr([first_only, second_only], discordant, 0.5)
    p_value = {"two-sided": 2 * min(less, greater), "less": less, "greater": greater}[alternative]
    return z**2, float(np.clip(p_value, SMALLEST_P, 1)), "mcnemar-exact"


def _kosinski_variance(a: _Rate, b: _Rate, pooled: float, weight: Floats) -> float:
    """The denominator of the weighted generalised score statistic (Kosinski, Stat Med 2013).

    His p(1 - p) - 2C is summed here over the patients whom only one of the tests calls.
    """
    squares = ((a.correct | b.correct) - pooled) ** 2
    return float(weight @ (squares * (a.judged != b.judged))) / (a.total * b.total)


def _corrected_phi(pairs: Floats) -> float:
    """The correlation of a 2x2 table, with Newcombe's continuity correction where positive."""
    both, first_only, second_only, neither = pairs
    margins = (both + first_only) * (second_only + neither)
    margins *= (both + second_only) * (first_only + neither)
    excess = both * neither - first_only * second_only
    if excess > 0:
        excess = max(excess - pairs.sum() / 2, 0)
    return float(excess / math.sqrt(margins)) if margins else 0.0


def _correlation(a: _Rate, b: _Rate, design: Design) -> float:
    of_a, of_b = (rate.errors(rate.estimate.value, design) for rate in (a, b))
    spread = math.sqrt((of_a @ of_a) * (of_b @ of_b))
    return float(of_a @ of_b) / spread if spread else 0.0


def _square_and_add(
    first: _Rate, second: _Rate, correlation: float, design: Design, method: str
) -> Estimate:
    """Limits of a difference from the two Wilson intervals (Newcombe, 1998, paired method 10)."""

    def combined(x: float, y: float) -> float:
        return math.sqrt(max(x**2 + y**2 - 2 * correlation * x * y, 0))

    a, b = first.estimate, second.estimate
    value = a.value - b.value
    low = value - combined(a.value - a.low, b.high - b.value)
    high = value + combined(a.high - a.value, b.value - b.low)
    se = np.linalg.norm(first.errors(a.value, design) - second.errors(b.value, design))
    return Estimate(value, max(low, -1), min(high, 1), float(se), a.level, method)
