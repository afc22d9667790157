"""Matching what a user typed to the names that exist."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import TypeVar

from clinroc_jupyter._text.words import Phrase, quoted, some
from clinroc_jupyter.errors import RocError

Name = TypeVar("Name", bound=Hashable)

# The column that says which of several tables a row is from answers to either.
SOURCE_NAMES = ("source", "来源")

_PUNCTUATION = str.maketrans("、〜“”‘’", ",~\"\"''")
_UNIT = re.compile(r" ?[(\[【].*[)\]】]$|[ ,_]+[^ ,_]*[/%][^ ]*$")
_REPEATED = re.compile(r"(.*) \[#([0-9]+)\]")


def fold(name: object) -> str:
    """The form in which names are compared: no case, width or extra spaces. Never displayed."""
    text = unicodedata.normalize("NFKC", str(name)).translate(_PUNCTUATION)
    text = " ".join(text.casefold().split())
    return SOURCE_NAMES[0] if text == SOURCE_NAMES[1] else text


def told_apart(names: Sequence[Name], places: Iterable[int]) -> list[Name | str]:
    """A name that several columns have gains each one's place, from 1: ``单位 [#3]``."""
    counts = Counter(names)
    return [
        name if counts[name] == 1 else f"{name} [#{place + 1}]"
        for name, place in zip(names, places, strict=True)
    ]


def check_not_repeated(typed: object, names: Iterable[object]) -> None:
    """Refuse a name that several columns had."""
    repeats = (_REPEATED.fullmatch(str(name)) for name in names)
    if places := [match[2] for match in repeats if match and fold(match[1]) == fold(typed)]:
        raise RocError("duplicate_column", name=typed, places=some(places))


def check_none_repeated(names: Collection[object]) -> None:
    """Refuse columns that are analysed without being named, if one shared its name."""
    for name in names:
        if match := _REPEATED.fullmatch(str(name)):
            check_not_repeated(match[1], names)


def _without_unit(name: object) -> str:
    return _UNIT.sub("", fold(name)[:200]) or fold(name)


def nearest(typed: object, names: Iterable[Name]) -> Name | None:
    """The name that was probably meant, if any is close. Its unit need not have been typed."""
    folded = {fold(name): name for name in names}
    whole, bare = fold(typed)[:200], _without_unit(typed)
    # A shared unit would make any two names look alike, so it counts only among namesakes.
    stems: dict[str, list[str]] = {}
    for text in folded:
        stems.setdefault(_without_unit(text), []).append(text)
    if close := difflib.get_close_matches(bare, stems, n=1, cutoff=0.6):
        return folded[difflib.get_close_matches(whole, stems[close[0]], n=1, cutoff=0)[0]]
    close = difflib.get_close_matches(whole, folded, n=1, cutoff=0.6)
    return folded[close[0]] if close else None


def find(typed: object, names: Collection[Name], what: str) -> Name:
    """The one of ``names`` that was typed: exactly, or else but for case, width and spaces.

    ``what`` says what they are the names of, by a key under ``what`` in the catalogues.
    """
    texts = [name for name in names if str(name) == str(typed)]
    matches = texts or [name for name in names if fold(name) == fold(typed)]
    if len(matches) == 1:
        return matches[0]
    values = {"typed": typed, "what": Phrase(f"what.{what}")}
    if matches:
        raise RocError("ambiguous_name", **values, names=some(quoted(matches)))
    check_not_repeated(typed, names)
    if len(alike := [name for name in names if _without_unit(name) == fold(typed)]) > 1:
        raise RocError("unknown_name", **values, names=some(alike))
    if (guess := nearest(typed, names)) is not None:
        raise RocError("misspelt_name", **values, guess=guess)
    raise RocError("unknown_name", **values, names=some(names))
