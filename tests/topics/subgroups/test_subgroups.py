"""Accuracy by subgroup, against counts by hand, scikit-learn, SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from cell_calls import call
from papers import paper, section, written_on
from scipy.stats import chi2_contingency, fisher_exact
from scipy.stats.contingency import expected_freq
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint
from studies.diagnosis import analyse, patients

from clinroc_jupyter import Data, Model, Panel, RocError, datasets, roc
from clinroc_jupyter._topics.contents import charts

TESTS = ["p_auc", "p_sensitivity", "p_specificity"]


def by_hand(rows, frame, score, cutoff, level):
    ill, positive = frame["diagnosis"] == "malignant", score >= cutoff
    assert set(rows["level"]) == set(level.dropna())
    for row in rows.itertuples():
        own = level == row.level
        cells = [(own & a & b).sum() for a in (positive, ~positive) for b in (ill, ~ill)]
        assert [row.tp, row.fp, row.fn, row.tn, row.n] == [*cells, own.sum()]
        assert row.auc == pytest.approx(roc_auc_score(ill[own], score[own]))
        limits = proportion_confint(row.tp, row.tp + row.fn, method="wilson")
        assert (row.sensitivity_low, row.sensitivity_high) == pytest.approx(limits)
    for measure, cells in (("sensitivity", ["tp", "fn"]), ("specificity", ["tn", "fp"])):
        counts = rows[cells].to_numpy()
        few = expected_freq(counts).min() < 5
        test = fisher_exact(counts) if few else chi2_contingency(counts, correction=False)
        assert rows[f"p_{measure}"].to_numpy() == pytest.approx(test.pvalue)


@pytest.mark.parametrize("cutoff", ["youden", 150])
def test_each_factor_is_at_the_study_s_cut_off_and_a_gap_costs_no_row(cutoff):
    frame = patients().dropna(subset=["CA19-9"])
    found = analyse("CA19-9", frame, subgroups=["sex", "CEA >= 3"], cutoff=cutoff)
    table, at = found.table("subgroups"), found.at().cutoff
    assert found.table("summary")["n"].item() == len(frame)
    high = (frame["CEA"] >= 3).astype(object).mask(frame["CEA"].isna())
    for factor, level in (("sex", frame["sex"]), ("CEA >= 3", high)):
        by_hand(table[table["factor"] == factor], frame, frame["CA19-9"], at, level)


def test_a_model_is_judged_in_the_validation_cohort_at_the_training_cut_off():
    frame = patients(400).dropna(subset=["CA19-9", "age", "sex"])
    options = {"by": "cohort", "train": "development", "subgroups": "sex"}
    found = analyse(Model(["log(CA19-9)", "age"]), frame, **options)
    new = frame[frame["cohort"] != "development"]
    risk = pd.Series(np.ravel(found.predict(new)), new.index)
    cutoff = found.at(group="development").cutoff
    by_hand(found.table("subgroups"), new, risk, cutoff, new["sex"])


@pytest.mark.parametrize("options", [{}, {"id": np.arange(200) // 2}])
@pytest.mark.parametrize("score", ["ultrasound", Model(["CA19-9", "age"])])
def test_by_gives_the_same_table(score, options):
    table = analyse(score, subgroups="centre", **options).table("subgroups")
    by = analyse(score, by="centre", **options)
    columns = [*TESTS[1:], "tp", "tn", "auc"] + ([] if options else ["p_auc"])
    pd.testing.assert_frame_equal(table[columns], by.table("subgroups")[columns])
    assert by.table("subgroups")["p_auc"][0] == by.table("groups")["p_heterogeneity"][0]
    assert table[TESTS].notna().all(axis=None)


def test_apparent_scores_are_never_tested():
    found = analyse(Model(["CA19-9", "age"]), subgroups="sex", cv="none")
    assert found.table("subgroups")[TESTS].isna().all(axis=None)
    assert "are apparent, and were not compared" in found.results(brief=True)


def test_counts_of_patients_are_those_patients():
    frame = patients().drop(columns="id").assign(times=1 + np.arange(200) % 3)
    options = {"subgroups": ["sex"], "cutoff": 37}
    counted = analyse("CA19-9", frame, weight="times", weight_type="frequency", **options)
    listed = analyse("CA19-9", frame.loc[frame.index.repeat(frame["times"])], **options)
    pd.testing.assert_frame_equal(counted.table("subgroups"), listed.table("subgroups"))


def test_with_follow_up_a_subgroup_is_that_subgroup_analysed_alone():
    frame = datasets.simulated("survival", n=300).assign(arm=np.resize(["a", "b"], 300))
    options = {"time": "follow-up (days)", "horizons": 1095, "positive": "died", "cutoff": 0.5}
    options["competing"] = "transplant"
    row = roc("status", "risk score", data=frame, subgroups="arm", **options).table("subgroups")
    alone = roc("status", "risk score", data=frame[frame["arm"] == "a"], **options)
    assert row["auc"][0] == pytest.approx(alone.auc().value)
    assert row["sensitivity_low"][0] == pytest.approx(alone.at().sensitivity.low)
    assert row[TESTS].notna().all(axis=None)


def test_grades_keep_their_order_and_a_factor_stays_a_predictor():
    frame = patients()[["diagnosis", "age", "imaging grade"]].astype({"imaging grade": object})
    grades = list(patients()["imaging grade"].cat.categories)
    found = analyse("age", frame, subgroups="imaging grade", order={"imaging grade": grades})
    assert found.table("subgroups")["level"].tolist() == grades
    model = analyse(Model(None), patients()[["diagnosis", "age", "sex"]], subgroups="sex")
    assert model.table("coefficients")["term"].str.contains("sex").any()


def test_a_measurement_is_refused_with_a_cure_that_runs():
    with pytest.raises(RocError) as refused:
        analyse("CA19-9", subgroups="albumin (g/L)")
    (cure,) = (line for line in str(refused.value).splitlines() if "subgroups:" in line)
    typed = call(f"%%roc df\ndiagnosis ~ CA19-9\n{cure.strip()}", df=patients()).keywords
    assert len(analyse("CA19-9", subgroups=typed["subgroups"]).table("subgroups")) == 2


@pytest.mark.parametrize("factor", ["patient id", "patient id = P7003"])
def test_an_identifier_is_refused(factor):
    frame = patients().assign(**{"patient id": [f"P{7000 + n}" for n in range(200)]})
    with pytest.raises(RocError) as refused:
        analyse("CA19-9", frame, subgroups=factor)
    assert refused.value.code == "identifier_analysed"
    assert "P7003" not in str(refused.value)


def test_a_code_for_unknown_in_a_factor_is_asked_about():
    frame = patients().assign(age=lambda rows: rows["age"].mask(rows.index < 5, 999))
    with pytest.raises(RocError) as asked:
        analyse("CA19-9", frame, subgroups="age >= 60")
    assert "unknown: age = 999" in asked.value.answers


def test_the_exported_cell_has_the_same_factors():
    df = patients().assign(**{"site, main": np.resize(["A, B", "C"], 200)})
    factors = ["site, main", '`site, main` = "A, B"', "CRP (mg/L) >= 10 and sex = male"]
    found = analyse("CA19-9", df, subgroups=factors)
    body = found._recipe.cell().split("\n", 1)[1].splitlines()
    lines = "\n".join(line for line in body if not line.startswith("#"))
    assert call(f"%%roc df\n{lines}", df=df).keywords["subgroups"] == factors
    typed = f"%%roc df\ndiagnosis ~ CEA\nsubgroups: {', '.join(factors)}"
    assert call(typed, df=df).keywords["subgroups"] == factors


def test_subgroups_that_do_not_differ_share_one_sentence():
    half = patients()[:100]
    frame = pd.concat([half.assign(Sex="F", Smoker="no"), half.assign(Sex="M", Smoker="yes")])
    data = Data(frame.drop(columns=["sex", "id"]))
    made = paper(analyse(["ultrasound", "cytology"], data, subgroups=["Sex", "Smoker"]))
    assert [s for s in section(made.manuscript, "Results") if "sex" in s.lower()] == [
        "The sensitivity and specificity of ultrasound and cytology did not differ significantly "
        "by sex or smoker (each P ≥ 0.05) (Table 4, Figure 2)."
    ]


def test_the_forest_of_the_panel_follows_its_cut_off():
    found = analyse(["ultrasound", "CA19-9"], subgroups="sex")
    panel = Panel(found)
    panel.update(kind="subgroups", name="CA19-9", cutoff=150)
    (chart,) = charts(found._study, panel.view, live=True)
    panel.close()
    table = analyse(["ultrasound", "CA19-9"], subgroups="sex", cutoff={"CA19-9": 150})
    rates = {f"{100 * rate:.1f}" for rate in table.table("subgroups")["sensitivity"]}
    assert rates <= set(written_on(chart))
