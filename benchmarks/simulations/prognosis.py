"""Censored follow-up: the C-index, risk groups, Cox models and risks at a horizon."""

from functools import cache

import numpy as np
import pandas as pd

from clinroc_jupyter import Model, roc
from simulations.parts import Part, coverage, judged, level, rejects, resampling

HORIZON, RATE, EFFECT = 3, 0.15, 0.7
CANDIDATES = ["a", "b", "noise", "more noise"]


def cohort(random, patients, competing=0.0):
    """``a`` and ``b`` matter alike. About half have the event, and the rest are censored evenly."""
    frame = pd.DataFrame(random.normal(size=(patients, len(CANDIDATES))), columns=CANDIDATES)
    hazard = RATE * np.exp(EFFECT * (frame["a"] + frame["b"]))
    ends = np.array(
        [
            random.uniform(0, 10, patients),
            random.exponential(1 / hazard),
            random.exponential(1 / competing, patients) if competing else np.full(patients, np.inf),
        ]
    )
    share = hazard / (hazard + competing)
    risk = share * -np.expm1(-HORIZON * (hazard + competing))
    return frame.assign(status=ends.argmin(axis=0), time=ends.min(axis=0), risk=risk)


def analysis(frame, scores, **options):
    competing = 2 if frame["status"].max() == 2 else None
    options = {"time": "time", "horizons": HORIZON, "resamples": 20} | options
    return roc("status", scores, data=frame, positive=1, competing=competing, **options)


@cache
def population(competing):
    frame = cohort(np.random.default_rng(0), 200_000, competing)
    return frame, analysis(frame, "risk")


@cache
def truth(competing):
    frame, whole = population(competing)
    return {
        "Harrell's C": whole.concordance().value,
        "Uno's C": whole.concordance(method="uno").value,
        "Brier score": (frame["risk"] * (1 - frame["risk"])).mean(),
        "high-risk group": frame["risk"][frame["risk"] >= 0.4].mean(),
    }


def interval_study(random, patients, competing):
    true, frame = truth(competing), cohort(random, patients, competing)
    result = analysis(frame, "risk", probability=True, cutoff=0.4, **resampling(random, 400))
    calibration, group = result.calibration(), result.table("survival").iloc[-1]
    low, high = group["incidence_low"], group["incidence_high"]
    return {
        "Harrell's C": judged(result.concordance(), true["Harrell's C"]),
        "Uno's C": judged(result.concordance(method="uno"), true["Uno's C"]),
        "Brier score": judged(calibration.brier, true["Brier score"]),
        "O/E": judged(calibration.oe_ratio, 1),
        "slope": judged(calibration.slope, 1),
        "intercept": judged(calibration.intercept, 0),
        "high-risk group": (low <= true["high-risk group"] <= high, high - low),
    }


def null_study(random, patients, competing):
    frame, key = cohort(random, patients, competing), "gray_p" if competing else "logrank_p"
    markers = analysis(frame, CANDIDATES, cutoff={"noise": 0})
    groups = markers.table("survival").groupby("name").first()
    searched = groups.loc["more noise"]
    model = analysis(frame, Model(CANDIDATES, "cox"), cv="none")
    terms = model.table("coefficients").set_index("term")
    equal = markers.compare("a", "b", measure="concordance")
    return {
        "given cut-off": rejects(groups.loc["noise", key]),
        "Youden cut-off": rejects(searched[key]),
        "two C-indices": rejects(equal.p_value),
        "hazard ratio": rejects(terms.loc["noise", "p_value"]),
        "proportional hazards": rejects(model.table("fit")["ph_p"][0]),
    }


def validated_study(random, patients, competing):
    """The truth is the final model's C-index in 20,000 new patients."""
    frame, new = cohort(random, patients, competing), population(competing)[0][:20_000]
    model = Model(CANDIDATES, "cox")
    folds = analysis(frame, model, cv=5, **resampling(random))
    refits = analysis(frame, model, cv="optimism", **resampling(random, 50))
    true = analysis(new, refits.predict(new)).concordance().value
    (row,) = refits.table("concordance").itertuples()
    low, high = row.harrell_corrected_low, row.harrell_corrected_high
    return {
        "cv: 5": judged(folds.concordance(), true),
        "cv: optimism": (low <= true <= high, high - low),
    }


def subdistribution_cohort(random, patients):
    """Fine and Gray's (1999) design: ``a`` has the log ratio ``EFFECT``, and ``b`` none.

    About 40% have the event, 35% a competing one, and the rest are censored.
    """
    frame = pd.DataFrame(random.normal(size=(patients, len(CANDIDATES))), columns=CANDIDATES)
    relative, drawn = np.exp(EFFECT * frame["a"]), random.uniform(size=patients)
    first = drawn < 1 - 0.5**relative
    time = -np.log(2 * (1 - drawn * first) ** (1 / relative) - 1)
    time = np.where(first, time, random.exponential(np.exp(-EFFECT * frame["b"])))
    lost = random.uniform(0, 4, patients)
    return frame.assign(status=(2 - first) * (time < lost), time=np.minimum(time, lost))


def _fine_gray(random, patients):
    frame = subdistribution_cohort(random, patients)
    return analysis(frame, Model(CANDIDATES, "finegray"), cv="none", horizons=1)


def fine_gray_intervals(random, patients):
    terms = _fine_gray(random, patients).table("coefficients").set_index("term")
    low, high = np.log(terms.loc["a", ["hazard_ratio_low", "hazard_ratio_high"]].astype(float))
    return {"subdistribution hazard ratio": (low <= EFFECT <= high, high - low)}


def fine_gray_tests(random, patients):
    model = _fine_gray(random, patients)
    terms = model.table("coefficients").set_index("term")
    return {
        "noise": rejects(terms.loc["noise", "p_value"]),
        "cause of the competing event": rejects(terms.loc["b", "p_value"]),
        "proportional hazards": rejects(model.table("fit")["ph_p"][0]),
    }


HEADING = "patients, competing hazard"
SETTINGS = [(100, 0), (400, 0), (100, 0.08), (400, 0.08)]
PARTS = {
    "prognosis": Part(interval_study, coverage, HEADING, SETTINGS, 0.25),
    "prognosis-tests": Part(null_study, level, HEADING, SETTINGS, 0.5),
    "cox-validated": Part(validated_study, coverage, HEADING, SETTINGS[:2], 0.1),
    "fine-gray": Part(fine_gray_intervals, coverage, "patients", [(100,), (400,)], 0.5),
    "fine-gray-tests": Part(fine_gray_tests, level, "patients", [(100,), (400,)], 0.5),
}
