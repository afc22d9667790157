"""Choosing the lasso's penalty by cross-validation, as glmnet does (Friedman et al. 2010)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._models.design.encoder import Encoder
from clinroc_jupyter._models.fitting.likelihood import Likelihood
from clinroc_jupyter._stats.results import Floats, Ints

TRIED = 20


@dataclass(frozen=True, eq=False)
class Tuning:
    """The held-out deviance of a patient at each of the falling ``penalties``, with its SE."""

    penalties: Floats
    deviance: Floats
    se: Floats
    folds: int

    @property
    def lowest(self) -> float:
        return float(self.penalties[self.deviance.argmin()])

    @property
    def one_se(self) -> float:
        """The largest penalty whose deviance is within one SE of the lowest."""
        best = self.deviance.argmin()
        return float(self.penalties[self.deviance <= self.deviance[best] + self.se[best]][0])

    def chosen(self, rule: str) -> float:
        return self.lowest if rule == "min" else self.one_se


@dataclass(frozen=True, eq=False)
class Shrunk:
    """The lasso's coefficients in a likelihood's columns. A given penalty has no ``tuning``."""

    encoder: Encoder
    likelihood: Likelihood
    coefficients: Floats
    penalty: float
    tuning: Tuning | None

    @property
    def predictors(self) -> Ints:
        """Those with any coefficient other than 0."""
        return np.unique(self.likelihood.owner[1:][self.coefficients[:, 1:].any(axis=0)])


def penalties(strongest: float, rows: int, columns: int, count: int = TRIED) -> Floats:
    """From the smallest that removes every predictor, so that they suit any sample size."""
    return max(strongest, 1e-6) / (300 if rows > 2 * (columns - 1) else 30) ** np.linspace(
        0, 1, count
    )


def tuned(likelihood: Likelihood, folds: Sequence[tuple[Ints, Ints]]) -> Tuning:
    family, x = likelihood.family, likelihood.x
    tried = penalties(family.strongest(x, likelihood.weight), *x.shape)
    held_out = np.zeros((len(folds), len(x)))
    for weight, (_, test) in zip(held_out, folds, strict=True):
        weight[test] = likelihood.weight[test]
    paths = family.lasso(x, likelihood.weight - held_out, tried, rough=True)
    return judged(likelihood, paths, held_out, tried)


def judged(likelihood: Likelihood, paths: Floats, held_out: Floats, tried: Floats) -> Tuning:
    """From each fold's path, and the weights of the rows that it left out."""
    family, x, folds = likelihood.family, likelihood.x, len(paths)
    sizes = held_out.sum(axis=1)
    summed = [family.log_likelihood(p @ x.T, w) for p, w in zip(paths, held_out, strict=True)]
    each = -2 * np.array(summed)[sizes > 0] / sizes[sizes > 0, None]
    mean = np.average(each, axis=0, weights=sizes[sizes > 0])
    spread = np.average((each - mean) ** 2, axis=0, weights=sizes[sizes > 0])
    return Tuning(tried, mean, np.sqrt(spread / (folds - 1)), folds)


def shrunk(
    encoder: Encoder, likelihood: Likelihood, penalty: float, tuning: Tuning | None
) -> Shrunk:
    path = likelihood.family.lasso(likelihood.x, likelihood.weight[None], np.array([penalty]))
    return Shrunk(encoder, likelihood, path[0, 0], penalty, tuning)
