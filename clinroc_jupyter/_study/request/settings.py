"""The options of an analysis that are settled once, checked before any work is done."""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np

from clinroc_jupyter._columns.names import find
from clinroc_jupyter._stats.bootstrap import Resampling
from clinroc_jupyter._text.languages import language_named
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

ALTERNATIVES = ("two-sided", "greater", "less")
MOST_ROWS = 20_000_000
_MOST_RESAMPLES = 1_000_000
_FEWEST_RESAMPLES = 20


@dataclass(frozen=True)
class Settings:
    missing: str
    ci: str
    level: float
    resamples: int
    seed: int
    alternative: str

    @staticmethod
    def checked(
        missing: Any, ci: Any, level: Any, resamples: Any, seed: Any, alternative: Any
    ) -> "Settings":
        return Settings(
            one_of("drop" if missing is None else missing, "missing", ("drop", "keep")),
            one_of(ci, "ci", ("auto", "delong", "bootstrap", "bca")),
            share(level, "level", 0.95),
            _whole(resamples, "resamples", _FEWEST_RESAMPLES, _MOST_RESAMPLES),
            _whole(seed, "seed", 0, 2**32 - 1),
            one_of(alternative, "alternative", ALTERNATIVES),
        )

    @property
    def closed_form(self) -> bool:
        """Whether an AUC's interval comes from a formula wherever one applies."""
        return self.ci in ("auto", "delong")

    @cached_property
    def plan(self) -> Resampling:
        return Resampling(self.resamples, self.seed, self.ci == "bca")


def one_of(given: Any, option: str, choices: tuple[str, ...]) -> str:
    try:
        return find(given, choices, "option")
    except RocError:
        raise RocError(
            "not_a_choice", option=option, given=given, choices=", ".join(choices)
        ) from None


def checked_language(given: Any) -> str:
    if (code := language_named(given)) is None:
        raise RocError("not_a_choice", option="language", given=given, choices="en, zh")
    return code


def as_list(given: Any) -> list[Any]:
    return list(given) if np.ndim(given) == 1 or isinstance(given, set | range) else [given]


def is_number(given: Any) -> bool:
    return isinstance(given, Real) and not isinstance(given, bool) and not math.isnan(given)


def share(
    given: Any, option: str, example: float, *, ends: bool = False, what: str | None = None
) -> float:
    """A number between 0 and 1, which may be 0 or 1 only with ``ends``.

    ``what`` is its key under ``amount`` in the catalogues, if it is not the whole ``option``.
    """
    if not is_number(given) or not (0 <= given <= 1 if ends else 0 < given < 1):
        subject = option if what is None else Phrase(f"amount.{what}")
        raise RocError("not_a_share", option=option, subject=subject, given=given, example=example)
    return float(given)


def truth(given: Any, option: str) -> bool:
    if np.ndim(given) or given not in (True, False):
        raise RocError("not_true_or_false", option=option, given=given)
    return bool(given)


def _whole(given: Any, option: str, lowest: int, highest: int) -> int:
    if not (is_number(given) and isinstance(given, Integral) and lowest <= int(given) <= highest):
        raise RocError(
            "not_a_whole_number", option=option, given=given, lowest=lowest, highest=highest
        )
    return int(given)
