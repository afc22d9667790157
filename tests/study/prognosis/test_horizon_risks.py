"""Predicted risks by a horizon, and the C-index."""

import numpy as np
import pytest
from studies.prognosis import TIME, cohort, followed

from clinroc_jupyter import RocError, roc

FRAME = cohort()


def test_without_censoring_a_horizon_is_a_plain_outcome():
    frame = FRAME.assign(status="died")
    options = {"probability": True, "resamples": 40}
    timed = followed(["p1", "p3"], data=frame, horizons=1000, negative=None, **options)
    plain = roc(frame[TIME] <= 1000, ["p1", "p3"], data=frame, **options)
    ours, theirs = timed.calibration("p3"), plain.calibration("p3")
    for measure in ("brier", "slope", "intercept", "oe_ratio", "ici"):
        assert float(getattr(ours, measure)) == pytest.approx(float(getattr(theirs, measure)))
    benefits = (own.net_benefit(name="p3")["net_benefit"] for own in (timed, plain))
    np.testing.assert_allclose(*benefits, atol=1e-12)
    gains = (own.reclassification("p1", "p3").idi.value for own in (timed, plain))
    assert next(gains) == pytest.approx(next(gains))


def test_true_risks_are_calibrated_under_heavy_censoring():
    random = np.random.default_rng(0)
    hazard = 0.15 * np.exp(random.normal(size=20_000))
    event, lost = random.exponential(1 / hazard), random.uniform(0, 6, 20_000)
    risk, time = -np.expm1(-3 * hazard), np.minimum(event, lost)
    found = roc(event < lost, risk, time=time, horizons=3, resamples=20).calibration()
    assert found.slope.value == pytest.approx(1, abs=0.06)
    assert found.intercept.value == pytest.approx(0, abs=0.05)
    assert found.brier.value == pytest.approx(np.mean(risk * (1 - risk)), abs=0.004)
    assert found.ici < 0.015


def test_each_horizon_has_its_own_column():
    joined = followed({"Model": ["p1", "p3"]})
    for column, horizon in (("p1", "1 year"), ("p3", "3 years")):
        alone = followed(column, horizons=horizon, probability=True)
        assert joined.calibration(horizon=horizon) == alone.calibration()
        assert joined.at(horizon=horizon).cutoff == alone.at().cutoff
    assert "calibration slope" in joined.results()


def test_one_column_is_not_called_the_risk_at_several_horizons():
    result = followed("p3", probability=True)
    assert "risk_horizon_unknown" in {note.code for note in result.notes}
    assert "calibration" not in result.results()
    assert len(result.table("calibration")) == 2


@pytest.mark.parametrize(
    ("code", "columns"),
    [
        ("risks_fall_with_time", ["p3", "p1"]),
        ("horizon_column_not_a_risk", ["p1", "age"]),
        ("column_for_each_horizon", ["p1", "p3", "age"]),
    ],
)
def test_columns_that_cannot_be_the_risks(code, columns):
    with pytest.raises(RocError) as caught:
        followed({"Model": columns})
    assert caught.value.code == code


def test_concordance_counts_the_pairs_of_each_cohort():
    name = "albumin (g/L)"
    result = followed(name, lower=True, by="cohort", train="development")
    rows = FRAME.query("cohort == 'validation'")
    time, died, value = rows[TIME].to_numpy(), rows["status"].eq("died").to_numpy(), rows[name]
    first = died[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~died))
    lower = (1 - np.sign(np.subtract.outer(value.to_numpy(), value.to_numpy()))) / 2
    assert result.concordance(group="validation").value == pytest.approx(lower[first].mean())


def test_indices_are_compared_on_the_rows_that_both_have():
    frame = FRAME.assign(age=FRAME["age"].mask(FRAME.index % 3 == 0))
    names = ["risk score", "age"]
    kept, dropped = (followed(names, data=frame, missing=own) for own in ("keep", "drop"))
    assert kept.compare(*names, measure="concordance") == dropped.compare(
        *names, measure="concordance"
    )
    assert kept.concordance("risk score") != dropped.concordance("risk score")
