"""Many fits at once through joblib, with the same digits wherever they run."""

import threading
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController

from clinroc_jupyter._models.fitting.estimators import UngroupedFoldsWarning
from clinroc_jupyter._models.fitting.fitting import Fit, fit
from clinroc_jupyter._models.fitting.learner import Learner, Rows
from clinroc_jupyter._models.folds import Split
from clinroc_jupyter._models.scikit import is_a, sklearn
from clinroc_jupyter._progress import progress
from clinroc_jupyter._speaking import phrase
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._text.words import Finding, Phrase
from clinroc_jupyter.errors import RocError

# Threads share NumPy's and liblinear's random generators, and the record of warnings.
_ONE_FIT_A_PROCESS = threading.Lock()


@dataclass(frozen=True, eq=False)
class Task:
    """A fit to the training part of a split. It scores the test part, or else every row."""

    place: Phrase
    split: Split
    score_all: bool = False
    keep: bool = False


@dataclass(frozen=True, eq=False)
class Result:
    """A task's scores, and its warnings as (note code, text) pairs.

    ``kept`` has the positions of the predictors that the model kept.
    """

    scores: Floats
    probabilities: bool
    remarks: tuple[tuple[str, str], ...] = ()
    fit: Fit | None = None
    kept: Ints | None = None
    separated: bool = False


FINAL = Task(
    Phrase("fit.final"), Split(0, 0, np.empty(0, dtype=np.int64)), score_all=True, keep=True
)


@dataclass(frozen=True, eq=False)
class FinalFit:
    """The model fitted to all the ``training`` rows; ``done`` if that has already happened."""

    learner: Learner
    rows: Rows
    training: Ints
    done: Result | None

    @cached_property
    def order(self) -> Ints:
        """The places among ``training``, as the fitted model has its rows."""
        return self.learner.order(self.rows[self.training])

    @cached_property
    def result(self) -> Result:
        return self.done or run_one(self.learner, self.rows, self.training, FINAL)

    @property
    def fitted(self) -> Fit:
        assert self.result.fit is not None
        return self.result.fit

    def scores(self, x: Any) -> Floats:
        """For new rows."""
        fitted, learner = self.fitted, self.learner
        try:
            with controlled(learner.seed), _configured(learner):
                return fitted.scores(x)
        except Exception as error:
            raise failure(learner.name, Phrase("fit.scoring"), error, learner.advice) from error


def run(
    learner: Learner,
    rows: Rows,
    training: Ints,
    tasks: Iterable[Task],
    count: int,
    n_jobs: int | None,
) -> Iterator[Result]:
    """The results of ``count`` tasks, in order. Their splits count places within ``training``."""
    streams = get_active_backend()[0].supports_return_generator
    parallel = Parallel(n_jobs=n_jobs, return_as="generator" if streams else "list")
    job = run_one if effective_n_jobs(n_jobs) == 1 else _run_in_worker
    with progress(count, learner.name) as bar:
        for result in parallel(delayed(job)(learner, rows, training, task) for task in tasks):
            bar.update(1)
            yield result


def _run_in_worker(learner: Learner, rows: Rows, training: Ints, task: Task) -> Result:
    # Dask would scatter an estimator's own inner loops over the cluster, beyond our seed.
    with _ONE_FIT_A_PROCESS, parallel_config(backend="sequential"):
        return run_one(learner, rows, training, task)


def run_one(learner: Learner, rows: Rows, training: Ints, task: Task) -> Result:
    """Fit and score once. A failure names the model and the fold."""
    chosen = task.split.train(len(training))
    train = rows[training[chosen]]
    if task.keep:  # so that sorting the sheet changes not even the last digit of the final model
        train = train[learner.order(train)]
    if task.split.chosen is not None and np.bincount(chosen).max() > 1:
        # The copies in a bootstrap sample are one patient, whom inner folds must keep whole.
        patient = chosen if train.patient is None else train.patient
        train = replace(train, patient=patient, copy=_earlier_copies(chosen))
    try:
        with controlled(learner.seed) as caught, _configured(learner):
            fitted = fit(replace(learner, refit=not task.keep), train)
            scored = np.arange(len(rows.y)) if task.score_all else training[task.split.test]
            scores = fitted.scores(rows[scored].x)
    except Exception as error:
        raise failure(learner.name, task.place, error, learner.advice) from error
    said = remarks(caught, ours=learner.built_in)
    result = Result(scores, fitted.probabilities, said, fitted if task.keep else None, fitted.kept)
    if fitted.built_in is not None and learner.is_one_of("logistic", "firth", "cox", "finegray"):
        final = fitted.built_in.final
        if not final.maximum.converged[0]:
            said += (("convergence", ""),)
        result = replace(result, remarks=said, separated=final.diverges)
    return result


def warned(name: str, results: Sequence[Result]) -> Iterator[Finding]:
    """One finding for each kind of warning, however many fits gave it."""
    remarks = [remark for result in results for remark in result.remarks]
    first = dict(reversed(remarks))
    for code, times in Counter(code for code, _ in remarks).items():
        values = {"name": name, "count": times, "fits": len(results), "warning": first[code]}
        yield Finding(code, values)


def _earlier_copies(chosen: Ints) -> Ints:
    order, copy = np.argsort(chosen, kind="stable"), np.empty_like(chosen)
    copy[order] = np.arange(len(chosen)) - np.searchsorted(chosen[order], chosen[order])
    return copy


def _configured(learner: Learner) -> AbstractContextManager[None]:
    if learner.is_one_of("logistic", "firth", "cox", "finegray") and not learner.config:
        return nullcontext()
    config = learner.config | {"enable_metadata_routing": learner.routed}
    if learner.built_in:
        config |= {"transform_output": "default", "skip_parameter_validation": True}
    return sklearn.config_context(**config)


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
        if is_a(warning.message, "exceptions.ConvergenceWarning"):
            texts.setdefault("convergence", "")
        elif issubclass(warning.category, UngroupedFoldsWarning):
            texts.setdefault("inner_folds_ungrouped", "")
        elif not ours and issubclass(warning.category, UserWarning | RuntimeWarning):
            texts.setdefault("estimator_warning", text if len(text) < 200 else f"{text[:200]}…")
    return tuple(texts.items())
