"""Curves and intervals through ``roc()``, beside scikit-learn, pauc and pROC.

A slow peer is timed on fewer resamples and scaled to 2,000: its time is proportional to them.
"""

import multiprocessing
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pauc
from scipy.special import softmax
from sklearn.metrics import roc_auc_score, roc_curve
from timing import (
    by_the_clock,
    cores,
    has_r_package,
    on_cores,
    peak_megabytes,
    seconds,
    times_faster,
)

from clinroc_jupyter import roc
from clinroc_jupyter._study.sample import Key

RESAMPLES = 2000
IN_R = """
suppressMessages(library(pROC)); d <- read.csv("{path}"); B <- {resamples}
r <- roc(d$y, d$x, levels = c(0, 1), direction = "<")
cat(sum(system.time({{ {work} }})[1:2]))
"""
AUC_IN_R = 'ci.auc(r, method = "bootstrap", boot.n = B, progress = "none")'
BAND_IN_R = """
ci.se(r, seq(0, 1, 0.01), boot.n = B, progress = "none")
ci.coords(r, "best", ret = c("threshold", "sensitivity", "specificity"), boot.n = B,
          best.policy = "random", progress = "none")
"""


def simulated(n):
    """Four cases in ten, and an AUC of 0.8."""
    random = np.random.default_rng(0)
    y = (np.arange(n) % 5 < 2).astype(int)
    return y, random.normal(1.19 * y)


def _loop(y, score, resamples, statistic=roc_auc_score):
    def work():
        random = np.random.default_rng(0)
        for _ in range(resamples):
            rows = random.integers(len(y), size=len(y))
            statistic(y[rows], score[rows])

    return seconds(work) * RESAMPLES / resamples


def _pauc(y, x, resamples):
    curve = pauc.ROC(y, x, direction="<")
    taken = seconds(lambda: pauc.ci_auc(curve, method="bootstrap", n_boot=resamples))
    return taken * RESAMPLES / resamples


def _proc(y, x, work, resamples):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "simulated.csv"
        np.savetxt(path, np.column_stack([y, x]), delimiter=",", header="y,x", comments="")
        script = IN_R.format(path=path.as_posix(), resamples=resamples, work=work)
        done = subprocess.run(
            ["Rscript", "-"], input=script, capture_output=True, text=True, check=True
        )
    return float(done.stdout.split()[-1]) * RESAMPLES / resamples


def _draw_indices(n):
    random, batch = np.random.default_rng(0), max(1, 32_768 // n)
    for _ in range(RESAMPLES // batch):
        random.integers(n, size=(batch, n))


def _auc_interval(n):
    y, x = simulated(n)
    work = f"AUC interval, 2,000 resamples, n = {n:,}"

    def ours():
        return roc(y, x, ci="bootstrap").auc()

    if n < 100_000:
        faster = times_faster(ours, lambda: _loop(y, x, 200))
        yield (
            f"{work}: times faster",
            "roc_auc_score loop",
            faster,
            ">= 200" if n == 1000 else ">= 60",
        )
    faster = times_faster(ours, lambda: _pauc(y, x, max(20, 500_000 // n)))
    yield f"{work}: times faster", "pauc", faster, ">= 10"
    if n > 1000:
        cost = 1 / times_faster(ours, lambda: seconds(lambda: _draw_indices(n)))
        yield f"{work}: times the cost", "drawing the indices", cost, "<= 3"
    elif has_r_package("pROC"):
        faster = times_faster(ours, lambda: _proc(y, x, AUC_IN_R, RESAMPLES))
        yield f"{work}: times faster", "pROC", faster, ">= 60"


def _band_and_cutoff():
    y, x = simulated(1000)

    def ours():
        analysis = roc(y, {"x": x})
        return analysis.table("cutoffs"), analysis._study.sample.roc_curve(Key("x")).band()

    if has_r_package("pROC"):
        faster = times_faster(ours, lambda: _proc(y, x, BAND_IN_R, 500))
        yield "Band and cut-off interval, n = 1,000: times faster", "pROC", faster, ">= 150"


def _million():
    y, x = simulated(1_000_000)
    faster = times_faster(lambda: roc(y, x).curve(), lambda: seconds(lambda: roc_curve(y, x)))
    yield "Curve, n = 1,000,000: times faster", "roc_curve", faster, ">= 1.5"
    faster = times_faster(
        lambda: roc(y, x, ci="delong").auc(),
        lambda: seconds(lambda: pauc.ci_auc(pauc.ROC(y, x, direction="<"))),
    )
    yield "DeLong interval, n = 1,000,000: times faster", "pauc", faster, ">= 5"


def _scaling():
    small, large = simulated(10_000), simulated(100_000)
    for resamples in (200, 10_000):
        peak = peak_megabytes(lambda b=resamples: roc(*large, ci="bootstrap", resamples=b).auc())
        yield f"Bootstrap, n = 100,000, {resamples:,} resamples: peak MB", "", peak, "< 50"
    growth = times_faster(
        lambda: roc(*small, ci="bootstrap").auc(),
        lambda: seconds(lambda: roc(*large, ci="bootstrap").auc()),
    )
    yield "Bootstrap, n = 100,000: times the cost", "n = 10,000", growth, "<= 13"


def _three_classes(n, target):
    random = np.random.default_rng(0)
    y = random.choice(3, n, p=[0.5, 0.3, 0.2])
    scores = softmax(random.normal(1.2 * np.eye(3)[y]), axis=1)

    def ours():
        analysis = roc(y, scores, classes=[0, 1, 2])
        return analysis.auc(average="macro"), analysis.auc(average="micro")

    def both(y, scores):
        return [roc_auc_score(y, scores, multi_class="ovr", average=a) for a in ("macro", "micro")]

    faster = times_faster(ours, lambda: _loop(y, scores, 50, both))
    work = f"Macro and micro intervals, 3 classes, n = {n:,}: times faster"
    yield work, "roc_auc_score loop", faster, f">= {target}"


def _two_cores(n, rounds=5):
    y, x = simulated(n)

    def on(number):
        with on_cores(number):
            return by_the_clock(lambda: roc(y, x, ci="bootstrap").auc())

    pairs = [(on(1), on(2)) for _ in range(rounds)]
    faster = statistics.median(one[0] / two[0] for one, two in pairs)
    differing = sum(one[1] != two[1] for one, two in pairs)
    work = f"AUC interval on two cores, n = {n:,}"
    yield f"{work}: times faster by the clock", "one core", faster, ">= 1.6"
    yield f"{work}: results that differ", "one core", differing, "<= 0"
    yield f"{work}: the most that this machine allows", "one core", _ceiling(y, x, rounds), ""


def _ceiling(y, x, rounds):
    """What two processes gain that share nothing. Two cores may be two threads of one."""

    def work(core):
        os.sched_setaffinity(0, [core])
        roc(y, x, ci="bootstrap").auc()

    def together(number):
        forks = multiprocessing.get_context("fork")
        processes = [forks.Process(target=work, args=[core]) for core in cores()[:number]]
        for process in processes:
            process.start()
        for process in processes:
            process.join()

    return statistics.median(
        2 * by_the_clock(lambda: together(1))[0] / by_the_clock(lambda: together(2))[0]
        for _ in range(rounds)
    )


def measure():
    """Rows of (work, peer, figure, target). The peers use one core, and so do we beside them."""
    with on_cores(1):
        for n in (1000, 10_000, 100_000):
            yield from _auc_interval(n)
        yield from _band_and_cutoff()
        yield from _million()
        yield from _three_classes(1000, 150)
        yield from _three_classes(10_000, 40)
    yield from _scaling()
    if len(cores()) > 1:
        yield from _two_cores(10_000)
        yield from _two_cores(100_000)
