"""Full-width punctuation, and how a name that holds punctuation is quoted."""

import re

QUOTES = "`\"'"
# What begins like this is a variable or "every column", whatever the columns are called.
RESERVED = re.compile(r"(?:\w{1,20}\s*\(\s*)?(?:@|\*\s*(?:[,)]|as\s|$))")

# One character for one, so that a position in the result is the same position in what was typed.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "｀"}
_PLAIN |= str.maketrans("、〜˜“”‘’−", ",~~\"\"''-")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff`]|\\(?=u[0-9a-fA-F]{4})")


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
