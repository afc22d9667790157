"""The public results against the values in ../shared/reference."""

import numpy as np
import pandas as pd
import reference
from reference import check

from clinroc_jupyter import Combination, roc


def analyse(case, scores=None, **options):
    frame, names = reference.data(case), case["scores"]
    lower = [name for name, way in zip(names, case["direction"], strict=True) if way == "lower"]
    options |= {"positive": case["positive"], "lower": lower, "level": case["options"]["level"]}
    options["negative"] = reference.controls(case, frame)
    return roc(case["outcome"], scores or names, data=frame, **options)


def described(case, shown_as):
    """The variable's rows, beside a score that every patient has."""
    frame, (name,), groups = reference.data(case), case["scores"], case["options"]["groups"]
    noise = np.random.default_rng(0).dirichlet(np.ones(len(groups)), len(frame))
    scores = noise[:, 0] if len(groups) == 2 else pd.DataFrame(noise, columns=groups)
    options = {"data": frame, "positive": case["positive"], "describe": {name: shown_as}}
    table = roc(case["outcome"], scores, **options).table("baseline")
    return table[table["variable"] == name]


@reference.cases("baseline", lambda case: case["options"]["type"] == "continuous")
def test_measurements(case):
    means, medians = described(case, "mean"), described(case, "median")
    expected = case["expected"]
    assert list(means["column"]) == case["options"]["groups"]
    for key in ("n", "missing", "mean", "sd", "median", "q1", "q3"):
        check(case, key, means[key])
    two = {"welch_t": (means, "t"), "mann_whitney": (medians, "z")}
    more = {"welch_anova": (means, "f"), "kruskal_wallis": (medians, "chi2")}
    for key, (rows, symbol) in (two if len(means) == 2 else more).items():
        found = rows[["statistic", "p_value"]].iloc[0]
        check(case, key, found, [expected[key][symbol], expected[key]["p"]])
    if len(means) == 2:
        check(case, "smd", means["smd"])
    normal = all(p is not None and p >= 0.05 for p in expected["shapiro_p"])
    assert set(described(case, None)["shown_as"]) == {"mean" if normal else "median"}


@reference.cases("baseline", lambda case: case["options"]["type"] == "categorical")
def test_categories(case):
    rows, expected, options = described(case, "count"), case["expected"], case["options"]
    counts = rows.pivot(index="column", columns="level", values="count")
    check(case, "counts", counts.loc[options["groups"], options["levels"]])
    first = rows.iloc[0]
    if expected["min_expected"] >= 5:
        check(case, "chi_square", first["p_value"], expected["chi_square"]["p"])
    else:
        assert first["test"].startswith("fisher")
        check(case, "fisher_p", first["p_value"])
    if len(counts) == 2:
        check(case, "smd", first["smd"])


@reference.cases("paired_tests")
def test_paired_tests(case):
    reference.need(case)
    (a, b), expected = case["scores"], case["expected"]
    made = {rule: Combination([a, b], rule) for rule in ("parallel", "serial")}
    cutoffs = dict(zip((a, b), case["options"]["cutoffs"], strict=True))
    analysis = analyse(case, {a: a, b: b, **made}, cutoff=cutoffs)
    table = analysis.table("tests")
    table = table[(table["name"] == a) & (table["versus"] == b)].set_index("measure")
    for measure, row in table.iterrows():
        own, keys = expected[measure], ["first", "second", "difference"]
        check(case, measure, row[keys].astype(float), [own[key] for key in keys])
        if measure in ("ppv", "npv"):
            check(case, measure, [row["statistic"], row["p_value"]], [own["chi2"], own["p"]])
            continue
        check(case, measure, [row["difference_low"], row["difference_high"]], own["ci"])
        few = own["first_only"] + own["second_only"] < 25
        check(case, measure, row["p_value"], own["exact_p" if few else "mcnemar_p"])
        plain = analysis.compare(a, b, measure=measure, method="mcnemar")
        check(case, measure, plain.statistic, own["mcnemar_chi2"])
    assert len(table) == 5
    for rule in made:
        point = analysis.at(name=rule)
        assert {cell: getattr(point, cell) for cell in expected[rule]} == expected[rule]
    for key, names in {"kappa_first": [a], "kappa_second": [b], "kappa_between": [a, b]}.items():
        found, own = analysis.agreement(*names), expected[key]
        limits = [found.value, found.se, found.low, found.high]
        check(case, key, limits, [own["estimate"], own["se"], *own["ci"]])


@reference.cases("interval_likelihood_ratios")
def test_zones(case):
    reference.need(case)
    table, default = (
        analyse(case, zones=case["options"]["edges"], ci=ci).table("zones")
        for ci in ("delong", "auto")
    )
    keys = [
        "cases",
        "controls",
        "likelihood_ratio",
        "likelihood_ratio_low",
        "likelihood_ratio_high",
    ]
    expected = [
        [own["cases"], own["controls"], own["lr"], *(own["log_ci"] or [None, None])]
        for own in case["expected"]["intervals"]
    ]
    check(case, "intervals", table[keys], expected)
    # The log method has no interval for a count of 0. The default fills that gap, and only that.
    check(case, "intervals", default[keys].where(table[keys].notna()), expected)
