"""The libraries of the extra ``ml``, which may be absent, and take seconds to import."""

import importlib
import importlib.util
import sys
import warnings
from typing import Any

from clinroc_jupyter.errors import RocError

_broken: set[str] = set()


def imported(name: str) -> Any:
    """The module ``shap`` or ``xgboost``; or else an error with the line that installs them."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = importlib.import_module(name)
    except (ImportError, OSError) as error:
        _broken.add(name)
        raise RocError("extra_needed", library=name) from error
    _broken.discard(name)
    return module


def installed(name: str) -> bool:
    """Without importing it. One that has failed to import counts as absent."""
    if name in sys.modules:
        return sys.modules[name] is not None
    try:
        return name not in _broken and importlib.util.find_spec(name) is not None
    except ImportError:
        return False
