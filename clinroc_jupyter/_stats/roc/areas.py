"""Areas under the curve and points along it. Each function also takes a batch of resamples."""

from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._stats.counts import Counts, ratio
from clinroc_jupyter._stats.results import Floats, Ints

GRID = np.linspace(0, 1, 101)  # the false-positive rates of a band

# 1 - 0.9 is not 0.1 in floating point, yet a step there is hit exactly.
_EXACT = 1e-11


def auc(counts: Counts) -> Floats:
    """The chance that a case outranks a control, a tie counting half (Hanley and McNeil, 1982)."""
    tp, fp = counts.tp, counts.fp
    pairs = np.einsum("...k,...k", fp[..., 1:] - fp[..., :-1], tp[..., 1:] + tp[..., :-1])
    return np.minimum(ratio(pairs, 2.0 * counts.cases * counts.controls), 1)


def partial_auc(counts: Counts, low: float, high: float) -> Floats:
    """The area over the specificities from ``low`` to ``high``."""
    # Only the steps that reach into the range, in any resample, have an area.
    start = max(int(_reached(counts, 1 - high - _EXACT).min()) - 1, 0)
    stop = int(_reached(counts, 1 - low + _EXACT).max())
    x = ratio(counts.fp[..., start : stop + 1], counts.fp[..., -1:])
    y = ratio(counts.tp[..., start : stop + 1], counts.tp[..., -1:])
    inside = np.clip(x, 1 - high, 1 - low)
    width = np.diff(inside)
    middle = inside[..., :-1] + width / 2
    along = np.where(width > 0, ratio(middle - x[..., :-1], np.diff(x)), 0)
    # Summed in their own places, so that rounding does not depend on the rest of the batch.
    strips = np.zeros(counts.tp[..., 1:].shape)
    strips[..., start:stop] = width * (y[..., :-1] + along * np.diff(y))
    return np.where(counts.cases * counts.controls > 0, strips.sum(axis=-1), np.nan)


def mcclish(area: Floats, low: float, high: float) -> Floats:
    """A partial area rescaled so that chance is 0.5 and a perfect test 1 (McClish, 1989)."""
    perfect = high - low
    chance = perfect * (1 - (low + high) / 2)
    return (1 + (area - chance) / (perfect - chance)) / 2


def sensitivity_at(counts: Counts, specificity: float) -> Floats:
    """Linear along the curve; on a vertical step that is hit exactly, its upper end."""
    rate = 1 - specificity
    return _heights(counts, np.array([rate]), _reached(counts, rate + _EXACT))[..., 0]


def _reached(counts: Counts, rate: float) -> Ints:
    """For each resample, the number of steps that do not lie beyond a false-positive rate."""
    fp = np.atleast_2d(counts.fp)
    most = rate * fp[:, -1:]
    # Whole counts are compared several times as quickly with a whole number.
    beyond = fp > (np.floor(most).astype(fp.dtype) if fp.dtype.kind == "i" else most)
    return np.where(beyond[:, -1:], beyond.argmax(axis=1, keepdims=True), fp.shape[1])


def sensitivity_on_grid(counts: Counts) -> Floats:
    """The same at each false-positive rate of ``GRID``. An even grid needs no search."""
    fp, cells = np.atleast_2d(counts.fp), len(GRID)
    place = fp * ((cells - 1) / np.where(fp[:, -1:] > 0, fp[:, -1:], 1))
    place += (np.arange(len(fp)) * cells + (1 - _EXACT * cells))[:, None]
    steps = np.bincount(place.astype(np.int64).ravel(), minlength=len(fp) * cells)
    return _heights(counts, GRID, steps.reshape(-1, cells).cumsum(axis=1))


def _heights(counts: Counts, rates: Floats, reached: Ints) -> Floats:
    """``reached`` counts, for each resample and rate, the steps that do not lie beyond it."""
    tp, fp = np.atleast_2d(counts.tp), np.atleast_2d(counts.fp)
    first, controls = np.arange(0, fp.size, fp.shape[1])[:, None], fp[:, -1:]
    before, after = reached + (first - 1), np.minimum(reached, fp.shape[1] - 1) + first
    height = tp.take(before, mode="wrap")
    rise = tp.take(after, mode="wrap") - height
    if rise.any():  # only a tie between a case and a control slopes
        left = fp.take(before, mode="wrap")
        run = np.maximum(fp.take(after, mode="wrap") - left, _EXACT * controls + 1e-300)
        height = height + np.maximum(rates * controls - left, 0) / run * rise
    area = ratio(height, np.where(controls > 0, tp[:, -1:], np.nan))
    return area.reshape(*counts.tp.shape[:-1], -1)


def average_precision(counts: Counts) -> Floats:
    """Precision summed over the steps of recall, with no interpolation."""
    tp = counts.tp[..., 1:]
    precision = tp / np.maximum(tp + counts.fp[..., 1:], np.finfo(float).tiny)
    return ratio(np.einsum("...k,...k", np.diff(counts.tp), precision), counts.cases)


def vertical_average(curves: Sequence[Counts], shares: Floats) -> tuple[Floats, Floats]:
    """False-positive rates and sensitivities of the exact mean curve (Fawcett, 2006).

    Both ends of every vertical step are kept, so its area is the mean of the areas.
    """
    curves = [curve.take(curve.corners()) for curve in curves]
    knots = np.unique(np.concatenate([curve.false_positive_rate for curve in curves]))
    ends = np.zeros((len(knots), 2))
    for curve, share in zip(curves, shares / shares.sum(), strict=True):
        x, y = curve.false_positive_rate, curve.sensitivity
        first, last = np.searchsorted(x, knots), np.searchsorted(x, knots, "right") - 1
        # Between its own knots a curve has one height, and "first" lies just after "last".
        along = np.nan_to_num(ratio(knots - x[last], x[first] - x[last]))
        between = y[last] + along * (y[first] - y[last])
        ends += share * np.column_stack([np.where(first > last, between, y[first]), between])
    distinct = np.column_stack([np.ones(len(knots), bool), ends[:, 1] > ends[:, 0]]).ravel()
    return np.repeat(knots, 2)[distinct], np.minimum(ends.ravel()[distinct], 1)
