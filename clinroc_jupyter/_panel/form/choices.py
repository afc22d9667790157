"""What has been chosen in the form, and what each of its controls does to that."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from clinroc_jupyter._cell.values import amounts
from clinroc_jupyter._models.model import TIMED, Model
from clinroc_jupyter._panel.form.columns import Columns
from clinroc_jupyter._syntax.answers import Answer
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter.errors import RocError

Item = TypeVar("Item")

KINDS = ("markers", "tests", "model", "prognosis", "readers")
UNKNOWN = "unknown"  # in place of a comparison: the value means "not known"
COMPARISONS = ("=", "≠", "≥", ">", "≤", "<", UNKNOWN)
_LISTS = {"marker": "markers", "lower": "lower", "described": "described", "combination": "rules"}


@dataclass(frozen=True)
class Modality:
    """One way of reading the same patients: a column for each reader."""

    name: str = ""
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class KeptChoices:
    """What a pasted cell has beyond the form's controls. ``names`` are all its scores, in order."""

    scores: Mapping[str, Any] = field(default_factory=dict)
    keywords: Mapping[str, Any] = field(default_factory=dict)
    data: Mapping[str, Any] = field(default_factory=dict)
    view: Mapping[str, Any] = field(default_factory=dict)
    model: Model | None = None
    model_name: str | None = None
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Choices:
    """Columns and labels are held by name, so they outlast a corrected file or another sheet.

    ``left_out`` are the outcome's labels that are neither cases nor controls. ``drafts`` has what
    is being put together in a row of controls, until its button adds it. ``controls_named``
    says that the user has chosen the controls, and ``answers`` are those that no control shows.
    """

    kind: str = "markers"
    outcome: str | None = None
    positive: tuple[Any, ...] = ()
    left_out: tuple[Any, ...] = ()
    controls_named: bool = False
    competing: tuple[Any, ...] = ()
    time: str | None = None
    horizons: str = ""
    markers: tuple[str, ...] = ()
    lower: tuple[str, ...] = ()
    orders: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    screening: bool = False
    rules: tuple[str, ...] = ()
    modalities: tuple[Modality, ...] = (Modality(),)
    model: str | None = None
    select: str | None = None
    # None until the user edits them: the model then combines the markers.
    predictors: tuple[str, ...] | None = None
    categories: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    by: str | None = None
    train: Any = None
    split: float | None = None
    described: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    unknown: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    defined: Mapping[str, str] = field(default_factory=dict)
    answers: tuple[Answer, ...] = ()
    drafts: Mapping[str, Any] = field(default_factory=dict)
    kept: KeptChoices = field(default_factory=KeptChoices)

    @property
    def features(self) -> tuple[str, ...]:
        return self.markers if self.predictors is None else self.predictors


def chosen(choices: Choices, columns: Columns | None, *does: Any) -> Choices:
    """The choices after one control of the form was used."""
    match does:
        case "kind", kind:
            return _with_kind(choices, kind)
        case "outcome", name if columns:
            return _with_outcome(choices, columns, name)
        case "positive", label if columns:
            return _with_positive(choices, columns, label)
        case "left_out", label:
            return replace(choices, left_out=_toggled(choices.left_out, label), controls_named=True)
        case "competing", label:
            return replace(choices, competing=_toggled(choices.competing, label))
        case "marker" | "lower" | "described" | "combination" as action, name, on:
            listed: Any = _switched(getattr(choices, _LISTS[action]), name, on=on)
            return replace(choices, **{_LISTS[action]: listed})
        case "predictor", name, on:
            return replace(choices, predictors=_switched(choices.features, name, on=on))
        case "grade", name, label:
            order = _toggled(choices.orders.get(name, ()), label)
            return replace(choices, orders={**choices.orders, name: order})
        case "reference", name, label:
            others = _without(choices.categories, name)
            return replace(choices, categories=others | ({} if label is None else {name: (label,)}))
        case "by", name:
            return replace(choices, by=name, train=None, split=None)
        case "screening" | "model" | "select" | "train" | "split" | "time" as key, value:
            return replace(choices, **{key: value})
        case "type", "horizons", text:
            horizons_of(text)
            return replace(choices, horizons=text)
        case "unanswer", line:
            return replace(choices, answers=tuple(a for a in choices.answers if str(a) != line))
        case ("forget",):
            return replace(choices, kept=KeptChoices())
    return _with_readers(choices, *does) or _with_rows(choices, *does)


def horizons_of(text: str) -> list[float | str]:
    return amounts.horizons(Span.of(1, text.replace("、", ","))) if text.strip() else []


def _switched(items: tuple[Item, ...], item: Item, *, on: bool) -> tuple[Item, ...]:
    others = tuple(other for other in items if other != item)
    return (*others, item) if on else others


def _toggled(items: tuple[Item, ...], item: Item) -> tuple[Item, ...]:
    return _switched(items, item, on=item not in items)


def _without(entries: Mapping[str, Item], *names: str) -> dict[str, Item]:
    return {name: entry for name, entry in entries.items() if name not in names}


def _with_kind(choices: Choices, kind: str) -> Choices:
    model = choices.model
    if kind == "prognosis":
        model = model and (model if model in TIMED else "cox")
    elif model in TIMED or (kind == "model" and model is None):
        model = "logistic"
    return replace(choices, kind=kind, model=model)


def _with_outcome(choices: Choices, columns: Columns, name: str | None) -> Choices:
    """Only 1 and True go without saying; among other labels, none is taken for the disease."""
    labels = columns.labels(name).labels if name else ()
    positive = (labels[labels.index(1)],) if set(labels) == {0, 1} else ()
    choices = replace(choices, left_out=(), controls_named=False, competing=())
    return replace(choices, outcome=name, positive=positive)


def _with_positive(choices: Choices, columns: Columns, label: Any) -> Choices:
    """Of two labels one is the disease; of more, several may be."""
    if choices.outcome and len(columns.labels(choices.outcome).labels) == 2:
        return replace(choices, positive=(label,))
    return replace(choices, positive=_toggled(choices.positive, label), controls_named=False)


def _with_readers(choices: Choices, *does: Any) -> Choices | None:
    modalities = list(choices.modalities)
    match does:
        case ("modality",):
            modalities.append(Modality())
        case "type", "modality", place, name:
            modalities[place] = replace(modalities[place], name=name.strip())
        case "reader", place, name, on:
            columns = _switched(modalities[place].columns, name, on=on)
            modalities[place] = replace(modalities[place], columns=columns)
        case _:
            return None
    return replace(choices, modalities=tuple(modalities))


def _with_rows(choices: Choices, *does: Any) -> Choices:
    """The controls that choose patients, mark values as not known, and derive columns."""
    drafts = choices.drafts
    match does:
        case "draft", "column", name:
            return replace(choices, drafts={**_without(drafts, "value"), "column": name})
        case ("draft", key, value) | ("type", "draft", key, value):
            return replace(choices, drafts={**drafts, key: value})
        case "unknown", name, label:
            values = _toggled(choices.unknown.get(name, ()), label)
            others = _without(choices.unknown, name)
            return replace(choices, unknown=others | ({name: values} if values else {}))
        case "condition", condition:
            return replace(choices, conditions=_toggled(choices.conditions, condition))
        case "undefine", name:
            return replace(choices, defined=_without(choices.defined, name))
        case "add_condition", is_label:
            return _with_condition(choices, is_label=is_label)
        case "add_ratio", usual_name:
            name = str(drafts.get("name", "")).strip() or usual_name
            ratio = f"{_column(drafts['above'])} / {_column(drafts['below'])}"
            return replace(
                choices,
                defined={**choices.defined, name: ratio},
                markers=_switched(choices.markers, name, on=choices.kind != "model"),
                drafts=_without(drafts, "above", "below", "name"),
            )
    raise ValueError(f"the form has no control {does!r}")


def _with_condition(choices: Choices, *, is_label: bool) -> Choices:
    name, value = choices.drafts["column"], choices.drafts.get("value")
    comparison = choices.drafts.get("comparison", "=")
    if value is None or not str(value).strip():
        raise RocError("condition_without_value")
    choices = replace(choices, drafts=_without(choices.drafts, "column", "comparison", "value"))
    if comparison == UNKNOWN:
        return _with_rows(choices, "unknown", name, value)
    if is_label and isinstance(value, str):
        value = f"'{value}'" if '"' in value else f'"{value}"'
    condition = f"{_column(name)} {comparison} {value}"
    return replace(choices, conditions=_switched(choices.conditions, condition, on=True))


def _column(name: str) -> str:
    """In an expression; between backticks, unless it is one plain word."""
    return (
        name if re.fullmatch(r"[^\W\d]\w*", name) and not re.search("[且或]", name) else f"`{name}`"
    )
