"""From the readers' columns to one score, and what cannot go with it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.labels import Labels
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.values import Numbers
from clinroc_jupyter._stats.results import Bools
from clinroc_jupyter._study.request.outcome import Outcome
from clinroc_jupyter._study.request.pairs import plain_pair
from clinroc_jupyter._study.request.request import Request
from clinroc_jupyter._study.request.terms import Term
from clinroc_jupyter._study.risks import listed_names
from clinroc_jupyter._study.score import Score
from clinroc_jupyter._text.words import Phrase, some
from clinroc_jupyter.errors import RocError

_NOT_WITH_READERS = ("by", "split", "time", "partial", "zones", "adjust")


def checked_readers(request: Request, terms: Sequence[Term], outcome: Outcome) -> list[Term]:
    """The terms, with the two words of readers who answer yes or no."""
    modalities = [term for term in terms if term.kind == "readers"]
    if not modalities:
        return list(terms)
    _check_options(request, terms, {term.name for term in modalities})
    if outcome.multiclass:
        labels = outcome.labels.describe()
        raise RocError("readers_need_two_classes", outcome=outcome.name, labels=labels)
    for term in modalities:
        names = _reader_names(term)
        if twice := [name for name in dict.fromkeys(names) if names.count(name) > 1]:
            raise RocError("reader_listed_twice", name=term.name, columns=some(twice))
        if len(names) != len(modalities[0].columns):
            first = {"first": modalities[0].name, "expected": len(modalities[0].columns)}
            raise RocError("unequal_readers", name=term.name, count=len(names), **first)
    return [
        _with_pair(_paired(term, modalities[0]), outcome) if term in modalities else term
        for term in terms
    ]


def _paired(term: Term, first: Term) -> Term:
    """In the first modality's order, if the columns' names show the same readers."""
    readers, wanted = _who(_reader_names(term)), _who(_reader_names(first))
    if sorted(readers) != sorted(wanted) or len(set(readers)) < len(readers):
        return term
    return replace(term, columns=tuple(term.columns[readers.index(name)] for name in wanted))


def _who(columns: Sequence[str]) -> list[str]:
    """The columns' names, without the beginning and the end that they share."""
    names = [fold(column) for column in columns]
    start, end = _shared(names), _shared([name[::-1] for name in names])
    return [name[start : len(name) - end] for name in names]


def _shared(texts: Sequence[str]) -> int:
    """How many characters they all begin with."""
    alike = (len(set(characters)) == 1 for characters in zip(*texts, strict=False))
    return [*alike, False].index(False)


def _check_options(request: Request, terms: Sequence[Term], modalities: set[str]) -> None:
    refused = [option for option in _NOT_WITH_READERS if request.has(option)]
    if not request.settings.closed_form:
        refused.append("ci")
    if modalities & listed_names(terms, given=request.probability):
        refused.append("probability")
    if refused:
        reason = Phrase(f"readers.not_with.{refused[0]}")
        raise RocError("not_with_readers", option=refused[0], reason=reason)
    for term in terms:
        if term.combination and modalities.intersection(term.combination.scores):
            raise RocError("readers_in_combination", name=term.name)


def _reader_names(term: Term) -> tuple[str, ...]:
    return tuple(
        heading if isinstance(heading, str) else f"{term.name}[{heading}]"
        for heading, _ in term.columns
    )


def _with_pair(term: Term, outcome: Outcome) -> Term:
    """From all the columns together, since one reader may give a single answer throughout."""
    answers = pd.concat([column for _, column in term.columns], ignore_index=True)
    return replace(term, pair=plain_pair(answers, term.name, outcome.sides))


def rated(term: Term, columns: Sequence[Numbers | Labels], kept: Bools, *, lower: bool) -> Score:
    """A column for each reader. A patient whom one reader left out has no rating at all."""
    names, read = _reader_names(term), [column for column in columns if isinstance(column, Numbers)]
    for name, ratings in zip(names, read, strict=True):
        if ratings.texts and not ratings.graded:
            raise RocError("rating_is_a_limit", column=name, limits=some(ratings.texts.values()))
        if ratings.texts != read[0].texts:
            raise RocError("readers_scales_differ", name=term.name, first=names[0], column=name)
    values = np.column_stack([ratings.values[kept] for ratings in read])
    values[np.isnan(values).any(axis=1)] = np.nan
    return Score(term.name, values, lower, read[0].texts, read[0].graded, readers=names)
