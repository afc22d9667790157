"""One binary curve: scores, labels and weights. Every analysis is a set of these."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clinroc_jupyter._stats.bootstrap import CurveStatistic, Resampling, Statistic, resample_counts
from clinroc_jupyter._stats.canonical import Canonical, Ordering
from clinroc_jupyter._stats.counts import Counts, Detail, Tally, count
from clinroc_jupyter._stats.design import FEW_IN_CLASS, Design
from clinroc_jupyter._stats.fourfold import Fourfold
from clinroc_jupyter._stats.resampled import Resampled
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.roc import auc_intervals
from clinroc_jupyter._stats.roc.cutoffs import Rule, optima, rechosen
from clinroc_jupyter._stats.survival.followup import Followup, standard_error
from clinroc_jupyter._study.curves.roc_curve import RocCurve
from clinroc_jupyter._study.request.settings import Settings


@dataclass(frozen=True)
class Stability:
    """A rule's bootstrap: the percentile limits of its threshold, and its mean optimism."""

    low: float = math.nan
    high: float = math.nan
    sensitivity: float = math.nan
    specificity: float = math.nan


class Curve(RocCurve):
    """A higher ``score`` means disease. A *step* is a place in ``thresholds`` and ``counts``."""

    def __init__(
        self,
        rows: Bools,
        score: Floats,
        case: Bools,
        design: Design,
        settings: Settings,
        *,
        cross_validated: bool = False,
    ) -> None:
        super().__init__(
            rows, design, case.view(np.int8), settings, cross_validated=cross_validated
        )
        self.score, self.case = score, case
        self._optima: dict[Rule, tuple[Ints, int]] = {}
        self._stability: dict[Rule, Stability] = {}

    @property
    def weighted(self) -> Design:
        """The design of the 2x2 table."""
        return self.design

    @property
    def _measured(self) -> list[Floats | Bools | None]:
        return [self.design.sampling_weight]

    @cached_property
    def alone(self) -> Design:
        """For resamples of this curve alone, in an order in which other scores have no say."""
        scores, patient = self.score[:, None], self.design.patient
        canonical = Canonical(
            scores, [False], self.strata, self._measured, patient, self.design.copies
        )
        return replace(self.design, ordering=Ordering([canonical]))

    @cached_property
    def _counted(self) -> tuple[Floats, Counts]:
        return count(self.score, self.case, self.weighted.weight)

    @property
    def thresholds(self) -> Floats:
        return self._counted[0]

    @property
    def counts(self) -> Counts:
        return self._counted[1]

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.score, self.case)

    @cached_property
    def sizes(self) -> tuple[int, int]:
        """The numbers of cases and of controls."""
        return self.design.size(self.case), self.design.size(~self.case)

    @cached_property
    def patients(self) -> tuple[int, int]:
        return self.design.patients(self.case), self.design.patients(~self.case)

    @cached_property
    def effective_patients(self) -> Floats:
        return np.array(
            [self.weighted.effective_patients(members) for members in (self.case, ~self.case)]
        )

    @cached_property
    def line(self) -> tuple[Floats, Floats]:
        corners = self.counts.take(self.counts.corners())
        return corners.false_positive_rate, corners.sensitivity

    @property
    def guarded(self) -> bool:
        return True

    @cached_property
    def se(self) -> float | None:
        if not self.design.simple:
            return None
        return math.sqrt(auc_intervals.variance(self.counts)) if self.enough else math.nan

    @cached_property
    def influence(self) -> Floats | None:
        if not self.design.simple:
            return None
        return auc_intervals.influence(self.counts, self.tally, self.design.weight)

    def observed(self, statistic: CurveStatistic) -> Floats:
        return statistic(self.counts)

    def of_weights(self, statistic: CurveStatistic, detail: Detail) -> Statistic:
        tally = self.tally.at(self.counts.steps(detail))
        return lambda weights: statistic(tally(weights))

    def resample(
        self,
        statistic: CurveStatistic,
        *,
        stratified: bool = True,
        detail: Detail = "all",
        plan: Resampling | None = None,
    ) -> Resampled:
        if not self.weighted.simple:
            return self.resample_weights(
                self.of_weights(statistic, detail),
                stratified=stratified,
                plan=plan,
                design=self.alone,
            )
        counts = self.counts.take(self.counts.steps(detail))
        return resample_counts(statistic, counts, plan or self.settings.plan, stratified=stratified)

    def step(self, threshold: float) -> int:
        """Where everyone at or above the threshold is positive."""
        return int(np.searchsorted(self._negated, -threshold, "right")) - 1

    @cached_property
    def _negated(self) -> Floats:
        return -self.thresholds

    def fourfold(self, step: int) -> Fourfold:
        if not self.weighted.simple:
            return Fourfold.of_rows(self.score >= self.thresholds[step], self.case, self.weighted)
        tp, fp = self.counts.tp, self.counts.fp
        cells = [tp[step], fp[step], tp[-1] - tp[step], fp[-1] - fp[step]]
        return Fourfold.of_counts(np.array(cells))

    def optima(self, rule: Rule) -> tuple[Ints, int]:
        if rule not in self._optima:
            self._optima[rule] = optima(self.counts, rule)
        return self._optima[rule]

    def stability(self, rule: Rule) -> Stability:
        """The rule applied afresh to each resample. The limits are observed scores."""
        if rule not in self._stability and self.enough:
            needs_prevalence = rule.kind == "f1" or (rule.cost and rule.prevalence is None)
            plan = replace(self.settings.plan, bca=False)
            # No rule chooses a score that only controls have.
            steps = self.counts.steps("cases")
            statistic = rechosen(self.counts.take(steps), rule)
            resampled = self.resample(
                statistic, stratified=not needs_prevalence, detail="cases", plan=plan
            )
            first, last = resampled.limits(self.settings.level)[:, 0]
            lowest, highest = steps[[math.ceil(last - 1e-9), math.floor(first + 1e-9)]]
            if self.settings.ci == "auto" and self.patients[0] < FEW_IN_CLASS:
                lowest = self._towards_next_case(lowest)
            low, high = self.thresholds[[lowest, highest]]
            self._stability[rule] = Stability(low, high, *resampled.mean[1:])
        return self._stability.get(rule, Stability())

    def _towards_next_case(self, step: int) -> int:
        """Half of the controls' steps between this one and the next case's, if there is one.

        Rules choose cases' scores, which among few cases lie well above the cuts they stand for.
        """
        tp = self.counts.tp
        return (
            (step + int(np.searchsorted(tp, tp[step], "right"))) // 2 if tp[step] < tp[-1] else step
        )


class HorizonCurve(Curve):
    """The event by a horizon, weighted by the inverse probability of being uncensored."""

    source = "influence"
    stratified = False

    def __init__(
        self,
        rows: Bools,
        score: Floats,
        followup: Followup,
        horizon: float,
        settings: Settings,
        *,
        cross_validated: bool = False,
        design: Design | None = None,
    ) -> None:
        case, design = followup.case(horizon), design or Design()
        super().__init__(rows, score, case, design, settings, cross_validated=cross_validated)
        self.followup, self.horizon = followup, horizon

    @cached_property
    def weighted(self) -> Design:
        return Design(self.followup.weights(self.horizon))

    @property
    def _measured(self) -> list[Floats | Bools | None]:
        return [self.followup.time, self.followup.event, self.followup.competing]

    @cached_property
    def _known(self) -> Bools:
        return self.followup.weights(self.horizon) > 0

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.score, self.case, self._known)

    @cached_property
    def sizes(self) -> tuple[int, int]:
        return int(self.case.sum()), int((self._known & ~self.case).sum())

    @cached_property
    def patients(self) -> tuple[int, int]:
        # Beyond the last follow-up, nobody is left to stand in for the censored.
        return self.sizes if self.followup.at_risk(self.horizon) else (0, 0)

    @cached_property
    def _values(self) -> Floats:
        return self.followup.influence(self.score, self.horizon).values

    @cached_property
    def se(self) -> float | None:
        return standard_error(self._values) if self.enough else math.nan

    @cached_property
    def influence(self) -> Floats | None:
        rows = len(self._values)
        return (self._values - self._values.mean()) / math.sqrt(rows * (rows - 1))

    def of_weights(self, statistic: CurveStatistic, detail: Detail) -> Statistic:
        weighted = super().of_weights(statistic, detail)
        return lambda times: weighted(self.followup.weights(self.horizon, times))
