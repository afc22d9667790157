"""A score in the subgroups of each factor, and whether it does alike in them.

A factor takes the place of ``by`` in a sample of its own, so that an AUC, its interval and its
test are whatever they are for groups.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.fourfold import FN, FP, TN, TP, Fourfold
from clinroc_jupyter._stats.groups.rates import compare_rates
from clinroc_jupyter._stats.results import Estimate
from clinroc_jupyter._stats.significance import Significance
from clinroc_jupyter._study.accuracy import comparisons
from clinroc_jupyter._study.prediction import headline
from clinroc_jupyter._study.request.factors import Factor
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import subject_of

RATES = {"sensitivity": (TP, FN), "specificity": (TN, FP)}
MOST_TESTED = 50  # subgroups whose rates are compared


@dataclass(frozen=True, eq=False)
class Breakdown:
    """One score by one factor. ``key`` names its curve in the cohort that counts."""

    study: Study
    key: Key
    factor: Factor

    @property
    def _is_by(self) -> bool:
        return self.factor.levels is self.study.sample.groups

    @property
    def sample(self) -> Sample:
        whole, key = self.study.sample, self.key
        if self._is_by:
            return whole
        asked = ("divided", Key(key.name, group=key.group), self.factor)
        return whole.remembered(asked, lambda: _divided(whole, self.factor, key.group))

    @property
    def codes(self) -> list[int]:
        """Of the levels that somebody has."""
        sample = self.sample
        assert sample.groups is not None
        sizes = sample.groups.counts()
        return [code for code in sample.group_codes if sizes[code]]

    def _of(self, code: int | None) -> Key:
        return self.study.headline(replace(self.key, group=code))

    def size(self, code: int) -> int:
        return self.sample.roc_curve(self._of(code)).n

    def auc(self, code: int) -> Estimate:
        return headline.reported(self.sample, self._of(code))

    def deciding(self, code: int) -> Key:
        """The curve whose cut-off is used: the study's, unless a group of ``by`` was given one."""
        own = replace(self.key, group=code)
        named = self._is_by and self.study.subgroup_slot(own) in self.study.choice.named
        return own if named and self.study.subgroup_slot(own) != self.study.slot(own) else self.key

    def table(self, code: int) -> Fourfold:
        """Of NaN, if there are several classes or the rule gives no cut-off."""
        several = self.study.sample.outcome.multiclass
        if several or math.isnan(threshold := self.study.thresholds(self.deciding(code))[0]):
            return Fourfold.of_counts(np.full(4, np.nan))
        if not self.size(code):
            return Fourfold.of_counts(np.zeros(4))
        curve = self.sample.curve(self._of(code))
        return curve.fourfold(curve.step(threshold))

    def estimate(self, code: int, measure: str) -> Estimate:
        if measure == "auc":
            return self.auc(code)
        return self.table(code).proportion(*RATES[measure], self.sample.settings.level, "wilson")

    def p_value(self, measure: str) -> float:
        """That the measure is the same in every subgroup; NaN where no test is valid."""
        if measure == "auc":
            return comparisons.heterogeneity(self.sample, self._of(None)).p_value
        return self.rate_test(measure).p_value

    def rate_test(self, measure: str) -> Significance:
        """A fitted model is tested by its held-out scores, to which its rule is applied afresh."""
        study, codes, sample = self.study, self.codes, self.sample.held_out
        if sample.outcome.multiclass or len(codes) > MOST_TESTED:
            return Significance("none")
        if not study.sample.testable(self.key):
            return Significance("none")
        if study.sample.is_apparent(self.key):
            study = replace(study, sample=study.sample.held_out)
        thresholds = {code: study.thresholds(self.deciding(code))[0] for code in codes}
        if any(map(math.isnan, thresholds.values())):
            return Significance("none")
        # One entry is enough: a slider would otherwise leave one behind at every stop.
        latest: dict[tuple[float, ...], Significance]
        latest = sample.remembered(("rates", self._of(None), measure), dict)
        if (at := tuple(thresholds.values())) not in latest:
            latest.clear()
            latest[at] = _compared(sample, self.key, thresholds, ill=measure == "sensitivity")
        return latest[at]


def factors(study: Study) -> list[Factor]:
    """Those of ``subgroups``, led by ``by`` unless its groups are cohorts."""
    sample = study.sample
    if sample.groups is None or sample.train is not None:
        return list(sample.factors)
    others = (factor for factor in sample.factors if factor.name != sample.groups.name)
    return [Factor(sample.groups), *others]


def breakdowns(study: Study, name: str, horizon: float | None) -> list[Breakdown]:
    key = Key(name, group=subject_of(study).cohort, horizon=horizon)
    return [Breakdown(study, key, factor) for factor in factors(study)]


def _divided(sample: Sample, factor: Factor, cohort: int | None) -> Sample:
    if cohort is None:
        return replace(sample, groups=factor.levels)
    assert sample.groups is not None
    codes = np.where(sample.groups.codes == cohort, factor.levels.codes, -1)
    # In patients whom it was not fitted to, a model is a marker like any other.
    scores = {
        name: replace(score, model=None, predictions=None, in_sample=False)
        for name, score in sample.scores.items()
    }
    groups = replace(factor.levels, codes=codes)
    return replace(sample, groups=groups, train=None, split=None, scheme=None, scores=scores)


def _compared(sample: Sample, key: Key, thresholds: dict[int, float], *, ill: bool) -> Significance:
    """Among the cases, or the controls. Each subgroup is weighted for its own censoring."""
    size = len(sample.outcome.codes)
    group, right, weight = np.full(size, -1), np.zeros(size, bool), np.zeros(size)
    for code, threshold in thresholds.items():
        if not sample.rows(of_group := replace(key, group=code)).any():
            continue
        curve = sample.curve(of_group)
        own = 1 if curve.weighted.weight is None else curve.weighted.weight
        weight[curve.rows] = own * (curve.case == ill)
        group[curve.rows], right[curve.rows] = code, (curve.score >= threshold) == ill
    judged = weight > 0
    design = sample.design.take(judged) if key.horizon is None else Design(weight[judged])
    return compare_rates(right[judged], group[judged], design, sample.settings.seed)
