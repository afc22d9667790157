"""The readers' mean accuracy in subgroups of the cases or of the readers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from clinroc_jupyter._stats.fourfold import Fourfold, measures
from clinroc_jupyter._stats.results import Bools, Comparison, Estimate, Floats
from clinroc_jupyter._stats.roc.readers import (
    Performance,
    combined,
    compare_levels,
    compare_readers,
    reader_aucs,
    reader_rates,
)
from clinroc_jupyter._study.curves.curve import Curve
from clinroc_jupyter._study.curves.readers import ReaderCurve
from clinroc_jupyter._study.request.factors import Factor
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._study.study import Study


@dataclass(frozen=True, eq=False)
class _Level:
    """``each`` has its readers' values of every measure."""

    curve: Curve
    each: Mapping[str, Performance]


@dataclass(frozen=True, eq=False)
class MeanBreakdown:
    """One score of a reader study by one factor, at the study's own cut-off, in these ``rows``.

    A stand-alone score has no subgroups of readers, and so no ``codes`` there.
    """

    study: Study
    key: Key
    factor: Factor
    rows: Bools

    @cached_property
    def _threshold(self) -> float:
        return float(self.study.thresholds(self.key)[0])

    @cached_property
    def _levels(self) -> dict[int, _Level]:
        in_order = replace(self.study.sample, groups=self.factor.levels).group_codes
        return {code: level for code in in_order if (level := self._level(code))}

    def _level(self, code: int) -> _Level | None:
        sample, factor, score = (
            self.study.sample,
            self.factor,
            self.study.sample.scores[self.key.name],
        )
        ratings = score.turned(np.nan_to_num(score.values)).reshape(len(score.values), -1)
        case, design, rows = sample.outcome.codes == 1, sample.design, self.rows
        if not factor.readers:
            rows = rows & (factor.levels.codes == code)
        else:
            ratings = ratings[:, factor.readers.get(score.name, np.array([-1])) == code]
        if not (rows.any() and ratings.size):
            return None
        asked = ("subgroup", self.key, factor.name, code, np.packbits(rows).tobytes())
        with np.errstate(invalid="ignore", divide="ignore"):
            each = {
                "auc": reader_aucs(ratings, case, design, rows),
                "sensitivity": reader_rates(ratings >= self._threshold, case & rows, design),
                "specificity": reader_rates(ratings < self._threshold, ~case & rows, design),
            }
        return _Level(sample.remembered(asked, partial(_curve, sample, ratings, rows)), each)

    @property
    def codes(self) -> list[int]:
        return list(self._levels)

    def size(self, code: int) -> int:
        return self._levels[code].curve.n

    def readers(self, code: int) -> int:
        return len(self._levels[code].each["auc"].values)

    def table(self, code: int) -> Fourfold:
        """The mean of the readers' counts."""
        curve = self._levels[code].curve
        return curve.fourfold(curve.step(self._threshold))

    def estimate(self, code: int, measure: str) -> Estimate:
        curve = self._levels[code].curve
        if measure == "auc":
            return curve.auc
        if isinstance(curve, ReaderCurve):
            return curve.measures(self._threshold, "wilson", None)[measure]
        return measures(self.table(code), curve.settings.level, "wilson", None)[measure]

    def p_value(self, measure: str) -> float:
        return self._between([level.each[measure] for level in self._levels.values()])

    def _between(self, each: list[Performance]) -> float:
        auto = self.study.sample.settings.ci == "auto"
        return compare_levels(each, paired=not self.factor.readers, auto=auto)

    def gains(self, versus: str) -> tuple[dict[int, Comparison], float]:
        """Its mean AUC less that of ``versus`` in each level, and the P of the interaction."""
        sample, readers = self.study.sample, self.factor.readers
        if readers and not np.array_equal(readers.get(self.key.name, []), readers.get(versus, [])):
            return {}, math.nan
        shared = self.rows & sample.scores[versus].present
        own, other = (
            replace(self, key=key, rows=shared)._levels for key in (self.key, Key(versus))
        )
        pairs = {code: (own[code].each["auc"], other[code].each["auc"]) for code in own}
        level, auto = sample.settings.level, sample.settings.ci == "auto"
        tests = {code: compare_readers(*two, level=level, auto=auto) for code, two in pairs.items()}
        return tests, self._between([combined(*two, (1, -1)) for two in pairs.values()])


def mean_breakdowns(study: Study, name: str) -> list[MeanBreakdown]:
    rows = study.sample.scores[name].present
    every = (MeanBreakdown(study, Key(name), factor, rows) for factor in study.sample.factors)
    return [part for part in every if part.codes]


def _curve(sample: Sample, ratings: Floats, rows: Bools) -> Curve:
    of_rows = sample.outcome.codes[rows] == 1, sample.design.take(rows), sample.settings
    if ratings.shape[1] > 1:
        return ReaderCurve(rows, ratings[rows], *of_rows)
    return Curve(rows, ratings[rows, 0], *of_rows)
