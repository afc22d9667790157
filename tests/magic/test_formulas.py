import numpy as np
import pandas as pd
import pytest
from cell_calls import Classifier, call, comparable, frame

from clinroc_jupyter import Model, RocError
from clinroc_jupyter._magic.stored import read_stored

AWKWARD = [
    "CA19-9", "CD4+", "CD4+/CD8+", "IL-6", "BMI, kg/m²", "CRP (mg/L)", "白蛋白（g/L）", "NEUT#",
    "WBC 10⁹/L", "=SUM(A1)", "age<limit", "<b>x</b>", "$5 to $9", "_score", "50% & up", "NO",
    "5'-NT", "'t Hart", "年龄18~40", "A:B ratio", "Na+ + K+", "taken as needed", "SVM (score)",
    "{x}", "a;b", "AS", "1", "x)",
]  # fmt: skip
DF = frame("a", "b", "c", *AWKWARD)
THREE = frame("a", "b", "c", "d", "e", "f", y="ABCABC")


def scores(formula, data=DF, **namespace):
    return comparable(call(f"%%roc df\n{formula}", df=data, **namespace).scores)


def test_the_cell_of_the_design():
    df = frame("CA19-9", "CRP (mg/L)", "白蛋白（g/L）", "年龄", y=["恶性", "良性"] * 3)
    df = df.rename(columns={"y": "诊断"})
    pipeline, prob = Classifier(), np.linspace(0, 1, 6)
    made = call(
        """%%roc df
诊断 ~ CA19-9, CRP (mg/L), 白蛋白（g/L）
# a comment

诊断 ~ logistic(CA19-9 + 年龄) as 联合模型
诊断 ~ @my_pipeline(CA19-9 + 年龄), @prob as Published score
positive: 恶性
lower: 白蛋白（g/L）
cutoff: sensitivity >= 0.90
cv: 5 x 10
into: result
""",
        df=df,
        my_pipeline=pipeline,
        prob=prob,
    )
    assert made.outcome == "诊断"
    assert made.scores.pop("Published score") is prob
    assert comparable(made.scores) == {
        "CA19-9": "CA19-9",
        "CRP (mg/L)": "CRP (mg/L)",
        "白蛋白（g/L）": "白蛋白（g/L）",
        "联合模型": comparable(Model(["CA19-9", "年龄"])),
        "@my_pipeline(CA19-9 + 年龄)": comparable(Model(["CA19-9", "年龄"], pipeline)),
    }
    assert made.keywords.pop("data") is df
    assert made.keywords == {
        "positive": "恶性",
        "lower": ["白蛋白（g/L）"],
        "cutoff": "sensitivity >= 0.90",
        "cv": (5, 10),
    }
    assert made.into == "result"


@pytest.mark.parametrize("name", AWKWARD)
def test_a_real_name_needs_no_quotes_anywhere(name):
    made = call(
        f"%%roc df\ny ~ a, {name}, logistic({name} + b + c) as m, lasso(a + {name}) as n\n"
        f"lower: {name}, a\ncutoff: {name} = 2, a = 1\nby: {name}",
        df=DF,
    )
    assert comparable(made.scores) == {
        "a": "a",
        name: name,
        "m": comparable(Model([name, "b", "c"])),
        "n": comparable(Model(["a", name], "lasso")),
    }
    assert made.keywords["lower"] == [name, "a"]
    assert made.keywords["cutoff"] == {name: 2, "a": 1}
    assert made.keywords["by"] == name
    assert call(f"%%roc df\n{name} ~ a\npositive: 1", df=DF).outcome == name


@pytest.mark.parametrize(
    "formula",
    [
        "y～a，b、logistic（a＋b） as M",
        "\u3000y\u3000～\u3000a，\u3000b,LOGISTIC (a+b)\u3000as\u3000M\u3000",
        "Ｙ 〜 Ａ, “b”, logistic(‘a’ + `b`) as “M”",
        "\ty~a,b\r\ny~logistic( a + b )as M\r\n＃ 注释",
    ],
)
def test_punctuation_of_any_width(formula):
    assert scores(formula) == {"a": "a", "b": "b", "M": comparable(Model(["a", "b"]))}


def test_a_name_is_folded_to_compare_and_shown_as_it_is():
    names = ["WBC 10⁹/L", "白蛋白（g/L）", "CRP (mg/L)"]
    assert list(scores("y ~ wbc 109/l, 白蛋白(g/L), crp  （mg/L）")) == names
    assert list(scores("y ~ a as 10⁹/L（新）")) == ["10⁹/L（新）"]


def test_an_exact_match_comes_first():
    df = frame("CRP", "crp")
    assert list(scores("y ~ crp, CRP", df)) == ["crp", "CRP"]
    with pytest.raises(RocError, match=r"two ways.*\n +`CRP`\n +`crp`"):
        scores("y ~ Crp", df)


@pytest.mark.parametrize(
    ("columns", "formula", "readings"),
    [
        (["a", "b", "a, b"], "a, b", {"`a, b`", "`a`, `b`"}),
        (["a", "b", "a + b"], "logistic(a + b)", {"`a + b`", "`a` + `b`"}),
        (["a", "a as b"], "a as b", {"`a as b`", "`a` as b"}),
    ],
)
def test_two_readings_are_shown_and_each_can_be_forced(columns, formula, readings):
    df = frame(*columns)
    with pytest.raises(RocError, match="two ways") as error:
        scores(f"y ~ {formula}", df)
    assert {line.strip() for line in str(error.value).splitlines()[1:3]} == readings
    wrap = "logistic({})" if "+" in formula else "{}"
    one, other = (scores("y ~ " + wrap.format(reading), df) for reading in readings)
    assert one != other


def test_names_that_are_not_plain_text():
    df = frame(7, " padded ", "two\nlines", "two lines", "tick`s")
    typed = 'y ~ 7, padded, `two\\u000alines`, two lines, "tick`s"'
    assert list(scores(typed, df)) == ["7", "padded", "two\nlines", "two lines", "tick`s"]
    assert list(df.columns)[1:3] == [7, " padded "]


def test_a_display_name_ends_at_a_comma_outside_brackets():
    assert scores("y ~ a as Base (age, sex), b as `x, y`, c") == {
        "Base (age, sex)": "a",
        "x, y": "b",
        "c": "c",
    }


def test_a_model_is_named_as_typed_without_its_quotes():
    assert list(scores("y ~ logistic(`CD4+` + a), forest(a+b), svm(*)")) == [
        "logistic(CD4+ + a)",
        "forest(a+b)",
        "svm(*)",
    ]


def test_estimators():
    clf, ready = Classifier(), Model(["a"], "svm")
    typed = "y ~ @clf(*) as A, fitted(@clf) as B, fitted(@clf(a + b)) as C, @ready"
    assert scores(typed, clf=clf, ready=ready) == {
        "A": (None, clf, False, False, None),
        "B": (None, clf, True, False, None),
        "C": (["a", "b"], clf, True, False, None),
        "ready": (["a"], "svm", False, False, None),
    }
    assert scores("y ~ @clf, logistic(a) as L\nfitted: yes", clf=clf) == {
        "clf": (None, clf, True, False, None),
        "L": (["a"], "logistic", False, False, None),
    }


def test_screening():
    assert scores("y ~ *") == "*"
    assert call("%%roc df\ny ~ ＊\nlower: il-6", df=DF).keywords["lower"] == ["IL-6"]


def test_a_variable_may_list_the_columns():
    assert scores("y ~ @markers, logistic(@markers + c) as M", markers=["a", "IL-6"]) == {
        "a": "a",
        "IL-6": "IL-6",
        "M": comparable(Model(["a", "IL-6", "c"])),
    }


def test_without_a_header_names_are_variables():
    y, p, matrix, clf = np.array([0, 1, 1]), [0.1, 0.2, 0.3], np.eye(3), Classifier()
    made = call(
        "%%roc\ny ~ p, @clf(X) as A, fitted(@clf(X)) as B, clf(@X) as C\nid: y\nlower: @p",
        y=y,
        p=p,
        X=matrix,
        clf=clf,
    )
    assert made.outcome is y
    assert made.scores["p"] is p
    assert all(np.array_equal(made.scores[name].features, matrix) for name in "ABC")
    assert [made.scores[name].fitted for name in "ABC"] == [False, True, False]
    assert made.keywords.pop("id") is y
    assert made.keywords == {"lower": ["p"]}


def test_variables_as_predictors_keep_their_patients():
    y = pd.Series([0, 1, 1], index=[7, 3, 5])
    namespace = {"y": y, "age": np.array([50, 60, 70]), "sex": pd.Series(list("FMF"), y.index)}
    features = call("%%roc\ny ~ logistic(age + sex) as M", **namespace).scores["M"].features
    assert features.to_dict("index") == {
        7: {"age": 50, "sex": "F"},
        3: {"age": 60, "sex": "M"},
        5: {"age": 70, "sex": "F"},
    }
    with pytest.raises(RocError, match="different indexes"):
        call("%%roc\ny ~ logistic(sex + other)", other=y.sort_index(), **namespace)
    with pytest.raises(RocError, match="age has 3 and other has 2"):
        call("%%roc\ny ~ logistic(age + other)", other=[1, 2], **namespace)


def test_a_column_and_a_variable_in_one_model():
    features = scores("y ~ logistic(a + @p) as M", p=[6, 5, 4, 3, 2, 1])["M"][0]
    assert features.to_dict("list") == {"a": [0, 1, 2, 3, 4, 5], "p": [6, 5, 4, 3, 2, 1]}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("y ~ a, b, c", ["a", "b", "c"]),
        ("y ~ a, b, c as Old", {"Old": ["a", "b", "c"]}),
        ("y ~ a, b, c\ny ~ d, e, f", {"Model 1": ["a", "b", "c"], "Model 2": ["d", "e", "f"]}),
        ("y ~ a, b, c as P, d, e, f as Q", {"P": ["a", "b", "c"], "Q": ["d", "e", "f"]}),
        ("y ~ a, b, c\ny ~ svm(d) as S", {"Model": ["a", "b", "c"], "S": Model(["d"], "svm")}),
        ("y ~ a, b, c\npositive: A", {"a": "a", "b": "b", "c": "c"}),
        ("y ~ a, b\ntime: f", {"a": "a", "b": "b"}),
    ],
)
def test_with_three_labels_a_line_is_one_model(body, expected):
    assert scores(body, THREE) == comparable(expected)


def test_declared_classes_make_a_line_one_model():
    assert scores("y ~ a, b as M\nclasses: 0, 1") == {"M": ["a", "b"]}
    assert scores("y ~ a, b, c as M\nclasses: 0, 1, 2") == {"M": ["a", "b", "c"]}
    assert scores("y ~ a, b as M") == {"a": "a", "M": "b"}


def test_a_one_hot_outcome_and_class_variables():
    one_hot, proba = pd.get_dummies(THREE["y"]), np.ones((6, 3))
    made = call("%%roc\nY ~ proba", Y=one_hot, proba=proba)
    assert made.outcome is one_hot
    assert made.scores is proba
    columns = dict.fromkeys(["p_A", "p_B", "p_C"], np.ones(6))
    table = call("%%roc\nY ~ p_C, p_A, p_B as M", Y=one_hot, **columns).scores["M"]
    assert list(table.columns) == ["p_C", "p_A", "p_B"]


@pytest.mark.parametrize(
    "text",
    [
        "%roc df y ~ a, b; positive: 1",
        "%roc  @df  y~a，b；positive：1",
        "%%roc df y ~ a, b\npositive: 1",
        "%%roc df; positive: 1\ny ~ a, b",
    ],
)
def test_a_formula_on_the_first_line(text):
    made = call(text, df=DF)
    assert (made.outcome, made.scores) == ("y", {"a": "a", "b": "b"})
    assert made.keywords["positive"] == "1"
    assert made.keywords["data"] is DF


def test_one_line_without_a_header():
    assert list(call("%roc y ~ p, q", y=[0, 1], p=[1, 2], q=[2, 1]).scores) == ["p", "q"]


@pytest.mark.parametrize(
    "header",
    [
        "患者 数据（1）.csv",
        '"患者 数据（1）.csv"',
        "“患者 数据（1）.csv”",
        "~/患者 数据（1）.csv",
        "path",
    ],
)
def test_a_file_as_the_header(header, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    path = tmp_path / "患者 数据（1）.csv"
    frame("年龄").to_csv(path, index=False, encoding="gbk")
    for text in (
        f"%%roc {header}\ny ~ 年龄\nencoding: gbk",
        f"%roc {header} y ~ 年龄; encoding: gbk",
    ):
        made = call(text, path=path)
        assert made.keywords["data"]["年龄"].tolist() == [0, 1, 2, 3, 4, 5]
        assert made.recipe.cell() == f"%%roc {header}\ny ~ 年龄\nencoding: gbk"


def test_a_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        frame("a").to_excel(book, sheet_name="训练集", index=False)
        frame("b").to_excel(book, sheet_name="2024", index=False)
    for sheet, column in (("训练集", "a"), ("2024", "b")):
        made = call(f"%%roc {tmp_path}/book.xlsx\ny ~ {column}\nsheet: {sheet}")
        assert list(made.keywords) == ["data"]
        assert list(made.keywords["data"]) == ["y", column]


def test_an_outcome_that_begins_like_an_option():
    df = frame("a", "time: late", y=["18~40", "41~60"] * 3)
    assert call("%%roc df\ntime: late ~ a", df=df).outcome == "time: late"
    assert call("%%roc df\ny ~ a\npositive: 18~40", df=df).keywords["positive"] == "18~40"


def test_a_pasted_cell_is_read_from_its_magic_on(tmp_path):
    DF.to_excel(path := tmp_path / "a b.xlsx", sheet_name="队列", index=False)
    text = f"\ufeff%load_ext x\r\n\r\n％％roc '{path}'\r\ny ~ a, b\r\nsheet: 队列\r\nshow: band"
    pasted = read_stored(text, namespace={})
    assert (pasted.tables, pasted.markers) == (((str(path), None),), ["a", "b"])
    assert pasted.options == {"sheet": "队列", "show": {"band": True}}
    assert read_stored("%roc df y ~ a", namespace={"df": DF}).tables == (("df", None),)
    for text, said in ("y ~ a, b", "starts with %%roc"), ("%%roc\ny ~ y", "names a file"):
        with pytest.raises(RocError, match=said):
            read_stored(text, namespace={"y": [0, 1]})
