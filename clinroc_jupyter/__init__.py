"""ROC analysis for clinical papers. In a notebook: ``%load_ext clinroc_jupyter``, ``%%roc?``."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

from clinroc_jupyter._version import __version__ as __version__
from clinroc_jupyter.errors import RocError

if _TYPE_CHECKING:
    from clinroc_jupyter import datasets
    from clinroc_jupyter._analysis import Analysis, roc
    from clinroc_jupyter._data.data import Data
    from clinroc_jupyter._files.reading import read_table
    from clinroc_jupyter._models.model import Model
    from clinroc_jupyter._panel.panel import Panel
    from clinroc_jupyter._planning import sample_size
    from clinroc_jupyter._study.request.composites import Combination, Readers

__all__ = [
    "Analysis",
    "Combination",
    "Data",
    "Model",
    "Panel",
    "Readers",
    "RocError",
    "datasets",
    "read_table",
    "roc",
    "sample_size",
]

# Imported on first use, so that loading the extension is quick.
_HOMES = {
    "Analysis": "_analysis",
    "Combination": "_study.request.composites",
    "Data": "_data.data",
    "Model": "_models.model",
    "Panel": "_panel.panel",
    "Readers": "_study.request.composites",
    "read_table": "_files.reading",
    "roc": "_analysis",
    "sample_size": "_planning",
}


def __getattr__(name: str) -> _Any:
    if name == "datasets":
        return _import_module(f"{__name__}.datasets")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(ipython: _Any) -> None:
    """Register ``%roc`` and ``%%roc``; ``%load_ext clinroc_jupyter`` calls this."""
    from clinroc_jupyter._magic.magics import register

    register(ipython)
