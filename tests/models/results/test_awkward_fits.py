"""Rare signs, heaped markers, gaps and empty models: each has a right number, or none."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from clinroc_jupyter import Model, RocError, roc
from clinroc_jupyter._stats.regression import logistic
from clinroc_jupyter._stats.regression.spline import place_knots

SIGN = pd.DataFrame({"ill": [1] * 30 + [0] * 30, "sign": [1] * 6 + [0] * 54})


def simulated(rows=80):
    random = np.random.default_rng(1)
    age, marker = random.normal(60, 9, rows), np.exp(random.normal(3, 1, rows))
    grade = random.choice(["I", "II", "III"], rows)
    ill = np.log(marker) - 3 + (grade == "III") + random.logistic(size=rows) > 0.5
    days = random.exponential(5, rows)
    return pd.DataFrame({"ill": ill * 1, "age": age, "CA": marker, "grade": grade, "days": days})


def test_firths_interval_for_a_sign_that_no_control_has():
    result = roc("ill", Model("sign", estimator="firth"), data=SIGN, cv="none")
    for kind in ("coefficients", "univariable"):
        row = result.table(kind).iloc[-1]
        assert row["odds_ratio"] == pytest.approx(16.18, abs=0.005)
        assert row["odds_ratio_low"] == pytest.approx(1.77, abs=0.005)
        assert row["odds_ratio_high"] == pytest.approx(2150, rel=0.005)
        assert row["p_value"] == pytest.approx(0.009, abs=0.0005)
    assert "profile penalised likelihood" in str(result.methods())


def test_firths_selection_goes_by_the_p_value_that_is_printed():
    data = SIGN.assign(other=np.arange(60) % 2)
    model = Model(["sign", "other"], estimator="firth", select="univariable")
    assert list(roc("ill", model, data=data, cv="none").table("selection")["selected"]) == [1, 0]


def test_firths_profile_agrees_with_a_general_optimiser():
    data = simulated(40)
    x = np.column_stack([np.ones(40), data["age"] / 10, np.log(data["CA"]), data["grade"] == "II"])
    data["second"] = x[:, 3]

    def loss(coefficients):
        linear = x @ coefficients
        p = 1 / (1 + np.exp(-linear))
        penalty = np.linalg.slogdet((x.T * p * (1 - p)) @ x)[1] / 2
        return np.logaddexp(0, linear).sum() - data["ill"].to_numpy() @ linear - penalty

    best = optimize.minimize(loss, np.zeros(4), tol=1e-9).fun

    def statistic(column, value):
        held = optimize.minimize(lambda b: loss(np.insert(b, column, value)), np.zeros(3), tol=1e-9)
        return 2 * (held.fun - best)

    model = Model(["age", "log(CA)", "second"], estimator="firth", per={"age": 10})
    table = roc("ill", model, data=data, cv="none", level=0.9).table("coefficients")
    for column, row in table.iterrows():
        assert row["p_value"] == pytest.approx(stats.chi2.sf(statistic(column, 0), 1), abs=1e-5)
        for limit in row[["odds_ratio_low", "odds_ratio_high"]] if column else ():
            assert statistic(column, np.log(limit)) == pytest.approx(stats.chi2.ppf(0.9, 1), 1e-4)


def test_knots_pass_over_a_heap_at_an_end():
    values = np.array([0.0] * 24 + list(range(1, 17)))
    assert place_knots(values, 3).tolist() == [1, 9, 12]
    assert place_knots(-values, 3).tolist() == [-12, -9, -1]
    data = pd.DataFrame({"ill": np.arange(40) % 3 == 0, "x": values})
    result = roc("ill", Model("spline(x)"), data=data, resamples=100, cv="optimism")
    assert "1, 9 and 12" in str(result.methods())


@pytest.mark.parametrize("count", [3, 4, 5, 6, 7])
def test_enough_distinct_values_always_give_the_knots_asked_for(count):
    random = np.random.default_rng(count)
    for _ in range(50):
        distinct = random.integers(count, 25)
        values = np.repeat(np.arange(distinct), 1 + random.geometric(0.5, distinct) ** 3)
        assert len(place_knots(values * 1.0, count)) == count


def test_what_the_footnote_fills_in_gives_the_risk_of_predict(tmp_path):
    data = simulated()
    data.loc[:5, "CA"] = np.nan
    data["grade"] = ["I"] * 39 + ["III"] * 20 + ["II"] * 19 + [None] * 2  # a median between two
    order = {"grade": ["I", "II", "III"]}
    model = Model(["log(CA)", "grade"], "lasso", penalty=1e-4)
    result = roc("ill", model, data=data, cv="none", missing="keep", order=order)
    result.export(tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    value, grade = re.search(r"enter CA = ([\d.]+) and grade = (I+)", text).groups()
    equation = re.search(r"logit\(P\) = ([^\n]*?\[grade = III\])", text)[1]
    equation = re.sub(r"\[grade = (I+)\]", lambda level: str(int(level[1] == grade)), equation)
    linear = eval(equation.replace("×", "*").replace("ln(CA)", str(np.log(float(value)))))
    expected = result.predict({"CA": np.nan, "grade": None}).iloc[0]
    assert 1 / (1 + np.exp(-linear)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "selection", [{"select": "univariable < 0.0001"}, {"select": "lasso", "penalty": 0.9}]
)
def test_a_cox_model_that_keeps_nothing_still_has_its_tables_and_paper(selection, tmp_path):
    data, model = simulated(), Model(["age", "CA"], "cox", **selection)
    result = roc("ill", model, data=data, time="days", horizons=2, cv="none", resamples=100)
    assert result.table("coefficients").empty
    assert len(result.table("univariable")) == 2
    assert result.predict(data).nunique() == 1
    result.export(tmp_path / "paper.docx")
    assert "retained no candidate predictor" in str(result.results())


def test_no_risk_is_predicted_from_an_infinite_estimate():
    result = roc("ill", Model("sign"), data=SIGN, cv="none")
    assert result.predict({"sign": 0}).iloc[0] == pytest.approx(24 / 54)
    with pytest.raises(RocError, match="firth") as raised:
        result.predict({"sign": 1})
    assert raised.value.code == "risk_not_estimable"


def test_a_fit_that_stopped_short_has_no_estimates(monkeypatch):
    monkeypatch.setattr(logistic, "_MOST_STEPS", 3)
    result = roc("ill", Model(["age", "log(CA)"]), data=simulated(), cv="none")
    assert "convergence" in [note.code for note in result.notes]
    assert result.table("coefficients")[["coefficient", "p_value", "lr_p"]].isna().all(axis=None)
