"""The options of ``Data``: which rows to keep, which columns to derive, and how to print them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from clinroc_jupyter._cell.context import (
    Choices,
    Context,
    offered_columns,
    offered_labels,
    offered_variables,
    spelled,
)
from clinroc_jupyter._cell.reading import Names
from clinroc_jupyter._cell.values import amounts, lists, names
from clinroc_jupyter._files.reading import sheet_names
from clinroc_jupyter._syntax.quoting import QUOTES, plain, quote, spell
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter._syntax.terms import COMPUTED, OF_SEVERAL
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

_QUOTED = "|".join(f"{mark}[^{mark}]*{mark}" for mark in QUOTES)
_NAMED = re.compile(rf"({_QUOTED}|[^=`]+?)\s*(?<![<>!])=(?!=)")
_CONNECTIVE = re.compile(r"\s(?:and|or|且|或)\s|;", re.I)
_EQUALITY = re.compile(r"\(*(.+?)(?:!=|==?|≠)[^=]*")
_LONGEST_CLAUSE = 200


def offer_sheets(typed: Span, context: Context) -> Choices:
    return spelled(sheet_names(context.path), "label") if context.path else {}


def write_sheets(value: Any) -> str:
    return ", ".join(spell(str(name)) for name in amounts.items(value))


def where(span: Span, context: Context) -> Any:
    """The condition as it was typed, or a variable that is true for the rows to keep."""
    variable = names.variable_in(span)
    return context.scope.rows(variable, span) if variable else span.text


def write_expression(text: str) -> str:
    return " ".join(line.strip() for line in text.strip().splitlines())


def offer_where(typed: Span, context: Context) -> Choices:
    return _offer_expression(typed, context) | offered_variables(context.scope)


def _offer_expression(typed: Span, context: Context) -> Choices:
    """After ``centre =``, that column's labels; otherwise columns and functions."""
    starts = [connective.end() for connective in _CONNECTIVE.finditer(typed.plain)]
    clause = typed.part(max([0, len(typed.text) - _LONGEST_CLAUSE, *starts]))
    equality = _EQUALITY.fullmatch(clause.plain)
    labels = offered_labels(context.labels_in(clause.part(*equality.span(1)))) if equality else {}
    functions = {f"{name}(": "function" for name in (*COMPUTED, *OF_SEVERAL)}
    return labels or offered_columns(context.scope) | functions


def define(span: Span, context: Context) -> dict[str, str]:
    """``NLR = NEUT / LYMPH; PLR = PLT / LYMPH``. ``Data`` reads the expressions."""
    definitions: dict[str, str] = {}
    for entry in _definitions(span, context.scope.columns):
        named = _NAMED.match(entry.plain[: amounts.LONGEST_VALUE])
        if named is None:
            raise entry.point(RocError("unreadable_value", example=Phrase("cell.form.define")))
        name, expression = entry.part(0, named.end(1)), entry.part(named.end())
        if not expression.text:
            raise expression.point(RocError("incomplete_value", example=Phrase("cell.form.define")))
        if amounts.text(name) in definitions:
            raise name.point(RocError("listed_twice_in_cell"))
        definitions[amounts.text(name)] = expression.text
    return definitions


def defined_so_far(span: Span, columns: Names) -> list[str]:
    """The names in a line that may still be being typed."""
    entries = _definitions(span, columns)
    matches = ((entry, _NAMED.match(entry.plain[: amounts.LONGEST_VALUE])) for entry in entries)
    return [amounts.text(entry.part(0, named.end(1))) for entry, named in matches if named]


def _definitions(span: Span, columns: Names) -> Iterator[Span]:
    """The pieces between semicolons, other than those in quotes or in a column's name."""
    awkward = (plain(name) for name in columns.all if set(plain(name)) & set(";" + QUOTES))
    skipped = [re.escape(name) for name in sorted(awkward, key=len, reverse=True) if len(name) > 1]
    marks = re.finditer("|".join([*skipped, _QUOTED, "(;)"]), span.plain, re.I)
    ends = [mark.start() for mark in marks if mark[1]]
    for before, end in zip([-1, *ends], [*ends, len(span.text)], strict=True):
        if (entry := span.part(before + 1, end)).text or not ends:
            yield entry


def write_define(value: Mapping[str, str]) -> str:
    return "\n".join(f"{_key(name)} = {write_expression(text)}" for name, text in value.items())


def offer_define(typed: Span, context: Context) -> Choices:
    entry = typed.part(typed.plain.rfind(";") + 1)
    if lists.open_key(entry) is None:
        return {}
    return _offer_expression(entry.part(entry.plain.index("=", 1) + 1), context)


def _key(column: object) -> str:
    text = str(column)
    return quote(text) if plain(text).endswith(("<", ">", "!")) else spell(text, ",;=:\"'")


def _values(values: Any) -> str:
    texts = [str(value) for value in amounts.items(values)]
    # Bare, "A" and "B" could be read as a third value, "A, B".
    bare = all(spell(text, ",;=") == text for text in texts)
    return ", ".join(texts if bare else map(quote, texts))


def _entries(span: Span, context: Context, form: str) -> dict[str, list[str]]:
    scope = context.scope
    entries = lists.entries(span, scope.columns, scope.labels_of, Phrase(f"cell.form.{form}"))
    return {column.value: [item.value for item in items] for column, items in entries}


def unknown(span: Span, context: Context) -> list[str] | dict[str, list[str]]:
    """``refused, 99`` for every column, or ``CRP = 999; age = 0``."""
    if not lists.has_pairs(span):
        return [token.value for token in lists.listed(span, Names(()))]
    by_column = _entries(span, context, "unknown")
    if not all(by_column.values()):
        raise span.point(RocError("incomplete_value", example=Phrase("cell.form.unknown")))
    return by_column


def indeterminate(span: Span, context: Context) -> dict[str, list[str]]:
    """``ultrasound = equivocal; PCR = failed, invalid``."""
    names.need_table(span, context, "indeterminate")
    by_column = _entries(span, context, "indeterminate") if lists.has_pairs(span) else {}
    if not by_column or not all(by_column.values()):
        raise span.point(RocError("incomplete_value", example=Phrase("cell.form.indeterminate")))
    return by_column


def write_unknown(value: Any) -> str:
    if not isinstance(value, Mapping):
        return _values(value)
    return "; ".join(f"{_key(name)} = {_values(codes)}" for name, codes in value.items() if codes)


def categories(span: Span, context: Context) -> dict[str, list[str]]:
    """``blood = O, A, B; race``. A column alone has no stated reference."""
    if lists.has_pairs(span):
        return _entries(span, context, "categories")
    return {token.value: [] for token in lists.listed(span, context.scope.columns)}


def write_categories(value: Mapping[Any, Any]) -> str:
    entries = (
        f"{_key(name)} = {_values(levels)}" if levels else _key(name)
        for name, levels in value.items()
    )
    return "; ".join(entries)


def labels(span: Span, context: Context) -> dict[str, dict[str, str]]:
    """``sex = 1: Male, 2: Female; smoker = 0: No, 1: Yes``."""
    return lists.codes(span, context.scope.columns, context.scope.labels_of, "labels")


def recode(span: Span, context: Context) -> dict[str, dict[str, str]]:
    """``nodes = None: 0; grade = 1: 2``."""
    # The values stay as typed: AA and Aa may be two of them, though they are one label.
    return lists.codes(span, context.scope.columns, lambda column: Names(()), "recode")


def write_recode(value: Mapping[Any, Mapping[Any, Any]]) -> str:
    return write_labels(
        {
            name: {old: "NA" if pd.isna(new) else str(new) for old, new in changes.items()}
            for name, changes in value.items()
        }
    )


def write_labels(value: Mapping[Any, Mapping[Any, str]]) -> str:
    return "\n".join(
        f"{_key(name)} = "
        + ", ".join(f"{_key(code)}: {spell(text)}" for code, text in texts.items())
        for name, texts in value.items()
        if texts
    )


def printed_names(span: Span, context: Context) -> dict[str, str]:
    """``crp = CRP (mg/L); bmi = BMI, kg/m²``."""
    pairs = lists.pairs(span, context.scope.columns, Phrase("cell.form.names"), separators=";")
    return {column.value: amounts.text(printed) for column, printed in pairs}


def write_printed_names(value: Mapping[Any, str]) -> str:
    return "; ".join(f"{_key(name)} = {spell(text, ',;=')}" for name, text in value.items())


def offer_named_columns(typed: Span, context: Context) -> Choices:
    return {} if lists.open_key(typed) else offered_columns(context.scope)
