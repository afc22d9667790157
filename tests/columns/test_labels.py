import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinroc_jupyter._columns.labels import identifiers, labels
from clinroc_jupyter._text.words import Words
from clinroc_jupyter.errors import RocError


def read(cells, dtype=None):
    return labels(pd.Series(cells, dtype=dtype), "y")


def rows(result):
    return [result.labels[code] if code >= 0 else None for code in result.codes]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([1, 0, 1], (0, 1)),
        ([1.0, 0.0, 1.0], (0, 1)),
        (["1", " 0", "1.0"], (0, 1)),
        (["１", 0, 1], (0, 1)),
        ([True, False, True], (False, True)),
        (["TRUE", "false", "True"], (False, True)),
        (pd.array([True, False, True], dtype="boolean"), (False, True)),
        (np.array([127, -128, 127], dtype="int8"), (-128, 127)),
        ([10**12, 5, 10**12], (5, 10**12)),
        (["10", "9", "10"], (9, 10)),
        (pd.Categorical(["a", "z", "a"], ["unused", "z", "a"]), ("z", "a")),
    ],
)
def test_labels_are_plain_values_in_order(cells, expected):
    result = read(cells)
    assert repr(result.labels) == repr(expected)
    assert (result.codes.tolist(), result.codes.dtype) == ([1, 0, 1], np.int64)


@given(st.lists(st.integers(-5, 5) | st.integers(-2000, 2000), min_size=1))
def test_integers_agree_with_numpy(cells):
    distinct, codes = np.unique(cells, return_inverse=True)
    result = read(cells)
    assert (result.labels, result.codes.tolist()) == (tuple(distinct), codes.tolist())


@given(st.permutations(["Poor", "poor", "Ｐｏｏｒ", "Poor ", "Good", " Good"]))
def test_spellings_merge_into_the_commonest_with_a_note(cells):
    result = read(cells)
    assert str(result.describe()) == "Good (2) and Poor (4)"
    [finding] = result.findings
    assert finding.code == "labels_merged"
    assert finding.values == {
        "name": "y",
        "label": "Poor",
        "spellings": ["Poor", "poor", "Ｐｏｏｒ"],
    }


def test_none_and_a_dash_are_labels_but_not_measured_is_a_gap():
    result = read(["None", "无", "-", "NA", "未测", None, "不详"])
    assert rows(result) == ["None", "无", "-", None, None, None, None]
    gaps = {mark: found.tolist() for mark, found in result.gaps.items()}
    assert gaps == {"NA": [3], "未测": [4], "": [5], "不详": [6]}


@pytest.mark.parametrize(
    ("cells", "typed"),
    [
        ([0, 1], "1"),
        ([0, 1], True),
        ([0, 1], np.float64(1)),
        ([False, True], "true"),
        ([False, True], 1),
        (["0", "1"], 1),
        (["Good", "Very poor"], " ＶＥＲＹ  poor"),
    ],
)
def test_a_label_is_found_however_it_is_typed(cells, typed):
    assert read(cells).find(typed) == 1


def test_an_unknown_label_lists_those_there_are():
    with pytest.raises(RocError, match=r'"y" has no label "癌".*恶性 \(1\) and 良性 \(2\)'):
        read(["恶性", "良性", "良性"]).find("癌")
    assert str(read(range(100)).describe()).endswith("7 (1) and 92 more")
    assert str(read([None]).describe()) == "only missing values"


def test_identifiers_are_trimmed_but_never_merged():
    result = identifiers(pd.Series(["001", "1", " 001 ", "a1", "A1", None, "NA", "-"]), "id")
    assert rows(result) == ["001", "1", "001", "a1", "A1", None, None, None]
    assert len(result.labels) == 4
    [doubt] = result.doubts
    question = Words("en")(f"error.{doubt.code}", name=doubt.name, **doubt.values)
    assert "rows 1 and 2, counting from 1" in question
    assert "001" not in repr(doubt)
    assert doubt.rows.tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("cells", [[7, 3, 7], [7.0, 3.0, 7.0], [7, 3, "7"]])
def test_numeric_identifiers(cells):
    result = identifiers(pd.Series(cells), "id")
    assert (result.codes.tolist(), repr(result.labels), result.findings) == (
        [0, 1, 0],
        "(7, 3)",
        (),
    )
