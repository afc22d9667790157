"""Every sentence and printed table of each kind of study, as it was last read and found true.

After a change, run ``make test ARGS="-k snapshots --snapshot-update"`` and read the difference.
"""

import re
from dataclasses import replace

import pytest
from studies import BUILDERS, analysis
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from clinroc_jupyter._export.bundle import Bundle
from clinroc_jupyter._export.numbered import Figure
from clinroc_jupyter._export.paper import Paper
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.document import (
    CITATION_MARK,
    Code,
    Heading,
    PageBreak,
    Paragraph,
    Picture,
)
from clinroc_jupyter._view.changes import first_view

VERSION = re.compile(r"(?<=[A-Za-z] )\d+\.\d+\.\d+[a-z0-9]*")


class Text(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"


def lines(block):
    match block:
        case Heading():
            return [f"\n# {block.text}"]
        case PageBreak():
            return []
        case Paragraph(style="reference"):
            return [block.text[:40]]
        case Paragraph():
            # A sentence a line, so that a difference is easy to see.
            return [block.lead, *re.split(r"(?<=[.\]]) (?=[A-Z\[])|(?<=。)", block.text)]
        case Code():
            return [block.text]
        case Picture():
            return [block.caption]
    rows = (
        " | ".join(f"  {cell}" if cell.indent else str(cell) for cell in row)
        for row in (block.header, *block.rows)
    )
    spans = [f"{span.columns} {span.text}" for span in block.spans]
    return [f"\n{block.caption}", *spans, *rows, *block.footnotes]


def printed(blocks):
    text = "\n".join(line for block in blocks for line in lines(block) if line)
    return VERSION.sub("x.y.z", text).replace(CITATION_MARK, "") + "\n"


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("kind", BUILDERS)
@pytest.mark.parametrize("document", ["report", "manuscript"])
def test_text(document, kind, language, snapshot, monkeypatch):
    monkeypatch.setattr(Figure, "file", lambda *_: b"")
    found = analysis(kind)
    parts = found._study, replace(first_view(found._study), language=language), found._recipe
    if document == "report":
        blocks = Bundle(*parts, Style()).report()
    else:
        blocks = Paper(*parts, Style(), None).manuscript
    assert printed(blocks) == snapshot(extension_class=Text)
