"""From terms to scores: columns are cleaned and turned, and models are validated."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.labels import Labels
from clinroc_jupyter._columns.names import find, fold
from clinroc_jupyter._columns.values import Numbers, numbers, predictor
from clinroc_jupyter._models.design.coding import PredictorTable, as_typed, coded
from clinroc_jupyter._models.design.cohort import Cohort
from clinroc_jupyter._models.design.terms import typed_predictors
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._study.flow import row_labels
from clinroc_jupyter._study.request.inputs import Inputs
from clinroc_jupyter._study.request.outcome import Outcome
from clinroc_jupyter._study.request.settings import as_list
from clinroc_jupyter._study.request.terms import Term
from clinroc_jupyter._study.risks import joined
from clinroc_jupyter._study.sample import Sample
from clinroc_jupyter._study.score import Score
from clinroc_jupyter._text.words import some
from clinroc_jupyter.errors import RocError

_AS_MEASURED = ("marker", "readers")

_RESULTS = {0.0: "-", 1.0: "+"}


def _key(term: Term, place: int) -> str:
    return f"{place}:{term.name}"


def column_names(terms: Sequence[Term]) -> dict[str, str]:
    """What to call each column that ``read_columns`` gives."""
    return {
        _key(term, place): column if isinstance(column, str) else f"{term.name}[{column}]"
        for term in terms
        for place, (column, _) in enumerate(term.columns)
    }


def columns_of(term: Term, read: Mapping[str, Numbers | Labels]) -> list[Numbers | Labels]:
    """A term's share of what ``read_columns`` gives."""
    return [read[_key(term, place)] for place in range(len(term.columns))]


def orders(given: Any, names: Collection[Any]) -> dict[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise RocError("order_needs_columns", option="order")
    return {str(find(name, names, "analysed_column")): o for name, o in (given or {}).items()}


def read_columns(terms: Sequence[Term], order: Any) -> dict[str, Numbers | Labels]:
    names = column_names(terms)
    grades = orders(order, dict.fromkeys([*names.values(), *(term.name for term in terms)]))
    read: dict[str, Numbers | Labels] = {}
    own_scales = any(term.ratings and (term.pair or term.name in grades) for term in terms)
    for term in terms:
        for place, (_, column) in enumerate(term.columns):
            name = names[key := _key(term, place)]
            ranking = grades.get(name, grades.get(term.name) if term.kind in _AS_MEASURED else None)
            ranking = term.pair if ranking is None else ranking
            if term.ratings is not None:
                each = term.ratings.read(ranking, own_scale=own_scales)
                read |= {_key(term, reader): ratings for reader, ratings in enumerate(each)}
                break
            read[key] = (predictor if term.kind == "model" else numbers)(column, name, ranking)
    return read


def lower_names(given: Any, sources: Mapping[str, Sequence[str]]) -> set[str]:
    """The scores in which a low value means disease, from their own names or their columns'."""
    if given is None or isinstance(given, bool | np.bool_):
        return set(sources) if given else set()
    meant: dict[str, set[str]] = {}
    for name, columns in sources.items():
        # The column of a long sheet stands there once for each reader, and in every modality.
        for column in columns:
            meant[column] = {name} | (
                meant.get(column, set()) if columns.count(column) > 1 else set()
            )
    meant |= {name: {name} for name in sources}
    typed = (item if item in meant else find(item, meant, "score") for item in as_list(given))
    return set().union(*(meant[item] for item in typed))


def training_rows(sample: Sample) -> Bools:
    if sample.groups is None or sample.train is None:
        return np.ones(len(sample.outcome.codes), bool)
    return sample.groups.codes == sample.train


def scores(
    terms: Sequence[Term],
    read: Mapping[str, Numbers | Labels],
    kept: Bools,
    sample: Sample,
    lower: Any,
    n_jobs: int | None,
) -> dict[str, Score]:
    sources = {t.name: [str(c) for c, _ in t.columns if t.kind in _AS_MEASURED] for t in terms}
    turned = lower_names(lower, sources)
    if wrong := [term.name for term in terms if term.model and term.name in turned]:
        raise RocError("lower_for_model", names=some(wrong), option="lower")
    taken = slice(None) if sample.flow.left_out == 0 else kept
    tables = [(t, _table(t, columns_of(t, read), kept, sample)) for t in terms if t.model]
    predictions = _predictions(tables, sample, n_jobs) if tables else {}
    by_name = {}
    for term in terms:
        columns = columns_of(term, read)
        first, lowered = columns[0] if columns else None, term.name in turned
        if term.model is not None:
            score = _validated(term, predictions[term.name], sample)
        elif term.kind == "readers":
            score = rated(term, columns, kept, lower=lowered)
        elif term.kind == "horizons":
            each = [
                Score(str(heading), column.values[taken], lowered, column.texts)
                for (heading, _), column in zip(term.columns, columns, strict=True)
                if isinstance(column, Numbers)
            ]
            score = joined(term.name, each, sample.horizons)
        elif term.kind == "classes":
            values = np.column_stack([c.values for c in columns if isinstance(c, Numbers)])[taken]
            score = Score(term.name, _for_classes(term, values, sample.outcome), lowered)
        else:
            assert isinstance(first, Numbers)
            score = Score(term.name, first.values[taken], lowered, first.texts, first.graded)
        if not score.present.any():
            raise RocError("score_without_values", name=term.name)
        by_name[term.name] = score
    return by_name


def _for_classes(term: Term, values: Floats, outcome: Outcome) -> Floats:
    """The columns in the order of the classes; for a disease, the sum of those of its labels."""
    needed = outcome.labels.labels if outcome.multiclass else outcome.classes[1]
    if lacking := [label for label in needed if label not in term.classes]:
        raise RocError("no_class_column", name=term.name, labels=some(lacking))
    columns = values[:, [term.classes.index(label) for label in needed]]
    return columns if outcome.multiclass else columns.sum(axis=1)


def _table(
    term: Term, columns: Sequence[Numbers | Labels], kept: Bools, sample: Sample
) -> PredictorTable:
    assert term.model is not None
    features, original, codings = {}, {}, []
    stated = sample.prepared.categories if sample.prepared else {}
    predictors = typed_predictors(term.model.features, [heading for heading, _ in term.columns])
    for typed, (heading, cells), column in zip(predictors, term.columns, columns, strict=True):
        key = heading if typed.plain else typed.name
        coding, features[key] = coded(typed, column, cells, kept, stated=str(heading) in stated)
        codings.append(coding)
        if not term.model.built_in and as_typed(coding, cells, trained=term.model.fitted):
            original[key] = cells.array[kept]
    if len(features) < len(predictors):
        names = [typed.name for typed in predictors]
        twice = dict.fromkeys(name for name in names if names.count(name) > 1)
        raise RocError("predictor_listed_twice", predictors=some(twice))
    index = row_labels(term.columns[0][1].index, kept, sample.prepared) if features else None
    return PredictorTable(pd.DataFrame(features, index), tuple(codings), pd.DataFrame(original))


def _predictions(
    tables: Sequence[tuple[Term, PredictorTable]], sample: Sample, n_jobs: int | None
) -> dict[str, Predictions]:
    from clinroc_jupyter._models.trained import score_trained
    from clinroc_jupyter._models.validate import prepared, validate_all

    y, seed = sample.outcome.codes.astype(np.int64), sample.settings.seed
    followup = None if sample.time is None else sample.followup(np.ones(len(y), bool))
    cohort = Cohort(
        y, sample.outcome.classes, training_rows(sample), sample.design, followup, sample.horizons
    )
    trained, jobs = [], []
    for term, table in tables:
        assert term.model is not None
        given = term.name, term.model, table, cohort
        if term.model.fitted:
            trained.append(score_trained(*given, seed=seed))
        else:
            assert sample.scheme is not None
            jobs.append(prepared(*given, sample.scheme, seed=seed, n_jobs=n_jobs))
    return {predictions.name: predictions for predictions in (*trained, *validate_all(jobs))}


def _validated(term: Term, predictions: Predictions, sample: Sample) -> Score:
    risks = {
        horizon: predictions.at_horizon(predictions.scores, horizon) for horizon in sample.horizons
    }
    values = risks[sample.horizons[-1]] if risks else predictions.scores
    return Score(term.name, values, model=term.model, predictions=predictions, by_horizon=risks)


def rated(term: Term, columns: Sequence[Numbers | Labels], kept: Bools, *, lower: bool) -> Score:
    """A column for each reader. A patient whom one reader left out has no rating at all."""
    names, read = term.readers, [column for column in columns if isinstance(column, Numbers)]
    for name, ratings in zip(names, read, strict=True):
        if ratings.texts and not ratings.graded:
            raise RocError("rating_is_a_limit", column=name, limits=some(ratings.texts.values()))
        if ratings.texts != read[0].texts:
            raise RocError("readers_scales_differ", name=term.name, first=names[0], column=name)
    values = np.column_stack([ratings.values[kept] for ratings in read])
    values[np.isnan(values).any(axis=1)] = np.nan
    score = Score(term.name, values, lower, read[0].texts, read[0].graded, readers=names)
    column = str(term.ratings.key) if term.ratings else ""
    return replace(score, column=column, reader_numbers=term.reader_numbers)


def with_parts(terms: Sequence[Term], inputs: Inputs, *, multiclass: bool) -> list[Term]:
    """The terms, then a hidden marker for each other column that a combination names."""
    completed = list(terms)
    for place, term in enumerate(terms):
        if term.combination is None:
            continue
        if multiclass:
            raise RocError("combination_needs_two_classes", name=term.name)
        names = []
        for typed in term.combination.scores:
            # Only an earlier combination can be a part, so none can be a part of itself.
            usable = [t for at, t in enumerate(completed) if at < place or t.combination is None]
            part = _named(typed, usable) or _marker(typed, usable, inputs)
            if part not in completed:
                if _named(part.name, completed):
                    raise RocError("same_curve_name", names=[part.name])
                completed.append(part)
            if part.name in names:
                raise RocError("combination_repeats", name=term.name, part=part.name)
            names.append(part.name)
        completed[place] = replace(term, combination=replace(term.combination, scores=names))
    return completed


def _named(typed: object, terms: Sequence[Term]) -> Term | None:
    exact = [term for term in terms if term.name == str(typed)]
    return next(iter(exact or [term for term in terms if fold(term.name) == fold(typed)]), None)


def _marker(typed: object, terms: Sequence[Term], inputs: Inputs) -> Term:
    """A column that is already a marker under another name keeps that marker's cut-off."""
    inputs.derive(typed)
    column, name = inputs.column(typed, "")
    same = (term for term in terms if term.kind == "marker" and term.columns[0][0] == name)
    return next(same, Term(name, "marker", ((name, column),), hidden=True))


def with_combinations(terms: Sequence[Term], scores: Mapping[str, Score]) -> dict[str, Score]:
    """Every term's score. A combination is negative until the study has chosen its cut-offs."""
    completed = dict(scores)
    for term in terms:
        if term.hidden:
            completed[term.name] = replace(completed[term.name], hidden=True)
        if term.combination is not None:
            parts = [completed[name] for name in term.combination.scores]
            present = np.all([part.tested for part in parts], axis=0)
            if not present.any():
                raise RocError("combination_without_rows", name=term.name)
            values = np.where(present, 0.0, np.nan)
            score = Score(
                term.name, values, texts=_RESULTS, graded=True, combination=term.combination
            )
            if any(part.indeterminate is not None for part in parts):
                score = replace(score, indeterminate=np.zeros_like(present))
            completed[term.name] = score
    return {term.name: completed[term.name] for term in terms}
