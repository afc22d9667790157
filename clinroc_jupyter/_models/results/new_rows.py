"""New patients' cells, read as the sheet was that a model was fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.labels import label_key, labels
from clinroc_jupyter._columns.names import find, fold
from clinroc_jupyter._columns.source import quote
from clinroc_jupyter._columns.values import numbers
from clinroc_jupyter._models.design.coding import Coding, PredictorTable, as_typed, check_positive
from clinroc_jupyter._models.results.final_model import FinalModel
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._text.words import some
from clinroc_jupyter.errors import RocError


@dataclass(frozen=True, eq=False)
class NewRows:
    """``lacking`` is rows by the predictors that the model uses.

    ``strange`` has, for each categorical predictor, its cells and the rows whose category the
    sheet lacked.
    """

    index: pd.Index
    table: PredictorTable
    lacking: Bools
    strange: Sequence[tuple[Coding, pd.Series, Bools]]

    def scorable(self, *, imputing: bool) -> Bools:
        """The rows that can be scored. An unknown category in one of them is refused."""
        rows: Bools = np.logical_or(imputing, ~self.lacking.any(axis=1))
        for coding, cells, strange in self.strange:
            if (strange & rows).any():
                where, known = quote(cells, np.flatnonzero(strange & rows)), some(coding.levels)
                raise RocError("new_category", column=coding.name, where=where, known=known)
        return rows


def read_new_rows(given: Any, final: FinalModel) -> NewRows:
    """A predictor that the model does not use is left missing."""
    codings, keys, used = final.table.codings, list(final.table.features), final.positions
    data = _table(given, codings, used)
    features: dict[Any, Any] = dict.fromkeys(keys, np.full(len(data), np.nan))
    original, lacking, strange = {}, np.zeros((len(data), len(used)), dtype=bool), []
    for place, position in enumerate(used):
        coding, key = codings[position], keys[position]
        column = coding.predictor.column
        cells = data[column if column in data.columns else find(column, data.columns, "new_column")]
        if coding.categorical:
            codes, lacking[:, place] = _codes(coding, cells)
            features[key] = pd.Categorical.from_codes(codes, list(coding.levels))
            strange.append((coding, cells, (codes < 0) & ~lacking[:, place]))
        else:
            features[key] = _values(coding, cells)
            lacking[:, place] = np.isnan(features[key])
        if as_typed(coding, cells, trained=final.model.fitted):
            original[key] = cells.array
    frames = (pd.DataFrame(columns, pd.RangeIndex(len(data))) for columns in (features, original))
    return NewRows(
        data.index, PredictorTable(next(frames), codings, next(frames)), lacking, strange
    )


def _table(given: Any, codings: Sequence[Coding], used: Ints) -> pd.DataFrame:
    """From a table, or a matrix that has every column in the order typed."""
    if isinstance(given, pd.DataFrame):
        return given
    if isinstance(given, list | np.ndarray):
        table = pd.DataFrame(given)
        columns = list(dict.fromkeys(coding.predictor.column for coding in codings))
        if table.shape[1] == len(columns):
            return table.set_axis(columns, axis=1)
    needed = some(dict.fromkeys(str(codings[position].predictor.column) for position in used))
    raise RocError("new_rows_not_a_table", kind=type(given).__name__, predictors=needed)


def _codes(coding: Coding, cells: pd.Series) -> tuple[Ints, Bools]:
    """Each row's level, or -1; and whether it is empty."""
    read = labels(cells, coding.name)
    known = {label_key(level): code for code, level in enumerate(coding.levels)}
    recode = np.array([*(known.get(label_key(label), -1) for label in read.labels), -1])
    return recode[read.codes], read.codes < 0


def _values(coding: Coding, cells: pd.Series) -> Floats:
    name = str(coding.predictor.column)
    if coding.levels:
        values = numbers(cells, name, coding.levels).values + coding.first
    else:
        plain = cells.astype(object) if isinstance(cells.dtype, pd.CategoricalDtype) else cells
        read = numbers(plain, name)
        if read.unit and coding.unit and fold(read.unit) != fold(coding.unit):
            raise RocError("new_unit", column=name, unit=read.unit, known=coding.unit)
        values = read.values
        if read.percent_unit and coding.percent_unit:
            values = values / read.percent_unit * coding.percent_unit
        for text, limit in coding.limits.items():
            # In the sheet, all that is beyond a limit has one value.
            outwards = -1 if text[0] in "<≤" else 1
            for bound, written in read.texts.items():
                alike = (written[0] in "<≤") == (outwards < 0)
                if alike and outwards * bound >= outwards * limit:
                    values = np.where(read.values == bound, limit, values)
    if coding.predictor.function:
        check_positive(coding.predictor, cells, values)
    return values
