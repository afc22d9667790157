"""The cell of an export: whole in ``cell.txt``, which must run, and abridged wherever printed."""

from dataclasses import replace

from clinroc_jupyter._cell.recipe import Recipe
from clinroc_jupyter._models.model import PENALTIES
from clinroc_jupyter._report.document import Paragraph
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.shared.software import versions
from clinroc_jupyter._view.changes import cell_options
from clinroc_jupyter._view.view import View

_OF_EVERY_STUDY = ("cutoff", "ci", "level", "alternative", "resamples", "seed")


class ExportedCell:
    def __init__(self, study: Study, view: View, recipe: Recipe) -> None:
        prepared = study.sample.prepared
        self._recipe, self._words = recipe, Words(view.language)
        self._shareable = recipe.shareable(prepared.withholding if prepared else None)
        self.whole = _cell(study, view, recipe)
        self.printed = _cell(study, view, self._shareable)

    def cautions(self) -> list[Paragraph]:
        """For the authors: what ``cell.txt`` alone has."""
        differences = {
            "privacy.cell_values": self._recipe.options != self._shareable.options,
            "privacy.cell_folder": self._recipe.header != self._shareable.header,
        }
        return [Paragraph(self._words(key)) for key, differs in differences.items() if differs]


def _cell(study: Study, view: View, recipe: Recipe) -> str:
    """With each default that affects a number, since a later release may have another."""
    scores = study.sample.scores.items()
    models = {name: s.model for name, s in scores if s.model and not s.model.fitted}
    applies = {"cv": bool(models), "weight_type": "weight" in dict(recipe.options)}
    keys = (*_OF_EVERY_STUDY, *(key for key in applies if applies[key]))
    lassos = {
        name: replace(model, penalty=model.penalty or PENALTIES[0])
        for name, model in models.items()
        if model.uses_lasso
    }
    stated = {"penalty": lassos, "missing": study.sample.settings.missing}
    cell = replace(recipe, spelled_out=keys).cell(**cell_options(study, view), **stated)
    used = ", ".join(" ".join(pair) for pair in versions(study).items())
    return f"{cell}\n# {used}"
