"""Restricted cubic splines (Harrell 2015, section 2.4): cubic between knots, straight outside."""

import numpy as np

from clinroc_jupyter._stats.results import Floats

# The quantile of the first knot, for each number of knots. The others are evenly spread.
FIRST_QUANTILE = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}


def place_knots(values: Floats, count: int) -> Floats:
    """At Harrell's quantiles. Where many values are equal, fewer distinct knots come back."""
    first = FIRST_QUANTILE[count]
    return np.unique(np.quantile(values, np.linspace(first, 1 - first, count)))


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
