"""The AUCs of thousands of markers at once, and their false discovery rate."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, logit, ndtr, stdtr

from clinroc_jupyter._stats.results import Bools, Floats, Ints

# Scores ranked at a time: few enough for the working arrays to stay in the processor's cache.
_CHUNK = 2**14
# Mann and Whitney's test rejects in 6.2% where the AUC's variance is so many times what it assumes.
_MORE_SPREAD = 1.1
# A class so small, and so many times outnumbered, may be more spread out without showing it.
_TOO_FEW_TO_TELL, _UNEVEN = 10, 3


@dataclass(frozen=True, eq=False)
class Screen:
    """One entry a marker. ``cases`` and ``controls`` count the patients who have a value for it."""

    auc: Floats
    variance: Floats
    cases: Ints
    controls: Ints
    p_value: Floats


def screen(scores: Floats, case: Bools, alpha: float = 0.05) -> Screen:
    """Each column's AUC, higher meaning disease, over the rows in which it is not NaN.

    The variance is that of DeLong, DeLong and Clarke-Pearson (1988); it needs two patients in each
    class. The p-value is the two-sided normal test of Mann and Whitney (1947), corrected for ties
    but not for continuity: unlike a Wald test, it does not overstate a marker with an AUC near 1.
    One below ``alpha`` may be due to unequal spread, if DeLong's variance is the larger, or to a
    handful of patients. It is raised to that of the t test of logit(AUC) in the first case, and to
    the least that a permutation test could give in the second.
    """
    rows, markers = scores.shape
    sums = np.zeros((6, markers))
    if rows:
        step = max(1, _CHUNK // rows)
        for start in range(0, markers, step):
            chunk = np.ascontiguousarray(scores[:, start : start + step].T)
            sums[:, start : start + step] = _rank_sums(chunk, case)
    cases, controls, wins, case_squares, control_squares, tie_cubes = sums
    n, pairs = cases + controls, cases * controls
    # An absent or single-patient class gives 0 / 0, and NaN is then the answer.
    with np.errstate(invalid="ignore", divide="ignore"):
        auc = wins / pairs
        variance = case_squares / (cases - 1) / controls + control_squares / (controls - 1) / cases
        variance = np.where(np.minimum(cases, controls) > 1, variance / pairs, np.nan)
        null_variance = pairs * (n * n * n - tie_cubes) / (12 * n * (n - 1))
        z = np.where(auc == 0.5, 0, (wins - pairs / 2) / np.sqrt(null_variance))
        t = logit(auc) * auc * (1 - auc) / np.sqrt(variance)
        freedom = n**2 / (controls**2 / (cases - 1) + cases**2 / (controls - 1))
        spread = variance * pairs**2 > _MORE_SPREAD * null_variance
        fewer = np.minimum(cases, controls)
        spread |= (fewer < _TOO_FEW_TO_TELL) & (n >= (1 + _UNEVEN) * fewer) & (variance > 0)
        least = np.where(spread, 2 * stdtr(freedom, -np.abs(t)), 0)
    least = np.maximum(least, 2 * (n + 1) * np.exp(betaln(cases + 1, controls + 1)))
    p_value = 2 * ndtr(-np.abs(z))
    p_value = np.clip(np.where(p_value < alpha, np.maximum(p_value, least), p_value), 1e-300, 1)
    return Screen(auc, variance, cases.astype(np.int64), controls.astype(np.int64), p_value)


def _rank_sums(chunk: Floats, case: Bools) -> tuple[Floats, ...]:
    """For each line: the class sizes, U, the placements' sums of squares, and the ties."""
    ranked = np.sort(chunk, axis=1)
    gaps = np.isnan(ranked[:, -1]).any()
    if gaps and not (ranked == np.inf).any():
        chunk = np.fmin(chunk, np.inf)  # also last in order, and argsort is far slower with NaN
    is_case = case.take(np.argsort(chunk, axis=1))
    if not gaps and (ranked[:, 1:] > ranked[:, :-1]).all():
        return _distinct_sums(is_case)
    return _tied_sums(ranked, is_case)


def _distinct_sums(is_case: Bools) -> tuple[Floats, ...]:
    """Without ties or gaps, the k-th case at rank r has r - k controls below it, and vice versa."""
    lines, n = is_case.shape
    sums = []
    for members in (is_case, ~is_case):
        ranks = np.flatnonzero(members).reshape(lines, -1) - n * np.arange(lines)[:, None]
        size = ranks.shape[1]
        below = ranks - np.arange(size, dtype=np.float64)
        wins = below.sum(axis=1)
        below -= wins[:, None] / max(size, 1)
        sums.append((np.full(lines, float(size)), wins, np.vecdot(below, below)))
    (cases, wins, case_squares), (controls, _, control_squares) = sums
    return cases, controls, wins, case_squares, control_squares, cases + controls


def _tied_sums(ranked: Floats, is_case: Bools) -> tuple[Floats, ...]:
    """The sorted lines are laid end to end and cut into runs of equal scores, counted at once."""
    missing = np.isnan(ranked)
    opens = np.ones(ranked.shape, dtype=bool)
    np.not_equal(ranked[:, 1:], ranked[:, :-1], out=opens[:, 1:])
    edges = np.append(np.flatnonzero(opens), opens.size)
    runs = np.count_nonzero(opens, axis=1)
    first = np.cumsum(runs) - runs

    def total(values: Floats) -> Floats:
        return np.add.reduceat(values, first)

    def count(members: Bools) -> tuple[Floats, Floats, Floats]:
        """A class's members in each run, below the run (with half of its own), and in each line."""
        before = np.zeros(members.size + 1, dtype=np.int32)
        np.cumsum(members, dtype=np.int32, out=before[1:])
        upto = before[edges].astype(np.float64)
        tied = upto[1:] - upto[:-1]
        below = upto[:-1] - np.repeat(upto[first], runs)
        below += 0.5 * tied
        return tied, below, upto[first + runs] - upto[first]

    def squares(tied: Floats, below: Floats, mean: Floats) -> Floats:
        deviation = below - np.repeat(mean, runs)
        return total(tied * deviation * deviation)

    tied_cases, cases_below, cases = count(is_case & ~missing)
    tied_controls, controls_below, controls = count(~is_case & ~missing)
    wins = total(tied_cases * controls_below)
    tied = tied_cases + tied_controls
    return (
        cases,
        controls,
        wins,
        squares(tied_cases, controls_below, wins / np.maximum(cases, 1)),
        squares(tied_controls, cases_below, (cases * controls - wins) / np.maximum(controls, 1)),
        total(tied * tied * tied),
    )


def benjamini_hochberg(p: Floats) -> Floats:
    """The q-values of Benjamini and Hochberg (1995). A NaN stays NaN and is not counted a test."""
    tests = np.count_nonzero(~np.isnan(p))
    descending = np.argsort(p)[:tests][::-1]
    q = np.full(len(p), np.nan)
    q[descending] = np.minimum.accumulate(p[descending] * (tests / np.arange(tests, 0, -1)))
    return q
