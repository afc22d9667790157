"""The beeswarm of a model's SHAP values, and each predictor's against its own values.

No patient's row can be put together from them. Each predictor's dots are sorted and spread by
that predictor's numbers alone, and no dot is coloured by a second predictor.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._models.results.explainer import Explainer
from clinroc_jupyter._report.chart import Area, Axis, Chart, Line, Mark, Points, Tone
from clinroc_jupyter._report.titles import curve_title
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._study.prediction import explanations
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.levels.charts import narrowed
from clinroc_jupyter._topics.models import names
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._topics.shared.leading import leader
from clinroc_jupyter._view.curves import selected
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.scale import Scale, scale_for
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError

MOST_SWARMS, MOST_PANELS = 15, 4
_SHADES: tuple[Tone, ...] = ("missing", "low", "middle", "high")  # from the bottom up
_BINS, _HALF_SWARM, _WIDEST_STEP = 80, 0.38, 0.05
_QUARTERS = (0.25, 0.5, 0.75)
_MOST_TICKS, _MOST_LABELLED, _LONG_TAIL = 5, 12, 4


@dataclass(frozen=True, eq=False)
class Effect:
    """One predictor's ``values`` in the sheet, rising, and their ``shap`` values."""

    coding: Coding
    values: Floats
    shap: Floats
    importance: float


def explainer_of(study: Study, name: str) -> Explainer:
    """Of that score if it is a model; or else of the primary one, or of the first that is."""
    models = [explanations.explainer(study.sample, model) for model in names.predictions(study)]
    if not models:
        raise RocError("not_a_model", name=name)
    wanted = [name, leader(study), *(model.name for model in explanations.opaque(study))]
    by_name = {model.predictions.name: model for model in models}
    return next((by_name[one] for one in wanted if one in by_name), models[0])


def ranking(explainer: Explainer, output: int = 0) -> list[int]:
    """The predictors' positions, the most important first and the dropped ones last."""
    importance, used = explainer.importance[:, output].round(12), explainer.final.positions
    return sorted(range(len(importance)), key=lambda at: (-importance[at], at not in used))


def output_of(study: Study, view: View) -> int:
    """The class on show, or else the first."""
    code = selected(study, view).positive
    return next(iter(study.sample.class_codes), 0) if code is None else code


def effects(study: Study, view: View) -> list[Effect]:
    explainer, output = explainer_of(study, view.name), output_of(study, view)
    final, listed = explainer.final, []
    if not final.selected:
        raise RocError("nothing_to_explain", name=explainer.predictions.name)
    for position in ranking(explainer, output)[: len(final.selected)]:
        values = final.table.values[explainer.rows, position]
        shap = explainer.explained[:, position, output].round(12)
        order, importance = np.lexsort([shap, values]), explainer.importance[position, output]
        listed.append(Effect(final.table.codings[position], values[order], shap[order], importance))
    return listed


def title(study: Study, coding: Coding) -> str:
    """The column's, unless some model has two terms that are made from it."""

    def repeated() -> set[str]:
        models = (Counter(map(names.column_of, m.codings)) for m in names.predictions(study))
        return {column for counts in models for column in counts if counts[column] > 1}

    shared = names.column_of(coding) in study.sample.remembered(("repeated", study.names), repeated)
    return (names.predictor_title if shared else names.plain_title)(study, coding)


def _label(say: Writer, view: View, entry: str) -> str:
    scale = say(f"scale.{explainer_of(say.study, view.name).scale}")
    return say(f"explanations.{entry}", scale=scale)


def shap_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    """With ``boxes``, bars of the means stand for the patients' dots."""
    say, listed = Writer(study), effects(study, view)[:MOST_SWARMS]
    titles = (title(study, e.coding) if view.boxes else _swarm_title(say, e) for e in listed)
    rows = Axis("", len(listed) - 0.5, -0.5, ticks=tuple(enumerate(titles)))
    name = explainer_of(study, view.name).predictions.name
    key = Key(name, output_of(study, view) if study.sample.class_codes else None)
    plain = len(study.names) == 1 and key.positive is None
    heading = "" if plain else curve_title(study, key)
    if view.boxes:
        bars = tuple(m for row, e in enumerate(listed) for m in _bar(row, e.importance))
        across = Axis(_label(say, view, "mean_axis"), 0, listed[0].importance)
        return Chart(across, rows, bars, square=False, title=heading, wide=True)
    x = np.concatenate([effect.shap for effect in listed])
    shades = np.concatenate([_shades(effect) for effect in listed])
    row = np.repeat(np.arange(len(listed)), len(listed[0].shap))
    order = np.lexsort([shades, x, row])
    x, shades, row = x[order], shades[order], row[order]
    y = row + np.concatenate([_spread(x[row == at], np.ptp(x)) for at in range(len(listed))])
    marks: list[Mark] = [drawing.segment("zero", [0, 0], [rows.low, rows.high])]
    for shade, tone in enumerate(_SHADES):
        if (own := shades == shade).any():
            label = say(f"explanations.{tone}")
            marks.append(Points(f"dots {tone}", x[own], y[own], tone, label=label, small=True))
    across = Axis(_label(say, view, "axis"), min(x.min(), 0), max(x.max(), 0))
    chart = Chart(across, rows, tuple(marks), square=False, title=heading, wide=True)
    return replace(chart, legend_title=say("explanations.value"))


def _bar(row: int, length: float) -> Iterator[Mark]:
    low, high = row - 0.3, row + 0.3
    yield Area(f"bar {row}", np.array([0, length]), np.full(2, low), np.full(2, high), 0)
    x, y = [0, length, length, 0, 0], [low, low, high, high, low]
    yield drawing.segment(f"outline {row}", x, y, "low", "solid")


def _highest_level(effect: Effect) -> float | None:
    """Categories have no order, so "high" is the one that raises the prediction most."""
    levels = np.unique(effect.values[~np.isnan(effect.values)])
    if not effect.coding.categorical or not len(levels):
        return None
    return max(levels, key=lambda level: effect.shap[effect.values == level].mean())


def _swarm_title(say: Writer, effect: Effect) -> str:
    name = title(say.study, effect.coding)
    if (level := _highest_level(effect)) is None:
        return name
    return say(
        "explanations.named", name=name, detail=names.value_title(say.study, effect.coding, level)
    )


def _shades(effect: Effect) -> Ints:
    """Places in ``_SHADES``: the thirds of the ranks, so that no outlier takes all the colour."""
    known = ~np.isnan(effect.values)
    shades, values = np.zeros(len(known), dtype=np.int64), effect.values[known]
    if (level := _highest_level(effect)) is not None:
        shades[known] = 1 + 2 * (values == level)
    elif known.any():
        ranks = pd.Series(values).rank().to_numpy()
        shades[known] = 1 + np.minimum(3 * (ranks - ranks.min()) // max(np.ptp(ranks), 1), 2)
    return shades


def _spread(places: Floats, span: float) -> Floats:
    """Dots of about one place stand side by side, so that a swarm's width shows its density.

    ``places`` ascend.
    """
    bins = np.floor(places / (span or 1) * _BINS + 1e-6)
    _, first, place, counts = np.unique(
        bins, return_index=True, return_inverse=True, return_counts=True
    )
    # In their own order, the dots of a place would form a chevron.
    shuffled = np.lexsort([np.random.default_rng(0).random(len(bins)), bins])
    rank = shuffled - first[place]
    slot = (rank + 1) // 2 * np.where(rank % 2, 1, -1)
    # A crowded place is squeezed alone, or it would flatten the rest of its swarm.
    step = np.minimum(_WIDEST_STEP, 2 * _HALF_SWARM / np.sqrt(counts * counts.max(initial=1)))
    return slot * step[place]


def dependence_chart(study: Study, view: View, entries: Sequence[Entry]) -> Chart:
    return dependence_panels(study, view)[0]


def dependence_panels(study: Study, view: View) -> tuple[Chart, ...]:
    """On one scale, so that the panels can be compared."""
    say, listed = Writer(study), effects(study, view)[:MOST_PANELS]
    every = np.concatenate([[0], *(effect.shap for effect in listed)])
    up = Axis(_label(say, view, "axis"), every.min(), every.max())
    charts = [_dependence(say, effect, up, boxes=view.boxes) for effect in listed]
    if view.boxes:
        areas = [mark for chart in charts for mark in chart.marks if isinstance(mark, Area)]
        up = narrowed(up, [0, *(y for area in areas for y in (*area.low, *area.high))])
    return tuple(replace(chart, y=up) for chart in charts)


def _dependence(say: Writer, effect: Effect, up: Axis, *, boxes: bool) -> Chart:
    known = ~np.isnan(effect.values)
    values, y = effect.values[known], effect.shap[known]
    scale = _scale(say.study, effect.coding, values)
    label, x, ticks = names.heading(say.study, effect.coding), scale.place(values), scale.ticks
    if effect.coding.categorical:  # without the gaps that categories of other cohorts would leave
        x = np.unique(values, return_inverse=True)[1].astype(np.float64)
    if scale.logarithmic and ticks:
        label = say("dots.logarithmic", name=label)
        ticks = ticks[:: -(-len(ticks) // _MOST_TICKS)]
    across = Axis(label, scale.low, scale.high, ticks=ticks)
    marks: list[Mark] = []
    if scale.levels is None and boxes and len(x):
        quarter = np.searchsorted(np.quantile(x, _QUARTERS), x)
        parts = [quarter == place for place in np.unique(quarter)]
        middles = np.array([np.median(x[part]) for part in parts])
        marks += _quartiles("", middles, [y[part] for part in parts])
        across = narrowed(across, middles.tolist())
    elif scale.levels is None:
        marks.append(Points("dots", x, y, 0, small=True))
    else:
        width, levels = 2 * (x[0] - scale.low), [(at, y[x == at]) for at in np.unique(x)]
        if boxes:
            for at, own in levels:
                marks += _quartiles(f" {at}", at + width * np.array([-0.3, 0.3]), [own, own])
        else:
            offsets = np.concatenate([_spread(own, up.high - up.low) for _, own in levels])
            marks.append(Points("dots", x + width * offsets, y, 0, small=True))
    zero = drawing.segment("zero", [across.low, across.high], [0, 0])
    return Chart(across, up, (zero, *marks))


def _quartiles(key: str, x: Floats, groups: Sequence[Floats]) -> list[Mark]:
    low, median, high = np.array([np.quantile(group, _QUARTERS) for group in groups]).T
    return [Area(f"quartiles{key}", x, low, high, 0), Line(f"median{key}", x, median, 0)]


def _scale(study: Study, coding: Coding, values: Floats) -> Scale:
    distinct = np.unique(values)
    labelled = distinct if coding.levels or len(distinct) <= _MOST_LABELLED else ()
    texts = {value: names.value_title(study, coding, value) for value in labelled}
    if coding.categorical:
        places = np.arange(len(distinct), dtype=np.float64)
        return scale_for(places, places, dict(enumerate(texts.values())), graded=True)
    scale = scale_for(distinct, values, texts, graded=bool(coding.levels))
    # Many zeros alone are no reason to leave the sheet's own scale.
    if scale.logarithmic and distinct[-1] < _LONG_TAIL * np.quantile(values, 0.9):
        return Scale(distinct[0], distinct[-1])
    return scale
