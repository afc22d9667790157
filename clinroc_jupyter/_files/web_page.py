"""A table in HTML, which hospital systems export under the name .xls."""

import re
from collections.abc import Iterator

from clinroc_jupyter.errors import RocError

_MARKUP = re.compile(
    r"\s*(?:<(?:html|!doctype|!--|table|\?xml|meta|head|body|style|div)|mime-version)", re.I
)
_WIDEST_SPAN = 1000  # HTML's own limit


def is_markup(text: str) -> bool:
    return _MARKUP.match(text) is not None


def rows_of(text: str) -> Iterator[list[str]]:
    """The cells as Excel shows them. A cell merged downwards counts for each of its rows."""
    import lxml.html

    if not re.search("<t[dh][ >]", text, re.I) or text.lstrip()[0] != "<":
        raise RocError("file_is_markup")
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    page = lxml.html.document_fromstring(text.encode(), parser)
    for line_break in page.iter("br"):
        line_break.tail = f" {line_break.tail or ''}"
    # Column -> the text of a cell above, and the last row that it covers.
    merged: dict[int, tuple[str, int]] = {}
    for number, row in enumerate(page.xpath("//tr[not(.//tr)]")):
        cells = {place: text for place, (text, last) in merged.items() if last >= number}
        place = 0
        for cell in row.iterchildren("td", "th"):
            while place in cells:
                place += 1
            content = " ".join(cell.text_content().split())
            for step in range(min(_span(cell.get("colspan")), _WIDEST_SPAN)):
                cells[place] = "" if step else content
                merged[place] = cells[place], number + _span(cell.get("rowspan")) - 1
                place += 1
        yield [cells.get(place, "") for place in range(max(cells, default=-1) + 1)]


def _span(given: str | None) -> int:
    return int(given) if re.fullmatch("[1-9][0-9]{0,6}", given or "") and given else 1
