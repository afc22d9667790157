"""What a model cannot be asked to do, refused before anything is fitted."""

from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._models.design.coding import (
    MOST_CATEGORIES,
    Coding,
    named_units,
    names_patients,
)
from clinroc_jupyter._models.design.cohort import Cohort
from clinroc_jupyter._models.design.encoder import Encoder
from clinroc_jupyter._models.fitting import estimators
from clinroc_jupyter._models.fitting.cox import check_followup
from clinroc_jupyter._models.folds import Scheme
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._text.words import some
from clinroc_jupyter.errors import RocError


def check_terms(name: str, model: Model, codings: Sequence[Coding]) -> None:
    if not codings:
        raise RocError("no_predictors", name=name)
    named_units(model, codings)
    splines = [coding.name for coding in codings if coding.predictor.knots]
    if splines and not model.built_in:
        raise RocError("spline_needs_built_in", name=name, typed=splines[0])


def check_rows(name: str, cohort: Cohort) -> None:
    y, labels, design = cohort.y[cohort.training], cohort.labels, cohort.design
    if (followup := cohort.followup) is not None:
        time, event = followup.time[cohort.training], followup.event[cohort.training]
        check_followup(name, time, event, cohort.horizons)
        return
    if design.frequency and design.patient is None and cohort.weight is not None:
        # Held out together, patients who are alike vanish from training just when they are tested.
        raise RocError("model_of_counts", name=name, option="weight")
    sizes = np.bincount(y, minlength=len(labels))
    if not sizes.all():
        raise RocError("class_not_in_training", name=name, label=labels[int(sizes.argmin())])


def check_method(name: str, model: Model, scheme: Scheme, classes: int) -> None:
    if model.built_in and model.estimator == "firth" and classes > 2:
        raise RocError("firth_needs_two_classes", name=name)
    if scheme.splits or model.regression:
        return
    if not model.built_in:
        memorises = estimators.memorises(model.estimator)
    else:
        memorises = model.estimator != "svm" or scheme.kind == "optimism"
    if memorises:
        raise RocError("cv_needs_regression", name=name, cv=scheme.kind, option="cv")


def check_values(name: str, codings: Sequence[Coding], x: Floats, training: Bools) -> None:
    """Of a built-in model: no infinite value, no crowd of categories, and room for each spline."""
    if len(infinite := np.flatnonzero(np.isinf(x).any(axis=0))):
        predictors = some(codings[position].name for position in infinite.tolist())
        raise RocError("infinite_predictors", name=name, predictors=predictors)
    if not (np.fmax.reduce(x[training]) > np.fmin.reduce(x[training])).any():
        raise RocError("predictors_constant", name=name)
    for position, coding in enumerate(codings):
        count = len(coding.levels) if coding.categorical else 0
        about = {"predictor": coding.name, "name": name}
        if names_patients(count, len(x)):
            raise RocError("predictor_names_patients", **about, count=count, rows=len(x))
        if count > MOST_CATEGORIES:
            raise RocError("too_many_categories", **about, count=count, most=MOST_CATEGORIES)
        if knots := coding.predictor.knots:
            encoder = Encoder([coding], x[training][:, [position]])
            if min(len(encoder.knots.get(0, ())), len(np.unique(encoder.known(0)))) < knots:
                column = str(coding.predictor.column)
                raise RocError("spline_ties", typed=coding.name, column=column, count=knots)
