"""The test of equal rates, against SciPy and Donner's formula."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency, f

from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.groups.rates import compare_rates

RANDOM = np.random.default_rng(3)
GROUP = RANDOM.integers(3, size=90)
RIGHT = RANDOM.random(90) < 0.5 + 0.15 * GROUP


def pearson(right, group):
    counts = [[np.sum((group == g) & (right == r)) for r in (0, 1)] for g in np.unique(group)]
    return chi2_contingency(counts, correction=False)


def test_independent_patients_get_pearson_s_test():
    assert compare_rates(RIGHT, GROUP, Design()).p_value == pytest.approx(pearson(RIGHT, GROUP)[1])


@pytest.mark.parametrize("weight", [1e-9, 1, 1e6])
def test_equal_weights_of_any_size_give_pearson_s_statistic(weight):
    test = compare_rates(RIGHT, GROUP, Design(np.full(90, float(weight))))
    assert test.statistic == pytest.approx(pearson(RIGHT, GROUP)[0])
    assert test.p_value == pytest.approx(f.sf(test.statistic / 2, 2, 2 * 89))


def test_copies_of_a_patient_s_row_add_nothing():
    thrice = np.repeat(np.arange(90), 3)
    repeated = compare_rates(RIGHT[thrice], GROUP[thrice], Design(patient=thrice))
    counted = compare_rates(RIGHT, GROUP, Design(np.full(90, 3.0), True, np.arange(90)))
    assert repeated.statistic == pytest.approx(pearson(RIGHT, GROUP)[0])
    assert counted.p_value == pytest.approx(repeated.p_value)


def test_two_eyes_a_patient_divide_the_statistic_by_one_plus_their_correlation():
    other = np.where(np.random.default_rng(4).random(90) < 0.8, RIGHT, ~RIGHT)
    right, group = np.append(RIGHT, other), np.tile(GROUP, 2)
    correlation = np.corrcoef(right, np.append(other, RIGHT))[0, 1]
    test = compare_rates(right, group, Design(patient=np.tile(np.arange(90), 2)))
    assert test.statistic == pytest.approx(pearson(right, group)[0] / (1 + correlation))


def test_one_group_has_no_test_and_no_error_anywhere_is_no_difference():
    assert np.isnan(compare_rates(RIGHT, 0 * GROUP, Design()).p_value)
    assert compare_rates(RIGHT | True, GROUP, Design()).p_value == 1
