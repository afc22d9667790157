"""A sheet that can be read in two ways stops with a question, and each answer is right."""

import datetime
import pickle

import numpy as np
import pandas as pd
import pytest
from cell_calls import call
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from clinroc_jupyter import Data, Model, Readers, RocError, datasets, roc

N = 120


def simulated():
    random = np.random.default_rng(1)
    y = np.arange(N) % 2
    return pd.DataFrame(
        {
            "y": y,
            "age": random.integers(30, 80, N) + 5 * y,
            "CRP": np.round(np.exp(random.normal(y, 1)), 2),
            "nodes": random.poisson(0.6 + 2 * y),
            "days": random.integers(30, 900, N),
        }
    )


def run(cell, df):
    read = call(f"%%roc df\n{cell}", df=df)
    return roc(read.outcome, read.scores, **read.keywords)


def asked(cell, df):
    with pytest.raises(RocError) as caught:
        run(cell, df)
    return caught.value


def by_answer(cell, df):
    return {line: run(f"{cell}\n{line}", df) for line in asked(cell, df).answers}


def aucs(cell, df):
    return {line: analysis.auc().value for line, analysis in by_answer(cell, df).items()}


def auc(df, column, outcome="y"):
    return pytest.approx(roc_auc_score(df[outcome], df[column].astype(float)))


def with_cells(df, column, rows, value):
    df = df.astype({column: object if isinstance(value, str) else float})
    df.loc[list(rows), column] = value
    return df


def test_a_code_in_the_outcome_is_not_pooled_with_the_controls():
    df = with_cells(simulated(), "y", range(6), 99)
    assert aucs("y ~ CRP\npositive: 1", df) == {"negative: 0": auc(df[6:], "CRP")}


def test_several_control_groups_must_be_named():
    df = simulated().assign(group=np.tile(["benign", "cancer", "healthy", "cancer"], N // 4))
    assert aucs("group ~ CRP\npositive: cancer", df) == {
        "negative: benign, healthy": auc(df, "CRP"),
        "negative: benign": auc(df[df.group != "healthy"], "CRP"),
        "negative: healthy": auc(df[df.group != "benign"], "CRP"),
    }
    narrowed = "group ~ CRP\npositive: cancer\nwhere: group != healthy"
    for cell in (narrowed, f"{narrowed}\nnegative: benign, healthy"):
        assert run(cell, df).auc().value == auc(df[df.group != "healthy"], "CRP")


def test_one_class_against_the_rest_from_class_probabilities_needs_no_question():
    df = datasets.simulated("classes", n=90)
    columns = [name for name in df if name.startswith("basic_")]
    viral = roc("diagnosis", {"basic": columns}, data=df, positive="viral")
    assert viral.auc().value == auc(df.assign(y=df.diagnosis == "viral"), "basic_viral")


@pytest.mark.parametrize(
    ("statuses", "answers"),
    [
        ([0, 1, 2, 1], ("negative: 0, 2", "competing: 2", "negative: 0")),
        ([0, 1, 99, 1], ("negative: 0",)),
        (
            ["alive", 1, "lost", "graft"],
            ("negative: alive, graft, lost", "competing: graft", "negative: alive, lost"),
        ),
    ],
)
def test_a_third_status_is_censored_or_competes(statuses, answers):
    df = simulated().assign(y=statuses * (N // 4))
    results = aucs("y ~ CRP\npositive: 1\ntime: days\nhorizons: 365", df)
    assert tuple(results) == answers
    assert len(set(results.values())) == len(answers)


@pytest.mark.parametrize("code", [999, -99, 9999, -9, -1, 888, 999.9, 0])
def test_a_code_among_measurements(code):
    df = with_cells(simulated(), "age", range(9), code)
    df["age"] = df.age.where(df.age == code, df.age + 40)
    assert aucs("y ~ age", df) == {
        f"unknown: age = {code}": auc(df[9:], "age"),
        "confirmed: age": auc(df, "age"),
    }


@pytest.mark.parametrize(
    "cell",
    [
        "y ~ log(age)",
        "y ~ ratio\ndefine: ratio = CRP / age",
        "y ~ years\ndefine: years = age",
        "y ~ CRP\nwhere: age >= 40",
        "y ~ CRP\ndescribe: age",
        "y ~ CRP\nadjust: age\nresamples: 40",
        "y ~ logistic(CRP + age)\ncv: none",
        "y ~ *",
    ],
)
def test_a_code_is_asked_about_wherever_its_column_is_used(cell):
    df = with_cells(simulated(), "age", range(9), 999)
    assert list(by_answer(cell, df)) == ["unknown: age = 999", "confirmed: age"]


@pytest.mark.parametrize(
    "cell", ["y ~ CRP", "y ~ CRP\ndefine: old = age > 60", "y ~ age\nwhere: age < 120"]
)
def test_nothing_is_asked_that_changes_no_number(cell):
    assert run(cell, with_cells(simulated(), "age", range(9), 999)).auc().value > 0.5


def test_a_heap_of_codes_inside_the_range():
    df = simulated().assign(CRP=lambda df: df.CRP * 400)
    assert "unknown: CRP = 999" in asked("y ~ CRP", with_cells(df, "CRP", range(9), 999)).answers
    assert run("y ~ CRP", with_cells(df, "CRP", [0], 999)).auc().value > 0.5


def test_a_code_in_an_array_is_refused_with_a_cure():
    with pytest.raises(RocError, match=r"999.*NaN") as caught:
        roc([0, 0, 1, 1, 1], [1, 2, 3, 4, 999])
    assert caught.value.answers == ()


@pytest.mark.parametrize("mark", ["None", "无", "-"])
@pytest.mark.parametrize("line", ["", "\nmissing: keep", "\nwhere: nodes < 50"])
def test_none_among_counts(mark, line):
    clean = simulated()
    df = with_cells(clean, "nodes", clean.index[clean.nodes == 0], mark)
    assert aucs(f"y ~ nodes{line}", df) == {
        f"recode: nodes = {mark}: 0": auc(clean, "nodes"),
        f"unknown: nodes = {mark}": auc(clean[clean.nodes > 0], "nodes"),
    }


def test_a_dash_among_measurements_is_a_gap():
    df = with_cells(simulated(), "CRP", range(5), "-")
    assert run("y ~ CRP", df).auc().value == auc(df[5:], "CRP")


def test_unknown_for_every_column_spares_a_real_value():
    df = with_cells(with_cells(simulated(), "nodes", range(5), 80), "age", [10, 11], 80)
    rest = df[(df.index >= 5) & (df.age != 80)]
    results = by_answer("y ~ age, nodes\nunknown: 80", df)
    assert {line: result.auc("age").value for line, result in results.items()} == {
        "unknown: age = 80": auc(rest, "age"),
        "confirmed: age": auc(df[5:], "age"),
    }


def test_repeated_patients():
    df = simulated()
    twice = pd.concat([df, df], ignore_index=True).assign(Patient=[f"P{n}" for n in range(N)] * 2)
    results = by_answer("y ~ CRP\nresamples: 400", twice)
    assert list(results) == ["id: Patient", "confirmed: Patient"]
    once = run("y ~ CRP", df).auc().se
    assert results["id: Patient"].auc().se == pytest.approx(once, rel=0.15)
    assert results["confirmed: Patient"].auc().se == pytest.approx(once / 2**0.5, rel=0.02)
    assert asked("y ~ CRP\ntime: days\nhorizons: 365", twice).answers == ("confirmed: Patient",)


def test_a_few_namesakes_with_their_own_record_numbers_are_not_asked_about():
    df = simulated().assign(住院号=np.arange(N) + 700_000, 姓名=[f"名{n % 118}" for n in range(N)])
    assert run("y ~ CRP", df).auc().value == auc(df, "CRP")


def test_identifiers_that_differ_only_in_spelling():
    df = simulated().assign(pid=[f"a{n}" for n in range(60)] + [f"A{n}" for n in range(60)])
    results = by_answer("y ~ CRP\nid: pid\nresamples: 40", df)
    same = run("y ~ CRP\nid: pid\nresamples: 40", df.assign(pid=df.pid.str.lower()))
    assert results["recode: pid = spellings: merged"].auc() == same.auc()
    assert results["confirmed: pid"].auc() != same.auc()


def test_genotypes_are_not_spellings():
    df = simulated().assign(snp=lambda df: np.array(["aa", "Aa", "AA"])[df.nodes.clip(0, 2)])
    cell = "y ~ logistic(CRP + snp)\ncv: none"
    counted = run(f"{cell}\n{asked(cell, df).answers[0]}", df)
    assert counted.auc() == run(cell, df.assign(snp=df.nodes.clip(0, 2))).auc()


def dated():
    df = simulated()
    start = [datetime.datetime(2015, 1, 1) + datetime.timedelta(days=11 * n) for n in range(N)]
    return df.assign(entry=start, exit=pd.to_datetime(start) + pd.to_timedelta(df.days, "D"))


TIMED = "y ~ CRP\ndefine: t = exit - entry\ntime: t\nhorizons: 365"


@pytest.mark.parametrize("column", ["entry", "exit"])
@pytest.mark.parametrize("as_text", [False, True])
def test_a_date_that_stands_for_none(column, as_text):
    df = dated()
    df.loc[:7, column] = pd.Timestamp("1900-01-01")
    df[column] = df[column].astype(str) if as_text else df[column]
    line = f"unknown: {column} = 1900-01-01"
    # An exit in 1900 is before the entry, so it cannot be real.
    assert list(by_answer(TIMED, df)) == [line, *(["confirmed: entry"] * (column == "entry"))]
    assert run(f"{TIMED}\n{line}", df).auc() == run(TIMED, dated()[8:]).auc()


@pytest.mark.parametrize(("form", "order"), [("%d/%m/%Y", "day"), ("%m/%d/%Y", "month")])
def test_dates_that_excel_converted_by_half(form, order):
    df = dated()
    df["entry"] = [
        day.replace(month=day.day, day=day.month) if day.day <= 12 else day.strftime(form)
        for day in df.entry.astype(object)
    ]
    question, line = asked(TIMED, df), f"recode: entry = dates: {order} first"
    assert "Excel" in str(question)
    assert question.answers == (line, "confirmed: entry")
    assert run(f"{TIMED}\n{line}", df).auc() == run(TIMED, dated()).auc()


def test_dates_that_fit_either_order():
    df = pd.DataFrame({"y": [0, 1], "day": ["01/02/2020", "02/01/2020"]})
    assert aucs("y ~ t\ndefine: t = day - 2020-01-01", df) == {
        "recode: day = dates: day first": 0,
        "recode: day = dates: month first": 1,
    }


def messy():
    df = with_cells(simulated(), "age", range(9), 999)
    df = with_cells(with_cells(df, "nodes", range(20, 30), "无"), "CRP", [40], "溶血")
    return df.assign(y=np.tile(["良性", "恶性", "健康", "恶性"], N // 4))


def test_a_sheets_questions_come_together_in_its_language():
    cell = "y ~ age, nodes, CRP\npositive: 恶性"
    question = asked(cell, messy())
    firsts = ["unknown: CRP = 溶血", "negative: 健康, 良性", "unknown: age = 999"]
    firsts.append("recode: nodes = 无: 0")
    assert set(firsts) <= set(question.answers)
    assert all(line in str(question) for line in question.answers)
    assert run("\n".join([cell, *firsts]), messy()).table()["n"].tolist() == [N - 10] * 3
    chinese = str(asked(f"{cell}\nlanguage: zh", messy()))
    assert chinese.startswith("关于数据有 4 个问题")
    assert "Which" not in chinese
    assert pickle.loads(pickle.dumps(question)).answers == question.answers


def test_one_answer_serves_a_code_in_many_columns():
    df = simulated().assign(
        **{f"m{n}": lambda df: df.age.mask(df.index < 3, 999) for n in range(6)}
    )
    results = by_answer("y ~ m0, m1, m2, m3, m4, m5", df)
    assert [result.table()["n"][0] for result in results.values()] == [N - 3, N]


def test_a_mistake_is_no_question():
    assert asked("y ~ CPR", simulated()).answers == ()


_TEXTS = st.text("ab1 ,;:=<#`\"'（，*@~-\\\n乙", min_size=1, max_size=5).map(
    lambda text: f"{text}x"
)


@settings(max_examples=40)
@given(_TEXTS.map(lambda text: f"c{text}"), _TEXTS.map(str.strip))
def test_every_answer_runs_whatever_the_names(name, label):
    df = with_cells(simulated()[:40], "age", range(4), 999)
    df = with_cells(df, "age", [9], "None").rename(columns={"age": name})
    df["y"] = ["well", "ill", label, "ill"] * 10
    with pytest.raises(RocError) as caught:
        roc("y", name, data=df, positive="ill")
    (column,) = df.columns[1:2]
    formula = "y ~ `" + "".join(f"\\u{ord(char):04x}" for char in column) + "`\npositive: ill"
    controls, codes, nones = (
        [str(answer) for answer in question._offered]
        for question in (caught.value, *caught.value._further)
    )
    for lines in zip(controls, codes * 2, nones * 2, strict=False):
        assert run("\n".join([formula, *lines]), df).auc().value >= 0


def test_recode_comes_first_reaches_new_rows_and_leaves_the_frame_alone():
    df = simulated().assign(grade=np.tile([1, 2, 3], N // 3))
    before = df.copy()
    data = Data(df, recode={"grade": {1: 2, 2: 3, 3: None}}, where="grade = 2")
    assert roc("y", "CRP", data=data).auc().value == auc(df[df.grade == 1], "CRP")
    pd.testing.assert_frame_equal(df, before)
    sheet = with_cells(df, "nodes", df.index[df.nodes == 0], "None")
    model = roc("y", Model(["nodes"]), data=Data(sheet, recode={"nodes": {"None": 0}}), cv="none")
    assert model.predict({"nodes": "None"}).item() == model.predict({"nodes": 0}).item()
    with pytest.raises(RocError, match="nothing to recode"):
        roc("y", "CRP", data=Data(df, recode={"grade": {7: 1}}))


def test_recode_reaches_a_files_marks_for_missing(tmp_path):
    df = simulated()
    with_cells(df, "nodes", df.index[df.nodes == 0], "/").to_csv(tmp_path / "a.csv", index=False)
    data = Data(tmp_path / "a.csv", recode={"nodes": {"/": 0}})
    assert roc("y", "nodes", data=data).auc().value == auc(df, "nodes")


@pytest.mark.parametrize("lower", ["", "\nlower: t"])
def test_the_printed_labels_decide_which_result_is_positive(lower):
    df = simulated().assign(t=lambda df: np.where(df.CRP > 1.5, 1, 2))
    point = run(f"y ~ t\nlabels: t = 1: positive, 2: negative{lower}", df).at()
    assert (point.tp, point.fp) == ((df.t[df.y == 1] == 1).sum(), (df.t[df.y == 0] == 1).sum())


def test_one_is_not_taken_for_the_disease_if_it_is_printed_as_benign():
    question = asked("y ~ CRP\nlabels: y = 0: malignant, 1: benign", simulated())
    assert question.answers == ("positive: 0", "positive: 1")


def test_a_condition_may_name_a_label_that_is_unknown():
    df = simulated().assign(blood=np.tile(["A", "O", "AB"], N // 3))
    result = run("y ~ CRP\nwhere: blood != AB\nunknown: blood = AB", df)
    assert result.auc().value == auc(df[df.blood != "AB"], "CRP")


@pytest.mark.parametrize("defined", [True, False])
def test_times_that_differ_by_rounding_error_are_equal(defined):
    df = simulated().assign(entry=60.4, years=lambda df: df.days // 100 + 1)
    df["exit"] = (df.entry + df.years).round(1)
    assert ((df.exit - df.entry)[df.years == 5] != 5).any()
    cell = "y ~ CRP\ntime: t\nhorizons: 5"
    if defined:
        result = run(f"{cell}\ndefine: t = exit - entry", df)
    else:
        result = run(cell, df.assign(t=df.exit - df.entry))
    pd.testing.assert_frame_equal(result.table(), run(cell, df.assign(t=df.years)).table())


def test_survivors_recorded_on_the_last_day_are_controls():
    df = simulated().assign(t=lambda df: np.where(df.y == 1, df.days % 28 + 1, 28))
    df.loc[[0, 2], "t"] = 40
    assert run("y ~ CRP\ntime: t\nhorizons: 28", df).auc().value == auc(df, "CRP")


def test_readers_pair_up_by_name():
    df = simulated()
    random = np.random.default_rng(2)
    for name in (f"R{n}_{mode}" for n in (1, 2, 3) for mode in ("old", "new")):
        df[name] = df.y * random.uniform(0.5, 2) + random.normal(size=N)

    def compared(order):
        old, new = ([f"R{n}_{m}" for n in o] for o, m in (((1, 2, 3), "old"), (order, "new")))
        return roc("y", {"a": Readers(old), "b": Readers(new)}, data=df).compare("a", "b")

    assert compared((3, 1, 2)) == compared((1, 2, 3))


@pytest.mark.parametrize("line", ["cutoff: 0.2", "zones: 0.2, 3"])
def test_a_cutoff_beyond_a_detection_limit_is_refused(line):
    df = simulated()
    df = with_cells(df, "CRP", df.index[df.CRP < 0.5], "<0.5")
    assert asked(f"y ~ CRP\n{line}", df).code == "cutoff_beyond_limit"


def test_a_number_is_no_cutoff_for_named_grades():
    df = simulated().assign(stage=np.tile(["I", "II", "III"], N // 3))
    assert (
        asked("y ~ stage\norder: stage = I < II < III\ncutoff: 2", df).code == "cutoff_is_no_grade"
    )


def test_methods_says_what_was_recoded():
    df = with_cells(simulated(), "nodes", range(9), "None")
    methods = run("y ~ nodes\nrecode: nodes = None: 0\nresamples: 40", df).methods(brief=True)
    assert "For nodes, “None” was counted as 0." in methods


@pytest.mark.parametrize("name", ["Patient", "code"])
def test_confirming_that_repeats_are_different_people_does_not_print_them(name):
    df = simulated().assign(**{name: [f"P{7000 + n % 60}" for n in range(N)]})
    cell = f"y ~ CRP\nwhere: {name} != P7003\ndescribe: *\nresamples: 40"
    assert asked(cell, df).answers == (f"id: {name}", f"confirmed: {name}")
    analysis = run(f"{cell}\nconfirmed: {name}", df)
    assert "P70" not in analysis.methods() + analysis.results() + str(analysis.table("flow"))


def test_a_code_beside_zero_and_one_is_no_third_class():
    df = with_cells(simulated(), "y", range(6), 99)
    assert run(f"y ~ CRP\n{asked('y ~ CRP', df).answers[0]}", df).auc().value == auc(df[6:], "CRP")


@pytest.mark.parametrize("word", ["nil", "未见"])
def test_a_word_for_nothing_among_counts(word):
    clean = simulated()
    df = with_cells(clean, "nodes", clean.index[clean.nodes == 0], word)
    assert aucs("y ~ nodes", df) == {f"recode: nodes = {word}: 0": auc(clean, "nodes")}


def test_the_printed_labels_decide_for_readers_too():
    df = simulated()
    df = df.assign(A=np.where(df.CRP > 1.5, 1, 2), B=np.where(df.nodes > 1, 1, 2))
    labels = "; ".join(f"{name} = 1: CT positive, 2: CT negative" for name in "AB")
    expected = np.mean([roc_auc_score(df.y, df[name] == 1) for name in "AB"])
    assert run(f"y ~ readers(A + B)\nlabels: {labels}", df).auc().value == pytest.approx(expected)
