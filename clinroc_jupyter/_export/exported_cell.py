"""The cell of an export: whole in ``cell.txt``, which must run, and abridged wherever printed."""

from clinroc_jupyter._cell.recipe import Recipe
from clinroc_jupyter._export import numbered
from clinroc_jupyter._report.document import Paragraph
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._view.view import View


class ExportedCell:
    def __init__(self, study: Study, view: View, recipe: Recipe) -> None:
        prepared = study.sample.prepared
        self._recipe, self._words = recipe, Words(view.language)
        self._shareable = recipe.shareable(prepared.withholding if prepared else None)
        self.whole = numbered.cell(study, view, recipe)
        self.printed = numbered.cell(study, view, self._shareable)

    def cautions(self) -> list[Paragraph]:
        """For the authors: what ``cell.txt`` alone has."""
        differences = {
            "privacy.cell_values": self._recipe.options != self._shareable.options,
            "privacy.cell_folder": self._recipe.header != self._shareable.header,
        }
        return [Paragraph(self._words(key)) for key, differs in differences.items() if differs]
