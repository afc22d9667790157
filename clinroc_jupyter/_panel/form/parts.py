"""What the form's steps are made of."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.source import shown
from clinroc_jupyter._panel.form.choices import Choices
from clinroc_jupyter._panel.form.columns import Columns
from clinroc_jupyter._panel.markup import Action, Content, Html, button, menu, search, tag, tick
from clinroc_jupyter._panel.messages import worded
from clinroc_jupyter._text.words import Words
from clinroc_jupyter.errors import RocError

MOST_COLUMNS = 60
_MOST_IN_MENU = 500
_FEWEST_SEARCHED = 16


@dataclass(frozen=True, eq=False)
class Form:
    """``choices`` are those in force, and ``queries`` what is typed over each list of ticks."""

    words: Words
    choices: Choices
    columns: Columns
    queries: Mapping[str, str]

    def ticks(self, does: Action, on: Sequence[str]) -> Html:
        """A tick for each column."""
        words, names, key = self.words, self.columns.names, " ".join(map(str, does))
        query = self.queries.get(key, "")
        matches = [name for name in names if fold(query) in fold(name)] if query else names
        listed = dict.fromkeys([*matches[:MOST_COLUMNS], *on])
        # The outcome keeps its place, so that the list does not shift under the pointer.
        ticks = (
            tick(n, (*does, n), ticked=n in on, disabled=n == self.choices.outcome) for n in listed
        )
        more, many = len(matches) - MOST_COLUMNS, len(names) > _FEWEST_SEARCHED
        return tag(
            "div",
            search(("search", key), words("picker.search"), query) if many else None,
            tag("div.ticks", ticks),
            hint(words("picker.more", count=more)) if more > 0 else None,
        )

    def column_menu(
        self, does: Action, chosen: Any, label: str, blank: str, names: Iterable[str] = ()
    ) -> Html:
        """``label`` and ``blank`` are keys under ``picker``. Without ``names``, every column."""
        listed = list(dict.fromkeys(names or self.columns.names))[:_MOST_IN_MENU]
        listed += [chosen] if chosen is not None and chosen not in listed else []
        options = [(None, self.words(f"picker.{blank}")), *((name, name) for name in listed)]
        return menu(options, chosen, does, aria_label=self.words(f"picker.{label}"))

    def counted(self, name: str) -> dict[Any, str]:
        """Each label of a column, as ``malignant (41)``."""
        labels = self.columns.labels(name)
        pairs = zip(labels.labels, labels.counts().tolist(), strict=True)
        return {label: f"{shown(label)} ({count:,})" for label, count in pairs}


def step(title: str, *content: Content) -> Html:
    return tag("section.step", tag("div.step-title", title), tag("div.step-body", content))


def row(*content: Content) -> Html:
    return tag("div.row", content)


def folded(summary: str, *content: Content) -> Html:
    return tag("details", tag("summary", summary), tag("div.step-body", content))


def hint(text: str) -> Html:
    return tag("p.hint", text)


def question(text: str) -> Html:
    return tag("span.question", text)


def fault(words: Words, error: RocError | None) -> Content:
    return None if error is None else tag("p.fault", worded(words, error), role="alert")


def chip(text: Content, does: Action, *, pressed: bool) -> Html:
    return button(text, does, "button.chip", aria_pressed=pressed)


def removable(words: Words, text: str, does: Action) -> Html:
    label = words("picker.remove", name=text)
    return button((text, " ×"), does, "button.chip.added", aria_label=label, title=label)
