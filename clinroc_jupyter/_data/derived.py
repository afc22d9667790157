"""A defined column: its cells, its definition for Methods, and its notes."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.written import written
from clinroc_jupyter._data.amounts import Amounts
from clinroc_jupyter._data.dates import DAY
from clinroc_jupyter._data.evaluation import Evaluation
from clinroc_jupyter._data.naming import Naming
from clinroc_jupyter._data.prepared import Definition
from clinroc_jupyter._data.times import unit_of_length
from clinroc_jupyter._data.tree import ColumnValue, Node, printed
from clinroc_jupyter._text.words import Finding
from clinroc_jupyter.errors import RocError

_LIMIT_DIGITS = 9
_CALENDAR = (-250 * 365 * DAY, 250 * 365 * DAY)  # about 1970: what every pandas can hold


def derive(
    name: str, formula: Node, evaluation: Evaluation, naming: Naming, earlier: Sequence[Definition]
) -> tuple[Any, Definition, list[Finding]]:
    behind: Mapping[str, Definition] = {each.name: each for each in earlier}
    used = dict.fromkeys(column.name for column in formula.columns())
    columns = [
        source for key in used for source in (behind[key].columns if key in behind else [key])
    ]
    findings, at_limit = [], 0
    if isinstance(formula, ColumnValue) and formula.key not in evaluation.formulas:
        cells = evaluation.cells(formula).array
        evaluation.check(formula)
    else:
        amounts = evaluation.result(formula)
        findings = evaluation.gaps(name)
        cells = _cells(amounts, formula)
        if amounts.at_limit.any():
            limits = _with_limits(amounts) if len(set(columns)) == 1 else None
            cells, at_limit = (
                (cells, int(amounts.at_limit.sum())) if limits is None else (limits, 0)
            )
    if at_limit:
        findings.append(Finding("taken_at_limit", {"name": name, "count": at_limit}))
    unit = unit_of_length(formula.days) if formula.days else None
    text = printed(formula, naming)
    return (
        cells,
        Definition(name, text, tuple(dict.fromkeys(columns)), unit, at_limit > 0),
        findings,
    )


def _cells(amounts: Amounts, formula: Node) -> Any:
    if formula.kind == "date":
        if (amounts.value < _CALENDAR[0]).any() or (amounts.value > _CALENDAR[1]).any():
            raise formula.place.point(RocError("date_arithmetic", text=formula.place.text))
        return pd.to_datetime(np.round(amounts.value), unit="s").array
    if formula.kind == "truth" and not amounts.missing.any():
        return amounts.value.astype(np.int64)
    return amounts.value


def _with_limits(amounts: Amounts) -> Any:
    """Cells such as ``<0.05`` for a tenth of ``<0.5``; None unless they are still the extremes."""
    cells, open_ended = amounts.value.astype(object), amounts.at_limit
    below = open_ended & (amounts.high - amounts.value < amounts.value - amounts.low)
    for rows, sign, outwards in ((below, "<", -1), (open_ended & ~below, ">", 1)):
        if not rows.any():
            continue
        limit = float(amounts.value[rows][0])
        inner = (amounts.high if outwards < 0 else amounts.low)[rows]
        beyond = outwards * (np.append(amounts.value[~rows], inner) - limit)
        if np.ptp(amounts.value[rows]) or (beyond[: -len(inner)] > 0).any():
            return None
        if not np.allclose(inner, limit, rtol=1e-6, atol=1e-6):
            return None
        if (inner == limit).all():
            sign = "≤" if outwards < 0 else "≥"
        cells[rows] = sign + _limit_text(limit, outwards)
    return cells


def _limit_text(limit: float, outwards: int) -> str:
    """Rounded away from the measured values, so that none of them lies beyond it."""
    rounding = ROUND_FLOOR if outwards < 0 else ROUND_CEILING
    text = (
        f"{float(Context(_LIMIT_DIGITS, rounding).create_decimal(repr(limit))):.{_LIMIT_DIGITS}g}"
    )
    number = written(text)
    # In a file with decimal commas, 1.234 would be read as a thousand and more.
    return f"{text}0" if number and number.two_ways else text
