"""Scores that are made of several columns: a combination of tests, and readers' ratings."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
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
    """Several readers' ratings of the same cases. Give it to ``roc()``.

    Its AUC is the readers' mean, with an interval that holds for other readers and other patients
    (Obuchowski and Rockette, 1995). Between modalities, readers pair up by name.

    >>> Readers(["A_alone", "B_alone", "C_alone"]).label
    'readers(A_alone + B_alone + C_alone)'
    >>> Readers("Rating", reader="Reader", modality="Mode", case="Lesion").label
    'readers(Rating)'

    Parameters
    ----------
    columns
        One modality: the names of two or more columns, one a reader; or a DataFrame or matrix of
        the ratings. In a long sheet, which has one row a rating, the column of the ratings.
    reader, case
        The columns of a long sheet that say who gave a rating, and to which patient or lesion.
    modality
        Its column of the ways of reading, each of which becomes a score named by its label.
    """

    columns: Any
    _: KW_ONLY
    reader: str | None = None
    modality: str | None = None
    case: str | None = None

    def __post_init__(self) -> None:
        given = self.columns
        if isinstance(given, pd.DataFrame | np.ndarray) and given.ndim == 2:
            count = given.shape[1]
        else:
            names = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
            count = len(names) if all(map(np.isscalar, names)) else 0
            object.__setattr__(self, "columns", names)
        if not self.is_long:
            if count < 2:
                raise RocError("readers_need_columns")
            return
        named = [self.reader, self.case, *([] if self.modality is None else [self.modality])]
        if count != 1 or not isinstance(self.columns, list) or not all(map(np.isscalar, named)):
            raise RocError("long_sheet_needs_columns")
        if len({*named, *self.columns}) <= len(named):
            raise RocError("long_sheet_needs_columns")

    @property
    def is_long(self) -> bool:
        """Whether the sheet has one row a rating."""
        return any(name is not None for name in (self.reader, self.modality, self.case))

    @property
    def label(self) -> str:
        """Its name, unless it is given one."""
        if isinstance(self.columns, list):
            return f"readers({' + '.join(map(str, self.columns))})"
        return "Readers"
