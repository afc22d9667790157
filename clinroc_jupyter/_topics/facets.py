"""A small plot for each cohort, or else class, or else subgroup, or else horizon."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._report.titles import (
    class_title,
    curve_title,
    group_title,
    horizon_title,
    score_title,
)
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._view.changes import changed, shown
from clinroc_jupyter._view.curves import selected
from clinroc_jupyter._view.legend import Entry, entries
from clinroc_jupyter._view.view import View

_MOST_FACETS = 100


def faceted(
    study: Study, view: View, plot: Callable[[Study, View, Sequence[Entry]], Chart]
) -> tuple[Chart, ...]:
    restated = shown(study, view)
    facets = _facets(study, view)
    return tuple(
        replace(plot(restated, facet_view, facet_entries), title=title)
        for title, facet_view, facet_entries in facets
    )


def _facets(study: Study, view: View) -> Iterator[tuple[str, View, list[Entry]]]:
    sample, restated = study.sample, shown(study, view)
    chosen = selected(study, view)
    if sample.outcome.multiclass and sample.train is None:
        field, labels = "positive", sample.outcome.labels.labels
        parts = [(class_title(restated, code), labels[code]) for code in sample.class_codes]
    elif sample.groups is not None:
        field, labels = "group", sample.groups.labels
        parts = [(group_title(restated, code), labels[code]) for code in sample.group_codes]
    else:
        field = "horizon"
        parts = [(horizon_title(restated, horizon), horizon) for horizon in sample.horizons]
    for title, label in parts[:_MOST_FACETS]:
        facet_view = changed(study, view, **{field: label})
        # The entries of a plot of single curves have every score, for one class.
        listed = entries(
            restated, facet_view if field == "group" and sample.class_codes else _single(facet_view)
        )
        code = getattr(selected(study, facet_view), field)
        facet_entries = [entry for entry in listed if getattr(entry.key, field) == code]
        if all(entry.hidden for entry in facet_entries):
            continue
        plain = len({entry.key.name for entry in facet_entries}) == len(facet_entries)
        yield (
            title,
            facet_view,
            [
                replace(
                    entry,
                    title=_title(restated, entry.key, field, plain=plain),
                    tone=restated.names.index(entry.key.name) if plain else place,
                    selected=entry.key == chosen,
                )
                for place, entry in enumerate(facet_entries)
            ],
        )


def _single(view: View) -> View:
    return replace(view, kind="pr", per_class=False)


def _title(study: Study, key: Key, field: str, *, plain: bool) -> str:
    """A curve's name, without what its facet's own title says."""
    if plain:
        return score_title(study, key.name)
    rest: dict[str, Any] = {field: None}
    return curve_title(study, replace(key, **rest), named=len(study.names) > 1)
