"""Cleveland's (1979) locally weighted line, without the robustness iterations."""

import numpy as np

from clinroc_jupyter._stats.results import Floats

_SPAN = 2 / 3
_STEP = 0.01


def lowess(x: Floats, y: Floats, count: Floats) -> tuple[Floats, Floats]:
    """The corners of the curve that R's ``lowess(x, y, iter=0)`` draws.

    ``x`` is distinct and ascending, and ``y`` is the mean of the ``count`` rows there; statsmodels'
    lowess takes no counts. Lines are fitted a hundredth of the range apart at most, and joined.
    """
    width = x[-1] - x[0]
    corners = [0]
    while corners[-1] < len(x) - 1:
        reached = int(np.searchsorted(x, x[corners[-1]] + _STEP * width, side="right")) - 1
        corners.append(max(reached, corners[-1] + 1))
    total = count.sum()
    neighbours = min(max(np.floor(_SPAN * total + 1e-7), 2), total)
    # The tightest run of rows that starts at each x and holds enough neighbours.
    below = np.concatenate([[0], np.cumsum(count)])
    last = np.searchsorted(below[1:], below[:-1] + neighbours * (1 - 1e-12))
    starts, ends = x[last < len(x)], x[last[last < len(x)]]
    fitted = [
        _local_line(x - at, y, count, np.maximum(at - starts, ends - at).min(), width)
        for at in x[corners]
    ]
    return x[corners], np.array(fitted)


def _local_line(offset: Floats, y: Floats, count: Floats, radius: float, width: float) -> float:
    """The height at offset 0 of the line fitted with tricube weights."""
    near = slice(
        np.searchsorted(offset, -0.999 * radius), np.searchsorted(offset, 0.999 * radius, "right")
    )
    offset, y = offset[near], y[near]
    distance = np.abs(offset) / (radius or 1)
    remainder = np.where(distance <= 0.001, 1, 1 - distance * distance * distance)
    weight = count[near] * remainder * remainder * remainder
    weight /= weight.sum()
    centre = weight @ offset
    spread = weight @ (offset - centre) ** 2
    if np.sqrt(spread) <= 0.001 * width:  # too close together to show a slope
        return float(weight @ y)
    return float(weight @ (y * (1 - centre * (offset - centre) / spread)))
