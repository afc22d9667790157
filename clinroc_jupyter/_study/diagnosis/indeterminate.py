"""A test's accuracy under each way of counting its indeterminate results (Simel et al., 1987)."""

import math

import numpy as np

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.fourfold import FN, FP, TN, TP, Fourfold
from clinroc_jupyter._stats.linearised import cross
from clinroc_jupyter._stats.results import Bools, Estimate
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study

HANDLINGS = ("excluded", "negative", "positive", "wrong")


def tests_with_any(study: Study) -> list[str]:
    """Those that can be indeterminate. A combination's count follows its parts' cut-offs."""
    return [name for name in study.names if study.sample.scores[name].indeterminate is not None]


def handled(study: Study, key: Key, handling: str) -> Fourfold:
    """The 2x2 table at the cut-off in force, which the conclusive results alone decide."""
    score, threshold = study.sample.scores[key.name], study.thresholds(key)[0]
    if math.isnan(threshold):
        return Fourfold.of_counts(np.full(4, np.nan))
    if handling == "excluded":
        curve = study.sample.curve(key)
        return curve.fourfold(curve.step(threshold))
    rows, case, design = _tested(study, key)
    counted_as = ~case if handling == "wrong" else handling == "positive"
    positive = score.turned(score.at(key.horizon)[rows]) >= threshold
    return cross(np.where(score.present[rows], positive, counted_as), case, design)


def by_outcome(study: Study, key: Key) -> tuple[float, float]:
    """How many of the cases, and of the controls, have an indeterminate result."""
    rows, case, design = _tested(study, key)
    cells = cross(~study.sample.scores[key.name].present[rows], case, design).cells
    return float(cells[0]), float(cells[1])


def rate(study: Study, key: Key) -> tuple[Estimate, int, int]:
    """Their share of those tested, with the two counts."""
    sample, (rows, case, _) = study.sample, _tested(study, key)
    unclear = ~sample.scores[key.name].present
    table = cross(unclear[rows], case, sample.design.take(rows))
    share = table.proportion(TP + FP, FN + TN, sample.settings.level, "wilson")
    return share, sample.design.size(rows & unclear), sample.design.size(rows)


def _tested(study: Study, key: Key) -> tuple[Bools, Bools, Design]:
    sample, rows = study.sample, study.sample.scores[key.name].tested
    if key.group is not None and sample.groups is not None:
        rows = rows & (sample.groups.codes == key.group)
    if key.horizon is None or not rows.any():
        return rows, sample.outcome.codes[rows] == 1, sample.design.take(rows)
    followup = sample.followup(rows)
    return rows, followup.case(key.horizon), Design(followup.weights(key.horizon))
