"""The choices that the panel can change without refitting: cut-offs, cost and prevalence."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from clinroc_jupyter._columns.cells import plain_cell
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._stats.roc.cutoffs import CONSTRAINED, OPTIMISING, WEIGHABLE, Rule
from clinroc_jupyter._study.request.settings import as_list, is_number, share, truth
from clinroc_jupyter.errors import RocError

# A number, a rule in its plain spelling, or the text of a grade or a detection limit.
Cutoff: TypeAlias = float | str

_CONSTRAINT = re.compile(rf"({'|'.join(CONSTRAINED)}) ?(?:>=|≥) ?([0-9]*\.?[0-9]+) ?(%?)")


@dataclass(frozen=True)
class Choice:
    """``named`` overrides ``cutoff`` for a score or a slot, such as ``score / class``.

    ``exploratory`` has the scores and slots whose given cut-offs came from these data; True is all.
    """

    cutoff: Cutoff
    named: Mapping[str, Cutoff]
    cost: float | None
    prevalence: float | None
    exploratory: bool | tuple[str, ...]

    @staticmethod
    def checked(cutoff: Any, cost: Any, prevalence: Any, exploratory: Any) -> "Choice":
        named = {}
        if isinstance(cutoff, Mapping):
            cutoff, named = "youden", {str(key): checked_cutoff(c) for key, c in cutoff.items()}
        return Choice(
            checked_cutoff(cutoff),
            named,
            checked_cost(cost),
            checked_prevalence(prevalence),
            checked_exploratory(exploratory),
        )

    def rule(self, cutoff: Cutoff) -> Rule | None:
        """The rule that ``cutoff`` spells, with the cost if it takes one; None for a value."""
        if cutoff in WEIGHABLE and self.cost is not None:
            return Rule(str(cutoff), cost=self.cost, prevalence=self.prevalence)
        return Rule(str(cutoff)) if cutoff in OPTIMISING else constraint(cutoff)


def constraint(text: Any, option: str = "cutoff") -> Rule | None:
    """``sensitivity >= 0.9``, or ``specificity ≥ 90%``, as a rule."""
    match = _CONSTRAINT.fullmatch(fold(text)) if isinstance(text, str) else None
    if not match:
        return None
    minimum = float(match[2]) / (100 if match[3] else 1)
    minimum = share(minimum, option, 0.9, ends=True, what=f"least_{match[1]}")
    return Rule(match[1], round(minimum, 12))


def checked_cutoff(given: Any) -> Cutoff:
    if is_number(given):
        return float(plain_cell(given))
    if not isinstance(given, str):
        raise RocError("bad_cutoff", option="cutoff", given=given)
    if (plain := fold(given).replace("-", "").replace(" ", "")) in OPTIMISING:
        return plain
    return str(constraint(given) or given.strip())


def checked_exploratory(given: Any) -> bool | tuple[str, ...]:
    if isinstance(given, str | list | tuple | set):
        return tuple(sorted(map(str, as_list(given)))) or False
    return truth(given, "exploratory")


def checked_cost(given: Any) -> float | None:
    if given is not None and not (is_number(given) and 0 < given < math.inf):
        raise RocError("bad_cost", option="cost", given=given)
    return None if given is None else float(given)


def checked_prevalence(given: Any) -> float | None:
    return None if given is None else share(given, "prevalence", 0.05)


def checked_partial(given: Any) -> Rule | None:
    """The region of a partial AUC: from this least sensitivity or specificity up to 1."""
    region = constraint(given, "partial")
    if given is not None and (region is None or region.minimum == 1):
        raise RocError("bad_partial", option="partial", given=given)
    return region


def unused_cost() -> RocError:
    return RocError("unused_cost", option="cost")
