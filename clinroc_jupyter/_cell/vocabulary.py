"""The words of the cell language, and how a formula spells a column's name."""

import re
from collections.abc import Collection, Iterable

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._models.model import BUILT_IN
from clinroc_jupyter._syntax.quoting import must_quote, plain, quote
from clinroc_jupyter._syntax.terms import call_of

TRUTHS = {"true": True, "yes": True, "是": True, "false": False, "no": False, "否": False}
PLANNING = "sample size"  # the first line of a cell that plans a study
VARIABLE = r"[^\W\d]\w{0,199}"
NUMBER = re.compile(r"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf)", re.I)
RULES = {"parallel": "parallel", "serial": "serial", "并联": "parallel", "串联": "serial"}
# What makes one score of several columns.
GATHERED = ("readers", "risks")
_SEPARATOR = re.compile(
    rf"[,+~]|\sas(?:\s|$)|^(?i:fitted|{'|'.join([*BUILT_IN, *RULES, *GATHERED])})\s*\("
)


def spell_column(name: str) -> str:
    """A name in a formula, quoted if it holds any of a formula's punctuation."""
    text = plain(name)
    unbalanced = text.count("(") != text.count(")")
    return quote(name) if must_quote(name) or unbalanced or _SEPARATOR.search(text) else name


def spell_term(name: str, columns: Collection[str]) -> str:
    """A column or a function of one.

    Bare, a call is respelt and must be of a column; in backticks it goes to ``roc()`` as it is.
    """
    call = call_of(name, None, lambda text: text if text in columns else None)
    if call is None:
        return spell_column(name)
    bare = call.known and str(call) == name and spell_column(call.column) == call.column
    return name if bare else quote(name)


def spell_outcome(name: str) -> str:
    """The name that starts a line, where it could pass for a comment, an option or a prompt."""
    text = plain(name)
    return quote(name) if ":" in text or text.startswith(("#", ">", ".")) else spell_column(name)


def could_misread(text: str, names: Iterable[str]) -> bool:
    """Whether one of the names spans several bare words of the text, as ``a, b`` does a and b."""
    folded = (fold(name) for name in names if not name.isidentifier())
    rivals = [name for name in folded if _SEPARATOR.search(name)]
    bare = fold(re.sub("`[^`]*`", "`", text)) if rivals else ""
    return any(name in bare for name in rivals)
