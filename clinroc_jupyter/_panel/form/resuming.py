"""Filling the form from a cell. What the form has no control for is kept as the cell has it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from clinroc_jupyter._columns.labels import label_key
from clinroc_jupyter._data.data import EVERY_COLUMN, Data
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._panel.form.choices import Choices, KeptChoices, Modality
from clinroc_jupyter._panel.form.columns import Columns
from clinroc_jupyter._panel.form.pasted import PastedCell
from clinroc_jupyter._study.request.composites import Combination, Readers
from clinroc_jupyter._study.request.settings import as_list
from clinroc_jupyter._syntax.answers import confirmed, recode
from clinroc_jupyter.errors import RocError


def prepared(cell: PastedCell) -> Choices:
    """The cell's choices of rows and columns, under which the others are read."""
    data = cell.keywords.get("data")
    orders = {name: tuple(grades) for name, grades in cell.keywords.get("order", {}).items()}
    if not isinstance(data, Data):
        return Choices(orders=orders)
    answers = [recode(name, changes, "given") for name, changes in (data.recode or {}).items()]
    answers += [confirmed(name, "given") for name in data.confirmed or ()]
    if data.where is not None and not isinstance(data.where, str):
        raise RocError("cell_beyond_form", option="where")
    return Choices(
        orders=orders,
        conditions=(data.where,) if data.where else (),
        defined=dict(data.define or {}),
        unknown=_unknown(data.unknown),
        categories={name: tuple(levels) for name, levels in (data.categories or {}).items()},
        answers=tuple(answers),
        kept=KeptChoices(
            data={key: setting for key in ("labels", "names") if (setting := getattr(data, key))}
        ),
    )


def _unknown(given: Any) -> dict[str, tuple[Any, ...]]:
    by_column = given if isinstance(given, Mapping) else {EVERY_COLUMN: given or ()}
    return {name: tuple(values) for name, values in by_column.items() if values}


def resumed(cell: PastedCell, choices: Choices, columns: Columns) -> Choices:
    """``choices`` are those that ``prepared`` gave, and ``columns`` the table under them."""
    if not isinstance(cell.outcome, str):
        raise RocError("cell_beyond_form", option="~")
    rest = {key: value for key, value in cell.keywords.items() if key not in ("data", "language")}

    def labels(column: str, given: Any) -> tuple[Any, ...]:
        column_labels = columns.labels(column)
        return tuple(column_labels.labels[column_labels.find(label)] for label in _listed(given))

    def taken(key: str, fits: type | tuple[type, ...]) -> Any:
        return rest.pop(key) if isinstance(rest.get(key), fits) else None

    every = columns.labels(cell.outcome).labels
    positive, negative, competing = (
        labels(cell.outcome, rest.pop(key, None)) for key in ("positive", "negative", "competing")
    )
    if not positive and set(every) == {0, 1}:
        positive = (every[every.index(1)],)
    elif not positive and negative:
        positive = tuple(label for label in every if label not in (*negative, *competing))
    counted = (*positive, *negative, *competing) if negative else every
    time, by = taken("time", str), taken("by", str)
    horizons = _listed(rest.pop("horizons", None)) if time else []
    train = labels(by, rest.pop("train", None)) if by else ()
    # A long sheet's modalities are no columns, so what the cell says of them is kept as it is.
    scores = cell.scores.values() if isinstance(cell.scores, Mapping) else ()
    long = any(isinstance(score, Readers) and score.is_long for score in scores)
    as_typed = {key: rest.pop(key) for key in ("order", "lower") if long and key in rest}
    rest.pop("order", None)
    choices = replace(
        choices,
        outcome=cell.outcome,
        positive=positive,
        competing=competing,
        left_out=tuple(label for label in every if label not in counted),
        controls_named=bool(negative),
        time=time,
        horizons=", ".join(
            horizon if isinstance(horizon, str) else f"{horizon:.12g}" for horizon in horizons
        ),
        orders={name: _grades(columns, name, order) for name, order in choices.orders.items()},
        by=by,
        train=next(iter(train), None),
        split=taken("split", float),
        described=tuple(taken("describe", list) or ()),
        lower=tuple(taken("lower", list) or ()),
    )
    choices = _with_scores(choices, cell.scores, columns)
    if rest.get("lower") is True and not (choices.screening or choices.kept.scores):
        del rest["lower"]
        choices = replace(choices, lower=choices.kept.names)
    return replace(choices, kept=replace(choices.kept, keywords=rest | as_typed, view=cell.view))


def _listed(given: Any) -> list[Any]:
    return [] if given is None else as_list(given)


def _grades(columns: Columns, name: str, order: Iterable[Any]) -> tuple[Any, ...]:
    """As the sheet spells them; a grade that no patient has stays as it was typed."""
    spelt = (
        {label_key(label): label for label in columns.labels(name).labels}
        if name in columns
        else {}
    )
    return tuple(spelt.get(label_key(grade), grade) for grade in order)


def _with_scores(choices: Choices, given: Any, columns: Columns) -> Choices:
    if isinstance(given, str) and given == "*":
        return replace(choices, screening=True, kept=replace(choices.kept, names=("*",)))
    if not isinstance(given, Mapping):
        raise RocError("cell_beyond_form", option="~")
    rest, kept = dict(given), replace(choices.kept, names=tuple(given))
    readers = {name: score for name, score in rest.items() if isinstance(score, Readers)}
    wide = all(isinstance(r.columns, list) and not r.is_long for r in readers.values())
    if readers and wide and not choices.time:
        modalities = tuple(Modality(name, tuple(rest.pop(name).columns)) for name in readers)
        kept = replace(kept, scores=rest)
        return replace(choices, kind="readers", modalities=modalities, kept=kept)
    plain = [name for name, score in rest.items() if isinstance(score, str) and score == name]
    markers = tuple(rest.pop(name) for name in plain if name in columns)
    combined = any(isinstance(score, Combination) for score in rest.values())
    choices = replace(choices, kind="tests" if combined else "markers", markers=markers)
    if name := next((name for name, score in rest.items() if _fits_form(score)), None):
        model = rest.pop(name)
        kept = replace(kept, model=model, model_name=name)
        choices = replace(
            choices,
            kind="markers" if markers else "model",
            model=model.estimator,
            select=model.select,
            predictors=tuple(model.features),
        )
    kind = "prognosis" if choices.time else choices.kind
    return replace(choices, kind=kind, kept=replace(kept, scores=rest))


def _fits_form(score: Any) -> bool:
    return isinstance(score, Model) and score.built_in and isinstance(score.features, list)
