"""A request for a sample size: checked, recognised as one of five aims, and solved."""

import math
from dataclasses import dataclass, replace
from numbers import Real

from clinroc_jupyter._stats.regression.development import LOWEST_AUC, Development
from clinroc_jupyter._stats.roc.power import (
    Aim,
    AucPrecision,
    Detection,
    Difference,
    RatePrecision,
    Test,
    detectable,
)
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

# What each number must lie strictly between.
_RANGES = {
    "auc": (0.5, 1),
    "versus": (0.5, 1),
    "correlation": (-1, 1),
    "power": (math.nextafter(0.5, 0), 1),
    "cases": (math.nextafter(2, 0), 1e12),
    "ratio": (1e-6, 1e6),
    "prevalence": (1e-6, 1 - 1e-6),
    "alpha": (1e-15, 0.5),
    "sensitivity": (0, 1),
    "specificity": (0, 1),
    "margin": (1e-6, 0.5),
    "parameters": (0, 1e6),
}
_SIDES = {"two-sided": 2, "one-sided": 1, "greater": 1}


@dataclass(frozen=True)
class StudyPlan:
    """``target`` is a test's power, an estimate's margin or a model's shrinkage."""

    aim: Aim | Development
    cases_exact: float
    target: float
    solved: str  # "cases", "auc", "power" or "margin"
    prevalence: float | None = None

    @property
    def is_test(self) -> bool:
        return isinstance(self.aim, Test)

    @property
    def margin(self) -> float:
        """A study planned to detect one AUC also estimates it, and this is how precisely."""
        aim = self.aim
        if isinstance(aim, Detection):
            return AucPrecision(aim.auc, aim.ratio, aim.alpha).achieved(self.cases_exact)
        return math.nan if isinstance(aim, Test | Development) else self.target

    @property
    def cases(self) -> int:
        return _rounded_up(self.cases_exact)

    @property
    def controls(self) -> int:
        """A model's plan is of consecutive patients, so it is their total that is rounded up."""
        if isinstance(self.aim, Development):
            return max(2, _rounded_up(self.cases_exact / self.aim.prevalence) - self.cases)
        return _rounded_up(self.cases_exact * self.aim.ratio)

    @property
    def total(self) -> int:
        return self.cases + self.controls


def _rounded_up(size: float) -> int:
    # 7 cases at a ratio of 29 / 7 make 29.000000000000004 controls; an interval needs two.
    return max(2, math.ceil(size * (1 - 1e-12)))


def solve(alternative: str, **numbers: float | None) -> StudyPlan:
    """The plan for the keywords of ``sample_size``, of which those not given are None."""
    given = {
        name: _checked(name, value)
        for name, value in numbers.items()
        if value is not None or name in ("ratio", "alpha")
    }
    if not isinstance(alternative, str) or alternative not in _SIDES:
        raise RocError("plan_sides", option="alternative", given=alternative)
    ratio, prevalence = given.pop("ratio"), given.pop("prevalence", None)
    if prevalence is not None:
        if ratio != 1:
            raise RocError("ratio_with_prevalence", option="ratio")
        ratio = (1 - prevalence) / prevalence
    alpha = given.pop("alpha")
    if "parameters" in given:
        unused = [name for name in given if name not in ("auc", "parameters")]
        unused += ["alpha"] * (alpha != 0.05) + ["alternative"] * (alternative != "two-sided")
        if unused:
            raise RocError("not_for_a_model_plan", option=unused[0], options=unused)
        if "auc" not in given or prevalence is None:
            raise RocError("model_plan_needs", option="parameters")
        if given["auc"] < LOWEST_AUC:
            raise RocError("model_plan_at_chance", option="auc")
        return for_model(given["auc"], prevalence, int(given["parameters"]))
    if given.keys().isdisjoint({"margin", "sensitivity", "specificity"}):
        plan = _test(given, ratio, alpha, alternative)
    elif alternative != "two-sided":
        raise RocError("margin_one_sided", option="alternative")
    else:
        plan = _estimate(given, ratio, alpha)
    if plan.solved != "cases" and plan.cases_exact * ratio <= 1:
        raise RocError("too_few_controls", option="ratio", cases=plan.cases, ratio=ratio)
    return replace(plan, prevalence=prevalence)


def for_model(auc: float, prevalence: float, parameters: int) -> StudyPlan:
    aim = Development(auc, parameters, (1 - prevalence) / prevalence)
    cases = max(aim.totals.values()) * prevalence
    return StudyPlan(aim, cases, aim.achieved(cases), "cases", prevalence)


def _checked(name: str, value: object) -> float:
    low, high = _RANGES[name]
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not low < number < high or (name == "parameters" and not number.is_integer()):
        raise RocError(
            "plan_out_of_range", option=name, given=value, cure=Phrase(f"plan_cure.{name}")
        )
    return number


def _test(given: dict[str, float], ratio: float, alpha: float, alternative: str) -> StudyPlan:
    missing = [name for name in ("auc", "power", "cases") if name not in given]
    if len(missing) != 1:
        cure = Phrase("plan_cure.missing", names=missing) if missing else Phrase("plan_cure.all")
        raise RocError("plan_needs_two", cure=cure)
    auc, sides = given.get("auc", math.nan), _SIDES[alternative]
    test: Test = Detection(auc, ratio, alpha, sides)
    if given.keys() & {"versus", "correlation"}:
        _check_comparison(given, alternative)
        test = Difference(auc, given["versus"], given["correlation"], ratio, alpha, sides)
    if "cases" in missing:
        return StudyPlan(test, test.cases_for(given["power"]), given["power"], "cases")
    if "power" in missing:
        return StudyPlan(test, given["cases"], test.achieved(given["cases"]), "power")
    auc = detectable(test, given["cases"], given["power"])
    if math.isnan(auc):
        raise RocError(
            "power_out_of_reach", option="power", cases=given["cases"], power=given["power"]
        )
    return StudyPlan(replace(test, auc=auc), given["cases"], given["power"], "auc")


def _check_comparison(given: dict[str, float], alternative: str) -> None:
    if "versus" not in given:
        raise RocError("correlation_without_versus", option="correlation")
    if "correlation" not in given:
        raise RocError("versus_without_correlation", option="versus")
    difference = given.get("auc", math.nan) - given["versus"]
    if abs(difference) < 1e-6:
        raise RocError("equal_aucs", option="versus")
    if difference < 0 and alternative == "greater":
        raise RocError("aucs_reversed", option="alternative")


def _estimate(given: dict[str, float], ratio: float, alpha: float) -> StudyPlan:
    if unused := [name for name in ("power", "versus", "correlation") if name in given]:
        raise RocError("test_or_estimate", options=unused)
    rates = given.get("sensitivity"), given.get("specificity")
    if ("auc" in given) == (rates != (None, None)):
        raise RocError("what_to_estimate")
    if ("margin" in given) == ("cases" in given):
        raise RocError("margin_or_cases")
    aim = (
        AucPrecision(given["auc"], ratio, alpha)
        if "auc" in given
        else RatePrecision(*rates, ratio, alpha)
    )
    if "margin" in given:
        return StudyPlan(aim, aim.cases_for(given["margin"]), given["margin"], "cases")
    return StudyPlan(aim, given["cases"], aim.achieved(given["cases"]), "margin")
