"""A regression's plots: its forest of ratios, each predictor's effect, and the lasso's path."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clinroc_jupyter._models.fitting.tuning import Tuning
from clinroc_jupyter._models.results.lasso_path import LassoPath
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._models.results.regression import Effect
from clinroc_jupyter._report import formats
from clinroc_jupyter._report.chart import DIAGRAM_EMS, Area, Axis, Chart, Line, Mark, Points, Texts
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.models import names
from clinroc_jupyter._topics.models.rulers import Ruler, flush_left, lines_of, width_of
from clinroc_jupyter._topics.models.tables import Ratio, ratios, required
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError

MOST_ROWS = 40
_FARTHEST = math.log(1e4)  # one vague interval must not squeeze all the others into a point
_MOST_TICKS = 5
# In ems, but for the last, which is in lines.
_WIDEST_NAME, _INDENT, _GUTTER, _P_WIDTH = 20.0, 1.2, 1.5, 4.0
_BETWEEN_ROWS = 0.25

_MOST_PANELS = 9
_FARTHEST_EFFECT = 1e4

MOST_NAMED = 8
_MOST_DRAWN = 150


def drawable(study: Study) -> list[tuple[Predictions, list[Ratio]]]:
    def ratios_of(predictions: Predictions) -> list[Ratio] | None:
        return ratios(study, predictions) if predictions.final.regression else None

    return names.having(study, ratios_of)


def odds_in_view(study: Study, view: View) -> tuple[Predictions, list[Ratio]]:
    required(study)
    if not (models := drawable(study)):
        raise RocError("no_ratios")
    return names.in_view(models, view.name)


@dataclass(frozen=True)
class _Row:
    """A predictor's heading has no ``value``, and a reference level no ``ratio``."""

    title: str
    value: str = ""
    ratio: Ratio | None = None
    indent: float = 0


def _rows(study: Study, listed: Sequence[Ratio]) -> Iterator[_Row]:
    words, heading = Words(study.language), ""
    for ratio in listed:
        value = str(formats.estimate(words, ratio.estimate, "multiple"))
        if ratio.level is None:
            yield _Row(ratio.title, value, ratio)
            continue
        name, level, reference = ratio.level
        if name != heading:
            heading = name
            yield _Row(name)
            yield _Row(reference, words("term.reference"), indent=_INDENT)
        yield _Row(level, value, ratio, _INDENT)


def odds_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    """A table of names, ratios and P values, with the intervals drawn in its middle."""
    words, (predictions, listed) = Words(study.language), odds_in_view(study, view)
    assert predictions.final.regression is not None
    rows, tone = list(_rows(study, listed[:MOST_ROWS])), study.names.index(predictions.name)
    tested = any(not math.isnan(ratio.p_value) for ratio in listed)
    heading = ratio_label(study, predictions.final.regression.ratio, intervals=tested)
    left = min(max(width_of(row.title) + row.indent for row in rows), _WIDEST_NAME) + _GUTTER
    p_column = DIAGRAM_EMS - _P_WIDTH if tested else DIAGRAM_EMS
    column = p_column - max(map(width_of, [heading, *(row.value for row in rows)]))
    logs = _logarithms(listed[:MOST_ROWS])
    axis = logarithmic_axis("", min(np.nanmin(logs), 0), max(np.nanmax(logs), 0))

    def place(log: float) -> float:
        return left + (column - _GUTTER - left) * (log - axis.low) / (axis.high - axis.low)

    marks: list[Mark] = []
    values, p_values = [(0.5, heading)], [(0.5, words("column.p_value"))]
    top, each = 1 + 2 * _BETWEEN_ROWS, iter(logs)
    for number, row in enumerate(rows):
        lines = lines_of(row.title, _WIDEST_NAME - row.indent)
        y, top = top + len(lines) / 2, top + len(lines) + _BETWEEN_ROWS
        marks.append(flush_left(f"name {number}", row.indent, y, lines))
        values.append((y, row.value))
        if row.ratio is not None:
            value, low, high = map(place, next(each))
            p_values.append((y, formats.p_value(row.ratio.p_value)))
            if not math.isnan(low):
                bar = drawing.segment(f"interval {number}", [low, high], [y, y], tone, "solid")
                marks.append(replace(bar, weight="normal"))
            marks.append(drawing.point(f"ratio {number}", value, y, tone))
    marks.append(_column("ratios", column, values))
    if tested:
        marks.append(_column("p values", p_column + _GUTTER / 2, p_values))
    bare = Ruler(left, column - _GUTTER, (0, DIAGRAM_EMS))
    ruler = bare.centred(below=[(place(at), text) for at, text in axis.ticks or ()])
    marks += ruler.marks("axis", top)
    marks.insert(0, drawing.segment("no effect", [place(0)] * 2, [1.2, top]))
    marks.append(drawing.segment("rule", [0, DIAGRAM_EMS], [1.2, 1.2], "ink", "solid"))
    axes = Axis("", 0, DIAGRAM_EMS, ticks=()), Axis("", top + ruler.reach(1), 0, ticks=())
    return Chart(*axes, tuple(marks), square=False, diagram=True)


def _logarithms(listed: Sequence[Ratio]) -> Floats:
    """Of each ratio and its limits."""
    with np.errstate(divide="ignore"):
        logs = np.log(
            [[ratio.estimate.value, ratio.estimate.low, ratio.estimate.high] for ratio in listed]
        )
    reach = max(_FARTHEST, np.abs(logs[:, 0]).max())
    return np.clip(logs, -reach, reach)


def _column(key: str, x: float, cells: Sequence[tuple[float, str]]) -> Texts:
    heights, texts = zip(*(cell for cell in cells if cell[1]), strict=True)
    return Texts(key, np.full(len(texts), x), np.array(heights), texts, start=True)


def ratio_label(study: Study, ratio: str, *, intervals: bool) -> str:
    words, level = Words(study.language), formats.level(study.sample.settings.level)
    name = names.ratio_title(study, ratio)
    return words("format.with_interval", name=name, level=level) if intervals else name


def logarithmic_axis(label: str, low: float, high: float) -> Axis:
    """Between those natural logarithms, with a few round numbers as its ticks."""
    low, high = float(low) - 0.04 * (high - low) - 1e-6, float(high) + 0.04 * (high - low) + 1e-6
    decades = range(math.floor(low / math.log(10)), math.ceil(high / math.log(10)) + 1)
    choices = [
        [float(f"{m}e{power}") for power in decades if power % every == 0 for m in mantissas]
        for mantissas, every in (((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2), ((1,), 4))
    ]
    if high - low < math.log(5):
        first, last = math.exp(low), math.exp(high)
        top = math.floor(math.log10(last - first))
        steps = [m * 10.0**power for power in (top - 1, top) for m in (1, 2, 5)]
        choices = [list(step * np.arange(math.ceil(first / step), last / step)) for step in steps]
    inside = [[tick for tick in choice if low <= math.log(tick) <= high] for choice in choices]
    values = next((ticks for ticks in inside if len(ticks) <= _MOST_TICKS), inside[-1])
    return Axis(label, low, high, ticks=tuple((math.log(v), f"{v:.8g}") for v in values))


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
    else:
        across = replace(across, label=coding.predictor.written(across.label))
    label = ratio_label(study, predictions.final.regression.ratio, intervals=banded)
    plot = Chart(across, logarithmic_axis(label, np.nanmin(logs), np.nanmax(logs)), tuple(marks))
    if effect.nonlinear is None:
        return plot
    return replace(plot, title=say("chart.nonlinear", p=say.p_value(effect.nonlinear.p_value)))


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
    return coding.predictor.written(name) + level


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
