"""The ``scores`` argument, in all its forms, as a list of named things to score."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.labels import Labels
from clinroc_jupyter._columns.names import check_none_repeated
from clinroc_jupyter._models.design.terms import source_columns
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._study.request.class_columns import by_name, column_classes, not_class_columns
from clinroc_jupyter._study.request.composites import Combination, Readers
from clinroc_jupyter._study.request.inputs import Inputs
from clinroc_jupyter._study.request.long_sheet import Ratings
from clinroc_jupyter._text.words import quoted, some
from clinroc_jupyter.errors import RocError

Kind = Literal["marker", "classes", "horizons", "model", "combination", "readers"]

_NAMED = Model | Combination | Readers  # scores that have a label of their own


@dataclass(frozen=True, eq=False)
class Term:
    """A marker (one column), a model's column for each of ``classes``, or a model's predictors.

    ``horizons`` is a column of risks for each of those. ``pair`` has the two results of a yes/no
    marker that needs no ``order``, the negative first.
    """

    name: str
    kind: Kind
    columns: tuple[tuple[Any, pd.Series], ...]
    classes: tuple[Any, ...] = ()
    model: Model | None = None
    pair: tuple[Any, Any] | None = None
    combination: Combination | None = None
    hidden: bool = False
    ratings: Ratings | None = None  # of a long sheet, whose ``columns`` are each reader's rows
    reader_numbers: tuple[int, ...] = ()

    @property
    def readers(self) -> tuple[str, ...]:
        if self.ratings is not None:
            return self.ratings.modality.readers
        return tuple(h if isinstance(h, str) else f"{self.name}[{h}]" for h, _ in self.columns)


@dataclass(frozen=True, eq=False)
class TermReader:
    """``multiclass``: each class is scored. ``declared``: the labels are in the columns' order."""

    inputs: Inputs
    labels: Labels
    multiclass: bool
    declared: bool
    timed: bool = False

    def read(self, scores: Any) -> list[Term]:
        reserved = set(self.inputs.taken)
        named = scores.items() if isinstance(scores, Mapping) else [(None, scores)]
        terms = [
            term
            for name, score in named
            for term in self._terms(None if name is None else str(name), score, reserved)
        ]
        terms = _named_by_label(terms)
        if not terms:
            raise RocError("no_scores")
        _check_distinct([term.name for term in terms])
        markers = [term.name for term in terms if term.kind == "marker"]
        if self.multiclass and markers:
            raise not_class_columns(self.labels, markers)
        return terms

    def _terms(self, name: str | None, score: Any, reserved: set[Any]) -> Iterator[Term]:
        if isinstance(score, Model):
            yield self._model(name or score.label, score, reserved)
        elif isinstance(score, Combination):
            yield Term(name or score.label, "combination", (), combination=score)
        elif isinstance(score, Readers) and (sheet := self.inputs.sheet):
            key = self.inputs.any_label(score.columns[0])
            self.inputs.refuse_identifier(key, key)
            title = str(key) if name in (None, score.label) else str(name)
            for ratings in (Ratings(sheet, modality, key) for modality in sheet.modalities):
                yield Term(title, "readers", ratings.cells(), ratings=ratings)
        elif isinstance(score, Readers):
            table = self.inputs.table(score.columns, name or score.label)
            yield Term(name or score.label, "readers", tuple(table.items()))
        elif hasattr(score, "predict") or hasattr(score, "predict_proba"):
            raise RocError("estimator_as_score", kind=type(score).__name__)
        elif np.isscalar(score):
            self.inputs.derive(score)
            yield self._marker(name, score)
        elif self.inputs.names_columns(score):
            for typed in score:
                self.inputs.derive(typed)
            yield from self._table(name, self.inputs.table(list(score), ""), listed=True)
        elif name is not None and _holds_scores(score):
            raise _one_name(name, len(score))
        else:
            values = self.inputs.array(score, f'"{name}"' if name else "scores")
            if values.ndim == 2 and values.shape[1] > 1:
                yield from self._table(
                    name, self.inputs.table(values, name or "scores"), listed=False
                )
            else:
                yield self._marker(name, values)

    def _marker(self, name: str | None, given: Any) -> Term:
        column, heading = self.inputs.marker(given, name or "Score")
        return Term(name or heading, "marker", ((heading, column),))

    def _table(self, name: str | None, table: pd.DataFrame, *, listed: bool) -> Iterator[Term]:
        unnamed = isinstance(table.columns, pd.RangeIndex) and not listed
        for_classes = self.multiclass or self.declared or unnamed
        if not for_classes and (name is not None or not listed):
            for_classes = by_name(table, self.labels.labels) is not None
        if table.shape[1] == 1 or not for_classes:
            if name is not None and table.shape[1] > 1:
                if not self.timed:
                    raise _one_name(name, table.shape[1])
                yield Term(name, "horizons", tuple(table.items()))
                return
            for heading, column in table.items():
                yield Term(name or str(heading), "marker", ((str(heading), column),))
            return
        classes = column_classes(
            table, name or "scores", self.labels, declared=self.declared, markers=not unnamed
        )
        yield Term(name or "Model", "classes", tuple(table.items()), tuple(classes))

    def _model(self, name: str, model: Model, reserved: set[Any]) -> Term:
        features = model.features
        if features is None and model.fitted and hasattr(model.estimator, "feature_names_in_"):
            features = list(model.estimator.feature_names_in_)
        if features is None:
            table = self.inputs.others(reserved, name)
            check_none_repeated(table.columns)
        else:
            table = self.inputs.table(source_columns(features, self.inputs.columns), name)
        if isinstance(features, list) and self.labels.name in map(str, table.columns):
            raise RocError("outcome_as_predictor", name=name, outcome=self.labels.name)
        return Term(name, "model", tuple(table.items()), model=model)


def _named_by_label(terms: list[Term]) -> list[Term]:
    """A long sheet's modalities; with the column's name too, if several columns hold ratings."""
    several = len({term.name for term in terms if term.ratings}) > 1
    return [
        replace(term, name=f"{term.name} ({label})" if several else label)
        if term.ratings and (label := term.ratings.modality.label)
        else term
        for term in terms
    ]


def _holds_scores(given: Any) -> bool:
    """Whether a list holds whole scores, such as Models or Series, rather than values."""
    listed = isinstance(given, list | tuple)
    return listed and (not given or any(isinstance(i, _NAMED | pd.Series) for i in given[:100]))


def with_names(scores: Any) -> Any:
    """A list that mixes columns, Series and Models as the dict that it stands for."""
    if not _holds_scores(scores):
        return scores
    given = [
        item.label
        if isinstance(item, _NAMED)
        else item
        if np.isscalar(item)
        else getattr(item, "name", None)
        for item in scores
    ]
    names = [f"Score {place}" if name is None else str(name) for place, name in enumerate(given, 1)]
    _check_distinct(names)
    return dict(zip(names, scores, strict=True))


def _check_distinct(names: list[str]) -> None:
    if len(set(names)) < len(names):
        twice = dict.fromkeys(name for name in names if names.count(name) > 1)
        raise RocError("same_curve_name", names=some(quoted(twice)))


def _one_name(name: str, count: int) -> RocError:
    return RocError("one_name_for_many", name=name, count=count)
