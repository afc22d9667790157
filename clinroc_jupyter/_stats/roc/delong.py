"""The variance of an AUC from placement values (DeLong, DeLong and Clarke-Pearson, 1988)."""

import math

import numpy as np

from clinroc_jupyter._stats.counts import Counts, Tally
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._stats.roc.areas import auc


def _deviations(counts: Counts) -> tuple[Floats, Floats]:
    """At each distinct score, a case's and a control's placement less the AUC.

    Scaled so that the variance is the sum of their squares over patients.
    """
    tp, fp, cases, controls = counts.tp, counts.fp, float(counts.cases), float(counts.controls)
    area = auc(counts)
    # A case outranks the controls below it, and half of those tied with it; likewise a control.
    of_case, of_control = fp[1:] + fp[:-1], tp[1:] + tp[:-1]
    of_case -= 2 * controls * (1 - area)
    of_case /= -2 * controls * math.sqrt(cases * (cases - 1))
    of_control -= 2 * cases * area
    of_control /= 2 * cases * math.sqrt(controls * (controls - 1))
    return of_case, of_control


def variance(counts: Counts) -> float:
    """Needs two cases and two controls."""
    of_case, of_control = _deviations(counts)
    of_case *= of_case
    of_control *= of_control
    return float(np.diff(counts.tp) @ of_case + np.diff(counts.fp) @ of_control)


def influence(counts: Counts, tally: Tally, frequency: Floats | None) -> Floats:
    """A value for each row: its products with another score's sum to the covariance of the AUCs."""
    of_case, of_control = _deviations(counts)
    values = np.empty(len(tally.case_rows) + len(tally.control_rows))
    values[tally.case_rows] = np.repeat(of_case, np.diff(tally.cases))
    values[tally.control_rows] = np.repeat(of_control, np.diff(tally.controls))
    return values if frequency is None else values * np.sqrt(frequency)
