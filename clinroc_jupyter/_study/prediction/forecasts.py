"""What only probabilities have: calibration, net benefit and reclassification."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._models.fitting.cox import TIMED_FAMILIES
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.regression import calibration as fit
from clinroc_jupyter._stats.regression import risk
from clinroc_jupyter._stats.regression.risk import Reclassification, reclassify
from clinroc_jupyter._stats.results import Estimate, Floats, wald
from clinroc_jupyter._study import risks
from clinroc_jupyter._study.curves.allowance import REFITTING
from clinroc_jupyter._study.curves.curve import Curve, HorizonCurve
from clinroc_jupyter._study.prediction import headline
from clinroc_jupyter._study.prediction.nesting import are_nested
from clinroc_jupyter._study.prediction.validation import Validation
from clinroc_jupyter._study.request.settings import as_list, share
from clinroc_jupyter._study.risks import not_a_risk
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

THRESHOLDS = np.arange(1, 100) / 100
_MOST_FOR_CURVES = 10_000  # resamples; each keeps three values a threshold


def _curve(sample: Sample, key: Key, what: str) -> Curve:
    score = sample.scores[key.name]
    if not score.probabilities:
        raise not_a_risk(score)
    curve = sample.curve(key)
    if isinstance(curve, HorizonCurve) and not curve.followup.at_risk(curve.horizon):
        raise RocError("nobody_at_horizon", what=Phrase(f"subject.{what}"), horizon=curve.horizon)
    if not curve.defined:
        raise RocError("needs_both_classes", what=Phrase(f"subject.{what}"))
    return curve


def smooth(sample: Sample, key: Key) -> tuple[fit.Smooth, fit.Bins]:
    curve = _curve(sample, key, "calibration")
    rows, design = (curve.score, curve.case, curve.weighted.weight), curve.weighted
    return sample.remembered(
        ("smooth", key),
        lambda: (
            fit.smooth(*rows, frequency=design.frequency),
            fit.bins(*rows, sample.settings.level, design.patient, frequency=design.frequency),
        ),
    )


def calibration(sample: Sample, key: Key) -> fit.Calibration:
    curve = _curve(sample, key, "calibration")

    def compute() -> fit.Calibration:
        design, (line, _) = curve.weighted, smooth(sample, key)
        rows = curve.score, curve.case, design.weight, design.patient
        slope, intercept = fit.slope_and_intercept(
            *rows, sample.settings.level, frequency=design.frequency
        )
        measures: dict[str, Any] = {"slope": slope, "intercept": intercept}
        measures |= {"ici": line.ici, "e90": line.e90, "emax": line.emax}
        measures["spiegelhalter_p"] = fit.spiegelhalter(*rows, frequency=design.frequency)
        if isinstance(curve, HorizonCurve):
            measures |= risks.overall(curve)
            return risks.HorizonCalibration(**measures)
        statistic = risk.brier_and_oe(curve.thresholds)
        brier, oe_ratio = curve.estimates("brier", statistic, 2, stratified=False)
        return fit.Calibration(brier=brier, oe_ratio=oe_ratio, **measures)

    return sample.remembered(("calibration", key), lambda: _corrected(sample, key, compute()))


def updates(sample: Sample, key: Key) -> dict[str, fit.Update]:
    """At a horizon, the rows are weighted for censoring as in ``calibration``."""
    curve = _curve(sample, key, "calibration")
    rows = curve.score, curve.case, curve.weighted.weight
    return sample.remembered(("updates", key), lambda: fit.updates(*rows))


def _less(estimate: Estimate, optimism: float, lowest: float = -math.inf) -> Estimate:
    value, low, high = np.maximum(
        np.array([estimate.value, estimate.low, estimate.high]) - optimism, lowest
    )
    return replace(estimate, value=value, low=low, high=high, method="optimism-corrected")


def _corrected(sample: Sample, key: Key, measures: fit.Calibration) -> fit.Calibration:
    """A model fits its own rows by construction: they give no test, and a slope of 1."""
    if sample.is_apparent(key) or not sample.testable(key):
        measures = replace(measures, spiegelhalter_p=math.nan)
    if headline.leads_with(sample, key) is None:
        return measures
    resamples = Validation.of(sample, key).resamples
    assert resamples is not None
    brier = _less(measures.brier, resamples.brier, 0)
    measures = replace(measures, slope=_less(measures.slope, resamples.slope), brier=brier)
    if isinstance(measures, risks.HorizonCalibration):
        ipa = _less(measures.ipa, -resamples.brier / measures.brier_null.value)
        return replace(measures, ipa=ipa)
    return measures


def linear_slope(sample: Sample, key: Key) -> Estimate | None:
    """A Cox model's calibration slope over all of follow-up (van Houwelingen, 2000)."""
    model, rows = sample.scores[key.name].predictions, sample.rows(key)
    if model is None or not model.model.is_cox:
        return None
    family = TIMED_FAMILIES[model.model.estimator](sample.followup(rows), sample.horizons)
    cox = family.regression(model.scores[rows, :1])
    value = math.nan if math.isnan(cox.se[0]) else cox.coefficients[0]
    slope = wald(value, cox.se[0], sample.settings.level, "wald")
    if headline.leads_with(sample, key) is None or model.validation.resamples is None:
        return slope
    return _less(slope, model.validation.resamples.linear_slope)


def decision_curve(study: Study, key: Key, given: Any = None) -> pd.DataFrame:
    """Net benefit at the stated prevalence, if there is one (Vickers and Elkin, 2006)."""
    sample, prevalence = study.sample, study.choice.prevalence
    curve, thresholds = _curve(sample, key, "decision"), THRESHOLDS
    if given is not None:
        listed = as_list(given) or [given]
        thresholds = np.array(
            [share(threshold, "thresholds", 0.2, what="threshold") for threshold in listed]
        )
    benefits = _net_benefit(sample, key, thresholds, prevalence)
    return pd.DataFrame(
        {
            "threshold": thresholds,
            "net_benefit": [estimate.value for estimate in benefits],
            "low": [estimate.low for estimate in benefits],
            "high": [estimate.high for estimate in benefits],
            "treat_all": risk.treat_all(risk.at_prevalence(curve.counts, prevalence), thresholds),
        }
    )


def _net_benefit(
    sample: Sample, key: Key, thresholds: Floats, prevalence: float | None
) -> list[Estimate]:
    """One bootstrap serves every prevalence, so that typing another never resamples."""
    curve, level, plan = sample.curve(key), sample.settings.level, sample.settings.plan
    statistic = risk.treated(curve.thresholds, thresholds)
    restated = partial(risk.net_benefit, thresholds=thresholds, prevalence=prevalence)
    if not curve.enough:
        return [Estimate(value, level=level) for value in restated(curve.observed(statistic))]
    if len(thresholds) > 10:
        plan = replace(plan, resamples=min(plan.resamples, _MOST_FOR_CURVES))
    asked = ("treated", key, thresholds.tobytes())
    runs = sample.remembered(asked, lambda: curve.resample(statistic, stratified=False, plan=plan))

    def estimates() -> list[Estimate]:
        value, replicates = restated(runs.value), restated(runs.replicates)
        influence = None if runs.influence is None else restated(runs.influence)
        scaled = replace(runs, value=value, replicates=replicates, influence=influence)
        return scaled.estimates(level)

    return sample.remembered((*asked, prevalence), estimates)


def reclassification(sample: Sample, old: Key, new: Key) -> Reclassification:
    """Of held-out risks. There is no interval where it would be a test that is not valid."""
    first, second = (_curve(sample.held_out, key, "reclassification") for key in (old, new))
    of_first, of_second = second.rows[first.rows], first.rows[second.rows]
    design = first.design.take(of_first)
    if old.horizon is not None:
        design = Design(sample.followup(first.rows & second.rows).weights(old.horizon))
    changes = reclassify(
        first.score[of_first],
        second.score[of_second],
        first.case[of_first],
        design.weight,
        design.patient,
        sample.settings.level,
        frequency=design.frequency,
    )
    valid = sample.testable(old, new) and not are_nested(sample, old, new)
    refitted = (first.cross_validated or second.cross_validated) and sample.settings.ci == "auto"
    if valid and not refitted:
        return changes

    def allowed(name: str, estimate: Estimate) -> Estimate:
        if not valid:
            return Estimate(estimate.value, level=estimate.level)
        reach, bound = (
            np.array([estimate.low, estimate.high]) - estimate.value,
            1 if "_" in name else 2,
        )
        low, high = np.clip(estimate.value + REFITTING * reach, -bound, bound)
        return replace(estimate, low=low, high=high, se=REFITTING * estimate.se)

    return Reclassification(**{name: allowed(name, e) for name, e in vars(changes).items()})
