"""The claims of the lesson on models."""

from claims.common import ALBUMIN, codes, names, pancreas
from clinroc_jupyter import Model


def models_folds(n):
    marker, logistic, boosting = names(n.result)
    assert 0 < n.result.auc(boosting).value - n.result.auc(marker).value < 0.01
    folds = n.result.table("folds").set_index("name").loc[logistic, "auc"]
    odds = n.result.table("coefficients").set_index("term")["odds_ratio"]
    areas = n.result.table()[["auc", "auc_apparent"]].stack().dropna()
    return folds.min(), folds.max(), odds[n.word(ALBUMIN)], *areas


def models_split(n):
    model = Model(["log(CA19-9)", "log(CRP (mg/L))", n.word(ALBUMIN)])
    return [
        (seed, pancreas(n, model, n.df, split=0.3, seed=seed).auc(group="test").value)
        for seed in (3, 4)
    ]


def models_cohort(n):
    marker, model = names(n.study)
    kept = n.study.table("selection").set_index("predictor")
    assert list(kept.index[kept["selected"]]) == ["log(CA19-9)", "log(CRP (mg/L))", n.word(ALBUMIN)]
    assert kept["kept"]["log(CA19-9)"] == 1
    assert 0.28 < kept["kept"][n.word("age")] < 0.38
    odds = n.study.table("coefficients").set_index("term")["odds_ratio"]
    new = n.word("validation")
    return [
        odds[n.word(ALBUMIN)],
        n.study.auc(model, group=n.word("development")).value,
        n.study.table()["auc_apparent"].dropna(),
        n.study.compare(model, marker, group=new).p_value,
    ]


def models_answer(n):
    assert "predictor_leak" in codes(n.suspect)
    return [n.suspect.auc().value]


def models_contest(n):
    tested = n.contest.table("models").dropna(subset="p_holm")
    assert len(tested) == 3
    assert ((tested["p_holm"] > 0.05) | (tested["difference"] < 0)).all()
    return []
