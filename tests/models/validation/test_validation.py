"""Optimism and selection, against refits that statsmodels makes one at a time."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from modelling import codes, patients, predicted
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score, roc_curve

from clinroc_jupyter import Model, roc
from clinroc_jupyter._models.folds import inner_folds
from clinroc_jupyter._models.validation import optimism

X, Y = patients(160)
SHEET = X.astype({"ward": str}).assign(y=Y)


def logistic(y, x):
    return sm.Logit(y, sm.add_constant(np.asarray(x, float), has_constant="add")).fit(disp=False)


def measures(y, p, cutoff):
    rates = [np.mean(p[y == 1] >= cutoff), np.mean(p[y == 0] < cutoff)]
    slope = logistic(y, logit(p)).params[1]
    return np.array([roc_auc_score(y, p), *rates, slope, np.mean((p - y) ** 2)])


def youden(y, p):
    false, true, cutoffs = roc_curve(y, p, drop_intermediate=False)
    return cutoffs[np.flatnonzero(true - false > (true - false).max() - 1e-12)[-1]]


@pytest.mark.parametrize("cutoff", ["youden", 0.3])
def test_every_measure_is_corrected_by_harrells_optimism(cutoff):
    result = roc(
        "y", {"M": Model(["age", "CRP"])}, data=SHEET, cv="optimism", resamples=40, cutoff=cutoff
    )
    model = result._study.sample.scores["M"].predictions
    rows = model.final.fit.training
    x, y, gains = X[["age", "CRP"]].to_numpy()[rows], Y[rows], []
    for times in model.validation.resamples.times:
        drawn = np.arange(len(y)).repeat(times)
        p = logistic(y[drawn], x[drawn]).predict(sm.add_constant(x))
        own = youden(y[drawn], p[drawn]) if cutoff == "youden" else cutoff
        gains.append(measures(y[drawn], p[drawn], own) - measures(y, p, own))
    p = logistic(y, x).predict()
    apparent = measures(y, p, youden(y, p) if cutoff == "youden" else cutoff)
    table, corrected = result.table("optimism"), apparent - np.mean(gains, axis=0)
    np.testing.assert_allclose(table["apparent"], apparent, atol=1e-6)
    np.testing.assert_allclose(table["corrected"], corrected, atol=1e-6)
    assert result.auc().value == pytest.approx(apparent[0])
    assert result.auc(average="corrected").value == pytest.approx(corrected[0])
    assert result.table("cutoffs")["sensitivity_corrected"][0] == pytest.approx(corrected[1])
    assert result.table("calibration")["brier_corrected"][0] == pytest.approx(corrected[4])


@pytest.mark.parametrize("estimator", ["logistic", "firth"])
def test_refits_in_batches_are_those_made_one_at_a_time(estimator, monkeypatch):
    x = X.assign(rare=pd.Categorical(np.where(np.arange(len(Y)) < 3, "yes", "no")))
    options = {"cv": "optimism", "weight": np.linspace(1, 3, len(Y))}
    batched = predicted(Model(estimator=estimator), x, Y, **options).validation.resamples.scores
    monkeypatch.setattr(optimism, "_differs_in_weights_alone", lambda _: False)
    single = predicted(Model(estimator=estimator), x, Y, **options).validation.resamples.scores
    np.testing.assert_allclose(batched, single, atol=1e-6)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (Model(["ward", "spline(age)", "CRP"], select="backward"), {}),
        (Model(["ward", "age"], "lasso"), {"id": "family"}),
        (Model(["ward"]), {"weight": "weight"}),
    ],
)
def test_sorting_the_sheet_changes_no_digit_of_the_model_or_its_correction(model, options):
    sheet = SHEET.assign(family=np.arange(len(Y)) // 2, weight=1 + np.arange(len(Y)) % 3)
    first, second = (
        roc("y", model, data=data, cv="optimism", resamples=20, **options)
        for data in (sheet, sheet.sample(frac=1, random_state=1))
    )
    assert first.table("coefficients").equals(second.table("coefficients"))
    # With id or weights, the intervals of the others come from a bootstrap of the sheet's rows.
    for kind in ("optimism",) if options else ("optimism", "summary", "cutoffs", "calibration"):
        pd.testing.assert_frame_equal(first.table(kind), second.table(kind), rtol=1e-9)


def test_patients_are_drawn_whole():
    found = predicted(Model(), X, Y, "optimism", patient=np.arange(len(Y)) // 4)
    times = found.validation.resamples.times[:, np.argsort(found.final.fit.training)]
    assert (times == times[:, ::4].repeat(4, axis=1)).all()
    assert (times.sum(axis=1) == len(Y)).all()


def test_cv_none_is_apparent_and_says_so():
    result = roc("y", Model(["age", "CRP"]), data=SHEET, cv="none", resamples=40)
    assert result.auc().value == pytest.approx(
        roc_auc_score(Y, logistic(Y, X[["age", "CRP"]]).predict())
    )
    assert result.table()["validation"][0] == "apparent"
    assert "apparent_only" in {note.code for note in result.notes}
    for text in (result.methods(), result.results(), result.results(brief=True)):
        assert "apparent" in text
        assert "out-of-fold" not in text


def candidates(seed, rows=120):
    random = np.random.default_rng(seed)
    x = pd.DataFrame(
        random.normal(size=(rows, 6)) + random.normal(size=(rows, 1)), columns=list("abcdef")
    )
    x["g"] = pd.Categorical(random.choice(list("pqr"), rows))
    return x, (random.random(rows) < expit(0.6 * x.a - 0.4 * x.b + 0.6 * (x.g == "q"))).to_numpy(
        int
    )


def on(y, x, names):
    return logistic(
        y, pd.get_dummies(x[names], drop_first=True) if names else np.empty((len(y), 0))
    )


def stepwise(y, x):
    kept = list(x)
    while kept:
        smaller = min(
            ([n for n in kept if n != name] for name in kept), key=lambda own: on(y, x, own).aic
        )
        if on(y, x, smaller).aic >= on(y, x, kept).aic:
            break
        kept = smaller
    return kept


@pytest.mark.parametrize("seed", range(4))
def test_selection_is_that_of_trying_every_model(seed):
    x, y = candidates(seed)
    assert list(predicted(Model(select="backward"), x, y, "none").final.selected) == stepwise(y, x)
    p = {
        name: on(y, x, [name]).llr_pvalue if name == "g" else on(y, x, [name]).pvalues[1]
        for name in x
    }
    found = predicted(Model(select="univariable < 0.2"), x, y, "none").final.selected
    assert list(found) == [name for name in x if p[name] < 0.2]


def test_each_fold_selects_for_itself():
    x, y = candidates(0)
    found, kept = predicted(Model(select="backward"), x, y, 3), []
    for fold in found.validation.folds:
        train = np.delete(np.arange(len(y)), fold.rows)
        kept.append(stepwise(y[train], x.iloc[train]))
        columns = sm.add_constant(pd.get_dummies(x[kept[-1]], drop_first=True).to_numpy(float))
        expected = on(y[train], x.iloc[train], kept[-1]).predict(columns[fold.rows])
        np.testing.assert_allclose(fold.scores, expected, atol=1e-7)
    assert {name: found.validation.kept(name) for name in x} == pytest.approx(
        {name: np.mean([name in own for own in kept]) for name in x}
    )


@pytest.mark.parametrize(
    ("select", "studies"), [("backward", 4), ("univariable", 12), ("lasso", 12)]
)
def test_selecting_among_fifty_noise_predictors_stays_near_a_half_once_validated(select, studies):
    y, apparent, validated = np.arange(400) % 2, [], []
    for seed in range(studies):  # one study's AUC has an SD of about 0.035
        x = pd.DataFrame(np.random.default_rng(seed).normal(size=(400, 50)))
        found = predicted(
            Model(select=select, penalty=0.03 if select == "lasso" else None), x, y, 3
        )
        apparent.append(roc_auc_score(y, found.final.training_scores))
        validated.append(roc_auc_score(y, found.scores))
    assert np.mean(validated) == pytest.approx(0.5, abs=0.05)
    assert np.mean(apparent) > np.mean(validated) + 0.07


def test_the_bootstrap_repeats_the_selection():
    y, x = np.arange(200) % 2, pd.DataFrame(np.random.default_rng(0).normal(size=(200, 50)))
    found = predicted(Model(select="univariable"), x, y, "optimism")
    afterwards = predicted(
        Model(), x[[int(name[1:]) - 1 for name in found.final.selected]], y, "optimism"
    )
    whole, part = (m.validated.apparent - m.validated.corrected for m in (found, afterwards))
    assert whole > part + 0.05
    assert 0 < max(map(found.validation.kept, found.predictors)) < 1


def test_a_correction_that_is_too_small_is_flagged():
    y, x = np.arange(80) % 2, pd.DataFrame(np.random.default_rng(0).normal(size=(80, 25)))
    note = codes(predicted(Model(), x, y, "optimism"))["optimism_understated"]
    assert note["out_of_bag"] == pytest.approx(0.5, abs=0.12)
    assert "optimism_understated" not in codes(predicted(Model(), X, Y, "optimism"))


def test_keeping_nothing_leaves_the_prevalence_and_a_note():
    found = predicted(Model(select="univariable < 0.0000000001"), X[["age"]], Y, "optimism")
    np.testing.assert_allclose(found.scores, Y.mean())
    assert list(codes(found)) == ["nothing_selected"]


def test_the_lassos_curve_is_the_held_out_deviance_and_its_rules_are_glmnets():
    x, y = candidates(1)
    x = x.drop(columns="g")
    lowest, sparse = (
        predicted(Model(estimator="lasso", penalty=rule), x, y, "none") for rule in ("min", "1se")
    )
    tuning, rows = lowest.final.lasso.tuning, lowest.final.fit.order
    z, y = sm.add_constant(((x - x.mean()) / x.std(ddof=0)).to_numpy()[rows]), y[rows]
    each = []
    for train, test in inner_folds(y, None, 0):
        alpha = np.append(0, np.full(6, tuning.penalties[5] * len(train)))
        p = (
            sm.Logit(y[train], z[train])
            .fit_regularized(alpha=alpha, disp=False, acc=1e-10)
            .predict(z[test])
        )
        each.append(-2 * np.log(np.where(y[test], p, 1 - p)).mean())
    expected = np.mean(each), np.std(each, ddof=1) / np.sqrt(5)
    assert (tuning.deviance[5], tuning.se[5]) == pytest.approx(expected, rel=1e-3)
    best = tuning.deviance.argmin()
    assert lowest.final.lasso.penalty == tuning.penalties[best]
    within = tuning.deviance <= tuning.deviance[best] + tuning.se[best]
    assert sparse.final.lasso.penalty == tuning.penalties[within].max() > lowest.final.lasso.penalty
