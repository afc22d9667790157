"""Rule-out, grey and rule-in zones, or any strata of a score."""

import math
from collections.abc import Iterator
from dataclasses import replace

from clinroc_jupyter._report import formats, titles
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, each, frame, identity, limits
from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._stats.fourfold import EMPTY_CELL
from clinroc_jupyter._study.diagnosis.zones import (
    Zone,
    division_of,
    edge_in_points,
    edges_of,
    zoned_keys,
    zones_of,
)
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.shared import footnotes
from clinroc_jupyter._topics.shared.leading import leader
from clinroc_jupyter._topics.topic import TableKind, Topic
from clinroc_jupyter._topics.yes_no.tables import is_weighted
from clinroc_jupyter.errors import RocError

_COLUMNS: Columns = {
    "zone": "label",
    **each("count", "cases", "controls"),
    "share": "percent",
    "likelihood_ratio": "multiple",
    "probability": "percent",
}


def _edge_text(study: Study, key: Key, edge: float) -> str:
    score = study.sample.scores[key.name]
    return edge_in_points(study, key, edge) or score.text(-edge if score.lower else edge)


def _range(study: Study, key: Key, zone: Zone, words: Words) -> str:
    """``0.3 to <0.7``; for grades, those in the zone."""
    score = study.sample.scores[key.name]
    if score.graded:
        inside = [
            text
            for rank, text in sorted(score.texts.items())
            if zone.low < rank < zone.high or rank == (zone.high if score.lower else zone.low)
        ]
        if len(inside) > 1:
            return words("zones.between", low=inside[0], high=inside[-1])
        return inside[0] if inside else formats.UNDEFINED
    low, high = (_edge_text(study, key, edge) for edge in (zone.low, zone.high))
    if math.isinf(zone.low):
        return f"≤ {high}" if score.lower else f"< {high}"
    if math.isinf(zone.high):
        return f"> {low}" if score.lower else f"≥ {low}"
    low, high = (f">{low}", high) if score.lower else (low, f"<{high}")
    return words("zones.between", low=low, high=high)


def _with_unit(study: Study, key: Key, text: str) -> str:
    if edge_in_points(study, key, edges_of(study, key.name, key.horizon)[0]):
        return Words(study.language)("zones.points", range=text)
    unit = titles.unit(study, key.name)
    return f"{text} {unit}" if unit and not study.sample.scores[key.name].graded else text


def zone_title(study: Study, key: Key, zone: Zone) -> str:
    return _with_unit(study, key, _range(study, key, zone, Words(study.language)))


def _has_grey_zone(study: Study, key: Key) -> bool:
    """Strata of a risk over time rule nothing in or out, and nor do tertiles or bands of points."""
    division, edges = division_of(study, key.name), edges_of(study, key.name)
    strata = study.sample.time is not None or division.quantiles or division.points
    return len(edges) == 2 and not strata


def _table(study: Study) -> Draft:
    if not (keys := zoned_keys(study)):
        raise RocError("table_needs_zones")
    say, rows, printed = Writer(study), [], []
    for key in keys:
        score, zones = study.sample.scores[key.name], zones_of(study, key)
        heading: Row = dict.fromkeys(
            [*_COLUMNS, "likelihood_ratio_low", "probability_low"], Cell("")
        )
        printed.append(heading | {"zone": Cell(titles.curve_title(study, key))})
        for zone in zones:
            evidence, title = zone.evidence, zone_title(study, key, zone)
            below, above = (score.cutoff(-e if score.lower else e) for e in (zone.low, zone.high))
            row = identity(study, key) | {"zone": _range(study, key, zone, Words("en"))}
            row |= {"edge_below": below, "edge_above": above}
            row |= {"cases": evidence.cases, "controls": evidence.controls, "share": evidence.share}
            row |= limits("likelihood_ratio", evidence.likelihood_ratio)
            rows.append(row | limits("probability", evidence.probability))
            if _has_grey_zone(study, key):
                title = say("zones.named", meaning=say(f"zones.meaning.{zone.rank}"), zone=title)
            printed.append(rows[-1] | {"zone": Cell(title, indent=True)})
    notes = [footnotes.on_outcome(study), say("zones.footnote"), _on_prevalence(say)]
    if _has_empty_zone(study):
        notes.append(say("footnote.empty_cell"))
    if is_weighted(study):
        notes.append(say("zones.weighted"))
    return Draft(frame(rows), _COLUMNS, notes, printed)


def _has_empty_zone(study: Study) -> bool:
    zones = (zone for key in zoned_keys(study) for zone in zones_of(study, key))
    return any(zone.evidence.likelihood_ratio.method == EMPTY_CELL for zone in zones)


def _on_prevalence(say: Writer) -> str:
    stated = say.study.choice.prevalence
    return say("zones.stated", prevalence=formats.level(stated)) if stated else say("zones.own")


def _divisions(say: Writer) -> str:
    study, texts = say.study, []
    for name, key in {key.name: key for key in zoned_keys(study)}.items():
        each_edge = (_edge_text(study, key, edge) for edge in edges_of(study, name, key.horizon))
        edges = _with_unit(study, key, say.names(each_edge))
        if quantiles := division_of(study, name).quantiles:
            where = say.where(Key(name, group=study.sample.train))
            texts.append(
                say(
                    "zones.divided_at_quantiles",
                    name=say.nouns.called(name),
                    quantiles=say(f"zones.quantiles.{quantiles}"),
                    where=where,
                    edges=edges,
                )
            )
        else:
            texts.append(say("zones.divided", name=say.nouns.called(name), edges=edges))
    return say.series(texts)


def _is_told(say: Writer) -> bool:
    """A paper on follow-up has its risk groups in place of this table."""
    return not say.places or "table.zones" in say.places


def _methods(say: Writer) -> Iterator[str]:
    if not _is_told(say):
        return
    yield say("zones.methods_brief", divisions=_divisions(say))
    yield say("zones.methods")
    if _has_empty_zone(say.study):
        yield say("zones.methods_empty")
    yield _on_prevalence(say)


def _brief_methods(say: Writer) -> Iterator[str]:
    if say.holds("table.zones"):
        yield say("zones.methods_brief", divisions=_divisions(say))


def _defined(study: Study) -> list[Key]:
    """The primary score's come first."""
    keys = [key for key in zoned_keys(study) if study.sample.curve(key).defined]
    return sorted(keys, key=lambda key: key.name != leader(study))


def _results(say: Writer) -> Iterator[str]:
    keys = _defined(say.study)[:MOST_NAMED] if _is_told(say) else []
    return (_outer_zones(say, key) for key in keys)


def _brief_results(say: Writer) -> Iterator[str]:
    """Of the first curve, where it was validated."""
    keys = _defined(say.study) if say.holds("table.zones") else []
    for key in [key for key in keys if replace(key, group=keys[0].group) == keys[0]][:2][-1:]:
        yield _outer_zones(say, key)


def _outer_zones(say: Writer, key: Key) -> str:
    study, stated = say.study, say.study.choice.prevalence
    zones = sorted(zones_of(study, key), key=lambda zone: zone.rank)
    zones = [zone for zone in zones if zone.evidence.share > 0]
    values = {"name": say.nouns.called(key.name), "where": say.where(key), "rows": say.nouns.rows()}
    values["see"] = say.see("table.zones")
    if key.positive is not None:
        values["name"] = titles.curve_title(study, Key(key.name, key.positive))
    if len(zones) == 1:
        return say("zones.single", **values, zone=zone_title(study, key, zones[0]))
    values["at"] = say("zones.at", prevalence=formats.level(stated)) if stated else ""
    for end, zone in (("out", zones[0]), ("in", zones[-1])):
        evidence = zone.evidence
        values[f"{end}_zone"] = zone_title(study, key, zone)
        values[f"{end}_share"] = say.number(evidence.share, "percent")
        values[f"{end}_ratio"] = say.estimate(
            evidence.likelihood_ratio, "multiple", first=end == "out"
        )
        values[f"{end}_probability"] = say.estimate(evidence.probability, "percent", first=False)
    grey = say.number(zones[1].evidence.share, "percent")
    three = len(zones) == 3 and _has_grey_zone(study, key)
    return say("zones.grey" if three else "zones.strata", **values, grey_share=grey)


TOPIC = Topic(
    section="zones",
    applies=lambda study: bool(zoned_keys(study)),
    tables=(TableKind("zones", _table),),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_brief_results,
)
