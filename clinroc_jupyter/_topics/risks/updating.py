"""Recalibrating predicted risks to patients who had no part in making them."""

import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial

import numpy as np
from scipy.special import expit

from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import (
    STUBS,
    Columns,
    Draft,
    each,
    frame,
    identity,
    without_repeats,
)
from clinroc_jupyter._report.titles import horizon_title
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.regression.calibration import Update, log_odds
from clinroc_jupyter._study.prediction import forecasts
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.models import equations, names
from clinroc_jupyter._topics.risks import calibration, curves
from clinroc_jupyter._topics.shared.leading import decisive
from clinroc_jupyter._topics.topic import TableKind, Topic
from clinroc_jupyter.errors import RocError

_COLUMNS: Columns = {**STUBS, "method": "label", **each("decimal", "intercept", "slope", "brier")}


def _keys(study: Study) -> list[Key]:
    """Not in the rows that made the risks; nor for a class, whose risks would not add up to 1."""
    sample = study.sample

    def is_new(key: Key) -> bool:
        score = sample.scores[key.name]
        made_here = score.fitted_here or score.in_sample
        return not made_here or (sample.train is not None and key.group != sample.train)

    stated = curves.stated(study) if curves.has_risks(study) else []
    return [key for key in stated if key.positive is None and is_new(key)]


def _certain(study: Study, key: Key) -> list[float]:
    """What risks of exactly 0 or 1, which have no log odds, were taken to be."""
    risks = study.sample.curve(key).score
    return [*np.unique(expit(log_odds(risks)[(risks == 0) | (risks == 1)]))]


def _of_predictors(study: Study, key: Key, update: Update) -> str:
    """A logistic model's own equation with the update multiplied in; nothing for any other."""
    model = study.sample.scores[key.name].predictions
    if model is None or key.horizon is not None or _certain(study, key):
        return ""
    if model.final.regression is None or not equations.lines(study, model):
        return ""
    (old,) = model.final.regression.equations
    rows = model.final.encoder.filled(model.final.table.values)
    new = replace(
        old,
        intercept=update.intercept + update.slope * old.intercept,
        summands=tuple(replace(s, coefficient=update.slope * s.coefficient) for s in old.summands),
    )
    titles = (names.plain_title, names.level_title, horizon_title)
    return new.rounded(rows).lines(*(partial(title, study) for title in titles))[0]


def _of_risk(update: Update) -> str:
    factor = "" if update.slope == 1 else f"{abs(update.slope):.6f} × "
    sign = "-" if update.slope < 0 else "+"
    return f"logit(P) = {update.intercept:z.6f} {sign} {factor}logit(P0)"


def _equations(say: Writer, key: Key) -> Iterator[str]:
    study, in_full = say.study, False
    model = say.sample.scores[key.name].predictions
    # A learner's risks cannot be worked out by hand, so the table's a and b say all there is.
    by_hand = model is None or model.final.regression is not None
    about = {"name": say.nouns.called(key.name), "where": say.where(key)}
    for method, update in forecasts.updates(say.sample, key).items():
        if math.isnan(update.slope):
            yield say("updating.no_slope", **about)
        elif method != "none" and by_hand:
            written = _of_predictors(study, key, update)
            in_full = bool(written)
            what = say(f"updating.what.{method}")
            yield say("updating.equation", **about, what=what, equation=written or _of_risk(update))
    if certain := _certain(study, key):
        yield say("updating.certain", **about, risks=[f"{risk:.15g}" for risk in certain])
    if in_full and model:
        yield from equations.instructions(study, model)


def _table(study: Study) -> Draft:
    say, keys = Writer(study), _keys(study)
    if not keys:
        raise RocError("table_needs_new_patients")
    rows = [
        identity(study, key) | {"method": method} | asdict(update)
        for key in keys
        for method, update in forecasts.updates(study.sample, key).items()
    ]
    printed = [row | {"method": Cell(say(f"updating.method.{row['method']}"))} for row in rows]
    notes = [say("updating.footnote"), calibration.on_censoring(study)]
    notes += [note for key in keys for note in _equations(say, key)]
    return Draft(
        frame(rows),
        _COLUMNS,
        notes,
        without_repeats(printed, *identity(study, keys[0])),
        titles={key: say(f"updating.column.{key}") for key in ("method", "intercept", "slope")},
    )


def _methods(say: Writer) -> Iterator[str]:
    yield say("updating.methods")


def _brief_methods(say: Writer) -> Iterator[str]:
    if say.holds("table.updating"):
        yield from _methods(say)


def _results(say: Writer) -> Iterator[str]:
    """Of one poorly calibrated curve, the decisive one first; or for a table in the main text."""
    told = [key for key in curves.described(say.study) if key in _keys(say.study)]
    told.sort(key=lambda key: key != decisive(say.study))
    poor = [key for key in told if calibration.faults(say, key)]
    for key in (poor or (told if say.holds("table.updating") else []))[:1]:
        updates = forecasts.updates(say.sample, key)
        sloped = "slope" in calibration.faults(say, key) and math.isfinite(updates["slope"].slope)
        method = "slope" if sloped else "intercept"
        yield say(
            "updating.results",
            name=say.nouns.called(key.name),
            where=say.where(key),
            what=say(f"updating.what.{method}"),
            before=say.number(updates["none"].brier),
            after=say.number(updates[method].brier),
            see=say.see("table.updating"),
        )


def _brief_results(say: Writer) -> Iterator[str]:
    if say.holds("table.updating", "table.calibration", "plot.calibration"):
        yield from _results(say)


TOPIC = Topic(
    section="risks",
    applies=lambda study: bool(_keys(study)),
    tables=(TableKind("updating", _table),),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_brief_results,
    answers={"calibration": _results},
)
