"""A Cox model in the panel."""

from studies.prognosis import PREDICTORS, followed

from clinroc_jupyter import Model, Panel
from clinroc_jupyter._models.fitting.cox import Cox
from clinroc_jupyter._stats import bootstrap
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import shown


def test_no_control_refits_or_resamples(monkeypatch):
    result = followed(Model(PREDICTORS, "cox"), by="cohort", train="development", cv="optimism")
    panel = Panel(result)
    monkeypatch.delattr(Cox, "fit")
    monkeypatch.delattr(bootstrap, "_resample")
    sizes = []
    for kind in ("survival", "calibration", "decision", "time", "roc"):
        panel.update(kind=kind, horizon="3 years", group="validation")
        panel.update(cutoff=0.3 + 0.05 * len(sizes))
        table = contents.numbers(shown(result._study, panel.view), "survival")
        sizes.append(table["n"].iloc[-1])
    panel.close()
    assert sizes == sorted(set(sizes), reverse=True)
