"""What an analysis shows when it is printed: its headline, its main tables and its notes."""

from html import escape

from clinroc_jupyter._export import plain
from clinroc_jupyter._report.document import Table
from clinroc_jupyter._report.notes import notes
from clinroc_jupyter._report.titles import headline
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.contents import table, table_kinds


def _tables(study: Study) -> list[Table]:
    main = ("summary", "classes", "groups")
    return [table(study, kind) for kind in main if kind in table_kinds(study)]


def text(study: Study) -> str:
    tables = (plain.text(table).rstrip() for table in _tables(study))
    remarks = "\n".join(f"* {note.message}" for note in notes(study))
    return "\n\n".join([headline(study), *tables, remarks]).rstrip()


def html(study: Study) -> str:
    tables = "".join(plain.html(table, caption=table.kind != "summary") for table in _tables(study))
    remarks = "".join(f"<li>{escape(note.message)}</li>" for note in notes(study))
    return (
        f'<div class="mathjax_ignore tex2jax_ignore"><p><b>{escape(headline(study))}</b></p>'
        f"{tables}<ul>{remarks}</ul></div>"
    )
