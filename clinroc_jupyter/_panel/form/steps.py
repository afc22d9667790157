"""The form's first steps and its last: earlier studies, the kind of study, the data, and Run."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from clinroc_jupyter._columns.labels import plain_label
from clinroc_jupyter._columns.source import findings_of, shown
from clinroc_jupyter._files.reading import SUFFIXES
from clinroc_jupyter._panel.form.choices import KINDS, Choices
from clinroc_jupyter._panel.form.parts import (
    MOST_COLUMNS,
    chip,
    fault,
    folded,
    hint,
    removable,
    row,
    step,
)
from clinroc_jupyter._panel.form.saving import SavedStudy
from clinroc_jupyter._panel.form.sources import ENCODINGS, UPLOAD_LIMIT, OpenData
from clinroc_jupyter._panel.markup import (
    Action,
    Content,
    Html,
    button,
    field,
    menu,
    slow_button,
    tag,
)
from clinroc_jupyter._text.words import Phrase, Words

_PREVIEW_ROWS = 3
_LONGEST_FORMULA = 90


def start(words: Words, studies: Sequence[SavedStudy] | None, *, begun: bool) -> Html:
    """``studies`` are the saved ones; in a notebook there are none, and a cell is pasted."""
    file = _upload(words("picker.resume.file"), ("study_file",), [".txt", ".zip"])
    content: Content = row(file)
    if studies is None:
        label = words("picker.resume.paste")
        box = tag("textarea", does=("pasted",), rows=5, placeholder=label, aria_label=label)
        content = box, row(button(words("picker.resume.fill"), ("resume",)), file)
    listed = tag("ul.studies", (_saved(words, study) for study in studies)) if studies else None
    heading = hint(words("picker.resume.earlier")) if listed else None
    resume = folded(words("picker.resume.title"), listed if begun else None, content)
    links = row(
        button(words("picker.new"), ("new",), "link") if begun else None,
        button(words("picker.plan"), ("plan",), "link"),
    )
    return tag("div.resume", tag("div.start", resume, links), None if begun else (heading, listed))


def _saved(words: Words, study: SavedStudy) -> Html:
    outcome, _, _ = next(iter(study.formulas), "").partition(" ~")
    curves = (curve for line in study.formulas for curve in line.partition(" ~")[2].split(", "))
    names = words.join(filter(None, (curve.rpartition(" as ")[2].strip() for curve in curves)))
    about = words("picker.setting", name=outcome, value=names) if names else outcome
    when = f"{study.changed:%Y-%m-%d %H:%M}"
    opening = button(study.path, ("reopen", study.path), "link")
    return tag("li", opening, tag("span.hint", when), tag("span", about[:_LONGEST_FORMULA]))


def kind_step(words: Words, kind: str) -> Html:
    chips = (
        chip(words(f"picker.kinds.{offered}"), ("kind", offered), pressed=offered == kind)
        for offered in KINDS
    )
    return step(words("picker.kind"), row(chips), hint(words(f"picker.kind_hint.{kind}")))


def data_step(
    words: Words, choices: Choices, data: OpenData | None, known: Mapping[str, str]
) -> Html:
    """``known`` has the text of each data frame and file that there is."""
    names = [table.name for table in choices.tables]
    path, label = words("picker.path"), words("picker.data")
    options = [(None, words("picker.choose_data")), *({n: n for n in names} | dict(known)).items()]
    controls = (
        menu(options, next(iter(names), None), ("open", 0), aria_label=label, data_looks=True),
        _upload(words("picker.upload"), ("upload", 0), SUFFIXES),
        tag("input.path", does=("type", "path"), type="text", placeholder=path, aria_label=path),
    )
    if data is None:
        return step(
            label, row(controls), hint(words("picker.upload_hint", limit=UPLOAD_LIMIT // 1_000_000))
        )
    others = [
        (None, words("picker.choose_data")),
        *((n, known[n]) for n in known if n not in names),
    ]
    further = folded(
        words("picker.second"),
        hint(words("picker.second_hint")),
        row(
            menu(
                others,
                None,
                ("open", len(names)),
                aria_label=words("picker.second"),
                data_looks=True,
            ),
            _upload(words("picker.upload_second"), ("upload", len(names)), SUFFIXES),
            _further_sheets(words, choices, data),
        ),
    )
    added = [
        removable(words, name, ("open", place, None)) for place, name in enumerate(names) if place
    ]
    added += [removable(words, name, ("sheets", name)) for name in choices.listed("sheet")[1:]]
    return step(
        label,
        row(controls),
        row(added),
        fault(words, data.fault),
        _preview(words, choices, data),
        further,
    )


def _further_sheets(words: Words, choices: Choices, data: OpenData) -> Content:
    others = [(name, name) for name in data.sheets if name not in choices.listed("sheet")]
    options = [(None, words("picker.choose_value")), *others]
    return field(words("picker.second_sheet"), menu(options, None, ("sheets",))) if others else None


def _upload(text: str, does: Action, suffixes: Sequence[str]) -> Html:
    chooser = tag(
        "input", does=does, type="file", accept=",".join(suffixes), data_limit=UPLOAD_LIMIT
    )
    return tag("label.button.upload", text, chooser)


def _preview(words: Words, choices: Choices, data: OpenData) -> Content:
    frame, sheets, encodings = data.frame, None, None
    if data.sheets:
        names, first = [(name, name) for name in data.sheets], choices.listed("sheet")[0]
        sheets = field(words("picker.option.sheet"), menu(names, first, ("sheet",)))
    if data.is_text:
        now = choices.options.get("encoding")
        options: dict[str | None, str] = {None: words("picker.encodings.guess")}
        options |= {encoding: words(f"picker.encodings.{encoding}") for encoding in ENCODINGS}
        options.setdefault(now, str(now))
        encodings = field(words("picker.encoding"), menu(options.items(), now, ("encoding",)))
    if data.fault:
        return row(sheets, encodings)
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


def run_step(
    words: Words, lacking: str | None, dropped: Sequence[Phrase], *, undoable: bool
) -> Html:
    run = slow_button(words("picker.run"), ("run",), "button.primary", disabled=bool(lacking))
    undo = button(words("picker.undo"), ("undo",), "link") if undoable else None
    said = tag("p.dropped", words("picker.dropped", names=dropped), " ", undo, role="status")
    return tag(
        "div.run",
        row(run, lacking and tag("span.hint", words(f"picker.lacking.{lacking}"))),
        said if dropped else None,
    )


def code(words: Words, cell: str, *, notebook: bool) -> Content:
    if not cell:
        return None
    return (
        tag("pre.cell", cell) if notebook else folded(words("picker.code"), tag("pre.cell", cell))
    )


def result(words: Words, kept: str, cell: Content) -> Html:
    """What stands in for the form once it has run. ``kept`` says where the study is saved."""
    change = button(words("picker.change"), ("change",))
    return tag("div.result", row(change, tag("span.hint", kept)), cell, data_reveal=True)
