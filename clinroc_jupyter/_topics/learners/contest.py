"""Several models in one table, and whether any is clearly better than the regression."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, each, frame, limits, without_repeats
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.results import Estimate
from clinroc_jupyter._study.accuracy.comparisons import Pair
from clinroc_jupyter._study.prediction import forecasts
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import subject_of
from clinroc_jupyter._topics.comparisons import differences
from clinroc_jupyter._topics.models import names
from clinroc_jupyter._topics.shared import footnotes, rows
from clinroc_jupyter._topics.shared.leading import area, decisive
from clinroc_jupyter._topics.topic import TableKind, Topic
from clinroc_jupyter.errors import RocError

_OF_THE_AUC = ("name", "group", "n", "auc", "auc_low", "auc_high")
_RATES = ("sensitivity", "specificity")
_CALIBRATION = ("brier", "slope", "intercept")
_COLUMNS: Columns = {
    "group": "group",
    "name": "score",
    "auc": "decimal",
    **each("percent", *_RATES),
    **each("decimal", "f1", "brier"),
    **each("fixed", "slope", "intercept"),
    "p_holm": "p",
}
_UNPRINTED: Columns = {"n": "count", "versus": "score", "difference": "decimal", "p_value": "p"}


def _models(study: Study) -> list[str]:
    return [model.name for model in names.predictions(study)]


def _comparable(study: Study) -> bool:
    return len(_models(study)) > 1 and study.sample.time is None and not study.sample.class_codes


def _applies(study: Study) -> bool:
    learns = any(not model.model.regression for model in names.predictions(study))
    return learns and _comparable(study) and subject_of(study).primary in _models(study)


def _regression(study: Study) -> str | None:
    """The first that was typed, ours or scikit-learn's."""
    for predictions in names.predictions(study):
        model = predictions.model
        last = getattr(model.estimator, "steps", [("", model.estimator)])[-1][1]
        if model.regression or type(last).__name__.startswith("LogisticRegression"):
            return predictions.name
    return None


def _against(study: Study, reference: str | None, setting: Key) -> dict[str, Pair]:
    """Each model that has a valid test against it. Holm's family is that of every comparison."""
    tested = (p for p in differences.pairs(study, setting) if not math.isnan(p.p_holm))
    paired = {p.other(reference): p for p in tested if reference and reference in p.names}
    return {name: paired[name] for name in _models(study) if name in paired}


def _gain(pair: Pair, name: str) -> Estimate:
    """That model's AUC less the other's."""
    gain = pair.comparison.difference
    turned = replace(gain, value=-gain.value, low=-gain.high, high=-gain.low)
    return gain if pair.first.name == name else turned


def _row(study: Study, key: Key) -> Row:
    sample, reference = study.sample, _regression(study)
    every = rows.area(study, key)
    row: Row = {column: value for column, value in every.items() if column in _OF_THE_AUC}
    point = study.point(key)
    for name in (*_RATES, "f1"):
        row |= limits(name, getattr(point, name))
    known = sample.scores[key.name].probabilities and sample.curve(key).defined
    for name in _CALIBRATION:
        measure = getattr(forecasts.calibration(sample, key), name) if known else Estimate(math.nan)
        row |= limits(name, measure)
    pair = _against(study, reference, key).get(key.name)
    row |= {"versus": reference}
    row |= limits("difference", _gain(pair, key.name) if pair else Estimate(math.nan))
    p_value, p_holm = (pair.comparison.p_value, pair.p_holm) if pair else (math.nan, math.nan)
    return row | {"p_value": p_value, "p_holm": p_holm}


def _table(study: Study) -> Draft:
    if not _comparable(study):
        raise RocError("needs_two_models")
    say, sample, reference = Writer(study), study.sample, _regression(study)
    keys = [key for key in study.score_keys() if key.name in _models(study)]
    keys.sort(key=lambda key: -1 if key.group is None else sample.group_codes.index(key.group))
    numbers = [_row(study, key) for key in keys]
    # Only the AUC has room for its interval. The supplement's tables have the others.
    printed = [
        {k: v for k, v in row.items() if k.startswith("auc") or not k.endswith(("_low", "_high"))}
        | ({"p_holm": Cell(say("learners.reference"))} if row["name"] == reference else {})
        for row in numbers
    ]
    methods = frame(rows.area(study, key) for key in keys)
    notes = [footnotes.on_outcome(study), footnotes.on_auc(study, methods)]
    if any(sample.validation(key) in ("out-of-fold", "out-of-bag") for key in keys):
        notes.append(
            say("learners.footnote.held_out", where=say.where(Key("", group=sample.train)))
        )
    if apparent := [key.name for key in keys if sample.is_apparent(key)]:
        notes.append(say("learners.footnote.apparent", names=say.called(apparent)))
    notes += [*footnotes.on_cutoffs(study, keys), say("learners.footnote.calibration")]
    if study.choice.prevalence is not None:
        notes.append(say("learners.footnote.prevalence"))
    titles = {"name": say("learners.model"), "group": say("learners.cohort")}
    if reference is not None:
        adjusted = differences.adjusted(study, keys[0])
        entry = "learners.footnote.holm" if adjusted else "learners.footnote.p"
        notes.append(say(entry, name=say.nouns.called(reference)))
        titles["p_holm"] = say("column.p_value")
    stubs = ("group",) if sample.train is not None else ()
    return Draft(
        frame(numbers), _COLUMNS, notes, without_repeats(printed, *stubs), titles, {}, _UNPRINTED
    )


def _range(say: Writer) -> Iterator[str]:
    study, setting = say.study, decisive(say.study)
    areas = sorted(area(study, replace(setting, name=name)) for name in _models(study))
    if areas[0] >= 0:
        ends = {"low": say.number(areas[0]), "high": say.number(areas[-1]), "count": len(areas)}
        yield say("learners.range", **ends, where=say.where(setting), see=say.see("table.models"))


def _verdict(say: Writer, *, abstract: bool = False) -> Iterator[str]:
    """In the cohort that counts. The primary model is set against the regression in full."""
    study, primary, setting = say.study, say.subject.primary, decisive(say.study)
    if (reference := _regression(study)) is None:
        yield from differences.headline(say)
        return
    against, alpha = _against(study, reference, setting), 1 - study.sample.settings.level
    differing = [name for name, pair in against.items() if pair.p_holm < alpha]
    better = [name for name in differing if _gain(against[name], name).value > 0]
    values = {"regression": say.nouns.called(reference), "where": say.where(setting)}
    symbol = say("results.adjusted_p") if differences.adjusted(study, setting) else "P"
    if pair := against.pop(primary, None):
        relation = "higher" if primary in better else "lower" if primary in differing else "alike"
        yield say(
            f"learners.verdict.{relation}",
            **values,
            **say.limits(_gain(pair, primary)),
            name=say.nouns.called(primary),
            level=say.level,
            test=say.p_value(pair.p_holm, symbol),
            see="" if abstract else say.see("table.comparisons"),
        )
    if abstract and primary != reference:
        return
    if winners := [name for name in against if name in better]:
        tests = {"p": symbol, "alpha": say.alpha}
        yield say("learners.verdict.winners", **values, **tests, names=say.called(winners))
    if rest := [name for name in against if name not in better]:
        every_other = len(rest) == len(_models(study)) - 1
        entry = "learners.verdict.none" if every_other else "learners.verdict.rest"
        yield say(entry, **values, names=say.called(rest), count=len(rest))


def _results(say: Writer) -> Iterator[str]:
    yield from _range(say)
    yield from _verdict(say)


TOPIC = Topic(
    section="comparisons",
    applies=_applies,
    tables=(TableKind("models", _table),),
    results=_results,
    brief_results=_results,
    abstract=partial(_verdict, abstract=True),
    answers={"difference": _verdict},
    prepare=lambda study: [partial(_table, study)],
)
