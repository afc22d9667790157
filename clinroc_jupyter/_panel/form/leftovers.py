"""What an edit leaves without a use, such as the cut-off of a marker that was unticked."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from clinroc_jupyter._models.model import REGRESSIONS, Model
from clinroc_jupyter._panel.form.choices import MARKER, OTHER, READERS, RULES, Choices, Judged
from clinroc_jupyter._panel.form.columns import Columns
from clinroc_jupyter._study.request.choice import Choice
from clinroc_jupyter._study.request.conflicts import EXCLUDES, NEEDS, NOT_SCREENED
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

_OF_OUTCOME = ("positive", "negative", "competing", "classes")
_ONE_COLUMN = ("by", "id", "weight", "time")
_NAMING_COLUMNS = (
    *("recode", "confirmed", "unknown", "categories", "labels", "names", "order"),
    *("indeterminate", "describe", "relate", "adjust", "subgroups"),
)
_NAMING_CURVES = ("lower", "probability", "cutoff", "exploratory", "zones")
# A cut-off or a view may be of one group, class or horizon.
_DIVIDING = ("by", "train", "split", "horizons", "positive")
_IN_SAMPLE = ("optimism", "none")


def curves(choices: Choices, columns: Columns) -> list[str]:
    """The names that a cut-off or a direction may be given for."""
    names = [name for judged in choices.scores for name in curves_of(judged, columns)]
    parts = (part for judged in choices.with_word(*RULES).values() for part in judged.parts)
    return list(dict.fromkeys(filter(None, [*names, *parts])))


def curves_of(judged: Judged, columns: Columns) -> list[str]:
    modality = judged.settings.get("modality", "")
    if modality in columns:
        return [str(label) for label in columns.labels(modality).labels]
    return [judged.name]


def by_name(choices: Choices, columns: Columns, *keys: str) -> Choices:
    """What was said of every curve, said of each, so that it does not pass to a new one."""
    names, options = curves(choices, columns), dict(choices.options)
    for key in () if choices.screening or choices.with_word(OTHER) else keys:
        if options.get(key) is True:
            options[key] = names
        elif key == "cutoff" and not isinstance(value := options.get(key, {}), Mapping):
            options[key] = dict.fromkeys(names, value)
    return choices.having(**options)


def without_leftovers(
    before: Choices, after: Choices, columns: Columns, gone: Collection[str] = ()
) -> tuple[Choices, list[Phrase]]:
    """``after`` less what no longer applies, and what that was. The columns ``gone`` are no more.

    A condition or a definition is never dropped: it stops the form instead.
    """
    kept = _without_columns(after, columns, gone) if gone else after
    kept = replace(kept, scores=tuple(map(_suited, kept.scores)))
    if (names := curves(before, columns)) != curves(kept, columns):
        cutoffs = Choice.checked(kept.options.get("cutoff", "youden"), None, None, False)
        rule = cutoffs.rule(cutoffs.cutoff)
        spelt = ("lower", "probability", "exploratory", *(() if rule else ("cutoff",)))
        kept = kept.having(**by_name(replace(kept, scores=before.scores), columns, *spelt).options)
        kept = _without_curves(kept, set(names) - set(curves(kept, columns)))
    kept = kept.having(**dict.fromkeys(_idle(before, kept)))
    if any(str(before.options.get(key)) != str(kept.options.get(key)) for key in _DIVIDING):
        kept = _undivided(kept, curves(kept, columns))
    return kept, list(_differences(after, kept, gone))


def _filtered(choices: Choices, keys: Collection[str], stays: Callable[[Any], bool]) -> Choices:
    options: dict[str, Any] = {}
    for key in keys:
        if isinstance(value := choices.options.get(key), Mapping):
            options[key] = {name: entry for name, entry in value.items() if stays(name)}
        elif isinstance(value, list | tuple):
            options[key] = list(filter(stays, value))
    return choices.having(**options)


def _without_columns(choices: Choices, columns: Columns, gone: Collection[str]) -> Choices:
    def stays(term: Any) -> bool:
        return not isinstance(term, str) or columns.column_of(term, gone) not in gone

    def cut(judged: Judged) -> Judged:
        parts = tuple(filter(stays, judged.parts))
        if judged.is_long:
            layout = {key: name if stays(name) else None for key, name in judged.settings.items()}
            judged = replace(judged, settings=layout)
        return judged if parts == judged.parts else judged.changed(parts=parts)

    scores = (cut(judged) for judged in choices.scores)
    choices = replace(
        _filtered(choices, _NAMING_COLUMNS, stays),
        outcome=choices.outcome if stays(choices.outcome) else None,
        scores=tuple(judged for judged in scores if judged.parts or judged.word != MARKER),
    )
    return choices.having(
        **{key: None for key in _ONE_COLUMN if not stays(choices.options.get(key))}
    )


def _suited(judged: Judged) -> Judged:
    """A model without the settings that its method refuses, or that are of other predictors."""
    if not judged.is_model:
        return judged
    settings = dict(judged.settings)
    if units := settings.get("per"):
        settings["per"] = {name: unit for name, unit in units.items() if name in judged.parts}
    settings = {key: value for key, value in settings.items() if value}
    while True:
        try:
            Model(None, judged.word, **settings)
        except RocError as error:
            del settings[str(error.values["option"])]
        else:
            return judged if settings == judged.settings else replace(judged, settings=settings)


def _without_curves(choices: Choices, gone: Collection[str]) -> Choices:
    def stays(slot: Any) -> bool:
        return not any(slot == name or str(slot).startswith(f"{name} / ") for name in gone)

    choices = _filtered(choices, _NAMING_CURVES, stays)
    show = {
        key: list(filter(stays, value)) if isinstance(value, list | tuple) else value
        for key, value in choices.options.get("show", {}).items()
        if key != "name" or stays(value)
    }
    primary = choices.options.get("primary")
    return choices.having(show=show, primary=primary if stays(primary) else None)


def _idle(before: Choices, choices: Choices) -> Iterator[str]:
    options = choices.options
    yield from _OF_OUTCOME if choices.outcome is None else ()
    yield from NOT_SCREENED if choices.screening else ()
    # Follow-up is chosen in two steps, and either may come first.
    for option, needed in NEEDS:
        if needed not in options and not (
            choices.kind == "prognosis" and "time" in (option, needed)
        ):
            yield option
    for pair in EXCLUDES:
        if all(key in options for key in pair):
            yield next((key for key in pair if key in before.options), pair[0])
    if "by" in options and "train" not in options:
        yield "split"
    if not choices.with_word(READERS):
        yield "paired"
    words = {model.word for model in choices.models.values()}
    if not words and not choices.with_word(OTHER):
        yield from ("cv", "n_jobs")
    elif words - set(REGRESSIONS) and options.get("cv") in _IN_SAMPLE:
        yield "cv"
    if choices.screening != before.screening:
        yield from (*_NAMING_CURVES, "primary", "show")


def _undivided(choices: Choices, names: Collection[str]) -> Choices:
    choices = _filtered(
        choices, ("cutoff", "exploratory"), lambda slot: slot in names or " / " not in slot
    )
    show = choices.options.get("show", {})
    return choices.having(
        show={key: show[key] for key in show if key not in ("group", "horizon", "positive")}
    )


def _differences(asked: Choices, kept: Choices, gone: Collection[str]) -> Iterator[Phrase]:
    """What is only looked at goes unsaid."""
    used = {part for judged in asked.scores for part in judged.parts}
    left = {part for judged in kept.scores for part in judged.parts}
    lost = [*sorted(used - left), *([asked.outcome] if kept.outcome is not asked.outcome else [])]
    yield from (Phrase("list.quoted", text=name) for name in lost if gone)
    for key, value in asked.options.items():
        now = kept.options.get(key)
        if key != "show" and (now is None or _count(now) < _count(value)):
            yield Phrase(f"picker.option.{key}")
    settings = {key for judged in kept.scores for key in judged.settings}
    for key in dict.fromkeys(key for judged in asked.scores for key in judged.settings):
        if key not in settings:
            yield Phrase(f"picker.option.{key}")


def _count(value: Any) -> int:
    return len(value) if isinstance(value, list | tuple | Mapping) else 1
