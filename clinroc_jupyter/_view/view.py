"""The one state of a panel or a figure: what is shown, and at which cut-offs."""

from dataclasses import dataclass, fields, replace
from typing import Any

from clinroc_jupyter._study.request.choice import Cutoff
from clinroc_jupyter._view.cutoffs import Cutoffs


@dataclass(frozen=True, kw_only=True)
class View:
    """``name``, ``positive``, ``group`` and ``horizon`` select one of the curves that are drawn.

    ``cutoff`` and ``exploratory`` are that curve's. ``lower`` has the markers in which a low value
    means disease. ``average`` is macro, micro, both or None. ``facets`` gives a small plot to each
    class, group or horizon. ``hidden`` has the names of curves that are not drawn, and ``picked``
    the markers of a screen that are. ``boxes`` leaves the observed values out of a dot plot.
    """

    kind: str = "roc"
    name: str
    positive: Any = None
    group: Any = None
    horizon: float | None = None
    cutoff: Cutoff = "youden"
    cost: float | None = None
    prevalence: float | None = None
    exploratory: bool = False
    average: str | None = None
    per_class: bool = False
    facets: bool = False
    band: bool = False
    smooth: bool = False
    boxes: bool = False
    hidden: tuple[str, ...] = ()
    picked: tuple[str, ...] = ()
    language: str = "en"
    lower: tuple[str, ...] = ()
    _cutoffs: Cutoffs = Cutoffs()  # of all the curves  # noqa: RUF009

    def apart_from_cutoffs(self) -> "View":
        return replace(self, cutoff="youden", exploratory=False, _cutoffs=Cutoffs())


FIELDS = tuple(field.name for field in fields(View) if not field.name.startswith("_"))
