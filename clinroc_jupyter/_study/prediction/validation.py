"""A model's performance beside the headline: fold by fold, apparent, and corrected for optimism."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clinroc_jupyter._models.results.predictions import Fold
from clinroc_jupyter._models.validation.resamples import Resamples
from clinroc_jupyter._stats.regression.calibration import slope_and_intercept
from clinroc_jupyter._stats.results import Estimate, Floats
from clinroc_jupyter._stats.roc.cutoffs import Rule, optima
from clinroc_jupyter._study.assembly.scoring import training_rows
from clinroc_jupyter._study.curves.averages import mean_line
from clinroc_jupyter._study.curves.curve import Curve
from clinroc_jupyter._study.curves.roc_curve import RocCurve
from clinroc_jupyter._study.prediction import headline
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter.errors import RocError


@dataclass(frozen=True)
class Corrected:
    """A measure of the final model on its own rows, and the same less its optimism."""

    apparent: float
    corrected: float


@dataclass(frozen=True, eq=False)
class Validation:
    """Of one score on its training rows. For a marker, every part is empty or NaN."""

    sample: Sample
    key: Key

    @staticmethod
    def of(sample: Sample, key: Key) -> "Validation":
        horizon = key.horizon or max(sample.horizons, default=None)
        key = replace(key, group=sample.train, horizon=horizon)
        return sample.remembered(("validation", key), lambda: Validation(sample, key))

    @cached_property
    def folds(self) -> list[tuple[Fold, RocCurve]]:
        return list(self.sample.folds(self.key))

    @cached_property
    def defined(self) -> list[RocCurve]:
        """The folds that have both classes."""
        return [roc_curve for _, roc_curve in self.folds if roc_curve.defined]

    @property
    def mean(self) -> float:
        return float(np.mean([t.area for t in self.defined])) if self.defined else math.nan

    @property
    def sd(self) -> float:
        areas = [roc_curve.area for roc_curve in self.defined]
        return float(np.std(areas, ddof=1)) if len(areas) > 1 else math.nan

    @cached_property
    def line(self) -> tuple[Floats, Floats]:
        return mean_line(self.defined, np.ones(len(self.defined)))

    @cached_property
    def apparent(self) -> RocCurve | None:
        predictions = self.sample.scores[self.key.name].predictions
        if predictions is None or predictions.model.fitted:
            return None
        rows = np.flatnonzero(training_rows(self.sample))
        return self.sample.of_fit(self.key, rows, predictions.final.training_scores)

    @cached_property
    def resamples(self) -> Resamples | None:
        """The bootstrap refits, for a disease, one of several classes, or their macro average."""
        predictions = self.sample.scores[self.key.name].predictions
        if predictions is None or predictions.validation.resamples is None:
            return None
        if self.key.average not in (None, "macro"):
            return None
        every, code = predictions.validation.resamples, self.key.positive
        if self.key.horizon is not None:
            return every.at_horizon(self.key.horizon)
        return every if code is None else every.of_class(code)

    @cached_property
    def corrected(self) -> Estimate | None:
        """The apparent AUC, less its optimism."""
        model = self.sample.scores[self.key.name].predictions
        if model is None or model.validation.resamples is None or self.apparent is None:
            return None
        return headline.corrected(self.sample, self.key, self.apparent)

    def _single(self) -> tuple[Curve, Resamples]:
        assert isinstance(self.apparent, Curve)
        assert self.resamples is not None
        return self.apparent, self.resamples

    def rates(self, cutoff: Rule | float) -> tuple[Corrected, Corrected]:
        """The final model's sensitivity and specificity, by a rule or at a threshold."""
        curve, resamples = self._single()
        if isinstance(cutoff, Rule):
            step = optima(curve.counts, cutoff)[1]
            key = ("corrected rates", self.key, cutoff)
            gains = self.sample.remembered(key, lambda: resamples.rates(cutoff))
        else:
            step = int(np.count_nonzero(curve.thresholds[1:] >= cutoff))
            gains = resamples.rates(cutoff)
        apparent = curve.counts.sensitivity[step], 1 - curve.counts.false_positive_rate[step]
        return _share(apparent[0], gains[0]), _share(apparent[1], gains[1])

    @cached_property
    def slope(self) -> Corrected:
        """The final model's calibration slope."""
        curve, resamples = self._single()
        weight = curve.weighted.weight
        apparent = slope_and_intercept(
            curve.score, curve.case, weight, None, 0.95, frequency=False
        )[0].value
        return Corrected(apparent, apparent - resamples.slope)

    @cached_property
    def brier(self) -> Corrected:
        curve, resamples = self._single()
        apparent = np.average((curve.score - curve.case) ** 2, weights=curve.weighted.weight)
        return _share(apparent, resamples.brier)


def _share(apparent: float, optimism: float) -> Corrected:
    """Rounded, so that a sum's last digit does not turn all into nearly all."""
    return Corrected(float(apparent), round(float(np.clip(apparent - optimism, 0, 1)), 12))


def no_folds() -> RocError:
    return RocError("no_folds")
