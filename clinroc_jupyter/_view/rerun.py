"""The options of the cell that brings back a view."""

from typing import Any

from clinroc_jupyter._study.study import Study
from clinroc_jupyter._view.changes import changed, first_view, shown
from clinroc_jupyter._view.cutoffs import slots
from clinroc_jupyter._view.view import View

_ON_SHOW = (
    *("kind", "name", "positive", "group", "horizon", "hidden", "picked"),
    *("average", "per_class", "facets", "band", "smooth", "boxes"),
)


def cell_options(study: Study, view: View) -> dict[str, Any]:
    """For ``Recipe.cell``. ``study`` is the analysis's own."""
    restated = shown(study, view)
    options = {
        "cutoff": _cutoff(restated),
        "cost": restated.choice.cost,
        "prevalence": view.prevalence,
        "exploratory": _exploratory(restated),
        "language": view.language,
        "show": _on_show(study, view),
    }
    if set(view.lower) != set(study.lower):
        options["lower"] = list(view.lower)
    return options


def _cutoff(study: Study) -> Any:
    each = {slot: study.cutoff_of(key) for slot, key in slots(study).items()}
    first, *others = set(each.values())
    if not others and (study.screening is None or study.choice.rule(first)):
        return first
    # The Youden index goes without saying, except for a subgroup that departs from the rest.
    subgroups = set(map(study.own_slot, study.subgroup_keys()))
    return {
        slot: cutoff for slot, cutoff in each.items() if cutoff != "youden" or slot in subgroups
    }


def _exploratory(study: Study) -> bool | list[str]:
    keys = slots(study)
    given = [slot for slot, key in keys.items() if not study.choice.rule(study.cutoff_of(key))]
    explored = [slot for slot in given if study.explored(keys[slot])]
    return explored if 0 < len(explored) < len(given) else bool(explored)


def _on_show(study: Study, view: View) -> dict[str, Any]:
    def differing(other: View) -> dict[str, Any]:
        fields = (field for field in _ON_SHOW if getattr(view, field) != getattr(other, field))
        return {field: getattr(view, field) for field in fields}

    first = first_view(study)
    fields = differing(first)
    # One field may bring another with it, as per_class does a class.
    return fields | differing(changed(study, first, **fields))
