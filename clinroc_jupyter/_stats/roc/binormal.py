"""Binormal smoothing: a least-squares line through the curve's points on probit axes."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri

from clinroc_jupyter._stats.counts import Counts, ratio
from clinroc_jupyter._stats.results import Floats

_MOST_LOOKED_UP = 1_000_000  # patients in a class


def fit(counts: Counts) -> tuple[Floats, Floats]:
    """``a`` and ``b`` of sensitivity = Phi(a + b Phi^-1(1 - specificity)).

    Specificity is regressed on sensitivity, as in pROC (Robin et al., 2011). NaN unless the
    points inside the unit square rise along both axes.
    """
    tp, fp = counts.tp, counts.fp
    # A score that a resample lacks repeats the point before it.
    inside = (tp[..., 1:] > tp[..., :-1]) | (fp[..., 1:] > fp[..., :-1])
    for positives in (tp, fp):
        inside &= (positives[..., 1:] > 0) & (positives[..., 1:] < positives[..., -1:])
    x, y, used = _probits(tp)[..., 1:], _probits(fp)[..., 1:], inside.astype(float)
    points = used.sum(axis=-1)
    mean_x, mean_y = ratio(_products(x, used), points), ratio(_products(y, used), points)
    x -= mean_x[..., None]
    y -= mean_y[..., None]
    x *= used
    together = _products(x, y)
    b = ratio(_products(x, x), np.where(together > 1e-12, together, np.nan))
    return mean_x - b * mean_y, b


def _products(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("...k,...k", first, second))


def _probits(positives: Floats) -> Floats:
    """Of each share of the total. Resamples with one total look theirs up, ten times as quickly."""
    totals = positives[..., -1:]
    total = totals.max()
    if positives.dtype.kind == "i" and totals.min() == total <= _MOST_LOOKED_UP:
        return _every_probit(int(total)).take(positives.astype(np.int64, copy=False), mode="wrap")
    return _finite_probits(ratio(positives, totals))


@lru_cache(maxsize=2)
def _every_probit(total: int) -> Floats:
    return _finite_probits(ratio(np.arange(total + 1.0), total))


def _finite_probits(shares: Floats) -> Floats:
    """0 stands in at the edges of the square, where no point is used."""
    return np.asarray(ndtri(np.where((shares > 0) & (shares < 1), shares, 0.5)))


def auc(counts: Counts) -> Floats:
    a, b = fit(counts)
    return ndtr(a / np.hypot(1, b))


def line(counts: Counts) -> tuple[Floats, Floats]:
    """False-positive rates and sensitivities of the smooth curve."""
    a, b = fit(counts)
    probit = np.concatenate([[-np.inf], np.linspace(-5, 5, 201), [np.inf]])
    return ndtr(probit), ndtr(a + b * probit)
