"""A patient's risk where another event can come first, from a Cox model of each cause."""

from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._stats.survival.cox import Hazard

_BATCH = 49_152  # array elements


def cumulative_incidence(
    event: Hazard, competing: Hazard, x: Floats, horizons: Sequence[float] | Floats
) -> Floats:
    """Rows by horizons, from two fits of the same columns (Benichou and Gail, 1990).

    At each event time, those still free of both events leave with probability 1 - exp(-hazard),
    shared between the causes as their hazards are. So the causes' risks never sum to more than 1,
    and without competing events this is ``event.risk``.
    """
    times = event.times[event.times <= max(horizons)]
    upto = np.array([event.baseline(times), competing.baseline(times)])
    before = np.array([fit.baseline(np.nextafter(times, -np.inf)) for fit in (event, competing)])
    rise, counted = upto - before, np.less_equal.outer(times, horizons).astype(float)
    relative = np.column_stack([event.relative_hazard(x), competing.relative_hazard(x)])
    risks, batch = np.empty((len(x), len(horizons))), _BATCH // (len(times) + 1) + 1
    for start in range(0, len(x), batch):
        hazards = relative[start : start + batch]
        with np.errstate(over="ignore"):
            either = np.clip(hazards @ rise, 1e-300, 1e300)
            share = np.minimum(hazards[:, :1] * rise[0] / either, 1)
            leaving = np.exp(-hazards @ before) * -np.expm1(-either)
        risks[start : start + batch] = (leaving * share) @ counted
    return np.minimum(risks, 1)
