"""A table from a file, as people really save it. Each format's library loads on first use."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.cells import SPACES
from clinroc_jupyter._columns.names import nearest, told_apart
from clinroc_jupyter._columns.source import Source, steps_of
from clinroc_jupyter._files import originals
from clinroc_jupyter._files.grid import check_size
from clinroc_jupyter._speaking import speaking
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

MOST_BYTES = 1_000_000_000

_TEXT = (".csv", ".tsv", ".tab", ".txt")
_EXCEL = (".xlsx", ".xlsm", ".xls")
_LABELLED = (".sav", ".zsav", ".dta")
SUFFIXES = (*_TEXT, *_EXCEL, *_LABELLED, ".parquet")

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Windows copies a path with quotation marks or an invisible character round it.
_WRAPPING = SPACES + "\"'“”‘’"


def read_table(
    path: str | os.PathLike[str], *, sheet: str | int | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Read a CSV, TSV, text, Excel, SPSS, Stata or Parquet file.

    A title above the column names, empty rows and columns, rows of sums, notes below the table,
    and spaces round names and values are left out. A column of numbers is numeric however they
    were written; one that also has a result such as ``<0.01`` or ``5.2↑`` stays text, which
    ``roc()`` understands. Its notes say what was guessed or left out here.

    ``sheet`` is the name of a sheet, or its position from 0; it is needed when several hold data.
    ``encoding``, such as ``"gbk"``, overrides the one that is detected.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "simulated.csv")
    ...     _ = path.write_text("ill;CRP\\n1;35,2\\n0;4,1\\nTotal;39,3\\n")
    ...     read_table(path)["CRP"].tolist()
    [35.2, 4.1]
    """
    seen: list[object] = [path, sheet]
    with speaking(None, seen), _naming(file := _existing(path)):
        frame = _read(file, sheet, encoding, seen)
        originals.remember(file)
    return frame


def _read(
    file: Path, sheet: str | int | None, encoding: str | None, seen: list[object]
) -> pd.DataFrame:
    kind = _kind(file)
    if sheet is not None and kind != "workbook":
        raise RocError("no_sheets", option="sheet")
    if encoding is not None and kind in ("workbook", "parquet"):
        raise RocError("encoding_not_needed", option="encoding")
    if kind == "text":
        from clinroc_jupyter._files.text_table import read_text

        return read_text(file.read_bytes(), encoding, seen)
    if kind == "workbook":
        from clinroc_jupyter._files.workbooks import Workbook

        return Workbook(file.read_bytes(), MOST_BYTES).read(sheet, seen)
    if kind == "labelled":
        from clinroc_jupyter._files.labelled import read_labelled

        return read_labelled(file, encoding)
    return _read_parquet(file)


def headers(file: Path) -> Iterator[list[str]]:
    """The column names of each table that can be read in a file."""
    sheets: Sequence[str | None] = []
    with suppress(RocError):
        sheets = sheet_names(file) or [None]
    for sheet in sheets:
        with suppress(RocError), _naming(file):
            yield list(_read(file, sheet, None, []))


def sheet_names(path: str | os.PathLike[str]) -> list[str]:
    """The visible sheets that hold data; none for a format without sheets."""
    with _naming(file := _existing(path)):
        if _kind(file) != "workbook":
            return []
        from clinroc_jupyter._files.workbooks import Workbook

        return Workbook(file.read_bytes(), MOST_BYTES).sheets_with_data()


def is_unicode(path: str | os.PathLike[str]) -> bool:
    """Whether the file leaves no doubt about its encoding."""
    with _naming(file := _existing(path)):
        if (kind := _kind(file)) != "text":
            return kind != "labelled"
        data = file.read_bytes()
    with suppress(UnicodeError):
        return data.startswith((b"\xff\xfe", b"\xfe\xff")) or bool(data.decode())
    return False


def tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame that shares the data of this one, with trimmed and distinct column names."""
    if frame.columns.nlevels > 1:
        raise RocError("several_name_levels")
    given = frame.columns.tolist()
    names = [name.strip(SPACES) if isinstance(name, str) else name for name in given]
    if len(set(names)) < len(names):
        names = told_apart(names, range(len(names)))
    shallow = frame.copy(deep=False)
    if names != given:
        shallow.columns = pd.Index(names)
    return shallow


def _existing(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise RocError("not_a_path", kind=type(path).__name__)
    for text in os.fspath(path), os.fspath(path).strip(_WRAPPING):
        if os.path.isfile(file := Path(os.path.expanduser(text))):
            return file
    if os.path.isdir(file):
        raise RocError("path_is_folder", path=text)
    readable = os.path.isdir(file.parent) and os.access(file.parent, os.R_OK)
    beside = os.listdir(file.parent) if readable else []
    if guess := nearest(file.name, [name for name in beside if name.lower().endswith(SUFFIXES)]):
        raise RocError("misspelt_file", path=text, guess=str(file.with_name(guess)))
    raise RocError("no_file", path=text, folder=str(Path.cwd()))


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    """Say which file a fault is in."""
    try:
        yield
    except RocError as error:
        error._place = Phrase("place.file", name=file.name)
        raise
    except PermissionError:
        raise RocError("file_locked", name=file.name) from None
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # each library has its own exceptions for a damaged file
        raise RocError("file_damaged", name=file.name) from error


def _kind(file: Path) -> str:
    """The format. Hospital systems often export text, or a web page, under the name .xls."""
    suffix, size = file.suffix.lower(), file.stat().st_size
    if suffix and suffix not in SUFFIXES:
        raise RocError("file_kind", suffixes=SUFFIXES)
    if size > MOST_BYTES:
        raise RocError("file_too_large", size=size / 1e6, most=MOST_BYTES / 1e6)
    if not size:
        raise RocError("file_empty")
    if suffix in _LABELLED:
        return "labelled"
    if suffix == ".parquet":
        return "parquet"
    with file.open("rb") as stream:
        start = stream.read(256)
    markup = start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    is_workbook = start.startswith(_WORKBOOK_STARTS) or (
        suffix in (".xlsx", ".xlsm") and not markup
    )
    return "workbook" if is_workbook else "text"


def _read_parquet(file: Path) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(file) as parquet:
        check_size(parquet.metadata.num_rows * parquet.metadata.num_columns)
        frame = parquet.read().to_pandas()
    frame = tidy(frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True))
    return Source(len(frame), steps_of(np.arange(1, len(frame) + 1))).attach(frame)
