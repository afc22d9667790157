"""Fine-Gray models, against cmprsk 2.2's ``crr`` and against their definition."""

import numpy as np
import pandas as pd
import pytest
import reference
from scipy.optimize import minimize
from scipy.stats import chi2

from clinroc_jupyter import Model, RocError, roc
from clinroc_jupyter._models.fitting.cox import Cox, FineGray
from clinroc_jupyter._models.validation import optimism
from clinroc_jupyter._stats.survival.followup import Followup

COLUMNS = ["a", "b", "c"]


def patients(seed=0, n=120, grain=1):
    """Times are rounded up to 1 / grain, so that events, competing ones and censorings tie."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, 3)).round(2)
    ends = [
        random.uniform(0, 14, n),
        random.exponential(6 * np.exp(-x[:, 0] + 0.5 * x[:, 1])),
        random.exponential(8 * np.exp(x[:, 2])),
    ]
    time = np.ceil(grain * np.min(ends, axis=0)) / grain
    return pd.DataFrame(x, columns=COLUMNS).assign(status=np.argmin(ends, axis=0), time=time)


def analysis(frame, model=None, **options):
    options = {"horizons": [2, 5], "cv": "none", "resamples": 40, "competing": 2} | options
    scores = {"M": model or Model(COLUMNS, "finegray")}
    return roc("status", scores, data=frame, time="time", positive=1, **options)


def followup(frame):
    return Followup(
        *(part.to_numpy() for part in (frame.time, frame.status == 1, frame.status == 2))
    )


def weights(frame):
    """Events by rows: each row's weight in each event's risk set, from the definition."""
    time, status = frame.time.to_numpy(), frame.status.to_numpy()

    def staying(t):
        days = np.unique(time[(status == 0) & (time < t)])
        return np.prod([1 - np.sum((time == u) & (status == 0)) / np.sum(time >= u) for u in days])

    own, when = np.array([staying(t) for t in time]), time[status == 1, None]
    return np.where(time >= when, 1, (status == 2) * own[status == 1, None] / own)


def log_likelihood(frame, at_risk, linear):
    return linear[frame.status == 1].sum() - np.log(at_risk @ np.exp(linear)).sum()


# f <- crr(time, status, cbind(a, b, c), gtol = 1e-12); f$coef; sqrt(diag(f$var))
CRR = {
    (0, 120, 1): ([0.64757827, -0.39279424, 0.46031819], [0.13275147, 0.11381562, 0.14572488]),
    (1, 300, 4): ([0.92270272, -0.49242638, 0.49093462], [0.09782324, 0.10157479, 0.07610490]),
    (2, 500, 1e6): ([0.77531005, -0.39449475, 0.30681212], [0.07787998, 0.06878409, 0.07291004]),
    (3, 40, 2): ([0.81836527, -0.40243593, 0.18733799], [0.21470616, 0.19447107, 0.23467335]),
}


@pytest.mark.parametrize("cohort", CRR)
def test_ratios_and_errors_are_those_of_crr(cohort):
    frame, (coefficients, errors) = patients(*cohort), np.array(CRR[cohort])
    table = analysis(frame).table("coefficients")
    np.testing.assert_allclose(table["hazard_ratio"], np.exp(coefficients), rtol=1e-6)
    np.testing.assert_allclose(table["se"], errors, rtol=1e-6)
    np.testing.assert_allclose(
        table["p_value"], chi2.sf((coefficients / errors) ** 2, 1), rtol=1e-4
    )
    fit = FineGray(followup(frame), ()).regression(frame[COLUMNS].to_numpy())
    np.testing.assert_allclose([fit.coefficients, fit.se], CRR[cohort], rtol=1e-6)


def test_the_mayo_trial_is_as_in_crr():
    frame = reference.data({"data": "pbc.csv"} if reference.FOLDER.is_dir() else None)
    model = Model(["age", "log(bili)", "albumin"], "finegray")
    options = {"positive": 2, "competing": 1, "horizons": 1825, "cv": "none", "resamples": 20}
    result = roc("status", model, data=frame, time="time", **options)
    table = result.table("coefficients")
    np.testing.assert_allclose(table["coefficient"], [0.047331, 0.870219, -0.804354], atol=1e-6)
    np.testing.assert_allclose(table["se"], [0.009348, 0.097436, 0.198166], atol=1e-6)
    np.testing.assert_allclose(result.predict(frame[:3]), [0.991356, 0.122584, 0.407129], atol=1e-6)


def test_risks_follow_the_baseline_hazard_and_the_nomogram_gives_them():
    frame = patients()
    result, relative = analysis(frame), np.exp(frame[COLUMNS].to_numpy() @ CRR[0, 120, 1][0])
    rises = 1 / (weights(frame) @ relative)
    expected = -np.expm1(-relative * rises[frame.time[frame.status == 1] <= 5].sum())
    np.testing.assert_allclose(result.predict(frame, horizon=5), expected, atol=1e-6)
    points = result.table("points")
    totals = points[points["horizon"] == 5]
    patient = sum(
        np.polyval(np.polyfit(axis["level"].astype(float), axis["points"], 1), frame[name][0])
        for name, axis in points[points["predictor"] != "total"].groupby("predictor")
    )
    line = np.polyfit(totals["points"], np.log(-np.log1p(-totals["risk"])), 1)
    assert -np.expm1(-np.exp(np.polyval(line, patient))) == pytest.approx(expected[0], abs=1e-6)


def test_the_lasso_minimises_the_penalised_likelihood():
    frame, penalty = patients(), 0.15
    x, at_risk = frame[COLUMNS].to_numpy(), weights(frame)
    x = (x - x.mean(axis=0)) / x.std(axis=0)

    def loss(parts):
        linear = x @ (parts[:3] - parts[3:])
        return penalty * parts.sum() - log_likelihood(frame, at_risk, linear) / len(x)

    best = minimize(loss, np.zeros(6), bounds=[(0, None)] * 6, tol=1e-12).x
    ours = FineGray(followup(frame), ()).lasso(
        np.column_stack([np.ones(len(x)), x]), np.ones((1, len(x))), np.array([penalty])
    )
    np.testing.assert_allclose(ours[0, 0, 0, 1:], best[:3] - best[3:], atol=2e-3)


def test_an_effect_that_fades_is_found_and_a_proportional_one_is_not():
    random, n = np.random.default_rng(0), 500
    a, b = random.normal(size=(2, n))
    # Fine and Gray's own design, in which the subdistribution hazards are proportional.
    share, u = 1 - 0.5 ** np.exp(0.7 * a), random.uniform(size=n)
    first = u < share
    time = -np.log1p(-2 * (1 - (1 - u * first) ** np.exp(-0.7 * a))) + ~first * random.exponential(
        1, n
    )
    frame = pd.DataFrame({"a": a, "b": b, "status": 2 - first, "time": time})
    frame.loc[frame.time > 3, ["status", "time"]] = 0, 3
    frame["b"] += np.where(first, np.where(time < 0.5, 1, -1), 0)
    p_values = [
        analysis(frame, Model(name, "finegray"), horizons=2).table("fit")["ph_p"][0]
        for name in "ab"
    ]
    assert p_values[0] > 0.05
    assert p_values[1] < 1e-6


@pytest.mark.parametrize("family", [Cox, FineGray])
def test_fits_in_a_batch_are_those_of_the_repeated_rows(family):
    frame, random = patients(n=60), np.random.default_rng(0)
    rare = np.arange(60) == frame.index[frame.status == 0][0]  # a monotone likelihood, if free
    x = np.column_stack([np.ones(60), frame[COLUMNS], rare])
    copies, free = random.multinomial(60, np.ones(60) / 60, 4), np.ones((4, 5), bool)
    copies[:, rare], free[1:, 4], free[2, 1] = 1, False, False
    batch = family(followup(frame), ()).fit(x, 1.0 * copies, free)
    assert batch.diverges.tolist() == [True, False, False, False]
    for k in range(1, 4):
        rows = np.arange(60).repeat(copies[k])
        alone = family(followup(frame.iloc[rows]), ()).fit(x[rows], np.ones(len(rows)), free[k])
        np.testing.assert_allclose(batch.coefficients[k], alone.coefficients[0], atol=1e-7)
        np.testing.assert_allclose(batch.log_likelihood[k], alone.log_likelihood[0], atol=1e-8)
        np.testing.assert_allclose(batch.information[k], alone.information[0], atol=1e-2)


@pytest.mark.parametrize(
    ("estimator", "options"),
    [("finegray", {}), ("cox", {}), ("cox", {"competing": None, "negative": [0, 2]})],
)
def test_batches_correct_for_optimism_as_single_refits_do(estimator, options, monkeypatch):
    def corrected():
        result = analysis(patients(), Model(COLUMNS, estimator), cv="optimism", **options)
        slope = result.table("calibration")["linear_slope"][0]
        return [*result.table("optimism")["corrected"], slope]

    batched = corrected()
    monkeypatch.setattr(optimism, "_differs_in_weights_alone", lambda _: False)
    np.testing.assert_allclose(batched, corrected(), atol=1e-6)


def test_risk_groups_have_subdistribution_ratios_and_the_slope_is_fine_and_grays():
    frame = patients(1, 300, 4).assign(cohort=["old", "new"] * 150)
    result = analysis(frame, by="cohort", train="old", horizons=5, zones="median")
    risks, new = result.predict(frame).to_numpy(), frame[frame.cohort == "new"]
    linear, at_risk = np.log(-np.log1p(-risks[1::2])), weights(new)
    high = 1.0 * (risks[1::2] >= np.median(risks[::2]))
    ratio, slope = (
        minimize(lambda b, x=x: -log_likelihood(new, at_risk, b * x), [0]).x[0]
        for x in (high, linear)
    )
    assert result.table("survival")["hazard_ratio"].iloc[-1] == pytest.approx(np.exp(ratio), 1e-4)
    assert result.table("calibration")["linear_slope"].iloc[-1] == pytest.approx(slope, 1e-4)
    assert "the subdistribution hazard ratio was" in result.results()


def test_methods_names_the_selection_that_ran():
    text = analysis(patients(), Model(COLUMNS, "finegray", select="backward")).methods()
    assert "Fine-Gray" in text
    assert "Wald statistics" in text


def test_it_needs_competing_events():
    with pytest.raises(RocError, match="Name their labels with competing"):
        analysis(patients(), competing=None, negative=[0, 2])


def test_a_cox_model_with_competing_events_points_to_it_and_claims_no_nomogram():
    result = analysis(patients(), Model(COLUMNS, "cox"))
    (note,) = (note for note in result.notes if note.code == "cause_specific_model")
    assert "finegray(" in note.message
    assert "nomogram" not in result.results()
    assert "risk" not in result.table("points")
