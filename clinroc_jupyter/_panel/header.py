"""The top of the panel: the headline, a tab for each plot, and the options that apply to it."""

from collections.abc import Iterator

from clinroc_jupyter._panel import messages
from clinroc_jupyter._panel.markup import Html, button, field, join, menu, tabs, tag
from clinroc_jupyter._panel.scene import Scene
from clinroc_jupyter._paper.outline import Outline
from clinroc_jupyter._report import titles
from clinroc_jupyter._topics.contents import controls, smooths
from clinroc_jupyter._view.curves import selected


def header(scene: Scene) -> Html:
    words, view = scene.words, scene.view
    plots = [
        (kind, words(f"plot.{kind}"))
        for kind in dict.fromkeys([*Outline.of(scene.study).tabs("plot"), view.kind])
    ]
    options = tag("div.row.options", _toggles(scene), tag("div.row.choosers", _choosers(scene)))
    return join(
        messages.head(words, titles.headline(scene.study)),
        tag("div.bar", tabs(words, plots, view.kind, "kind"), options),
    )


def _toggles(scene: Scene) -> Iterator[Html]:
    view, sample = scene.view, scene.study.sample
    multiclass = sample.outcome.multiclass
    taken: tuple[str, ...] = controls(scene.study, view.kind)

    def toggle(name: str, *, pressed: bool, applies: bool) -> Html:
        text, hint = scene.words(f"panel.toggle.{name}"), scene.words(f"panel.toggle_hint.{name}")
        does = (name, not pressed)
        return button(
            text, does, "button.chip", aria_pressed=pressed, title=hint, disabled=not applies
        )

    if multiclass:
        overlaid = not (view.facets and "facets" in taken)
        yield toggle("per_class", pressed=view.per_class, applies=overlaid and "per_class" in taken)
        for average in ("macro", "micro"):
            on = view.average in (average, "both")
            yield toggle(average, pressed=on, applies=overlaid and "average" in taken)
    if multiclass or sample.groups is not None or len(sample.horizons) > 1:
        yield toggle("facets", pressed=view.facets, applies="facets" in taken)
    if scene.study.screening is None:
        yield toggle("band", pressed=view.band, applies="band" in taken)
    if smooths(scene.study):
        yield toggle("smooth", pressed=view.smooth, applies="smooth" in taken)
    if "boxes" in taken:
        yield toggle("boxes", pressed=view.boxes, applies=True)


def _choosers(scene: Scene) -> Iterator[Html]:
    study, words = scene.study, scene.words
    sample, key = study.sample, selected(study, scene.view)
    if sample.outcome.multiclass:
        classes = [(code, titles.class_title(study, code)) for code in sample.class_codes]
        options = [(None, words("panel.no_class")), *classes]
        yield field(words("column.class"), menu(options, key.positive, ("class",)))
    if sample.groups is not None:
        codes = [*([None] if sample.train is None else []), *sample.group_codes]
        groups = [(code, titles.group_title(study, code)) for code in codes]
        label = words("column.group" if sample.train is None else "panel.cohort")
        yield field(label, menu(groups, key.group, ("group",)))
    if len(sample.horizons) > 1:
        horizons = [(horizon, titles.time_title(study, horizon)) for horizon in sample.horizons]
        yield field(words("column.horizon"), menu(horizons, key.horizon, ("horizon",)))
