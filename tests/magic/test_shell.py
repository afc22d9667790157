"""The magics in a real IPython shell."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from IPython.core import completer
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from clinroc_jupyter import Model, Panel, RocError, roc, sample_size
from clinroc_jupyter._cell.options import OPTIONS
from clinroc_jupyter._panel import show
from clinroc_jupyter._text.words import Words


def simulated():
    random = np.random.default_rng(1)
    stage = np.tile([0, 1, 2, 0], 30)
    ill = stage > 0
    df = pd.DataFrame({"诊断": np.where(ill, "恶性", "良性"), "ill": ill.astype(int)})
    df["stage"] = np.array(["none", "mild, early", "severe"])[stage]
    df["CA19-9"], df["CRP (mg/L)"] = (stage + random.normal(size=120) for _ in range(2))
    df["BMI, kg/m²"] = 25 - stage + random.normal(size=120)
    df["urine"] = np.array(["-", "+", "++"])[np.minimum(2, random.poisson(stage + 0.4))]
    df["centre"] = np.repeat(["北京", "上海"], 60)
    df["days"] = random.exponential(900 / (1 + stage)).round() + 1
    weights = np.exp(np.eye(3)[stage] + random.normal(size=(120, 3)))
    df[["p_none", "p_mild, early", "p_severe"]] = weights / weights.sum(axis=1, keepdims=True)
    df["p_0"], df["p_1"] = df["p_none"], 1 - df["p_none"]
    return df


DF = simulated()
CLASSES = ["p_none", "p_mild, early", "p_severe"]


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    config = Config({"HistoryManager": {"enabled": False}})
    main = sys.modules["__main__"]
    shell = InteractiveShell(config=config, ipython_dir=str(tmp_path_factory.mktemp("ipython")))
    shell.Completer.use_jedi = False
    shell.run_line_magic("load_ext", "clinroc_jupyter")
    yield shell
    sys.modules["__main__"] = main


@pytest.fixture
def shell(loaded):
    loaded.user_ns.pop("result", None)
    loaded.user_ns.update(df=DF, y=DF["ill"].to_numpy(), prob=DF["p_1"].to_numpy())
    return loaded


def run(shell, text):
    shell.run_cell(text).raise_error()
    return shell.user_ns.pop("result")


def same(one, other):
    pd.testing.assert_frame_equal(one.table(), other.table(), check_exact=True)


PAIRS = [
    (
        "诊断 ～ CA19-9，BMI, kg/m², urine as Urine\npositive：恶性\nlower: BMI, kg/m²\n"
        "order: urine = - < + < ++\ncutoff: CA19-9 = sensitivity ≥ 90%, Urine = ++\nprevalence: 5%",
        ("诊断", {"CA19-9": "CA19-9", "BMI, kg/m²": "BMI, kg/m²", "Urine": "urine"}),
        {"positive": "恶性", "lower": ["BMI, kg/m²"], "order": {"urine": ["-", "+", "++"]},
         "cutoff": {"CA19-9": "sensitivity >= 0.9", "Urine": "++"}, "prevalence": 0.05},
    ),
    (
        "ill ~ CA19-9, CRP (mg/L)\nci: bootstrap\nresamples: 100\nseed: 4\nlevel: 90%\ncost: 3\n"
        "partial: specificity >= 0.8\nalternative: greater",
        ("ill", ["CA19-9", "CRP (mg/L)"]),
        {"ci": "bootstrap", "resamples": 100, "seed": 4, "level": 0.9, "cost": 3,
         "partial": "specificity >= 0.8", "alternative": "greater"},
    ),
    (
        "ill ~ logistic(CA19-9 + CRP (mg/L))\ncv: 3 x 2\nsplit: 7:3\nbalanced: true",
        ("ill", Model(["CA19-9", "CRP (mg/L)"], balanced=True)),
        {"cv": (3, 2), "split": 0.3},
    ),
    ("ill ~ CA19-9\nby: centre\ntrain: 北京", ("ill", "CA19-9"), {"by": "centre", "train": "北京"}),
    (f"stage ~ {', '.join(CLASSES)}\nresamples: 50", ("stage", CLASSES), {"resamples": 50}),
    (
        "stage ~ p_none, p_mild, early, p_severe as M\npositive: mild, early, severe",
        ("stage", {"M": CLASSES}),
        {"positive": ["mild, early", "severe"]},
    ),
    ("ill ~ p_0, p_1 as M", ("ill", {"M": ["p_0", "p_1"]}), {}),
    ("ill ~ p_0\nill ~ p_1 as M", ("ill", {"p_0": "p_0", "M": "p_1"}), {}),
    ("ill ~ p_1, p_none\nclasses: 1, 0", ("ill", ["p_1", "p_none"]), {"classes": [1, 0]}),
    (
        "ill ~ CA19-9\ntime: days\nhorizons: 200, 400\nresamples: 50",
        ("ill", "CA19-9"),
        {"time": "days", "horizons": [200, 400], "resamples": 50},
    ),
    ("ill ~ *\nlower: p_0", ("ill", "*"), {"lower": ["p_0"]}),
]  # fmt: skip


@pytest.mark.parametrize(("body", "positional", "keywords"), PAIRS, ids=range(len(PAIRS)))
def test_a_cell_equals_the_python_call_and_both_copy_to_a_cell(shell, body, positional, keywords):
    shell.user_ns.update(roc=roc, positional=positional, keywords=keywords)
    from_python = run(shell, "result = roc(*positional, data=df, **keywords)")
    from_cell = run(shell, f"%%roc df\n{body}\ninto: result")
    same(from_cell, from_python)
    same(run(shell, from_cell._cell()), from_python)
    same(run(shell, from_python._cell() + "\ninto: result"), from_python)


def test_variables_and_a_trained_estimator(shell):
    shell.run_cell(
        "from sklearn.linear_model import LogisticRegression\n"
        "from clinroc_jupyter import Model, roc\n"
        "X = df[['CA19-9', 'CRP (mg/L)']].to_numpy()\n"
        "clf = LogisticRegression().fit(X, y)\n"
        "both = roc(y, {'prob': prob, 'M': Model(X, clf, fitted=True)})\n"
        "lone = roc(y, prob, cutoff={'Score': 0.5})"
    ).raise_error()
    both, lone = shell.user_ns["both"], shell.user_ns["lone"]
    same(run(shell, "%roc y ~ prob, fitted(@clf(X)) as M; into: result"), both)
    for analysis in (both, lone):
        same(run(shell, analysis._cell() + "\ninto: result"), analysis)


def test_a_file_keeps_its_path_in_the_copied_cell(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DF.to_excel("患者 数据.xlsx", sheet_name="队列", index=False)
    text = "%%roc 患者 数据.xlsx\nill ~ CA19-9\nsheet: 队列\ninto: result"
    analysis = run(shell, text)
    assert analysis._cell() == text
    assert analysis.auc() == roc("ill", "CA19-9", data=DF).auc()


def test_only_into_is_written_and_nothing_is_expanded(shell):
    shell.user_ns["odd"] = DF.rename(columns={"CA19-9": "$y {y}"})
    before = set(shell.user_ns)
    assert shell.run_cell("%roc odd ill ~ $y {y}").success
    assert set(shell.user_ns) == before


@pytest.mark.parametrize(
    ("body", "number", "carets"),
    [
        ("ill ~ CA19-8", 2, 6),
        ("诊断 ~ CA19-9", 2, 4),
        ("诊断 ~ CA19-9\npositive: 恶姓x", 3, 5),
        ("ill ~ CA19-9, centre", 2, 6),
        ("ill ~ CA19-9\nseed: 1\nlevel: 95", 4, 2),
        ("ill ~ CA19-9\nci: wald", 3, 4),
        ("ill ~ CA19-9\ncutoff: best one", 3, 8),
        ("ill ~ CA19-9\ncutoff: PCT = 1", 3, 3),
        ("ill ~ CA19-9\nby: centre\ntrain: Paris", 4, 5),
        ("ill ~ CA19-9\ncv: 10", 3, 2),
        ("ill ~ CA19-9\nshow: band; plot = pie", 3, 3),
    ],
)
def test_a_mistake_fails_the_cell_at_its_place_without_a_traceback(
    shell, capsys, body, number, carets
):
    outcome = shell.run_cell(f"%%roc df\n{body}\ninto: result")
    assert isinstance(outcome.error_in_exec, RocError)
    shown = capsys.readouterr().out
    assert shown.startswith("RocError: ")
    assert f"line {number}: " in shown
    assert shown.count("^") == carets
    assert "result" not in shell.user_ns


@pytest.mark.parametrize(
    ("line", "source", "language"),
    [
        ("", None, None),
        ("df", "df", None),
        ("my data.xlsx", "my data.xlsx", None),
        ("language: zh", None, "zh"),
        ("df language: English", "df", "en"),
        ("患者.xlsx；language：中文", "患者.xlsx", "zh"),
    ],
)
def test_no_formula_opens_the_picker(shell, monkeypatch, line, source, language):
    opened = []
    monkeypatch.setattr(show, "show_picker", lambda *given: opened.append(given[:3]))
    shell.run_cell(f"%roc {line}").raise_error()
    assert opened == [(shell, [(source, None)] if source else [], language or "en")]


@pytest.mark.parametrize(
    ("line", "body", "english", "chinese"),
    [
        ("plain", "ill ~ urin", True, False),
        ("df", "ill ~ urin", True, True),
        ("plain", "ill ~ urin\n# 尿蛋白", True, True),
        ("plain", "ill ~ urin\nlanguage：中文", False, True),
        ("plain ill ~ urin; language: 'zh'", None, False, True),
        ("plain", "ill ~ urin\n# language: zh", True, False),
        ("df", "诊断 ~ urin\nlanguage: en", True, False),
        ("absent", "ill ~ urine\nlanguage: zh", False, True),
        ("absent.xlsx", "ill ~ urine\nlanguage: zh", False, True),
        ("sample size", "powr: 1\nlanguage: zh", False, True),
        ("df language: fr", None, True, False),
    ],
)
def test_a_mistake_is_told_in_the_cells_language(shell, line, body, english, chinese):
    shell.user_ns["plain"] = DF[["ill", "urine"]]
    with pytest.raises(RocError) as error:
        shell.magics_manager.registry["RocMagics"].roc(line, body)
    text = str(error.value)
    assert ("There is no" in text, "没有" in text or "找不到" in text) == (english, chinese)
    assert (text.count("  line "), text.count("  第 ")) == (english, not english)


@pytest.mark.parametrize(("value", "carets"), [("band; curve = PCT", 3), ("group = A", 9)])
def test_a_view_that_cannot_be_shown_is_pointed_at(shell, value, carets):
    with pytest.raises(RocError, match="line 3: show") as error:
        shell.run_cell_magic("roc", "df", f"ill ~ CA19-9\nshow: {value}")
    assert str(error.value).count("^") == carets


def test_stop_is_one_line(shell, monkeypatch, capsys):
    def stop(*arguments, **keywords):
        raise KeyboardInterrupt

    monkeypatch.setattr("clinroc_jupyter._magic.running.roc", stop)
    outcome = shell.run_cell("%%roc df\nill ~ CA19-9\nlanguage: zh")
    assert isinstance(outcome.error_in_exec, KeyboardInterrupt)
    assert capsys.readouterr().out.split() == Words("zh")("panel.stopped").split()


def test_the_help_has_examples_and_every_option(shell):
    text = shell.object_inspect("%%roc")["docstring"]
    assert "diagnosis ~ CA19-9" in text
    assert [key for key in OPTIONS if f"{key}:" not in text] == []


def test_loading_is_light(tmp_path):
    code = (
        "import sys, IPython\n"
        f"shell = IPython.InteractiveShell.instance(ipython_dir={str(tmp_path)!r})\n"
        "shell.run_line_magic('load_ext', 'clinroc_jupyter')\n"
        "assert shell.find_cell_magic('roc')\n"
        "print({'sklearn', 'matplotlib', 'pandas', 'scipy', 'ipywidgets'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_regression_and_its_panel_need_no_heavy_library():
    code = (
        "import sys\n"
        "from clinroc_jupyter import Model, Panel, datasets, roc\n"
        "scores, data = Model(['CEA', 'age']), datasets.simulated()\n"
        "Panel(roc('diagnosis', scores, data=data, positive='malignant', resamples=40))\n"
        "print({'sklearn', 'scipy.optimize', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def completed(shell, text):
    """What the line at the | becomes with each completion."""
    if not hasattr(completer, "context_matcher"):
        pytest.skip("completion needs IPython 8.6")
    cursor, text = text.index("|"), text.replace("|", "")
    with completer.provisionalcompleter():
        found = list(completer.rectify_completions(text, shell.Completer.completions(text, cursor)))
    return [(text[: c.start] + c.text).split("\n")[-1] for c in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("%%roc df\n诊|", ["诊断"]),
        ("\n%%roc df\nill ~ ca1|", ["ill ~ CA19-9"]),
        ("%%roc df\nill ～ CA19-9，CRP (m|", ["ill ～ CA19-9，CRP (mg/L)"]),
        ("%%roc df\nill ~ CA19-9, BMI, k|", ["ill ~ CA19-9, BMI, kg/m²"]),
        ("%%roc df\nill ~ log|", ["ill ~ logistic(", "ill ~ log(", "ill ~ log2(", "ill ~ log10("]),
        ("%%roc df\nill ~ logistic(CA19-9 + ur|)", ["ill ~ logistic(CA19-9 + urine"]),
        ("%%roc df\nill ~ `BM|", ["ill ~ `BMI, kg/m²`"]),
        ("%%roc df\nill ~ @pro|", ["ill ~ @prob"]),
        ("%%roc\ny ~ pro|", ["y ~ prob"]),
        ("%%roc df\nill ~ urine\npos|", ["positive: "]),
        ("%%roc df\nweight: days\nwei|", ["weight_type: "]),
        ("%%roc df\npositive: |\n诊断 ~ CA19-9", ["positive: 恶性", "positive: 良性"]),
        ("%%roc df\nstage ~ a\npositive: severe, mi|", ["positive: severe, mild, early"]),
        ("%%roc df\nci: b|", ["ci: bootstrap", "ci: bca"]),
        ("%%roc df\nby: cen|", ["by: centre"]),
        ("%%roc df\nby: centre\ntrain: 北|", ["train: 北京"]),
        ("%%roc df\nill ~ urine as U\nlower: |", ["lower: U", "lower: all"]),
        ("%%roc df\nill ~ urine\ncutoff: urine = you|", ["cutoff: urine = youden"]),
        ("%%roc df\norder: urine = - < +|", ["order: urine = - < +", "order: urine = - < ++"]),
        ("%%roc df\nby: centre\nill ~ urine\ncutoff: urine / 北|", ["cutoff: urine / 北京 = "]),
        ("%%roc df\nshow: band; h|", ["show: band; horizon = ", "show: band; hide = "]),
        ("%%roc df\nshow: plot = pr|", ["show: plot = pr"]),
        ("%%roc df\nill ~ urine as U\nshow: hide = |", ["show: hide = U"]),
        ("%%roc df\nwhere: days > 5 and cen|", ["where: days > 5 and centre"]),
        ("%%roc df\nwhere: days > 5 and (centre != 上|", ["where: days > 5 and (centre != 上海"]),
        ("%%roc df\ndefine: r = days / CRP (m|", ["define: r = days / CRP (mg/L)"]),
        ("%%roc df\ndefine: ratio = days /\nill ~ rat|", ["ill ~ ratio"]),
        ("%%roc df\ndefine: r = days\ndef|", ["define: "]),
        ("%%roc df\ncategories: ill = 1; centre = 北|", ["categories: ill = 1; centre = 北京"]),
        ("%%roc df\nnames: ill = Ill; ur|", ["names: ill = Ill; urine"]),
        ("%%roc d|\nill ~ urine", ["%%roc df"]),
        ("%%roc sam|", ["%%roc sample size"]),
        ("%%roc sample size\nauc: 0.7\npo|", ["power: "]),
        ("%roc df 诊|", ["%roc df 诊断"]),
        ("x = 1\n%roc df ill ~ ur|", ["%roc df ill ~ urine"]),
        ("%roc df 诊断 ~ urine; positive: 恶|", ["%roc df 诊断 ~ urine; positive: 恶性"]),
    ],
)
def test_tab(shell, text, expected):
    assert completed(shell, text) == expected


def test_tab_offers_a_file_and_follows_its_columns(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DF.to_csv("患者 数据.csv", index=False)
    assert completed(shell, "%%roc 患|") == ["%%roc 患者 数据.csv"]
    assert completed(shell, "%%roc 患者 数据.csv\nill ~ ur|") == ["ill ~ urine"]
    DF.rename(columns={"urine": "urea"}).to_csv("患者 数据.csv", index=False)
    assert completed(shell, "%%roc 患者 数据.csv\nill ~ ur|") == ["ill ~ urea"]


def test_tab_offers_sheets_and_their_columns_before_one_is_named(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pd.ExcelWriter("book.xlsx") as book:
        DF[["ill", "urine"]].head().to_excel(book, sheet_name="训练集", index=False)
        DF[["ill", "centre"]].head().to_excel(book, sheet_name="验证集", index=False)
    assert completed(shell, "%%roc book.xlsx\nsheet: |") == ["sheet: 训练集", "sheet: 验证集"]
    assert completed(shell, "%%roc book.xlsx\nsheet: 验|") == ["sheet: 验证集"]
    assert completed(shell, "%%roc book.xlsx\nill ~ urine, ce|") == ["ill ~ urine, centre"]
    assert completed(shell, "%%roc book.xlsx\nsheet: 训练集\nill ~ ce|") == []


def test_python_is_completed_as_before_and_reloading_adds_no_matcher(shell):
    count = len(shell.Completer.custom_matchers)
    sys.modules["clinroc_jupyter"].load_ipython_extension(shell)
    assert len(shell.Completer.custom_matchers) == count
    assert "prob" in completed(shell, "%roc df\npro|")


def test_a_moved_cutoff_is_copied_and_gives_the_same_table(shell):
    analysis = run(shell, "%%roc df\nill ~ CA19-9, BMI, kg/m²\nlower: BMI, kg/m²\ninto: result")
    moved = float(DF["BMI, kg/m²"].iloc[5])
    panel = Panel(analysis)
    panel.update(name="BMI, kg/m²", cutoff=moved)
    text = panel.cell()
    panel.close()
    again = run(shell, text)
    assert "exploratory: true" in text
    assert again.at(name="BMI, kg/m²").cutoff == moved
    assert again.at(name="CA19-9").cutoff == analysis.at(name="CA19-9").cutoff


@pytest.mark.parametrize(
    ("line", "body", "keywords"),
    [
        ("sample size", "auc: 0.7\npower: 80%\nratio: 2", {"auc": 0.7, "power": 0.8, "ratio": 2}),
        (
            "样本量",
            "sensitivity：90％\nmargin：5%\nprevalence：1/4\nlanguage：zh",
            {"sensitivity": 0.9, "margin": 0.05, "prevalence": 0.25, "language": "zh"},
        ),
        (
            "sample_size; auc: 0.8; versus: 0.7; correlation: -0.1",
            "cases: 90\nalpha: 0.01\nalternative: one-sided",
            {"auc": 0.8, "versus": 0.7, "correlation": -0.1, "cases": 90}
            | {"alpha": 0.01, "alternative": "one-sided"},
        ),
    ],
)
def test_a_sample_size_cell_equals_the_python_call(shell, capsys, line, body, keywords):
    shell.run_cell_magic("roc", line, body + "\ninto: plan")
    expected = sample_size(**keywords)
    assert shell.user_ns["plan"].methods() == expected.methods()
    assert repr(expected) in capsys.readouterr().out


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("auc: 0.4\npower: 0.8", r"above 0.5.*\n  line 2: auc: 0.4"),
        ("auc: 0.7\npowr: 0.8", 'Did you mean "power"'),
        ("auc: 0.7\nratio: 1:2", "two controls a case"),
        ("into: plan", "Give two of"),
    ],
)
def test_a_mistake_in_a_sample_size_cell_is_explained(shell, body, message):
    with pytest.raises(RocError, match=message):
        shell.run_cell_magic("roc", "sample size", body)


def test_a_table_called_sample_size_is_still_analysed(shell):
    shell.user_ns["sample_size"] = DF
    shell.run_cell_magic("roc", "sample_size", "ill ~ CA19-9\ninto: result")
    assert shell.user_ns["result"].auc() == roc("ill", "CA19-9", data=DF).auc()
