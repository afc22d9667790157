"""The numbers at risk under a survival plot. Lengths are in points."""

from matplotlib.axes import Axes

from clinroc_jupyter._render.lettering import Lettering, printable
from clinroc_jupyter._render.pens import Pens
from clinroc_jupyter._report.chart import AtRisk, Chart

_AT_RISK_LINE = 1.35  # ems
_GAP = 0.7


def reach(at_risk: AtRisk, lettering: Lettering) -> float:
    """How far the names go to the left of the first tick."""
    names = max((lettering.width(printable(name)) for name, _, _ in at_risk.rows), default=0)
    first = max((lettering.width(counts[0]) for _, _, counts in at_risk.rows), default=0)
    return names + _GAP * lettering.size + first / 2


def depth(at_risk: AtRisk, lettering: Lettering) -> float:
    return (len(at_risk.rows) + 1.2) * _AT_RISK_LINE * lettering.size


def draw_at_risk(ax: Axes, chart: Chart, bottom: float, lettering: Lettering, pens: Pens) -> None:
    """The last row ends ``bottom`` under the axes."""
    if (at_risk := chart.at_risk) is None or not chart.x.ticks:
        return
    times, left = [time for time, _ in chart.x.ticks], -reach(at_risk, lettering)

    def write(text: str, time: float, across: float, line: int, side: str, colour: str) -> None:
        down = bottom - (len(at_risk.rows) - line + 0.3) * _AT_RISK_LINE * lettering.size
        ax.annotate(
            printable(text),
            (time, 0),
            xycoords=("data", "axes fraction"),
            xytext=(across, -down),
            textcoords="offset points",
            ha=side,
            color=colour,
            annotation_clip=False,
            **lettering.options,
        )

    write(at_risk.title, times[0], left, 0, "left", pens.colour("ink"))
    for line, (name, tone, counts) in enumerate(at_risk.rows, 1):
        write(name, times[0], left, line, "left", pens.colour(tone))
        for time, count in zip(times, counts, strict=True):
            write(count, time, 0, line, "center", pens.colour("ink"))
