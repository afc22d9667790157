"""The arguments of ``roc()``, checked and put in their plain spelling once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinroc_jupyter._models.folds import check_cv
from clinroc_jupyter._stats.roc.cutoffs import Rule
from clinroc_jupyter._study.request.choice import Choice, checked_partial
from clinroc_jupyter._study.request.framing import Framing
from clinroc_jupyter._study.request.settings import (
    Settings,
    as_list,
    checked_language,
    one_of,
    share,
    truth,
)
from clinroc_jupyter.errors import RocError


@dataclass(frozen=True, eq=False, kw_only=True)
class Request:
    """What only the data can settle, such as a column or a label, is kept as it was given.

    None means not given.
    """

    data: Any
    outcome: Any
    scores: Any
    positive: tuple[Any, ...] | None
    negative: tuple[Any, ...] | None
    competing: tuple[Any, ...] | None
    classes: tuple[Any, ...] | None
    lower: Any
    probability: bool | tuple[Any, ...]
    order: Any
    describe: Any
    relate: Any
    zones: Any
    adjust: Any
    paired: bool | None
    subgroups: Any
    indeterminate: Any
    by: Any
    train: Any
    split: float | None
    id: Any
    weight: Any
    frequency: bool
    time: Any
    horizons: tuple[Any, ...] | None
    cv: Any
    n_jobs: int | None
    settings: Settings
    missing_stated: bool
    choice: Choice
    partial: Rule | None
    framing: Framing
    language: str | None

    @staticmethod
    def of(given: Mapping[str, Any]) -> "Request":
        """From every argument of ``roc()``, by name."""
        cv = check_cv(given["cv"])
        weight_type = one_of(given["weight_type"], "weight_type", ("sampling", "frequency"))
        return Request(
            **{name: given[name] for name in _AS_GIVEN},
            **{name: _listed(given[name]) for name in _LISTS},
            probability=_flag_or_names(given["probability"]),
            split=None if given["split"] is None else share(given["split"], "split", 0.3),
            frequency=weight_type == "frequency",
            paired=_yes_or_no(given["paired"], "paired"),
            cv=cv,
            n_jobs=_cores(given["n_jobs"]),
            settings=Settings.checked(*(given[name] for name in _SETTINGS)),
            missing_stated=given["missing"] is not None,
            choice=Choice.checked(*(given[name] for name in _CHOICES)),
            partial=checked_partial(given["partial"]),
            framing=Framing.checked(given["primary"], given["condition"], given["unit"]),
            language=None if given["language"] is None else checked_language(given["language"]),
        )

    def has(self, option: str) -> bool:
        return getattr(self, option) is not None


_AS_GIVEN = (
    *("data", "outcome", "scores", "lower", "order", "describe", "zones", "adjust"),
    *("by", "train", "id", "weight", "time"),
    *("subgroups", "indeterminate", "relate"),
)
_LISTS = ("positive", "negative", "competing", "classes", "horizons")
_SETTINGS = ("missing", "ci", "level", "resamples", "seed", "alternative")
_CHOICES = ("cutoff", "cost", "prevalence", "exploratory")


def _listed(given: Any) -> Any:
    return None if given is None else tuple(as_list(given))


def _flag_or_names(given: Any) -> bool | tuple[Any, ...]:
    return bool(given) if isinstance(given, bool | np.bool_ | None) else tuple(as_list(given))


def _yes_or_no(given: Any, option: str) -> bool | None:
    if isinstance(given, str):
        return one_of(given, option, ("yes", "no")) == "yes"
    return None if given is None else truth(given, option)


def _cores(given: Any) -> int | None:
    if given is None or (isinstance(given, int) and given):
        return given
    raise RocError("bad_n_jobs", option="n_jobs", given=given)
