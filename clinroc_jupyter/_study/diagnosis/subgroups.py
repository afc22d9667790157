"""Whether a test is as sensitive, or as specific, in every subgroup."""

from dataclasses import replace

import numpy as np

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.groups.baseline import describe_levels
from clinroc_jupyter._stats.significance import Significance
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study


def rate_heterogeneity(study: Study, key: Key, measure: str) -> Significance:
    """Pearson's or Fisher's test of the right and wrong calls, for independent patients only."""
    sample = study.sample
    if not sample.design.simple:
        return Significance("none")
    points = (study.point(replace(key, group=code)) for code in sample.group_codes)
    calls = [(p.tp, p.fn) if measure == "sensitivity" else (p.tn, p.fp) for p in points]
    counts = np.nan_to_num(np.array(calls, float))
    group, wrong = np.nonzero(counts)
    design = Design(counts[group, wrong], True)
    described = describe_levels(wrong, 2, group, len(counts), design, seed=sample.settings.seed)
    return described.test or Significance("none")
