"""The C-index of any score, and the difference between two."""

from dataclasses import replace
from typing import Any

import numpy as np

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.results import Bools, Comparison, Estimate, Floats
from clinroc_jupyter._stats.survival.concordance import Concordance, harrell, uno
from clinroc_jupyter._study import selectors
from clinroc_jupyter._study.assembly.scoring import training_rows
from clinroc_jupyter._study.curves.allowance import REFITTING, Allowance
from clinroc_jupyter._study.request.settings import ALTERNATIVES, one_of
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

METHODS = ("harrell", "uno")


def check_censored(sample: Sample, what: str) -> None:
    if sample.time is None:
        raise RocError("needs_followup", what=Phrase(f"subject.{what}"))


def _ranking(sample: Sample, key: Key) -> Floats:
    """A Cox model ranks patients by its linear predictor, whatever the horizon."""
    score = sample.scores[key.name]
    if score.predictions is not None:
        return score.predictions.scores[:, 0]
    return score.turned(score.at(key.horizon))


def _on_rows(sample: Sample, key: Key, method: str, rows: Bools, ranking: Floats) -> Concordance:
    followup = sample.followup(rows)
    if method == "harrell":
        return harrell(ranking, followup.time, followup.event, Design())
    assert key.horizon is not None
    # As for the AUC, nobody stands in for the censored beyond the last follow-up.
    event = followup.event if followup.at_risk(key.horizon) else np.zeros_like(followup.event)
    return uno(ranking, followup.time, event, key.horizon, Design())


def _allowance(sample: Sample, *keys: Key) -> Allowance:
    held_out = any(sample.curve(key).cross_validated for key in keys)
    return Allowance(REFITTING if held_out and sample.settings.ci == "auto" else 1.0)


def _widened(index: Concordance, allowance: Allowance) -> Concordance:
    errors, method = index.errors * allowance.factor, allowance.named(index.method)
    return replace(index, errors=errors, method=method)


def concordance(sample: Sample, key: Key, method: str = "harrell") -> Estimate:
    def compute() -> Estimate:
        rows = sample.rows(key)
        index = _on_rows(sample, key, method, rows, _ranking(sample, key)[rows])
        return _widened(index, _allowance(sample, key)).estimate(sample.settings.level)

    return sample.remembered(("concordance", key, method), compute)


def corrected(sample: Sample, key: Key) -> Estimate | None:
    """Harrell's C of the final model on its own rows, less its optimism, where that was measured.

    The interval is moved and widened as the corrected AUC's is.
    """
    model = sample.scores[key.name].predictions
    if model is None or model.validation.optimism is None or key.group != sample.train:
        return None
    ranking = model.final.training_scores[:, 0]
    index = _on_rows(sample, key, "harrell", training_rows(sample), ranking)
    index = _widened(index, Allowance(REFITTING if sample.settings.ci == "auto" else 1.0))
    value = float(np.clip(index.value - model.validation.optimism, 0, 1))
    return replace(index, value=value, method="optimism-corrected").estimate(sample.settings.level)


def compared(sample: Sample, a: Key, b: Key, method: str, alternative: str) -> Comparison:
    """On the rows that both scores have."""

    def compute() -> Comparison:
        rows, allowance = sample.rows(a) & sample.rows(b), _allowance(sample, a, b)
        first, second = (
            _widened(_on_rows(sample, key, method, rows, _ranking(sample, key)[rows]), allowance)
            for key in (a, b)
        )
        return first.compare(second, level=sample.settings.level, alternative=alternative)

    return sample.remembered(("concordances", a, b, method, alternative), compute)


def _key(sample: Sample, name: Any, method: str, horizon: Any, group: Any) -> Key:
    """Harrell's C needs no horizon. Of a column for each horizon, it is then that of the last."""
    check_censored(sample, "concordance")
    if horizon is None and method == "harrell":
        horizon = sample.horizons[-1]
    return selectors.key(sample, name, None, group, horizon)


def asked(sample: Sample, name: Any, method: Any, horizon: Any, group: Any) -> Estimate:
    method = one_of(method, "method", METHODS)
    return concordance(sample, _key(sample, name, method, horizon, group), method)


def asked_to_compare(
    sample: Sample, names: tuple[Any, Any], method: Any, alternative: Any, horizon: Any, group: Any
) -> Comparison:
    method = one_of(method, "method", ("auto", *METHODS)).replace("auto", "harrell")
    a, b = (_key(sample, name, method, horizon, group) for name in names)
    return compared(sample, a, b, method, one_of(alternative, "alternative", ALTERNATIVES))
