"""The refits of ``cv: optimism``, whose digits do not depend on the order of the sheet."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from joblib import effective_n_jobs

from clinroc_jupyter._models.fitting.built_in import BuiltIn
from clinroc_jupyter._models.fitting.cox import Cox
from clinroc_jupyter._models.fitting.eliminating import Selected, eliminable, eliminate, is_plain
from clinroc_jupyter._models.fitting.likelihood import Likelihood
from clinroc_jupyter._models.folds import Scheme, Split
from clinroc_jupyter._models.model import REGRESSIONS
from clinroc_jupyter._models.validation.lassos import lassos
from clinroc_jupyter._models.validation.refits import FinalFit, Result, Task, controlled, run
from clinroc_jupyter._progress import announce, progress
from clinroc_jupyter._stats.results import Bools, Floats, Ints

_REFITS_AT_ONCE = 50
_WORK_AT_ONCE = 2**26  # refits by rows by pairs of columns, so that the progress bar moves


def refitted(final: FinalFit, scheme: Scheme, times: Ints, n_jobs: int | None) -> list[Result]:
    """For each bootstrap sample, the whole modelling again, and its scores of the training rows."""
    done = _in_batches(final, times) if _differs_in_weights_alone(final) else {}
    rest = [refit for refit in range(len(times)) if refit not in done]
    places, order = np.arange(len(final.training)), scheme.order
    assert order is not None
    splits = (Split(1, refit + 1, places, order.repeat(times[refit, order])) for refit in rest)
    tasks = (Task(scheme.place(split), split) for split in splits)
    refit_all = partial(run, final.learner, final.rows, final.training)
    results: list[Result] = []
    start = time.monotonic()
    if rest and final.learner.built_in:
        results += refit_all([next(tasks)], 1, 1)
        announce((time.monotonic() - start) * (len(rest) - 1) / effective_n_jobs(n_jobs))
    results += refit_all(tasks, len(rest) - len(results), n_jobs)
    done |= dict(zip(rest, results, strict=True))
    return [done[refit] for refit in range(len(times))]


def _differs_in_weights_alone(final: FinalFit) -> bool:
    """Whether a refit has the study's own columns, and selects in a way that weights can follow."""
    learner, built_in = final.learner, final.fitted.built_in
    if built_in is None or not learner.is_one_of(*REGRESSIONS):
        return False
    if learner.recalibrate or learner.balanced or built_in.encoder.knots:
        return False
    if np.isnan(built_in.encoder.training).any() or not len(built_in.candidates.predictors):
        return False
    if learner.is_one_of("lasso"):
        return learner.classes == 2 and learner.selection is None
    if learner.selection is None:
        return not built_in.final.diverges
    if learner.selection.method == "lasso":  # Firth's penalty would count the columns left out
        return learner.classes == 2 and not learner.is_one_of("firth")
    candidates = built_in.candidates
    whole = candidates.full_rank() is candidates
    return learner.selection.method == "backward" and whole and eliminable(candidates)


def _in_batches(final: FinalFit, times: Ints) -> dict[int, Result]:
    """The refits that have a plain maximum, as one that lacks a rare category has not."""
    fitted, learner = final.fitted.built_in, final.learner
    assert fitted is not None
    times, places = times[:, final.order], np.argsort(final.order)
    rows, columns = fitted.candidates.x.shape
    size = min(max(_WORK_AT_ONCE // (rows * max(columns, 16) ** 2), 1), _REFITS_AT_ONCE)

    def batches(begin: int, end: int) -> Iterator[tuple[int, Result]]:
        with controlled(learner.seed), progress(end - begin, learner.name) as bar:
            for first in range(begin, end, size):
                batch = times[first : first + size]
                yield from ((first + k, result) for k, result in _batch(fitted, batch, places))
                bar.update(len(batch))

    start = time.monotonic()
    done = dict(batches(0, size))
    announce((time.monotonic() - start) * (len(times) / size - 1))
    return done | dict(batches(size, len(times)))


def _batch(fitted: BuiltIn, times: Ints, places: Ints) -> Iterator[tuple[int, Result]]:
    model, selected = _refits(fitted, times)
    plain, selects = np.flatnonzero(selected.plain), fitted.learner.selection or fitted.lasso
    free, coefficients = selected.free[plain], selected.coefficients[plain]
    each = _scores(model, free, coefficients, times[plain], places)
    for refit, own, scores in zip(plain.tolist(), free, each, strict=True):
        kept = np.unique(model.owner[own][1:]) if selects else fitted.kept
        yield refit, Result(scores, probabilities=True, kept=kept)


def _refits(fitted: BuiltIn, times: Ints) -> tuple[Likelihood, Selected]:
    """What each sample selects and estimates, in the columns of that likelihood."""
    selection, model = fitted.learner.selection, fitted.candidates if fitted.lasso else fitted.final
    weight = times * model.weight
    weight /= weight.sum(axis=1, keepdims=True) / len(model.x)
    if selection is not None and selection.method == "backward":
        return fitted.candidates, eliminate(fitted.candidates, weight, selection.threshold)
    if not fitted.lasso:
        fits = model.family.fit(model.x, weight, start=model.coefficients)
        free = np.ones((len(times), len(model.owner)), dtype=bool)
        return model, Selected(free, fits.coefficients, is_plain(fits, free, len(model.x)))
    shrunk = lassos(fitted, times)
    entered = shrunk.coefficients[:, 0] != 0
    entered[:, 0] = True
    if selection is None:
        return shrunk.model, Selected(entered, shrunk.coefficients, shrunk.plain)
    free = np.array([np.isin(model.owner, shrunk.model.owner[own]) for own in entered])
    # Of very many candidates, few are ever selected.
    used = np.flatnonzero(free.any(axis=0))
    model, free = model.taken(used), free[:, used]
    fits = model.family.fit(model.x, weight, free)
    plain = shrunk.plain & is_plain(fits, free, len(model.x))
    return model, Selected(free, fits.coefficients, plain)


def _scores(
    model: Likelihood, free: Bools, coefficients: Floats, times: Ints, places: Ints
) -> list[Floats]:
    """Each refit's, of the rows at those places."""
    family = model.family
    if not isinstance(family, Cox):
        x = model.x[places]
        return [family.risk_model(model.x, fitted).scores(x) for fitted in coefficients]
    if len(times) and (family.lingering or not family.followup.competing.any()):
        return list(family.scores_of_refits(model.x, coefficients, times)[:, places])
    # The hazard of competing events is fitted to the columns that each refit kept.
    return [
        family.scores_of_refits(model.x[:, own], fitted[None, :, own], drawn[None])[0, places]
        for own, fitted, drawn in zip(free, coefficients, times, strict=True)
    ]
