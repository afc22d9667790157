import math

import numpy as np
import pytest
from cell_calls import Classifier, call, frame

from clinroc_jupyter import RocError

DF = frame("a", "b", "ALL", y=["mild, early", "severe", "mild"] * 2)
DF["urine"] = ["-", "+", "++"] * 2
DF["size"] = ["<1", "1-5", ">5"] * 2


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("positive: severe", "severe"),
        ("Positive ： SEVERE", "severe"),
        ("positive: mild, early", "mild, early"),
        ("positive: mild, early, mild、severe", ["mild, early", "mild", "severe"]),
        ("competing: `mild`; severe", ["mild", "severe"]),
        ("classes: severe, absent class, mild", ["severe", "absent class", "mild"]),
        ("train: Centre 1, north", "Centre 1, north"),
        ("train: 'NO'", "NO"),
        ("lower: all", True),
        ("lower: ALL", ["ALL"]),
        ("lower: B, a", ["b", "a"]),
        ("lower: Renamed", ["Renamed"]),
        ("order: urine = - < + < ++", {"urine": ["-", "+", "++"]}),
        ("order: urine=-<+<++<+++", {"urine": ["-", "+", "++", "+++"]}),
        ("order: size = <1 < 1-5 < >5", {"size": ["<1", "1-5", ">5"]}),
        ("order: URINE＝-，+；size = >5, <1", {"urine": ["-", "+"], "size": [">5", "<1"]}),
        ("missing: Keep", "keep"),
        ("cutoff: 5", 5),
        ("cutoff: －０．３１３０５", -0.31305),
        ("cutoff: 0.30000000000000004", 0.1 + 0.2),
        ("cutoff: -inf", -math.inf),
        ("cutoff: 10⁹", "10⁹"),
        ("cutoff: topleft", "topleft"),
        ("cutoff: specificity ≥ 90%", "specificity ≥ 90%"),
        ("cutoff: ++", "++"),
        ("cutoff: <=0.01", "<=0.01"),
        ("cutoff: '2'", "2"),
        ("cutoff: A = 5, ALL = sensitivity >= 0.9", {"a": 5, "ALL": "sensitivity >= 0.9"}),
        ("cutoff: a / x, y = 1e-3; a / 365 = <0.01", {"a / x, y": 1e-3, "a / 365": "<0.01"}),
        ("cost: 5", 5),
        ("cost: 5:2", 2.5),
        ("cost: 1/3", 1 / 3),
        ("prevalence: 7%", 0.07),
        ("prevalence: 0.05", 0.05),
        ("prevalence: 1/1000", 0.001),
        ("level: 99.9％", 0.999),
        ("exploratory: Yes", True),
        ("exploratory: false", False),
        ("exploratory: A, renamed／北京", ["a", "Renamed / 北京"]),
        ("exploratory: ALL", ["ALL"]),
        ("negative: mild, early", "mild, early"),
        ("probability: a, Renamed", ["a", "Renamed"]),
        ("cutoff: 55%", "55%"),
        ("cutoff: a = 55%, A/age >= 60 = 2", {"a": "55%", "a / age >= 60": 2}),
        ("horizons: 半年，1 year, 730", ["半年", "1 year", 730]),
        ("cv: Optimism", "optimism"),
        ("cv: none", "none"),
        ("cv: auto", "auto"),
        ("ci: BCa", "bca"),
        ("resamples: 500", 500),
        ("seed: 12345678901234567890123", 12345678901234567890123),
        ("n_jobs: -1", -1),
        ("cv: 10", 10),
        ("cv: 5×10", (5, 10)),
        ("cv: LOO", "loo"),
        ("cv: bootstrap", "bootstrap"),
        ("split: 7:3", 0.3),
        ("split: 2：1", 1 / 3),
        ("split: 25%", 0.25),
        ("split: .3", 0.3),
        ("by: Urine", "urine"),
        ("weight_type: frequency", "frequency"),
        ("horizons: 365", [365]),
        ("horizons: 365,730，0.5", [365, 730, 0.5]),
        ("language: zh", "zh"),
    ],
)  # fmt: skip
def test_an_option_is_its_keyword(line, expected):
    keywords = call(f"%%roc df\ny ~ a\ny ~ b as Renamed\ny ~ ALL\n{line}", df=DF).keywords
    del keywords["data"]
    key = line.replace("：", ":").split(":")[0].strip().lower()
    assert keywords == {key: expected}
    assert type(keywords[key]) is type(expected)


@pytest.mark.parametrize("key", ["by", "id", "weight", "time", "cv"])
def test_a_variable_as_an_option(key):
    value = np.arange(6)
    assert call(f"%%roc df\ny ~ a\n{key}: @v", df=DF, v=value).keywords[key] is value


def test_labels_with_two_readings():
    df = frame("a", y=["A", "B", "A, B"] * 2)
    with pytest.raises(RocError, match="two ways"):
        call("%%roc df\ny ~ a\npositive: A, B", df=df)
    assert call("%%roc df\ny ~ a\npositive: `A`, `B`", df=df).keywords["positive"] == ["A", "B"]
    assert call("%%roc df\ny ~ a\npositive: `A, B`", df=df).keywords["positive"] == "A, B"


def test_a_curve_called_all():
    df = frame("all", "b")
    with pytest.raises(RocError, match="type `all`"):
        call("%%roc df\ny ~ all, b\nlower: all", df=df)
    assert call("%%roc df\ny ~ all, b\nlower: `all`", df=df).keywords["lower"] == ["all"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("balanced: true\nrecalibrate: Sigmoid", [(True, "sigmoid"), (True, "sigmoid")]),
        ("balanced: no", [(False, None), (False, None)]),
        ("balanced: B\nrecalibrate: A = isotonic", [(False, "isotonic"), (True, None)]),
    ],
)
def test_model_options_reach_the_models_that_are_fitted_here(lines, expected):
    formula = "y ~ logistic(a) as A, @clf(b) as B, fitted(@clf) as C"
    made = call(f"%%roc df\n{formula}\n{lines}", df=DF, clf=Classifier())
    assert [(m.balanced, m.recalibrate) for m in made.scores.values()] == [*expected, (False, None)]
    assert list(made.keywords) == ["data"]
