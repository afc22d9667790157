"""Simulated patients, and the shortest way from them to a model's predictions."""

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from clinroc_jupyter._models.design.coding import Coding, PredictorTable
from clinroc_jupyter._models.design.cohort import Cohort
from clinroc_jupyter._models.design.terms import plain_predictors
from clinroc_jupyter._models.fitting.cox import Cox
from clinroc_jupyter._models.fitting.likelihood import likelihood_of
from clinroc_jupyter._models.folds import scheme
from clinroc_jupyter._models.trained import score_trained
from clinroc_jupyter._models.validate import fit_and_validate, prepared
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.survival.cox import Hazard, fit_cox
from clinroc_jupyter._stats.survival.followup import Followup

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def patients(rows=200, classes=2, seed=0):
    """Two measurements in everyday units and a category, all related to the outcome."""
    random = np.random.default_rng(seed)
    y = random.choice(classes, rows, p=[0.65, 0.35] if classes == 2 else None)
    ward = np.where(
        random.random(rows) < 0.3 * (y > 0), "ICU", random.choice(["A", "ICU", "ER"], rows)
    )
    features = {
        "age": 55 + 6 * y + random.normal(0, 10, rows),
        "CRP": np.exp(random.normal(2 + 0.6 * (y == 1), 0.7, rows)),
        "ward": pd.Categorical(ward),
    }
    return pd.DataFrame(features), y


def table_of(features, original=None):
    """Floats and categories, taken as they are."""
    codings = (
        Coding(predictor, "category", tuple(dtype.categories))
        if isinstance(dtype, pd.CategoricalDtype)
        else Coding(predictor)
        for predictor, dtype in zip(
            plain_predictors(features.columns), features.dtypes, strict=True
        )
    )
    original = pd.DataFrame() if original is None else original
    return PredictorTable(features.copy(), tuple(codings), original)


def predicted(
    model,
    features,
    y,
    cv=5,
    *,
    classes=None,
    training=None,
    seed=0,
    n_jobs=None,
    original=None,
    **design,
):
    training = np.ones(len(y), dtype=bool) if training is None else training
    classes = classes or [(code,) for code in range(y.max() + 1)]
    cohort = Cohort(np.array(y, dtype=np.int64), classes, training, Design(**design))
    given = "M", model, table_of(features, original), cohort
    if model.fitted:
        return score_trained(*given, seed=seed)
    patient = design["patient"][training] if "patient" in design else None
    splits = scheme(cv, y[training], patient, seed=seed, resamples=30)
    return fit_and_validate(prepared(*given, splits, seed=seed, n_jobs=n_jobs))


def cox_likelihood(x, time, event):
    """As a Cox model has it, with a predictor for each column."""
    family = Cox(Followup(time, event, np.zeros_like(event)), ())
    return likelihood_of(family, x * 1.0, np.arange(x.shape[1]), None, None).full_rank()


def hazard(x, time, event):
    return Hazard.of(x, time, event, fit_cox(x, time, event).coefficients)


def codes(predictions):
    return {finding.code: finding.values for finding in predictions.findings}
