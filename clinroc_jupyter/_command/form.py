"""The form alone, served by Voilà to this computer."""

import logging
import secrets
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Any

import nbformat
from traitlets.config import Config
from voila.app import Voila

from clinroc_jupyter._command.kernels import LOOPBACK, OwnKernel
from clinroc_jupyter._files.reading import read_table, sheet_names
from clinroc_jupyter._text.languages import LANGUAGES
from clinroc_jupyter._text.words import Words

# The browser itself then refuses whatever would come from, or go to, another address.
_POLICY = (
    "default-src 'self' blob: data: 'unsafe-inline' 'unsafe-eval'; "
    "form-action 'self'; frame-ancestors 'none'"
)
_ABANDONED_SECONDS = 60
# Without the folder on sys.path, a script that lies among the data is never imported.
_CELL = """
import os, sys
sys.path[:] = filter(None, sys.path)
os.chdir({folder!r})
from clinroc_jupyter._magic.running import open_form
open_form(get_ipython(), {file!r}, {language!r}, bookmark={bookmark!r})
"""


def serve(file: str | None, words: Words, port: int, *, browser: bool) -> None:
    """Run until Ctrl+C. Each page that is opened gets a kernel of its own."""
    # A mistake is told here, since the page could only say that its cell failed.
    if file is not None and len(sheet_names(file)) < 2:
        read_table(file)
    logging.getLogger("tornado").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory(prefix="clinroc-", ignore_cleanup_errors=True) as folder:
        notebook, bookmark = Path(folder, "clinroc.ipynb"), str(Path(folder, "bookmark.json"))
        source = _CELL.format(
            folder=str(Path.cwd()), file=file, language=words.language, bookmark=bookmark
        )
        cells = [nbformat.v4.new_code_cell(source)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), notebook)
        server = _Server(words, browser=browser, config=_configuration(notebook, words, port))
        server.initialize([])
        server.start()


def _configuration(notebook: Path, words: Words, port: int) -> Config:
    server = {
        "notebook_path": str(notebook),
        "ip": LOOPBACK,
        "port": port,
        "token": secrets.token_hex(24),
        "log_level": logging.ERROR,
        # Voilà would otherwise run a voila.py that it finds among the data.
        "config_file_paths": [],
        "tornado_settings": {
            "allow_remote_access": False,
            "headers": {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"},
        },
    }
    page = {
        "kernel_spec_manager_class": OwnKernel,
        "allow_template_override": "NO",
        "file_allowlist": [],
        "resources": {
            "opening": words("command.opening"),
            # The page's own language may have been changed since.
            "stopped": [Words(language)("command.page_stopped") for language in LANGUAGES],
        },
    }
    # A page stops its kernel on leaving. This is for one that crashed, or lost its connection.
    kernels = {"cull_idle_timeout": _ABANDONED_SECONDS, "cull_interval": _ABANDONED_SECONDS}
    return Config(Voila=server, VoilaConfiguration=page, MappingKernelManager=kernels)


class _Server(Voila):
    def __init__(self, words: Words, *, browser: bool, **settings: Any) -> None:
        super().__init__(**settings)
        self._words, self._opens = words, browser

    def setup_template_dirs(self) -> None:
        super().setup_template_dirs()
        self.template_paths.insert(0, str(Path(__file__).with_name("page")))

    def launch_browser(self) -> None:
        """Voilà calls this once it listens, and would leave the token out of the address."""
        address = f"{self.connection_url}?token={self.token}"
        print(self._words("command.serving", folder=Path.cwd(), address=address), flush=True)
        if self._opens:
            # Some browsers return only once they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
