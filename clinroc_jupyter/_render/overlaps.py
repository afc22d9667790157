"""Translucent areas as opaque patches that look the same, since PostScript has no transparency."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._report.chart import Area
from clinroc_jupyter._stats.results import Floats


@dataclass(frozen=True, eq=False)
class Overlap:
    """Where the areas at the places ``members`` all lie, and no patch painted earlier may show."""

    members: tuple[int, ...]
    x: Floats
    low: Floats
    high: Floats


def overlaps(areas: Sequence[Area]) -> Iterator[Overlap]:
    """The intersections of two or more areas, to be painted in this order over the areas.

    The plane is cut into upright slabs in which every edge is straight. Only sets of areas that
    really meet in a slab are kept, so the work does not double with each area.
    """
    if len(areas) < 2:
        return
    corners = np.concatenate([area.x for area in areas])
    # Extra cuts keep the slab in which two edges cross too thin to see.
    cuts = np.union1d(corners, np.linspace(corners.min(), corners.max(), 400))
    low, high = np.stack([_edges(area, cuts) for area in areas], axis=1)
    floors, ceilings = low.mean(axis=2), high.mean(axis=2)
    levels = np.sort(np.concatenate([floors, ceilings]), axis=0)
    slabs: dict[tuple[int, ...], set[int]] = {}
    for middle in (levels[:-1] + levels[1:]) / 2:
        inside = (floors < middle) & (middle < ceilings)
        for slab in np.flatnonzero(inside.sum(axis=0) > 1):
            slabs.setdefault(tuple(np.flatnonzero(inside[:, slab]).tolist()), set()).add(int(slab))
    for members in sorted(slabs, key=len):
        occupied = np.array(sorted(slabs[members]))
        for run in np.split(occupied, np.flatnonzero(np.diff(occupied) > 1) + 1):
            cells = np.ix_(np.array(members), run)
            floor = low[cells].max(axis=0).ravel()
            ceiling = high[cells].min(axis=0).ravel()
            x = np.column_stack([cuts[run], cuts[run + 1]]).ravel()
            yield Overlap(members, x, floor, np.maximum(floor, ceiling))


def _edges(area: Area, cuts: Floats) -> Floats:
    """[low or high, slab, left or right end]; NaN in slabs that the area does not reach."""
    ends = np.column_stack([cuts[:-1], cuts[1:]])
    after = np.searchsorted(area.x, cuts[:-1], side="right")
    reached = (after > 0) & (after < len(area.x))
    right = after[reached, None]
    share = (ends[reached] - area.x[right - 1]) / (area.x[right] - area.x[right - 1])
    edges = np.full((2, *ends.shape), np.nan)
    for side, y in enumerate((area.low, area.high)):
        edges[side, reached] = y[right - 1] + share * (y[right] - y[right - 1])
    return np.sort(edges, axis=0)
