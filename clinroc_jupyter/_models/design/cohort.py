"""All that a model is told of the analysed rows, apart from their predictors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.survival.followup import Followup


@dataclass(frozen=True, eq=False)
class Cohort:
    """``y`` holds codes, and ``classes[k]`` the user's labels for code k.

    A model is fitted to the ``training`` rows and applied to the rest. A Cox model needs the
    ``followup``, and gives risks by the ``horizons``.
    """

    y: Ints
    classes: Sequence[tuple[Any, ...]]
    training: Bools
    design: Design
    followup: Followup | None = None
    horizons: tuple[float, ...] = ()

    @property
    def weight(self) -> Floats | None:
        """Frequencies that are all 1 are no weights."""
        weight = self.design.weight
        return None if weight is None or (self.design.frequency and (weight == 1).all()) else weight

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple("/".join(map(str, merged)) for merged in self.classes)
