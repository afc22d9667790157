"""Array types, and the results that most statistics return."""

import math
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, stdtr, stdtrit

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

SMALL_SAMPLE = "-small-sample"  # ends the name of a method that was corrected for few patients


class Method(str):
    """The name of an interval's or a test's method, which says what that method did."""

    __slots__ = ()

    @property
    def source(self) -> str:
        """Of the variance, such as ``delong``, ``influence`` or ``bootstrap``."""
        return self.partition("-")[0]

    @property
    def counts_resamples(self) -> bool:
        """Whether the P value is a share of resamples, and so does not follow from a statistic."""
        return self.source == "bootstrap"

    @property
    def allows_for_refitting(self) -> bool:
        return "cv" in self.split("-")

    @property
    def guarded(self) -> bool:
        """Whether Newcombe's score limit was consulted beside it."""
        return self.endswith("-newcombe")


@dataclass(frozen=True)
class Estimate:
    """A value with its confidence interval. What is undefined is NaN."""

    value: float
    low: float = math.nan
    high: float = math.nan
    se: float = math.nan
    level: float = 0.95
    method: str = "none"

    def __post_init__(self) -> None:
        for name in ("value", "low", "high", "se"):
            object.__setattr__(self, name, float(getattr(self, name)))

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        if math.isnan(self.low):
            return f"{self.value:.3f} (no interval)"
        interval = f"{self.low:.3f} to {self.high:.3f}"
        return f"{self.value:.3f} ({100 * self.level:g}% CI {interval}, {self.method})"


@dataclass(frozen=True)
class Comparison:
    """The difference of two AUCs, first minus second, and its test. A t statistic has ``df``."""

    difference: Estimate
    statistic: float
    p_value: float
    n: int
    method: str
    df: float = field(default=math.inf, kw_only=True)

    def __repr__(self) -> str:
        return f"Difference {self.difference!r}, p = {self.p_value:.3g}, n = {self.n}"


@dataclass(frozen=True, repr=False)
class PairedComparison(Comparison):
    """``aucs`` has the two AUCs on the ``n`` rows that both scores have."""

    aucs: tuple[float, float]


def critical(level: float, df: float = math.inf) -> float:
    """The normal or Student quantile of a two-sided interval: 1.96 for 0.95."""
    return float(ndtri(0.5 + level / 2) if math.isinf(df) else stdtrit(df, 0.5 + level / 2))


def wald(value: float, se: float, level: float, method: str, df: float = math.inf) -> Estimate:
    """The symmetric normal interval, or with ``df`` Student's."""
    margin = critical(level, df) * se
    named = method if math.isinf(df) else method + SMALL_SAMPLE
    return Estimate(value, value - margin, value + margin, se, level, named)


def tail(statistic: float, alternative: str = "two-sided", df: float = math.inf) -> float:
    """The p-value of a normal or Student statistic; it never underflows to 0."""
    lower = {"two-sided": -abs(statistic), "greater": -statistic, "less": statistic}[alternative]
    p = ndtr(lower) if math.isinf(df) else stdtr(df, lower)
    return float(np.clip(2 * p if alternative == "two-sided" else p, 1e-300, 1))
