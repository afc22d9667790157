"""scikit-learn, which takes a second to import, and which a regression does without."""

import sys
from importlib import import_module
from typing import Any


class _OnFirstUse:
    def __getattr__(self, name: str) -> Any:
        return getattr(import_module("sklearn"), name)


sklearn: Any = _OnFirstUse()


def is_a(thing: object, kind: str) -> bool:
    """Whether it is of a class such as ``pipeline.Pipeline``, which nothing is until imported."""
    module, name = kind.split(".")
    found = getattr(sys.modules.get(f"sklearn.{module}"), name, None)
    return found is not None and isinstance(thing, found)


def configuration() -> dict[str, Any]:
    """What the user may have set, which takes an import."""
    return sklearn.get_config() if "sklearn" in sys.modules else {}
