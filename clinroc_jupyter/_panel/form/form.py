"""The form: from a table to a panel and its cell, by clicks alone."""

from collections.abc import Mapping
from typing import Any

from clinroc_jupyter._analysis import roc
from clinroc_jupyter._analysis.call import DEFAULTS
from clinroc_jupyter._cell.recipe import Recipe, describe
from clinroc_jupyter._data.data import Data
from clinroc_jupyter._panel import messages, snapshot
from clinroc_jupyter._panel.form import call, patients, questions, resuming, sources
from clinroc_jupyter._panel.form.choices import Choices, chosen
from clinroc_jupyter._panel.form.columns import Columns
from clinroc_jupyter._panel.form.parts import Form
from clinroc_jupyter._panel.form.pasted import CellReader
from clinroc_jupyter._panel.form.scores import score_steps
from clinroc_jupyter._panel.form.sources import ChosenData
from clinroc_jupyter._panel.form.steps import data_step, kind_step, result, resume, run_step
from clinroc_jupyter._panel.markup import Content
from clinroc_jupyter._panel.page import FormPage, part
from clinroc_jupyter._panel.panel import Panel
from clinroc_jupyter._panel.surface import Surface
from clinroc_jupyter._text.languages import language_named
from clinroc_jupyter._text.words import Words
from clinroc_jupyter.errors import RocError

# What is said of the data stands under their step, and anything else under the last.
_PLACES = tuple(map(part, ("header", "status", "details", "alert")))
_OF_THE_DATA = ("open", "upload", "resume", "cell_file")


class Picker(Surface):
    """``source`` is the name of a data frame in ``namespace``, or the path of a file.

    With ``read_cell``, the form can be filled from a pasted cell.
    """

    _page_kind = FormPage

    def __init__(
        self,
        namespace: Mapping[str, Any],
        source: str | None = None,
        language: str = "en",
        read_cell: CellReader | None = None,
    ) -> None:
        self._namespace, self._language, self._read_cell = namespace, language, read_cell
        self._upload = sources.Upload()
        self._choices = Choices()
        self._queries: dict[str, str] = {}
        self._files = sources.table_files()
        self._pasted = self._cell = ""
        self._questions: list[RocError] = []
        self._source = sources.open_source(source, namespace) if source else None
        self._read: tuple[object, Columns] | None = None
        self.panel: Panel | None = None
        super().__init__("picker", _PLACES)
        self._redraw()

    def close(self) -> None:
        if getattr(self, "comm", None) and self.panel:
            self.panel.close()
        super().close()

    @property
    def _words(self) -> Words:
        return Words(self._language)

    @property
    def _columns(self) -> Columns | None:
        """The table under the chosen conditions and definitions; None without a readable one."""
        if self._source is None or self._source.fault:
            return None
        key = self._source, call.preparation(self._choices)
        if self._read is None or self._read[0] != key:
            self._read = key, call.columns_of(self._source.frame, self._choices)
        return self._read[1]

    def _saved(self) -> Mapping[str, Any]:
        return snapshot.with_cell({}, self._cell)

    def _part_for(self, action: str) -> str:
        return "status" if action in _OF_THE_DATA else "alert"

    def _answer(self, *does: Any) -> None:
        """No choice is lost by a failure, nor kept if the form cannot be drawn with it."""
        before = self._choices, self._source
        try:
            self._do(*does)
            self._redraw()
        except BaseException:
            if does[0] not in ("run", "answer"):  # which have read the table afresh
                self._choices, self._source = before
            self._redraw()
            raise

    def _do(self, *does: Any) -> None:
        source = self._source
        if does[0] not in ("saving", "looking", "language", "search", "answer"):
            self._questions = []  # they were about other choices
        match does:
            case ("saving",):
                pass  # the saved output is written with each change
            case ("looking",):
                self._look()
            case "language", language:
                self._language = language
            case ("open", name) | ("type", "path", name):
                self._open(name)
            case "sheet", sheet if source:
                self._open(source.name, sheet)
            case "encoding", encoding if source:
                self._open(source.name, source.sheet, encoding)
            case "upload", name, size, start, piece:
                self._receive(name, size, start, piece)
            case "pasted", text:
                self._pasted = text
            case ("resume",):
                self._resume(self._pasted)
            case "cell_file", _, _, _, content:
                self._resume(content.decode("utf-8-sig", "replace"))
            case "search", ticks, query:
                self._queries[ticks] = query
            case ("run",):
                self._run_or_ask()
            case "answer", line:
                self._take(line)
            case ("change",):
                self._drop_panel()
                self._look()
            case _:
                self._choose(*does)

    def _choose(self, *does: Any) -> None:
        before = self._columns
        self._choices = chosen(self._choices, before, *does)
        problem = self._columns.problem if self._columns else None
        if before and not before.problem and problem and not problem.answers:
            raise problem

    def _look(self) -> None:
        """See what has become of the files."""
        self._files = sources.table_files()
        if (source := self._source) and source.is_stale:
            self._open(source.name, source.sheet, source.encoding)

    def _open(
        self, name: str | None, sheet: str | list[str] | None = None, encoding: str | None = None
    ) -> None:
        if not name or not name.strip():
            self._source = None
            return
        with self._working("open", self._words("picker.reading")):
            self._source = sources.open_source(name, self._namespace, sheet, encoding)

    def _receive(self, name: str, size: int, start: int, piece: bytes) -> None:
        try:
            saved = self._upload.receive(name, size, start, piece)
        except RocError as error:
            # The table from before must not be analysed in the belief that it is this one.
            self._source = ChosenData.refused(name, error)
            return
        if saved is None:
            message = messages.working(self._words("picker.uploading", share=start / size))
        else:
            self._files = sources.table_files()
            self._open(saved, self._source.sheet if self._source else None)
            message = messages.notice(self._words("picker.uploaded", name=saved))
        self._report("upload", message)

    def _resume(self, text: str) -> None:
        assert self._read_cell
        cell = self._read_cell(text)
        self._open(cell.source, cell.sheet, cell.encoding)
        self._choices = resuming.prepared(cell)
        if (columns := self._columns) and not columns.problem:
            self._choices = resuming.resumed(cell, self._choices, columns)
        self._language = language_named(cell.keywords.get("language")) or self._language

    def _form(self) -> Form | None:
        if (columns := self._columns) is None:
            return None
        return Form(self._words, call.in_force(self._choices, columns), columns, self._queries)

    def _call(self, filled: Form) -> tuple[dict[str, Any], Recipe]:
        """The arguments of ``roc()``, and the cell that says the same."""
        source = self._source
        assert source
        arguments = call.arguments(filled.choices, filled.columns, filled.words)
        options = call.data_options(filled.choices)
        named = Data(source.data, sheet=source.sheet, encoding=source.encoding, **options)
        recipe = describe({**arguments, "data": named}, self._namespace, DEFAULTS)
        return {**arguments, "data": Data(source.frame, **options)}, recipe

    def _run_or_ask(self) -> None:
        try:
            with self._working("run", self._words("picker.running")):
                self._run()
        except RocError as error:
            if not error.answers:
                raise
            self._questions = [error, *error._further]

    def _take(self, line: str) -> None:
        """Take an answer. After the last one, the study runs."""
        offers = ((asked, answer) for asked in self._questions for answer in asked._offered)
        taken = next(((asked, answer) for asked, answer in offers if str(answer) == line), None)
        if taken is None or self._columns is None:
            return  # a second click on a button that is gone
        self._choices = questions.answered(self._choices, self._columns, taken[1])
        self._questions.remove(taken[0])
        filled = self._form()
        if filled and not self._questions and not call.lacking(filled.choices, filled.columns):
            self._run_or_ask()

    def _run(self) -> None:
        source, before = self._source, self._form()
        assert source
        assert before
        # A data frame does not tell whether it was edited.
        if source.is_stale or source.stamp is None:
            self._open(source.name, source.sheet, source.encoding)
        filled = self._form()
        if (
            not filled
            or filled.choices != before.choices
            or call.lacking(filled.choices, filled.columns)
        ):
            raise RocError("table_changed", name=source.name)
        arguments, recipe = self._call(filled)
        panel = Panel(roc(**arguments)._with_recipe(recipe))
        try:
            panel.update(**filled.choices.kept.view)
        except BaseException:
            panel.close()
            raise
        self._drop_panel()
        self.panel, self.children = panel, [self._page_view, panel]
        # The panel writes the saved output from now on.
        self._page.saved = {}
        panel._stand_for_form(self._snapshots)
        panel.observe(self._follow, "view")

    def _follow(self, change: Any) -> None:
        self._language = change.new.language
        self._redraw()

    def _drop_panel(self) -> None:
        if self.panel:
            self.children = [self._page_view]
            self.panel.close()
            self.panel = None
            self._save()

    def _redraw(self) -> None:
        words = self._words
        if self.panel:
            self._page.show(header=result(words, self.panel.cell()), details=None)
            return
        filled, frames = self._form(), sources.data_frames(self._namespace)
        lacking = call.lacking(filled.choices, filled.columns) if filled else "data"
        cell = saved = ""
        steps: list[Content] = []
        if filled:
            steps = [patients.outcome_step(filled), *score_steps(filled)]
            steps += [] if filled.choices.screening else [patients.group_step(filled)]
            steps.append(patients.patients_step(filled))
            # A condition may have a question of its own, before anything can run.
            problem = filled.columns.problem
            self._questions = [problem] if problem and problem.answers else self._questions
            steps.append(questions.question_step(words, self._questions, self._choices))
            if not lacking:
                recipe, show = self._call(filled)[1], filled.choices.kept.view
                cell = recipe.cell(show=show)
                saved = recipe.shareable(filled.columns.withholding).cell(show=show)
        self._page.show(
            header=(
                messages.head(words, words("picker.title")),
                resume(words) if self._read_cell else None,
                kind_step(words, self._choices.kind),
                data_step(words, self._source, frames, self._files),
            ),
            details=(steps, run_step(words, lacking, self._choices.kept, cell)),
        )
        if saved != self._cell:
            self._cell = saved
            self._save()
