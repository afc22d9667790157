"""``%%roc sample size``: the one call of ``sample_size()`` that such a cell equals."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from clinroc_jupyter._cell.reading import Names
from clinroc_jupyter._cell.values import amounts
from clinroc_jupyter._cell.vocabulary import PLANNING
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._magic.cell import ParsedCell, sort_lines
from clinroc_jupyter._magic.locating import pointing
from clinroc_jupyter._planning import SampleSize, sample_size
from clinroc_jupyter._syntax.spans import Span

READERS: dict[str, Callable[[Span], Any]] = {
    "auc": partial(amounts.number, example="0.75"),
    "versus": partial(amounts.number, example="0.70"),
    "correlation": partial(amounts.number, example="0.5"),
    "sensitivity": partial(amounts.share, examples=("0.9", "90%")),
    "specificity": partial(amounts.share, examples=("0.9", "90%")),
    "power": partial(amounts.share, examples=("0.9", "90%")),
    "margin": amounts.share,
    "cases": partial(amounts.number, example="50"),
    "ratio": partial(amounts.number, example="2", what="ratio"),
    "prevalence": amounts.share,
    "parameters": partial(amounts.number, example="10"),
    "alpha": amounts.share,
    "alternative": amounts.word,
    "language": amounts.word,
    "into": amounts.identifier,
}
_EXAMPLE = {"auc": 0.75, "power": 0.9}


def is_planning(cell: ParsedCell, namespace: Mapping[str, Any]) -> bool:
    """A table of that name, or a formula, makes it an analysis after all."""
    return (
        fold(cell.header.plain).replace("_", " ") in (PLANNING, "样本量")
        and not isinstance(namespace.get(cell.header.plain), pd.DataFrame)
        and not any("~" in line.plain for line in cell.lines)
    )


def solved(cell: ParsedCell) -> tuple[SampleSize, str | None]:
    """The plan, and the variable for it. A cell with no assumption gets an example to change."""
    _, given = sort_lines(cell.lines, Names(()), READERS)
    keywords = {key: READERS[key](span) for key, (span,) in given.items()}
    into = keywords.pop("into", None)
    if into is None and keywords.keys() <= {"language"}:
        keywords |= _EXAMPLE
    with pointing(given, {}):
        return sample_size(**keywords), into
