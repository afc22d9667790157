"""A nomogram as plain data, with the points of ``rms::nomogram`` (Harrell 2015, section 5.5)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._models.design.encoder import Encoder
from clinroc_jupyter._models.results.equation import Equation
from clinroc_jupyter._stats.results import Floats

_WIDEST = 100
_GRID = 2001
_ROUND = (1, 5, 2, 3)
_SQUEEZED = 20  # points


@dataclass(frozen=True)
class Tick:
    value: float
    points: float


@dataclass(frozen=True, eq=False)
class PointsAxis:
    """One predictor's axis, over its training values, with 0 points where the risk is lowest."""

    position: int
    _equation: Equation
    _known: Floats
    zero: float = 0.0  # the least that it adds to the linear predictor
    _scale: float = 1.0

    @property
    def coding(self) -> Coding:
        return self._equation.codings[self.position]

    @cached_property
    def values(self) -> Floats:
        """Rising: each level that occurs, or a fine grid over the range of a number."""
        known = np.unique(self._known)
        if self.coding.levels or len(known) < 3:
            return known
        return self.coding.predictor.spaced(known[0], known[-1], _GRID)

    def points(self, values: Floats) -> Floats:
        """A value outside the training range may have points below 0 or above ``most``."""
        return (self._equation.part(self.position, values) - self.zero) * self._scale

    @cached_property
    def most(self) -> float:
        return float(self.points(self.values).max())

    @property
    def discrete(self) -> bool:
        return len(self.values) < _GRID

    @cached_property
    def branches(self) -> list[tuple[float, float]]:
        """The ranges of values over which the points only rise or only fall."""
        ends = self.values[[0, -1]]
        if not self.discrete and self.coding.predictor.knots:
            rising = np.diff(self.points(self.values)) > 0
            ends = np.insert(ends, 1, self.values[1:-1][rising[1:] != rising[:-1]])
        return list(pairwise(ends.tolist()))

    def ticks(self, gap: float, branch: tuple[float, float]) -> list[Tick]:
        """Every level; or the roundest numbers on a branch that lie ``gap`` points apart."""
        if self.discrete:
            return self._ticks(self.values)
        ticks: list[Tick] = []
        for tick in self._ticks(np.array(self._round_numbers(gap, *branch))):
            if all(abs(tick.points - other.points) >= gap * (1 - 1e-9) for other in ticks):
                ticks.append(tick)
        if len(ticks) < 2:
            step = 10.0 ** (math.floor(math.log10(branch[1] - branch[0])) - 1)
            inside = list(_multiples(max(step, self._finest), *branch))
            return self._ticks(np.array([inside[0], inside[-1]] if inside[1:] else branch))
        return sorted(ticks, key=lambda tick: tick.value)

    def _ticks(self, values: Floats) -> list[Tick]:
        return list(map(Tick, values.tolist(), self.points(values).tolist()))

    @cached_property
    def _finest(self) -> int:
        """Whole numbers have no ticks between them."""
        return int((self._known % 1 == 0).all())

    def _round_numbers(self, gap: float, low: float, high: float) -> list[float]:
        """Within the range, the roundest first."""
        top = math.floor(math.log10(high - low))
        steps = [m * 10.0**power for power in (top, top - 1, top - 2) for m in (5, 2, 1)]
        steps = [step for step in steps if step >= self._finest and step * 60 >= high - low]
        if self.coding.predictor.plain:
            wide = [step for step in steps if self.most * step >= gap * (high - low)]
            return list(_multiples(wide[-1], low, high)) if wide else []
        term = self.coding.predictor
        least = max(low, term.shift) if low >= 0 else 0
        if term.function not in ("", "sqrt") and high > 10 * least > 0:
            powers = range(math.floor(math.log10(least)), math.ceil(math.log10(high)) + 1)
            numbers = [0.0, *(float(f"{m}e{power}") for m in _ROUND for power in powers)]
        else:
            ladder = [step for step in steps if f"{step:e}"[0] != "2" and step * 25 >= high - low]
            numbers = [value for step in ladder for value in _multiples(step, low, high)]
        return [value for value in dict.fromkeys(numbers) if low <= value <= high]


def _multiples(step: float, low: float, high: float) -> Iterator[float]:
    for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1):
        yield float(f"{count * step:.12g}")


@dataclass(frozen=True, eq=False)
class Nomogram:
    """The linear predictor is ``linear_at_zero + total / points_per_unit``."""

    equation: Equation
    axes: tuple[PointsAxis, ...]
    points_per_unit: float
    linear_at_zero: float
    _encoder: Encoder
    _parts: Callable[[Floats], Floats]

    @cached_property
    def highest(self) -> float:
        """The highest total among the training rows."""
        return float(self.points(self._encoder.training).sum(axis=1).max())

    @cached_property
    def stretched_by(self) -> Coding | None:
        """The widest axis, if a few high values leave nine patients in ten a small part of it."""
        widest = max(self.axes, key=lambda axis: axis.most)
        if widest.discrete or not widest.coding.predictor.plain:
            return None
        known = self._encoder.known(widest.position)
        usual = widest.points(np.array([known.min(), np.quantile(known, 0.9)]))
        return widest.coding if known.min() > 0 and np.ptp(usual) < _SQUEEZED else None

    def linear(self, total: Floats) -> Floats:
        return self.linear_at_zero + total / self.points_per_unit

    def total(self, linear: Floats) -> Floats:
        """The total points at which the linear predictor, such as logit(risk), has that value."""
        return (linear - self.linear_at_zero) * self.points_per_unit

    def points(self, x: Floats) -> Floats:
        """Rows by axes, with what is missing imputed as the model does it."""
        return (self._parts(x) - np.array([axis.zero for axis in self.axes])) * self.points_per_unit


def nomogram_of(
    equation: Equation, encoder: Encoder, parts: Callable[[Floats], Floats]
) -> Nomogram | None:
    """Its axes span the encoder's training rows. None if no predictor has an effect."""
    axes = [PointsAxis(j, equation, encoder.known(j)) for j in equation.positions]
    linear = [axis.points(axis.values) for axis in axes]
    widest = max((float(np.ptp(part)) for part in linear), default=0)
    if widest < 1e-9:
        return None
    scale, zeros = _WIDEST / widest, [float(part.min()) for part in linear]
    scaled = (replace(a, zero=zero, _scale=scale) for a, zero in zip(axes, zeros, strict=True))
    return Nomogram(equation, tuple(scaled), scale, equation.intercept + sum(zeros), encoder, parts)
