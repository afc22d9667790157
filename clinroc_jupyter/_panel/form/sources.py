"""Where the picker's table comes from: a variable of the notebook, a file, or an upload."""

import itertools
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import pandas as pd

from clinroc_jupyter._cell.sources import named_sources
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._export.files import write
from clinroc_jupyter._files.reading import SUFFIXES, sheet_names, tidy
from clinroc_jupyter._files.stacking import read_sources
from clinroc_jupyter.errors import RocError

UPLOAD_LIMIT = 100_000_000
_MOST_FILES = 200
ENCODINGS = ("utf-8", "gbk", "big5", "shift_jis", "cp1252", "utf-16")
_WITH_ENCODING = (".csv", ".tsv", ".tab", ".txt", ".sav", ".zsav", ".dta")


@dataclass(frozen=True, eq=False)
class ChosenData:
    """``data`` is what the cell's header names: the user's own frame, or a path.

    With a ``fault`` there is no table, but another sheet or encoding may give one. ``stamp`` is
    the file's time and size when it was read.
    """

    name: str
    data: Any
    frame: pd.DataFrame
    sheet: str | list[str] | None = None
    sheets: tuple[str, ...] = ()
    encoding: str | None = None
    fault: RocError | None = None
    stamp: tuple[int, int] | None = None

    @staticmethod
    def refused(name: str, fault: RocError) -> "ChosenData":
        return ChosenData(name, name, pd.DataFrame(), fault=fault)

    @property
    def is_text(self) -> bool:
        return self.stamp is not None and self.name.lower().endswith(_WITH_ENCODING)

    @property
    def is_stale(self) -> bool:
        return self.stamp is not None and self.stamp != _stamp(self.name)


def open_source(
    name: str,
    namespace: Mapping[str, Any],
    sheet: str | list[str] | None = None,
    encoding: str | None = None,
) -> ChosenData:
    """The data frame called ``name``, or else that file; without that sheet, at its first."""
    name = name.strip()
    source = ChosenData(name, name, pd.DataFrame(), encoding=encoding)
    try:
        if isinstance(held := namespace.get(name), pd.DataFrame):
            return ChosenData(name, held, tidy(held))
        if (several := named_sources(name, namespace)) or isinstance(sheet, list):
            source = replace(source, data=several or name, sheet=sheet)
            return replace(source, frame=read_sources(source.data, sheet, encoding))
        source = replace(source, stamp=_stamp(name))
        if len(sheets := tuple(sheet_names(name))) > 1:
            same = (title for title in sheets if sheet and fold(title) == fold(sheet))
            source = replace(source, sheet=next(same, sheets[0]), sheets=sheets)
        return replace(source, frame=read_sources(name, source.sheet, encoding))
    except RocError as error:
        return replace(source, fault=error)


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


def table_files() -> list[str]:
    """Tables in the notebook's folder, then in the folders directly inside it."""
    files: list[str] = []
    for folder, inner, names in os.walk("."):
        inner[:] = sorted(name for name in inner if folder == "." and name[0] not in "._")
        # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
        tables = (name for name in names if name.lower().endswith(SUFFIXES) and name[0] not in ".~")
        files += sorted(Path(folder, name).as_posix() for name in tables)
    return files[:_MOST_FILES]


class Upload:
    """A file that arrives in pieces. It is saved beside the notebook, for the cell to name."""

    def __init__(self) -> None:
        self._content = bytearray()

    def receive(self, name: str, size: int, start: int, piece: bytes) -> str | None:
        """The name that the file was saved under, once this piece is its last."""
        if size > UPLOAD_LIMIT:
            sizes = {"size": -(-size // 1_000_000), "limit": UPLOAD_LIMIT // 1_000_000}
            raise RocError("upload_too_large", name=name, **sizes)
        if not name.lower().endswith(SUFFIXES):
            raise RocError("upload_not_a_table", name=name, suffixes=SUFFIXES)
        if start == 0:
            self._content.clear()
        if start != len(self._content):
            raise RocError("upload_interrupted", name=name)
        self._content += piece
        if len(self._content) < size:
            return None
        content, self._content = bytes(self._content), bytearray()
        return _save(Path(PureWindowsPath(name).name), content).name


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
