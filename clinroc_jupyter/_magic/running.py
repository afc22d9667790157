"""What a cell does: plan a study, open the form, or analyse."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from clinroc_jupyter._analysis import roc
from clinroc_jupyter._cell.reading import Names
from clinroc_jupyter._cell.values import amounts
from clinroc_jupyter._columns.names import find
from clinroc_jupyter._data.data import Data
from clinroc_jupyter._magic import planning
from clinroc_jupyter._magic.call import bind
from clinroc_jupyter._magic.cell import ParsedCell, option_key, sort_lines, split, split_pasted
from clinroc_jupyter._magic.locating import pointing
from clinroc_jupyter._magic.table import read_keywords, source
from clinroc_jupyter._panel import show
from clinroc_jupyter._panel.form.pasted import PastedCell
from clinroc_jupyter._speaking import speaking
from clinroc_jupyter._text.languages import LANGUAGES, language_named
from clinroc_jupyter.errors import RocError


def run(shell: Any, line: str, body: str | None) -> None:
    """Run a cell, or a line if ``body`` is None."""
    cell = split(line, body, shell.user_ns)
    if planning.is_planning(cell, shell.user_ns):
        size, into = planning.solved(cell)
        if into:
            shell.user_ns[into] = size
        show.show_plan(size)
    elif body is None and all(option_key(line) == "language" for line in cell.lines):
        _ask(shell, cell)
    else:
        _analyse(shell, cell)


def _ask(shell: Any, cell: ParsedCell) -> None:
    language = None
    for span in sort_lines(cell.lines, Names(()))[1].get("language", ()):
        with span.blamed():
            typed = amounts.word(span)
            language = language_named(typed) or find(typed, LANGUAGES, "language")
    open_form(shell, _source_name(cell, shell.user_ns), language)


def open_form(shell: Any, source: str | None, language: str | None) -> None:
    """``source`` is the name of a data frame, or the path of a file."""
    show.show_picker(shell, source, language, partial(read_pasted, namespace=shell.user_ns))


def read_pasted(text: str, namespace: Mapping[str, Any]) -> PastedCell:
    """What the form needs to take up the analysis of a cell."""
    cell = split_pasted(text, namespace)
    name = _source_name(cell, namespace)
    if name is None:
        raise RocError("pasted_without_data")
    call = bind(cell, namespace)
    file = read_keywords(cell, source(cell.header, namespace))
    sheet, encoding = file.get("sheet"), file.get("encoding")
    return PastedCell(name, sheet, encoding, call.outcome, call.scores, call.keywords, call.view)


def _source_name(cell: ParsedCell, namespace: Mapping[str, Any]) -> str | None:
    """The path of the file, or the name of the data frame."""
    data, name = source(cell.header, namespace), cell.header.plain.lstrip("@") or None
    if isinstance(data, Data):
        raise cell.header.point(RocError("form_of_data", name=name))
    if isinstance(data, list | dict):
        return cell.header.text
    return data if isinstance(data, str) else name


def _analyse(shell: Any, cell: ParsedCell) -> None:
    call = bind(cell, shell.user_ns)
    options = dict(call.options)
    shown = options.pop("show", ())
    with speaking(None, call.columns):
        with pointing(options, call.names):
            analysis = roc(call.outcome, call.scores, **call.keywords)._with_recipe(call.recipe)
        if call.into:
            shell.user_ns[call.into] = analysis
        # The analysis stands, so a mistake from here on is most likely in the view.
        blamed = shown[0].blamed() if shown else pointing(options, call.names)
        with blamed, pointing({"show": shown}, {}):
            show.show(analysis, **call.view)
