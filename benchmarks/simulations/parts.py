"""What the simulations share: drawing a study, judging its result, and the table of a part."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

ALPHA = 0.05
MOST_REJECTED = 0.07  # and the most that an interval may miss


@dataclass(frozen=True)
class Part:
    """``study(random, *setting)`` gives a result for each column; ``summary`` sums up one.

    ``share`` is the share of the usual number of studies that a slow part runs. ``named`` lists
    the columns that no default gives: published methods, shown for comparison and held to nothing.
    """

    study: Callable
    summary: Callable
    heading: str
    settings: list[tuple]
    share: float = 1
    named: tuple[str, ...] = ()


def binormal(random, cases, controls, auc, spread=1):
    y = np.repeat([1, 0], [cases, controls])
    return y, random.normal(y * ndtri(auc) * np.hypot(1, spread), np.where(y, spread, 1))


def resampling(random, resamples=1000):
    """A seed for each study. With one for all, its Monte Carlo error would never average out."""
    return {"resamples": resamples, "seed": int(random.integers(2**32))}


def judged(found, truth):
    """Whether an interval covers, and its width. One that does not exist has missed."""
    return found.low <= truth <= found.high, found.high - found.low


def coverage(results):
    """The share covered with the mean of the finite widths, and whether that is enough."""
    covered, widths = results[:, 0].mean(), results[np.isfinite(results[:, 1]), 1]
    held = not beyond(1 - covered, MOST_REJECTED, len(results))
    return f"{100 * covered:.1f} ({widths.mean():.3f})", held


def rejects(p_value):
    """1 or 0, or NaN where no P value is given."""
    return np.nan if np.isnan(p_value) else p_value < ALPHA


def excludes(estimate, value):
    return np.nan if np.isnan(estimate.low) else not estimate.low <= value <= estimate.high


def beyond(share, bound, studies):
    """Whether a share exceeds a bound by more than chance would, at one-sided 5%."""
    return share > bound + 1.645 * np.sqrt(bound * (1 - bound) / studies)


def level(results):
    """The share rejected among the tests that were given, and whether that is few enough."""
    given = results[~np.isnan(results)]
    if not len(given):
        return "not given", True
    return f"{100 * given.mean():.1f}", not beyond(given.mean(), MOST_REJECTED, len(given))
