"""The live panel of a sample size: its assumptions, its curve and its paragraph."""

from collections.abc import Mapping
from typing import Any

import ipywidgets

from clinroc_jupyter._export import plain
from clinroc_jupyter._export.planning import plan_content
from clinroc_jupyter._panel import assumptions, exports, messages, snapshot
from clinroc_jupyter._panel.assumptions import Assumptions
from clinroc_jupyter._panel.markup import Html, join, tag
from clinroc_jupyter._panel.page import part
from clinroc_jupyter._panel.surface import Surface
from clinroc_jupyter._planning import SampleSize
from clinroc_jupyter._render.live import LiveChart
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.sample_size import protocol
from clinroc_jupyter._topics.sample_size.charts import power_chart

_PLACES = (
    part("header"),
    part("alert"),
    tag("div.side", part("readout")),
    tag("div.foot", part("exports"), part("status")),
)


class Planner(Surface):
    """``size`` is the plan on show."""

    def __init__(self, size: SampleSize) -> None:
        self._assumptions = Assumptions(size)
        self._live = LiveChart(self._chart)
        plot = ipywidgets.Box([self._live.figure], _dom_classes=["clinroc-plots", "clinroc-square"])
        super().__init__("panel", _PLACES, plot)
        self._redraw()

    @property
    def size(self) -> SampleSize:
        return self._assumptions.size

    @property
    def _words(self) -> Words:
        return self.size._words(None)

    @property
    def _chart(self) -> Chart:
        return power_chart(self.size._plan, self._words)

    def _answer(self, *does: Any) -> None:
        size, words = self.size, self._words
        match does:
            case ("saving",):
                pass  # the saved output is drawn with each change
            case "download", suffix, _:
                name = f"sample-size{suffix}"
                with self._working("download", words("panel.export.making", name=name)):
                    self._page.download(name, plan_content(size._plan, words, suffix, Style()))
                self._page.show(status=messages.notice(words("panel.export.made", name=name)))
            case ("copy",):
                self._page.copy(protocol.cell(size._given))
            case "copied", done:
                self._page.show(
                    status=messages.copied(words, protocol.cell(size._given), done=done)
                )
            case _:
                self._assumptions = assumptions.changed(self._assumptions, *does)
                self._redraw()
                self._save()

    def _redraw(self) -> None:
        words = self._words
        self._live.update(self._chart)
        self._page.show(
            header=(
                messages.head(words, words("planning.title")),
                assumptions.form(self._assumptions, words),
            ),
            readout=self._text(),
            exports=exports.plan_buttons(words),
        )

    def _text(self) -> Html:
        plan, words = self.size._plan, self._words
        cautions = [tag("li", caution) for caution in protocol.cautions(plan, words)]
        return join(
            tag("p.patients", protocol.patients(plan, words)),
            tag("p.protocol", protocol.protocol(plan, words)),
            Html(plain.html(protocol.table(plan, words), caption=False)),
            tag("div.notes", tag("ul", cautions)) if cautions else None,
        )

    def _saved(self) -> Mapping[str, Any]:
        words = self._words
        title = words("planning.title")
        return snapshot.saved(words, [self._chart], title, repr(self.size), self._text())
