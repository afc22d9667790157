"""Scores that are made of several columns: a combination of tests, and readers' ratings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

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


@dataclass(frozen=True, eq=False)
class Readers:
    """Several readers' ratings of the same patients in one modality. Give it to ``roc()``.

    Its AUC is the readers' mean, with an interval that holds for other readers and other patients
    (Obuchowski and Rockette, 1995). Between modalities, readers pair up by position.

    >>> Readers(["A_alone", "B_alone", "C_alone"]).label
    'readers(A_alone + B_alone + C_alone)'

    Parameters
    ----------
    columns
        The names of two or more columns, one a reader; or a DataFrame or matrix of the ratings.
    """

    columns: Any

    def __post_init__(self) -> None:
        given = self.columns
        if isinstance(given, pd.DataFrame | np.ndarray) and given.ndim == 2:
            count = given.shape[1]
        else:
            names = list(given) if np.iterable(given) and not isinstance(given, str) else []
            count = len(names) if all(map(np.isscalar, names)) else 0
            object.__setattr__(self, "columns", names)
        if count < 2:
            raise RocError("readers_need_columns")

    @property
    def label(self) -> str:
        """Its name, unless it is given one."""
        if isinstance(self.columns, list):
            return f"readers({' + '.join(map(str, self.columns))})"
        return "Readers"
