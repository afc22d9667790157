"""The steps about the patients: their outcome, their groups, and who is in the study."""

from collections.abc import Iterator

from clinroc_jupyter._columns.source import shown
from clinroc_jupyter._data.data import EVERY_COLUMN
from clinroc_jupyter._panel.form.choices import COMPARISONS, UNKNOWN
from clinroc_jupyter._panel.form.columns import MOST_LABELS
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
from clinroc_jupyter._panel.markup import Content, Html, box, button, field, menu, tag

_SPLITS = (0.3, 0.2)
_MOST_VALUES_IN_MENU = 12


def outcome_step(form: Form) -> Html:
    words, choices, columns = form.words, form.choices, form.columns
    names = [*columns.with_labels, *columns.names]
    chooser = form.column_menu(("outcome",), choices.outcome, "outcome", "choose_outcome", names)
    timed = choices.kind == "prognosis"
    follow_up = _follow_up(form) if timed else None
    if choices.outcome is None:
        return step(words("picker.outcome"), row(chooser), follow_up)
    counted = form.counted(choices.outcome)
    if not 2 <= len(counted) <= MOST_LABELS:
        text = words("picker.no_outcome", name=choices.outcome, count=len(counted))
        return step(words("picker.outcome"), row(chooser), tag("p.fault", text))
    chips = (
        chip(text, ("positive", label), pressed=label in choices.positive)
        for label, text in counted.items()
    )
    asked = question(words("picker.event" if timed else "picker.positive"))
    if len(counted) == 2:
        return step(words("picker.outcome"), row(chooser, asked, chips), follow_up)
    others = _other_labels(form, counted)
    return step(words("picker.outcome"), row(chooser), row(asked, chips), others, follow_up)


def _other_labels(form: Form, counted: dict[object, str]) -> Iterator[Html]:
    words, choices, timed = form.words, form.choices, form.choices.kind == "prognosis"
    if not choices.positive:
        if choices.kind in ("markers", "model"):
            yield hint(words("picker.several_labels"))
        return
    rest = {label: text for label, text in counted.items() if label not in choices.positive}
    if timed:
        chips = (
            chip(rest[label], ("competing", label), pressed=label in choices.competing)
            for label in rest
        )
        yield row(question(words("picker.competing")), chips)
    controls = [label for label in rest if label not in choices.competing]
    chips = (
        chip(rest[label], ("left_out", label), pressed=label not in choices.left_out)
        for label in controls
    )
    yield row(question(words("picker.censored" if timed else "picker.controls")), chips)
    yield hint(words("picker.left_out"))


def _follow_up(form: Form) -> Html:
    words, choices = form.words, form.choices
    time = form.column_menu(("time",), choices.time, "time", "choose_column")
    horizons = tag(
        "input.wide",
        does=("type", "horizons"),
        type="text",
        value=choices.horizons,
        placeholder=words("picker.horizons_example"),
    )
    return row(field(words("picker.time"), time), field(words("picker.horizons"), horizons))


def group_step(form: Form) -> Html:
    words, choices = form.words, form.choices
    names = [name for name in form.columns.with_labels if name != choices.outcome]
    chooser = form.column_menu(("by",), choices.by, "group", "none", names)
    second = None
    if choices.by:
        groups = ((label, shown(label)) for label in form.columns.labels(choices.by).labels)
        cohorts = [(None, words("picker.no_training")), *groups]
        second = field(words("picker.training"), menu(cohorts, choices.train, ("train",)))
    elif choices.model or choices.split:
        shares = dict.fromkeys(filter(None, (*_SPLITS, choices.split)))
        splits = [(share, f"{10 - 10 * share:.3g}:{10 * share:.3g}") for share in shares]
        options = [(None, words("picker.no_split")), *splits]
        second = field(words("picker.split"), menu(options, choices.split, ("split",)))
    return step(words("picker.group"), row(chooser, second))


def patients_step(form: Form) -> Html:
    words, choices = form.words, form.choices
    added = [
        removable(words, condition, ("condition", condition)) for condition in choices.conditions
    ]
    for name, values in choices.unknown.items():
        column = words("picker.every_column") if name == EVERY_COLUMN else name
        for value in values:
            text = words("picker.is_unknown", name=column, value=shown(value))
            added.append(removable(words, text, ("unknown", name, value)))
    remaining = words("picker.remaining", rows=form.columns.rows)
    described = None
    if not choices.screening:
        summary = words("picker.described", count=len(choices.described))
        described = folded(summary, form.ticks(("described",), choices.described))
    return step(
        words("picker.patients"),
        row(added, tag("span.hint", remaining) if choices.conditions else None),
        tag("div", fault(words, form.columns.problem)),
        folded(words("picker.conditions"), row(_condition(form))),
        described,
    )


def _condition(form: Form) -> Content:
    words, drafts = form.words, form.choices.drafts
    name = drafts.get("column") if drafts.get("column") in form.columns else None
    column = form.column_menu(("draft", "column"), name, "condition_column", "choose_column")
    if name is None:
        return column
    signs = [
        (sign, words("picker.means_unknown") if sign == UNKNOWN else sign) for sign in COMPARISONS
    ]
    sign = drafts.get("comparison", "=")
    comparison = menu(signs, sign, ("draft", "comparison"), aria_label=words("picker.comparison"))
    counted, label = form.counted(name), words("picker.value")
    is_label = len(counted) <= _MOST_VALUES_IN_MENU
    if is_label:
        options = [(None, words("picker.choose_value")), *counted.items()]
        value = menu(options, drafts.get("value"), ("draft", "value"), aria_label=label)
    else:
        value = box(drafts.get("value"), ("draft", "value"), aria_label=label)
    return column, comparison, value, button(words("picker.add"), ("add_condition", is_label))
