"""Families of regression. Terms, selection, validation and the nomogram know only ``Family``."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np
from scipy.special import expit, logit

from clinroc_jupyter._models.fitting.machines import multinomial_lasso
from clinroc_jupyter._stats.canonical import Canonical
from clinroc_jupyter._stats.counts import count
from clinroc_jupyter._stats.regression import logistic
from clinroc_jupyter._stats.regression.lasso import binomial, lasso_path
from clinroc_jupyter._stats.regression.logistic import Maximum
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.roc.areas import auc


@dataclass(frozen=True)
class RiskScale:
    """From a linear predictor to a risk: by logit, or by the cumulative ``hazard`` at a horizon."""

    horizon: float | None = None
    hazard: float | None = None

    def risk(self, linear: Floats) -> Floats:
        return expit(linear) if self.hazard is None else -np.expm1(-self.hazard * np.exp(linear))

    def linear(self, risk: Floats) -> Floats:
        return logit(risk) if self.hazard is None else np.log(-np.log1p(-risk) / self.hazard)


class RiskModel(Protocol):
    """What a fitted regression predicts."""

    @property
    def scales(self) -> tuple[RiskScale, ...]:
        """The risks that follow from a single linear predictor."""

    @property
    def typical(self) -> RiskScale | None:
        """One scale to stand for all, whatever the horizons. Several classes have none."""

    def scores(self, x: Floats) -> Floats:
        """A score for each row, or a column of them for each class or horizon."""


class Family(Protocol):
    """A likelihood, bound to the outcomes of some rows.

    ``x`` is rows by columns, and its first column is ones. Coefficients are equations by columns,
    and linear predictors equations by rows. A family without an ``intercept`` leaves the first
    coefficient at 0, with an information of 1. ``ratio`` names exp(coefficient).
    """

    intercept: ClassVar[bool]
    ratio: ClassVar[str]

    def fit(
        self, x: Floats, weight: Floats, free: Bools | None = None, start: Floats | None = None
    ) -> Maximum:
        """Any argument may have a leading axis of fits. A column that is not free is held at 0."""

    def lasso(self, x: Floats, weight: Floats, penalties: Floats, *, rough: bool = False) -> Floats:
        """Coefficients for each row of ``weight`` and each penalty. See ``lasso_path``."""

    def strongest(self, x: Floats, weight: Floats) -> float:
        """The least penalty of the lasso that removes every column."""

    def log_likelihood(self, linear: Floats, weight: Floats) -> Floats:
        """Without a penalty. ``linear`` may have leading axes."""

    def influence(self, x: Floats, linear: Floats, weight: Floats) -> Floats:
        """Each row's part of the gradient, rows by coefficients, for sandwich errors."""

    def risk_model(self, x: Floats, coefficients: Floats) -> RiskModel:
        """Of the coefficients that were fitted to ``x``."""

    def metric(self, scores: Floats, weight: Floats) -> float:
        """How well scores discriminate: 0.5 by chance, and 1 at best."""


@dataclass(frozen=True, eq=False)
class Odds:
    """The ``RiskModel`` of a logistic regression."""

    coefficients: Floats

    @property
    def scales(self) -> tuple[RiskScale, ...]:
        return (RiskScale(),) if len(self.coefficients) == 1 else ()

    @property
    def typical(self) -> RiskScale | None:
        return next(iter(self.scales), None)

    def scores(self, x: Floats) -> Floats:
        others, normaliser = logistic.probabilities(logistic.linear_predictor(x, self.coefficients))
        return others[0] if len(others) == 1 else np.vstack([np.exp(-normaliser), others]).T


@dataclass(frozen=True, eq=False)
class Logistic:
    """Logistic regression of the codes ``y``; multinomial for more than two ``classes``."""

    y: Ints
    classes: int
    seed: int = 0
    canonical: Canonical | None = None

    intercept: ClassVar[bool] = True
    ratio: ClassVar[str] = "odds_ratio"

    @cached_property
    def _outcomes(self) -> Floats:
        return (self.y == np.arange(1, self.classes)[:, None]).astype(np.float64)

    def fit(
        self, x: Floats, weight: Floats, free: Bools | None = None, start: Floats | None = None
    ) -> Maximum:
        return logistic.fit_logistic(x, self._outcomes, weight, free=free, start=start)

    def lasso(self, x: Floats, weight: Floats, penalties: Floats, *, rough: bool = False) -> Floats:
        if self.classes == 2:
            return lasso_path(x, binomial(self.y == 1, weight), penalties, rough=rough)[:, :, None]
        # Its solver visits the rows at random, and stops short of the exact minimum.
        order = np.arange(len(x)) if self.canonical is None else self.canonical.rows
        x, y = x[order], self.y[order]
        return np.array([multinomial_lasso(x, y, w[order], penalties, self.seed) for w in weight])

    def strongest(self, x: Floats, weight: Floats) -> float:
        outcome = self.y[:, None] == np.arange(self.classes)
        residual = weight[:, None] * (outcome - np.average(outcome, axis=0, weights=weight))
        return float(np.abs(x.T @ residual).max() / weight.sum())

    def log_likelihood(self, linear: Floats, weight: Floats) -> Floats:
        rows = np.flatnonzero(weight)
        return logistic.log_likelihood(
            self._outcomes[:, rows], weight[rows], linear.take(rows, -1)
        )[0]

    def influence(self, x: Floats, linear: Floats, weight: Floats) -> Floats:
        residuals = weight * (self._outcomes - logistic.probabilities(linear)[0])
        return np.hstack([x * residual[:, None] for residual in residuals])

    def risk_model(self, x: Floats, coefficients: Floats) -> "Odds":
        return Odds(coefficients)

    def metric(self, scores: Floats, weight: Floats) -> float:
        """The AUC; with several classes, the mean of each against the rest."""
        columns = {1: scores} if scores.ndim == 1 else dict(enumerate(scores.T))
        areas = [auc(count(column, self.y == code, weight)[1]) for code, column in columns.items()]
        return float(np.mean(areas))


class FirthLogistic(Logistic):
    """Firth's regression of two classes. Its maxima have the penalised log-likelihood."""

    def fit(
        self, x: Floats, weight: Floats, free: Bools | None = None, start: Floats | None = None
    ) -> Maximum:
        return logistic.fit_firth(x, self.y == 1, weight, free, start)

    def influence(self, x: Floats, linear: Floats, weight: Floats) -> Floats:
        return x * logistic.penalised(x.T, self._outcomes, weight[None], linear[None])[1][0].T
