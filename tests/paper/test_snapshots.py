"""One manuscript for each design and language, as it was last read and found true.

After a change, run ``make test ARGS="-k snapshots --snapshot-update"`` and read the difference.
"""

from dataclasses import replace

import pytest
from papers import paper, printed
from studies import analysis
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from clinroc_jupyter._paper.outline import PLANS
from clinroc_jupyter._view.changes import first_view

EXAMPLES = {
    "markers": "markers combined",
    "tests": "diagnosis two tests",
    "readers": "readers paired",
    "model": "regression developed",
    "prognosis": "prognosis cox",
    "classes": "classes",
    "screen": "screen",
}


class Text(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("design", PLANS)
def test_manuscript(design, language, snapshot):
    found = analysis(EXAMPLES[design])
    made = paper(found, replace(first_view(found._study), language=language))
    assert made.outline.design == design
    assert printed(made.manuscript) == snapshot(extension_class=Text)
