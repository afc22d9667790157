"""A fitted model applied to patients who were not in the study."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._data.data import Data
from clinroc_jupyter._data.preparing import new_rows, prepare
from clinroc_jupyter._models.results.new_rows import NewRows, read_new_rows
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._stats.results import Bools
from clinroc_jupyter._study import selectors
from clinroc_jupyter._study.sample import Sample
from clinroc_jupyter._study.screening import Screening
from clinroc_jupyter._text.words import quoted, some
from clinroc_jupyter.errors import RocError


def predict(sample: Sample, data: Any, name: Any, horizon: Any) -> "pd.Series | pd.DataFrame":
    model = model_named(sample, name)
    time = selectors.horizon(sample, horizon)
    rows, scorable = read_rows(sample, model, data)
    scores, table = np.full((len(scorable), *model.scores.shape[1:]), np.nan), rows.table
    if scorable.any():
        table = replace(table, features=table.features[scorable], original=table.original[scorable])
        model.final.check_estimable(model.name, table)
        scores[scorable] = model.final.score(table)
    scores = model.at_horizon(scores, time)
    if scores.ndim == 1:
        return pd.Series(scores, rows.index, name=model.name)
    return pd.DataFrame(scores, rows.index, list(model.final.cohort.labels))


def points(sample: Sample, data: Any, name: Any) -> pd.DataFrame:
    model = model_named(sample, name)
    if (nomogram := model.final.nomogram) is None:
        raise RocError("no_nomogram", name=model.name)
    rows, scorable = read_rows(sample, model, data)
    x, positions = rows.table.values, [axis.position for axis in nomogram.axes]
    each = np.where(np.isnan(x[:, positions]) & ~scorable[:, None], np.nan, nomogram.points(x))
    names = [*(axis.coding.name for axis in nomogram.axes), "total"]
    return pd.DataFrame(np.column_stack([each, each.sum(axis=1)]), rows.index, names)


def read_rows(sample: Sample, model: Predictions, data: Any) -> tuple[NewRows, Bools]:
    """The rows, and which can be scored: one with a gap only if the study filled gaps in."""
    rows = read_new_rows(_rows(sample, model, data), model.final)
    return rows, rows.scorable(imputing=sample.settings.missing == "keep")


def model_named(sample: Sample, typed: Any) -> Predictions:
    """The only model needs no name, even beside markers."""
    if typed is None and not isinstance(sample.scores, Screening):
        models = [name for name, score in sample.scores.items() if score.predictions]
        if len(models) > 1:
            raise RocError("which_score", names=some(quoted(models)))
        typed = models[0] if models else next(iter(sample.scores))
    name = selectors.name(sample, typed)
    if (predictions := sample.scores[name].predictions) is None:
        raise RocError("not_a_model", name=name)
    return predictions


def _rows(sample: Sample, model: Predictions, data: Any) -> Any:
    """With the study's ``unknown`` and ``define`` applied. Its ``where`` chose the study alone."""
    if isinstance(data, pd.Series):
        data = pd.DataFrame([data.to_dict()], [data.name or 0])
    elif isinstance(data, Mapping):
        data = pd.DataFrame(data if any(map(np.ndim, data.values())) else [data])
    elif isinstance(data, list) and data and isinstance(data[0], Mapping):
        data = pd.DataFrame(data)
    if not isinstance(data, Data | pd.DataFrame | str | os.PathLike):
        return data
    if sample.prepared is None:
        return prepare(data if isinstance(data, Data) else Data(data)).frame
    used = (coding for coding in model.codings if coding.name in model.final.selected)
    return new_rows(sample.prepared, data, [str(coding.predictor.column) for coding in used])
