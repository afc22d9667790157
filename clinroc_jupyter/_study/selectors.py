"""Which curve a user means by ``name``, ``positive``, ``group``, ``horizon`` and ``average``."""

from dataclasses import replace
from typing import Any

import numpy as np

from clinroc_jupyter._columns.names import find
from clinroc_jupyter._data.times import in_unit, span
from clinroc_jupyter._study.curves.averages import CLASS_AVERAGES
from clinroc_jupyter._study.request.settings import is_number, one_of
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._study.screening import Screening
from clinroc_jupyter._text.words import quoted, some
from clinroc_jupyter.errors import RocError


def name(sample: Sample, typed: Any) -> str:
    scores = sample.scores
    if typed is None:
        # A screen builds a score only when it is asked for, and hides none.
        shown = [
            score_name
            for score_name in scores
            if isinstance(scores, Screening) or not scores[score_name].hidden
        ]
        if len(shown) > 1:
            raise RocError("which_score", names=some(quoted(shown)))
        return shown[0]
    return typed if isinstance(typed, str) and typed in scores else find(typed, scores, "score")


def key(
    sample: Sample,
    score: Any,
    positive: Any = None,
    group: Any = None,
    time: Any = None,
    average: Any = None,
) -> Key:
    """With several classes and none chosen, this is their macro average."""
    code = class_code(sample, positive)
    if average is not None:
        average = _average(sample, average, code, group)
    curve_key = Key(
        name(sample, score), code, group_code(sample, group), horizon(sample, time), average
    )
    if sample.groups and sample.train is not None and curve_key.group is None:
        raise RocError("which_cohort", groups=some(sample.groups.labels))
    undecided = sample.outcome.multiclass and code is None and average is None
    return replace(curve_key, average="macro") if undecided else curve_key


def curve_key(sample: Sample, score: Any, positive: Any, group: Any, time: Any) -> Key:
    return single(sample, key(sample, score, positive, group, time))


def single(sample: Sample, curve_key: Key) -> Key:
    """For what only a single curve has, such as a cut-off."""
    if curve_key.average == "grouped":
        raise RocError("average_has_no_cutoff")
    if curve_key.average is not None:
        raise RocError("which_class", labels=some(sample.outcome.labels.labels))
    return curve_key


def class_code(sample: Sample, positive: Any) -> int | None:
    outcome = sample.outcome
    if positive is None:
        return None
    if np.isscalar(positive):
        code = outcome.labels.find(positive)
        if outcome.multiclass:
            return code
        if (outcome.labels.labels[code],) == outcome.classes[1]:
            return None
    raise RocError("no_such_class_curve", given=positive)


def group_code(sample: Sample, group: Any) -> int | None:
    if group is None:
        return None
    if sample.groups is None:
        raise RocError("no_groups")
    return sample.groups.find(group)


def horizon(sample: Sample, typed: Any) -> float | None:
    horizons = sample.horizons
    if typed is None and len(horizons) < 2:
        return horizons[0] if horizons else None
    if not horizons:
        raise RocError("no_horizons")
    if isinstance(typed, str) and span(typed):
        typed = in_unit(typed, sample.time_unit, sample.columns["time"])
    if not is_number(typed) or typed not in horizons:
        raise RocError("which_horizon", horizons=some(f"{offered:.12g}" for offered in horizons))
    return float(typed)


def _average(sample: Sample, typed: Any, positive: int | None, group: Any) -> str:
    average = one_of(typed, "average", (*CLASS_AVERAGES, "grouped"))
    if average != "grouped":
        if not sample.outcome.multiclass or positive is not None:
            raise RocError("average_needs_classes", average=average)
    elif sample.groups is None or sample.train is not None or group is not None:
        raise RocError("average_needs_subgroups")
    return average
