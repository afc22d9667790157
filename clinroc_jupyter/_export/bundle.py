"""Everything there is: one long report, and its figures, tables and text as separate files."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace

from clinroc_jupyter._cell.recipe import Recipe
from clinroc_jupyter._export import numbered, plain
from clinroc_jupyter._export.checklists import checklists
from clinroc_jupyter._export.exported_cell import ExportedCell
from clinroc_jupyter._paper.items import figure as figure_item
from clinroc_jupyter._paper.items import table as table_item
from clinroc_jupyter._paper.outline import Outline
from clinroc_jupyter._paper.settled import settled
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.document import Block, Code, Heading, Paragraph
from clinroc_jupyter._report.notes import notes
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import shown
from clinroc_jupyter._view.view import View

_ONLY_FOR_THE_ROC_FIGURE = (".tiff", ".svg", ".eps")


class Bundle:
    """``study`` is the analysis's own; the report describes it as ``settled`` has it."""

    def __init__(self, study: Study, view: View, recipe: Recipe, style: Style) -> None:
        self._cell = ExportedCell(study, view, recipe)
        on_show = contents.plot_kind(shown(study, view), view.kind).kind
        study, view = settled(study, view)
        restated = self._study = shown(study, view)
        outline = Outline.of(restated)
        tables, plots = outline.tabs("table"), dict.fromkeys([*outline.tabs("plot"), on_show])
        items = [*map(table_item, tables), *map(figure_item, plots)]
        places = self._places = numbered.places(Words(view.language), study, items)
        with study.sample.settings.plan.kept.in_bulk():
            self._tables = [
                numbered.table(restated, contents.table(restated, kind), places[f"table.{kind}"])
                for kind in tables
            ]
        # A title was written for the plot on show, and would be wrong over the others.
        looks = {kind: style if kind == on_show else replace(style, title=None) for kind in plots}
        self._figures = [
            numbered.figure(study, view, look, figure_item(kind), places[f"plot.{kind}"])
            for kind, look in looks.items()
        ]

    def report(self) -> list[Block]:
        study, words = self._study, Words(self._study.language)
        parts = {part: words(f"report.{part}") for part in ("methods", "results")}
        say = Writer(study, self._places | parts, typeset=True)
        sections: dict[str, Sequence[Block]] = {
            "methods": [*map(Paragraph, contents.methods_paragraphs(say))],
            "results": [*map(Paragraph, contents.results_paragraphs(say))],
            "tables": self._tables,
            "figures": [figure.picture for figure in self._figures],
            "notes": [
                *self._cell.cautions(),
                *(Paragraph(note.message) for note in notes(study)),
                *numbered.disclosures(words, self._figures),
            ],
            "reviewers": contents.answers(say),
            "checklists": [*checklists(say)],
            "references": [Paragraph(work, style="reference") for work in say.references()],
            "reproducing": [Paragraph(say("report.cell")), Code(self._cell.printed)],
        }
        title = say("report.title", outcome=say.outcome)
        blocks: list[Block] = [Heading(title, 0), Paragraph(say("report.preface"))]
        for name, content in sections.items():
            if content:
                blocks += [Heading(say(f"report.{name}")), *content]
        return blocks

    def files(self, *, coordinates: bool = False) -> dict[str, bytes]:
        """By name, numbered as in the report. ``coordinates`` adds every point of the curves."""
        from clinroc_jupyter._export.excel import excel_bytes
        from clinroc_jupyter._export.word import word_bytes

        points = [contents.table(self._study, "curve")] if coordinates else []
        files = {
            "report.docx": word_bytes(self.report(), self._study.language),
            "tables.xlsx": excel_bytes([*self._tables, *points]),
            "text.txt": paragraphs(self._study),
            "captions.txt": numbered.text([figure.caption for figure in self._figures]),
            "cell.txt": numbered.text([self._cell.whole]),
        }
        for number, figure in enumerate(self._figures, 1):
            stem = f"figure-{number}-{figure.kind}"
            files[f"{stem}.png"] = figure.picture.png
            further = _ONLY_FOR_THE_ROC_FIGURE if figure.kind == "roc" else ()
            files |= {stem + suffix: figure.file(suffix) for suffix in (".pdf", *further)}
        for number, table in enumerate(self._tables, 1):
            files[f"table-{number:02}-{table.kind}.csv"] = plain.csv_bytes(table)
        if coordinates:
            files["coordinates.csv"] = plain.csv_bytes(points[0])
        return files


def zipped(files: Mapping[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def paragraphs(study: Study) -> bytes:
    """Methods and Results as plain text."""
    words = Words(study.language)
    methods, results = contents.methods(study), contents.results(study)
    return numbered.text([words("report.methods"), methods, words("report.results"), results])
