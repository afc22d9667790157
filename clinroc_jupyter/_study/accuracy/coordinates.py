"""ROC curves, precision-recall curves and confusion matrices as plain numbers."""

import numpy as np
import pandas as pd

from clinroc_jupyter._stats.bootstrap import CurveStatistic
from clinroc_jupyter._stats.counts import ratio, totals
from clinroc_jupyter._stats.regression import risk
from clinroc_jupyter._stats.results import Estimate, Floats
from clinroc_jupyter._stats.roc import areas
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._study.study import Study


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


def prevalence(study: Study, key: Key) -> float:
    """The precision of a score that knows nothing."""
    counts = risk.at_prevalence(study.sample.curve(key).counts, study.choice.prevalence)
    return float(counts.cases / (counts.cases + counts.controls))


def precision(study: Study, key: Key) -> Floats:
    """The PPV at each step of the curve; NaN at the first, where nobody is positive."""
    counts = risk.at_prevalence(study.sample.curve(key).counts, study.choice.prevalence)
    return ratio(counts.tp, counts.tp + counts.fp)


def average_precision(study: Study, key: Key) -> Estimate:
    """The area under that curve. The micro average pools the classes, so it has no prevalence."""
    roc_curve, stated = study.sample.roc_curve(key), study.choice.prevalence
    if stated is None or key.average == "micro":
        return roc_curve.average_precision()
    return roc_curve.estimates(("precision", stated), _area(stated), detail="cases")[0]


def legend_area(study: Study, key: Key) -> Estimate:
    """The same without a new bootstrap: at a stated prevalence it has no interval."""
    roc_curve, stated = study.sample.roc_curve(key), study.choice.prevalence
    if stated is None or key.average == "micro" or not roc_curve.defined:
        return roc_curve.average_precision()
    return Estimate(float(roc_curve.observed(_area(stated))), level=study.sample.settings.level)


def _area(prevalence: float) -> CurveStatistic:
    return lambda counts: areas.average_precision(risk.at_prevalence(counts, prevalence))
