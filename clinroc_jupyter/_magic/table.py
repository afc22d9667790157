"""The table that a cell's first line names, and the ``Data`` that its options make of it."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import pandas as pd

from clinroc_jupyter._cell import options
from clinroc_jupyter._cell.context import Context
from clinroc_jupyter._cell.options import keys_for
from clinroc_jupyter._cell.scope import Scope, python_name
from clinroc_jupyter._cell.sources import named_sheets, named_sources
from clinroc_jupyter._cell.values import amounts, names
from clinroc_jupyter._cell.vocabulary import VARIABLE
from clinroc_jupyter._columns.names import nearest
from clinroc_jupyter._data.data import Data
from clinroc_jupyter._data.prepared import Prepared
from clinroc_jupyter._data.preparing import prepare
from clinroc_jupyter._data.withholding import Withholding
from clinroc_jupyter._files.stacking import read_sources
from clinroc_jupyter._magic.cell import FILE, KEY, WORD, ParsedCell, option_key
from clinroc_jupyter._magic.locating import Options, pointing
from clinroc_jupyter._syntax.quoting import QUOTES
from clinroc_jupyter._syntax.spans import Span, Stretch, shorten
from clinroc_jupyter._text.words import Phrase, some
from clinroc_jupyter.errors import RocError


def table_of(
    cell: ParsedCell, namespace: Mapping[str, Any]
) -> tuple[pd.DataFrame | None, dict[str, Any]]:
    """The data frame or what the file holds; and, if a ``Data`` is named, its options."""
    data, given = source(cell.header, namespace), _file_options(cell)
    if isinstance(data, str | list | dict):
        with cell.header.blamed(), pointing({key: [span] for key, span in given.items()}, {}):
            return read_sources(data, **read_keywords(cell, data)), {}
    for key, span in given.items():
        raise span.point(RocError("option_needs_file_header", option=key))
    if not isinstance(data, Data):
        return data, {}
    inherited = {
        key: setting for key in keys_for("data") if (setting := getattr(data, key)) is not None
    }
    if isinstance(data.source, pd.DataFrame):
        return data.source, inherited
    with cell.header.blamed():
        return read_sources(data.source, data.sheet, data.encoding), inherited


def withholding_values(sheet: Scope, given: Options) -> dict[str, list[Span]]:
    """The options, whose lines an error will now show without the values of identifiers."""

    def stretches(key: str, span: Span) -> list[Stretch]:
        withheld = Withholding(sheet.table).stretches(span.text, definitions=key == "define")
        return [(span.start + start, span.start + end) for start, end in withheld]

    return {
        key: [
            replace(span, withheld=partial(stretches, key, span))
            if key in keys_for("data")
            else span
            for span in spans
        ]
        for key, spans in given.items()
    }


def with_definitions(sheet: Scope, given: Options, inherited: Mapping[str, Any]) -> Scope:
    """The scope in which the derived columns are known too."""
    defined = options.read("define", Context(sheet, given)) if "define" in given else {}
    derived = [*inherited.get("define", ()), *defined]
    return Scope(sheet.data, sheet.namespace, derived) if derived else sheet


def data_of(scope: Scope, given: Options, inherited: Mapping[str, Any]) -> Any:
    """What ``roc()`` gets as ``data``. The scope learns how to prepare it."""
    context = Context(scope, given)
    for key in (key for key in keys_for("data") if key in given):
        names.need_table(given[key][0], context, key)
        if key in inherited:
            raise given[key][0].point(RocError("option_in_data", option=key))
    keywords = {**inherited, **options.read_for("data", context)}
    if scope.data is None or not keywords:
        return scope.data
    with pointing(given, {}):
        data = Data(scope.data, **keywords)

    @cache
    def prepared() -> Prepared:
        order = options.read("order", context) if "order" in given else None
        with pointing(given, {}):
            return prepare(data, order)

    scope.prepare = prepared
    return data


def read_keywords(cell: ParsedCell, data: Any) -> dict[str, Any]:
    """The sheets and the encoding with which to read the files ``data``."""
    given = _file_options(cell)
    keywords: dict[str, Any] = {key: amounts.text(span) for key, span in given.items()}
    if "sheet" in given:
        keywords["sheet"] = named_sheets(given["sheet"].text, data)
    return keywords


def _file_options(cell: ParsedCell) -> dict[str, Span]:
    """Those that are needed before the columns are known."""
    spans: dict[str, Span] = {}
    keys = keys_for("file")
    for line in cell.lines:
        keyed = KEY.match(line.plain)
        if keyed and (key := option_key(line, keys)) and " ~ " not in line.plain:
            spans.setdefault(key, line.part(keyed.end()))
    return {key: span for key, span in spans.items() if span.text}


def source(header: Span, namespace: Mapping[str, Any]) -> Any:
    """The data that the header names, the path of its file, or a list or a dict of several."""
    text = header.plain
    if not text:
        return None
    with header.blamed():
        if several := named_sources(header.text, namespace):
            return several
    if len(text) > 1 and text[0] in QUOTES and text[-1] == text[0]:
        return header.text[1:-1]
    if text.startswith("("):
        # IPython takes roc(...) for %roc (...) when the function was not imported.
        raise RocError("roc_not_imported")
    word = WORD.fullmatch(text)
    if word is None:
        if re.fullmatch(rf"{VARIABLE}(?:\[.*|\.\w+[(\[].*)", text) and not FILE.search(text):
            raise header.point(RocError("python_in_header", typed=shorten(header.text, 500)))
        return header.text
    name = python_name(word[1])
    value = namespace.get(name)
    if isinstance(value, pd.DataFrame | Data):
        return value
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    frames = Scope(None, namespace).frames()
    cure = Phrase("cell.make_frame")
    if guess := nearest(name, frames):
        cure = Phrase("cell.did_you_mean", guess=guess)
    elif frames:
        cure = Phrase("cell.choose_frame", frames=some(frames))
    if name in namespace:
        kind = type(value).__name__
        raise header.point(RocError("header_not_a_frame", name=name, kind=kind, cure=cure))
    raise header.point(RocError("no_such_frame", name=name, cure=cure))
