"""Whether new probabilities move cases up and controls down: NRI and IDI."""

import math
from dataclasses import dataclass, replace

import numpy as np

from clinroc_jupyter._stats.results import Bools, Estimate, Floats, Ints, wald
from clinroc_jupyter._stats.sandwich import needs_sandwich, sandwich


@dataclass(frozen=True)
class Reclassification:
    """The category-free net reclassification improvement, its two parts, and the IDI."""

    nri: Estimate
    nri_events: Estimate
    nri_nonevents: Estimate
    idi: Estimate

    def __repr__(self) -> str:
        return (
            f"NRI              {self.nri!r}\n"
            f"  in cases       {self.nri_events!r}\n"
            f"  in controls    {self.nri_nonevents!r}\n"
            f"IDI              {self.idi!r}"
        )


def reclassify(
    old: Floats,
    new: Floats,
    case: Bools,
    weight: Floats | None,
    patient: Ints | None,
    level: float,
    *,
    frequency: bool,
) -> Reclassification:
    """The category-free NRI (Pencina, D'Agostino and Steyerberg 2011) and the IDI (Pencina 2008).

    The NRI is the net share of cases moved up plus the net share of controls moved down; the IDI
    takes the mean change in probability instead of its sign. The Wald intervals treat both sets
    of probabilities as fixed, and stop at the values that the statistic can take.
    """
    robust = needs_sandwich(weight, patient, frequency=frequency)
    weights = np.ones(len(case)) if weight is None else weight
    method = "robust-wald" if robust else "wald"
    gain = np.where(case, new - old, old - new)

    def summed_means(values: Floats, classes: list[Bools], ddof: int) -> Estimate:
        value, variance, influence = 0.0, 0.0, np.zeros(len(values))
        for rows in classes:
            total = weights[rows].sum()
            if not total:
                return Estimate(math.nan, level=level)
            mean = weights[rows] @ values[rows] / total
            value += mean
            deviation = values[rows] - mean
            influence[rows] = weights[rows] * deviation / total
            units = rows.sum() if patient is None else len(np.unique(patient[rows]))
            if (units if robust else total) < 2:
                variance = math.nan
            elif not robust:
                variance += influence[rows] @ deviation / (total - ddof)
        if robust:
            variance += sandwich(influence[:, None], patient).item()
        # When everybody moves alike the variance is 0 but for rounding, and says nothing.
        if not variance > 1e-24:
            return Estimate(value, level=level)
        estimate, bound = wald(value, math.sqrt(variance), level, method), len(classes)
        return replace(estimate, low=max(estimate.low, -bound), high=min(estimate.high, bound))

    moves = np.sign(gain)
    return Reclassification(
        nri=summed_means(moves, [case, ~case], ddof=0),
        nri_events=summed_means(moves, [case], ddof=0),
        nri_nonevents=summed_means(moves, [~case], ddof=0),
        idi=summed_means(gain, [case, ~case], ddof=1),
    )
