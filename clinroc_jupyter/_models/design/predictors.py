"""The table of predictors, whose columns are floats or pandas categories."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._stats.results import Floats


@dataclass(frozen=True, eq=False)
class PredictorTable:
    """``features`` has the predictors' values, and ``codings`` how the cells became those.

    ``original`` holds any of them as they were before cleaning, for the user's estimator.
    """

    features: pd.DataFrame
    codings: tuple[Coding, ...]
    original: pd.DataFrame

    @cached_property
    def values(self) -> Floats:
        return as_numbers(self.features)


def is_categorical(features: pd.DataFrame) -> tuple[bool, ...]:
    """For each predictor, whether it holds labels."""
    return tuple(isinstance(dtype, pd.CategoricalDtype) for dtype in features.dtypes)


def as_numbers(features: pd.DataFrame) -> Floats:
    """The predictors as one matrix: a category is its code, and what is missing is NaN."""
    categorical = np.array(is_categorical(features))
    if not categorical.any():
        return np.array(features.to_numpy(dtype=np.float64), order="C")
    matrix = np.empty(features.shape)
    matrix[:, ~categorical] = features.loc[:, ~categorical].to_numpy(dtype=np.float64)
    for position in np.flatnonzero(categorical):
        codes = features.iloc[:, position].cat.codes.to_numpy()
        matrix[:, position] = np.where(codes < 0, np.nan, codes)
    return matrix
