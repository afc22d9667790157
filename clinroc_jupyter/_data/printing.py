"""An expression as a paper prints it, which is without the values of identifiers."""

from collections.abc import Mapping, Sequence

from clinroc_jupyter._data.naming import Naming
from clinroc_jupyter._data.tree import (
    Arithmetic,
    ColumnValue,
    Constant,
    FunctionCall,
    Junction,
    Node,
    Relation,
    Sameness,
    Word,
    bare,
)
from clinroc_jupyter._text.words import Phrase

# Journals take "log" for either base.
_PRINTED = {"<=": "≤", ">=": "≥", "!=": "≠", "*": "×", "-": "−", "log": "ln", "()": ""}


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
        and formula.place.withheld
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
        case FunctionCall():
            return _joined([_PRINTED.get(node.function, node.function), "(", *parts, ")"])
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
