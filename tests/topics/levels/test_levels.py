"""Control groups, stages, correlations and those left out, against SciPy and plain counting."""

import numpy as np
import pandas as pd
import pytest
from papers import paper, printed
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests
from studies import analysis
from studies.levels import analyse, patients

from clinroc_jupyter import Data, Model, Panel, RocError, roc
from clinroc_jupyter._columns.sequences import sequence
from clinroc_jupyter._report.chart import Points
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import changed, first_view

EVERYONE = patients()
KEPT = EVERYONE.dropna(subset="CEA")
CASES, CONTROLS = KEPT.query("group == 'cancer'"), KEPT.query("group != 'cancer'")


def staged():
    return analysis("markers by stage")


def levels(found, name, factor):
    table = found.table("levels")
    return table[(table["name"] == name) & (table["factor"] == factor)].set_index("level")


def area(cases, controls):
    return roc_auc_score([1] * len(cases) + [0] * len(controls), [*cases, *controls])


def rows_of(found, kind):
    return [[str(cell) for cell in row] for row in contents.table(found._study, kind).rows]


def charts(found, kind, **changes):
    study = found._study
    return contents.charts(study, changed(study, first_view(study), kind=kind, **changes))


def test_table_1_and_the_dots_have_a_column_for_each_control_group():
    table = staged().table("baseline").query("variable == 'CEA'")
    assert table["column"].tolist() == ["cancer", "benign", "healthy"]
    groups = [KEPT["CEA"][KEPT["group"] == label] for label in table["column"]]
    assert table["p_value"].iloc[0] == pytest.approx(stats.kruskal(*groups).pvalue)
    dots = [mark for mark in charts(staged(), "dots")[0].marks if isinstance(mark, Points)]
    assert [len(mark.x) for mark in dots] == [len(group) for group in groups]


def test_pairs_have_the_row_s_own_test_with_holm_s_adjustment_and_are_marked():
    table = staged().table("pairs").query("variable == 'CEA'")
    of = dict(iter(KEPT.groupby("group")["CEA"]))
    expected = [
        stats.mannwhitneyu(of[a], of[b], use_continuity=False, method="asymptotic").pvalue
        for a, b in zip(table["first"], table["second"], strict=True)
    ]
    adjusted = multipletests(expected, method="holm")[1]
    assert table["p_value"].tolist() == pytest.approx(expected)
    assert table["p_holm"].tolist() == pytest.approx(adjusted)
    row = next(row for row in rows_of(staged(), "baseline") if row[0] == "CEA")
    assert ["ᵇ" in row[1], "ᵃ" in row[1], "ᵃ" in row[2]] == (adjusted < 0.05).tolist()
    assert set(staged().table("pairs").query("variable == 'age'")["test"]) == {"welch-t"}


@pytest.mark.parametrize(("name", "sign"), [("CEA", 1), ("albumin", -1)])
def test_each_control_group_and_stage_is_judged_at_the_study_s_cutoff(name, sign):
    cutoff = staged().at(name=name).cutoff
    for factor, rows in (("group", CONTROLS), ("stage", CASES)):
        table = levels(staged(), name, factor)
        for label, values in rows.groupby(factor)[name]:
            row, positive = table.loc[label], int((sign * values >= sign * cutoff).sum())
            assert (row["n"], row["test_positive"]) == (len(values), positive)
            assert row[["q1", "median", "q3"]].tolist() == pytest.approx(
                values.quantile([0.25, 0.5, 0.75]).tolist()
            )
            sides = (values, CONTROLS[name]) if factor == "stage" else (CASES[name], values)
            assert row["auc"] == pytest.approx(area(*(sign * side for side in sides)))
    steps = CASES["stage"].map({"IA": 0, "IIB": 1, "III": 2})
    assert table.index.tolist() == ["IA", "IIB", "III"]
    assert table["trend_p"].iloc[0] == pytest.approx(stats.spearmanr(steps, CASES[name]).pvalue)


def test_a_model_s_levels_add_up_to_its_table_and_it_is_not_tested_on_its_own_outcome():
    point, by_group = staged().at(name="Combined"), levels(staged(), "Combined", "group")
    assert levels(staged(), "Combined", "stage")["test_positive"].sum() == point.tp
    assert by_group["test_positive"].drop("cancer").sum() == point.fp
    assert by_group["p_value"].isna().all()
    assert by_group.loc["cancer", "auc"] == pytest.approx(staged().auc("Combined").value)


def test_a_gap_in_a_related_column_costs_no_row_and_a_marker_is_not_related_to_itself():
    found = analyse(["CEA", "albumin"], relate=["size", "albumin"])
    assert found.table("summary")["n"].tolist() == [len(KEPT)] * 2
    table = found.table("correlations").set_index(["name", "versus"])
    assert table.index.tolist() == [("CEA", "size"), ("CEA", "albumin"), ("albumin", "size")]
    expected = stats.spearmanr(CASES["CEA"], CASES["size"])
    row = table.loc["CEA", "size"]
    assert row[["n", "rho", "p_value"]].tolist() == pytest.approx([len(CASES), *expected])
    assert sum(len(mark.x) for mark in charts(found, "correlations")[0].marks) == len(CASES)
    hidden = charts(found, "correlations", boxes=True)
    assert not any(isinstance(mark, Points) for chart in hidden for mark in chart.marks)


def test_a_screen_passes_over_a_related_stage():
    data = KEPT[["group", "stage", "size", "CEA", "albumin"]]
    found = analyse("*", data, relate=["stage", "size"], order={"stage": ["IA", "IIB", "III"]})
    assert found.table("summary")["n"].tolist() == [len(KEPT)] * 2
    assert levels(found, "CEA", "stage")["n"].sum() == len(CASES)
    assert "CEA" in found.results(brief=True)


def test_a_rate_among_very_few_has_the_exact_interval():
    found = analyse("CEA", KEPT.head(45), relate="stage")
    row = levels(found, "CEA", "stage").query("n < 10").iloc[0]
    limits = stats.binomtest(int(row["tp"]), int(row["n"])).proportion_ci()
    assert [row["sensitivity_low"], row["sensitivity_high"]] == pytest.approx(list(limits))
    assert "Clopper-Pearson" in found.methods()


def test_with_missing_keep_each_marker_has_its_own_rows():
    found = analyse(["CEA", "albumin"], relate="stage", missing="keep")
    assert levels(found, "albumin", "group")["n"].sum() == len(EVERYONE)
    assert levels(found, "CEA", "group")["n"].sum() == len(KEPT)


def test_order_decides_the_trend_and_a_category_has_none():
    data = EVERYONE.assign(stage=EVERYONE["stage"].map({"IA": "c", "IIB": "a", "III": "b"}))
    assert levels(analyse("CEA", data, relate="stage"), "CEA", "stage")["trend_p"].isna().all()
    ordered = analyse("CEA", data, relate="stage", order={"stage": ["c", "a", "b"]})
    expected = levels(staged(), "CEA", "stage")["trend_p"].tolist()
    assert levels(ordered, "CEA", "stage")["trend_p"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    "labels",
    [
        ["0", "I", "IA", "IB", "IIA", "III", "IV", "V", "IX"],
        ["Ⅰ期", "Ⅱa期", "Ⅳ期"],
        ["Stage I-II", "Stage III-IV"],
        ["pT1a", "pT1b", "pT2"],
        ["<=20", "20-50", ">50"],
        ["<5", "5-9", "10-14", "15+"],
        ["轻度", "中度", "重度"],
    ],
)
def test_labels_that_state_their_order_are_put_in_it(labels):
    shuffled = sorted(labels, reverse=True)
    assert [shuffled[place] for place in sequence(shuffled)] == labels


@pytest.mark.parametrize("labels", [["T1", "N1"], ["I", "II", "other"], ["centre 1", "centre 2"]])
def test_other_labels_have_no_order(labels):
    assert sequence(labels) is None


def test_frequency_weights_are_repeated_rows():
    times = np.arange(len(EVERYONE)) % 3 + 1
    options = {"relate": ["stage", "size"], "describe": "age"}
    weighted = analyse("CEA", weight=times, weight_type="frequency", **options)
    repeated = analyse("CEA", EVERYONE.loc[EVERYONE.index.repeat(times)], **options)
    for kind in ("levels", "correlations", "pairs", "left_out"):
        pd.testing.assert_frame_equal(weighted.table(kind), repeated.table(kind))


def test_a_patient_s_rows_count_once_in_a_trend():
    twice = pd.concat([EVERYONE, EVERYONE], ignore_index=True)
    found = analyse("CEA", twice, id=np.tile(EVERYONE.index, 2), relate=["stage", "size"])
    once = staged().table("correlations").iloc[0]
    row = found.table("correlations").iloc[0]
    assert row["rho"] == pytest.approx(once["rho"])
    width = once["rho_high"] - once["rho_low"]
    assert row["rho_high"] - row["rho_low"] == pytest.approx(width, rel=0.2)
    assert levels(found, "CEA", "stage")["p_value"].iloc[0] == pytest.approx(
        levels(staged(), "CEA", "stage")["p_value"].iloc[0]
    )


def test_the_validation_cohort_counts_at_the_frozen_cutoff():
    data = EVERYONE.assign(cohort=np.where(EVERYONE.index % 2, "training", "validation"))
    found = analyse("CEA", data, by="cohort", train="training", relate="stage")
    cutoff = found.at(group="training").cutoff
    later = data["stage"][(data["cohort"] == "validation") & (data["CEA"] >= cutoff)].value_counts()
    assert levels(found, "CEA", "stage")["test_positive"].to_dict() == later.to_dict()


def test_a_median_under_a_detection_limit_is_printed_as_the_limit():
    data = EVERYONE.assign(CEA=EVERYONE["CEA"].astype(object).mask(EVERYONE["CEA"] < 4, "<4"))
    rows = rows_of(analyse("CEA", data, relate="stage"), "levels")
    assert "(<4, " in next(row for row in rows if row[0] == "IA")[2]


def test_with_follow_up_there_are_levels_but_no_accuracy():
    data = KEPT.assign(died=KEPT.index % 2, months=KEPT.index % 50 + 1.0)
    found = roc("died", "CEA", data=data, time="months", horizons=24, relate="stage", resamples=40)
    table = found.table("levels")
    assert table["median"].tolist() == pytest.approx(
        levels(staged(), "CEA", "stage")["median"].tolist()
    )
    assert table[["auc", "test_positive"]].isna().all(axis=None)
    assert "rose with stage" in found.results(brief=True)


@pytest.mark.parametrize(
    ("scores", "relate", "code"),
    [
        ("CEA", "group", "relate_to_outcome"),
        ("CEA", True, "relate_needs_columns"),
        ("CEA", "site", "nothing_to_relate"),
        ("CEA", "remark", "too_many_levels_to_relate"),
        ("CEA", "patient name", "identifier_analysed"),
        (Model(["CEA", "age"]), "size", "relate_needs_marker"),
    ],
)
def test_what_cannot_be_related_is_refused(scores, relate, code):
    remarks = [f"{'abcde'[n % 5]} and {'vwxyz'[n // 5 % 5]}" for n in EVERYONE.index]
    data = EVERYONE.assign(site="north", remark=remarks)
    data["patient name"] = [f"Ann {n}" for n in data.index]
    with pytest.raises(RocError) as refusal:
        analyse(scores, data, relate=relate)
    assert refusal.value.code == code


def test_several_classes_are_refused():
    with pytest.raises(RocError, match="several classes"):
        roc("group", Model(["CEA", "age"]), data=EVERYONE, relate="stage")


def test_a_code_for_missing_in_a_related_column_is_asked_about():
    data = EVERYONE.assign(size=EVERYONE["size"].fillna(999))
    with pytest.raises(RocError) as question:
        analyse("CEA", data, relate="size")
    assert any(line.startswith("unknown") for line in question.value.answers)


def test_those_left_out_are_compared_in_the_supplement():
    table, lost = staged().table("left_out"), EVERYONE["CEA"].isna()
    assert table["variable"].unique().tolist() == ["group", "age", "smoker", "albumin"]
    p_values = table.groupby("variable")["p_value"].first()
    counts = pd.crosstab(lost, EVERYONE["group"])
    assert p_values["group"] == pytest.approx(stats.chi2_contingency(counts).pvalue)
    ages = EVERYONE["age"][lost], EVERYONE["age"][~lost]
    assert p_values["age"] == pytest.approx(stats.ttest_ind(*ages, equal_var=False).pvalue)
    made = paper(staged(), first_view(staged()._study))
    assert "left_out" in [table.kind for table in made.rest.tables]
    assert "differed from those analysed in the proportion with cancer" in printed(made.manuscript)


def test_only_gaps_count_as_losses_and_no_identifier_is_described():
    data = EVERYONE.assign(**{"patient name": [f"Ann {n}" for n in EVERYONE.index]})
    found = analyse("CEA", Data(data, where="age > 45"), negative="benign", describe="*")
    eligible = data.query("age > 45 and group != 'healthy'")["CEA"].isna()
    table = found.table("left_out")
    assert table.query("variable == 'age'")["n"].tolist() == [eligible.sum(), (~eligible).sum()]
    assert "Ann" not in table.to_csv()
    with pytest.raises(RocError, match="over 5%"):
        analyse("albumin").table("left_out")


def test_table_1_gives_the_disease_and_a_truth_on_one_row_and_bands_in_order():
    data = EVERYONE.assign(
        ill=(EVERYONE["group"] == "cancer").astype(int),
        band=np.array([">50", "<=20", "20-50"])[EVERYONE.index % 3],
        cohort=np.where(EVERYONE.index % 2, "training", "validation"),
    )
    options = {"by": "cohort", "train": "training", "describe": ["smoker", "band"]}
    found = roc("ill", "albumin", data=data, condition="cancer", resamples=40, **options)
    rows = rows_of(found, "cohorts")
    assert [row[0] for row in rows] == [
        "Cancer",
        "smoker",
        "band",
        "<=20",
        "20-50",
        ">50",
        "albumin",
    ]
    training = data.query("cohort == 'training'")
    assert [int(row[1].split()[0]) for row in rows[:2]] == training[
        ["ill", "smoker"]
    ].sum().tolist()
    assert not contents.table(found._study, "cohorts").spans


def test_the_panel_plots_the_selected_marker_and_the_cell_keeps_relate():
    panel = Panel(analyse(["CEA", "albumin"], relate=["stage", "size"]))
    panel.update(kind="correlations", name="albumin")
    (chart,) = contents.charts(panel._study, panel.view, live=True)
    assert (chart.x.label, chart.y.label) == ("size", "albumin")
    assert "relate: stage, size" in staged()._recipe.cell()
