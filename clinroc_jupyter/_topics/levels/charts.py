"""A score's values in each class: the dots, their boxes and the cut-off."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clinroc_jupyter._report import titles
from clinroc_jupyter._report.chart import Area, Axis, Chart, Line, Mark, Points, Texts
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.groups.summaries import quantiles
from clinroc_jupyter._stats.linearised import row_weights
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._study.diagnosis import baseline
from clinroc_jupyter._study.diagnosis.zones import edges_of
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.score import Score
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.patients.groups import column_titles
from clinroc_jupyter._topics.shared import drawing
from clinroc_jupyter._view.curves import selected
from clinroc_jupyter._view.legend import Entry, entries
from clinroc_jupyter._view.scale import Scale, scale_of
from clinroc_jupyter._view.view import View

MOST_DOTS = 500  # in a class
MOST_PANELS = 12
_SHARES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
_ROWS = 50  # of dots, up the axis
_IN_A_ROW = 12  # of equal grades
_MOST_GRADES, _PATIENTS_IN_A_GRADE = 12, 4
_ROOM_FOR_TEXT = 0.5
_HALF_BOX, _HALF_SWARM, _WIDEST_STEP = 0.3, 0.36, 0.06


@dataclass(frozen=True, eq=False)
class Swarm:
    """One class: its size, the places of its dots and its box's five lines, and grades' shares."""

    n: int
    rows: int
    dots: Floats
    box: Floats
    shares: Floats


def dots_chart(study: Study, view: View, listed: Sequence[Entry]) -> Chart:
    """The selected score."""
    entry = drawing.focus(listed)
    chart = _chart(study, view, entry.key)
    line = next((mark for mark in chart.marks if mark.key == "cutoff line"), None)
    if not isinstance(line, Line):
        return chart
    # On screen the cut-off has a handle, and its text moves with it.
    right, height = chart.x.high + _ROOM_FOR_TEXT, float(line.y[0])
    marks = [mark for mark in chart.marks if mark is not line]
    text = (titles.criterion_of(study, entry.key),)
    marks += [
        replace(line, x=np.array([chart.x.low, right]), label=""),
        Texts("text", np.array([right]), np.array([height]), text, "ink", True),
    ]
    if entry.selected:
        marks.append(drawing.point("cutoff", right, height, "ink", draggable=True))
    return replace(chart, x=replace(chart.x, high=right), marks=tuple(marks))


def markers(study: Study) -> list[str]:
    names = (*study.names, *(key.name for key in study.part_keys()))
    scores = (study.sample.scores[name] for name in names)
    return [s.name for s in scores if s.kind in ("marker", "horizons") and _is_measured(s)]


def _is_measured(score: Score) -> bool:
    """Not a stage or a grade, whose quartiles say nothing: nor one that is coded 1, 2, 3."""
    if score.yes_no or score.graded:
        return False
    values = score.values[score.present]
    if np.any(values % 1):
        return True
    return len(np.unique(values)) > min(_MOST_GRADES, len(values) // _PATIENTS_IN_A_GRADE)


def panel_keys(study: Study, view: View) -> list[Key]:
    """Every marker that is not hidden; without any, the selected score."""
    names = [name for name in markers(study) if name not in view.hidden]
    keys = [replace(selected(study, view), name=name) for name in names]
    return keys or [drawing.focus(entries(study, view)).key]


def panels(study: Study, view: View) -> tuple[Chart, ...]:
    return tuple(_chart(study, view, key) for key in panel_keys(study, view)[:MOST_PANELS])


def swarms(study: Study, key: Key) -> dict[int, Swarm]:
    """By the code of the class; or by ``tone_of`` the cases, and then each control group."""
    return study.sample.remembered(("swarms", key), lambda: dict(_swarms(study, key)))


def tone_of(place: int) -> int:
    """Of a column of Table 1. The cases and the first controls have their classes' codes."""
    return 1 - place if place < 2 else place


def _control_groups(study: Study) -> baseline.Division | None:
    if len(baseline.control_labels(study.sample)) < 2:
        return None
    division = baseline.by_outcome(study.sample)
    return division if division.labels[2:] else None


def _swarms(study: Study, key: Key) -> Iterator[tuple[int, Swarm]]:
    sample, scale, curve = study.sample, scale_of(study, key), study.sample.curve(key)
    values, design = sample.scores[key.name].turned(curve.score), curve.weighted
    weight = row_weights(design.weight, len(values))
    classes = sample.outcome.codes[curve.rows] if sample.class_codes else curve.case
    codes = sample.class_codes or [1, 0]
    if (groups := _control_groups(study)) is not None:
        codes = [tone_of(place) for place in range(len(groups.labels))]
        classes = np.array(codes)[groups.place[curve.rows]]
    for code in codes:
        rows = (classes == code) & (weight > 0)
        n, ordered, box = design.size(rows), np.sort(values[rows]), np.empty(0)
        if n:
            box = scale.place(
                quantiles(values[rows], weight[rows] * n / weight[rows].sum(), _SHARES)
            )
        if len(ordered) > MOST_DOTS:
            ordered = ordered[np.linspace(0, len(ordered) - 1, MOST_DOTS).round().astype(int)]
        grades = () if scale.levels is None or not n else scale.levels
        shares = np.array([np.average(values[rows] == g, weights=weight[rows]) for g in grades])
        yield code, Swarm(n, int(rows.sum()), scale.place(ordered), box, shares)


def _chart(study: Study, view: View, key: Key) -> Chart:
    words, scale, by_class = Words(study.language), scale_of(study, key), swarms(study, key)
    several = bool(study.sample.class_codes)
    names = (
        [titles.class_title(study, c) for c in by_class]
        if several
        else titles.side_titles(study, key)
    )
    if (groups := _control_groups(study)) is not None:
        names = column_titles(Writer(study), groups)
    score, cutoff = study.sample.scores[key.name], _cutoff_place(study, key, scale)
    boxed = scale.levels is None or _is_measured(score)
    largest = max(swarm.shares.max(initial=0) for swarm in by_class.values())
    marks: list[Mark] = []
    ticks = []
    for place, (code, swarm) in enumerate(by_class.items()):
        ticks.append((float(place), words("dots.size", label=names[place], n=swarm.n)))
        if swarm.n and not view.boxes:
            y = _stacked(swarm.dots, scale)
            x = place + _offsets(y, scale)
            marks.append(Points(f"dots {code}", x, y, code, small=True))
        if swarm.n and boxed:
            marks += _box(place, code, swarm.box, filled=view.boxes)
        elif swarm.n and view.boxes:
            marks += _bars(place, code, swarm.shares / largest, scale)
    left, right = -0.5, len(by_class) - 0.5
    edges = edges_of(study, key.name, key.horizon)
    heights = [_between(scale, edge, lower=score.lower) for edge in edges]
    for place, height in enumerate(heights):
        marks.append(
            drawing.segment(f"edge {place}", [left, right], [height] * 2, "muted", "dotted")
        )
    if cutoff is not None:
        heights.append(cutoff)
        label = words("dots.cutoff", criterion=titles.criterion_of(study, key))
        marks.append(
            drawing.segment("cutoff line", [left, right], [cutoff] * 2, "ink", label=label)
        )
    x_axis = Axis(titles.outcome_title(study), left, right, ticks=tuple(ticks))
    y_axis = _axis(study, key, scale)
    if view.boxes and scale.levels is None:
        y_axis = narrowed(
            y_axis, [*heights, *(y for swarm in by_class.values() for y in swarm.box)]
        )
    return Chart(x_axis, y_axis, tuple(marks))


def _axis(study: Study, key: Key, scale: Scale) -> Axis:
    label = titles.column_heading(study, key.name)
    if key.positive is not None:
        label = titles.curve_title(study, Key(key.name, key.positive))
    if scale.logarithmic:
        label = Words(study.language)("dots.logarithmic", name=label)
    return Axis(label, scale.low, scale.high, ticks=scale.ticks)


def narrowed(axis: Axis, heights: Sequence[float]) -> Axis:
    """The whole axis would give away the lowest and the highest value."""
    low, high = min(heights, default=0), max(heights, default=1)
    margin = 0.05 * (high - low) or 1
    low, high = low - margin, high + margin
    ticks = axis.ticks and tuple(tick for tick in axis.ticks if low <= tick[0] <= high)
    return replace(axis, low=low, high=high, ticks=ticks)


def _stacked(places: Floats, scale: Scale) -> Floats:
    """Many equal grades form a block about their level. ``places`` ascend."""
    if scale.levels is None:
        return places
    _, first, place, counts = np.unique(
        places, return_index=True, return_inverse=True, return_counts=True
    )
    height = (scale.high - scale.low) / _ROWS
    most = max(int((scale.levels[0] - scale.low) / height), 1)  # half of the way to the next grade
    rows = np.minimum(-(-counts // _IN_A_ROW), most)[place]
    row = (np.arange(len(places)) - first[place]) * rows // counts[place]
    stacked: Floats = places + (row - (rows - 1) / 2) * height
    return stacked


def _offsets(places: Floats, scale: Scale) -> Floats:
    """Dots of about one height stand side by side, so that a class's width shows its density."""
    row = np.floor((places - scale.low) / (scale.high - scale.low) * _ROWS + 1e-6)
    _, first, in_row, counts = np.unique(
        row, return_index=True, return_inverse=True, return_counts=True
    )
    rank = np.arange(len(places)) - first[in_row]
    # From the middle outwards, left and right in turn: in order they would slope.
    slot = (rank + 1) // 2 * np.where(rank % 2, 1, -1) - (counts[in_row] % 2 == 0) / 2
    offsets: Floats = slot * min(_WIDEST_STEP, 2 * _HALF_SWARM / counts.max())
    return offsets


def _box(place: int, code: int, box: Floats, *, filled: bool) -> Iterator[Mark]:
    low, q1, median, q3, high = box
    left, right = place - _HALF_BOX, place + _HALF_BOX
    if filled:
        yield Area(f"fill {code}", np.array([left, right]), np.full(2, q1), np.full(2, q3), code)
    # One stroke: up the lower whisker, round the box, and out along the upper whisker.
    x = [place, place, left, left, place, place, place, right, right, place]
    y = [low, q1, q1, q3, q3, high, q3, q3, q1, q1]
    yield drawing.segment(f"box {code}", x, y, "ink", "solid")
    yield Line(f"median {code}", np.array([left, right]), np.full(2, median), "ink")


def _bars(place: int, code: int, shares: Floats, scale: Scale) -> Iterator[Mark]:
    """A bar for each grade, whose width is in proportion to its share of the class."""
    assert scale.levels is not None
    half = 0.7 * (scale.levels[0] - scale.low)
    for level, share in zip(scale.levels, shares, strict=True):
        x = place + _HALF_SWARM * share * np.array([-1.0, 1.0])
        yield Area(
            f"bar {code} {level}", x, np.full(2, level - half), np.full(2, level + half), code
        )


def _cutoff_place(study: Study, key: Key, scale: Scale) -> float | None:
    score, threshold = study.sample.scores[key.name], study.thresholds(key)[0]
    if math.isnan(threshold) or score.yes_no:
        return None
    return _between(scale, -threshold if score.lower else threshold, lower=score.lower)


def _between(scale: Scale, value: float, *, lower: bool) -> float:
    """Among grades, a line stands on the healthier side of its own grade."""
    place = float(scale.place(np.array([value]))[0])
    if scale.levels is not None and place in scale.levels:
        place += (scale.levels[0] - scale.low) * (1 if lower else -1)
    return place
