"""One patient's risk, by the model's own ``predict``. What is typed is in no view, cell or file."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.written import written
from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._panel import messages
from clinroc_jupyter._panel.beside import tiles
from clinroc_jupyter._panel.markup import Content, Html, box, menu, tag
from clinroc_jupyter._panel.scene import Scene
from clinroc_jupyter._render.live_traits import paint
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.titles import class_title, horizon_title, score_title
from clinroc_jupyter._study.prediction import new_patients
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.models import names
from clinroc_jupyter._topics.nomogram.calculator import outwards
from clinroc_jupyter._topics.topic import Calculator, Shares
from clinroc_jupyter.errors import RocError

_SMALLEST_RISK = 0.001


class _Predictor:
    """One column of the sheet, which may serve several terms, and what was entered for it."""

    def __init__(self, model: Predictions, column: str, entries: Mapping[str, str]) -> None:
        used = model.final.positions
        places = [place for place in used if names.column_of(model.codings[place]) == column]
        self.column, self.text = column, entries.get(column, "")
        self.coding: Coding = model.codings[places[0]]
        self._logged = any(model.codings[place].predictor.log for place in places)
        values = model.final.table.values[model.final.cohort.training, places[0]]
        self.range = outwards(np.nanmin(values), math.floor), outwards(np.nanmax(values), math.ceil)
        yes_no = set(values[~np.isnan(values)].tolist()) == {0, 1}
        self.levels = self.coding.levels or ((0, 1) if yes_no else ())

    @property
    def value(self) -> Any:
        """As a cell of the sheet would have it; None while there is none that will do."""
        if self.levels:
            return next((level for level in self.levels if str(level) == self.text), None)
        reading = written(self.text.strip())
        if reading is None or self.problem not in (None, "outside"):
            return None
        return self.text if reading.sign or reading.percent else reading.point

    @property
    def problem(self) -> str | None:
        if self.levels or not self.text.strip():
            return None
        reading = written(self.text.strip())
        if reading is None or not math.isfinite(reading.point):
            return "not_a_number"
        if self._logged and reading.point <= 0:
            return "not_positive"
        value = reading.point * ((self.coding.percent_unit or 1) if reading.percent else 1)
        return None if self.range[0] <= value <= self.range[1] else "outside"


def calculator(scene: Scene, kind: Calculator, entries: Mapping[str, str]) -> Content:
    """``entries`` has the text of each column's box or menu."""
    study, words = scene.study, scene.words
    if not (models := kind.models(study)):
        return None
    model = names.in_view([(model, None) for model in models], scene.view.name)[0]
    columns = dict.fromkeys(names.column_of(model.codings[p]) for p in model.final.positions)
    predictors = [_Predictor(model, column, entries) for column in columns]
    values = {predictor.column: predictor.value for predictor in predictors}
    shares = Shares({})
    outcome = tag("p.hint", words("calculator.incomplete"))
    if None not in values.values():
        # As a matrix, so that the sheet's recoding is not applied again to its own results.
        every = dict.fromkeys(map(names.column_of, model.codings))
        patient = [[values.get(column) for column in every]]
        try:
            results = [*_risks(study, model, patient)]
            shares = kind.shares(study, scene.view, patient, model.name)
            if shares.total is not None:
                results.append((words("nomogram.total"), Cell(f"{shares.total:z.1f}")))
            outcome = tiles(results)
        except RocError as error:
            outcome = messages.failure(words, error)
    printed = _printed(model, shares, words, kind)
    fields = (_field(scene, predictor, printed.get(predictor.column)) for predictor in predictors)
    return tag(
        "div.calculator",
        tag("p.whose", words("calculator.title", name=score_title(study, model.name))),
        tag("div.predictors", fields),
        tag("div.outcome", outcome, role="status"),
        tag("p.hint", shares.remark, " ", words("panel.calculator")),
    )


def _risks(study: Study, model: Predictions, patient: Any) -> Iterator[tuple[str, Cell]]:
    words, sample = Words(study.language), study.sample
    for horizon in sample.horizons or (None,):
        risks = new_patients.predict(sample, patient, model.name, horizon)
        if isinstance(risks, pd.DataFrame):
            titles = [class_title(study, code) for code in sample.class_codes]
        elif horizon is None:
            titles = [words("panel.risk", label=class_title(study, 1))]
        else:
            titles = [words("nomogram.risk_by", horizon=horizon_title(study, horizon))]
        yield from zip(titles, map(_percent, np.ravel(risks)), strict=True)


def _percent(risk: float) -> Cell:
    if risk < _SMALLEST_RISK:
        return Cell(f"<{_SMALLEST_RISK:.1%}")
    return Cell(f">{1 - _SMALLEST_RISK:.1%}" if risk > 1 - _SMALLEST_RISK else f"{risk:.1%}")


def _printed(
    model: Predictions, shares: Shares, words: Words, kind: Calculator
) -> dict[str, Content]:
    """Under each column of the sheet, the sum of its terms' shares."""
    sums: dict[str, float] = defaultdict(float)
    for coding in model.codings:
        if coding.name in shares.by_predictor:
            sums[names.column_of(coding)] += shares.by_predictor[coding.name]
    largest = max(map(abs, sums.values()), default=0) or 1

    def bar(share: float) -> Html:
        colour = paint("high" if share > 0 else "low")
        return tag("span.push", style=f"width: {abs(share) / largest:.0%}; background: {colour}")

    return {
        column: (words(kind.share, share=share), bar(share) if shares.signed else None)
        for column, share in sums.items()
    }


def _field(scene: Scene, predictor: _Predictor, share: Content) -> Html:
    study, words, coding = scene.study, scene.words, predictor.coding
    title, does = names.heading(study, coding), ("patient", predictor.column)
    if choices := predictor.levels:
        levels = [(str(level), names.level_title(study, coding, level)) for level in choices]
        control = menu([("", ""), *levels], predictor.text, does, aria_label=title)
    else:
        low, high = map(names.short, predictor.range)
        control = box(
            predictor.text,
            does,
            placeholder=words("calculator.range", low=low, high=high),
            aria_label=title,
            autocomplete="off",
            data_live=True,
        )
    problem = predictor.problem and tag("span.problem", words(f"calculator.{predictor.problem}"))
    return tag("label.predictor", tag("span", title), control, tag("span.share", share), problem)
