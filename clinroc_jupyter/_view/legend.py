"""Which curves a view draws, with their names and colours. Charts and the panel both read this."""

from dataclasses import dataclass
from typing import Any, Literal

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.titles import curve_title
from clinroc_jupyter._study.accuracy.coordinates import legend_area
from clinroc_jupyter._study.prediction import headline
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._view import curves
from clinroc_jupyter._view.view import View


@dataclass(frozen=True)
class Entry:
    """``id`` is what ``View.hidden`` lists."""

    id: str
    key: Key
    title: str
    tone: int
    dash: Literal["solid", "dashed", "dotted"]
    hidden: bool
    selected: bool


def entries(study: Study, view: View) -> list[Entry]:
    """``study`` is already the one that ``shown`` gives."""
    chosen, keys = curves.selected(study, view), curves.listed(study, view)
    named = len(study.names) > 1
    across_groups = len({key.group for key in keys}) > 1
    listed = []
    for place, key in enumerate(keys):
        # A lone score is named only where nothing else would name its curve.
        alone = not (across_groups or study.sample.outcome.multiclass or len(keys) > 1)
        title = curve_title(study, key, named=named or alone, pooled=across_groups)
        identity, hidden = curves.identity(study, key), curves.is_hidden(study, view, key)
        dash: Any = {"macro": "dashed", "micro": "dotted"}.get(key.average or "", "solid")
        tone = _tone(study, key, place, chosen.name)
        listed.append(Entry(identity, key, title, tone, dash, hidden, key == chosen))
    return listed


def measure(study: Study, view: View) -> str:
    """What ``value`` gives: ``AUC (95% CI)``."""
    if view.kind == "pr" and study.choice.prevalence is not None:  # which has no interval
        return Words(study.language)("column.average_precision")
    words, level = Words(study.language), formats.level(study.sample.settings.level)
    name = "average_precision" if view.kind == "pr" else "auc_smooth" if _fitted(view) else "auc"
    return words("format.with_interval", name=words(f"column.{name}"), level=level)


def value(study: Study, view: View, entry: Entry) -> Cell:
    roc_curve = study.sample.roc_curve(entry.key)
    if view.kind == "pr":
        return formats.estimate(Words(study.language), legend_area(study, entry.key))
    smooth = (
        _fitted(view)
        and entry.key.average is None
        and not study.sample.scores[entry.key.name].yes_no
    )
    words = Words(study.language)
    if smooth:
        return formats.estimate(words, roc_curve.smooth_auc())
    cell = formats.estimate(words, headline.reported(study.sample, entry.key))
    if not headline.replaces_apparent(study.sample, entry.key):
        return cell
    apparent = formats.decimal(roc_curve.area)
    return Cell(cell.text, words("chart.beside_apparent", interval=cell.detail, apparent=apparent))


def _fitted(view: View) -> bool:
    return view.smooth and not view._empirical


def _tone(study: Study, key: Key, place: int, chosen: str) -> int:
    """A class or an average keeps its colour while others are switched on and off."""
    classes = len(study.sample.class_codes)
    if not classes:
        return place
    score = study.names.index(key.name)
    if key.positive is not None and key.name == chosen:
        return key.positive
    return classes + (score if len(study.names) > 1 else int(key.average == "micro"))
