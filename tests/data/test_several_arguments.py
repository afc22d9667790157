"""min, max, first and missing."""

import numpy as np
import pandas as pd
import pytest

from clinroc_jupyter import Data, RocError
from clinroc_jupyter._data.preparing import prepare

TABLE = pd.DataFrame(
    {
        "a_days": [1, np.nan, 5, np.nan],
        "b_days": [2, 3, np.nan, np.nan],
        "c_months": [0, 9, 7, np.nan],
        "sex": ["M", None, "F", "M"],
        "start": ["2020-01-01"] * 4,
        "relapse": ["2020-01-11", None, "2020-03-01", None],
        "seen": ["2020-02-01", "2020-01-21", "2020-01-31", None],
    }
)
A_AND_B = TABLE[["a_days", "b_days"]]


def defined(expression):
    return prepare(Data(TABLE, define={"new": expression}))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("min(a_days, b_days)", A_AND_B.min(axis=1)),
        ("MAX（a_days，b_days）", A_AND_B.max(axis=1)),
        ("first(b_days, a_days, 0)", TABLE.b_days.fillna(TABLE.a_days).fillna(0)),
        ("missing(a_days)", TABLE.a_days.isna()),
        ("missing(sex, relapse)", [0, 1, 0, 1]),
        ("max(sex = F, b_days > 2)", [0, 1, 1, 0]),
        ("min(relapse, seen) - start", [10, 20, 30, np.nan]),
        ("min(seen, 2020-01-25) - start", [24, 20, 24, 24]),
    ],
)
def test_values(expression, expected):
    np.testing.assert_array_equal(defined(expression).frame.new, np.array(expected, float))


def test_a_time_keeps_its_unit_and_two_units_are_refused():
    assert defined("min(a_days, b_days, 4)").time_unit("new") == "day"
    with pytest.raises(RocError, match="different units"):
        defined("min(a_days, c_months)")
    with pytest.raises(RocError, match="not a date"):
        defined("min(a_days, seen)")
