"""Whether a rate, such as a sensitivity, is the same in several groups."""

import numpy as np
from scipy.special import fdtrc

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.groups.baseline import describe_levels
from clinroc_jupyter._stats.linearised import row_weights
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.significance import Significance, score_test

ADJUSTED = "adjusted-pearson"
_LEAST_EXPECTED = 1  # independent patients, in the average cell of the rarer result


def compare_rates(right: Bools, group: Ints, design: Design, seed: int = 0) -> Significance:
    """Table 1's test of counts; with weights or repeated rows, Pearson's adjusted for them."""
    present, group = np.unique(group, return_inverse=True)
    if len(present) < 2:
        return Significance("none")
    if right.all() or not right.any():
        return Significance("fisher", p_value=1)
    if not design.simple:
        return _adjusted(right, np.eye(len(present))[group], design)
    described = describe_levels(right.astype(np.int64), 2, group, len(present), design, seed=seed)
    assert described.test is not None
    return described.test


def _adjusted(right: Bools, member: Floats, design: Design) -> Significance:
    """The score test, with one variance for all rows and one covariance for a patient's rows.

    That is the model of Donner's (1989) adjusted chi-square, and a patient may be in several
    groups. A sandwich would give a small group without an error no variance. For independent rows
    of equal weight the statistic is Pearson's. It is referred to F, as by Rao and Scott (1984).
    """
    weight = row_weights(design.weight, len(right))
    squared = weight if design.frequency else weight**2
    rate = np.average(right, weights=weight)
    residual, contrast = right - rate, member - np.average(member, axis=0, weights=weight)
    patients = design.effective_patients(np.ones(len(right), bool))
    if patients * min(rate, 1 - rate) < _LEAST_EXPECTED * member.shape[1]:
        return Significance("none")
    variance = squared @ residual**2 / squared.sum()
    spread = variance * (contrast.T * squared) @ contrast
    if (patient := design.patient) is not None:

        def totals(values: Floats) -> Floats:
            return np.bincount(patient, weight * values).astype(float)

        pairs = np.sum(totals(np.ones(len(right))) ** 2) - squared.sum()
        products = np.sum(totals(residual) ** 2) - squared @ residual**2
        correlation = np.clip(products / pairs / variance, 0, 1) if pairs > 0 else 0
        summed = np.column_stack([totals(column) for column in contrast.T])
        spread = (1 - correlation) * spread + correlation * variance * summed.T @ summed
    scale = np.sqrt(variance * squared.sum())  # the unit of the weights has no say
    test = score_test(ADJUSTED, (weight * residual) @ contrast / scale, spread / scale**2)
    if np.isnan(test.statistic):
        return Significance("none")
    p_value = fdtrc(test.df, test.df * (patients - 1), test.statistic / test.df)
    return Significance(ADJUSTED, test.statistic, p_value, test.df)
