"""How finely a measurement was recorded, and so how many digits its summaries deserve."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._stats.results import Floats

_MOST_RECORDED = 12
_NOISE = 1e-10  # of a value's size: 65.4 - 60.4 was recorded as 5
_PLAIN = 1e-8, 1e9  # spreads that need no exponent


def recorded_places(values: Floats) -> float:
    """The fewest decimals that write every value; infinite for calculated ones."""
    unwritten = values[np.abs(values) < 1 / _NOISE]
    for places in range(_MOST_RECORDED + 1):
        error = np.abs(np.round(unwritten, places) - unwritten)
        unwritten = unwritten[error > _NOISE * np.abs(unwritten)]
        if not len(unwritten):
            return places
    return math.inf


def _places_for(size: float, digits: int) -> int:
    return max(digits - 1 - math.floor(math.log10(abs(size))), 0)


@dataclass(frozen=True)
class Precision:
    """``narrowest`` and ``widest`` are the spreads of the groups that are set side by side."""

    recorded: float
    narrowest: float
    widest: float

    @staticmethod
    def of(values: Floats, spreads: Iterable[float]) -> "Precision":
        largest = float(np.fmax.reduce(np.abs(values), initial=0))
        sizes = [size for size in spreads if size > 1e-12 * largest] or [largest or 1]
        return Precision(recorded_places(values), min(sizes), max(sizes))

    @property
    def _places(self) -> int:
        """Three digits of every spread; but after the first decimal, two of the narrowest."""
        first = min(_places_for(self.narrowest, 3), 1)
        return max(_places_for(self.widest, 3), _places_for(self.narrowest, 2), first)

    def mean(self, value: float) -> str:
        """Or a standard deviation: one decimal more than was recorded, at most."""
        most = max(self.recorded + 1, _places_for(self.narrowest, 1))
        return self._written(value, min(self._places, most))

    def quantile(self, value: float) -> str:
        """No more decimals than were recorded; but only 0 is 0, and a median of 2.5 is not 2."""
        places = min(self._places, self.recorded)
        if abs(value) > _NOISE * self.narrowest:
            places = max(places, min(_places_for(value, 2), self.recorded))
            if value % 1 == 0.5 and self._places:
                places = max(places, 1)
            elif round(value, int(places)) == 0:  # between 0 and the least recorded value
                places = min(recorded_places(np.array([value])), _places_for(value, 2))
        return self._written(value, places)

    def _written(self, value: float, places: float) -> str:
        plain = _PLAIN[0] <= self.narrowest < _PLAIN[1]
        return f"{value:z.{int(places)}f}" if plain else f"{value:.3e}"
