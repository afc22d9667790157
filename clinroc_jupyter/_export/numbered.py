"""The numbered tables and figures of a document, and the cell that repeats them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.chart import Chart, mark_keys
from clinroc_jupyter._report.document import Paragraph, Picture, Table
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics import contents
from clinroc_jupyter._topics.shared.captions import has
from clinroc_jupyter._view.changes import changed, shown
from clinroc_jupyter._view.curves import selecting
from clinroc_jupyter._view.view import View

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, eq=False)
class Figure:
    kind: str
    charts: Sequence[Chart]
    style: Style
    caption: str

    @cached_property
    def _pixels(self) -> "Image":
        from clinroc_jupyter._export.figures import pixels

        return pixels(self.charts, self.style)

    @cached_property
    def picture(self) -> Picture:
        width = self.style.suiting(self.charts).width_mm(len(self.charts))
        return Picture(self.file(".png"), width, self.caption)

    def file(self, suffix: str) -> bytes:
        """The picture is drawn once for all the formats of pixels."""
        from clinroc_jupyter._export.figures import OF_PIXELS, figure_bytes, picture_bytes

        if suffix in OF_PIXELS:
            return picture_bytes(self._pixels, self.style, suffix)
        return figure_bytes(self.charts, self.style, suffix)


def disclosures(words: Words, figures: Sequence[Figure]) -> list[Paragraph]:
    """For the authors, where a figure shows each patient's value."""
    marks = mark_keys(chart for figure in figures for chart in figure.charts)
    return [Paragraph(words("dots.disclosure"))] if has(marks, "dots") else []


def places(
    words: Words, tables: Sequence[str], plots: Sequence[str], prefix: str = ""
) -> dict[str, str]:
    """``Table 1`` under ``table.summary``, and so on."""
    return {
        f"{sort}.{kind}": words(f"report.{label}", number=f"{prefix}{number}")
        for sort, label, kinds in (("table", "table", tables), ("plot", "figure", plots))
        for number, kind in enumerate(kinds, 1)
    }


def table(study: Study, unnumbered: Table, label: str) -> Table:
    caption = Words(study.language)("report.numbered", label=label, caption=unnumbered.caption)
    return replace(unnumbered, caption=caption)


def view_for(study: Study, view: View, kind: str) -> View:
    """With the curve selected that the text describes, where a plot is of one curve."""
    restated = shown(study, view)
    subject = contents.plot_kind(restated, kind).subject
    if subject is None or (key := subject(restated)) is None:
        return view
    return changed(study, view, **selecting(restated, key))


def figure(study: Study, view: View, style: Style, kind: str, label: str) -> Figure:
    """``study`` is the analysis's own. Each cohort gets a lettered panel of its own."""
    restated = shown(study, view)
    apart = view.facets or contents.by_cohort(restated, kind)
    figure_view = changed(study, view, kind=kind, facets=apart)
    drawn = contents.charts(study, figure_view)
    caption = contents.caption(restated, figure_view, drawn)
    text = Words(view.language)("report.numbered", label=label, caption=caption)
    return Figure(kind, drawn, style, text)


def text(parts: Sequence[str]) -> bytes:
    return ("\n\n".join(parts) + "\n").encode("utf-8", "replace")
