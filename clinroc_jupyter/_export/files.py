"""Writing files so that nothing is lost: all are checked first, and each appears whole."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from clinroc_jupyter._files import originals
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError


def write(files: Mapping[Path, bytes], *, overwrite: bool) -> list[Path]:
    """Write files that the user named, and return their paths."""
    check(list(files), overwrite=overwrite)
    with drafted(files, through_links=True):
        # Another program may have taken a name while the drafts were written.
        check(list(files), overwrite=overwrite)
    return list(files)


@contextmanager
def drafted(files: Mapping[Path, bytes], *, through_links: bool) -> Iterator[None]:
    """Write every file in full under a temporary name, and on leaving move them into place.

    A full disk or a refused folder thus leaves all the targets as they were.
    """
    with ExitStack() as undo:
        moves = {}
        for path, content in files.items():
            with explained(path):
                target = Path(os.path.realpath(path)) if through_links else path
                moves[path] = _draft(target, content, undo), target
        yield
        for path, (draft, target) in moves.items():
            with explained(path):
                draft.replace(target)
                originals.forget(target)
        undo.pop_all()


def check(paths: list[Path], *, overwrite: bool) -> None:
    """Raise what ``write`` would about these targets, touching nothing."""
    for path in paths:
        with explained(path):
            _check_place(path)
            if originals.is_original(path):
                raise RocError("file_is_data", path=path)
    existing = [path for path in paths if os.path.lexists(path)]
    if existing and not overwrite:
        more = len(existing) - 1
        others = Phrase("export.more_files", count=more) if more else ""
        raise RocError("file_exists", path=existing[0], others=others)
    for path in filter(Path.exists, existing):
        _check_replaceable(path)


def _check_place(path: Path) -> None:
    if path.is_dir():
        raise RocError("path_is_folder", path=path)
    for parent in path.parents:
        if parent.exists() and not parent.is_dir():
            raise RocError("parent_is_file", path=path, parent=parent)


def _check_replaceable(path: Path) -> None:
    # Renaming ignores a file's own permissions, and outside Windows also that it is open.
    if not path.stat().st_mode & 0o222:
        raise RocError("file_read_only", path=path)
    with explained(path):
        path.open("r+b").close()


def _draft(target: Path, content: bytes, undo: ExitStack) -> Path:
    """A hidden file with ``content`` beside ``target``."""
    for folder in reversed(target.parents):
        if not folder.exists():
            folder.mkdir(exist_ok=True)
            undo.callback(_remove_if_empty, folder)
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    # Not tempfile, whose files only their owner may read.
    with draft.open("xb") as file:
        undo.callback(draft.unlink, missing_ok=True)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if target.exists():
        with suppress(OSError):  # some shared drives have no permissions to set
            shutil.copymode(target, draft)
    return draft


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise RocError("write_denied", path=path) from error
    except OSError as error:
        raise RocError("write_failed", path=path, reason=error.strerror or str(error)) from error
