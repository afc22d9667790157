"""How the predictors were selected, and how steady that choice is."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from clinroc_jupyter._models.fitting.tuning import TRIED
from clinroc_jupyter._models.model import STEPWISE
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
_MOST_NAMED = 15
_COLUMNS: Columns = {"name": "score", "predictor": "label", "selected": "label", "kept": "percent"}


def _selecting(study: Study) -> list[Predictions]:
    return [predictions for predictions in names.primary_first(study) if predictions.model.selects]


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
    if _shared(Writer(study)):
        first = (row for row in printed if row["name"] == printed[0]["name"])
        printed = [row | {"name": Cell("")} for row in first]
        notes.append(words("learners.same_predictors"))
    return Draft(frame(rows), _COLUMNS, notes, printed)


def _caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    predictions, path = lasso_in_view(say.study, view)
    entry = "caption.plot.lasso" if len(charts) == 1 else "caption.plot.lasso_tuned"
    yield say(
        entry,
        name=say.nouns.called(predictions.name),
        folds=path.tuning.folds if path.tuning else 0,
    )
    yield say("caption.detail.lasso_lines", most=MOST_NAMED)


def _shared(say: Writer) -> bool:
    """Whether there are several models, and one selection gave every fit of them its predictors."""
    every = names.predictions(say.study)
    choices = {
        (
            (one.model.select, one.model.penalty, _way(say, one), frozenset(one.predictors)),
            tuple(map(frozenset, (one.final.selected, *one.validation.selections))),
        )
        for one in every
    }
    return len(_selecting(say.study)) == len(every) > 1 and len(choices) == 1


def _called(say: Writer, predictions: Predictions) -> str:
    return say("learners.every_model") if _shared(say) else say.nouns.called(predictions.name)


def _how(say: Writer, predictions: Predictions) -> Iterator[str]:
    """What the name of the method leaves open."""
    model, name = predictions.model, _called(say, predictions)
    if (selection := model.selection) is not None:
        method = selection.method
        if method in STEPWISE:
            test, entry = _test(say, predictions), "by_p" if selection.threshold else "by_aic"
            rule = say(f"methods.select.{entry}.{test}", threshold=f"{selection.threshold or 0:g}")
            yield say(f"methods.select.{method}", name=name, rule=rule)
        elif method != "lasso" and _is_sandwich(say, predictions):
            method += "_wald"
        elif method == "univariable" and model.estimator == "firth":
            method += "_profile"
        if method not in STEPWISE:
            yield say(f"methods.select.{method}", name=name)
    if (path := predictions.final.lasso) is None:
        return
    if path.tuning is None:
        yield say("methods.penalty.given", name=name, penalty=names.short(path.penalty, 12))
    else:
        grid = {"tried": TRIED, "folds": path.tuning.folds}
        yield say(f"methods.penalty.{model.penalty or 'min'}", name=name, **grid)


def _test(say: Writer, predictions: Predictions) -> str:
    """What judged each step."""
    final = predictions.final  # any model's steps are a regression's, which pools imputations
    if np.isnan(final.table.values[final.cohort.training]).any():
        return "pooled_ratio" if predictions.model.estimator == "firth" else "pooled"
    return "robust" if _is_sandwich(say, predictions) else "ratio"


def _is_sandwich(say: Writer, predictions: Predictions) -> bool:
    design = say.sample.design
    weighted = design.weight is not None or predictions.model.balanced
    return design.patient is not None or weighted or predictions.model.estimator == "finegray"


def _methods(say: Writer) -> Iterator[str]:
    yield from _brief_methods(say)
    selecting = _selecting(say.study)
    if others := [one for one in selecting if not one.model.regression]:
        yield say("learners.by_regression", names=names.called(say, others))
    for predictions in selecting[:1] if _shared(say) else selecting:
        yield from _how(say, predictions)
    if _lassos(say.study):
        yield say("methods.penalty.saga" if say.sample.class_codes else "methods.penalty.newton")


def _way(say: Writer, predictions: Predictions) -> str:
    steps = []
    if (selection := predictions.model.selection) is not None:
        threshold, test = f"{selection.threshold or 0:g}", _test(say, predictions)
        entry = "by_p" if selection.threshold else "by_aic"
        rule = say(f"brief.select.{entry}.{test}", threshold=threshold)
        steps.append(say(f"brief.select.{selection.method}", threshold=threshold, rule=rule))
    if predictions.model.estimator == "lasso":
        steps.append(say("brief.select.lasso"))
    return say("brief.select.then").join(steps)


def _brief_methods(say: Writer) -> Iterator[str]:
    alike: dict[tuple[str, str], list[Predictions]] = {}
    for predictions in _selecting(say.study):
        often = "repeated" if predictions.validation.selections else "once"
        alike.setdefault((often, _way(say, predictions)), []).append(predictions)
    for (often, way), those in alike.items():
        called = _called(say, those[0]) if _shared(say) else names.called(say, those)
        yield say(f"brief.select.{often}", names=called, way=way)


def _outcome(say: Writer, predictions: Predictions) -> str:
    kept = [coding for coding in predictions.codings if coding.name in predictions.final.selected]
    titles = [names.inline(say, coding) for coding in kept]
    entry = "none" if not kept else "some" if len(kept) <= _MOST_NAMED else "many"
    lasso, refits = predictions.final.lasso, len(predictions.validation.selections)
    penalty = say("results.at_penalty", value=names.short(lasso.penalty, 3)) if lasso else ""
    steadiness = ""
    if kept and refits:
        least = min(predictions.validation.kept(coding.name) for coding in kept)
        steadiness = say(
            "results.kept_always" if least == 1 else "results.kept_at_least",
            share=say.number(least, "percent"),
            kept=len(kept),
            fits=refits,
        )
    if not kept and _shared(say):
        return say(
            "learners.none_selected", penalty=penalty, see=say.see("table.selection", "plot.lasso")
        )
    return say(
        f"results.selected.{'all' if len(kept) == len(predictions.codings) else entry}",
        name=_called(say, predictions),
        count=len(predictions.codings),
        kept=len(kept),
        names=say.names(titles, _MOST_NAMED),
        penalty=penalty,
        steadiness=steadiness,
        see=say.see("table.selection", "plot.lasso"),
    )


def _results(say: Writer) -> Iterator[str]:
    selecting, shared = _selecting(say.study), _shared(say)
    yield from (_outcome(say, one) for one in (selecting[:1] if shared else selecting))
    if shared and selecting[0].final.selected:
        yield say("learners.same_predictors")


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
            follows=("name",),
        ),
    ),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_results,
    answers={"validation": _methods},
    prepare=_prepare,
)
