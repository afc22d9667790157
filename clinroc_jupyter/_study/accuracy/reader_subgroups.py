"""The readers' mean accuracy in subgroups of the cases or of the readers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from clinroc_jupyter._stats.results import Bools, Comparison, Floats
from clinroc_jupyter._stats.roc.readers import (
    Performance,
    combined,
    compare_levels,
    compare_readers,
    reader_aucs,
    reader_rates,
)
from clinroc_jupyter._study.curves.curve import Curve
from clinroc_jupyter._study.curves.readers import ReaderCurve
from clinroc_jupyter._study.sample import Key, ReaderFactor, Sample
from clinroc_jupyter._study.study import Study

MEASURES = ("auc", "sensitivity", "specificity")


@dataclass(frozen=True, eq=False)
class Level:
    """One score in one subgroup. ``each`` has its readers' values of every measure."""

    label: Any
    curve: Curve
    each: Mapping[str, Performance]

    @property
    def readers(self) -> int:
        return len(self.each["auc"].values)


def levels(
    study: Study, factor: ReaderFactor, name: str, within: Bools | None = None
) -> list[Level]:
    """At the study's own cut-off. A stand-alone score has no subgroups of readers."""
    sample, score = study.sample, study.sample.scores[name]
    threshold, found = study.thresholds(Key(name))[0], []
    ratings = score.turned(np.nan_to_num(score.values)).reshape(len(score.values), -1)
    case, design = sample.outcome.codes == 1, sample.design
    for code, label in enumerate(factor.levels):
        rows = score.present if within is None else within
        who = factor.readers.get(name, np.full(ratings.shape[1], -1)) == code
        if factor.cases is not None:
            rows, who = rows & (factor.cases == code), ~who
        if not (rows.any() and who.any()):
            continue
        own = ratings[:, who]
        asked = ("subgroup", Key(name), factor.name, code, np.packbits(rows).tobytes())
        curve = sample.remembered(asked, partial(_curve, sample, own, rows))
        with np.errstate(invalid="ignore", divide="ignore"):
            each = {
                "auc": reader_aucs(own, case, design, rows),
                "sensitivity": reader_rates(own >= threshold, case & rows, design),
                "specificity": reader_rates(own < threshold, ~case & rows, design),
            }
        found.append(Level(label, curve, each))
    return found


def _curve(sample: Sample, ratings: Floats, rows: Bools) -> Curve:
    of_rows = sample.outcome.codes[rows] == 1, sample.design.take(rows), sample.settings
    if ratings.shape[1] > 1:
        return ReaderCurve(rows, ratings[rows], *of_rows)
    return Curve(rows, ratings[rows, 0], *of_rows)


def p_between(study: Study, factor: ReaderFactor, each: list[Performance]) -> float:
    auto = study.sample.settings.ci == "auto"
    return compare_levels(each, paired=factor.cases is not None, auto=auto)


def gains(
    study: Study, factor: ReaderFactor, a: str, b: str
) -> tuple[dict[Any, Comparison], float]:
    """The mean AUC of ``a`` less that of ``b`` in each level, and the P of the interaction."""
    sample, settings = study.sample, study.sample.settings
    shared = sample.scores[a].present & sample.scores[b].present
    if factor.cases is None and not np.array_equal(factor.readers[a], factor.readers[b]):
        return {}, math.nan
    both = zip(*(levels(study, factor, name, shared) for name in (a, b)), strict=True)
    pairs = {first.label: (first.each["auc"], second.each["auc"]) for first, second in both}
    tests = {
        label: compare_readers(*pair, level=settings.level, auto=settings.ci == "auto")
        for label, pair in pairs.items()
    }
    return tests, p_between(study, factor, [combined(*pair, (1, -1)) for pair in pairs.values()])
