"""Where the form's table comes from: variables of the notebook, files, or uploads."""

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import pandas as pd

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._export.files import write
from clinroc_jupyter._files.reading import SUFFIXES, sheet_names
from clinroc_jupyter._files.stacking import read_sources
from clinroc_jupyter._panel.form.choices import Choices, source_of
from clinroc_jupyter.errors import RocError

UPLOAD_LIMIT = 100_000_000
STUDY_SUFFIX = ".roc.txt"
_MOST_FILES = 200
ENCODINGS = ("utf-8", "gbk", "big5", "shift_jis", "cp1252", "utf-16")
_WITH_ENCODING = (".csv", ".tsv", ".tab", ".txt", ".sav", ".zsav", ".dta")


@dataclass(frozen=True, eq=False)
class OpenData:
    """``source`` is what ``Data`` takes, and ``sheets`` are those that there are to choose from.

    With a ``fault`` there is no table, but another sheet or encoding may give one. ``stamps`` have
    the time and size of each file when it was read.
    """

    source: Any
    frame: pd.DataFrame
    stamps: Mapping[str, tuple[int, int] | None]
    sheets: tuple[str, ...] = ()
    fault: RocError | None = None

    @property
    def is_text(self) -> bool:
        return any(name.lower().endswith(_WITH_ENCODING) for name in self.stamps)

    @property
    def is_stale(self) -> bool:
        return any(stamp != _stamp(name) for name, stamp in self.stamps.items())


def opened(choices: Choices, namespace: Mapping[str, Any]) -> tuple[Choices, OpenData]:
    """The tables, and the choices with a sheet and an encoding that suit them."""
    source = source_of(choices.tables, namespace)
    paths = [table.name for table in choices.tables if table.name not in data_frames(namespace)]
    data = OpenData(source, pd.DataFrame(), {path: _stamp(path) for path in paths})
    choices = choices if data.is_text else choices.having(encoding=None)
    try:
        books = [names for path in paths if len(names := sheet_names(path)) > 1]
        data = replace(data, sheets=tuple(dict.fromkeys(name for book in books for name in book)))
        choices = choices.having(sheet=_sheets(choices.listed("sheet"), data.sheets))
        sheet, encoding = (choices.options.get(key) for key in ("sheet", "encoding"))
        return choices, replace(data, frame=read_sources(source, sheet, encoding))
    except RocError as error:
        return choices, replace(data, fault=error)


def _sheets(wanted: Sequence[str], offered: Sequence[str]) -> str | list[str]:
    """Without those that were wanted, the first."""
    spelt = {fold(name): name for name in offered}
    chosen = [spelt[fold(name)] for name in wanted if fold(name) in spelt] or list(offered[:1])
    return chosen[0] if len(chosen) == 1 else chosen


def _stamp(name: str) -> tuple[int, int] | None:
    try:
        status = Path(name).expanduser().stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def data_frames(namespace: Mapping[str, Any]) -> list[str]:
    # Underscored names are IPython's records of output.
    held = list(namespace.items())
    return [name for name, it in held if isinstance(it, pd.DataFrame) and not name.startswith("_")]


def files_near() -> list[str]:
    """Those in the working folder, then in the folders directly inside it."""
    files: list[str] = []
    for folder, inner, names in os.walk("."):
        inner[:] = sorted(name for name in inner if folder == "." and name[0] not in "._")
        # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
        files += sorted(Path(folder, name).as_posix() for name in names if name[0] not in ".~")
    return files


def table_files() -> list[str]:
    tables = (name for name in files_near() if name.lower().endswith(SUFFIXES))
    return [name for name in tables if not name.endswith(STUDY_SUFFIX)][:_MOST_FILES]


class Upload:
    """A file that arrives in pieces."""

    def __init__(self) -> None:
        self._content = bytearray()

    def receive(self, name: str, size: int, start: int, piece: bytes) -> bytes | None:
        """The whole, once this piece is its last."""
        if size > UPLOAD_LIMIT:
            sizes = {"size": -(-size // 1_000_000), "limit": UPLOAD_LIMIT // 1_000_000}
            raise RocError("upload_too_large", name=name, **sizes)
        if start == 0:
            self._content.clear()
        if start != len(self._content):
            raise RocError("upload_interrupted", name=name)
        self._content += piece
        if len(self._content) < size:
            return None
        content, self._content = bytes(self._content), bytearray()
        return content

    def receive_table(self, name: str, size: int, start: int, piece: bytes) -> str | None:
        """The name that it was saved under, in the working folder, for the cell to name."""
        if not name.lower().endswith(SUFFIXES):
            raise RocError("upload_not_a_table", name=name, suffixes=SUFFIXES)
        content = self.receive(name, size, start, piece)
        return None if content is None else _save(Path(PureWindowsPath(name).name), content).name


def _save(wanted: Path, content: bytes) -> Path:
    """Write under the first free name, unless the same file is there already."""
    others = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
    path = next(
        path
        for path in itertools.chain([wanted], others)
        if not os.path.lexists(path) or (path.is_file() and path.read_bytes() == content)
    )
    if not path.exists():
        write({path: content}, overwrite=False)
    return path
