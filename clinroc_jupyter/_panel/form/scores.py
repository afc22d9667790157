"""The steps about what is judged: markers, tests, a model or readers."""

from collections.abc import Iterator

from clinroc_jupyter._columns.grades import MOST_GRADES
from clinroc_jupyter._columns.source import shown
from clinroc_jupyter._models.model import BUILT_IN, REGRESSIONS, SELECTIONS, TIMED
from clinroc_jupyter._panel.form.call import measured, modality_name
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
)
from clinroc_jupyter._panel.markup import Content, Html, button, field, join, menu, tag, tick


def score_steps(form: Form) -> Iterator[Html]:
    kind = form.choices.kind
    if kind == "readers":
        yield _readers_step(form)
    elif kind == "model":
        yield _model_step(form)
        yield _markers_step(form)
    else:
        yield _markers_step(form)
        if not form.choices.screening:
            yield _combination_step(form) if kind == "tests" else _model_step(form)


def _markers_step(form: Form) -> Html:
    words, choices = form.words, form.choices
    title = words(f"picker.scores.{choices.kind}")
    screening = None
    if choices.kind == "markers":
        screening = row(tick(words("picker.screening"), ("screening",), ticked=choices.screening))
    if choices.screening:
        return step(title, screening)
    ticks = form.ticks(("marker",), choices.markers)
    rows = (_marker(form, name) for name in measured(choices, form.columns))
    if choices.kind == "model":
        summary = words("picker.compared", count=len(choices.markers))
        return step(title, folded(summary, ticks), tag("div.markers", rows))
    ratio = None if choices.kind == "tests" else _ratio(form)
    return step(title, screening, ticks, tag("div.markers", rows), ratio)


def _marker(form: Form, name: str) -> Html:
    if form.columns.is_yes_no(name) and name not in form.choices.lower:
        return join(tag("b", name), hint(form.words("picker.yes_no")))
    return join(tag("b", name), row(_direction(form, name), _reading(form, name)))


def _direction(form: Form, name: str) -> Html:
    directions = [(False, form.words("picker.higher")), (True, form.words("picker.lower"))]
    return menu(directions, name in form.choices.lower, ("lower", name), aria_label=name)


def _reading(form: Form, name: str) -> Content:
    """What a column with words in it needs: an order for its grades, or its strays marked."""
    words, columns = form.words, form.columns
    if (error := columns.fault(name)) is None:
        return None
    grades, order = columns.grades(name), form.choices.orders.get(name, ())
    if not grades:
        return _strays(form, name) or fault(words, error)
    chips = (
        (
            tag("span", "<") if label in order[1:] else None,
            chip(shown(label), ("grade", name, label), pressed=label in order),
        )
        for label in dict.fromkeys([*order, *grades])
    )
    ranking = row(question(words("picker.grades")), chips)
    strays = _strays(form, name)
    # Among numbers, a word is more likely a stray than a grade.
    numbered = len(columns.words(name)) < len(grades)
    return (strays, ranking) if numbered else (ranking, strays)


def _strays(form: Form, name: str) -> Content:
    counted, ranked = form.counted(name), form.choices.orders.get(name, ())
    strays = [word for word in form.columns.words(name) if word not in ranked]
    chips = (button(counted[word], ("unknown", name, word), "button.chip") for word in strays)
    return row(question(form.words("picker.strays")), chips) if strays else None


def _ratio(form: Form) -> Content:
    words, drafts = form.words, form.choices.drafts
    above, below = drafts.get("above"), drafts.get("below")
    usual = words("picker.ratio_name", above=above, below=below) if above and below else None
    name = tag(
        "input.wide",
        does=("type", "draft", "name"),
        type="text",
        value=drafts.get("name", ""),
        placeholder=usual or words("picker.ratio_example"),
    )
    controls = row(
        form.column_menu(("draft", "above"), above, "above", "choose_column"),
        "÷",
        form.column_menu(("draft", "below"), below, "below", "choose_column"),
        field(words("picker.name"), name),
        button(words("picker.add"), ("add_ratio", usual), disabled=not usual),
    )
    defined = form.choices.defined
    added = (removable(words, f"{name} = {defined[name]}", ("undefine", name)) for name in defined)
    return folded(words("picker.ratio"), controls), row(added)


def _combination_step(form: Form) -> Html:
    ticks = (
        row(
            tick(
                form.words(f"picker.rule.{rule}"),
                ("combination", rule),
                ticked=rule in form.choices.rules,
            )
        )
        for rule in ("parallel", "serial")
    )
    return step(form.words("picker.combination"), ticks)


def _model_step(form: Form) -> Html:
    words, choices = form.words, form.choices
    timed, leads = choices.kind == "prognosis", choices.kind == "model"
    title = words("picker.model" if choices.kind == "markers" else "picker.prediction")
    offered = [model for model in BUILT_IN if (model in TIMED) == timed]
    models: list[tuple[str | None, str]] = [] if leads else [(None, words("picker.none"))]
    models += [(model, words(f"picker.models.{model}")) for model in offered]
    chooser = menu(models, choices.model, ("model",), aria_label=title)
    if choices.model is None:
        return step(title, row(chooser))
    regression = choices.model in REGRESSIONS
    selection = None
    if regression and choices.model != "lasso":
        methods = {method: words(f"picker.selections.{method}") for method in SELECTIONS}
        options: dict[str | None, str] = {None: words("picker.selections.none")}
        options.update(methods.items())
        options.setdefault(choices.select, str(choices.select))
        selection = field(
            words("picker.select"), menu(options.items(), choices.select, ("select",))
        )
    validation = "kept" if "cv" in choices.kept.keywords else "optimism" if regression else "folds"
    rows = (_predictor(form, name) for name in choices.features if name in form.columns)
    return step(
        title,
        row(chooser, selection),
        hint(words(f"picker.predictors.{validation}")),
        form.ticks(("predictor",), choices.features),
        tag("div.markers", rows),
        _ratio(form) if leads else None,
    )


def _predictor(form: Form, name: str) -> Content:
    """Only a predictor that leaves something to say gets a row."""
    words, choices, columns = form.words, form.choices, form.columns
    if choices.orders.get(name):
        return None
    if error := columns.predictor_fault(name):
        return tag("b", name), row(_strays(form, name) or fault(words, error))
    labels = columns.labels(name).labels
    if not 2 <= len(labels) <= MOST_GRADES:
        return None
    usual = words("picker.usual_reference" if columns.is_categorical(name) else "picker.as_number")
    options = [(label, words("picker.reference", label=shown(label))) for label in labels]
    chosen = next(iter(choices.categories.get(name, ())), None)
    label = words("picker.coding", name=name)
    return tag("b", name), row(
        menu([(None, usual), *options], chosen, ("reference", name), aria_label=label)
    )


def _readers_step(form: Form) -> Html:
    words, choices = form.words, form.choices
    modalities = []
    for place, modality in enumerate(choices.modalities):
        title = modality_name(choices, place, words)
        name = tag(
            "input.wide",
            does=("type", "modality", place),
            type="text",
            value=modality.name,
            placeholder=title,
        )
        head = row(field(words("picker.name"), name), _direction(form, title))
        ticks = form.ticks(("reader", place), modality.columns)
        modalities.append(tag("div", head, ticks, role="group", aria_label=title))
    worded = [name for name in measured(choices, form.columns) if form.columns.fault(name)]
    return step(
        words("picker.scores.readers"),
        hint(words("picker.readers")),
        modalities,
        tag("div.markers", ((tag("b", name), row(_reading(form, name))) for name in worded)),
        row(button(words("picker.add_modality"), ("modality",))),
    )
