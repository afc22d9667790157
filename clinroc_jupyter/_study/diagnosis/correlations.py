"""Each marker against each measurement that ``relate`` names."""

from dataclasses import dataclass
from functools import partial

from clinroc_jupyter._stats.groups.correlation import Correlation, spearman
from clinroc_jupyter._study.diagnosis.baseline import values_of
from clinroc_jupyter._study.request.relating import is_factor
from clinroc_jupyter._study.request.variables import Variable
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.score import Score
from clinroc_jupyter._study.study import Study


@dataclass(frozen=True, eq=False)
class Relation:
    marker: Score
    versus: Variable


def relations(study: Study) -> list[Relation]:
    """Two markers that are both related are there both ways round."""
    measurements = [variable for variable in study.sample.related if not is_factor(variable)]
    if not measurements:
        return []
    names = dict.fromkeys((*study.names, *(key.name for key in study.part_keys())))
    markers = [score for name in names if (score := study.sample.scores[name]).kind == "marker"]
    return [
        Relation(score, variable)
        for score in [marker for marker in markers if not marker.yes_no] or markers
        for variable in measurements
        if variable.column != (score.column or score.name)
    ]


def distinct(study: Study) -> list[Relation]:
    """Each pair once."""
    pairs: dict[frozenset[str], Relation] = {}
    for one in relations(study):
        pairs.setdefault(frozenset((one.marker.column or one.marker.name, one.versus.column)), one)
    return list(pairs.values())


def correlation(study: Study, relation: Relation) -> Correlation:
    """In all the analysed rows that have both values."""
    sample, marker, versus = study.sample, relation.marker, relation.versus
    compute = partial(
        spearman, marker.values, values_of(versus), sample.design, sample.settings.level
    )
    return sample.remembered(("correlation", Key(marker.name), versus.name), compute)
