"""The ratio along a predictor, against its median, with the other predictors held still."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clinroc_jupyter._models.results.effects import Effect
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._report.chart import Area, Axis, Chart, Line, Mark, Points
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.models import names
from clinroc_jupyter._topics.models.charts import logarithmic_axis, ratio_label
from clinroc_jupyter._topics.models.tables import required
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError

_MOST_PANELS = 9
_FARTHEST_EFFECT = 1e4


def effects(study: Study, predictions: Predictions) -> list[Effect]:
    """The splines first, then the logarithms. Straight lines only if there is neither."""
    regression, level = predictions.final.regression, study.sample.settings.level
    if regression is None:
        return []
    every = study.sample.remembered(
        ("effects", predictions.name), lambda: regression.effects(level)
    )
    curved = [effect for effect in every if not effect.coding.predictor.plain]
    return sorted(curved or every, key=lambda effect: not effect.coding.predictor.knots)[
        :_MOST_PANELS
    ]


def effect_in_view(study: Study, view: View) -> tuple[Predictions, list[Effect]]:
    required(study)
    if not (models := names.having(study, lambda predictions: effects(study, predictions))):
        raise RocError("no_effects")
    curved = [pair for pair in models if not pair[1][0].coding.predictor.plain]
    return names.in_view(curved or models, view.name)


def effect_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    return effect_panels(study, view)[0]


def effect_panels(study: Study, view: View) -> tuple[Chart, ...]:
    predictions, listed = effect_in_view(study, view)
    return tuple(_chart(study, predictions, effect) for effect in listed)


def _chart(study: Study, predictions: Predictions, effect: Effect) -> Chart:
    assert predictions.final.regression is not None
    say, tone, coding = Writer(study), study.names.index(predictions.name), effect.coding
    x, knots = coding.transformed(effect.values), coding.transformed(effect.knots)
    drawn = np.array([effect.ratio, effect.low, effect.high])
    y, low, high = logs = np.log(np.clip(drawn, 1 / _FARTHEST_EFFECT, _FARTHEST_EFFECT))
    banded = not np.isnan(low).any()
    marks: list[Mark] = [Area("band", x, low, high, tone)] if banded else []
    marks += [drawing.segment("no effect", [x[0], x[-1]], [0, 0]), Line("effect", x, y, tone)]
    if len(knots):
        marks.append(Points("knots", knots, np.interp(knots, x, y), tone))
    across = Axis(names.heading(study, coding), x[0], x[-1])
    if coding.predictor.log:
        across = logarithmic_axis(say("chart.logarithmic", name=across.label), x[0], x[-1])
    label = ratio_label(study, predictions.final.regression.ratio, intervals=banded)
    plot = Chart(across, logarithmic_axis(label, np.nanmin(logs), np.nanmax(logs)), tuple(marks))
    if effect.nonlinear is None:
        return plot
    return replace(plot, title=say("chart.nonlinear", p=say.p_value(effect.nonlinear.p_value)))
