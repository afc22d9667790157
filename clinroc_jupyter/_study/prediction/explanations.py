"""The SHAP values of a study's models, for its own patients or for new ones."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._models.extras import imported, installed
from clinroc_jupyter._models.results.explainer import MOST_PERMUTED, Explainer
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._models.results.shapley import taken
from clinroc_jupyter._study import selectors
from clinroc_jupyter._study.prediction.new_patients import model_named, read_rows
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Finding, some
from clinroc_jupyter.errors import RocError

BASE = "base"


def explainer(sample: Sample, model: Predictions) -> Explainer:
    return sample.remembered(
        ("explainer", Key(model.name)), lambda: Explainer(model, sample.settings.seed)
    )


def explain(sample: Sample, data: Any, name: Any, positive: Any = None) -> pd.DataFrame:
    model, code = model_named(sample, name), selectors.class_code(sample, positive)
    if sample.class_codes and code is None:
        labels = some(sample.outcome.labels.labels)
        raise RocError("explain_which_class", labels=labels, first=repr(labels[0]))
    shap, output = explainer(sample, model), code or 0
    if data is None:
        order = np.argsort(shap.rows)
        index = model.final.table.features.index[shap.rows[order]]
        values = np.column_stack([shap.explained[order, :, output], np.zeros(len(order))])
    else:
        rows, scorable = read_rows(sample, model, data)
        table, index = taken(rows.table, np.flatnonzero(scorable)), rows.index
        values = np.full((len(index), len(model.codings) + 1), np.nan)
        if scorable.any():
            model.final.check_estimable(model.name, table)
            values[scorable, :-1], values[scorable, -1] = shap.values(table)[:, :, output], 0
    values[:, -1] += shap.base[output]
    names = [f"`{BASE}`" if typed == BASE else typed for typed in model.predictors]
    frame = pd.DataFrame(values, index, [*names, BASE])
    frame.attrs["scale"] = shap.scale
    return frame


def opaque(study: Study) -> list[Predictions]:
    """The models that no coefficients describe, and whose SHAP values can be had."""
    models = (study.sample.scores[name].predictions for name in study.names)
    return [
        model
        for model in models
        if model and not model.model.regression and _feasible(study.sample, model)
    ]


def _feasible(sample: Sample, model: Predictions) -> bool:
    """With few predictors it is known without the final fit."""
    return len(model.codings) <= MOST_PERMUTED or explainer(sample, model).feasible


def offered(study: Study) -> bool:
    return bool(opaque(study)) and installed("shap")


def try_library(study: Study) -> None:
    """Before an export, which must leave out what an installed but broken library would give."""
    if offered(study):
        with suppress(RocError):
            imported("shap")


def findings(study: Study) -> Iterator[Finding]:
    if opaque(study) and not installed("shap"):
        yield Finding("explanations_left_out")
