"""A copy of the lessons for the user to change, open in JupyterLab."""

import os
from pathlib import Path

from clinroc_jupyter._command.kernels import LOOPBACK, OwnKernel
from clinroc_jupyter._text.words import Words
from clinroc_jupyter.errors import RocError

_FOLDER = "clinroc-lessons"
_PATTERNS = ("[0-9][0-9]-*.ipynb", "*.py", "zh/[0-9][0-9]-*.ipynb")
_FIRST = {"en": "00-start.ipynb", "zh": "zh/00-start.ipynb"}


def teach(folder: Path, words: Words, port: int, *, browser: bool) -> None:
    """Copy the lessons into this folder, and run JupyterLab on them until Ctrl+C."""
    from jupyterlab.labapp import LabApp

    target = folder / _FOLDER
    print(words("command.copied", count=copy(target), folder=target), flush=True)
    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={target}",
            f"--ServerApp.ip={LOOPBACK}",
            f"--ServerApp.port={port}",
            f"--ServerApp.kernel_spec_manager_class={OwnKernel.__module__}.{OwnKernel.__name__}",
            f"--LabApp.default_url=/lab/tree/{_FIRST[words.language]}",
            f"--LabApp.open_browser={browser}",
            "--allow-root",
            # Each of these would otherwise call a server outside.
            "--LabApp.extension_manager=readonly",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        ]
    )


def copy(target: Path) -> int:
    """Add the files that the folder lacks, and say how many they were."""
    source = _originals()
    files = [path.relative_to(source) for pattern in _PATTERNS for path in source.glob(pattern)]
    new = [file for file in files if not os.path.lexists(target / file)]
    try:
        for file in new:
            (target / file).parent.mkdir(parents=True, exist_ok=True)
            with (target / file).open("xb") as lesson:
                lesson.write((source / file).read_bytes())
    except OSError as error:
        raise RocError("lessons_not_copied", folder=target, reason=error.strerror) from None
    return len(new)


def _originals() -> Path:
    """Inside the installed package; in a copy of the repository, beside it."""
    package = Path(__file__).parents[1]
    installed = package / "_lessons"
    return installed if installed.is_dir() else package.parent / "notebooks"
