"""A printed table leaves out what is empty, and its numbers do not."""

import math

import pytest
from studies.diagnosis import analyse

from clinroc_jupyter._report.draft import Draft, frame, without_repeats
from clinroc_jupyter._report.draft import finish as printed
from clinroc_jupyter._topics import contents
from clinroc_jupyter._view.changes import changed, first_view


def test_empty_columns_and_groups_are_not_printed():
    rows = [
        {"centre": centre, "zone": zone, "n": n, "auc": auc, "auc_low": math.nan, "ppv": math.nan}
        for centre, zone, n, auc in [("A", "a", 5, 0.7), ("B", "a", 0, 0.1), ("B", "b", 9, 0.8)]
    ]
    columns = {"centre": "label", "zone": "label", "n": "count", "ppv": "percent", "auc": "decimal"}
    titles = {key: key for key in columns}
    draft = Draft(frame(rows), columns, printed=without_repeats(rows, "centre"), titles=titles)
    table = printed(analyse("CA19-9")._study, "summary", draft)
    assert list(map(str, table.header)) == ["centre", "zone", "n", "auc"]
    assert [list(map(str, row)) for row in table.rows] == [
        ["A", "a", "5", "0.700"],
        ["B", "b", "9", "0.800"],
    ]
    assert table.numbers.shape == (3, 6)


@pytest.mark.parametrize("kind", ["summary", "agreement"])
def test_predictive_values_come_with_the_prevalence_that_was_stated(kind):
    assert list(analyse("cytology", prevalence=0.05).table(kind)["prevalence"]) == [0.05]
    assert "prevalence" not in analyse("cytology").table(kind)


@pytest.mark.parametrize("prevalence", [None, 0.05])
def test_a_legend_announces_intervals_only_if_it_has_them(prevalence):
    study = analyse("CA19-9", prevalence=prevalence)._study
    (chart,) = contents.charts(study, changed(study, first_view(study), kind="pr"))
    assert ("CI" in chart.legend_title) == (" to " in chart.marks[0].label) == (prevalence is None)
