"""What became of missing predictors, how many there were, and what the complete cases show."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from clinroc_jupyter._models.fitting.imputing import CYCLES
from clinroc_jupyter._models.fitting.learner import IMPUTATIONS_OF_A_REFIT
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._models.results.regression import Regression
from clinroc_jupyter._report import formats
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, each, frame
from clinroc_jupyter._report.titles import group_title
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.models import names, tables
from clinroc_jupyter._topics.topic import Job, TableKind, Topic
from clinroc_jupyter.errors import RocError

_OFTEN = 0.2
_MOST_PRINTED = 40


def _with_gaps(study: Study) -> list[Predictions]:
    return [model for model in names.primary_first(study) if model.final.filling]


def _pooled(study: Study) -> list[tuple[Predictions, Regression]]:
    return [pair for pair in names.regressions(study) if pair[1].imputations]


def _missing(study: Study) -> Draft:
    """In print, each cohort has a column."""
    if not (models := _with_gaps(study)):
        raise RocError("needs_gaps")
    say, groups = Writer(study), study.sample.groups
    gaps = {
        names.column_of(coding): (names.plain_title(study, coding), np.isnan(values))
        for model in models
        for coding, values in zip(model.codings, model.final.table.values.T, strict=True)
        if np.isnan(values).any()
    }
    every = np.any([lacking for _, lacking in gaps.values()], axis=0)
    cohorts = {say("missing.patients"): (None, np.ones(len(every), dtype=bool))}
    if groups is not None and study.sample.train is not None:
        cohorts = {
            group_title(study, code): (label, groups.codes == code)
            for code, label in enumerate(groups.labels)
            if (groups.codes == code).any()
        }
    listed = sorted(gaps.items(), key=lambda pair: -pair[1][1].sum())
    rows: list[Row] = []
    printed: list[Row] = []
    for column, (title, lacking) in [*listed, (None, (say("missing.any"), every))]:
        printed.append({"predictor": title})
        for place, (label, within) in enumerate(cohorts.values()):
            count, n = int(lacking[within].sum()), int(within.sum())
            group: Row = {} if label is None else {"group": label}
            rows.append({"predictor": column, **group, "n": n, "missing": count})
            text = say("title.counted", label=count, count=formats.percent(count / n))
            printed[-1][f"cohort_{place}"] = Cell(text)
    titles = {
        f"cohort_{place}": Cell(title, say("missing.of", count=int(within.sum())))
        for place, (title, (_, within)) in enumerate(cohorts.items())
    }
    notes = [say("missing.footnote")]
    if len(listed) > _MOST_PRINTED:
        printed = [*printed[:_MOST_PRINTED], printed[-1]]
        notes.append(say("missing.most", count=_MOST_PRINTED))
    columns: Columns = {"predictor": "label", **each("count", *titles)}
    return Draft(frame(rows), columns, notes, printed, titles)


def _complete(study: Study, predictions: Predictions, regression: Regression) -> pd.DataFrame:
    table = partial(regression.complete_cases, study.sample.settings.level)
    return study.sample.remembered(("complete cases", predictions.name), table)


def _complete_cases(study: Study) -> Draft:
    """Its numbers are the complete cases'. In print, the pooled ones stand beside them."""
    if not (models := _pooled(study)):
        raise RocError("needs_imputation")
    say = Writer(study)
    notes = [
        say(
            "missing.complete_footnote",
            name=say.nouns.called(predictions.name),
            rows=say.nouns.rows(len(regression.y)),
            count=regression.complete_rows,
        )
        for predictions, regression in models
    ]
    others = [(predictions, _complete(study, predictions, r)) for predictions, r in models]
    if any(table["coefficient"][~table["reference"]].isna().any() for _, table in others):
        notes.append(say("missing.no_estimate"))
    spans = say("missing.complete"), say("missing.imputed")
    return tables.beside_final(study, others, spans, notes, "complete_cases")


def _brief_methods(say: Writer) -> Iterator[str]:
    """Models that were treated alike share a sentence."""
    alike: dict[tuple[str | None, int, int], list[Predictions]] = {}
    for model in _with_gaps(say.study):
        final = model.final
        alike.setdefault((final.filling, final.incomplete_rows, final.imputations), []).append(
            model
        )
    for (way, rows, imputations), those in alike.items():
        yield say(
            f"missing.way.{way}",
            names=names.called(say, those),
            rows=say.nouns.rows(rows),
            share=say.number(rows / len(say.sample.outcome.codes), "percent"),
            count=imputations,
            see=say.see("table.missing"),
        )
    if any(way == "multiple" for way, _, _ in alike):
        yield say("missing.predicting")


def _methods(say: Writer) -> Iterator[str]:
    yield from _brief_methods(say)
    if not (models := [model for model in _with_gaps(say.study) if model.final.imputations]):
        return
    yield say("missing.chains" if say.sample.time is None else "missing.compatible", cycles=CYCLES)
    if any(model.validation.scheme and model.validation.scheme.folds for model in models):
        yield say("missing.refits", count=IMPUTATIONS_OF_A_REFIT)
    if lassos := [model for model in models if model.model.uses_lasso]:
        yield say("missing.lasso", names=names.called(say, lassos))
    if say.sample.design.patient is not None:
        yield say("missing.unclustered")
    if say.sample.time is not None and _pooled(say.study):
        yield say("missing.baseline")
    yield say("missing.observed")


def _estimated(say: Writer) -> Iterator[str]:
    """A validation says little of a predictor that its cohort often lacks."""
    cohort, groups = say.subject.cohort, say.sample.groups
    model = say.sample.scores[say.subject.primary].predictions
    if cohort is None or groups is None or model not in _with_gaps(say.study):
        return
    assert model is not None
    shares = np.isnan(model.final.table.values[groups.codes == cohort]).mean(axis=0)
    often = {
        names.inline(say, model.codings[j]): say.number(shares[j], "percent")
        for j in np.argsort(-shares, kind="stable")
        if shares[j] > _OFTEN and model.codings[j].name in model.final.selected
    }
    if often and model.final.filling != "passed":
        texts = (
            say("missing.share.next" if place else "missing.share.first", name=name, share=share)
            for place, (name, share) in enumerate(often.items())
        )
        see = say.see("table.missing")
        yield say("missing.often", cohort=say.group(cohort), names=say.names(texts), see=see)


def _results(say: Writer) -> Iterator[str]:
    """Whether the complete cases' ratios lie on the same side of 1 as the pooled ones."""
    yield from _estimated(say)
    for predictions, regression in _pooled(say.study):
        pooled = tables.terms(say.study, predictions).set_index(["class", "term"])["coefficient"]
        complete = _complete(say.study, predictions, regression).query("not reference")
        complete = complete.set_index(["class", "term"])
        products = complete["coefficient"] * pooled.reindex(complete.index)
        turned = set(complete["predictor"][products < 0])
        codings = [coding for coding in predictions.codings if coding.name in turned]
        entry = "unknown" if any(map(math.isnan, products)) else "same"
        yield say(
            f"missing.compared.{'turned' if turned else entry}",
            name=say.nouns.called(predictions.name),
            rows=say.nouns.rows(regression.complete_rows),
            names=say.names(names.inline(say, coding) for coding in codings),
            see=say.see("table.complete_cases"),
        )


def _prepare(study: Study) -> Iterator[Job]:
    return (partial(_complete, study, *pair) for pair in _pooled(study))


TOPIC = Topic(
    section="models",
    applies=lambda study: bool(_with_gaps(study)),
    tables=(
        TableKind("missing", _missing),
        TableKind("complete_cases", _complete_cases, lambda study: bool(_pooled(study))),
    ),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_estimated,
    answers={"missing": _methods},
    prepare=_prepare,
)
