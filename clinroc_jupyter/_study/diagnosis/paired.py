"""Scores as yes/no tests at their cut-offs: their differences, and how well they agree."""

import math
from dataclasses import replace
from typing import Any

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.fourfold import measures
from clinroc_jupyter._stats.groups.agreement import cohen_kappa
from clinroc_jupyter._stats.groups.paired import PREDICTIVE_VALUES, compare_tests
from clinroc_jupyter._stats.linearised import cross
from clinroc_jupyter._stats.results import Bools, Comparison, Estimate
from clinroc_jupyter._study.accuracy.comparisons import comparable
from clinroc_jupyter._study.curves.curve import Curve
from clinroc_jupyter._study.request.settings import one_of
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

_LEAST_EXPECTED = 2


def compare(
    study: Study, a: Key, b: Key, measure: str, method: Any = "auto", alternative: str = "two-sided"
) -> Comparison:
    """``measure`` of ``a`` less that of ``b``, in the patients who have both."""
    method = one_of(method, "method", ("auto", "mcnemar", "mcnemar-exact"))
    sample, level = study.sample, study.sample.settings.level
    if method != "auto" and measure in PREDICTIVE_VALUES:
        raise RocError("mcnemar_not_applicable", reason=Phrase("yes_no.not_mcnemar.predictive"))
    if method != "auto" and (sample.time is not None or not sample.design.simple):
        raise RocError("mcnemar_not_applicable", reason=Phrase("yes_no.not_mcnemar.design"))
    if (paired_calls := _tested(study, a, b)) is None:
        return Comparison(Estimate(math.nan, level=level), math.nan, math.nan, 0, "none")
    (first, second), case, design = paired_calls
    comparison = compare_tests(
        first, second, case, measure, design, level=level, method=method, alternative=alternative
    )
    if comparable(sample, a, b):
        return comparison
    difference = Estimate(comparison.difference.value, level=level)
    return Comparison(difference, math.nan, math.nan, comparison.n, "none")


def rates(study: Study, a: Key, b: Key, measure: str) -> tuple[float, float]:
    """The two values that ``compare`` subtracts."""
    if (paired_calls := _tested(study, a, b)) is None:
        return math.nan, math.nan
    calls, case, design = paired_calls
    level = study.sample.settings.level
    first, second = (
        measures(cross(positive, case, design), level, "wilson", None) for positive in calls
    )
    return first[measure].value, second[measure].value


def is_sparse(study: Study, a: Key, b: Key, measure: str) -> bool:
    """Whether a score test of predictive values rests on too few patients to be trusted.

    It looks only at those whom just one test calls, and needs right and wrong calls among them.
    """
    if measure not in PREDICTIVE_VALUES or (paired_calls := _tested(study, a, b)) is None:
        return False
    (first, second), _, design = paired_calls
    pooled = sum(rates(study, a, b, measure)) / 2
    return design.patients(first != second) * min(pooled, 1 - pooled) < _LEAST_EXPECTED


def agreement(study: Study, a: Key, b: Key | None = None) -> Estimate:
    """Cohen's kappa between two tests, or between one and the outcome."""
    level = study.sample.settings.level
    if (test_calls := _results(study, a) if b is None else _results(study, a, b)) is None:
        return Estimate(math.nan, level=level)
    calls, case, design = test_calls
    return cohen_kappa(calls[0], case if b is None else calls[1], design, level)


def _tested(study: Study, a: Key, b: Key) -> tuple[list[Bools], Bools, Design] | None:
    """A fitted model is tested by its held-out scores, to which its rule is applied afresh."""
    held_out = comparable(study.sample, a, b) and any(map(study.sample.is_apparent, (a, b)))
    return _results(replace(study, sample=study.sample.held_out) if held_out else study, a, b)


def _results(study: Study, *keys: Key) -> tuple[list[Bools], Bools, Design] | None:
    """Each test's calls and the truth, in the shared rows whose outcome is known."""
    sample, thresholds = study.sample, [study.thresholds(key)[0] for key in keys]
    shared = sample.rows(keys[0]) & sample.rows(keys[-1])
    if not shared.any() or any(map(math.isnan, thresholds)):
        return None
    calls = []
    for key, threshold in zip(keys, thresholds, strict=True):
        curve = sample.curve(key)
        if (curve.rows != shared).any():
            narrowed = sample.on_rows(key, shared)
            assert isinstance(narrowed, Curve)
            curve = narrowed
        calls.append(curve.score >= threshold)
    design = curve.weighted
    if design.weight is None:
        return calls, curve.case, design
    known = design.weight > 0
    return [positive[known] for positive in calls], curve.case[known], design.take(known)
