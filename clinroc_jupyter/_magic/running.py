"""What a cell does: plan a study, open the form, or analyse."""

from functools import partial
from typing import Any

from clinroc_jupyter._analysis import Analysis, roc
from clinroc_jupyter._cell.reading import Names
from clinroc_jupyter._cell.values import amounts
from clinroc_jupyter._columns.names import find
from clinroc_jupyter._magic import planning
from clinroc_jupyter._magic.call import Call, bind
from clinroc_jupyter._magic.cell import ParsedCell, option_key, sort_lines, split, split_pasted
from clinroc_jupyter._magic.locating import pointing
from clinroc_jupyter._magic.stored import read_stored, tables_of
from clinroc_jupyter._panel import show
from clinroc_jupyter._panel.form.choices import Table
from clinroc_jupyter._speaking import speaking
from clinroc_jupyter._text.languages import LANGUAGES, language_named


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
    _show_form(shell, tables_of(cell, shell.user_ns), language)


def open_form(
    shell: Any, source: str | None, language: str | None, bookmark: str | None = None
) -> None:
    """``source`` is the name of a data frame, or the path of a file.

    With a ``bookmark``, which is a file's path, the form saves its study as it goes.
    """
    _show_form(shell, [Table(source)] if source else [], language, bookmark)


def _show_form(
    shell: Any, tables: list[Table], language: str | None, bookmark: str | None = None
) -> None:
    reader = partial(read_stored, namespace=shell.user_ns)
    show.show_picker(shell, tables, language or "en", reader, bookmark)


def _analysed(shell: Any, call: Call) -> Analysis:
    options = {key: spans for key, spans in call.options.items() if key != "show"}
    with speaking(None, call.columns), pointing(options, call.names):
        analysis = roc(call.outcome, call.scores, **call.keywords)._with_recipe(call.recipe)
    if call.into:
        shell.user_ns[call.into] = analysis
    return analysis


def _analyse(shell: Any, cell: ParsedCell) -> None:
    def again(text: str) -> Analysis:
        return _analysed(shell, bind(split_pasted(text, shell.user_ns), shell.user_ns))

    call = bind(cell, shell.user_ns)
    analysis, shown = _analysed(shell, call), call.options.get("show", ())
    # The analysis stands, so a mistake from here on is most likely in the view.
    blamed = shown[0].blamed() if shown else pointing(call.options, call.names)
    with speaking(None, call.columns), blamed, pointing({"show": shown}, {}):
        show.show(analysis, again, **call.view)
