"""The AUC that stands for a curve, and its test. For a fitted model, neither is apparent."""

import math
from dataclasses import replace

import numpy as np

from clinroc_jupyter._stats.results import Estimate, critical
from clinroc_jupyter._stats.roc.auc_intervals import Intervals, closed_form
from clinroc_jupyter._study.curves.roc_curve import RocCurve
from clinroc_jupyter._study.sample import Key, Sample


def leads_with(sample: Sample, key: Key) -> str | None:
    """``corrected`` or ``out-of-bag``, if that stands in the text for an apparent AUC."""
    model = sample.scores[key.name].predictions
    return model.leads_with if model and sample.is_apparent(key) else None


def replaces_apparent(sample: Sample, key: Key) -> bool:
    """Whether it does so in tables, legends and ``auc()`` too, as under ``cv: auto``."""
    return sample.scheme is not None and sample.scheme.auto and bool(leads_with(sample, key))


def area(sample: Sample, key: Key) -> float:
    """The value of ``leading``, without the cost of an interval."""
    if (kind := leads_with(sample, key)) is None:
        return sample.roc_curve(key).area
    validated = sample.validated(key)
    return validated.corrected if kind == "corrected" else validated.out_of_bag


def leading(sample: Sample, key: Key) -> Estimate:
    """What the text gives."""
    curve, kind = sample.roc_curve(key), leads_with(sample, key)
    if kind is None or not curve.defined:
        return curve.auc
    validated = sample.validated(key)
    if kind == "corrected":
        return curve.corrected(validated.apparent - validated.corrected)
    held_out = sample.held_out.roc_curve(key)
    estimate = replace(held_out.auc, value=validated.out_of_bag, method="out-of-bag")
    if not curve.enough or math.isnan(validated.out_of_bag):
        return Estimate(estimate.value, level=estimate.level)
    around = _around(held_out, validated.out_of_bag, estimate.se)
    highest = min(validated.hopeful + critical(estimate.level) * estimate.se, 1)
    return replace(estimate, low=around.low[0], high=np.fmax(around.high[0], highest))


def reported(sample: Sample, key: Key) -> Estimate:
    """What tables, legends and ``auc()`` give."""
    return leading(sample, key) if replaces_apparent(sample, key) else sample.roc_curve(key).auc


def p_value(sample: Sample, key: Key) -> float:
    """Against an AUC of 0.5; NaN if there are only apparent scores to test."""
    if not sample.testable(key):
        return math.nan
    if not sample.is_apparent(key):
        return sample.roc_curve(key).p_value
    curve = sample.held_out.roc_curve(key)
    if math.isnan(curve.p_value):
        return math.nan
    # Refitting doubles the variance of a useless model's AUC, but each refit is half noise of its
    # own, and the mean over refits halves it again.
    return float(_around(curve, curve.tested, curve.auc.se / curve.allowance.refitting).p_value[0])


def _around(curve: RocCurve, value: float, se: float) -> Intervals:
    """The interval of another AUC. If that is more extreme, its logit keeps this curve's error."""
    areas, spread = np.array([value]), curve.area * (1 - curve.area)
    errors = se * np.minimum(areas * (1 - areas) / (spread or 1), 1)
    cases, controls = (np.array([count], float) for count in curve.patients)
    return closed_form(
        areas, errors, cases, controls, curve.settings.level, curve.source, auto=True
    )
