"""A plot as frozen data. Renderers draw it and know nothing about ROC curves.

Every mark has a key that is unique in its chart and stays the same while a control moves, so that
the live renderer can update marks in place. All coordinates are finite.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from clinroc_jupyter._stats.results import Floats

_NUMBER = re.compile(r"[-−]?[0-9][0-9.,e+-]*")
DIAGRAM_EMS = 60.0  # a double column at 8 points

# A place in the palette (it wraps around), the text colour, a quiet grey, or a step of a ramp.
Tone: TypeAlias = int | Literal["ink", "muted", "missing", "low", "middle", "high"]
Dash: TypeAlias = Literal["solid", "dashed", "dotted"]


@dataclass(frozen=True)
class Axis:
    """``low`` and ``high`` bound the data; renderers add a little margin.

    An axis of ``proportion`` may be shown in percent. ``ticks`` replaces the numbers with texts
    (class names, grades, the rows of a forest plot); an empty tuple hides them.
    """

    label: str
    low: float
    high: float
    proportion: bool = False
    ticks: tuple[tuple[float, str], ...] | None = None

    @property
    def named(self) -> bool:
        """Whether its ticks are names, which need room, rather than numbers."""
        return any(not _NUMBER.fullmatch(text) for _, text in self.ticks or ())


@dataclass(frozen=True, eq=False)
class Line:
    """A polyline. One with a ``label`` has a legend entry."""

    key: str
    x: Floats
    y: Floats
    tone: Tone = "ink"
    dash: Dash = "solid"
    weight: Literal["thin", "normal", "bold"] = "normal"
    label: str = ""


@dataclass(frozen=True, eq=False)
class Area:
    """A translucent fill between two lines. ``x`` never falls, and repeats to make a step."""

    key: str
    x: Floats
    low: Floats
    high: Floats
    tone: Tone = "muted"
    label: str = ""


@dataclass(frozen=True, eq=False)
class Points:
    """Round markers. A ``draggable`` mark holds one point, which moves the cut-off.

    ``small`` ones are many, and let each other show through. A ``label`` is a legend entry.
    ``ticks`` are short upright strokes on a line, as for censoring.
    """

    key: str
    x: Floats
    y: Floats
    tone: Tone = "ink"
    draggable: bool = False
    label: str = ""
    small: bool = False
    ticks: bool = False


@dataclass(frozen=True, eq=False)
class Texts:
    """Short texts: centred on their places, or ``beside`` a marker, clear of it and not clipped.

    With ``start``, they begin at their places.
    """

    key: str
    x: Floats
    y: Floats
    texts: tuple[str, ...]
    tone: Tone = "ink"
    beside: bool = False
    start: bool = False


@dataclass(frozen=True, eq=False)
class Shades:
    """Unit squares centred on x = column and y = row, shaded from 0 (blank) to 1.

    The deepest shade is light enough to carry text in ink.
    """

    key: str
    depth: Floats


@dataclass(frozen=True)
class AtRisk:
    """Counts under the x axis. Each row has a name, a tone and a text for each of its ticks."""

    title: str
    rows: tuple[tuple[str, Tone, tuple[str, ...]], ...]


Mark: TypeAlias = Line | Area | Points | Texts | Shades


@dataclass(frozen=True, eq=False)
class Chart:
    """Marks in drawing order. ``title`` names one of several small plots.

    ``legend_title`` stands over the legend's entries, e.g. ``AUC (95% CI)``. A ``diagram`` has no
    axes and takes the whole width: x counts ``DIAGRAM_EMS`` ems, and y lines of text.
    A ``wide`` one is printed across two columns, unless a width is asked for; on screen, the
    names of its rows are cut short, to leave its marks room.
    """

    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    square: bool = True
    title: str = ""
    legend_title: str = ""
    diagram: bool = False
    at_risk: AtRisk | None = None
    wide: bool = False


def mark_keys(charts: Iterable[Chart]) -> set[str]:
    return {mark.key for chart in charts for mark in chart.marks}
