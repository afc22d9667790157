"""How the predictors were selected, and how steady that choice is."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from clinroc_jupyter._models.results.lasso_path import LassoPath
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, frame
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.models import names
from clinroc_jupyter._topics.models.charts import (
    MOST_NAMED,
    lasso_chart,
    lasso_in_view,
    lasso_panels,
)
from clinroc_jupyter._topics.topic import Job, PlotKind, TableKind, Topic
from clinroc_jupyter._view.view import View
from clinroc_jupyter.errors import RocError

_MOST_PRINTED = 40
_MOST_NAMED = 10
_COLUMNS: Columns = {"name": "score", "predictor": "label", "selected": "label", "kept": "percent"}


def _selecting(study: Study) -> list[Predictions]:
    return [predictions for predictions in names.predictions(study) if predictions.model.selects]


def _table(study: Study) -> Draft:
    if not _selecting(study):
        raise RocError("needs_selection")
    words = Words(study.language)
    rows: list[Row] = []
    printed: list[Row] = []
    notes = [words("footnote.selection")]
    for predictions in _selecting(study):
        final = set(predictions.final.selected)
        candidates = [
            {"name": predictions.name, "predictor": name, "selected": name in final}
            | {"kept": predictions.validation.kept(name)}
            for name in predictions.predictors
        ]
        shown = [
            row
            | {"predictor": names.predictor_title(study, coding)}
            | {"selected": Cell(words("term.kept" if row["selected"] else "term.dropped"))}
            for row, coding in zip(candidates, predictions.codings, strict=True)
        ]
        if len(shown) > _MOST_PRINTED:
            ranks = [
                (name not in final, -np.nan_to_num(predictions.validation.kept(name)))
                for name in predictions.predictors
            ]
            shown = [
                shown[j]
                for j in sorted(range(len(candidates)), key=ranks.__getitem__)[:_MOST_PRINTED]
            ]
            notes.append(words("footnote.most_kept", count=_MOST_PRINTED))
        rows, printed = rows + candidates, printed + shown
    return Draft(frame(rows), _COLUMNS, notes, printed)


def _caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    predictions, path = lasso_in_view(say.study, view)
    entry = "caption.plot.lasso" if len(charts) == 1 else "caption.plot.lasso_tuned"
    yield say(
        entry, name=say.score(predictions.name), folds=path.tuning.folds if path.tuning else 0
    )
    yield say("caption.detail.lasso_lines", most=MOST_NAMED)


def _how(say: Writer, predictions: Predictions) -> Iterator[str]:
    model, name = predictions.model, say.score(predictions.name)
    sandwich = say.sample.design.patient is not None or say.sample.design.weight is not None
    if (selection := model.selection) is not None:
        method = selection.method
        if method != "lasso" and (sandwich or model.balanced):
            method += "_wald"
        elif method == "univariable" and model.built_in and model.estimator == "firth":
            method += "_profile"
        yield say(f"methods.select.{method}", name=name, threshold=f"{selection.threshold:g}")
    if model.uses_lasso:
        penalty = model.penalty or "min"
        if isinstance(penalty, str):
            yield say(f"methods.penalty.{penalty}", name=name)
        else:
            yield say("methods.penalty.given", name=name, penalty=names.short(penalty, 12))


def _methods(say: Writer) -> Iterator[str]:
    for predictions in _selecting(say.study):
        yield from _how(say, predictions)
    if any(predictions.validation.selections for predictions in _selecting(say.study)):
        yield say("methods.select.repeated")


def _brief_methods(say: Writer) -> Iterator[str]:
    ways = dict.fromkeys(
        say(
            f"brief.select.{selection.method if selection else 'lasso'}",
            threshold=f"{selection.threshold if selection else 0:g}",
        )
        for selection in (predictions.model.selection for predictions in _selecting(say.study))
    )
    repeated = any(predictions.validation.selections for predictions in _selecting(say.study))
    yield say("brief.select.repeated" if repeated else "brief.select.once", ways=say.names(ways))


def _outcome(say: Writer, predictions: Predictions) -> Iterator[str]:
    kept = [coding for coding in predictions.codings if coding.name in predictions.final.selected]
    titles = [names.predictor_title(say.study, coding) for coding in kept]
    values = {
        "name": say.score(predictions.name),
        "count": len(predictions.predictors),
        "penalty": "",
    }
    if predictions.final.lasso is not None:
        values["penalty"] = say(
            "results.at_penalty", value=names.short(predictions.final.lasso.penalty, 3)
        )
    see = say.see("table.selection", "plot.lasso")
    if not kept:
        yield say("results.selected_none", **values, see=see)
        return
    listed = say.names(titles, _MOST_NAMED)
    yield say("results.selected_some", **values, kept=len(kept), names=listed, see=see)
    if shares := [
        predictions.validation.kept(coding.name)
        for coding in kept
        if predictions.validation.selections
    ]:
        low, high = (say.number(share, "percent") for share in (min(shares), max(shares)))
        entry = "results.kept_between" if low != high else "results.kept_in"
        yield say(
            entry, low=low, high=high, kept=len(kept), fits=len(predictions.validation.selections)
        )


def _results(say: Writer) -> Iterator[str]:
    for predictions in _selecting(say.study):
        yield from _outcome(say, predictions)


def _lassos(study: Study) -> list[tuple[Predictions, LassoPath]]:
    return names.having(study, lambda predictions: predictions.final.lasso)


def _prepare(study: Study) -> Iterator[Job]:
    return (partial(getattr, predictions.final, "lasso") for predictions in _selecting(study))


TOPIC = Topic(
    section="models",
    applies=lambda study: bool(_selecting(study)),
    tables=(TableKind("selection", _table),),
    plots=(
        PlotKind(
            "lasso",
            lasso_chart,
            _caption,
            lambda study: bool(_lassos(study)),
            panels=lasso_panels,
            subject=lambda study: names.leading(study, _lassos(study)),
        ),
    ),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_results,
    answers={"validation": _methods},
    prepare=_prepare,
)
