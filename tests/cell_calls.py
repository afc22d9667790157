"""The call of roc() that a cell's text stands for, without a shell and without running it."""

import inspect

import numpy as np
import pandas as pd

from clinroc_jupyter import roc
from clinroc_jupyter._analysis.call import DEFAULTS
from clinroc_jupyter._cell import recipe
from clinroc_jupyter._magic.call import bind
from clinroc_jupyter._magic.cell import split
from clinroc_jupyter._models.model import Model


def call(text, **namespace):
    first, _, body = text.partition("\n")
    magic, _, line = first.partition(" ")
    return bind(split(line, body if magic == "%%roc" else None, namespace), namespace)


def describe(given, namespace):
    return recipe.describe(given, namespace, DEFAULTS)


def frame(*columns, y=(0, 1, 0, 1, 0, 1)):
    """Made-up numbers under these names, beside an outcome y."""
    values = {name: np.arange(len(y)) + shift / 10 for shift, name in enumerate(columns)}
    return pd.DataFrame({"y": list(y), **values})


def comparable(scores):
    """Scores with each Model, which has no equality of its own, as a tuple of its fields."""
    if isinstance(scores, dict):
        return {name: comparable(score) for name, score in scores.items()}
    if isinstance(scores, Model):
        fields = ("features", "estimator", "fitted", "balanced", "recalibrate")
        return tuple(getattr(scores, field) for field in fields)
    return scores


class Classifier:
    """Enough of an estimator for a cell to be read."""

    def fit(self, features, outcome):
        raise AssertionError("reading a cell fits nothing")

    def predict_proba(self, features):
        raise AssertionError("reading a cell predicts nothing")


def arguments(*positional, **keywords):
    """Every argument of roc() by name, with the defaults."""
    bound = inspect.signature(roc).bind(*positional, **keywords)
    bound.apply_defaults()
    return bound.arguments
