"""Patients divided by a score into groups of rising risk, and what became of each group."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from clinroc_jupyter._models.fitting.cox import Cox, FineGray
from clinroc_jupyter._stats.results import Estimate, Ints
from clinroc_jupyter._stats.roc.cutoffs import Rule
from clinroc_jupyter._stats.significance import Significance
from clinroc_jupyter._stats.survival.followup import Followup
from clinroc_jupyter._stats.survival.life_table import (
    LifeTable,
    StepCurve,
    aalen_johansen,
    corrected_for_search,
    gray,
    kaplan_meier,
    log_rank,
    median_survival,
)
from clinroc_jupyter._study.diagnosis.zones import edges_of
from clinroc_jupyter._study.prognosis.concordance import check_censored
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study, derived_parts

# What these patients' own outcomes had to do with their groups: nothing; they chose the cut-off;
# or they were what the model, or a combination's parts, was fitted to.
Influence: TypeAlias = Literal["none", "searched", "fitted"]


@dataclass(frozen=True, eq=False)
class RiskGroups:
    """``group`` counts the rising ``thresholds`` that each patient reaches. A group may be empty.

    With ``competing`` events the curves are cumulative incidences, and otherwise of survival.
    The hazard ratios are then cause-specific, or Fine and Gray's of the ``subdistribution``.
    """

    thresholds: tuple[float, ...]
    followup: Followup
    group: Ints
    competing: bool
    subdistribution: bool
    influence: Influence
    level: float

    @property
    def count(self) -> int:
        return len(self.thresholds) + 1

    @cached_property
    def _table(self) -> LifeTable:
        return LifeTable.of(self.followup, self.group, self.count)

    @cached_property
    def tables(self) -> list[LifeTable]:
        return [self._table.group(group) for group in range(self.count)]

    @cached_property
    def sizes(self) -> list[int]:
        return [int(size) for size in np.bincount(self.group, minlength=self.count)]

    @cached_property
    def occupied(self) -> list[int]:
        return [group for group, size in enumerate(self.sizes) if size]

    @cached_property
    def curves(self) -> list[StepCurve]:
        estimator = aalen_johansen if self.competing else kaplan_meier
        return [estimator(table, self.level) for table in self.tables]

    def median(self, group: int) -> Estimate:
        if self.competing or not self.sizes[group]:
            return Estimate(math.nan, level=self.level)
        return median_survival(self.curves[group])

    @cached_property
    def reference(self) -> int | None:
        """The lowest group that has patients."""
        return next(iter(self.occupied), None)

    @cached_property
    def hazard_ratios(self) -> dict[int, Estimate]:
        """Of each other group that has patients, from one fit. NaN if it has no finite estimate."""
        others = self.occupied[1:]
        if not others:
            return {}
        columns = np.equal.outer(self.group, others).astype(float)
        fit = (FineGray if self.subdistribution else Cox)(self.followup, ()).regression(columns)
        return {group: fit.hazard_ratio(place, self.level) for place, group in enumerate(others)}

    def _if_valid(self, test: Significance) -> Significance:
        """The test, corrected if the cut-off was searched for; or none, if it cannot be."""
        if self.influence == "none":
            return test
        corrected = corrected_for_search(test, self.sizes[0], len(self.group))
        valid = self.influence == "searched" and not math.isnan(corrected.p_value)
        return corrected if valid else Significance(test.method)

    @cached_property
    def plain_log_rank(self) -> Significance:
        return log_rank(self._table)

    @cached_property
    def log_rank(self) -> Significance:
        return self._if_valid(self.plain_log_rank)

    @cached_property
    def _plain(self) -> Significance:
        return gray(self._table) if self.competing else self.plain_log_rank

    @cached_property
    def test(self) -> Significance:
        """Of the curves that are drawn: Gray's with competing events, or else the log-rank test."""
        return self._if_valid(self._plain)

    @property
    def validity(self) -> Literal["valid", "corrected", "invalid"]:
        """Of ``test``, which has no P value if it is invalid."""
        if self.influence == "none" or math.isnan(self._plain.p_value):
            return "valid"
        return "invalid" if math.isnan(self.test.p_value) else "corrected"


def _thresholds(study: Study, key: Key) -> tuple[float, ...]:
    score = study.sample.scores[key.name]
    if edges := edges_of(study, key.name, key.horizon):
        return tuple(sorted(score.turned(np.array(edges)).tolist()))
    threshold = study.thresholds(key)[0]
    return (threshold,) if math.isfinite(threshold) else ()


def _influence(study: Study, key: Key) -> Influence:
    deciding, score = key == study.deciding(key), study.sample.scores[key.name]
    if deciding and (score.kind == "model" or derived_parts(study, key.name)):
        return "fitted"
    if edges_of(study, key.name) or score.yes_no:
        return "none"
    # A cut-off that was set by hand was set with every cohort in sight.
    chosen = deciding and isinstance(study.cutoff_rule(key), Rule)
    return "searched" if chosen or study.explored(key) else "none"


def risk_groups(study: Study, key: Key) -> RiskGroups:
    """By the score's ``zones``, or else at its cut-off, which is that of the training cohort."""
    sample = study.sample
    check_censored(sample, "survival")
    asked = _thresholds(study, key), _influence(study, key)
    # One entry is enough: a slider would otherwise leave curves behind at every stop.
    latest: dict[object, RiskGroups] = sample.remembered(("risk groups", key), dict)
    if asked not in latest:
        thresholds, influence = asked
        group = np.searchsorted(thresholds, sample.curve(key).score, "right")
        followup, competing = sample.followup(sample.rows(key)), has_competing(study)
        latest.clear()
        latest[asked] = RiskGroups(
            thresholds,
            followup,
            group,
            competing,
            has_fine_gray(study),
            influence,
            sample.settings.level,
        )
    return latest[asked]


def has_competing(study: Study) -> bool:
    outcome = study.sample.outcome
    return bool(outcome.has(outcome.competing).any())


def has_fine_gray(study: Study) -> bool:
    models = (study.sample.scores[name].model for name in study.names)
    return any(model and model.built_in and model.estimator == "finegray" for model in models)
