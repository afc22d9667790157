"""Several tables in a cell: ``dev.xlsx, ext.xlsx as External`` and ``sheet: A, B``."""

import os
import re
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from clinroc_jupyter._cell.scope import python_name
from clinroc_jupyter._cell.vocabulary import VARIABLE
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._files.reading import SUFFIXES, sheet_names
from clinroc_jupyter._syntax.quoting import QUOTES, plain, unescape
from clinroc_jupyter.errors import RocError

_QUOTED = "|".join(f"{mark}[^{mark}]*{mark}" for mark in QUOTES)
_PATH = rf"(?:[^,;~]|~(?=[/\\0-9])){{1,1000}}?(?:{'|'.join(map(re.escape, SUFFIXES))})"
_NAME = rf"{_QUOTED}|[^,;~]{{1,200}}?(?=\s*(?:[,;]|$))|[^\s,;~]+"
_ITEM = re.compile(rf"({_QUOTED}|{_PATH}|@?{VARIABLE})(?:\s+as\s+({_NAME}))?(?=[\s,;]|$)", re.I)
_COMMA = re.compile(r"\s*,\s*")
_SHEET = re.compile(rf"\s*({_QUOTED}|[^,]+)")


def listed(text: str) -> list[re.Match[str]]:
    """The tables with which a first line begins; none unless there are several, or one is named."""
    items, start, marks = [], 0, plain(text)
    while item := _ITEM.match(marks, start):
        items.append(item)
        if not (comma := _COMMA.match(marks, item.end())):
            break
        start = comma.end()
    return items if items[1:] or (items and items[0][2]) else []


def _unquoted(text: str) -> str:
    marks = plain(text)
    return text[1:-1] if len(text) > 1 and marks[0] in QUOTES and marks[-1] == marks[0] else text


def named_sources(text: str, namespace: Mapping[str, Any]) -> list[Any] | dict[str, Any] | None:
    """What ``Data`` takes for these tables. None if the text is one file's name, commas and all."""
    items = listed(text)
    if not items or items[-1].end() < len(text) or os.path.isfile(os.path.expanduser(text)):
        return None
    names: list[str | None] = []
    sources = []
    for item in items:
        typed = text[slice(*item.span(1))]
        name = unescape(_unquoted(text[slice(*item.span(2))])) if item[2] else None
        source: Any = _unquoted(typed)
        if re.fullmatch(f"@?{VARIABLE}", item[1]):
            variable = python_name(item[1].lstrip("@"))
            source = namespace.get(variable)
            if not isinstance(source, pd.DataFrame | str | os.PathLike):
                raise RocError("not_among_sources", name=typed)
            name = name or (variable if isinstance(source, pd.DataFrame) else None)
        names.append(name)
        sources.append(source)
    if not any(names):
        return sources
    keys = [name or PureWindowsPath(one).stem for name, one in zip(names, sources, strict=True)]
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise RocError("source_named_twice", name=twice[0])
    return dict(zip(keys, sources, strict=True))


def named_sheets(text: str, source: Any) -> str | list[str]:
    """One sheet, or several between commas. A sheet of that very name wins."""
    tables = source.values() if isinstance(source, Mapping) else source
    paths = tables if isinstance(source, list | Mapping) else [source]
    pieces = [text[slice(*piece.span(1))].strip() for piece in _SHEET.finditer(plain(text))]
    if len(pieces) < 2:
        return unescape(_unquoted(text)) if text != _unquoted(text) else text
    books = (path for path in paths if not isinstance(path, pd.DataFrame))
    if any(fold(name) == fold(text) for path in books for name in sheet_names(path)):
        return text
    return [unescape(_unquoted(piece)) for piece in pieces if piece]


def without_folders(header: str) -> str:
    items = [] if os.path.isfile(os.path.expanduser(header)) else listed(header)
    spans = [item.span(1) for item in items] or [(0, len(header))]
    for start, end in reversed(spans):
        typed = header[start:end]
        path = _unquoted(typed)
        # Windows's paths may have either kind of slash, so they cover both systems.
        header = header[:start] + typed.replace(path, PureWindowsPath(path).name) + header[end:]
    return header
