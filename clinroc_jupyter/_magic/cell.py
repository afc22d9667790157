"""A cell's parts: the header that names the data, the formulas and the options."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from clinroc_jupyter._cell.options import OPTIONS
from clinroc_jupyter._cell.reading import Names
from clinroc_jupyter._cell.scope import python_name
from clinroc_jupyter._cell.sources import listed
from clinroc_jupyter._cell.vocabulary import VARIABLE
from clinroc_jupyter._columns.names import fold, nearest
from clinroc_jupyter._data.data import Data
from clinroc_jupyter._files.reading import SUFFIXES
from clinroc_jupyter._syntax.quoting import QUOTES, plain
from clinroc_jupyter._syntax.spans import Span, shorten
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

MOST_CHARACTERS = 500_000

MAGIC = re.compile(r"\s*(%%?)roc(?:\s|$)")
_LINE_END = re.compile(r"\r\n|\n|\r")
KEY = re.compile(r"(\w[\w -]{0,30}?)\s*:")
_NEXT_OPTION = re.compile(r";\s*(?=\w{1,30}\s*:)")
FILE = re.compile(rf"(?:{'|'.join(map(re.escape, SUFFIXES))})(?=\s|$)", re.I)
WORD = re.compile(rf"@?({VARIABLE})(?=\s|$)")


@dataclass(frozen=True)
class ParsedCell:
    """``header`` is empty when the cell names no data; ``lines`` has no blanks or comments."""

    header: Span
    lines: tuple[Span, ...]


def split(line: str, body: str | None, namespace: Mapping[str, Any]) -> ParsedCell:
    """The cell of what IPython hands over: the rest of the first line, and the lines below."""
    size = len(line) + len(body or "")
    if size > MOST_CHARACTERS:
        raise RocError("cell_too_long", size=size, most=MOST_CHARACTERS)
    magic = "%roc " if body is None else "%%roc "
    first = Span.of(1, magic + line).part(len(magic))
    end = _header_end(first, namespace)
    lines = []
    start = end
    for separator in _NEXT_OPTION.finditer(first.plain, end):
        lines.append(first.part(start, separator.start()))
        start = separator.end()
    lines.append(first.part(start))
    below = _LINE_END.split(body or "")
    lines += [Span.of(number, text) for number, text in enumerate(below, 2)]
    kept = (span for span in lines if span.text and not span.plain.startswith("#"))
    return ParsedCell(first.part(0, end), tuple(kept))


def split_pasted(text: str, namespace: Mapping[str, Any]) -> ParsedCell:
    """The cell of a text that has its magic in it, as an exported ``cell.txt`` does."""
    lines = _LINE_END.split(text.removeprefix("\ufeff"))
    for index, line in enumerate(lines):
        if magic := MAGIC.match(plain(line)):
            body = "\n".join(lines[index + 1 :]) if magic[1] == "%%" else None
            return split(line[magic.end() :], body, namespace)
    raise RocError("not_a_cell")


def _header_end(first: Span, namespace: Mapping[str, Any]) -> int:
    """Where the data's name stops and a formula on the same line, if any, starts."""
    text = first.plain
    if tables := listed(first.text):
        return tables[-1].end()
    tilde = text.find("~", 1)
    if text and text[0] in QUOTES and (close := text.find(text[0], 1)) > 0:
        return 0 if first.skip(close + 1) == tilde else close + 1
    word = WORD.match(text)
    has_outcome = word is not None and first.skip(word.end()) < tilde
    if (
        word
        and has_outcome
        and isinstance(namespace.get(python_name(word[1])), pd.DataFrame | Data)
    ):
        return word.end()
    if (file := FILE.search(text)) and " ~ " not in text[: file.start()]:
        return file.end()
    if option_key(first) and tilde < 0:
        return 0
    if word and (has_outcome or (tilde < 0 and option_key(first.part(word.end())))):
        return word.end()
    if tilde > 0:
        return 0
    option = _NEXT_OPTION.search(text)
    return option.start() if option else len(text)


def option_key(line: Span, keys: Collection[str] = OPTIONS) -> str | None:
    """The known option that the line starts with."""
    match = KEY.match(line.plain)
    return fold(match[1]) if match and fold(match[1]) in keys else None


def sort_lines(
    lines: Iterable[Span], columns: Names, keys: Collection[str] = OPTIONS
) -> tuple[list[Span], dict[str, list[Span]]]:
    """The formulas, and each option's value by its key: one for each line that it takes."""
    formulas: list[Span] = []
    options: dict[str, list[Span]] = {}
    for line in lines:
        key, keyed = option_key(line, keys), KEY.match(line.plain)
        tilde = line.plain.find("~")
        # An outcome may be called "time: days", and a label "18~40".
        if tilde >= 0 and (not keyed or _starts_with_outcome(line, columns)):
            formulas.append(line)
        elif key is None or keyed is None:
            raise _unknown(line, keys)
        elif key in options and not (key in OPTIONS and OPTIONS[key].join):
            repeated = RocError("option_repeated", option=key, line=options[key][0].number)
            raise line.part(0, keyed.end(1)).point(repeated)
        elif not (value := line.part(keyed.end())).text:
            raise value.point(RocError("option_without_value", option=key))
        else:
            options.setdefault(key, []).append(value)
    return formulas, options


def _starts_with_outcome(line: Span, columns: Names) -> bool:
    return any(token.end < len(line.text) for token in columns.at(line, 0, re.compile("~")))


def _unknown(line: Span, keys: Collection[str]) -> RocError:
    if keyed := KEY.match(line.plain):
        typed = fold(keyed[1])
        other = (key for key in keys if key in OPTIONS and typed in OPTIONS[key].mistaken)
        guess = next(other, None) or nearest(typed, keys)
        cure = Phrase("cell.did_you_mean", guess=guess) if guess else Phrase("cell.see_help")
        if typed in ("data", "数据"):
            cure = Phrase("cell.data_first")
        error = RocError("no_such_option", typed=keyed[1], cure=cure)
        return line.part(0, keyed.end(1)).point(error)
    word = re.match(r"(\w{1,30})(?:\s*=|\s|$)", line.plain)
    if word and fold(word[1]) in keys:
        meant = f"{fold(word[1])}: {shorten(line.part(word.end()).text, 500)}"
        return line.point(RocError("option_without_colon", meant=meant))
    return line.point(RocError("unreadable_line"))
