"""Where the controls say too little about the cases for an adjustment to be trusted."""

from collections.abc import Iterator

import numpy as np

from clinroc_jupyter._study.accuracy import adjusted
from clinroc_jupyter._study.curves.curve import Curve
from clinroc_jupyter._study.request.covariates import Covariate
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.findings import Finding

_CONTROLS_A_COEFFICIENT = 10
_CONTROLS_A_LEVEL = 5  # with fewer, over 1 resample in 150 has none
_MOST_BEYOND = 0.2  # of the cases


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
