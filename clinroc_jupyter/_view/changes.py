"""A study's first view, a view changed, and the study as a view has it."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from clinroc_jupyter._columns.names import find
from clinroc_jupyter._study.request.choice import checked_exploratory
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._view import curves
from clinroc_jupyter._view.curves import selected
from clinroc_jupyter._view.cutoffs import Cutoffs, with_cutoff
from clinroc_jupyter._view.fields import MOST_PICKED, checked
from clinroc_jupyter._view.view import FIELDS, View

_AVERAGES_ALONE_FROM = 5  # classes
_SELECTORS = ("name", "positive", "group", "horizon")


def first_view(study: Study) -> View:
    sample, choice = study.sample, study.choice
    labels, multiclass = sample.outcome.labels.labels, sample.outcome.multiclass
    per_class = multiclass and len(labels) < _AVERAGES_ALONE_FROM
    view = View(
        name=study.names[0],
        positive=labels[sample.outcome.codes.min()] if per_class else None,
        group=sample.groups.labels[sample.train]
        if sample.groups and sample.train is not None
        else None,
        horizon=sample.horizons[0] if sample.horizons else None,
        cost=choice.cost,
        prevalence=choice.prevalence,
        average="both" if multiclass else None,
        per_class=per_class,
        picked=study.names if study.screening is not None else (),
        language=study.language,
        lower=tuple(sorted(study.lower)),
    )
    return _holding(study, view, Cutoffs.of(choice))


def changed(study: Study, view: View, /, **changes: Any) -> View:
    """``study`` is the analysis's own. ``cutoff=None`` goes back to its cut-offs."""
    changes = {find(field, FIELDS, "view_option"): value for field, value in changes.items()}
    plain = {
        field: checked(study, field, value)
        for field, value in changes.items()
        if field not in ("cutoff", "exploratory")
    }
    new = _consistent(study, view, replace(view, **plain), plain)
    new = _off_hidden(_with_scores(study, new), new, plain)
    scored, cutoffs = _with_scores(study, new), _cutoffs(study, view)
    explored = checked_exploratory(changes["exploratory"]) if "exploratory" in changes else None
    if changes.get("cutoff") is not None:
        stated = explored if isinstance(explored, bool) else None
        cutoffs = with_cutoff(
            scored, cutoffs, selected(study, new), changes["cutoff"], explored=stated
        )
        explored = explored if stated is None else None
    elif "cutoff" in changes:
        cutoffs = Cutoffs.of(study.choice)
    if explored is not None:
        cutoffs = Cutoffs.of(scored.choosing(replace(cutoffs, explored=explored).choice()).choice)
    return _holding(study, new, cutoffs)


def shown(study: Study, view: View) -> Study:
    """The study as the view has it: what tables, text and the copied cell describe."""
    choice = _cutoffs(study, view).choice(view.cost, view.prevalence)
    restated = replace(_with_scores(study, view), choice=choice, language=view.language)
    if choice.cost is not None and not restated.weighs_cost:
        restated = replace(restated, choice=replace(choice, cost=None))
    return restated.combined()


def _with_scores(study: Study, view: View) -> Study:
    return (replace(study, picked=view.picked) if view.picked else study).turned(view.lower)


def _cutoffs(study: Study, view: View) -> Cutoffs:
    """A view made with ``replace`` may have a ``cutoff`` that ``_cutoffs`` has not heard of."""
    key, cutoffs = selected(study, view), view._cutoffs
    if replace(study, choice=cutoffs.choice()).cutoff_of(key) == view.cutoff:
        return cutoffs
    return with_cutoff(_with_scores(study, view), cutoffs, key, view.cutoff, explored=None)


def _holding(study: Study, view: View, cutoffs: Cutoffs) -> View:
    restated, key = replace(study, choice=cutoffs.choice()), selected(study, view)
    cutoff, explored = restated.cutoff_of(key), restated.explored(key)
    return replace(view, cutoff=cutoff, exploratory=explored, _cutoffs=cutoffs)


def _consistent(study: Study, old: View, new: View, changes: Collection[str]) -> View:
    if "per_class" in changes and "positive" not in changes and study.sample.outcome.multiclass:
        first = study.sample.outcome.labels.labels[study.sample.outcome.codes.min()]
        kept = first if old.positive is None else old.positive
        new = replace(new, positive=kept if new.per_class else None)
    if new.picked and new.name not in new.picked:
        if "name" not in changes:
            return replace(new, name=new.picked[0])
        return replace(new, picked=(*new.picked[: MOST_PICKED - 1], new.name))
    return new


def _off_hidden(study: Study, view: View, changes: Collection[str]) -> View:
    """Selecting a hidden curve shows it; hiding the selected curve selects the nearest other."""
    chosen = selected(study, view)
    if not curves.is_hidden(study, view, chosen):
        return view
    visible = [key for key in curves.listed(study, view) if not curves.is_hidden(study, view, key)]
    if not visible:
        return view
    if "hidden" not in changes and any(field in changes for field in _SELECTORS):
        return replace(view, hidden=curves.switched(study, view, chosen, on=True))
    nearest = min(visible, key=lambda key: (key.average is not None, key.name != chosen.name))
    view = replace(view, **curves.selecting(study, nearest))
    # An average stands for its score, whose selected class may be hidden too.
    lost = curves.is_hidden(study, view, selected(study, view))
    return replace(view, positive=None) if lost else view
