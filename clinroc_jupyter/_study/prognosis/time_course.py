"""A score's AUC at every stage of follow-up."""

from dataclasses import replace

import numpy as np

from clinroc_jupyter._stats.results import Estimate
from clinroc_jupyter._study.curves.curve import HorizonCurve
from clinroc_jupyter._study.sample import Key, Sample

_TIMES = 40
_FEWEST = 10  # events before a time, and patients followed beyond it


def time_course(sample: Sample, key: Key) -> dict[float, Estimate]:
    """At the horizons, and evenly spaced where events and patients are enough.

    The intervals are pointwise and always come from the influence function.
    """
    key = replace(key, horizon=None)
    return sample.remembered(("time", key), lambda: _course(sample, key))


def _course(sample: Sample, key: Key) -> dict[float, Estimate]:
    rows, score = sample.rows(key), sample.scores[key.name]
    followup, held_out = (
        sample.followup(rows),
        sample.curve(replace(key, horizon=sample.horizons[0])).cross_validated,
    )
    events, times = np.sort(followup.time[followup.event]), np.sort(followup.time)
    if not len(events):
        return {}
    first = min(events[:_FEWEST][-1], sample.horizons[0])
    last = max(min(times[-_FEWEST - 1 :][0], events[-1]), sample.horizons[-1])
    settings = (
        sample.settings if sample.settings.closed_form else replace(sample.settings, ci="auto")
    )
    horizons = np.union1d(np.linspace(first, last, _TIMES), sample.horizons).tolist()
    curves = (
        HorizonCurve(
            rows,
            score.turned(score.at(horizon)[rows]),
            followup,
            horizon,
            settings,
            cross_validated=held_out,
        )
        for horizon in horizons
    )
    return {curve.horizon: curve.auc for curve in curves if curve.enough}
