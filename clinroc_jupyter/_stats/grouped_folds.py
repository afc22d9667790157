"""Stratified folds of whole patients, dealt for many samples at once.

They are the very folds of scikit-learn's shuffled ``StratifiedGroupKFold``, which takes longer to
deal one sample's than the lasso takes to tune on them.
"""

from collections.abc import Sequence

import numpy as np

from clinroc_jupyter._stats.results import Floats, Ints


def grouped_folds(samples: Sequence[tuple[Ints, Ints]], folds: int, seed: int) -> list[Ints]:
    """Each row's fold. A sample is its rows' classes and patients, both coded from 0 without gaps.

    Patients go in turn, the most one-sided first, to the fold that leaves the classes most even.
    """
    classes, most = 1 + np.max([(y.max(), patient.max()) for y, patient in samples], axis=0)
    queues, turns = np.zeros((most, classes, len(samples))), []
    for sample, (y, patient) in enumerate(samples):
        rows = np.bincount(patient * classes + y, minlength=(patient.max() + 1) * classes)
        rows = rows.reshape(-1, classes)
        shuffled = np.random.RandomState(seed).permutation(len(rows))
        queue = shuffled[np.argsort(-rows[shuffled].std(axis=1), kind="stable")]
        queues[: len(rows), :, sample] = rows[queue]
        turns.append(np.argsort(queue)[patient])
    dealt = _dealt(queues, folds)
    return [dealt[turn, sample] for sample, turn in enumerate(turns)]


def _dealt(queues: Floats, folds: int) -> Ints:
    """From turns by classes by samples, the fold of each turn in each sample."""
    totals, held = queues.sum(axis=0), np.zeros((folds, *queues.shape[1:]))
    dealt, placed = np.zeros(queues[:, 0].shape, np.int64), np.eye(folds)[..., None, None]
    numbers = np.arange(folds)[:, None, None]
    for rows, best in zip(queues, dealt, strict=True):
        # Rounding decides between some equal folds, so this is the arithmetic of ``np.std``.
        shares = (held[:, None] + placed * rows) / totals
        shares -= shares.sum(axis=0) / folds
        uneven = np.sqrt(np.square(shares, out=shares).sum(axis=0) / folds).sum(axis=1) / len(rows)
        size = held.sum(axis=1)
        close = np.abs(uneven[:, None] - uneven) <= 1e-8 + 1e-5 * uneven
        beats = (uneven[:, None] < uneven) | (close & (size[:, None] < size))
        samples = np.arange(len(best))
        for fold in range(1, folds):
            best[beats[fold, best, samples]] = fold
        held += (numbers == best) * rows
    return dealt
