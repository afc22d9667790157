"""Machine learning beside a regression, in training, test and external cohorts."""

from clinroc_jupyter import Model, roc
from studies.models import sheet

PREDICTORS = ["log(CA19-9 (U/mL))", "blood group", "NYHA", "sodium"]


def _compared():
    models = [
        Model(PREDICTORS, select="univariable"),
        Model(PREDICTORS, "svm", select="univariable", tune=True),
    ]
    cohorts = {"by": "cohort", "train": "development", "split": 0.3}
    options = {"positive": "cancer", "cv": 2, "resamples": 100, "primary": "best"}
    return roc("diagnosis", models, data=sheet(360), **cohorts, **options)


KINDS = {"learners compared": _compared}
