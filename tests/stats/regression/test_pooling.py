import numpy as np
import pytest
from scipy import stats

from clinroc_jupyter._stats.regression.pooling import Rubin, pooled_chi_square, pooled_roots
from clinroc_jupyter._stats.significance import chi_square


def test_rubins_variance_and_small_sample_freedom_are_those_of_mice():
    # pool.scalar(c(.5, .8, .6, .9, .4), c(.04, .05, .045, .05, .04), n = 32, k = 2)
    rubin = Rubin(np.array([[0.5], [0.8], [0.6], [0.9], [0.4]]), np.array([[0.045]]), 30)
    assert rubin.covariance[0, 0] == pytest.approx(0.0966)
    assert rubin.freedom(np.ones(1)) == pytest.approx(6.779469466)
    expected = 2 * stats.t.sf(0.64 / np.sqrt(0.0966), 6.779469466)
    assert rubin.wald(np.array([True])).p_value == pytest.approx(expected)


def test_pooled_tests_of_several_terms_keep_their_level():
    """Half of the information is missing: estimates vary as much between imputations as within."""
    random, p_values = np.random.default_rng(0), []
    for _ in range(1000):
        estimates = random.normal(0, np.sqrt(2), 3) + random.normal(size=(20, 3))
        each = [chi_square("wald", one @ one, 3) for one in estimates]
        tests = Rubin(estimates, np.eye(3), 1e6).wald(np.ones(3, bool)), pooled_chi_square(each)
        p_values.append([test.p_value for test in tests])
    wald, combined = np.mean(np.array(p_values) < 0.05, axis=0)
    assert 0.035 < wald < 0.065
    assert 0.03 < combined < 0.08


def test_imputations_that_agree_give_the_complete_datas_test():
    assert pooled_chi_square([chi_square("wald", 7, 2)] * 5).p_value == pytest.approx(np.exp(-3.5))
    assert pooled_roots(np.full(5, -2.0)) == pytest.approx(2 * stats.norm.sf(2))
