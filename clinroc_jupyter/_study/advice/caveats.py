"""Where a test cannot be done. Nothing here resamples."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from clinroc_jupyter._study.accuracy import comparisons
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Finding


def caveats(study: Study) -> Iterator[Finding]:
    """Each finding lists the curves that it is about under ``keys``."""
    about = {
        "too_few_shared": _unshared,
        "untestable_overall": _untestable_overall,
    }
    if study.screening is not None:
        return
    for code, affected in about.items():
        if keys := list(dict.fromkeys(affected(study))):
            yield Finding(code, {"keys": keys})


def _side_by_side(study: Study, fewest: int) -> Iterator[list[Key]]:
    """The scores that are compared with each other, in each cohort and at each horizon."""
    if fewest > 2 and any(study.sample.scores[name].readers for name in study.names):
        return  # a reader study has no test of all its scores at once
    for key in study.score_keys():
        if key.name == study.names[0] and len(study.names) >= fewest:
            yield [study.headline(replace(key, name=name)) for name in study.names]


def _unshared(study: Study) -> Iterator[Key]:
    sample = study.sample
    for keys in _side_by_side(study, 2) if sample.flow.partial else ():
        for pair in combinations([key for key in keys if sample.roc_curve(key).enough], 2):
            if not comparisons.on_shared_rows(sample, pair)[0].enough:
                yield from pair


def _untestable_overall(study: Study) -> Iterator[Key]:
    sample = study.sample
    for keys in _side_by_side(study, 3):
        if not comparisons.comparable(sample, *keys):
            continue
        if comparisons.paired_method(sample, keys).source == "bootstrap":
            shared = comparisons.on_shared_rows(sample, keys)
            untestable = (
                len({round(roc_curve.area, 9) for roc_curve in shared if roc_curve.flat}) > 1
            )
        else:
            untestable = comparisons.overall(sample, keys)[0].method == "none"
        if untestable:
            yield from keys
