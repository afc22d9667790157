"""Checking a value for a field of the view."""

from typing import Any

import numpy as np

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._study import selectors
from clinroc_jupyter._study.request.choice import checked_cost, checked_prevalence
from clinroc_jupyter._study.request.settings import as_list, checked_language, one_of, truth
from clinroc_jupyter._study.study import Study
from clinroc_jupyter.errors import RocError

MOST_PICKED = 12


def checked(study: Study, field: str, value: Any) -> Any:
    sample = study.sample
    match field:
        case "kind":  # the topics know the kinds, and refuse a wrong one when it is drawn
            return fold(value) if isinstance(value, str) else value
        case "name":
            return selectors.name(sample, value)
        case "positive":
            code = selectors.class_code(sample, value)
            return None if code is None else sample.outcome.labels.labels[code]
        case "group":
            code = selectors.group_code(sample, value)
            code = sample.train if code is None else code
            return None if code is None or sample.groups is None else sample.groups.labels[code]
        case "horizon":
            return selectors.horizon(sample, value)
        case "cost":
            return checked_cost(value)
        case "prevalence":
            return checked_prevalence(value)
        case "language":
            return checked_language(value)
        case "hidden":
            return tuple(map(str, as_list(value)))
        case "lower":
            return _lower(study, value)
        case "picked":
            names = tuple(dict.fromkeys(selectors.name(sample, typed) for typed in as_list(value)))
            if study.screening is None or not 0 < len(names) <= MOST_PICKED:
                raise RocError("drawn_markers", count=MOST_PICKED)
            return names
        case "average" | "per_class" if value and not sample.outcome.multiclass:
            raise RocError("needs_several_classes", option=field)
        case "average":
            asked = {one_of(v, field, ("macro", "micro", "both")) for v in as_list(value or ())}
            return "both" if len(asked) > 1 else next(iter(asked), None)
    return truth(value.item() if isinstance(value, np.bool_) else value, field)


def _lower(study: Study, value: Any) -> tuple[str, ...]:
    listed = study.sample.scores if value is True else as_list(value or ())
    names = {selectors.name(study.sample, typed) for typed in listed}
    for name in names.symmetric_difference(study.lower):
        if not study.reversible(name):
            raise RocError("direction_is_fixed", name=name)
    return tuple(sorted(names))
