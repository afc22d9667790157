"""The mean curve of several readers, whose intervals hold for other readers and patients."""

import math
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property

import numpy as np

from clinroc_jupyter._stats.bootstrap import CurveStatistic, Statistic
from clinroc_jupyter._stats.counts import Counts, Detail, count
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.fourfold import Fourfold
from clinroc_jupyter._stats.results import Bools, Estimate, Floats, tail
from clinroc_jupyter._stats.roc.auc_intervals import Intervals, guarded
from clinroc_jupyter._stats.roc.readers import (
    METHOD,
    Performance,
    reader_aucs,
    reader_mean,
    reader_measures,
    reader_rates,
)
from clinroc_jupyter._study.curves.allowance import Allowance
from clinroc_jupyter._study.curves.averages import mean_line
from clinroc_jupyter._study.curves.curve import Curve
from clinroc_jupyter._study.curves.roc_curve import RocCurve
from clinroc_jupyter._study.request.settings import Settings
from clinroc_jupyter.errors import RocError


class ReaderCurve(Curve):
    """``score`` is patients by readers. The line, and every statistic of it, is the readers' mean.

    So are ``counts`` at each rating. Readers use a scale differently, so those points need not lie
    on the line, which is averaged at each false-positive rate.
    """

    source = METHOD

    def __init__(
        self, rows: Bools, score: Floats, case: Bools, design: Design, settings: Settings
    ) -> None:
        super().__init__(rows, score, case, design, settings)
        self.readers = [Curve(rows, ratings.copy(), case, design, settings) for ratings in score.T]

    @cached_property
    def _counted(self) -> tuple[Floats, Counts]:
        readers, weight = len(self.readers), self.design.weight
        repeated = None if weight is None else np.repeat(weight, readers)
        thresholds, pooled = count(self.score.ravel(), np.repeat(self.case, readers), repeated)
        return thresholds, Counts(pooled.tp / readers, pooled.fp / readers)

    @cached_property
    def line(self) -> tuple[Floats, Floats]:
        return mean_line(self.readers, np.ones(len(self.readers)))

    @cached_property
    def aucs(self) -> Performance:
        return reader_aucs(self.score, self.case, self.design)

    @cached_property
    def _judged(self) -> tuple[Estimate, float]:
        if not self.enough:
            return Estimate(self.area, level=self.settings.level), math.nan
        level = self.settings.level
        mean = reader_mean(self.aucs, level, auto=self._auto)
        auc, p_value = mean.estimate, math.nan
        if not math.isnan(auc.low):
            p_value = tail((auc.value - 0.5) / auc.se, df=mean.df)
        if not self._auto:
            return auc, p_value
        low, high, p_values = np.array([[auc.low], [auc.high], [p_value]])
        plain = Intervals(low, high, p_values, np.array([auc.method]))
        area, se = np.array([[auc.value], [0 if auc.se < 1e-12 else auc.se]])
        cases, controls = np.array(self.patients, float)[:, None]
        wider = guarded(plain, area, se, cases, controls, level)
        auc = replace(auc, low=wider.low[0], high=wider.high[0], method=str(wider.method[0]))
        return auc, float(wider.p_value[0])

    @property
    def _auto(self) -> bool:
        return self.settings.ci == "auto"

    @cached_property
    def se(self) -> float | None:
        return self.auc.se

    @cached_property
    def influence(self) -> Floats | None:
        return None

    @cached_property
    def allowance(self) -> Allowance:
        return Allowance()

    def observed(self, statistic: CurveStatistic) -> Floats:
        return np.mean([reader.observed(statistic) for reader in self.readers], axis=0)

    def of_weights(self, statistic: CurveStatistic, detail: Detail) -> Statistic:
        each = self._each(statistic, detail)
        return lambda weights: each(weights).mean(axis=-1)

    def _each(self, statistic: CurveStatistic, detail: Detail) -> Statistic:
        parts = [reader.of_weights(statistic, detail) for reader in self.readers]
        return lambda weights: np.stack([part(weights) for part in parts], axis=-1)

    def estimates(
        self,
        key: Hashable,
        statistic: CurveStatistic,
        count: int = 1,
        *,
        stratified: bool = True,
        detail: Detail = "all",
    ) -> list[Estimate]:
        """By Obuchowski and Rockette's model too, with the covariances of a bootstrap."""
        if not self.enough:
            return super().estimates(key, statistic, count)
        if key not in self._estimates:
            resampled = self.resample_weights(self._each(statistic, detail), stratified=stratified)
            values = resampled.value.reshape(count, -1)
            replicates = resampled.replicates.T.reshape(*values.shape, -1)
            self._estimates[key] = [
                reader_mean(
                    Performance.resampled(*per_reader, self.n), self.settings.level, auto=self._auto
                ).estimate
                for per_reader in zip(values, replicates, strict=True)
            ]
        return self._estimates[key]

    def band(self) -> list[Estimate]:
        """Where every reader always has one sensitivity, the band closes on the curve."""
        return [
            replace(estimate, low=estimate.value, high=estimate.value)
            if math.isnan(estimate.low)
            else estimate
            for estimate in super().band()
        ]

    def fourfold(self, step: int) -> Fourfold:
        tp, fp = self.counts.tp, self.counts.fp
        return Fourfold.of_counts(
            np.array([tp[step], fp[step], tp[-1] - tp[step], fp[-1] - fp[step]])
        )

    def measures(
        self, threshold: float, interval: str, prevalence: float | None
    ) -> dict[str, Estimate]:
        """Those of the readers' mean 2x2 table."""
        if interval == "exact":
            raise RocError("not_for_readers", what='interval="exact"')
        observed_prevalence = float(self.counts.cases / (self.counts.cases + self.counts.controls))
        sensitivity, specificity = (
            rates(self, threshold, measure) for measure in ("sensitivity", "specificity")
        )
        return reader_measures(
            sensitivity,
            specificity,
            observed_prevalence,
            prevalence,
            self.settings.level,
            auto=self._auto,
        )


def rates(curve: Curve, threshold: float, measure: str) -> Performance:
    """Each reader's sensitivity or specificity. A stand-alone score counts as one reader."""
    positive = curve.score.reshape(len(curve.case), -1) >= threshold
    if measure == "sensitivity":
        return reader_rates(positive, curve.case, curve.design)
    return reader_rates(~positive, ~curve.case, curve.design)


def aucs(roc_curve: RocCurve) -> Performance:
    """Each reader's AUC, or that of a stand-alone score with what its refitting adds."""
    if isinstance(roc_curve, ReaderCurve):
        return roc_curve.aucs
    assert isinstance(roc_curve, Curve)
    alone = reader_aucs(roc_curve.score[:, None], roc_curve.case, roc_curve.design)
    return Performance(alone.values, alone.errors * roc_curve.allowance.refitting, alone.n)
