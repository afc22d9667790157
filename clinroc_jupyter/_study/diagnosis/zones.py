"""What a result in each zone of a score says about the disease."""

import math
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._stats.roc.zones import ZoneEvidence, interval_likelihood_ratios, zone_of
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.zone_edges import Division, points_scale


@dataclass(frozen=True)
class Zone:
    """``low`` and ``high`` are its edges as the score holds them, and infinite at the two ends.

    ``rank`` counts from the zone in which disease is least expected.
    """

    low: float
    high: float
    rank: int
    evidence: ZoneEvidence


def edges_of(study: Study, name: str, horizon: float | None = None) -> tuple[float, ...]:
    """Those of quantiles or points are another risk at each horizon."""
    sample = study.sample
    if (zones := sample.zones) is None:
        return ()
    asked = ("zone edges", name, horizon)
    return sample.remembered(asked, lambda: zones.edges(sample.scores[name], horizon))


def division_of(study: Study, name: str) -> Division:
    return Division() if study.sample.zones is None else study.sample.zones.division(name)


def edge_in_points(study: Study, key: Key, edge: float) -> str | None:
    """The nomogram's total at an edge, if it was given so, or serves for several horizons.

    A quantile is rounded down, so that the patients who are on it still reach it.
    """
    score, division = study.sample.scores[key.name], division_of(study, key.name)
    wanted = division.points or (division.quantiles and key.horizon is not None)
    if not wanted or not 0 < edge < 1 or not (drawn := points_scale(score, key.horizon)):
        return None
    if division.points:
        return f"{division.points[edges_of(study, key.name, key.horizon).index(edge)]:.12g}"
    nomogram, scale = drawn
    total = float(nomogram.total(scale.linear(np.array([edge])))[0])
    return f"{math.floor(10 * total + 1e-6) / 10:.1f}"


def zoned_keys(study: Study) -> list[Key]:
    if study.sample.zones is None:
        return []
    return [key for key in study.curve_keys() if edges_of(study, key.name)]


def zones_of(study: Study, key: Key) -> list[Zone]:
    """From the lowest values up."""
    score, curve = study.sample.scores[key.name], study.sample.curve(key)
    edges = edges_of(study, key.name, key.horizon)
    per_zone = interval_likelihood_ratios(
        zone_of(score.turned(curve.score), edges, lower=score.lower),
        len(edges) + 1,
        curve.case,
        curve.weighted,
        level=study.sample.settings.level,
        prevalence=study.choice.prevalence,
        auto=study.sample.settings.ci == "auto",
    )
    bounds = (-math.inf, *edges, math.inf)
    return [
        Zone(bounds[k], bounds[k + 1], len(edges) - k if score.lower else k, evidence)
        for k, evidence in enumerate(per_zone)
    ]
