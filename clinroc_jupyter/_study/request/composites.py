"""Several tests read as one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._study.request.settings import one_of
from clinroc_jupyter.errors import RocError


@dataclass(frozen=True)
class Combination:
    """A yes/no test made of others. Give it to ``roc()`` as a score.

    >>> Combination(["CA19-9", "ultrasound"], "parallel").label
    'parallel(CA19-9 + ultrasound)'

    Parameters
    ----------
    scores
        Two or more names, of columns or of other scores of the analysis. Each part is read at the
        cut-off that ``cutoff`` gives it, or else at the one that the rule chooses.
    rule
        ``"parallel"`` is positive if any part is, and ``"serial"`` only if all are.
    """

    scores: Sequence[str]
    rule: str

    def __post_init__(self) -> None:
        listed = np.iterable(self.scores) and not isinstance(self.scores, str)
        parts = list(self.scores) if listed else []
        if len(parts) < 2 or not all(map(np.isscalar, parts)):
            raise RocError("combination_needs_parts")
        object.__setattr__(self, "scores", parts)
        object.__setattr__(self, "rule", one_of(self.rule, "rule", ("parallel", "serial")))

    @property
    def label(self) -> str:
        """Its name, unless it is given one."""
        return f"{self.rule}({' + '.join(map(str, self.scores))})"
