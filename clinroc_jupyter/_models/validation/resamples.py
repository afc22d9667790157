"""Harrell's optimism (Harrell, Lee and Mark 1996), from models refitted to bootstrap samples.

A measure's optimism is its mean on each refit's own sample less that on the original rows.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import logit

from clinroc_jupyter._models.fitting.cox import Cox
from clinroc_jupyter._models.fitting.families import Family, Logistic
from clinroc_jupyter._stats.counts import Tally, count, ratio
from clinroc_jupyter._stats.regression.logistic import fit_logistic
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.roc.areas import auc
from clinroc_jupyter._stats.roc.cutoffs import Rule, optima

_EDGE = 1e-15
_REFITS_AT_ONCE = 50


@dataclass(frozen=True, eq=False)
class Resamples:
    """Each refit's ``scores`` for all the training rows, and the ``times`` it drew each row.

    ``fitted``: a refit's calibration slope on its own sample is 1 by construction.
    """

    family: Family
    scores: Floats
    times: Ints
    y: Ints
    weight: Floats
    fitted: bool

    def __len__(self) -> int:
        return len(self.scores)

    def _each(self) -> Iterator[tuple[Floats, Floats]]:
        """Each refit's scores, with the weights of its own sample."""
        for scores, times in zip(self.scores, self.times, strict=True):
            yield scores, times * self.weight

    @cached_property
    def gains(self) -> Floats:
        """Each refit's optimism in the family's metric, such as the AUC."""
        if self.scores.ndim == 2:  # two classes: one sort serves both weightings
            both = (
                Tally.of(s, self._case)(np.array([drawn, self.weight])) for s, drawn in self._each()
            )
            areas = np.array([auc(counts) for counts in both])
            return areas[~np.isnan(areas[:, 0])] @ [1, -1]
        metric = self.family.metric
        return np.array([metric(s, drawn) - metric(s, self.weight) for s, drawn in self._each()])

    @cached_property
    def out_of_bag(self) -> float:
        """The mean of each refit's metric on the rows that it left out, where they have one."""
        pairs = zip(self.scores, (self.times == 0) * self.weight, strict=True)
        metrics = np.array(
            [self.family.metric(*pair) for pair in pairs if pair[1] @ self._case > 0]
        )
        return float(np.nanmean(metrics)) if np.isfinite(metrics).any() else math.nan

    def of_class(self, code: int) -> "Resamples":
        """One of several classes against the rest."""
        y = (self.y == code).astype(np.int64)
        return replace(
            self, family=Logistic(y, 2), scores=self.scores[..., code], y=y, fitted=False
        )

    def at_horizon(self, horizon: float) -> "Resamples":
        """A Cox model's risks by then. Every refit keeps the censoring weights of the whole."""
        assert isinstance(self.family, Cox)
        followup, scores = self.family.followup, self.scores[..., self.family.column(horizon)]
        y, weight = followup.case(horizon).astype(np.int64), followup.weights(horizon)
        return replace(self, family=Logistic(y, 2), scores=scores, y=y, weight=weight)

    @property
    def _case(self) -> Bools:
        return self.y == 1

    def rates(self, cutoff: Rule | float) -> tuple[float, float]:
        """The optimism of sensitivity and specificity. A rule chooses anew in each resample."""
        thresholds = np.full(len(self), math.nan if isinstance(cutoff, Rule) else cutoff)
        if isinstance(cutoff, Rule):
            for refit, (scores, drawn) in enumerate(self._each()):
                cutoffs, counts = count(scores, self._case, drawn)
                if counts.cases and counts.controls:
                    thresholds[refit] = cutoffs[optima(counts, cutoff)[1]]
        right = (self.scores >= thresholds[:, None]) == self._case
        return self._in_mean(right, self._case), self._in_mean(right, ~self._case)

    @cached_property
    def brier(self) -> float:
        return self._in_mean((self.scores - self._case) ** 2, np.ones(len(self.y), dtype=bool))

    def _in_mean(self, values: Floats | Bools, rows: Bools) -> float:
        """The optimism of a mean over those rows."""
        weight = self.weight * rows
        in_sample = ratio((values * self.times) @ weight, self.times @ weight)
        return float(np.nanmean(in_sample - values @ weight / weight.sum()))

    @cached_property
    def slope(self) -> float:
        """The optimism of the calibration slope, over the refits that have one.

        A refit that is shrunk almost to nothing has a vast slope, so that unless the refits are
        ``fitted`` by maximum likelihood this is the median.
        """
        gains = []
        for first in range(0, len(self), _REFITS_AT_ONCE):
            batch = slice(first, first + _REFITS_AT_ONCE)
            odds = logit(np.clip(self.scores[batch], _EDGE, 1 - _EDGE))
            in_sample = 1 if self.fitted else self._slopes(odds, self.times[batch] * self.weight)
            gains.append(in_sample - self._slopes(odds, self.weight))
        known = np.concatenate(gains)[~np.isnan(np.concatenate(gains))]
        if not len(known):
            return math.nan
        return float(known.mean() if self.fitted else np.median(known))

    def _slopes(self, odds: Floats, weight: Floats) -> Floats:
        varies = np.ptp(odds, axis=1) > 0
        scale = np.where(varies, odds.std(axis=1), np.inf)
        standard = (odds - odds.mean(axis=1, keepdims=True)) / scale[:, None]
        x = np.stack([np.ones_like(odds), standard], axis=1).mT
        perfect = np.column_stack([odds.mean(axis=1), odds.std(axis=1)])[:, None]
        fits = fit_logistic(x, self._case, weight, start=perfect)
        return np.where(varies & ~fits.diverges, fits.coefficients[:, 0, 1] / scale, np.nan)
