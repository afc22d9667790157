"""A model's calculator as one HTML page, which works offline and holds no patient's record."""

import json
import math
from collections.abc import Callable
from html import escape
from importlib.resources import files
from typing import Any

from clinroc_jupyter._models.results.equation import Equation
from clinroc_jupyter._models.results.nomogram import Nomogram, PointsAxis
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._report.titles import score_title
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.models import equations, names
from clinroc_jupyter._topics.models.names import scale_title

# The page may load nothing and send nothing.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
_MESSAGES = ("not_a_number", "not_positive", "too_low", "outside", "incomplete")


def page(study: Study, predictions: Predictions, nomogram: Nomogram) -> str:
    say = Writer(study)
    title = escape(say("calculator.title", name=score_title(study, predictions.name)))
    columns = dict.fromkeys(names.column_of(axis.coding) for axis in nomogram.axes)
    groups = [
        [a for a in nomogram.axes if names.column_of(a.coding) == column] for column in columns
    ]
    rows = "\n".join(_row(study, place, axes[0]) for place, axes in enumerate(groups))
    scales = nomogram.equation.scales
    risks = "\n".join(
        f'<tr class="sum risk"><th colspan="2">{escape(scale_title(study, scale))}</th>'
        f'<td class="points"><output id="risk{place}"></output></td></tr>'
        for place, scale in enumerate(scales)
    )
    model = {
        "hazards": [scale.hazard for scale in scales],
        "fields": [_field(nomogram.equation, axes) for axes in groups],
        "pointsPerUnit": nomogram.points_per_unit,
        "linearAtZero": nomogram.linear_at_zero,
        "messages": {key: say(f"calculator.{key}") for key in _MESSAGES},
    }
    notes = [say("calculator.caution"), *_on_the_model(study, predictions)]
    style, script = (
        (files(__package__) / f"calculator.{suffix}").read_text(encoding="utf-8")
        for suffix in ("css", "js")
    )
    # In a script element, only "<" could end the data early.
    data = json.dumps(model, ensure_ascii=False).replace("<", "\\u003c")
    return f"""<!DOCTYPE html>
<html lang="{study.language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<h1>{title}</h1>
<table>
<tr><th></th><th></th><th class="points">{escape(say("column.points"))}</th></tr>
{rows}
<tr class="sum"><th colspan="2">{escape(say("nomogram.total"))}</th>
<td class="points"><output id="total"></output></td></tr>
{risks}
</table>
<p id="status" role="status"></p>
{"".join(f"<p>{escape(note)}</p>" for note in notes)}
<script id="model" type="application/json">{data}</script>
<script>{script}</script>
</body>
</html>
"""


def _on_the_model(study: Study, predictions: Predictions) -> list[str]:
    say, notes = Writer(study), []
    if predictions.model.balanced:
        notes.append(say("caution.balanced_weights", name=score_title(study, predictions.name)))
    return [
        *notes,
        *equations.lines(study, predictions),
        *equations.instructions(study, predictions),
    ]


def _range(axis: PointsAxis) -> list[float]:
    """Rounded, so that it is nobody's own measurement."""
    low, high = axis.values[[0, -1]].tolist()
    return [outwards(low, math.floor), outwards(high, math.ceil)]


def outwards(value: float, whole: Callable[[float], int]) -> float:
    step = 10.0 ** (math.floor(math.log10(abs(value))) - 1) if value else 1
    return float(f"{whole(round(value / step, 9)) * step:.12g}")


def _row(study: Study, place: int, axis: PointsAxis) -> str:
    coding = axis.coding
    if axis.discrete:
        options = "".join(
            f'<option value="{value!r}">{escape(names.value_title(study, coding, value))}</option>'
            for value in _choices(axis)
        )
        control = f'<select id="field{place}"><option></option>{options}</select>'
    else:
        low, high = map(names.short, _range(axis))
        hint = escape(Writer(study)("calculator.range", low=low, high=high))
        control = f'<input id="field{place}" autocomplete="off" placeholder="{hint}">'
    return (
        f'<tr><th><label for="field{place}">{escape(names.heading(study, coding))}</label></th>'
        f'<td>{control}<small id="message{place}"></small></td>'
        f'<td class="points"><output id="points{place}"></output></td></tr>'
    )


def _choices(axis: PointsAxis) -> list[float]:
    """A grade that no training row had still has its place."""
    coding = axis.coding
    if coding.levels and not coding.categorical:
        return [coding.first + rank for rank in range(len(coding.levels))]
    return axis.values.tolist()


def _field(equation: Equation, axes: list[PointsAxis]) -> dict[str, Any]:
    """One column of the sheet, which may serve several terms."""
    coding, positions = axes[0].coding, [axis.position for axis in axes]
    summands = [
        {
            "coefficient": part.coefficient,
            "function": equation.codings[part.position].predictor.function,
            "shift": equation.codings[part.position].predictor.shift,
            "level": part.level,
            "knot": part.knot,
        }
        for part in equation.summands
        if part.position in positions
    ]
    return {
        "summands": summands,
        "zero": sum(axis.zero for axis in axes),
        "range": None if axes[0].discrete else _range(axes[0]),
        "limits": {"<" if text[0] in "<≤" else ">": limit for text, limit in coding.limits.items()},
        "percent": coding.percent_unit,
    }
