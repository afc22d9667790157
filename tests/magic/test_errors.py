import unicodedata

import numpy as np
import pytest
from cell_calls import Classifier, call, frame

from clinroc_jupyter import RocError
from clinroc_jupyter._speaking import speaking
from clinroc_jupyter._text.languages import has_chinese

NAMESPACE = {
    "df": frame("age", "CRP", "CD4", "CD4+ count", "CRP (mg/L)", "白蛋白", "诊断", "@home"),
    "clf": Classifier(),
    "prob": np.ones(6),
    "matrix": np.ones((6, 2)),
    "count": 3,
}


def width(text):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def failure(text):
    """The message, the line's number, and the characters that stand above the carets."""
    with pytest.raises(RocError) as error:
        call(text, **NAMESPACE)
    assert error.value.code
    with pytest.raises(RocError) as chinese, speaking("zh"):
        call(text, **NAMESPACE)
    assert has_chinese([str(chinese.value).split("\n")[0]])
    with pytest.raises(RocError), speaking("en"):
        raise error.value
    *message, line, carets = str(error.value).split("\n")
    assert pointed_at(*str(chinese.value).split("\n")[-2:]) == pointed_at(line, carets)
    return "\n".join(message), int(line.split()[1].rstrip(":")), pointed_at(line, carets)


def pointed_at(line, carets):
    start = width(carets[: carets.index("^")])
    return "".join(c for i, c in enumerate(line) if start <= width(line[:i]) < width(carets))


@pytest.mark.parametrize(
    ("line", "place", "said"),
    [
        ("诊断 ～ 白蛋白，白蛋日，age", "白蛋日", 'Did you mean "白蛋白"?'),
        ("y ~ CRP (mg/dL), age", "CRP (mg/dL)", 'Did you mean "CRP (mg/L)"?'),
        ("y ~ CD4+ cuont", "CD4+ cuont", 'Did you mean "CD4+ count"?'),
        ("y ~ logistic(age + CRPP) as M", "CRPP", 'Did you mean "CRP"?'),
        ("y ~ zzzz as M", "zzzz", "The columns are y, age, CRP"),
        ("y ~ `agee`", "`agee`", 'Did you mean "age"?'),
        ("outcome ~ age", "outcome", 'There is no column "outcome"'),
        ("y ~ age + CRP + 白蛋白", "age + CRP + 白蛋白", "age, CRP, 白蛋白    (a curve for each)"),
        ("y ~ CD4, age+CRP as M", "age+CRP", "logistic(age + CRP)    (one combined model)"),
        ("y ~ logistic(age) + CRP", "+", "Separate curves with a comma"),
        ("y ~ logistic(age, CRP)", ",", "join the predictors with +"),
        ("y ~ logistic(age + CRP", "", "bracket is not closed"),
        ("y ~ logistic(age + CRP as M", "a", "bracket is not closed"),
        ("y ~ logistic(age + age)", "age", "listed twice"),
        ("y ~ logistic()", ")", "A predictor is missing"),
        ("y ~ logistic(age + *)", "*", "must stand alone"),
        ("y ~ logistic(age + @matrix)", "@matrix", "must stand alone"),
        ("y ~ logistic(svm(age))", "svm(age)", "not inside another model"),
        ("y ~ logit(age + CRP)", "logit(age + CRP)", 'Did you mean "logistic"?'),
        ("y ~ log(CRPP)", "CRPP", 'Did you mean "CRP"?'),
        ("y ~ logistic(spline(agee, 4))", "agee", 'Did you mean "age"?'),
        ("y ~ spline(age)", "spline(age)", "logistic(spline(age))"),
        ("y ~ logistic(factor(age))", "factor(age)", "categories: age"),
        ("y ~ scale(age)", "scale(age)", "no function scale"),
        ("y ~ CRP (mg/L), CRP/白蛋白", "CRP/白蛋白", "define: marker1 = CRP/白蛋白"),
        ("y ~ logistic(age + abs(CRP))", "abs(CRP)", "define: marker1 = abs(CRP)"),
        ("y ~ log(CRP / 2)", "log(CRP / 2)", "define: marker1 = log(CRP / 2)"),
        ("y ~ logistic(log(age) + @prob)", "log(age)", "with @variables"),
        ("y ~ parallel(age, CRP)", ",", "Join the tests with +"),
        ("y ~ serial(age + CRP", "", "close the bracket"),
        ("y ~ 并联(age + CRPP)", "CRPP", 'Did you mean "CRP"?'),
        ("y ~ age as Years, serial(Yeras + CRP)", "Yeras", 'Did you mean "Years"?'),
        ("y ~ paralel(age + CRP)", "paralel(age + CRP)", 'Did you mean "parallel"?'),
        ("y ~ risks(age + CRP)", "risks(age + CRP)", "needs the options time"),
        ("y ~ risks(age + @prob)", "@prob", "plain names of columns"),
        ("y ~ clf(age)", "clf(age)", "@clf(age)"),
        ("y ~ @clf", "@clf", "fitted(@clf)"),
        ("y ~ @prob(age)", "@prob(age)", "cannot be fitted"),
        ("y ~ prob", "prob", "type @prob"),
        ("y ~ @probb", "@probb", 'Did you mean "prob"?'),
        ("y ~ @home", "@home", "`@home`"),
        ("y ~ @count", "@count", "a value for each patient"),
        ("y ~ @matrix[:, 1]", "@matrix[:", "not run as Python"),
        ("y ~ age CRP", "age CRP", "Type: age, CRP"),
        ("y ~ age,", "", "A marker is missing"),
        ("y ~ age  # best", "# best", "line of its own"),
        ("y ~ age as", "as", "display name must follow"),
        ("y ~ age as ``", "age", "cannot be empty"),
        ("y ~ age)", ")", "not expected"),
        ("y ~ “age", "“age", "is not closed"),
        ("y ~ .", ".", "type *"),
        ("y ~ *, age", "*", "stands alone"),
        ("y ~ age ~ CRP", "~", "one ~"),
        ("y, age ~ CRP", ",", "one outcome"),
        ("~ age", "~", "outcome is missing"),
        ("y ~ age, CRP as age", "CRP", 'Two curves are called "age"'),
        ("age, CRP", "age, CRP", "neither a formula"),
    ],
)
def test_a_mistake_in_a_formula(line, place, said):
    message, number, above = failure(f"%%roc df\n\n{line}\npositive: 1")
    assert said in message
    assert (number, above) == (3, place)


@pytest.mark.parametrize(
    ("line", "place", "said"),
    [
        ("postive: 1", "postive", 'Did you mean "positive"?'),
        ("postive: 1~2", "postive", 'Did you mean "positive"?'),
        ("threshold: 1", "threshold", 'Did you mean "cutoff"?'),
        ("阳性：1", "阳性", 'Did you mean "positive"?'),
        ("Seed: 2", "Seed", "already given on line 3"),
        ("positive = 1", "positive = 1", "takes a colon: positive: 1"),
        ("positive:", "", "has no value"),
        ("诊断 ~ CRP", "诊断", "one outcome"),
        ("lower: age, CRP", "CRP", 'no curve "CRP"'),
        ("by: 白蛋", "白蛋", 'Did you mean "白蛋白"?'),
        ("resamples: 2,000", "2,000", "whole number"),
        ("resamples: 2000 # many", "2000 # many", "line of its own"),
        ("prevalence: 0,05", "0,05", "0.05 or 5%"),
        ("split: 70/30", "70/30", "7:3"),
        ("split: 7:0", "7:0", "7:3"),
        ("cv: five", "five", "5 x 10"),
        ("exploratory: maybe", "maybe", "true or false"),
        ("horizons: 365, 3-5", "3-5", "units of the time column"),
        ("horizons: 365, 1,825", "1,825", "thousands separators"),
        ("cutoff: age >= 50", "age >= 50", "Type age = 50"),
        ("cutoff: age >= 50, prob >= 1", "age >= 50, prob >= 1", "Type age = 50. "),
        ("cutoff: AGE ≤ 50", "AGE ≤ 50", "cutoff: age = 50\n    lower: age"),
        ("cutoff: sensitivity = 85%", "sensitivity = 85%", "sensitivity >= 85%"),
        ("cutoff: age/1 = 1, age / 1 = 2", "age / 1", "listed twice"),
        ("probability: prob, CRP", "CRP", 'no curve "CRP"'),
        ("show: band; smoth", "smoth", 'Did you mean "smooth"?'),
        ("show: hide; band", "hide", "needs = and a value"),
        ("show: band = wide", "wide", "true or false"),
        ("cutoff: age = 0,5", "", "CRP = 5"),
        ("cutoff: age = 1, age = 2", "age", "listed twice"),
        ("order: age = III > II > I", "III > II > I", "lowest to the highest"),
        ("order: I < II", "", "column = lowest"),
        ("balanced: true", "true", "there is none"),
        ("recalibrate: sigmoid", "sigmoid", "there is none"),
        ("fitted: true", "true", "trained estimator"),
        ("define: age / CRP", "age / CRP", "NLR = NEUT / LYMPH"),
        ("define: r = age; r = CRP", "r", "listed twice"),
        ("define: r =", "", "Something is missing"),
        ("unknown: age = 0; CRP", "age = 0; CRP", "Something is missing"),
        ("labels: y = no, yes", ", yes", "sex = 1: Male"),
        ("labels: y = 0: no, 0: yes", "0", "listed twice"),
        ("names: age = Age, CRP = C", "Age, CRP = C", "crp = CRP (mg/L); age"),
        ("describe: age, CRPP", "CRPP", 'Did you mean "CRP"?'),
        ("zones: age = 1, 2; prob", "prob", "needs = and a value"),
        ("sheet: 1", "1", "applies to a file"),
        ("into: my result", "my result", "variable name"),
        ("into: class", "class", "variable name"),
        ("into: df", "df", "would be lost"),
        ("into: prob", "prob", "would be lost"),
    ],
)
def test_a_mistake_in_an_option(line, place, said):
    message, number, above = failure(f"%%roc df\ny ~ age, @prob\nseed: 1\n{line}")
    assert said in message
    assert (number, above) == (4, place)


@pytest.mark.parametrize(
    ("text", "number", "place", "said"),
    [
        ("%%roc dff\ny ~ age", 1, "dff", 'Did you mean "df"?'),
        ("%roc dff y ~ age", 1, "dff", 'Did you mean "df"?'),
        ("%roc df y ~ agee; seed: 1", 1, "agee", 'Did you mean "age"?'),
        ("%%roc prob\ny ~ age", 1, "prob", "not a pandas DataFrame"),
        ("%%roc df[df.age > 1]\ny ~ age", 1, "df[df.age > 1]", "not run as Python"),
        ("%%roc 没有.xlsx\ny ~ age", 1, "没有.xlsx", "There is no file"),
        ("%%roc\ny ~ prob", 2, "y", "start the cell with %%roc df"),
        ("%%roc\nprob ~ CRP (mg/L)", 2, "CRP (mg/L)", "%%roc df"),
        ("%%roc\nprob ~ Prob", 2, "Prob", 'Did you mean "prob"?'),
        ("%%roc\nprob ~ fitted(@clf)", 2, "fitted(@clf)", "fitted(@clf(X_test))"),
    ],
)
def test_a_mistake_about_the_data(text, number, place, said):
    message, *where = failure(text)
    assert said in message
    assert where == [number, place]


def test_no_formula():
    with pytest.raises(RocError, match="no formula"):
        call("%%roc df\n# nothing yet\nseed: 1", **NAMESPACE)


def test_a_long_line_is_cut_around_the_place():
    names = [f"基因{number}" for number in range(400)]
    with pytest.raises(RocError) as error:
        call(f"%%roc df\ny ~ {', '.join(names)}, oops, {names[0] * 99}", df=frame(*names))
    line, carets = str(error.value).split("\n")[-2:]
    assert len(line) < 100
    assert width(line[: line.index("oops")]) == width(carets) - 4


def test_nothing_is_evaluated(tmp_path):
    code = f"open({str(tmp_path / 'made')!r}, 'w')"
    for text in (f"%%roc {code}\ny ~ age", f"%%roc df\ny ~ @{code}", f"%%roc\nprob ~ {code}"):
        with pytest.raises(RocError):
            call(text, open=open, **NAMESPACE)
    assert not list(tmp_path.iterdir())
