"""The unit in which each predictor's coefficient and ratio are reported."""

from collections.abc import Sequence

from clinroc_jupyter._columns.names import find, fold
from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._models.model import Model
from clinroc_jupyter.errors import RocError


def named_units(model: Model, codings: Sequence[Coding]) -> dict[int, float | str]:
    """A model's ``per``, under the positions of the predictors."""
    positions = {coding.name: position for position, coding in enumerate(codings)}
    units = {}
    for typed, unit in (model.per or {}).items():
        made = [c for c in codings if fold(c.predictor.column) == fold(typed)]
        if made and not any(coding.predictor.plain for coding in made):
            raise RocError("per_of_a_term", typed=str(typed), term=made[0].name, option="per")
        position = positions[find(typed, positions, "predictor")]
        if codings[position].categorical or codings[position].predictor.knots:
            raise RocError("per_needs_one_ratio", typed=str(typed), option="per")
        units[position] = unit
    return units
