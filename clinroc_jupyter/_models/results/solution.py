"""A regression's estimates in the predictors' own units, and their table."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from clinroc_jupyter._models.design.encoder import Encoder
from clinroc_jupyter._models.fitting.cox import Cox
from clinroc_jupyter._models.fitting.families import FirthLogistic
from clinroc_jupyter._models.fitting.likelihood import Likelihood
from clinroc_jupyter._stats.regression.logistic import DRIFT
from clinroc_jupyter._stats.regression.pooling import pooled_chi_square, pooled_roots
from clinroc_jupyter._stats.regression.profile import combined_limits, profile_limits
from clinroc_jupyter._stats.results import Bools, Floats, critical, tail
from clinroc_jupyter._stats.significance import SMALLEST_P, Significance

_PERFECT = 1e-6  # a log-likelihood this near 0, for each unit of weight, leaves no row in doubt
_NO_INFORMATION = 1000  # an SE, in log odds across a column's range


@dataclass(frozen=True, eq=False)
class Solution:
    """The maximum of a likelihood; or the lasso's ``shrunk`` coefficients, which have no errors.

    Arrays are equations x (the intercept, then each of the encoder's columns), and NaN for a
    column that the likelihood lacks.
    """

    encoder: Encoder
    likelihood: Likelihood
    shrunk: Floats | None = None
    _limits: dict[float, Floats] = field(default_factory=dict, init=False)

    @property
    def standardised(self) -> Floats:
        return self.likelihood.coefficients if self.shrunk is None else self.shrunk

    @cached_property
    def _to_units(self) -> Floats:
        """From the standardised columns, for every equation at once."""
        centre, scale = self.likelihood.centre, self.likelihood.scale
        one = np.diag(1 / scale)
        one[0, 1:] = -(centre / scale)[1:]
        return np.kron(np.eye(len(self.standardised)), one).astype(np.float64)

    def _spread(self, values: Any, otherwise: Any) -> Any:
        table = np.full((len(self.standardised), 1 + len(self.encoder.owner)), otherwise)
        table[:, 1 + self.likelihood.source] = values.reshape(self.standardised.shape)
        return table

    @cached_property
    def coefficients(self) -> Floats:
        return self._spread(self._to_units @ self.standardised.ravel(), np.nan)

    def _errors(self, covariance: Floats) -> Floats:
        return np.sqrt(np.abs(((self._to_units @ covariance) * self._to_units).sum(axis=1)))

    @cached_property
    def se(self) -> Floats:
        if self.shrunk is not None:
            return np.full_like(self.coefficients, np.nan)
        return self._spread(self._errors(self.likelihood.covariance), np.nan)

    @cached_property
    def infinite(self) -> Bools:
        """The coefficients that have no finite estimate (Albert and Anderson 1984)."""
        model = self.likelihood
        if self.shrunk is not None or not model.diverges:
            return np.zeros(self.coefficients.shape, dtype=bool)
        ranges = np.append(1, (np.ptp(model.x, axis=0) * model.scale)[1:])
        reach = np.tile(ranges, len(self.standardised))
        moves = np.abs(self._to_units @ model.maximum.next_step.ravel()) * reach > DRIFT
        unknown = self._errors(model.plain_covariance) * reach > _NO_INFORMATION
        complete = model.maximum.log_likelihood[0] > -_PERFECT * model.weight.sum()
        return self._spread(moves | unknown | complete, False)

    @property
    def converged(self) -> bool:
        """A fit that stopped short of its maximum has no estimates to report."""
        model = self.likelihood
        return self.shrunk is not None or model.diverges or bool(model.maximum.converged[0])

    def profile_limits(self, level: float) -> Floats:
        """Of a ``profiled`` likelihood: the lower and upper limits, laid out as coefficients."""
        if level not in self._limits:
            model = self.likelihood
            assert isinstance(model.family, FirthLogistic)
            case = model.family.y == 1
            if model.imputations:
                slopes = combined_limits(np.array([one.x for one in model.each]), case, level)
            else:
                slopes = profile_limits(model.x, case, model.maximum, level)
            self._limits[level] = np.full((2, self.coefficients.shape[1]), np.nan)
            self._limits[level][:, 1 + model.source[1:]] = slopes / model.scale[1:]
        return self._limits[level]

    @cached_property
    def _profile_p(self) -> Floats:
        """The penalised likelihood-ratio test of each coefficient."""
        model = self.likelihood
        each = np.eye(len(model.source), dtype=bool)
        # The intercept is the log odds where the columns are 0, not at their means.
        shift, roots = np.append(0, (model.centre / model.scale)[1:]), []
        for one in model.each:
            without = one.family.fit(one.x + shift, one.weight, ~each[0]).log_likelihood[0]
            sign = np.sign(self._to_units[0] @ one.coefficients[0])
            roots.append(sign * np.sqrt(2 * max(one.maximum.log_likelihood[0] - without, 0)))
        intercept = max(pooled_roots(np.array(roots)), SMALLEST_P)
        slopes = [test.p_value for test in model.tests(each[1:])] if len(each) > 1 else []
        return self._spread(np.array([intercept, *slopes]), np.nan)

    def slopes(self, position: int) -> Floats:
        """A predictor's coefficients, equations by columns, with 0 for those left out."""
        return np.nan_to_num(self.coefficients[:, 1:][:, self.encoder.owner == position])

    def _tested(self, columns: Mapping[int, Bools]) -> dict[int, Significance]:
        model, present = (
            self.likelihood,
            {j: tested for j, tested in columns.items() if tested.any()},
        )
        if self.shrunk is not None or not present or not self.converged:
            return {}
        if model.diverges and model.errors != "plain":
            return {}
        return dict(zip(present, model.tests(np.array([*present.values()])), strict=True))

    @cached_property
    def tests(self) -> dict[int, Significance]:
        """Of leaving out each whole predictor."""
        owner = self.likelihood.owner
        return self._tested({int(j): owner == j for j in self.likelihood.predictors})

    @cached_property
    def nonlinearity(self) -> dict[int, Significance]:
        """Of each spline against a straight line."""
        owner, source = self.likelihood.owner, self.likelihood.source
        straight = {j: np.searchsorted(self.encoder.owner, j) for j in self.encoder.knots}
        return self._tested({j: (owner == j) & (source != line) for j, line in straight.items()})

    @cached_property
    def inflation(self) -> dict[int, float]:
        """Fox and Monette's (1992) generalised VIF, from the covariance of the coefficients."""
        model = self.likelihood
        several = len(self.standardised) > 1
        if self.shrunk is not None or several or len(model.predictors) < 2 or model.diverges:
            return {}
        covariance, owner = model.plain_covariance[1:, 1:], model.owner[1:]
        precision, factors = np.linalg.inv(covariance), {}
        for position in map(int, model.predictors):
            block = np.ix_(owner == position, owner == position)
            factors[position] = float(np.linalg.det(covariance[block] @ precision[block]))
        return factors

    @cached_property
    def proportionality(self) -> tuple[dict[int, Significance], Significance]:
        """Of a Cox model: the test of proportional hazards for each predictor, and for all."""
        model = self.likelihood
        if not isinstance(model.family, Cox) or model.diverges or not len(model.predictors):
            return {}, Significance("none")
        each = [model.family.proportionality(m.x, m.coefficients, m.owner) for m in model.each]
        tests = zip(*((*one.predictors, one.overall) for one in each), strict=True)
        *predictors, overall = map(pooled_chi_square, tests)
        return dict(zip(model.predictors.tolist(), predictors, strict=True)), overall

    def rows(
        self, equation: int, positions: Sequence[int], units: Mapping[int, float], level: float
    ) -> Iterator[dict[str, Any]]:
        """For each of those predictors, its reference row if it has one, then its terms."""
        for position in positions:
            coding, unit = self.encoder.codings[position], units.get(position, 1.0)
            whole = {
                "predictor": coding.name,
                "lr_p": _p_value(self.tests.get(position)),
                "vif": self.inflation.get(position, math.nan),
                "nonlinear_p": _p_value(self.nonlinearity.get(position)),
                "ph_p": _p_value(self.proportionality[0].get(position)),
            }
            columns = np.flatnonzero(self.encoder.owner == position)
            labels = [coding.text(value) for value in self.encoder.levels.get(position, ())]
            curved = position in self.encoder.knots
            if len(labels) > 1:
                first = {"term": f"{coding.name}: {labels[0]}", "level": labels[0]}
                yield {**first, "reference": True, self.likelihood.family.ratio: 1.0, **whole}
            for column in columns.tolist():
                row = self.estimates(equation, 1 + column, None if curved else level, unit) | whole
                mark = self.encoder.marks[column]
                if labels:
                    yield {"term": f"{coding.name}: {mark} vs {labels[0]}", "level": mark, **row}
                else:
                    yield {"term": coding.name + mark, "per": math.nan if curved else unit, **row}

    def _freedom(self, equation: int, column: int) -> float:
        places = self._spread(np.arange(self.standardised.size), -1)
        if self.shrunk is not None or places[equation, column] < 0:
            return math.inf
        return self.likelihood.freedom_of(self._to_units[places[equation, column]])

    def estimates(
        self, equation: int, column: int, level: float | None, unit: float = 1
    ) -> dict[str, Any]:
        """A coefficient with its test; with a ``level``, also its ratio and limits.

        Those are Wald's, but for Firth's regression, whose likelihood is far from symmetric.
        """
        if self.infinite[equation, column] or not self.converged:
            return {}
        coefficient = unit * self.coefficients[equation, column]
        se, name = unit * self.se[equation, column], self.likelihood.family.ratio
        with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
            z, df = coefficient / se, self._freedom(equation, column)
            row = {"coefficient": coefficient, "se": se, "wald": z**2, "p_value": tail(z, df=df)}
            if self.likelihood.profiled:
                row |= {"wald": math.nan, "p_value": self._profile_p[equation, column]}
            if level is not None:
                limits = coefficient + critical(level, df) * se * np.array([-1, 1])
                if self.likelihood.profiled:
                    limits = unit * self.profile_limits(level)[:, column]
                row[name] = np.exp(coefficient)
                row[f"{name}_low"], row[f"{name}_high"] = np.exp(limits)
        return row


def _p_value(test: Significance | None) -> float:
    return math.nan if test is None else test.p_value
