"""The form's first steps and its last: the kind of study, the data, and running it."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from clinroc_jupyter._columns.labels import plain_label
from clinroc_jupyter._columns.source import findings_of, shown
from clinroc_jupyter._files.reading import SUFFIXES
from clinroc_jupyter._panel.form.choices import KINDS, KeptChoices
from clinroc_jupyter._panel.form.parts import MOST_COLUMNS, chip, fault, folded, hint, row, step
from clinroc_jupyter._panel.form.sources import ENCODINGS, UPLOAD_LIMIT, ChosenData
from clinroc_jupyter._panel.markup import Content, Html, button, field, menu, slow_button, tag
from clinroc_jupyter._text.words import Words

_PREVIEW_ROWS = 5
_MOST_CELL_BYTES = 1_000_000


def resume(words: Words) -> Html:
    label = words("picker.resume.paste")
    box = tag("textarea", does=("pasted",), rows=5, placeholder=label, aria_label=label)
    file = _upload(words("picker.resume.file"), "cell_file", [".txt"], _MOST_CELL_BYTES)
    fill = button(words("picker.resume.fill"), ("resume",))
    return tag("div.resume", folded(words("picker.resume.title"), box, row(fill, file)))


def kind_step(words: Words, kind: str) -> Html:
    chips = (
        chip(words(f"picker.kinds.{offered}"), ("kind", offered), pressed=offered == kind)
        for offered in KINDS
    )
    return step(words("picker.kind"), row(chips), hint(words(f"picker.kind_hint.{kind}")))


def data_step(
    words: Words, source: ChosenData | None, frames: Sequence[str], files: Sequence[str]
) -> Html:
    known = {name: words("picker.frame", name=name) for name in frames}
    known |= {
        name: name for name in [*files, *([source.name] if source else [])] if name not in known
    }
    options = [(None, words("picker.choose_data")), *known.items()]
    path, label = words("picker.path"), words("picker.data")
    controls = (
        menu(options, source and source.name, ("open",), aria_label=label, data_looks=True),
        _upload(words("picker.upload"), "upload", SUFFIXES, UPLOAD_LIMIT),
        tag("input.path", does=("type", "path"), type="text", placeholder=path, aria_label=path),
    )
    if source is None:
        advice = words("picker.upload_hint", limit=UPLOAD_LIMIT // 1_000_000)
        return step(label, row(controls), hint(advice))
    return step(label, row(controls), fault(words, source.fault), _preview(words, source))


def _upload(text: str, action: str, suffixes: Sequence[str], limit: int) -> Html:
    chooser = tag("input", does=(action,), type="file", accept=",".join(suffixes), data_limit=limit)
    return tag("label.button.upload", text, chooser)


def _preview(words: Words, source: ChosenData) -> Content:
    frame, sheets, encodings = source.frame, None, None
    if source.sheets:
        names = [(name, name) for name in source.sheets]
        sheets = field(words("picker.sheet"), menu(names, source.sheet, ("sheet",)))
    if source.is_text:
        options: dict[str | None, str] = {None: words("picker.encodings.guess")}
        options |= {encoding: words(f"picker.encodings.{encoding}") for encoding in ENCODINGS}
        options.setdefault(source.encoding, str(source.encoding))
        encodings = field(
            words("picker.encoding"), menu(options.items(), source.encoding, ("encoding",))
        )
    if source.fault:
        return row(sheets, encodings) if sheets or encodings else None
    corner = frame.iloc[:_PREVIEW_ROWS, :MOST_COLUMNS]
    rows = (
        tag("tr", (tag("td", _cell(cell)) for cell in cells))
        for cells in corner.astype(object).to_numpy()
    )
    header = tag("tr", (tag("th", str(name)) for name in corner.columns))
    table = tag("table", tag("thead", header), tag("tbody", rows))
    size = tag("span.hint", words("picker.size", rows=len(frame), columns=frame.shape[1]))
    notes = [
        tag("li", words(f"note.{finding.code}", **finding.values)) for finding in findings_of(frame)
    ]
    remarks = tag("div.notes", tag("ul", notes)) if notes else None
    return row(sheets, encodings, size), tag("div.preview", table, tabindex=0), remarks


def _cell(cell: Any) -> str:
    if pd.isna(cell) is True:
        return ""
    return f"{cell:.7g}" if isinstance(cell, float) else shown(plain_label(cell))


def run_step(words: Words, lacking: str | None, kept: KeptChoices, cell: str) -> Html:
    run = slow_button(words("picker.run"), ("run",), "button.primary", disabled=bool(lacking))
    beyond = [*kept.scores, *kept.keywords, *kept.data, *(["show"] if kept.view else [])]
    forget = button(words("picker.resume.forget"), ("forget",), "link")
    return tag(
        "div.run",
        row(run, lacking and tag("span.hint", words(f"picker.lacking.{lacking}"))),
        tag("p.hint", words("picker.resume.kept", names=beyond), " ", forget) if beyond else None,
        tag("pre.cell", cell) if cell else None,
    )


def result(words: Words, cell: str) -> Html:
    """What stands in for the form once it has run."""
    change = row(button(words("picker.change"), ("change",)))
    return tag("div.result", hint(words("picker.cell")), tag("pre.cell", cell), change)
