"""Which rows a model is fitted to and which it is scored on. A patient is never on both sides."""

import copy
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._stats.canonical import renumbered
from clinroc_jupyter._stats.grouped_folds import grouped_folds
from clinroc_jupyter._stats.results import Bools, Ints
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

MOST_REFITS = 200
MOST_SPLITS = 5000
INNER_FOLDS = 5

# What ``cv: auto`` spends. A large study needs few refits, since each says nearly the same.
_FEWEST_REFITS, _ROWS_REFITTED = 50, 400_000
_MANY_CANDIDATES = 20  # to select among them takes many fits
_AUTO_FOLDS, _MOST_REPEATS, _ROWS_REPEATED = 5, 5, 5000

_NAMED = {name: name for name in ("auto", "loo", "bootstrap", "optimism", "none")}
_NAMED["leave-one-out"] = "loo"


@dataclass(frozen=True, eq=False)
class Split:
    """One fit, numbered from 1. ``chosen`` lists its rows, unless they are all but ``test``."""

    repeat: int
    number: int
    test: Ints
    chosen: Ints | None = None

    def train(self, rows: int) -> Ints:
        """The rows to fit to; a bootstrap sample repeats some."""
        return np.delete(np.arange(rows), self.test) if self.chosen is None else self.chosen


@dataclass(frozen=True, eq=False)
class Scheme:
    """The splits that all the models of an analysis share.

    ``kind`` is kfold, loo, bootstrap or splitter; or optimism or none, which have no ``splits``
    because they score the rows with the final model. ``folds`` counts the fits in one repeat.
    ``description`` is language-neutral: ``5``, ``5 x 10``, the kind or the splitter.
    ``order`` is the rows' canonical one, for ``optimism_draws``. ``auto`` says that it was
    chosen for the user.
    """

    kind: str
    folds: int
    repeats: int
    description: str
    splits: tuple[Split, ...] = field(repr=False)
    order: Ints | None = field(default=None, repr=False)
    auto: bool = False

    def place(self, split: Split) -> Phrase:
        """A split, as an error message names it."""
        if self.kind in ("bootstrap", "optimism"):
            return Phrase("fit.resample", number=split.number, count=self.folds)
        if self.repeats > 1:
            return Phrase("fit.repeat", number=split.number, count=self.folds, repeat=split.repeat)
        return Phrase("fit.fold", number=split.number, count=self.folds)


def check_cv(cv: Any) -> Any:
    """``cv`` in its plain form: a number, ``(folds, repeats)``, a name or the user's splitter."""
    if isinstance(cv, str):
        if fold(cv) not in _NAMED:
            raise RocError("bad_cv", given=cv, option="cv")
        return _NAMED[fold(cv)]
    if isinstance(cv, type):
        raise RocError("cv_is_a_class", given=cv.__name__, option="cv")
    if hasattr(cv, "split") and hasattr(cv, "get_n_splits"):
        return cv
    if isinstance(cv, list) and cv and all(isinstance(s, tuple) and len(s) == 2 for s in cv):
        _check_count(len(cv))
        return cv
    pair = tuple(cv) if isinstance(cv, tuple | list) else (cv, 1)
    if len(pair) != 2 or any(isinstance(n, bool) or not isinstance(n, Integral) for n in pair):
        raise RocError("bad_cv", given=cv, option="cv")
    if pair[0] < 2 or pair[1] < 1:
        raise RocError("too_few_folds", given=cv, option="cv")
    folds, repeats = map(int, pair)
    _check_count(folds * repeats)
    return folds if repeats == 1 else (folds, repeats)


def _check_count(splits: int) -> None:
    if splits > MOST_SPLITS:
        raise RocError("too_many_splits", most=MOST_SPLITS, option="cv")


def auto_scheme(
    models: Sequence[tuple[Model, int]],
    y: Ints,
    patient: Ints | None,
    *,
    seed: int,
    resamples: int,
    order: Ints,
) -> Scheme:
    """For the models to fit, each with its number of candidate predictors.

    Regressions are corrected for optimism. Any other model may memorise its rows, so that all
    then get repeated folds.
    """
    if (fewest := fewest_patients(y, patient)) < 2:
        raise RocError("class_of_one_patient")
    if all(model.regression for model, _ in models):
        costly = any(model.selects and count > _MANY_CANDIDATES for model, count in models)
        refits = _FEWEST_REFITS if costly else max(_FEWEST_REFITS, _ROWS_REFITTED // len(y))
        refits = min(refits, resamples, MOST_REFITS)
        return Scheme("optimism", refits, 1, "optimism", (), order, auto=True)
    folds, repeats = min(_AUTO_FOLDS, fewest), min(max(_ROWS_REPEATED // len(y), 2), _MOST_REPEATS)
    splits = repeated_folds(y, patient, order, folds=folds, repeats=repeats, seed=seed)
    planned = Scheme("kfold", folds, repeats, f"{folds} x {repeats}", splits, auto=True)
    _check_classes(planned, y)
    return planned


def scheme(
    cv: Any, y: Ints, patient: Ints | None, *, seed: int, resamples: int, order: Ints | None = None
) -> Scheme:
    """The splits of a stated ``cv``. ``y`` holds class codes; ``patient`` the rows' owners.

    Resamples are drawn from the rows in their canonical ``order``. Folds that the user states are
    scikit-learn's, of the rows as they are given.
    """
    order = np.arange(len(y)) if order is None else order
    cv = check_cv(cv)
    fewest = fewest_patients(y, patient)
    if fewest < 2:
        raise RocError("class_of_one_patient")
    if isinstance(cv, str) and cv == "loo":
        _check_count(len(y) if patient is None else len(np.unique(patient)))
        planned = _leave_one_out(_rows_of_patients(len(y), patient))
    elif isinstance(cv, str) and cv == "bootstrap":
        planned = _bootstrap(y, patient, order, seed, min(resamples, MOST_REFITS))
    elif isinstance(cv, str):
        planned = Scheme(cv, min(resamples, MOST_REFITS) if cv == "optimism" else 0, 1, cv, ())
        planned = replace(planned, order=order)
    elif isinstance(cv, int | tuple):
        folds, repeats = cv if isinstance(cv, tuple) else (cv, 1)
        if folds > fewest:
            raise RocError("too_many_folds", folds=folds, fewest=fewest, option="cv")
        random = np.random.RandomState(seed)
        splits = tuple(
            Split(repeat, number, test)
            for repeat in range(1, repeats + 1)
            for number, (_, test) in enumerate(stratified_folds(y, patient, folds, random), 1)
        )
        description = f"{folds} x {repeats}" if repeats > 1 else str(folds)
        planned = Scheme("kfold", folds, repeats, description, splits)
    else:
        planned = _from_splitter(cv, y, patient, seed)
    if planned.kind in ("kfold", "splitter"):
        _check_classes(planned, y)
    return planned


def fewest_patients(y: Ints, patient: Ints | None) -> int:
    """The number of patients in the smallest class that has any."""
    if patient is not None:
        y = np.unique(np.column_stack([y, patient]), axis=0)[:, 0]
    counts = np.bincount(y)
    return int(counts[counts > 0].min())


def stratified_folds(
    y: Ints, patient: Ints | None, folds: int, random: Any
) -> list[tuple[Ints, Ints]]:
    """scikit-learn's shuffled stratified folds, of whole patients, as (train, test) pairs."""
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    splitter = StratifiedKFold if patient is None else StratifiedGroupKFold
    pairs = splitter(folds, shuffle=True, random_state=random).split(y, y, patient)
    return [(train, test) for train, test in pairs if len(test)]


def steady_folds(
    y: Ints, patient: Ints | None, order: Ints, folds: int, random: Any
) -> list[tuple[Ints, Ints]]:
    """``stratified_folds`` of the rows in their canonical ``order``, which each part keeps."""
    owner = None if patient is None else renumbered(patient[order])
    pairs = stratified_folds(renumbered(y[order]), owner, folds, random)
    return [(order[train], order[test]) for train, test in pairs]


def repeated_folds(
    y: Ints, patient: Ints | None, order: Ints, *, folds: int, repeats: int, seed: int
) -> tuple[Split, ...]:
    """Splits that are the same however the sheet is sorted or labelled."""
    random = np.random.RandomState(seed)
    return tuple(
        Split(repeat, number, np.sort(test), train)
        for repeat in range(1, repeats + 1)
        for number, (train, test) in enumerate(steady_folds(y, patient, order, folds, random), 1)
    )


def optimism_draws(y: Ints, patient: Ints | None, order: Ints, refits: int, seed: int) -> Ints:
    """The times that each row is drawn, in unstratified samples of patients.

    A sample with fewer than two patients of some class cannot be fitted, and is drawn again.
    """
    owner = _owners(patient, order)
    members = [
        patients_of_class
        for code in np.unique(y)
        if len(patients_of_class := np.unique(owner[y == code])) > 1
    ]
    random, patients = np.random.default_rng(seed), owner.max() + 1
    samples: list[Ints] = []
    while len(samples) < refits:
        times = np.bincount(random.integers(patients, size=patients), minlength=patients)
        if all(np.count_nonzero(times[of_class]) > 1 for of_class in members):
            samples.append(times[owner].astype(np.int8))
    return np.array(samples)


def _owners(patient: Ints | None, order: Ints) -> Ints:
    """Each row's patient, numbered in the canonical order."""
    place = np.argsort(order)
    return place if patient is None else renumbered(patient[order])[place]


def inner_folds(
    y: Ints, patient: Ints | None, seed: int, folds: int = INNER_FOLDS, order: Ints | None = None
) -> list[tuple[Ints, Ints]]:
    """For tuning and recalibration; fewer folds than asked for if a class is too small."""
    fewest = fewest_patients(y, patient)
    if fewest < 2:
        raise RocError("too_few_to_tune")
    if order is None:
        return stratified_folds(y, patient, min(folds, fewest), seed)
    if patient is None:
        return steady_folds(y, patient, order, min(folds, fewest), seed)
    sample = renumbered(y[order]), renumbered(patient[order])
    (dealt,) = grouped_folds([sample], min(folds, fewest), seed)
    return [(order[dealt != fold], order[dealt == fold]) for fold in np.unique(dealt)]


def split_rows(y: Ints, patient: Ints | None, share: float, seed: int) -> Bools:
    """True for the test rows of a stratified draw of whole patients.

    Without ``patient`` these are the rows of ``train_test_split(stratify=y, random_state=seed)``.
    A patient with several outcomes is counted under the rarest.
    """
    from sklearn.model_selection import train_test_split

    owner = np.arange(len(y)) if patient is None else np.unique(patient, return_inverse=True)[1]
    strata = np.zeros(owner.max() + 1, dtype=np.int64)
    for code in np.argsort(-np.bincount(y), kind="stable"):
        strata[owner[y == code]] = code
    too_few = RocError(
        "split_lacks_class", share=share, fewest=fewest_patients(y, patient), option="split"
    )
    try:
        _, drawn = train_test_split(
            np.arange(len(strata)), test_size=share, stratify=strata, random_state=seed
        )
    except ValueError:
        raise too_few from None
    test = np.isin(owner, drawn)
    if not np.array_equal(np.unique(y[test]), np.unique(y[~test])):
        raise too_few
    return test


def _rows_of_patients(rows: int, patient: Ints | None) -> list[Ints]:
    if patient is None:
        return list(np.arange(rows)[:, None])
    order = np.argsort(patient, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(patient[order])) + 1)


def _leave_one_out(tests: Iterable[Ints]) -> Scheme:
    splits = tuple(Split(1, number, test) for number, test in enumerate(tests, 1))
    return Scheme("loo", len(splits), 1, "loo", splits)


def _bootstrap(y: Ints, patient: Ints | None, order: Ints, seed: int, refits: int) -> Scheme:
    """Patients drawn with replacement: within each class, unless one of them has two outcomes."""
    owner = _owners(patient, order)
    outcome = np.zeros(owner.max() + 1, dtype=np.int64)
    outcome[owner] = y
    if (outcome[owner] != y).any():
        outcome[:] = 0
    strata = [np.flatnonzero(outcome == code) for code in dict.fromkeys(outcome)]
    random, classes = np.random.default_rng(seed), len(np.unique(y))
    splits: list[Split] = []
    tested = np.zeros(len(y), dtype=bool)
    while len(splits) < refits:
        drawn = np.concatenate([random.choice(stratum, len(stratum)) for stratum in strata])
        times = np.bincount(drawn, minlength=len(outcome))[owner]
        if len(np.unique(y[times > 0])) == classes:
            chosen = np.repeat(order, times[order])
            splits.append(Split(1, len(splits) + 1, np.flatnonzero(times == 0), chosen))
            tested |= times == 0
    if not tested.all():
        raise RocError(
            "too_few_refits",
            count=refits,
            rows=int((~tested).sum()),
            enough=MOST_REFITS,
            option="resamples",
        )
    return Scheme("bootstrap", refits, 1, "bootstrap", tuple(splits))


def _from_splitter(cv: Any, y: Ints, patient: Ints | None, seed: int) -> Scheme:
    """The user's splits. A new repeat begins where a row is tested again."""
    rows = len(y)
    name = Phrase("fit.listed_splits") if isinstance(cv, list) else type(cv).__name__
    pairs = _pairs(cv, name, y, patient, seed)
    splits: list[Split] = []
    tested, last_repeat = np.zeros(rows, dtype=bool), np.zeros(rows, dtype=np.int64)
    repeat, number = 1, 0
    for position, (train, test) in enumerate(pairs, 1):
        if np.isin(test, train).any():
            raise RocError("splits_overlap", splitter=name, position=position, option="cv")
        if patient is not None and np.isin(patient[test], patient[train]).any():
            raise RocError("splits_divide_patient", splitter=name, position=position, option="cv")
        repeat, number = (repeat + 1, 1) if repeat in last_repeat[test] else (repeat, number + 1)
        last_repeat[test], tested[test] = repeat, True
        splits.append(Split(repeat, number, test, train))
    if not tested.all():
        raise RocError(
            "rows_never_tested", splitter=name, count=int((~tested).sum()), rows=rows, option="cv"
        )
    if repeat == 1 and all(_is_one_patient_out(split, patient, rows) for split in splits):
        return _leave_one_out(split.test for split in splits)
    folds = max(split.number for split in splits)
    described = str(name) if isinstance(cv, list) or " at 0x" in repr(cv) else repr(cv)
    return Scheme("splitter", folds, repeat, " ".join(described.split()), tuple(splits))


def _is_one_patient_out(split: Split, patient: Ints | None, rows: int) -> bool:
    owners = split.test if patient is None else patient[split.test]
    # Leaving out one of a few large groups, such as centres, gives folds worth showing.
    alone = len(np.unique(owners)) == 1 and len(split.test) * 10 <= max(rows, 10)
    return alone and len(split.train(rows)) + len(split.test) == rows


def _pairs(
    cv: Any, name: Phrase | str, y: Ints, patient: Ints | None, seed: int
) -> list[tuple[Ints, Ints]]:
    """The (train, test) positions from a copy of the splitter, seeded if the user did not."""
    cv, positions = copy.deepcopy(cv), np.arange(len(y))
    if getattr(cv, "random_state", 0) is None and getattr(cv, "shuffle", True):
        cv.random_state = seed
    try:
        with warnings.catch_warnings(action="ignore"):
            pairs = cv
            if not isinstance(cv, list):
                data = positions[:, None], y, patient
                _check_count(cv.get_n_splits(*data) or 0)
                # It may give more than it says. Counting keeps none, so that memory cannot fill.
                _check_count(
                    sum(1 for _ in islice(copy.deepcopy(cv).split(*data), MOST_SPLITS + 1))
                )
                pairs = cv.split(*data)
            return [(positions[train], positions[test]) for train, test in pairs if len(test)]
    except RocError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        cure = Phrase("fit.advice.groups" if "groups" in cause else "fit.advice.folds")
        raise RocError(
            "splitter_failed", splitter=name, rows=len(y), cause=cause, cure=cure, option="cv"
        ) from error


def _check_classes(planned: Scheme, y: Ints) -> None:
    classes = np.count_nonzero(np.bincount(y))
    for split in planned.splits:
        if np.count_nonzero(np.bincount(y[split.train(len(y))])) < classes:
            raise RocError("fold_lacks_class", place=planned.place(split), option="cv")
