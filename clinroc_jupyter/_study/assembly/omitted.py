"""The rows that gaps have cost, set beside those that are analysed."""

from dataclasses import replace

import numpy as np

from clinroc_jupyter._columns.labels import Labels
from clinroc_jupyter._stats.results import Bools
from clinroc_jupyter._study.assembly.reading import Reading
from clinroc_jupyter._study.flow import sift
from clinroc_jupyter._study.request.variables import Omitted, Variable

_NEGLIGIBLE = 0.05  # of those who were eligible
_FEWEST = 5  # patients; a summary of fewer is little else than their rows


def omitted(reading: Reading, kept: Bools) -> Omitted | None:
    """None unless over 5% are lost. A row that lacks its patient or weight cannot be counted."""
    if kept.all():
        return None
    outcome, roles = reading.outcome, reading.roles
    uncounted = {roles.names[role] for role in ("id", "weight") if role in roles.names}
    ineligible = (gap for gap in reading.gaps() if gap[0] != "missing" or gap[1] in uncounted)
    rows = sift(len(kept), ineligible)[0]
    design, lost = roles.design(rows), ~kept[rows]
    if (
        design.size(lost) <= _NEGLIGIBLE * design.size(rows[rows])
        or design.patients(lost) < _FEWEST
    ):
        return None
    variables = [
        Variable(outcome.name, outcome.name, outcome.labels, rows),
        *reading.adjusting.described(reading.variables, rows),
    ]
    if roles.by is not None and all(one.column != roles.by.name for one in variables):
        variables.insert(1, Variable(roles.by.name, roles.by.name, roles.by, rows))
    readable = (_undoubted(reading, one, kept) for one in variables if one.read is not None)
    return Omitted(lost, design, tuple(replace(one, kept=rows) for one in readable))


def _undoubted(reading: Reading, variable: Variable, kept: Bools) -> Variable:
    """Nobody was asked about a 999 in a row that is left out, so it counts as not known."""
    read, prepared = variable.read, reading.inputs.prepared
    assert read is not None
    if not read.doubts or (prepared is not None and variable.column in prepared.confirmed):
        return variable
    doubted = np.zeros(len(kept), bool)
    doubted[np.concatenate([doubt.rows for doubt in read.doubts])] = True
    doubted &= ~kept
    if isinstance(read, Labels):
        return replace(variable, read=replace(read, codes=np.where(doubted, -1, read.codes)))
    return replace(variable, read=replace(read, values=np.where(doubted, np.nan, read.values)))
