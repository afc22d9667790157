"""The engine against plain loops over resampled rows, and against SciPy."""

import itertools
import threading

import numpy as np
import pytest
from scipy import stats

from clinroc_jupyter import roc
from clinroc_jupyter._stats import bootstrap, draws
from clinroc_jupyter._stats.counts import Counts, count
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.roc import areas, binormal

random = np.random.default_rng(0)
Y = np.repeat([1, 0], [40, 80])
X = random.normal(1.6 * Y)
P = 1 / (1 + np.exp(2 - 1.6 * X))
MANY = 4000


def pair_auc(cases, controls, weights=(None, None)):
    pairs = (np.sign(np.subtract.outer(cases, controls)) + 1) / 2
    return np.average(np.average(pairs, axis=1, weights=weights[1]), weights=weights[0])


def looped(statistic, strata, resamples=MANY):
    """The statistic of each resample of rows, drawn within strata."""
    draw = np.random.default_rng(1).choice
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    drawn = (np.concatenate([draw(rows, len(rows)) for rows in members]) for _ in range(resamples))
    return np.array([statistic(rows) for rows in drawn])


def assert_like(estimate, replicates):
    """Two runs' percentiles differ with an SD of about 0.06 standard errors."""
    se = replicates.std()
    assert estimate.se == pytest.approx(se, rel=0.07)
    limits = np.percentile(replicates, [2.5, 97.5])
    assert [estimate.low, estimate.high] == pytest.approx(limits, abs=0.3 * se)


@pytest.mark.parametrize("copies", [[1] * 9, [1, 2, 3, 1], [40, 90, 20]])
def test_draws_are_multinomial(copies):
    design = Design(np.array(copies, float), frequency=True)
    strata, total = np.zeros(len(copies), int), sum(copies)
    times = bootstrap.resample_rows(lambda t: t, design, strata, bootstrap.Resampling(20_000, 0))
    expected = stats.multinomial(total, np.array(copies) / total)
    assert (times.replicates.sum(axis=1) == total).all()
    np.testing.assert_allclose(times.mean, expected.mean(), rtol=0.03)
    np.testing.assert_allclose(times.covariance(), expected.cov(), atol=0.04 * expected.cov().max())


@pytest.mark.parametrize(("ci", "method"), [("bootstrap", "percentile"), ("bca", "BCa")])
@pytest.mark.parametrize("x", [X, (X > 0.5) + (X > 1.5) * 1.0], ids=["distinct", "tied"])
def test_auc_intervals_agree_with_scipy(ci, method, x):
    sample = x[Y == 1], x[Y == 0]
    theirs = stats.bootstrap(sample, pair_auc, method=method, n_resamples=20_000, random_state=0)
    ours = roc(Y, x, ci=ci, resamples=50_000).auc()
    assert (ours.value, ours.method) == (pytest.approx(pair_auc(*sample)), ci)
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval, abs=0.1 * ours.se)


def test_what_depends_on_prevalence_is_not_stratified():
    analysis = roc(Y, P, resamples=MANY)

    def statistics(rows):
        y, p = Y[rows], P[rows]
        precision = np.mean([y[p >= own].mean() for own in p[y == 1]])
        benefit = np.mean((p >= 0.1) * np.where(y, 1, -1 / 9))
        return precision, np.mean((y - p) ** 2), y.sum() / p.sum(), benefit

    precision, brier, oe_ratio, benefit = looped(statistics, 0 * Y).T
    assert_like(analysis.average_precision(), precision)
    assert_like(analysis.calibration().brier, brier)
    assert_like(analysis.calibration().oe_ratio, oe_ratio)
    limits = analysis.net_benefit(0.1).loc[0, ["low", "high"]].tolist()
    assert limits == pytest.approx(np.percentile(benefit, [2.5, 97.5]), abs=0.3 * benefit.std())


def test_sampling_weights_travel_with_their_rows():
    weight = np.random.default_rng(3).uniform(0.2, 4, len(Y))

    def auc(rows):
        cases, controls = rows[Y[rows] == 1], rows[Y[rows] == 0]
        return pair_auc(X[cases], X[controls], (weight[cases], weight[controls]))

    assert_like(roc(Y, X, weight=weight, resamples=MANY).auc(), looped(auc, Y))


def test_patients_with_both_outcomes_are_drawn_whole():
    own = np.random.default_rng(4)
    y = own.random((50, 3)) < 0.4
    x = own.normal(y * own.normal(1, 1.5, (50, 1)))
    analysis = roc(y.ravel(), x.ravel(), id=np.repeat(np.arange(50), 3), resamples=MANY)
    expected = looped(lambda rows: pair_auc(x[rows][y[rows]], x[rows][~y[rows]]), np.zeros(50))
    assert_like(analysis.auc(), expected)


def test_class_averages_resample_patients():
    own = np.random.default_rng(5)
    y = np.repeat([0, 1, 2], [50, 25, 15])
    truth = np.eye(3, dtype=bool)[y]
    scores = own.normal(truth * [1.5, 0.5, 1]) + own.normal(size=(90, 1))
    analysis = roc(y, scores, classes=[0, 1, 2], resamples=MANY)

    def against(rows, k, others):
        return pair_auc(scores[rows[y[rows] == k], k], scores[rows[np.isin(y[rows], others)], k])

    def stratified(rows):
        pairs = [against(rows, k, [j]) for k in range(3) for j in range(3) if j != k]
        return np.mean(
            [against(rows, k, [k - 1 if k else 2, (k + 1) % 3]) for k in range(3)]
        ), np.mean(pairs)

    macro, hand_till = looped(stratified, y, 2000).T
    micro = looped(lambda r: pair_auc(scores[r][truth[r]], scores[r][~truth[r]]), 0 * y, 2000)
    assert_like(analysis.auc(), macro)
    assert_like(analysis.auc(average="hand-till"), hand_till)
    assert_like(analysis.auc(average="micro"), micro)


def test_a_cutoffs_interval_and_optimism():
    def rechosen(rows):
        cases, controls = X[rows[:40]], X[rows[40:]]
        cutoffs = np.unique(cases)[:, None]
        tp, tn = (cases >= cutoffs).sum(axis=1), (controls < cutoffs).sum(axis=1)
        best = np.argmax(2 * tp + tn)
        cutoff = cutoffs[best, 0]
        se, sp = np.mean(X[:40] >= cutoff), np.mean(X[40:] < cutoff)
        return cutoff, tp[best] / 40 - se, tn[best] / 80 - sp

    cutoff, sensitivity, specificity = looped(rechosen, 1 - Y).T
    row = roc(Y, X, ci="bootstrap", resamples=MANY).table("cutoffs").iloc[0]
    assert row.sensitivity - row.sensitivity_corrected == pytest.approx(
        sensitivity.mean(), abs=0.004
    )
    assert row.specificity - row.specificity_corrected == pytest.approx(
        specificity.mean(), abs=0.004
    )
    assert sensitivity.mean() > 0.01
    assert np.mean(cutoff < row.cutoff_low) <= 0.035 >= np.mean(cutoff > row.cutoff_high)
    assert np.mean(cutoff <= row.cutoff_low) >= 0.015 <= np.mean(cutoff >= row.cutoff_high)


def test_the_seed_alone_decides_the_digits(monkeypatch):
    def run(seed, order):
        analysis = roc(Y, {"x": X, "p": P.round(1)}, ci="bootstrap", seed=seed, resamples=300)
        asks = [lambda: analysis.auc("x"), lambda: analysis.compare("x", "p")]
        return [ask() for ask in asks[::order]][::order]

    first = run(0, 1)
    monkeypatch.setattr(bootstrap, "_BATCH", 1000)
    assert run(0, -1) == first != run(1, 1)


def every_interval(analysis, name, order=1):
    asks = [
        lambda: analysis.auc(name),
        lambda: analysis.auc(name, smooth=True),
        lambda: analysis.partial_auc(name, sensitivity=(0.8, 1)),
        lambda: analysis.average_precision(name),
        lambda: analysis.table("cutoffs").to_csv(),
    ]
    return [ask() for ask in asks[::order]][::order]


@pytest.mark.parametrize("room", [2**24, 2 * 50 * 81, 0], ids=["all", "some", "none"])
def test_kept_resamples_change_no_digit(monkeypatch, room):
    scores = {"x": X, "tied": P.round(1), "gaps": np.where(np.arange(len(X)) % 7, X, np.nan)}

    def study():
        return roc(Y, scores, ci="bootstrap", resamples=50, missing="keep")

    monkeypatch.setattr(draws, "_ROOM", 0)
    afresh = {name: every_interval(study(), name) for name in scores}
    monkeypatch.setattr(draws, "_ROOM", room)
    shared = study()
    assert {name: every_interval(shared, name, -1) for name in reversed(scores)} == afresh
    kept = shared._study.sample.settings.plan.kept
    assert sum(own.size for own in kept.totals.values()) <= room


def test_what_is_kept_in_bulk_is_let_go_afterwards(monkeypatch):
    monkeypatch.setattr(draws, "_ROOM", 1000)
    analysis = roc(Y, X, ci="bootstrap", resamples=50)
    kept = analysis._study.sample.settings.plan.kept
    with kept.in_bulk():
        analysis.auc()
        assert len(kept.totals) == 2
    assert not kept.totals


def test_one_drawing_serves_every_score_and_statistic(monkeypatch):
    totals, places = [], draws._places
    monkeypatch.setattr(
        draws, "_places", lambda bits, total: totals.append(total) or places(bits, total)
    )
    analysis = roc(Y, {"x": X, "other": X + np.sin(9 * X)}, ci="bootstrap", resamples=50)
    every_interval(analysis, "x")
    every_interval(analysis, "other")
    assert sorted(totals) == [40, 80, 120]  # cases, controls, and all for what needs no strata


@pytest.fixture
def many_batches(monkeypatch):
    monkeypatch.setattr(bootstrap, "_WIDE", 1)
    monkeypatch.setattr(bootstrap, "_BATCH", 200)


@pytest.mark.usefixtures("many_batches")
@pytest.mark.parametrize("design", [{}, {"id": np.arange(len(Y)) // 2}], ids=["plain", "id"])
def test_the_number_of_cores_changes_no_digit(monkeypatch, design):
    def on(threads):
        monkeypatch.setattr(bootstrap, "_threads", lambda: threads)
        return every_interval(roc(Y, {"x": X}, ci="bootstrap", resamples=60, **design), "x")

    assert on(1) == on(3)


@pytest.mark.usefixtures("many_batches")
def test_an_error_on_another_core_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(bootstrap, "_threads", lambda: 2)
    caller, failed, calls = threading.current_thread(), threading.Event(), itertools.count()

    def statistic(times):
        if threading.current_thread() is not caller:
            failed.set()
            raise MemoryError
        assert next(calls) == 0 or failed.wait(30)  # the first call is the sample's own value
        return times[:, 0]

    with pytest.raises(MemoryError):
        bootstrap.resample_rows(statistic, Design(), Y, bootstrap.Resampling(100, 0))


@pytest.mark.parametrize("stratified", [True, False])
def test_a_batch_of_resamples_gives_what_each_gives_alone(stratified):
    """Whole counts take short cuts, which the same counts as floats do not."""

    def both(counts):
        lines = np.atleast_2d(counts.tp), np.atleast_2d(counts.fp)
        alone = [Counts(tp * 1.0, fp * 1.0) for tp, fp in zip(*lines, strict=True)]
        for statistic in (
            binormal.auc,
            areas.sensitivity_on_grid,
            lambda own: areas.partial_auc(own, 0.75, 0.9),
            lambda own: areas.sensitivity_at(own.mirrored(), 0.9),
        ):
            expected = [statistic(own) for own in alone]
            np.testing.assert_allclose(statistic(counts), expected, rtol=0, atol=1e-14)
        return areas.auc(counts)

    counts = count(X.round(1), Y == 1)[1]
    found = bootstrap.resample_counts(
        both, counts, bootstrap.Resampling(40, 0), stratified=stratified
    )
    assert found.se > 0


def test_a_bootstrap_p_is_never_zero():
    analysis = roc(Y, {"x": X, "backwards": -X}, resamples=199)
    found = [
        analysis.compare("x", "backwards", method="bootstrap", alternative=alternative).p_value
        for alternative in ("two-sided", "greater", "less")
    ]
    assert found == [2 / 200, 1 / 200, 1]


def test_an_interrupted_bootstrap_leaves_nothing_half_done(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    analysis = roc(Y, X, ci="bootstrap")
    with monkeypatch.context() as patch:
        patch.setattr(draws, "_places", interrupted)
        with pytest.raises(KeyboardInterrupt):
            analysis.auc()
    assert analysis.auc() == roc(Y, X, ci="bootstrap").auc()
