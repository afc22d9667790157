"""What ``ci: auto`` adds to a textbook interval or test, so that it holds its level.

benchmarks/simulations measures both allowances, and its README has the figures.
"""

import math
from dataclasses import dataclass

from clinroc_jupyter._stats.results import critical

# A held-out patient also trains the other folds' models, so each pair of patients counts twice.
# Where a model, or the difference between two, is all noise, that doubles the variance.
REFITTING = math.sqrt(2)

_NEGLIGIBLE = 1.03  # a 5% test that lacks this much widening rejects in 5.7%
_LEAST_FREEDOM = 4  # below this, t's tails are far wider than anything between 0 and 1 can be


@dataclass(frozen=True)
class Allowance:
    """Factors on a standard error, each 1 where it does not apply."""

    refitting: float = 1.0
    few_patients: float = 1.0

    @property
    def factor(self) -> float:
        return self.refitting * self.few_patients

    def named(self, source: str) -> str:
        """The name of a method, as a result gives it."""
        return f"{source}-cv" if self.refitting > 1 else source


def for_few_patients(freedom: float) -> float:
    """A bootstrap divides by n for n - 1 and stands on z for t (Hesterberg, 2015)."""
    freedom = max(freedom, _LEAST_FREEDOM)
    factor = math.sqrt(1 + 1 / freedom) * critical(0.95, freedom) / critical(0.95)
    return factor if factor > _NEGLIGIBLE else 1.0
