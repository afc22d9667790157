"""Pure noise, through selection and tuning: the reported AUC must stay at 0.5."""

from unittest.mock import patch

import numpy as np
import pandas as pd

from clinroc_jupyter import Model, roc
from clinroc_jupyter._models.fitting.machines import SETTINGS
from clinroc_jupyter._study.subject import subject_of
from simulations.parts import Part, resampling
from simulations.validated import MOST_BIAS, auto_summary


# More trees and repeats would cost ten times as much, and only steady each study's result.
@patch.dict(SETTINGS["forest"], n_estimators=25)
@patch("clinroc_jupyter._models.folds._MOST_REPEATS", 1)
def noise_study(random, n, predictors):
    """Four models, on half of the patients. The winner is then tried in the other half.

    Where it was chosen, its AUC is the highest of four, and the text says that this flatters it.
    """
    y = random.permutation(np.arange(2 * n) % 2)
    frame = pd.DataFrame(random.normal(size=(2 * n, predictors))).add_prefix("x")
    models = {
        name: Model(frame, name, select="univariable", tune=name != "logistic")
        for name in ("logistic", "forest", "svm", "xgboost")
    }
    cohorts = {"by": np.repeat(["old", "new"], n), "train": "old"}
    analysis = roc(y, models, primary="best", **cohorts, **resampling(random, 100))
    best = subject_of(analysis._study).primary
    columns = {name: (name, "old") for name in models}
    columns |= {"best, where chosen": (best, "old"), "best, in new patients": (best, "new")}
    return {
        f"{column}: mean error": (analysis.auc(name, group=group).value - 0.5, MOST_BIAS, np.nan)
        for column, (name, group) in columns.items()
    }


PARTS = {
    "tuned-noise": Part(
        noise_study,
        auto_summary,
        "patients, predictors",
        [(200, 50)],
        share=0.05,
        named=("best, where chosen: mean error",),
    )
}
