"""The one exception that a user's mistake raises."""

import functools as _functools
import typing as _typing
from collections import abc as _abc

from clinroc_jupyter._text import words as _words

__all__ = ["RocError"]


@_typing.runtime_checkable
class _Answer(_typing.Protocol):
    """What settles a question; as text, it is a line of a cell. See _syntax/answers.py."""

    meaning: _words.Phrase


def _answers_in(values: _abc.Iterable[object]) -> _abc.Iterator[_typing.Any]:
    for value in values:
        for part in value if isinstance(value, list | tuple) else [value]:
            if isinstance(part, _words.Phrase):
                yield from _answers_in(part.values.values())
            elif isinstance(part, _Answer):
                yield part


class RocError(ValueError):
    """A mistake in the data or the request: what was found, where, and what to type instead.

    ``code`` names the kind of mistake, and ``values`` has what the message quotes. The wording
    follows ``language``. All three may change between releases.

    Where a sheet can be read in two ways, the error is a question, and each of its ``answers`` is
    a line that settles it. A sheet's questions come in one error, which has the first one's code.

    >>> from clinroc_jupyter import roc
    >>> try:
    ...     roc(["ill", "well", "ill"], [3, 5, 6])
    ... except RocError as error:
    ...     print(error.code, error.answers)
    positive_needed ('positive: ill', 'positive: well')
    """

    def __init__(self, code: str, /, **values: object) -> None:
        self.code = code
        self.values = values
        # Set where the error leaves the package; see _speaking.py.
        self._languages: tuple[str, ...] = ()
        self._place: _words.Phrase | None = None
        self._further: tuple[RocError, ...] = ()  # the sheet's other questions
        super().__init__(self._message(["en"]))

    def __reduce__(self) -> tuple[object, ...]:
        return _functools.partial(type(self), self.code, **self.values), (), vars(self)

    @property
    def answers(self) -> tuple[str, ...]:
        """Lines for the cell; empty unless this is a question."""
        every = (answer for question in (self, *self._further) for answer in question._offered)
        return tuple(dict.fromkeys(map(str, every)))

    @property
    def _offered(self) -> list[_typing.Any]:
        return list(_answers_in(self.values.values()))

    def __str__(self) -> str:
        languages = self._languages or ("en",)
        message = self._message(languages)
        if self._place is None or self._further:
            return message
        return f"{message}\n{_words.Words(languages[0])(self._place.key, **self._place.values)}"

    def _message(self, languages: _abc.Sequence[str]) -> str:
        return "\n".join(self._worded(_words.Words(language)) for language in languages)

    def _worded(self, words: _words.Words) -> str:
        texts = [question._with_answers(words) for question in (self, *self._further)]
        if len(texts) == 1:
            return texts[0]
        numbered = (f"{number}. {text}" for number, text in enumerate(texts, 1))
        return "\n".join([words("question.several", count=len(texts)), *numbered])

    def _with_answers(self, words: _words.Words) -> str:
        """A sentence may quote its answers itself; those under ``answers`` are listed below it."""
        listed = _answers_in([self.values.get("answers")])
        lines = (words("question.offer", meaning=one.meaning, line=str(one)) for one in listed)
        return "\n".join([words(f"error.{self.code}", **self.values), *lines])

    def _render_traceback_(self) -> list[str]:
        # IPython shows these lines in place of a traceback, and the cell still fails.
        return f"RocError: {self}".splitlines()
