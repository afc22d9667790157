"""Restricted cubic splines (Harrell 2015, section 2.4): cubic between knots, straight outside."""

import numpy as np

from clinroc_jupyter._stats.results import Floats

# The quantile of the first knot, for each number of knots. The others are evenly spread.
FIRST_QUANTILE = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}

_HEAP = 0.05  # the share of the rows from which equal values are a heap
_FEW = 100
_BEYOND = 5  # among few values, an outer knot is the fifth from the end


def place_knots(values: Floats, count: int) -> Floats:
    """At Harrell's quantiles, unless values are heaped. Too few distinct values give fewer knots.

    As in rms, a heap at an end, such as the zeros of a marker, is set aside if there is no other.
    It is also set aside if knots would coincide; and failing that, each value counts once.
    """
    first = FIRST_QUANTILE[count]
    shares = np.linspace(first, 1 - first, count)
    distinct, counts = np.unique(values, return_counts=True)
    heaped, knots = counts >= _HEAP * len(values), _quantiles(values, shares)
    at_ends_alone = heaped.any() and not heaped[1:-1].any()
    if (at_ends_alone or len(knots) < count) and len(distinct) > count + 2:
        knots = _beside_heaps(values, shares, low=bool(heaped[0]), high=bool(heaped[-1]))
    if len(knots) < count <= len(distinct):
        knots = _quantiles(distinct, shares)
    return knots


def _quantiles(values: Floats, shares: Floats) -> Floats:
    return np.unique(np.quantile(values, shares))


def _beside_heaps(values: Floats, shares: Floats, *, low: bool, high: bool) -> Floats:
    """The value next to a heap is the outer knot. The values further in place the others."""
    distinct, rest = np.unique(values), np.sort(values)
    rest = rest[rest > distinct[1]] if low else rest
    rest = rest[rest < distinct[-2]] if high else rest
    knots = np.quantile(rest, shares)
    if _BEYOND <= len(rest) < _FEW:
        lowest, highest = rest[_BEYOND - 1], rest[-_BEYOND]
        knots[0] = lowest if lowest < knots[1] else knots[0]
        knots[-1] = highest if highest > knots[-2] else knots[-1]
    knots[0] = distinct[1] if low else knots[0]
    knots[-1] = distinct[-2] if high else knots[-1]
    return np.unique(knots)


def cubes(values: Floats, knots: Floats) -> Floats:
    """max(value - knot, 0) cubed, rows by knots."""
    return np.maximum(values[:, None] - knots, 0) ** 3


def cube_weights(knots: Floats) -> Floats:
    """How much of each knot's cube is in each curved term, knots by terms, on the scale of rms."""
    early, (before, last) = knots[:-2], knots[-2:]
    straightening = np.array([early - last, before - early]) / (last - before)
    return np.vstack([np.eye(len(early)), straightening]) / (last - knots[0]) ** 2


def curved_terms(values: Floats, knots: Floats) -> Floats:
    """The columns that, beside the values themselves, span the spline."""
    return (cubes(values, knots)[:, :, None] * cube_weights(knots)).sum(axis=1)
