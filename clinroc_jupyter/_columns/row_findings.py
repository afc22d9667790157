"""Findings about some of a column's rows, which count only where those rows are analysed."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from clinroc_jupyter._stats.results import Bools, Ints
from clinroc_jupyter._text.findings import Finding


@dataclass(frozen=True)
class RowFinding(Finding):
    rows: Ints = field(kw_only=True, repr=False, compare=False)


def counted(code: str, rows: Ints, /, **values: object) -> Finding:
    """A finding whose ``count`` is that of its rows."""
    return RowFinding(code, {**values, "count": len(rows)}, rows=rows)


def recounted(findings: Iterable[Finding], kept: Bools) -> tuple[Finding, ...]:
    """The findings with the counts of the kept rows, less those that concern none of them."""
    updated = []
    for finding in findings:
        if not isinstance(finding, RowFinding):
            updated.append(finding)
        elif count := int(np.count_nonzero(kept[finding.rows])):
            updated.append(Finding(finding.code, {**finding.values, "count": count}))
    return tuple(updated)
