"""What could mislead in a baseline table, a combination or a table of zones."""

from collections.abc import Iterator

from clinroc_jupyter._study.diagnosis import baseline, zones
from clinroc_jupyter._study.study import Study, combinations_of, derived_parts
from clinroc_jupyter._text.findings import Finding


def diagnosis_findings(study: Study) -> Iterator[Finding]:
    yield from _about_combinations(study)
    keys = [key for key in zones.zoned_keys(study) if study.sample.curve(key).defined]
    evidence = {key: [zone.evidence for zone in zones.zones_of(study, key)] for key in keys}
    if keys := [key for key in keys if any(not (z.cases and z.controls) for z in evidence[key])]:
        yield Finding("empty_zone", {"keys": keys})
    yield from _about_variables(study)


def _about_combinations(study: Study) -> Iterator[Finding]:
    sample = study.sample
    for name in combinations_of(study):
        derived = derived_parts(study, name)
        if derived and (sample.train is None or any(map(study.explored, derived))):
            yield Finding("combination_exploratory", {"name": name, "keys": derived})
    # A part that is no curve of its own would otherwise be turned the wrong way unseen.
    if keys := [key for key in study.part_keys() if sample.curve(key).area < 0.5]:
        yield Finding("auc_below_half", {"keys": keys})


def _about_variables(study: Study) -> Iterator[Finding]:
    sample, design = study.sample, study.sample.design
    for variable in sample.variables:
        if variable.extra and variable.read is not None and study.screening is None:
            yield from variable.read.findings_in(variable.kept)
    if names := [variable.name for variable in sample.variables if variable.read is None]:
        yield Finding("not_described", {"names": names})
    if design.simple or not sample.variables:
        return
    if design.weight is not None and not design.frequency:
        yield Finding("baseline_weighted")
        return
    division = baseline.by_outcome(sample)
    variables = baseline.variables(study, division)
    if names := [
        variable.name for variable in variables if not baseline.testable(sample, variable, division)
    ]:
        yield Finding("baseline_repeated", {"names": names})
