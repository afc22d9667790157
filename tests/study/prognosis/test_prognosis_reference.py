"""R's survival and riskRegression, through the public API."""

import numpy as np
import reference
from reference import cases, check

from clinroc_jupyter import Data, Model, roc


def analysis(case, scores=None, data=None, **options):
    frame, given = reference.data(case), case["options"]
    lower = [s for s, way in zip(case["scores"], case["direction"], strict=True) if way == "lower"]
    return roc(
        case["outcome"],
        scores or case["scores"],
        data=frame if data is None else data,
        positive=case["positive"],
        negative=reference.controls(case, frame),
        competing=given["competing"] or None,
        time=given["time"],
        horizons=given.get("horizons", given.get("horizon")),
        missing="drop",
        lower=lower,
        resamples=40,
        **options,
    )


@cases("cox")
def test_cox(case):
    frame, given = reference.data(case), case["options"]
    terms = [f"log({own})" if own in given["log"] else own for own in given["predictors"]]
    data = Data(frame, categories=given["categories"] or None)
    result = analysis(case, Model(terms, "cox"), data, cv="none")
    for kind, prefix in (("coefficients", ""), ("univariable", "uni_")):
        table = result.table(kind).dropna(subset="coefficient")
        keys = {"coef": "coefficient", "se": "se", "p": "p_value", "hr": "hazard_ratio"}
        keys |= {"hr_lower": "hazard_ratio_low", "hr_upper": "hazard_ratio_high"}
        for theirs, ours in keys.items():
            check(case, prefix + theirs, table[ours])
    check(case, "ph_p", result.table("coefficients")["ph_p"].unique())
    (fit,) = result.table("fit").to_dict("records")
    assert (fit["n"], fit["events"]) == (case["expected"]["n"], case["expected"]["events"])
    check(case, "ph_global_p", fit["ph_p"])
    check(case, "harrell_c", result.concordance().value)
    first = frame.dropna(subset=given["predictors"]).head()
    risks = np.column_stack([result.predict(first, horizon=own) for own in given["horizons"]])
    if given["competing"]:
        assert (risks < case["expected"]["risk"]).all()
    else:
        check(case, "risk", risks)


@cases("concordance")
def test_concordance(case):
    result = analysis(case)
    harrell = [result.concordance(name) for name in case["scores"]]
    check(case, "harrell_c", [own.value for own in harrell])
    check(case, "harrell_se", [own.se for own in harrell])
    check(case, "uno_c", [result.concordance(name, method="uno").value for name in case["scores"]])
    if len(case["scores"]) == 2:
        found = result.compare(*case["scores"], measure="concordance")
        check(case, "difference", found.difference.value)
        check(case, "difference_se", found.difference.se)
        check(case, "difference_p", found.p_value)


@cases("survival_calibration")
def test_risks_at_a_horizon(case):
    result = analysis(case, probability=True)
    found = result.calibration()
    for key in ("brier", "brier_null", "ipa", "observed", "expected", "oe_ratio"):
        check(case, key, getattr(found, key).value)
    benefit = result.net_benefit(case["options"]["thresholds"])
    check(case, "net_benefit_ipcw", benefit["net_benefit"])
    check(case, "treat_all", benefit["treat_all"])


@cases("kaplan_meier")
def test_risk_groups(case):
    reference.need(case)
    table = analysis(case, zones=case["options"]["edges"]).table("survival")
    by_group = {key: table[key].to_numpy().reshape(-1, 3) for key in table}
    keys = {"at_risk": "at_risk", "incidence": "incidence", "survival": "survival"}
    keys |= {"survival_lower": "survival_low", "survival_upper": "survival_high"}
    once = {"n": "n", "events": "events", "median": "median"}
    once |= {"median_lower": "median_low", "median_upper": "median_high"}
    for theirs, ours in (keys | once).items():
        if theirs in case["expected"]:
            check(case, theirs, by_group[ours][:, 0] if theirs in once else by_group[ours])
    for theirs, ours in {"": "", "_lower": "_low", "_upper": "_high"}.items():
        check(case, f"hr{theirs}", by_group[f"hazard_ratio{ours}"][1:, 0])
    for key in {"logrank_p", "gray_p"} & set(case["expected"]):
        check(case, key, table[key][0])


@cases("kaplan_meier", lambda case: "search" in case["options"])
def test_a_searched_cutoff_is_corrected(case):
    reference.need(case)
    cutoff = case["expected"]["best_logrank_cutoff"]
    table = analysis(case, cutoff=cutoff, exploratory=True).table("survival")
    check(case, "best_logrank_p_lau92", table["logrank_p"][0])
