"""Averages of curves: over the classes of an outcome, or over groups of patients."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from clinroc_jupyter._stats.bootstrap import CurveStatistic, Statistic
from clinroc_jupyter._stats.counts import Counts, Detail, ratio
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.resampled import Resampled
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.roc import areas
from clinroc_jupyter._stats.roc.auc_intervals import newcombe_variance
from clinroc_jupyter._study.curves.curve import Curve
from clinroc_jupyter._study.curves.roc_curve import RocCurve
from clinroc_jupyter._study.request.settings import Settings

CLASS_AVERAGES = ("macro", "micro", "weighted", "hand-till")


def mean_line(parts: Sequence[RocCurve], shares: Floats) -> tuple[Floats, Floats]:
    return areas.vertical_average([Counts(part.line[1], part.line[0]) for part in parts], shares)


def _mean(values: Sequence[Floats], shares: Floats) -> Floats:
    """Over the parts, which lead both arguments. A part without a share may be undefined."""
    stacked = np.stack(values)
    shares = shares.reshape(shares.shape + (1,) * (stacked.ndim - shares.ndim))
    return ratio(np.where(shares > 0, stacked * shares, 0).sum(axis=0), shares.sum(axis=0))


class _OverClasses(RocCurve):
    """``curves`` has each class against the rest, on the same rows."""

    def __init__(self, curves: Sequence[Curve], classes: Ints) -> None:
        first = curves[0]
        super().__init__(
            first.rows, first.design, classes, first.settings, cross_validated=first.cross_validated
        )
        self.curves = curves
        self.parts = [curve for curve in curves if curve.defined]

    @cached_property
    def patients(self) -> tuple[int, int]:
        return min((part.patients for part in self.parts), default=(0, 0))

    @cached_property
    def effective_patients(self) -> Floats:
        each = np.array([part.effective_patients[0] for part in self.parts])
        # Where a class counts only by its size, a rare one does not limit the precision.
        return each if self.stratified else np.full(len(each), each.mean())


class ClassMean(_OverClasses):
    """The macro, weighted or Hand-Till mean over the classes that have patients.

    Hand and Till's (2001) mean over pairs of classes equals the macro mean once every class has
    been given the same total weight, which needs K curves rather than K(K - 1).
    """

    def __init__(self, kind: str, curves: Sequence[Curve], classes: Ints) -> None:
        super().__init__(curves, classes)
        self.kind, self.stratified = kind, kind != "weighted"
        self._members = np.array([part.case for part in self.parts], float).T
        self._part = np.unique(classes, return_inverse=True)[1]

    def _balanced(self, weights: Floats) -> Floats:
        totals = weights @ self._members
        return weights * (1 / np.where(totals > 0, totals, 1)).take(self._part, axis=-1)

    @cached_property
    def _observed(self) -> tuple[list[Curve], Floats]:
        parts, shares = self.parts, np.ones(len(self.parts))
        if self.kind == "weighted":
            shares = np.array([part.counts.cases for part in parts])
        if self.kind == "hand-till":
            weights = (
                np.ones(len(self.strata)) if self.design.weight is None else self.design.weight
            )
            design = Design(self._balanced(weights))
            parts = [
                Curve(self.rows, part.score, part.case, design, self.settings) for part in parts
            ]
        return parts, shares

    @cached_property
    def line(self) -> tuple[Floats, Floats]:
        return mean_line(*self._observed)

    def observed(self, statistic: CurveStatistic) -> Floats:
        parts, shares = self._observed
        return _mean([part.observed(statistic) for part in parts], shares)

    def of_weights(self, statistic: CurveStatistic, detail: Detail) -> Statistic:
        parts = [part.of_weights(statistic, detail) for part in self.parts]

        def mean(weights: Floats) -> Floats:
            shares = (weights @ self._members).T if self.kind == "weighted" else np.ones(len(parts))
            weights = self._balanced(weights) if self.kind == "hand-till" else weights
            return _mean([part(weights) for part in parts], shares)

        return mean


class Micro(_OverClasses):
    """One curve of every patient's score for every class. Patients are resampled, not cells."""

    stratified = False

    @cached_property
    def pooled(self) -> Curve:
        score = np.concatenate([curve.score for curve in self.curves])
        case = np.concatenate([curve.case for curve in self.curves])
        weight = self.design.weight
        design = Design(None if weight is None else np.tile(weight, len(self.curves)))
        return Curve(self.rows, score, case, design, self.settings)

    @cached_property
    def patients(self) -> tuple[int, int]:
        everyone = sum(self.parts[0].patients) if self.parts else 0
        return everyone, everyone

    @property
    def width(self) -> int:
        return len(self.pooled.score)

    @property
    def line(self) -> tuple[Floats, Floats]:
        return self.pooled.line

    def observed(self, statistic: CurveStatistic) -> Floats:
        return self.pooled.observed(statistic)

    def of_weights(self, statistic: CurveStatistic, detail: Detail) -> Statistic:
        cells, rows = self.pooled.tally.at(self.pooled.counts.steps(detail)), len(self.strata)
        tally = replace(
            cells, case_rows=cells.case_rows % rows, control_rows=cells.control_rows % rows
        )
        return lambda weights: statistic(tally(weights))


class GroupMean(RocCurve):
    """The mean of the groups' own curves, weighted by their sizes: the grouped AUC.

    ``groups`` holds each group's curve by its code; one with a single class is left out.
    """

    def __init__(self, groups: dict[int, RocCurve], everyone: Design, settings: Settings) -> None:
        self.groups = {code: part for code, part in groups.items() if part.defined}
        self.parts = list(self.groups.values())
        first = next(iter(groups.values()))
        self.source, self.stratified = first.source, first.stratified
        rows: Bools = np.zeros_like(first.rows)
        strata, groups_only = np.zeros((2, len(rows)), np.int64)
        for place, part in enumerate(self.parts):
            rows |= part.rows
            groups_only[part.rows] = place
            strata[part.rows] = part.strata if self.stratified else 0
        # Each group keeps its size in a resample, even where its classes do not.
        strata, self.stratified = strata * len(self.parts) + groups_only, True
        super().__init__(
            rows, everyone.take(rows), strata[rows], settings, cross_validated=first.cross_validated
        )
        self._places = [np.flatnonzero(part.rows[rows]) for part in self.parts]
        weight = np.ones(len(self.strata)) if self.design.weight is None else self.design.weight
        self.shares = np.array([weight[places].sum() / weight.sum() for places in self._places])
        self.moved = float(self.shares @ [part.moved for part in self.parts])

    @cached_property
    def patients(self) -> tuple[int, int]:
        cases, controls = np.sum([(0, 0), *(part.patients for part in self.parts)], axis=0)
        return int(cases), int(controls)

    @cached_property
    def effective_patients(self) -> Floats:
        """Of the smaller class and of the rest, since a group may lack one of several classes."""
        smallest = sum(part.effective_patients.min() for part in self.parts)
        everyone = sum(part.effective_patients.sum() for part in self.parts)
        return np.array([smallest, everyone - smallest])

    @cached_property
    def line(self) -> tuple[Floats, Floats]:
        return mean_line(self.parts, self.shares)

    @cached_property
    def se(self) -> float | None:
        if self.design.patient is not None or any(part.se is None for part in self.parts):
            return None
        # A group too small for a variance of its own gets that expected at the grouped AUC.
        cases, controls = np.array([part.patients for part in self.parts], float).T
        expected = newcombe_variance(np.full(len(cases), self.area), cases, controls)
        variances = np.array([part.se for part in self.parts], float) ** 2
        return math.sqrt(self.shares**2 @ np.where(np.isnan(variances), expected, variances))

    def observed(self, statistic: CurveStatistic) -> Floats:
        return _mean([part.observed(statistic) for part in self.parts], self.shares)

    def _each(self, statistic: CurveStatistic, detail: Detail) -> Statistic:
        parts = [part.of_weights(statistic, detail) for part in self.parts]
        pairs = list(zip(parts, self._places, strict=True))
        return lambda weights: np.stack([part(weights.take(rows, axis=-1)) for part, rows in pairs])

    def of_weights(self, statistic: CurveStatistic, detail: Detail) -> Statistic:
        each = self._each(statistic, detail)

        def mean(weights: Floats) -> Floats:
            values = each(weights)
            shares = self.shares.reshape(-1, *(1,) * (values.ndim - 1)) * ~np.isnan(values)
            return _mean(list(values), shares)

        return mean

    @cached_property
    def jointly(self) -> Resampled:
        """Every group's AUC in the same resamples, since a patient may be in several groups."""
        each = self._each(areas.auc, detail="corners")
        moved = np.array([part.moved for part in self.parts])
        return self.resample_weights(lambda weights: each(weights).T).moved(moved)
