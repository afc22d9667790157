"""Are two AUCs different? Paired for scores on the same patients, unpaired between groups.

The sample remembers every result. Each test has a function that names its method without
resampling, and the test itself follows what that function says. All of them read the ``held_out``
sample, so that none sees a model's apparent scores.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from itertools import combinations
from typing import Concatenate, ParamSpec, TypeVar

import numpy as np
from scipy.special import chdtri

from clinroc_jupyter._stats.resampled import Resampled
from clinroc_jupyter._stats.results import (
    SMALL_SAMPLE,
    Comparison,
    Estimate,
    Floats,
    PairedComparison,
)
from clinroc_jupyter._stats.roc import contrasts
from clinroc_jupyter._stats.roc.auc_intervals import misranked
from clinroc_jupyter._stats.roc.contrasts import Overall
from clinroc_jupyter._stats.roc.readers import compare_readers
from clinroc_jupyter._study.curves.allowance import REFITTING, Allowance
from clinroc_jupyter._study.curves.averages import GroupMean
from clinroc_jupyter._study.curves.readers import ReaderCurve, aucs
from clinroc_jupyter._study.curves.roc_curve import RocCurve
from clinroc_jupyter._study.prediction.nesting import are_nested
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter.errors import RocError

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

# Where the textbook tests reject too often in benchmarks/simulations, and ``ci: auto`` leaves them.
_LEAST_FREEDOM = 20  # of an AUC's variance
_FREEDOM_BY_SQUARE = 5  # times the square of the number of differences that are tested at once
_LARGER_GROUP, _MISRANKED_BESIDE_LARGER = 1.5, 8
_UNEVEN_CLASSES, _MISRANKED_IF_UNEVEN = 3, 5


@dataclass(frozen=True)
class ComparisonMethod:
    """How AUCs are compared. ``source`` is delong, influence, bootstrap, or none if they cannot be.

    With readers it is obuchowski-rockette.
    With ``bca``, a difference has a BCa interval, but its p-value is the percentile one.
    ``logit`` says that the AUCs are compared on the logit scale, and ``small_sample`` that the
    test is the form for few patients.
    """

    source: str = "none"
    allowance: Allowance = field(default_factory=Allowance)
    bca: bool = False
    logit: bool = False
    small_sample: bool = False

    @property
    def name(self) -> str:
        """As the result gives it."""
        return self.allowance.named(self.source) + (SMALL_SAMPLE if self.small_sample else "")


def _remembered(
    compute: Callable[Concatenate[Sample, Arguments], Answer],
) -> Callable[Concatenate[Sample, Arguments], Answer]:
    @wraps(compute)
    def recall(sample: Sample, /, *args: Arguments.args, **named: Arguments.kwargs) -> Answer:
        hashable = (
            tuple(argument) if isinstance(argument, list) else argument for argument in args
        )
        key = (compute, *hashable, *named.items())
        return sample.remembered(key, lambda: compute(sample.held_out, *args, **named))

    return recall


def on_shared_rows(sample: Sample, keys: Sequence[Key]) -> list[RocCurve]:
    """Each score's curve on the rows that all of them have."""
    each = [sample.rows(key) for key in keys]
    shared = np.logical_and.reduce(each)

    def narrowed(key: Key) -> RocCurve:
        rows = np.packbits(shared).tobytes()
        return sample.remembered(("shared", key, rows), lambda: sample.on_rows(key, shared))

    return [
        sample.roc_curve(key) if np.array_equal(rows, shared) else narrowed(key)
        for key, rows in zip(keys, each, strict=True)
    ]


def comparable(sample: Sample, *keys: Key) -> bool:
    """Whether a test between these scores is valid. Nested ones have a test of their own."""
    return sample.testable(*keys) and not are_nested(sample, *keys)


def paired_method(sample: Sample, keys: Sequence[Key], method: str = "auto") -> ComparisonMethod:
    """That of ``paired`` for two keys, and of ``overall`` for more."""
    roc_curves = on_shared_rows(sample.held_out, keys)
    first, settings = roc_curves[0], sample.settings
    if not first.enough or not comparable(sample, *keys):
        return ComparisonMethod()
    if any(isinstance(roc_curve, ReaderCurve) for roc_curve in roc_curves):
        if method == "bootstrap":
            raise RocError("not_for_readers", what='method="bootstrap"')
        return ComparisonMethod(ReaderCurve.source)
    wanted = method == "delong" or (method == "auto" and settings.closed_form)
    formula = wanted and first.influence is not None
    if method == "delong" and not formula and not first.design.counted_repeats:
        raise RocError("no_delong_test")
    refitted = any(roc_curve.cross_validated for roc_curve in roc_curves)
    allowance = Allowance(
        REFITTING if refitted and settings.ci == method == "auto" else 1.0,
        first.allowance.few_patients,
    )
    needed = max(_LEAST_FREEDOM, _FREEDOM_BY_SQUARE * (len(keys) - 1) ** 2)
    few = settings.ci == method == "auto" and first.freedom < needed
    if formula:
        return ComparisonMethod(first.source, allowance, small_sample=few)
    if few and len(keys) > 2:  # Hotelling's reference takes the place of the stretch by t
        allowance = replace(allowance, few_patients=math.sqrt(1 + 1 / first.freedom))
        return ComparisonMethod("bootstrap", allowance, small_sample=True)
    return ComparisonMethod("bootstrap", allowance, settings.ci == "bca")


def _freedom(how: ComparisonMethod, roc_curve: RocCurve) -> float:
    return roc_curve.freedom if how.small_sample else math.inf


def _untestable(difference: float, n: int, level: float) -> Comparison:
    return Comparison(Estimate(difference, level=level), math.nan, math.nan, n, "none")


def _influences(roc_curves: Sequence[RocCurve]) -> Floats:
    return np.array([roc_curve.influence for roc_curve in roc_curves])


def _resampled(roc_curves: Sequence[RocCurve]) -> Resampled:
    return Resampled.paired([roc_curve.paired for roc_curve in roc_curves])


@_remembered
def paired(sample: Sample, a: Key, b: Key, method: str, alternative: str) -> PairedComparison:
    """Two scores on the rows that both have (DeLong et al., 1988, or a paired bootstrap)."""
    first, second = roc_curves = on_shared_rows(sample, [a, b])
    how, level = paired_method(sample, [a, b], method), sample.settings.level
    difference, factor = first.tested - second.tested, how.allowance.factor
    if how.source == "none":
        comparison = _untestable(difference, first.n, level)
    elif how.source == ReaderCurve.source:
        comparison = compare_readers(
            aucs(first),
            aucs(second),
            paired=sample.scores[a.name].pairs_with(sample.scores[b.name]),
            level=level,
            alternative=alternative,
            auto=sample.settings.ci == method == "auto",
        )
    elif how.source == "bootstrap":
        resampled = _resampled(roc_curves).combined(np.array([1.0, -1])).widened(factor)
        comparison = contrasts.by_bootstrap(
            resampled, first.n, level=level, alternative=alternative, method=how.name
        )
    else:
        se = factor * float(np.linalg.norm(np.subtract(*_influences(roc_curves))))
        comparison = contrasts.by_variance(
            difference,
            se,
            first.n,
            level=level,
            alternative=alternative,
            method=how.name,
            df=_freedom(how, first),
        )
    return PairedComparison(**vars(comparison), aucs=(first.tested, second.tested))


@dataclass(frozen=True)
class Pair:
    """``comparison`` is ``first`` minus ``second``. ``p_holm`` is adjusted within its family."""

    first: Key
    second: Key
    comparison: Comparison
    p_holm: float

    @property
    def names(self) -> tuple[str, str]:
        return self.first.name, self.second.name

    def other(self, name: str) -> str:
        return self.second.name if self.first.name == name else self.first.name


def _family(keys: Sequence[Key], compare: Callable[[Key, Key], Comparison]) -> list[Pair]:
    compared = [(a, b, compare(a, b)) for a, b in combinations(keys, 2)]
    adjusted = contrasts.holm(np.array([comparison.p_value for *_, comparison in compared]))
    return [Pair(*pair, float(p_holm)) for pair, p_holm in zip(compared, adjusted, strict=True)]


def between_scores(sample: Sample, keys: Sequence[Key]) -> list[Pair]:
    """One of Holm's families: every pair of scores in one cohort and at one horizon."""
    return _family(keys, lambda a, b: paired(sample, a, b, "auto", sample.settings.alternative))


def between_groups(sample: Sample, key: Key) -> list[Pair]:
    """The other: every pair of groups for one score."""

    def compare(a: Key, b: Key) -> Comparison:
        assert a.group is not None
        assert b.group is not None
        return unpaired(sample, key, a.group, b.group, sample.settings.alternative)

    return _family([replace(key, group=code) for code in sample.group_codes], compare)


@_remembered
def overall(sample: Sample, keys: Sequence[Key]) -> tuple[Overall, int]:
    """The test that all the scores have one AUC, and the number of rows that they share."""
    roc_curves, how = on_shared_rows(sample, keys), paired_method(sample, keys)
    areas, n = np.array([roc_curve.tested for roc_curve in roc_curves]), roc_curves[0].n
    if how.source in ("none", ReaderCurve.source):
        return Overall(), n
    if how.source == "bootstrap":
        covariance = _resampled(roc_curves).covariance()
    else:
        influences = _influences(roc_curves)
        covariance = influences @ influences.T
    covariance = covariance * how.allowance.factor**2
    return contrasts.overall(areas, covariance, how.name, _freedom(how, roc_curves[0])), n


@_remembered
def _groups(sample: Sample, key: Key) -> GroupMean:
    if key.average in (None, "macro"):
        mean = sample.roc_curve(replace(key, group=None, average="grouped"))
        assert isinstance(mean, GroupMean)
        return mean
    groups = {code: sample.roc_curve(replace(key, group=code)) for code in sample.group_codes}
    return GroupMean(groups, sample.design, sample.settings)


def _group_allowance(sample: Sample, roc_curve: RocCurve) -> Allowance:
    """Subgroups share their folds' models, so what refitting adds cancels between them."""
    allowance = roc_curve.allowance
    return replace(allowance, refitting=1.0) if sample.train is None else allowance


def unpaired_method(sample: Sample, key: Key, codes: Sequence[int] = ()) -> ComparisonMethod:
    """That of ``unpaired`` for the codes of two groups, and without them of ``heterogeneity``."""
    sample, keys = sample.held_out, [replace(key, group=c) for c in codes or sample.group_codes]
    if not sample.testable(*keys):
        return ComparisonMethod()
    each = map(sample.roc_curve, keys)
    groups = [roc_curve for roc_curve in each if roc_curve.enough]
    allowances = [_group_allowance(sample, roc_curve) for roc_curve in groups]
    if len(allowances) < 2:
        return ComparisonMethod()
    most = Allowance(
        max(each.refitting for each in allowances), max(each.few_patients for each in allowances)
    )
    mean = _groups(sample, replace(key, group=None))
    source = mean.source if mean.by_formula else "bootstrap"
    # Of two groups, heterogeneity is the normal form of the unpaired test, and must agree with it.
    several, ci = len(groups) > 2, sample.settings.ci
    few = any(map(_unsteady, groups)) if several else _small_pair(groups, source)
    return ComparisonMethod(source, most, ci == "bca", several, small_sample=few and ci == "auto")


def _small_pair(groups: Sequence[RocCurve], source: str) -> bool:
    """Whether a group's AUC, when high by chance, gets so small a variance as to decide the test.

    That cancels between two groups of a size. A bootstrap is already stretched for few patients.
    """
    if source != "bootstrap" and min(group.freedom for group in groups) < _LEAST_FREEDOM:
        return True
    (fewer, area), (more, _) = sorted((g.effective_patients.min(), g.area) for g in groups)
    return bool(more >= _LARGER_GROUP * fewer and misranked(area, fewer) < _MISRANKED_BESIDE_LARGER)


def _unsteady(group: RocCurve) -> bool:
    """Whether a group's variance rests on a few misranked patients of one rare class."""
    fewer, more = group.effective_patients.min(), group.effective_patients.max()
    uneven = more >= _UNEVEN_CLASSES * fewer
    return bool(uneven and misranked(group.area, fewer) < _MISRANKED_IF_UNEVEN)


def _factors(sample: Sample, roc_curves: Sequence[RocCurve]) -> Floats:
    return np.array([_group_allowance(sample, roc_curve).factor for roc_curve in roc_curves])


def _variances(sample: Sample, roc_curves: Sequence[RocCurve]) -> Floats:
    errors = np.array([roc_curve.se for roc_curve in roc_curves], float)
    return (errors * _factors(sample, roc_curves)) ** 2


def _jointly(sample: Sample, mean: GroupMean) -> Resampled:
    return mean.jointly.widened(_factors(sample, mean.parts))


def _covariance(sample: Sample, key: Key, codes: Sequence[int], source: str) -> Floats:
    """Of the AUCs of those groups."""
    mean = _groups(sample, replace(key, group=None))
    if source != "bootstrap":
        return np.diag(_variances(sample, [mean.groups[code] for code in codes]))
    places = [list(mean.groups).index(code) for code in codes]
    return _jointly(sample, mean).covariance()[np.ix_(places, places)]


@_remembered
def unpaired(sample: Sample, key: Key, a: int, b: int, alternative: str) -> Comparison:
    """One score between two groups, by Welch's test (Robin et al., 2011) or a bootstrap."""
    first, second = roc_curves = [sample.roc_curve(replace(key, group=code)) for code in (a, b)]
    difference, n, level = first.tested - second.tested, first.n + second.n, sample.settings.level
    how = unpaired_method(sample, key, (a, b))
    if how.source == "none":
        return _untestable(difference, n, level)
    if how.small_sample:
        cases, controls = np.array([first.patients, second.patients], float).T
        return contrasts.by_logit_limits(
            np.array([first.tested, second.tested]),
            np.diag(_covariance(sample, key, (a, b), how.source)),
            cases,
            controls,
            np.array([first.freedom, second.freedom]),
            n,
            level=level,
            alternative=alternative,
            method=how.name,
        )
    if how.source == "bootstrap":
        mean = _groups(sample, replace(key, group=None))
        signs = np.array([float(code == a) - float(code == b) for code in mean.groups])
        resampled = _jointly(sample, mean).combined(signs)
        return contrasts.by_bootstrap(
            resampled, n, level=level, alternative=alternative, method=how.name
        )
    variances = _variances(sample, roc_curves)
    return contrasts.by_variance(
        difference,
        math.sqrt(variances.sum()),
        n,
        level=level,
        alternative=alternative,
        method=how.name,
        df=contrasts.satterthwaite(variances, np.array([first.n, second.n], float)),
    )


@_remembered
def heterogeneity(sample: Sample, key: Key) -> Overall:
    """The test that one score has the same AUC in every group large enough for a variance."""
    how = unpaired_method(sample, key)
    if how.source == "none":
        return Overall()
    mean = _groups(sample, replace(key, group=None))
    codes = [code for code, part in mean.groups.items() if part.enough]
    if how.small_sample and not how.logit:
        p_value = unpaired(sample, key, codes[0], codes[1], "two-sided").p_value
        return Overall(float(chdtri(1, p_value)), 1, p_value, how.name)
    parts = [mean.groups[code] for code in codes]
    covariance = _covariance(sample, key, codes, how.source)
    areas = np.array([part.tested for part in parts])
    if not how.logit:
        return contrasts.overall(areas, covariance, how.name)
    cases, controls = np.array([part.patients for part in parts], float).T
    floored = np.array([how.small_sample and _unsteady(part) for part in parts])
    return contrasts.heterogeneity(areas, covariance, cases, controls, how.name, floored)
