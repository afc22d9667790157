"""The numbered tables and figures of a document, and the cell that repeats them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase
from typing import TYPE_CHECKING

from clinroc_jupyter._paper.items import Item
from clinroc_jupyter._paper.outline import of_sort
from clinroc_jupyter._paper.settled import figure_view
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.chart import Chart, mark_keys
from clinroc_jupyter._report.document import Paragraph, Picture, Table
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words, catalogue
from clinroc_jupyter._topics import contents
from clinroc_jupyter._topics.shared.captions import has
from clinroc_jupyter._view.changes import shown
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


def places(words: Words, study: Study, items: Sequence[Item], prefix: str = "") -> dict[str, str]:
    """``Table 1`` under ``table.summary``, ``Figure 3B and E`` under ``plot.calibration``."""
    named = {}
    for sort in ("table", "plot"):
        for number, item in enumerate(of_sort(items, sort), 1):
            place = label(words, item, f"{prefix}{number}")
            for name, letters in zip(item.ids, _letters(study, item), strict=True):
                panels = words("paper.panels", place=place, letters=list(letters))
                named[name] = panels if item.kinds[1:] else place
    return named


def label(words: Words, item: Item, number: object) -> str:
    return words("report.table" if item.sort == "table" else "report.figure", number=number)


def _letters(study: Study, item: Item) -> list[str]:
    """Those of each kind of plot: a row of panels is a cohort, and a column a kind."""
    if not item.kinds[1:]:
        return [ascii_uppercase]
    rows = 1 if study.sample.train is None else len(study.sample.group_codes)
    columns = len(item.kinds)
    return [ascii_uppercase[column : rows * columns : columns] for column in range(columns)]


def table(study: Study, unnumbered: Table, label: str) -> Table:
    caption = Words(study.language)("report.numbered", label=label, caption=unnumbered.caption)
    return replace(unnumbered, caption=caption)


class _Terse(Writer):
    """For the parts of a lettered figure, whose sentences may have a form under ``lettered``."""

    def __call__(self, key: str, /, **values: object) -> str:
        short = f"lettered.{key}"
        return super().__call__(short if short in catalogue(self.study.language) else key, **values)


def figure(study: Study, view: View, style: Style, item: Item, label: str) -> Figure:
    """``study`` and ``view`` are those that ``settled`` gives."""
    restated, words = shown(study, view), Words(view.language)
    columns, sentences = [], []
    for kind, letters in zip(item.kinds, _letters(study, item), strict=True):
        part = figure_view(study, view, kind)
        charts = contents.charts(study, part)
        columns.append(charts if item.cutoffs else tuple(map(_without_cutoffs, charts)))
        say = (_Terse if item.kinds[1:] else Writer)(restated, letters=letters)
        first, *details = contents.caption(say, part, columns[-1])
        if item.kinds[1:]:
            first = words("prose.space").join([words("paper.part", letters=list(letters)), first])
        sentences += [first, *details]
    if item.kinds == ("roc", "calibration", "decision"):
        sentences.insert(0, words("paper.lettered"))
    # What holds for several panels is said once, at the end.
    once = sorted(dict.fromkeys(sentences), key=lambda sentence: sentences.count(sentence) > 1)
    text = words("report.numbered", label=label, caption=Writer(restated).paragraph(once))
    drawn = [chart for row in zip(*columns, strict=True) for chart in row]
    return Figure("-".join(item.kinds), drawn, style, text)


def _without_cutoffs(chart: Chart) -> Chart:
    marks = (mark for mark in chart.marks if mark.key.split(" ")[0] not in ("cutoff", "text"))
    return replace(chart, marks=tuple(marks))


def text(parts: Sequence[str]) -> bytes:
    return ("\n\n".join(parts) + "\n").encode("utf-8", "replace")
