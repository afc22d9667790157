"""Curves and confusion matrices as plain tables."""

import numpy as np
import pandas as pd

from clinroc_jupyter._stats.counts import ratio, totals
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._study.sample import Key, Sample


def coordinates(sample: Sample, key: Key) -> pd.DataFrame:
    """Every distinct score of a curve, from nobody positive to everybody."""
    score, curve = sample.scores[key.name], sample.curve(key)
    counts = curve.counts
    cutoffs = score.turned(curve.thresholds.copy())
    if score.graded:
        cutoffs = np.array([score.cutoff(threshold) for threshold in curve.thresholds])
    kind = np.int64 if curve.weighted.simple else np.float64
    tp, fp = counts.tp.astype(kind), counts.fp.astype(kind)
    tn = fp[-1] - fp
    columns = {
        "cutoff": cutoffs,
        "sensitivity": ratio(counts.tp, float(counts.cases)),
        "specificity": ratio(tn, float(counts.controls)),
        "tp": tp,
        "fp": fp,
        "fn": tp[-1] - tp,
        "tn": tn,
    }
    return pd.DataFrame(columns, copy=False)


def rates(line: tuple[Floats, Floats]) -> pd.DataFrame:
    """The corners of an average, which has no cut-offs."""
    return pd.DataFrame({"sensitivity": line[1], "specificity": 1 - line[0]})


def confusion_matrix(sample: Sample, key: Key) -> Floats:
    """A row for each true class, a column for the class scored highest (the first, in a tie)."""
    score, rows, classes = sample.scores[key.name], sample.rows(key), len(sample.class_codes)
    cell = sample.outcome.codes[rows] * classes + score.turned(score.values[rows]).argmax(axis=1)
    weight = None if sample.design.weight is None else sample.design.weight[rows]
    return totals(cell, weight, classes**2).reshape(classes, classes)
