"""The ``%%roc`` cell that repeats an analysis. It holds names and options, never a row."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._cell import vocabulary
from clinroc_jupyter._cell.options import OPTIONS, keys_for
from clinroc_jupyter._cell.sources import without_folders
from clinroc_jupyter._data.data import Data
from clinroc_jupyter._data.withholding import Withholding
from clinroc_jupyter._files.reading import sheet_names
from clinroc_jupyter._files.stacking import is_several, with_sheets
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._study.request.composites import Combination, Readers
from clinroc_jupyter._syntax import quoting
from clinroc_jupyter._syntax.quoting import quote
from clinroc_jupyter._text.languages import language_named
from clinroc_jupyter._text.words import Words

_LINE_WIDTH = 80


@dataclass(frozen=True)
class Recipe:
    """A cell in parts. ``stand_ins`` are the variables that the reader has yet to define.

    An option that takes several lines has line breaks in its text. ``abridged`` says that the
    cell lacks something that it needs to run; see ``shareable``. ``defaults`` are the keywords of
    ``roc()``, which need no line unless they are ``spelled_out``.
    """

    defaults: Mapping[str, Any]
    header: str = ""
    formulas: tuple[str, ...] = ()
    options: tuple[tuple[str, str], ...] = ()
    stand_ins: tuple[str, ...] = ()
    abridged: bool = False
    spelled_out: tuple[str, ...] = ()

    def shareable(self, withholding: Withholding | None) -> "Recipe":
        """Without the values of identifiers and the data's folder, for a paper or a notebook."""
        options = self.options
        if withholding is not None:
            masked = withholding.masked
            options = tuple(
                (
                    key,
                    "\n".join(
                        masked(line, definitions=key == "define") for line in text.split("\n")
                    ),
                )
                if key in keys_for("data") and key != "names"
                else (key, text)
                for key, text in options
            )
        header = without_folders(self.header)
        abridged = (header, options) != (self.header, self.options)
        return replace(self, header=header, options=options, abridged=abridged)

    def cell(self, **changes: Any) -> str:
        """The cell, with these options replaced. None or the default removes an option's line."""
        options = dict(self.options)
        for key, value in changes.items():
            if _is_default(key, value, self.defaults):
                options.pop(key, None)
            else:
                options[key] = OPTIONS[key].write(value)
        for key in self.spelled_out:
            options.setdefault(key, OPTIONS[key].write(self.defaults[key]))
        lines = [f"%%roc {self.header}".rstrip()]
        words = Words(language_named(options.get("language")) or "en")
        if self.abridged:
            lines.append("# " + words("privacy.cell"))
        if self.stand_ins:
            lines.append("# " + words("recipe.stand_ins", names=self.stand_ins))
        lines += self.formulas
        for key in OPTIONS:
            lines += [f"{key}: {text}" for text in options.get(key, "").split("\n") if text]
        return "\n".join(lines)


def _is_default(key: str, value: Any, defaults: Mapping[str, Any]) -> bool:
    # English is what is spoken when no language is asked for.
    default = "en" if key == "language" else defaults.get(key)
    if isinstance(value, bool | np.bool_):
        return not value and default in ((), False)
    if np.isscalar(value):
        return default != () and bool(value == default)
    return value is None or (hasattr(value, "__len__") and len(value) == 0)


def describe(
    arguments: Mapping[str, Any],
    namespace: Mapping[str, Any],
    defaults: Mapping[str, Any],
    in_file: Iterable[Any] = (),
) -> Recipe:
    """The recipe of a call of ``roc()``, whose objects are looked for in ``namespace``.

    ``in_file`` are the columns, where the data are a file.
    """
    data = arguments.get("data")
    if isinstance(data, Data):
        arguments = {**arguments, **_data_options(data)}
        data = data.source
    writer = _Writer(namespace, data, timed=arguments.get("time") is not None)
    columns = set(map(str, [*getattr(data, "columns", in_file), *(arguments.get("define") or ())]))
    writer.column = partial(vocabulary.spell_term, columns=columns)
    header = writer.header()
    scores = _named_scores(arguments["scores"], data)
    one_a_line = arguments.get("classes") is not None

    formulas = writer.formulas(arguments["outcome"], scores, one_a_line=one_a_line)
    if vocabulary.could_misread("\n".join(formulas), columns):
        writer.column = writer.outcome_column = quote
        formulas = writer.formulas(arguments["outcome"], scores, one_a_line=one_a_line)

    options = _model_options(scores)
    for key, value in arguments.items():
        if key in OPTIONS and not _is_default(key, value, defaults):
            options[key] = writer.option(key, value)
    for key in ("lower", "probability"):
        if options.get(key) == "all" and "all" in scores:
            options[key] = OPTIONS[key].write(list(scores))
    return Recipe(defaults, header, formulas, tuple(options.items()), tuple(writer.stand_ins))


def header_of(source: Any, namespace: Mapping[str, Any]) -> str:
    """The first line's words for what ``Data`` takes."""
    return _Writer(namespace, source, timed=False).header()


def _data_options(data: Data) -> dict[str, Any]:
    options = {key: getattr(data, key) for key in (*keys_for("file"), *keys_for("data"))}
    positions = data.sheet if isinstance(data.sheet, list) else [data.sheet]
    if any(isinstance(sheet, Integral) for sheet in positions):
        names = [
            sheet_names(path)[int(sheet)] if isinstance(sheet, Integral) else sheet
            for _, path, sheet in with_sheets(data.source, data.sheet)
            if sheet is not None
        ]
        options["sheet"] = names
    return options


def _named_scores(scores: Any, data: Any) -> dict[str | None, Any]:
    """The scores by display name; under None, what takes its names from its own columns."""
    if isinstance(scores, Mapping):
        return {str(name): score for name, score in scores.items()}
    if isinstance(scores, Model | Combination | Readers):
        return {scores.label: scores}
    if np.isscalar(scores) or _is_columns(scores, data) or _is_table(scores):
        return {None: scores}
    name = scores.columns[0] if hasattr(scores, "columns") else getattr(scores, "name", None)
    return {name if isinstance(name, str) else "Score": scores}


def _is_columns(value: Any, data: Any) -> bool:
    """Whether a list names columns. One with a grade for each patient must not be written out."""
    listed = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
    if data is None or not listed or hasattr(value, "iloc"):
        return False
    first = next(iter(value))
    if not hasattr(data, "columns"):
        return isinstance(first, str) and len(set(value)) == len(value)
    if isinstance(first, str) and len(value) != len(data):
        return True
    return all(np.isscalar(item) and item in data.columns for item in value)


def _is_table(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(np.size(value[0]) > 1)
    return np.ndim(value) == 2 and np.shape(value)[1] > 1


def _model_options(scores: Mapping[str | None, Any]) -> dict[str, str]:
    models = {name: m for name, m in scores.items() if isinstance(m, Model) and not m.fitted}
    texts = {key: OPTIONS[key].write(models) for key in keys_for("model") if models}
    for panel in (s for s in scores.values() if isinstance(s, Readers) and s.is_long):
        named = {key: getattr(panel, key) for key in keys_for("readers")}
        texts |= {key: OPTIONS[key].write(name) for key, name in named.items() if name is not None}
    return {key: text for key, text in texts.items() if text}


class _Writer:
    """Writes the parts of one cell, giving each object the same variable throughout."""

    def __init__(self, namespace: Mapping[str, Any], data: Any, *, timed: bool) -> None:
        self.data = data
        self.timed = timed
        self.namespace = namespace
        self.sign = "" if data is None else "@"
        self.column: Callable[[str], str] = vocabulary.spell_column
        self.outcome_column: Callable[[str], str] = vocabulary.spell_outcome
        self.stand_ins: list[str] = []
        self.variables: dict[int, str] = {}

    def variable(self, value: Any, stand_in: str) -> str:
        if id(value) not in self.variables:
            # Underscored names are IPython's records of output, which a restart loses.
            names = [name for name, held in list(self.namespace.items()) if _same(held, value)]
            usable = (name for name in names if _is_variable(name) and name[0] != "_")
            self.variables[id(value)] = next(usable, None) or self._invent(stand_in)
        return self.variables[id(value)]

    def _invent(self, stem: str) -> str:
        # A name that is in use would run the cell, without a word, on other data.
        name, number = stem, 1
        while name in self.namespace or name in self.stand_ins:
            number += 1
            name = f"{stem}_{number}"
        self.stand_ins.append(name)
        return name

    def header(self) -> str:
        data = self.data
        if not is_several(data):
            return "" if data is None else self._table(data)
        named = data.items() if isinstance(data, Mapping) else ((None, one) for one in data)
        items = []
        for number, (name, one) in enumerate(named, 1):
            if name is None and isinstance(one, pd.DataFrame):
                name = number
            elif name is None and len(data) == 1:
                name = PureWindowsPath(one).stem
            title = "" if name is None else f" as {quoting.spell(str(name), ',;~')}"
            items.append(self._table(one) + title)
        return ", ".join(items)

    def _table(self, data: Any) -> str:
        if not isinstance(data, str | os.PathLike):
            return self.variable(data, "df")
        path = os.fspath(data)
        if re.fullmatch(r"[\w./\\:-]+\.\w+", path):
            return path
        mark = next((mark for mark in "\"'" if mark not in quoting.plain(path)), "`")
        return mark + path + mark

    def formulas(
        self, outcome: Any, scores: Mapping[str | None, Any], *, one_a_line: bool
    ) -> tuple[str, ...]:
        is_column = np.isscalar(outcome)
        left = self.outcome_column(str(outcome)) if is_column else self._rows(outcome, "y")
        lines: list[str] = []
        open_line = False
        for name, score in scores.items():
            text = self._curve(name, score)
            # "p_0, p_1 as Name" would be one model, so only markers without a name share a line.
            is_marker = isinstance(score, str) and score == name and not one_a_line
            if is_marker and open_line and len(lines[-1]) + len(text) < _LINE_WIDTH:
                lines[-1] += f", {text}"
            else:
                lines.append(f"{left} ~ {text}")
            open_line = is_marker
        return tuple(lines)

    def _rows(self, value: Any, stand_in: str) -> str:
        return self.sign + self.variable(value, stand_in)

    def _curve(self, name: str | None, score: Any) -> str:
        shown: str | None
        if isinstance(score, Model):
            text, shown = self._model(score, self.column), self._model(score, str)
        elif isinstance(score, Combination):
            text, shown = self._call(score.rule, score.scores), score.label
        elif isinstance(score, Readers) and isinstance(score.columns, list):
            text, shown = self._call("readers", score.columns), score.label
        elif isinstance(score, Readers):
            text = shown = f"readers({self._rows(score.columns, 'ratings')})"
        elif np.isscalar(score):
            shown = str(score)
            text = "*" if name is None and shown == "*" else self.column(shown)
        elif _is_columns(score, self.data) and self.timed and name is not None and len(score) > 1:
            text, shown = self._call("risks", score), "Risk"
        elif _is_columns(score, self.data):
            text, shown = ", ".join(self.column(str(item)) for item in score), None
        else:
            shown = self.variable(score, "score")
            text = self.sign + shown
            if _is_table(score):
                shown = None
        return text if name in (None, shown) else f"{text} as {self.column(str(name))}"

    def _call(self, word: str, columns: Iterable[Any]) -> str:
        return f"{word}({' + '.join(self.column(str(name)) for name in columns)})"

    def _model(self, model: Model, column: Callable[[str], str]) -> str:
        estimator = model.estimator
        text = estimator if model.built_in else "@" + self.variable(estimator, "clf")
        if isinstance(model.features, list):
            text += f"({' + '.join(column(str(name)) for name in model.features)})"
        elif model.features is not None:
            text += f"({self._rows(model.features, 'X')})"
        elif not model.fitted:
            text += "(*)"
        return f"fitted({text})" if model.fitted else text

    def option(self, key: str, value: Any) -> str:
        option = OPTIONS[key]
        if option.by_variable and option.by_variable(value):
            return "@" + self.variable(value, key)
        return option.write(value)


def _same(held: Any, value: Any) -> bool:
    """The same object, or the same view of the same memory, as a ``Model`` keeps of a matrix."""
    arrays = type(value) is np.ndarray and type(held) is np.ndarray and held.shape == value.shape
    # Data keeps a copy of its condition.
    if type(held) is type(value) and getattr(value, "dtype", None) == np.dtype(bool):
        return bool(value.equals(held) if hasattr(value, "iloc") else np.array_equal(held, value))
    return held is value or (arrays and held.__array_interface__ == value.__array_interface__)


def _is_variable(name: object) -> bool:
    return isinstance(name, str) and re.fullmatch(vocabulary.VARIABLE, name) is not None
