"""Which columns are predicted risks, at which horizons, and whether they were fitted here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from clinroc_jupyter._columns.names import find
from clinroc_jupyter._columns.values import Numbers
from clinroc_jupyter._stats.regression.calibration import Calibration
from clinroc_jupyter._stats.regression.risk import fitted_to
from clinroc_jupyter._stats.results import Bools, Estimate, Floats, Ints
from clinroc_jupyter._stats.survival.followup import OVERALL_MEASURES, overall_accuracy
from clinroc_jupyter._study.curves.curve import HorizonCurve
from clinroc_jupyter._study.request.terms import Term
from clinroc_jupyter._study.sample import Sample
from clinroc_jupyter._study.score import Score
from clinroc_jupyter.errors import RocError


def listed_names(terms: Sequence[Term], *, given: bool | tuple[Any, ...]) -> set[str]:
    """The scores that ``probability`` lists, by their own names or their columns'."""
    if isinstance(given, bool):
        return {term.name for term in terms if given and _is_data(term)}
    meant = {
        str(column): term.name for term in terms if not term.model for column, _ in term.columns
    }
    meant |= {term.name: term.name for term in terms}
    return {meant[find(typed, meant, "score")] for typed in given}


def _is_data(term: Term) -> bool:
    return term.kind in ("marker", "classes") and not term.hidden


def as_risk(score: Score) -> Score:
    """A score that ``probability`` lists."""
    if not score.probabilities:
        error = not_a_risk(score)
        error.values["option"] = "probability"
        raise error
    return replace(score, listed=True)


def not_a_risk(score: Score) -> RocError:
    if score.kind == "readers":
        return RocError("ratings_not_risks", name=score.name)
    low, high = float(np.nanmin(score.values)), float(np.nanmax(score.values))
    about = {"name": score.name, "column": score.column or score.name}
    if score.texts:
        return RocError("risk_is_text", **about)
    if score.lower:
        return RocError("risk_is_lower", **about)
    if score.kind == "model":
        return RocError("model_without_risks", name=score.name, low=low, high=high)
    return RocError("not_a_risk", **about, low=low, high=high)


def in_sample(score: Score, sample: Sample, column: Numbers, codes: Ints) -> bool:
    """Whether a column holds the fitted values of a logistic regression on these rows.

    ``column`` and the outcome's ``codes`` also have the rows that were left out, since the
    regression may have had them.
    """
    if sample.time is not None or not replace(score, lower=False).probabilities:
        return False
    return any(fitted_to(*rows) for rows in _fitting_rows(score, sample, column, codes))


def _fitting_rows(
    score: Score, sample: Sample, column: Numbers, codes: Ints
) -> Iterator[tuple[Floats, Bools, Floats | None]]:
    rows, weight = score.present, sample.design.weight
    if sample.groups is not None and sample.train is not None:
        rows = rows & (sample.groups.codes == sample.train)
    values, case = score.values[rows], sample.outcome.codes[rows] == 1
    yield values, case, None
    if weight is not None:
        yield values, case, weight[rows]
    every = (codes >= 0) & ~np.isnan(column.values)
    if every.sum() > rows.sum():
        yield column.values[every], codes[every] == 1, None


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
        estimates = curve.resample_weights(statistic, design=curve.alone).estimates(level)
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
