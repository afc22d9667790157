"""``sample_size()`` and its result."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from inspect import signature
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clinroc_jupyter._columns.names import find
from clinroc_jupyter._export.export import FIGURES, TABLES, WITH_FIGURE, plan_content
from clinroc_jupyter._export.files import write
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._speaking import speaking
from clinroc_jupyter._stats.roc.power import RatePrecision
from clinroc_jupyter._study.plan import StudyPlan, solve
from clinroc_jupyter._study.request.settings import checked_language
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.sample_size import protocol
from clinroc_jupyter._topics.sample_size.charts import power_chart
from clinroc_jupyter.errors import RocError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame


@dataclass(frozen=True)
class SampleSize:
    """A planned study. What does not apply to its aim is NaN.

    ``cases`` and ``controls`` are each rounded up; ``auc``, ``power`` and ``margin`` go with
    ``cases_exact``. ``total`` is their sum; for a model, it is the total that is rounded up.
    """

    # These follow from the plan, and a NaN would make two equal plans differ.
    auc: float = field(compare=False)
    power: float = field(compare=False)
    margin: float = field(compare=False)
    cases: int
    controls: int
    total: int
    cases_exact: float
    _plan: StudyPlan = field(repr=False)
    _given: Mapping[str, Any] = field(repr=False, hash=False)  # the keywords, but for defaults

    def __repr__(self) -> str:
        return protocol.summary(self._plan, self._words(None))

    def methods(self, *, language: str | None = None) -> str:
        """The paragraph for the protocol: the assumptions, the size and the formula.

        >>> "90%" in sample_size(auc=0.75, power=0.9).methods()
        True
        """
        with speaking(self._asked(language)):
            return protocol.protocol(self._plan, self._words(language))

    def table(self) -> "DataFrame":
        """The cases and controls needed for several powers or margins, or by a model's criteria.

        >>> sample_size(auc=0.75, power=0.9).table()["cases"].is_monotonic_increasing
        True
        """
        return protocol.table(self._plan, self._words(None)).numbers

    def plot(
        self, *, ax: "Axes | None" = None, language: str | None = None, **options: Any
    ) -> "Figure":
        """Power, precision or shrinkage by the number of cases. ``options`` are any figure's.

        >>> len(sample_size(auc=0.75, power=0.9).plot().axes)
        1
        """
        from clinroc_jupyter._render.static import draw

        with speaking(self._asked(language)):
            return draw([power_chart(self._plan, self._words(language))], _style(options), ax=ax)

    def export(
        self,
        path: str | PathLike[str],
        *,
        overwrite: bool = False,
        language: str | None = None,
        **options: Any,
    ) -> list[Path]:
        """Save the figure, the table or the paragraph, as the suffix says; .docx has all three.

        >>> [path.name for path in sample_size(auc=0.75, power=0.9).export("protocol.txt")]
        ['protocol.txt']
        """
        with speaking(self._asked(language), [path]):
            return self._export(path, language, options, overwrite=overwrite)

    def _export(
        self, path: Any, language: str | None, options: dict[str, Any], *, overwrite: bool
    ) -> list[Path]:
        if not isinstance(path, str | PathLike):
            raise RocError("plan_path", given=path)
        target, words, style = Path(path).expanduser(), self._words(language), _style(options)
        suffix = target.suffix.lower()
        if suffix not in (*FIGURES, *TABLES, ".txt"):
            raise RocError("plan_format", path=str(path))
        if options and suffix not in WITH_FIGURE:
            raise RocError("plan_without_figure", suffix=suffix, options=list(options))
        return write({target: plan_content(self._plan, words, suffix, style)}, overwrite=overwrite)

    def _words(self, language: str | None) -> Words:
        return Words(checked_language(self._asked(language) or "en"))

    def _asked(self, language: str | None) -> str | None:
        return self._given.get("language") if language is None else language


def sample_size(
    *,
    auc: float | None = None,
    power: float | None = None,
    cases: float | None = None,
    ratio: float = 1,
    alpha: float = 0.05,
    alternative: str = "two-sided",
    versus: float | None = None,
    correlation: float | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    margin: float | None = None,
    prevalence: float | None = None,
    parameters: int | None = None,
    language: str | None = None,
) -> SampleSize:
    """Plan a study: give what you know, and the missing number is worked out.

    To show that an AUC is above 0.5, give two of ``auc``, ``power`` and ``cases``:

    >>> sample_size(auc=0.75, power=0.9).cases
    26

    To compare two markers in the same patients, add the other's AUC, and the markers'
    correlation among patients of one class::

        sample_size(auc=0.85, versus=0.75, correlation=0.5, power=0.8)

    To estimate an ``auc``, or a ``sensitivity``, a ``specificity`` or both, give the ``margin``,
    which is half the width of the ``1 - alpha`` confidence interval, or ``cases`` to get it::

        sample_size(sensitivity=0.9, specificity=0.8, margin=0.05, prevalence=0.3)

    To develop a prediction model (Riley et al., BMJ 2020), give its expected ``auc``, the
    ``prevalence`` and the number of ``parameters`` of all the candidate predictors:

    >>> sample_size(auc=0.95, prevalence=0.5, parameters=3).total
    385

    ``ratio`` is controls per case; ``prevalence`` says the same of a consecutive series.
    ``alternative`` is ``"two-sided"`` or ``"one-sided"``, and ``language`` ``"en"`` or ``"zh"``.
    """
    numbers = {
        "auc": auc,
        "versus": versus,
        "correlation": correlation,
        "sensitivity": sensitivity,
        "specificity": specificity,
        "power": power,
        "margin": margin,
        "cases": cases,
        "ratio": ratio,
        "prevalence": prevalence,
        "parameters": parameters,
        "alpha": alpha,
    }
    with speaking(language):
        language = None if language is None else checked_language(language)
        plan = solve(alternative, **numbers)
    given = numbers | {"alternative": alternative, "language": language}
    declared = signature(sample_size).parameters
    return SampleSize(
        auc=math.nan if isinstance(plan.aim, RatePrecision) else plan.aim.auc,
        power=plan.target if plan.is_test else math.nan,
        margin=plan.margin,
        cases=plan.cases,
        controls=plan.controls,
        total=plan.total,
        cases_exact=plan.cases_exact,
        _plan=plan,
        _given={key: value for key, value in given.items() if value != declared[key].default},
    )


def _style(options: dict[str, Any]) -> Style:
    known = [option.name for option in fields(Style)]
    return Style(**{find(name, known, "figure_option"): value for name, value in options.items()})
