"""Where a printed test cannot be done, or may reject a true hypothesis in over 7% of studies.

The bounds come from benchmarks/simulations, which fails if such a test goes without its note.
Nothing here resamples.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from clinroc_jupyter._stats.roc.auc_intervals import misranked
from clinroc_jupyter._stats.roc.contrasts import true_level
from clinroc_jupyter._study.accuracy import comparisons
from clinroc_jupyter._study.curves.roc_curve import RocCurve
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Finding

_MOST_REJECTED = 0.065  # the prediction is approximate, so it keeps a margin below 7%
_LEAST_FREEDOM = 6  # of the logit interval, which needs far fewer patients than the others

# Between groups, by alternative: how much larger another group is, and the misranked patients.
_SKEWED = {"two-sided": (2.5, 5), "greater": (1.5, 12), "less": (1.5, 12)}
_UNEVEN_CLASSES, _FEW_MISRANKED = 3, 7

# Effective patients in the smaller class, for Wald tests of a regression or of risks.
_FEW_FOR_PLAIN, _FEW_FOR_SANDWICH = 20, 50


def caveats(study: Study) -> Iterator[Finding]:
    """Each finding lists the curves that it is about under ``keys``."""
    about = {
        "apparent_test": _apparent,
        "too_few_shared": _unshared,
        "untestable_overall": _untestable_overall,
        "liberal_auc_test": _against_chance,
        "liberal_comparison": _paired,
        "liberal_overall_test": _overall,
        "liberal_group_test": _between_groups,
        "liberal_model_test": _regressions,
        "liberal_risk_test": _risks,
    }
    if study.screening is not None:
        about = {"screen_disagrees": _screened}
    for code, affected in about.items():
        if keys := list(dict.fromkeys(affected(study))):
            yield Finding(code, {"keys": keys})


def _liberal(roc_curve: RocCurve, widening: float, df: int = 1, *, resampled: bool) -> bool:
    """Whether a normal or χ² test takes too little heed of how uncertain its variance is."""
    if resampled:  # a bootstrap divides by n for n - 1
        widening /= math.sqrt(1 + 1 / roc_curve.freedom)
    return true_level(roc_curve.freedom, df, widening) > _MOST_REJECTED


def _apparent(study: Study) -> Iterator[Key]:
    for key in study.score_keys():
        if study.sample.is_apparent(key) and key.group == study.sample.train:
            yield key


def _screened(study: Study) -> Iterator[Key]:
    """Mann and Whitney's test also answers to unequal spread, which the interval does not."""
    assert study.screening is not None
    ranking = study.screening.ranking
    significant = ranking["p_value"] < 1 - study.sample.settings.level
    disagree = significant & (ranking["auc_low"] <= 0.5) & (ranking["auc_high"] >= 0.5)
    names = set(ranking["name"][disagree])
    return (Key(name) for name in study.names if name in names)


def _against_chance(study: Study) -> Iterator[Key]:
    for key in map(study.headline, study.score_keys()):
        roc_curve = study.sample.roc_curve(key)
        if not roc_curve.enough:
            continue
        if roc_curve.by_formula and roc_curve.settings.ci == "auto":
            liberal = roc_curve.freedom < _LEAST_FREEDOM
        else:
            liberal = _liberal(
                roc_curve, roc_curve.allowance.few_patients, resampled=not roc_curve.by_formula
            )
        if liberal:
            yield key


def _side_by_side(study: Study, fewest: int) -> Iterator[list[Key]]:
    """The scores that are compared with each other, in each cohort and at each horizon."""
    if fewest > 2 and any(study.sample.scores[name].readers for name in study.names):
        return  # a reader study has no test of all its scores at once
    for key in study.score_keys():
        if key.name == study.names[0] and len(study.names) >= fewest:
            yield [study.headline(replace(key, name=name)) for name in study.names]


def _liberal_together(study: Study, keys: list[Key]) -> bool:
    how = comparisons.paired_method(study.sample, keys)
    if how.source == "none":
        return False
    first = comparisons.on_shared_rows(study.sample, keys)[0]
    return _liberal(
        first, how.allowance.few_patients, len(keys) - 1, resampled=how.source == "bootstrap"
    )


def _paired(study: Study) -> Iterator[Key]:
    for first, *others in _side_by_side(study, 2):
        for other in others:
            if _liberal_together(study, [first, other]):
                yield from (first, other)


def _overall(study: Study) -> Iterator[Key]:
    untestable = set(_untestable_overall(study))
    for keys in _side_by_side(study, 3):
        if keys[0] not in untestable and _liberal_together(study, keys):
            yield from keys


def _unshared(study: Study) -> Iterator[Key]:
    sample = study.sample
    for keys in _side_by_side(study, 2) if sample.flow.partial else ():
        for pair in combinations([key for key in keys if sample.roc_curve(key).enough], 2):
            if not comparisons.on_shared_rows(sample, pair)[0].enough:
                yield from pair


def _untestable_overall(study: Study) -> Iterator[Key]:
    sample = study.sample
    for keys in _side_by_side(study, 3):
        if comparisons.paired_method(sample, keys).source == "bootstrap":
            shared = comparisons.on_shared_rows(sample, keys)
            untestable = (
                len({round(roc_curve.area, 9) for roc_curve in shared if roc_curve.flat}) > 1
            )
        else:
            untestable = comparisons.overall(sample, keys)[0].method == "none"
        if untestable:
            yield from keys


def _between_groups(study: Study) -> Iterator[Key]:
    sample = study.sample
    for base in dict.fromkeys(study.headline(replace(k, group=None)) for k in study.score_keys()):
        keys = [replace(base, group=code) for code in sample.group_codes]
        groups = {key: sample.roc_curve(key) for key in keys if sample.roc_curve(key).enough}
        if len(groups) < 2:
            continue
        resampled = comparisons.unpaired_method(sample, base).source == "bootstrap"
        most = max(roc_curve.effective_patients.min() for roc_curve in groups.values())
        for key, roc_curve in groups.items():
            few = resampled and _liberal(
                roc_curve, roc_curve.allowance.few_patients, resampled=True
            )
            if few or _skewed(roc_curve, most, several=len(groups) > 2):
                yield key


def _skewed(roc_curve: RocCurve, most: float, *, several: bool) -> bool:
    """Whether a group's AUC, when high by chance, gets so small a variance as to decide the test.

    That cancels between two groups of a size. ``most`` is the greatest of the smaller classes.
    """
    fewest = roc_curve.effective_patients.min()
    wrong = misranked(roc_curve.area, fewest)
    larger, enough = _SKEWED[roc_curve.settings.alternative]
    uneven = roc_curve.effective_patients.max() >= _UNEVEN_CLASSES * fewest
    outweighed = most >= larger * fewest and wrong < enough
    return bool(outweighed or (several and uneven and wrong < _FEW_MISRANKED))


def _regressions(study: Study) -> Iterator[Key]:
    """Only sandwich errors are too small. With few patients, the plain Wald test is cautious."""
    for key in map(study.headline, study.score_keys()):
        predictions, roc_curve = (
            study.sample.scores[key.name].predictions,
            study.sample.roc_curve(key),
        )
        if (
            predictions is None
            or predictions.final.regression is None
            or key.group != study.sample.train
        ):
            continue
        sandwich = predictions.final.regression.errors in ("robust", "clustered")
        if sandwich and roc_curve.enough and roc_curve.effective_patients.min() < _FEW_FOR_SANDWICH:
            yield key


def _risks(study: Study) -> Iterator[Key]:
    """Calibration holds its level in few independent patients; the NRI and IDI of a pair do not."""
    sample = study.sample
    forecasts = [name for name in study.names if sample.scores[name].predicted_risk]
    for key in study.curve_keys():
        curve = sample.curve(key)
        if key.name in forecasts and key.horizon is None and curve.enough:
            fewest = curve.effective_patients.min()
            if curve.design.simple:
                liberal = len(forecasts) > 1 and fewest < _FEW_FOR_PLAIN
            else:
                liberal = fewest < _FEW_FOR_SANDWICH
            if liberal:
                yield key
