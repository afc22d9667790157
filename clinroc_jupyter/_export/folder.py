"""An export into a folder. It records what it wrote, and replaces or removes nothing else."""

import hashlib
import itertools
import json
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from clinroc_jupyter._export import files
from clinroc_jupyter._files.originals import is_original
from clinroc_jupyter._text.words import Words, some

RECORD = ".clinroc-export.json"

# By a file's name: the sort of export that wrote it, and the SHA-256 of its content.
_Record = dict[str, list[str]]


def write_folder(
    folder: Path, contents: Mapping[str, bytes], sort: str, words: Words, *, overwrite: bool
) -> list[Path]:
    """With ``overwrite``, what an earlier export of this ``sort`` left over goes.

    A file in the way that is not as an export wrote it is the user's, and moves to a subfolder.
    """
    targets = {folder / name: content for name, content in contents.items()}
    files.check(list(targets), overwrite=overwrite)
    files.check([folder / RECORD], overwrite=True)
    with files.explained(folder):
        earlier = _unchanged(folder)
    left_over = {
        name: folder / name
        for name, (written_by, _) in earlier.items()
        if overwrite and written_by == sort and name not in contents
        if not is_original(folder / name)
    }
    files.check(list(left_over.values()), overwrite=True)
    record = {name: entry for name, entry in earlier.items() if name not in left_over}
    record |= {name: [sort, _digest(content)] for name, content in contents.items()}
    drafts = {**targets, folder / RECORD: json.dumps(record, indent=1).encode()}
    with files.drafted(drafts, through_links=False), files.explained(folder):
        # Again, since Word may have saved one while the drafts were written.
        files.check(list(targets), overwrite=overwrite)
        ours = _unchanged(folder)
        users = [
            path
            for path, content in targets.items()
            if os.path.lexists(path) and path.name not in ours
            if not _holds(path, _digest(content))
        ]
        kept = _set_aside(users, folder / words("export.kept_folder")) if users else None
    for name in left_over.keys() & ours.keys():
        with files.explained(left_over[name]):
            left_over[name].unlink(missing_ok=True)
    if kept:
        names = some([path.name for path in users])
        warnings.warn(words("export.kept", names=names, folder=kept), stacklevel=1)
    return list(targets)


def _unchanged(folder: Path) -> _Record:
    """The record of those files that are still as written.

    The names come from the folder and never from the record, which therefore leads nowhere else.
    """
    try:
        record = json.loads((folder / RECORD).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    unchanged = {}
    for path in sorted(folder.iterdir()) if isinstance(record, dict) else ():
        match record.get(path.name):
            case [str(sort), str(digest)] if _holds(path, digest):
                unchanged[path.name] = [sort, digest]
    return unchanged


def _holds(path: Path, digest: str) -> bool:
    return path.is_file() and not path.is_symlink() and _digest(path.read_bytes()) == digest


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _set_aside(paths: Sequence[Path], stem: Path) -> Path:
    numbered = (stem.with_name(f"{stem.name}-{number}") for number in itertools.count(1))
    kept = next(path for path in numbered if not os.path.lexists(path))
    kept.mkdir()
    for path in paths:
        path.rename(kept / path.name)
    return kept
