"""A combination's results, which follow the cut-offs of its parts."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from clinroc_jupyter._stats.roc.cutoffs import Rule
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter.errors import RocError

if TYPE_CHECKING:
    from clinroc_jupyter._study.study import Study


def combinations_of(study: "Study") -> list[str]:
    if study.screening is not None:
        return []
    return [name for name, score in study.sample.scores.items() if score.combination is not None]


def part_keys(study: "Study", name: str) -> list[Key]:
    """The curves whose cut-offs a combination uses: those of training, at the first horizon."""
    sample, combination = study.sample, study.sample.scores[name].combination
    horizon = next(iter(sample.horizons), None)
    parts = () if combination is None else combination.scores
    return [Key(part, group=sample.train, horizon=horizon) for part in parts]


def derived_parts(study: "Study", name: str) -> list[Key]:
    """The parts, at any remove, whose cut-offs came from these data."""
    parts = []
    for key in part_keys(study, name):
        if study.sample.scores[key.name].yes_no:
            parts += derived_parts(study, key.name)
        elif isinstance(study.cutoff_rule(key), Rule) or study.explored(key):
            parts.append(key)
    return parts


def recombined(study: "Study") -> Sample:
    """The study's own sample, if every combination already agrees with the cut-offs."""
    for name in combinations_of(study):
        given = study.choice.named.get(name)
        if given not in (None, "+", 1) and study.choice.rule(given) is None:
            parts = [key.name for key in part_keys(study, name)]
            raise RocError("combination_cutoff", option="cutoff", name=name, parts=parts)
        study = replace(study, sample=_with_results(study, name))
    return study.sample


def _with_results(study: "Study", name: str) -> Sample:
    sample, keys = study.sample, part_keys(study, name)
    score, thresholds = sample.scores[name], tuple(study.thresholds(key)[0] for key in keys)
    # One entry is enough: a slider would otherwise leave a sample behind at every stop.
    latest: dict[tuple[float, ...], Sample] = sample.remembered(("combined", name), dict)
    if (known := latest.get(thresholds)) is not None:
        return known
    assert score.combination is not None
    parts, horizon = [sample.scores[key.name] for key in keys], keys[0].horizon
    calls = [
        part.turned(part.at(horizon)) >= at for part, at in zip(parts, thresholds, strict=True)
    ]
    positive = np.any(calls, 0) if score.combination.rule == "parallel" else np.all(calls, 0)
    values = np.where(score.present, positive, np.nan)
    if not np.array_equal(values, score.values, equal_nan=True):
        sample = sample.with_scores({**sample.scores, name: replace(score, values=values)}, {name})
    latest.clear()
    latest[thresholds] = sample
    return sample
