"""How often each 5% test of a regression, or of predicted risks, rejects a true hypothesis."""

import numpy as np
import pandas as pd
from scipy.special import expit

from clinroc_jupyter import Model, roc
from simulations.parts import Part, excludes, level, rejects

# Of Brier's score and the like, which are no tests.
FEWEST_RESAMPLES = {"resamples": 20}


def cohort(random, patients, rows, spread):
    """Four normal columns, an outcome whose log odds are the first less 0.7, and the design.

    All are the patient's own, so repeated rows are as alike as they can be, but for the last two
    columns, half of whose variance lies within patients.
    """
    patient = np.repeat(np.arange(patients), rows)
    columns = random.normal(size=(4, patients))[:, patient]
    columns[2:] = (columns[2:] + random.normal(size=(2, len(patient)))) / np.sqrt(2)
    y = random.random(patients)[patient] < expit(columns[0] - 0.7)
    design = {"id": patient} if rows > 1 else {}
    if spread:
        design["weight"] = random.lognormal(0, spread, len(y))
    return y, pd.DataFrame(columns.T, columns=["signal", "noise", "a", "b"]), design


def regression_study(random, patients, rows, spread):
    y, frame, design = cohort(random, patients, rows, spread)
    model = {"model": Model(["signal", "noise"])}
    analysis = roc(y, model, data=frame, cv="none", **design, **FEWEST_RESAMPLES)
    regression = analysis._study.sample.scores["model"].predictions.final.regression
    term = regression.multivariable().iloc[-1]
    p_values = {
        "Wald": term.p_value,
        "likelihood ratio": term.lr_p,
        "Hosmer-Lemeshow": regression.goodness.hosmer_lemeshow.p_value,
    }
    return {name: rejects(p) for name, p in p_values.items()}


def risk_study(random, patients, rows, spread):
    """The true risks, and two that add as much noise to them."""
    y, frame, design = cohort(random, patients, rows, spread)
    odds = frame["signal"].to_numpy() - 0.7
    risks = {name: expit(odds + 0.5 * frame[name].to_numpy()) for name in "ab"}
    true = roc(y, {"risk": expit(odds)}, probability=["risk"], **design, **FEWEST_RESAMPLES)
    noisy = roc(y, risks, probability=["a", "b"], **design, **FEWEST_RESAMPLES)
    fit, moved = true.calibration(), noisy.reclassification("a", "b")
    return {
        "Spiegelhalter": rejects(fit.spiegelhalter_p),
        "slope": excludes(fit.slope, 1),
        "intercept": excludes(fit.intercept, 0),
        "NRI": excludes(moved.nri, 0),
        "IDI": excludes(moved.idi, 0),
    }


HEADING = "patients, rows each, SD of log weight"
DESIGNS = [(40, 1, 0), (150, 1, 0), (30, 4, 0), (120, 3, 0), (60, 1, 0.7), (250, 1, 0.7)]
PARTS = {
    "regression": Part(regression_study, level, HEADING, DESIGNS, share=0.5),
    "risk-tests": Part(risk_study, level, HEADING, DESIGNS),
}
