"""The refits of ``cv: optimism``, whose digits do not depend on the order of the sheet."""

import numpy as np

from clinroc_jupyter._models.fitting.cox import Cox
from clinroc_jupyter._models.fitting.likelihood import Likelihood
from clinroc_jupyter._models.folds import Scheme, Split
from clinroc_jupyter._models.validation.refits import FinalFit, Result, Task, controlled, run
from clinroc_jupyter._progress import progress
from clinroc_jupyter._stats.results import Floats, Ints

_REFITS_AT_ONCE = 25
_SINGULAR = 1e-9


def refitted(final: FinalFit, scheme: Scheme, times: Ints, n_jobs: int | None) -> list[Result]:
    """For each bootstrap sample, the whole modelling again, and its scores of the training rows."""
    done = _in_batches(final, times) if _differs_in_weights_alone(final) else {}
    rest = [refit for refit in range(len(times)) if refit not in done]
    places, order = np.arange(len(final.training)), scheme.order
    assert order is not None
    splits = (Split(1, refit + 1, places, order.repeat(times[refit, order])) for refit in rest)
    tasks = (Task(scheme.place(split), split) for split in splits)
    results = run(final.learner, final.rows, final.training, tasks, len(rest), n_jobs)
    done |= dict(zip(rest, results, strict=True))
    return [done[refit] for refit in range(len(times))]


def _differs_in_weights_alone(final: FinalFit) -> bool:
    """Whether a refit learns nothing from its sample but coefficients."""
    learner, built_in = final.learner, final.fitted.built_in
    if built_in is None or not learner.is_one_of("logistic", "firth", "cox", "finegray"):
        return False
    learns = learner.selection or learner.recalibrate or learner.balanced or built_in.encoder.knots
    return not (learns or built_in.final.diverges or np.isnan(built_in.encoder.training).any())


def _in_batches(final: FinalFit, times: Ints) -> dict[int, Result]:
    """The refits that have a plain maximum, as one that lacks a rare category has not."""
    assert final.fitted.built_in is not None
    model, kept, done = final.fitted.built_in.final, final.fitted.built_in.kept, {}
    times, places = times[:, final.order], np.argsort(final.order)
    with controlled(final.learner.seed), progress(len(times), final.learner.name) as bar:
        for first in range(0, len(times), _REFITS_AT_ONCE):
            weight = times[first : first + _REFITS_AT_ONCE] * model.weight
            weight /= weight.sum(axis=1, keepdims=True) / len(model.x)
            fits = model.family.fit(model.x, weight, start=model.coefficients)
            regular = np.linalg.eigvalsh(fits.information)[:, 0] > _SINGULAR * len(model.x)
            plain = np.flatnonzero(regular & fits.converged & ~fits.diverges)
            each = _scores(model, fits.coefficients[plain], times[first + plain], places)
            for refit, scores in zip(plain.tolist(), each, strict=True):
                done[first + refit] = Result(scores, probabilities=True, kept=kept)
            bar.update(len(weight))
    return done


def _scores(model: Likelihood, coefficients: Floats, times: Ints, places: Ints) -> list[Floats]:
    """Each refit's, of the rows at those places."""
    if isinstance(model.family, Cox) and len(times):
        return list(model.family.scores_of_refits(model.x, coefficients, times)[:, places])
    x = model.x[places]
    return [model.family.risk_model(model.x, fitted).scores(x) for fitted in coefficients]
