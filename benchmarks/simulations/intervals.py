"""How often each 95% interval holds the truth, and its mean width. Scores are binormal."""

import numpy as np
from scipy.special import expit, ndtr, ndtri
from scipy.stats import norm

from clinroc_jupyter import roc
from simulations.parts import Part, binormal, coverage, judged, resampling

GRID = np.linspace(-12, 16, 28_001)


def auc_study(random, cases, controls, spread, auc):
    y, x = binormal(random, cases, controls, auc, spread)
    found = {
        ci: roc(y, x, ci=ci, **resampling(random)).auc()
        for ci in ("auto", "delong", "bootstrap", "bca")
    }
    results = {ci: judged(estimate, auc) for ci, estimate in found.items()}
    # Without the score limit, auto is DeLong on the logit scale.
    auto = found["auto"]
    if auto.method == "delong-newcombe":
        margin = ndtri(0.975) * auto.se / (auto.value * (1 - auto.value))
        low, high = expit(np.log(auto.value / (1 - auto.value)) + np.array([-margin, margin]))
        return results | {"logit alone": (low <= auc <= high, high - low)}
    return results | {"logit alone": results["auto"]}


def repeated_study(random, patients, rows, auc):
    """Half of the variance lies between patients."""
    patient = np.repeat(np.arange(patients), rows)
    y, shift = patient % 2, ndtri(auc) * np.sqrt(2)
    x = y * shift + (random.normal(size=patients)[patient] + random.normal(size=len(y))) / np.sqrt(
        2
    )
    whole = roc(y, x, id=patient, **resampling(random))
    return {
        "AUC, with id": judged(whole.auc(), auc),
        "AUC, id left out": judged(roc(y, x).auc(), auc),
        "sensitivity, with id": judged(whole.at(shift / 2).sensitivity, ndtr(shift / 2)),
    }


def curve_study(random, cases, controls, auc):
    shift = ndtri(auc) * np.sqrt(2)
    y, x = binormal(random, cases, controls, auc)
    analysis = roc(y, x, **resampling(random))
    rates = np.linspace(0, 0.2, 4001)
    partial = np.trapezoid(ndtr(shift + ndtri(rates)), rates)
    weighted = roc(y, x, weight=random.lognormal(0, 0.6, len(y)), **resampling(random))
    return {
        "partial AUC, specificity ≥ 0.8": judged(
            analysis.partial_auc(specificity=(0.8, 1)), partial
        ),
        "sensitivity at specificity 0.9 (the band)": judged(
            analysis.sensitivity_at(0.9), ndtr(shift + ndtri(0.1))
        ),
        "binormal AUC": judged(analysis.auc(smooth=True), auc),
        "AUC, sampling weights": judged(weighted.auc(), auc),
        "sensitivity, sampling weights": judged(
            weighted.at(shift / 2).sensitivity, ndtr(shift / 2)
        ),
    }


def cutoff_study(random, cases, controls, auc):
    shift = ndtri(auc) * np.sqrt(2)
    y, x = binormal(random, cases, controls, auc)
    other = 0.6 * (x - shift * y) + 0.8 * random.normal(size=len(y)) + y
    analysis = roc(y, {"x": x, "other": other}, **resampling(random))
    point, right = analysis.at(shift / 2, "x", prevalence=0.05), ndtr(shift / 2)
    chosen, odds = roc(y, x, **resampling(random)).table("cutoffs").iloc[0], right / (1 - right)
    difference = auc - ndtr(1 / np.sqrt(2))
    return {
        "sensitivity (Wilson)": judged(point.sensitivity, right),
        "LR+ (log)": judged(point.lr_positive, odds),
        "PPV at 5% (Mercaldo)": judged(point.ppv, odds / (odds + 19)),
        "Youden index at a given cut-off": judged(point.youden, 2 * right - 1),
        "Youden's cut-off": (
            chosen.cutoff_low <= shift / 2 <= chosen.cutoff_high,
            chosen.cutoff_high - chosen.cutoff_low,
        ),
        **{
            f"difference ({method})": judged(
                analysis.compare("x", "other", method=method).difference, difference
            )
            for method in ("delong", "bootstrap")
        },
    }


def risk_study(random, n, prevalence):
    """Calibrated probabilities with an AUC of 0.8, in a sample whose prevalence varies."""
    shift = 1.19

    def risk(x):
        return expit(np.log(prevalence / (1 - prevalence)) + shift * (x - shift / 2))

    y = random.random(n) < prevalence
    analysis = roc(y, risk(random.normal(shift * y)), **resampling(random))
    ill, well = prevalence * norm.pdf(GRID - shift), (1 - prevalence) * norm.pdf(GRID)
    p, found = risk(GRID), analysis.calibration()
    tp, fp = prevalence * norm.sf(GRID - shift), (1 - prevalence) * norm.sf(GRID)
    benefit = np.interp(0.1, p, tp - fp / 9)
    return {
        "net benefit at 10%": judged(analysis.net_benefit(0.1).iloc[0], benefit),
        "O/E": judged(found.oe_ratio, 1),
        "Brier": judged(found.brier, np.trapezoid(ill * (1 - p) ** 2 + well * p**2, GRID)),
        "slope": judged(found.slope, 1),
        "intercept": judged(found.intercept, 0),
        "average precision": judged(
            analysis.average_precision(), np.trapezoid(tp / (tp + fp) * ill, GRID) / prevalence
        ),
        "F1 at a given cut-off": judged(
            analysis.at(0.3).f1, np.interp(0.3, p, 2 * tp / (tp + fp + prevalence))
        ),
    }


def averages_study(random, n, auc):
    """Three classes of 50%, 30% and 20% that all have one AUC, as every average then has."""
    y = random.choice(3, n, p=[0.5, 0.3, 0.2])
    scores = random.normal(np.eye(3)[y] * ndtri(auc) * np.sqrt(2))
    analysis = roc(y, scores, classes=[0, 1, 2], **resampling(random))
    grouped = roc(y == 0, scores[:, 0], by=np.arange(n) % 3).auc(average="grouped")
    averages = ("macro", "micro", "weighted", "hand-till")
    return {a: judged(analysis.auc(average=a), auc) for a in averages} | {
        "grouped": judged(grouped, auc)
    }


def censored_study(random, n, censoring):
    """The hazard is exp(score) / 2, the horizon 1, and the hazard of censoring constant."""
    x = random.normal(size=n)
    event, lost = random.exponential(2 / np.exp(x)), random.exponential(1 / censoring, n)
    followup = {"time": np.minimum(event, lost), "horizons": 1}
    analysis = roc(event <= lost, x, **followup, **resampling(random))
    free = np.exp(-np.exp(GRID) / 2)
    ill, well = (own / own.sum() for own in (norm.pdf(GRID) * (1 - free), norm.pdf(GRID) * free))
    point = analysis.at(0)
    return {
        "AUC": judged(analysis.auc(), ill @ (np.cumsum(well) - well / 2)),
        "sensitivity": judged(point.sensitivity, ill[GRID >= 0].sum()),
        "specificity": judged(point.specificity, well[GRID < 0].sum()),
    }


SIZES = [(15, 15), (20, 80), (100, 100), (15, 300)]
PARTS = {
    "auc": Part(
        auc_study,
        coverage,
        "cases, controls, cases' SD, AUC",
        [(*size, sd, auc) for sd in (1, 2) for size in SIZES for auc in (0.7, 0.9, 0.97)],
        named=("delong", "bootstrap", "bca", "logit alone"),
    ),
    "repeated": Part(
        repeated_study,
        coverage,
        "patients, rows each, AUC",
        [(30, 4, 0.8), (100, 4, 0.8), (100, 4, 0.95)],
        named=("AUC, id left out",),
    ),
    "curve": Part(curve_study, coverage, "cases, controls, AUC", [(20, 80, 0.8), (100, 100, 0.8)]),
    "cutoff": Part(
        cutoff_study,
        coverage,
        "cases, controls, AUC",
        [(20, 80, 0.8), (100, 100, 0.8)],
        named=("difference (bootstrap)",),
    ),
    "risk": Part(risk_study, coverage, "patients, prevalence", [(100, 0.3), (500, 0.3)]),
    "averages": Part(
        averages_study, coverage, "patients, AUC", [(60, 0.8), (300, 0.8), (300, 0.95)]
    ),
    "censored": Part(
        censored_study,
        coverage,
        "patients, hazard of censoring",
        [(60, 0.5), (300, 0.5), (300, 1.5)],
    ),
}
