import math

import numpy as np
import pytest
import reference
import statsmodels.api as sm

from clinroc_jupyter._stats.regression.risk import reclassify

MEASURES = ("nri", "nri_events", "nri_nonevents", "idi")


def simulated(rows=200):
    random = np.random.default_rng(0)
    case = random.random(rows) < 0.4
    old = random.uniform(0.2, 0.7, rows).round(1)
    return old, (old + random.uniform(-0.2, 0.15, rows) + 0.08 * case).round(1), case


def numbers(found):
    return [(getattr(found, key).value, getattr(found, key).se) for key in MEASURES]


@reference.cases("nri_idi")
def test_agrees_with_hmisc(case):
    table = reference.data(case)
    old, new = table[case["scores"]].to_numpy().T
    found = reclassify(
        old, new, (table["type"] == "Yes").to_numpy(), None, None, 0.95, frequency=False
    )
    for key in MEASURES:
        reference.check(case, key, getattr(found, key).value)
        reference.check(case, f"{key}_se", getattr(found, key).se)


def test_counts_equal_repeated_rows():
    sample = simulated()
    count = np.random.default_rng(1).integers(0, 4, 200)
    repeated = reclassify(
        *(column.repeat(count) for column in sample), None, None, 0.95, frequency=False
    )
    counted = reclassify(*sample, 1.0 * count, None, 0.95, frequency=True)
    np.testing.assert_allclose(numbers(counted), numbers(repeated))


def test_robust_errors_are_those_of_a_regression_on_the_outcome():
    old, new, case = np.tile(simulated(), 4)
    case = case.astype(bool)
    weight, patient = np.random.default_rng(1).uniform(1, 9, 800), np.arange(800) // 4
    found = reclassify(old, new, case, weight, patient, 0.95, frequency=False)
    for estimate, change in [(found.idi, new - old), (found.nri, np.sign(new - old))]:
        fit = sm.WLS(change, sm.add_constant(1.0 * case), weight).fit(
            cov_type="cluster", cov_kwds={"groups": patient, "use_correction": False}
        )
        assert estimate.value == pytest.approx(fit.params[1])
        assert estimate.se == pytest.approx(fit.bse[1] * math.sqrt(200 / 199))
        assert estimate.method == "robust-wald"


def test_limits_stay_possible_and_no_spread_gives_no_interval():
    case = np.arange(12) < 6
    new = np.array([0.6] * 5 + [0.4] * 7)
    found = reclassify(np.full(12, 0.5), new, case, None, None, 0.95, frequency=False)
    assert (found.nri_events.high, found.nri.high, found.nri_nonevents.value) == (1, 2, 1)
    assert "in controls    1.000 (no interval)" in repr(found)


def test_a_single_case_has_no_interval_and_none_has_no_value():
    old, new, _ = simulated()
    one = reclassify(old, new, np.arange(200) == 0, None, None, 0.95, frequency=False)
    assert math.isnan(one.idi.low)
    assert not math.isnan(one.nri_nonevents.low)
    assert math.isnan(
        reclassify(old, new, np.zeros(200, bool), None, None, 0.95, frequency=False).nri.value
    )
