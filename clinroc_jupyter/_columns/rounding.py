"""Numbers that differ only by the rounding error of computers, as 65.4 - 60.4 does from 5."""

from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._stats.results import Floats

_TYPED_DIGITS = 9


def equalised(values: Floats, tolerance: float, anchors: Sequence[float] = ()) -> Floats:
    """Values within a relative ``tolerance`` of each other become one, as R's survival has it.

    That one is an anchor if one is among them, or else a short decimal if one is that close.
    """
    known = np.isfinite(values)
    if not known.any() or not (anchors or np.any(values[known] % 1)):
        return values
    distinct, places = np.unique(np.append(values[known], anchors), return_inverse=True)
    starts = np.append(True, np.diff(distinct) > tolerance * np.abs(distinct[1:]))
    cluster, firsts = np.cumsum(starts) - 1, distinct[starts]
    size = np.floor(np.log10(np.abs(firsts), out=np.zeros(len(firsts)), where=firsts != 0))
    scale = 10.0 ** np.clip(_TYPED_DIGITS - 1 - size, 0, 22)
    short = np.round(firsts * scale) / scale
    firsts = np.where(np.abs(short - firsts) <= 1e-12 * np.abs(firsts), short, firsts)
    firsts[cluster[places[known.sum() :]]] = anchors
    equal = values.copy()
    equal[known] = firsts[cluster[places[: known.sum()]]]
    return equal
