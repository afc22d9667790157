"""Digits follow the measurement."""

import numpy as np
import pandas as pd
import pytest

from clinroc_jupyter import roc
from clinroc_jupyter._study.precision import Precision, recorded_places
from clinroc_jupyter._topics import contents

Y = [0, 0, 0, 0, 1, 1, 1, 1]


def cells(analysis, kind):
    table = contents.table(analysis._study, kind)
    return [dict(zip((h.text for h in table.header), map(str, r), strict=True)) for r in table.rows]


def described(cases, controls, shown_as):
    frame = pd.DataFrame({"y": [1] * len(cases) + [0] * len(controls), "x": [*cases, *controls]})
    (row,) = cells(roc("y", "x", data=frame, describe={"x": shown_as}), "baseline")
    return list(row.values())[1:3]


@pytest.mark.parametrize(
    ("values", "places"),
    [([1, 20, np.nan], 0), ([65.4 - 60.4, 0.1 + 0.2], 1), ([0.003, 12], 3), ([1e300, 2], 0)],
)
def test_the_decimals_that_were_recorded(values, places):
    assert recorded_places(np.array(values)) == places


def test_quartiles_have_no_more_decimals_than_the_sheet():
    printed = described([0.05, 0.12, 0.3, 0.56, 2.07], [0.03, 0.08, 0.11, 0.15, 0.5], "median")
    assert printed == ["0.30 (0.12, 0.56)", "0.11 (0.08, 0.15)"]


def test_a_grade_is_whole_unless_its_median_lies_between_two():
    assert described([2, 3, 4, 5, 5], [1, 1, 2, 3, 4, 4], "median")[0] == "4 (3, 5)"
    assert described([2, 3, 4, 5, 5], [1, 1, 2, 3, 4, 4], "median")[1] == "2.5 (1, 4)"


def test_a_small_quartile_is_not_zero():
    controls = [0.000129, 0.003168, 0.341276, 2.391846, 8.32]
    assert described([1.1, 2.57, 5.2, 7.44, 23.9], controls, "median")[1] == "0.34 (0.0032, 2.39)"
    assert Precision(recorded=0, narrowest=1, widest=3).quantile(0.25) == "0.25"


def test_a_mean_has_one_decimal_more_than_was_recorded():
    assert described([50, 51, 53], [40, 44, 45], "mean") == ["51.3 ± 1.5", "43.0 ± 2.6"]


@pytest.mark.parametrize(
    ("control", "case", "given", "text"),
    [
        (1.52871, 1.66135, "youden", "1.66"),
        (1.66021, 1.66135, "youden", "1.661"),
        (1.52871, 1.66135, 1.60125, "1.60125"),
        (120.5, 321.45, "youden", "321.45"),
        (9000, 12345, "youden", "12345"),
    ],
)
def test_a_cutoff_is_short_and_gives_the_same_table(control, case, given, text):
    x = np.array([0, 0.5, 1, control, case, 20000, 30000, 40000])
    assert roc(Y, x, cutoff=given).table()["cutoff_text"][0] == text
    assert list(x >= float(text)) == Y


@pytest.mark.parametrize(("lower", "side"), [(False, "above"), (True, "below")])
def test_a_cutoff_that_nobody_reaches_is_said_in_words(lower, side):
    x = np.array([1, 2, 3, 9, 4, 6, 7, 8]) * (-1 if lower else 1)
    (row,) = cells(roc(Y, x, lower=lower, cutoff="specificity >= 1"), "summary")
    assert row["Cut-off"] == f"{side} all values"


def test_nothing_lies_beyond_the_last_grade():
    grades = ["negative", "indeterminate", "positive"]
    frame = pd.DataFrame({"y": Y, "scan": [grades[k] for k in (0, 0, 1, 1, 1, 2, 2, 2)]})
    analysis = roc("y", "scan", data=frame, order={"scan": grades}, cutoff="positive")
    assert cells(analysis, "summary")[0]["Cut-off"] == "positive"


def test_a_skewed_marker_keeps_its_decimal_in_both_groups():
    printed = described([9.1, 46.8, 89.3, 220.7, 900], [2, 9.3, 17.1, 38.6, 80], "median")
    assert printed == ["89.3 (46.8, 220.7)", "17.1 (9.3, 38.6)"]
