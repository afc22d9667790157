"""The measures that are corrected for optimism, each beside its apparent value."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.roc.cutoffs import Rule
from clinroc_jupyter._study.curves.curve import Stability
from clinroc_jupyter._study.prediction.validation import Corrected, Validation
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study

RATES = ("sensitivity", "specificity")


def is_corrected(study: Study, key: Key) -> bool:
    """Whether a curve is a final model's on its own rows, with refits to correct it."""
    if not study.sample.is_apparent(key) or key.group != study.sample.train:
        return False
    return Validation.of(study.sample, key).resamples is not None


def corrected_keys(study: Study) -> Iterator[Key]:
    """Each model's headline, and then its classes."""
    for key in study.score_keys():
        every = [study.headline(key), *(replace(key, positive=c) for c in study.sample.class_codes)]
        yield from (curve_key for curve_key in every if is_corrected(study, curve_key))


def corrected(study: Study, key: Key) -> dict[str, Corrected]:
    """The AUC; for a single curve also the rates at its cut-off, the slope and the Brier score."""
    if not is_corrected(study, key):
        return {}
    validation = Validation.of(study.sample, key)
    assert validation.apparent is not None
    assert validation.corrected is not None
    measures = {"auc": Corrected(validation.apparent.area, validation.corrected.value)}
    if key.average is not None:
        return measures
    cutoff = study.cutoff_rule(key)
    if isinstance(cutoff, Rule) or not math.isnan(cutoff):
        measures |= zip(RATES, validation.rates(cutoff), strict=True)
    if study.sample.scores[key.name].probabilities:
        measures |= {"slope": validation.slope, "brier": validation.brier}
    return measures


def beside(study: Study, key: Key, *measures: str) -> dict[str, float]:
    """``slope_corrected`` and so on, for the row of a table. Nothing if none is corrected."""
    if study.sample.scheme is None or study.sample.scheme.kind != "optimism":
        return {}
    known = corrected(study, key)
    return {f"{m}_corrected": known[m].corrected if m in known else math.nan for m in measures}


def with_refitting(study: Study, key: Key, stability: Stability) -> Stability:
    """A cut-off's stability, with the optimism of refitting the model too where that is known."""
    measures = corrected(study, key)
    gains = {m: measures[m].apparent - measures[m].corrected for m in RATES if m in measures}
    return replace(stability, **gains)


def phrases(say: Writer, key: Key, measures: Mapping[str, Corrected]) -> list[str]:
    """``a sensitivity of 71.2%``, for each measure that has a corrected value."""
    renamed = {} if key.horizon is None else {"slope": "horizon_slope"}
    return [
        say(f"corrected.{renamed.get(measure, measure)}", value=_written(measure, pair.corrected))
        for measure, pair in measures.items()
        if not math.isnan(pair.corrected)
    ]


def rates_clause(say: Writer, key: Key) -> str:
    """The end of a sentence on a model's sensitivity and specificity in its own rows."""
    measures = corrected(say.study, key)
    rates = {rate: measures[rate].corrected if rate in measures else math.nan for rate in RATES}
    if any(map(math.isnan, rates.values())):
        return ""
    return say("corrected.rates", **{rate: _written(rate, value) for rate, value in rates.items()})


def _written(measure: str, value: float) -> str:
    if measure in RATES and not math.isnan(value):
        return f"{formats.percent(value)}%"
    return formats.decimal(value)
