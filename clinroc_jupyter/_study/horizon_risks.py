"""Risks by a horizon: a column of them for each, and how well they match what happened."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from clinroc_jupyter._stats.regression.calibration import Calibration
from clinroc_jupyter._stats.results import Estimate
from clinroc_jupyter._stats.survival.followup import OVERALL_MEASURES, overall_accuracy
from clinroc_jupyter._study.curves.curve import HorizonCurve
from clinroc_jupyter._study.score import Score
from clinroc_jupyter.errors import RocError


@dataclass(frozen=True, repr=False)
class HorizonCalibration(Calibration):
    """``observed`` is 1 - Kaplan-Meier, or the cumulative incidence; ``expected`` the mean risk.

    ``brier_null`` is the Brier score of giving everyone the observed risk, and ``ipa`` the share of
    it that the predictions remove.
    """

    brier_null: Estimate
    ipa: Estimate
    observed: Estimate
    expected: Estimate


def overall(curve: HorizonCurve) -> dict[str, Estimate]:
    """The ``OVERALL_MEASURES``, with the censoring weights estimated afresh in each resample."""
    statistic = overall_accuracy(curve.score, curve.followup, curve.horizon)
    level = curve.settings.level
    if curve.enough:
        estimates = curve.resample_weights(statistic).estimates(level)
    else:
        estimates = [Estimate(value, level=level) for value in statistic(np.ones((1, curve.n)))[0]]
    return dict(zip(OVERALL_MEASURES, estimates, strict=True))


def joined(name: str, columns: Sequence[Score], horizons: Sequence[float]) -> Score:
    """One score from a column of risks for each of the rising horizons."""
    if len(columns) != len(horizons):
        counts = {"columns": len(columns), "horizons": len(horizons)}
        raise RocError("column_for_each_horizon", name=name, **counts)
    for column in columns:
        if not column.probabilities:
            raise RocError("horizon_column_not_a_risk", name=name, column=column.name)
    present = np.logical_and.reduce([column.present for column in columns])
    for earlier, later in pairwise(columns):
        # Single patients may cross, where each horizon had a model of its own.
        if later.values[present].sum() < earlier.values[present].sum():
            raise RocError(
                "risks_fall_with_time", name=name, earlier=earlier.name, later=later.name
            )
    risks = [np.where(present, column.values, np.nan) for column in columns]
    by_horizon = dict(zip(horizons, risks, strict=True))
    return replace(columns[-1], name=name, values=risks[-1], by_horizon=by_horizon, listed=True)
