"""Options of the models that a cell fits: once for all of them, or model by model.

A reader gives a value for each model that it concerns, and a writer is given every such model.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from clinroc_jupyter._cell.context import Choices, Context, offered_columns, offered_words
from clinroc_jupyter._cell.reading import Names
from clinroc_jupyter._cell.values import amounts, lists, names
from clinroc_jupyter._cell.vocabulary import TRUTHS
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._models.design.terms import plain_predictors
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._syntax.quoting import spell
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter.errors import RocError


def _to_fit(span: Span, context: Context, option: str) -> dict[str, Model]:
    models = {name: model for name, model in context.models.items() if not model.fitted}
    if not models:
        raise span.point(RocError("option_needs_model", option=option))
    return models


def _write_each(values: Mapping[str, Any]) -> str:
    """One value if the models agree. ``values`` has None for a model without one."""
    texts = {name: amounts.write_number(v) for name, v in values.items() if v is not None}
    if len(set(values.values())) == 1:
        return next(iter(texts.values()), "")
    return ", ".join(f"{spell(name, ',;=')} = {text}" for name, text in texts.items())


def fitted(span: Span, context: Context) -> bool:
    if all(model.built_in for model in context.models.values()):
        raise span.point(RocError("fitted_without_estimator"))
    return amounts.truth(span)


def balanced(span: Span, context: Context) -> dict[str, bool]:
    known = {name: name for name in _to_fit(span, context, "balanced")}
    if amounts.is_truth(span):
        return dict.fromkeys(known, amounts.truth(span))
    tokens = lists.listed(span, Names(known))
    return {names.known(span, token, known, "model"): True for token in tokens}


def write_balanced(models: Mapping[str, Model]) -> str:
    chosen = [name for name, model in models.items() if model.balanced]
    return "true" if len(chosen) == len(models) else names.write_list(chosen, TRUTHS)


def tune(span: Span, context: Context) -> dict[str, bool]:
    """``true`` is for the models that have a grid. If none has, ``Model`` says why."""
    models = _to_fit(span, context, "tune")
    if amounts.is_truth(span):
        return dict.fromkeys(_with_grids(models) or models, amounts.truth(span))
    known = {name: name for name in models}
    tokens = lists.listed(span, Names(known))
    return {names.known(span, token, known, "model"): True for token in tokens}


def _with_grids(models: Mapping[str, Model]) -> list[str]:
    tunable = [name for name, model in models.items() if model.tunable]
    return [name for name in tunable if not models[name].regression] or tunable


def write_tune(models: Mapping[str, Model]) -> str:
    chosen = [name for name, model in models.items() if model.tune]
    return "true" if chosen and chosen == _with_grids(models) else names.write_list(chosen, TRUTHS)


def _for_models(
    span: Span,
    models: Mapping[str, Model],
    read: Callable[[Span], Any],
    suits: Callable[[str, Model], bool],
    example: str,
) -> dict[str, Any]:
    """``A = value, B = value``; or one value for the models that it suits.

    If it suits none, it goes to them all, and ``Model`` says why it cannot be.
    """
    if not lists.has_pairs(span):
        suited = [name for name, model in models.items() if suits(name, model)]
        return dict.fromkeys(suited or models, read(span))
    known = {name: name for name in models}
    pairs = lists.pairs(span, Names(known), example)
    return {names.known(span, name, known, "model"): read(value) for name, value in pairs}


def recalibrate(span: Span, context: Context) -> dict[str, str]:
    models, example = _to_fit(span, context, "recalibrate"), "A = sigmoid, B = isotonic"
    return _for_models(span, models, amounts.word, lambda name, model: True, example)


def write_recalibrate(models: Mapping[str, Model]) -> str:
    return _write_each({name: model.recalibrate for name, model in models.items()})


def select(span: Span, context: Context) -> dict[str, str]:
    def suits(name: str, model: Model) -> bool:
        return not (model.built_in and amounts.word(span) == "lasso" == model.estimator)

    models = _to_fit(span, context, "select")
    return _for_models(span, models, amounts.word, suits, "A = backward, B = univariable < 0.1")


def write_select(models: Mapping[str, Model]) -> str:
    return _write_each({name: model.select for name, model in models.items()})


def penalty(span: Span, context: Context) -> dict[str, Any]:
    selected = select(context.given["select"][0], context) if "select" in context.given else {}

    def suits(name: str, model: Model) -> bool:
        return model.uses_lasso or selected.get(name) == "lasso"

    models = _to_fit(span, context, "penalty")
    return _for_models(span, models, amounts.number_or_text, suits, "A = 1se, B = 0.02")


def write_penalty(models: Mapping[str, Model]) -> str:
    return _write_each({name: model.penalty for name, model in models.items() if model.uses_lasso})


def per(span: Span, context: Context) -> dict[str, dict[str, Any]]:
    """``age = 10; CRP = sd`` in each regression with that predictor; ``A / age = 10`` in one."""
    models = _to_fit(span, context, "per")
    regressions = {name: model for name, model in models.items() if model.regression} or models
    targets: dict[str, list[tuple[str, str]]] = {}
    for name, model in regressions.items():
        for predictor in _predictors(model, context.scope.columns.all):
            targets.setdefault(predictor, []).append((name, predictor))
    known = {predictor: predictor for predictor in targets}
    # Only if one is typed, since a model of every column may have thousands.
    if "/" in span.plain:
        each = [pair for pairs in targets.values() for pair in pairs]
        targets = {" / ".join(pair): [pair] for pair in each} | targets
    units: dict[str, dict[str, Any]] = {}
    for token, value in lists.pairs(span, Names(targets), "age = 10; CRP = sd"):
        typed = (
            token.value if token.value in targets else names.known(span, token, known, "predictor")
        )
        for name, predictor in targets[typed]:
            units.setdefault(name, dict(models[name].per or {}))
            units[name][predictor] = amounts.number_or_text(value)
    return units


def _predictors(model: Model, columns: Collection[str]) -> list[str]:
    features = model.features
    if features is None or isinstance(features, list):
        return list(map(str, features or columns))
    given = getattr(features, "columns", range(features.shape[1]))
    return [predictor.name for predictor in plain_predictors(given)]


def write_per(models: Mapping[str, Model]) -> str:
    regressions = {name: model.per or {} for name, model in models.items() if model.regression}
    entries = {}
    for name, units in regressions.items():
        for predictor, unit in units.items():
            others = (other for other in regressions if _may_have(models[other], predictor))
            shared = all(regressions[other].get(predictor) == unit for other in others)
            entries[str(predictor) if shared else f"{name} / {predictor}"] = unit
    return "; ".join(
        f"{spell(key, ',;=')} = {amounts.write_number(v)}" for key, v in entries.items()
    )


def _may_have(model: Model, predictor: object) -> bool:
    return model.features is None or fold(predictor) in map(fold, _predictors(model, ()))


def offer_per(typed: Span, context: Context) -> Choices:
    return offered_words("sd") if lists.awaits_value(typed) else offered_columns(context.scope)
