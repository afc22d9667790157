"""The parts of combinations: each is a score, though perhaps no curve of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._study.request.inputs import Inputs
from clinroc_jupyter._study.request.terms import Term
from clinroc_jupyter._study.score import Score
from clinroc_jupyter.errors import RocError

_RESULTS = {0.0: "-", 1.0: "+"}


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
            present = np.all([completed[name].present for name in term.combination.scores], axis=0)
            if not present.any():
                raise RocError("combination_without_rows", name=term.name)
            values = np.where(present, 0.0, np.nan)
            completed[term.name] = Score(
                term.name, values, texts=_RESULTS, graded=True, combination=term.combination
            )
    return {term.name: completed[term.name] for term in terms}
