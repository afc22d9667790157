"""A test's third result: the rows that ``indeterminate`` names, and the question about it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.cells import cells_of, is_missing
from clinroc_jupyter._columns.labels import Labels, label_key, labels, plain_label
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.values import Numbers, predictor
from clinroc_jupyter._columns.written import written
from clinroc_jupyter._data.codes import by_column
from clinroc_jupyter._data.data import Data, joined
from clinroc_jupyter._data.prepared import Prepared
from clinroc_jupyter._data.unknown import blank
from clinroc_jupyter._stats.results import Bools, Ints
from clinroc_jupyter._study.request.inputs import Inputs
from clinroc_jupyter._study.request.long_sheet import LongSheet
from clinroc_jupyter._study.request.outcome import Outcome, plain_pair
from clinroc_jupyter._study.request.request import Request
from clinroc_jupyter._study.request.settings import as_list
from clinroc_jupyter._study.request.terms import Term
from clinroc_jupyter._syntax.answers import Answer, unknown
from clinroc_jupyter._text.words import Phrase, quoted, some
from clinroc_jupyter.errors import RocError

_OPTION = "indeterminate"
_MOST_OTHERS = 3  # labels beside the two results
_INCONCLUSIVE = re.compile(
    r"indetermin|equivocal|inconclusive|uninterpretable|invalid|\bfail|non-? ?diagnostic"
    r"|inadequate|unsatisfactory|not visuali[sz]ed|不确定|无法判|不能判|失败|无效|不满意|未显示"
)
_STRONGER = re.compile(r"\+\+|\d ?\+|\+ ?\d|strong|强|強")


@dataclass(frozen=True, eq=False)
class Indeterminates:
    """``rows`` marks them by column. Only a test reads them as no result.

    ``worded`` has the columns of categories, in which a model takes them for one more category.
    """

    rows: Mapping[str, Bools] = field(default_factory=dict)
    worded: frozenset[str] = frozenset()

    def of(self, term: Term, prepared: Prepared | None) -> Bools | None:
        """A marker's, also if it is computed from such a column and has no value there."""
        if term.kind != "marker" or prepared is None:
            return None
        name, cells = term.columns[0]
        if name in self.rows:
            return self.rows[name]
        behind = [self.rows[c] for c in _sources(name, prepared) if c in self.rows]
        return np.any(behind, axis=0) & cells.isna().to_numpy() if behind else None

    def of_cases(self, sheet: LongSheet) -> "Indeterminates":
        """From the rows of a long sheet. Such a result is the case's, and no reader's."""
        frame, each = sheet.ratings.frame, {}
        for key in (key for key in frame if str(key) in self.rows):
            rows = self.rows[str(key)]
            each[str(key)] = np.bincount(sheet.case, rows) > 0
            if (each[str(key)][sheet.case] & ~rows & frame[key].notna()).any():
                raise RocError("indeterminate_rating", option=_OPTION, name=str(key))
        return replace(self, rows=each)

    def blanked(self, term: Term) -> Term:
        if term.kind != "marker" or (name := term.columns[0][0]) not in self.worded:
            return term
        return replace(term, columns=((name, term.columns[0][1].mask(self.rows[name])),))

    def check(self, terms: Sequence[Term], outcome: Outcome, prepared: Prepared | None) -> None:
        if not self.rows or prepared is None:
            return
        if outcome.multiclass:
            raise RocError("indeterminate_needs_two_classes", option=_OPTION)
        markers = [term.columns[0][0] for term in terms if term.kind == "marker"]
        tests = {name for marker in markers for name in (marker, *_sources(marker, prepared))}
        rated = {name for term in terms if term.kind == "readers" for name, _ in term.columns}
        for name in self.rows:
            if name in rated:
                raise RocError("indeterminate_rating", option=_OPTION, name=name)
            if name not in tests:
                raise RocError("indeterminate_not_a_test", option=_OPTION, name=name)

    def questions(
        self, request: Request, terms: Sequence[Term], prepared: Prepared | None
    ) -> Iterator[RocError]:
        """A model needs a value, and leaving those patients out would cost the other scores too."""
        if request.settings.missing == "keep" or prepared is None:
            return
        for term in (term for term in terms if term.model):
            read = {c for name, _ in term.columns for c in (name, *_sources(name, prepared))}
            for name, rows in self.rows.items():
                if name in read - self.worded and rows.any():
                    answers = [Answer("missing", "keep", Phrase("answer.impute_indeterminate"))]
                    about = {"name": name, "model": term.name, "count": int(rows.sum())}
                    yield RocError("indeterminate_in_model", **about, answers=answers)
                    return


def _sources(name: object, prepared: Prepared) -> tuple[str, ...]:
    return next((d.columns for d in prepared.definitions if d.name == name), ())


def inputs_of(request: Request, private: Sequence[object] = ()) -> tuple[Inputs, Indeterminates]:
    """The data, in which a measurement or a grade that is indeterminate has no value."""
    given = request.indeterminate
    if given is None:
        return Inputs(request.data, request.order, private), Indeterminates()
    listed = {n: as_list(v) for n, v in given.items()} if isinstance(given, Mapping) else {}
    well_formed = all(values and all(map(np.isscalar, values)) for values in listed.values())
    if request.data is None or not listed or not well_formed:
        raise RocError("indeterminate_form", option=_OPTION)
    inputs = _inputs(request, listed, private)
    prepared = inputs.prepared
    assert prepared is not None
    graded = set(map(fold, request.order)) if isinstance(request.order, Mapping) else set()
    frame, rows, worded = prepared.frame.copy(deep=False), {}, set()
    for key, values in by_column(listed, frame.columns, _OPTION).items():
        inputs.refuse_identifier(key, key)
        name, without = str(key), frame[[key]].copy()
        rows[name] = _rows(prepared, key, values)
        blank(without, {key: values})
        if fold(name) not in graded and _is_worded(without[key], name):
            worded.add(name)
        else:
            frame[key] = without[key]
    inputs.prepared = replace(prepared, frame=frame)
    return inputs, Indeterminates(rows, frozenset(worded))


def _inputs(request: Request, listed: Mapping[Any, list[Any]], private: Sequence[object]) -> Inputs:
    """``where`` and ``define`` see the labels, unless they need the column's numbers."""
    try:
        return Inputs(request.data, request.order, private)
    except RocError as error:
        data = request.data if isinstance(request.data, Data) else Data(request.data)
        if not (data.define or isinstance(data.where, str)):
            raise
        try:
            blanked = replace(data, unknown=joined("unknown", data.unknown, listed))
            return Inputs(blanked, request.order, private)
        except RocError:
            raise error from None


def _rows(prepared: Prepared, key: Any, values: list[Any]) -> Bools:
    """A label that ``recode`` has turned into a result is no longer indeterminate."""
    of_sheet = key in prepared.given
    cells = (prepared.given if of_sheet else prepared.frame)[key]
    recoded = by_column(prepared.data.recode, prepared.given.columns, "recode").get(key, {})
    rows = np.zeros(len(cells), bool)
    for value in values:
        marks = blank(cells.to_frame(key), {key: [value]}).marks.get(str(key), {})
        if not marks and label_key(value) not in map(label_key, recoded):
            there = labels(cells, str(key)).describe()
            about = {"name": str(key), "typed": value, "labels": there}
            raise RocError("no_such_label", option=_OPTION, **about)
        for places in marks.values():
            rows[places] = True
    return rows[prepared.kept] if of_sheet else rows


def _is_worded(cells: pd.Series, name: str) -> bool:
    try:
        return isinstance(predictor(cells, name), Labels)
    except RocError:
        return False  # it is raised when the column is read as a test


def without_gaps(column: Numbers, rows: Bools) -> Numbers:
    """An indeterminate result is no gap, so it costs no row."""
    gaps: dict[str, Ints] = {mark: at[~rows[at]] for mark, at in column.gaps.items()}
    return replace(column, gaps=gaps)


def ask_about_third_label(term: Term, order: Any, outcome: Outcome, prepared: Prepared) -> None:
    """Grades that the user has put in order are taken as grades."""
    name, column = term.columns[0]
    printed = prepared.naming.labels.get(name, {})
    plain = column.dtype.kind != "O" and not printed
    if plain or getattr(column.dtype, "ordered", False) or name not in prepared.given:
        return
    cells = cells_of(column, name)
    spelt = {label_key(cell): plain_label(cell) for cell in cells.distinct if not is_missing(cell)}
    words = {label: printed.get(key, label) for key, label in spelt.items()}
    orders = {fold(n): g for n, g in order.items()} if isinstance(order, Mapping) else {}
    grades = orders.get(fold(name), orders.get(fold(term.name)))
    pair = _results_among(words, name, outcome) if grades is None else None
    others = [label for label in words if label not in (pair or ())]
    if pair is None:
        known = set(map(label_key, as_list(grades))) if grades is not None else set()
        odd = [label for label in others if label_key(label) not in known]
        others = [label for label in odd if _INCONCLUSIVE.search(fold(words[label]))]
        rest = [label for label in words if label not in others]
        if grades is None and (printed or not any(map(written, rest))):
            return  # perhaps grades, as in benign, indeterminate and suspicious
    if not others or any(_STRONGER.search(fold(words[label])) for label in others):
        return
    answers = [Answer(_OPTION, {name: others}, Phrase("answer.indeterminate"))]
    if pair and len(others) == 1:
        rising = [pair[0], *others, pair[1]]
        meaning = Phrase("answer.order", grades=[words[label] for label in rising])
        answers.append(Answer("order", {name: rising}, meaning))
    keys = set(map(label_key, others))
    raise RocError(
        "third_result",
        name=name,
        labels=some(quoted(words[label] for label in others)),
        count=len(cells.rows(cells.where(lambda cell: label_key(cell) in keys))),
        answers=[*answers, unknown(name, others)],
    )


def _results_among(words: Mapping[Any, Any], name: str, outcome: Outcome) -> tuple[Any, Any] | None:
    """The negative and the positive label, among a few. ``words`` has how each is printed."""
    if not 2 < len(words) <= 2 + _MOST_OTHERS:
        return None
    for one, other in ((a, b) for a in words for b in words if a != b):
        pair = plain_pair(pd.Series([words[one], words[other]], dtype=object), name, outcome.sides)
        if pair == (words[one], words[other]):
            return one, other
    return None
