"""Zones of a score, and what a result in each says about the disease."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.fourfold import measures
from clinroc_jupyter._stats.linearised import cross
from clinroc_jupyter._stats.results import Bools, Estimate, Floats, Ints


@dataclass(frozen=True)
class ZoneEvidence:
    """``cases`` and ``controls`` count observations; ``share`` is of everyone's weight."""

    cases: int
    controls: int
    share: float
    likelihood_ratio: Estimate
    probability: Estimate


def zone_of(score: Floats, edges: Sequence[float], *, lower: bool = False) -> Ints:
    """Each row's zone, from the lowest values up. A value on an edge is on the diseased side.

    The scores are as measured, and ``lower`` says that their low values mean disease.
    """
    return np.digitize(score, edges, right=lower)


def interval_likelihood_ratios(
    zone: Ints,
    zones: int,
    case: Bools,
    design: Design,
    *,
    level: float = 0.95,
    prevalence: float | None = None,
    auto: bool = False,
) -> tuple[ZoneEvidence, ...]:
    """The share of the cases in each zone over that of the controls (Simel et al., 1993).

    The post-test probability is at ``prevalence``, or else the share of cases in the zone.
    With ``auto``, a zone without cases or without controls has an interval too.
    """

    def evidence(inside: Bools) -> ZoneEvidence:
        table = cross(inside, case, design)
        accuracy = measures(table, level, "wilson", prevalence, auto=auto)
        cases, controls = table.observations[:2]
        share = float(table.cells[:2].sum() / table.cells.sum())
        return ZoneEvidence(
            int(cases), int(controls), share, accuracy["lr_positive"], accuracy["ppv"]
        )

    return tuple(evidence(zone == k) for k in range(zones))
