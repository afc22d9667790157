"""Different readers in each group, each reader's own difference, and subgroups."""

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats
from studies.readers import RATINGS, long_sheet

from clinroc_jupyter import Data, Readers, RocError, roc

WIDE, LONG = (sheet.drop(columns="patient") for sheet in long_sheet(70))
CASE = (WIDE["truth"] == "malignant").to_numpy()
ALONE, AIDED = ([f"{reader}_{way}" for reader in "ABCDE"] for way in ("alone", "ai"))
MEASURES = {
    "auc": lambda case, rated: (np.sign(rated[case][:, None] - rated[~case]).mean((0, 1)) + 1) / 2,
    "sensitivity": lambda case, rated: (rated[case] >= 3).mean(axis=0),
    "specificity": lambda case, rated: (rated[~case] < 3).mean(axis=0),
}


def analysed(scores, frame=WIDE, **options):
    return roc("truth", scores, data=frame, positive="malignant", cutoff=3, ci="delong", **options)


def two(first, second, frame=WIDE, **options):
    return analysed({"a": Readers(first), "b": Readers(second)}, frame, **options)


def jackknifed(measure, case, rated):
    """The readers' values, and their covariances."""
    covariance = 0
    for members in map(np.flatnonzero, (case, ~case)):
        without = [measure(np.delete(case, row), np.delete(rated, row, 0)) for row in members]
        covariance += np.cov(np.transpose(without), bias=True) * (len(members) - 1)
    return measure(case, rated), covariance


def off_diagonal(matrix):
    return matrix[~np.eye(len(matrix), dtype=bool)].mean()


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("second", [AIDED[2:4], AIDED[2:]])
def test_nested_readers_against_an_analysis_of_variance(measure, second):
    """Hillis (2014): F = MS(T) / (MS[R(T)] + r max(Cov2 - Cov3, 0)), r being the harmonic mean."""
    values, cov = jackknifed(MEASURES[measure], CASE, WIDE[[*ALONE[:2], *second]].to_numpy())
    groups, df = (values[:2], values[2:]), len(values) - 2
    within = sum(((group - group.mean()) ** 2).sum() for group in groups) / df
    cov2 = (off_diagonal(cov[:2, :2]) + off_diagonal(cov[2:, 2:])) / 2
    error = within + stats.hmean([2, len(second)]) * max(cov2 - cov[:2, 2:].mean(), 0)
    f, df = stats.f_oneway(*groups).statistic * within / error, df * (error / within) ** 2
    for listed in (second, second[::-1]):
        test = two(ALONE[:2], listed, paired=False).compare("a", "b", measure=measure)
        expected = f, df, stats.f.sf(f, 1, df)
        assert (test.statistic**2, test.df, test.p_value) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("first", "second", "asked"),
    [
        ("R1_AI R2_AI", "R2 R1", False),
        ("CT_1 CT_2", "MRI_1 MRI_2", False),
        ("R1_AI R2_AI", "R4 R5", True),
        ("J1 J2", "S1 S2", True),
        ("junior_1 junior_2", "senior_1 senior_2", True),
        ("低年资医师1 低年资医师2", "高年资医师1 高年资医师2", True),
    ],
)
def test_readers_are_paired_only_if_their_names_show_it(first, second, asked):
    names = first.split(), second.split()
    frame = WIDE.rename(columns=dict(zip(ALONE[:4], [*names[0], *names[1]], strict=True)))
    if asked:
        with pytest.raises(RocError) as raised:
            two(*names, frame)
        assert raised.value.answers == ("paired: no", "paired: yes")
    same = two(*names, frame, paired=True if asked else None)
    assert same.table("readers")["position"].tolist() == [1, 2, 1, 2]
    different = two(*names, frame, paired=False)
    assert different.table("readers")["position"].tolist() == [1, 2, 3, 4]
    assert "The same" not in different.methods()


def test_juniors_stay_paired_with_themselves_beside_seniors():
    scores = {"a": Readers(ALONE[:2]), "b": Readers(AIDED[:2]), "c": Readers(ALONE[2:])}
    result = analysed(scores, paired=False)
    assert result.compare("a", "b") == two(ALONE[:2], AIDED[:2]).compare("a", "b")
    assert result.compare("b", "c") == two(AIDED[:2], ALONE[2:], paired=False).compare("a", "b")


def test_each_readers_difference_is_delongs():
    table = two(ALONE, AIDED).table("readers").set_index("reader")
    values, cov = jackknifed(MEASURES["auc"], CASE, WIDE[["C_ai", "C_alone"]].to_numpy())
    difference, se = values[0] - values[1], np.sqrt([1, -1] @ cov @ [1, -1])
    expected = difference, 2 * stats.norm.sf(abs(difference) / se)
    assert tuple(table.loc["C_ai", ["difference", "p_value"]]) == pytest.approx(expected)
    assert table.loc[ALONE, "p_value"].isna().all()


def test_subgroups_of_readers_are_groups_of_readers():
    table = (
        analysed(RATINGS, LONG, subgroups="experience")
        .table("subgroups")
        .query("name == 'unaided'")
    )
    panel = Readers("rating", reader="reader", modality="experience", case="lesion")
    groups = analysed(panel, Data(LONG, where="mode == unaided"))
    for key in ("auc", "auc_low", "sensitivity_high", "specificity"):
        assert table[key].tolist() == pytest.approx(groups.table()[key].tolist())
    for measure in MEASURES:
        expected = two(ALONE[:2], ALONE[2:], paired=False).compare("a", "b", measure=measure)
        assert table[f"p_{measure}"].tolist() == pytest.approx([expected.p_value] * 2)


def test_subgroups_of_cases_against_the_jackknife():
    large = (WIDE["size"] >= 10).to_numpy()
    row = two(ALONE, AIDED, by=large).table("subgroups").iloc[-1]
    both = WIDE[[*AIDED, *ALONE]].to_numpy()
    measures = {key: lambda case, rated, f=f: f(case, rated[:, :5]) for key, f in MEASURES.items()}
    measures["difference"] = lambda *own: np.subtract(*MEASURES["auc"](*own).reshape(2, 5))
    for key, measure in measures.items():
        (a, of_a), (b, of_b) = (jackknifed(measure, CASE[r], both[r]) for r in (large, ~large))
        between = np.var(a - b, ddof=1) / 5
        variance = between + max(off_diagonal(of_a + of_b), 0)
        p_value = 2 * stats.t.sf(abs((a - b).mean()) / variance**0.5, 4 * (variance / between) ** 2)
        assert (row[key], row[f"p_{key}"]) == pytest.approx((a.mean(), p_value))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_subgroups_too_small_to_test_are_still_told(language):
    level = np.where(
        np.arange(70) == 0, "one", np.where(~CASE & (WIDE["age"] > 60), "well", "rest")
    )
    result = analysed({"a": Readers(ALONE), "b": Readers(AIDED), "AI": "AI"}, by=level)
    assert result.table("subgroups")["p_auc"].isna().all()
    assert "nan" not in result.results(language=language).replace("malignan", "")


def test_by_and_conditions_are_factors_like_any_other():
    sheet = LONG.assign(years=np.where(LONG["experience"] == "junior", 2, 12))
    result = analysed(RATINGS, sheet, by="experience", subgroups=["years >= 5", "size >= 10"])
    table = result.table("subgroups").set_index("factor")
    keys = ["n", "readers", "auc", "sensitivity_low", "p_specificity", "p_difference"]
    assert_frame_equal(
        *(table.loc[f, keys].reset_index(drop=True) for f in table.index.unique()[:2])
    )
    large = analysed(RATINGS, Data(LONG, where="size >= 10")).table()["auc"]
    assert table.loc["size >= 10"].query("level == True")["auc"].tolist() == pytest.approx(large)
    drawn = {text.get_text() for text in result.plot("subgroups").axes[0].texts}
    assert {"junior", "≥ 10", *(f"{auc:.3f}" for auc in table["auc"])} <= drawn


def test_a_factor_describes_the_case_or_the_reader():
    with pytest.raises(RocError) as raised:
        analysed(RATINGS, LONG, subgroups="rating >= 3")
    assert raised.value.code == "differs_within_case"


def test_a_long_sheet_keeps_the_indeterminate_results_of_a_test_and_not_of_a_rating():
    failed = LONG["lesion"].isin(LONG["lesion"].unique()[:9])
    sheet = LONG.assign(AI=LONG["AI"].astype(object).mask(failed, "failed"))
    scores = {"readers": RATINGS, "AI": "AI"}
    handled = analysed(scores, sheet, indeterminate={"AI": "failed"}).table("indeterminate")
    assert handled["rate"].tolist() == pytest.approx([9 / 70] * 4)
    assert handled[["tp", "fp", "fn", "tn"]].sum(axis=1).tolist() == [61, 70, 70, 70]
    with pytest.raises(RocError) as raised:
        analysed(RATINGS, LONG, indeterminate={"rating": 3})
    assert raised.value.code == "indeterminate_rating"
