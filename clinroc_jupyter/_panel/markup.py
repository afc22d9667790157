"""HTML in which every text is escaped, and the controls that a ``Page`` reports to the kernel.

A control names its action with ``does``: the action's name, then its arguments. A box, a menu or a
tick adds its own value as the last argument.
"""

import json
from collections.abc import Iterable, Sequence
from html import escape
from typing import TypeAlias

from clinroc_jupyter._text.words import Words


class Html(str):
    """Text that is markup already."""


Content: TypeAlias = str | Iterable["Content"] | None
Action: TypeAlias = tuple[object, ...]


def join(*content: Content) -> Html:
    """Markup as it is, other text escaped, and None left out."""
    parts = (
        part if isinstance(part, Html) else escape(part) if isinstance(part, str) else join(*part)
        for part in content
        if part is not None
    )
    return Html("".join(parts))


def tag(selector: str, *content: Content, does: Action = (), **attributes: object) -> Html:
    """``tag("td.count", "41", aria_label="x")``. Classes get the prefix ``clinroc-``."""
    name, *classes = selector.split(".")
    written = {key.replace("_", "-"): value for key, value in attributes.items()}
    written["class"] = " ".join(f"clinroc-{word}" for word in classes if word) or None
    written["data-does"] = json.dumps(does) if does else None
    opening = name + "".join(_attribute(key, value) for key, value in written.items())
    return Html(
        f"<{opening}>" if name in ("input", "img") else f"<{opening}>{join(*content)}</{name}>"
    )


def _attribute(key: str, value: object) -> str:
    if isinstance(value, bool) and key.startswith("aria-"):
        value = str(value).lower()
    if value is None or value is False:
        return ""
    return f" {key}" if value is True else f' {key}="{escape(str(value))}"'


def button(text: Content, does: Action, look: str = "button", **attributes: object) -> Html:
    return tag(f"button.{look}", text, does=does, type="button", **attributes)


def menu(
    options: Iterable[tuple[object, str]], chosen: object, does: Action, **attributes: object
) -> Html:
    """A drop-down list of (value, text); the values are what JSON can hold."""
    entries = (
        tag("option", text, value=json.dumps(value), selected=value == chosen)
        for value, text in options
    )
    return tag("select", entries, does=does, **attributes)


def slow_button(text: Content, does: Action, look: str = "button", **attributes: object) -> Html:
    """A button that a double click, or a click while it is at work, does not set off again."""
    return button(text, does, look, data_once=True, **attributes)


def box(value: str | float | None, name: Action, **attributes: object) -> Html:
    """A box for a number. It reports ``type``, its name and its text, on Enter or when left."""
    text = value if isinstance(value, str) else "" if value is None else f"{value:.10g}"
    return tag("input.number", does=("type", *name), type="text", value=text, **attributes)


def percent_box(share: float | None, name: Action, **attributes: object) -> Html:
    """A box for a share, with its unit in plain sight."""
    control = box(None if share is None else 100 * share, name, **attributes)
    return tag("span.percent", control, "%")


def search(does: Action, hint: str, text: str) -> Html:
    """A box that reports as the user types, and that redrawing leaves alone."""
    return tag(
        "input.search", does=does, type="search", value=text, placeholder=hint, aria_label=hint
    )


def tick(text: Content, does: Action, *, ticked: bool, **attributes: object) -> Html:
    mark = tag("input", does=does, type="checkbox", checked=ticked, **attributes)
    return tag("label.tick", mark, tag("span", text))


def field(label: str, *control: Content, hint: str | None = None) -> Html:
    return tag("label.field", tag("span", label), control, title=hint)


def tabs(
    words: Words,
    options: Sequence[tuple[str, str]],
    chosen: str | None,
    action: str,
    most: int = 5,
) -> Html:
    """The first few options as tabs, and the rest in a menu."""
    count = most if len(options) > most + 1 else len(options)
    first, rest = options[:count], dict(options[count:])
    entries = (
        button(text, (action, key), "tab", role="tab", aria_selected=key == chosen)
        for key, text in first
    )
    more = None
    if rest:
        label = words(f"panel.more.{action}")
        heading = [] if chosen in rest else [(chosen, label)]
        chooser = menu([*heading, *rest.items()], chosen, (action,), aria_label=label)
        more = tag("span.more.chosen" if chosen in rest else "span.more", chooser)
    return tag("div.tabs", tag("div.tablist", entries, role="tablist"), more)
