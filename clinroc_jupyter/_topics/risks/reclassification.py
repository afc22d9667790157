"""Whether later predicted risks improve on the first: NRI and IDI."""

from collections.abc import Iterator
from dataclasses import replace

from clinroc_jupyter._report.draft import STUBS, Columns, Draft, each, frame, identity, limits
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.prediction import forecasts
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.risks import curves
from clinroc_jupyter._topics.risks.calibration import on_censoring
from clinroc_jupyter._topics.topic import TableKind, Topic
from clinroc_jupyter.errors import RocError

_MEASURES = each("decimal", "nri", "nri_events", "nri_nonevents", "idi")
_COLUMNS: Columns = {**each("score", "name", "versus"), **STUBS, **_MEASURES}


def _pairs(study: Study) -> list[tuple[Key, Key]]:
    """The first score of probabilities as the old model, against each later one."""
    keys = curves.risk_keys(study)
    pairs = [(replace(key, name=keys[0].name), key) for key in keys if key.name != keys[0].name]
    return [(old, new) for old, new in pairs if old in keys]


def _table(study: Study) -> Draft:
    rows = []
    for old, new in _pairs(study):
        changes = forecasts.reclassification(study.sample, old, new)
        rows.append(identity(study, new) | {"versus": old.name})
        for name in _MEASURES:
            rows[-1] |= limits(name, getattr(changes, name))
    if not rows:
        raise RocError("table_needs_two_risks")
    notes = [Words(study.language)("footnote.reclassification"), on_censoring(study)]
    if study.sample.scheme is not None:
        notes.append(Words(study.language)("footnote.reclassified_models"))
    return Draft(frame(rows), _COLUMNS, [*notes, *curves.on_assumed(study)])


def _methods(say: Writer) -> Iterator[str]:
    if not curves.on_assumed(say.study):
        yield say("methods.reclassification")


TOPIC = Topic(
    section="risks",
    applies=lambda study: curves.has_risks(study) and bool(_pairs(study)),
    tables=(TableKind("reclassification", _table),),
    methods=_methods,
)
