"""Scores of several columns, zones and the baseline table's columns, read and written back."""

import pytest
from cell_calls import arguments, call, describe, frame

from clinroc_jupyter._study.request.composites import Combination

NAMESPACE = {"df": frame("a", "b", "CD4+", "BMI, kg/m²", "p=1"), "listed": ["b", "a"]}


def written_back(made):
    text = describe(arguments(made.outcome, made.scores, **made.keywords), NAMESPACE).cell()
    return call(text, **NAMESPACE)


def test_combinations_of_columns_and_of_curves():
    made = call(
        "%%roc df\ny ~ 并联（CD4+ + bmi, kg/m²）, Serial(a + risk (new) + either) as Both\n"
        "y ~ logistic(a + b) as Risk (new), parallel(`a` + b) as Either, serial(`a` + b)\n"
        "cutoff: BMI, kg/m² = 25, a = 1\nlower: cd4+",
        **NAMESPACE,
    )
    for own in made, written_back(made):
        assert {name: s for name, s in own.scores.items() if name != "Risk (new)"} == {
            "并联（CD4+ + bmi, kg/m²）": Combination(["CD4+", "BMI, kg/m²"], "parallel"),
            "Both": Combination(["a", "Risk (new)", "Either"], "serial"),
            "Either": Combination(["a", "b"], "parallel"),
            "serial(a + b)": Combination(["a", "b"], "serial"),
        }
        assert own.keywords["cutoff"] == {"BMI, kg/m²": 25, "a": 1}
        assert own.keywords["lower"] == ["CD4+"]


def test_readers_in_columns_and_in_a_variable():
    namespace = NAMESPACE | {"ratings": NAMESPACE["df"][["a", "b"]], "age": NAMESPACE["df"]["a"]}
    text = (
        "y ~ readers(CD4+ + a), readers(@listed) as AI, readers(@ratings)\nadjust: @age\nlower: a"
    )
    made = call(f"%%roc df\n{text}", **namespace)
    copied = describe(arguments("y", made.scores, **made.keywords), namespace).cell()
    for own in made, call(copied, **namespace):
        assert list(own.scores) == ["readers(CD4+ + a)", "AI", "readers(@ratings)"]
        *named, ratings = (score.columns for score in own.scores.values())
        assert named == [["CD4+", "a"], ["b", "a"]]
        assert ratings is namespace["ratings"]
        assert own.keywords["adjust"] is namespace["age"]
        assert own.keywords["lower"] == ["a"]


def test_a_column_of_risks_for_each_horizon():
    made = call("%%roc df\ny ~ risks(a + CD4+), risks(@listed) as Old, a\ntime: b", **NAMESPACE)
    for own in made, written_back(made):
        assert own.scores == {"Risk": ["a", "CD4+"], "Old": ["b", "a"], "a": "a"}


@pytest.mark.parametrize("name", ["parallel(a + b)", "Firth (b)", "risks(a)", "logistic(a)"])
def test_a_real_column_wins_over_a_word_of_the_language(name):
    assert call(f"%%roc df\ny ~ {name}", df=frame("a", "b", name)).scores == {name: name}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("describe: B、BMI, kg/m²; `p=1`", ["b", "BMI, kg/m²", "p=1"]),
        ("describe: ＊", "*"),
        ("describe: @listed", ["b", "a"]),
        ("describe: a = 均数, CD4+, b = Median", {"a": "mean", "CD4+": None, "b": "median"}),
        ("zones: 0.3，0.7", [0.3, 0.7]),
        ("adjust: BMI, kg/m², log(b)", ["BMI, kg/m²", "log(b)"]),
        ("adjust: @listed", ["b", "a"]),
        ("zones: 30%", ["30%"]),
        ("zones: A = -1, 1e3; BMI, kg/m² = +, ++", {"a": [-1, 1000], "BMI, kg/m²": ["+", "++"]}),
    ],
)  # fmt: skip
def test_an_option_is_its_keyword_and_is_written_back(line, expected):
    made = call(f"%%roc df\ny ~ a, BMI, kg/m²\n{line}", **NAMESPACE)
    for own in made, written_back(made):
        assert own.keywords[line.split(":")[0]] == expected
