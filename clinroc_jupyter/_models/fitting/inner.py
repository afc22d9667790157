"""Folds inside a training fold, for tuning and recalibration. They too keep patients whole."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from sklearn.model_selection import BaseCrossValidator, StratifiedKFold
from sklearn.preprocessing import TargetEncoder

from clinroc_jupyter._models.fitting.estimators import parameters, parts
from clinroc_jupyter._models.folds import INNER_FOLDS, inner_folds
from clinroc_jupyter._stats.results import Ints


class UngroupedFoldsWarning(UserWarning):
    """An estimator split rows whose patients we could not trace."""


@dataclass(frozen=True, eq=False, repr=False)
class _PatientFolds(BaseCrossValidator):
    pairs: list[tuple[Ints, Ints]]
    rows: int

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.pairs)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        if len(y) == self.rows:
            return iter(self.pairs)
        # A search within a search, or a resampling step, hands over other rows than the fit got.
        warnings.warn("inner folds may split a patient", UngroupedFoldsWarning, stacklevel=2)
        return StratifiedKFold(len(self.pairs)).split(X, y)

    def __repr__(self) -> str:
        return f"PatientFolds({len(self.pairs)})"


def keep_patients_whole(estimator: Any, y: Ints, patient: Ints, seed: int) -> None:
    """Give every ``cv`` within an estimator (a search, a stack, RFECV) folds of whole patients."""
    for part in list(parts(estimator)):
        cv = parameters(part).get("cv", "none")
        if isinstance(cv, str) or isinstance(part, TargetEncoder):
            continue
        if "Group" in type(cv).__name__:
            pairs = list(cv.split(y, y, patient))
        else:
            asked = cv if isinstance(cv, Integral) else getattr(cv, "n_splits", INNER_FOLDS)
            pairs = inner_folds(y, patient, seed, max(int(asked), 2))
        part.set_params(cv=_PatientFolds(pairs, len(y)))
