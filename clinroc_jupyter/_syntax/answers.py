"""What settles a question: an option with its value, and the same as a line of a cell."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from clinroc_jupyter._syntax.quoting import quote, spell
from clinroc_jupyter._text.words import Phrase

# Those that separate the parts of any option, or that a sentence would seem to end with.
_MARKS = ",;=:<>?!\"'"
_WORD = re.compile(r"(?!.*[且或])[^\W\d]\w*")
_ENDS_A_LABEL = re.compile(r'[\x00-\x1f\\"“”「」＂]')


@dataclass(frozen=True)
class Answer:
    """``value`` is what ``roc()`` or ``Data`` takes, and ``meaning`` says when it is right."""

    option: str
    value: Any
    meaning: Phrase

    def __str__(self) -> str:
        if self.option == "where":
            return f"where: {self.value}"
        if isinstance(self.value, Mapping):
            entries = (f"{_typed(key)} = {self._listed(part)}" for key, part in self.value.items())
            return f"{self.option}: {'; '.join(entries)}"
        return f"{self.option}: {self._listed(self.value)}"

    def _listed(self, value: Any) -> str:
        if isinstance(value, Mapping):
            return ", ".join(f"{_typed(old)}: {_typed(new)}" for old, new in value.items())
        if isinstance(value, list):
            return (" < " if self.option == "order" else ", ").join(map(_typed, value))
        return _typed(value)


def unknown(column: str, values: list[Any]) -> Answer:
    return Answer("unknown", {column: values}, Phrase("answer.unknown", values=values))


def confirmed(column: str, meaning: str) -> Answer:
    return Answer("confirmed", [column], Phrase(f"answer.{meaning}"))


def recode(column: str, values: Mapping[Any, Any], meaning: str) -> Answer:
    return Answer("recode", {column: dict(values)}, Phrase(f"answer.{meaning}"))


def excluding(column: str, labels: Sequence[Any], meaning: Phrase) -> Answer:
    each = (f"{in_expression(column)} != {label_in_expression(label)}" for label in labels)
    return Answer("where", " and ".join(each), meaning)


def in_expression(column: str) -> str:
    """There, backticks mean a column and quotation marks a label."""
    return column if _WORD.fullmatch(column) else quote(column)


def label_in_expression(label: object) -> str:
    escaped = _ENDS_A_LABEL.sub(lambda char: f"\\u{ord(char[0]):04x}", str(label))
    return f'"{escaped}"' if isinstance(label, str) else escaped


def _typed(value: object) -> str:
    return spell(str(value), _MARKS)
