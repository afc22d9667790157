"""Cox fits beside R's coxph, and how the cost of concordance grows."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import has_r_package

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.survival.concordance import harrell
from clinroc_jupyter._stats.survival.cox import fit_cox

# Starting R, reading the file and a first call to warm up are not timed.
PEER = """
library(survival)
rows <- read.csv(commandArgs(TRUE)[1], header = FALSE)
fit <- function() coxph(Surv(V1, V2) ~ ., rows)
found <- fit()
calls <- as.integer(commandArgs(TRUE)[2])
used <- system.time(for (call in seq_len(calls)) fit())
cat(sprintf("%.15g", c((used[[1]] + used[[2]]) / calls, coef(found))))
"""


def _cohort(patients, predictors=8):
    """The predictors, days of follow-up, and who had the event."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(patients, predictors))
    death = rng.exponential(1500 * np.exp(-x @ np.linspace(0, 4.8 / predictors, predictors)))
    lost = rng.uniform(0, 3650, patients)
    return x, np.ceil(np.minimum(death, lost)), death < lost


def _seconds(work, calls):
    work()
    start = time.process_time()
    for _ in range(calls):
        work()
    return (time.process_time() - start) / calls


def _beside_r(patients):
    x, days, event = _cohort(patients)
    calls = 60_000 // patients
    with tempfile.TemporaryDirectory() as folder:
        script, table = Path(folder) / "peer.R", Path(folder) / "simulated.csv"
        script.write_text(PEER)
        np.savetxt(table, np.column_stack([days, event, x]), delimiter=",")
        printed = subprocess.check_output(["Rscript", script, table, str(calls)], text=True)
    theirs, *expected = map(float, printed.split())
    np.testing.assert_allclose(fit_cox(x, days, event).coefficients, expected, atol=1e-7)
    return _seconds(lambda: fit_cox(x, days, event), calls) / theirs


def _concordance(patients):
    x, days, event = _cohort(patients)
    return _seconds(lambda: harrell(x[:, 7], days, event, Design()), 3)


def measure(patients=100_000, repeats=3):
    """Rows of (work, peer, figure, target)."""
    growth = (_concordance(patients) / _concordance(patients // 10) for _ in range(repeats))
    # n log n predicts a factor of 12.5; comparing every pair would give 100.
    work = f"Concordance of {patients:,} patients: growth of CPU time"
    rows = [(work, "a tenth of the patients", statistics.median(growth), "< 20")]
    for n in (1000, 20_000) if has_r_package("survival") else ():
        work = f"Cox fit of {n:,} patients and 8 predictors: times the CPU time"
        rows.append((work, "coxph", statistics.median(_beside_r(n) for _ in range(repeats)), "< 2"))
    return rows
