"""The claims of the lessons that have no module of their own."""

import math

import numpy as np

from claims.common import CRP, LEVEL, RISK, counts, limits, names, pancreas, rates, true_auc
from clinroc_jupyter import datasets, roc, sample_size


def start_clicks(n):
    outcome, radius = n.df.columns[:2]
    point = roc(outcome, radius, data=n.df, positive=n.word("malignant")).at(12)
    return point.cutoff, point.tp, point.fp


def first_curve_table(n):
    usual = n.result.at()
    return counts(usual), rates(n.result.at(20)), rates(n.result.at(100))


def first_curve_sliders(n):
    def read(separation, prevalence, threshold):
        from lesson_numbers import found

        n.explorer.separation.value = separation
        n.explorer.prevalence.value = prevalence
        n.explorer.threshold.value = threshold
        auc, _, _, ppv = (part.split("<")[0] for part in n.explorer.readout.value.split("<b>")[1:])
        return separation, prevalence / 100, threshold, *found(f"{auc} {ppv}")

    first = n.explorer.separation.value, n.explorer.prevalence.value, n.explorer.threshold.value
    moves = first, (first[0], 2, 1), (0, 2, 1), (3, 2, 1), (2, 1, 1)
    grades = 0.7, 0.8, 0.9
    return *(read(*move) for move in moves), grades


def cutoff_rules(n):
    youden, corner = n.result.at(), n.result.at("topleft")
    assert round(youden.youden.value, 2) == round(corner.youden.value, 2)
    dear, rare = n.result.at(cost=5), n.result.at(prevalence=0.02)
    assert dear.tp + dear.fp > 0.85 * len(n.df)
    assert rates(rare) == rates(youden)
    return (
        (*counts(youden), youden.youden.value, *counts(corner), *rates(corner)),
        (3, n.result.at(cost=3).cutoff, *counts(n.result.at(cost=3)), 5, dear.cutoff),
        (0.9, *rates(n.result.at("sensitivity >= 0.9"))),
        ((youden.tp + youden.fn) / len(n.df), 0.02, rare.ppv.value),
        (0.05, n.result.at(cost=5, prevalence=0.05).cutoff),
    )


def cutoff_optimism(n):
    row = n.pilot.table("cutoffs").iloc[0]
    wanted = ["cutoff", "cutoff_low", "cutoff_high", "sensitivity_corrected"]
    assert row["cutoff"] == 4.2
    asked_about = 0.05, 0.1
    return row[[*wanted, "specificity_corrected"]], asked_about


def cutoff_answer(n):
    return [n.antigen.at("specificity >= 0.95").fn]


def uncertainty_bootstrap(n):
    resampled = pancreas(n, "CA19-9", n.df, ci="bootstrap")
    assert "2,000" in repr(resampled)
    assert abs(resampled.auc().low - n.result.auc("CA19-9").low) < 0.01
    return n.aucs.quantile([0.025, 0.975]), LEVEL, 2000, limits(n.result.auc(n.word(RISK)))


def uncertainty_paired(n):
    return [n.result.compare(n.word(RISK), "CA19-9").p_value]


def uncertainty_small(n):
    truth, cases = true_auc(1.65), n.pilot.at().tp + n.pilot.at().fn
    large = pancreas(n, "CA19-9", datasets.simulated(n=100_000, language=n.language)).auc()
    assert abs(large.value - truth) < 3 * large.se
    default = pancreas(n, "CA19-9", n.small).auc()
    assert default.low < truth < n.pilot.auc().low
    return truth, 1 / cases, limits(default)


def uncertainty_coverage(n):
    return [n.coverage.iloc[:, 0]]


def uncertainty_answer(n):
    whole = pancreas(n, ["CA19-9", CRP], n.df).compare("CA19-9", CRP)
    return limits(n.both.compare("CA19-9", CRP).difference), limits(whole.difference), whole.n


def classes_and_groups_question(n):
    patients = datasets.simulated("classes")
    basic = [column for column in patients if column.startswith("basic")]
    return [roc("diagnosis", basic, data=patients).auc(average="micro").value]


def _tuberculous(n, analysis, name):
    label = n.word("tuberculous")
    rows = analysis.table("confusion").query("name == @name and `class` == @label")
    right = rows.query("predicted == @label")["count"].item()
    return rows["count"].sum(), right, analysis.auc(name, positive=label).value


def classes_and_groups_averages(n):
    aucs = n.result.table("classes")["auc"]
    assert n.result.auc(average="micro").value > aucs.max()
    point = n.result.at(positive=n.word("tuberculous"))
    return aucs, _tuberculous(n, n.result, names(n.result)[0]), rates(point)


def _groups(analysis):
    tests = analysis.table("comparisons").query("test == 'heterogeneity'")
    return analysis.table("groups")["auc"], tests["p_value"]


def classes_and_groups_centres(n):
    return _groups(n.centres)


def classes_and_groups_answer(n):
    basic, full = names(n.both)
    assert n.both.compare(full, basic, positive=n.word("tuberculous")).difference.low > 0
    return _tuberculous(n, n.both, basic)[2], _tuberculous(n, n.both, full)


def calibration_calibration(n):
    original, alarmist = names(n.result)
    rates = ["sensitivity", "specificity"]
    assert n.result.curve(original)[rates].equals(n.result.curve(alarmist)[rates])
    both = [n.result.calibration(name) for name in (original, alarmist)]
    measures = [(c.oe_ratio, c.intercept, c.slope, c.brier) for c in both]
    ideals, odds = (0, 1), (20, 80)
    point = n.result.at(0.2, original)
    return *measures, limits(both[0].slope), ideals, odds, point.cutoff, point.tp, point.fp


def calibration_decision(n):
    original, alarmist = (
        n.result.net_benefit([0.05, 0.2, 0.3], name).set_index("threshold")
        for name in names(n.result)
    )
    benefit, everyone = original["net_benefit"], original["treat_all"]
    assert np.allclose([benefit[0.2], everyone[0.2]], [(129 - 85 / 4) / 400, (152 - 62) / 400])
    gain = 100 * (benefit[0.2] - everyone[0.2])
    return original.index, benefit, everyone, alarmist["net_benefit"][0.3], gain, 100


def calibration_rare(n):
    clinic = pancreas(n, "CA19-9", n.df)
    assert n.rare.auc().value >= clinic.auc().value
    curve, point = n.rare.curve(), n.rare.at()
    assert curve.query("tp > fp")["sensitivity"].max() < 0.5
    share = (point.tp + point.fn) / len(n.screened)
    return n.rare.average_precision().value, clinic.average_precision().value, share


def calibration_answer(n):
    benefit = n.moved.net_benefit(0.2).iloc[0]
    return n.moved.calibration().oe_ratio.value, benefit[["threshold", "net_benefit"]]


def spreadsheet_to_paper_export(n):
    return [n.result.table("flow").groupby("step")["rows"].sum()]


def spreadsheet_to_paper_reviewers(n):
    assert {"manuscript.docx", "Figure 1.tiff"} <= {path.name for path in n.folder.iterdir()}
    assert list(n.result.table().nlargest(2, "auc")["name"]) == ["CA19-9", CRP]
    pair = n.result.table("comparisons").set_index(["name", "versus"]).iloc[0]
    assert pair.name == ("CA19-9", CRP)
    row = n.result.table("cutoffs").set_index("name").loc[CRP]
    return (
        pair[["difference", "difference_low", "difference_high", "p_holm"]],
        row[["cutoff", "cutoff_low", "cutoff_high", "sensitivity", "specificity"]],
        row[["sensitivity_corrected", "specificity_corrected"]],
    )


def spreadsheet_to_paper_sensitivity(n):
    prevalence_asked_about = 0.1
    return [prevalence_asked_about]


def spreadsheet_to_paper_answer(n):
    return _groups(n.reply)


def screening_question(n):
    genes = datasets.simulated("genes").filter(like="GENE")
    return genes.shape


def screening_ranking(n):
    table = n.screen.table().set_index("name")
    assert table.index[0] == "GENE0263"
    gene = table.loc["GENE0207", ["auc", "auc_low", "auc_high", "p_value"]]
    return 1 - table["auc"].iloc[0], gene


def screening_q(n):
    q = n.table.set_index("name")["q_value"]
    return len(q), 0.05 * len(q), q["GENE0207"]


def screening_winners(n):
    q, before, after, real = (n.top[column] for column in n.top)
    assert real[q < 0.05].all()
    assert list(q.index[real & (q >= 0.05)]) == ["GENE1876"]
    assert (abs(after - 0.5)[q < 0.05] > 0.15).all()
    assert (abs(after - 0.5) < abs(before - 0.5) / 2)[~real].all()
    return (q < 0.05).sum(), (~real).sum(), 0.5


def screening_confirm(n):
    usual_level = 0.05
    return [usual_level]


def screening_answer(n):
    assert n.table["q_value"].min() > 0.05
    return [1 - n.table["auc"].iloc[0]]


def sample_size_power(n):
    return n.plan.cases, n.plan.controls


def sample_size_guess(n):
    return [(auc, sample_size(auc=auc, power=0.9).cases) for auc in (0.7, 0.65)]


def sample_size_buys(n):
    assert n.result.auc().low > 0.5
    return [LEVEL]


def sample_size_protocol(n):
    unlike = sample_size(auc=0.85, versus=0.75, correlation=0.2, power=0.8)
    return 0.2, unlike.cases, 0.1, 0.9, math.ceil(n.comparison.cases / 0.9)


def sample_size_model(n):
    return 0.8, 0.65  # the exercise's own
