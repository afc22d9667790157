"""The colour, dash and fill that a tone has in print."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from matplotlib.colors import to_rgb

from clinroc_jupyter._render.palette import GREY_RAMP, PALETTE, RAMP, colour
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.chart import Area, Line, Tone

Rgb: TypeAlias = tuple[float, float, float]

WHITE = (1.0, 1.0, 1.0)
OPACITY = 0.22
_NEUTRAL = {"ink": "#000000", "muted": "#808080"}
_GREYS = ("#000000", "#707070", "#A8A8A8")
_WEIGHTS = {"thin": 0.7, "normal": 1.2, "bold": 1.9}
# In line widths, on and off.
_DASHES = {"dashed": (4.5, 3.0), "dotted": (1.0, 2.0)}
_TONE_DASHES = ((), (4.0, 1.5), (1.0, 1.2), (5.0, 1.2, 1.0, 1.2), (3.5, 1.0, 1.0, 1.0, 1.0, 1.0))
_HATCHES = ("", "////", "\\\\\\\\", "....", "xxxx", "||||", "----")


@dataclass(frozen=True)
class Pens:
    """``solid_taken`` says that a curve in ink, such as an average, is already black and solid."""

    style: Style
    solid_taken: bool = False

    def colour(self, tone: Tone) -> str:
        if isinstance(tone, str):
            return (_NEUTRAL | (GREY_RAMP if self.style.greyscale else RAMP))[tone]
        if self.style.greyscale:
            return _GREYS[(tone + self.solid_taken) // len(_TONE_DASHES) % len(_GREYS)]
        chosen = self.style.colours or ()
        return chosen[tone] if tone < len(chosen) else colour(tone)

    def line(self, line: Line) -> dict[str, Any]:
        bar = len(line.x) == 2 and not line.label  # too short to show a dash
        dashes = _DASHES.get(line.dash) or (() if bar else self._dashes(line.tone))
        shade = self.colour(line.tone)
        if self.style.greyscale and line.dash != "solid" and not isinstance(line.tone, str):
            # The dash is spoken for, so only the grey can tell tones apart.
            shade = _GREYS[line.tone % len(_GREYS)]
        return {
            "color": shade,
            "linewidth": _WEIGHTS[line.weight],
            "linestyle": (0, dashes) if dashes else "-",
            "solid_capstyle": "butt",
            "solid_joinstyle": "round",
        }

    def fill(self, tone: Tone) -> str:
        grey = self.style.greyscale and not isinstance(tone, str)
        return _GREYS[int(tone) % len(_GREYS)] if grey else self.colour(tone)

    def hatch(self, area: Area) -> str:
        """Without colour, the areas that a legend names are told apart by hatching."""
        if not (self.style.greyscale and area.label) or isinstance(area.tone, str):
            return ""
        return _HATCHES[area.tone % len(_HATCHES)]

    def _dashes(self, tone: Tone) -> tuple[float, ...]:
        if isinstance(tone, str):
            return ()
        turn = tone + self.solid_taken if self.style.greyscale else tone // len(PALETTE)
        return _TONE_DASHES[turn % len(_TONE_DASHES)]


def blend(shade: str, under: Rgb = WHITE, opacity: float = OPACITY) -> Rgb:
    """The opaque colour that a translucent ``shade`` shows over ``under``."""
    red, green, blue = (
        opacity * top + (1 - opacity) * bottom
        for top, bottom in zip(to_rgb(shade), under, strict=True)
    )
    return red, green, blue
