"""What simulated studies of the size that ``sample_size`` asks for really achieve.

Each is analysed as ``roc()`` would by default: its test of 0.5, DeLong's paired test, its AUC
interval, and Wilson's interval. Markers are normal, with the spread in cases as stated.
"""

import numpy as np
from scipy.special import ndtri
from scipy.stats import binom, rankdata
from statsmodels.stats.proportion import proportion_confint

from clinroc_jupyter import sample_size
from clinroc_jupyter._stats.roc.auc_intervals import closed_form

# The keywords of sample_size, and the cases' standard deviation over the controls'.
SETTINGS = [
    ({"auc": 0.6, "power": 0.8}, 1),
    ({"auc": 0.7, "power": 0.9}, 1),
    ({"auc": 0.7, "power": 0.9}, 2),
    ({"auc": 0.7, "power": 0.8, "ratio": 2}, 2),
    ({"auc": 0.7, "power": 0.8, "ratio": 4}, 1),
    ({"auc": 0.7, "power": 0.8, "ratio": 4}, 2),
    ({"auc": 0.8, "power": 0.8}, 1),
    ({"auc": 0.9, "power": 0.8}, 1),
    ({"auc": 0.85, "versus": 0.75, "correlation": 0.5, "power": 0.8}, 1),
    ({"auc": 0.8, "versus": 0.75, "correlation": 0.8, "power": 0.9, "ratio": 2}, 1),
    ({"auc": 0.95, "versus": 0.75, "correlation": 0.7, "power": 0.8}, 1),
    ({"auc": 0.85, "versus": 0.75, "correlation": 0.5, "power": 0.8, "ratio": 4}, 2),
    ({"auc": 0.8, "margin": 0.05}, 1),
    ({"auc": 0.8, "margin": 0.05, "ratio": 4}, 2),
    ({"auc": 0.95, "margin": 0.05}, 1),
    ({"sensitivity": 0.8, "margin": 0.05}, None),
    ({"specificity": 0.9, "margin": 0.05, "prevalence": 0.2}, None),
    ({"sensitivity": 0.95, "margin": 0.1}, None),
]


def _placements(cases, controls):
    """For studies in lines: each patient's share of the other class that is ranked rightly."""
    ranks, m, n = rankdata(np.hstack([cases, controls]), axis=1), cases.shape[1], controls.shape[1]
    of_cases = (ranks[:, :m] - rankdata(cases, axis=1)) / n
    return of_cases, 1 - (ranks[:, m:] - rankdata(controls, axis=1)) / m


def _estimate(of_cases, of_controls):
    variance = sum(part.var(axis=1, ddof=1) / part.shape[1] for part in (of_cases, of_controls))
    return of_cases.mean(axis=1), np.sqrt(variance)


def achieved(request, spread, studies):
    """The share of studies that reject rightly, or the mean half-width of their intervals."""
    plan = sample_size(**request)
    if "auc" not in request:  # summed over the binomial distribution, with no simulation error
        rate = request.get("sensitivity") or request["specificity"]
        size = plan.cases if "sensitivity" in request else plan.controls
        low, high = proportion_confint(np.arange(size + 1), size, method="wilson")
        return binom.pmf(np.arange(size + 1), size, rate) @ (high - low) / 2

    random, r = np.random.default_rng(0), request.get("correlation", 0)
    cases, controls = (
        random.multivariate_normal([0, 0], [[1, r], [r, 1]], (studies, size), method="cholesky")
        for size in (plan.cases, plan.controls)
    )

    def marker(k, auc):
        shift = ndtri(auc) * np.hypot(1, spread)
        return _placements(spread * cases[..., k] + shift, controls[..., k])

    first = marker(0, plan.auc)
    if "versus" in request:
        second = marker(1, request["versus"])
        difference, se = _estimate(first[0] - second[0], first[1] - second[1])
        return np.mean(difference > ndtri(0.975) * se)
    auc, se = _estimate(*first)
    sizes = (np.full(studies, float(size)) for size in (plan.cases, plan.controls))
    found = closed_form(auc, se, *sizes, 0.95, "delong", auto=True)
    if "margin" in request:
        return np.mean(found.high - found.low) / 2
    return np.mean((found.p_value < 0.05) & (auc > 0.5))


def measure(studies=10_000):
    """Rows of (work, peer, figure, target)."""
    rows = []
    for request, spread in SETTINGS:
        plan, aim = sample_size(**request), "power" if "power" in request else "margin"
        call = ", ".join(f"{name}={value}" for name, value in request.items())
        work = f"sample_size({call}): {aim} with {plan.cases} + {plan.controls}"
        peer = f"{studies:,} simulated studies, SD ratio {spread}" if spread else "binomial sum"
        rows.append((work, peer, float(achieved(request, spread, studies)), f"{request[aim]:g}"))
    return rows


if __name__ == "__main__":
    for work, peer, figure, target in measure():
        print(f"| {work} | {peer} | {figure:.3f} | {target} |")
