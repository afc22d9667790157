"""Whether a model was developed in enough patients, by the planner's criteria."""

from collections.abc import Iterator

import numpy as np

from clinroc_jupyter._report.draft import STUBS, Columns, Draft, Row, each, frame, identity
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.regression.development import LOWEST_AUC
from clinroc_jupyter._study.plan import for_model
from clinroc_jupyter._study.prediction import headline
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import subject_of
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.shared.leading import fitted_here
from clinroc_jupyter._topics.topic import TableKind, Topic
from clinroc_jupyter.errors import RocError

_COLUMNS: Columns = {
    **STUBS,
    "parameters": "count",
    "prevalence": "percent",
    "auc": "decimal",
    **each("count", "needed", "n"),
}


def _rows(study: Study) -> dict[str, Row]:
    """The criteria are for a regression of a binary outcome in independent patients."""
    sample, rows = study.sample, {}
    if sample.time is not None or sample.outcome.multiclass or not sample.design.simple:
        return {}
    for score in fitted_here(study):
        key, model = Key(score.name, group=sample.train), score.predictions
        # An apparent AUC would ask for too few patients.
        if model is None or not model.model.regression or not sample.testable(key):
            continue
        if (auc := headline.area(sample, key)) >= LOWEST_AUC:
            cases, controls = sample.curve(key).sizes
            n, parameters = cases + controls, len(model.final.encoder.owner)
            needed = for_model(auc, cases / n, parameters).total
            assumed = {"parameters": parameters, "prevalence": cases / n, "auc": auc}
            rows[score.name] = identity(study, key) | assumed | {"needed": needed, "n": n}
    return rows


def _table(study: Study) -> Draft:
    words = Words(study.language)
    if not (rows := _rows(study)):
        raise RocError("table_needs_development")
    titles = {key: words(f"adequacy.column.{key}") for key in ("prevalence", "auc", "n")}
    return Draft(frame(rows.values()), _COLUMNS, [words("adequacy.footnote")], titles=titles)


def _methods(say: Writer) -> Iterator[str]:
    yield say("adequacy.methods")


def _results(say: Writer) -> Iterator[str]:
    row = _rows(say.study)[say.subject.primary]
    model = say.sample.scores[say.subject.primary].predictions
    assert model is not None
    filled = int(np.isnan(model.final.encoder.training).any(axis=1).sum())
    yield say(
        "adequacy.met" if row["n"] >= row["needed"] else "adequacy.unmet",
        name=say.nouns.called(say.subject.primary),
        count=row["parameters"],
        needed=say.nouns.people(row["needed"]),
        n=row["n"],
        filled=say("adequacy.filled", count=filled) if filled else "",
        see=say.see("table.sample_size"),
    )


def _applies(study: Study) -> bool:
    subject = subject_of(study)
    return subject.design == "model" and subject.primary in _rows(study)


TOPIC = Topic(
    section="validation",
    applies=_applies,
    tables=(TableKind("sample_size", _table),),
    methods=_methods,
    results=_results,
    brief_methods=_methods,
    brief_results=_results,
    answers={"precision": _results},
)
