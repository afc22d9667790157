"""The patients needed to develop a model of a binary outcome (Riley et al., BMJ 2020)."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import log_expit, logit, ndtri

SHRINKAGE = 0.9
OPTIMISM = 0.05  # of Nagelkerke's R²
MARGIN = 0.05  # of the overall risk, at 95% confidence
LOWEST_AUC = 0.501  # nearer to chance, R² is lost in rounding

_NODES = 120


@dataclass(frozen=True)
class Development:
    """``ratio`` is controls per case, and ``parameters`` counts the candidates' coefficients."""

    auc: float
    parameters: int
    ratio: float

    @property
    def prevalence(self) -> float:
        return 1 / (1 + self.ratio)

    @property
    def _null(self) -> float:
        """The log-likelihood for each patient of a model without predictors."""
        share = self.prevalence
        return share * math.log(share) + (1 - share) * math.log1p(-share)

    @cached_property
    def r2(self) -> float:
        """Cox and Snell's, if the linear predictor is normal and equally spread in both classes.

        Riley, Van Calster and Collins (2021) simulate this; here it is a Gauss-Hermite sum.
        """
        nodes, weights = np.polynomial.hermite_e.hermegauss(_NODES)
        distance, share = math.sqrt(2) * ndtri(min(self.auc, 1 - 1e-12)), self.prevalence
        evidence = distance**2 / 2 + distance * nodes
        cases, controls = log_expit(evidence + logit(share)), log_expit(evidence - logit(share))
        fitted = np.average(share * cases + (1 - share) * controls, weights=weights)
        return -math.expm1(2 * (self._null - fitted))

    def _total_for(self, shrinkage: float) -> float:
        return self.parameters / ((shrinkage - 1) * math.log1p(-self.r2 / shrinkage))

    @property
    def totals(self) -> dict[str, float]:
        """The patients that each criterion needs. A study needs the most of these."""
        highest_r2 = -math.expm1(2 * self._null)
        return {
            "shrinkage": self._total_for(SHRINKAGE),
            "optimism": self._total_for(self.r2 / (self.r2 + OPTIMISM * highest_r2)),
            "risk": (1.96 / MARGIN) ** 2 * self.prevalence * (1 - self.prevalence),
        }

    def cases_for(self, shrinkage: float) -> float:
        return self._total_for(shrinkage) * self.prevalence

    def achieved(self, cases: float) -> float:
        """The expected shrinkage factor."""

        def excess(shrinkage: float) -> float:
            chi_square = -cases / self.prevalence * math.log1p(-self.r2 / shrinkage)
            return (1 - shrinkage) * chi_square - self.parameters

        # The formula's shrinkage never falls below R², which it nears in a tiny study.
        low, high = self.r2 * (1 + 1e-12), 1.0
        # By halving, since importing scipy.optimize would delay every first model by a fifth.
        while low < (middle := (low + high) / 2) < high:
            low, high = (middle, high) if excess(middle) > 0 else (low, middle)
        return low
