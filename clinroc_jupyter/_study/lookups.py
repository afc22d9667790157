"""The questions to an analysis whose arguments need more than a curve to be looked up."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._stats.groups.paired import PAIRED_MEASURES
from clinroc_jupyter._stats.results import Comparison, Estimate
from clinroc_jupyter._stats.roc.cutoffs import WEIGHABLE, OperatingPoint
from clinroc_jupyter._study import selectors
from clinroc_jupyter._study.accuracy import comparisons, readers
from clinroc_jupyter._study.accuracy.coordinates import coordinates, rates
from clinroc_jupyter._study.diagnosis import paired
from clinroc_jupyter._study.prediction import headline
from clinroc_jupyter._study.prediction.validation import Validation, no_folds
from clinroc_jupyter._study.request.choice import Choice, checked_cutoff, unused_cost
from clinroc_jupyter._study.request.settings import ALTERNATIVES, one_of, share
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter.errors import RocError


def auc(
    study: Study, name: Any, positive: Any, group: Any, horizon: Any, average: Any, *, smooth: bool
) -> Estimate:
    average = None if average is None else fold(average)
    if average not in ("folds", "corrected"):
        key = selectors.key(study.sample, name, positive, group, horizon, average)
        if smooth:
            return study.sample.roc_curve(key).smooth_auc()
        return headline.reported(study.sample, key)
    validation = _validation(study, name, positive, group, horizon)
    if smooth:
        raise RocError("smooth_with_average", average=average)
    if average == "folds":
        if not validation.folds:
            raise no_folds()
        return Estimate(validation.mean, level=study.sample.settings.level, method="folds")
    if validation.corrected is None:
        raise RocError("not_corrected")
    return validation.corrected


def _validation(study: Study, name: Any, positive: Any, group: Any, horizon: Any) -> Validation:
    sample = study.sample
    if group is None and sample.groups is not None and sample.train is not None:
        group = sample.groups.labels[sample.train]
    key = selectors.key(study.sample, name, positive, group, horizon)
    if key.group != sample.train:
        raise RocError("folds_with_group")
    return Validation.of(sample, key)


def curve(
    study: Study, name: Any, positive: Any, group: Any, horizon: Any, average: Any
) -> pd.DataFrame:
    if fold(average) == "folds":
        validation = _validation(study, name, positive, group, horizon)
        if not validation.defined:
            raise no_folds()
        return rates(validation.line)
    key = selectors.key(study.sample, name, positive, group, horizon, average)
    if key.average is None and not _of_readers(study, key):
        return coordinates(study.sample, key)
    roc_curve = study.sample.roc_curve(key)
    return rates(roc_curve.line if roc_curve.defined else (np.empty(0), np.empty(0)))


def region(study: Study, specificity: Any, sensitivity: Any) -> tuple[str, float, float]:
    if specificity is None and sensitivity is None and study.partial is not None:
        return study.partial.kind, study.partial.minimum, 1.0
    focus, given = (
        ("specificity", specificity) if sensitivity is None else ("sensitivity", sensitivity)
    )
    if (specificity is None) != (sensitivity is None) and np.shape(given) == (2,):
        low, high = sorted(share(end, focus, 0.9, ends=True) for end in given)
        if low < high:
            return focus, low, high
    raise RocError("bad_region")


def at(
    study: Study, key: Key, cutoff: Any, cost: Any, prevalence: Any, interval: str
) -> OperatingPoint:
    """What is not given comes from the analysis."""
    chosen = study.choice
    if study.sample.scores[key.name].kind == "combination" and np.isscalar(cutoff):
        # This refuses a number, since the cut-offs of a combination are those of its parts.
        study.choosing(replace(chosen, named={**chosen.named, key.name: checked_cutoff(cutoff)}))
    choice = Choice.checked(
        study.cutoff_of(key) if cutoff is None else cutoff,
        chosen.cost if cost is None else cost,
        chosen.prevalence if prevalence is None else prevalence,
        False,
    )
    restated = study.choosing(choice) if choice.named else replace(study, choice=choice)
    if cost is not None and restated.cutoff_of(key) not in WEIGHABLE:
        raise unused_cost()
    return restated.point(key, one_of(interval, "interval", ("wilson", "exact")))


def compare(
    study: Study, a: Key, b: Key, measure: Any, method: Any, alternative: Any
) -> Comparison:
    measure = one_of(measure, "measure", ("auc", *PAIRED_MEASURES, "concordance"))
    alternative = one_of(alternative, "alternative", ALTERNATIVES)
    if measure != "auc" and _of_readers(study, a, b):
        return readers.compare(study, a, b, measure, method, alternative)
    if measure != "auc":
        first, second = (selectors.single(study.sample, key) for key in (a, b))
        return paired.compare(study, first, second, measure, method, alternative)
    if fold(method).startswith("mcnemar"):
        raise RocError("mcnemar_needs_measure")
    method = one_of(method, "method", ("auto", "delong", "bootstrap"))
    return comparisons.paired(study.sample, a, b, method, alternative)


def agreement(study: Study, a: Key, b: Key | None) -> Estimate:
    if _of_readers(study, a, b or a):
        raise RocError("not_for_readers", what="agreement()")
    return paired.agreement(study, a, b)


def _of_readers(study: Study, *keys: Key) -> bool:
    return any(study.sample.scores[key.name].kind == "readers" for key in keys)


def between_groups(study: Study, first: Key, second: Key, alternative: str) -> Comparison:
    if first.group is None or second.group is None or first.group == second.group:
        raise RocError("two_groups_needed")
    return comparisons.unpaired(study.sample, first, first.group, second.group, alternative)
