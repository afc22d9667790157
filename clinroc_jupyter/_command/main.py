"""Reading the command line. Servers are imported only when one is to run."""

import argparse
import locale
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from clinroc_jupyter import __version__
from clinroc_jupyter._speaking import speaking
from clinroc_jupyter._text.languages import LANGUAGES, language_named
from clinroc_jupyter._text.words import Words
from clinroc_jupyter.errors import RocError

_LESSONS = "lessons"
_LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")


def main(arguments: Sequence[str] | None = None) -> None:
    # A Windows console or a pipe may lack the characters of a message or a file's name.
    for stream in sys.stdout, sys.stderr:
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    asked = _parser(Words(system_language())).parse_args(arguments)
    words = Words(asked.language)
    try:
        with speaking(asked.language):
            _run(asked, words)
    except RocError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        print(words("command.stopped"))


def _run(asked: argparse.Namespace, words: Words) -> None:
    if not all(map(find_spec, ("jupyterlab", "voila"))):
        raise RocError("lab_not_installed")
    if asked.file == _LESSONS:
        from clinroc_jupyter._command import lessons

        lessons.teach(Path.cwd(), words, asked.port, browser=asked.browser)
    else:
        from clinroc_jupyter._command import form

        form.serve(asked.file, words, asked.port, browser=asked.browser)


def system_language() -> str:
    """Chinese for ``zh_CN.UTF-8`` or Windows's ``Chinese (Simplified)_China``; else English."""
    named = (os.environ.get(variable) for variable in _LOCALE_VARIABLES)
    name = next(filter(None, named), None) or locale.setlocale(locale.LC_CTYPE)
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def _parser(words: Words) -> argparse.ArgumentParser:
    def port(typed: str) -> int:
        if not (typed.isdecimal() and 0 < int(typed) < 2**16):
            raise argparse.ArgumentTypeError(words("command.bad_port", typed=typed))
        return int(typed)

    parser = argparse.ArgumentParser("clinroc", description=words("command.about"))
    parser.add_argument("file", nargs="?", metavar="FILE | lessons", help=words("command.file"))
    parser.add_argument(
        "--language",
        type=lambda typed: language_named(typed) or typed,
        choices=LANGUAGES,
        default=words.language,
        help=words("command.language"),
    )
    parser.add_argument(
        "--no-browser", dest="browser", action="store_false", help=words("command.no_browser")
    )
    parser.add_argument("--port", type=port, default=8866, help=words("command.port"))
    parser.add_argument("--version", action="version", version=__version__)
    return parser
