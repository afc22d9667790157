"""Rules that choose a cut-off, what a test does there, and how much the choice flatters it."""

from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

import numpy as np

from clinroc_jupyter._stats.bootstrap import CurveStatistic
from clinroc_jupyter._stats.counts import Counts, ratio
from clinroc_jupyter._stats.results import Estimate, Floats, Ints

OPTIMISING = ("youden", "topleft", "f1")
CONSTRAINED = ("sensitivity", "specificity")
WEIGHABLE = ("youden", "topleft")

_DENOMINATOR = 1_000_000
_ROUNDING = 1e-12
_TOWARDS_SENSITIVITY = 1e-10  # enough to tip a tie between resampled steps


@dataclass(frozen=True)
class Rule:
    """One of OPTIMISING, or one of CONSTRAINED with its ``minimum``.

    ``cost`` is that of a missed case over a false alarm (Perkins and Schisterman, 2006).
    """

    kind: str
    minimum: float = 0.0
    cost: float | None = None
    prevalence: float | None = None

    def __str__(self) -> str:
        return f"{self.kind} >= {self.minimum:.12g}" if self.kind in CONSTRAINED else self.kind


def optima(counts: Counts, rule: Rule) -> tuple[Ints, int]:
    """Every step of the curve that is optimal, and the one that is chosen.

    That is the most sensitive; under a minimum of specificity, the most specific of the equally
    sensitive. Whole counts are compared exactly, so that rounding neither makes nor breaks a tie.
    """
    merit = _merit(rule, counts.tp, counts.fp, counts.cases, counts.controls, float)
    best = np.flatnonzero(merit >= merit.max() - _ROUNDING * max(1, abs(merit.max())))
    cells = np.array([counts.tp[best], counts.fp[best]])
    totals = float(counts.cases), float(counts.controls)
    whole = not np.any(cells % 1) and all(total.is_integer() for total in totals)
    if len(best) > 1 and whole and rule.kind in OPTIMISING:
        tp, fp = cells.astype(np.int64).astype(object)
        exact = _merit(rule, tp, fp, Fraction(totals[0]), Fraction(totals[1]), _fraction)
        best = best[exact == exact.max()]
    return best, int(best[0] if rule.kind == "specificity" else best[-1])


def _fraction(number: float) -> Fraction:
    return Fraction(number).limit_denominator(_DENOMINATOR) or Fraction(number)


def _merit(rule: Rule, tp: Any, fp: Any, cases: Any, controls: Any, number: Any) -> Any:
    """What the rule maximises, in floats or in Fractions."""
    if rule.kind == "f1":
        return 2 * tp / (tp + fp + cases)
    sensitivity, rate = tp * (1 / cases), fp * (1 / controls)
    if rule.kind == "sensitivity":
        return np.where(sensitivity >= rule.minimum - _ROUNDING, -rate, -2)
    if rule.kind == "specificity":
        return np.where(1 - rate >= rule.minimum - _ROUNDING, sensitivity, -2)
    weight = 1
    if rule.cost is not None:
        odds = controls / cases
        if rule.prevalence is not None:
            prevalence = number(_fraction(rule.prevalence))
            odds = (1 - prevalence) / prevalence
        weight = odds / number(_fraction(rule.cost))
    if rule.kind == "youden":
        return sensitivity - weight * rate
    return -((1 - sensitivity) ** 2) - weight * rate**2


def rechosen(original: Counts, rule: Rule) -> CurveStatistic:
    """For each resample: the step that the rule chooses there, and two optimisms.

    Those are its sensitivity and specificity in the resample less those in the original sample
    (Harrell, Lee and Mark, 1996).
    """

    def statistic(counts: Counts) -> Floats:
        cases, controls = counts.tp[:, -1:].astype(float), counts.fp[:, -1:].astype(float)
        tp, fp = counts.tp.astype(float, copy=False), counts.fp.astype(float, copy=False)
        if np.ptp(cases) == np.ptp(controls) == 0:  # stratified: plain numbers are quicker
            cases, controls = cases[0, 0], controls[0, 0]
        with np.errstate(divide="ignore", invalid="ignore"):
            merit = _merit(rule, tp, fp, cases, controls, float)
            merit += tp * (_TOWARDS_SENSITIVITY / cases)
        # argmax takes the first of equal steps: the one whose score the resample holds.
        step = merit.argmax(axis=1)
        each = np.arange(len(step))
        sensitivity = ratio(counts.tp[each, step], counts.cases)
        rate = ratio(counts.fp[each, step], counts.controls)
        return np.column_stack(
            [
                np.where(np.isnan(sensitivity + rate), np.nan, step),
                sensitivity - original.sensitivity[step],
                original.false_positive_rate[step] - rate,
            ]
        )

    return statistic


@dataclass(frozen=True)
class OperatingPoint:
    """A patient is positive when ``score operator cutoff``.

    ``text`` is the cut-off as it should be printed: with enough digits to give this 2x2 table, or
    as the grade or detection limit that it stands for. ``midpoint`` lies halfway to the next
    observed score. ``rule`` is ``fixed`` for a given cut-off; otherwise ``ties`` holds every
    cut-off that the rule finds optimal. ``prevalence`` is the one stated for PPV and NPV, if any.
    """

    cutoff: float
    text: str
    midpoint: float
    operator: str
    rule: str
    ties: tuple[float, ...]
    prevalence: float | None
    tp: float
    fp: float
    fn: float
    tn: float
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    accuracy: Estimate
    false_positive_rate: Estimate
    false_negative_rate: Estimate
    lr_positive: Estimate
    lr_negative: Estimate
    odds_ratio: Estimate
    f1: Estimate
    youden: Estimate

    def __repr__(self) -> str:
        cells = ", ".join(f"{c} {getattr(self, c):.10g}" for c in ("tp", "fp", "fn", "tn"))
        lines = [f"Positive when {self.operator} {self.text} ({self.rule}): {cells}"]
        lines += [f"  {name:<20} {getattr(self, name)!r}" for name in MEASURES]
        if self.prevalence is not None:
            lines.append(f"  ppv and npv are for a prevalence of {self.prevalence:g}")
        return "\n".join(lines)


MEASURES = tuple(field.name for field in fields(OperatingPoint) if field.type is Estimate)
