"""Whether the hazard ratios of a Cox model stay the same over time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._stats.significance import Significance, score_test
from clinroc_jupyter._stats.survival.partial_likelihood import PartialLikelihood, RiskSets

_METHOD = "grambsch-therneau"


@dataclass(frozen=True)
class Proportionality:
    predictors: tuple[Significance, ...]
    overall: Significance


def proportional_hazards(
    x: Floats, time: Floats, event: Bools, coefficients: Floats, predictors: Sequence[Sequence[int]]
) -> Proportionality:
    """The score test of adding x · g(t) to the model (Grambsch and Therneau, 1994).

    g is 1 - Kaplan-Meier just before t, and the information is exact, as in R's ``cox.zph``.
    ``predictors`` lists the columns of each, and every coefficient has a finite estimate.
    """
    sets = RiskSets.of(time, event, np.ones(len(time)))
    likelihood = PartialLikelihood(sets, sets.columns(x), coefficients)
    g = _transformed_time(sets)
    mixed = likelihood.information(g)
    explained = mixed @ np.linalg.solve(likelihood.information(np.ones_like(g)), mixed)
    score, covariance = likelihood.score(g), likelihood.information(g**2) - explained
    each = (
        score_test(_METHOD, score[list(columns)], covariance[np.ix_(columns, columns)])
        for columns in predictors
    )
    return Proportionality(tuple(each), score_test(_METHOD, score, covariance))


def _transformed_time(sets: RiskSets) -> Floats:
    """g at each event time, centred on the events."""
    events, at_risk = np.bincount(sets.step_time), sets.copies.cumsum()[sets.last]
    survival = np.cumprod((1 - events / at_risk)[::-1])
    g = 1 - np.append(1, survival[:-1])[::-1]
    return g - np.average(g, weights=events)
