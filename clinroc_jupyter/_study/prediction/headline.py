"""The AUC that stands for a curve, and its test. For a fitted model, neither is apparent."""

import math

from clinroc_jupyter._stats.results import Estimate
from clinroc_jupyter._stats.roc.auc_intervals import Intervals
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
        return sample.roc_curve(key).tested
    validated = sample.validated(key)
    return validated.corrected if kind == "corrected" else validated.out_of_bag


def leading(sample: Sample, key: Key) -> Estimate:
    """What the text gives."""
    curve, kind = sample.roc_curve(key), leads_with(sample, key)
    if kind is None or not curve.defined:
        return curve.auc
    if kind == "corrected":
        return corrected(sample, key, curve)
    return _estimate(sample, key, kind)


def corrected(sample: Sample, key: Key, apparent: RocCurve) -> Estimate:
    """Harrell's. Under ``ci: auto`` its interval is the one that agrees with ``p_value``."""
    validated = sample.validated(key)
    if sample.settings.ci == "auto" and leads_with(sample, key) and apparent.defined:
        return _estimate(sample, key, "corrected")
    return apparent.corrected(validated.apparent - validated.corrected)


def reported(sample: Sample, key: Key) -> Estimate:
    """What tables, legends and ``auc()`` give."""
    return leading(sample, key) if replaces_apparent(sample, key) else sample.roc_curve(key).auc


def p_value(sample: Sample, key: Key) -> float:
    """Against an AUC of 0.5; NaN if there are only apparent scores to test."""
    if not sample.testable(key):
        return math.nan
    if not sample.is_apparent(key):
        return sample.roc_curve(key).p_value
    if math.isnan(sample.held_out.roc_curve(key).p_value):
        return math.nan
    (least, lower), (most, upper) = _sides(sample, key, leads_with(sample, key))
    return float(lower.p_value[0] if least > 0.5 else upper.p_value[0] if most < 0.5 else 1)


def _estimate(sample: Sample, key: Key, kind: str) -> Estimate:
    validated, held_out = sample.validated(key), sample.held_out.roc_curve(key)
    value = validated.corrected if kind == "corrected" else validated.out_of_bag
    if not held_out.enough or math.isnan(value):
        return Estimate(value, level=sample.settings.level)
    (_, lower), (_, upper) = _sides(sample, key, kind)
    method = "optimism-corrected" if kind == "corrected" else kind
    return Estimate(
        value, lower.low[0], upper.high[0], held_out.auc.se, sample.settings.level, method
    )


def _sides(sample: Sample, key: Key, kind: str | None) -> list[tuple[float, Intervals]]:
    """The AUCs that the lower and the upper limit are measured from, each with its interval.

    Refitting doubles the variance of an AUC. But each refit of a weak model is half noise of its
    own, and the mean over refits halves it again, so the lower limit needs no allowance.
    """
    validated, curve = sample.validated(key), sample.held_out.roc_curve(key)
    least, most = sorted([curve.tested, validated.corrected])
    if kind != "corrected":
        least, most = curve.tested, max(most, validated.hopeful)
    return [
        (least, curve.around(least, curve.auc.se / curve.allowance.refitting)),
        (most, curve.around(most, curve.auc.se)),
    ]
