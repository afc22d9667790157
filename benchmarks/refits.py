"""The optimism bootstrap of regressions, with and without selection, beside rms and glmnet.

CPU time through ``roc()`` on simulated patients, up to the corrected AUC or C-index. R's leaves out
starting, reading and a first call to warm up. It needs the Debian packages r-cran-rms and
r-cran-glmnet, without which only the growth with the number of rows is measured.
"""

import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import has_r_package, peak_megabytes, seconds

from clinroc_jupyter import Model, roc

FRAME = """
suppressMessages({{library({package}); library(survival)}})
rows <- read.csv("{path}")
x <- as.matrix(rows[startsWith(names(rows), "x")])
{refit}
invisible(capture.output(refit(3)))
cat(sum(system.time(capture.output(refit({refits})))[1:2]))
"""
RMS = """
fit <- {fit}(reformulate(colnames(x), quote({outcome})), rows, x = TRUE, y = TRUE)
refit <- function(B) invisible(validate(fit, B = B, bw = {backward}))
"""
# R only tunes the penalty. We also refit the selected predictors, and score every patient.
GLMNET = """
y <- with(rows, {outcome})
refit <- function(B) for (b in seq_len(B)) {{
  drawn <- sample(nrow(x), replace = TRUE)
  cv.glmnet(x[drawn, ], y[drawn], family = "{family}", nfolds = 5, nlambda = 20)
}}
"""
IN_R = {
    "logistic": {"fit": "lrm", "outcome": "event", "family": "binomial"},
    "cox": {"fit": "cph", "outcome": "Surv(days, event)", "family": "cox"},
}
# The model, its selection, the refits, and how many times as fast as R they should be.
WORK = (
    ("logistic", "backward", 200, 4),
    ("logistic", "lasso", 200, 4),
    ("cox", None, 200, 3),
    ("cox", "backward", 200, 2),
    ("cox", "lasso", 100, 1.5),
)


def cohort(estimator, patients=500, predictors=15):
    """A third of the predictors are noise, and the effects of the others rise evenly."""
    random = np.random.default_rng(0)
    x = random.normal(size=(patients, predictors))
    linear = x @ np.linspace(-0.3, 0.6, predictors).clip(0) * np.sqrt(15 / predictors)
    frame = pd.DataFrame(x).add_prefix("x")
    if estimator == "logistic":
        return frame.assign(event=1 * (linear + random.logistic(size=patients) > 0.5))
    death, lost = random.exponential(1500 * np.exp(-linear)), random.uniform(0, 3650, patients)
    return frame.assign(days=np.ceil(np.minimum(death, lost)), event=1 * (death < lost))


def validate(frame, estimator, select, refits):
    """For Cox, the corrected C-index and slope, as ``rms::validate`` gives them."""
    model = Model(list(frame.filter(like="x")), estimator, select=select)
    options = {"data": frame, "cv": "optimism", "resamples": refits}
    if estimator == "logistic":
        return roc("event", model, **options).auc(average="corrected")
    result = roc("event", model, time="days", horizons=1000, **options)
    (score,) = result._study.sample.scores.values()
    return score.predictions.validated, score.predictions.validation.resamples.linear_slope


def seconds_in_r(frame, estimator, select, refits):
    package, refit = ("glmnet", GLMNET) if select == "lasso" else ("rms", RMS)
    refit = refit.format(**IN_R[estimator], backward=str(select == "backward").upper())
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder) / "simulated.csv", index=False)
        script = FRAME.format(package=package, path=path.as_posix(), refit=refit, refits=refits)
        return float(subprocess.check_output(["Rscript", "-"], input=script, text=True))


def measure():
    """Rows of (work, peer, figure, target)."""
    has_r = has_r_package("rms") and has_r_package("glmnet")
    for estimator, select, refits, target in WORK:
        frame = cohort(estimator)
        small = partial(validate, frame, estimator, select, refits)
        large = partial(validate, cohort(estimator, 5000), estimator, select, refits)
        small()
        ours = statistics.median(seconds(small) for _ in range(3))
        selection = f"{select} selection" if select else "no selection"
        work = f"{estimator.capitalize()}, {selection}, 15 predictors, {refits} refits"
        if has_r:
            peer = "cv.glmnet in each resample" if select == "lasso" else "rms::validate"
            faster = seconds_in_r(frame, estimator, select, refits) / ours
            yield f"{work}, n = 500: times as fast", peer, faster, f">= {target}"
        yield f"{work}, n = 5,000: growth of CPU time", "n = 500", seconds(large) / ours, "<= 15"
        growth = peak_megabytes(large) / peak_megabytes(small)
        yield f"{work}, n = 5,000: growth of memory", "n = 500", growth, "<= 12"
