from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import chi2

from clinroc_jupyter import Model, RocError, roc
from tests.models.fitting.gaps import sheet

CANDIDATES = ["age", "log(CRP)", "ward", "noise", "other"]
DATA = sheet(gaps=False)


def analysed(select, *, cox=False, data=DATA, **options):
    model = Model(CANDIDATES, "cox" if cox else "logistic", select=select)
    timed = {"time": "days", "horizons": 1} if cox else {}
    return roc("died" if cox else "ill", model, data=data, **{"cv": "none"} | timed | options)


def kept(result):
    return set(result.table("selection").query("selected")["predictor"])


@cache
def maximum(terms, cox):
    """The log-likelihood and its number of slopes. No two times are tied."""
    rows = DATA.sort_values("days", ascending=False)
    columns = rows.assign(**{"log(CRP)": np.log(rows["CRP"])})[["died", *terms]]
    x = pd.get_dummies(columns, drop_first=True, dtype=float).to_numpy()[:, 1:]
    x, died, ill = x - x.mean(axis=0), rows["died"].to_numpy(), rows["ill"].to_numpy()

    def loss(coefficients):
        linear = coefficients[0] + x @ coefficients[1:]
        if cox:
            return died @ (np.logaddexp.accumulate(linear) - linear)
        return np.sum(np.logaddexp(0, linear) - ill * linear)

    return -minimize(loss, np.zeros(1 + x.shape[1])).fun, x.shape[1]


def p_value(others, term, *, cox):
    larger, smaller = (maximum(tuple(sorted(terms)), cox) for terms in ([*others, term], others))
    gain, df = np.subtract(larger, smaller)
    return chi2.sf(2 * gain, df)


def test_forward_by_aic_is_that_of_r():
    # step(glm(ill ~ 1, binomial), ~ age + log(CRP) + ward + noise + other, direction = "forward")
    assert kept(analysed("forward")) == {"log(CRP)", "ward", "other"}
    # The same from coxph(Surv(days, died) ~ 1)
    assert kept(analysed("forward", cox=True)) == set(CANDIDATES)


@pytest.mark.parametrize(("cox", "limit"), [(False, 0.05), (False, 0.001), (True, 0.01)])
def test_steps_by_p_are_those_of_a_plain_loop(cox, limit):
    chosen = []
    while p := {t: p_value(chosen, t, cox=cox) for t in CANDIDATES if t not in chosen}:
        if min(p.values()) >= limit:
            break
        chosen.append(min(p, key=p.get))
    assert kept(analysed(f"forward < {limit}", cox=cox)) == set(chosen)
    left = set(CANDIDATES)
    while p := {t: p_value(sorted(left - {t}), t, cox=cox) for t in left}:
        if max(p.values()) < limit:
            break
        left.remove(max(p, key=p.get))
    assert kept(analysed(f"backward < {limit}", cox=cox)) == left
    assert 0 < len(left) < len(CANDIDATES)


def test_every_resample_selects_anew_and_methods_says_how():
    result = analysed("Forward P<0.05", cv="optimism", resamples=20)
    shares = result.table("selection").set_index("predictor")["kept"]
    assert shares["log(CRP)"] == 1
    assert 0 < shares["other"] < 1
    assert "forward selection at a likelihood-ratio P < 0.05" in result.methods()


def test_forward_selection_pools_its_tests_and_passes_over_a_copy():
    data = sheet().assign(other=lambda frame: 2 * np.log(frame["CRP"]))
    assert len(kept(analysed("forward < 0.05", data=data.dropna())) & {"log(CRP)", "other"}) == 1
    result = analysed("forward < 0.05", data=sheet(), missing="keep")
    assert {"log(CRP)", "ward"} <= kept(result) <= set(CANDIDATES) - {"noise"}


@pytest.mark.parametrize("select", ["forward < 5", "lasso < 0.05", "sideways"])
def test_a_bad_rule_is_refused(select):
    with pytest.raises(RocError, match="forward < 0"):
        Model("age", select=select)
