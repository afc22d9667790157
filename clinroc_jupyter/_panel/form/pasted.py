"""A cell that was pasted into the form. The magics read it, since they know its language."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias


@dataclass(frozen=True, eq=False)
class PastedCell:
    """``roc(outcome, scores, **keywords)`` on the file or the data frame that ``source`` names."""

    source: str
    sheet: str | list[str] | None
    encoding: str | None
    outcome: Any
    scores: Any
    keywords: Mapping[str, Any]
    view: Mapping[str, Any]


CellReader: TypeAlias = Callable[[str], PastedCell]
