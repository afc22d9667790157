"""An expression once it is read, and how a paper prints it."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from clinroc_jupyter._data.naming import Naming
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter._text.words import Phrase

Kind = Literal["number", "truth", "date", "grade", "label"]

# Journals take "log" for either base.
_PRINTED = {"<=": "≤", ">=": "≥", "!=": "≠", "*": "×", "-": "−", "log": "ln", "()": ""}


@dataclass(frozen=True, kw_only=True)
class Node:
    """``days`` is the length in days of one unit, if this is a length of time in a known unit."""

    place: Span
    kind: Kind = "number"
    parts: tuple["Node", ...] = ()
    days: float | None = None

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def picks_first(self) -> bool:
        return any(isinstance(n, FunctionCall) and n.function == "first" for n in self.walk())

    def columns(self) -> list["ColumnValue"]:
        return [node for node in self.walk() if isinstance(node, ColumnValue)]


@dataclass(frozen=True)
class Constant(Node):
    """A number, a date in seconds, or the rank of a grade."""

    value: float
    text: str
    percent: bool = False


@dataclass(frozen=True)
class Word(Node):
    """Text that is no column: a label, if it is compared with a column that has it."""

    text: str


@dataclass(frozen=True)
class ColumnValue(Node):
    """``key`` is its label in the frame, or the name of its definition."""

    key: Hashable
    name: str
    grades: tuple[Any, ...] = ()


@dataclass(frozen=True)
class FunctionCall(Node):
    """A function of its parts. ``-`` is a minus sign, and ``()`` a pair of brackets."""

    function: str


@dataclass(frozen=True)
class Arithmetic(Node):
    """From left to right, with a sign between each two parts."""

    signs: tuple[str, ...]


@dataclass(frozen=True)
class Relation(Node):
    """Of two numbers, dates or grades."""

    sign: str


@dataclass(frozen=True)
class Sameness(Node):
    """Whether a column has a label, or two columns have the same one.

    ``known`` has the ``label_key`` of each label in the study, against which to check new rows.
    """

    sign: str
    known: frozenset[object] = field(default=frozenset(), repr=False)


@dataclass(frozen=True)
class Junction(Node):
    """``word`` is ``and`` or ``or``."""

    word: str


def bare(node: Node) -> Node:
    """Without the brackets round the whole."""
    while isinstance(node, FunctionCall) and node.function == "()":
        node = node.parts[0]
    return node


def printed(node: Node, naming: Naming) -> Phrase:
    return Phrase("formula.whole", text=_text(bare(node), naming))


def lists_patients(node: Node, formulas: Mapping[str, Node]) -> bool:
    """Whether a condition does nothing but pick patients by their identifiers."""
    node = bare(node)
    if isinstance(node, Junction):
        return all(lists_patients(part, formulas) for part in node.parts)
    if isinstance(node, Relation | Sameness) and node.place.is_withheld:
        return True
    defined = [formulas.get(str(column.key)) for column in node.columns()]
    # A list of patients may be defined, and then be used as "dropped = 0".
    return bool(defined) and all(
        formula is not None
        and formula.kind == "truth"
        and formula.place.withheld()
        and lists_patients(formula, formulas)
        for formula in defined
    )


def _text(node: Node, naming: Naming) -> Phrase | str:
    if isinstance(node, Relation | Sameness) and node.place.is_withheld:
        return Phrase("privacy.not_listed" if node.sign == "!=" else "privacy.listed")
    parts = [_text(part, naming) for part in node.parts]
    match node:
        case ColumnValue():
            return naming.name(node.name)
        case Constant() | Word():
            return "…" if node.place.is_withheld else node.text
        case FunctionCall(function="-"):
            return _joined(["−", *parts])
        case FunctionCall(function="first" | "missing"):
            return Phrase(f"formula.{node.function}", parts=parts)
        case FunctionCall():
            listed = [piece for part in parts for piece in (", ", part)][1:]
            return _joined([_PRINTED.get(node.function, node.function), "(", *listed, ")"])
        case Arithmetic(signs=("^",)):
            return _joined([parts[0], "^", parts[1]])
        case Arithmetic():
            pairs = zip(node.signs, parts[1:], strict=True)
            return _joined([parts[0], *(_joined([_spaced(sign), part]) for sign, part in pairs)])
        case Relation() | Sameness():
            left, right = node.parts
            sides = _side(left, right, naming), _side(right, left, naming)
            return _joined([sides[0] or parts[0], _spaced(node.sign), sides[1] or parts[1]])
    assert isinstance(node, Junction)
    # Readers need not know that "and" binds more tightly than "or".
    grouped = [
        _joined(["(", text, ")"]) if isinstance(part, Junction) else text
        for part, text in zip(node.parts, parts, strict=True)
    ]
    # A list of patients is mentioned once.
    lists = {repr(text): text for text in grouped}
    grouped = list(lists.values()) if node.place.is_withheld else grouped
    word = Phrase(f"formula.{node.word}")
    return _joined([grouped[0], *(_joined([word, part]) for part in grouped[1:])])


def _side(node: Node, other: Node, naming: Naming) -> str:
    """A value beside a column, as its printed label or with its unit; empty for anything else."""
    if not isinstance(node, Constant | Word) or not isinstance(other, ColumnValue):
        return ""
    label, unit = naming.label(other.name, node.text), naming.unit(other.name)
    measured = isinstance(node, Constant) and node.kind == "number" and not node.percent
    if label != node.text or not measured or not unit:
        return label
    return f"{label}%" if unit in "%％" else f"{label} {unit}"


def _spaced(sign: str) -> str:
    return f" {_PRINTED.get(sign, sign)} "


def _joined(pieces: Sequence[Phrase | str]) -> Phrase | str:
    if all(isinstance(piece, str) for piece in pieces):
        return "".join(map(str, pieces))
    if len(pieces) == 1:
        return pieces[0]
    # Halved, so that a long condition does not nest as deeply as it is long.
    half = len(pieces) // 2
    return Phrase("formula.pair", left=_joined(pieces[:half]), right=_joined(pieces[half:]))
