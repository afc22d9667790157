"""The steps about what is judged: markers, tests, models or readers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from clinroc_jupyter._cell.options import OPTIONS
from clinroc_jupyter._columns.grades import MOST_GRADES
from clinroc_jupyter._columns.source import shown
from clinroc_jupyter._models.model import BUILT_IN, REGRESSIONS, TIMED
from clinroc_jupyter._panel.form.choices import MARKER, OTHER, READERS, RULES, Judged
from clinroc_jupyter._panel.form.leftovers import curves_of
from clinroc_jupyter._panel.form.parts import (
    Form,
    chip,
    fault,
    folded,
    hint,
    question,
    removable,
    row,
    step,
    text_box,
)
from clinroc_jupyter._panel.markup import Content, Html, box, button, field, menu, tag, tick
from clinroc_jupyter._text.words import catalogue

_SELECTIONS = (
    *("backward", "backward < 0.05", "forward", "forward < 0.05"),
    *("univariable", "univariable < 0.1", "lasso"),
)
_RIVALS = ("logistic", "lasso", "forest", "svm", "boosting", "xgboost")


def score_steps(form: Form) -> Iterator[Html]:
    choices = form.choices
    if choices.kind == "readers":
        yield _readers_step(form)
    if choices.kind == "model":
        yield _model_step(form)
    yield _markers_step(form)
    if choices.kind == "tests" or choices.with_word(*RULES):
        yield _combination_step(form)
    usual = choices.kind in ("markers", "prognosis") and not choices.screening
    if choices.kind != "model" and (usual or choices.models):
        yield _model_step(form)


def _markers_step(form: Form) -> Html:
    words, choices, columns = form.words, form.choices, form.columns
    title, screening = words(f"picker.scores.{choices.kind}"), None
    if choices.kind == "markers":
        screening = row(tick(words("picker.screening"), ("screening",), ticked=choices.screening))
    if choices.screening:
        return step(title, screening)
    ticks = form.ticks(("marker",), [columns.column_of(term) for term in choices.markers])
    if choices.kind in ("model", "readers"):
        ticks = folded(words(f"picker.compared.{choices.kind}", count=len(choices.markers)), ticks)
    rows = (_marker(form, place, judged) for place, judged in choices.with_word(MARKER).items())
    others = [
        removable(words, judged.name or words("picker.variable"), ("remove", place))
        for place, judged in choices.with_word(OTHER).items()
    ]
    return step(title, screening, ticks, tag("div.markers", rows), row(others) if others else None)


def _marker(form: Form, place: int, judged: Judged) -> Content:
    columns, [name] = form.columns, judged.parts
    worded = name in columns and columns.fault(name) is not None
    settled = name in columns and not columns.needs_order(name, form.choices)
    yes_no = name in columns and len(columns.conclusive(name, form.choices)) == 2
    if yes_no and settled and (worded or columns.is_yes_no(name)) and not _is_lower(form, judged):
        controls: Content = hint(form.words("picker.yes_no"))
    else:
        controls = (
            _direction(form, place, judged),
            _cutoff(form, place, judged),
            _risk(form, judged),
        )
    return tag("b", judged.name), row(controls, _reading(form, name) if worded else None)


def _risk(form: Form, judged: Judged) -> Content:
    [name], stated = judged.parts, form.choices.listed("probability")
    if name not in form.columns or not form.columns.is_share(name) or True in stated:
        return None
    form.shown("probability", judged.name)
    does = ("tick", "probability", judged.name)
    return tick(form.words("picker.is_risk"), does, ticked=judged.name in stated)


def _is_lower(form: Form, judged: Judged) -> bool:
    lower = form.choices.listed("lower")
    return lower == [True] or any(name in lower for name in curves_of(judged, form.columns))


def _direction(form: Form, place: int, judged: Judged) -> Html:
    for name in (True, *curves_of(judged, form.columns)):
        form.shown("lower", name)
    directions = [(False, form.words("picker.higher")), (True, form.words("picker.lower"))]
    return menu(directions, _is_lower(form, judged), ("lower", place), aria_label=judged.name)


def _cutoff(form: Form, place: int, judged: Judged) -> Html:
    """A rule is set in the panel; the box shows it all the same."""
    words, choices, names = form.words, form.choices, curves_of(judged, form.columns)
    given = choices.options.get("cutoff", {})
    values = {given.get(name) for name in names} if isinstance(given, Mapping) else {given}
    if len(values) > 1:
        return Html()
    [value] = values
    for entry in names if isinstance(given, Mapping) else [None]:
        form.shown("cutoff", entry)
    explored = [name for name in (True, *names) if name in choices.listed("exploratory")]
    for marked in explored:
        form.shown("exploratory", marked)
    label = words(
        "picker.cutoff.explored" if explored and value is not None else "picker.cutoff.fixed"
    )
    text = "" if value in (None, "youden") else OPTIONS["cutoff"].write(value).removesuffix(".0")
    return field(label, box(text, ("cutoff", place), placeholder=words("picker.cutoff.best")))


def _reading(form: Form, name: str) -> Content:
    """What a column with words in it needs. Only grades are chips, so none is mistaken."""
    words, columns = form.words, form.columns
    order, third = (form.entry_labels(key, name) for key in ("order", "indeterminate"))
    for key in ("order", "indeterminate"):
        form.shown(key, name)
    added = (
        removable(
            words,
            words("picker.is_indeterminate", value=shown(label)),
            ("means", "indeterminate", name, given),
        )
        for label, given in zip(third, form.choices.entry("indeterminate", name) or (), strict=True)
    )
    if not order and not columns.needs_order(name, form.choices):
        return added
    grades = [label for label in columns.grades(name) if label not in third]
    strays = _strays(form, name, "unknown", "indeterminate")
    if not grades:
        return added, strays or fault(words, columns.fault(name))
    chips = (
        (
            tag("span", "<") if label in order[1:] else None,
            chip(shown(label), ("grade", name, label), pressed=label in order),
        )
        for label in dict.fromkeys([*order, *grades])
    )
    return added, row(question(words("picker.grades")), chips), strays


def _strays(form: Form, name: str, *meanings: str) -> Content:
    counted, third = form.counted(name), form.entry_labels("indeterminate", name)
    strays = [(word, counted[word]) for word in form.columns.words(name) if word not in third]
    blank = (None, form.words("picker.choose_value"))
    menus = (
        field(
            form.words(f"picker.strays.{key}"), menu([blank, *strays], None, ("means", key, name))
        )
        for key in meanings
    )
    return row(menus) if strays else None


def _combination_step(form: Form) -> Html:
    words, choices, rows = form.words, form.choices, []
    tests = [judged.name for judged in choices.with_word(MARKER).values()]
    for rule in RULES:
        made = choices.with_word(rule)
        rows.append(
            row(tick(words(f"picker.rule.{rule}"), ("combination", rule), ticked=bool(made)))
        )
        for place, judged in made.items():
            parts = dict.fromkeys([*tests, *judged.parts])
            chips = (tick(n, ("part", place, n), ticked=n in judged.parts) for n in parts)
            rows.append(tag("div.row.within", _title(form, place), chips))
    return step(words("picker.combination"), rows)


def _title(form: Form, place: int) -> Html:
    judged = form.choices.scores[place]
    return field(form.words("picker.name"), text_box(judged.title, ("title", place), judged.name))


def _model_step(form: Form) -> Html:
    words, choices = form.words, form.choices
    title = words("picker.model" if choices.kind == "markers" else "picker.prediction")
    if not choices.blocks:
        return step(title, row(_methods(form, None, None, title)))
    blocks = (_block(form, block, places, title) for block, places in enumerate(choices.blocks))
    return step(
        title, blocks, row(button(words("picker.another_model"), ("another_model",), "link"))
    )


def _methods(form: Form, block: int | None, chosen: str | None, title: str) -> Html:
    timed, words = form.choices.kind == "prognosis", form.words
    offered = [word for word in BUILT_IN if (word in TIMED) == timed]
    if "competing" not in form.choices.options and chosen != "finegray":
        offered = [word for word in offered if word != "finegray"]
    options = [(None, words("picker.none")), *((w, words(f"picker.models.{w}")) for w in offered)]
    return menu(options, chosen, ("model", block), aria_label=title)


def _block(form: Form, block: int, places: Sequence[int], title: str) -> Html:
    words, choices, columns = form.words, form.choices, form.columns
    models = [choices.scores[place] for place in places]
    first, methods = models[0], [model.word for model in models]
    rivals = tuning = None
    if choices.kind == "model" or models[1:]:
        offered = (w for w in BUILT_IN if (w in _RIVALS or w in methods) and w != first.word)
        ticks = (
            tick(words(f"picker.models.{w}"), ("rival", block, w), ticked=w in methods)
            for w in offered
        )
        rivals = row(question(words("picker.rivals")), ticks)
    if set(methods) - set(REGRESSIONS):
        tuned = any(model.settings.get("tune") for model in models)
        tuning = row(tick(form.title("tune"), ("setting", block, "tune"), ticked=tuned))
    terms = (_predictor(form, block, term) for term in first.parts)
    return tag(
        "div.step-body.block",
        row(
            _methods(form, block, first.word, title),
            _title(form, places[0]),
            _selection(form, block, models),
        ),
        form.ticks(("predictor", block), [columns.column_of(term) for term in first.parts]),
        tag("div.markers.terms", terms),
        rivals,
        tuning,
        row(_other_settings(form, place, models) for place in places),
        role="group",
        aria_label=first.name or title,
    )


def _selection(form: Form, block: int, models: Sequence[Judged]) -> Content:
    if all(model.word == "lasso" for model in models):
        return None
    now, entries = _selected(models), catalogue(form.words.language)
    options = [
        (text, entries.get(f"picker.values.select.{text or 'none'}", str(text)))
        for text in dict.fromkeys([None, *_SELECTIONS, now])
    ]
    return field(form.title("select"), menu(options, now, ("setting", block, "select")))


def _selected(models: Sequence[Judged]) -> str | None:
    return next((model.settings.get("select") for model in models if model.word != "lasso"), None)


def _other_settings(form: Form, place: int, models: Sequence[Judged]) -> Iterator[Html]:
    model = form.choices.scores[place]
    for key, value in model.settings.items():
        if key != "tune" and (key, value) != ("select", _selected(models)):
            typed = "" if value is True else OPTIONS[key].write({model.name: model.score})
            text = form.words(
                "picker.setting", name=f"{model.name}, {form.title(key)}", value=typed
            )
            yield removable(form.words, text.rstrip(":： "), ("unset", place, key))


def _predictor(form: Form, block: int, term: str) -> Content:
    """How it enters: each entry is its term, and its reference category."""
    words, columns = form.words, form.columns
    name = columns.column_of(term)
    if name not in columns or form.choices.entry("order", name):
        return None
    if error := columns.predictor_fault(name):
        return tag("b", name), row(_strays(form, name, "unknown") or fault(words, error))
    labels, categorical = columns.labels(name).labels, columns.is_categorical(name)
    options: list[tuple[Any, str]] = [
        ([name, None], words("picker.usual_reference" if categorical else "picker.as_number"))
    ]
    if len(labels) <= MOST_GRADES:
        options += [([name, each], words("picker.reference", label=shown(each))) for each in labels]
    elif not categorical:
        logarithm = "log1" if columns.has_zero(name) else "log"
        terms = {
            logarithm: f"log({name}{' + 1' * (logarithm == 'log1')})",
            "spline": f"spline({name})",
        }
        options += [([typed, None], words(f"picker.as_{key}")) for key, typed in terms.items()]
    form.shown("categories", name)
    chosen = [term, next(iter(form.entry_labels("categories", name)), None)]
    if all(value != chosen for value, _ in options):
        options.append((chosen, term))
    label = words("picker.coding", name=name)
    return tag("b", name), row(menu(options, chosen, ("coding", block, term), aria_label=label))


def _readers_step(form: Form) -> Html:
    words, columns = form.words, form.columns
    modalities = form.choices.with_word(READERS)
    long = any(judged.is_long for judged in modalities.values())
    layouts = (
        chip(words(f"picker.layout.{key}"), ("layout", on), pressed=on == long)
        for key, on in (("wide", False), ("long", True))
    )
    ratings = dict.fromkeys(part for judged in modalities.values() for part in judged.parts)
    worded = [name for name in ratings if name in columns and columns.fault(name)]
    several = sum(len(curves_of(judged, columns)) for judged in modalities.values()) > 1
    return step(
        words("picker.readers"),
        row(layouts),
        ((_long if judged.is_long else _wide)(form, place) for place, judged in modalities.items()),
        tag("div.markers", ((tag("b", name), row(_reading(form, name))) for name in worded)),
        row(
            None if long else button(words("picker.add_modality"), ("modality",)),
            form.setting("paired", ("yes", "no")) if several and not long else None,
        ),
    )


def _wide(form: Form, place: int) -> Html:
    judged = form.choices.scores[place]
    removal = button(form.words("picker.remove", name=judged.name), ("remove", place), "link")
    head = row(
        _title(form, place),
        _direction(form, place, judged),
        _cutoff(form, place, judged),
        removal if place else None,
    )
    return tag(
        "div.block",
        head,
        form.ticks(("part", place), judged.parts),
        role="group",
        aria_label=judged.name,
    )


def _long(form: Form, place: int) -> Content:
    judged = form.choices.scores[place]
    rating = form.column_menu(
        ("rating", place), next(iter(judged.parts), None), "rating", "choose_column"
    )
    layout = (
        field(
            form.title(key),
            form.column_menu(
                ("long", place, key), judged.settings.get(key), f"option.{key}", blank
            ),
        )
        for key, blank in (
            ("reader", "choose_column"),
            ("case", "choose_column"),
            ("modality", "none"),
        )
    )
    reading = (
        (_direction(form, place, judged), _cutoff(form, place, judged)) if judged.finished else None
    )
    return row(field(form.words("picker.rating"), rating), layout), row(reading)
