"""Labels that state their own order: stages, bands of a measurement, and words of severity."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from clinroc_jupyter._columns.names import fold

_NUMERALS = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_STAGE = re.compile(
    r"(?P<word>stage|grade|class|[pcy]{0,2}[tnmgf])? ?(?P<step>[ivx]+|\d)"
    r"(?P<part>[a-d]\d?)?(?: ?[-~/] ?(?:[ivx]+|\d)[a-d]?)? ?(?P<ending>[期级])?"
)
_BAND = re.compile(
    r"(?P<sign>[<≤>≥]=?)? ?(?P<edge>\d+(?:\.\d+)?)(?P<to> ?[-–~] ?\d+(?:\.\d+)?|\+)?[^\d]{0,8}"
)
_SIGNS = {"<": 0, "<=": 1, "≤": 1, None: 2, ">=": 3, "≥": 3, ">": 4}
_SCALES = (
    ("none|normal|无|正常", "mild|轻|轻度|轻型|轻症", "moderate|中|中度|中型",
     "severe|重|重度|重型|重症", "very severe|critical|极重度|危重|危重型|危重症"),
    ("low|低|低危", "medium|moderate|intermediate|中|中危", "high|高|高危"),
    ("early|早期", "intermediate|中期", "late|advanced|晚期"),
)  # fmt: skip
Place = tuple[Any, ...]


def sequence(labels: Sequence[Any]) -> list[int] | None:
    """The labels' places, lowest first; None unless every label says where it stands."""
    texts = [fold(label) for label in labels]
    readers: list[Callable[[str], Place | None]] = [_stage, _band, *map(_worded, _SCALES)]
    for read in readers:
        places = [place for text in texts if (place := read(text)) is not None]
        # T1 and N1 are steps of two scales.
        if len(set(places)) == len(texts) and len({place[0] for place in places}) == 1:
            return sorted(range(len(texts)), key=places.__getitem__)
    return None


def _stage(text: str) -> Place | None:
    if not (match := _STAGE.fullmatch(text)):
        return None
    step = match["step"]
    if not (step.isdigit() or step in _NUMERALS):
        return None
    number = int(step) if step.isdigit() else _NUMERALS.index(step)
    return match["word"], number, match["part"] or ""


def _band(text: str) -> Place | None:
    match = _BAND.fullmatch(text)
    if not match or not (match["sign"] or match["to"] or text == match["edge"]):
        return None
    return None, float(match["edge"]), _SIGNS[match["sign"]]


def _worded(scale: Sequence[str]) -> Callable[[str], Place | None]:
    steps = {word: (None, step) for step, words in enumerate(scale) for word in words.split("|")}
    return steps.get
