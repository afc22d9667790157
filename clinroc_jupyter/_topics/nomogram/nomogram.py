"""A model that others can use: its nomogram, the table of its points, and its calculator."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from clinroc_jupyter._models.fitting.families import RiskScale
from clinroc_jupyter._models.results.nomogram import Nomogram
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, frame
from clinroc_jupyter._report.titles import score_title
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.prediction import new_patients
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.models import names
from clinroc_jupyter._topics.models.names import scale_title
from clinroc_jupyter._topics.nomogram import calculator
from clinroc_jupyter._topics.nomogram.charts import (
    FEWEST_POINTS,
    MOST_AXES,
    in_view,
    nomogram_chart,
)
from clinroc_jupyter._topics.shared.leading import leader
from clinroc_jupyter._topics.topic import Calculator, PlotKind, Shares, TableKind, Topic
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError

_GAP = 8  # between the tabulated values of a number, in points
_RISKS = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
_BLANK: Row = dict.fromkeys(("name", "term", "points", "risk"), Cell(""))


def _offered(study: Study) -> list[tuple[Predictions, Nomogram]]:
    """Class weights and competing events leave no risks to read off."""
    models = names.having(study, lambda predictions: predictions.final.nomogram)
    return [
        (predictions, drawn)
        for predictions, drawn in models
        if len(drawn.axes) <= MOST_AXES and drawn.equation.scales and not predictions.model.balanced
    ]


def _table(study: Study) -> Draft:
    if not (models := names.having(study, lambda predictions: predictions.final.nomogram)):
        raise RocError("no_nomogram", name=study.names[0])
    words, rows, notes = Words(study.language), [], []
    printed: list[Row] = []
    for predictions, drawn in models:
        first, scales = len(printed), drawn.equation.scales
        for title, lines in (
            *_predictors(study, drawn),
            *(_totals(study, drawn, s) for s in scales),
        ):
            printed.append(_BLANK | {"term": title})
            for line in lines:
                rows.append({"name": predictions.name, **line})
                points = Cell(f"{line['points']:z.1f}")
                printed.append(
                    _BLANK | {"term": Cell(line["level"], indent=True), "points": points}
                )
                if "risk" in line:
                    printed[-1]["risk"] = line["risk"]
        printed[first]["name"] = predictions.name
        numbers = {"zero": f"{drawn.linear_at_zero:.6g}", "points": f"{drawn.points_per_unit:.6g}"}
        side = drawn.equation.side
        notes.append(
            words(
                "footnote.points", name=score_title(study, predictions.name), side=side, **numbers
            )
        )
    columns: Columns = {"term": "label", "points": "decimal"}
    if len(models) > 1:
        columns = {"name": "score", **columns}
    if any("risk" in row for row in rows):
        columns = {**columns, "risk": "percent"}
        notes.insert(0, words("footnote.between_points"))
    return Draft(frame(rows), columns, notes, printed)


def _predictors(study: Study, drawn: Nomogram) -> Iterator[tuple[str, list[Row]]]:
    for axis in drawn.axes:
        coding, gap = axis.coding, min(_GAP, axis.most / 4)
        ticks = dict.fromkeys(tick for branch in axis.branches for tick in axis.ticks(gap, branch))
        levels = [names.value_title(study, coding, tick.value) for tick in ticks]
        lines = [
            {"predictor": coding.name, "level": level, "points": tick.points}
            for level, tick in zip(levels, ticks, strict=True)
        ]
        yield names.heading(study, coding), lines


def _totals(study: Study, drawn: Nomogram, scale: RiskScale) -> tuple[str, list[Row]]:
    most, totals = sum(axis.most for axis in drawn.axes), drawn.total(scale.linear(_RISKS))
    totals = totals[(totals >= 0) & (totals <= most)]
    totals = totals if len(totals) > 3 else np.linspace(0, most, 6)
    row: Row = {"predictor": "total", "level": ""}
    if scale.horizon is not None:
        row["horizon"] = scale.horizon
    pairs = zip(totals, scale.risk(drawn.linear(totals)), strict=True)
    title = Words(study.language)("nomogram.total_and", risk=scale_title(study, scale))
    return title, [row | {"points": total, "risk": risk} for total, risk in pairs]


def _told_apart(say: Writer, predictions: Predictions) -> str:
    """The model's name; nothing if it is the only model, or is itself called a nomogram."""
    name = say.nouns.called(predictions.name)
    obvious = not names.predictions(say.study)[1:] or say("plot.nomogram").lower() in name.lower()
    return "" if obvious else name


def _caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    predictions, drawn = in_view(say.study, view)
    name, outcome = _told_apart(say, predictions), names.predicted(say)
    yield say(
        "caption.plot.nomogram_of" if name else "caption.plot.nomogram", name=name, outcome=outcome
    )
    yield say("caption.detail.read_points")
    yield say("caption.detail.read_risk" if drawn.equation.scales else "caption.detail.no_risk")
    if any(len(axis.branches) > 1 for axis in drawn.axes):
        yield say("caption.detail.branches")
    if idle := [names.inline(say, axis.coding) for axis in drawn.axes if axis.most < FEWEST_POINTS]:
        yield say("nomogram.idle", names=say.names(idle))
    if drawn.stretched_by:
        yield say("nomogram.stretched", column=drawn.stretched_by.name)
    if predictions.model.balanced:
        yield say("caution.balanced_weights", name=say.score(predictions.name))


def _results(say: Writer) -> Iterator[str]:
    if see := say.see("plot.nomogram", "table.points"):
        predictions = names.in_view(_offered(say.study), say.subject.primary)[0]
        name = _told_apart(say, predictions) or say("noun.model.plain")
        yield say("results.nomogram", name=name, see=see)


def calculator_page(study: Study, name: str) -> str:
    """Of the score of that name if it has one, or else of the largest model."""
    return calculator.page(study, *names.in_view(_offered(study), name))


def _attachments(study: Study) -> dict[str, bytes]:
    models = sorted(_offered(study), key=lambda pair: pair[0].name != leader(study))
    files = ("calculator.html", *(f"calculator-{n}.html" for n in range(2, len(models) + 1)))
    return {
        file: calculator.page(study, *pair).encode()
        for file, pair in zip(files, models, strict=False)
    }


def _points(study: Study, view: View, patient: Any, name: str) -> Shares:
    points = new_patients.points(study.sample, patient, name).iloc[0]
    return Shares(points.iloc[:-1].to_dict(), points.iloc[-1])


TOPIC = Topic(
    section="models",
    applies=lambda study: bool(_offered(study)),
    tables=(TableKind("points", _table),),
    plots=(
        PlotKind(
            "nomogram",
            nomogram_chart,
            _caption,
            subject=lambda study: names.leading(study, _offered(study)),
            beside=Calculator(lambda study: [m for m, _ in _offered(study)], _points),
            follows=("name",),
        ),
    ),
    results=_results,
    brief_results=_results,
    attachments=_attachments,
)
