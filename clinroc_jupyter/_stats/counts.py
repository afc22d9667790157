"""The table of counts behind every curve: who is called positive at each distinct score."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from clinroc_jupyter._stats.results import Bools, Floats, Ints

# What a statistic depends on: the curve's shape, the scores that cases have, or every score.
Detail: TypeAlias = Literal["corners", "cases", "all"]

_LONG = 2000  # NumPy lets other threads run while it sums one long line, but not a few at once


@dataclass(frozen=True, eq=False)
class Counts:
    """True and false positives along the last axis, from nobody positive to everybody.

    A leading axis holds resamples, so one function serves a sample and its bootstrap.
    """

    tp: Floats
    fp: Floats

    @property
    def cases(self) -> Floats:
        return self.tp[..., -1]

    @property
    def controls(self) -> Floats:
        return self.fp[..., -1]

    @cached_property
    def sensitivity(self) -> Floats:
        return ratio(self.tp, self.tp[..., -1:])

    @cached_property
    def false_positive_rate(self) -> Floats:
        return ratio(self.fp, self.fp[..., -1:])

    def mirrored(self) -> "Counts":
        """The curve with cases and controls exchanged, so that its axes change places."""
        tp, fp = self.tp[..., ::-1], self.fp[..., ::-1]
        return Counts(fp[..., :1] - fp, tp[..., :1] - tp)

    def take(self, steps: Ints) -> "Counts":
        return Counts(self.tp.take(steps, axis=-1), self.fp.take(steps, axis=-1))

    def steps(self, detail: Detail) -> Ints:
        """The steps that a statistic needs. Fewer steps make its bootstrap quicker."""
        if detail == "corners":
            return self.corners()
        needed = np.append(True, np.diff(self.tp) > 0) | (detail == "all")
        needed[-1] = True
        return np.flatnonzero(needed)

    def corners(self) -> Ints:
        """The steps that are not inside a run of one class. They give any resample's shape."""
        cases, controls = np.diff(self.tp) > 0, np.diff(self.fp) > 0
        inside = (~cases[:-1] & ~cases[1:]) | (~controls[:-1] & ~controls[1:])
        return np.flatnonzero(np.concatenate([[True], ~inside, [True]])[: len(self.tp)])


def ratio(numerator: Floats | float, denominator: Floats | float) -> Floats:
    """Division in which 0/0 is NaN and 1/0 is infinite, without a warning."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.true_divide(numerator, denominator)


def totals(slot: Ints, weight: Floats | None, slots: int) -> Floats:
    """The weight, or else the number of rows, in each slot."""
    return np.bincount(slot, weight, slots).astype(float, copy=False)


def running(amounts: Floats | Ints) -> Floats:
    """Running totals along the last axis, starting from 0."""
    sums = np.empty((*amounts.shape[:-1], amounts.shape[-1] + 1), amounts.dtype)
    sums[..., 0] = 0
    if amounts.ndim == 2 and amounts.shape[1] >= _LONG:
        for line, total in zip(amounts, sums, strict=True):
            line.cumsum(out=total[1:])
    else:
        amounts.cumsum(axis=-1, out=sums[..., 1:])
    return sums


def count(score: Floats, case: Bools, weight: Floats | None = None) -> tuple[Floats, Counts]:
    """The cut-offs (infinity, then each distinct score, falling) and the counts at or above them.

    A row of weight zero contributes no cut-off.
    """
    if weight is not None:
        tally = Tally.of(score, case, weight > 0)
        return tally.cutoffs, tally(weight)
    # Sorting values is several times quicker than sorting their positions, and a stable sort
    # merges two sorted runs in one pass.
    runs = np.concatenate([score.compress(case), score.compress(~case)])
    np.negative(runs, out=runs)
    cases = np.count_nonzero(case)
    runs[:cases].sort()
    runs[cases:].sort()
    order = runs.argsort(kind="stable")
    cutoffs, positive = _distinct(runs.take(order))
    tp = running((order < cases).astype(np.int64)).take(positive).astype(float)
    return cutoffs, Counts(tp, positive - tp)


@dataclass(frozen=True, eq=False)
class Tally:
    """Rows sorted once, so that any weighting of them becomes counts without another sort."""

    cutoffs: Floats
    case_rows: Ints
    control_rows: Ints
    cases: Ints  # how many of those rows are at or above each cut-off
    controls: Ints

    @staticmethod
    def of(score: Floats, case: Bools, present: Bools | None = None) -> "Tally":
        order = np.argsort(-score)
        if present is not None:
            order = order[present[order]]
        cutoffs, positive = _distinct(-score[order])
        is_case = case[order]
        cases = np.append(0, np.cumsum(is_case))[positive]
        return Tally(cutoffs, order[is_case], order[~is_case], cases, positive - cases)

    def at(self, steps: Ints) -> "Tally":
        """The same tally, read at fewer cut-offs."""
        cases, controls = self.cases[steps], self.controls[steps]
        return replace(self, cutoffs=self.cutoffs[steps], cases=cases, controls=controls)

    def __call__(self, weights: Floats) -> Counts:
        # The rows are known to be in range, and "wrap" spares NumPy its check.
        tp = running(weights.take(self.case_rows, axis=-1, mode="wrap"))
        fp = running(weights.take(self.control_rows, axis=-1, mode="wrap"))
        return Counts(tp.take(self.cases, -1, mode="wrap"), fp.take(self.controls, -1, mode="wrap"))


def _distinct(negated: Floats) -> tuple[Floats, Ints]:
    """From sorted negated scores: the cut-offs, and the number of rows at or above each."""
    ends = np.ones(len(negated) + 1, bool)
    np.not_equal(negated[1:], negated[:-1], out=ends[1:-1])
    cutoffs = np.full(np.count_nonzero(ends), np.inf)
    np.subtract(0, negated[ends[1:]], out=cutoffs[1:])
    return cutoffs, np.flatnonzero(ends)
