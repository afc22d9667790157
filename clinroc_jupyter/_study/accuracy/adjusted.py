"""A curve adjusted for the covariates, beside the crude one of the same rows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from clinroc_jupyter._stats.counts import Counts
from clinroc_jupyter._stats.resampled import Resampled
from clinroc_jupyter._stats.results import Comparison, Estimate, Floats
from clinroc_jupyter._stats.roc import areas, auc_intervals
from clinroc_jupyter._stats.roc.adjusted import adjusted_curve, adjusted_statistic
from clinroc_jupyter._stats.roc.contrasts import by_variance
from clinroc_jupyter._study.curves import allowance
from clinroc_jupyter._study.curves.curve import Curve
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._study.study import Study
from clinroc_jupyter.errors import RocError


@dataclass(frozen=True)
class Adjusted:
    """``change`` is the adjusted AUC less the crude one."""

    auc: Estimate
    change: Comparison


def adjustable(study: Study, name: str) -> bool:
    """A combination's results move with its parts' cut-offs, and it has no value to adjust."""
    return study.sample.scores[name].kind != "combination"


def crude(sample: Sample, key: Key) -> Curve:
    """On the rows that have every covariate."""
    assert sample.adjustment is not None
    present = sample.adjustment.present
    if present.all():
        return sample.curve(key)
    curve = sample.remembered(("crude", key), lambda: sample.on_rows(key, present))
    assert isinstance(curve, Curve)
    return curve


def _covariates(sample: Sample, curve: Curve) -> Floats:
    assert sample.adjustment is not None
    return sample.adjustment.columns(curve.rows)


def counts(sample: Sample, key: Key) -> Counts | None:
    """The adjusted curve; None if this group's controls cannot say what to expect of its cases."""

    def adjust() -> Counts | None:
        curve = crude(sample, key)
        covariates = _covariates(sample, curve)
        return adjusted_curve(curve.score, curve.case, covariates, curve.design.weight)

    return sample.remembered(("adjusted curve", key), adjust)


def adjusted(sample: Sample, key: Key) -> Adjusted:
    """A model's apparent AUCs are given, but not tested."""
    result = sample.remembered(("adjusted", key), lambda: _adjusted(sample, key))
    if not sample.is_apparent(key):
        return result
    change = Estimate(result.change.difference.value, level=sample.settings.level)
    return replace(result, change=Comparison(change, math.nan, math.nan, result.change.n, "none"))


def _adjusted(sample: Sample, key: Key) -> Adjusted:
    curve, adjusted_counts, settings = crude(sample, key), counts(sample, key), sample.settings
    area = math.nan if adjusted_counts is None else float(areas.auc(adjusted_counts))
    area = float(np.clip(area + curve.moved, 0, 1))  # pooling biases it as it does the crude one
    if adjusted_counts is None or not curve.enough:
        change = Estimate(area - curve.tested, level=settings.level)
        untested = Comparison(change, math.nan, math.nan, curve.n, "none")
        return Adjusted(Estimate(area, level=settings.level), untested)
    widening = curve.allowance
    if settings.ci == "auto":
        widening = replace(widening, few_patients=allowance.for_few_patients(curve.freedom))
    both = _resampled(sample, key).moved(curve.moved).widened(widening.factor)
    method = widening.named("bca" if settings.ci == "bca" else "bootstrap")
    # The difference is a product of two effects, so its percentiles would be skewed near 0.
    se = float(both.combined(np.array([1.0, -1])).se[0])
    return Adjusted(
        _interval(curve, replace(both.estimates(settings.level)[0], method=method)),
        by_variance(
            area - curve.tested,
            se,
            curve.n,
            level=settings.level,
            alternative="two-sided",
            method=widening.named("bootstrap"),
        ),
    )


def _resampled(sample: Sample, key: Key) -> Resampled:
    """The adjusted and the crude AUC. Turning the score around needs no new bootstrap."""
    assert sample.adjustment is not None
    kept, score, curve = sample.adjustment.resampled, sample.scores[key.name], crude(sample, key)
    if key not in kept:
        statistic = adjusted_statistic(
            score.turned(curve.score), curve.case, _covariates(sample, curve)
        )
        kept[key] = curve.resample_weights(statistic)
    resampled = kept[key]
    if not score.lower:
        return resampled
    influence = None if resampled.influence is None else -resampled.influence
    return Resampled(1 - resampled.value, 1 - resampled.replicates, influence, resampled.share)


def _interval(curve: Curve, plain: Estimate) -> Estimate:
    """As for a crude AUC, ``ci: auto`` takes the score limit where few patients are misranked."""
    low, high = np.clip([[plain.low], [plain.high]], 0, 1)
    intervals = auc_intervals.Intervals(low, high, np.array([math.nan]), np.array([plain.method]))
    if curve.settings.ci == "auto":
        cases, controls = np.array(curve.patients, float)[:, None]
        value, se = np.array([plain.value]), np.array([plain.se])
        intervals = auc_intervals.guarded(intervals, value, se, cases, controls, plain.level)
    return replace(
        plain, low=intervals.low[0], high=intervals.high[0], method=str(intervals.method[0])
    )


def adjusted_auc(study: Study, key: Key, *, smooth: bool) -> Estimate:
    """What ``Analysis.auc(adjusted=True)`` gives."""
    if study.sample.adjustment is None:
        raise RocError("nothing_to_adjust_for")
    if smooth or key.average is not None or not adjustable(study, key.name):
        raise RocError("no_adjusted_auc")
    return adjusted(study.sample, key).auc
