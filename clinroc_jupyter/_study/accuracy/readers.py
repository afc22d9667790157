"""Readers at their cut-offs: how modalities differ, and how well the readers agree."""

import math
from dataclasses import replace
from typing import Any

from clinroc_jupyter._stats.groups.agreement import fleiss_kappa, icc
from clinroc_jupyter._stats.results import Comparison, Estimate
from clinroc_jupyter._stats.roc.readers import Performance, combined, compare_readers
from clinroc_jupyter._study.accuracy.comparisons import on_shared_rows, paired
from clinroc_jupyter._study.curves.curve import Curve
from clinroc_jupyter._study.curves.readers import ReaderCurve, rates
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.score import Score
from clinroc_jupyter._study.study import Study
from clinroc_jupyter.errors import RocError

AGREEMENTS = ("icc", "fleiss_kappa", "cutoff_kappa")
_MOST_CATEGORIES = 12  # beyond this, ratings are measurements, which seldom agree exactly


def modalities(study: Study) -> list[str]:
    """The scores that several readers gave."""
    return [name for name in study.names if study.sample.scores[name].kind == "readers"]


def stand_alone(study: Study) -> list[str]:
    return [name for name in study.names if name not in modalities(study)]


def reader_curve(study: Study, name: str) -> ReaderCurve:
    curve = study.sample.curve(Key(name))
    assert isinstance(curve, ReaderCurve)
    return curve


def compare(
    study: Study, a: Key, b: Key, measure: str, method: Any = "auto", alternative: str = "two-sided"
) -> Comparison:
    """The mean ``measure`` of ``a`` less that of ``b``, in the patients who have both."""
    if method != "auto":
        raise RocError("not_for_readers", what=f'method="{method}"')
    if measure not in ("sensitivity", "specificity", "accuracy"):
        raise RocError("not_for_readers", what=f'measure="{measure}"')
    level, curves = study.sample.settings.level, on_shared_rows(study.sample, [a, b])
    thresholds = [study.thresholds(key)[0] for key in (a, b)]
    if not curves[0].defined or any(map(math.isnan, thresholds)):
        return Comparison(Estimate(math.nan, level=level), math.nan, math.nan, 0, "none")
    first, second = (
        _performance(curve, threshold, measure)
        for curve, threshold in zip(curves, thresholds, strict=True)
        if isinstance(curve, Curve)
    )
    auto, scores = study.sample.settings.ci == "auto", study.sample.scores
    same = scores[a.name].pairs_with(scores[b.name])
    return compare_readers(
        first, second, level=level, alternative=alternative, paired=same, auto=auto
    )


def panels(study: Study) -> list[list[str]]:
    """The modalities of each set of readers."""
    by_readers: dict[tuple[int, ...], list[str]] = {}
    for name in modalities(study):
        by_readers.setdefault(study.sample.scores[name].reader_numbers, []).append(name)
    return list(by_readers.values())


def reference(study: Study, name: str) -> str | None:
    """What its readers' own differences are from: their first modality, unless that is primary."""
    (panel,) = (names for names in panels(study) if name in names)
    usual = next((other for other in panel if other != study.framing.primary), name)
    return None if usual == name else usual


def own_differences(study: Study, a: str, b: str) -> list[Comparison]:
    """Each reader's AUC in ``a`` less that in ``b``, tested as two markers' are."""
    sample = study.sample

    def of_reader(place: int) -> Comparison:
        scores = {
            name: Score(name, score.values[:, place].copy(), score.lower)
            for name, score in ((a, sample.scores[a]), (b, sample.scores[b]))
        }
        return paired(replace(sample, scores=scores), Key(a), Key(b), "auto", "two-sided")

    places = range(len(sample.scores[a].readers))
    return sample.remembered(("own", Key(a), Key(b)), lambda: list(map(of_reader, places)))


def _performance(curve: Curve, threshold: float, measure: str) -> Performance:
    if measure != "accuracy":
        return rates(curve, threshold, measure)
    share = float(curve.counts.cases / (curve.counts.cases + curve.counts.controls))
    hits, cleared = (rates(curve, threshold, rate) for rate in ("sensitivity", "specificity"))
    return combined(hits, cleared, (share, 1 - share))


def agreement(study: Study, name: str) -> dict[str, Estimate]:
    """The ICC and Fleiss' kappa of the ratings, and that kappa of the calls at the cut-off."""
    curve, level = reader_curve(study, name), study.sample.settings.level

    def of_ratings() -> dict[str, Estimate]:
        kappa = Estimate(math.nan, level=level)
        if len(curve.thresholds) - 1 <= _MOST_CATEGORIES:
            kappa = fleiss_kappa(curve.score, curve.design, level)
        return {"icc": icc(curve.score, curve.design, level), "fleiss_kappa": kappa}

    calls = (curve.score >= study.thresholds(Key(name))[0]).astype(float)
    measures = study.sample.remembered(("agreement", Key(name)), of_ratings)
    return measures | {"cutoff_kappa": fleiss_kappa(calls, curve.design, level)}
