"""Results beyond a detection limit, which are ranked but are no measurements."""

import math
import re

import numpy as np

from clinroc_jupyter._columns.cells import Cells
from clinroc_jupyter._columns.source import RowFinding, counted
from clinroc_jupyter._columns.written import narrow
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._text.words import Finding, Phrase
from clinroc_jupyter.errors import RocError

_LIMIT = re.compile(r"[<>≤≥=小大于]+[-+0-9.,']+(?:[eE][+-]?[0-9]+)?%?")


def place_limits(
    cells: Cells, values: Floats, signs: list[str], name: str
) -> tuple[Floats, dict[float, str], list[Finding]]:
    """Put ``<0.01`` just under 0.01 and ``>1000`` just over 1000, with their texts and notes.

    Nothing says which of ``<0.01`` and ``<0.05`` is the lower, so they tie as ``<0.05``, which
    is true of both. A measured value beyond that limit has no known rank, and is an error.
    """
    placed = values.copy()
    texts = {}
    findings: list[Finding] = []
    for side, outwards, marks in (("below", -1, ("<", "≤")), ("above", 1, (">", "≥"))):
        beyond = [code for code, sign in enumerate(signs) if sign in marks]
        if not beyond:
            continue
        beyond.sort(key=lambda c: (outwards * values[c], signs[c] == marks[0], cells.distinct[c]))
        limit, text = values[beyond[0]], _text(cells.distinct[beyond[0]])
        clashes = np.setdiff1d(np.flatnonzero(outwards * values > outwards * limit), beyond)
        if len(clashes):
            raise RocError(
                "beyond_detection_limit",
                name=name,
                side=Phrase(f"limit_side.{side}"),
                cells=cells.quote(clashes.tolist()),
                example=cells.quote(beyond[:1]),
                limit=text,
            )
        placed[beyond] = stand_in = math.nextafter(limit, outwards * math.inf)
        if math.isinf(stand_in):
            raise RocError("limit_too_large", name=name, cells=cells.quote(beyond[:1]))
        texts[stand_in] = text
        findings.append(counted("detection_limit", cells.rows(beyond), name=name, limit=text))
        limits = {values[code]: _text(cells.distinct[code]) for code in reversed(beyond)}
        if len(limits) > 1:
            about = {"name": name, "limits": list(limits.values()), "limit": text}
            moved = cells.rows([code for code in beyond if values[code] != limit])
            findings.append(RowFinding("detection_limits_merged", about, rows=moved))
    return placed, texts, findings


def _text(cell: str) -> str:
    """The sign and the number, without any unit or flag."""
    return _LIMIT.findall(narrow(cell).replace(" ", ""))[0]
