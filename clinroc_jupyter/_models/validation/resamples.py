"""Harrell's optimism (Harrell, Lee and Mark 1996), from models refitted to bootstrap samples.

A measure's optimism is its mean on each refit's own sample less that on the original rows.
"""

import math
from collections.abc import Callable, Iterator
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
_DIGITS = 12  # a refit that kept no predictor must leave every row tied


@dataclass(frozen=True)
class Validated:
    """A measure from 0 to 1: of the final model on its own rows, and two estimates for new ones."""

    apparent: float
    corrected: float
    out_of_bag: float

    @property
    def hopeful(self) -> float:
        """Where the upper limit of an out-of-bag estimate is measured from.

        A refit learns from fewer patients, and after selection may fall far short of the final
        model, which then lies about halfway to its apparent value.
        """
        return max(self.corrected, (self.out_of_bag + self.apparent) / 2)


def _mean(values: Floats) -> float:
    return float(np.nanmean(values)) if np.isfinite(values).any() else math.nan


@dataclass(frozen=True, eq=False)
class Resamples:
    """Each refit's ``scores`` for all the training rows, and the ``times`` it drew each row.

    ``fitted``: a refit's calibration slope on its own sample is 1 by construction. ``separated``
    marks the refits that have an infinite coefficient.
    """

    family: Family
    scores: Floats
    times: Ints
    y: Ints
    weight: Floats
    fitted: bool
    separated: Bools

    def __len__(self) -> int:
        return len(self.scores)

    def _each(self) -> Iterator[tuple[Floats, Floats]]:
        """Each refit's scores, with the weights of its own sample."""
        for scores, times in zip(self.scores, self.times, strict=True):
            yield scores, times * self.weight

    def validated(self, measure: Callable[[Floats, Floats], Floats], final: Floats) -> Validated:
        """``measure(scores, times)`` gives a value for each line of times that the rows count.

        The out-of-bag value is the mean of each refit's on the rows that it left out. Pooling those
        scores instead would bias it downwards. Each is taken against the ``final`` scores of the
        same rows, which removes the luck of who was left out.
        """
        once, left_out = np.ones(len(self.y)), 1.0 * (self.times == 0)
        apparent, *of_final = measure(final, np.vstack([once, left_out]))
        each = zip(self.scores, self.times, left_out, strict=True)
        in_sample, in_study, out_of_bag = np.transpose(
            [measure(scores, np.array([times, once, out])) for scores, times, out in each]
        )
        losses = np.array([_mean(in_sample - in_study), _mean(of_final - out_of_bag)])
        return Validated(float(apparent), *np.clip(apparent - losses, 0, 1).tolist())

    def metric(self, scores: Floats, times: Floats) -> Floats:
        """The family's, as a ``measure``."""
        if scores.ndim == 1:
            return auc(Tally.of(scores, self._case)(times * self.weight))
        if isinstance(self.family, Cox):
            return self.family.metrics(scores, times * self.weight)
        metric = self.family.metric
        return np.array([metric(scores, t * self.weight) if t.any() else math.nan for t in times])

    def held_out(self, final: Floats) -> Floats:
        """Each row's mean score from the refits that left it out.

        A sample that lacks a case has fewer cases, and lower risks for all. So each refit is first
        moved to the mean of the ``final`` scores.
        """
        total, counted = np.zeros_like(final), np.sum(self.times == 0, axis=0)
        for scores, times in zip(self.scores, self.times, strict=True):
            total[times == 0] += np.round(scores - scores.mean(axis=0), _DIGITS)[times == 0]
        held_out = (total.T / np.maximum(counted, 1)).T + final.mean(axis=0)
        risks = held_out[:, 1:] if isinstance(self.family, Cox) else held_out
        np.clip(risks, 0, 1, out=risks)
        return held_out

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
        return replace(self, family=Logistic(y, 2), scores=scores, y=y, weight=weight, fitted=False)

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
        return self._typical(np.concatenate(gains))

    @cached_property
    def linear_slope(self) -> float:
        """The same for the slope of a Cox model's linear predictor."""
        linear = self.scores[..., 0]
        spread = np.where(np.ptp(linear, axis=1) > 0, linear.std(axis=1), np.nan)[:, None]
        standard = np.nan_to_num((linear - linear.mean(axis=1, keepdims=True)) / spread)
        x = np.stack([np.ones_like(standard), standard], axis=-1)

        def slopes(weight: Floats) -> Floats:
            fits = self.family.fit(x, weight, start=np.nan_to_num(spread * [0, 1])[:, None])
            return np.where(fits.diverges, np.nan, fits.coefficients[:, 0, 1] / spread[:, 0])

        in_sample = 1 if self.fitted else slopes(self.times * self.weight)
        return self._typical(in_sample - slopes(self.weight))

    def _typical(self, gains: Floats) -> float:
        """An infinite coefficient has no slope. If most refits have one, the rest tell nothing."""
        known = gains[~np.isnan(gains) & ~self.separated]
        if not len(known) or self.separated.mean() > 0.5:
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
