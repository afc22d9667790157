"""Which parts of an expression go together: a date with a date, a label with its column."""

import re
from dataclasses import replace

from clinroc_jupyter._columns.cells import cells_of, is_missing
from clinroc_jupyter._columns.hints import cure
from clinroc_jupyter._columns.labels import label_key
from clinroc_jupyter._columns.written import written
from clinroc_jupyter._data.dates import Moment, cell_date, compact_date, date_text
from clinroc_jupyter._data.sheet import Sheet
from clinroc_jupyter._data.tree import (
    Arithmetic,
    ColumnValue,
    Constant,
    FunctionCall,
    Kind,
    Node,
    Relation,
    Sameness,
    Word,
    bare,
)
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter._text.words import Phrase, some
from clinroc_jupyter.errors import RocError

_EQUALITIES = ("=", "!=")
# Longer numbers are identifiers, which a float would not tell apart.
_EXACT = 10**15


def date(moment: Moment, place: Span) -> Constant:
    texts = [date_text(value) for value in moment.readings]
    if not texts:
        raise place.point(RocError("not_a_date", text=place.text))
    if len(texts) > 1:
        raise place.point(RocError("ambiguous_date", text=place.text, dates=texts))
    return Constant(moment.readings[0], texts[0], place=place, kind="date")


def number(node: Node) -> Node:
    """The node, which has to be one that arithmetic can use."""
    if isinstance(inner := bare(node), Constant) and inner.percent:
        raise _percent_in_doubt(inner)
    if node.kind == "date":
        raise node.place.point(RocError("date_arithmetic", text=node.place.text))
    if node.kind in ("label", "grade"):
        raise node.place.point(RocError("label_arithmetic", text=node.place.text))
    return node


def condition(node: Node) -> Node:
    """The node, which has to be true or false. A column of numbers is checked when it is read."""
    if node.kind == "truth" or (node.kind == "number" and isinstance(bare(node), ColumnValue)):
        return node
    raise node.place.point(RocError("not_a_condition", text=node.place.text))


def product(parts: list[Node], signs: list[str]) -> Node:
    first, *rest = map(number, parts)
    days = first.days if signs != ["^"] else None
    for sign, part in zip(signs, rest, strict=True):
        if days and isinstance(part, Constant) and part.value > 0:
            days = days * part.value if sign == "/" else days / part.value
        else:
            days = None
    place = first.place.to(parts[-1].place)
    return Arithmetic(tuple(signs), place=place, parts=tuple(parts), days=days)


def total(parts: list[Node], signs: list[str], sheet: Sheet) -> Node:
    """A date minus a date is days, and a date plus or minus days is a date."""
    parts = list(parts)
    if signs[0] == "-" and parts[1].kind == "date":
        parts[0] = _as_date(parts[0], sheet)
    kind: Kind = "date" if parts[0].kind == "date" else "number"
    days = None if kind == "date" else number(parts[0]).days
    for index, sign in enumerate(signs, 1):
        part = parts[index]
        if kind == "date" and sign == "-" and (part := _as_date(part, sheet)).kind == "date":
            parts[index], kind, days = part, "number", 1.0
        elif number(part).days not in (None, 1.0) and kind == "date":
            raise part.place.point(RocError("date_arithmetic", text=part.place.text))
        elif not isinstance(part, Constant) and part.days != days:
            days = None
    place = parts[0].place.to(parts[-1].place)
    return Arithmetic(tuple(signs), place=place, parts=tuple(parts), kind=kind, days=days)


def of_several(function: str, parts: list[Node], place: Span, sheet: Sheet) -> Node:
    """``missing`` takes anything; the others take numbers or dates, and keep a unit of time."""
    if function == "missing":
        return FunctionCall(function, place=place, parts=tuple(map(bare, parts)), kind="truth")
    if any(part.kind == "date" for part in parts):
        parts = [_as_date(part, sheet) for part in parts]
        if odd := [part for part in parts if part.kind != "date" and not sheet.is_empty(part)]:
            raise odd[0].place.point(RocError("not_a_date", text=odd[0].place.text))
        return FunctionCall(function, place=place, parts=tuple(parts), kind="date")
    units = {part.days for part in map(number, parts) if not isinstance(bare(part), Constant)}
    known = [days for days in units if days]
    if known and max(known) > 1.02 * min(known):
        raise place.point(RocError("different_time_units", text=place.text))
    kind: Kind = "truth" if all(part.kind == "truth" for part in parts) else "number"
    days = max(known, default=None)  # times that are compared have one unit, whoever states it
    return FunctionCall(function, place=place, parts=tuple(parts), kind=kind, days=days)


def _as_date(node: Node, sheet: Sheet) -> Node:
    """The date that a word or a number beside a date stands for; or else the node itself."""
    inner = bare(node)
    if isinstance(inner, Word) and (moment := cell_date(inner.text)):
        return date(moment, inner.place)
    if isinstance(inner, Constant) and (value := compact_date(inner.text)) is not None:
        return date(Moment(value, value), inner.place)
    if isinstance(inner, ColumnValue) and inner.kind == "number" and sheet.holds_serials(inner):
        return replace(inner, kind="date")
    return node


def is_label(text: str, column: ColumnValue, sheet: Sheet) -> bool:
    """Whether the text is one of the column's labels or grades, and not just a number."""
    key = label_key(text)
    if column.kind == "number":
        reading = written(text)
        amount = reading and not reading.sign and not abs(reading.point) >= _EXACT
        plain = column.key not in sheet.frame or sheet.frame[column.key].dtype.kind in "biufm"
        if amount or (plain and not reading):
            return False
    return column.kind != "date" and key in sheet.label_keys(column)


def check_single_label(place: Span, column: ColumnValue, sheet: Sheet) -> None:
    """Refuse ``centre = A, B`` and ``CRP != NA``, which read well but are no labels."""
    if sheet.has(place.text):
        return
    if is_missing(place.text) and place.text[0].isalpha():
        raise place.point(RocError("missing_in_condition", text=place.text))
    listed = [text.strip() for text in re.split("[,，、]", place.text)]
    if len(listed) > 1 and all(is_label(text, column, sheet) for text in listed):
        either = " or ".join(f"{column.place.text} = {text}" for text in listed)
        neither = " and ".join(f"{column.place.text} != {text}" for text in listed)
        raise place.point(RocError("several_labels_compared", either=either, neither=neither))


def comparison(left: Node, sign: str, right: Node, sheet: Sheet) -> Node:
    place = left.place.to(right.place)
    sides = [
        bare(side) if bare(side).kind in ("label", "grade") else side for side in (left, right)
    ]
    for side, other in ((0, 1), (1, 0)):
        sides[side] = _beside(sides[side], bare(sides[other]), sign, sheet)
    kinds = {"number" if side.kind == "truth" else side.kind for side in sides}
    columns = [side for side in sides if isinstance(side, ColumnValue)]
    if kinds in ({"number"}, {"date"}) or (
        kinds == {"grade"} and len({column.grades for column in columns}) == 1
    ):
        return Relation(sign, place=place, kind="truth", parts=tuple(sides))
    if "date" in kinds:
        odd = next(side for side in sides if side.kind != "date")
        raise odd.place.point(RocError("not_a_date", text=odd.place.text))
    named = all(isinstance(side, ColumnValue | Word) for side in sides)
    if named and sign in _EQUALITIES and all(c.key in sheet.frame.columns for c in columns):
        known = frozenset[object]().union(*map(sheet.label_keys, columns))
        return Sameness(sign, known, place=place, kind="truth", parts=tuple(sides))
    if named and (unordered := [column for column in columns if column.kind == "label"]):
        raise _unordered(unordered[0], sheet)
    raise place.point(RocError("not_comparable", left=left.place.text, right=right.place.text))


def _beside(node: Node, other: Node, sign: str, sheet: Sheet) -> Node:
    """What one side of a comparison means, in the light of the other."""
    inner = bare(node)
    if other.kind == "date" or (isinstance(other, Word) and cell_date(other.text)):
        node = _as_date(node, sheet)
        if node.kind == "date" or other.kind == "date":
            return _named(node, sheet)
    if not isinstance(inner, Constant | Word):
        return node
    if isinstance(other, ColumnValue) and other.kind in ("label", "grade"):
        return _label(inner, other, sign, sheet)
    if isinstance(inner, Constant):
        if isinstance(other, ColumnValue) and _as_date(inner, sheet) is not inner:
            return _as_date(inner, sheet) if sheet.holds_serials(other) else node
        return _on_scale(inner, other, sheet)
    key = label_key(inner.text)
    if isinstance(other, ColumnValue) and sign in _EQUALITIES and key in sheet.label_keys(other):
        return inner
    if not isinstance(other, Word) and isinstance(key, int | float):
        return Constant(float(key), inner.text, place=inner.place)
    return _named(inner, sheet)


def _named(node: Node, sheet: Sheet) -> Node:
    """A word that is no label has to be a column."""
    return sheet.column(node.text, node.place) if isinstance(node, Word) else node


def _label(node: Constant | Word, column: ColumnValue, sign: str, sheet: Sheet) -> Node:
    if column.kind == "grade":
        exact = [rank for rank, grade in enumerate(column.grades) if str(grade) == node.text]
        key = label_key(node.text)
        ranks = exact or [r for r, grade in enumerate(column.grades) if label_key(grade) == key]
        if len(ranks) == 1:
            return Constant(ranks[0], str(column.grades[ranks[0]]), place=node.place, kind="grade")
    elif sign not in _EQUALITIES:
        raise _unordered(column, sheet)
    if sheet.has(node.text) and isinstance(node, Word) and not is_label(node.text, column, sheet):
        return sheet.column(node.text, node.place)
    labels = sheet.labels(column)
    if column.kind == "grade" and not sheet.withholding.identifier(column.key):
        about = {"name": column.name, "typed": node.text, "grades": some(column.grades)}
        raise node.place.point(RocError("not_a_grade", **about))
    with node.place.blamed():
        return Word(str(labels.labels[labels.find(node.text)]), place=node.place, kind="label")


def _unordered(column: ColumnValue, sheet: Sheet) -> RocError:
    cells = cells_of(sheet.frame[column.key], column.name)
    hint = Phrase("cure.correct")
    if not sheet.withholding.identifier(column.key):
        hint = cure(cells, [written(cell) for cell in cells.distinct], column.name)
    return column.place.point(RocError("labels_have_no_order", name=column.name, cure=hint))


def _on_scale(node: Constant, other: Node, sheet: Sheet) -> Node:
    """50% is 50 beside the text 55%, and 0.5 beside a cell in which Excel shows 0.55 as 55%."""
    if not isinstance(other, ColumnValue) or other.key in sheet.formulas:
        if node.percent:
            raise _percent_in_doubt(node)
        return node
    unit = sheet.percent_unit(other)
    if not node.percent:
        if unit and unit < 1 < abs(node.value):
            about = {
                "text": node.text,
                "column": other.name,
                "fraction": f"{node.value / 100:.12g}",
            }
            raise node.place.point(RocError("percent_sign_needed", **about))
        return node
    if unit is None and sheet.within_one(other):
        if 0 < abs(node.value) <= 1:
            raise _percent_in_doubt(node)
        unit = 0.01
    return replace(node, value=float(f"{node.value / 100:.12g}")) if unit and unit < 1 else node


def _percent_in_doubt(node: Constant) -> RocError:
    about = {"whole": f"{node.value:.12g}", "fraction": f"{node.value / 100:.12g}"}
    return node.place.point(RocError("percent_in_expression", text=node.place.text, **about))
