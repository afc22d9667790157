"""A score in each control group, and at each level of a grade or a category."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinroc_jupyter._columns.values import Numbers
from clinroc_jupyter._stats.fourfold import FN, FP, TN, TP, Fourfold
from clinroc_jupyter._stats.groups.correlation import Correlation, spearman
from clinroc_jupyter._stats.groups.summaries import Summary, summarise
from clinroc_jupyter._stats.results import Bools, Estimate, Floats
from clinroc_jupyter._stats.significance import Significance
from clinroc_jupyter._study.diagnosis import baseline
from clinroc_jupyter._study.diagnosis.baseline import Division
from clinroc_jupyter._study.prediction import headline
from clinroc_jupyter._study.request.relating import MOST_LEVELS, is_factor
from clinroc_jupyter._study.request.variables import Variable
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import subject_of

FEWEST_FOR_WILSON = 20  # in a stage of eleven, his interval may hold the truth in under 90%
_UNKNOWN = Estimate(math.nan)
_FEWEST_FOR_INTERVAL = 5  # patients in a level; of fewer, the spread of their ranks is a guess


@dataclass(frozen=True, eq=False)
class Level:
    """``auc`` is of its cases against all controls; or, if it has none, of all cases against it."""

    labels: tuple[Any, ...]
    rows: Bools
    summary: Summary
    auc: Estimate


@dataclass(frozen=True, eq=False)
class Breakdown:
    """One score by one factor. Only levels that have an order, and patients, have a ``trend``."""

    key: Key
    factor: Division
    levels: tuple[Level, ...]
    test: Significance | None
    trend: Correlation | None


@dataclass(frozen=True)
class Calls:
    """A level at the study's cut-off. The counts are of observations, whatever their weights."""

    tp: float = math.nan
    fp: float = math.nan
    fn: float = math.nan
    tn: float = math.nan
    sensitivity: Estimate = _UNKNOWN
    specificity: Estimate = _UNKNOWN


def control_groups(sample: Sample) -> Division | None:
    """The cases, and then each label of the controls, if they have several."""
    labels = baseline.control_labels(sample)
    if not 1 < len(labels) <= MOST_LEVELS:
        return None
    return baseline.of_labels(sample, (sample.outcome.classes[1], *((one,) for one in labels)))


def factors(sample: Sample) -> list[Division]:
    def divided() -> Iterator[Division]:
        if (groups := control_groups(sample)) is not None:
            yield groups
        for variable in filter(is_factor, sample.related):
            labels, place = baseline.levels_of(variable, baseline.values_of(variable))
            ordered = isinstance(variable.read, Numbers) and len(labels) > 2
            yield Division("levels", variable.name, place, tuple(zip(labels)), ordered=ordered)

    return sample.remembered("factors", lambda: list(divided()))


def breakdowns(study: Study) -> list[Breakdown]:
    """In the cohort that counts, the primary score's first. With follow-up, only of markers."""
    if not factors(study.sample):
        return []
    sample, subject = study.sample, subject_of(study)
    scores = (sample.scores[name] for name in (subject.primary, *subject.comparators))
    kinds = ("marker", "model", "combination") if sample.time is None else ("marker",)
    every = (
        breakdown(sample, Key(score.name, group=subject.cohort), factor)
        for score in scores
        for factor in (factors(sample) if score.kind in kinds else ())
        if factor.name != score.column
    )
    return [one for one in every if one.levels]


def breakdown(sample: Sample, key: Key, factor: Division) -> Breakdown:
    return sample.remembered(("levels", key, factor.name), lambda: _breakdown(sample, key, factor))


def _breakdown(sample: Sample, key: Key, factor: Division) -> Breakdown:
    place, values = np.where(sample.rows(key), factor.place, -1), sample.scores[key.name].values
    levels = tuple(
        Level(
            labels, rows, summarise(values[rows], sample.design.take(rows)), _auc(sample, key, rows)
        )
        for code, labels in enumerate(factor.labels)
        if (rows := place == code).any()
    )
    if len(levels) < 2 or not _can_test(sample, key, place >= 0):
        return Breakdown(key, factor, levels, None, None)
    score, settings = sample.held_out.scores[key.name], sample.settings
    chosen = next((one.shown_as for one in sample.variables if one.name == key.name), None)
    read = Numbers(score.values, texts=score.texts, graded=score.graded)
    variable = Variable(key.name, key.name, read, np.ones(len(place), bool), chosen)
    among = Division("levels", factor.name, place, factor.labels)
    test = baseline.described(variable, among, sample.design, settings.seed).statistics.test
    steps = np.where(place < 0, np.nan, place)
    rising = score.turned(score.values) if score.yes_no else score.values  # the positive results
    trend = spearman(rising, steps, sample.design, settings.level) if factor.ordered else None
    return Breakdown(key, factor, levels, test, trend)


def _can_test(sample: Sample, key: Key, rows: Bools) -> bool:
    """A score that was made to tell these cases from these controls is tested by its AUC alone."""
    score = sample.scores[key.name]
    made_here = (score.fitted_here or score.kind == "combination") and key.group == sample.train
    return sample.testable(key) and not (made_here and np.ptp(sample.outcome.codes[rows]) > 0)


def _auc(sample: Sample, key: Key, rows: Bools) -> Estimate:
    if sample.time is not None:
        return _UNKNOWN
    case = sample.outcome.codes == 1
    within = rows | (~case if (rows & case).any() else case)
    curve = sample.on_rows(key, within)
    auc = curve.auc
    if curve.defined and headline.replaces_apparent(sample, key):
        validated = sample.validated(key, within)
        corrected = headline.leads_with(sample, key) == "corrected"
        value = validated.corrected if corrected else validated.out_of_bag
        auc = curve.corrected(curve.area - value)
    few = sample.settings.ci == "auto" and min(curve.patients) < _FEWEST_FOR_INTERVAL
    return Estimate(auc.value, level=auc.level) if few else auc


def calls(study: Study, key: Key, level: Level) -> Calls:
    """With follow-up there are none: who is a case depends on the horizon."""
    sample, score, rows = study.sample, study.sample.scores[key.name], level.rows
    if sample.time is not None or math.isnan(threshold := study.thresholds(key)[0]):
        return Calls()
    positive, case = score.turned(score.values[rows]) >= threshold, sample.outcome.codes[rows] == 1
    design = sample.design.take(rows)
    table = Fourfold.of_rows(positive, case, design)
    table = Fourfold.of_counts(table.cells) if design.simple else table

    def rate(right: Floats, wrong: Floats) -> Estimate:
        few = table.observations @ (right + wrong) < FEWEST_FOR_WILSON
        method = "exact" if few and sample.settings.ci == "auto" else "wilson"
        return table.proportion(right, wrong, sample.settings.level, method)

    tp, fp, fn, tn = map(int, table.observations)
    return Calls(tp, fp, fn, tn, rate(TP, FN), rate(TN, FP))
