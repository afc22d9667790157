"""From the formulas of a cell to the ``outcome`` and ``scores`` of ``roc()``."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from clinroc_jupyter._cell.context import ScoreEntry
from clinroc_jupyter._cell.reading import Names
from clinroc_jupyter._cell.scope import Scope, is_rows, is_table
from clinroc_jupyter._columns.names import nearest
from clinroc_jupyter._magic.formula import FormulaTerm, display_name
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._study.request.composites import Combination, Readers
from clinroc_jupyter._syntax.spans import Span, shorten
from clinroc_jupyter._syntax.terms import call_of
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError


def outcome_of(formulas: list[tuple[FormulaTerm, list[FormulaTerm]]], scope: Scope) -> Any:
    """The one outcome that every formula has."""
    first = formulas[0][0]
    for term, _ in formulas:
        if (term.kind, term.name) != (first.kind, first.name):
            error = RocError("several_outcomes", line=first.place.number, outcome=first.name)
            raise term.place.point(error)
    return first.name if first.kind == "column" else scope.rows(first.name, first.place)


class Scores:
    """``are_classes`` says whether some plain columns in a row are one model's classes."""

    def __init__(
        self,
        scope: Scope,
        outcome: Any,
        are_classes: Callable[[list[FormulaTerm]], bool],
        layout: Mapping[str, Any],
        *,
        fitted: bool,
    ) -> None:
        self.scope = scope
        self.outcome = outcome
        self.fitted = fitted
        self.are_classes = are_classes
        self.layout = layout
        self.panels = 0
        self.names = Names(())

    def of(self, lines: list[list[FormulaTerm]]) -> list[ScoreEntry]:
        """The scores of these lines, each under a display name of its own."""
        terms = [term for line in lines for term in line]
        self.names = Names(map(display_name, terms))
        self.panels = sum((term.kind, term.name) == ("gathered", "readers") for term in terms)
        scores = [score for line in lines for score in self._line(line)]
        unnamed = [i for i, score in enumerate(scores) if len(score.sources) > 1 and not score.name]
        for number, index in enumerate(unnamed, 1):
            name = f"Model {number}" if len(unnamed) > 1 else "Model"
            scores[index] = replace(scores[index], name=name)
        seen = set()
        for score in scores:
            if score.place.plain == "*" and (len(scores) > 1 or score.titled):
                raise score.place.point(RocError("screen_not_alone"))
            if score.name in seen:
                raise score.place.point(RocError("curves_share_name", name=shorten(score.name)))
            seen.add(score.name)
        return scores

    def _line(self, terms: list[FormulaTerm]) -> Iterator[ScoreEntry]:
        run: list[FormulaTerm] = []
        for term in self._expanded(terms):
            if term.title is not None and not term.title.strip():
                raise term.place.point(RocError("empty_display_name"))
            if not self._is_plain(term):
                yield from self._run(run)
                yield self._single(term)
                run = []
                continue
            run.append(term)
            if term.title is not None:
                yield from self._run(run)
                run = []
        yield from self._run(run)

    def _expanded(
        self, terms: list[FormulaTerm] | tuple[FormulaTerm, ...]
    ) -> Iterator[FormulaTerm]:
        """The terms, with a variable that lists column names replaced by those columns."""
        seen = set()
        for term in terms:
            value = self.scope.variable(term.name, term.place) if term.kind == "variable" else None
            names = self.scope.listed_columns(value)
            if not names:
                yield term
                continue
            if term.name in seen:
                raise term.place.point(RocError("listed_twice_in_cell"))
            seen.add(term.name)
            yield from (FormulaTerm("column", name, term.place) for name in names[:-1])
            yield FormulaTerm("column", names[-1], term.place, title=term.title)

    def _is_plain(self, term: FormulaTerm) -> bool:
        if term.kind != "variable":
            return term.kind == "column"
        value = self.scope.variable(term.name, term.place)
        return is_rows(value) and not is_table(value)

    def _run(self, run: list[FormulaTerm]) -> Iterator[ScoreEntry]:
        if len(run) < 2 or not self.are_classes(run):
            yield from map(self._single, run)
            return
        place = run[0].place.to(run[-1].place)
        title = run[-1].title
        names = tuple(term.name for term in run)
        yield ScoreEntry(title or "", self._together(run, place), place, title is not None, names)

    def _together(self, terms: list[FormulaTerm], place: Span) -> Any:
        """A list of column names or, if any is a variable, a table."""
        parts: dict[str, Any] = {}
        for term in terms:
            if term.name in parts:
                raise term.place.point(RocError("listed_twice_in_cell"))
            parts[term.name] = None
            if term.kind == "variable":
                parts[term.name] = self.scope.rows(term.name, term.place)
            if term.kind == "star" or is_table(parts[term.name]):
                raise term.place.point(RocError("table_not_alone"))
        if all(part is None for part in parts.values()):
            return list(parts)
        for term in terms:
            if term.kind == "function":
                raise term.place.point(RocError("function_beside_variable"))
        parts = {name: self.scope.column(name) if p is None else p for name, p in parts.items()}
        with place.blamed():
            return self.scope.joined(parts, self.outcome)

    def _single(self, term: FormulaTerm) -> ScoreEntry:
        titled = term.title is not None
        if term.kind in ("column", "function", "star"):
            return ScoreEntry(term.title or term.name, term.name, term.place, titled, (term.name,))
        if term.kind == "combination":
            parts = tuple(map(self._part, term.predictors))
            with term.place.blamed():
                combined = Combination(parts, term.name)
            return ScoreEntry(display_name(term), combined, term.place, titled, parts=parts)
        if term.kind == "gathered":
            return self._gathered(term)
        if term.kind != "variable":
            return ScoreEntry(display_name(term), self._model(term), term.place, titled)
        value = self.scope.variable(term.name, term.place)
        if hasattr(value, "predict_proba") or hasattr(value, "decision_function"):
            if not self.fitted:
                raise term.place.point(RocError("bare_estimator", name=term.name))
            value = self._model(replace(term, kind="fitted"))
        elif not isinstance(value, Model):
            value = self.scope.rows(term.name, term.place)
        return ScoreEntry(term.title or term.name, value, term.place, titled, (term.name,))

    def _gathered(self, term: FormulaTerm) -> ScoreEntry:
        terms = list(self._expanded(term.predictors))
        for part in terms:
            if part.kind not in (("column", "variable") if term.name == "readers" else ("column",)):
                raise part.place.point(RocError("takes_columns_only", name=term.name))
        entry = ScoreEntry(
            display_name(term), self._table(terms, term.place), term.place, titled=True
        )
        if term.name == "risks":
            return entry
        with term.place.blamed():
            parts = tuple(part.name for part in terms if part.kind == "column")
            panel = Readers(entry.value, **self.layout)
            if panel.modality is not None:
                labels = list(self.scope.studied_labels(panel.modality).all)
                if self.panels > 1:
                    labels = [f"{term.title or parts[0]} ({label})" for label in labels]
                parts += tuple(labels)
            return replace(entry, value=panel, parts=parts)

    def _part(self, term: FormulaTerm) -> str:
        if term.kind == "column":
            return term.name
        if curves := self.names.matching(term.name.removeprefix("@")):
            return curves[0]
        if self.scope.data is not None and call_of(term.name, "marker"):
            return term.name
        if guess := nearest(term.name, self.names.all):
            what = Phrase("what.curve")
            raise term.place.point(
                RocError("misspelt_name", typed=term.name, what=what, guess=guess)
            )
        if self.scope.data is None:
            raise term.place.point(RocError("part_not_a_curve", typed=shorten(term.name)))
        raise term.place.point(self.scope.no_column(term.name))

    def _model(self, term: FormulaTerm) -> Model:
        built_in = term.kind == "built-in"
        estimator = term.name if built_in else self.scope.variable(term.name, term.place)
        fitted = term.kind == "fitted" or (self.fitted and not built_in)
        features = self._features(term)
        with term.place.blamed():
            return Model(features, estimator, fitted=fitted)

    def _features(self, model: FormulaTerm) -> Any:
        terms = list(self._expanded(model.predictors))
        if not terms or (len(terms) == 1 and terms[0].kind == "star"):
            if self.scope.data is None:
                raise model.place.point(RocError("predictors_without_data"))
            return None
        return self._table(terms, model.place)

    def _table(self, terms: list[FormulaTerm], place: Span) -> Any:
        """A variable that is a table by itself, or else the terms together."""
        if len(terms) == 1 and terms[0].kind == "variable":
            value = self.scope.rows(terms[0].name, terms[0].place)
            if is_table(value) or getattr(value, "ndim", 1) == 2:
                return value
        return self._together(terms, place)


def argument(scores: list[ScoreEntry]) -> Any:
    """``scores`` for ``roc()``. What is alone and names itself goes as it would from Python."""
    only = scores[0]
    if len(scores) == 1 and not only.titled:
        class_columns = len(only.sources) > 1
        if only.place.plain == "*" or class_columns or is_table(only.value):
            return only.value
    return {score.name: score.value for score in scores}
