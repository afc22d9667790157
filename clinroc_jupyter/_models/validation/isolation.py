"""Running an estimator so that its digits are reproducible and its complaints are readable."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from clinroc_jupyter._models.fitting.inner import UngroupedFoldsWarning
from clinroc_jupyter._speaking import phrase
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError


def failure(name: str, place: Phrase, error: Exception, advice: Phrase) -> RocError:
    """An estimator's exception, as a message that says which fit raised it."""
    cause = phrase(error) if isinstance(error, RocError) else _cause(error)
    return RocError("model_failed", name=name, place=place, cause=cause, advice=advice)


def _cause(error: Exception) -> Phrase:
    lines = [line.strip() for line in str(error).splitlines() if line.strip()] or [""]
    # A search reports its own failure first and the cause last, after the tracebacks.
    causes = [line for line in lines[1:] if line.split(":")[0].endswith("Error")]
    cause = causes[-1] if causes else f"{type(error).__name__}: {lines[0]}"
    return Phrase("fit.raised", text=cause[:400].rstrip(". :"))


@contextmanager
def controlled(seed: int) -> Iterator[list[warnings.WarningMessage]]:
    """Collect warnings, and fix what would otherwise differ between a worker and the notebook.

    That is NumPy's global generator, which unseeded functions such as ``mutual_info_classif``
    draw from, and the number of threads among which linear algebra divides its sums.
    """
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        with (
            warnings.catch_warnings(record=True, action="always") as caught,
            _thread_pools().limit(limits=1, user_api="blas"),
        ):
            yield caught
    finally:
        np.random.set_state(state)  # noqa: NPY002


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


def remarks(caught: list[warnings.WarningMessage], *, ours: bool) -> tuple[tuple[str, str], ...]:
    """The warnings that bear on the results. Notices to programmers do not."""
    texts: dict[str, str] = {}
    for warning in caught:
        text = " ".join(str(warning.message).split())
        if issubclass(warning.category, ConvergenceWarning):
            texts.setdefault("convergence", "")
        elif issubclass(warning.category, UngroupedFoldsWarning):
            texts.setdefault("inner_folds_ungrouped", "")
        elif not ours and issubclass(warning.category, UserWarning | RuntimeWarning):
            texts.setdefault("estimator_warning", text if len(text) < 200 else f"{text[:200]}…")
    return tuple(texts.items())
