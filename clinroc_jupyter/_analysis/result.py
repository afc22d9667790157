"""The result of ``roc()``: a thin face over the layers below."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import pandas as pd

from clinroc_jupyter._cell.recipe import Recipe
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._paper import manuscript
from clinroc_jupyter._report.notes import Note, notes
from clinroc_jupyter._speaking import speaking
from clinroc_jupyter._stats.regression.calibration import Calibration
from clinroc_jupyter._stats.regression.risk import Reclassification
from clinroc_jupyter._stats.results import Comparison, Estimate
from clinroc_jupyter._stats.roc.cutoffs import OperatingPoint
from clinroc_jupyter._study import lookups, selectors
from clinroc_jupyter._study.accuracy import coordinates
from clinroc_jupyter._study.accuracy.adjusted import adjusted_auc
from clinroc_jupyter._study.curves.roc_curve import RocCurve
from clinroc_jupyter._study.prediction import explanations, forecasts, new_patients
from clinroc_jupyter._study.prognosis import concordance
from clinroc_jupyter._study.request.settings import (
    ALTERNATIVES,
    checked_language,
    one_of,
    share,
    truth,
)
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import first_view

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


Method = TypeVar("Method", bound=Callable[..., Any])


def _worded(method: Method) -> Method:
    """Word a method's mistakes in the language of the call, or else of the analysis."""

    @wraps(method)
    def worded(self: "Analysis", /, *arguments: Any, **options: Any) -> Any:
        study = self._study
        with speaking(options.get("language") or study.asked_language, study.sample.texts()):
            return method(self, *arguments, **options)

    return cast(Method, worded)


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """The result of ``roc()``. It is immutable, and computes what is costly on first use.

    ``name`` may be left out when there is one score. ``positive``, ``group`` and ``horizon`` select
    a class against the rest, a group and a horizon.

    >>> result = roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8])
    >>> result.auc().value, result.at().text
    (0.9375, '4')
    """

    _study: Study
    _recipe: Recipe

    @_worded
    def auc(
        self,
        name: str | None = None,
        *,
        average: str | None = None,
        smooth: bool = False,
        adjusted: bool = False,
        positive: Any = None,
        group: Any = None,
        horizon: float | str | None = None,
    ) -> Estimate:
        """The area under the curve; with ``smooth``, under the binormal curve.

        ``average`` is macro, micro, weighted or hand-till over classes, or grouped over the groups
        of ``by``. A model's AUC is the validated one, unless ``cv`` is optimism or none. For it,
        ``average`` may be folds (their mean, which has no interval) or, after bootstrap refits,
        corrected (the apparent AUC less its optimism).
        ``adjusted`` gives Janes and Pepe's (2009) AUC for the covariates of ``adjust``.
        The AUC of ``Readers`` is their mean.

        >>> roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8]).auc().value
        0.9375
        """
        if adjusted:
            key = selectors.key(self._study.sample, name, positive, group, horizon, average)
            return adjusted_auc(self._study, key, smooth=smooth)
        return lookups.auc(self._study, name, positive, group, horizon, average, smooth=smooth)

    @_worded
    def partial_auc(
        self,
        name: str | None = None,
        *,
        specificity: tuple[float, float] | None = None,
        sensitivity: tuple[float, float] | None = None,
        standardized: bool = False,
        positive: Any = None,
        group: Any = None,
        horizon: float | str | None = None,
    ) -> Estimate:
        """The area over a ``(low, high)`` range of one measure; ``standardized`` is McClish's.

        >>> result = roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8])
        >>> result.partial_auc(specificity=(0.5, 1)).value
        0.4375
        """
        region = lookups.region(self._study, specificity, sensitivity)
        return self._roc_curve(name, positive, group, horizon).region(*region)[bool(standardized)]

    @_worded
    def sensitivity_at(
        self,
        specificity: float,
        name: str | None = None,
        *,
        positive: Any = None,
        group: Any = None,
        horizon: float | str | None = None,
    ) -> Estimate:
        """Interpolated along the curve, with a bootstrap interval.

        >>> roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8]).sensitivity_at(0.9).value
        0.75
        """
        at = share(specificity, "specificity", 0.9, ends=True)
        return self._roc_curve(name, positive, group, horizon).region("specificity", at, 1.0)[2]

    @_worded
    def specificity_at(
        self,
        sensitivity: float,
        name: str | None = None,
        *,
        positive: Any = None,
        group: Any = None,
        horizon: float | str | None = None,
    ) -> Estimate:
        """Interpolated along the curve, with a bootstrap interval.

        >>> roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8]).specificity_at(0.9).value
        0.75
        """
        at = share(sensitivity, "sensitivity", 0.9, ends=True)
        return self._roc_curve(name, positive, group, horizon).region("sensitivity", at, 1.0)[2]

    @_worded
    def average_precision(
        self,
        name: str | None = None,
        *,
        positive: Any = None,
        group: Any = None,
        horizon: float | str | None = None,
    ) -> Estimate:
        """The step-wise area under the precision-recall curve, at ``prevalence`` if stated.

        >>> result = roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8])
        >>> round(result.average_precision().value, 2)
        0.95
        """
        key = selectors.key(self._study.sample, name, positive, group, horizon)
        return coordinates.average_precision(self._study, key)

    @_worded
    def curve(
        self,
        name: str | None = None,
        *,
        average: str | None = None,
        positive: Any = None,
        group: Any = None,
        horizon: float | str | None = None,
    ) -> pd.DataFrame:
        """Every distinct score, from nobody positive to everybody. An average has two columns.

        >>> roc([0, 1, 1], [1, 2, 3]).curve()["sensitivity"].tolist()
        [0.0, 0.5, 1.0, 1.0]
        """
        return lookups.curve(self._study, name, positive, group, horizon, average)

    @_worded
    def at(
        self,
        cutoff: float | str | None = None,
        name: str | None = None,
        *,
        cost: float | None = None,
        prevalence: float | None = None,
        interval: str = "wilson",
        positive: Any = None,
        group: Any = None,
        horizon: float | str | None = None,
    ) -> OperatingPoint:
        """The 2x2 table and its measures at a number or by a rule; by default the analysis's own.

        ``interval="exact"`` gives Clopper-Pearson intervals.

        >>> point = roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8]).at("sensitivity >= 0.9")
        >>> point.text, point.specificity.value
        ('4', 0.75)
        """
        key = selectors.curve_key(self._study.sample, name, positive, group, horizon)
        return lookups.at(self._study, key, cutoff, cost, prevalence, interval)

    @_worded
    def compare(
        self,
        a: str,
        b: str,
        *,
        measure: str = "auc",
        method: str = "auto",
        alternative: str = "two-sided",
        average: str | None = None,
        positive: Any = None,
        group: Any = None,
        horizon: float | str | None = None,
    ) -> Comparison:
        """A ``measure`` of ``a`` minus that of ``b``, in the same patients.

        For the AUC, ``method`` is delong or bootstrap. At each score's cut-off the measures are
        sensitivity, specificity and accuracy, by mcnemar or mcnemar-exact, and ppv and npv.
        ``Readers`` are compared by Obuchowski and Rockette's t, on ``df`` degrees of freedom.
        With ``time`` there is also concordance, by harrell or uno.

        >>> result = roc([0, 0, 1, 1], {"a": [1, 2, 3, 4], "b": [1, 3, 2, 4]})
        >>> result.compare("a", "b").difference.value
        0.25
        """
        if fold(measure) == "concordance":
            asked = (a, b), method, alternative, horizon, group
            return concordance.asked_to_compare(self._study.sample, *asked)
        first, second = (
            selectors.key(self._study.sample, n, positive, group, horizon, average) for n in (a, b)
        )
        return lookups.compare(self._study, first, second, measure, method, alternative)

    @_worded
    def concordance(
        self,
        name: str | None = None,
        *,
        method: str = "harrell",
        horizon: float | str | None = None,
        group: Any = None,
    ) -> Estimate:
        """The C-index: Harrell's (1996) over all follow-up, or Uno's (2011) up to a ``horizon``.

        >>> result = roc([1, 1, 0, 1, 0], [5, 3, 4, 2, 1], time=[1, 2, 3, 4, 5], horizons=2)
        >>> result.concordance().value
        0.875
        """
        return concordance.asked(self._study.sample, name, method, horizon, group)

    @_worded
    def agreement(
        self,
        a: str | None = None,
        b: str | None = None,
        *,
        positive: Any = None,
        group: Any = None,
        horizon: float | str | None = None,
    ) -> Estimate:
        """Cohen's (1960) kappa of two tests at their cut-offs; without ``b``, against the outcome.

        >>> roc([0, 0, 1, 1], [0, 1, 1, 1]).agreement().value
        0.5
        """
        sample = self._study.sample
        first = selectors.curve_key(sample, a, positive, group, horizon)
        second = None if b is None else selectors.curve_key(sample, b, positive, group, horizon)
        return lookups.agreement(self._study, first, second)

    @_worded
    def compare_groups(
        self,
        a: Any,
        b: Any,
        name: str | None = None,
        *,
        alternative: str = "two-sided",
        average: str | None = None,
        positive: Any = None,
        horizon: float | str | None = None,
    ) -> Comparison:
        """One score's AUC in group ``a`` minus that in group ``b``.

        >>> result = roc([0, 0, 1, 1] * 2, [1, 2, 3, 4, 1, 3, 2, 4], by=list("NNNNSSSS"))
        >>> result.compare_groups("N", "S").difference.value
        0.25
        """
        first, second = (
            selectors.key(self._study.sample, name, positive, group, horizon, average)
            for group in (a, b)
        )
        alternative = one_of(alternative, "alternative", ALTERNATIVES)
        return lookups.between_groups(self._study, first, second, alternative)

    @_worded
    def calibration(
        self,
        name: str | None = None,
        *,
        positive: Any = None,
        group: Any = None,
        horizon: float | str | None = None,
    ) -> Calibration:
        """How well probabilities match what happened; with ``time``, by a horizon.

        >>> result = roc([0, 0, 1, 0, 1, 1], [0.1, 0.3, 0.4, 0.6, 0.7, 0.9], probability=True)
        >>> round(result.calibration().brier.value, 3)
        0.153
        """
        key = selectors.curve_key(self._study.sample, name, positive, group, horizon)
        return forecasts.calibration(self._study.sample, key)

    @_worded
    def net_benefit(
        self,
        thresholds: float | Sequence[float] | None = None,
        name: str | None = None,
        *,
        positive: Any = None,
        group: Any = None,
        horizon: float | str | None = None,
    ) -> pd.DataFrame:
        """The decision curve (Vickers and Elkin, 2006), at ``prevalence`` if stated.

        The thresholds run from 1% to 99% unless they are given.

        >>> result = roc([0, 0, 1, 0, 1, 1], [0.1, 0.3, 0.4, 0.6, 0.7, 0.9], probability=True)
        >>> result.net_benefit(0.5)["net_benefit"].round(3).tolist()
        [0.167]
        """
        key = selectors.curve_key(self._study.sample, name, positive, group, horizon)
        return forecasts.decision_curve(self._study, key, thresholds)

    @_worded
    def reclassification(
        self,
        old: str,
        new: str,
        *,
        positive: Any = None,
        group: Any = None,
        horizon: float | str | None = None,
    ) -> Reclassification:
        """The category-free NRI and the IDI. Both can favour a miscalibrated model.

        >>> risks = {"old": [0.4, 0.5, 0.5, 0.6], "new": [0.3, 0.4, 0.6, 0.7]}
        >>> round(roc([0, 0, 1, 1], risks).reclassification("old", "new").idi.value, 2)
        0.2
        """
        keys = (
            selectors.curve_key(self._study.sample, name, positive, group, horizon)
            for name in (old, new)
        )
        return forecasts.reclassification(self._study.sample, *keys)

    @_worded
    def predict(
        self, data: Any, name: str | None = None, *, horizon: float | str | None = None
    ) -> "pd.Series | pd.DataFrame":
        """The final model's risks for new rows; for several classes, a column for each.

        ``data`` is a table, a file, or one patient's values by name. The study's ``unknown`` and
        ``define`` apply to it. ``name`` may be left out when there is one model.

        >>> from clinroc_jupyter import Model
        >>> patients = pd.DataFrame({"ill": [0, 0, 0, 1, 0, 1, 1, 1], "smokes": [0] * 4 + [1] * 4})
        >>> result = roc("ill", Model(["smokes"]), data=patients, cv="none")
        >>> result.predict({"smokes": 1}).round(2).tolist()
        [0.75]
        """
        return new_patients.predict(self._study.sample, data, name, horizon)

    @_worded
    def points(self, data: Any, name: str | None = None) -> pd.DataFrame:
        """The nomogram's points for new rows: a column for each predictor, then ``total``.

        >>> from clinroc_jupyter import Model
        >>> patients = pd.DataFrame({"ill": [0, 0, 0, 1, 0, 1, 1, 1], "smokes": [0] * 4 + [1] * 4})
        >>> result = roc("ill", Model(["smokes"]), data=patients, cv="none")
        >>> result.points({"smokes": 1})["total"].round().tolist()
        [100.0]
        """
        return new_patients.points(self._study.sample, data, name)

    @_worded
    def estimator(self, name: str | None = None) -> Any:
        """The final model as a frozen scikit-learn classifier of the sheet's own columns.

        Its ``predict_proba`` gives the risks of ``predict``. ``best_params_`` has what tuning
        chose, and ``estimator_`` the fitted estimator within. It holds the study's rows.

        >>> from clinroc_jupyter import Model
        >>> patients = pd.DataFrame({"ill": [0, 0, 0, 1, 0, 1, 1, 1], "smokes": [0] * 4 + [1] * 4})
        >>> result = roc("ill", Model(["smokes"]), data=patients, cv="none")
        >>> result.estimator().predict_proba(patients.tail(1)).round(2).tolist()
        [[0.25, 0.75]]
        """
        from clinroc_jupyter._study.prediction.estimator import FinalEstimator

        return FinalEstimator(self._study.sample, name)

    @_worded
    def explain(
        self, data: Any = None, name: str | None = None, *, positive: Any = None
    ) -> pd.DataFrame:
        """SHAP values (Lundberg and Lee, 2017): a column for each predictor, then ``base``.

        A row sums to the final model's prediction, on the scale in ``attrs["scale"]``. ``data`` is
        as for ``predict``; without it, the rows are at most 500 seeded training rows. Of several
        classes, ``positive`` is the one explained. It needs the extra ``ml``.

        >>> from clinroc_jupyter import Model
        >>> patients = pd.DataFrame({"ill": [0, 0, 0, 1, 0, 1, 1, 1], "smokes": [0] * 4 + [1] * 4})
        >>> result = roc("ill", Model(["smokes"]), data=patients, cv="none")
        >>> values = result.explain({"smokes": 1})
        >>> values["smokes"].round(2).tolist(), values.attrs["scale"]
        ([1.1], 'log-odds')
        """
        return explanations.explain(self._study.sample, data, name, positive)

    @_worded
    def table(self, kind: str = "summary") -> pd.DataFrame:
        """A table of unrounded numbers under stable English keys.

        The manual's page on the Python API lists the kinds and their keys.

        >>> roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8]).table()["auc"].tolist()
        [0.9375]
        """
        return contents.numbers(self._study, kind)

    @_worded
    def plot(
        self, kind: str | Sequence[str] = "roc", *, ax: "Axes | None" = None, **view: Any
    ) -> "Figure":
        """A figure; from a list of kinds, a lettered one. It takes the options of ``export``.

        The manual's page on export lists the kinds.

        >>> len(roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8]).plot(["roc", "pr"]).axes)
        2
        """
        from clinroc_jupyter._export.export import panels, styled
        from clinroc_jupyter._render.static import draw

        shown, style = styled(self._study, first_view(self._study), view)
        return draw(panels(self._study, shown, kind), style, ax=ax)

    @_worded
    def methods(self, *, language: str | None = None, brief: bool = False) -> str:
        """The Methods text for what ran, with its references; ``brief`` is the manuscript's.

        >>> "DeLong" in roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8]).methods()
        True
        """
        writer = manuscript if truth(brief, "brief") else contents
        return str(writer.methods(self._speaking(language)))

    @_worded
    def results(self, *, language: str | None = None, brief: bool = False) -> str:
        """The Results text; ``brief`` is the manuscript's.

        >>> "0.938" in roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8]).results()
        True
        """
        writer = manuscript if truth(brief, "brief") else contents
        return str(writer.results(self._speaking(language)))

    @_worded
    def export(
        self,
        path: str | os.PathLike[str],
        *,
        kind: str | Sequence[str] | None = None,
        overwrite: bool = False,
        main: str | Sequence[str] | None = None,
        **options: Any,
    ) -> list[Path]:
        """Write a figure, tables or the report. A folder or a ``.zip`` gets everything.

        The suffix picks the format: png, tiff, pdf, svg, eps; docx, xlsx, csv, html, md, tex; txt.
        ``options`` are the fields of a panel's view, and for figures ``width``, ``dpi``,
        ``font_size``, ``greyscale``, ``title``, ``colours`` and ``percent``.

        ``kind="paper"`` writes a manuscript, its supplement and notes for the authors; as a
        ``.docx``, the manuscript alone. ``main`` lists the tables and plots of its main text.

        ``overwrite`` never replaces a file of data. In a folder it replaces or removes only what an
        export wrote and nobody has edited; your own files of the same names move to a subfolder.

        >>> result = roc([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8])
        >>> [path.name for path in result.export("summary.csv")]
        ['summary.csv']
        """
        from clinroc_jupyter._export.export import export

        study, view = self._study, first_view(self._study)
        options |= {"kind": kind, "overwrite": overwrite, "main": main}
        return export(study, view, self._recipe, path, **options)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """Whatever could make a correct number mislead.

        >>> roc([0, 0, 0, 1, 1, 1], [3, 5, 6, 1, 2, 4]).notes[0].code
        'auc_below_half'
        """
        return notes(self._study)

    def __repr__(self) -> str:
        from clinroc_jupyter._export import overview

        return overview.text(self._study)

    def _repr_html_(self) -> str:
        from clinroc_jupyter._export import overview

        return overview.html(self._study)

    def _roc_curve(
        self, name: str | None, positive: Any, group: Any, horizon: float | str | None
    ) -> RocCurve:
        return self._study.sample.roc_curve(
            selectors.key(self._study.sample, name, positive, group, horizon)
        )

    def _speaking(self, language: str | None) -> Study:
        language = self._study.language if language is None else language
        return replace(self._study, language=checked_language(language))

    def _with_recipe(self, recipe: Recipe) -> "Analysis":
        return replace(self, _recipe=recipe)

    def _cell(self) -> str:
        return self._recipe.cell()
