"""Cox models: their fit, their validation and their refusals."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg

from clinroc_jupyter import Model, RocError, roc
from clinroc_jupyter._models.fitting import cox as cox_family
from clinroc_jupyter._stats.survival import cox as cox_statistics

HORIZONS = [2, 5]


def patients(n=160, seed=0, competing=False, noise=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n, 3 + noise)).round(2))
    frame.columns = ["a", "b", "c", *(f"x{k}" for k in range(noise))]
    ends = [random.uniform(1, 14, n), random.exponential(6 * np.exp(-frame.a + 0.5 * frame.b))]
    ends += [random.exponential(10, n)] if competing else []
    return frame.assign(status=np.argmin(ends, axis=0), time=np.ceil(4 * np.min(ends, axis=0)) / 4)


def cox(frame, features=("a", "b", "c"), model=None, **options):
    options = {"horizons": HORIZONS, "cv": "none", "resamples": 40, "positive": 1} | options
    scores = {"M": Model(list(features), "cox", **model or {})}
    return roc("status", scores, data=frame, time="time", **options)


def codes(result):
    return {note.code for note in result.notes}


def peer(frame, columns, **options):
    return PHReg(frame.time, frame[list(columns)], frame.status == 1, **options)


def test_hazard_ratios_are_those_of_statsmodels():
    frame = patients()
    result, theirs = cox(frame, model={"per": {"a": 2}}), peer(frame, "abc", ties="efron").fit()
    table, per = result.table("coefficients"), np.array([2, 1, 1])
    np.testing.assert_allclose(table["hazard_ratio"], np.exp(per * theirs.params), rtol=1e-6)
    np.testing.assert_allclose(table["se"], per * theirs.bse, rtol=1e-6)
    alone = peer(frame, "b", ties="efron").fit()
    assert result.table("univariable")["coefficient"][1] == pytest.approx(alone.params[0])


def test_a_model_is_fitted_once(monkeypatch):
    fits, maximise = [], cox_statistics.maximise
    for module in (cox_family, cox_statistics):
        monkeypatch.setattr(module, "maximise", lambda *given: fits.append(1) or maximise(*given))
    frame = patients()
    result = cox(frame, cv="none")
    result.predict(frame, horizon=5)
    result.points(frame)
    regression = result._study.sample.scores["M"].predictions.final.regression
    assert 0 < regression.solution.proportionality[1].p_value < 1
    assert len(fits) == 1


def test_the_lasso_meets_the_conditions_of_its_minimum():
    frame, penalty = patients(), 0.08
    result = cox(frame, model={"select": "lasso", "penalty": penalty})
    shrunk = result._study.sample.scores["M"].predictions.final.built_in.lasso.coefficients[0, 1:]
    standard = frame.assign(
        **{c: (frame[c] - frame[c].mean()) / frame[c].std(ddof=0) for c in "abc"}
    )
    pull = peer(standard, "abc", ties="breslow").score(shrunk) / len(frame)
    np.testing.assert_allclose(pull[:2], penalty * np.sign(shrunk[:2]), atol=1e-7)
    assert shrunk[2] == 0
    assert abs(pull[2]) < penalty
    assert result.table("coefficients")["term"].tolist() == ["a", "b"]


def test_the_printed_equation_and_the_points_give_the_risks():
    frame = patients()
    result = cox(frame)
    model = result._study.sample.scores["M"].predictions
    index, *risks = (
        line.split(" = ")[-1].replace("×", "*") for line in model.final.written().split("\n")
    )
    names = {"PI": frame.eval(index)}
    for horizon, formula in zip(HORIZONS, risks, strict=True):
        expected = result.predict(frame, horizon=horizon)
        np.testing.assert_allclose(pd.DataFrame(names).eval(formula), expected, atol=2e-5)
    assert np.corrcoef(result.points(frame)["total"], names["PI"])[0, 1] == pytest.approx(1)


def test_a_cohort_is_judged_by_the_final_model_at_each_horizon():
    frame = patients(240).assign(cohort=np.tile(["old", "old", "new"], 80))
    result, new = cox(frame, by="cohort", train="old", cv=5), frame.query("cohort == 'new'")
    alone = cox(frame.query("cohort == 'old'"))
    for horizon in HORIZONS:
        risks = alone.predict(new, horizon=horizon)
        theirs = roc(new.status, risks, time=new.time, horizons=horizon, resamples=40)
        ours = result.calibration(group="new", horizon=horizon)
        assert ours.brier.value == pytest.approx(theirs.calibration().brier.value)
    assert result.concordance(group="new").se == pytest.approx(theirs.concordance().se)
    assert result.concordance(group="old").method == "harrell-cv"


def test_with_competing_events_a_risk_is_the_cumulative_incidence():
    frame = patients(8000, competing=True)
    result = cox(frame, competing=2)
    hazard = np.exp(frame.a - 0.5 * frame.b) / 6
    true = hazard / (hazard + 0.1) * -np.expm1(-5 * (hazard + 0.1))
    assert np.abs(result.predict(frame, horizon=5) - true).mean() < 0.03
    assert np.abs(-np.expm1(-5 * hazard) - true).mean() > 0.08
    assert "P(t" not in result._study.sample.scores["M"].predictions.final.written()
    assert "cause-specific" in result.methods(brief=True)


def test_selecting_among_noise_stays_near_chance_once_validated():
    frame = patients(120, noise=30)
    noise = [column for column in frame if column.startswith("x")]
    options = {"features": noise, "model": {"select": "univariable < 0.2"}}
    assert cox(frame, **options).concordance().value > 0.62
    assert cox(frame, **options, cv=5).concordance().value < 0.57
    row = cox(frame, **options, cv="optimism").table("concordance").iloc[0]
    assert row.harrell_corrected < row.harrell - 0.08


def test_optimism_does_not_depend_on_the_order_of_the_sheet():
    frame = patients().assign(a=lambda own: own.a.round(), b=lambda own: own.b > 0)
    first, second = (cox(own, "ab", cv="optimism") for own in (frame, frame[::-1]))
    tables = [own.table("concordance") for own in (first, second)]
    pd.testing.assert_frame_equal(*tables, rtol=1e-12)
    assert tables[0]["harrell"][0] != tables[0]["harrell_corrected"][0]


def test_a_monotone_likelihood_is_named():
    frame = patients()
    frame["rare"] = (frame.status == 0) & (frame.index < 15)
    result = cox(frame, ["a", "rare"])
    (note,) = (own for own in result.notes if own.code == "monotone_likelihood")
    assert "rare" in note.message
    assert result.table("coefficients")["coefficient"].notna().sum() == 1


def test_an_effect_that_reverses_is_named():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"a": random.integers(2, size=300), "status": random.random(300) < 0.9})
    frame["time"] = 4 * random.weibull(np.where(frame.a, 0.6, 2))
    result = cox(frame, "a")
    assert "non_proportional_hazards" in codes(result)
    assert "may not be proportional for a (P < 0.001)" in result.results(brief=True)
    assert "non_proportional_hazards" not in codes(cox(frame.assign(a=frame.index % 2), "a"))


def test_events_and_not_the_censored_limit_a_model():
    frame = patients().assign(status=1)
    frame.loc[:4, "status"] = 0
    assert "few_events_per_predictor" not in codes(cox(frame))
    assert "few_events_per_predictor" in codes(cox(patients(40)))


@pytest.mark.parametrize("censored", [0, 1, 3])
@pytest.mark.parametrize("cv", [5, "optimism"])
def test_nobody_need_be_censored(censored, cv):
    frame = patients(60).assign(status=lambda own: (own.index >= censored).astype(int))
    assert 0.5 < cox(frame, cv=cv).concordance().value < 1


def _late_cohort():
    frame = patients()
    return cox(frame.assign(early=frame.time < 4), by="early", train=True)


@pytest.mark.parametrize(
    ("code", "call"),
    [
        ("cox_needs_time", lambda: roc("status", Model("a", "cox"), data=patients())),
        ("time_as_predictor", lambda: cox(patients(), ["a", "time"])),
        ("not_for_cox", lambda: Model("a", "cox", balanced=True)),
        ("horizon_outside_training", _late_cohort),
        ("which_horizon", lambda: cox(patients()).predict(patients())),
        (
            "too_few_events",
            lambda: cox(
                patients().assign(status=lambda f: f.index == f.time.idxmin()), positive=True
            ),
        ),
    ],
)
def test_refusals(code, call):
    with pytest.raises(RocError) as caught:
        call()
    assert caught.value.code == code
