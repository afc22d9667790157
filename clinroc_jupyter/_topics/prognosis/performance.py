"""Discrimination, calibration and net benefit at every horizon, side by side."""

from collections.abc import Iterator
from dataclasses import replace

from clinroc_jupyter._report.draft import (
    STUBS,
    Columns,
    Draft,
    Row,
    each,
    frame,
    identity,
    limits,
    without_repeats,
)
from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._study.prediction import forecasts, headline
from clinroc_jupyter._study.prediction.nesting import nested_pairs
from clinroc_jupyter._study.prognosis.concordance import check_censored
from clinroc_jupyter._study.risks import HorizonCalibration, not_a_risk
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.accuracy.accuracy import across
from clinroc_jupyter._topics.comparisons.differences import added_value
from clinroc_jupyter._topics.risks import curves
from clinroc_jupyter._topics.shared.leading import MOST_IN_FULL, leader, measured
from clinroc_jupyter._topics.topic import TableKind, Topic
from clinroc_jupyter.errors import RocError

_COLUMNS: Columns = {
    **{key: style for key, style in STUBS.items() if key != "name"},
    "auc": "decimal",
    **each("percent", "expected", "observed"),
    "brier": "decimal",
    "threshold": "threshold",
    **each("decimal", "net_benefit", "treat_all"),
}


def _keys(study: Study) -> list[Key]:
    """Of the primary score, if it is a risk by each horizon."""
    if not curves.has_risks(study):
        return []
    cohorts = {key.group for key in study.score_keys()}
    return [k for k in curves.stated(study) if k.name == leader(study) and k.group in cohorts]


def _calibration(study: Study, key: Key) -> HorizonCalibration:
    measures = forecasts.calibration(study.sample, key)
    assert isinstance(measures, HorizonCalibration)
    return measures


def _threshold(study: Study, key: Key) -> int:
    """In per cent: the observed risk where the model was developed, as a round number."""
    first = next(other for other in _keys(study) if other.horizon == key.horizon)
    observed = 100 * _calibration(study, first).observed.value
    step = 5 if observed > 10 else 1
    return min(max(step * round(observed / step), 1), 95)


def _row(study: Study, key: Key) -> Row:
    measures = _calibration(study, key)
    benefit = forecasts.decision_curve(study, key).iloc[_threshold(study, key) - 1]
    row = identity(study, key) | limits("auc", headline.leading(study.sample, key))
    row |= {"expected": measures.expected.value, **limits("observed", measures.observed)}
    row["brier"] = measures.brier.value
    return row | {name: benefit[name] for name in ("threshold", "net_benefit", "treat_all")}


def _table(study: Study) -> Draft:
    check_censored(study.sample, "performance")
    say, sample = Writer(study), study.sample
    if not (keys := _keys(study)):
        if sample.scores[leader(study)].predicted_risk:
            raise RocError("performance_needs_risks", name=leader(study))
        raise not_a_risk(sample.scores[leader(study)])
    rows, notes = [_row(study, key) for key in keys], []
    for key in keys:
        where = say.where(replace(key, horizon=None))
        if sample.is_apparent(key):
            notes.append(
                say(
                    f"performance.fitted.{headline.leads_with(sample, key) or 'apparent'}",
                    where=where,
                )
            )
        elif sample.curve(key).cross_validated:
            notes.append(say("performance.fitted.held_out", where=where))
    notes.append(say("performance.threshold", where=say.where(Key("", group=keys[0].group))))
    titles = {key: say(f"performance.{key}") for key in ("expected", "observed", "net_benefit")}
    titles["threshold"] = say("performance.at")
    spans = dict.fromkeys(("expected", "observed"), say("performance.risk"))
    spans |= dict.fromkeys(("threshold", "net_benefit", "treat_all"), say("column.net_benefit"))
    caption = say("performance.caption", name=say.nouns.called(keys[0].name))
    printed = without_repeats(rows, "group")
    return Draft(frame(rows), _COLUMNS, notes, printed, titles, spans, {"name": "score"}, caption)


def _areas(say: Writer, name: str, see: str = "") -> str:
    """In the cohort that counts."""
    sample, cohort = say.sample, say.subject.cohort
    keys = [Key(name, group=cohort, horizon=horizon) for horizon in sample.horizons[:MOST_NAMED]]
    if cohort is None or not keys[1:] or not sample.scores[name].present.all():
        return across(say, keys, see)
    values = (
        say(
            "results.there",
            where=say.where(replace(key, group=None)),
            value=say.auc(key, first=key is keys[0]),
        )
        for key in keys
    )
    called, where = say.nouns.called(name), say.where(Key(name, group=cohort))
    return say("performance.areas", name=called, where=where, values=say.series(values), see=see)


def _brief_methods(say: Writer) -> Iterator[str]:
    if say.subject.cohort is None:
        tests = (pair.test for pair in nested_pairs(say.sample) if pair.large == leader(say.study))
        yield from dict.fromkeys(say(f"methods.nested.{test.method}") for test in tests)


def _results(say: Writer) -> Iterator[str]:
    yield _areas(say, leader(say.study), say.see("table.performance", "plot.roc"))
    if len(others := say.subject.comparators) < MOST_IN_FULL:
        yield from (_areas(say, name) for name in others)
    if say.subject.cohort is None:  # no other test compares a model with what it contains
        yield from added_value(say, [leader(say.study)])


def _abstract(say: Writer) -> Iterator[str]:
    if scores := measured(say.study):
        yield _areas(say, leader(say.study, scores))
    if say.subject.cohort is None:
        yield from added_value(say, [leader(say.study)], brief=True)


def of_a_risk(study: Study) -> bool:
    return bool(_keys(study))


TOPIC = Topic(
    section="accuracy",
    applies=lambda study: study.sample.time is not None,
    tables=(TableKind("performance", _table, of_a_risk),),
    brief_methods=_brief_methods,
    brief_results=_results,
    abstract=_abstract,
)
