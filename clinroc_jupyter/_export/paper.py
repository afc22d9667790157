"""A manuscript of a journal's length, its supplement, and the notes for its authors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from clinroc_jupyter._cell.recipe import Recipe
from clinroc_jupyter._export import numbered
from clinroc_jupyter._export.checklists import checklists
from clinroc_jupyter._export.exported_cell import ExportedCell
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.document import (
    PLACEHOLDER,
    Block,
    Code,
    Heading,
    PageBreak,
    Paragraph,
    Table,
)
from clinroc_jupyter._report.notes import notes
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics import contents, manuscript
from clinroc_jupyter._view.changes import shown
from clinroc_jupyter._view.view import View

SUPPLEMENTARY = "S"


@dataclass(frozen=True, eq=False)
class Part:
    """The main text's tables and figures, or the supplement's, by kind."""

    study: Study
    view: View
    style: Style
    prefix: str
    table_kinds: Sequence[str]
    plot_kinds: Sequence[str]

    @cached_property
    def places(self) -> dict[str, str]:
        words = Words(self.view.language)
        return numbered.places(words, self.table_kinds, self.plot_kinds, self.prefix)

    @cached_property
    def tables(self) -> list[Table]:
        restated = shown(self.study, self.view)
        make = contents.table if self.prefix else contents.brief_table
        return [
            numbered.table(restated, make(restated, kind), self.places[f"table.{kind}"])
            for kind in self.table_kinds
        ]

    @cached_property
    def figures(self) -> list[numbered.Figure]:
        # A title was written for one plot, and a journal sets its own.
        style = replace(self.style, title=None)
        return [
            numbered.figure(
                self.study,
                numbered.view_for(self.study, self.view, kind),
                style,
                kind,
                self.places[f"plot.{kind}"],
            )
            for kind in self.plot_kinds
        ]

    def blocks(self, words: Words) -> Iterator[Block]:
        if self.tables:
            yield PageBreak()
            yield Heading(words("report.tables"))
            yield from self.tables
        if self.figures:
            yield PageBreak()
            yield Heading(words("report.figures"))
            yield from (figure.picture for figure in self.figures)


class Paper:
    """``study`` is the analysis's own; the paper describes it as the view has it."""

    def __init__(self, study: Study, view: View, recipe: Recipe, style: Style, main: Any) -> None:
        self._study, self._words = shown(study, view), Words(view.language)
        self._cell = ExportedCell(study, view, recipe)
        items = manuscript.items(self._study, main)

        def kinds(sort: str, place: str) -> list[str]:
            return [
                exhibit.kind for exhibit in items if exhibit.sort == sort and exhibit.place == place
            ]

        self.main = Part(study, view, style, "", kinds("table", "main"), kinds("plot", "main"))
        # A table that the main text gives in short is in the supplement in full.
        whole = [
            exhibit.kind
            for exhibit in items
            if exhibit.sort == "table"
            and exhibit.place != "extra"
            and (exhibit.place != "main" or contents.is_shortened(self._study, exhibit.kind))
        ]
        self.rest = Part(study, view, style, SUPPLEMENTARY, whole, kinds("plot", "supplement"))

    def _writer(self, first: Part, second: Part) -> Writer:
        """Where both parts have a table, it points to that of the ``first``."""
        words = self._words
        places = second.places | first.places | {"supplement": self._range()}
        places |= {part: words(f"report.{part}") for part in ("methods", "results")}
        main = self.main.places if first is self.main else ()
        return Writer(self._study, places, main, typeset=True)

    def _pointing_nowhere(self) -> Writer:
        """An abstract stands alone."""
        return Writer(self._study, main=self.main.places)

    def _range(self) -> str:
        """``Tables S1–S6, Figure S1``."""
        counts = {"tables": len(self.rest.table_kinds), "figures": len(self.rest.plot_kinds)}
        ranges = (
            self._words(f"paper.{sort}_range" if count > 1 else f"paper.{sort}_one", last=count)
            for sort, count in counts.items()
            if count
        )
        return self._words("title.comma").join(ranges) or self._words("paper.supplement")

    @cached_property
    def manuscript(self) -> list[Block]:
        say = self._writer(self.main, self.rest)
        return [
            Heading(say("paper.title"), 0),
            Heading(say("paper.abstract")),
            Paragraph(manuscript.abstract(self._pointing_nowhere()), say("paper.abstract_results")),
            Heading(say("report.methods")),
            *map(Paragraph, manuscript.methods_paragraphs(say)),
            Heading(say("report.results")),
            *map(Paragraph, manuscript.results_paragraphs(say)),
            *_references(say),
            *self.main.blocks(say.words),
        ]

    @cached_property
    def supplement(self) -> list[Block]:
        say = self._writer(self.rest, self.main)
        return [
            Heading(say("paper.supplement"), 0),
            Heading(say("paper.full_methods")),
            *map(Paragraph, contents.methods_paragraphs(say)),
            Heading(say("paper.full_results")),
            *map(Paragraph, contents.results_paragraphs(say)),
            *_references(say),
            Heading(say("report.reproducing")),
            Paragraph(say("report.cell")),
            Code(self._cell.printed),
            *self.rest.blocks(say.words),
        ]

    def author_notes(self) -> list[Block]:
        say = self._writer(self.main, self.rest)
        blocks: list[Block] = [
            Heading(say("paper.author_notes"), 0),
            Paragraph(say("paper.preface")),
        ]
        sections: dict[str, Sequence[Block]] = {
            "paper.in_manuscript": _placeholders(self.manuscript),
            "paper.in_supplement": _placeholders(self.supplement),
            "report.notes": [
                *self._cell.cautions(),
                *(Paragraph(note.message) for note in notes(self._study)),
                *numbered.disclosures(say.words, [*self.main.figures, *self.rest.figures]),
            ],
            "report.reviewers": contents.answers(say),
            "report.checklists": [*checklists(say)],
        }
        for title, content in sections.items():
            if content:
                blocks += [Heading(say(title)), *content]
        return [*blocks, *_references(say)]

    def files(self) -> dict[str, bytes]:
        from clinroc_jupyter._export.excel import excel_bytes
        from clinroc_jupyter._export.word import word_bytes

        language = self._words.language
        files = {
            "manuscript.docx": word_bytes(self.manuscript, language, upright=True),
            "supplement.docx": word_bytes(self.supplement, language),
            "author-notes.docx": word_bytes(self.author_notes(), language),
            "cell.txt": numbered.text([self._cell.whole]),
        }
        parts = (self.main, self.rest)
        named = [
            replace(table, title=part.places[f"table.{table.kind}"])
            for part in parts
            for table in part.tables
        ]
        files["tables.xlsx"] = excel_bytes(named)
        for part in parts:
            for number, figure in enumerate(part.figures, 1):
                files[f"Figure {part.prefix}{number}.tiff"] = figure.file(".tiff")
        for topic in contents.topics(self._study):
            files |= topic.attachments(self._study)
        return files


def _references(say: Writer) -> list[Block]:
    cited = [Paragraph(work, style="reference") for work in say.references()]
    return [Heading(say("report.references")), *cited] if cited else []


def _placeholders(blocks: Sequence[Block]) -> list[Block]:
    texts = (block.text for block in blocks if isinstance(block, Paragraph | Heading))
    placeholders = dict.fromkeys(match for text in texts for match in PLACEHOLDER.findall(text))
    return [Paragraph(f"{number}. {text}") for number, text in enumerate(placeholders, 1)]
