"""The covariate-adjusted AUC, through the public API."""

import numpy as np
import pandas as pd
import pytest
from reference import cases, check, controls, data

from clinroc_jupyter import Combination, Data, Model, RocError, datasets, roc
from clinroc_jupyter._stats import bootstrap
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import changed, first_view, shown

FRAME = datasets.simulated(n=160)
CASE = (FRAME["diagnosis"] == "malignant").to_numpy()


def analysed(scores="CEA", frame=FRAME, **options):
    usual = {"positive": "malignant", "adjust": ["age", "sex"], "resamples": 40}
    return roc("diagnosis", scores, data=frame, **usual | options)


def residual_auc(case, score, covariates):
    x = np.column_stack([np.ones(len(case)), covariates])
    residual = score - x @ np.linalg.solve(x[~case].T @ x[~case], x[~case].T @ score[~case])
    return (np.sign((residual[case][:, None] - residual[~case]).round(9)).mean() + 1) / 2


def by_least_squares(frame, score, covariates):
    x = pd.get_dummies(frame[covariates], drop_first=True).to_numpy(float)
    return residual_auc((frame["diagnosis"] == "malignant").to_numpy(), frame[score].to_numpy(), x)


def same(expected):
    return pytest.approx(expected, rel=1e-9)


@cases("adjusted_auc")
def test_against_r(case):
    frame, options, (score,) = data(case), case["options"], case["scores"]
    found = roc(
        case["outcome"],
        score,
        data=Data(frame, categories=options["categories"] or None),
        positive=case["positive"],
        negative=controls(case, frame),
        lower=case["direction"] == ["lower"],
        adjust=options["covariates"],
        resamples=40,
    )
    check(case, "adjusted_auc", found.auc(adjusted=True).value)
    check(case, "adjusted_auc", found.table("adjusted")["auc_adjusted"][0])
    check(case, "unadjusted_auc", found.auc().value)


@pytest.mark.parametrize("covariates", [["age"], ["age", "sex", "centre"], ["imaging grade"]])
def test_it_is_the_auc_of_the_residuals_and_of_the_drawn_curve(covariates):
    found, expected = analysed(adjust=covariates), by_least_squares(FRAME, "CEA", covariates)
    row, study = found.table("adjusted").iloc[0], found._study
    assert found.auc(adjusted=True).value == same(expected)
    assert (row["auc"], row["difference"]) == same((found.auc().value, expected - row["auc"]))
    (chart,) = contents.charts(study, changed(study, first_view(study), kind="adjusted"))
    areas = {mark.key: np.trapezoid(mark.y, mark.x) for mark in chart.marks}
    assert (areas["adjusted CEA"], areas["curve CEA"]) == same((expected, row["auc"]))


def test_the_interval_refits_the_adjustment():
    """With far older cases, the uncertain slope is most of the error."""
    random = np.random.default_rng(0)
    age, score = random.normal(4 * CASE), random.normal(0.5 * CASE)
    sides = [np.flatnonzero(own) for own in (CASE, ~CASE)]
    drawn = (np.concatenate([random.choice(own, len(own)) for own in sides]) for _ in range(150))
    refitted = np.std([residual_auc(CASE[rows], score[rows], age[rows]) for rows in drawn])
    found = roc(CASE, score, adjust=age, resamples=400)
    assert found.auc(adjusted=True).se == pytest.approx(refitted, rel=0.2)
    assert refitted > 2 * found.auc().se
    assert "cases_beyond_controls" in {note.code for note in found.notes}


def test_a_marker_that_only_tells_the_age_is_said_not_to_discriminate():
    age = FRAME["age"] + 12 * CASE
    frame = FRAME.assign(age=age, echo=age + np.random.default_rng(1).normal(0, 5, len(age)))
    found = analysed(["CA19-9", "echo"], frame, resamples=200)
    assert found.auc("echo").low > 0.7
    text = found.results(brief=True)
    assert "Thus CA19-9 still separated" in text
    assert "echo did not discriminate significantly" in text
    assert "adding covariates to a model" in found.methods(brief=True)


@pytest.fixture
def same_draws(monkeypatch):
    """Resamples follow the sheet, so that two studies of different values draw the same rows."""
    monkeypatch.setattr(Design, "in_order", lambda _, rows: np.arange(rows))


@pytest.mark.usefixtures("same_draws")
def test_gaps_in_a_covariate_are_counted():
    frame = FRAME.assign(age=FRAME["age"].mask(np.arange(160) < 7))
    complete = analysed(frame=FRAME[7:]).table("adjusted")
    dropped, kept = analysed(frame=frame), analysed(frame=frame, missing="keep")
    for found, n, code in ((dropped, 153, "rows_left_out"), (kept, 160, "covariates_missing")):
        pd.testing.assert_frame_equal(found.table("adjusted"), complete)
        assert found.table()["n"].tolist() == [n]
        assert "7" in next(note.message for note in found.notes if note.code == code)


def test_each_group_has_its_own_adjustment_or_a_note():
    found = analysed(by="centre", adjust=["age", "centre"])
    expected = by_least_squares(FRAME[FRAME["centre"] == "East"], "CEA", ["age"])
    assert found.auc(adjusted=True, group="East").value == same(expected)
    frame = FRAME.assign(sex=FRAME["sex"].mask(~CASE & (FRAME["cohort"] == "validation"), "male"))
    found = analysed(frame=frame, by="cohort", train="development")
    assert np.isnan(found.auc(adjusted=True, group="validation").value)
    assert "adjustment_undefined" in {note.code for note in found.notes}
    assert "could not be adjusted" in found.results()


def test_arrays_logarithms_orders_and_frequencies():
    expected = by_least_squares(FRAME.assign(age=np.log(FRAME["age"])), "CEA", ["age"])
    for found in (
        analysed(adjust="log(age)"),
        roc(CASE, FRAME["CEA"], adjust=np.log(FRAME["age"].to_numpy()), resamples=40),
    ):
        assert found.auc(adjusted=True).value == same(expected)
    found = analysed(adjust="centre", order={"centre": ["South", "North", "East"]})
    assert found.auc(adjusted=True).value == same(by_least_squares(FRAME, "CEA", ["centre"]))
    copies = 1 + np.arange(160) % 3
    expected = by_least_squares(FRAME.loc[FRAME.index.repeat(copies)], "CEA", ["age", "sex"])
    found = analysed(weight=copies, weight_type="frequency")
    assert found.auc(adjusted=True).value == same(expected)


@pytest.mark.usefixtures("same_draws")
@pytest.mark.parametrize("ci", ["auto", "bca"])
def test_turning_a_marker_around_needs_no_new_bootstrap(ci, monkeypatch):
    expected = analysed(frame=FRAME.assign(CEA=-FRAME["CEA"]), ci=ci).auc(adjusted=True)
    found = analysed(ci=ci)
    found.auc(adjusted=True)
    monkeypatch.setattr(bootstrap, "_resample", lambda *_: pytest.fail("resampled"))
    study = found._study
    turned = type(found)(shown(study, changed(study, first_view(study), lower=["CEA"])), None)
    got = turned.auc(adjusted=True)
    assert (got.value, got.low, got.high) == same((expected.value, expected.low, expected.high))


def test_models_are_adjusted_and_combinations_are_not():
    either = Combination(["CEA", "CA19-9"], "parallel")
    found = analysed({"model": Model(["CEA", "CA19-9"]), "either": either}, cv=5)
    assert found.table("adjusted")[["name", "method"]].values.tolist() == [
        ["model", "bootstrap-cv"]
    ]


def test_a_model_that_is_not_validated_is_called_apparent():
    for cv, apparent in (("none", True), (5, False)):
        text = analysed(Model(["CEA", "CA19-9"]), cv=cv).results(brief=True)
        assert ("these AUCs are apparent" in text) == apparent


def test_few_controls_in_a_category_get_a_note():
    rare = np.where((np.cumsum(CASE) <= 2) & CASE | (np.cumsum(~CASE) <= 2) & ~CASE, "x", "y")
    for found, noted in ((analysed(adjust=pd.Series(rare)), True), (analysed(), False)):
        assert ("few_controls_to_adjust" in {note.code for note in found.notes}) == noted


@pytest.mark.parametrize(
    ("code", "attempt"),
    [
        ("level_without_controls", lambda: analysed(adjust="diagnosis")),
        ("controls_cannot_adjust", lambda: analysed(adjust=CASE * 1.0)),
        (
            "too_many_to_adjust",
            lambda: analysed(
                adjust=(FRAME["age"] % 7 * 9 + np.arange(len(FRAME)) % 9).astype("category")
            ),
        ),
        ("adjust_needs_columns", lambda: analysed(adjust=True)),
        ("cannot_adjust", lambda: analysed("*")),
        ("cannot_adjust", lambda: analysed(time="age", horizons=60)),
        ("cannot_adjust", lambda: analysed(Combination(["CEA", "CA19-9"], "serial"))),
        ("nothing_to_adjust_for", lambda: analysed(adjust=None).auc(adjusted=True)),
        ("nothing_to_adjust_for", lambda: analysed(adjust=None).table("adjusted")),
        ("no_adjusted_auc", lambda: analysed().auc(adjusted=True, smooth=True)),
    ],
)
def test_refusals(code, attempt):
    with pytest.raises(RocError) as raised:
        attempt()
    assert raised.value.code == code
