"""What the controls for markers, combinations, models and readers do to the formula."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from typing import Any

from clinroc_jupyter._models.model import BUILT_IN, TIMED
from clinroc_jupyter._panel.form.choices import (
    MARKER,
    READERS,
    RULES,
    SCREEN,
    Choices,
    Judged,
    switched,
)
from clinroc_jupyter._panel.form.columns import Columns
from clinroc_jupyter._panel.form.parts import Form
from clinroc_jupyter._text.words import Words
from clinroc_jupyter.errors import RocError


def with_scores(form: Form, *does: Any) -> Choices:
    choices, columns, words = form.choices, form.columns, form.words
    match does:
        case "marker", name, on:
            return with_marker(choices, columns, name, on=on)
        case "screening", on:
            return replace(choices, scores=(Judged(SCREEN),) if on else ())
        case "remove", place:
            return choices.with_score(place, None)
        case "type", "title", place, text:
            if text.strip() in (j.name for j in choices.with_score(place, None).scores):
                raise RocError("title_taken", name=text.strip())
            return choices.with_score(place, replace(choices.scores[place], title=text.strip()))
        case "combination", rule, on:
            if not on:
                return _only(choices, (j for j in choices.scores if j.word != rule))
            parts = tuple(judged.name for judged in choices.with_word(MARKER).values())
            return _added(choices, Judged(rule, parts), words(f"picker.rule_name.{rule}"))
        case "unset", place, key:
            judged = choices.scores[place]
            return choices.with_score(
                place, replace(judged, settings={**judged.settings, key: None})
            )
        case "part", place, name, on:
            judged = choices.scores[place]
            return choices.with_score(place, _with_part(judged, name, on=on))
        case ("modality",):
            title = words("picker.modality", number=len(choices.with_word(READERS)) + 1)
            return _added(choices, Judged(READERS), title)
        case "layout", long:
            others = _only(choices, (j for j in choices.scores if j.word != READERS))
            return _with_readers(others, words, long=long)
        case "rating", place, name:
            return choices.with_score(
                place, choices.scores[place].changed(parts=(name,) if name else ())
            )
        case "long", place, key, name:
            judged = choices.scores[place]
            return choices.with_score(
                place, replace(judged, settings={**judged.settings, key: name})
            )
        case ("another_model",):
            first = choices.scores[choices.blocks[-1][0]]
            return _added(choices, Judged(first.word), _model_title(choices, words))
        case "model", None, word:
            model = Judged(word, tuple(choices.markers))
            return _added(choices, model, _model_title(choices, words)) if word else choices
        case action, int(block), *rest:
            return _with_block(form, choices.blocks[block], action, *rest)
    raise ValueError(f"the form has no control {does!r}")


def _with_block(form: Form, places: list[int], *does: Any) -> Choices:
    """Models on the same predictors are edited together."""
    choices, words = form.choices, form.words
    models = [choices.scores[place] for place in places]
    first = models[0]
    match does:
        case "model", None:
            models = []
        case "model", word:
            models = [_as(first, word, words), *(m for m in models[1:] if m.word != word)]
        case "rival", word, True:
            usual = first.title in (words("picker.prediction"), words("picker.combined"))
            if usual:  # among several, each goes by its method
                models[0] = replace(
                    first, title=_free(choices, words(f"picker.models.{first.word}"))
                )
            shared = {key: first.settings[key] for key in ("select",) if key in first.settings}
            tuned = {"tune": True} if any("tune" in model.settings for model in models) else {}
            title = _free(choices, words(f"picker.models.{word}"))
            models.append(Judged(word, first.parts, title, shared | tuned))
        case "rival", word, False:
            models = [model for model in models if model.word != word]
        case "predictor", name, on:
            terms = [term for term in first.parts if form.columns.column_of(term) != name]
            models = [model.changed(parts=(*terms, *[name] * on)) for model in models]
        case "coding", term, [new, reference]:
            parts = tuple(new if part == term else part for part in first.parts)
            models = [model.changed(parts=parts) for model in models]
            column = form.columns.column_of(term)
            choices = choices.with_entry(
                "categories", column, None if reference is None else [reference]
            )
        case "setting", key, value:
            models = [replace(model, settings={**model.settings, key: value}) for model in models]
    others = [judged for place, judged in enumerate(choices.scores) if place not in places]
    return _only(choices, [*others[: places[0]], *models, *others[places[0] :]])


def with_marker(
    choices: Choices, columns: Columns, name: str, *, on: bool, everywhere: bool = False
) -> Choices:
    """A model or a combination of just the markers follows them."""
    markers = {columns.column_of(term) for term in choices.markers}
    names = {
        j.name for j in choices.with_word(MARKER).values() if columns.column_of(j.parts[0]) == name
    }
    scores = []
    for judged in choices.scores:
        used = {columns.column_of(term) for term in judged.parts}
        follows = used == markers and (judged.word in RULES or choices.kind == "markers")
        if judged.word == MARKER:
            scores += [judged] * (name not in used)
        elif on and follows and (judged.is_model or judged.word in RULES) and name not in used:
            scores.append(_with_part(judged, name, on=True))
        elif not on and (everywhere or judged.word in RULES or (follows and judged.is_model)):
            parts = tuple(
                p for p in judged.parts if columns.column_of(p) != name and p not in names
            )
            scores.append(judged if parts == judged.parts else judged.changed(parts=parts))
        else:
            scores.append(judged)
    # After the other markers, and so before what is made of them.
    place = max((n + 1 for n, judged in enumerate(scores) if judged.word == MARKER), default=0)
    place = len(scores) if choices.kind in ("model", "readers") else place
    return _only(choices, [*scores[:place], *[Judged(MARKER, (name,))] * on, *scores[place:]])


def with_kind(choices: Choices, kind: str, words: Words) -> Choices:
    """Only what cannot be part of such a study goes."""
    timed = kind == "prognosis"
    choices, rivals = (
        replace(choices, kind=kind),
        {p for block in choices.blocks for p in block[1:]},
    )
    scores = []
    for place, judged in enumerate(choices.scores):
        if judged.is_model and (judged.word in TIMED) != timed:
            if place in rivals:
                continue
            judged = _as(judged, "cox" if timed else "logistic", words)
        suits = {READERS: kind == "readers", SCREEN: kind == "markers"}
        suits |= dict.fromkeys((*BUILT_IN, *RULES), kind != "readers")
        if suits.get(judged.word, True) and (judged.parts or judged.word not in BUILT_IN):
            scores.append(judged)
    choices = _only(choices if timed else choices.having(time=None), scores)
    if kind == "model" and not choices.models:
        return _added(choices, Judged("logistic"), words("picker.prediction"))
    if kind == "readers" and not choices.with_word(READERS):
        return _with_readers(choices, words, long=False)
    return choices


def _with_readers(choices: Choices, words: Words, *, long: bool) -> Choices:
    first = Judged(READERS, title=words("picker.modality", number=1))
    readers = Judged(READERS, settings={"reader": None}) if long else first
    return _only(choices, [readers, *choices.scores])


def _as(model: Judged, word: str, words: Words) -> Judged:
    if model.title == words(f"picker.models.{model.word}"):
        return replace(model, word=word, title=words(f"picker.models.{word}"))
    return model.changed(word=word)


def _with_part(judged: Judged, name: str, *, on: bool) -> Judged:
    return judged.changed(parts=tuple(switched(judged.parts, name, on=on)))


def _model_title(choices: Choices, words: Words) -> str:
    return words("picker.combined" if choices.kind == "markers" else "picker.prediction")


def _only(choices: Choices, scores: Iterable[Judged]) -> Choices:
    return replace(choices, scores=tuple(scores))


def _added(choices: Choices, judged: Judged, title: str) -> Choices:
    return _only(choices, [*choices.scores, replace(judged, title=_free(choices, title))])


def _free(choices: Choices, title: str) -> str:
    taken = {judged.name for judged in choices.scores}
    titles = (title if number == 1 else f"{title} {number}" for number in count(1))
    return next(name for name in titles if name not in taken)
