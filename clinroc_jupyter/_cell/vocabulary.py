"""The lexical rules of the cell language, shared by its reader and its writer."""

import re
from collections.abc import Iterable

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._models.model import BUILT_IN

TRUTHS = {"true": True, "yes": True, "是": True, "false": False, "no": False, "否": False}
QUOTES = "`\"'"
PLANNING = "sample size"  # the first line of a cell that plans a study
VARIABLE = r"[^\W\d]\w{0,199}"
NUMBER = re.compile(r"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf)", re.I)
RULES = {"parallel": "parallel", "serial": "serial", "并联": "parallel", "串联": "serial"}
# What makes one score of several columns.
GATHERED = ("readers", "risks")
# The functions of one column that a formula takes for a curve, and inside a model.
CURVE_FUNCTIONS = ("log", "log2", "log10", "ln", "sqrt")
PREDICTOR_FUNCTIONS = ("log", "ln", "spline")
FUNCTION = re.compile(rf"({'|'.join(CURVE_FUNCTIONS)}|spline)\((.+?)(?:, ?[0-9]{{1,2}})?\)", re.S)
# What begins like this is a variable or "every column", whatever the columns are called.
RESERVED = re.compile(r"(?:\w{1,20}\s*\(\s*)?(?:@|\*\s*(?:[,)]|as\s|$))")

# One character for one, so that a position in the result is the same position in what was typed.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "｀"}
_PLAIN |= str.maketrans("、〜˜“”‘’−", ",~~\"\"''-")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff`]|\\(?=u[0-9a-fA-F]{4})")
_SEPARATOR = re.compile(
    rf"[,+~]|\sas(?:\s|$)|^(?i:fitted|{'|'.join([*BUILT_IN, *RULES, *GATHERED])})\s*\("
)


def plain(text: str) -> str:
    """The text with full-width forms and curly quotes as ASCII, to find its punctuation."""
    return text.translate(_PLAIN)


def quote(name: str) -> str:
    """The name in backticks, inside which ``\\u000a`` stands for a character by its code."""
    return "`" + _UNWRITABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", name) + "`"


def unescape(quoted: str) -> str:
    """What the text between two quotes stands for."""
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), quoted)


def must_quote(name: str) -> bool:
    """Whether the name cannot be typed bare at all."""
    text = plain(name)
    edges = not name or name != name.strip() or text[0] in QUOTES
    return bool(edges or _UNWRITABLE.search(name) or RESERVED.match(text))


def spell(name: str, separators: str = ",;") -> str:
    """A label or a name in an option, quoted if it holds one of that option's separators."""
    text = plain(name)
    return quote(name) if must_quote(name) or any(mark in text for mark in separators) else name


def spell_column(name: str) -> str:
    """A name in a formula, quoted if it holds any of a formula's punctuation."""
    call = FUNCTION.fullmatch(name)
    if call and call[1] == "spline" and spell_column(call[2]) == call[2]:
        return name
    text = plain(name)
    unbalanced = text.count("(") != text.count(")")
    return quote(name) if must_quote(name) or unbalanced or _SEPARATOR.search(text) else name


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
