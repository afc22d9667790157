"""An expression once it is read: names are columns, and every part has a known kind."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from clinroc_jupyter._syntax.place import Place

Kind = Literal["number", "truth", "date", "grade", "label"]


@dataclass(frozen=True, kw_only=True)
class Node:
    """``days`` is the length in days of one unit, if this is a length of time in a known unit."""

    place: Place
    kind: Kind = "number"
    parts: tuple["Node", ...] = ()
    days: float | None = None

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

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
    """A function of its one part. ``-`` is a minus sign, and ``()`` a pair of brackets."""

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
