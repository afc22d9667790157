"""When a correct number would mislead: the findings of a whole study."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from clinroc_jupyter._stats.roc.cutoffs import OPTIMISING, Rule
from clinroc_jupyter._study.accuracy import comparisons
from clinroc_jupyter._study.advice.caveats import caveats
from clinroc_jupyter._study.advice.findings import (
    about_given_cutoffs,
    adjustment_findings,
    diagnosis_findings,
    prognosis_findings,
    reader_findings,
)
from clinroc_jupyter._study.curves.curve import HorizonCurve
from clinroc_jupyter._study.prediction import explanations
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.score import Score
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Finding, Phrase

_FEW = 20  # patients in a class
_RARE = 10
_IMBALANCE = 0.1
_PERFECT = 0.99


def findings(study: Study) -> list[Finding]:
    """A finding about particular curves lists them under ``keys``."""
    sample = study.sample
    about: dict[str, list[Key]] = defaultdict(list)
    for key in study.curve_keys():
        for code in _about_curve(study, key):
            about[code].append(key)
    if sample.groups is not None and sample.train is None:
        for key in study.score_keys(groups=True):
            roc_curve = sample.roc_curve(study.headline(key))
            if not roc_curve.enough:
                about["no_interval" if roc_curve.defined else "group_undefined"].append(key)
            elif min(roc_curve.patients) < _RARE:
                about["small_group"].append(key)
    models = [sample.scores[name].predictions for name in study.names]
    return [
        *_about_rows(study),
        *about_given_cutoffs(study),
        *(Finding(code, {"keys": keys}) for code, keys in about.items()),
        *_ties(study),
        *_about_classes(study),
        *sample.findings,
        *_about_risks(study),
        *(finding for model in models if model for finding in model.findings),
        *_about_comparisons(study),
        *caveats(study),
        *diagnosis_findings(study),
        *reader_findings(study),
        *adjustment_findings(study),
        *prognosis_findings(study),
        *_about_methods(study),
        *explanations.findings(study),
    ]


def _about_rows(study: Study) -> Iterator[Finding]:
    flow = study.sample.flow
    if flow.left_out:
        values = {"rows": flow.left_out, "total": flow.total, "losses": flow.losses}
        yield Finding("rows_left_out", values)
    if flow.partial:
        yield Finding("rows_differ", {"losses": flow.partial})


def _about_risks(study: Study) -> Iterator[Finding]:
    if study.screening is not None or study.sample.time is not None:
        return
    scores = study.sample.scores.values()
    if names := [score.name for score in scores if score.in_sample]:
        yield Finding("in_sample_risks", {"names": names})
    unlisted = (score for score in scores if score.probabilities and not score.predicted_risk)
    if names := [score.name for score in unlisted if not score.yes_no]:
        yield Finding("probability_assumed", {"names": names})


def _about_curve(study: Study, key: Key) -> Iterator[str]:
    sample = study.sample
    curve, score = sample.curve(key), sample.scores[key.name]
    if not curve.defined:
        if key.group is not None or not sample.outcome.multiclass:
            yield "group_undefined" if key.group is not None else "curve_undefined"
        return
    if not curve.enough:
        yield "no_interval"
    if curve.area < 0.5 and study.screening is None:
        yield "auc_below_half"
    if curve.area >= _PERFECT:
        yield "perfect_marker"
    if len(curve.thresholds) <= 3 and not (score.graded or score.combination):
        if len(curve.thresholds) < 3:
            yield "constant_score"
        elif not _meant_as_test(study, score):
            yield "two_valued"
    if isinstance(curve, HorizonCurve) and curve.followup.at_risk(curve.horizon) < _FEW:
        yield "few_at_risk"
    threshold, _ = study.thresholds(key)
    if math.isnan(threshold):
        return
    step = curve.step(threshold)
    youden = curve.counts.sensitivity[step] - curve.counts.false_positive_rate[step]
    if isinstance(study.cutoff_rule(key), Rule) and key == study.deciding(key) and youden <= 1e-12:
        yield "no_useful_cutoff"
    elif not curve.fourfold(step).cells.all():
        yield "empty_cell"


def _meant_as_test(study: Study, score: Score) -> bool:
    """A column that the analysis defines, or combines with others, is no model's labels."""
    if any(score.column == definition.name for definition in study.sample.definitions):
        return True
    scores = (study.sample.scores[name] for name in study.names)
    return any(other.combination and score.name in other.combination.scores for other in scores)


def _ties(study: Study) -> Iterator[Finding]:
    for key in study.curve_keys():
        cutoff_rule, score = study.cutoff_rule(key), study.sample.scores[key.name]
        if (
            isinstance(cutoff_rule, Rule)
            and cutoff_rule.kind in OPTIMISING
            and key == study.deciding(key)
        ):
            chosen, ties = study.thresholds(key)
            if len(ties) > 1 and math.isfinite(sum(ties)):
                texts = [score.text(tie) for tie in sorted(ties, key=score.cutoff)[:6]]
                if len(ties) > len(texts):
                    texts.append("…")
                values = {"keys": [key], "cutoffs": texts, "chosen": score.text(chosen)}
                yield Finding("tied_optima", values)


def _about_classes(study: Study) -> Iterator[Finding]:
    sample, outcome = study.sample, study.sample.outcome
    if not outcome.multiclass:
        curves = [(key, sample.curve(key)) for key in study.score_keys()]
        sizes = [(min(curve.patients), key, curve) for key, curve in curves if curve.defined]
        if not sizes:
            return
        fewest, key, curve = min(sizes, key=lambda entry: entry[0])
        if fewest < _FEW:
            cases, controls = curve.patients
            yield Finding("few_events", {"keys": [key], "cases": cases, "controls": controls})
        yield from _imbalance(study, [key for _, key, _ in sizes])
        return
    labels = outcome.labels.labels
    counts = [sample.design.patients(outcome.codes == code) for code in sample.class_codes]
    if absent := [label for label, count in zip(labels, counts, strict=True) if not count]:
        yield Finding("class_absent", {"labels": absent})
    for label, count in zip(labels, counts, strict=True):
        if 0 < count < _RARE:
            yield Finding("rare_class", {"label": label, "count": count})
    shares = np.bincount(outcome.codes, sample.design.weight, len(labels))
    shares = shares / shares.sum()
    if shares.max() > 2 * shares[shares > 0].min():
        # The micro AUC of giving every patient the classes' shares as scores.
        wins = (shares[:, None] > shares) + 0.5 * (shares[:, None] == shares)
        baseline = shares @ wins @ (1 - shares) / (len(labels) - 1)
        yield Finding("micro_imbalance", {"baseline": f"{baseline:.2f}"})


def _imbalance(study: Study, keys: list[Key]) -> Iterator[Finding]:
    """Of the cohort and the horizon in which cases and controls are most unequal."""
    counts = {key: study.sample.curve(key).counts for key in keys}
    shares = {key: float(c.cases / (c.cases + c.controls)) for key, c in counts.items()}
    key = max(shares, key=lambda key: abs(shares[key] - 0.5))
    if min(shares[key], 1 - shares[key]) < _IMBALANCE:
        entry = "share_of.cases" if key.horizon is None else "share_of.events"
        share = Phrase(entry, percent=f"{100 * shares[key]:.3g}")
        yield Finding("imbalance", {"keys": [key], "share": share})


def _about_comparisons(study: Study) -> Iterator[Finding]:
    sample = study.sample
    if study.screening is not None:
        yield Finding("screening_optimism", {"count": len(sample.scores)})
        return
    keys = [study.headline(key) for key in study.score_keys()]
    # Only an AUC without any variance can leave a difference untestable.
    flat = [
        key for key in keys if sample.roc_curve(key).enough and sample.roc_curve(key).auc.se < 1e-12
    ]
    if untestable := [
        key
        for a, b in combinations(flat, 2)
        if (a.group, a.horizon) == (b.group, b.horizon)
        and comparisons.comparable(sample, a, b)
        and math.isnan(comparisons.paired(sample, a, b, "auto", "two-sided").p_value)
        for key in (a, b)
    ]:
        yield Finding("untestable_difference", {"keys": untestable})
    if flat and sample.settings.ci != "auto":
        yield Finding("no_variance", {"keys": flat})


def _about_methods(study: Study) -> Iterator[Finding]:
    sample = study.sample
    if all(sample.scores[name].kind == "readers" for name in study.names):
        return
    if sample.settings.closed_form and (sample.outcome.multiclass or not sample.design.simple):
        values = {"resamples": sample.settings.resamples, "seed": sample.settings.seed}
        yield Finding("bootstrap_interval", values)
