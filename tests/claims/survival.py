"""The claims of the lesson on survival."""

from claims.common import codes, limits, names
from clinroc_jupyter import roc


def survival_who(n):
    patients = n.df[n.word("status")], n.word("risk score")
    events = {"positive": n.word("died"), "competing": n.word("transplant")}
    time = n.word("follow-up (days)")
    row = roc(*patients, data=n.df, time=time, horizons=1825, **events).table().iloc[0]
    assert (row["cases"], row["controls"]) == (228, 122 + 32)
    return [row["cases"]]


def survival_horizons(n):
    return 5, [n.result.at(5, horizon=horizon).ppv.value for horizon in (365, 1825)]


def survival_compare(n):
    return limits(n.both.compare(*names(n.both)).difference)


def survival_late(n):
    assert "few_at_risk" in codes(n.late)
    return [(n.df[n.word("follow-up (days)")] > 3400).sum()]


def survival_answer(n):
    return limits(n.markers.compare(*names(n.markers)).difference)


def survival_groups(n):
    table = n.both.table("survival").iloc[:2]
    assert set(table["p_validity"]) == {"corrected"}
    ratio = table.iloc[1]
    ends = ratio["hazard_ratio"], ratio["hazard_ratio_low"], ratio["hazard_ratio_high"]
    return n.both.at(name=names(n.both)[0]).cutoff, table["incidence"], ends, 1


def survival_model(n):
    later = {"horizon": 5 * 365.25, "group": n.word("validation")}
    index, calibration = n.model.table("concordance").iloc[0], n.model.calibration(**later)
    albumin = n.model.table("coefficients").iloc[-1]
    assert "non_proportional_hazards" not in codes(n.model)
    assert "risk_groups_from_data" in codes(n.model)
    return (
        [index["harrell"], index["harrell_apparent"]],
        limits(n.model.concordance(group=later["group"])),
        limits(calibration.slope),
        [albumin["hazard_ratio"], 1],
        n.model.table("concordance")["events"],
    )
