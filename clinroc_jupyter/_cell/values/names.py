"""Values that name things in the data or the notebook: labels, columns, curves and grades."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from clinroc_jupyter._cell.context import (
    Choices,
    Context,
    can,
    offered_columns,
    offered_labels,
    offered_variables,
    offered_words,
    spelled,
)
from clinroc_jupyter._cell.reading import Names, Token
from clinroc_jupyter._cell.values import amounts, lists
from clinroc_jupyter._cell.vocabulary import NUMBER, TRUTHS, VARIABLE, could_misread
from clinroc_jupyter._columns.names import find
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._study.request.framing import BEST
from clinroc_jupyter._syntax.quoting import plain, quote, spell
from clinroc_jupyter._syntax.spans import Span, shorten
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

_VARIABLE = re.compile(rf"(@?)({VARIABLE})")


def known(span: Span, token: Token, names: Mapping[str, str], what: str) -> str:
    """What ``names`` has for the token, or an error at its place."""
    if token.value in names:
        return names[token.value]
    with span.part(token.start, token.end).blamed():
        return names[find(shorten(token.value, 200), names, what)]


def write_name(value: Any) -> str:
    return spell(str(value))


def write_list(value: Any, keywords: Iterable[str] = ()) -> str:
    """``a, b``. A name is quoted if it is one of the option's own ``keywords``."""
    names = [str(item) for item in amounts.items(value)]
    texts = [quote(name) if plain(name).lower() in keywords else spell(name) for name in names]
    return ", ".join(map(quote, names) if could_misread(", ".join(texts), names) else texts)


def classes(span: Span, context: Context) -> list[str]:
    return [token.value for token in lists.listed(span, context.labels)]


def labels(span: Span, context: Context) -> str | list[str]:
    """One or some of the outcome's labels."""
    names = classes(span, context)
    return names[0] if len(names) == 1 else names


def write_labels(value: Any) -> str:
    names = [str(item) for item in amounts.items(value)]
    # Since the list lacks some labels, "A, B" may be one of those.
    if len(names) > 1 and not all(NUMBER.fullmatch(name) for name in names):
        return ", ".join(map(quote, names))
    return write_list(names)


def offer_labels(typed: Span, context: Context) -> Choices:
    return offered_labels(context.labels)


def offer_groups(typed: Span, context: Context) -> Choices:
    if "by" not in context.given:
        return dict.fromkeys(("train", "test"), "label")
    return offered_labels(context.labels_in(context.given["by"][0]))


def variable_in(span: Span) -> str | None:
    """The name, if the whole value is ``@name``."""
    match = _VARIABLE.fullmatch(span.plain)
    return match[2] if match and match[1] else None


def column(span: Span, context: Context) -> Any:
    """A column's name, or a variable's rows."""
    scope = context.scope
    variable = _VARIABLE.fullmatch(span.plain)
    if variable and (variable[1] or scope.data is None):
        return scope.rows(variable[2], span)
    if scope.data is None:
        raise span.point(RocError("not_a_variable", typed=shorten(span.text)))
    columns = scope.columns.whole(span)
    if not columns:
        raise span.point(scope.no_column(amounts.text(span)))
    with span.blamed():
        return columns[0] if len(columns) == 1 else find(amounts.text(span), columns, "column")


def need_table(span: Span, context: Context, option: str) -> None:
    if context.scope.data is None:
        raise span.point(RocError("option_needs_table", option=option))


def known_column(span: Span, token: Token, context: Context) -> str:
    if token.value not in context.scope.columns.all:
        raise span.part(token.start, token.end).point(context.scope.no_column(token.value))
    return token.value


def columns(span: Span, context: Context) -> list[str]:
    """``a, b``, or a variable that lists them."""
    scope, variable = context.scope, variable_in(span)
    if variable and (listed := scope.listed_columns(scope.variable(variable, span))):
        return listed
    return [known_column(span, token, context) for token in lists.listed(span, scope.columns)]


def covariates(span: Span, context: Context) -> Any:
    """Columns, each perhaps as ``log(x)``, which ``roc()`` checks; or a variable."""
    scope, variable = context.scope, _VARIABLE.fullmatch(span.plain)
    if variable and (variable[1] or scope.data is None):
        listed = scope.listed_columns(scope.variable(variable[2], span))
        return listed or scope.rows(variable[2], span)
    need_table(span, context, "adjust")
    return [token.value for token in lists.listed(span, scope.columns)]


def are_rows(value: Any) -> bool:
    """Whether covariates are given by their values, and not by their columns' names."""
    names = isinstance(value, list | tuple) and len(set(map(str, value))) == len(value)
    return not (np.isscalar(value) or (names and all(isinstance(name, str) for name in value)))


def write_columns(value: Any) -> str:
    texts = [str(item) for item in amounts.items(value)]
    return ", ".join(map(quote, texts)) if "=" in plain("".join(texts)) else write_list(texts)


def offer_column(typed: Span, context: Context) -> Choices:
    return offered_columns(context.scope) | offered_variables(context.scope)


def validation(span: Span, context: Context) -> Any:
    variable = _VARIABLE.fullmatch(span.plain)
    if variable and (variable[1] or can(context.scope.namespace.get(variable[2]), "get_n_splits")):
        return context.scope.variable(variable[2], span)
    return amounts.folds(span)


def write_validation(value: Any) -> str:
    return " x ".join(map(str, amounts.items(value)))


def is_splitter(value: Any) -> bool:
    return not np.isscalar(value[0] if isinstance(value, list | tuple) else value)


def offer_validation(typed: Span, context: Context) -> Choices:
    scope = context.scope
    splitters = (name for name in scope.names() if can(scope.namespace[name], "get_n_splits"))
    words = offered_words("auto", "5", "10", "5 x 10", "optimism", "loo", "bootstrap", "none")
    return words | {f"@{name}": "variable" for name in splitters}


def curves(span: Span, context: Context) -> bool | list[str]:
    """Some curves, by display name or column; True for ``all``."""
    names, typed = context.curve_names, span.plain.lower()
    if span.text not in names and (typed == "all" or typed in TRUTHS):
        return TRUTHS.get(typed, True) or []
    if span.text == "all" and len(context.scores) > 1:
        raise span.point(RocError("curve_called_all"))
    return [known(span, token, names, "curve") for token in lists.listed(span, Names(names))]


def write_curves(value: Any) -> str:
    return "all" if isinstance(value, bool | np.bool_) else write_list(value, ("all", *TRUTHS))


def offer_curves(typed: Span, context: Context) -> Choices:
    return spelled(context.curves.all, "curve") | offered_words("all")


def primary(span: Span, context: Context) -> str:
    """One curve, by display name or column; or ``best``."""
    names = context.curve_names
    if span.text not in names and span.plain.lower() == BEST:
        return BEST
    first, *others = lists.listed(span, Names(names))
    if others:
        raise span.point(RocError("one_primary"))
    return known(span, first, names, "curve")


def offer_primary(typed: Span, context: Context) -> Choices:
    return spelled(context.curves.all, "curve") | offered_words(BEST)


def order(span: Span, context: Context) -> dict[str, list[str]]:
    scope = context.scope
    values = {score.name: score.value for score in context.scores if len(score.sources) == 1}
    names = context.curve_names | {name: name for name in scope.columns.all}
    grades: dict[str, Names] = {}

    def grades_of(typed: str) -> Names:
        if typed not in grades:
            name = names.get(typed)
            source = name if name in scope.columns.all else values.get(name or "")
            readable = source is not None and not isinstance(source, Model)
            with span.blamed():
                grades[typed] = scope.labels(source) if readable else Names(())
        return grades[typed]

    form, orders = Phrase("cell.form.order"), {}
    for name, tokens in lists.entries(span, Names(names), grades_of, form, separators="<,"):
        if not tokens:
            raise span.part(name.end, name.end).point(RocError("incomplete_value", example=form))
        if len(tokens) < 2:
            raise span.part(tokens[0].start, tokens[0].end).point(RocError("one_grade_listed"))
        orders[names.get(name.value, name.value)] = [token.value for token in tokens]
    return orders


def write_order(value: Mapping[Any, Any]) -> str:
    entries = []
    for name, listed in value.items():
        grades = [str(grade) for grade in listed]
        if any(spell(grade, ",;<") != grade for grade in grades):
            grades = [quote(grade) for grade in grades]
        entries.append(f"{spell(str(name), ',;=')} = {' < '.join(grades)}")
    return "; ".join(entries)


def offer_column_labels(typed: Span, context: Context) -> Choices:
    """In ``column = label, label; column = ...``, a column and then its labels."""
    name = lists.open_key(typed)
    if name is None:
        return offered_columns(context.scope)
    return offered_labels(context.labels_in(name))
