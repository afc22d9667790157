"""``roc()``: its arguments, and the analysis that they ask for."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from clinroc_jupyter._analysis.result import Analysis
from clinroc_jupyter._cell.recipe import describe as recipe_of
from clinroc_jupyter._data.data import Data, Tables
from clinroc_jupyter._speaking import speaking
from clinroc_jupyter._study.request.request import Request
from clinroc_jupyter._study.request.terms import with_names
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import subject_of


def roc(
    outcome: Any,
    scores: Any,
    *,
    data: Data | Tables | None = None,
    positive: Any = None,
    negative: Any = None,
    probability: bool | str | Sequence[str] = (),
    lower: bool | str | Sequence[str] = (),
    order: Mapping[str, Sequence[Any]] | None = None,
    classes: Sequence[Any] | None = None,
    missing: str | None = None,
    cutoff: float | str | Mapping[str, float | str] = "youden",
    cost: float | None = None,
    prevalence: float | None = None,
    exploratory: bool | str | Sequence[str] = False,
    partial: str | None = None,
    ci: str = "auto",
    level: float = 0.95,
    alternative: str = "two-sided",
    resamples: int = 2000,
    seed: int = 0,
    cv: Any = "auto",
    split: float | None = None,
    n_jobs: int | None = None,
    by: Any = None,
    train: Any = None,
    id: Any = None,
    weight: Any = None,
    weight_type: str = "sampling",
    time: Any = None,
    horizons: float | str | Sequence[float | str] | None = None,
    competing: Any = None,
    describe: Any = None,
    relate: Any = None,
    zones: Any = None,
    adjust: Any = None,
    paired: bool | None = None,
    subgroups: Any = None,
    indeterminate: Mapping[str, Any] | None = None,
    primary: str | None = None,
    condition: str | None = None,
    unit: str | None = None,
    language: str | None = None,
) -> Analysis:
    """How well markers or models separate ill from well.

    >>> roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8]).auc().value
    0.9375

    Parameters
    ----------
    outcome, by, id, weight, time
        Column names in ``data`` (a DataFrame, a file or a ``Data``), or arrays: the true diagnosis,
        the subgroup or cohort, the patient, a row's weight and the follow-up time.
    scores
        A column name, a list of them, an array, a ``Model``, a ``Combination``, ``Readers``, or a
        dict from display name to any of those.
        ``"*"`` screens every other numeric column.
    positive, competing
        The label or labels that mean disease, and those of competing events. ``positive`` may be
        left out for 0/1 or Boolean outcomes, and to analyse each of three or more classes.
    negative
        The label or labels of the controls. Rows with any other label are left out and counted.
    probability
        The scores that are predicted risks. Only these and models are called probabilities.
    lower, order, classes
        The scores in which a low value means disease (True: all); the grades of an ordinal column,
        ``{column: [lowest, ..., highest]}``; the class of each column of a matrix.
    missing
        ``"drop"``: one set of complete rows. ``"keep"``: each score uses the rows that it has, and
        a model imputes its predictors. Unset, it is ``"drop"``, but a built-in model that would
        lose over a fifth of the rows asks.
    cutoff, cost, prevalence, exploratory
        ``"youden"``, ``"topleft"``, ``"f1"``, ``"sensitivity >= 0.9"``, ``"specificity >= 0.9"``,
        a number, or a dict of those by name. ``cost`` is that of a missed case over a false alarm.
        ``prevalence`` restates PPV, NPV, precision and net benefit. ``exploratory`` names the
        given cut-offs that came from these data (True: all).
    partial
        The region of the partial AUC in the table and the plot: ``"specificity >= 0.8"``.
    ci, level, alternative, resamples, seed
        ``ci`` is ``"auto"``, ``"delong"``, ``"bootstrap"`` or ``"bca"``. ``alternative`` is for the
        comparisons in tables: ``"greater"`` asks whether the earlier score has the greater AUC.
    cv, split, train, n_jobs
        How models are validated: ``"auto"`` corrects regressions for optimism, and gives all
        repeated folds if any is another model; or ``5``, ``(5, 10)``, ``"optimism"``, ``"loo"``,
        ``"bootstrap"``, ``"none"`` or a splitter. The share of rows to hold out; the group of
        ``by`` to train on; the cores to fit with.
    describe
        Columns for the baseline table, beside the markers and predictors: ``"*"`` for all, or
        ``{column: "mean"}`` (or ``"median"``, ``"count"``) to choose how each is shown.
    relate
        Columns to set each marker against, in the rows that have them: a stage or a category
        (the table ``levels``), or a measurement (``correlations``). A cut such as
        ``"stage <= II"`` joins the levels on each side of it.
    zones
        Ascending edges that divide the scores into zones, or ``{score: edges}``. Also ``"median"``,
        ``"tertiles"`` or ``"quartiles"`` of the training cohort, or ``"100, 160 points"``.
    adjust
        The covariates of the adjusted AUC, such as age and sex.
    paired
        Whether modalities share their readers. It is asked unless the readers' names show it.
    subgroups
        Columns or conditions, such as ``["sex", "BMI >= 30"]``. Accuracy is compared across the
        levels of each, at the study's own cut-off and model, in the cohort that counts.
    indeterminate
        ``{column: [labels]}``: a test's third result. Its main result is among the conclusive.
    primary, condition, unit
        The score that the paper is about, or ``"best"`` for the highest validated AUC in
        development; and what the text calls the disease and a row: ``"sepsis"``, ``"lesion"``.
    weight_type, horizons, language
        ``"sampling"`` or ``"frequency"``; the times at which to judge, as numbers or like
        ``"3 years"``; ``"en"`` or ``"zh"``. Without a language the text is English, and an error
        beside Chinese names is in both.
    """
    given = dict(locals())
    with speaking(language, _names_in(given)):
        given["scores"] = with_names(scores)
        request = Request.of(given)
        study = Study.of(request)
        subject_of(study)  # refuses a best score that nothing validated
        # The caller's variable names let the exported cell refer to the same objects.
        namespace = sys._getframe(1).f_globals
        columns = prepared.given.columns if (prepared := study.sample.prepared) else ()
        recipe = recipe_of(given | {"language": request.language}, namespace, DEFAULTS, columns)
    return Analysis(study, recipe)


DEFAULTS: Mapping[str, Any] = roc.__kwdefaults__ or {}


def _names_in(given: Mapping[str, Any]) -> Iterator[object]:
    """The names in a call, which show whether its author reads Chinese."""
    for value in given.values():
        if isinstance(value, str | os.PathLike):
            yield value
        elif isinstance(value, Data):
            yield from _names_in(vars(value))
        elif isinstance(value, pd.Series):
            yield value.name
        elif isinstance(value, pd.DataFrame | Mapping | list | tuple):
            yield from (item for item in value if isinstance(item, str))
