"""From bytes to text."""

import codecs
import re

import chardet

from clinroc_jupyter._text.findings import Finding
from clinroc_jupyter.errors import RocError

# With Big5 among them, much GBK is taken for it.
_CANDIDATES = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252", "cp932")
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][0-9@-\xff]*")


def decoded(data: bytes, encoding: str | None) -> tuple[str, list[Finding]]:
    """The text, with a note if its encoding is not Unicode and was not stated."""
    findings = []
    if encoding is None:
        detected = chardet.detect(_evidence(data), include_encodings=_CANDIDATES)["encoding"]
        encoding = codecs.lookup(detected or "utf-8").name
        if not encoding.startswith("utf"):
            known_as = "gbk" if encoding == "gb18030" else encoding
            others = [f"encoding: {name}" for name in ("gbk", "big5", "cp1252") if name != known_as]
            findings.append(Finding("encoding_guessed", {"encoding": known_as, "others": others}))
    try:
        text = data.decode(encoding)
    except LookupError:
        raise RocError("unknown_encoding", option="encoding", encoding=encoding) from None
    except UnicodeError as error:
        raise _wrong(data.count(b"\n", 0, getattr(error, "start", 0)), encoding) from None
    if "\0" in text:
        raise _wrong(text.count("\n", 0, text.index("\0")), encoding)
    # Control-Z ends a file from DOS.
    return text.removeprefix("\ufeff").removesuffix("\x1a"), findings


def _evidence(data: bytes) -> bytes:
    """The distinct words beyond ASCII, which a sheet's numbers and English names would drown."""
    if b"\0" in data:  # UTF-16, whose words cannot be cut out byte by byte
        return data
    return b" ".join(dict.fromkeys(_BEYOND_ASCII.findall(data)))


def _wrong(lines_above: int, encoding: str) -> RocError:
    other = "utf-8" if encoding.lower().startswith("gb") else "gbk"
    return RocError(
        "wrong_encoding", option="encoding", row=lines_above + 1, encoding=encoding, other=other
    )
