"""Which columns are predicted risks, and whether they were fitted to these very patients."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clinroc_jupyter._columns.names import find
from clinroc_jupyter._columns.values import Numbers
from clinroc_jupyter._stats.regression.risk import fitted_to
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._study.request.terms import Term
from clinroc_jupyter._study.sample import Sample
from clinroc_jupyter._study.score import Score
from clinroc_jupyter.errors import RocError


def listed_names(terms: Sequence[Term], *, given: bool | tuple[Any, ...]) -> set[str]:
    """The scores that ``probability`` lists, by their own names or their columns'."""
    if isinstance(given, bool):
        return {term.name for term in terms if given and _is_data(term)}
    meant = {
        str(column): term.name for term in terms if not term.model for column, _ in term.columns
    }
    meant |= {term.name: term.name for term in terms}
    return {meant[find(typed, meant, "score")] for typed in given}


def _is_data(term: Term) -> bool:
    return term.kind in ("marker", "classes") and not term.hidden


def as_risk(score: Score) -> Score:
    """A score that ``probability`` lists."""
    if not score.probabilities:
        error = not_a_risk(score)
        error.values["option"] = "probability"
        raise error
    return replace(score, listed=True)


def not_a_risk(score: Score) -> RocError:
    if score.readers:
        return RocError("ratings_not_risks", name=score.name)
    low, high = float(np.nanmin(score.values)), float(np.nanmax(score.values))
    about = {"name": score.name, "column": score.column or score.name}
    if score.texts:
        return RocError("risk_is_text", **about)
    if score.lower:
        return RocError("risk_is_lower", **about)
    if score.model:
        return RocError("model_without_risks", name=score.name, low=low, high=high)
    return RocError("not_a_risk", **about, low=low, high=high)


def in_sample(score: Score, sample: Sample, column: Numbers, codes: Ints) -> bool:
    """Whether a column holds the fitted values of a logistic regression on these rows.

    ``column`` and the outcome's ``codes`` also have the rows that were left out, since the
    regression may have had them.
    """
    if sample.time is not None or not replace(score, lower=False).probabilities:
        return False
    return any(fitted_to(*rows) for rows in _fitting_rows(score, sample, column, codes))


def _fitting_rows(
    score: Score, sample: Sample, column: Numbers, codes: Ints
) -> Iterator[tuple[Floats, Bools, Floats | None]]:
    rows, weight = score.present, sample.design.weight
    if sample.groups is not None and sample.train is not None:
        rows = rows & (sample.groups.codes == sample.train)
    values, case = score.values[rows], sample.outcome.codes[rows] == 1
    yield values, case, None
    if weight is not None:
        yield values, case, weight[rows]
    every = (codes >= 0) & ~np.isnan(column.values)
    if every.sum() > rows.sum():
        yield column.values[every], codes[every] == 1, None
