"""What could mislead in each subject, from a given cut-off to a reader study."""

import math
from collections.abc import Iterator

import numpy as np

from clinroc_jupyter._stats.roc.cutoffs import Rule
from clinroc_jupyter._study.accuracy import adjusted
from clinroc_jupyter._study.accuracy.readers import modalities, reader_curve
from clinroc_jupyter._study.curves.curve import Curve
from clinroc_jupyter._study.diagnosis import baseline, zones
from clinroc_jupyter._study.prognosis.risk_groups import risk_groups
from clinroc_jupyter._study.request.covariates import Covariate
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study, combinations_of, derived_parts
from clinroc_jupyter._text.words import Finding, Phrase

_CONTROLS_A_COEFFICIENT = 10
_CONTROLS_A_LEVEL = 5  # with fewer, over 1 resample in 150 has none
_MOST_BEYOND = 0.2  # of the cases

FEWEST_READERS = 3


def diagnosis_findings(study: Study) -> Iterator[Finding]:
    yield from _about_combinations(study)
    keys = [key for key in zones.zoned_keys(study) if study.sample.curve(key).defined]
    evidence = {key: [zone.evidence for zone in zones.zones_of(study, key)] for key in keys}
    if keys := [key for key in keys if any(not (z.cases and z.controls) for z in evidence[key])]:
        yield Finding("empty_zone", {"keys": keys})
    yield from _about_variables(study)


def _about_combinations(study: Study) -> Iterator[Finding]:
    sample = study.sample
    for name in combinations_of(study):
        derived = derived_parts(study, name)
        if derived and (sample.train is None or any(map(study.explored, derived))):
            yield Finding("combination_exploratory", {"name": name, "keys": derived})
    # A part that is no curve of its own would otherwise be turned the wrong way unseen.
    if keys := [key for key in study.part_keys() if sample.curve(key).area < 0.5]:
        yield Finding("auc_below_half", {"keys": keys})


def _about_variables(study: Study) -> Iterator[Finding]:
    sample, design = study.sample, study.sample.design
    for variable in sample.variables:
        if variable.extra and variable.read is not None and study.screening is None:
            yield from variable.read.findings_in(variable.kept)
    if names := [variable.name for variable in sample.variables if variable.read is None]:
        yield Finding("not_described", {"names": names})
    if design.simple or not sample.variables:
        return
    if design.weight is not None and not design.frequency:
        yield Finding("baseline_weighted")
        return
    division = baseline.by_outcome(sample)
    variables = baseline.variables(study, division)
    if names := [
        variable.name for variable in variables if not baseline.testable(sample, variable, division)
    ]:
        yield Finding("baseline_repeated", {"names": names})


def adjustment_findings(study: Study) -> Iterator[Finding]:
    sample, adjustment = study.sample, study.sample.adjustment
    if adjustment is None:
        return
    if lacking := int(np.count_nonzero(~adjustment.present)):
        yield Finding("covariates_missing", {"rows": lacking})
    keys = [key for key in study.score_keys() if adjusted.adjustable(study, key.name)]
    crude = {key: curve for key in keys if (curve := adjusted.crude(sample, key)).defined}
    if undefined := [key for key in crude if adjusted.counts(sample, key) is None]:
        yield Finding("adjustment_undefined", {"keys": undefined})
    crude = {key: curve for key, curve in crude.items() if key not in undefined}
    few = [
        key
        for key, curve in crude.items()
        if curve.patients[1]
        < _CONTROLS_A_COEFFICIENT * (adjustment.columns(curve.rows).shape[1] + 1)
        or any(_has_rare_level(covariate, curve) for covariate in adjustment.covariates)
    ]
    if few:
        yield Finding("few_controls_to_adjust", {"keys": few})
    for covariate in adjustment.covariates:
        if (
            share := max((_beyond(covariate, c) for c in crude.values()), default=0)
        ) > _MOST_BEYOND:
            name = sample.naming.name(covariate.name)
            yield Finding("cases_beyond_controls", {"name": name, "percent": f"{100 * share:.0f}"})


def _has_rare_level(covariate: Covariate, curve: Curve) -> bool:
    values = covariate.values[curve.rows]
    levels = np.unique(values[curve.case]) if covariate.levels else ()
    return any(
        curve.design.patients(~curve.case & (values == level)) < _CONTROLS_A_LEVEL
        for level in levels
    )


def _beyond(covariate: Covariate, curve: Curve) -> float:
    """The share of the cases that lie outside the range of the controls."""
    values = covariate.values[curve.rows]
    outside = (values < values[~curve.case].min()) | (values > values[~curve.case].max())
    return curve.design.size(outside) / curve.sizes[0]


def prognosis_findings(study: Study) -> Iterator[Finding]:
    sample = study.sample
    if sample.time is None:
        return
    keys = list(study.score_keys())
    if beyond := [k for k in keys if not sample.followup(sample.rows(k)).at_risk(k.horizon or 0)]:
        yield Finding("horizon_beyond_followup", {"keys": beyond})
    scores = [sample.scores[name] for name in study.names]
    if sample.horizons[1:] and (names := [s.name for s in scores if s.listed and not s.by_horizon]):
        yield Finding("risk_horizon_unknown", {"names": names})
    if invalid := [key for key in keys if risk_groups(study, key).validity == "invalid"]:
        yield Finding("risk_groups_from_data", {"keys": invalid})


def reader_findings(study: Study) -> Iterator[Finding]:
    if not (names := modalities(study)):
        return
    columns = [study.sample.scores[name].readers for name in names]
    if (fewest := min(map(len, columns))) < FEWEST_READERS:
        yield Finding("few_readers", {"count": fewest})
    reversed_ = [
        column
        for name, reader_columns in zip(names, columns, strict=True)
        for column, reader in zip(reader_columns, reader_curve(study, name).readers, strict=True)
        if reader.area < 0.5 <= reader_curve(study, name).area
    ]
    if reversed_:
        yield Finding("reader_below_half", {"names": reversed_})
    keys = [Key(name) for name in names]
    derived = any(isinstance(study.cutoff_rule(key), Rule) for key in keys)
    if derived and len({study.point(key).text for key in keys}) > 1:
        yield Finding("readers_cutoffs_differ", {"keys": keys})


def about_given_cutoffs(study: Study) -> Iterator[Finding]:
    """Each cut-off is judged once, on all the rows that it is for."""
    keys = {study.slot(key): key for key in study.curve_keys()}
    shared = (Key(key.name, key.positive, None, key.horizon) for key in keys.values())
    for key in (*shared, *study.subgroup_keys(), *study.part_keys()):
        given = study.choice.rule(study.cutoff_of(key)) is None
        if given and study.sample.scores[key.name].kind != "combination":
            yield from _about_cutoff(study, key)


def _about_cutoff(study: Study, key: Key) -> Iterator[Finding]:
    sample, threshold = study.sample, study.cutoff_rule(key)
    assert not isinstance(threshold, Rule)
    score, rows = sample.scores[key.name], sample.rows(key)
    if not math.isfinite(threshold) or not rows.any():
        return
    values = score.at(key.horizon) if key.positive is None else score.values[:, key.positive]
    about = {"keys": [key], "cutoff": score.text(threshold)}
    cutoff = -threshold if score.lower else threshold
    low, high = float(values[rows].min()), float(values[rows].max())
    if not low <= cutoff <= high:
        ends = [score.text(-end if score.lower else end) for end in (low, high)]
        fraction = score.fractions and low <= cutoff / 100 <= high
        cure = Phrase("cure.per_cent" if fraction else "cure.units", cutoff=about["cutoff"])
        yield Finding(
            "cutoff_outside_range", about | {"low": ends[0], "high": ends[1], "cure": cure}
        )
