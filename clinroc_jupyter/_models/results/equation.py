"""The equation that gives a regression's risks from the sheet's own values."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._models.fitting.families import RiskScale
from clinroc_jupyter._models.results.solution import Solution
from clinroc_jupyter._stats.regression.spline import cube_weights
from clinroc_jupyter._stats.results import Floats

# How far the printed equation may be from the model's risks, in any of the analysed rows.
PRINTED_ERROR = 1e-5
_FEWEST_DIGITS = 6
_ALL_DIGITS = 17


@dataclass(frozen=True)
class Summand:
    """A coefficient times one of three things, all made from the predictor at ``position``.

    That is 1 if it has the ``level`` and otherwise 0; or max(number - ``knot``, 0) cubed; or the
    number itself. The number is the sheet's, after any function such as ``log``.
    """

    coefficient: float
    position: int
    level: int | None = None
    knot: float | None = None


@dataclass(frozen=True)
class Equation:
    """A linear predictor, which is called ``side``, and the ``scales`` that turn it into risks.

    ``positions`` are those of its predictors among the ``codings``.
    """

    side: str
    codings: Sequence[Coding]
    positions: tuple[int, ...]
    intercept: float
    summands: tuple[Summand, ...]
    scales: tuple[RiskScale, ...]

    def __call__(self, x: Floats) -> Floats:
        parts = (self.part(position, x[:, position]) for position in self.positions)
        return sum(parts, np.full(len(x), self.intercept))

    def part(self, position: int, values: Floats) -> Floats:
        """What those values of one predictor add to the linear predictor."""
        number, total = self.codings[position].transformed(values), np.zeros(len(values))
        for summand in self._summands_of[position]:
            factor = number
            if summand.level is not None:
                factor = 1.0 * (number == summand.level)
            elif summand.knot is not None:
                factor = np.maximum(number - summand.knot, 0) ** 3
            total += summand.coefficient * factor
        return total

    @cached_property
    def _summands_of(self) -> dict[int, list[Summand]]:
        groups: dict[int, list[Summand]] = {position: [] for position in self.positions}
        for summand in self.summands:
            groups[summand.position].append(summand)
        return groups

    def rounded(self, x: Floats) -> "Equation":
        """To six digits, or as many more as those rows need."""
        exact = self(x)
        for digits in range(_FEWEST_DIGITS, _ALL_DIGITS):
            summands = (
                replace(
                    part,
                    coefficient=_round(part.coefficient, digits),
                    knot=part.knot and _round(part.knot, digits),
                )
                for part in self.summands
            )
            shorter = replace(
                self, intercept=_round(self.intercept, digits), summands=tuple(summands)
            )
            # A risk moves by at most a quarter of what its log odds do.
            if np.abs(shorter(x) - exact).max() <= 4 * PRINTED_ERROR:
                return shorter
        return self

    def __str__(self) -> str:
        """In the sheet's own names."""
        return "\n".join(self.lines(_column, lambda _, level: str(level), "t = {:.12g}".format))

    def lines(
        self,
        name: Callable[[Coding], str],
        level: Callable[[Coding, object], str],
        horizon: Callable[[float], str],
    ) -> list[str]:
        """The linear predictor, and then the risk by each horizon."""
        terms = (
            f" {_signed(part.coefficient)} × {self._factor(part, name, level)}"
            for part in self.summands
        )
        risks = (
            f"P({horizon(scale.horizon)}) = 1 - exp(-{scale.hazard:.6g} × exp({self.side}))"
            for scale in self.scales
            if scale.horizon is not None
        )
        return [f"{self.side} = {_written(self.intercept)}{''.join(terms)}", *risks]

    def _factor(
        self, part: Summand, name: Callable[[Coding], str], level: Callable[[Coding, object], str]
    ) -> str:
        coding = self.codings[part.position]
        column = name(coding)
        if part.level is not None:
            label = level(coding, coding.levels[part.level])
            if label.startswith(tuple("<>≤≥＜＞")):
                return f"[{column} {label.replace('<=', '≤').replace('>=', '≥')}]"
            return f"[{column} = {label}]"
        number = coding.predictor.written(column)
        return number if part.knot is None else f"max({number} {_signed(-part.knot)}, 0)^3"


def equation_of(
    solution: Solution, equation: int, side: str, scales: tuple[RiskScale, ...]
) -> Equation:
    positions = tuple(solution.likelihood.predictors.tolist())
    summands = (
        part
        for position in positions
        for part in _summands(solution, position, solution.slopes(position)[equation])
        if part.coefficient
    )
    intercept = float(solution.coefficients[equation, 0])
    return Equation(side, solution.encoder.codings, positions, intercept, tuple(summands), scales)


def _summands(solution: Solution, position: int, slopes: Floats) -> Iterator[Summand]:
    encoder = solution.encoder
    coding = encoder.codings[position]
    if coding.kind in ("category", "ranked_grade"):
        # Each level is spelt out, since a grade's rank is nowhere in the sheet.
        values = np.arange(len(coding.levels), dtype=np.float64)
        for level, coefficient in enumerate(encoder.columns_of(position, values) @ slopes):
            yield Summand(float(coefficient), position, level=level)
        return
    yield Summand(float(slopes[0]), position)
    if position in encoder.knots:
        knots = encoder.knots[position]
        for knot, coefficient in zip(knots, cube_weights(knots) @ slopes[1:], strict=True):
            yield Summand(float(coefficient), position, knot=float(knot))


def _column(coding: Coding) -> str:
    return coding.name if coding.predictor.plain else str(coding.predictor.column)


def _round(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _written(value: float) -> str:
    return np.format_float_positional(value, trim="-")


def _signed(value: float) -> str:
    return f"{'-' if value < 0 else '+'} {_written(abs(value))}"
