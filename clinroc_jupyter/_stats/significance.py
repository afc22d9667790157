"""The result of a test that has no single difference to estimate."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc

from clinroc_jupyter._stats.results import Floats

SMALLEST_P = 1e-300


@dataclass(frozen=True)
class Significance:
    """A test's statistic and P value, both NaN where the data allow no test.

    ``denominator_df`` belongs to an F statistic.
    """

    method: str
    statistic: float = math.nan
    p_value: float = math.nan
    df: float = math.nan
    denominator_df: float = math.nan

    def __post_init__(self) -> None:
        for field in ("statistic", "df", "denominator_df"):
            object.__setattr__(self, field, float(getattr(self, field)))
        object.__setattr__(self, "p_value", float(np.clip(self.p_value, SMALLEST_P, 1)))


def chi_square(method: str, statistic: float, df: int) -> Significance:
    """The upper tail of chi-square. Without a degree of freedom there is no test."""
    if df < 1:
        return Significance(method)
    return Significance(method, statistic, chdtrc(df, statistic), df)


def wald_tail(statistic: float, df: int, freedom: float) -> float:
    """The P value of a Wald statistic whose covariance has ``freedom`` degrees of freedom.

    That is Hotelling's (1931) T², and in the limit χ². With too few for ``df`` there is none.
    """
    if math.isinf(freedom):
        return max(float(chdtrc(df, statistic)), SMALLEST_P)
    if (left := freedom - df + 1) <= 0:
        return math.nan
    return max(float(fdtrc(df, left, statistic * left / (freedom * df))), SMALLEST_P)


def score_test(method: str, score: Floats, covariance: Floats) -> Significance:
    """U' V⁻ U, with as many degrees of freedom as there are directions in which U varies."""
    spreads, axes = np.linalg.eigh(covariance)
    varying = spreads > 1e-10 * spreads.max(initial=1)
    statistic = np.sum((score @ axes)[varying] ** 2 / spreads[varying])
    return chi_square(method, float(statistic), int(varying.sum()))
