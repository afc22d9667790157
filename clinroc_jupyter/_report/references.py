"""The works that the text cites."""

from dataclasses import dataclass
from functools import cache

from clinroc_jupyter._text.words import Words, pages


@dataclass(frozen=True)
class Work:
    """An article; or, without a ``volume``, a book whose ``source`` is its publisher."""

    authors: str
    title: str
    source: str
    year: int
    volume: str = ""
    pages: str = ""

    def written(self, words: Words, number: int) -> str:
        return words("prose.article" if self.volume else "prose.book", number=number, **vars(self))


@cache
def works() -> dict[str, Work]:
    """Those of ``_text/works``, by the name that an entry cites: ``{ref[delong]}``."""
    return {name: Work(**facts) for page in pages("works") for name, facts in page.items()}
