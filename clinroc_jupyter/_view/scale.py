"""The axis on which a marker's own values are drawn: logarithmic where they are very skewed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study

_MOST_CATEGORIES = 12
_GAP_FOR_ZERO = 0.14  # of the logarithms' range


@dataclass(frozen=True, eq=False)
class Scale:
    """``low`` and ``high`` are places on the axis. A score with few values has ``levels``.

    A logarithmic axis ``with_zero`` has the value 0 at ``low``, some way below all the others.
    """

    low: float
    high: float
    logarithmic: bool = False
    ticks: tuple[tuple[float, str], ...] | None = None
    levels: Floats | None = None
    with_zero: bool = False

    def place(self, values: Floats) -> Floats:
        if self.logarithmic:
            values = np.log10(np.maximum(values, 10**self.low / 2))
        return np.clip(values, self.low, self.high)

    def value(self, places: Floats) -> Floats:
        if not self.logarithmic:
            return places
        return np.where(self.with_zero & (places <= self.low), 0, 10**places)


def scale_of(study: Study, key: Key) -> Scale:
    return study.sample.remembered(("scale", key), lambda: _scale(study, key))


def _scale(study: Study, key: Key) -> Scale:
    score, curve = study.sample.scores[key.name], study.sample.curve(key)
    observed = score.turned(curve.score)
    values = np.sort(score.turned(curve.thresholds[1:]))
    return scale_for(values, observed, score.texts, graded=score.graded, risk=score.predicted_risk)


def scale_for(
    values: Floats,
    observed: Floats,
    texts: Mapping[float, str],
    *,
    graded: bool,
    risk: bool = False,
) -> Scale:
    """``values`` are the distinct ones of those ``observed``, ascending."""
    if not len(values):
        return Scale(0, 1)
    low, high = float(values[0]), float(values[-1])
    if graded or (len(values) <= _MOST_CATEGORIES and not np.any(values % 1)):
        half = float(np.diff(values).min()) / 2 if len(values) > 1 else 0.5
        ticks = tuple((float(v), texts.get(v, f"{v:g}")) for v in values)
        return Scale(low - half, high + half, ticks=ticks, levels=values)
    if low == high:
        return Scale(low - 1, high + 1, levels=values)
    squashed = np.median(observed) - low < 0.1 * (high - low)
    if low >= 0 and squashed and not risk:
        least = float(values[values > 0][0])
        if high > 30 * least:
            return _logarithmic(least, high, with_zero=low == 0)
    return Scale(low, high)


def _logarithmic(least: float, most: float, *, with_zero: bool) -> Scale:
    low, high = math.log10(least), math.log10(most)
    decades = range(math.floor(low), math.ceil(high) + 1)
    steps = (1, 3) if len(decades) < 6 else (1,)
    marks = [step * 10.0**d for d in decades[:: 1 + len(decades) // 10] for step in steps]
    ticks = [(math.log10(mark), f"{mark:g}") for mark in marks if least <= mark <= most]
    if with_zero:
        low -= _GAP_FOR_ZERO * (high - low)
        ticks.insert(0, (low, "0"))
    return Scale(low, high, True, tuple(ticks), with_zero=with_zero)
