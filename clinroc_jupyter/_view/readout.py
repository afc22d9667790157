"""What the panel says about the selected curve, and what its slider and its point choose."""

from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.titles import criterion_of, curve_title, side_titles
from clinroc_jupyter._stats.roc.cutoffs import MEASURES, OperatingPoint
from clinroc_jupyter._study.accuracy.coordinates import precision
from clinroc_jupyter._study.request.choice import Cutoff
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._view.curves import selected
from clinroc_jupyter._view.scale import scale_of
from clinroc_jupyter._view.view import View

STYLES = dict.fromkeys(MEASURES, "percent") | {
    **dict.fromkeys(("lr_positive", "lr_negative", "odds_ratio"), "multiple"),
    **dict.fromkeys(("f1", "youden"), "decimal"),
}


@dataclass(frozen=True)
class Readout:
    """The selected curve at its cut-off, as text.

    The slider runs from 0 to ``last`` in the direction of the marker's own values. ``counts`` is
    tp, fp, fn, tn; ``measures`` has each one's key, title and value.
    """

    key: Key
    title: str
    point: OperatingPoint
    criterion: str
    position: int
    last: int
    cases: str
    controls: str
    counts: tuple[str, ...]
    measures: tuple[tuple[str, str, Cell], ...]


def readout(study: Study, view: View) -> Readout | None:
    """``study`` is the one that ``shown`` gives. None while no class is chosen."""
    key, words = selected(study, view), Words(study.language)
    if study.headline(key).average is not None:
        return None
    point, curve = study.point(key), study.sample.curve(key)
    threshold, last = study.thresholds(key)[0], len(curve.thresholds) - 1
    step = 0 if np.isnan(threshold) else curve.step(threshold)
    measures = []
    for name in MEASURES:
        estimate = getattr(point, name)
        cell = formats.estimate(words, estimate, STYLES[name])
        if STYLES[name] == "percent" and not np.isnan(estimate.value):
            cell = Cell(f"{cell.text}%", cell.detail)
        measures.append((name, words(f"column.{name}"), cell))
    return Readout(
        key,
        curve_title(study, key),
        point,
        criterion_of(study, key),
        step if study.sample.scores[key.name].lower else last - step,
        last,
        *side_titles(study, key),
        tuple(map(formats.count, (point.tp, point.fp, point.fn, point.tn))),
        tuple(measures),
    )


def cutoff_at(study: Study, view: View, position: int) -> Cutoff:
    """The exact cut-off at a position of the slider."""
    key = selected(study, view)
    score, thresholds = study.sample.scores[key.name], study.sample.curve(key).thresholds
    position = min(max(position, 0), len(thresholds) - 1)
    return score.exact(float(thresholds[position if score.lower else -1 - position]))


def cutoff_near(study: Study, view: View, x: float, y: float) -> Cutoff:
    """The observed cut-off nearest to where the point of the view's chart was dragged."""
    key = selected(study, view)
    score, curve = study.sample.scores[key.name], study.sample.curve(key)
    counts = curve.counts
    if view.kind == "roc":
        distance = (counts.false_positive_rate - x) ** 2 + (counts.sensitivity - y) ** 2
    elif view.kind == "pr":
        distance = (counts.sensitivity - x) ** 2 + (precision(study, key) - y) ** 2
    else:
        values = score.turned(curve.thresholds)
        on_marker_axis = view.kind in ("distribution", "cutoffs", "dots")
        places = scale_of(study, key).place(values) if on_marker_axis else values
        distance = np.abs(places - (y if view.kind == "dots" else x))
        distance[0] = np.inf
    step = np.argmin(np.nan_to_num(distance, nan=np.inf))
    return score.exact(float(curve.thresholds[step]))
