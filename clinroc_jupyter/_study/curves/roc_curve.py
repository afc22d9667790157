"""Anything that has a ROC curve: one binary curve, or an average of several."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property

import numpy as np

from clinroc_jupyter._stats.bootstrap import CurveStatistic, Resampling, Statistic, resample_rows
from clinroc_jupyter._stats.counts import Counts, Detail
from clinroc_jupyter._stats.design import Design, degrees_of_freedom
from clinroc_jupyter._stats.resampled import Resampled
from clinroc_jupyter._stats.results import Bools, Estimate, Floats, Ints
from clinroc_jupyter._stats.roc import areas, auc_intervals, binormal
from clinroc_jupyter._study.curves import allowance
from clinroc_jupyter._study.curves.allowance import Allowance
from clinroc_jupyter._study.request.settings import Settings

_FEWEST_FOR_TEST = 5  # patients in a class
_MOST_FOR_BANDS = 10_000  # resamples; each keeps about a hundred values


class RocCurve(ABC):
    """Costly results are computed on first use, once. ``rows`` marks its rows of the study.

    ``cross_validated`` says that the scores are held-out ones, of a model fitted to these patients.
    """

    source = "delong"  # of the closed-form standard error, where there is one
    stratified = True
    moved = 0.0  # from the area of pooled held-out scores to the mean of the refits' own

    def __init__(
        self,
        rows: Bools,
        design: Design,
        strata: Ints,
        settings: Settings,
        *,
        cross_validated: bool,
    ) -> None:
        self.rows, self.design, self.strata, self.settings = rows, design, strata, settings
        self.cross_validated = cross_validated
        self._estimates: dict[Hashable, list[Estimate]] = {}

    @property
    @abstractmethod
    def patients(self) -> tuple[int, int]:
        """The numbers of independent cases and controls, for an average those that limit it."""

    @property
    @abstractmethod
    def effective_patients(self) -> Floats:
        """For each class, how many equally weighted patients it is worth."""

    @property
    @abstractmethod
    def line(self) -> tuple[Floats, Floats]:
        """False-positive rates and sensitivities at every corner."""

    @abstractmethod
    def observed(self, statistic: CurveStatistic) -> Floats:
        """The sample's own value of a statistic."""

    @abstractmethod
    def of_weights(self, statistic: CurveStatistic, detail: Detail) -> Statistic:
        """The statistic as a function of the rows' weights."""

    @property
    def se(self) -> float | None:
        """The AUC's standard error in closed form; None where only the bootstrap applies."""
        return None

    @property
    def influence(self) -> Floats | None:
        """A value for each row, whose products with another score's sum to their covariance."""
        return None

    @property
    def width(self) -> int:
        """About how many numbers one resample needs."""
        return len(self.strata)

    @cached_property
    def n(self) -> int:
        return self.design.size(np.ones(len(self.strata), bool))

    @property
    def defined(self) -> bool:
        return min(self.patients) > 0

    @property
    def enough(self) -> bool:
        """Whether there can be an interval."""
        return min(self.patients) > 1

    @cached_property
    def area(self) -> float:
        return float(self.observed(areas.auc)) if self.defined else math.nan

    @property
    def tested(self) -> float:
        """The AUC that ``auc`` and tests are of. Its variance is that of ``area``."""
        return min(max(self.area + self.moved, 0.0), 1.0) if self.moved else self.area

    @property
    def flat(self) -> bool:
        """Whether the AUC has no variance: the classes are separated, or the score is constant."""
        if not self.enough:
            return False
        if self.se is not None:
            return self.se < 1e-12
        if abs(self.area - 0.5) < 1e-12:
            return bool(np.allclose(*self.line, rtol=0, atol=1e-12))
        return min(self.area, 1 - self.area) < 1e-12

    @property
    def auc(self) -> Estimate:
        return self._judged[0]

    @property
    def p_value(self) -> float:
        """Against an AUC of 0.5, by the test that agrees with the interval.

        ``ci: auto`` gives none for a handful of patients, in whom it would reject up to 10%.
        """
        if self.settings.ci == "auto" and min(self.patients) < _FEWEST_FOR_TEST:
            return math.nan
        return self._judged[1]

    @cached_property
    def freedom(self) -> float:
        """About how many degrees of freedom the AUC's variance has."""
        everyone = self.design.effective_patients(np.ones(len(self.strata), bool))
        # A patient with rows in two classes must not count twice.
        return min(degrees_of_freedom(self.effective_patients), max(everyone - 1, 1))

    @cached_property
    def allowance(self) -> Allowance:
        """By how much the AUC's interval is widened. Only ``ci: auto`` widens it."""
        if self.settings.ci != "auto" or not self.enough:
            return Allowance()
        return Allowance(
            allowance.REFITTING if self.cross_validated else 1.0,
            allowance.for_few_patients(self.freedom) if self.se is None else 1.0,
        )

    @property
    def by_formula(self) -> bool:
        """Whether the AUC's interval needs no bootstrap."""
        return self.settings.closed_form and self.se is not None

    @property
    def interval_method(self) -> str:
        """The ``method`` of ``auc``, found without resampling.

        A bootstrap is named ``-newcombe`` wherever the score limit is consulted, though the result
        is so named only if that limit was the further.
        """
        if self.by_formula or not self.enough:
            return self.auc.method
        if self.settings.ci == "bca":
            return "bca"
        method = self.allowance.named("bootstrap")
        if not self.settings.closed_form:
            return method
        if self.flat:
            return "newcombe"
        few = auc_intervals.misranked(self.tested, min(self.patients)) < auc_intervals.FEW_MISRANKED
        return f"{method}-newcombe" if few and self.guarded else method

    @cached_property
    def _judged(self) -> tuple[Estimate, float]:
        level = self.settings.level
        if not self.enough:
            return Estimate(self.tested, level=level), math.nan
        area, (cases, controls) = np.array([self.tested]), np.array(self.patients, float)[:, None]
        if self.settings.closed_form and self.se is not None:
            se = self.se * self.allowance.factor
            intervals = self.around(self.tested, se)
        else:
            resampled = self.resample(areas.auc, detail="corners").moved(self.moved)
            resampled = resampled.widened(self.allowance.factor)
            (plain,) = resampled.estimates(level)
            se, p_value = plain.se, np.array([resampled.p_value(0.5)])
            low, high = np.clip([[plain.low], [plain.high]], 0, 1)
            method = np.array([self.allowance.named(plain.method)])
            intervals = auc_intervals.Intervals(low, high, p_value, method)
            if self.settings.closed_form and (se == 0 or self.guarded):
                intervals = auc_intervals.guarded(
                    intervals, area, resampled.se, cases, controls, level
                )
        estimate = Estimate(
            self.tested, intervals.low[0], intervals.high[0], se, level, str(intervals.method[0])
        )
        return estimate, float(intervals.p_value[0])

    def around(self, value: float, se: float) -> auc_intervals.Intervals:
        """The closed form at any AUC. One beyond ``area`` keeps the error of that one's logit."""
        spread, auto = self.area * (1 - self.area), self.settings.ci != "delong"
        if auto and value * (1 - value) < spread:
            se *= value * (1 - value) / spread
        area, error, cases, controls = np.array([value, se, *self.patients])[:, None]
        level, source = self.settings.level, self.allowance.named(self.source)
        return auc_intervals.closed_form(area, error, cases, controls, level, source, auto=auto)

    def corrected(self, optimism: float) -> Estimate:
        """This apparent AUC and its interval, moved down by the optimism (Noma et al., 2021).

        ``ci: auto`` then widens the interval as for cross-validation: the optimism varies too.
        """
        auc = self.auc
        factor = allowance.REFITTING if self.settings.ci == "auto" else 1.0
        reach = factor * (np.array([auc.value, auc.low, auc.high]) - auc.value)
        value, low, high = np.clip(auc.value - optimism + reach, 0, 1)
        return Estimate(value, low, high, factor * auc.se, auc.level, "optimism-corrected")

    @property
    def guarded(self) -> bool:
        """Whether the score interval, made for one curve, may widen a bootstrap interval."""
        return False

    def resample(
        self,
        statistic: CurveStatistic,
        *,
        stratified: bool = True,
        detail: Detail = "all",
        plan: Resampling | None = None,
    ) -> Resampled:
        return self.resample_weights(
            self.of_weights(statistic, detail), stratified=stratified, plan=plan
        )

    def resample_weights(
        self,
        statistic: Statistic,
        *,
        stratified: bool = True,
        plan: Resampling | None = None,
        design: Design | None = None,
    ) -> Resampled:
        strata = self.strata if stratified and self.stratified else np.zeros_like(self.strata)
        design, plan = design or self.design, plan or self.settings.plan
        return resample_rows(statistic, design, strata, plan, self.width)

    @cached_property
    def paired(self) -> Resampled:
        """The AUC in resamples of rows that are the same for every score on these rows."""
        return self.resample_weights(self.of_weights(areas.auc, detail="corners")).moved(self.moved)

    def estimates(
        self,
        key: Hashable,
        statistic: CurveStatistic,
        count: int = 1,
        *,
        stratified: bool = True,
        detail: Detail = "all",
    ) -> list[Estimate]:
        """A statistic's ``count`` values with bootstrap intervals, remembered under ``key``."""
        if key not in self._estimates:
            level, plan = self.settings.level, self.settings.plan
            if count > 10:
                plan = replace(plan, resamples=min(plan.resamples, _MOST_FOR_BANDS))
            if not self.enough:
                values = np.ravel(self.observed(statistic)) if self.defined else [math.nan] * count
                estimates = [Estimate(value, level=level) for value in values]
            else:
                estimates = self.resample(
                    statistic, stratified=stratified, detail=detail, plan=plan
                ).estimates(level)
            self._estimates[key] = estimates
        return self._estimates[key]

    def band(self) -> list[Estimate]:
        """Pointwise intervals of the sensitivity at each false-positive rate of ``areas.GRID``."""
        return self.estimates("band", areas.sensitivity_on_grid, len(areas.GRID), detail="corners")

    def region(self, focus: str, low: float, high: float) -> list[Estimate]:
        """The partial AUC over a range of ``focus``, McClish's, and the other rate at ``low``."""

        def statistic(counts: Counts) -> Floats:
            counts = counts.mirrored() if focus == "sensitivity" else counts
            area = areas.partial_auc(counts, low, high)
            standardized = areas.mcclish(area, low, high) if low < high else area
            other = areas.sensitivity_at(counts, low)
            return np.stack([area, standardized, other], axis=-1)

        return self.estimates((focus, low, high), statistic, 3, detail="corners")

    def average_precision(self) -> Estimate:
        return self.estimates(
            "precision", areas.average_precision, stratified=False, detail="cases"
        )[0]

    def smooth_auc(self) -> Estimate:
        return self.estimates("binormal", binormal.auc)[0]
