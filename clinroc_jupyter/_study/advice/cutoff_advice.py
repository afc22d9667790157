"""When a given cut-off may not be the one that its author meant."""

import math
from collections.abc import Iterator

from clinroc_jupyter._stats.roc.cutoffs import Rule
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.findings import Finding
from clinroc_jupyter._text.words import Phrase


def about_given_cutoffs(study: Study) -> Iterator[Finding]:
    """Each cut-off is judged once, on all the rows that it is for."""
    keys = {study.slot(key): key for key in study.curve_keys()}
    shared = (Key(key.name, key.positive, None, key.horizon) for key in keys.values())
    for key in (*shared, *study.subgroup_keys(), *study.part_keys()):
        given = study.choice.rule(study.cutoff_of(key)) is None
        if given and study.sample.scores[key.name].combination is None:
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
