"""The lasso's coefficients as its penalty grows, and the deviance by which that is chosen."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clinroc_jupyter._models.fitting.tuning import Tuning
from clinroc_jupyter._models.results.lasso_path import LassoPath
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._report.chart import Axis, Chart, Line, Mark, Points
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.models import names
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError

MOST_NAMED = 8
_MOST_DRAWN = 150


def lasso_in_view(study: Study, view: View) -> tuple[Predictions, LassoPath]:
    if not (models := names.having(study, lambda predictions: predictions.final.lasso)):
        raise RocError("needs_lasso")
    return names.in_view(models, view.name)


def lasso_panels(study: Study, view: View) -> tuple[Chart, ...]:
    path, first = lasso_in_view(study, view)[1], lasso_chart(study, view, ())
    if path.tuning is None:
        return (first,)
    return first, _deviance(study, path.tuning, first.x)


def lasso_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    words, (predictions, path) = Words(study.language), lasso_in_view(study, view)
    x, coefficients = np.log(path.penalties), path.coefficients
    at_penalty = np.abs(coefficients[path.penalties == path.penalty][0])
    entered = np.flatnonzero(coefficients.any(axis=0))
    largest = np.lexsort([-np.abs(coefficients[-1, entered]), -at_penalty[entered]])
    marks: list[Mark] = []
    for rank, term in enumerate(entered[largest][:_MOST_DRAWN].tolist()):
        line = Line(f"term {term}", x, coefficients[:, term], "muted", weight="thin")
        if rank < MOST_NAMED and at_penalty[term]:
            label = _title(study, predictions, path, term)
            marks.append(replace(line, tone=rank, weight="normal", label=label))
        else:
            marks.insert(0, line)
    low, high = min(coefficients.min(), 0), max(coefficients.max(), 0)
    label = words("chart.penalty_used", value=names.short(path.penalty, 3))
    marks.append(_upright("penalty", path.penalty, low, high, label))
    return Chart(
        Axis(words("chart.log_penalty"), x.min(), x.max()),
        Axis(words("chart.coefficient_per_sd"), low, high),
        tuple(marks),
        square=False,
    )


def _title(study: Study, predictions: Predictions, path: LassoPath, term: int) -> str:
    coding, level = predictions.codings[path.predictors[term]], path.levels[term]
    name = names.plain_title(study, coding)
    if coding.categorical:
        level = names.level_title(study, coding, level)
        return Words(study.language)("format.labelled", name=name, value=level)
    return (f"ln({name})" if coding.predictor.log else name) + level


def _upright(key: str, penalty: float, low: float, high: float, label: str) -> Line:
    return drawing.segment(key, [math.log(penalty)] * 2, [low, high], "ink", label=label)


def _deviance(study: Study, tuning: Tuning, axis: Axis) -> Chart:
    words, x = Words(study.language), np.log(tuning.penalties)
    lows, highs = tuning.deviance - tuning.se, tuning.deviance + tuning.se
    marks: list[Mark] = [
        drawing.segment(f"error {place}", [at, at], [low, high], "muted", "solid")
        for place, (at, low, high) in enumerate(zip(x, lows, highs, strict=True))
    ]
    for key, penalty in (("lowest", tuning.lowest), ("one_se", tuning.one_se)):
        label = words(f"chart.penalty_{key}", value=names.short(penalty, 3))
        line = _upright(key, penalty, lows.min(), highs.max(), label)
        marks.append(line if key == "lowest" else replace(line, dash="dotted"))
    marks.append(Points("deviance", x, tuning.deviance, 0))
    y = Axis(words("chart.deviance"), lows.min(), highs.max())
    return Chart(axis, y, tuple(marks), square=False)
