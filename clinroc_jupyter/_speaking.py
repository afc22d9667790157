"""Wording an error where it leaves the package."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from clinroc_jupyter._text.languages import LANGUAGES, has_chinese, language_named
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError


@contextmanager
def speaking(language: object, texts: Iterable[object] = ()) -> Iterator[None]:
    """Word the block's mistakes in the language asked for; or else in both, beside Chinese text.

    ``texts`` is read only after a mistake, so it may be a list that the block adds to. Where
    blocks nest, the outermost language that was asked for wins.
    """
    try:
        yield
    except RocError as error:
        if asked := language_named(language):
            error._languages = (asked,)
        elif not error._languages and has_chinese([*texts, error]):
            error._languages = LANGUAGES
        raise


def phrase(error: RocError) -> Phrase:
    """An error's message, as a value of another message."""
    return Phrase(f"error.{error.code}", **error.values)
