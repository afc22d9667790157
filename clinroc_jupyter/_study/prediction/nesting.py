"""Which regressions contain another score, and the test of what they add to it."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._models.results.regression import Regression
from clinroc_jupyter._stats.significance import Significance
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._study.score import Score


@dataclass(frozen=True)
class Nested:
    """``small`` is a regression or a marker. ``test`` is by likelihood ratio, or robust Wald."""

    small: str
    large: str
    test: Significance


def nested_pairs(sample: Sample) -> list[Nested]:
    """There are none after selection or for the lasso: the patients then chose the columns."""

    def compute() -> list[Nested]:
        shown = [score for score in sample.scores.values() if not score.hidden]
        return [
            Nested(small.name, large.name, test)
            for pair in combinations(shown, 2)
            for small, large in (pair, pair[::-1])
            if (test := _test(sample, small, large)) is not None
        ]

    return [] if sample.scheme is None else sample.remembered("nested", compute)


def are_nested(sample: Sample, *keys: Key) -> bool:
    """Whether one of these contains another, in the rows that it was fitted to."""
    names = {key.name for key in keys if sample.train in (None, key.group)}
    return any({pair.small, pair.large} <= names for pair in nested_pairs(sample))


def _regression(score: Score) -> Regression | None:
    if score.predictions is None or score.predictions.model.selects:
        return None
    return score.predictions.final.regression


def _test(sample: Sample, small: Score, large: Score) -> Significance | None:
    inner, outer = _regression(small), _regression(large)
    if outer is None or (inner is None and small.kind != "marker"):
        return None
    if test := outer.against(small.values[:, None] if inner is None else inner.columns):
        return test
    # The larger has them transformed, so its own terms for them stand for the smaller.
    held, wanted = _measurements(sample, large), set(_measurements(sample, small))
    if not wanted or not wanted <= set(held):
        return None
    likelihood = outer.fitted.final
    added = np.isin(likelihood.owner, [j for j, name in enumerate(held) if name not in wanted])
    return likelihood.tests(added[None])[0] if added.any() else None


def _measurements(sample: Sample, score: Score) -> list[str]:
    """The sheet's column behind each predictor. One defined from several stands for itself."""
    columns = [score.column or score.name]
    if score.predictions is not None:
        if not isinstance(score.predictions.model.features, list | None):
            return []  # the names in a table or a matrix of its own are not the sheet's
        columns = [coding.predictor.column for coding in score.predictions.codings]
    sources = {fold(d.name): d.columns[0] for d in sample.definitions if len(d.columns) == 1}
    return [fold(sources.get(fold(column), column)) for column in columns]
