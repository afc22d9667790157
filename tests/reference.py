"""Values from pROC and other programs, kept beside the checkout in ``../shared/reference``."""

import json
import math
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "reference"


def unavailable(reason):
    """Skip on a user's machine; fail in CI, where everything must run."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def cases(topic, keep=lambda case: True):
    """Parametrize a test's ``case`` over a topic. The test calls ``data`` or ``need`` first."""
    if not FOLDER.is_dir():
        return pytest.mark.parametrize("case", [None])
    found = json.loads((FOLDER / "expected" / f"{topic}.json").read_text(encoding="utf-8"))
    found = [case for case in found if keep(case)]
    assert found, f"no reference case of {topic} is selected"
    return pytest.mark.parametrize("case", found, ids=[case["id"] for case in found])


def need(case):
    if case is None:
        unavailable("the reference values in ../shared/reference are not here")


def data(case):
    need(case)
    return pd.read_csv(FOLDER / "data" / case["data"])


def _numbers(value):
    if isinstance(value, list):
        return [_numbers(item) for item in value]
    return math.nan if value is None else float(value)


def check(case, key, got, expected=...):
    """Assert that ``got`` is the case's expected ``key``, within the case's tolerance."""
    expected = case["expected"][key] if expected is ... else expected
    tolerance = case["tolerance"].get(key, case["tolerance"])
    np.testing.assert_allclose(
        got, _numbers(expected), atol=tolerance["abs"], rtol=tolerance["rel"], err_msg=key
    )


def controls(case, frame):
    """Every label that is neither the event nor a competing one, as the references take them."""
    given = case["options"].get("competing") or []
    named = {*np.atleast_1d(case["positive"]).tolist(), *given}
    return [label for label in frame[case["outcome"]].dropna().unique() if label not in named]
