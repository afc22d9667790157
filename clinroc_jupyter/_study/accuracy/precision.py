"""The precision-recall curve, at the stated prevalence if there is one."""

from clinroc_jupyter._stats.bootstrap import CurveStatistic
from clinroc_jupyter._stats.counts import ratio
from clinroc_jupyter._stats.regression import risk
from clinroc_jupyter._stats.results import Estimate, Floats
from clinroc_jupyter._stats.roc import areas
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study


def prevalence(study: Study, key: Key) -> float:
    """The precision of a score that knows nothing."""
    counts = risk.at_prevalence(study.sample.curve(key).counts, study.choice.prevalence)
    return float(counts.cases / (counts.cases + counts.controls))


def precision(study: Study, key: Key) -> Floats:
    """The PPV at each step of the curve; NaN at the first, where nobody is positive."""
    counts = risk.at_prevalence(study.sample.curve(key).counts, study.choice.prevalence)
    return ratio(counts.tp, counts.tp + counts.fp)


def average_precision(study: Study, key: Key) -> Estimate:
    """The area under that curve. The micro average pools the classes, so it has no prevalence."""
    roc_curve, stated = study.sample.roc_curve(key), study.choice.prevalence
    if stated is None or key.average == "micro":
        return roc_curve.average_precision()
    return roc_curve.estimates(("precision", stated), _area(stated), detail="cases")[0]


def legend_area(study: Study, key: Key) -> Estimate:
    """The same without a new bootstrap: at a stated prevalence it has no interval."""
    roc_curve, stated = study.sample.roc_curve(key), study.choice.prevalence
    if stated is None or key.average == "micro" or not roc_curve.defined:
        return roc_curve.average_precision()
    return Estimate(float(roc_curve.observed(_area(stated))), level=study.sample.settings.level)


def _area(prevalence: float) -> CurveStatistic:
    return lambda counts: areas.average_precision(risk.at_prevalence(counts, prevalence))
