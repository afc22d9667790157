"""The options of a cell's models, read and written back."""

import numpy as np
import pytest
from cell_calls import Classifier, arguments, call, describe, frame

from clinroc_jupyter import RocError

NAMESPACE = {"df": frame("age", "CRP (mg/L)", "b"), "clf": Classifier()}
FORMULA = "y ~ firth(age + log(b)) as A, lasso(age + CRP (mg/L)) as B, forest(b) as C, @clf(b) as D"


def models(lines):
    return call(f"%%roc df\n{FORMULA}\n{lines}", **NAMESPACE).scores


@pytest.mark.parametrize(
    ("lines", "option", "expected"),
    [
        ("select: Backward", "select", ["backward", "backward", "backward", "backward"]),
        ("select: lasso", "select", ["lasso", None, "lasso", "lasso"]),
        ("select: a = univariable ＜ 0.1", "select", ["univariable < 0.1", None, None, None]),
        ("tune: true", "tune", [False, False, True, False]),
        ("tune: B, C", "tune", [False, True, True, False]),
        ("penalty: 1se", "penalty", [None, "1se", None, None]),
        ("penalty: 0.02\nselect: A = lasso", "penalty", [0.02, 0.02, None, None]),
        ("penalty: A = min, B = 1e-3\nselect: A = lasso", "penalty", ["min", 0.001, None, None]),
        ("per: AGE = 10", "per", [{"age": 10}, {"age": 10}, None, None]),
        ("per: CRP (mg/L) = SD", "per", [None, {"CRP (mg/L)": "sd"}, None, None]),
        ("per: age = 1; log(b) = 2", "per", [{"age": 1, "log(b)": 2}, {"age": 1}, None, None]),
        ("per: A / age = 5", "per", [{"age": 5}, None, None, None]),
        ("per: A / age = 5, B / age = sd", "per", [{"age": 5}, {"age": "sd"}, None, None]),
    ],
)  # fmt: skip
def test_an_option_reaches_the_models_that_it_suits_and_is_written_back(lines, option, expected):
    scores = models(lines)
    assert [getattr(model, option) for model in scores.values()] == expected
    text = describe(arguments("y", scores, data=NAMESPACE["df"]), NAMESPACE).cell()
    assert repr(call(text, **NAMESPACE).scores) == repr(scores)


@pytest.mark.parametrize(
    ("line", "code", "pointed"),
    [
        ("per: agee = 10", "misspelt_name", "agee"),
        ("per: age = ten", "bad_per", "ten"),
        ("penalty: A = 1se", "penalty_needs_lasso", "A = 1se"),
        ("tune: A", "nothing_to_tune", "A"),
        ("tune: D", "tune_needs_built_in", "D"),
    ],
)
def test_a_mistake_is_pointed_at(line, code, pointed):
    with pytest.raises(RocError) as error:
        models(line)
    typed, carets = str(error.value).split("\n")[-2:]
    assert (error.value.code, typed[carets.index("^") : len(carets)]) == (code, pointed)


def test_the_users_estimator_needs_its_at_sign_if_a_built_in_model_has_its_name():
    namespace = {"y": [0, 1, 1], "X": np.eye(3)}
    namespace["firth"] = Classifier()
    assert call("%%roc\ny ~ firth(X) as M", **namespace).scores["M"].estimator == "firth"
    assert (
        call("%%roc\ny ~ @firth(X) as M", **namespace).scores["M"].estimator is namespace["firth"]
    )
