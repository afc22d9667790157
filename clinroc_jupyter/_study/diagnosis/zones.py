"""What a result in each zone of a score says about the disease."""

import math
from dataclasses import dataclass

from clinroc_jupyter._stats.roc.zones import ZoneEvidence, interval_likelihood_ratios, zone_of
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study


@dataclass(frozen=True)
class Zone:
    """``low`` and ``high`` are its edges as the score holds them, and infinite at the two ends.

    ``rank`` counts from the zone in which disease is least expected.
    """

    low: float
    high: float
    rank: int
    evidence: ZoneEvidence


def edges_of(study: Study, name: str) -> tuple[float, ...]:
    zones = study.sample.zones
    return () if zones is None else zones.edges(study.sample.scores[name])


def zoned_keys(study: Study) -> list[Key]:
    if study.sample.zones is None:
        return []
    return [key for key in study.curve_keys() if edges_of(study, key.name)]


def zones_of(study: Study, key: Key) -> list[Zone]:
    """From the lowest values up."""
    score, curve = study.sample.scores[key.name], study.sample.curve(key)
    edges = edges_of(study, key.name)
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
