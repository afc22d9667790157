"""Reader studies, in which both the readers and the patients are random samples.

The model is Obuchowski and Rockette's (1995), with Hillis' (2007) degrees of freedom. Its test of
two modalities is the analysis of one modality, applied to each reader's difference. Where each
modality has other readers, it is Hillis' (2014) for readers nested within tests.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import expit, logit

from clinroc_jupyter._stats.counts import Tally
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.fourfold import wilson, with_empty_cell
from clinroc_jupyter._stats.linearised import contributions, row_weights
from clinroc_jupyter._stats.results import Bools, Comparison, Estimate, Floats, critical
from clinroc_jupyter._stats.roc import auc_intervals
from clinroc_jupyter._stats.roc.areas import auc
from clinroc_jupyter._stats.roc.contrasts import by_variance

METHOD = "obuchowski-rockette"

# Hillis' degrees of freedom soar when a few readers agree by chance, just when the variance is too
# small. ``auto`` caps them, by the number of readers, where simulation shows the need.
MOST_DF_OF_MEAN = {2: 4, 3: 16, 4: 16, 5: 16}
MOST_DF_OF_DIFFERENCE = {2: 4}
MOST_DF_BETWEEN = {2: 8}


@dataclass(frozen=True, eq=False)
class Performance:
    """Each reader's AUC or rate. ``errors`` times its transpose is their covariance."""

    values: Floats
    errors: Floats
    n: int

    def of(self, readers: Bools) -> "Performance":
        return Performance(self.values[readers], self.errors[readers], self.n)

    @staticmethod
    def resampled(values: Floats, replicates: Floats, n: int) -> "Performance":
        """With the covariances of a bootstrap; ``replicates`` is readers by resamples."""
        complete = replicates[:, ~np.isnan(replicates).any(axis=0)]
        if complete.shape[1] < 2:
            return Performance(values, np.full((len(values), 1), np.nan), n)
        centred = complete - complete.mean(axis=1, keepdims=True)
        return Performance(values, centred / math.sqrt(complete.shape[1] - 1), n)


@dataclass(frozen=True)
class ReaderMean:
    estimate: Estimate
    df: float


def reader_aucs(
    ratings: Floats, case: Bools, design: Design, among: Bools | None = None
) -> Performance:
    """With DeLong's covariances. ``ratings`` is patients by readers, and higher in cases.

    The errors of the rows ``among`` them line up with those of any other rows.
    """
    among = np.ones_like(case) if among is None else among
    weight = _scaled(case & among, design) + _scaled(~case & among, design)
    scaled = Design(weight, design.frequency, design.patient)
    enough = min(weight @ case, weight @ ~case) > 1.5
    values, errors = [], []
    for rating in ratings.T:
        tally = Tally.of(rating, case)
        counts = tally(weight)
        influence = (
            auc_intervals.influence(counts, tally, None) if enough else np.full(len(case), np.nan)
        )
        values.append(auc(counts))
        errors.append(contributions(influence, scaled))
    return Performance(np.array(values), np.array(errors), design.size(among))


def reader_rates(correct: Bools, among: Bools, design: Design) -> Performance:
    """The share of the rows ``among`` that each reader gets right; ``correct`` is rows by readers.

    Among the cases that is sensitivity, and among the controls specificity. The covariances divide
    by n - 1, as DeLong's and the jackknife's do.
    """
    weight = _scaled(among, design)
    scaled, n = Design(weight, design.frequency, design.patient), round(weight.sum())
    values = np.minimum(weight @ correct / n, 1) if n else np.full(correct.shape[1], np.nan)
    influence = (correct - values) / (math.sqrt(n * (n - 1)) if n > 1 else math.nan)
    return Performance(
        values, np.array([contributions(column, scaled) for column in influence.T]), n
    )


def combined(first: Performance, second: Performance, weights: tuple[float, float]) -> Performance:
    """Each reader's weighted sum of two rates, as accuracy is of sensitivity and specificity."""
    values = weights[0] * first.values + weights[1] * second.values
    errors = weights[0] * first.errors + weights[1] * second.errors
    return Performance(values, errors, first.n + second.n)


def reader_mean(
    readers: Performance,
    level: float = 0.95,
    bounds: tuple[float, float] = (0, 1),
    *,
    auto: bool = False,
) -> ReaderMean:
    """One modality's mean, from its own data alone. The interval is kept within ``bounds``."""
    mean, (se, df) = float(readers.values.mean()), _error_of_mean(readers.values, readers.errors)
    if auto:
        df = min(df, MOST_DF_OF_MEAN.get(len(readers.values), math.inf))
    if not se > 1e-12:
        return ReaderMean(Estimate(mean, se=se, level=level), df)
    margin = se * critical(level, df)
    low, high = max(mean - margin, bounds[0]), min(mean + margin, bounds[1])
    return ReaderMean(Estimate(mean, low, high, se, level, METHOD), df)


def reader_rate(readers: Performance, level: float = 0.95) -> Estimate:
    """A mean rate with Wilson's limits, at the size that its standard error and t are worth.

    If every reader gets every patient right, or none, the size is the number of patients.
    """
    mean = reader_mean(readers, level, auto=True)
    rate, se = float(np.clip(mean.estimate.value, 0, 1)), mean.estimate.se
    if se > 1e-12:
        size = rate * (1 - rate) * (critical(level) / (critical(level, mean.df) * se)) ** 2
    elif math.isnan(se):
        return mean.estimate
    else:
        size = readers.n
    return Estimate(rate, *wilson(rate, size, level), se, level, f"{METHOD}-wilson")


def reader_measures(
    sensitivity: Performance,
    specificity: Performance,
    share: float,
    prevalence: float | None,
    level: float = 0.95,
    *,
    auto: bool = False,
) -> dict[str, Estimate]:
    """Every measure of the readers' mean 2x2 table, in which ``share`` of the patients are cases.

    Each is a function of the mean sensitivity and specificity, and gets its interval by the delta
    method: the ratios on the log scale, and the predictive values from the likelihood ratios.
    """

    def linear(a: float, b: float, offset: float = 0, lowest: float = 0) -> Estimate:
        each = combined(sensitivity, specificity, (a, b))
        each = replace(each, values=each.values + offset)
        if auto and lowest == 0:
            patients = bool(a) * sensitivity.n + bool(b) * specificity.n
            return reader_rate(replace(each, n=patients), level)
        return reader_mean(each, level, (lowest, 1), auto=auto).estimate

    def by_logarithm(value: float, a: float, b: float) -> Estimate:
        if not 0 < value < math.inf:
            return Estimate(value, level=level)
        each = combined(sensitivity, specificity, (a, b))
        mean = reader_mean(each, level, (-math.inf, math.inf), auto=auto).estimate
        margin = np.exp(mean.high - mean.value)
        return replace(mean, value=value, low=value / margin, high=value * margin)

    hit, cleared = sensitivity.values.mean(), specificity.values.mean()
    miss, alarm, prior = 1 - hit, 1 - cleared, share if prevalence is None else prevalence
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        positive = by_logarithm(hit / alarm, 1 / hit, 1 / alarm)
        negative = by_logarithm(miss / cleared, -1 / miss, -1 / cleared)
        odds = hit * cleared / (miss * alarm)
        # F1 has the odds 2 TP / (FP + FN).
        wrong = share * miss + (1 - share) * alarm
        f1 = by_logarithm(2 * share * hit / wrong, 1 / hit + share / wrong, (1 - share) / wrong)
        measures = {
            "sensitivity": linear(1, 0),
            "specificity": linear(0, 1),
            "false_positive_rate": linear(0, -1, 1),
            "false_negative_rate": linear(-1, 0, 1),
            "accuracy": linear(share, 1 - share),
            "youden": linear(1, 1, -1, lowest=-1),
            "lr_positive": positive,
            "lr_negative": negative,
            "odds_ratio": by_logarithm(odds, 1 / (hit * miss), 1 / (cleared * alarm)),
        }
        if auto:
            measures |= with_empty_cell(measures)
        return measures | {
            "ppv": _probability(measures["lr_positive"], prior),
            "npv": _probability(measures["lr_negative"], prior, sign=-1),
            "f1": _probability(f1, 0.5),
        }


def _probability(ratio: Estimate, prior: float, sign: int = 1) -> Estimate:
    """Bayes' rule on a likelihood ratio and its limits; with ``sign`` -1, for no disease."""
    value, *limits = expit(sign * (logit(prior) + np.log([ratio.value, ratio.low, ratio.high])))
    low, high = limits[::sign]
    return replace(ratio, value=value, low=low, high=high, se=ratio.se * value * (1 - value))


def compare_readers(
    first: Performance,
    second: Performance,
    *,
    level: float = 0.95,
    alternative: str = "two-sided",
    paired: bool = True,
    auto: bool = False,
) -> Comparison:
    """The first mean less the second, on the same rows. ``paired`` readers go by position.

    Either may be one stand-alone score, which is then fixed and set against every reader.
    The statistic is t, whose square is Obuchowski and Rockette's F.
    """
    if paired:
        each = combined(first, second, (1, -1))
        se, df = _error_of_mean(each.values, each.errors)
        most = MOST_DF_OF_DIFFERENCE.get(len(each.values), math.inf)
    else:
        se, df = _error_between(first, second)
        most = MOST_DF_BETWEEN.get(min(len(first.values), len(second.values)), math.inf)
    df = min(df, most) if auto else df
    difference = float(first.values.mean() - second.values.mean())
    if math.isnan(se):
        return Comparison(Estimate(difference, level=level), math.nan, math.nan, first.n, "none")
    return by_variance(
        difference, se, first.n, level=level, alternative=alternative, method=METHOD, df=df
    )


def compare_levels(levels: Sequence[Performance], *, paired: bool, auto: bool = False) -> float:
    """The P value for any difference between subgroups of the cases (``paired``) or the readers.

    Subgroups differ in size and so in variance, which an F test would pool. So with more than two,
    it is that of the pair that differs most, times the number of pairs (Bonferroni).
    """
    pairs = (compare_readers(a, b, paired=paired, auto=auto) for a, b in combinations(levels, 2))
    p_values = [test.p_value for test in pairs if not math.isnan(test.p_value)]
    return min(1, len(p_values) * min(p_values)) if p_values else math.nan


def _error_between(first: Performance, second: Performance) -> tuple[float, float]:
    """Of the difference between two groups of readers, who rated the same cases.

    With r readers in each, its square is 2 / r times MS[R(T)] + r max(Cov2 - Cov3, 0).
    """
    sizes = np.array([len(first.values), len(second.values)])
    if sizes.min() < 2:
        return math.nan, math.nan
    freedom = int(sizes.sum()) - 2
    pooled = (sizes - 1) @ [group.values.var(ddof=1) for group in (first, second)] / freedom
    between = float(pooled * (1 / sizes).sum())
    within = sum(_between_readers(group.errors) for group in (first, second))
    shared = float(np.maximum(within - 2 * (first.errors @ second.errors.T).mean(), 0))
    df = freedom * (1 + shared / between) ** 2 if between > 1e-24 else math.inf
    return math.sqrt(between + shared), df


def _between_readers(errors: Floats) -> float:
    """Cov2: the mean covariance of two different readers."""
    return float((errors @ errors.T)[~np.eye(len(errors), dtype=bool)].mean())


def _error_of_mean(values: Floats, errors: Floats) -> tuple[float, float]:
    """The standard error and its degrees of freedom. A lone reader is taken as fixed."""
    readers = len(values)
    if readers == 1:
        return math.sqrt(errors[0] @ errors[0]), math.inf
    between = float(values.var(ddof=1)) / readers
    # Cov2; of differences it is 2 (Cov2 - Cov3). A negative estimate is set to 0.
    shared = float(np.maximum(_between_readers(errors), 0))
    df = (readers - 1) * (1 + shared / between) ** 2 if between > 1e-24 else math.inf
    return math.sqrt(between + shared), df


def _scaled(rows: Bools, design: Design) -> Floats:
    """These rows' weights, scaled to sum to their number of observations; 0 for the others."""
    weight = row_weights(design.weight, len(rows)) * rows
    return weight * (design.size(weight > 0) / weight.sum()) if weight.any() else weight
