"""The pairs of scores of which one is a regression that contains the other."""

from dataclasses import dataclass
from itertools import combinations

from clinroc_jupyter._stats.significance import Significance
from clinroc_jupyter._study.prediction.validation import nested_test
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.models.names import predictions


@dataclass(frozen=True)
class Nested:
    """``small`` is a model, or a marker taken as a regression on itself."""

    small: str
    large: str
    test: Significance


def nested_pairs(study: Study) -> list[Nested]:
    models = {model.name for model in predictions(study) if model.model.regression}
    return [
        Nested(small, large, test)
        for pair in combinations(study.names if models else (), 2)
        for small, large in (pair, pair[::-1])
        if large in models and (test := nested_test(study.sample, small, large))
    ]


def nested_models(study: Study) -> list[Nested]:
    """Where both are models, so that a test of their AUCs on the training rows is no evidence."""
    models = {model.name for model in predictions(study)}
    return [pair for pair in nested_pairs(study) if pair.small in models]
