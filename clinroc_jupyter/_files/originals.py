"""The files that this process has read as data, which no export may replace.

They are known here and not by the frame, which forgets its file once it is merged or taken apart.
"""

import os
from pathlib import Path

# Device, inode, size and time. An inode alone is given out again once its file is deleted.
_Identity = tuple[int, int, int, int]

_READ: dict[str, _Identity] = {}


def remember(file: Path) -> None:
    _READ[os.path.realpath(file)] = _identity(file)


def forget(file: Path) -> None:
    """For a name that an export has taken, after the user removed the data from it."""
    _READ.pop(os.path.realpath(file), None)


def is_original(file: Path) -> bool:
    """Under any name or link; also if it has since been moved, or saved again by Excel."""
    if not file.is_file():
        return False
    if not file.stat().st_ino:  # some network drives give every file the inode 0
        return os.path.realpath(file) in _READ
    return any(
        _identity(file) == identity or (os.path.exists(path) and file.samefile(path))
        for path, identity in list(_READ.items())
    )


def _identity(file: Path) -> _Identity:
    status = file.stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
