"""Recalibration against statsmodels, and its printed equations. The data are simulated."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from papers import paper, section
from scipy.special import expit, logit

from clinroc_jupyter import Model, RocError, roc
from clinroc_jupyter._topics import contents

COHORTS = {"by": "cohort", "train": "A", "resamples": 20}


@cache
def sheet():
    """The model holds in A and B. In C, its risks are too low and too extreme."""
    random = np.random.default_rng(5)
    x, z = random.normal(size=(2, 900))
    cohort, sex = np.repeat([*"ABC"], [300, 250, 350]), random.choice(["F", "M"], 900)
    linear = 1.4 * x + z + 0.7 * (sex == "M") - 0.5
    ill = random.random(900) < expit(np.where(cohort == "C", 1 + 0.4 * linear, linear))
    columns = {"CRP (mg/L)": np.exp(x), "z": z, "sex": sex, "risk": expit(linear)}
    return pd.DataFrame({"sepsis": 1 * ill, "cohort": cohort, **columns})


@cache
def developed(cohorts="ABC"):
    model = {"Nomogram": Model(["log(CRP (mg/L))", "z", "sex"])}
    return roc("sepsis", model, data=sheet()[sheet()["cohort"].isin([*cohorts])], **COHORTS)


def refitted(risk, ill, weight=None):
    """Each method's intercept, slope and risks."""
    odds, options = logit(np.asarray(risk)), {"var_weights": weight}
    options["family"] = sm.families.Binomial()
    shifted = sm.GLM(np.asarray(ill, float), np.ones(len(odds)), offset=odds, **options).fit()
    sloped = sm.GLM(np.asarray(ill, float), sm.add_constant(odds), **options).fit()
    return {
        "none": (0, 1, np.asarray(risk)),
        "intercept": (shifted.params[0], 1, shifted.fittedvalues),
        "slope": (*sloped.params, sloped.fittedvalues),
    }


def check(table, risk, ill, weight=None):
    expected = [
        (a, b, np.average((ill - risks) ** 2, weights=weight))
        for a, b, risks in refitted(risk, ill, weight).values()
    ]
    assert list(table["method"]) == ["none", "intercept", "slope"]
    np.testing.assert_allclose(table[["intercept", "slope", "brier"]], expected, atol=1e-6)


def printed_risks(result, **values):
    """From each equation under the table, read as a clinician would."""
    for note in contents.table(result._study, "updating").footnotes:
        if note.startswith("Equation"):
            text = re.sub(r"\[(\w+) = (\w+)\]", r"(\1 == '\2')", note.split("logit(P) = ")[1])
            yield expit(eval(text.replace("×", "*"), {"ln": np.log, "logit": logit, **values}))


def test_each_validation_cohort_is_updated_and_the_equations_give_the_risks():
    table = developed().table("updating")
    assert list(table) == ["name", "group", "method", "intercept", "slope", "brier"]
    assert list(table["group"]) == [*"BBBCCC"]
    for place, cohort in enumerate("BC"):
        rows = sheet()[sheet()["cohort"] == cohort]
        risk = developed().predict(rows)
        check(table[table["group"] == cohort], risk, rows["sepsis"])
        printed = [*printed_risks(developed(), CRP=rows["CRP (mg/L)"], z=rows.z, sex=rows.sex)]
        _, *updated = (risks for *_, risks in refitted(risk, rows["sepsis"]).values())
        np.testing.assert_allclose(printed[2 * place : 2 * place + 2], updated, atol=2e-5)


def test_a_published_risk_is_updated_even_where_it_is_rounded_to_certainty():
    rows = sheet()[sheet()["cohort"] == "C"].assign(risk=lambda frame: frame["risk"].round(2))
    assert (rows["risk"] == 1).any()
    result = roc("sepsis", "risk", data=rows, probability=True, resamples=20)
    assert "0.995" in contents.table(result._study, "updating").footnotes[-1]
    entered = rows["risk"].clip(0.005, 0.995)
    _, *updated = (risks for *_, risks in refitted(entered, rows["sepsis"]).values())
    np.testing.assert_allclose([*printed_risks(result, P0=entered)], updated, atol=1e-5)


def test_counts_of_patients_weigh_the_rows():
    rows = sheet().assign(count=1 + np.arange(900) % 3)
    result = roc("sepsis", "risk", data=rows, probability=True, weight="count", resamples=20)
    check(result.table("updating"), rows["risk"], rows["sepsis"], rows["count"])


def test_at_a_horizon_patients_are_weighted_for_censoring():
    random = np.random.default_rng(2)
    x = random.normal(size=300)
    event, censored = random.exponential(np.exp(-0.6 * x)), random.exponential(2, 300)
    time, died, risk = np.minimum(event, censored), event < censored, expit(1.5 * x - 1)
    result = roc(died, {"risk": risk}, time=time, horizons=1, probability=True, resamples=20)

    def uncensored(until):
        return np.prod([1 - 1 / (time >= t).sum() for t in time[~died & (time < until)]])

    known = died | (time > 1)
    weight = np.array([1 / uncensored(min(t, 1)) for t in time[known]])
    check(result.table("updating"), risk[known], 1 * (time[known] <= 1), weight)


def test_risks_that_do_not_overlap_get_no_slope():
    risk = np.r_[np.linspace(0.1, 0.3, 9), np.linspace(0.4, 0.6, 9)]
    result = roc(np.repeat([0, 1], 9), {"risk": risk}, probability=True, resamples=20)
    assert list(result.table("updating")["brier"].isna()) == [False, False, True]
    assert "No slope" in contents.table(result._study, "updating").footnotes[-1]


@pytest.mark.parametrize("score", ["z", "risk", Model(["z"])])
def test_there_is_nothing_to_update_without_stated_risks_in_new_patients(score):
    with pytest.raises(RocError, match="validation cohort"):
        roc("sepsis", score, data=sheet(), resamples=20).table("updating")


def told(made):
    return [text for text in section(made.manuscript, "Results") if text.startswith("Updating")]


def test_results_speak_of_updating_where_calibration_is_poor_or_the_table_is_moved():
    made, table = paper(developed()), developed().table("updating")
    (sentence,) = told(made)
    assert f"of {table['brier'][5]:.3f}, against {table['brier'][3]:.3f}" in sentence
    assert "apparent" in sentence
    assert made.rest.places["table.updating"] in sentence
    assert told(paper(developed("AB"))) == []
    moved = paper(developed("AB"), main=["summary", "updating"])
    assert "(Table 2)" in told(moved)[0]
    assert "recalibration" in " ".join(section(moved.manuscript, "Methods"))
