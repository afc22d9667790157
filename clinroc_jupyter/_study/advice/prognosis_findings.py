"""When a correct number about follow-up would mislead."""

from collections.abc import Iterator

from clinroc_jupyter._study.prognosis.risk_groups import risk_groups
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.findings import Finding


def prognosis_findings(study: Study) -> Iterator[Finding]:
    sample = study.sample
    if sample.time is None:
        return
    keys = list(study.score_keys())
    if beyond := [k for k in keys if not sample.followup(sample.rows(k)).at_risk(k.horizon or 0)]:
        yield Finding("horizon_beyond_followup", {"keys": beyond})
    scores = [sample.scores[name] for name in study.names]
    if sample.horizons[1:] and (names := [s.name for s in scores if s.listed and not s.by_horizon]):
        yield Finding("risk_horizon_unknown", {"names": names})
    if invalid := [key for key in keys if risk_groups(study, key).validity == "invalid"]:
        yield Finding("risk_groups_from_data", {"keys": invalid})
