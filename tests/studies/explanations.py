"""A model without coefficients, beside a regression."""

from clinroc_jupyter import Model, roc
from studies.models import OPTIONS, sheet

PREDICTORS = ["age (years)", "log(CA19-9 (U/mL))", "blood group", "platelets"]


def _explained():
    data = sheet(270)
    data.loc[::9, "platelets"] = None
    models = {"Boosting": Model(PREDICTORS, "boosting"), "Logistic": Model(PREDICTORS[:3])}
    cohorts = {"by": "cohort", "train": "development"}
    return roc("diagnosis", models, data=data, missing="keep", cv=2, **cohorts, **OPTIONS)


KINDS = {"explained": _explained}
