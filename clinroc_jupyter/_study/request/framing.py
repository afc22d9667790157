"""What the author says that the paper is about. None means not given."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clinroc_jupyter.errors import RocError

BEST = "best"
_LONGEST = 100  # letters


@dataclass(frozen=True)
class Framing:
    """``primary`` is a score's name, or ``BEST``. ``unit`` is what a row is, such as a lesion."""

    primary: str | None = None
    condition: str | None = None
    unit: str | None = None

    @staticmethod
    def checked(primary: Any, condition: Any, unit: Any) -> "Framing":
        if not (primary is None or np.isscalar(primary)):
            raise RocError("one_primary", option="primary")
        return Framing(
            None if primary is None else str(primary),
            _noun(condition, "condition", "pancreatic cancer"),
            _noun(unit, "unit", "lesion"),
        )


def _noun(given: Any, option: str, example: str) -> str | None:
    if given is None:
        return None
    if not isinstance(given, str) or not 0 < len(given.strip()) <= _LONGEST:
        raise RocError("not_a_noun", option=option, example=example)
    return " ".join(given.split())
