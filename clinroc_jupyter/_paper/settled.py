"""From what is on screen to what a paper shows.

What the user set applies to text, tables and figures alike: cut-offs, directions, prevalence,
hidden scores, ticked markers, the class toggles, the band and smoothing. What they only look at
changes nothing: the tab, the selected curve, class, group or horizon, and facets.
"""

from dataclasses import replace

from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import subject_of
from clinroc_jupyter._topics import contents
from clinroc_jupyter._topics.shared.leading import decisive
from clinroc_jupyter._view.changes import changed, first_view, shown
from clinroc_jupyter._view.curves import identity, is_hidden, selecting
from clinroc_jupyter._view.view import View

_MOST_CURVES = 4  # in a panel


def settled(study: Study, view: View) -> tuple[Study, View]:
    """The paper's study and view. ``shown`` then restates the one by the other, as ever."""
    restated, first = shown(study, view), first_view(study)
    hidden = _hidden_scores(restated, view)
    names = tuple(name for name in restated.names if name not in hidden)
    looking = {"kind": "roc", "name": names[0], "group": None, "horizon": first.horizon}
    changes = looking | {"facets": False, "hidden": hidden}
    if study.screening is not None:
        changes |= {"picked": names, "hidden": ()}
    if study.sample.outcome.multiclass:
        outcome = study.sample.outcome
        positive = outcome.labels.labels[outcome.codes.min()] if view.per_class else None
        # The text gives the macro average, so the figure has it too.
        average = "both" if view.average in ("micro", "both") else "macro"
        changes |= {"positive": positive, "average": average}
    paper_view = replace(changed(study, view, **changes), _empirical=True, _in_panel=False)
    if study.screening is not None:
        return replace(study, picked=names), paper_view
    return study.without(hidden), paper_view


def _hidden_scores(study: Study, view: View) -> tuple[str, ...]:
    """A score goes whole or not at all: no paper drops the cohort or horizon where it did worst."""
    keys = list(study.curve_keys())
    hidden = tuple(
        name
        for name in study.names
        if all(is_hidden(study, view, key) for key in keys if key.name == name)
        and (name in view.hidden or not study.sample.class_codes)
    )
    return hidden if len(hidden) < len(study.names) else ()


def figure_view(study: Study, view: View, kind: str) -> View:
    """Of a settled view: about the primary score, with a panel for each cohort."""
    restated = shown(study, view)
    subject = contents.plot_kind(restated, kind).subject
    key = (subject and subject(restated)) or replace(decisive(restated), group=study.sample.train)
    fields = selecting(restated, key) | {"kind": kind, "facets": contents.by_cohort(restated, kind)}
    if len(restated.names) * len(study.sample.horizons) > _MOST_CURVES:
        others = subject_of(restated).comparators
        aside = (k for k in restated.curve_keys() if k.name in others and k.horizon != key.horizon)
        if kind != "time":  # which has one line for all the horizons
            fields["hidden"] = (*view.hidden, *(identity(restated, k) for k in aside))
    return changed(study, view, **fields)
