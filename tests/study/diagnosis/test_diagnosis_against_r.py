"""The public results against R, whose values on simulated data make_values.R recorded."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from clinroc_jupyter import Combination, datasets, roc

R = json.loads(Path(__file__).with_name("values.json").read_text(encoding="utf-8"))
ANTIGEN, ALBUMIN = "CA19-9", "albumin (g/L)"
same = partial(np.testing.assert_allclose, rtol=1e-7)


@pytest.fixture(scope="module")
def analysis():
    scores = {rule: Combination([ANTIGEN, ALBUMIN], rule) for rule in R["combined"]}
    return roc(
        "diagnosis",
        {ANTIGEN: ANTIGEN, ALBUMIN: ALBUMIN, **scores},
        data=datasets.simulated(n=200),
        positive="malignant",
        lower=ALBUMIN,
        cutoff={ANTIGEN: 37, ALBUMIN: 39},
        describe={"sex": None, "imaging grade": None, ALBUMIN: "mean"},
        zones={ANTIGEN: [20, 100]},
        by="centre",
    )


def test_the_baseline_table(analysis):
    table = analysis.table("baseline").set_index("variable")
    tested = table.groupby("variable")[["statistic", "p_value"]].first()
    same(table.loc[ALBUMIN, ["mean", "sd"]], R["albumin"]["summary"])
    same(tested.loc[ALBUMIN], R["albumin"]["test"])
    same(table.loc[ANTIGEN, ["q1", "median", "q3"]], R["antigen"]["summary"])
    same(tested.loc[[ANTIGEN, "imaging grade"], "p_value"], [R["antigen"]["p"], R["grade"]])
    same(tested.loc["sex"], R["sex"])


def test_the_table_by_group(analysis):
    tested = analysis.table("cohorts").groupby("variable")[["statistic", "p_value"]].first()
    same(tested.loc[[ALBUMIN, ANTIGEN, "diagnosis"]], list(R["by_centre"].values()))


@pytest.mark.parametrize("measure", R["paired"])
def test_paired_tests(analysis, measure):
    plain, exact = (
        analysis.compare(ANTIGEN, ALBUMIN, measure=measure, method=method)
        for method in ("mcnemar", "mcnemar-exact")
    )
    same([plain.statistic, plain.p_value, exact.p_value], R["paired"][measure])


def test_kappa(analysis):
    for other, expected in zip([None, ALBUMIN], R["kappa"].values(), strict=True):
        found = analysis.agreement(ANTIGEN, other)
        same([found.low, found.value, found.high], expected)


@pytest.mark.parametrize("rule", R["combined"])
def test_combinations(analysis, rule):
    point = analysis.at(name=rule)
    assert [point.tp, point.fp, point.fn, point.tn] == R["combined"][rule]


def test_zones(analysis):
    same(analysis.table("zones").filter(like="likelihood_ratio"), R["zones"], rtol=1e-6)
