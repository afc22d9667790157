"""A built-in regression as a paper reports it: its tables, equation, effects and nomogram."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._models.model import TIMED
from clinroc_jupyter._models.results.equation import Equation, equation_of
from clinroc_jupyter._models.results.nomogram import Nomogram, nomogram_of
from clinroc_jupyter._models.results.solution import Solution
from clinroc_jupyter._stats.regression.calibration import hosmer_lemeshow
from clinroc_jupyter._stats.regression.logistic import DRIFT
from clinroc_jupyter._stats.results import Bools, Floats, Ints, critical
from clinroc_jupyter._stats.significance import Significance

if TYPE_CHECKING:
    from clinroc_jupyter._models.fitting.built_in import BuiltIn


INTERCEPT = "(Intercept)"

_POINTS = 101
_TAIL = 0.01  # left off each end, where a few patients would stretch the axis


@dataclass(frozen=True)
class Goodness:
    """Of the fit to the training rows. What needs a true likelihood is NaN under sandwich errors.

    ``overall`` tests all the predictors together. The lasso's ``parameters`` are those that are
    not 0 (Zou, Hastie and Tibshirani 2007).
    """

    n: int
    events: int
    parameters: int
    log_likelihood: float
    aic: float
    r2_nagelkerke: float
    hosmer_lemeshow: Significance
    overall: Significance
    ph_p: float


# How the odds change along one predictor, with the others held still (Harrell 2015, 5.1).
@dataclass(frozen=True, eq=False)
class Effect:
    """The ratio at each of ``values`` against the ``reference``, with pointwise limits.

    ``values``, ``reference`` (the median) and ``knots`` are in the sheet's own units.
    """

    coding: Coding
    values: Floats
    ratio: Floats
    low: Floats
    high: Floats
    reference: float
    knots: Floats
    overall: Significance | None
    nonlinear: Significance | None


@dataclass(frozen=True, eq=False)
class Regression:
    """The final model, whose ``method`` is logistic, firth, lasso or cox.

    The first of the ``classes`` is the reference. ``x`` has the values of all the analysed rows,
    and ``y`` the codes of the ``training`` ones. ``per`` is under the positions of the predictors.
    """

    method: str
    fitted: "BuiltIn"
    x: Floats
    training: Ints
    y: Ints
    classes: Sequence[str]
    per: Mapping[int, float | str]

    @cached_property
    def solution(self) -> Solution:
        shrunk = self.fitted.coefficients if self.method == "lasso" else None
        return Solution(self.fitted.encoder, self.fitted.final, shrunk)

    @property
    def errors(self) -> str:
        """The standard errors: ``plain``, ``robust`` or ``clustered``. The lasso has ``none``."""
        return "none" if self.method == "lasso" else self.fitted.final.errors

    @property
    def profiled(self) -> bool:
        """Whether intervals and P values are from the profile penalised likelihood."""
        return self.fitted.final.profiled

    @property
    def imputations(self) -> int:
        """How many its estimates pool: none if the predictors that it kept have no gaps."""
        return self.fitted.final.imputations

    @property
    def ratio(self) -> str:
        """The key of exp(coefficient) in the tables."""
        return self.fitted.final.family.ratio

    def _names(self, positions: Iterable[int]) -> list[str]:
        return [self.fitted.encoder.codings[position].name for position in sorted(set(positions))]

    @property
    def redundant(self) -> list[str]:
        """The predictors that are constant, or that those before them determine."""
        encoder, kept = self.fitted.encoder, self.fitted.kept
        left_out = {*np.delete(encoder.owner, self.fitted.final.source[1:])}
        left_out |= {position for position, seen in encoder.levels.items() if len(seen) < 2}
        return self._names(left_out.intersection(kept))

    @property
    def separating(self) -> list[str]:
        """The predictors whose maximum likelihood estimate is infinite."""
        return self._names(self.fitted.encoder.owner[self.solution.infinite[:, 1:].any(axis=0)])

    @cached_property
    def units(self) -> dict[int, float]:
        """``per``, with each SD worked out from the training rows."""
        encoder, units = self.fitted.encoder, {}
        for position, unit in self.per.items():
            if isinstance(unit, str):
                known = encoder.codings[position].transformed(encoder.known(position))
                unit = float(known.std(ddof=1)) if len(known) > 1 else math.nan
            units[position] = unit
        return units

    def multivariable(self, level: float = 0.95) -> pd.DataFrame:
        """For each class but the first: the intercept, and the kept predictors' rows."""
        solution, rows = self.solution, []
        for equation, label in enumerate(self._contrasts):
            terms = list(solution.rows(equation, self.fitted.kept.tolist(), self.units, level))
            if solution.likelihood.family.intercept:
                terms.insert(0, {"term": INTERCEPT, **solution.estimates(equation, 0, None)})
            rows += [{"class": label, **row} for row in terms]
        return self._frame(rows)

    def univariable(self, level: float = 0.95) -> pd.DataFrame:
        """The rows of every candidate, each from a regression on its observed values alone."""
        return self._frame(
            {"class": label, **row}
            for equation, label in enumerate(self._contrasts)
            for position, alone in enumerate(self._alone)
            for row in alone.rows(equation, [position], self.units, level)
        )

    @cached_property
    def _alone(self) -> list[Solution]:
        fitted = self.fitted
        models = (fitted.observed(np.array([j])) for j in range(len(fitted.encoder.codings)))
        return [Solution(fitted.encoder, model or fitted.candidates.of([])) for model in models]

    @property
    def complete_rows(self) -> int:
        """Of the training rows, those that have every predictor that it kept."""
        return int((~np.isnan(self.fitted.rows.x[:, self.fitted.kept]).any(axis=1)).sum())

    def complete_cases(self, level: float = 0.95) -> pd.DataFrame:
        """The kept predictors' rows, from a regression on those training rows alone."""
        fitted, kept = self.fitted, self.fitted.kept
        model = fitted.observed(kept) or fitted.candidates.of([])
        complete = fitted.rows.x[~np.isnan(fitted.rows.x[:, kept]).any(axis=1)]
        # Without its reference, a category's ratios would be against some other level.
        levels = fitted.encoder.levels
        lost = [j for j in levels if not np.isin(levels[j][:1], complete[:, j]).all()]
        solution, rows = Solution(fitted.encoder, model), []
        for equation, label in enumerate(self._contrasts):
            for j in kept.tolist():
                source = Solution(fitted.encoder, model.of([])) if j in lost else solution
                terms = source.rows(equation, [j], self.units, level)
                rows += [{"class": label, **row} for row in terms]
        return self._frame(rows)

    @property
    def _contrasts(self) -> list[str]:
        reference, *others = self.classes
        return others if len(others) == 1 else [f"{label} vs {reference}" for label in others]

    def _frame(self, rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
        ratio = self.ratio
        numbers = ["per", "coefficient", "se", "wald", ratio, f"{ratio}_low", f"{ratio}_high"]
        numbers += ["p_value", "lr_p", "vif", "nonlinear_p"]
        if self.method in TIMED:
            numbers.append("ph_p")
        blank = {"class": "", "predictor": "", "term": "", "level": "", "reference": False}
        blank |= dict.fromkeys(numbers, math.nan)
        return pd.DataFrame([blank | row for row in rows], columns=list(blank))

    @cached_property
    def equations(self) -> tuple[Equation, ...]:
        """One for each class but the first, with every digit. There are none under separation."""
        if self.solution.infinite.any() or not self.solution.converged:
            return ()
        reference, *others = self.classes
        sides = [f"ln(P({label}) / P({reference}))" for label in others]
        if len(others) == 1:
            sides = ["PI" if self.method in TIMED else "logit(P)"]
        scales = self.fitted.risk_model.scales
        return tuple(equation_of(self.solution, k, side, scales) for k, side in enumerate(sides))

    def unbounded(self, x: Floats) -> Bools:
        """The rows whose risk rests on an infinite estimate, and is only where the fit stopped."""
        if not self.solution.infinite.any():
            return np.zeros(len(x), dtype=bool)
        model, columns = self.fitted.final, self.fitted.columns(x)
        moves = model.maximum.next_step[0] @ columns.T
        if not model.family.intercept:  # a hazard is relative to that of the patients at risk
            moves -= np.median(model.maximum.next_step[0] @ model.x.T)
        return np.asarray(np.abs(moves).max(axis=0) > DRIFT)

    @cached_property
    def printed(self) -> tuple[Equation, ...]:
        """The equations, with no more digits than they need."""
        x = self.fitted.encoder.filled(self.x)
        return tuple(equation.rounded(x) for equation in self.equations)

    def written(self) -> str | None:
        return "\n".join(map(str, self.printed)) or None

    @cached_property
    def goodness(self) -> Goodness:
        """AIC (Akaike 1974), R² (Nagelkerke 1991) and the test of Hosmer and Lemeshow (1980)."""
        model, coefficients = self.fitted.final, self.solution.standardised
        family, n, true = model.family, len(self.y), model.errors == "plain"
        null = model.of([])
        empty = family.log_likelihood(null.coefficients @ null.x.T, model.weight)
        # Imputations know the outcome, so the fit is that of the rows as they are predicted.
        x = self.fitted.columns(self.fitted.rows.x) if model.imputations else model.x
        value = float(family.log_likelihood(coefficients @ x.T, model.weight))
        counted = coefficients if family.intercept else coefficients[:, 1:]
        parameters = np.count_nonzero(counted) if self.method == "lasso" else counted.size
        total = model.weight.sum()
        calibrated, overall = Significance("hosmer-lemeshow"), Significance("none")
        if true and len(self.classes) == 2 and self.method not in TIMED:
            risks = self.fitted.risks(self.fitted.encoder.training)
            calibrated = hosmer_lemeshow(risks, self.y == 1)
        if self.method != "lasso" and len(model.predictors) and (true or not model.diverges):
            overall = model.tests((model.owner >= 0)[None])[0]
        return Goodness(
            n=n,
            events=int(np.bincount(self.y).min() if len(self.classes) > 2 else self.y.sum()),
            parameters=int(parameters),
            log_likelihood=value if true else math.nan,
            aic=2 * (int(parameters) - value) if true else math.nan,
            r2_nagelkerke=float(
                np.expm1(2 * (empty - value) / total) / np.expm1(2 * empty / total)
            ),
            hosmer_lemeshow=calibrated,
            overall=overall,
            ph_p=self.solution.proportionality[1].p_value,
        )

    @property
    def columns(self) -> Floats:
        """What the model is a regression on, for all the analysed rows."""
        return self.fitted.columns(self.x)[:, 1:]

    def against(self, columns: Floats) -> Significance | None:
        """The test of this model against a regression on fewer columns. None unless they nest."""
        return self.fitted.final.against(columns[self.training])

    @property
    def _single(self) -> bool:
        return len(self.equations) == 1

    def effects(self, level: float = 0.95) -> list[Effect]:
        """Of each kept number. There are none for several classes, or under separation."""
        codings = self.fitted.encoder.codings
        return [
            effect_of(self.solution, int(position), level)
            for position in self.fitted.final.predictors
            if self._single and codings[position].kind in ("number", "numbered_grade")
        ]

    @cached_property
    def nomogram(self) -> Nomogram | None:
        """None for several classes, under separation, or without a predictor."""
        if not self._single:
            return None
        return nomogram_of(self.equations[0], self.fitted.encoder, self._parts)

    def _parts(self, x: Floats) -> Floats:
        """What each predictor adds to the linear predictor, with gaps filled as for the risk."""
        model = self.fitted.final
        terms = (self.fitted.columns(x) + model.centre / model.scale) * self.solution.standardised
        return np.column_stack([terms[:, model.owner == j].sum(axis=1) for j in model.predictors])


def effect_of(solution: Solution, position: int, level: float) -> Effect:
    """Of a number, in a regression with one equation."""
    encoder, model = solution.encoder, solution.likelihood
    coding, reference = encoder.codings[position], encoder.fill(position)
    ends = np.quantile(encoder.known(position), [_TAIL, 1 - _TAIL])
    values = np.union1d(coding.predictor.spaced(ends[0], ends[1], _POINTS), [reference])
    columns, belongs = encoder.columns_of(position, values), model.owner == position
    used = model.source[belongs] - np.searchsorted(encoder.owner, position)
    contrast = (columns - columns[values == reference])[:, used] / model.scale[belongs]
    linear, margin = contrast @ solution.standardised[0, belongs], np.full(len(values), np.nan)
    if solution.shrunk is None:
        variance = ((contrast @ model.covariance[np.ix_(belongs, belongs)]) * contrast).sum(axis=1)
        rows = contrast @ np.eye(len(belongs))[belongs]
        quantiles = np.array([critical(level, model.freedom_of(row)) for row in rows])
        margin = quantiles * np.sqrt(np.maximum(variance, 0))
    limits = np.array([linear - margin, linear + margin])
    if model.profiled and belongs.sum() == 1:
        slopes = solution.profile_limits(level)[:, 1 + model.source[belongs]] * model.scale[belongs]
        limits = np.sort(slopes @ contrast.T, axis=0)
    with np.errstate(over="ignore"):
        ratio, low, high = np.exp([linear, *limits])
    return Effect(
        coding,
        values,
        ratio,
        low,
        high,
        reference,
        encoder.sheet_knots(position),
        solution.tests.get(position),
        solution.nonlinearity.get(position),
    )
