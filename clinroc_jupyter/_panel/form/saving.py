"""Studies as they are stored: the files that the command saves beside the data, and exports."""

import hashlib
import io
import itertools
import json
import os
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from clinroc_jupyter._export.files import write
from clinroc_jupyter._panel.form.sources import STUDY_SUFFIX, files_near
from clinroc_jupyter.errors import RocError

_MOST_BYTES = 2_000_000
_MOST_LISTED = 30
_SEAL = "\n# clinroc "


class SavedStudy(NamedTuple):
    path: str
    changed: datetime
    formulas: list[str]


class Shelf:
    """Saves one page's study as it goes. ``bookmark`` tells the next page which study was open.

    A file ends with a checksum, so that one which the user edited or wrote is never written over.
    """

    def __init__(self, bookmark: Path) -> None:
        self._bookmark = bookmark
        self.path: Path | None = None
        self._content = b""

    def save(self, data: str, cell: str, *, running: bool) -> None:
        """``data`` is the path of the study's first table."""
        table, content = Path(data).expanduser(), _sealed(cell)
        prefix = f"{table.stem}-study-"
        if not (self._is_ours() and self.path and self.path.name.startswith(prefix)):
            names = (table.with_name(f"{prefix}{n}{STUDY_SUFFIX}") for n in itertools.count(1))
            [self.path] = write(
                {next(p for p in names if not os.path.lexists(p)): content}, overwrite=False
            )
        elif content != self._content:
            write({self.path: content}, overwrite=True)
        self._content = content
        self._bookmark.write_text(json.dumps([str(self.path), running]))

    def open(self, path: str) -> str:
        """Its cell. From now on the study is saved there, if that file is ours."""
        try:
            with open(path, "rb") as file:
                content = file.read(_MOST_BYTES)
        except OSError:
            raise RocError("study_unreadable", name=Path(path).name) from None
        cell = cell_in(path, content)
        self.path = Path(path)
        self._content = content if content == _sealed(cell.rpartition(_SEAL)[0]) else b""
        return cell

    def close(self) -> None:
        """The next study gets a file of its own."""
        self.path, self._content = None, b""
        self._bookmark.unlink(missing_ok=True)

    def last(self) -> tuple[str, bool] | None:
        """The study that the page had before a reload, and whether it showed the results."""
        with suppress(OSError, ValueError):
            path, running = json.loads(self._bookmark.read_text())
            return path, running
        return None

    def _is_ours(self) -> bool:
        """Another page, or the user, may have changed it since."""
        with suppress(OSError):
            return bool(self.path and self._content and self.path.read_bytes() == self._content)
        return False


def _sealed(cell: str) -> bytes:
    return f"{cell}{_SEAL}{hashlib.sha256(cell.encode()).hexdigest()[:12]}\n".encode()


def earlier(tables: Iterable[str]) -> list[SavedStudy]:
    """Those near the working folder and beside these tables, the latest first."""
    beside = (path for name in tables for path in Path(name).parent.glob(f"*{STUDY_SUFFIX}"))
    paths = {
        path.resolve(): path
        for path in (*beside, *map(Path, files_near()))
        if path.name.endswith(STUDY_SUFFIX)
    }
    studies = []
    for path in paths.values():
        with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = file.read(_MOST_BYTES).splitlines()
            formulas = [line.removeprefix("# ") for line in lines if " ~" in line]
            changed = datetime.fromtimestamp(path.stat().st_mtime)
            studies.append(SavedStudy(path.as_posix(), changed, formulas))
    return sorted(studies, key=lambda study: study.changed, reverse=True)[:_MOST_LISTED]


def cell_in(name: str, content: bytes) -> str:
    """The text of a saved study, or the ``cell.txt`` of an export's zip."""
    if name.lower().endswith(".zip"):
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                entry = next(n for n in archive.namelist() if PurePosixPath(n).name == "cell.txt")
                content = archive.open(entry).read(_MOST_BYTES)
        except (zipfile.BadZipFile, StopIteration, RuntimeError):
            raise RocError("zip_without_study", name=name) from None
    return content.decode("utf-8-sig", "replace")
