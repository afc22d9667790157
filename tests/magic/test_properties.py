import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from cell_calls import Classifier, arguments, call, comparable, describe, frame
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from clinroc_jupyter import Analysis, Data, Model, RocError, roc
from clinroc_jupyter._cell.options import OPTIONS
from clinroc_jupyter._columns.cells import SPACES
from clinroc_jupyter._columns.labels import labels
from clinroc_jupyter._magic.call import Call
from clinroc_jupyter._magic.cell import MOST_CHARACTERS
from clinroc_jupyter._magic.completion import complete
from clinroc_jupyter._syntax.quoting import quote

PIECES = [
    *"ab,+~()`\"'@*#:;=<>/\\%.- \n\t1，～（）“”＋\u3000", ", ", " + ", " as ", " ~ ", " = ", " < ",
    "logistic(", "log(", "spline(", "fitted(", "all", "seed: ", "\\u0041", ">>> ", "诊断",
]  # fmt: skip
NAMESPACE = {
    "df": frame("a", "b", "a, b", "a+", "诊断", "g"),
    "clf": Classifier(),
    "p": np.arange(6.0),
    "X": np.arange(12.0).reshape(6, 2),
    "y": [0, 1] * 3,
    "names": ["a", "b"],
    "nothing": [],
}
WORDS = [*PIECES, *NAMESPACE, "@clf(", "@p", "@X", "0", "0.5", "5%", "7:3", "1e999", "true", "g"]
soup = st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=7).map("".join)
curves = st.sampled_from(["a", "b, g", "@p", "p", "*", "X", "svm(a + b)", "a as b", "@names"])
formulas = st.builds("y ~ {}{}".format, curves, st.just("") | soup)
options = st.builds("{}: {}".format, st.sampled_from(list(OPTIONS)), soup)
headers = st.sampled_from(["df", "df", "df", ""]) | soup
cells = st.builds(
    lambda header, first, rest: "\n".join([f"%%roc {header}", first, *rest]),
    headers,
    formulas,
    st.lists(options | options | formulas | soup | st.text(), max_size=2),
)


@settings(max_examples=1200)
@given(cells)
def test_any_cell_gives_a_result_or_a_roc_error(text):
    try:
        made = call(text, **NAMESPACE)
        fits = isinstance(made.scores, dict) and Model in map(type, made.scores.values())
        result = made if fits else roc(made.outcome, made.scores, **made.keywords)
    except RocError as error:
        result = error
    assert isinstance(result, Call | Analysis) or 0 < len(str(result)) < 2000


@settings(max_examples=300)
@given(cells)
def test_any_cell_can_be_completed(text):
    lines = text.split("\n")
    for row, line in enumerate(lines):
        fragment, _ = complete(lines, row, line, NAMESPACE)
        assert line.endswith(fragment)


def steps(text, df):
    """The calls made to read a cell: a measure of time that does not depend on the machine."""
    count = 0

    def tally(*_):
        nonlocal count
        count += 1

    before = sys.getprofile()
    sys.setprofile(tally)
    try:
        with suppress(RocError):
            call(text, df=df)
    finally:
        sys.setprofile(before)
    return count


@settings(max_examples=40)
@given(
    st.sampled_from(["y ~ ", "y ~ logistic(", *(f"y ~ a\n{k}: " for k in ("lower", "cutoff"))]),
    st.sampled_from(["a, ", "a + ", "a = 1, ", "a as (, ", "logistic(a), ", "\ny ~ a"]) | soup,
)
def test_the_work_grows_in_step_with_the_length(start, unit):
    # With these columns a line of n names has exponentially many readings.
    df = frame("a", "a, a", "a, a, a", "a + a", "logistic(a", "a)")
    short, long = (steps(f"%%roc df\n{start}{unit * times}a", df) for times in (100, 800))
    assert long < 9 * short


def test_the_limit_on_length():
    padding = "#" * (MOST_CHARACTERS - len("dfy ~ a\n"))
    assert call(f"%%roc df\ny ~ a\n{padding}", **NAMESPACE).scores == {"a": "a"}
    with pytest.raises(RocError, match="the limit is 500,000"):
        call(f"%%roc df\ny ~ a\n{padding}#", **NAMESPACE)


awkward = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
name = (awkward | st.text(max_size=8)).map(lambda text: text.strip(SPACES))


def through_ipython(text):
    """The cell as the magic receives it, after IPython has looked for prompts and indents."""

    class Shell:
        def run_cell_magic(self, magic, line, body):
            return f"%%{magic} {line}\n{body}"

    return eval(TransformerManager().transform_cell(text), {"get_ipython": Shell})


@settings(max_examples=400)
@given(st.lists(name, min_size=5, max_size=5, unique=True), name, st.floats(allow_nan=False))
def test_a_written_cell_reads_back_for_any_column_names(names, title, cutoff):
    outcome, a, b, c, group = names
    rivals = [f"{a}, {b}", f"{b} + {c}", f"logistic({b} + {c})", f"{c} as {title}"]
    columns = dict.fromkeys([*names, *(rival.strip(SPACES) for rival in rivals[: len(title)])])
    df = pd.DataFrame([[0] * len(columns), [1] * len(columns)], columns=pd.Index(columns, object))
    scores = {a: a, b: b, f"logistic({b} + {c})": Model([b, c]), f"{title}!": c}
    keywords = {"by": group, "lower": [b, a], "cutoff": {a: cutoff, b: "youden"}}
    keywords["order"] = {c: ["0", "1"]}
    if not (a.strip() and b.strip()) or len(scores) < 4 or f"{title}!" in columns:
        scores = [a, b]
    recipe = describe(arguments(outcome, scores, data=df, **keywords), {"df": df})
    made = call(through_ipython(recipe.cell()), df=df)
    assert made.outcome == outcome
    expected = scores if isinstance(scores, dict) else {a: a, b: b}
    assert comparable(made.scores) == comparable(expected)
    assert made.keywords.pop("data") is df
    assert made.keywords == keywords


@settings(max_examples=200)
@given(st.lists(name, min_size=3, max_size=4, unique=True))
def test_a_written_cell_reads_back_for_any_labels(texts):
    df = pd.DataFrame({"y": pd.Series([*texts, "p", "q", "r"], dtype=object)})
    df["a"] = df["y"]
    found = [str(label) for label in labels(df["y"], "y").labels]
    keywords = {"positive": found[:2], "competing": found[2], "train": found[0]}
    keywords |= {"classes": found, "order": {"a": found}}
    recipe = describe(arguments("y", "a", data=df, **keywords), {"df": df})
    made = call(through_ipython(recipe.cell()), df=df)
    assert made.keywords.pop("data") is df
    assert made.keywords == keywords


@settings(max_examples=200)
@given(st.lists(name.filter(str.strip), min_size=6, max_size=6, unique=True))
def test_a_written_cell_reads_back_for_any_data_options(names):
    a, b, new, one, other, printed = names
    df = pd.DataFrame([[0, one, one], [1, other, other]], columns=pd.Index(["y", a, b], object))
    assume(not {"y", "*"} & set(names))
    keywords = {
        "define": {new: "y + 1", "last": quote(a)},
        "unknown": {a: [one, other], b: [other]},
        "categories": {a: [other, one], b: []},
        "labels": {a: {one: printed, other: new}, new: {"1": one}},
        "names": {a: printed, new: one},
    }
    view = {"name": a, "group": one, "hidden": [new, a]}
    recipe = describe(arguments("y", [a], data=Data(df, **keywords)), {"df": df})
    made = call(through_ipython(recipe.cell(show=view)), df=df)
    data = made.keywords["data"]
    assert {key: getattr(data, key) for key in keywords} == keywords
    assert made.view == view
