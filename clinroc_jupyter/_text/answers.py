"""What settles a question: an option with its value, and the same as a line of a cell."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from clinroc_jupyter._text.words import Phrase

_BARE = re.compile(r"[\w+±/–—−-](?:[\w +±/%.()（）–—−-]*[\w+±/%.)）–—−-])?")


@dataclass(frozen=True)
class Answer:
    """``value`` is what ``roc()`` or ``Data`` takes, and ``meaning`` says when it is right."""

    option: str
    value: Any
    meaning: Phrase

    def __str__(self) -> str:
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


def answers_in(values: Mapping[str, object]) -> Iterator[Answer]:
    """Those that a message quotes."""
    for value in values.values():
        for part in value if isinstance(value, list | tuple) else [value]:
            if isinstance(part, Answer):
                yield part
            elif isinstance(part, Phrase):
                yield from answers_in(part.values)


def _typed(value: object) -> str:
    text = str(value)
    if _BARE.fullmatch(text):
        return text
    return "`" + re.sub(r"[\x00-\x1f`\\]", lambda char: f"\\u{ord(char[0]):04x}", text) + "`"
