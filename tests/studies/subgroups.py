"""Subgroups of several factors, and tests with indeterminate results."""

import numpy as np

from clinroc_jupyter import Combination, Model, datasets, roc
from studies.diagnosis import analyse, patients

UNCLEAR = {"ultrasound": ["equivocal"]}


def with_third_results(n=200):
    frame, row = patients(n), np.arange(n)
    frame["ultrasound"] = frame["ultrasound"].mask(row % 7 == 0, "equivocal")
    frame["assay"] = frame["CA19-9"].astype(object).mask(row % 11 == 0, "failed")
    return frame


KINDS = {
    "tests in subgroups": lambda: analyse(
        ["ultrasound", "cytology", Combination(["ultrasound", "cytology"], "parallel")],
        with_third_results(),
        indeterminate=UNCLEAR,
        subgroups=["sex", "CEA >= 3"],
    ),
    "model in subgroups": lambda: analyse(
        [Model(["age", "ultrasound"]), "assay"],
        with_third_results(),
        indeterminate={"assay": "failed"},
        subgroups=["sex", "age >= 60"],
        split=0.4,
    ),
    "prognosis in subgroups": lambda: roc(
        "status",
        "risk score",
        data=datasets.simulated("survival", n=200).assign(arm=np.resize(["a", "b"], 200)),
        time="follow-up (days)",
        horizons=["1 year", "3 years"],
        positive="died",
        competing="transplant",
        subgroups="arm",
        resamples=40,
    ),
}
