"""The notes that a line of the cell would cure, and the cell with that line."""

from collections.abc import Iterator
from typing import NamedTuple

from clinroc_jupyter._cell.options import OPTIONS
from clinroc_jupyter._study.advice.advice import findings
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._syntax.quoting import spell
from clinroc_jupyter._text.words import Finding

_FIXED = {
    "no_variance": ("ci", "auto"),
    "leave_one_out": ("cv", "5 x 10"),
    "apparent_only": ("cv", "auto"),
    "balanced_weights": ("balanced", "false"),
}
# What joins a further value to an option that takes one line.
_BETWEEN = {"lower": ", ", "probability": ", ", "per": "; "}


class Cure(NamedTuple):
    """``about`` is what its button names."""

    option: str
    typed: str
    about: str = ""


def cures(study: Study, code: str) -> list[Cure]:
    of_code = (finding for finding in findings(study) if finding.code == code)
    return list(dict.fromkeys(cure for finding in of_code for cure in _cures(study, finding)))


def _cures(study: Study, finding: Finding) -> Iterator[Cure]:
    values = dict(finding.values)
    keys = values.get("keys")
    names = [key.name for key in keys] if isinstance(keys, list | tuple) else []
    match finding.code:
        case code if code in _FIXED:
            yield Cure(*_FIXED[code])
        case "auc_below_half":
            turnable = (n for n in names if study.reversible(n) and n not in study.lower)
            yield from (Cure("lower", OPTIONS["lower"].write([name]), name) for name in turnable)
        case "probability_assumed":
            yield from (Cure("probability", OPTIONS["lower"].write([name]), name) for name in names)
        case "codes_as_quantity":
            name = str(values["first"])
            yield Cure("categories", f"{spell(name, ',;=')} = {values['categories']}", name)
        case "rescale_predictor":
            yield Cure("per", str(values["per"]), str(values["per"]))


def cured(cell: str, cure: Cure) -> str:
    start, lines, typed = f"{cure.option}: ", cell.splitlines(), cure.typed
    if OPTIONS[cure.option].join is None:
        before = [line.removeprefix(start) for line in lines if line.startswith(start)]
        lines = [line for line in lines if not line.startswith(start)]
        typed = _BETWEEN[cure.option].join([*before, typed]) if cure.option in _BETWEEN else typed
    return "\n".join([*lines, start + typed])
