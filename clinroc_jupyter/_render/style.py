"""How a printed figure looks. The fields of ``Style`` are the public options of a figure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real

from clinroc_jupyter._report.chart import DIAGRAM_EMS, Chart
from clinroc_jupyter._study.request.settings import truth
from clinroc_jupyter.errors import RocError

COLUMNS_MM = {"single": 85.0, "double": 175.0}


@dataclass(frozen=True)
class Style:
    """``width`` is ``"single"``, ``"double"`` or millimetres; ``font_size`` is points in print.

    Without a width, one chart takes a single column and several a double one. ``colours`` stand
    in for the first places of the palette, in the order of the curves.
    """

    width: str | float | None = None
    dpi: int = 600
    font_size: float = 8
    greyscale: bool = False
    title: str | None = None
    colours: Sequence[str] | None = None
    percent: bool = False

    def __post_init__(self) -> None:
        named = isinstance(self.width, str) and self.width in COLUMNS_MM
        if not (self.width is None or named or _between(self.width, 50, 300)):
            raise RocError("figure_width", option="width", given=self.width)
        if not _between(self.dpi, 300, 1200) or self.dpi % 1:
            raise RocError("figure_dpi", option="dpi", given=self.dpi)
        if not _between(self.font_size, 8, 12):
            raise RocError("figure_font_size", option="font_size", given=self.font_size)
        for option in ("greyscale", "percent"):
            truth(getattr(self, option), option)
        if not isinstance(self.title, str | None):
            raise RocError("figure_title", option="title", given=self.title)
        if self.colours is not None:
            if self.greyscale:
                raise RocError("colours_and_greyscale", option="colours")
            object.__setattr__(self, "colours", _hex_colours(self.colours))

    def suiting(self, charts: Sequence[Chart]) -> "Style":
        """A diagram is laid out in ems, so it takes the width that its letters need."""
        if not any(chart.diagram for chart in charts):
            wide = self.width is None and any(chart.wide for chart in charts)
            return replace(self, width="double") if wide else self
        needed = (DIAGRAM_EMS + 2) * self.font_size / 72 * 25.4
        return replace(self, width=max(needed, self.width_mm(2)))

    def width_mm(self, charts: int) -> float:
        """The printed width of a figure of so many charts."""
        width = self.width or ("single" if charts == 1 else "double")
        return COLUMNS_MM[width] if isinstance(width, str) else float(width)


def _between(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= float(value) <= high


def _hex_colours(colours: object) -> tuple[str, ...]:
    from matplotlib.colors import is_color_like, to_hex

    listed = [colours] if isinstance(colours, str) else colours
    if not isinstance(listed, Sequence) or not listed:
        raise RocError("colours_not_a_list", option="colours", given=colours)
    for entry in listed:
        if not is_color_like(entry):
            raise RocError("not_a_colour", option="colours", given=entry)
    return tuple(to_hex(entry) for entry in listed)
