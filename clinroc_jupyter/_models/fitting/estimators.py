"""The user's own estimator: copied, seeded, described, and given the data that it expects."""

import copy
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._models.design.coding import PredictorTable, is_categorical
from clinroc_jupyter._models.folds import INNER_FOLDS, inner_folds
from clinroc_jupyter._models.scikit import is_a, sklearn
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._text.words import some
from clinroc_jupyter.errors import RocError

_LONGEST_SETTINGS = 400
_MEMORISING = (
    *(f"sklearn.ensemble._{kind}" for kind in ("forest", "gb", "hist", "weight_boost", "bagging")),
    *("sklearn.tree", "sklearn.neighbors", "xgboost", "lightgbm", "catboost"),
)


def parameters(estimator: Any) -> dict[str, Any]:
    """The arguments that an estimator was made with; none if it does not follow scikit-learn."""
    follows = hasattr(estimator, "get_params") and not isinstance(estimator, type)
    return estimator.get_params(deep=False) if follows else {}


def parts(thing: Any) -> Iterator[Any]:
    """An estimator and all that it holds: steps, members, splitters, the choices of a search."""
    if isinstance(thing, Mapping | list | tuple):
        inside = thing.values() if isinstance(thing, Mapping) else thing
    else:
        yield thing
        inside = () if is_a(thing, "frozen.FrozenEstimator") else parameters(thing).values()
    for part in inside:
        yield from parts(part)


def template(name: str, estimator: Any, classes: Sequence[tuple[Any, ...]], seed: int) -> Any:
    """An unfitted copy that shares nothing with the user's, seeded wherever they left it open."""
    if is_a(last_step(estimator)[1], "frozen.FrozenEstimator"):
        raise RocError("frozen_estimator", name=name)
    unfitted = copied(name, estimator, unfitted=True)
    for part in parts(unfitted):
        if getattr(part, "random_state", 0) is None and getattr(part, "shuffle", True):
            part.random_state = seed
        elif parameters(part).get("random_state", 0) is None:
            part.set_params(random_state=seed)
        if isinstance(weights := parameters(part).get("class_weight"), dict):
            part.set_params(class_weight=_by_code(name, weights, classes))
        for grid in _grids(part):
            for key in [key for key in grid if key.endswith("class_weight")]:
                grid[key] = [
                    _by_code(name, choice, classes) if isinstance(choice, dict) else choice
                    for choice in grid[key]
                ]
    return unfitted


def copied(name: str, estimator: Any, *, unfitted: bool = False) -> Any:
    """A copy that nothing the user does later can change."""
    try:
        return copy.deepcopy(sklearn.clone(estimator, safe=False) if unfitted else estimator)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise RocError("estimator_not_copied", name=name, cause=cause) from error


def _grids(part: Any) -> list[dict[str, Any]]:
    grids = getattr(part, "param_grid", None) or getattr(part, "param_distributions", [])
    return [grids] if isinstance(grids, dict) else list(grids)


def _by_code(
    name: str, weights: dict[Any, float], classes: Sequence[tuple[Any, ...]]
) -> dict[int, float]:
    """Class weights under the codes that the fit sees, from those under the outcome's labels."""
    labels = [label for merged in classes for label in merged]
    if all(key in labels for key in weights):
        of_classes = [{weights.get(label, 1) for label in merged} for merged in classes]
        if all(len(values) == 1 for values in of_classes):
            return {code: values.pop() for code, values in enumerate(of_classes)}
    elif set(weights) <= {0, 1} and len(classes) == 2 and all(isinstance(x, str) for x in labels):
        return weights
    joined = ["/".join(map(str, merged)) for merged in classes]
    raise RocError("unknown_class_weights", name=name, given=some(weights), classes=some(joined))


def last_step(estimator: Any) -> tuple[str, Any]:
    """The classifier at the end of Pipelines and searches, and the prefix of its fit keywords."""
    if is_a(estimator, "pipeline.Pipeline"):
        step, inner = estimator.steps[-1]
        prefix, last = last_step(inner)
        return f"{step}__{prefix}", last
    if {"estimator", "refit"} <= parameters(estimator).keys():
        return last_step(estimator.estimator)
    return "", estimator


def memorises(estimator: Any) -> bool:
    """Whether it is of a kind that all but reproduces the outcomes of its training rows."""
    last = last_step(estimator)[1]
    modules = (kind.__module__ for part in parts(last) for kind in type(part).__mro__)
    return any(module.startswith(_MEMORISING) for module in modules)


def weighs_classes(estimator: Any) -> bool:
    """Whether the user has set class weights of their own."""
    settings = [parameters(part) for part in parts(estimator)]
    return any(
        s.get("class_weight") or s.get("scale_pos_weight") not in (None, 1) for s in settings
    )


def has_trained_part(estimator: Any) -> bool:
    """Whether some step keeps what it learnt before, from rows that we cannot see."""
    return any(is_a(part, "frozen.FrozenEstimator") for part in parts(estimator))


def as_given(table: PredictorTable, estimator: Any) -> Any:
    """A matrix as an array; a table under its own names, with text as text.

    Columns in ``original`` are handed over as the user has them, since an encoder knows their
    spelling and type; but text that was read as numbers, such as ``<0.01``, stays numbers. Text
    becomes pandas categories for an estimator that asks for those, as XGBoost can.
    """
    frame = table.features.reset_index(drop=True).copy()
    wants_categories = any(map(_wants_categories, parts(estimator)))
    for position, (name, labels) in enumerate(zip(frame, is_categorical(frame), strict=True)):
        cleaned = frame.iloc[:, position]
        original = table.original.get(name)
        if table.codings[position].predictor.function:
            frame.isetitem(position, table.codings[position].predictor.applied(cleaned))
        elif original is not None and (
            isinstance(original.dtype, pd.CategoricalDtype)
            or (isinstance(original.dtype, np.dtype) and original.dtype.kind in "biuf")
            or (labels and not wants_categories)
        ):
            frame.isetitem(position, original.reset_index(drop=True).where(cleaned.notna()))
        elif labels and not wants_categories:
            frame.isetitem(position, np.asarray(cleaned))
    is_matrix = list(frame.columns) == list(range(frame.shape[1]))
    return frame.to_numpy() if is_matrix and not any(is_categorical(frame)) else frame


def _wants_categories(part: Any) -> bool:
    settings = parameters(part)
    return (
        bool(settings.get("enable_categorical"))
        or str(settings.get("categorical_features")) == "from_dtype"
        or type(part).__module__.startswith("lightgbm")
        or "categor" in str(getattr(part, "dtype_include", "")).lower()
    )


def narrow(estimator: Any, x: Any, kept: Ints) -> None:
    """Where an estimator of ours begins by listing columns of ``x``, leave it the ``kept`` ones."""
    if is_a(estimator, "pipeline.Pipeline"):
        narrow(estimator.steps[0][1], x, kept)
    elif is_a(estimator, "compose.ColumnTransformer"):
        estimator.transformers = [
            (name, step, _among(columns, x, kept)) for name, step, columns in estimator.transformers
        ]
    else:
        for part in parameters(estimator).values():
            for inner in part if isinstance(part, list) else [part]:
                member = inner[-1] if isinstance(inner, tuple) else inner
                if hasattr(member, "fit"):
                    narrow(member, x, kept)


def _among(columns: Any, x: Any, kept: Ints) -> Any:
    if callable(columns):
        return columns
    names = pd.Index(getattr(x, "columns", range(x.shape[1])))
    places = pd.Series(range(len(names)), names)
    listed = columns if isinstance(columns, slice) else np.atleast_1d(columns).tolist()
    ends = (listed.start, listed.stop) if isinstance(listed, slice) else listed
    wanted = (places.loc if any(isinstance(end, str) for end in ends) else places.iloc)[listed]
    left = [kept.tolist().index(place) for place in wanted if place in kept]
    return left[0] if left and np.isscalar(columns) else left


@dataclass(frozen=True, eq=False)
class _Indifferent:
    shares: Floats

    def decision_function(self, x: Any) -> Floats:
        return np.zeros((len(x), len(self.shares)))


class _Prior(_Indifferent):
    def predict_proba(self, x: Any) -> Floats:
        return np.tile(self.shares, (len(x), 1))


def uninformed(estimator: Any, y: Ints, weight: Floats | None) -> Any:
    """What stands in for it where selection keeps nothing: one score, of its own kind, for all."""
    totals = np.bincount(y, weight)
    kind = _Prior if hasattr(estimator, "predict_proba") else _Indifferent
    return kind(totals / totals.sum())


def searches(estimator: Any) -> list[Any]:
    """The search objects in an estimator, with what they chose if it is fitted."""
    return [part for part in parts(estimator) if _grids(part)]


def searched(estimator: Any) -> Iterator[tuple[str, str, Any]]:
    """Of a fitted estimator's searches: each setting's name, what was tried, and the choice."""
    for search in searches(estimator):
        for key, chosen in getattr(search, "best_params_", {}).items():
            tried = (one[key] for one in search.cv_results_["params"] if key in one)
            texts = ", ".join(dict.fromkeys(map(_written, tried)))
            plain = isinstance(chosen, int | float | np.number)
            yield key, texts, chosen if plain else _written(chosen)


def settings(estimator: Any) -> str:
    """The arguments that differ from their defaults, on one line, for the Methods text."""
    text = " ".join(_arguments(estimator).split())
    return text if len(text) <= _LONGEST_SETTINGS else f"{text[:_LONGEST_SETTINGS]}…"


def _arguments(estimator: Any) -> str:
    if is_a(estimator, "pipeline.Pipeline"):
        return ", ".join(_written(step) for _, step in estimator.steps)
    # XGBoost declares most of its arguments in a base class.
    lineage: Any = reversed(type(estimator).__mro__)
    declared = {k: p.default for c in lineage for k, p in signature(c.__init__).parameters.items()}
    changed = []
    for key, value in parameters(estimator).items():
        if (text := _written(value)) != _written(declared.get(key)):
            changed.append(f"{key}={text}")
    return ", ".join(changed)


def _written(value: Any) -> str:
    """A value without what differs from run to run, such as an address in memory."""
    if parameters(value):
        return f"{type(value).__name__}({_arguments(value)})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_written(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        shown = ", ".join(map(_written, value[:10]))
        return f"[{shown}, …]" if len(value) > 10 else f"[{shown}]"
    if isinstance(value, float):
        return f"{value:g}"
    return getattr(
        value, "__name__", type(value).__name__ if " at 0x" in str(value) else str(value)
    )


class UngroupedFoldsWarning(UserWarning):
    """An estimator split rows whose patients we could not trace."""


@dataclass(frozen=True, eq=False, repr=False)
class _PatientFolds:
    pairs: list[tuple[Ints, Ints]]
    rows: int

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.pairs)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        if len(y) == self.rows:
            return iter(self.pairs)
        # A search within a search, or a resampling step, hands over other rows than the fit got.
        warnings.warn("inner folds may split a patient", UngroupedFoldsWarning, stacklevel=2)
        return sklearn.model_selection.StratifiedKFold(len(self.pairs)).split(X, y)

    def __repr__(self) -> str:
        return f"PatientFolds({len(self.pairs)})"


def keep_patients_whole(estimator: Any, y: Ints, patient: Ints, seed: int) -> None:
    """Give every ``cv`` within an estimator (a search, a stack, RFECV) folds of whole patients."""
    for part in list(parts(estimator)):
        cv = parameters(part).get("cv", "none")
        if isinstance(cv, str) or is_a(part, "preprocessing.TargetEncoder"):
            continue
        if "Group" in type(cv).__name__:
            pairs = list(cv.split(y, y, patient))
        else:
            asked = cv if isinstance(cv, Integral) else getattr(cv, "n_splits", INNER_FOLDS)
            pairs = inner_folds(y, patient, seed, max(int(asked), 2))
        part.set_params(cv=_PatientFolds(pairs, len(y)))
